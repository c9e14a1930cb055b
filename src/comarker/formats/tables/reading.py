"""Reading CSV, TSV, workbooks and JSON Lines as tables of text."""

import codecs
import csv
import io
import json
import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from comarker.errors import ComarkerError, cause_of
from comarker.formats.decoding import decode
from comarker.formats.tables.columns import Role
from comarker.formats.tables.sheets import Line, read_sheets
from comarker.wording import Message

WORKBOOK_SUFFIXES = (".xlsx", ".xls", ".ods")
TABLE_SUFFIXES = (".csv", ".tsv", *WORKBOOK_SUFFIXES, ".jsonl", ".ndjson")
MAX_TABLE_BYTES = 2 * 2**30
HEADER_WITHIN_ROWS = 30
FORMULA = re.compile(r"'*[=+\-@\t\r]")
"""How a cell starts if a CSV must put an apostrophe before it, so that it stays text."""
_SEPARATOR_LINE = re.compile(r"\Asep=.(?=[\r\n])")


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
    header_row: int = 0
    hidden: bool = False
    """Whether it is a workbook's hidden sheet."""
    sheet: str = ""
    """Its name in a workbook."""
    columns: tuple[str, ...] = ()
    """The header of every column from the first, empty ones too."""


def read_tables(path: Path, roles: Sequence[Role], header_row: int | None = None) -> list[Table]:
    """Each sheet that holds anything. Its header is `header_row`, or the early row that names the most `roles`."""
    suffix = path.suffix.lower()
    if suffix not in TABLE_SUFFIXES:
        raise ComarkerError(
            Message("{path} is not a table that can be read. Save it as CSV, TSV, xlsx or JSONL.", path=path)
        )
    _check_file(path)
    if path.stat().st_size == 0:
        return []
    if is_delimited(path):
        tables = [delimited_table(path, table_text(path), roles, header_row)]
    elif suffix in WORKBOOK_SUFFIXES:
        tables = _workbook_tables(path, roles, header_row)
    else:
        tables = [_json_lines(path, table_text(path))]
    return [table for table in tables if table.headers]


def is_delimited(path: Path) -> bool:
    """What Blackboard calls an .xls is text in UTF-16, with tabs."""
    if path.suffix.lower() != ".xls" or not path.is_file():
        return path.suffix.lower() in (".csv", ".tsv")
    with path.open("rb") as file:
        return file.read(2) in (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)


def in_english(table: Table, chinese: Mapping[str, str], coded: Collection[str] = ()) -> Table:
    """A workbook that was written with these `chinese` names, under its English headers and codes."""
    english = {shown: name for name, shown in chinese.items()}
    renamed = {h: english[h] for h in table.headers if h in english and english[h] not in table.headers}
    if not renamed:
        return table

    def cells(row: Row) -> dict[str, str]:
        named = ((renamed.get(header, header), cell) for header, cell in row.cells.items())
        return {header: english.get(cell, cell) if header in coded else cell for header, cell in named}

    return replace(
        table,
        headers=tuple(renamed.get(header, header) for header in table.headers),
        rows=tuple(replace(row, cells=cells(row)) for row in table.rows),
    )


def check_exists(path: Path) -> None:
    if not path.exists():
        raise ComarkerError(Message("{path} does not exist. Check the name.", path=path))


def _check_file(path: Path) -> None:
    check_exists(path)
    if path.stat().st_size > MAX_TABLE_BYTES:
        raise ComarkerError(
            Message(
                "{path} is over the limit of {size} GB for a table. Split it.",
                path=path,
                size=MAX_TABLE_BYTES // 2**30,
            )
        )


def table_text(path: Path) -> str:
    _check_file(path)
    try:
        return decode(path.read_bytes())
    except (ValueError, OSError) as error:
        raise ComarkerError(
            Message(
                "{path} cannot be read: {cause}. Save it again as UTF-8.", path=path, cause=cause_of(error)
            )
        ) from error


def _row_place(place: object, number: int) -> Message:
    return Message("{place}, row {number}", place=place, number=number)


def _header(lines: Sequence[Line], roles: Sequence[Role]) -> tuple[int, int]:
    """How many roles the header names, and which line it is."""
    early = [cells for _, cells in lines[:HEADER_WITHIN_ROWS]]
    named = [sum(bool(role.candidates(cells)) for role in roles) for cells in early]
    if not named:
        return 0, 0
    best = named.index(max(named))
    known = {cell for role in roles for cell in role.candidates(early[best])}
    if len(known - {"#"}) < 2 and not any(replace(role, fallbacks=()).candidates([*known]) for role in roles):
        # One cell that says `No` or `Student` may be a value, under unknown headers. Brightspace ends rows with #.
        filled = [sum(map(bool, cells)) for cells in early[: best + 1]]
        best = next(n for n, count in enumerate(filled) if count >= max(filled[best], 3) or n == best)
    return max(named), best


def _table(place: str, lines: Sequence[Line], roles: Sequence[Role], header_row: int | None) -> Table:
    lines = [(number, cells) for number, cells in lines if any(cells)]
    if not lines:
        return Table(place, (), ())
    start = _header(lines, roles)[1]
    if header_row is not None:
        start = next((n for n, (number, _) in enumerate(lines) if number == header_row), -1)
    if start < 0:
        cause = Message(
            "{place} is empty, so it cannot be the header.", place=_row_place(place, header_row or 0)
        )
        raise ComarkerError(cause, setting="columns.header_row")
    typed = lines[start][1]
    headers: list[str] = []
    for column, header in enumerate(typed, 1):
        header = header or f"column {column}"
        headers.append(f"{header} ({column})" if header in headers else header)
    rows = []
    for number, cells in lines[start + 1 :]:
        if any(cells[len(headers) :]):
            raise ComarkerError(
                Message(
                    "{place} has more cells than the header. Put quotation marks round any cell that holds the separator.",
                    place=_row_place(place, number),
                )
            )
        if cells != typed:  # the header again, as in files that were pasted together
            rows.append(Row(_row_place(place, number), dict(zip(headers, cells, strict=False)), number))
    used = [h for h, label in zip(headers, typed, strict=True) if label or any(row.get(h) for row in rows)]
    title = " ".join(cell for _, cells in lines[:start] for cell in cells if cell)
    return Table(place, tuple(used), tuple(rows), title, lines[start][0], columns=tuple(headers))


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
    def fit(delimiter: str) -> tuple[int, int]:
        lines = [line for line in _split(text[:20_000], delimiter, False) if any(line[1])]
        named, header = _header(lines, roles)
        return named, len(lines[header][1]) if lines else 0

    return max("\t,;|" if path.suffix.lower() == ".tsv" else ",;\t|", key=fit)


def delimited_table(path: Path, text: str, roles: Sequence[Role], header_row: int | None = None) -> Table:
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
                Message(
                    '{place}: a quotation mark is out of place. Inside a quoted cell, write each " twice.',
                    place=_row_place(path, len(lines) + 1),
                )
            ) from error
        # Plain TSV has no quoting: there a quotation mark is the student's own.
        lines = [(number, [cell.strip() for cell in cells]) for number, cells in enumerate(plain, 1)]
    return _table(str(path), lines, roles, header_row)


def _workbook_tables(path: Path, roles: Sequence[Role], header_row: int | None) -> list[Table]:
    try:
        sheets = list(read_sheets(path))
    except (ValueError, OSError) as error:
        raise ComarkerError(
            Message(
                "{path} cannot be opened as a workbook ({cause}). Save it again as xlsx, without a password.",
                path=path,
                cause=cause_of(error),
            )
        ) from error
    # A row that is the header of one sheet may be past the end of another.
    anywhere = any(number == header_row for sheet in sheets for number, _ in sheet.lines)
    tables = []
    for sheet in sheets:
        place = Message("{path}, sheet {name}", path=path, name=sheet.name) if len(sheets) > 1 else str(path)
        row = None if anywhere and header_row not in dict(sheet.lines) else header_row
        tables.append(replace(_table(place, sheet.lines, roles, row), hidden=sheet.hidden, sheet=sheet.name))
    return tables


def json_cell(value: object) -> str:
    text = "" if value is None else value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
    return text.encode(errors="replace").decode().strip()  # JSON can spell half of a surrogate pair


def _json_lines(path: Path, text: str) -> Table:
    rows = []
    for number, line in enumerate(_lines(text), 1):
        if not line.strip():
            continue
        place = Message("{path}, line {number}", path=path, number=number)
        try:
            record = json.loads(line)
            rows.append(Row(place, {key.strip(): json_cell(value) for key, value in record.items()}))
        except (ValueError, AttributeError, RecursionError) as error:
            raise ComarkerError(
                Message("{place} is not a JSON object. Put one whole object on each line.", place=place)
            ) from error
    return Table(str(path), tuple(dict.fromkeys(key for row in rows for key in row.cells)), tuple(rows))
