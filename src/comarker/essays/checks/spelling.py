"""Texts as their writers meant them, so that poor spelling is no evidence of another topic.

This is no proofreader: a wrong guess is never shown as a correction, and it has to be quick.
"""

import re
from collections import defaultdict
from functools import cache
from itertools import takewhile

from rapidfuzz import process
from rapidfuzz.distance import OSA

from comarker.text.languages import ENGLISH, Language
from comarker.text.memo import Memo

# On the Zipf scale. The frequency list holds popular misspellings too: "becuase" has about 2.
DOUBTFUL_BELOW, LIKELY_FROM, MIN_GAIN = 2.6, 3.3, 1.8
TWO_EDITS_BELOW, TWO_EDITS_LETTERS = 2.0, 6
EDIT_COST = 2

_LOWER_CASE_WORD = re.compile(r"(?<![\w'])[a-z]{4,30}(?![\w'])")


@cache
def _likely_words() -> dict[str, list[str]]:
    """By their first letter, which is seldom the wrong one."""
    words = defaultdict(list)
    for word, _ in takewhile(lambda entry: entry[1] >= LIKELY_FROM, ENGLISH.zipf.items()):
        if word.isalpha():
            words[word[0]].append(word)
    return words


@cache
def _within_reach(letter: str, length: int, edits: int) -> list[str]:
    return [word for word in _likely_words()[letter] if abs(len(word) - length) <= edits]


def _meant(word: str) -> str:
    zipf = ENGLISH.zipf
    if (typed := zipf.get(word, 0)) >= DOUBTFUL_BELOW:
        return word
    reach = 2 if typed < TWO_EDITS_BELOW and len(word) >= TWO_EDITS_LETTERS else 1
    likely = _within_reach(word[0], len(word), reach)
    near = process.extract(word, likely, scorer=OSA.distance, score_cutoff=reach, limit=None)
    merits = [
        (zipf[other] - EDIT_COST * edits, other)
        for other, edits, _ in near
        if zipf[other] >= typed + MIN_GAIN
    ]
    return max(merits)[1] if merits else word


_MEANT = Memo(_meant)
_RESPELT = Memo[str, str](lambda typed: _LOWER_CASE_WORD.sub(lambda word: _MEANT[word[0]], typed))
"""For what stands between two spaces."""


def respelt(text: str) -> str:
    """Each misspelt English word becomes the likeliest word near it. One with a capital may be a name, and stays."""
    if not text.isascii() and not _LOWER_CASE_WORD.search(text):  # Chinese, which has no spaces to split at
        return text
    return " ".join(_RESPELT.each(text.split(" ")))


def doubtful_share(text: str, language: Language) -> float:
    words = language.words(text)
    return sum(language.zipf.get(word, 0) < DOUBTFUL_BELOW for word in words) / max(len(words), 1)
