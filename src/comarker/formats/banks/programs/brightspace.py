"""Brightspace's question import CSV: a `NewQuestion` row, then a row for each part of the question."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence

from comarker.formats.banks.bank import BankFile, Part, Source
from comarker.formats.banks.fields import gaps
from comarker.formats.banks.fields.kinds import kind_named
from comarker.formats.banks.plaintext import joined
from comarker.formats.banks.tables import delimited
from comarker.formats.banks.tables.rows import Record, row_place
from comarker.formats.documents.pictures import referenced, with_pictures
from comarker.formats.splicing import Edit
from comarker.records import Question
from comarker.wording import Message

_OPENING = re.compile(r'(?im)^"?NewQuestion"?\s?([,;\t])')
_KNOWN = (
    "newquestion id title questiontext points difficulty image hint feedback scoring option true false answer "
    "inputbox initialtext answerkey choice match item"
).split()
_UNKNOWN_ROW = Message("one of its rows was not understood")

Rows = dict[str, list[list[str]]]
"""The cells after the first, by what the first says."""


def fits(text: str) -> bool:
    return bool(_OPENING.search(text))


def _blocks(source: Source, bank: BankFile) -> Iterator[list[Record]]:
    opening, block = _OPENING.search(source.text), list[Record]()
    for record in delimited.split(source, opening[1] if opening else ","):
        name = "".join(record.cells[:1]).strip().casefold()
        if name == "newquestion":
            yield from [block] * bool(block)
            block = [record]
        elif block:
            block.append(record)
        elif any(record.cells) and not name.startswith("//"):
            bank.report(row_place(source.path, record.number), Message("it stands before the first question"))
    yield from [block] * bool(block)


def _weight(cell: str) -> float:
    return float(found[0]) if (found := re.match(r"-?\d+(?:\.\d+)?", cell)) else 0


def _question(code: str, stem: str, rows: Rows) -> tuple[str, list[str], str]:
    answers = [gaps.Answer(text, _weight(weight)) for weight, text, *_ in (*rows["option"], *rows["answer"])]
    if rows["option"]:
        return stem, *gaps.choice(answers, single=code != "MS")
    if rows["true"] or rows["false"]:
        return (
            stem,
            [],
            gaps.accepted(
                [gaps.Answer(one, _weight(row[0])) for one in ("true", "false") for row in rows[one]]
            ),
        )
    if rows["match"]:
        choices, used = {row[0]: row[1] for row in rows["choice"]}, {row[0] for row in rows["match"]}
        pairs = [(text, choices.get(number, "")) for number, text, *_ in rows["match"]]
        return gaps.matching(
            stem, [*pairs, *(("", text) for number, text in choices.items() if number not in used)]
        )
    if rows["item"]:
        return gaps.ordering(stem, [row[0] for row in rows["item"]])
    return stem, [], gaps.accepted(answers) or "\n".join(row[0] for row in rows["answerkey"])


def read(source: Source, bank: BankFile) -> None:
    for block in _blocks(source, bank):
        rows: Rows = defaultdict(list)
        own = [record for record in block if any(record.cells) and not record.cells[0].startswith("//")]
        for record in own:
            name, *cells = (with_pictures(cell.strip(), source.find_picture) for cell in record.cells)
            rows[name.casefold()].append([*cells, "", ""])
        code, id, text, feedback = (
            "\n".join(row[0] for row in rows[name])
            for name in ("newquestion", "id", "questiontext", "feedback")
        )
        pictures = (referenced(row[0], source.find_picture) for row in rows["image"] if row[0])
        stem, options, key = _question(code.upper(), " ".join([text, *pictures]), rows)
        doubts = (_UNKNOWN_ROW,) * any(name not in _KNOWN for name in rows)
        place = row_place(source.path, block[0].number)
        # Comments stay, as one may head a whole section. The empty rows under the question go with it.
        after = (record for record in block if record.number > own[-1].number)
        last = next((record.number for record in after if any(record.cells)), block[-1].number + 1)
        spans = [r.anchor[0] for r in block if r.number < last and not "".join(r.cells[:1]).startswith("//")]
        bank.add(
            Question(
                id, stem, tuple(options), key, feedback, place, doubts=doubts, stated_kind=kind_named(code)
            ),
            spans,
        )


def write(parts: Sequence[Part]) -> bytes:
    def edits(part: Part) -> Iterator[Edit]:
        return (span for spans in part.gone() for span in spans)

    return joined(parts, edits)
