"""Which of the words that Harper's dictionary lacks are errors, and not names or rare terms."""

import re
from collections.abc import Iterable, Iterator
from functools import cache, lru_cache

from rapidfuzz import process
from rapidfuzz.distance import OSA

from comarker.essays.feedback.proofreading.mistakes import Mistake, cased_like
from comarker.essays.feedback.proofreading.plain import opens_sentence, stands_alone
from comarker.essays.scoring.mlsn.harper_checker import is_word
from comarker.text.languages import ENGLISH, Span
from comarker.text.pieces import WORD

# Set by reading the marks on ELLIPSE's training essays. Frequencies are on the Zipf scale.
RAREST_SUGGESTION = 2.5
ESTABLISHED = 3.6
"""A word this frequent is meant, though the dictionary lacks it: "etc", "tv"."""
MIN_GAIN = 1.0
"""How much more frequent than a word its correction must be, or both may be rare terms."""
EDIT_COST, SLIP_COST, VOWEL_COST, SPACE_COST = 3.0, 1.5, 2.2, 4.0
LONG_WORD, LONG_NAME = 7, 9
"""From this many letters, a word may be two edits from what was meant; more if it has a capital."""
LIKELY_NAME = 2.7
"""A capitalised word this frequent is more often a name than a slip."""

_DOUBLED, _VOWEL = re.compile(r"(.)(?=\1)"), re.compile("[aeiou]")


def misspellings(text: str, unknown: Iterable[Span]) -> Iterator[Mistake]:
    names = {w[0] for w in WORD.finditer(text) if w[0][0].isupper() and not opens_sentence(text, w.start())}
    for start, end in unknown:
        written = text[start:end]
        if written in names or written[1:] != written[1:].lower() or not stands_alone(text, start, end):
            continue
        if len(written) < 2 or not (written.isascii() and WORD.fullmatch(written)) or is_word(written):
            continue
        meant = _meant(written.lower())
        if not meant or (written[0].isupper() and _may_be_name(written.lower(), meant)):
            continue
        # A lost capital or apostrophe is punctuation, which is not counted.
        if written.lower() not in (meant.lower(), meant.lower().replace("'", "")):
            yield Mistake(start, end, "spelling", "", cased_like(written, meant))


def _frequency(word: str) -> float:
    return ENGLISH.zipf.get(word.lower(), 0)


def _may_be_name(word: str, meant: str) -> bool:
    """At the start of a sentence, where a capital says nothing."""
    if _letters(word) == _letters(meant):
        return False
    common = meant.islower() and " " not in meant and _frequency(meant) > ESTABLISHED
    far = len(word) < LONG_NAME and OSA.distance(word, meant) > 1
    return not common or far or len(word) < 5 or _frequency(word) > LIKELY_NAME


@cache
def _vocabulary() -> list[str]:
    words = (word for word, frequency in ENGLISH.zipf.items() if frequency >= RAREST_SUGGESTION)
    return [word for word in words if word.isascii() and WORD.fullmatch(word)]


@cache
def _within_reach(length: int, edits: int) -> list[str]:
    return [word for word in _vocabulary() if abs(len(word) - length) <= edits]


def _letters(word: str) -> list[str]:
    return sorted(filter(str.isalpha, word.lower()))


def _cost(word: str, other: str) -> float:
    """Swapped letters, doubled ones and a lost apostrophe are the commonest slips, then wrong vowels."""
    if _letters(word) == _letters(other) or _DOUBLED.sub("", word) == _DOUBLED.sub("", other):
        each = SLIP_COST
    else:
        each = VOWEL_COST if _VOWEL.sub("", word) == _VOWEL.sub("", other) else EDIT_COST
    possessive = other.endswith("'s")  # seldom meant, when the plural is as near
    return each * OSA.distance(word, other) + (word[0] != other[0]) + possessive / 2


@lru_cache(maxsize=50_000)
def _meant(word: str) -> str | None:
    """The likeliest word behind a misspelling: frequent, and few edits away."""
    own = _frequency(word)
    if own >= RAREST_SUGGESTION and is_word(word.capitalize()) and (own >= ESTABLISHED or len(word) > 5):
        return word.capitalize()
    reach = 2 if len(word) >= LONG_WORD or own < RAREST_SUGGESTION else 1
    near = process.extract(
        word, _within_reach(len(word), reach), scorer=OSA.distance, score_cutoff=reach, limit=None
    )
    scores = {
        other: _frequency(other) - _cost(word, other)
        for other, _, _ in near
        if other != word
        and (other.replace("'", "") == word or own < min(ESTABLISHED, _frequency(other) - MIN_GAIN))
    }
    for first, second in ((word[:cut], word[cut:]) for cut in range(1, len(word) - 1)):
        rarer = min(_frequency(first), _frequency(second))
        if rarer > max(own + MIN_GAIN, ESTABLISHED + 1) and len(second) > 2 and (first[1:] or first == "a"):
            scores[f"{first} {second}"] = rarer - SPACE_COST
    for other in sorted(scores, key=lambda other: (-scores[other], other)):
        if other.startswith("i'"):
            return other.capitalize()
        if is_word(other):
            return other
    return None
