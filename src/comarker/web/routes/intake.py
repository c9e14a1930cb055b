"""Making a class and adding to it: the upload, and what was read from it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from typing import Annotated, Any

from fastapi import APIRouter, File, Form, Request, Response, UploadFile
from pydantic import BaseModel

from comarker.errors import ComarkerError
from comarker.formats.essays.marksheet import short_hash
from comarker.formats.essays.reading import Columns
from comarker.formats.tables import columns
from comarker.jobs.assignment.mark_sheet import MarkSheet
from comarker.jobs.assignment.sitting import Given
from comarker.jobs.read import gather, in_id_order
from comarker.records import Essay, Rubric, Scale
from comarker.web import uploads
from comarker.web.store.database import Tables
from comarker.web.visits import TheDesk, Visit, Visiting, for_the_app
from comarker.wording import Message

router = APIRouter(prefix="/classes")

ROLES = (columns.ID, columns.TEXT, columns.MARK, columns.COHORT, columns.PROMPT)
NO_COLUMN = "(no column)"

Files = Annotated[list[UploadFile], File(default_factory=list)]


@dataclass(frozen=True)
class Reading:
    headers: list[str]
    essays: list[Essay] = field(default_factory=list)
    notices: Sequence[str] = ()
    error: str = ""


def _reading(visit: Visit) -> Reading:
    desk, item = visit.desk, visit.item
    unwanted: dict[str, Any] = {role: "" for role, header in item.columns.items() if header == NO_COLUMN}
    # A column of marks that is not there is passed over, which also settles a doubt between two.
    chosen = {role: h for role, h in item.columns.items() if h and (role == "mark" or role not in unwanted)}

    def read() -> Reading:
        files = uploads.uploaded(desk, item)
        headers = uploads.headers(files, ROLES)
        try:
            with uploads.ONE_READER:
                gathered = gather(files, Columns(**chosen, only_that_mark=False))
        except ComarkerError as error:
            if headers and "text" not in chosen and not columns.TEXT.candidates(headers):
                return Reading(headers, error=Message("Which column holds the essays? Choose it below."))
            return Reading(headers, error=for_the_app(error, desk))
        essays = (replace(e, place=for_the_app(e.place, desk), **unwanted) for e in gathered.essays)
        return Reading(headers, in_id_order(essays), gathered.notices)

    return visit.result("reading", (item.upload, item.columns), read)


def _admit(tables: Tables, visit: Visit, essays: Sequence[Essay], scale: Scale, replacing: bool) -> None:
    """A mark that comes in a file never takes the place of one that was given or taken back here."""
    id_ = visit.item.id
    item = tables.item(id_)
    if item.upload != visit.item.upload:
        raise ComarkerError(Message("It was changed in another tab meanwhile. Try again."))
    known = {essay.id: short_hash(essay.text) for essay in tables.essays(id_)}
    fresh = {e.id for e in essays if e.id not in known or (replacing and e.text)}
    marks, judged = MarkSheet(essays, scale).marks, {change.given.essay for change in tables.changes(id_)}
    tables.put_essays(id_, (replace(essay, mark="") for essay in essays if essay.id in fresh))
    given = (Given(e.id, scale.show(marks[e.id]), short_hash(e.text)) for e in essays if e.id in marks)
    tables.add_marks(id_, (each for each in given if each.essay not in judged))
    tables.update(id_, upload="", edition=item.edition + 1)


@router.post("")
def create(request: Request, desk: TheDesk, files: Files) -> Response:
    with desk.creating("classes", uploads.title(files)) as item:
        uploads.receive(desk, item, files)
    return Visit(request, desk, item).go("read")


@router.get("/{id}")
def resume(visit: Visiting) -> Response:
    return visit.go("mark" if visit.item.scale else "read")


@router.post("/{id}/upload")
def upload(visit: Visiting, files: Files) -> Response:
    uploads.receive(visit.desk, visit.item, files, columns={})
    return visit.go("read")


def _reading_page(visit: Visit, status: int = 200, error: object = None) -> Response:
    reading = _reading(visit)
    with visit.desk.store.tables() as tables:
        known = {essay.id: short_hash(essay.text) for essay in tables.essays(visit.item.id)}
    changed = {e.id for e in reading.essays if e.id in known and known[e.id] != short_hash(e.text)}
    values = {"reading": reading, "known": known, "changed": changed, "no_column": NO_COLUMN}
    return visit.page("read.html", status, **values, error=error or reading.error)


@router.get("/{id}/read")
def read(visit: Visiting) -> Response:
    return _reading_page(visit) if visit.item.upload else visit.go("task")


class ChosenColumns(BaseModel):
    id: str = ""
    text: str = ""
    mark: str = ""
    cohort: str = ""
    prompt: str = ""


@router.post("/{id}/columns")
def choose_columns(visit: Visiting, chosen: Annotated[ChosenColumns, Form()]) -> Response:
    visit.update(columns=chosen.model_dump())
    return visit.go("read")


@router.post("/{id}/read")
def add_late(visit: Visiting, replacing: Annotated[bool, Form()] = False) -> Response:
    if not (visit.item.scale and visit.item.upload):
        return visit.go("task")
    if (reading := _reading(visit)).error:
        return _reading_page(visit, 400)
    try:
        with visit.desk.store.tables() as tables:
            _admit(tables, visit, reading.essays, Scale.parse(tables.item(visit.item.id).scale), replacing)
    except ComarkerError as error:
        return _reading_page(visit, 400, error)
    uploads.discard(visit.desk, visit.item)
    return visit.go("scores")


def first_admission(visit: Visit) -> Callable[[Tables, Rubric], None] | None:
    """What puts a new class's upload into it, once its rubric is known. None if the upload cannot be read."""
    if (reading := _reading(visit)).error:
        return None
    return lambda tables, rubric: _admit(tables, visit, reading.essays, rubric.traits[0].scale, False)
