"""Wrong Chinese characters: in idioms, by the dictionary, and anywhere, where the tagger doubts one."""

import math
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from functools import cache

import numpy as np

from comarker.essays.feedback.proofreading.alike import alike
from comarker.essays.feedback.proofreading.choosing import chances, fitted_chooser
from comarker.essays.feedback.proofreading.draft import Draft
from comarker.essays.feedback.proofreading.mistakes import Mistake
from comarker.text.characters import HAN
from comarker.text.languages import CHINESE

# Set with `benchmarks.wrong_characters --development`. Frequencies are on the Zipf scale.
THRESHOLD = 0.45
"""How likely it must be that another character was meant."""
SURE = 0.7
"""How likely one character must be, to be suggested."""
SUSPECT = 0.3
"""The tagger's doubt that confirms a miswritten idiom."""
RAREST_IDIOM, MIN_GAIN, COMMON_WORD = 1.8, 0.7, 4.0
USUAL_DOUBT, STEADYING = 0.03, 30
LONGEST_WORD, FROM_TAGGER = 4, 4
MAX_UNKNOWN_SHARE = 0.08
"""A text with more characters that are not simplified ones is in traditional characters."""
_EITHER = [set(pair) for pair in ("决绝", "钩勾", "作做", "象像", "分份", "唯惟")]
"""Many idioms are right with either."""
_QUOTED = re.compile("“[^“”]{1,80}”|《[^《》]{1,30}》")
_RUN = re.compile(f"[{HAN}]+")


def is_simplified(text: str) -> bool:
    characters = "".join(_RUN.findall(text))
    return sum(c not in alike().sounds for c in characters) <= MAX_UNKNOWN_SHARE * len(characters)


@cache
def _idioms_by_half() -> Mapping[str, Sequence[str]]:
    found = defaultdict(list)
    for word, frequency in CHINESE.zipf.items():
        if len(word) == 4 and frequency >= RAREST_IDIOM:
            found[f"{word[:2]}-"].append(word)
            found[f"-{word[2:]}"].append(word)
    return found


def _miswrites(written: str, idiom: str) -> bool:
    changed = [(one, other) for one, other in zip(written, idiom, strict=True) if one != other]
    return (
        len(changed) == 1
        and (
            alike().same_sound(*changed[0])
            or (alike().same_look(*changed[0]) and written not in CHINESE.zipf)
        )
        and set(changed[0]) not in _EITHER
        and CHINESE.zipf.get(written, 0) < CHINESE.zipf[idiom] - MIN_GAIN
        and CHINESE.segmenter.tag(idiom, False) == [(idiom, "i")]
    )


def miswritten_idioms(draft: Draft) -> Iterator[Mistake]:
    halves, places = _idioms_by_half(), {start: place for place, (start, _) in enumerate(draft.spans)}
    for run in _RUN.finditer(draft.text):
        for start in range(run.start(), run.end() - 3):
            written = draft.text[start : start + 4]
            near = [*halves.get(f"{written[:2]}-", ()), *halves.get(f"-{written[2:]}", ())]
            meant = [idiom for idiom in near if _miswrites(written, idiom)]
            if meant and _reads_better(draft, places[start], meant[0]):
                yield Mistake(start, start + 4, "idiom", "", meant[0] if len(meant) == 1 else None)


def _reads_better(draft: Draft, place: int, idiom: str) -> bool:
    """Four characters may look like an idiom by chance, or be another accepted form of it."""
    four = "".join(draft.pieces[place : place + 4])
    step = next(step for step in range(4) if four[step] != idiom[step])
    (before, after), written = _around(draft, place + step), four[step]
    if _fluency(before + idiom[step] + after) - _fluency(before + written + after) < MIN_GAIN:
        return False
    if draft.doubt(place + step) >= SUSPECT:
        return True
    rare = CHINESE.zipf.get(four, 0) < CHINESE.zipf[idiom] - 2 * MIN_GAIN
    return (
        rare
        and alike().same_sound(written, idiom[step])
        and not _best_word(before, written, after) > COMMON_WORD
    )


def _around(draft: Draft, place: int) -> tuple[str, str]:
    start, end = draft.spans[place]
    return draft.text[max(0, start - LONGEST_WORD) : start], draft.text[end : end + LONGEST_WORD]


def _fluency(text: str) -> float:
    """The log probability of its likeliest division into words."""
    best, zipf = [0.0], CHINESE.zipf
    for end in range(1, len(text) + 1):
        starts = range(max(0, end - LONGEST_WORD), end)
        best.append(
            max(best[n] + zipf.get(text[n:end], 0 if end - n == 1 else -math.inf) - 9 for n in starts)
        )
    return best[-1]


def _best_word(before: str, character: str, after: str) -> float:
    """The frequency of the commonest word of two or three characters that it makes with its neighbours."""
    left, right = (before or " "), (after or " ")
    words = (
        left[-1] + character,
        character + right[0],
        left[-2:] + character,
        left[-1] + character + right[0],
        character + right[:2],
    )
    return max(CHINESE.zipf.get(word, 0) for word in words)


def _in_long_word(before: str, character: str, after: str) -> bool:
    text, place = before + character + after, len(before)
    spans = ((start, start + size) for size in (3, 4) for start in range(max(0, place - size + 1), place + 1))
    return any(end <= len(text) and text[start:end] in CHINESE.zipf for start, end in spans)


def candidates(draft: Draft, place: int) -> list[str]:
    written, likely, (before, after) = draft.pieces[place], draft.doubts[place].edits, _around(draft, place)
    fitting = {
        c
        for c in alike().to(written)
        if c in likely or _best_word(before, c, after) or alike().confusions(written, c) > 2
    }
    return sorted(
        c for c in fitting.union(list(likely)[:FROM_TAGGER]) if c != written and c in alike().sounds
    )


def measures(draft: Draft, place: int, others: Sequence[str]) -> np.ndarray:
    written, doubt, (before, after) = draft.pieces[place], draft.doubts[place], _around(draft, place)
    fluency, like = _fluency(before + written + after), alike()
    of_written = [
        math.log(doubt.chance / max(1 - doubt.chance, 1e-3)),
        max(draft.doubt(place - 1), draft.doubt(place + 1)),
        _best_word(before, written, after),
        CHINESE.zipf.get(written, 0),
        fluency / len(before + written + after),
        _in_long_word(before, written, after),
        math.log(
            (draft.all_doubt - doubt.chance + USUAL_DOUBT * STEADYING) / (len(draft.pieces) + STEADYING)
        ),
    ]
    return np.array(
        [
            [
                math.log(doubt.edits.get(other, 0) + 1e-3),
                math.log1p(like.confusions(written, other)),
                like.same_sound(written, other),
                like.near_sound(written, other),
                like.same_look(written, other),
                min(max(_fluency(before + other + after) - fluency, -4), 6),
                _best_word(before, other, after),
                *of_written,
            ]
            for other in others
        ]
    )


def wrong_characters(draft: Draft) -> Iterator[Mistake]:
    """A quotation is often classical, which the tagger does not know. There it takes a known cure to make a mark."""
    quoted = {start for found in _QUOTED.finditer(draft.text) for start in range(*found.span())}
    for place in draft.doubts:
        if draft.pieces[place] not in alike().sounds:
            continue
        others = candidates(draft, place)
        found = chances(measures(draft, place, others), fitted_chooser("zh")) if others else np.zeros(1)
        sure = found.max() >= SURE
        if sure or (found.sum() >= THRESHOLD and draft.spans[place][0] not in quoted):
            yield Mistake(*draft.spans[place], "character", "", others[found.argmax()] if sure else None)
