"""Banks in xlsx."""

import io
import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import chain

import xlsxwriter
from xlsxwriter.utility import xl_col_to_name

from comarker.formats.banks.bank import NO_QUESTIONS_HERE, BankFile, Part, Source
from comarker.formats.banks.tables import rows
from comarker.formats.banks.tables.row_paper import read_table
from comarker.formats.banks.tables.rows import Layout, Record
from comarker.formats.tables import workbooks
from comarker.formats.tables.sheets import Sheet, read_sheets
from comarker.wording import Message

_SHEET_NAME_LENGTH = 31
# Sought in the bytes, since parsing a sheet again would take longer than reading its cells.
_HIDDEN_ROW = re.compile(rb"""<(?:\w+:)?row(?=[^<>]*\s(?:hidden=["'](?:1|true)|ht=["']0)["'])[^<>]*""")
_MAY_HIDE = re.compile(rb"""h(?:idden=["'][1t]|t=["']0)""")
_MERGED = re.compile(rb"""mergeCell\s+ref=["']([A-Z]+)(\d+):[A-Z]+(\d+)""")


def _records(source: Source, sheet: Sheet, part: str) -> Iterator[Record]:
    rich: dict[int, dict[int, str]] = defaultdict(dict)
    for (row, column), text in workbooks.rich_cells(source.files, part).items():
        rich[row][column] = text
    xml = source.files[part]
    tags = _HIDDEN_ROW.findall(xml) if _MAY_HIDE.search(xml) else []
    hidden = {int(number) for tag in tags for number in re.findall(rb"""\sr=["'](\d+)""", tag)}
    for number, cells in sheet.lines:
        if number in rich:
            cells = [rich[number].get(column, cell) for column, cell in enumerate(cells)]
        yield Record(number, [(sheet.name, number)], cells, sheet.hidden or number in hidden)


def _completed(
    records: Iterator[Record], layout: Layout | None, source: Source, part: str
) -> Iterator[Record]:
    """With the pictures that float over each row, and a passage that is merged down several."""
    pictures, roles = defaultdict(list), layout.roles if layout else {}
    for (row, column), marks in workbooks.floating_pictures(source.files, part):
        own = any(n == column and role.startswith(("option ", "explanation")) for role, n in roles.items())
        pictures[row].append((column if own else roles.get("stem", 0), marks))
    passage, text = roles.get("passage"), ""
    merged = () if passage is None else _MERGED.findall(source.files[part])
    letters = xl_col_to_name(passage or 0).encode()
    downs = sorted((int(top), int(end)) for left, top, end in merged if left == letters)
    for record in records:
        if passage is not None:
            above = bisect_left(downs, (record.number,))
            under = above and downs[above - 1][1] >= record.number
            text = record.cells[passage] = text if under else record.cells[passage]
        for column, marks in pictures.get(record.number, ()):
            record.cells[column] = f"{record.cells[column]} {marks}".strip()
        yield record


def _sheets(source: Source) -> Iterator[tuple[str, str, Layout | None, list[Record], Iterator[Record]]]:
    parts = workbooks.sheet_parts(source.files)
    for sheet in read_sheets(source.data):
        if not (part := parts.get(sheet.name)):
            continue
        place = (
            Message("{path}, sheet {name}", path=source.path, name=sheet.name)
            if len(parts) > 1
            else str(source.path)
        )
        layout, above, records = rows.find_layout(_records(source, sheet, part), source.columns, place)
        yield sheet.name, place, layout, above, _completed(records, layout, source, part)


def read(source: Source, bank: BankFile) -> None:
    layouts = []
    for name, place, layout, _, records in _sheets(source):
        layouts += [layout] if layout else []
        under = [*records]
        if not read_table(bank, source, layout, under, partial(rows.row_place, place), name) and under:
            bank.report(place, NO_QUESTIONS_HERE)
    if bank.problems and not layouts and not bank.questions:
        raise rows.without_stems(source)
    rows.check_chosen(layouts, source)


def check(source: Source, bank: BankFile) -> None:
    workbooks.check_rows_can_go(source.files, {sheet for anchor in bank.anchors for sheet, _ in anchor})


def _merged(parts: Sequence[Part]) -> bytes:
    """The questions in one sheet, and each other sheet after it, all as text."""
    titles: list[list[str]] = []
    others: dict[str, list[list[str]]] = {}
    tables = []
    for part in parts:
        if lost := workbooks.beyond_values(part.source.files):
            raise ValueError(Message("in {name}, {lost}", name=part.source.path.name, lost=lost))
        if any(question.hidden for question in part.bank.questions):
            raise ValueError(
                Message("{name} has hidden questions, which would be shown", name=part.source.path.name)
            )
        if any(len(anchor) > 1 for anchor in part.bank.anchors):
            raise ValueError(rows.DOWN_ROWS)
        gone = {anchor[0] for anchor in part.gone()}
        for name, _, layout, above, records in _sheets(part.source):
            kept = [record.cells for record in records if record.anchor[0] not in gone]
            if layout:
                titles += [record.cells for record in above[: len(above) - layout.headed]]
                # A sheet's name is often the only record of its questions' chapter or type.
                named = Layout([*layout.headers, "source sheet"], layout.roles, 0)
                tables.append((named, [[*cells, name] for cells in kept if cells != layout.headers]))
            elif kept:
                others[f"{len(others) + 1} {name}"[:_SHEET_NAME_LENGTH]] = kept
    file = io.BytesIO()
    with xlsxwriter.Workbook(file, {"in_memory": True}) as book:
        for name, table in {"Questions": [*titles, *rows.union(tables)], **others}.items():
            sheet = book.add_worksheet(name)
            for row, cells in enumerate(table):
                for column, cell in enumerate(cells):
                    if cell:
                        sheet.write_string(row, column, cell)
    return file.getvalue()


def write(parts: Sequence[Part]) -> bytes:
    if len(parts) > 1:
        return _merged(parts)
    gone = defaultdict(list)
    for sheet, row in chain(*parts[0].gone()):
        gone[sheet].append(row)
    return workbooks.without_rows(parts[0].source.files, gone)
