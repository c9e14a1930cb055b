"""Which copies to remove, and which one stands for each."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Literal

from comarker.errors import ComarkerError
from comarker.questions.bench import Link
from comarker.questions.groups import WITNESSES, Grouping
from comarker.questions.prepared import Prepared
from comarker.records import Question

Decision = Literal["duplicate", "keep a", "keep b", "keep both"]
"""Of a link: `keep a` keeps its earlier question."""


def best_first(places: Iterable[int], questions: Sequence[Question], forms: Prepared) -> list[int]:
    return sorted(places, key=lambda place: (not forms.keyed[place], not questions[place].explanation))


def removals(
    questions: Sequence[Question], grouping: Grouping, decisions: Mapping[Link, Decision], old: int
) -> dict[int, int]:
    """For each place to remove, the place that is kept for it. The first `old` places are never removed."""
    forms, removed = grouping.bench.forms, {}
    for (a, b), decision in decisions.items():
        if decision != "keep both":
            by_merit = best_first([a, b], questions, forms)
            kept, gone = (
                (b, a) if decision == "keep b" or (decision == "duplicate" and by_merit[0] == b) else (a, b)
            )
            if gone >= old:
                removed[gone] = kept
    decided = {place for pair in decisions for place in pair}
    disputed = {
        place
        for pair, j in grouping.links.items()
        if j.verdict == "conflict" and pair not in decisions
        for place in pair
    }
    for members in grouping.groups:
        kept_copies: list[int] = []
        for place in members if disputed.isdisjoint(members) else ():
            stand_ins = (
                other
                for other in kept_copies[: 2 * WITNESSES]
                if (questions[other].explanation or not questions[place].explanation)
                and grouping.bench(other, place).certain
            )
            if place >= old and place not in decided and (other := next(stand_ins, None)) is not None:
                removed[place] = other
            else:
                kept_copies.append(place)
    return {place: _survivor(place, removed, questions) for place in sorted(removed)}


def _survivor(place: int, removed: Mapping[int, int], questions: Sequence[Question]) -> int:
    path = [place]
    while path[-1] in removed:
        path.append(removed[path[-1]])
        if path[-1] in path[:-1]:
            ids = ", ".join(questions[each].id for each in path[:-1])
            raise ComarkerError(f"The decisions remove every one of {ids}. Keep one of them.")
    return path[-1]
