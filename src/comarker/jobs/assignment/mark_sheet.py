"""Carrying marks and notes from run to run, so that nothing a person typed is lost or misplaced."""

import difflib
import math
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace

from comarker.errors import ComarkerError, cause_of
from comarker.formats.essays.comments import COMMENT
from comarker.formats.essays.marksheet import (
    ABSENT_WORD,
    ELSEWHERE,
    MACHINE_COLUMNS,
    Sheet,
    SheetRow,
    not_a_result_sheet,
    short_hash,
)
from comarker.formats.lms.grade_log import GradeLog
from comarker.formats.lms.gradebooks import Gradebook, number
from comarker.formats.lms.gradebooks.book import passed_over
from comarker.formats.lms.gradebooks.class_list import by_machine
from comarker.formats.lms.names import same_person
from comarker.formats.tables.columns import header_key
from comarker.records import Essay, Scale
from comarker.wording import Message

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
    _typed: dict[str, tuple[str, str]] = field(default_factory=dict)
    """Each mark or word for absence as it was first typed, and where."""

    def __post_init__(self) -> None:
        self._by_id = {essay.id: essay for essay in self.essays}
        for essay in self.essays:
            place = essay.place or Message("Essay {id}", id=essay.id)
            if essay.mark:
                self._check_maximum(essay.out_of, place)
            self._add_mark(essay.id, essay.mark, place)

    def add_marks(self, marks: Mapping[str, object]) -> None:
        for id_, mark in marks.items():
            if str(id_) not in self._by_id:
                raise self._unknown(str(id_), "marks")
            self._add_mark(str(id_), "" if mark is None else str(mark), f"marks[{id_!r}]")

    def add_sheet(self, sheet: Sheet, column: str = "mark") -> None:
        others = {*map(header_key, sheet.note_headers)} - {"name", "姓名"}
        if not (sheet.has_marks_column or (others == {COMMENT} and not sheet.ours)):
            raise ComarkerError(
                Message(
                    "{path} needs a header row with an `id` and a `{column}` column.",
                    path=sheet.path,
                    column=column,
                ),
                Message("Add it, or name the columns with --id-column and --mark-column."),
                "columns.mark",
            )
        self.notices += sheet.notices
        if sheet.gradebook:
            self._add_grades(sheet, sheet.gradebook)
            return
        marked_in: dict[str, str] = {}
        for row, essay in self.without_machine_grades(sheet):
            if essay is None:
                if row.mark and not self.scale.means_absent(row.mark):  # who is absent may have no essay
                    raise self._unknown(row.id, row.place)
                if COMMENT in row.notes:
                    unused = Message(
                        "{place}: no essay has the id {id!r}, so its comment goes to nobody.",
                        place=row.place,
                        id=row.id,
                    )
                    self.notices.append(unused)
                continue
            if row.mark and marked_in.setdefault(essay.id, row.place) != row.place:
                raise ComarkerError(
                    Message(
                        "{place}: {id!r} is already marked in {other}. Keep one.",
                        place=row.place,
                        id=row.id,
                        other=marked_in[essay.id],
                    ),
                    setting="marks",
                )
            self._add_mark(essay.id, row.mark, row.place)
            if essay.id in self.marks and row.mark and row.seen_hash not in ("", short_hash(essay.work)):
                self.marked_hashes[essay.id] = row.seen_hash
            self.notes[essay.id] |= {h: note for h, note in row.notes.items() if header_key(h) not in _OURS}
        self._add_headers(sheet)

    def without_machine_grades(self, sheet: Sheet) -> list[tuple[SheetRow, Essay | None]]:
        """It may have been filled in as a class list. In a result sheet, every mark was typed."""
        rows, log = [*self._matched(sheet)], GradeLog()
        for header in () if sheet.ours else {row.header for row in sheet.rows}:
            graded = ((essay or Essay("", ""), row.mark * (row.header == header)) for row, essay in rows)
            ours = by_machine(log, header, graded)
            self.notices += passed_over(sheet.path, len(ours))
            rows = [
                (replace(row, mark="") if n in ours else row, essay) for n, (row, essay) in enumerate(rows)
            ]
        return rows

    def _add_grades(self, sheet: Sheet, book: Gradebook) -> None:
        """A gradebook also has grades for those who handed nothing in."""
        essays = book.essays_of(self.essays)
        if not essays:
            raise ComarkerError(
                Message(
                    "{path}: no student in it has an essay's id. Is it this assignment's?", path=sheet.path
                ),
                setting="marks",
            )
        self._check_maximum(number(book.maximum), book.place)
        marks = book.by_essay({row.id: row.mark for row in sheet.rows if row.mark}, self.essays)
        for row in sheet.rows:
            if row.mark and row.id in essays and essays[row.id].id in marks:
                self._add_mark(essays[row.id].id, row.mark, row.place)

    def _check_maximum(self, maximum: float | None, place: str) -> None:
        top = number(self.scale.show(self.scale.high))
        if maximum and top and not math.isclose(maximum, top):
            raise ComarkerError(
                Message(
                    "{place}: the grades are out of {maximum:g}, so they are not marks on the scale {scale}.",
                    place=place,
                    maximum=maximum,
                    scale=self.scale,
                ),
                setting="scale",
            )

    def prepare_to_replace(self, sheet: Sheet) -> None:
        """Take over the output's notes, and refuse if it holds anything else that this run would lose."""

        def refusal(cause: str, hint: str = ELSEWHERE) -> ComarkerError:
            return ComarkerError(cause, hint, "output")

        if sheet.beyond_rows:
            raise refusal(
                Message(
                    "{path} holds {things}, which would be lost.", path=sheet.path, things=sheet.beyond_rows
                )
            )
        if not sheet.ours:
            raise not_a_result_sheet(sheet.path)
        for row, essay in self._matched(sheet):
            if row.mark and (essay is None or not self._has(essay.id, row.mark, row.place)):
                raise refusal(
                    Message("{place} holds a mark that this run did not read.", place=row.place),
                    Message("Use --marks {path} to keep it, or write to another file.", path=sheet.path),
                )
            if row.typed_over:
                raise refusal(
                    Message(
                        "{place}: `{header}` was typed over, and each run rewrites it.",
                        place=row.place,
                        header=sheet.header(row.typed_over[0]),
                    ),
                    Message("Clear that cell; notes are kept in a column of your own."),
                )
            for header, note in row.notes.items():
                values = {"place": row.place, "header": sheet.header(header)}
                if essay is None or header_key(header) in _OURS:
                    raise refusal(Message("{place}: what is typed under {header!r} would be lost.", **values))
                if self.notes[essay.id].setdefault(header, note) != note:
                    raise refusal(Message("{place}: {header!r} differs from the marks file's.", **values))
        self._add_headers(sheet)

    def _add_headers(self, sheet: Sheet) -> None:
        new = [
            h
            for h in sheet.note_headers
            if h not in (*self.note_headers, COMMENT) and header_key(h) not in _OURS
        ]
        self.note_headers += new

    def _matched(self, sheet: Sheet) -> Iterator[tuple[SheetRow, Essay | None]]:
        by_hash, by_name = defaultdict(list), defaultdict(list)
        for essay in self.essays:
            by_hash[short_hash(essay.work)].append(essay)
            by_name[header_key(essay.name)].append(essay)
        rows_with = Counter(row.seen_hash for row in sheet.rows)
        rows_named = Counter(header_key(row.name) for row in sheet.rows)

        def essay_of(row: SheetRow) -> Essay | None:
            same_text, same_id = by_hash[row.seen_hash], self._by_id.get(row.id)
            # A spreadsheet saves a CSV's 007 as 7. The check column shows which essay the row was.
            if len(unpadded := [e for e in same_text if e.id.lstrip("0") == row.id.lstrip("0")]) == 1:
                return unpadded[0]
            if same_id and same_id.identified and row.identified:
                return same_id
            # A running number or a hash is no identity: rows are sorted, and classes joined.
            makeshift = row.id.startswith("essay-") or row.id.isdecimal()
            if (
                makeshift
                and len(same_text) == 1 == rows_with[row.seen_hash]
                and not _other_name(row, same_text[0])
            ):
                return same_text[0] if same_text[0].text else same_id
            if same_id and not _other_name(row, same_id):
                return same_id
            namesakes = by_name[header_key(row.name)] if row.name else []
            unique = len(namesakes) == 1 == rows_named[header_key(row.name)]
            if unique and (same_id or not row.identified or row.id == row.name):
                return namesakes[0]
            if same_id and row.mark:
                raise ComarkerError(
                    Message(
                        "{place}: the mark is for {name}, but number {id} among the essays is {other}. A running number does not say whose an essay is; give both tables the students' own ids.",
                        place=row.place,
                        name=row.name,
                        id=row.id,
                        other=same_id.name,
                    ),
                    setting="marks",
                )
            return None

        for row in sheet.rows:
            if row.typed_score and row.typed_score != row.mark:
                values = {"score": sheet.header("score"), "mark": sheet.header("mark")}
                raise ComarkerError(
                    Message(
                        "{place}: `{score}` was changed to {typed}, but only `{mark}` is read.",
                        place=row.place,
                        typed=row.typed_score,
                        **values,
                    ),
                    Message("Type it into `{mark}`, and clear `{score}`.", **values),
                    "marks",
                )
            yield row, essay_of(row)

    def _unknown(self, id_: str, place: str) -> ComarkerError:
        close = difflib.get_close_matches(id_, self._by_id, n=1, cutoff=0.5)
        remedy = (
            Message("Is it {id!r}?", id=close[0]) if close else Message("Correct the id, or add the essay.")
        )
        return ComarkerError(
            Message(
                "{place}: there is a mark for {id!r}, but no essay has that id. {remedy}",
                place=place,
                id=id_,
                remedy=remedy,
            ),
            setting="marks",
        )

    def _read(self, typed: str, place: str) -> float | None:
        """None for a word such as `absent`."""
        try:
            return None if self.scale.means_absent(typed) else self.scale.read(typed)
        except ValueError as error:
            raise ComarkerError(
                Message("{place}: {cause}.", place=place, cause=cause_of(error)),
                Message("Correct it, clear it, or change --scale."),
                "scale",
            ) from error

    def _has(self, id_: str, typed: str, place: str) -> bool:
        return id_ in self._typed and self._read(typed, place) == self.marks.get(id_)

    def _add_mark(self, id_: str, typed: str, place: str) -> None:
        if not typed.strip():
            return
        mark = self._read(typed, place)
        if id_ in self._typed and not self._has(id_, typed, place):
            first, first_place = self._typed[id_]
            raise ComarkerError(
                Message(
                    "{place} gives {id!r} the mark {mark}, but {other} gives {first}.",
                    place=place,
                    id=id_,
                    mark=typed,
                    other=first_place,
                    first=first,
                ),
                Message("Make them agree, or clear one."),
                "marks",
            )
        self._typed.setdefault(id_, (typed, place))
        if mark is None:
            self.absent.add(id_)
            self.notes[id_].setdefault(ABSENT_WORD, typed.strip())
        else:
            self.marks[id_] = mark


def _other_name(row: SheetRow, essay: Essay) -> bool:
    return bool(row.name and essay.name) and row.name != essay.name and not same_person(row.name, essay.name)
