"""A bank's groups side by side, with their differences highlighted."""

import re
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from rapidfuzz import process
from rapidfuzz.distance import Indel

from comarker.records import Pair, Question
from comarker.records.health import FAULT_NAMES, KIND_NAMES, Health
from comarker.reports.bank_text import Run, highlighted
from comarker.reports.pages import render
from comarker.wording import translated

MAX_PAIRS, FAULTS_LISTED = 2000, 200
LONG_PASSAGE = 300
"""Characters. A longer passage is shown after its question."""
_ASKS = re.compile(r"[?？]\W*$|[(（]\s*[)）]|__")

Parts = list[Run]
PictureAddress = Callable[[str], str]
"""From a picture's mark to its `src`, which is empty if it cannot be shown."""


@dataclass(frozen=True)
class Side:
    question: Question
    stem: Parts
    options: list[tuple[Parts, bool]]
    """Each with whether it is a right one."""
    answer: Parts
    """A key that is not an option."""
    explanation: Parts
    passage: Parts
    """A long one, which `stem` is then without."""

    @property
    def labels(self) -> list[str]:
        """Its type, subject and category. A heading often only names the type."""
        kind = KIND_NAMES[self.question.kind]
        said = {"", kind, translated(kind, "zh")}
        filed = dict.fromkeys((self.question.subject, self.question.category))
        return [kind, *(label for label in filed if label.casefold() not in said)]


def _passage_and_rest(question: Question) -> tuple[str, str]:
    """Where the file does not say what the passage is, it is all before a last line that asks something."""
    lines = question.stem.split("\n")
    count = question.passage_lines or (len(lines) - 1 if _ASKS.search(lines[-1]) else 0)
    passage, rest = "\n".join(lines[:count]), "\n".join(lines[count:])
    return (passage, rest) if len(passage) > LONG_PASSAGE and rest.strip() else ("", question.stem)


def side(question: Question, other: Question) -> Side:
    def nearest(option: str) -> str:
        found = process.extractOne(
            option, other.options, scorer=Indel.normalized_similarity, score_cutoff=0.6
        )
        return found[0] if found else "" if other.options else option

    (passage, stem), (other_passage, other_stem) = map(_passage_and_rest, (question, other))
    chosen = question.chosen
    other_key = " ".join(other.options[n] for n in other.chosen) or other.answer
    return Side(
        question,
        highlighted(stem, other_stem),
        [(highlighted(option, nearest(option)), n in chosen) for n, option in enumerate(question.options)],
        [] if chosen else highlighted(question.answer, other_key or question.answer),
        highlighted(question.explanation, other.explanation or question.explanation),
        highlighted(passage, other_passage or other_stem),
    )


def sides(pair: Pair) -> tuple[Side, Side]:
    return side(pair.a, pair.b), side(pair.b, pair.a)


@dataclass(frozen=True)
class ShownHealth:
    kinds: list[tuple[str, int]]
    faults: list[tuple[str, int, list[str]]]
    """Each fault's name, how many questions have it, and where the first of them are."""

    @classmethod
    def of(cls, health: Health) -> "ShownHealth":
        return cls(
            [(KIND_NAMES[kind], count) for kind, count in health.kinds.items()],
            [
                (FAULT_NAMES[code], len(faults), [fault.where for fault in faults[:FAULTS_LISTED]])
                for code, faults in health.by_code.items()
            ],
        )


def _by_group(pairs: Sequence[Pair]) -> list[list[Pair]]:
    """Each group where its first pair stands. A pair in no group stands alone."""
    groups = defaultdict(list)
    for number, pair in enumerate(pairs):
        groups[pair.group or -number].append(pair)
    return list(groups.values())


def bank_report(
    pairs: Sequence[Pair],
    summary: str,
    language: str,
    health: Health | None = None,
    pictures: PictureAddress = lambda mark: "",
) -> str:
    lists = defaultdict(list)
    for group in _by_group(pairs[:MAX_PAIRS]):
        name = "copies" if group[0].may_be_same or group[0].removed else group[0].verdict
        lists[name].append([(pair, sides(pair)) for pair in group])
    return render(
        "bank.html",
        language,
        lists=lists,
        summary=summary,
        health=health and ShownHealth.of(health),
        picture=pictures,
        left_out=len(pairs[MAX_PAIRS:]),
    )
