"""A CSV file whose cells can be filled in while every other byte stays as it was."""

import re
from collections.abc import Iterable, Sequence
from pathlib import Path

from comarker.errors import ComarkerError
from comarker.formats.splicing import Edit, encoded_like, spliced
from comarker.formats.tables.columns import Role
from comarker.formats.tables.reading import Row, delimited_table, delimiter_of, table_text
from comarker.wording import Message


class CsvCells:
    def __init__(self, path: Path, roles: Sequence[Role]) -> None:
        self._text, self.data = table_text(path), path.read_bytes()
        self.table = delimited_table(path, self._text, roles)
        self._delimiter = delimiter_of(path, self._text, roles)
        between = re.escape(self._delimiter)
        cell = re.compile(rf'( *"(?:[^"]++|"")*+"|[^{between}\r\n]*)({between}|\r\n|\r|\n|\Z)')
        self._spans: list[list[tuple[int, int]]] = [[]]
        for found in cell.finditer(self._text):
            self._spans[-1].append(found.span(1))
            if found[2] != self._delimiter:
                self._spans.append([])

    def filled(self, cells: Iterable[tuple[Row, str, str]]) -> bytes:
        """The file with each of these values in its row, under its header."""
        edits = []
        for row, header, value in cells:
            if header not in row.cells:
                raise ComarkerError(
                    Message(
                        "{place} stops before {header!r}. Download the sheet again.",
                        place=row.place,
                        header=header,
                    )
                )
            start, end = self._spans[row.number - 1][list(row.cells).index(header)]
            if '"' in self._text[start:end] or re.search(rf'["\r\n{re.escape(self._delimiter)}]', value):
                value = '"' + value.replace('"', '""') + '"'
            edits.append(Edit(start, end, value))
        return encoded_like(self.data, spliced(self._text, edits))
