"""Banks in Aiken: a question, lettered options, and a line that starts with ANSWER:."""

import re
from collections.abc import Iterator, Sequence

from comarker.formats.banks.bank import STRAY_TEXT, BankFile, Part, Source, line_place
from comarker.formats.banks.fields.choices import letters, typed_letters
from comarker.formats.banks.plaintext import Line, cut, joined, numbered_lines
from comarker.formats.documents.pictures import with_pictures
from comarker.records import Question
from comarker.wording import Message

_OPTION = re.compile(r"([A-Z])[.)]\s*(.*)")
_ANSWER = "ANSWER:"


def fits(text: str) -> bool:
    """Aiken has no running numbers and nothing after the key. Text that does is read as numbered."""
    return bool(re.search(rf"^\s*{_ANSWER}", text, re.M)) and not re.search(
        r"(?:\A|\n)\s*1[.)]\s|^\s*(?i:explanation|feedback|rationale):", text, re.M
    )


def _blocks(text: str) -> Iterator[list[Line]]:
    block: list[Line] = []
    for line in filter(lambda line: line.text, numbered_lines(text)):
        ends = line.text.upper().startswith(_ANSWER)
        parted = block and line.number > block[-1].number + 1
        if block and not ends and not _OPTION.match(line.text) and (parted or _OPTION.match(block[-1].text)):
            yield block
            block = []
        block.append(line)
        if ends:
            yield block
            block = []
    if block:
        yield block


def read(source: Source, bank: BankFile) -> None:
    after_stray = False
    for block in _blocks(source.text):
        *lines, last = (with_pictures(line.text, source.find_picture) for line in block)
        # The first line is the question even if it starts like an option: "E. coli is..."
        options = [found for line in lines[1:] if (found := _OPTION.match(line))]
        labels = [ord(option[1]) - ord("A") for option in options]
        key = typed_letters(last[len(_ANSWER) :])
        place = line_place(source.path, block[0].number)
        if not last.upper().startswith(_ANSWER):
            bank.report(place, Message("it has no {word} line", word=_ANSWER))
        elif len(options) < 2 or labels != [*range(len(options))]:
            bank.report(place, Message("it needs a question, then two options or more, lettered from A"))
        elif not key or max(key) >= len(options):
            bank.report(place, Message("its answer is not the letter of an option"))
        else:
            stem, texts = "\n".join(lines[: -len(options)]), [option[2] for option in options]
            doubts = (STRAY_TEXT,) * after_stray  # which may be the start of its stem
            question = Question("", stem, tuple(texts), letters(key, texts), place=place, doubts=doubts)
            bank.add(question, cut(source.text, block[0], block[-1]))
        after_stray = not options and not last.upper().startswith(_ANSWER)


def write(parts: Sequence[Part]) -> bytes:
    return joined(parts, Part.gone)
