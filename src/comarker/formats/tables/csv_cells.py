"""A CSV file whose cells can be filled in while every other byte stays as it was."""

import re
from collections.abc import Iterable, Sequence
from pathlib import Path

from comarker.formats.splicing import Edit, encoded_like, spliced
from comarker.formats.tables.columns import Role
from comarker.formats.tables.reading import Row, Table, delimited_table, delimiter_of, table_text


class CsvCells:
    def __init__(self, path: Path, roles: Sequence[Role]) -> None:
        self._text, self.data = table_text(path), path.read_bytes()
        self.tables = [table for table in [delimited_table(path, self._text, roles)] if table.headers]
        self._delimiter = delimiter_of(path, self._text, roles)
        between = re.escape(self._delimiter)
        cell = re.compile(rf'( *"(?:[^"]++|"")*+"|[^{between}\r\n]*)({between}|\r\n|\r|\n|\Z)')
        self._spans: list[list[tuple[int, int]]] = [[]]
        for found in cell.finditer(self._text):
            self._spans[-1].append(found.span(1))
            if found[2] != self._delimiter:
                self._spans.append([])

    def filled(
        self, cells: Iterable[tuple[Row, str, str]], added: str = "", to: Sequence[Table] = ()
    ) -> bytes:
        """The file with each value in its row, under its header. The header `added` is new `to` its table."""
        values, edits = dict[tuple[int, int], str](), list[Edit]()
        for table in to:
            width = len(self._spans[table.header_row - 1])
            values = {(row.number, width): "" for row in table.rows} | {(table.header_row, width): added}
        for row, header, value in cells:
            header_row = self._spans[self.tables[0].header_row - 1]
            values[row.number, len(header_row) if to else self.tables[0].columns.index(header)] = value
        ends: dict[int, int] = {}
        for (number, column), value in sorted(values.items()):
            spans = self._spans[number - 1]
            start, end = spans[column] if column < len(spans) else (spans[-1][1],) * 2
            if '"' in self._text[start:end] or re.search(rf'["\r\n{re.escape(self._delimiter)}]', value):
                value = '"' + value.replace('"', '""') + '"'
            if column >= len(spans):  # a row may stop after its last value
                value = self._delimiter * (column - ends.get(number, len(spans) - 1)) + value
                value = (edits.pop().text if number in ends else "") + value
                ends[number] = column
            edits.append(Edit(start, end, value))
        return encoded_like(self.data, spliced(self._text, edits))
