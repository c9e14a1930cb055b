"""What people have said of a class's essays, and reading that from its tables."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from comarker.errors import ComarkerError
from comarker.essays.feedback.lines import Edits
from comarker.formats.essays.comments import COMMENT, comments_beside
from comarker.formats.essays.marksheet import read_sheet
from comarker.formats.essays.reading import Columns
from comarker.formats.tables.columns import header_key
from comarker.jobs.assignment.mark_sheet import MarkSheet
from comarker.jobs.read import File
from comarker.records import Essay, Rubric, Trait
from comarker.wording import Message

MarkSource = File | Mapping[str, object]
"""A table's path, or marks by id. With traits, such a mapping for each trait."""


@dataclass(frozen=True)
class Marks:
    """Essays are named by id. Every mark is a person's."""

    given: Mapping[str, Mapping[str, float]] = field(default_factory=dict)
    """By trait."""
    absent: Collection[str] = ()
    changed: Mapping[str, str] = field(default_factory=dict)
    """For each essay that has changed since it was marked, the hash of the text that was marked."""
    settled: Mapping[str, Collection[str]] = field(default_factory=dict)
    """The flags that the teacher has looked into."""
    points: Mapping[str, Mapping[int, bool]] = field(default_factory=dict)
    """Where the teacher has said whether an essay makes a required point, by its place in the list from 0."""
    notes: Mapping[str, Mapping[str, str]] = field(default_factory=dict)
    note_headers: Sequence[str] = ()
    notices: Sequence[str] = ()
    """What the teacher should know of how the essays and marks were read."""
    edits: Mapping[str, Edits] = field(default_factory=dict)
    strikes: Collection[str] = ()
    """The corrections that are struck for the whole class."""


def column_named(columns: Columns, header: str) -> Columns:
    """For reading one named column as the marks."""
    return replace(columns, mark=header, only_that_mark=True)


def _cell(essay: Essay, header: str) -> str | None:
    """None if the essay's row has no such column."""
    cells = (cell for name, cell in essay.cells.items() if header_key(name) == header_key(header))
    return next(("" if cell is None else str(cell) for cell in cells), None)


class MarkReader:
    """The marks for each trait, from the essays' own table and from `source`."""

    def __init__(
        self,
        essays: Sequence[Essay],
        rubric: Rubric,
        source: MarkSource | None,
        columns: Columns | None = None,
    ) -> None:
        self.essays, self.rubric, self.source, self.columns = essays, rubric, source, columns or Columns()
        names = [trait.name for trait in rubric.traits]
        if len(set(map(header_key, names)) - {""}) < len(names):
            raise ComarkerError(Message("Each criterion needs a name of its own."), setting="traits")
        for name, marks in source.items() if isinstance(source, Mapping) and not rubric.single else ():
            if name not in names or not isinstance(marks, Mapping):
                cause = Message(
                    "With traits, the marks go from each trait to its marks by id, and {name!r} is not one.",
                    name=name,
                )
                raise ComarkerError(cause, setting="marks")
        self.sheets = {
            trait.name: (self._single if rubric.single else self._of)(trait) for trait in rubric.traits
        }
        self._notes = next(iter(self.sheets.values())).notes
        if any(_cell(e, t.name) or e.mark for e in essays for t in rubric.traits):
            for id_, comment in comments_beside(essays).items():
                self._notes[id_].setdefault(COMMENT, comment)
        self._edits: Mapping[str, Edits] = {}

    def add_edits(self, edits: Mapping[str, Edits]) -> None:
        """Their comments join the sheet's, and like marks they may not contradict it."""
        ids, self._edits = {essay.id for essay in self.essays}, edits
        for id_, comment in ((id_, each.comment.strip()) for id_, each in edits.items()):
            if id_ not in ids:
                cause = Message("There is feedback for {id!r}, but no essay has that id.", id=id_)
                raise ComarkerError(cause, setting="edits")
            if comment and self._notes[id_].setdefault(COMMENT, comment) != comment:
                cause = Message("{id!r} already has another comment in the sheet. Keep one.", id=id_)
                raise ComarkerError(cause, setting="edits")

    def _single(self, trait: Trait) -> MarkSheet:
        sheet = MarkSheet(self.essays, trait.scale)
        if isinstance(self.source, Mapping):
            sheet.add_marks(self.source)
        elif self.source:
            sheet.add_sheet(read_sheet(Path(self.source), self.columns))
        return sheet

    def _of(self, trait: Trait) -> MarkSheet:
        cells = [_cell(essay, trait.name) for essay in self.essays]
        essays = [replace(essay, mark=cell or "") for essay, cell in zip(self.essays, cells, strict=True)]
        sheet = MarkSheet(essays, trait.scale)
        if isinstance(self.source, Mapping):
            sheet.add_marks(marks if isinstance(marks := self.source.get(trait.name), Mapping) else {})
        elif self.source:
            table = read_sheet(Path(self.source), column_named(self.columns, trait.name))
            if table.has_marks_column or not any(cells):
                sheet.add_sheet(table, trait.name)
        elif set(cells) == {None} and any(_cell(e, t.name) for e in self.essays for t in self.rubric.traits):
            cause = Message(
                "The essays' table has the other traits, but no column {name!r}.", name=trait.name
            )
            raise ComarkerError(cause, Message("Correct --mark-column."), "traits")
        return sheet

    def prepare_to_replace(self, path: Path) -> None:
        """Take over the notes in an earlier output, and refuse if anything else in it would be lost."""
        for name, sheet in self.sheets.items():
            columns = self.columns if self.rubric.single else column_named(self.columns, name)
            sheet.prepare_to_replace(read_sheet(path, columns))

    def marks(self, notices: Sequence[str] = ()) -> Marks:
        sheets = list(self.sheets.values())
        commented = {
            id_: replace(self._edits.get(id_, Edits()), comment=notes[COMMENT])
            for id_, notes in self._notes.items()
            if COMMENT in notes
        }
        return Marks(
            {name: sheet.marks for name, sheet in self.sheets.items()},
            {id_ for sheet in sheets for id_ in sheet.absent},
            {id_: seen for sheet in sheets for id_, seen in sheet.marked_hashes.items()},
            notes=sheets[0].notes,
            note_headers=sheets[0].note_headers,
            notices=[*notices, *(notice for sheet in sheets for notice in sheet.notices)],
            edits={**self._edits, **commented},
        )

    def column(self, header: str, setting: str) -> dict[str, tuple[str, str]]:
        """Each essay's cell in another column, of the essays' table or of the marks file, and its place."""
        found = {e.id: (cell, e.place or e.id) for e in self.essays if (cell := _cell(e, header))}
        if self.source and not isinstance(self.source, Mapping):
            table = read_sheet(Path(self.source), column_named(self.columns, header))
            rows = [row for row, _ in next(iter(self.sheets.values())).without_machine_grades(table)]
            found |= {row.id: (row.mark, row.place) for row in rows if row.mark}
        if not found:
            cause = Message("No essay has anything in a column {header!r}. Check its name.", header=header)
            raise ComarkerError(cause, setting=setting)
        return found
