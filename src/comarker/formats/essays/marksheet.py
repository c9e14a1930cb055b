"""The sheet that a teacher types marks into: what is written there, and what is read back."""

import hashlib
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import count, zip_longest
from pathlib import Path

from comarker.errors import ComarkerError
from comarker.formats.essays.comments import COMMENT, comment_header
from comarker.formats.essays.headers import (
    CHECK,
    CHINESE_HEADERS,
    TRAIT_RESULTS,
    Columns,
    chinese_headers,
    chosen_role,
    counted_headers,
    counted_place,
    id_role,
    is_none,
    is_result_sheet,
    is_running,
    mark_role,
    marks_notice,
    read_marks,
    student_rows,
    trait_result_headers,
    under_english_headers,
)
from comarker.formats.essays.reading import text_hash
from comarker.formats.essays.tables import hidden_notice
from comarker.formats.lms.gradebooks import Gradebook, find_gradebook, is_gradebook
from comarker.formats.lms.names import plain_id
from comarker.formats.tables import columns
from comarker.formats.tables.columns import find_columns, header_key
from comarker.formats.tables.reading import Row, Table, read_tables
from comarker.formats.tables.writing import (
    XLSX_CELL_CHARACTERS,
    Cell,
    Output,
    beyond_cells,
    cell_text,
    chinese_codes,
)
from comarker.records import Essay, Result, Scale
from comarker.text.characters import single_spaced, tidy
from comarker.wording import Message, joined, translated

RESULT_COLUMNS = ("score", "low", "high", "estimate", "basis", "flags", "review", "mark_next", "reason")
MACHINE_COLUMNS = (*RESULT_COLUMNS, "name", "opening", "essay", "check")
_WORKBOOK_ORDER = (
    "id name essay mark mark_next score review flags reason comment low high estimate basis check".split()
)
_WIDTHS = {
    "id": 10,
    "name": 16,
    "essay": 85,
    "mark": 8,
    "score": 8,
    "review": 9,
    "flags": 18,
    "reason": 45,
    COMMENT: 45,
}
_TO_REVIEW, _TO_MARK = "#FDEBD0", "#FFF176"
OPENING_CHARACTERS = 60
_NO_NUMBER = re.compile(r"[b-dg-hj-mo-su-xz]")
_SEALED = MACHINE_COLUMNS[1:-1]
_MACHINE_KEYS = frozenset(map(header_key, MACHINE_COLUMNS))
_CODED = ("basis", "flags", "review")
_CHINESE_CODES = {
    "yes": "是",
    "no": "否",
    "calibrated": "已校准",
    "provisional": "暂定",
    "none": "未评分",
    "mark": CHINESE_HEADERS["mark"],
}
_CUT_SHORT = Message("[The rest does not fit here.]")
_CONFIRMING = Message("If it does, clear the row's `check` cell.")
ELSEWHERE = Message("Write to another file with -o.")
ABSENT_WORD = "mark"
"""The note that holds the word which a teacher typed in place of a mark."""


@dataclass(frozen=True)
class SheetRow:
    place: str
    id: str
    mark: str
    notes: Mapping[str, str]
    """The cells in columns that a person added."""
    seen_hash: str = ""
    """Of the essay's text when this row was written, if Comarker wrote it."""
    typed_score: str = ""
    """What a person typed over the machine's score."""
    typed_over: tuple[str, ...] = ()
    """The other columns of the machine's in which a person typed."""
    name: str = ""
    identified: bool = True
    """False if `id` is a running number."""
    header: str = ""
    """Of the column that `mark` is from."""


@dataclass(frozen=True)
class Sheet:
    path: Path
    rows: tuple[SheetRow, ...]
    note_headers: tuple[str, ...]
    has_marks_column: bool
    beyond_rows: str
    """What else the file holds, which writing its rows again would lose."""
    gradebook: Gradebook | None = None
    notices: Sequence[str] = ()
    ours: bool = False
    """Whether it is a result sheet, or holds nothing."""
    chinese: bool = False
    """Whether it is a result workbook with Chinese headers."""

    def header(self, column: str) -> str:
        """As the teacher sees it."""
        return chinese_headers([]).get(column, column) if self.chinese else column


def short_hash(text: str) -> str:
    return text_hash(text)[:8]


def _comparable(cell: str) -> str:
    """A spreadsheet may save 9.50 as 9,5."""
    if not _NO_NUMBER.search(cell):
        with suppress(ValueError):
            return f"{float(cell.replace(',', '.')):.6g}"
    return single_spaced(cell.replace("\n", " "))


@lru_cache(maxsize=4096)
def _seal(cell: str) -> str:
    """Three digits that show whether a cell is as it was written."""
    return hashlib.sha256(_comparable(cell).encode()).hexdigest()[:3]


def _for_reading(text: str, language: str) -> str:
    """Within what a cell holds, which Excel counts in UTF-16."""
    units, room = (
        tidy(text).replace("\n", "\n\n").encode("utf_16_le", "replace"),
        2 * (XLSX_CELL_CHARACTERS - 100),
    )
    return units[:room].decode("utf_16_le", "ignore") + f" {translated(_CUT_SHORT, language)}" * (
        len(units) > room
    )


def trait_header(trait: str) -> str:
    """The column in which a trait's marks are typed."""
    taken = header_key(trait) in {*_MACHINE_KEYS, "id", "mark", COMMENT} or counted_place(trait) is not None
    return f"{trait}_mark" if taken else trait


def _note_header(header: str, comment: str | None = None) -> str:
    """A person's own `words` or `point_1` makes way for the machine's. `comment` is the header of the comments."""
    if header == comment:
        return COMMENT
    return header if counted_place(header) is None else f"{header}_note"


def _result_cells(result: Result, scale: Scale) -> dict[str, Cell]:
    def shown(mark: float | None) -> Cell:
        if mark is None or scale.labels:
            return None if mark is None else scale.show(mark)
        return int(mark) if float(mark).is_integer() else mark

    return {
        "mark": None if result.mark is None else scale.show(result.mark),
        **{name: shown(getattr(result, name)) for name in ("score", "low", "high")},
        "estimate": None if result.estimate is None else round(result.estimate, 3),
    }


def result_sheet(
    essays: Sequence[Essay],
    results: Sequence[Result],
    scale: Scale,
    notes: Mapping[str, Mapping[str, str]],
    note_headers: Sequence[str],
    marked_hashes: Mapping[str, str],
    traits: Mapping[str, tuple[Sequence[Result], Scale]] | None = None,
    language: str = "en",
) -> Output:
    """`marked_hashes` keeps the old hash of an essay that has changed, until its mark is confirmed.

    With `traits`, marks are typed into their columns, and `results` are the totals.
    """
    traits = traits or {}
    typed = [*map(trait_header, traits)] or ["mark"]
    as_notes = {*typed, *map(_note_header, traits)} - {
        COMMENT
    }  # one trait's reader takes the others for notes
    derived = [f"{trait}_{part}" for trait in traits for part in TRAIT_RESULTS]
    points = [f"point_{n}" for n in range(1, max((len(result.points) for result in results), default=0) + 1)]
    counted, coded = ["words", *points], (*_CODED, *points)
    renamed = {CHINESE_HEADERS["name"]: "name"} if language == "zh" else {}
    rows = []
    for number, (essay, result) in enumerate(zip(essays, results, strict=True)):
        reason = joined([result.reason, _CONFIRMING]) if essay.id in marked_hashes else result.reason
        row = _result_cells(result, scale) | {
            "id": result.id,
            "basis": result.basis,
            "flags": ";".join(result.open_flags),
            "review": "yes" if result.review else "no",
            "mark_next": result.mark_next,
            "reason": translated(reason, language),
            "name": essay.name,
            "opening": " ".join(essay.text.split(None, OPENING_CHARACTERS))[:OPENING_CHARACTERS].strip(),
            "essay": _for_reading(essay.text, language),
            "words": result.words,
            **dict(zip_longest(points, result.points)),
        }
        for trait, (trait_results, trait_scale) in traits.items():
            for part, cell in _result_cells(trait_results[number], trait_scale).items():
                row[trait_header(trait) if part == "mark" else f"{trait}_{part}"] = cell
        added_cells = {renamed.get(header, header): note for header, note in notes.get(essay.id, {}).items()}
        word = added_cells.pop(ABSENT_WORD, None) or ("缺考" if language == "zh" else "absent")
        if "absent" in result.flags:
            row |= {header: word for header in typed if row[header] is None}
        shown = {h: chinese_codes(cell_text(row[h]), _CHINESE_CODES) for h in coded if language == "zh"}
        seals = "+".join(
            "".join(_seal(shown.get(h) or cell_text(row[h])) for h in headers)
            for headers in ((*_SEALED, *sorted(derived)), counted)
        )
        digest = marked_hashes.get(essay.id) or short_hash(essay.work)
        added_cells = {header: note for header, note in added_cells.items() if header not in as_notes}
        rows.append({**row, "check": f"#{digest}:{cell_text(row['score'])}:{seals}", **added_cells})
    unused = {"name"} if not any(row["name"] for row in rows) else set()
    unused |= {*TRAIT_RESULTS} if traits and all(result.estimate is None for result in results) else set()
    added = [header for header in note_headers if header not in (*MACHINE_COLUMNS, *as_notes, *renamed)]
    places = {"mark": typed, "reason": ["reason", *derived, *counted]}
    flat, to_mark_in = (
        [
            *(column for header in order if header not in unused for column in places.get(header, [header])),
            *added,
        ]
        for order in (["id", "mark", *(h for h in MACHINE_COLUMNS if h != "essay"), COMMENT], _WORKBOOK_ORDER)
    )

    def colour(row: Mapping[str, Cell], header: str) -> str | None:
        return (
            _TO_MARK
            if header in typed and row["mark_next"]
            else _TO_REVIEW
            if row["review"] == "yes"
            else None
        )

    widths = _WIDTHS | {header: len(header.encode("gbk", "replace")) + 4 for header in (*typed, *derived)}
    wrapped, chinese = (
        ("name", "essay", "flags", "reason", COMMENT),
        chinese_headers([*traits]) | _CHINESE_CODES,
    )
    return Output(
        flat, rows, widths, ("id", *typed, COMMENT), to_mark_in, wrapped, colour, language, chinese, coded
    )


def read_sheet(path: Path, chosen: Columns) -> Sheet:
    """Any table of ids and marks, whether Comarker wrote it, a teacher did or an LMS."""
    # "none" is said of a doubtful column, and must not shut out the marks that a later run brings.
    answered, chosen = chosen, replace(chosen, mark=None) if is_none(chosen.mark) else chosen
    roles = [
        columns.ID,
        columns.ID.named(chosen.id),
        columns.NAME,
        columns.MARK,
        columns.MARK.named(chosen.mark),
    ]
    rows: list[SheetRow] = []
    note_headers: dict[str, None] = {}
    notices: list[str] = []
    has_marks, chinese, beyond = False, False, beyond_cells(path)
    written = read_tables(path, roles)
    tables = [*map(under_english_headers, written)]
    for table, as_written in zip(tables, written, strict=True):
        if table.hidden:
            notices.append(hidden_notice(table))
            continue
        if book := find_gradebook(table, chosen.mark, "columns.mark"):
            return _from_gradebook(path, book, chosen)
        found = find_columns(table.headers, [_id_role(table, chosen), mark_role(table, chosen)], table.place)
        if "id" not in found:
            beyond = Message("a table without an id column")
            notices.append(Message("{place} was left out: it has no column of ids.", place=table.place))
            continue
        has_marks |= "mark" in found
        chinese |= table.headers != as_written.headers
        ours = is_result_sheet(table)
        machine = {header_key(h): h for h in table.headers if ours and header_key(h) in _MACHINE_KEYS}
        machine |= {header_key(header): header for header in trait_result_headers(table.headers)}
        machine |= {header_key(header): header for header in counted_headers(table)}
        added = [header for header in table.headers if header not in (*found.values(), *machine.values())]
        note_headers |= dict.fromkeys(_note_header(header, comment_header(added)) for header in added)
        names = chosen_role(columns.NAME, chosen.name).candidates(table.headers)
        found = {**found, "name": names[0]} if names else found
        students, left_out = student_rows(table, found)
        marks, about_marks = read_marks(table, students, found.get("mark"), answered)
        if ours and about_marks:
            about_marks = [marks_notice(table.place, as_written.headers[table.headers.index(found["mark"])])]
        notices += [*left_out, *about_marks]
        rows += _sheet_rows(replace(table, rows=tuple(students)), marks, found, machine, added)
        if table.title or left_out:
            beyond = beyond or Message("text above the header or rows that are no student's")
    beyond = beyond or (Message("several sheets") if len(tables) > 1 else "")
    ours = not tables or any(map(is_result_sheet, tables))
    return Sheet(path, tuple(rows), tuple(note_headers), has_marks, beyond, None, notices, ours, chinese)


def _id_role(table: Table, chosen: Columns) -> columns.Role:
    if is_result_sheet(table):
        return columns.ID.named("id")
    for role in (id_role(table, chosen.id), id_role(table, None)):
        if role.candidates(table.headers):
            return role
    return replace(columns.NAME, name="id")  # files are often called after their students


def _from_gradebook(path: Path, book: Gradebook, chosen: Columns) -> Sheet:
    if not book.is_named(chosen.mark):
        raise book.not_vouched()
    marks, notices = book.marks(vouched=True)
    rows = tuple(SheetRow(s.row.place, s.id, marks.get(s.id, ""), {}) for s in book.students)
    notices += [marks_notice(book.place, book.grade)] * bool(marks)
    return Sheet(path, rows, (), True, "", book, notices)


def check_own_sheet(output: Path) -> None:
    """Refuse to replace any table but a result sheet."""
    tables = read_tables(output, [columns.ID, columns.NAME])
    if any(map(is_gradebook, tables)):
        raise ComarkerError(
            Message("{path} is a gradebook, which would be lost.", path=output),
            Message("Fill in a copy with --gradebook."),
            "output",
        )
    if tables and not any(is_result_sheet(under_english_headers(table)) for table in tables):
        raise not_a_result_sheet(output)


def not_a_result_sheet(path: Path) -> ComarkerError:
    return ComarkerError(
        Message(
            "{path} is not a result sheet that Comarker wrote, and what it holds would be lost.", path=path
        ),
        ELSEWHERE,
        "output",
    )


def _sheet_rows(
    table: Table,
    marks: Sequence[str],
    found: Mapping[str, str],
    machine: Mapping[str, str],
    added: Sequence[str],
) -> Iterator[SheetRow]:
    def written(row: Row, column: str) -> str:
        return row.get(machine.get(header_key(column)))

    def is_intact(cell: str, column: str, seal: str) -> bool:
        """A Chinese sheet's codes are sealed as its workbook shows them."""
        return (
            not cell
            or _seal(cell) == seal
            or (
                (column in _CODED or bool(counted_place(column)))
                and _seal(chinese_codes(cell, _CHINESE_CODES)) == seal
            )
        )

    sealed, identified = (*_SEALED, *trait_result_headers(table.headers)), not is_running(table, found["id"])
    counted = {header: place for header in machine.values() if (place := counted_place(header)) is not None}
    comment = comment_header(added)
    for row, mark in zip(table.rows, marks, strict=True):
        notes = {_note_header(header, comment): row.get(header) for header in added if row.get(header)}
        digest, typed_score, typed_over = "", "", []
        if check := CHECK.fullmatch(written(row, "check")):
            digest, score, seals, counted_seals = check.groups("")
            if _comparable(written(row, "score")) != _comparable(score):
                typed_score = written(row, "score")
            typed_over = [
                column
                for places, digits in ((zip(sealed, count()), seals), (counted.items(), counted_seals))
                for column, place in places
                if not is_intact(written(row, column), column, digits[3 * place : 3 * place + 3])
            ]
        if "name" in typed_over:  # a name that the teacher filled in is theirs to keep
            typed_over.remove("name")
            notes["name"] = written(row, "name")
        id_, name = plain_id(row.get(found["id"])), row.get(found.get("name"))
        yield SheetRow(
            row.place,
            id_,
            mark,
            notes,
            digest,
            typed_score,
            tuple(typed_over),
            name,
            identified,
            found.get("mark", ""),
        )
