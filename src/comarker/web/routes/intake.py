"""Making a class and adding to it: the upload, its columns, and whose each essay is."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Annotated

from fastapi import APIRouter, Form, Request, Response
from pydantic import BaseModel, Field

from comarker.errors import ComarkerError
from comarker.formats.essays.headers import NO_COLUMN
from comarker.jobs.assignment.admission.matching import Choice, Row, propose
from comarker.jobs.assignment.admission.roster import Roster
from comarker.jobs.assignment.admission.sheet_marks import SheetMarks
from comarker.records import Rubric
from comarker.reports.students import display_name
from comarker.web import uploads
from comarker.web.pages import ForItem, ItemRequest, TheApp
from comarker.web.routes import roster as roster_pages
from comarker.web.routes.intake_preview import Outlook, lines
from comarker.web.routes.intake_reading import (
    Reading,
    change_upload,
    check_current,
    fingerprint,
    fitting_columns,
    read_upload,
)
from comarker.web.store import essays, marks
from comarker.web.store.core import Item, Tables
from comarker.web.store.essays_changes import (
    CHANGED_MEANWHILE,
    ClassChange,
    OutOfDate,
)
from comarker.web.uploads import Files
from comarker.wording import Message

router = APIRouter(prefix="/classes")
router.include_router(roster_pages.router)


@router.post("")
def create(http: Request, app: TheApp, files: Files) -> Response:
    with app.creating("classes", uploads.title(files)) as item:
        uploads.receive(app, item, files)
    return ItemRequest(http, app, item).go("read")


@router.get("/{id}")
def resume(request: ForItem) -> Response:
    return request.go("mark" if request.item.scale else "read")


@router.post("/{id}/upload")
def upload(request: ForItem, files: Files) -> Response:
    app = request.app
    with app.store.tables() as tables:
        chosen = essays.class_columns(tables, request.item.id)
    item = uploads.receive(app, request.item, files, columns=chosen)
    request.update(columns=fitting_columns(uploads.uploaded(app, item), chosen))
    return request.go("read")


class ChosenColumns(BaseModel):
    id: str = ""
    name: str = ""
    text: str = ""
    mark: str = ""
    cohort: str = ""
    prompt: str = ""
    header_row: str = Field("", pattern=r"^([1-9][0-9]{0,5})?$")
    fingerprint: str = Field(exclude=True)


@router.post("/{id}/columns")
def choose_columns(request: ForItem, form: Annotated[ChosenColumns, Form()]) -> Response:
    """A role that the form leaves out keeps its column."""
    item = request.item
    chosen = item.columns | form.model_dump(exclude_unset=True)
    if chosen.get("header_row", "") != item.columns.get("header_row", ""):  # which has other headers
        kept = ("header_row", *(role for role, header in chosen.items() if header == NO_COLUMN))
        chosen = {role: chosen[role] for role in kept}
    try:
        change_upload(request, form.fingerprint, columns=chosen)
    except OutOfDate:
        return _out_of_date(request)
    return request.go("read")


def _out_of_date(request: ItemRequest) -> Response:
    return request.go("read", outdated=1)


def _rows(request: ItemRequest, reading: Reading, roster: Roster) -> list[Row]:
    return request.result("rows", fingerprint(request.item), lambda: propose(reading.essays, roster))


def _abandon(request: ItemRequest, reading: Reading) -> Response:
    """A new task that got no essays is not left on the home page."""
    request.app.abandon(request.item.id)
    with request.app.store.tables() as tables:
        groups = {group.id for group in tables.items("groups")}
    again = f"/groups/{request.item.group}/tasks" if request.item.group in groups else "/classes"
    gone = {"item": None, "group": None, "here": "", "posted": True}  # so that nothing links to it
    return request.page("unread.html", 400, error=reading.error, essays=reading.essays, again=again, **gone)


@router.get("/{id}/read")
def preview(request: ForItem, outdated: bool = False, unchecked: bool = False) -> Response:
    item = request.item
    if not item.upload:
        return request.go("roster", outdated=1) if outdated else request.go("task")
    reading, sheet = read_upload(request), None
    if reading.failed and not item.scale and not item.columns.get("header_row"):
        return _abandon(request, reading)
    if reading.loose and not (item.paper.get("confirmed") or unchecked or outdated):
        one_page = sum(len(essay.scan.pages) for essay in reading.loose if essay.scan) == 1
        return request.go("names" if one_page or "continuing" in item.paper else "split")
    with request.app.store.tables() as tables:
        roster, standing = essays.roster(tables, item.id), marks.current(tables, item.id)
    error, outlook = reading.error, None
    try:
        if item.scale:
            reading, sheet = reading.on(item.rubric)
            outlook = Outlook(roster, standing, sheet, item.rubric)
    except ComarkerError as refusal:
        error = error or refusal
    return request.page(
        "read.html",
        error=error,
        outdated=CHANGED_MEANWHILE if outdated else "",
        reading=reading,
        lines=lines(_rows(request, reading, roster), outlook),
        criteria_headers=sheet.headers if sheet else [],
        names={id_: display_name(student.essay) for id_, student in roster.items()},
        fingerprint=fingerprint(item),
        no_column=NO_COLUMN,
    )


def _chosen(rows: Sequence[Row], sent: Sequence[str], roster: Roster) -> list[Row]:
    """Each of `sent` is a row's number and a Choice. A row that is not among them keeps what was proposed."""
    chosen = {str(number): row for number, row in enumerate(rows)}
    for value in sent:
        match value.split(":", 2):
            case [number, "add" | "skip" as action, ""] if number in chosen:
                chosen[number] = replace(chosen[number], choice=Choice(action))
            case [number, "join" | "replace" as action, id_] if number in chosen and id_ in roster:
                chosen[number] = replace(chosen[number], choice=Choice(action, id_))
            case _:
                raise OutOfDate
    return list(chosen.values())


def _admit(
    tables: Tables, item: Item, rows: Sequence[Row], sent: Sequence[str], sheet: SheetMarks, rubric: Rubric
) -> None:
    check_current(tables, item, fingerprint(item))
    change = ClassChange(tables, item.id, item.edition, rubric)
    change.admit(_chosen(rows, sent, change.roster), sheet)
    essays.keep_columns(tables, item.id, item.columns)
    tables.update(item.id, upload="", columns={}, paper={})


class Admission(BaseModel):
    fingerprint: str
    choice: list[str] = []


@router.post("/{id}/read")
def add_late(request: ForItem, form: Annotated[Admission, Form()]) -> Response:
    item = request.item
    if not (item.scale and item.upload and form.fingerprint == fingerprint(item)):
        return _out_of_date(request)
    if (reading := read_upload(request)).error:
        raise reading.error
    reading, sheet = reading.on(item.rubric)
    with request.app.store.tables() as tables:
        roster = essays.roster(tables, item.id)
    rows = _rows(request, reading, roster)
    try:
        with request.app.store.tables() as tables:
            _admit(tables, item, rows, form.choice, sheet, item.rubric)
    except OutOfDate:
        return _out_of_date(request)
    uploads.discard(request.app, item)
    return request.go("roster", added=1)


@router.post("/{id}/read/cancel")
def cancel(request: ForItem, form: Annotated[Admission, Form()]) -> Response:
    try:
        with request.app.store.tables() as tables:
            check_current(tables, request.item, form.fingerprint)
            if not request.item.scale:
                return request.go("read")
            tables.update(request.item.id, upload="", columns={}, paper={})
    except OutOfDate:
        return _out_of_date(request)
    uploads.discard(request.app, request.item)
    return request.go("roster")


def first_admission(request: ItemRequest) -> Callable[[Tables, Rubric], None] | None:
    """What puts a new class's upload into it, once its rubric is known. None if the upload cannot be read."""
    if (reading := read_upload(request)).error:
        return None

    def admit(tables: Tables, rubric: Rubric) -> None:
        read, sheet = reading.on(rubric)
        if not (rubric.single or sheet.headers) and any(essay.mark for essay in reading.essays):
            cause = Message(
                "The marks under {header!r} would be lost, as no column is named for a criterion. Name the criteria as "
                "the columns are named, or go back to Essays and choose no column for the marks.",
                header=reading.used.get("mark", ""),
            )
            raise ComarkerError(cause, setting="traits")
        _admit(tables, request.item, propose(read.essays, {}), (), sheet, rubric)

    return admit
