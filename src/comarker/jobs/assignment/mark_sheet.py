"""Carrying marks and notes from run to run, so that nothing a person typed is lost or misplaced."""

import difflib
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field

from comarker.errors import ComarkerError
from comarker.formats.essays.marksheet import MACHINE_COLUMNS, Sheet, SheetRow, short_hash
from comarker.formats.tables.columns import header_key
from comarker.records import Essay, Finding, Scale
from comarker.wording import Message

CHANGED = Finding(
    "changed_since_marked",
    Message(
        "The essay has changed since this row was marked. If the mark stands, clear the row's `check` cell."
    ),
)
_OURS = frozenset(map(header_key, ("id", "mark", *MACHINE_COLUMNS))) - {"name"}


@dataclass
class MarkSheet:
    """What people have typed about a class, by essay id."""

    essays: Sequence[Essay]
    scale: Scale
    marks: dict[str, float] = field(default_factory=dict)
    absent: set[str] = field(default_factory=set)
    """Those with a word such as `absent` in place of a mark."""
    marked_hashes: dict[str, str] = field(default_factory=dict)
    """For each essay that has changed since it was marked, the hash of the text that was marked."""
    notes: defaultdict[str, dict[str, str]] = field(default_factory=lambda: defaultdict(dict))
    note_headers: list[str] = field(default_factory=list)
    notices: list[str] = field(default_factory=list)
    _places: dict[str, str] = field(default_factory=dict)

    def __post_init__(self) -> None:
        self._by_id = {essay.id: essay for essay in self.essays}
        for essay in self.essays:
            self._add_mark(essay.id, essay.mark, essay.place or f"Essay {essay.id}")

    def add_marks(self, marks: Mapping[str, object]) -> None:
        for id_, mark in marks.items():
            if str(id_) not in self._by_id:
                raise self._unknown(str(id_), "marks")
            self._add_mark(str(id_), "" if mark is None else str(mark), f"marks[{id_!r}]")

    def add_sheet(self, sheet: Sheet, column: str = "mark") -> None:
        if not sheet.has_marks_column:
            raise ComarkerError(
                f"{sheet.path} needs a header row with an `id` and a `{column}` column. "
                "Add it, or name the columns with --id-column and --mark-column."
            )
        if sheet.is_gradebook and not any(row.id in self._by_id for row in sheet.rows):
            raise ComarkerError(f"{sheet.path}: no student in it has an essay's id. Is it this assignment's?")
        self.notices += sheet.notices
        seen: dict[str, str] = {}
        for row, essay in self._matched(sheet):
            if essay is None:
                if row.mark and not sheet.is_gradebook:  # which has grades for those who handed nothing in
                    raise self._unknown(row.id, row.place)
                continue
            if row.mark and seen.setdefault(essay.id, row.place) != row.place:
                raise ComarkerError(
                    f"{row.place}: {row.id!r} is already marked in {seen[essay.id]}. Keep one."
                )
            self._add_mark(essay.id, row.mark, row.place)
            if row.mark and row.seen_hash not in ("", short_hash(essay.text)):
                self.marked_hashes[essay.id] = row.seen_hash
            self.notes[essay.id] |= {h: note for h, note in row.notes.items() if header_key(h) not in _OURS}
        self._add_headers(sheet)

    def prepare_to_replace(self, sheet: Sheet) -> None:
        """Take over the output's notes, and refuse if it holds anything else that this run would lose."""
        elsewhere = "Write to another file with -o."
        if sheet.beyond_rows:
            raise ComarkerError(f"{sheet.path} holds {sheet.beyond_rows}, which would be lost. {elsewhere}")
        for row, essay in self._matched(sheet):
            if row.mark and (essay is None or self._read(row.mark, row.place) != self.marks.get(essay.id)):
                raise ComarkerError(
                    f"{row.place} holds a mark that this run did not read. "
                    f"Use --marks {sheet.path} to keep it, or write to another file."
                )
            if row.typed_over:
                raise ComarkerError(
                    f"{row.place}: `{row.typed_over[0]}` was typed over, and each run rewrites it. "
                    "Clear that cell; notes are kept in a column of your own."
                )
            for header, note in row.notes.items():
                if essay is None or header_key(header) in _OURS:
                    raise ComarkerError(
                        f"{row.place}: what is typed under {header!r} would be lost. {elsewhere}"
                    )
                if self.notes[essay.id].setdefault(header, note) != note:
                    raise ComarkerError(f"{row.place}: {header!r} differs from the marks file's. {elsewhere}")
        self._add_headers(sheet)

    def _add_headers(self, sheet: Sheet) -> None:
        new = [h for h in sheet.note_headers if h not in self.note_headers and header_key(h) not in _OURS]
        self.note_headers += new

    def _matched(self, sheet: Sheet) -> Iterator[tuple[SheetRow, Essay | None]]:
        by_hash = defaultdict(list)
        for essay in self.essays:
            by_hash[short_hash(essay.text)].append(essay)
        for row in sheet.rows:
            if row.typed_score and row.typed_score != row.mark:
                raise ComarkerError(
                    f"{row.place}: `score` was changed to {row.typed_score}, but only `mark` is read. "
                    "Type it into `mark`, and clear `score`."
                )
            # A spreadsheet saves a CSV's 007 as 7. The check column shows which essay the row was.
            same_text = [e for e in by_hash[row.seen_hash] if e.id.lstrip("0") == row.id.lstrip("0")]
            yield row, same_text[0] if len(same_text) == 1 else self._by_id.get(row.id)

    def _unknown(self, id_: str, place: str) -> ComarkerError:
        close = difflib.get_close_matches(id_, self._by_id, n=1, cutoff=0.5)
        remedy = f"Is it {close[0]!r}?" if close else "Correct the id, or add the essay."
        return ComarkerError(f"{place}: there is a mark for {id_!r}, but no essay has that id. {remedy}")

    def _read(self, typed: str, place: str) -> float:
        try:
            return self.scale.read(typed)
        except ValueError as error:
            raise ComarkerError(f"{place}: {error}. Correct it, clear it, or change --scale.") from error

    def _add_mark(self, id_: str, typed: str, place: str) -> None:
        if not typed.strip():
            return
        mark = self._read(typed, place)
        if self.marks.setdefault(id_, mark) != mark:
            raise ComarkerError(
                f"{place} gives {id_!r} the mark {typed}, but {self._places[id_]} gives "
                f"{self.scale.show(self.marks[id_])}. Make them agree, or clear one."
            )
        self._places.setdefault(id_, place)
