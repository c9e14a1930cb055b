"""A bank's groups side by side, with their differences highlighted."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import NamedTuple

from rapidfuzz import process
from rapidfuzz.distance import Indel

from comarker.questions.markup import without_html, without_latex
from comarker.records import Pair, Question
from comarker.reports.pages import render
from comarker.text.characters import HAN

MAX_PAIRS = 2000
_UNIT = re.compile(rf"[^\W{HAN}]+|\s+|.")

_UNDER = {"<u>": "\ue000", "</u>": "\ue001", "<dot>": "\ue002", "</dot>": "\ue003"}
"""These stand for the tags while the other markup is taken out."""


class Run(NamedTuple):
    text: str
    differs: bool
    """Whether the other text lacks it."""
    under: str = ""
    """What is drawn under it: `line`, `dots` or nothing."""


Parts = list[Run]


@dataclass(frozen=True)
class Side:
    question: Question
    stem: Parts
    options: list[tuple[Parts, bool]]
    """Each with whether it is a right one."""
    answer: Parts
    """A key that is not an option."""
    explanation: Parts


def _units(text: str) -> list[tuple[str, str]]:
    """The readable words and signs, each with what is drawn under it."""
    for tag, sign in _UNDER.items():
        text = text.replace(tag, sign)
    units, under = [], ""
    for unit in _UNIT.findall(without_latex(without_html(text)).strip()):
        if unit in _UNDER.values():
            under = {_UNDER["<u>"]: "line", _UNDER["<dot>"]: "dots"}.get(unit, "")
        else:
            units.append((unit, under))
    return units


def highlighted(text: str, other: str) -> Parts:
    units, parts = _units(text), []
    for step in Indel.opcodes(units, _units(other)):
        for under, run in groupby(units[step.src_start : step.src_end], lambda unit: unit[1]):
            words = "".join(word for word, _ in run)
            parts.append(Run(words, step.tag != "equal" and not words.isspace(), under))
    return parts


def side(question: Question, other: Question) -> Side:
    def nearest(option: str) -> str:
        found = process.extractOne(
            option, other.options, scorer=Indel.normalized_similarity, score_cutoff=0.6
        )
        return found[0] if found else "" if other.options else option

    letters = [chr(65 + place) for place in range(len(question.options))]
    chosen = set(question.answer) if set(question.answer) <= set(letters) else set()
    return Side(
        question,
        highlighted(question.stem, other.stem),
        [
            (highlighted(option, nearest(option)), letter in chosen)
            for letter, option in zip(letters, question.options, strict=True)
        ],
        [] if chosen else highlighted(question.answer, other.answer or question.answer),
        highlighted(question.explanation, other.explanation or question.explanation),
    )


def sides(pair: Pair) -> tuple[Side, Side]:
    return side(pair.a, pair.b), side(pair.b, pair.a)


def _by_group(pairs: Sequence[Pair]) -> list[list[Pair]]:
    """Each group where its first pair stands. A pair in no group stands alone."""
    groups = defaultdict(list)
    for number, pair in enumerate(pairs):
        groups[pair.group or -number].append(pair)
    return list(groups.values())


def bank_report(pairs: Sequence[Pair], summary: str, language: str) -> str:
    groups = [[(pair, sides(pair)) for pair in group] for group in _by_group(pairs[:MAX_PAIRS])]
    return render("bank.html", language, groups=groups, summary=summary, left_out=len(pairs[MAX_PAIRS:]))
