"""Writing tables, so that a spreadsheet shows each cell as it was written."""

import csv
import io
import json
import math
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import TextIO

import xlsxwriter

from comarker.errors import ComarkerError
from comarker.formats.tables.reading import FORMULA
from comarker.runtime.storage import check_writable, replacing

OUTPUT_SUFFIXES = (".csv", ".tsv", ".xlsx", ".jsonl")
XLSX_CELL_CHARACTERS, XLSX_ROWS = 32_767, 1_048_575
LINE_POINTS, XLSX_ROW_POINTS = 14.5, 409
_NEGATIVE_NUMBER = re.compile(r"-\d+(\.\d+)?")

Cell = str | int | float | None


@dataclass(frozen=True)
class Output:
    headers: Sequence[str]
    rows: Sequence[Mapping[str, Cell]]
    widths: Mapping[str, int] = field(default_factory=dict)
    """In characters, for the columns of a workbook that need more room."""
    text_columns: Sequence[str] = ("id",)
    """Where a spreadsheet must not turn a typed `007` into 7, or `12/15` into a date."""
    workbook_headers: Sequence[str] = ()
    """The columns of a workbook, if they are not `headers`."""
    wrapped: Sequence[str] = ()
    colour: Callable[[Mapping[str, Cell], str], str | None] = field(
        default=lambda row, header: None, compare=False
    )
    """A cell's background in a workbook."""


def cell_text(cell: Cell) -> str:
    return "" if cell is None else f"{cell:.10g}" if isinstance(cell, float) else str(cell)


def check_output(path: Path, inputs: Sequence[Path]) -> None:
    """Refuse, before any work, an output that cannot be written or that is one of the inputs."""
    check_writable(path, inputs)
    if path.suffix.lower() not in OUTPUT_SUFFIXES:
        raise ComarkerError(f"{path}: the output's name must end in one of {', '.join(OUTPUT_SUFFIXES)}.")


def write_table(output: Output, path: Path) -> None:
    suffix = path.suffix.lower()
    with replacing(path) as scratch:
        if suffix == ".xlsx":
            scratch.write_bytes(_workbook(output, path))
        elif suffix == ".jsonl":
            with scratch.open("w", encoding="utf-8", newline="") as file:
                records = ({header: row.get(header) for header in output.headers} for row in output.rows)
                file.writelines(json.dumps(record, ensure_ascii=False) + "\n" for record in records)
        else:  # Excel reads UTF-8 only after a byte-order mark
            with scratch.open("w", encoding="utf-8-sig", newline="") as file:
                _write_csv(output, file, "\t" if suffix == ".tsv" else ",")


def csv_text(output: Output) -> str:
    file = io.StringIO()
    _write_csv(output, file, ",")
    return file.getvalue()


def _write_csv(output: Output, file: TextIO, delimiter: str) -> None:
    def guarded(cell: Cell) -> str:
        text = cell_text(cell)
        return f"'{text}" if FORMULA.match(text) and not _NEGATIVE_NUMBER.fullmatch(text) else text

    writer = csv.writer(file, delimiter=delimiter)
    writer.writerow(map(guarded, output.headers))
    writer.writerows([guarded(row.get(header)) for header in output.headers] for row in output.rows)


def _workbook(output: Output, path: Path) -> bytes:
    headers = output.workbook_headers or output.headers
    longest = max((len(cell_text(row.get(header))) for row in output.rows for header in headers), default=0)
    if longest > XLSX_CELL_CHARACTERS or len(output.rows) > XLSX_ROWS:
        raise ComarkerError(
            f"{path} was not written: xlsx holds {XLSX_ROWS:,} rows, and {XLSX_CELL_CHARACTERS:,} "
            "characters in a cell. Write CSV or JSON Lines."
        )
    file = io.BytesIO()
    with xlsxwriter.Workbook(file, {"in_memory": True}) as book:
        sheet = book.add_worksheet()

        @cache
        def style(header: str, colour: str | None = None) -> object:
            settings = {"valign": "top", "text_wrap": header in output.wrapped}
            settings |= {"num_format": "@"} if header in output.text_columns else {}
            settings |= {"align": "left"} if output.wrapped else {}
            # A fill hides the grid.
            settings |= {"bg_color": colour, "border": 1, "border_color": "#C8C8C8"} if colour else {}
            return book.add_format(settings)

        bold = book.add_format({"bold": True, "bottom": 1})
        sheet.freeze_panes(1, 1)
        sheet.autofilter(0, 0, len(output.rows), len(headers) - 1)
        for column, header in enumerate(headers):
            sheet.set_column(column, column, output.widths.get(header, 12), style(header))
            sheet.write_string(0, column, header, bold)
        for number, row in enumerate(output.rows, 1):
            if output.wrapped:
                lines = max(_lines(cell_text(row.get(h)), output.widths.get(h, 12)) for h in output.wrapped)
                sheet.set_row(number, min(XLSX_ROW_POINTS, LINE_POINTS * lines + 4))
            for column, header in enumerate(headers):
                cell, look = row.get(header), style(header, output.colour(row, header))
                if cell is None or cell == "":
                    sheet.write_blank(number, column, None, look)
                elif isinstance(cell, str):
                    # XlsxWriter takes <r>...</r> for its own markup, and would write it unescaped.
                    sheet.write_string(number, column, cell + " " * cell.endswith("</r>"), look)
                else:
                    sheet.write_number(number, column, cell, look)
    return file.getvalue()


def _lines(text: str, width: int) -> int:
    """About how many a wrapped cell needs. A Chinese character is two wide, as it is two bytes in GBK."""
    return sum(math.ceil(len(line.encode("gbk", "replace")) / width) or 1 for line in text.split("\n"))
