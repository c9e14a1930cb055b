"""Essays on paper: splitting an upload's pages, confirming whose each is, the pictures, and correcting a transcript."""

from collections import Counter
from dataclasses import astuple
from typing import Annotated, Literal

from fastapi import APIRouter, Form, Query, Response
from pydantic import BaseModel

from comarker.errors import ComarkerError
from comarker.formats.documents.reading import too_long
from comarker.formats.lms.names import plain_id
from comarker.formats.scans.heading import Heading
from comarker.formats.scans.splitting import MAX_ESSAY_PAGES
from comarker.formats.scans.students import read_class_list, with_proposals
from comarker.formats.scans.transcripts import transcribed, transcript_of
from comarker.records import Essay
from comarker.web import identity, pictures, uploads
from comarker.web.pages import ForItem, ItemRequest
from comarker.web.routes.intake_reading import as_read, change_upload, fingerprint
from comarker.web.store import classes, essays
from comarker.web.store.core import Missing
from comarker.web.store.essays_changes import ClassChange, OutOfDate
from comarker.web.uploads import Files
from comarker.wording import Message

router = APIRouter(prefix="/classes/{id}")


@router.get("/pages/{key}")
def picture(
    request: ForItem, key: str, view: pictures.View = "whole", turns: Annotated[int, Query(ge=0, le=3)] = 0
) -> Response:
    return Response(pictures.shown(request.app, request.item, key, view, turns), media_type="image/jpeg")


def _loose(request: ItemRequest) -> list[Essay]:
    """In the order of the pile."""
    return as_read(request).loose if request.item.upload else []


def _pages(essay: Essay) -> tuple[str, ...]:
    return essay.scan.pages if essay.scan else ()


def _change(request: ItemRequest, seen: str, then: str, **paper: object) -> Response:
    """A choice of None is taken back."""
    chosen = {name: value for name, value in (request.item.paper | paper).items() if value is not None}
    try:
        change_upload(request, seen, paper=chosen)
    except OutOfDate:
        return request.go("read", outdated=1)
    return request.go(then)


def _splitting_page(
    request: ItemRequest, starts: list[str] | None = None, error: ComarkerError | None = None
) -> Response:
    if not (loose := _loose(request)):
        return request.go("read")
    return request.page(
        "paper_pages.html",
        400 if error else 200,
        error=error,
        keys=[key for essay in loose for key in _pages(essay)],
        starts=[_pages(essay)[0] for essay in loose] if starts is None else starts,
        most=MAX_ESSAY_PAGES,
        fingerprint=fingerprint(request.item),
    )


@router.get("/split")
def show_pages(request: ForItem) -> Response:
    return _splitting_page(request)


class Split(BaseModel):
    fingerprint: str
    start: list[str] = []


@router.post("/split")
def split(request: ForItem, form: Annotated[Split, Form()]) -> Response:
    loose = _loose(request)
    keys = [key for essay in loose for key in _pages(essay)]
    starts = [key for n, key in enumerate(keys) if not n or key in form.start]
    run = 0
    for key in keys if form.fingerprint == fingerprint(request.item) else ():
        if (run := 1 if key in starts else run + 1) > MAX_ESSAY_PAGES:
            cause = Message(
                "An essay can have at most {most} pages. Tick where each one starts.", most=MAX_ESSAY_PAGES
            )
            return _splitting_page(request, starts, ComarkerError(cause))
    # What was confirmed for an essay whose pages are the same is offered again.
    continuing = [key for key in keys if key not in starts]
    return _change(request, form.fingerprint, "names", continuing=continuing, confirmed=None)


def _class_list(request: ItemRequest) -> list[Heading]:
    """The list that was uploaded, or else the students of the class's tasks."""
    item = request.item
    if listed := item.paper.get("class_list"):
        return [Heading(*student) for student in listed]
    with request.app.store.tables() as tables:
        tasks = classes.tasks(tables, item.group) if item.group else []
        rosters = {task.id: essays.roster(tables, task.id) for task in tasks}
        seat_numbers = bool(item.group) and tables.item(item.group).seat_numbers
    students = (person.latest[1] for person in identity.people(rosters, seat_numbers))
    known = {Heading(student.id * student.identified, student.name) for student in students} - {Heading()}
    return sorted(known, key=lambda student: (student.name, student.id))


class Names(BaseModel):
    fingerprint: str
    student_id: list[str] = []
    name: list[str] = []


def _names_page(
    request: ItemRequest, typed: Names | None = None, error: ComarkerError | None = None
) -> Response:
    if not (loose := _loose(request)):
        return request.go("read")
    listed, said = _class_list(request), request.item.paper.get("students", {})
    proposed = with_proposals(loose, listed) if listed else loose
    boxes = [said.get(e.work, [e.scan.proposed_id, e.scan.proposed_name]) for e in proposed if e.scan]
    return request.page(
        "paper_names.html",
        400 if error else 200,
        error=error,
        rows=list(
            zip(loose, zip(typed.student_id, typed.name, strict=True) if typed else boxes, strict=True)
        ),
        students=listed,
        fingerprint=fingerprint(request.item),
    )


@router.get("/names")
def show_names(request: ForItem) -> Response:
    return _names_page(request)


@router.post("/names/list")
def add_class_list(
    request: ForItem, files: Files, seen: Annotated[str, Form(alias="fingerprint")]
) -> Response:
    try:
        with request.app.scratch(request.item) as scratch:
            listed = [astuple(s) for path in uploads.save(files, scratch) for s in read_class_list(path)]
    except ComarkerError as error:
        return _names_page(request, error=ComarkerError(error.message))
    return _change(request, seen, "names", class_list=listed)


@router.post("/names")
def confirm_names(request: ForItem, form: Annotated[Names, Form()]) -> Response:
    loose = _loose(request)
    if form.fingerprint != fingerprint(request.item) or not len(loose) == len(form.student_id) == len(
        form.name
    ):
        return request.go("read", outdated=1)
    given = [(plain_id(id_), plain_id(name)) for id_, name in zip(form.student_id, form.name, strict=True)]
    others = [essay.id for essay in as_read(request).essays if essay not in loose]
    uses = Counter([*others, *(id_ or essay.id for essay, (id_, _) in zip(loose, given, strict=True))])
    for id_ in (id_ for id_, count in uses.items() if count > 1):
        cause = Message("Two essays have the id {id!r}. Give each its own.", id=id_)
        return _names_page(request, form, ComarkerError(cause))
    students = {essay.work: student for essay, student in zip(loose, given, strict=True)}
    return _change(request, form.fingerprint, "read", students=students, confirmed=True)


class Correction(BaseModel):
    transcript: str = ""
    seen: str
    """The hash of the transcript that the page showed."""
    trusted: bool = False
    back: Literal["mark", "essay", "review"] = "essay"


@router.post("/transcript")
def correct_transcript(request: ForItem, essay: str, form: Annotated[Correction, Form()]) -> Response:
    with request.app.store.tables() as tables:
        student = essays.roster(tables, request.item.id).get(essay)
        if not (student and (scan := (before := student.essay).scan)):
            raise Missing
        after = transcribed(before, form.transcript, scan.hard and not form.trusted)
        problem = ""
        if form.seen != pictures.PaperView.seen(before) and transcript_of(after) != transcript_of(before):
            problem = Message(
                "Not saved: this transcript was changed meanwhile. Save again to replace it with yours."
            )
        elif cause := too_long(after.text) or ("" if after.text else Message("it is empty")):
            problem = Message("Not saved: {cause}.", cause=cause)
        elif after != before:
            ClassChange(tables, request.item.id, tables.item(request.item.id).edition).correct(after)
    if problem:
        values = {"essay": before, "typed": form.transcript, "back": form.back, "trusted": form.trusted}
        return request.page("paper_transcript.html", 409, error=problem, **values)
    query = {"back": 1} if form.back == "review" else {}
    return request.go("mark" if form.back == "mark" else "essay", "", essay=essay, corrected=1, **query)
