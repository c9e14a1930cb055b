"""Writing tables, so that a spreadsheet shows each cell as it was written."""

import csv
import io
import json
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import xlsxwriter

from comarker.errors import ComarkerError
from comarker.formats.tables import FORMULA
from comarker.storage import check_writable, replacing

OUTPUT_SUFFIXES = (".csv", ".tsv", ".xlsx", ".jsonl")
XLSX_CELL_CHARACTERS, XLSX_ROWS = 32_767, 1_048_575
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


def cell_text(cell: Cell) -> str:
    return "" if cell is None else f"{cell:.10g}" if isinstance(cell, float) else str(cell)


def check_output(path: Path, inputs: Sequence[Path]) -> None:
    """Refuse, before any work, an output that cannot be written or that is one of the inputs."""
    check_writable(path, inputs)
    if path.suffix.lower() not in OUTPUT_SUFFIXES:
        raise ComarkerError(f"{path}: the output's name must end in one of {', '.join(OUTPUT_SUFFIXES)}.")


def write_table(output: Output, path: Path) -> None:
    suffix = path.suffix.lower()
    if suffix == ".xlsx":
        data = _workbook(output, path)
    elif suffix == ".jsonl":
        records = ({header: row.get(header) for header in output.headers} for row in output.rows)
        data = "".join(json.dumps(record, ensure_ascii=False) + "\n" for record in records).encode()
    else:  # Excel reads UTF-8 only after a byte-order mark
        data = csv_text(output, "\t" if suffix == ".tsv" else ",").encode("utf-8-sig")
    with replacing(path) as scratch:
        scratch.write_bytes(data)


def csv_text(output: Output, delimiter: str = ",") -> str:
    def guarded(cell: Cell) -> str:
        text = cell_text(cell)
        return f"'{text}" if FORMULA.match(text) and not _NEGATIVE_NUMBER.fullmatch(text) else text

    file = io.StringIO()
    writer = csv.writer(file, delimiter=delimiter)
    writer.writerow(map(guarded, output.headers))
    writer.writerows([guarded(row.get(header)) for header in output.headers] for row in output.rows)
    return file.getvalue()


def _workbook(output: Output, path: Path) -> bytes:
    longest = max((len(cell_text(cell)) for row in output.rows for cell in row.values()), default=0)
    if longest > XLSX_CELL_CHARACTERS or len(output.rows) > XLSX_ROWS:
        raise ComarkerError(
            f"{path} was not written: xlsx holds {XLSX_ROWS:,} rows, and {XLSX_CELL_CHARACTERS:,} "
            "characters in a cell. Write CSV or JSON Lines."
        )
    file = io.BytesIO()
    with xlsxwriter.Workbook(file, {"in_memory": True}) as book:
        sheet = book.add_worksheet()
        bold, as_text = book.add_format({"bold": True}), book.add_format({"num_format": "@"})
        sheet.freeze_panes(1, 1)
        sheet.autofilter(0, 0, len(output.rows), len(output.headers) - 1)
        for column, header in enumerate(output.headers):
            style = as_text if header in output.text_columns else None
            sheet.set_column(column, column, output.widths.get(header, 12), style)
            sheet.write_string(0, column, header, bold)
            for number, row in enumerate(output.rows, 1):
                cell = row.get(header)
                if cell is None or cell == "":
                    sheet.write_blank(number, column, None, style)
                elif isinstance(cell, str):
                    sheet.write_string(number, column, cell, style)
                else:
                    sheet.write_number(number, column, cell, style)
    return file.getvalue()
