"""What a misspelt word stands for, by its letters, its sound, its neighbours and the words of the class."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cache, lru_cache
from string import ascii_lowercase

import numpy as np
from jellyfish import metaphone
from rapidfuzz import process
from rapidfuzz.distance import OSA, Indel, JaroWinkler, Postfix, Prefix

from comarker.essays.feedback.proofreading.context import Context
from comarker.essays.feedback.proofreading.lexicon import lexicon
from comarker.text.languages import ENGLISH

MAX_CANDIDATES, MAX_LETTERS = 14, 24
_SOUND_ALIKE_INITIALS = ("aeiouh", "ckqs", "fp", "gj", "nk", "rw", "wh", "sz", "yj")
_DOUBLED, _VOWEL = re.compile(r"(.)(?=\1)"), re.compile("[aeiouy]")
_GH_AS_F = re.compile("^(enou|tou|rou|lau|cou)gh")
_ENDING = re.compile(r"(?:ing|ed|ly|'s|s|)$")


def frequency(word: str) -> float:
    """On the Zipf scale. Two words are as frequent as the rarer."""
    return min(ENGLISH.zipf.get(part, 0) for part in word.lower().split())


def sound(word: str) -> str:
    return metaphone(_GH_AS_F.sub(r"\1f", word).replace("ough", "o"))


@cache
def _sounds(initial: str) -> dict[str, list[str]]:
    found: dict[str, list[str]] = {}
    for word in lexicon().by_initial.get(initial, ()):
        found.setdefault(sound(word), []).append(word)
    return found


def _near(word: str, among: Sequence[str]) -> list[str]:
    reach = 1 if len(word) < 4 else 2 if len(word) < 7 else 3
    return [
        other
        for other, _, _ in process.extract(word, among, scorer=OSA.distance, score_cutoff=reach, limit=None)
    ]


def _splits(word: str) -> Iterator[str]:
    """Only into two words that students do write side by side."""
    for first, second in ((word[:cut], word[cut:]) for cut in range(1, len(word))):
        are_words = lexicon().suggestible(first) and lexicon().suggestible(second)
        if are_words and lexicon().together(*lexicon().numbers([first, second])[:, None]).any():
            yield f"{first} {second}"


@lru_cache(maxsize=20_000)
def _from_dictionary(word: str) -> list[str]:
    spoken = sound(word)
    initials = {word[0], *"".join(alike for alike in _SOUND_ALIKE_INITIALS if word[0] in alike)}
    by_sound = {other for initial in initials for other in _sounds(initial).get(spoken, ())}
    reopened = [
        word[1:],
        word[1::-1] + word[2:],
        *(a + word[cut:] for a in ascii_lowercase for cut in (0, 1)),
    ]
    found = {*_near(word, lexicon().by_initial.get(word[0], ())), *filter(lexicon().suggestible, reopened)}

    def promise(other: str) -> tuple[float, str]:
        return 2 * OSA.distance(word, other) - frequency(other) - 2 * (other in by_sound), other

    return [*sorted((found | by_sound) - {word}, key=promise)[:MAX_CANDIDATES], *_splits(word)]


def candidates(word: str, context: Context) -> list[str]:
    """For a word in small letters. A word that only the class uses must have some life outside it."""
    if len(word) > MAX_LETTERS:
        return []
    terms = [
        term
        for term in _near(word, context.terms)
        if term != word and (term in context.given or term in lexicon() or _is_term(term, word))
    ]
    return list(dict.fromkeys([*_from_dictionary(word), *terms]))


def _is_term(shared: str, written: str) -> bool:
    """Not a misspelling that many make, which is one edit from a far commoner word."""
    near = (other for other in _from_dictionary(shared) if OSA.distance(shared, other) == 1)
    return frequency(shared) > frequency(written) and all(frequency(o) < frequency(shared) + 1 for o in near)


@lru_cache(maxsize=50_000)
def _shapes(word: str) -> tuple[str, ...]:
    letters = word.replace("'", "").replace(" ", "")
    ending = _ENDING.search(word)
    sorted_, single = "".join(sorted(letters)), _DOUBLED.sub("", letters)
    return letters, sound(letters), sorted_, single, _VOWEL.sub("", single), ending[0] if ending else ""


def _likeness(word: str, other: str) -> list[float]:
    apart = list(map(OSA.distance, _shapes(word), _shapes(other)))
    return [
        *(min(distance, 4) for distance in apart),
        *(distance == 0 for distance in apart),
        OSA.distance(word, other) == 1,
        Indel.normalized_distance(word, other),
        JaroWinkler.distance(word, other),
        min(Prefix.similarity(word, other), 3),
        min(Postfix.similarity(word, other), 3),
        len(other) > len(word),
        len(other) < len(word),
        " " in other,
        other.endswith("'s"),
        other.endswith("s") and not word.endswith("s"),
        frequency(other),
        other not in lexicon(),
    ]


def measures(words: Sequence[str], place: int, others: Sequence[str], context: Context) -> np.ndarray:
    """A row for each of the candidates for one of an essay's pieces, which are in small letters."""
    word, known, in_essay = words[place], lexicon(), Counter(words)
    before, after = known.numbers([words[n] if 0 <= n < len(words) else "." for n in (place - 1, place + 1)])[
        :, None
    ]
    first, last = (known.numbers([other.split()[end] for other in others]) for end in (0, -1))
    in_context = [
        np.log1p(np.minimum(known.uses(first), known.uses(last))),
        np.log1p(known.together(before, first)),
        np.log1p(known.together(last, after)),
        known.attraction(before, first),
        known.attraction(last, after),
        np.log1p(known.together(first, last)) * [" " in other for other in others],
        [other in in_essay or other in context.given for other in others],
        [
            1 if other in context.given else (context.users[other] / (context.size + 2)) ** 0.5
            for other in others
        ],
    ]
    of_word = [min(len(word), 10), frequency(word), word in known]
    return np.column_stack([[_likeness(word, other) + of_word for other in others], *in_context])
