"""The sheet that a teacher types marks into: what is written there, and what is read back."""

import hashlib
import re
import zipfile
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

from comarker.errors import ComarkerError
from comarker.formats.essays.reading import (
    TRAIT_RESULTS,
    Columns,
    is_result_sheet,
    mark_role,
    text_hash,
    trait_result_headers,
    typed_mark,
)
from comarker.formats.lms.gradebooks import Gradebook, find_gradebook, is_gradebook
from comarker.formats.lms.submissions import plain_id
from comarker.formats.tables import columns
from comarker.formats.tables.columns import find_columns, header_key
from comarker.formats.tables.reading import Row, Table, read_tables
from comarker.formats.tables.writing import XLSX_CELL_CHARACTERS, Cell, Output, cell_text
from comarker.records import Essay, Result, Scale
from comarker.text.characters import single_spaced, tidy

RESULT_COLUMNS = ("score", "low", "high", "estimate", "basis", "flags", "review", "mark_next", "reason")
MACHINE_COLUMNS = (*RESULT_COLUMNS, "name", "opening", "essay", "check")
_WORKBOOK_ORDER = (
    "id name essay mark mark_next score review flags reason low high estimate basis check".split()
)
_WIDTHS = {"id": 10, "name": 16, "essay": 85, "mark": 8, "score": 8, "review": 9, "flags": 18, "reason": 45}
_TO_REVIEW, _TO_MARK = "#FDEBD0", "#FFF176"
OPENING_CHARACTERS = 60
_CHECK = re.compile(r"#([0-9a-f]{8}):(.*):([0-9a-f]*)")
_NO_NUMBER = re.compile(r"[b-dg-hj-mo-su-xz]")
_SEALED = MACHINE_COLUMNS[1:-1]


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


@dataclass(frozen=True)
class Sheet:
    path: Path
    rows: tuple[SheetRow, ...]
    note_headers: tuple[str, ...]
    has_marks_column: bool
    beyond_rows: str
    """What else the file holds, which writing its rows again would lose."""
    is_gradebook: bool = False
    notices: Sequence[str] = ()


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


def _for_reading(text: str) -> str:
    """Within what a cell holds, which Excel counts in UTF-16."""
    units, room = (
        tidy(text).replace("\n", "\n\n").encode("utf_16_le", "replace"),
        2 * (XLSX_CELL_CHARACTERS - 100),
    )
    return units[:room].decode("utf_16_le", "ignore") + " [The rest does not fit here.]" * (len(units) > room)


def trait_header(trait: str) -> str:
    """The column in which a trait's marks are typed."""
    return f"{trait}_mark" if header_key(trait) in {*_MACHINE_KEYS, "id", "mark"} else trait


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
) -> Output:
    """`marked_hashes` keeps the old hash of an essay that has changed, until its mark is confirmed.

    With `traits`, marks are typed into their columns, and `results` are the totals.
    """
    traits = traits or {}
    typed = [*map(trait_header, traits)] or ["mark"]
    derived = [f"{trait}_{part}" for trait in traits for part in TRAIT_RESULTS]
    rows = []
    for number, (essay, result) in enumerate(zip(essays, results, strict=True)):
        row = _result_cells(result, scale) | {
            "id": result.id,
            "basis": result.basis,
            "flags": ";".join(result.flags),
            "review": "yes" if result.review else "no",
            "mark_next": result.mark_next,
            "reason": result.reason,
            "name": essay.name,
            "opening": " ".join(essay.text.split(None, OPENING_CHARACTERS))[:OPENING_CHARACTERS].strip(),
            "essay": _for_reading(essay.text),
        }
        for trait, (own, own_scale) in traits.items():
            for part, cell in _result_cells(own[number], own_scale).items():
                row[trait_header(trait) if part == "mark" else f"{trait}_{part}"] = cell
        seals = "".join(_seal(cell_text(row[header])) for header in (*_SEALED, *sorted(derived)))
        seen = marked_hashes.get(essay.id) or short_hash(essay.text)
        own_notes = {header: note for header, note in notes.get(essay.id, {}).items() if header not in typed}
        rows.append({**row, "check": f"#{seen}:{cell_text(row['score'])}:{seals}", **own_notes})
    unused = {"name"} if not any(row["name"] for row in rows) else set()
    unused |= {*TRAIT_RESULTS} if traits and all(result.estimate is None for result in results) else set()
    added = [header for header in note_headers if header not in (*MACHINE_COLUMNS, *typed)]
    places = {"mark": typed, "reason": ["reason", *derived]}
    flat, to_mark_in = (
        [*(each for header in own if header not in unused for each in places.get(header, [header])), *added]
        for own in (["id", "mark", *(h for h in MACHINE_COLUMNS if h != "essay")], _WORKBOOK_ORDER)
    )

    def colour(row: Mapping[str, Cell], header: str) -> str | None:
        return (
            _TO_MARK
            if header in typed and row["mark_next"]
            else _TO_REVIEW
            if row["review"] == "yes"
            else None
        )

    widths = _WIDTHS | {header: len(header) + 4 for header in (*typed, *derived)}
    return Output(
        flat, rows, widths, ("id", *typed), to_mark_in, ("name", "essay", "flags", "reason"), colour
    )


def read_sheet(path: Path, chosen: Columns) -> Sheet:
    """Any table of ids and marks, whether Comarker wrote it, a teacher did or an LMS."""
    roles = [columns.ID, columns.ID.named(chosen.id), columns.NAME, columns.MARK.named(chosen.mark)]
    rows: list[SheetRow] = []
    note_headers: dict[str, None] = {}
    has_marks, beyond, sheets = False, _beyond_cells(path) if path.is_file() else "", 0
    for table in read_tables(path, [*roles, columns.MARK]):
        if book := find_gradebook(table, chosen.mark, "--mark-column"):
            return _from_gradebook(path, book, chosen)
        id_role = columns.ID.named(chosen.id)
        if is_result_sheet(table) or not id_role.candidates(table.headers):
            id_role = columns.ID.named("id") if is_result_sheet(table) else columns.ID
        if not id_role.candidates(table.headers):  # files are often called after their students
            id_role = columns.Role("id", columns.NAME.names, columns.NAME.fallbacks)
        found = find_columns(table.headers, [id_role, mark_role(table, chosen)], table.place)
        if "id" not in found:
            beyond = "a table without an id column"
            continue
        sheets += 1
        beyond = beyond or ("text above the header" if table.title else "several sheets" * (sheets > 1))
        has_marks |= "mark" in found
        ours = is_result_sheet(table)
        machine = {header_key(h): h for h in table.headers if ours and header_key(h) in _MACHINE_KEYS}
        machine |= {header_key(header): header for header in trait_result_headers(table.headers)}
        added = [header for header in table.headers if header not in (*found.values(), *machine.values())]
        note_headers |= dict.fromkeys(added)
        rows += _sheet_rows(table, found, machine, added)
    return Sheet(path, tuple(rows), tuple(note_headers), has_marks, beyond)


def _from_gradebook(path: Path, book: Gradebook, chosen: Columns) -> Sheet:
    if not book.is_named(chosen.mark):
        raise ComarkerError(f"{path}: {book.how_to_vouch()}")
    marks, notices = book.marks(vouched=True)
    rows = tuple(SheetRow(s.row.place, s.id, marks.get(s.id, ""), {}) for s in book.students)
    return Sheet(path, rows, (), True, "a gradebook", True, notices)


def check_not_gradebook(output: Path) -> None:
    if any(map(is_gradebook, read_tables(output, [columns.ID, columns.NAME]))):
        raise ComarkerError(f"{output} is a gradebook, which would be lost. Fill in a copy with --gradebook.")


_MACHINE_KEYS = frozenset(map(header_key, MACHINE_COLUMNS))


def _sheet_rows(
    table: Table, found: Mapping[str, str], machine: Mapping[str, str], added: Sequence[str]
) -> Iterator[SheetRow]:
    def written(row: Row, column: str) -> str:
        return row.get(machine.get(header_key(column)))

    sealed = (*_SEALED, *trait_result_headers(table.headers))
    for row in table.rows:
        notes = {header: row.get(header) for header in added if row.get(header)}
        seen, typed_score, typed_over = "", "", []
        if check := _CHECK.fullmatch(written(row, "check")):
            seen, score, seals = check.groups()
            if _comparable(written(row, "score")) != _comparable(score):
                typed_score = written(row, "score")
            typed_over = [
                column
                for place, column in enumerate(sealed)
                if written(row, column) and _seal(written(row, column)) != seals[3 * place : 3 * place + 3]
            ]
        if "name" in typed_over:  # a name that the teacher filled in is theirs to keep
            typed_over.remove("name")
            notes["name"] = written(row, "name")
        id_, mark = plain_id(row.get(found["id"])), typed_mark(row, found.get("mark"))
        yield SheetRow(row.place, id_, mark, notes, seen, typed_score, tuple(typed_over))


def _beyond_cells(path: Path) -> str:
    if path.suffix.lower() != ".xlsx" or not zipfile.is_zipfile(path):
        return ""
    with zipfile.ZipFile(path) as book:
        for name in book.namelist():
            if re.search(r"(?i)comments?\d*\.xml$|^xl/(media|charts)/.", name):
                return "comments, charts or pictures"
            if name.startswith("xl/worksheets/") and re.search(rb"<(\w+:)?f[ >]", book.read(name)):
                return "formulas"
    return ""
