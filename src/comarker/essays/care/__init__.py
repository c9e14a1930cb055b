"""What a teacher would notice in any essay before marking it: its length, and a call for help."""

from collections.abc import Sequence

from comarker.essays.care.length import WordLimit, count_words
from comarker.essays.care.welfare import WELFARE, welfare_finding
from comarker.records import Finding
from comarker.text.languages import Language

__all__ = ["WELFARE", "WordLimit", "count_words", "skim", "welfare_finding"]


def skim(language: Language, essays: Sequence[tuple[str, str]]) -> list[tuple[int | None, Finding | None]]:
    """From each essay as it was handed in and its prepared body, to its length and any call for help."""
    return [
        (count_words(body, language) if body else None, welfare_finding(typed, language))
        for typed, body in essays
    ]
