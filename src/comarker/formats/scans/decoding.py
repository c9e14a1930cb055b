"""From the recogniser's frames to words, each with the probability that the ink alone gives it.

A beam search finds the text with the greatest  log P(text | ink) + WEIGHT * sum of log P(word).
"""

import math
import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from heapq import nlargest
from itertools import pairwise
from typing import Any

from comarker.formats.scans.lexicon import Lexicon
from comarker.formats.scans.sheets import Frames
from comarker.text.languages import CHINESE, ENGLISH, Language

# Set with `benchmarks.scans --development`, but for Chinese, which has no pages to tune on.
WEIGHT = {ENGLISH.code: 0.8, CHINESE.code: 0.3}
WORD_BONUS = 1.0
UNSEEN_SPACE, FALSE_SPACE = math.log(0.01), 0.01
BEAM, BEAM_WIDTH = 20, 11
CLEAR = 0.95
"""A word that the ink gives this probability stands as it is written, even if it is misspelt."""
SURE, SHORT_WORD, EACH_LETTER_MORE = 0.3, 4, 0.25
"""A short word is doubtful below `SURE`. A longer one needs less from the ink, as fewer words are like it."""
SURELY_UNFAMILIAR = 0.99
"""A word that would count as a mistake in spelling is doubtful below this."""
UNSEEN_LETTER = 1e-5

_SAME_IN_ENGLISH = dict(zip("‘’`´“”，。、！？；：（）—–", "''''\"\",.,!?;:()--", strict=True))
_SAME_IN_CHINESE = dict(zip(",!?;:()", "，！？；：（）", strict=True))
_ENGLISH_SIGNS = frozenset(".,!?;:'\"()-%$£&/ ")
_SAME_AS_CAPITAL = "ckmopsuvwxyz"

Found = tuple[str, int]
"""A word or a sign, and the frame at which it starts."""


@dataclass(frozen=True)
class Word:
    """Or a sign."""

    text: str
    probability: float
    doubtful: bool


@cache
def _folded(character: str, language: Language) -> str | None:
    """In lower case and without accents. None for what the language is not written with."""
    if language is CHINESE:
        return "" if character == " " else _SAME_IN_CHINESE.get(character, character)
    plain = unicodedata.normalize("NFKD", _SAME_IN_ENGLISH.get(character, character))[:1].lower()
    return plain if not plain or plain in _ENGLISH_SIGNS or (plain.isascii() and plain.isalnum()) else None


def _fold(frame: dict[str, float], language: Language) -> dict[str, float]:
    folded = defaultdict[str, float](float)
    for character, probability in frame.items():
        if (plain := _folded(character, language)) is not None:
            folded[plain] += probability
    return dict(sorted(folded.items(), key=lambda choice: -choice[1])) or {"": 1e-3}


def _probability(word: str, frames: Frames) -> float:
    """CTC's forward sum. Spaces and signs count as blanks."""
    word = word.replace("'", "")
    states = [1.0] + [0.0] * 2 * len(word)
    for frame in frames:
        blank = sum(p for character, p in frame.items() if not character.isalnum())
        for state in range(len(states) - 1, 0, -1):
            reached = states[state] + states[state - 1]
            if state % 2 and state > 1 and word[state // 2] != word[state // 2 - 1]:
                reached += states[state - 2]
            states[state] = reached * (frame.get(word[state // 2], UNSEEN_LETTER) if state % 2 else blank)
        states[0] *= blank
    return min(sum(states[-2:]), 1)


def _as_written(frames: Frames) -> Iterator[tuple[str, slice, float]]:
    """Each English word of the likeliest frames, with its frames and its probability."""
    best = "".join(next(iter(frame)) or "\0" for frame in frames)
    for found in re.finditer(r"[a-z\d](?:[a-z\d\0']*[a-z\d])?\0*", best):
        word, span = re.sub(r"(.)\1*", r"\1", found[0]).replace("\0", ""), slice(*found.span())
        yield word, span, _probability(word, frames[span])


def class_words(pages: Sequence[Iterable[Frames]], language: Language) -> Counter[str]:
    """What the class clearly wrote. A word that is in no list, such as a name in the story, needs two pages."""
    listed, uses, users = Lexicon(language, {}).known, Counter[str](), Counter[str]()
    for lines in pages:
        words = [
            word for line in lines for word in _clear_words([_fold(f, language) for f in line], language)
        ]
        uses.update(words)
        users.update({*words})
    return Counter(
        {w: count for w, count in uses.items() if listed[w] or (users[w] > 1 and len(w.encode()) > 3)}
    )


def _clear_words(frames: Frames, language: Language) -> list[str]:
    if language is ENGLISH:
        return [word for word, _, probability in _as_written(frames) if probability >= 0.5]
    best = [next(iter(frame.items())) for frame in frames]
    return language.words(
        "".join(c if p >= 0.5 else " " for (last, _), (c, p) in pairwise([("", 1.0), *best]) if c != last)
    )


def _search(frames: Frames, lexicon: Lexicon) -> list[Found]:
    """A state is the word so far and the last frame's character. It holds its score, its past and the word's start."""
    spaced, weight = lexicon.language is ENGLISH, WEIGHT[lexicon.language.code]
    beginning, whole, known = lexicon.beginning, lexicon.whole, lexicon.known
    beam: list[tuple[tuple[str, str], tuple[float, Any, int]]] = [(("", ""), (0, None, 0))]
    following: dict[tuple[str, str], tuple[float, Any, int]] = {}

    def offer(word: str, character: str, score: float, past: Any, start: int) -> None:
        if (word, character) not in following or following[word, character][0] < score:
            following[word, character] = score, past, start

    for now, frame in enumerate([*frames, {" ": 1.0}]):
        if now < len(frames) and " " in frame:
            frame = frame | {"": frame.get("", 0) + FALSE_SPACE * frame[" "]}
        choices = sorted(((math.log(p), character) for character, p in frame.items()), reverse=True)
        floor = beam[0][1][0] + choices[0][0] - BEAM_WIDTH
        for (word, last), (score, past, start) in beam:
            ended = weight * (whole[word] - beginning[word]) + WORD_BONUS * spaced if word else 0
            before = (past, word, start) if word else past
            for seen, character in choices:
                if (total := score + seen) < floor:
                    break
                if character in ("", last):
                    offer(word, character, total, past, start)
                elif character.isalnum() or (character == "'" and word):
                    gain = weight * (beginning[word + character] - beginning[word])
                    offer(word + character, character, total + gain, past, start if word else now)
                    if word and character != "'" and (known[word] or not spaced):
                        gain = ended + UNSEEN_SPACE * spaced + weight * beginning[character]
                        offer(character, character, total + gain, before, now)
                else:
                    offer(
                        "",
                        character,
                        total + ended,
                        before if character == " " else (before, character, now),
                        0,
                    )
        beam = nlargest(BEAM, following.items(), key=lambda state: state[1][0])
        following.clear()
    found, past = [], beam[0][1][1]
    while past:
        past, text, start = past
        found.append((text, start))
    return found[::-1]


def _with_capitals(word: str, frames: Frames, opens_sentence: bool) -> str:
    """Where a capital is due, any sign of one is enough. Where it is not, the ink must be clear."""

    def capital(letter: str, within: Frames) -> float:
        upper, lower = (sum(frame.get(form, 0) for frame in within) for form in (letter.upper(), letter))
        return upper / (upper + lower or 1)

    if len(word) > 1 and all(capital(letter, frames) > 0.8 for letter in word):
        return word.upper()
    if opens_sentence or word.partition("'")[0] == "i":
        is_capital = word[0] in _SAME_AS_CAPITAL or capital(word[0], frames[:1]) > 0.002
    else:
        is_capital = capital(word[0], frames[:1]) > (0.98 if word[0] in _SAME_AS_CAPITAL else 0.8)
    return word.capitalize() if is_capital else word


def _reconsidered(word: str, frames: Frames, lexicon: Lexicon) -> tuple[str, float]:
    """The search drops a word as soon as one of its letters is unlikely, however well the rest fit."""
    found = {other: _probability(other, frames) for other in (word, *lexicon.near(word))}
    weight = WEIGHT[lexicon.language.code]
    return max(found.items(), key=lambda one: math.log(one[1] or 1e-300) + weight * lexicon.whole[one[0]])


def _is_doubtful(word: str, probability: float, lexicon: Lexicon) -> bool:
    if lexicon.language is ENGLISH and not lexicon.is_familiar(word):
        return probability < SURELY_UNFAMILIAR
    return probability < SURE * EACH_LETTER_MORE ** (max(len(word) - SHORT_WORD, 0) * word.isalpha())


def decode(frames: Frames, lexicon: Lexicon) -> list[Word]:
    """One paragraph."""
    language = lexicon.language
    folded = [_fold(frame, language) for frame in frames]
    offered = list(folded)
    for _, span, probability in _as_written(folded) if language is ENGLISH else ():
        if probability >= CLEAR:
            offered[span] = [
                {c: p for n, (c, p) in enumerate(f.items()) if not (n and c.isalnum())} for f in folded[span]
            ]
    found, words = _search(offered, lexicon), list[Word]()
    for (text, start), (_, end) in pairwise([*found, ("", len(frames))]):
        if not text[0].isalnum():
            words.append(Word(text, 1, False))
            continue
        probability = _probability(text, folded[start:end])
        if language is ENGLISH and probability < CLEAR and not lexicon.is_familiar(text):
            text, probability = _reconsidered(text, folded[start:end], lexicon)
        doubtful = _is_doubtful(text, probability, lexicon)
        if language is ENGLISH:
            last = next((word.text for word in words[:-3:-1] if word.text not in "\"'"), ".")
            text = _with_capitals(text, frames[start:end], last in ".!?")
        words.append(Word(text, probability, doubtful))
    return words
