"""Blackboard's upload file: a question to a line, opened by the code of its type, with tabs between the fields."""

import re
from collections.abc import Sequence
from itertools import groupby, zip_longest

from comarker.errors import cause_of
from comarker.formats.banks.bank import BankFile, Part, Source
from comarker.formats.banks.fields import gaps
from comarker.formats.banks.fields.choices import letters
from comarker.formats.banks.fields.kinds import kind_named
from comarker.formats.banks.plaintext import joined
from comarker.formats.banks.tables import delimited
from comarker.formats.banks.tables.rows import row_place
from comarker.formats.documents.pictures import with_pictures
from comarker.records import Question
from comarker.wording import Message

_CODE = re.compile(r"(?:M[AC]|TF|ESS|ORD|MAT|FIB(?:_PLUS)?|FIL|NUM|SR|OP|JUMBLED_SENTENCE|QUIZ_BOWL)\t", re.I)


def fits(text: str) -> bool:
    lines = [line for line in text.splitlines()[:200] if line.strip()]
    return bool(_CODE.match(text.lstrip())) and 2 * sum(map(bool, map(_CODE.match, lines))) > len(lines)


def _question(code: str, stem: str, fields: list[str]) -> tuple[str, list[str], str]:
    """Raises ValueError with the cause."""
    pairs = [*zip_longest(fields[::2], fields[1::2], fillvalue="")]
    match code:
        case "MC" | "MA":
            if any(mark.casefold() not in ("correct", "incorrect") for _, mark in pairs):
                raise ValueError(Message("each option must be followed by 'correct' or 'incorrect'"))
            right = (n for n, (_, mark) in enumerate(pairs) if mark.casefold() == "correct")
            return stem, fields[::2], letters(right, fields[::2])
        case "TF":
            return stem, [], " ".join(fields).casefold()
        case "MAT":
            return gaps.matching(stem, pairs)
        case "ORD":
            return gaps.ordering(stem, fields)
        case "FIB_PLUS":
            blanks = [[*group] for filled, group in groupby(fields, bool) if filled]
            for name, *_ in blanks:
                stem = stem.replace(f"[{name}]", gaps.GAP)
            return stem, [], "; ".join(" | ".join(answers) for _, *answers in blanks)
        case "NUM":
            return stem, [], " ± ".join(fields[:1] if fields[1:] == ["0"] else fields)
    return stem, [], " | ".join(filter(None, fields))


def read(source: Source, bank: BankFile) -> None:
    for number, (span,), cells, _ in delimited.split(source, "\t"):
        cells, place = (
            [with_pictures(cell.strip(), source.find_picture) for cell in cells],
            row_place(source.path, number),
        )
        while cells and not cells[-1]:
            cells.pop()
        if not cells:
            continue
        try:
            if len(cells) < 2 or not _CODE.match(f"{cells[0]}\t"):
                raise ValueError(Message("it does not start with a type of question and its text"))
            stem, options, key = _question(cells[0].upper(), cells[1], cells[2:])
        except ValueError as error:
            bank.report(place, cause_of(error))
            continue
        bank.add(Question("", stem, tuple(options), key, place=place, stated_kind=kind_named(cells[0])), span)


def write(parts: Sequence[Part]) -> bytes:
    return joined(parts, Part.gone, gap=0)
