"""How likely each word is, and each beginning of one: by a language's word list, and by what the class wrote."""

import math
from bisect import bisect_left
from collections.abc import Mapping
from functools import cache
from itertools import accumulate

from rapidfuzz import process
from rapidfuzz.distance import Levenshtein

from comarker.text.languages import ENGLISH, Language
from comarker.text.memo import Memo

# Set with `benchmarks.scans --development`.
CLASS_SHARE, CLASS_WORDS = 0.3, 500
"""The class's words have up to this share of the probability, and half of that when there are this many."""
UNKNOWN, UNKNOWN_LETTER = 1e-3, 0.08
NUMBER, POSSESSIVE = 0.01, 0.01
LEAST_ZIPF = {1: 6.5, 2: 4.9, 3: 3.3, 4: 2.7}
"""By an English word's length. Rarer ones in the list are mostly abbreviations, and fit any scrawl."""
KNOWN_ZIPF, FAMILIAR_ZIPF = 2.3, 3.3
NEAREST = 20


class _Words:
    def __init__(self, shares: Mapping[str, float]) -> None:
        self.shares, self._sorted = shares, sorted(shares)
        self.familiar = {word: None for word, share in shares.items() if share >= 10 ** (FAMILIAR_ZIPF - 9)}
        self._totals = [0.0, *accumulate(map(shares.__getitem__, self._sorted))]

    def beginning(self, start: str) -> float:
        first, end = (bisect_left(self._sorted, bound) for bound in (start, start + "\U0010ffff"))
        return max(self._totals[end] - self._totals[first], 0)


@cache
def _listed(language: Language) -> _Words:
    least = LEAST_ZIPF if language is ENGLISH else {}
    return _Words(
        {
            word: 10 ** (zipf - 9)
            for word, zipf in language.zipf.items()
            if zipf >= least.get(len(word), KNOWN_ZIPF)
        }
    )


class Lexicon:
    """Words are in lower case, and probabilities are logs. Any string is possible, so a misspelling can be read."""

    def __init__(self, language: Language, class_words: Mapping[str, int]) -> None:
        total = sum(class_words.values()) + CLASS_WORDS
        self.language = language
        self._parts = _listed(language), _Words({w: CLASS_SHARE * n / total for w, n in class_words.items()})
        self.beginning, self.whole, self.known = Memo(self._beginning), Memo(self._whole), Memo(self._known)

    def is_familiar(self, word: str) -> bool:
        """Whether it is common, or the class's own. A rarer one is as often a misreading that the list happens to hold."""
        return word.isdecimal() or any(word.removesuffix("'s") in part.familiar for part in self._parts)

    def near(self, word: str) -> list[str]:
        reach = 1 + (len(word) > 4)
        return [
            other
            for part in self._parts
            for other, _, _ in process.extract(
                word, list(part.familiar), scorer=Levenshtein.distance, score_cutoff=reach, limit=NEAREST
            )
        ]

    def _share(self, word: str) -> float:
        return sum(part.shares.get(word, 0) for part in self._parts)

    def _unlisted(self, word: str) -> float:
        if word.isdecimal():
            return NUMBER * 0.1 ** min(len(word), 50)
        stem = word.removesuffix("'s").removesuffix("'")
        letter = UNKNOWN_LETTER if word.isascii() else 1e-4
        return UNKNOWN * letter ** min(len(word), 50) + (stem != word) * POSSESSIVE * self._share(stem)

    def _beginning(self, start: str) -> float:
        return (
            math.log(sum(part.beginning(start) for part in self._parts) + self._unlisted(start))
            if start
            else 0
        )

    def _whole(self, word: str) -> float:
        return math.log(self._share(word) + self._unlisted(word)) if word else 0

    def _known(self, word: str) -> bool:
        return word.isdecimal() or self._share(word.removesuffix("'s").removesuffix("'")) > 0
