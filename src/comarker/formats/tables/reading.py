"""Reading CSV, TSV, workbooks and JSON Lines as tables of text."""

import csv
import datetime
import io
import json
import re
import zipfile
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from python_calamine import CalamineError, CalamineWorkbook

from comarker.errors import ComarkerError
from comarker.formats.archives import Archive
from comarker.formats.decoding import decode
from comarker.formats.tables.columns import Role

WORKBOOK_SUFFIXES = (".xlsx", ".xls", ".ods")
TABLE_SUFFIXES = (".csv", ".tsv", *WORKBOOK_SUFFIXES, ".jsonl", ".ndjson")
MAX_TABLE_BYTES = 2 * 2**30
HEADER_WITHIN_ROWS = 30
FORMULA = re.compile(r"'*[=+\-@\t\r]")
"""How a cell starts if a CSV must put an apostrophe before it, so that it stays text."""
_SEPARATOR_LINE = re.compile(r"\Asep=.(?=[\r\n])")

Line = tuple[int, list[str]]


class DateCell(str):
    """A spreadsheet cell that holds a date or time, which may not be what was typed."""


@dataclass(frozen=True)
class Row:
    place: str
    cells: Mapping[str, str]
    """In the order of the columns."""
    number: int = 0

    def get(self, header: str | None) -> str:
        return self.cells.get(header, "") if header else ""


@dataclass(frozen=True)
class Table:
    place: str
    headers: tuple[str, ...]
    rows: tuple[Row, ...]
    title: str = ""
    """Whatever stands above the header."""


def read_tables(path: Path, roles: Sequence[Role]) -> list[Table]:
    """Each sheet that holds anything. Its header is the early row that names the most `roles`."""
    suffix = path.suffix.lower()
    if suffix not in TABLE_SUFFIXES:
        raise ComarkerError(f"{path} is not a table that can be read. Save it as CSV, TSV, xlsx or JSONL.")
    _check_file(path)
    if path.stat().st_size == 0:
        return []
    if suffix in WORKBOOK_SUFFIXES:
        tables = [_table(place, lines, roles) for place, lines in _sheets(path)]
    elif suffix in (".csv", ".tsv"):
        tables = [delimited_table(path, table_text(path), roles)]
    else:
        tables = [_json_lines(path, table_text(path))]
    return [table for table in tables if table.headers]


def _check_file(path: Path) -> None:
    if not path.is_file():
        raise ComarkerError(f"{path} does not exist. Check the name.")
    if path.stat().st_size > MAX_TABLE_BYTES:
        raise ComarkerError(
            f"{path} is over the limit of {MAX_TABLE_BYTES // 2**30} GB for a table. Split it."
        )


def table_text(path: Path) -> str:
    _check_file(path)
    try:
        return decode(path.read_bytes())
    except ValueError as error:
        raise ComarkerError(f"{path} cannot be read: {error}. Save it again as UTF-8.") from error


def _header(lines: Sequence[Line], roles: Sequence[Role]) -> tuple[int, int]:
    """How many roles the header names, and which line it is."""
    named = [sum(bool(role.candidates(cells)) for role in roles) for _, cells in lines[:HEADER_WITHIN_ROWS]]
    return (max(named), named.index(max(named))) if named else (0, 0)


def _table(place: str, lines: Sequence[Line], roles: Sequence[Role]) -> Table:
    lines = [(number, cells) for number, cells in lines if any(cells)]
    if not lines:
        return Table(place, (), ())
    start = _header(lines, roles)[1]
    typed = lines[start][1]
    headers: list[str] = []
    for column, header in enumerate(typed, 1):
        header = header or f"column {column}"
        headers.append(f"{header} ({column})" if header in headers else header)
    rows = []
    for number, cells in lines[start + 1 :]:
        if any(cells[len(headers) :]):
            raise ComarkerError(
                f"{place}, row {number} has more cells than the header. "
                "Put quotation marks round any cell that holds the separator."
            )
        if cells != typed:  # the header again, as in files that were pasted together
            rows.append(Row(f"{place}, row {number}", dict(zip(headers, cells, strict=False)), number))
    used = [h for h, own in zip(headers, typed, strict=True) if own or any(row.get(h) for row in rows)]
    title = " ".join(cell for _, cells in lines[:start] for cell in cells if cell)
    return Table(place, tuple(used), tuple(rows), title)


def unguarded(cell: str) -> str:
    return (cell[1:] if cell.startswith("'") and FORMULA.match(cell) else cell).strip()


def _lines(text: str) -> Iterator[str]:
    """Each ends in a plain newline. StringIO would hold the text again, at four bytes a character."""
    return io.TextIOWrapper(io.BytesIO(text.encode(errors="surrogatepass")), "utf-8", "surrogatepass")


def _split(text: str, delimiter: str, strict: bool) -> Iterator[Line]:
    csv.field_size_limit(2**31 - 1)
    rows = csv.reader(
        _lines(_SEPARATOR_LINE.sub("", text)), delimiter=delimiter, skipinitialspace=True, strict=strict
    )
    return ((number, [unguarded(cell) for cell in row]) for number, row in enumerate(rows, 1))


def delimiter_of(path: Path, text: str, roles: Sequence[Role]) -> str:
    def fit(delimiter: str) -> int:
        return _header([line for line in _split(text[:20_000], delimiter, False) if any(line[1])], roles)[0]

    return max("\t,;|" if path.suffix.lower() == ".tsv" else ",;\t|", key=fit)


def delimited_table(path: Path, text: str, roles: Sequence[Role]) -> Table:
    delimiter = delimiter_of(path, text, roles)
    lines: list[Line] = []
    try:
        # Strict, because a quotation mark that is never closed would swallow the essays after it.
        for line in _split(text, delimiter, True):
            lines.append(line)
    except csv.Error as error:
        plain = [line.split("\t") for line in _SEPARATOR_LINE.sub("", text).split("\n")]
        if delimiter != "\t" or len({len(cells) for cells in plain if "".join(cells).strip()}) > 1:
            raise ComarkerError(
                f"{path}, row {len(lines) + 1}: a quotation mark is out of place ({error}). "
                'Inside a quoted cell, write each " twice.'
            ) from error
        # Plain TSV has no quoting: there a quotation mark is the student's own.
        lines = [(number, [cell.strip() for cell in cells]) for number, cells in enumerate(plain, 1)]
    return _table(str(path), lines, roles)


def sheet_cell(value: object) -> str:
    if isinstance(value, datetime.date | datetime.time | datetime.timedelta):
        return DateCell(value)
    return f"{value:.15g}" if isinstance(value, float) else str(value).strip()


def _sheets(path: Path) -> Iterator[tuple[str, list[Line]]]:
    try:
        if path.suffix.lower() != ".xls" and zipfile.is_zipfile(path):
            Archive(path)  # for its limit on unpacked size
        with CalamineWorkbook.from_path(path) as book:
            for name in book.sheet_names:
                rows = book.get_sheet_by_name(name, load_merged_cells=False).to_python(skip_empty_area=False)
                place = f"{path}, sheet {name}" if len(book.sheet_names) > 1 else str(path)
                yield place, [(number, [*map(sheet_cell, row)]) for number, row in enumerate(rows, 1)]
    except (CalamineError, ValueError) as error:
        raise ComarkerError(
            f"{path} cannot be opened as a workbook ({error}). Save it again as xlsx, without a password."
        ) from error


def json_cell(value: object) -> str:
    text = "" if value is None else value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
    return text.encode(errors="replace").decode().strip()  # JSON can spell half of a surrogate pair


def _json_lines(path: Path, text: str) -> Table:
    rows = []
    for number, line in enumerate(_lines(text), 1):
        if not line.strip():
            continue
        place = f"{path}, line {number}"
        try:
            record = json.loads(line)
            rows.append(Row(place, {key.strip(): json_cell(value) for key, value in record.items()}))
        except (ValueError, AttributeError, RecursionError) as error:
            raise ComarkerError(
                f"{place} is not a JSON object. Put one whole object on each line."
            ) from error
    return Table(str(path), tuple(dict.fromkeys(key for row in rows for key in row.cells)), tuple(rows))
