"""Banks in JSON Lines."""

import json
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import groupby

from comarker.formats.banks import rows
from comarker.formats.banks.bank import BankFile, Part, Source, line_place
from comarker.formats.banks.plaintext import joined
from comarker.formats.banks.rows import Layout, Record
from comarker.formats.splicing import Edit, lines_of
from comarker.formats.tables.reading import json_cell
from comarker.wording import Message


def _objects(source: Source, bank: BankFile) -> Iterator[tuple[tuple[str, ...], Record]]:
    for number, line in enumerate(lines_of(source.text), 1):
        if not line[0].strip():
            continue
        try:
            fields = json.loads(line[0])
            if isinstance(fields.get("question"), dict):  # {"question": {"stem": ..., "choices": ...}}
                fields = fields.pop("question") | fields
            yield tuple(fields), Record(number, line.span(), [*map(json_cell, fields.values())])
        except (ValueError, AttributeError, RecursionError):
            bank.report(line_place(source.path, number), Message("it is not one whole JSON object"))


def read(source: Source, bank: BankFile) -> None:
    # Each object has its own names, so that files from several sources can be put end to end.
    layouts: dict[tuple[str, ...], Layout] = {}
    place = partial(line_place, source.path)
    for names, group in groupby(_objects(source, bank), key=lambda pair: pair[0]):
        if names not in layouts:
            layouts[names] = rows.headed_layout([*map(json_cell, names)], source.columns, str(source.path))
        records = (record for _, record in group)
        if "stem" in layouts[names].roles:
            rows.read_rows(bank, source, layouts[names], records, place)
        else:
            for record in records:
                bank.report(place(record.number), rows.NO_STEM)
    rows.check_chosen([*layouts.values()], source)


def write(parts: Sequence[Part]) -> bytes:
    return joined(parts, lambda part: (Edit(*span) for span in part.gone()), gap=0)
