"""An essay's sentences as they stand on the student's page, and quotations from them."""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass

from comarker.essays.feedback.lines import Quotation
from comarker.text.characters import HAN
from comarker.text.languages import Language

_PLAIN = str.maketrans("！？．‘’\r", "!?.'' ")
_WRAPPED = re.compile(
    rf"(?<=[^\n]{{40}}[\w,]) ?\n(?=[^\S\n]?[^\W\d])|(?<=[^\n]{{20}}[{HAN}，、]) ?\n(?=[{HAN}])"
)
"""The end of a line that was too long for its page, and is no end of a paragraph."""
_UNIT = re.compile(f"[{HAN}]|[^\\s{HAN}]+")
_BOUNDARY = re.compile(r"[.!?][\"”’)]*\s+|[。！？；]”?|\n\s*")
CONTEXT_WORDS = 4


@dataclass(frozen=True)
class Sentence:
    start: int
    end: int
    text: str
    paragraph: int


def sentences_in(text: str, language: Language) -> list[Sentence]:
    """`text` is as it was handed in. Each step keeps its length, so that the places hold."""
    plain = _WRAPPED.sub(lambda found: " " * len(found[0]), text.translate(_PLAIN))
    if language.code == "en":
        plain = plain.translate(str.maketrans("“”。", '"".'))
    sentences, paragraph = [], 0
    for start, end in language.sentence_spans(plain):
        part = plain[start:end]
        first, last = start + len(part) - len(part.lstrip()), start + len(part.rstrip())
        if any(map(str.isalnum, part)):
            sentences.append(Sentence(first, last, " ".join(text[first:last].split()), paragraph))
        paragraph += "\n" in part
    return sentences


def _letters(text: str) -> str:
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKC", text)))


def within(sentences: Sequence[Sentence], prepared: str) -> list[Sentence]:
    """Those that a prepared text still has, whatever became of their spaces and punctuation."""
    letters = _letters(prepared)
    return [sentence for sentence in sentences if _letters(sentence.text) in letters]


def _context(language: Language) -> int:
    return round(CONTEXT_WORDS * language.units_per_word)


def opening(sentence: str, language: Language) -> str:
    return sentence[: list(_UNIT.finditer(sentence))[: 2 * _context(language)][-1].end()] + "…"


def quoted(text: str, start: int, end: int, language: Language) -> Quotation:
    """A place with the few words round it that are in its sentence."""
    most = _context(language)
    before, after = _BOUNDARY.split(text[max(start - 300, 0) : start])[-1], text[end : end + 300]
    if len(units := list(_UNIT.finditer(before))) > most + 1:
        before = "…" + before[units[-most].start() :]
    if boundary := _BOUNDARY.search(after):
        after = after[: boundary.end()]
    if len(units := list(_UNIT.finditer(after))) > most + 1:
        after = after[: units[most - 1].end()].rstrip(",;，、") + "…"
    parts = (before.lstrip(), text[start:end], after.rstrip())
    return Quotation(*(re.sub(r"\s+", " ", part) for part in parts))
