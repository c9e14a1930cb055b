"""Writing tables, so that a spreadsheet shows each cell as it was written."""

import csv
import io
import json
import math
import re
import zipfile
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import TextIO

import xlsxwriter

from comarker.errors import ComarkerError
from comarker.formats.archives import Archive
from comarker.formats.tables.reading import FORMULA
from comarker.runtime.storage import check_writable, replacing
from comarker.wording import Message, either, translated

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
    language: str = "en"
    """Of the cells that are Messages. Headers and codes are for programs, and change only in a workbook."""
    chinese: Mapping[str, str] = field(default_factory=dict)
    """The headers and codes of a Chinese workbook. It is read back by these, so they are not in the catalogue."""
    coded: Sequence[str] = ()
    """The columns that hold a code, or several between semicolons."""

    def cell(self, row: Mapping[str, Cell], header: str) -> Cell:
        cell: Cell = translated(row.get(header), self.language)
        return cell


def chinese_codes(cell: str, chinese: Mapping[str, str]) -> str:
    return "；".join(chinese.get(code) or translated(Message.term(code), "zh") for code in cell.split(";"))


def cell_text(cell: Cell) -> str:
    return "" if cell is None else f"{cell:.10g}" if isinstance(cell, float) else str(cell)


def check_output(path: Path, inputs: Sequence[Path]) -> None:
    """Refuse, before any work, an output that cannot be written or that is one of the inputs."""
    check_writable(path, inputs)
    if path.suffix.lower() not in OUTPUT_SUFFIXES:
        raise ComarkerError(
            Message(
                "{path}: the output's name must end in one of {suffixes}.",
                path=path,
                suffixes=either(OUTPUT_SUFFIXES),
            ),
            setting="output",
        )


def beyond_cells(path: Path) -> str:
    """What a person has added to a workbook that writing its cells again would lose."""
    if path.suffix.lower() != ".xlsx" or not zipfile.is_zipfile(path):
        return ""
    with suppress(ValueError):  # reading its cells tells the cause
        for name in (files := Archive(path)):
            if re.search(r"(?i)comments?\d*\.xml$|^xl/(media|charts)/.", name):
                return Message("comments, charts or pictures")
            if name.startswith("xl/worksheets/") and re.search(rb"<(\w+:)?f[ >]", files[name]):
                return Message("formulas")
    return ""


def write_table(output: Output, path: Path) -> None:
    suffix = path.suffix.lower()
    with replacing(path) as scratch:
        if suffix == ".xlsx":
            scratch.write_bytes(_workbook(output, path))
        elif suffix == ".jsonl":
            with scratch.open("w", encoding="utf-8", newline="") as file:
                records = (
                    {header: output.cell(row, header) for header in output.headers} for row in output.rows
                )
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
    writer.writerows([guarded(output.cell(row, header)) for header in output.headers] for row in output.rows)


def _workbook(output: Output, path: Path) -> bytes:
    headers = output.workbook_headers or output.headers
    longest = max((len(cell_text(row.get(header))) for row in output.rows for header in headers), default=0)
    if longest > XLSX_CELL_CHARACTERS or len(output.rows) > XLSX_ROWS:
        raise ComarkerError(
            Message(
                "{path} was not written: xlsx holds {rows:,} rows, and {characters:,} characters in a cell. Write CSV or JSON Lines.",
                path=path,
                rows=XLSX_ROWS,
                characters=XLSX_CELL_CHARACTERS,
            ),
            setting="output",
        )
    chinese = output.chinese if output.language == "zh" else {}

    def shown(row: Mapping[str, Cell], header: str) -> Cell:
        cell = output.cell(row, header)
        coded = output.language == "zh" and header in output.coded
        return chinese_codes(cell, chinese) if coded and isinstance(cell, str) else cell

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
            title = chinese[header] if chinese.get(header, header) not in headers else header
            width = max(output.widths.get(header, 12), 2 * len(title) + 4 if title != header else 0)
            sheet.set_column(column, column, width, style(header))
            sheet.write_string(0, column, title, bold)
        for number, row in enumerate(output.rows, 1):
            if output.wrapped:
                lines = max(
                    _lines(cell_text(shown(row, h)), output.widths.get(h, 12)) for h in output.wrapped
                )
                sheet.set_row(number, min(XLSX_ROW_POINTS, LINE_POINTS * lines + 4))
            for column, header in enumerate(headers):
                cell, look = shown(row, header), style(header, output.colour(row, header))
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
