"""The cells of a workbook's sheets as text, in memory that follows the cells and not how far apart they lie."""

import datetime
import io
import re
import zipfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from python_calamine import CalamineError, CalamineWorkbook, PasswordError, SheetTypeEnum, SheetVisibleEnum
from xlsxwriter.utility import xl_col_to_name

from comarker.formats.archives import Archive, zipped
from comarker.formats.tables.workbooks import sheet_parts
from comarker.wording import Message

MAX_AREA, MAX_SPARSENESS = 2_000_000, 50
"""Calamine holds every cell between a sheet's corners. Past this many, one in 50 of them must be in use."""

_XLSX_CELL = re.compile(rb"""(<(?:\w+:)?c\s(?:[^<>]*?\s)?r=["'])([A-Z]{1,3})(\d{1,9})(["'][^<>]*(?<!/)>)""")
_FAR_CELL = re.compile(rb"""r=["'](?:[A-Z]{2}|[A-Z]\d{6})""")
_ODS_TAG = re.compile(rb"<table:(table|table-row|(?:covered-)?table-cell)(\s[^<>]*)?/?>")
_ODS_REPEATED = re.compile(rb"""-repeated=["'](\d{1,12})""")
_SCATTERED = Message("its cells lie too far apart; copy the table into a new workbook")

Line = tuple[int, list[str]]


class DateCell(str):
    """A spreadsheet cell that holds a date or time, which may not be what was typed."""


@dataclass(frozen=True)
class Sheet:
    name: str
    hidden: bool
    lines: list[Line]
    """The rows that hold anything, each with its number."""


def sheet_cell(value: object) -> str:
    if isinstance(value, str):
        return value.strip()
    if isinstance(value, datetime.date | datetime.time | datetime.timedelta):
        return DateCell(value)
    return f"{value:.15g}" if isinstance(value, float) else str(value).strip()


def read_sheets(source: Path | bytes) -> Iterator[Sheet]:
    """Raises ValueError with the cause."""
    data, row_numbers = _bounded(source if isinstance(source, bytes) else source.read_bytes())
    try:
        with CalamineWorkbook.from_filelike(io.BytesIO(data)) as book:
            for about in book.sheets_metadata:
                if about.typ != SheetTypeEnum.WorkSheet:
                    continue
                sheet = book.get_sheet_by_name(about.name, load_merged_cells=False)
                rows = sheet.to_python(skip_empty_area=False)
                numbers = row_numbers.get(about.name) or range(1, len(rows) + 1)
                lines = (
                    (number, [*map(sheet_cell, row)])
                    for number, row in zip(numbers, rows, strict=False)
                    if row.count("") < len(row)
                )
                hidden = about.visible != SheetVisibleEnum.Visible
                yield Sheet(about.name, hidden, [line for line in lines if any(line[1])])
    except PasswordError as error:
        raise ValueError(Message("it has a password")) from error
    except CalamineError as error:
        raise ValueError(Message("it is damaged")) from error


def _too_sparse(area: int, cells: int) -> bool:
    return area > max(MAX_AREA, MAX_SPARSENESS * cells)


def _bounded(data: bytes) -> tuple[bytes, dict[str, list[int]]]:
    """The workbook with the gaps of its sparse sheets closed, and the numbers that those sheets' rows had."""
    if not (data.startswith(b"PK") and zipfile.is_zipfile(io.BytesIO(data))):
        return data, {}  # xls, whose sheets are small
    files = Archive(data)
    if "content.xml" in files:
        _check_ods(files["content.xml"])
        return data, {}
    changed, row_numbers = {}, {}
    for name, part in sheet_parts(files).items():
        if closed := _without_gaps(files[part]):
            changed[part], row_numbers[name] = closed
    return zipped({**files, **changed}) if changed else data, row_numbers


def _without_gaps(xml: bytes) -> tuple[bytes, list[int]] | None:
    if not _FAR_CELL.search(xml):
        return None
    cells = [(_column(found[2]), int(found[3])) for found in _XLSX_CELL.finditer(xml)]
    columns, rows = (sorted({cell[axis] for cell in cells}) for axis in (0, 1))
    if not cells or not _too_sparse((columns[-1] + 1) * rows[-1], len(cells)):
        return None
    if not _too_sparse((columns[-1] + 1) * len(rows), len(cells)):
        columns = [*range(columns[-1] + 1)]
    if _too_sparse(len(columns) * len(rows), len(cells)):
        raise ValueError(_SCATTERED)
    letters = {column: xl_col_to_name(n).encode() for n, column in enumerate(columns)}
    numbers = {row: b"%d" % n for n, row in enumerate(rows, 1)}
    return _XLSX_CELL.sub(lambda c: c[1] + letters[_column(c[2])] + numbers[int(c[3])] + c[4], xml), rows


def _column(letters: bytes) -> int:
    return sum((letter - 64) * 26**place for place, letter in enumerate(reversed(letters))) - 1


def _check_ods(xml: bytes) -> None:
    row = column = width = cells = 0
    for tag in _ODS_TAG.finditer(xml):
        count = int(found[1]) if (found := _ODS_REPEATED.search(tag[0])) else 1
        if tag[1] == b"table":
            row = width = cells = 0
        elif tag[1] == b"table-row":
            row, column = row + count, 0
        else:
            column += count
            if b"value-type=" in tag[0]:
                width, cells = max(width, column), cells + 1
                if _too_sparse(row * width, cells):
                    raise ValueError(_SCATTERED)
