"""Banks in JSON Lines."""

import json
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from itertools import groupby
from typing import Any

from comarker.formats.banks.bank import BankFile, Part, Source, line_place
from comarker.formats.banks.plaintext import joined
from comarker.formats.banks.tables import rows
from comarker.formats.banks.tables.row_questions import RowReader
from comarker.formats.banks.tables.rows import Layout, Record
from comarker.formats.splicing import Edit, lines_of
from comarker.formats.tables.reading import json_cell
from comarker.wording import Message

NO_OBJECT = Message("it is not one whole JSON object")


def flattened(fields: dict[str, Any]) -> dict[str, Any]:
    """`{"question": {"stem": ..., "choices": ...}}` as one object."""
    if not isinstance(fields.get("question"), dict):
        return fields
    return fields["question"] | {name: value for name, value in fields.items() if name != "question"}


def read_objects(source: Source, bank: BankFile, objects: Iterable[tuple[int, Any, dict[str, Any]]]) -> None:
    """Each has its line, its anchor, and its own names, so that files from several sources can be put end to end."""
    layouts: dict[tuple[str, ...], Layout] = {}
    place = partial(line_place, source.path)
    reader = RowReader(bank, source, place)
    for names, group in groupby(objects, key=lambda one: tuple(one[2])):
        if names not in layouts:
            layouts[names] = rows.headed_layout([*map(json_cell, names)], source.columns, str(source.path))
        records = (Record(line, anchor, [*map(json_cell, fields.values())]) for line, anchor, fields in group)
        if "stem" in layouts[names].roles:
            reader.read(layouts[names], records)
        else:
            for record in records:
                bank.report(place(record.number), rows.NO_STEM)
    reader.finish()
    rows.check_chosen([*layouts.values()], source)


def _objects(source: Source, bank: BankFile) -> Iterator[tuple[int, Any, dict[str, Any]]]:
    for number, line in enumerate(lines_of(source.text), 1):
        if not line[0].strip():
            continue
        try:
            yield number, line.span(), flattened(json.loads(line[0]))
        except (ValueError, AttributeError, RecursionError):
            bank.report(line_place(source.path, number), NO_OBJECT)


def read(source: Source, bank: BankFile) -> None:
    read_objects(source, bank, _objects(source, bank))


def write(parts: Sequence[Part]) -> bytes:
    return joined(parts, lambda part: (Edit(*span) for span in part.gone()), gap=0)
