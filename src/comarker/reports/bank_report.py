"""A bank's groups side by side, with their differences highlighted."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from rapidfuzz import process
from rapidfuzz.distance import Indel

from comarker.questions.markup import without_html, without_latex
from comarker.records import Pair, Question
from comarker.reports.pages import render
from comarker.text.characters import HAN

MAX_PAIRS = 2000
_UNIT = re.compile(rf"[^\W{HAN}]+|\s+|.")

Parts = list[tuple[str, bool]]
"""A text in runs, each with whether the other text lacks it."""


@dataclass(frozen=True)
class Side:
    question: Question
    stem: Parts
    options: list[tuple[Parts, bool]]
    """Each with whether it is a right one."""
    answer: Parts
    """A key that is not an option."""


def _readable(text: str) -> str:
    return without_latex(without_html(text)).strip()


def highlighted(text: str, other: str) -> Parts:
    own, others = (_UNIT.findall(_readable(each)) for each in (text, other))
    steps = Indel.opcodes([unit.lower() for unit in own], [unit.lower() for unit in others])
    runs = (("".join(own[step.src_start : step.src_end]), step.tag != "equal") for step in steps)
    return [(run, differs and not run.isspace()) for run, differs in runs if run]


def _side(question: Question, other: Question) -> Side:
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
    )


def sides(pair: Pair) -> tuple[Side, Side]:
    return _side(pair.a, pair.b), _side(pair.b, pair.a)


def by_group(pairs: Sequence[Pair]) -> list[list[Pair]]:
    """Each group where its first pair stands. A pair in no group stands alone."""
    groups = defaultdict(list)
    for number, pair in enumerate(pairs):
        groups[pair.group or -number].append(pair)
    return list(groups.values())


def bank_report(pairs: Sequence[Pair], summary: str, language: str) -> str:
    groups = [[(pair, sides(pair)) for pair in group] for group in by_group(pairs[:MAX_PAIRS])]
    return render("bank.html", language, groups=groups, summary=summary, left_out=len(pairs[MAX_PAIRS:]))
