"""What a class's waiting upload holds, under the columns that were chosen for it."""

import hashlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path

from comarker.errors import ComarkerError
from comarker.formats.essays.headers import NO_COLUMN, Columns
from comarker.formats.scans.splitting import Paper
from comarker.formats.scans.transcripts import as_students
from comarker.formats.tables import columns
from comarker.jobs.assignment.admission.sheet_marks import SheetMarks, sheet_marks
from comarker.jobs.read import gather, in_id_order
from comarker.records import Essay, Rubric
from comarker.web import pictures, uploads
from comarker.web.pages import ItemRequest, without_folders
from comarker.web.state import AppState
from comarker.web.store import essays as stored
from comarker.web.store.core import Item, Tables
from comarker.web.store.essays_changes import OutOfDate

ROLES = (columns.ID, columns.NAME, columns.TEXT, columns.MARK, columns.COHORT, columns.PROMPT)
MAX_SCANNED_PAGES = 480
"""A form takes 1,000 fields, and each essay's student needs two."""


@dataclass(frozen=True)
class Reading:
    headers: list[str]
    """To choose from."""
    essays: list[Essay] = field(default_factory=list)
    notices: Sequence[str] = ()
    used: Mapping[str, str] = field(default_factory=dict)
    """The header that was read for each role."""
    header_row: int = 0
    error: ComarkerError | None = None
    doubted: str = ""
    """A column that may not be marks. The essays are read without it, and `error` is the question."""
    loose: list[Essay] = field(default_factory=list)
    """Those on paper that nothing gives to a student, as they were read and in the order of the pile."""

    @property
    def failed(self) -> bool:
        """There is no text, and no choice of columns could give any."""
        choosable = self.headers or (self.error and self.error.setting == "columns.header_row")
        return not (choosable or any(essay.work for essay in self.essays))

    def on(self, rubric: Rubric) -> "tuple[Reading, SheetMarks]":
        """With its marks. A column that is named for a criterion, such as Task, is then no prompt or cohort."""
        taken = [self.used.get(role, "") for role in ("id", "name", "text")]
        sheet = sheet_marks(self.essays, rubric, taken)
        used = {role: header for role, header in self.used.items() if header not in sheet.headers}
        lost = self.used.keys() - used.keys()
        essays = [
            replace(e, cohort=e.cohort * ("cohort" not in lost), prompt=e.prompt * ("prompt" not in lost))
            for e in self.essays
        ]
        return replace(self, essays=essays, used=used), sheet


def _header_row(chosen: Mapping[str, str]) -> int | None:
    return int(chosen["header_row"]) if chosen.get("header_row") else None


def _headers(files: Sequence[Path], chosen: Mapping[str, str]) -> list[str]:
    roles = [role.named(chosen.get(role.name)) for role in ROLES]
    return uploads.headers(files, roles, _header_row(chosen))


def fitting_columns(files: Sequence[Path], chosen: Mapping[str, str]) -> dict[str, str]:
    """Those of a class's choices that these files allow. No other column stands in for its column of marks."""
    headers = _headers(files, chosen)
    if "header_row" in chosen and not columns.TEXT.named(chosen.get("text")).candidates(headers):
        return fitting_columns(files, {role: chosen[role] for role in chosen.keys() - {"header_row"}})
    return {
        role: header
        for role, header in chosen.items()
        if headers and (header in (*headers, NO_COLUMN) or role in ("mark", "header_row"))
    }


def _as_shown(essay: Essay, app: AppState) -> Essay:
    """With no word of where the app keeps its uploads."""
    return replace(
        essay,
        place=without_folders(essay.place, app),
        unreadable=without_folders(essay.unreadable, app),
        remarks=tuple(replace(r, reason=without_folders(r.reason, app)) for r in essay.remarks),
        files=tuple(replace(file, name=without_folders(file.name, app)) for file in essay.files),
    )


def _paper(request: ItemRequest) -> Paper:
    """A late essay, alone, cannot show what is printed on every page. The class's did."""
    app, item = request.app, request.item
    with app.store.tables() as tables:
        printed = {line for scan in stored.scans(tables, item.id) for line in scan.printed}
    keep = partial(pictures.keep, app, item)
    return Paper(None, item.paper.get("continuing"), True, sorted(printed), MAX_SCANNED_PAGES, keep)


def _read(request: ItemRequest, chosen: Mapping[str, str]) -> Reading:
    files = uploads.uploaded(request.app, request.item)
    headers = _headers(files, chosen)
    id_, name, text, mark, cohort, prompt = (chosen.get(role.name) or None for role in ROLES)
    wanted = Columns(id_, text, mark, cohort, prompt, name=name, header_row=_header_row(chosen))
    try:
        with uploads.ONE_READER:
            gathered = gather(files, wanted, (), request.executor, _paper(request))
    except ComarkerError as error:
        values = getattr(error.message, "values", {})
        if error.setting != "columns.mark" or "doubt" not in values:
            return Reading(headers, error=error)
        rest = _read(request, {**chosen, "mark": NO_COLUMN})
        return rest if rest.error else replace(rest, error=error, doubted=values["header"])
    essays = [_as_shown(essay, request.app) for essay in gathered.essays]
    loose = [essay for essay in essays if essay.scan and essay.scan.loose]
    return Reading(
        headers, in_id_order(essays), gathered.notices, gathered.headers, gathered.header_row, loose=loose
    )


def as_read(request: ItemRequest) -> Reading:
    item = request.item
    chosen = item.columns | {"mark": NO_COLUMN} if item.criteria else item.columns
    inputs = item.upload, chosen, item.paper.get("continuing")
    return request.result("reading", inputs, lambda: _read(request, chosen))


def read_upload(request: ItemRequest) -> Reading:
    """With the students that the teacher has confirmed for the essays on paper."""
    reading, paper = as_read(request), request.item.paper
    if not paper.get("confirmed"):
        return reading
    whose = {essay.id: paper["students"].get(essay.work, ("", "")) for essay in reading.loose}
    essays = (
        as_students(essay, *whose[essay.id]) if essay.id in whose else essay for essay in reading.essays
    )
    return replace(reading, essays=in_id_order(essays))


def fingerprint(item: Item) -> str:
    """Of all that decides what a preview shows, so that a form is never applied to another."""
    basis = (item.upload, sorted(item.columns.items()), item.edition, item.scale, item.paper)
    return hashlib.sha256(repr(basis).encode()).hexdigest()[:16]


def check_current(tables: Tables, item: Item, seen: str) -> None:
    if fingerprint(tables.item(item.id)) != seen:
        raise OutOfDate


def change_upload(request: ItemRequest, seen: str, **changes: object) -> None:
    """How it is read. Raises OutOfDate unless `seen` is still its fingerprint."""
    with request.app.store.tables() as tables:
        check_current(tables, request.item, seen)
        tables.update(request.item.id, **changes)
