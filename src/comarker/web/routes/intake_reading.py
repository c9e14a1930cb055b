"""What a class's waiting upload holds, under the columns that were chosen for it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from comarker.errors import ComarkerError
from comarker.formats.essays.headers import NO_COLUMN, Columns
from comarker.formats.tables import columns
from comarker.jobs.assignment.admission.sheet_marks import SheetMarks, sheet_marks
from comarker.jobs.read import gather, in_id_order
from comarker.records import Essay, Rubric
from comarker.web import uploads
from comarker.web.pages import ItemRequest, without_folders
from comarker.web.state import AppState

ROLES = (columns.ID, columns.NAME, columns.TEXT, columns.MARK, columns.COHORT, columns.PROMPT)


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

    @property
    def failed(self) -> bool:
        """There is no text, and no choice of columns could give any."""
        choosable = self.headers or (self.error and self.error.setting == "columns.header_row")
        return not (choosable or any(essay.text for essay in self.essays))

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


def _read(request: ItemRequest, chosen: Mapping[str, str]) -> Reading:
    files = uploads.uploaded(request.app, request.item)
    headers = _headers(files, chosen)
    id_, name, text, mark, cohort, prompt = (chosen.get(role.name) or None for role in ROLES)
    wanted = Columns(id_, text, mark, cohort, prompt, name=name, header_row=_header_row(chosen))
    try:
        with uploads.ONE_READER:
            gathered = gather(files, wanted, (), request.executor)
    except ComarkerError as error:
        values = getattr(error.message, "values", {})
        if error.setting != "columns.mark" or "doubt" not in values:
            return Reading(headers, error=error)
        rest = _read(request, {**chosen, "mark": NO_COLUMN})
        return rest if rest.error else replace(rest, error=error, doubted=values["header"])
    essays = in_id_order(_as_shown(essay, request.app) for essay in gathered.essays)
    return Reading(headers, essays, gathered.notices, gathered.headers, gathered.header_row)


def read_upload(request: ItemRequest) -> Reading:
    item = request.item
    chosen = item.columns | {"mark": NO_COLUMN} if item.criteria else item.columns
    return request.result("reading", (item.upload, chosen), lambda: _read(request, chosen))
