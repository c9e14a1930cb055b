"""A teacher's last word on feedback: a comment, a line's wording, struck corrections and the students' language."""

from collections.abc import Callable
from dataclasses import replace
from typing import Annotated, Literal

from fastapi import APIRouter, Form, Response
from pydantic import BaseModel

from comarker.errors import ComarkerError
from comarker.essays.feedback.lines import Edits
from comarker.web.class_view import ClassView
from comarker.web.pages import ForItem, ItemRequest
from comarker.web.store import feedback
from comarker.web.store.core import Missing
from comarker.wording import Message, joined

router = APIRouter(prefix="/classes/{id}/feedback")


class Change(BaseModel):
    text_hash: str
    page: Literal["mark", "essay", "review"] = "essay"


class Comment(Change):
    comment: str = ""
    was: str = ""
    """The comment that the page showed."""


class Rewording(Change):
    key: str
    text: str = ""
    action: Literal["save", "drop", "undo"]


class Strike(Change):
    start: int
    label: str
    action: Literal["strike", "strike_all", "undo", "undo_all"]


def _typed(text: str) -> str:
    return "\n".join(text.strip().splitlines())


def _not_saved(typed: str) -> ComarkerError:
    cause = Message("Not saved: this essay or its comment was changed meanwhile. Open the essay again.")
    return ComarkerError(joined([cause, Message("You typed: “{words}”", words=typed)]) if typed else cause)


def _change(
    request: ItemRequest, essay: str, form: Change, changed: Callable[[Edits], Edits], typed: str = ""
) -> Response:
    if ClassView(request).hashes.get(essay) != form.text_hash:
        raise _not_saved(typed)
    with request.app.store.tables() as tables:
        key = request.item.id, essay, form.text_hash
        feedback.put(tables, *key, changed(feedback.get(tables, *key)))
    if form.page == "review":
        return request.go("essay", essay=essay, back="review")
    return request.go(form.page, essay=essay)


@router.post("/comment")
def comment(request: ForItem, essay: str, form: Annotated[Comment, Form()]) -> Response:
    typed = _typed(form.comment)

    def changed(edits: Edits) -> Edits:
        if _typed(edits.comment) not in (_typed(form.was), typed):
            raise _not_saved(typed)
        return replace(edits, comment=typed)

    return _change(request, essay, form, changed, typed)


@router.post("/line")
def reword(request: ForItem, essay: str, form: Annotated[Rewording, Form()]) -> Response:
    typed = _typed(form.text) if form.action == "save" else ""

    def changed(edits: Edits) -> Edits:
        others = {key: text for key, text in edits.lines.items() if key != form.key}
        return replace(edits, lines=others if form.action == "undo" else others | {form.key: typed})

    return _change(request, essay, form, changed, typed)


@router.post("/strike")
def strike(request: ForItem, essay: str, form: Annotated[Strike, Form()]) -> Response:
    def changed(edits: Edits) -> Edits:
        others = set(edits.struck) - {form.start}
        return replace(edits, struck=others | {form.start} if form.action == "strike" else others)

    answer = _change(request, essay, form, changed)
    if form.action in ("strike_all", "undo_all"):
        with request.app.store.tables() as tables:
            feedback.strike(tables, request.item.id, form.label, form.action == "strike_all")
    return answer


@router.post("/language")
def choose_language(request: ForItem, spoken: Annotated[Literal["en", "zh"], Form()]) -> Response:
    """It is the class's, so that it holds for their next task too."""
    if not request.item.group:
        raise Missing
    with request.app.store.tables() as tables:
        tables.update(request.item.group, feedback_language=spoken)
    return request.go("downloads", "feedback")
