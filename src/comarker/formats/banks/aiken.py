"""Banks in Aiken: a question, lettered options, and a line that starts with ANSWER:."""

import re
from collections.abc import Iterator, Sequence

from comarker.formats.banks.bank import Bank, Part, Source
from comarker.formats.banks.choices import letters, typed_letters
from comarker.formats.banks.plaintext import Line, cut, joined, numbered_lines
from comarker.formats.documents.pictures import with_pictures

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


def read(source: Source, bank: Bank) -> None:
    for block in _blocks(source.text):
        *lines, last = (with_pictures(line.text, source.find_picture) for line in block)
        # The first line is the question even if it starts like an option: "E. coli is..."
        options = [found for line in lines[1:] if (found := _OPTION.match(line))]
        labels = [ord(option[1]) - ord("A") for option in options]
        key = typed_letters(last[len(_ANSWER) :])
        place = f"{source.path}, line {block[0].number}"
        if not last.upper().startswith(_ANSWER):
            bank.report(place, f"it has no {_ANSWER} line")
        elif len(options) < 2 or labels != [*range(len(options))]:
            bank.report(place, "it needs a question, then two options or more, lettered from A")
        elif not key or max(key) >= len(options):
            bank.report(place, "its answer is not the letter of an option")
        else:
            stem, texts = "\n".join(lines[: -len(options)]), [option[2] for option in options]
            bank.add(place, cut(source.text, block[0], block[-1]), stem, texts, letters(key, texts))


def write(parts: Sequence[Part]) -> bytes:
    return joined(parts, Part.gone)
