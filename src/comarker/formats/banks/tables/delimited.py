"""Banks in CSV and TSV."""

import csv
import io
import re
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import islice

from comarker.errors import ComarkerError
from comarker.formats.banks.bank import BankFile, Part, QuestionColumns, Source
from comarker.formats.banks.tables import rows
from comarker.formats.banks.tables.row_paper import read_table
from comarker.formats.banks.tables.rows import Layout, Record
from comarker.formats.splicing import Edit, encoded_like, line_ending, lines_of, spliced
from comarker.formats.tables.reading import HEADER_WITHIN_ROWS, unguarded
from comarker.wording import Message

_SEPARATOR_LINE = re.compile(r"sep=.(?:\r\n|\r|\n)")


def _split(text: str, delimiter: str, strict: bool, quoted: bool = True, start: int = 0) -> Iterator[Record]:
    """One row at a time, anchored by its span of the text."""
    csv.field_size_limit(2**31 - 1)
    end, above = start, sum(1 for _ in lines_of(text[:start]))

    def lines() -> Iterator[str]:
        nonlocal end
        # StringIO would hold the text again, at four bytes a character.
        for line in io.TextIOWrapper(io.BytesIO(text[start:].encode()), "utf-8", newline=""):
            end += len(line)
            yield line.rstrip("\r\n") + "\n" if "\r" in line else line

    quote = '"' if quoted else None
    reader = csv.reader(lines(), delimiter=delimiter, skipinitialspace=True, strict=strict, quotechar=quote)
    for number, cells in enumerate(reader, above + 1):
        if start or not _SEPARATOR_LINE.match(text):
            yield Record(number, [Edit(start, end)], cells)
        start = end


def _delimiter(source: Source) -> str:
    def fit(delimiter: str) -> tuple[int, bool, bool]:
        records = _split(source.text[:50_000], delimiter, strict=False)
        early = [*islice((record.cells for record in records if any(record.cells)), HEADER_WITHIN_ROWS)]
        named = max((rows.header_fit(cells, source.columns) for cells in early), default=0)
        keyed = any(len(cells) > 1 and rows.roles_in(cells, [rows.ANSWER]) for cells in early)
        return named, rows.headless_layout(early) is not None, keyed

    return max("\t,;|" if source.path.suffix.lower() != ".csv" else ",;\t|", key=fit)


def fits(text: str) -> bool:
    """Whether a text file is a table with tabs, as a spreadsheet saves it."""
    lines = text.splitlines()[:HEADER_WITHIN_ROWS]
    return any(rows.header_fit(line.split("\t"), QuestionColumns()) > 1 for line in lines if "\t" in line)


def _is_quoted(text: str, delimiter: str, ragged: bool) -> bool:
    """Plain TSV has no quoting: there a quotation mark is the author's own."""
    try:
        return delimiter != "\t" or '"' not in text or all(_split(text, delimiter, strict=True))
    except csv.Error:
        return not ragged and len({line[0].count("\t") for line in lines_of(text) if line[0].strip()}) > 1


def split(source: Source, delimiter: str, start: int = 0, ragged: bool = True) -> Iterator[Record]:
    """The rows from `start` on, as typed. Unless they may be `ragged`, rows of unequal length show bad quoting."""
    number, quoted = 0, _is_quoted(source.text, delimiter, ragged)
    try:
        # Strict, because a quotation mark that is never closed would swallow the questions after it.
        for record in _split(source.text, delimiter, True, quoted, start):
            number = record.number
            yield record
    except csv.Error as error:
        raise ComarkerError(
            Message(
                '{place}: a quotation mark is out of place. Inside a quoted cell, write each " twice.',
                place=rows.row_place(source.path, number + 1),
            )
        ) from error


def _stripped(record: Record) -> Record:
    """In place, since making each record again takes a tenth of the reading."""
    record.cells[:] = [unguarded(cell) if cell.startswith("'") else cell.strip() for cell in record.cells]
    return record


def _table(source: Source) -> tuple[Layout | None, list[Record], Iterator[Record]]:
    records = map(_stripped, split(source, _delimiter(source), ragged=False))
    return rows.find_layout(records, source.columns, str(source.path))


def read(source: Source, bank: BankFile) -> None:
    layout, _, records = _table(source)
    rows.check_chosen([layout] if layout else [], source)
    under = [*records]
    if not read_table(bank, source, layout, under, partial(rows.row_place, source.path)) and under:
        raise rows.without_stems(source)


def _gone(part: Part) -> list[Edit]:
    return [span for spans in part.gone() for span in spans]


def _kept_rows(part: Part, above: Sequence[Record]) -> Iterator[list[str]]:
    gone = {*_gone(part), *(record.anchor[0] for record in above)}
    records = split(part.source, _delimiter(part.source), ragged=False)
    return (cells for _, (span,), cells, _ in records if span not in gone and any(cells))


def write(parts: Sequence[Part]) -> bytes:
    first = parts[0].source
    if len(parts) == 1:
        return encoded_like(first.data, spliced(first.text, _gone(parts[0])))
    file, tables = io.StringIO(), []
    writer = csv.writer(file, delimiter=_delimiter(first), lineterminator=line_ending(first.text))
    for part in parts:
        layout, above, _ = _table(part.source)
        if not layout:
            raise ValueError(rows.DOWN_ROWS)
        writer.writerows(record.cells for record in above[: len(above) - layout.headed])
        tables.append((layout, _kept_rows(part, above)))
    writer.writerows(rows.union(tables))
    # Excel takes UTF-8 without a byte-order mark for the local encoding.
    lacks_encoding = first.data.isascii() and not file.getvalue().isascii()
    return (
        file.getvalue().encode("utf_8_sig") if lacks_encoding else encoded_like(first.data, file.getvalue())
    )
