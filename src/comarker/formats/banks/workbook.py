"""Banks in xlsx."""

import io
from collections import defaultdict
from collections.abc import Iterator, Sequence

import xlsxwriter
from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook

from comarker.errors import ComarkerError
from comarker.formats.banks import rows
from comarker.formats.banks.bank import Bank, Part, Source
from comarker.formats.banks.rows import Layout, Record
from comarker.formats.tables import workbooks
from comarker.formats.tables.reading import sheet_cell

_SHEET_NAME_LENGTH = 31


def _records(source: Source, sheet: CalamineSheet, part: str) -> Iterator[Record]:
    rich: dict[int, dict[int, str]] = defaultdict(dict)
    for (row, column), text in workbooks.rich_cells(source.files, part).items():
        rich[row][column] = text
    for number, values in enumerate(sheet.to_python(skip_empty_area=False), 1):
        cells = [*map(sheet_cell, values)]
        if number in rich:
            cells = [rich[number].get(column, cell) for column, cell in enumerate(cells)]
        yield Record(number, (sheet.name, number), cells)


def _completed(
    records: Iterator[Record], layout: Layout, source: Source, sheet: CalamineSheet, part: str
) -> Iterator[Record]:
    """With the pictures that float over each row, and a passage that is merged down several."""
    pictures = defaultdict(list)
    for (row, column), marks in workbooks.floating_pictures(source.files, part):
        own = any(
            n == column and role.startswith(("option ", "explanation")) for role, n in layout.roles.items()
        )
        pictures[row].append((column if own else layout.roles["stem"], marks))
    passage, text = layout.roles.get("passage"), ""
    merged = [(top, end) for (top, left), (end, _) in sheet.merged_cell_ranges or () if left == passage]
    under = {row + 2 for top, end in merged for row in range(top, end)}
    for record in records:
        if passage is not None:
            text = record.cells[passage] = text if record.number in under else record.cells[passage]
        for column, marks in pictures.get(record.number, ()):
            record.cells[column] = f"{record.cells[column]} {marks}".strip()
        yield record


def _sheets(source: Source) -> Iterator[tuple[str, str, Layout | None, list[Record], Iterator[Record]]]:
    parts = workbooks.sheet_parts(source.files)
    try:
        with CalamineWorkbook.from_filelike(io.BytesIO(source.data)) as book:
            for name, part in parts.items():
                sheet = book.get_sheet_by_name(name, load_merged_cells=True)
                place = f"{source.path}, sheet {name}" if len(parts) > 1 else str(source.path)
                layout, above, records = rows.find_layout(
                    _records(source, sheet, part), source.columns, place
                )
                yield (
                    name,
                    place,
                    layout,
                    above,
                    _completed(records, layout, source, sheet, part) if layout else records,
                )
    except CalamineError as error:
        raise ValueError(f"it is not a workbook ({error})") from error


def read(source: Source, bank: Bank) -> None:
    layouts = []
    for _, place, layout, _, records in _sheets(source):
        if layout:
            layouts.append(layout)
            rows.read_rows(bank, source, layout, records, f"{place}, row ")
        elif next(records, None):
            bank.report(place, "the sheet has no column of questions")
    if bank.problems and not layouts:
        raise ComarkerError(f"{source.path}: {rows.NO_STEM}.")
    rows.check_chosen(layouts, source)


def check(source: Source, bank: Bank) -> None:
    workbooks.check_rows_can_go(source.files, {sheet for sheet, _ in bank.anchors})


def _merged(parts: Sequence[Part]) -> bytes:
    """The questions in one sheet, and each other sheet after it, all as text."""
    titles: list[list[str]] = []
    others: dict[str, list[list[str]]] = {}
    tables = []
    for part in parts:
        if lost := workbooks.beyond_values(part.source.files):
            raise ValueError(f"in {part.source.path.name}, {lost}")
        gone = set(part.gone())
        for name, _, layout, above, records in _sheets(part.source):
            kept = [record.cells for record in records if record.anchor not in gone]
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
    for sheet, row in parts[0].gone():
        gone[sheet].append(row)
    return workbooks.without_rows(parts[0].source.files, gone)
