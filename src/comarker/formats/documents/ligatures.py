"""Mending words in which a PDF's font gives another character for a ligature: `Educa&on`, `aKen&on`.

A font gives the same wrong character each time, so a character is replaced only if one ligature makes words of
most of the places where it stands inside one. A student's own slips do not agree like that.
"""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Mapping
from itertools import product
from operator import add

from comarker.text.characters import HAN
from comarker.text.languages import ENGLISH

UNKNOWN = "\ufffd"
"""A character that the file does not name. It may be another ligature each time."""
LIGATURES = ("ti", "fi", "tt", "ff", "fl", "ft", "tf", "tti", "ffi", "ffl")
WORD_ZIPF, CLEARLY_COMMONER, AGREEING = 2.5, 0.7, 0.6
MOST_IN_A_WORD = 2
_TYPED = frozenset(".,;:'’‘\"“”-–—!?()/")
"""What a student may well leave between two words."""
_SPELT_OUT = str.maketrans({code: unicodedata.normalize("NFKC", chr(code)) for code in range(0xFB00, 0xFB07)})
_INSIDE = re.compile(rf"(?:(?<=[a-z])[^a-z\s{HAN}]|^[&+<=>@\\^_`|~])(?=[a-z])")
_RUN = re.compile(r"(?<!\S)\S{1,40}(?!\S)")


def _zipf(word: str) -> float:
    return ENGLISH.zipf.get(word.lower(), 0)


def _sides(run: str, position: int) -> tuple[str, str]:
    """The rest of the word, before and after. The same character may stand in it again."""
    character = re.escape(run[position])
    before = re.search(rf"(?:[A-Za-z][A-Za-z{character}]*)?$", run[:position])
    after = re.match(rf"(?:[a-z{character}]*[a-z])?", run[position + 1 :])
    return before[0] if before else "", after[0] if after else ""


def _zipf_with(ligature: str, character: str, before: str, after: str) -> float:
    return _zipf(before[:1] + (before[1:] + character + after).replace(character, ligature))


def with_ligatures(text: str) -> str:
    text, known = text.translate(_SPELT_OUT), dict[str, str]()
    text = re.sub(f"[A-Za-z{UNKNOWN}]+", _best_spelling, text) if UNKNOWN in text else text
    # A word with two damaged places counts as evidence once the other is mended.
    while len(known) < len(LIGATURES) and (found := _stand_in(text, known)):
        known[found[0]] = found[1]
        text = _RUN.sub(lambda run: _mended(run[0], known), text)
    return text.replace(UNKNOWN, "")


def _best_spelling(word: re.Match[str]) -> str:
    first, *rest = word[0].split(UNKNOWN)
    if not 0 < len(rest) <= MOST_IN_A_WORD or not word[0].strip(UNKNOWN):
        return word[0]
    best = max(
        (first + "".join(map(add, some, rest)) for some in product(LIGATURES, repeat=len(rest))), key=_zipf
    )
    return best if _zipf(best) >= WORD_ZIPF else word[0]


def _stand_in(text: str, known: Mapping[str, str]) -> tuple[str, str] | None:
    """The character with the best evidence, and the ligature that it stands for."""
    places = defaultdict(list)
    for run in _RUN.findall(text):
        for found in _INSIDE.finditer(run):
            before, after = _sides(run, found.start())
            alone = {*_INSIDE.findall(before + found[0] + after)} == {found[0]}
            if alone and found[0] not in known and _zipf(before + found[0] + after) < WORD_ZIPF:
                places[found[0]].append((before, after))
    evidence = []
    for character, sides in places.items():
        sides = [*{*sides}] if character in _TYPED else sides  # a student repeats a slip of punctuation
        words, ligature = max(
            (sum(_zipf_with(one, character, *word) >= WORD_ZIPF for word in sides), one) for one in LIGATURES
        )
        needed = 3 if character in _TYPED else 1 if known or not character.isascii() else 2
        if words >= max(needed, AGREEING * len(sides)):
            evidence.append((words, character, ligature))
    return max(evidence)[1:] if evidence else None


def _mended(run: str, known: Mapping[str, str]) -> str:
    for position in reversed([n for n, character in enumerate(run) if character in known]):
        character, (before, after) = run[position], _sides(run, position)
        mended = _zipf_with(known[character], character, before, after)
        as_it_is = _zipf(before + character * (character.isalpha() or bool(before and after)) + after)
        if before and after and character not in _TYPED:
            damaged = as_it_is < WORD_ZIPF  # the student may have misspelt the rest
        elif character.isalpha() or (character in _TYPED and (before or character not in ".,;:!?)")):
            damaged = mended >= max(WORD_ZIPF, as_it_is + CLEARLY_COMMONER)
        else:
            damaged = mended >= WORD_ZIPF
        if damaged and (before or after):
            run = run[:position] + known[character] + run[position + 1 :]
    return run
