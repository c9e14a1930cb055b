"""Proofreading whole texts, with whatever their language and encoder allow."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

from comarker.essays.proofreading.chinese import chinese_mistakes
from comarker.essays.proofreading.mistakes import Mistake, worth_marking
from comarker.essays.proofreading.plain import Plain
from comarker.essays.proofreading.rules import rule_mistakes
from comarker.progress import tracked
from comarker.text.encoder import TextEncoder
from comarker.text.languages import CHINESE, ENGLISH, Language


class ErrorCounts(NamedTuple):
    spelling: int
    article: int
    number: int


def _english_mistakes(typed: str) -> list[Mistake]:
    plain = Plain.of(typed)
    return worth_marking(typed, map(plain.as_typed, rule_mistakes(plain.text)))


_CHECKERS: Mapping[str, Callable[[str], list[Mistake]]] = {
    ENGLISH.code: _english_mistakes,
    CHINESE.code: chinese_mistakes,
}


def proofread(texts: Sequence[str], language: Language, encoder: TextEncoder | None) -> list[list[Mistake]]:
    """Each text's mistakes, in reading order and never overlapping. They depend on that text alone."""
    return [_CHECKERS[language.code](text) for text in tracked(texts, "Proofreading", len(texts))]


def error_counts(text: str) -> ErrorCounts:
    """What the rules alone find in English: most misspellings, but few article and number errors."""
    kinds = Counter(mistake.kind for mistake in proofread([text], ENGLISH, None)[0])
    return ErrorCounts(kinds["spelling"], kinds["article"], kinds["number"])
