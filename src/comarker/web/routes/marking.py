"""Marking one essay after another, then reviewing the class."""

from typing import Annotated, Any

from fastapi import APIRouter, Form, Response

from comarker.reports.class_report import distribution
from comarker.reports.student_page import page_of
from comarker.web.background import Unfinished
from comarker.web.class_view import ClassView
from comarker.web.feedback_view import correction_rows
from comarker.web.mark_form import MarkForm, Refused, described, rubric_hash, save
from comarker.web.pages import ForItem, ItemRequest
from comarker.web.store import feedback, marks

router = APIRouter(prefix="/classes/{id}")

Sent = Annotated[MarkForm, Form()]


def _page(
    view: ClassView,
    template: str,
    essay: str = "",
    refused: Refused | None = None,
    form: MarkForm | None = None,
    **values: Any,
) -> Response:
    saved = view.request.http.query_params.get("saved", "")
    values |= {"view": view, "s": None, "saved": view.student(saved) if saved in view.rows else None}
    if essay:
        given, traits = view.given(essay), view.rubric.traits
        typed = form.mark if form and refused and refused.box >= 0 else []
        with view.request.app.store.tables() as tables:
            earlier = feedback.earlier_comments(tables)
        values |= {
            "earlier": earlier,
            "s": view.student(essay),
            "boxes": typed if len(typed) == len(traits) else [given.get(t.name, "") for t in traits],
            "hashes": {"text_hash": view.hashes[essay], "rubric_hash": rubric_hash(view.rubric)},
            "refused": refused,
        }
    return view.request.page(template, refused.status if refused else 200, **values)


def _marking_page(
    view: ClassView, essay: str, refused: Refused | None = None, form: MarkForm | None = None
) -> Response:
    done = view.done
    place = done.index(essay) if essay in done else len(done)
    following = done[place + 1 : place + 2] or [id_ for id_ in view.waiting_after(essay) if id_ != essay][:1]
    values = {"previous": done[max(place - 1, 0) : place], "following": following}
    return _page(view, "mark.html", essay, refused, form, needed=view.marks_needed, **values)


def _essay_page(
    view: ClassView, essay: str, refused: Refused | None = None, form: MarkForm | None = None
) -> Response:
    annotated, progress = view.student(essay), None
    try:
        if not refused:
            annotated = view.explained(essay)
    except Unfinished as unfinished:
        progress = unfinished.progress
    history = [(described(entry, view.rubric), entry.time) for entry in view.history if entry.essay == essay]
    values = {"annotated": annotated, "progress": progress, "history": history}
    handed = {"handed": page_of(annotated, view.spoken), "corrections": correction_rows(view, annotated)}
    return _page(view, "essay.html", essay, refused, form, **values, **handed)


def _save(request: ItemRequest, essay: str, form: MarkForm) -> None:
    with request.app.store.tables() as tables:
        save(tables, request.item.id, essay, form)


@router.get("/mark")
def mark(request: ForItem, essay: str = "", saved: str = "") -> Response:
    """An essay is only ever shown at an address that names it, so that Back returns to the same one."""
    view = ClassView(request)
    if not essay and (waiting := view.waiting_after(saved)):
        return request.go("mark", essay=waiting[0], **({"saved": saved} if saved else {}))
    return _marking_page(view, essay)


@router.post("/mark")
def give_mark(request: ForItem, essay: str, form: Sent) -> Response:
    try:
        _save(request, essay, form)
    except Refused as refused:
        return _marking_page(ClassView(request), essay, refused, form)
    return request.go("mark", saved=essay)


@router.post("/round")
def start_round(request: ForItem) -> Response:
    if not (view := ClassView(request)).waiting:
        request.update(round=view.wanted, revealed=False)
    return request.go("mark")


@router.post("/reveal")
def reveal(request: ForItem) -> Response:
    request.update(revealed=True)
    return request.go("scores")


@router.get("/review")
def review(request: ForItem) -> Response:
    return _page(ClassView(request), "review.html")


@router.get("/scores")
def scores(request: ForItem) -> Response:
    view = ClassView(request)
    total = view.rubric.total
    return _page(view, "scores.html", scores=distribution(view.students, total) if total else None)


@router.get("/essay")
def show_essay(request: ForItem, essay: str) -> Response:
    return _essay_page(ClassView(request), essay)


@router.post("/essay")
def override(request: ForItem, essay: str, form: Sent, back: str = "") -> Response:
    try:
        _save(request, essay, form)
    except Refused as refused:
        return _essay_page(ClassView(request), essay, refused, form)
    return request.go("review", saved=essay) if back else request.go("essay", essay=essay, saved=essay)


@router.post("/reopen")
def reopen(request: ForItem, essay: str) -> Response:
    with request.app.store.tables() as tables:
        marks.reopen(tables, request.item.id, essay)
    return request.go("essay", essay=essay)
