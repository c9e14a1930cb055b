"""Judging a bank's candidate pairs, and gathering the copies of each question into a group."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import lru_cache
from itertools import compress

import numpy as np

from comarker.progress import tracked
from comarker.questions.candidates import candidate_pairs
from comarker.questions.differences import Comparison, Reading
from comarker.questions.forms import Form
from comarker.questions.matcher import Matcher, Meanings
from comarker.questions.verdicts import Judgement, judge, plainly_unrelated
from comarker.wording import Words

WITNESSES = 4
"""Two groups merge only if none of the first so many of each differ, so groups do not chain."""
_BATCH = 2000

Link = tuple[int, int]
"""Two questions' places, the earlier first."""


def link(a: int, b: int) -> Link:
    return (a, b) if a < b else (b, a)


class Bench:
    """Judges any two of a bank's questions."""

    def __init__(self, forms: Sequence[Form], matcher: Matcher) -> None:
        self.forms, self.matcher = forms, matcher
        self._reading = lru_cache(maxsize=30_000)(lambda place: Reading(forms[place]))
        self._known: dict[Link, Judgement] = {}

    def _judged(self, links: Sequence[Link]) -> Iterator[Judgement]:
        pairs = [Comparison(self._reading(a), self._reading(b)) for a, b in links]
        strict = self.matcher.tells_variants
        open_ = [not (strict and plainly_unrelated(pair)) for pair in pairs]
        chances = iter(self.matcher([*compress(pairs, open_)]).tolist() if any(open_) else ())
        for pair, is_open in zip(pairs, open_, strict=True):
            yield judge(pair, next(chances), strict) if is_open else Judgement(None, 0)

    def related(self, links: np.ndarray) -> dict[Link, Judgement]:
        """Those of the pairs that get a verdict."""
        found: dict[Link, Judgement] = {}
        starts = range(0, len(links), _BATCH)
        for start in tracked(starts, "Comparing questions", len(starts)):
            batch = [(a, b) for a, b in links[start : start + _BATCH].tolist()]
            found |= {each: j for each, j in zip(batch, self._judged(batch), strict=True) if j.verdict}
        self._known |= found
        return found

    def __call__(self, a: int, b: int) -> Judgement:
        pair = link(a, b)
        if pair not in self._known:
            self._known[pair] = next(self._judged([pair]))
        return self._known[pair]


@dataclass
class Grouping:
    bench: Bench
    groups: list[list[int]] = field(default_factory=list)
    """The places of each question's copies, best first."""
    links: dict[Link, Judgement] = field(default_factory=dict)
    """What to report: about one pair for each copy, and one for each two groups that are related."""


def group(
    forms: Sequence[Form], ranked: Sequence[int], old: int, matcher: Matcher, meanings: Meanings | None
) -> Grouping:
    """`ranked` has every place, best copy first. The first `old` places are not compared with each other."""
    copies: dict[str, list[int]] = {}
    for place in ranked:
        copies.setdefault(forms[place].fingerprint, []).append(place)
    classes = sorted(copies.values())
    leaders, distinct = np.array([each[0] for each in classes]), [forms[each[0]] for each in classes]
    searched = np.flatnonzero([max(each) >= old for each in classes])
    bench = Bench(forms, matcher)
    related = bench.related(
        leaders[candidate_pairs(distinct, meanings(distinct) if meanings else None, searched)]
    )
    twins = [link(each[0], other) for each in classes if max(each) >= old for other in each[1:]]
    grouping = Grouping(bench, links=bench.related(np.array(twins)))
    members = _merge(related, grouping)
    for a, b in twins:
        if bench(a, b).same:
            leader = copies[forms[a].fingerprint][0]
            members.setdefault(leader, [leader])
    rank = {place: number for number, place in enumerate(ranked)}
    for each in {id(each): each for each in members.values()}.values():
        grouping.groups.append(
            sorted((p for leader in each for p in copies[forms[leader].fingerprint]), key=rank.__getitem__)
        )
        grouping.links |= _conflicts(sorted(each), bench)
    grouping.groups.sort(key=min)
    grouping.links = dict(_with_a_new_question(grouping, copies, old))
    return grouping


def _merge(related: dict[Link, Judgement], grouping: Grouping) -> dict[int, list[int]]:
    """For each grouped question, its group. Adds the pairs that joined groups, and one between other groups."""
    members: dict[int, list[int]] = {}
    apart: list[tuple[Link, Judgement]] = []
    bench = grouping.bench
    for (a, b), judgement in sorted(
        related.items(),
        key=lambda item: (not item[1].same, -item[1].probability, item[1].verdict == "conflict", item[0]),
    ):
        first, second = sorted((members.get(a, [a]), members.get(b, [b])), key=len, reverse=True)
        if first is second:
            continue
        if not judgement.same:
            apart.append(((a, b), judgement))
        elif all(
            bench(x, y).verdict in ("duplicate", "conflict", "unsure")
            for x in first[:WITNESSES]
            for y in second[:WITNESSES]
        ):
            first += second
            members.update(dict.fromkeys([first[0], *second], first))
            grouping.links[a, b] = judgement
        else:
            reason = Words(
                "one of them is closer to a question that differs from the other; {reason}",
                reason=judgement.reason,
            )
            apart.append(((a, b), replace(judgement, verdict="unsure", reason=reason, certain=False)))
    reported = set()
    for (a, b), judgement in apart:
        between = link(members.get(a, [a])[0], members.get(b, [b])[0])
        if between not in reported and between[0] != between[1]:
            reported.add(between)
            grouping.links[a, b] = judgement
    return members


def _conflicts(members: Sequence[int], bench: Bench) -> dict[Link, Judgement]:
    """A copy without a key may be all that joined two copies whose keys disagree."""
    keyed = list(
        {bench.forms[place].key: place for place in reversed(members) if bench.forms[place].key}.values()
    )[::-1]
    pairs = (link(a, b) for number, b in enumerate(keyed) for a in keyed[: min(number, WITNESSES)])
    return {pair: bench(*pair) for pair in pairs if bench(*pair).verdict == "conflict"}


def _with_a_new_question(
    grouping: Grouping, copies: dict[str, list[int]], old: int
) -> Iterator[tuple[Link, Judgement]]:
    """A pair of old questions matters only where one stands for a new copy of itself."""
    forms = grouping.bench.forms
    for (a, b), judgement in grouping.links.items():
        if b >= old:
            yield (a, b), judgement
        elif forms[a].fingerprint != forms[b].fingerprint:
            for own, other in ((a, b), (b, a)):
                if (new := max(copies[forms[own].fingerprint])) >= old:
                    yield (other, new), grouping.bench(other, new)
