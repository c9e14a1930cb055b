"""Making a class and adding to it: the upload, what was read from it, and the task."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Annotated, Any

from fastapi import APIRouter, File, Form, Request, Response, UploadFile
from pydantic import BaseModel

from comarker.errors import ComarkerError
from comarker.formats import columns
from comarker.formats.essays import Columns
from comarker.formats.marksheet import short_hash
from comarker.jobs.carrying import Carried
from comarker.jobs.reading import gather, in_id_order, read_text
from comarker.jobs.sitting import Given
from comarker.records import Essay, Scale
from comarker.reports.students import display_name
from comarker.web import uploads
from comarker.web.store import Tables
from comarker.web.visits import TheDesk, Visit, Visiting, for_the_app
from comarker.wording import Words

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
                return Reading(headers, error=Words("Which column holds the essays? Choose it below."))
            return Reading(headers, error=for_the_app(error, desk))
        essays = (replace(e, place=for_the_app(e.place, desk), **unwanted) for e in gathered.essays)
        return Reading(headers, in_id_order(essays), gathered.notices)

    return visit.result("reading", (item.upload, item.columns), read)


def _admit(tables: Tables, visit: Visit, essays: Sequence[Essay], scale: Scale, replacing: bool) -> None:
    """A mark that comes in a file never takes the place of one that was given or taken back here."""
    id_ = visit.item.id
    item = tables.item(id_)
    if item.upload != visit.item.upload:
        raise ComarkerError(Words("It was changed in another tab meanwhile. Try again."))
    known = {essay.id: short_hash(essay.text) for essay in tables.essays(id_)}
    fresh = {e.id for e in essays if e.id not in known or (replacing and e.text)}
    marks, judged = Carried(essays, scale).marks, {change.given.essay for change in tables.changes(id_)}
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


@router.get("/{id}/task")
def task(visit: Visiting) -> Response:
    return visit.page("task.html", typed=visit.item)


def _tidied(typed: str) -> str:
    return typed.replace("\r\n", "\n").strip()


def _scale(typed: str) -> Scale:
    try:
        return Scale.parse(typed)
    except ComarkerError as error:
        advice = Words("Write the scale from its lowest mark to its highest, as in the examples below.")
        raise ComarkerError(advice) from error


def _check_marks_fit(tables: Tables, id_: str, scale: Scale) -> None:
    marks = tables.marks(id_)
    for essay in (essay for essay in tables.essays(id_) if essay.id in marks):
        try:
            scale.read(marks[essay.id])
        except ValueError:
            message = Words(
                "You gave {name} the mark {mark}, which is not on that scale. Change the mark first.",
                name=display_name(essay),
                mark=marks[essay.id],
            )
            raise ComarkerError(message) from None


@router.post("/{id}/task")
def set_task(
    visit: Visiting,
    files: Files,
    references: Annotated[list[str], Form(default_factory=list)],
    name: Annotated[str, Form()] = "",
    scale: Annotated[str, Form()] = "",
    prompt: Annotated[str, Form()] = "",
    fast: Annotated[bool, Form()] = False,
) -> Response:
    desk, item, first = visit.desk, visit.item, not visit.item.scale
    models = [*filter(None, map(_tidied, references))]
    typed = {"name": name.strip() or item.name, "prompt": _tidied(prompt), "references": models, "fast": fast}
    if first and (reading := _reading(visit)).error:
        return visit.go("read")
    try:
        if uploads.named(files):
            with desk.scratch(item) as folder, uploads.ONE_READER:
                models += map(read_text, uploads.save(files, folder))
        parsed = _scale(scale)
        with desk.store.tables() as tables:
            _check_marks_fit(tables, item.id, parsed)
            if first:
                _admit(tables, visit, reading.essays, parsed, replacing=False)
            tables.update(item.id, scale=scale.strip(), **typed)
    except ComarkerError as error:
        return visit.page("task.html", 400, typed={**typed, "scale": scale}, error=error)
    if first:
        uploads.discard(desk, item)
    return visit.go("mark")
