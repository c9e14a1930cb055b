"""A mistake in a text, and the rules that every mark on one follows."""

from bisect import bisect_left
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal

Kind = Literal[
    "spelling",
    "spacing",
    "punctuation",
    "capital",
    "article",
    "number",
    "agreement",
    "tense",
    "verb_form",
    "preposition",
    "pronoun",
    "word_form",
    "word_choice",
    "missing",
    "extra",
    "order",
    "grammar",
    "character",
    "idiom",
]
"""`grammar` is an error of no clearer kind. `character` and `idiom` are Chinese."""
MAX_WORDS = 4
"""A longer mark no longer shows a student what is wrong."""


@dataclass(frozen=True)
class Mistake:
    start: int
    end: int
    """Never equal to `start`: what is missing is marked on the word beside the gap."""
    kind: Kind
    message: str
    """What is wrong here, where more can be said than its kind says. Otherwise empty."""
    suggestion: str | None
    """What to write in place of `text[start:end]`. Empty means delete it, and None that the cure is not known."""


def worth_marking(text: str, mistakes: Iterable[Mistake]) -> list[Mistake]:
    """The short mistakes that change something, in reading order. Of two that overlap, the first given."""
    kept: list[Mistake] = []
    for mistake in mistakes:
        written = text[mistake.start : mistake.end]
        if not 0 < len(written.split()) <= MAX_WORDS or written == mistake.suggestion:
            continue
        place = bisect_left(kept, mistake.end, key=lambda other: other.start)
        if place == 0 or kept[place - 1].end <= mistake.start:
            kept.insert(place, mistake)
    return kept


def cased_like(written: str, word: str) -> str:
    if len(written) > 1 and written.isupper():
        return word.upper()
    return word[:1].upper() + word[1:] if written[:1].isupper() else word
