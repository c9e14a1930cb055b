"""Proposing a task's required points and word limit, and correcting a point in an essay."""

from collections import Counter
from typing import Annotated, Literal

from fastapi import APIRouter, Form, Response, UploadFile
from pydantic import BaseModel

from comarker.errors import ComarkerError
from comarker.essays.care import WordLimit
from comarker.essays.scoring.points import propose_points
from comarker.formats.essays.marksheet import short_hash
from comarker.jobs.read import read_text
from comarker.text.languages import commonest_language
from comarker.web import uploads
from comarker.web.class_view import ClassView
from comarker.web.pages import ForItem
from comarker.web.store import essays, points
from comarker.wording import Message

router = APIRouter(prefix="/classes/{id}")


class Sources(BaseModel):
    """The boxes of the task's form, as they stand before it is saved."""

    prompt: str = ""
    references: list[str] = []
    files: list[UploadFile] = []


class Correction(BaseModel):
    text_hash: str
    point: str
    """Its wording, as the list may have changed in another tab."""
    made: Literal["yes", "no", "undo"]
    page: Literal["mark", "essay", "review"] = "mark"


@router.post("/proposal")
def propose(request: ForItem, form: Annotated[Sources, Form()]) -> Response:
    """Nothing is saved: the teacher takes the proposal into the form, or leaves it."""
    references = [text for text in form.references if text.strip()]
    if uploads.named(form.files):
        with request.app.scratch(request.item) as scratch, uploads.ONE_READER:
            references += map(read_text, uploads.save(form.files, scratch))
    if not (prompt := form.prompt.strip()):
        with request.app.store.tables() as tables:
            stated = Counter(essay.prompt for essay in essays.essays(tables, request.item.id) if essay.prompt)
        prompt = next(iter(stated)) if len(stated) == 1 else ""
    proposed = propose_points(prompt, references, commonest_language(references or [prompt]))
    return request.page("points_proposal.html", points=proposed, words=WordLimit.propose(prompt))


@router.post("/point")
def correct(request: ForItem, essay: str, form: Annotated[Correction, Form()]) -> Response:
    student = ClassView(request).student(essay)
    if form.text_hash != short_hash(student.essay.work) or form.point not in student.required.points:
        raise ComarkerError(
            Message(
                "Not saved: this essay or the list of points has changed meanwhile. Open the essay again."
            )
        )
    made = {"yes": True, "no": False, "undo": None}[form.made]
    with request.app.store.tables() as tables:
        points.correct(tables, request.item.id, student.essay.work, form.point, made)
    if form.page == "review":
        return request.go("essay", essay=essay, back="review")
    return request.go(form.page, essay=essay)
