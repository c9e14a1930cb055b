"""The tables of a Word document that have a header, and a question to a row."""

from collections.abc import Callable, Iterator

from comarker.formats.archives import Element, attribute
from comarker.formats.banks.bank import BankFile, Source
from comarker.formats.banks.tables.row_questions import RowReader
from comarker.formats.banks.tables.rows import Record, headed_layout, header_fit
from comarker.formats.banks.typed.numbered import Extent
from comarker.formats.documents.docx import Document
from comarker.formats.documents.docx_styles import child_at
from comarker.formats.splicing import Edit
from comarker.formats.tables.reading import HEADER_WITHIN_ROWS

Span = tuple[int, int]
_WIDEST = 63
"""Word's own limit on the columns of a table."""


def _rows(document: Document, table: Element, text_of: Callable[[Span], str]) -> Iterator[Record]:
    """Each is numbered by its offset in the text. A cell that is merged downwards counts in every row."""
    above: list[str] = []
    for row in table.iterchildren("{*}tr"):
        cells: list[str] = []
        for cell in row.iterchildren("{*}tc"):
            span = document.span_of(cell)
            cells += [text_of(span).strip()] if span else above[len(cells) : len(cells) + 1] or [""]
            width = attribute(child_at(cell, "tcPr", "gridSpan"), "val")
            cells += [""] * (min(int(width), _WIDEST) - 1 if width.isdecimal() else 0)
        if any(cells) and (span := document.span_of(row)):
            yield Record(span[0], Extent([Edit(*span)], [], []), cells)
        above = cells


def read_tables(
    document: Document,
    source: Source,
    bank: BankFile,
    place: Callable[[int], str],
    text_of: Callable[[Span], str],
) -> list[Span]:
    """Gives the parts of the text that were read."""
    spans = []
    for table in document.tables():
        records = [*_rows(document, table, text_of)]
        headers = (
            n
            for n, row in enumerate(records[:HEADER_WITHIN_ROWS])
            if header_fit(row.cells, source.columns) > 1
        )
        if (top := next(headers, None)) is not None and (span := document.span_of(table)):
            layout = headed_layout(records[top].cells, source.columns, str(source.path))
            RowReader(bank, source, place).read(layout, records[top + 1 :]).finish()
            spans.append(span)
    for position, extent in enumerate(bank.anchors):
        for _, piece in document.noted(*extent.cuts[0][:2]):
            if piece.doubt:
                bank.doubt(position, piece.doubt)
    return spans
