"""Banks in CSV and TSV."""

import csv
import io
import re
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import islice

from comarker.errors import ComarkerError
from comarker.formats.banks import rows
from comarker.formats.banks.bank import BankFile, Part, Source
from comarker.formats.banks.rows import Layout, Record
from comarker.formats.splicing import Edit, encoded_like, line_ending, lines_of, spliced
from comarker.formats.tables.reading import HEADER_WITHIN_ROWS, unguarded
from comarker.wording import Message

_SEPARATOR_LINE = re.compile(r"sep=.(?:\r\n|\r|\n)")


def _split(text: str, delimiter: str, strict: bool, quoted: bool = True) -> Iterator[Record]:
    """One row at a time, anchored by its span of the text."""
    csv.field_size_limit(2**31 - 1)
    start = end = 0

    def lines() -> Iterator[str]:
        nonlocal end
        for line in lines_of(text):
            end = line.end()
            yield line[0].rstrip("\r\n") + "\n"

    quote = '"' if quoted else None
    reader = csv.reader(lines(), delimiter=delimiter, skipinitialspace=True, strict=strict, quotechar=quote)
    for number, cells in enumerate(reader, 1):
        if start or not _SEPARATOR_LINE.match(text):
            yield Record(number, (start, end), cells)
        start = end


def _delimiter(source: Source) -> str:
    def fit(delimiter: str) -> tuple[int, bool]:
        records = _split(source.text[:50_000], delimiter, strict=False)
        early = [*islice((record.cells for record in records if any(record.cells)), HEADER_WITHIN_ROWS)]
        named = max((rows.header_fit(cells, source.columns) for cells in early), default=0)
        return named, rows.headless_layout(early) is not None

    return max("\t,;|" if source.path.suffix.lower() == ".tsv" else ",;\t|", key=fit)


def _is_quoted(text: str, delimiter: str) -> bool:
    """Plain TSV has no quoting: there a quotation mark is the author's own."""
    try:
        return delimiter != "\t" or all(_split(text, delimiter, strict=True))
    except csv.Error:
        return len({line[0].count("\t") for line in lines_of(text) if line[0].strip()}) > 1


def _records(source: Source, tidy: Callable[[str], str]) -> Iterator[Record]:
    delimiter, number = _delimiter(source), 0
    try:
        # Strict, because a quotation mark that is never closed would swallow the questions after it.
        for number, span, cells, _ in _split(
            source.text, delimiter, True, _is_quoted(source.text, delimiter)
        ):
            yield Record(number, span, [*map(tidy, cells)])
    except csv.Error as error:
        raise ComarkerError(
            Message(
                '{place}: a quotation mark is out of place. Inside a quoted cell, write each " twice.',
                place=rows.row_place(source.path, number + 1),
            )
        ) from error


def _table(source: Source) -> tuple[Layout | None, list[Record], Iterator[Record]]:
    return rows.find_layout(_records(source, unguarded), source.columns, str(source.path))


def read(source: Source, bank: BankFile) -> None:
    layout, _, records = _table(source)
    if layout:
        rows.check_chosen([layout], source)
        rows.read_rows(bank, source, layout, records, partial(rows.row_place, source.path))
    elif next(records, None):
        raise rows.without_stems(source)


def _kept_rows(part: Part, above: Sequence[Record]) -> Iterator[list[str]]:
    gone = {*part.gone(), *(record.anchor for record in above)}
    return (cells for _, span, cells, _ in _records(part.source, str) if span not in gone and any(cells))


def write(parts: Sequence[Part]) -> bytes:
    first = parts[0].source
    if len(parts) == 1:
        return encoded_like(first.data, spliced(first.text, (Edit(*span) for span in parts[0].gone())))
    file, tables = io.StringIO(), []
    writer = csv.writer(file, delimiter=_delimiter(first), lineterminator=line_ending(first.text))
    for part in parts:
        layout, above, _ = _table(part.source)
        assert layout
        writer.writerows(record.cells for record in above[: len(above) - layout.headed])
        tables.append((layout, _kept_rows(part, above)))
    writer.writerows(rows.union(tables))
    # Excel takes UTF-8 without a byte-order mark for the local encoding.
    lacks_encoding = first.data.isascii() and not file.getvalue().isascii()
    return (
        file.getvalue().encode("utf_8_sig") if lacks_encoding else encoded_like(first.data, file.getvalue())
    )
