"""Notes that Anki exports as plain text: a front and a back, or a text with cloze deletions."""

import re
from collections.abc import Iterator, Sequence

from comarker.formats.banks.bank import BankFile, Part, Source
from comarker.formats.banks.fields.choices import resolve_key, split_options, typed_letters
from comarker.formats.banks.fields.gaps import GAP
from comarker.formats.banks.plaintext import joined
from comarker.formats.banks.tables import delimited
from comarker.formats.banks.tables.rows import row_place
from comarker.formats.banks.typed.numbering import NUMBER
from comarker.formats.documents.pictures import with_pictures
from comarker.formats.splicing import Edit, lines_of
from comarker.records import Question
from comarker.wording import Message

_HEADER = re.compile(r"#(separator|html|tags|columns|notetype|deck|(?:notetype|deck|tags|guid) column):(.*)")
_SEPARATORS = {"comma": ",", "semicolon": ";", "tab": "\t", "space": " ", "pipe": "|", "colon": ":"}
_CLOZE = re.compile(r"\{\{c\d+::((?:(?!\{\{c\d).){0,2000}?)(?:::([^{}]*))?}}", re.DOTALL)
_LABEL = re.compile(r"(?:\d+|[A-H]\W?)\t")
_BREAK = re.compile(r"<br\s*/?>|</?div>")


def has_headers(text: str) -> bool:
    return bool(_HEADER.match(text))


def fits(text: str) -> bool:
    """Before version 2.1.54 there were no headers, only a tab or two in every line."""
    lines = [line for line in text.splitlines()[:200] if line.strip()]
    even = len(lines) > 1 and {line.count("\t") for line in lines} in ({1}, {2})
    return has_headers(text) or (even and not any(NUMBER.match(line) or _LABEL.match(line) for line in lines))


def _headers(text: str) -> tuple[dict[str, str], int]:
    """With the place where the notes start."""
    headers, end = {}, 0
    for line in lines_of(text):
        if not line[0].startswith("#"):
            break
        if header := _HEADER.match(line[0].rstrip("\r\n")):
            headers[header[1]] = header[2].strip() or header[2][:1]
        end = line.end()
    return headers, end


def _question(front: str, rest: list[str]) -> tuple[str, list[str], str, str]:
    """Every later field is part of the key, since any of them may tell two notes apart."""
    back = "\n".join(filter(None, rest))
    if deletions := _CLOZE.findall(front):
        stem = _CLOZE.sub(lambda found: f"{GAP} ({found[2]})" if found[2] else GAP, front)
        return stem, [], "; ".join(text for text, _ in deletions), back
    stem, options = split_options(_BREAK.sub("\n", front))
    key = resolve_key(back, options)
    return (stem, options, key, "") if stem and options and typed_letters(key) else (front, [], back, "")


def read(source: Source, bank: BankFile) -> None:
    headers, start = _headers(source.text)
    named = headers.get("separator") or next(
        (one for one in "\t|;:," if one in source.text[start : start + 2000]), "\t"
    )
    special = {
        name[:-7]: int(n) - 1 for name, n in headers.items() if name.endswith(" column") and n.isdecimal()
    }
    for number, (span,), cells, _ in delimited.split(
        source, _SEPARATORS.get(named.casefold(), named[0]), start
    ):
        if not any(cells) or source.text.startswith("#", span.start):
            continue
        fields = (
            with_pictures(cell.strip(), source.find_picture)
            for n, cell in enumerate(cells)
            if n not in special.values()
        )
        stem, options, key, extra = _question(next(fields, ""), [*fields])
        guid, deck = (
            "".join(cells[special[name] :][:1]) if name in special else "" for name in ("guid", "deck")
        )
        kind = "blank" if GAP in stem else ""
        question = Question(
            guid, stem, tuple(options), key, extra, row_place(source.path, number), stated_kind=kind
        )
        bank.add(question, span, (deck or headers.get("deck", "")).replace("::", "/"))


def write(parts: Sequence[Part]) -> bytes:
    def edits(part: Part) -> Iterator[Edit]:
        headers, end = _headers(part.source.text)
        if headers != _headers(parts[0].source.text)[0]:
            raise ValueError(Message("their headers differ"))
        yield from [Edit(0, end)] * (part is not parts[0])
        yield from part.gone()

    return joined(parts, edits, gap=0)
