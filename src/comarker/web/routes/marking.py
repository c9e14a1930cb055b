"""Marking one essay after another, then reviewing the class."""

from typing import Annotated, Any

from fastapi import APIRouter, Form, Response
from pydantic import BaseModel

from comarker.essays.scoring.estimates import MIN_CALIBRATION_MARKS
from comarker.formats.essays.marksheet import short_hash
from comarker.jobs.assignment.sitting import Given
from comarker.records import Scale
from comarker.reports.class_report import distribution
from comarker.reports.summary import standing
from comarker.web.background import Unfinished
from comarker.web.class_view import ClassView
from comarker.web.pages import ForItem, ItemRequest
from comarker.web.store.core import Missing
from comarker.wording import Message

router = APIRouter(prefix="/classes/{id}")


class Typed(BaseModel):
    mark: str = ""
    clear: bool = False
    seen: int
    """The number of the essay's last change when its page was made, or 0."""
    text_hash: str


class Refused(Exception):
    def __init__(self, status: int, message: str) -> None:
        self.status, self.message = status, message


def _save(request: ItemRequest, essay: str, typed: Typed) -> None:
    """It needs no scores, so a mark is saved at once even while the class is being prepared again."""
    id_ = request.item.id
    with request.app.store.tables() as tables:
        if essay not in tables.essay_ids(id_):
            raise Missing
        scale = Scale.parse(written := tables.item(id_).scale)
        try:
            mark = "" if typed.clear else scale.show(scale.read(typed.mark))
        except ValueError:
            message = Message("Not saved: type a mark on the scale {scale}.", scale=written)
            raise Refused(400, message) from None
        last = next((c for c in reversed(tables.changes(id_)) if c.given.essay == essay), None)
        if last is None or last.number == typed.seen:
            tables.add_marks(id_, [Given(essay, mark, typed.text_hash)])
        elif last.given.mark != mark:  # or else the form was only sent twice
            message = Message(
                "Not saved: another tab has changed this essay's mark to {mark}. Save again to replace that.",
                mark=last.given.mark or Message("none"),
            )
            raise Refused(409, message)


def _page(room: ClassView, template: str, status: int = 200, essay: str = "", **values: Any) -> Response:
    request = room.request
    saved = request.http.query_params.get("saved", "")
    shared = {
        "room": room,
        "s": (student := room.student(essay) if essay else None),
        "text_hash": short_hash(student.essay.text) if student else "",
        "saved": room.student(saved) if room.changes.get(saved) else None,
        "typed": None,
    }
    return request.page(template, status, **shared | values)


def _marking_page(request: ItemRequest, essay: str, status: int = 200, **values: Any) -> Response:
    room = ClassView(request)
    waiting = room.waiting
    # After a skip, carry on from there, and come back to the skipped one at the end.
    previous = essay or request.http.query_params.get("saved", "")
    later = room.round[room.round.index(previous) + 1 :] if previous in room.round else []
    order = list(dict.fromkeys([*filter(None, [essay]), *(id_ for id_ in later if id_ in waiting), *waiting]))
    values |= {"following": order[1:2], "needed": MIN_CALIBRATION_MARKS}
    movement = room.sitting.movement(room.history)
    return _page(room, "mark.html", status, order[0] if order else "", movement=movement, **values)


def _essay_page(request: ItemRequest, essay: str, status: int = 200, **values: Any) -> Response:
    room, progress = ClassView(request), None
    annotated = student = room.student(essay)
    try:
        if status == 200:
            annotated = room.sitting.explained(essay, room.history, room.advice())
    except Unfinished as unfinished:
        progress = unfinished.progress
    why = [] if student.essay.id in room.hidden else list(annotated.why)
    return _page(room, "essay.html", status, essay, annotated=annotated, why=why, progress=progress, **values)


@router.get("/mark")
def mark(request: ForItem, essay: str = "") -> Response:
    return _marking_page(request, essay)


@router.post("/mark")
def give_mark(request: ForItem, essay: str, typed: Annotated[Typed, Form()]) -> Response:
    try:
        _save(request, essay, typed)
    except Refused as refused:
        return _marking_page(request, essay, refused.status, error=refused.message, typed=typed.mark)
    return request.go("mark", saved=essay)


@router.post("/round")
def start_round(request: ForItem) -> Response:
    if not (room := ClassView(request)).waiting:
        request.update(round=room.wanted, revealed=False)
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
    room = ClassView(request)
    summary = standing(room.results, room.closeness, room.scale)
    return _page(room, "scores.html", summary=summary, scores=distribution(room.students, room.scale))


@router.get("/essay")
def show_essay(request: ForItem, essay: str) -> Response:
    return _essay_page(request, essay)


@router.post("/essay")
def override(request: ForItem, essay: str, typed: Annotated[Typed, Form()], back: str = "") -> Response:
    try:
        _save(request, essay, typed)
    except Refused as refused:
        return _essay_page(request, essay, refused.status, error=refused.message, typed=typed.mark)
    return request.go("review", saved=essay) if back else request.go("essay", essay=essay, saved=essay)
