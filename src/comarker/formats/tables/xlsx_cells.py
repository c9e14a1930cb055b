"""An xlsx file whose cells can be filled in while every other cell stays as it was."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from pathlib import Path

from lxml import etree
from xlsxwriter.utility import xl_cell_to_rowcol, xl_col_to_name

from comarker.errors import ComarkerError
from comarker.formats.archives import Archive, Element, parse_xml, related, serialised, zipped
from comarker.formats.tables.columns import Role
from comarker.formats.tables.reading import Row, Table, read_tables
from comarker.formats.tables.sheets import read_sheets
from comarker.formats.tables.workbooks import sheet_parts
from comarker.wording import Message

_NUMBER = re.compile(r"-?\d+(?:\.\d+)?")
_AFTER_CALCULATION = frozenset(
    "oleSize customWorkbookViews pivotCaches smartTagPr smartTagTypes webPublishing fileRecoveryPr "
    "webPublishObjects extLst".split()
)
"""A workbook's elements have one order."""


class XlsxCells:
    def __init__(self, path: Path, roles: Sequence[Role]) -> None:
        self.tables, self._path, self.data = read_tables(path, roles), path, path.read_bytes()

    def filled(
        self, cells: Iterable[tuple[Row, str, str]], added: str = "", to: Sequence[Table] = ()
    ) -> bytes:
        """The file with each value in its row, under its header. The header `added` is new `to` those sheets."""
        homes = {row.place: table for table in self.tables for row in table.rows}
        before = _values(self.data)
        ends = {t.sheet: 1 + max(x for sheet, _, x in before if sheet == t.sheet) for t in to}
        wanted = {(table.sheet, table.header_row, ends[table.sheet]): added for table in to}
        for row, header, value in cells:
            sheet = homes[row.place].sheet
            wanted[
                sheet, row.number, ends[sheet] if sheet in ends else homes[row.place].columns.index(header)
            ] = value
        try:
            data = self._with(wanted)
        except (ValueError, KeyError):
            data = self.data
        if _values(data) != before | wanted:
            raise ComarkerError(
                Message(
                    "{path} cannot be filled in without changing other cells. Choose a column without formulas, or save the list as CSV.",
                    path=self._path,
                ),
                setting="gradebook",
            )
        return data

    def _with(self, wanted: dict[tuple[str, int, int], str]) -> bytes:
        files, by_sheet = dict(Archive(self.data)), defaultdict(list)
        for (sheet, number, column), value in wanted.items():
            by_sheet[sheet].append((number, column, value))
        for sheet, values in by_sheet.items():
            root = parse_xml(files[part := sheet_parts(files)[sheet]])
            rows = {int(row.get("r", 0)): row for row in root.iterfind("{*}sheetData/{*}row")}
            for number, column, value in values:
                _put(rows[number], column, value)
            for dimension in root.findall("{*}dimension"):
                last = max(xl_cell_to_rowcol(cell.get("r", "A1"))[1] for cell in root.iter("{*}c"))
                dimension.set("ref", f"A1:{xl_col_to_name(last)}{max(rows)}")
            files[part] = serialised(root)
        book = related(files, "", "officeDocument")[0]
        return zipped(files | {book: _recalculating(files[book])})


def _values(data: bytes) -> dict[tuple[str, int, int], str]:
    lines = ((sheet.name, number, cells) for sheet in read_sheets(data) for number, cells in sheet.lines)
    return {(name, number, x): cell for name, number, cells in lines for x, cell in enumerate(cells) if cell}


def _like(element: Element, name: str) -> str:
    """That name in the element's namespace."""
    return etree.QName(etree.QName(element).namespace, name).text


def _put(row: Element, column: int, value: str) -> None:
    """Raises ValueError if the cell has a formula."""
    address, cells = f"{xl_col_to_name(column)}{row.get('r')}", row.findall("{*}c")
    cell = next((one for one in cells if one.get("r") == address), None)
    if cell is None:
        cell = etree.Element(_like(row, "c"), r=address)
        row.insert(sum(xl_cell_to_rowcol(one.get("r", "A1"))[1] < column for one in cells), cell)
        row.attrib.pop("spans", None)
    if cell.find("{*}f") is not None:
        raise ValueError(address)
    cell[:] = []
    if _NUMBER.fullmatch(value):
        cell.attrib.pop("t", None)
        etree.SubElement(cell, _like(row, "v")).text = value
    else:
        cell.set("t", "inlineStr")
        etree.SubElement(etree.SubElement(cell, _like(row, "is")), _like(row, "t")).text = value


def _recalculating(book: bytes) -> bytes:
    """So that a total is worked out again when the file is opened."""
    root = parse_xml(book)
    if (settings := root.find("{*}calcPr")) is None:
        settings = etree.Element(_like(root, "calcPr"))
        later = (n for n, part in enumerate(root) if str(part.tag).rpartition("}")[2] in _AFTER_CALCULATION)
        root.insert(next(later, len(root)), settings)
    settings.set("fullCalcOnLoad", "1")
    return serialised(root)
