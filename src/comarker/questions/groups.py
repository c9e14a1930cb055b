"""Gathering the copies of each question into a group."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from comarker.questions.candidates import Index
from comarker.questions.pair_scorer import Link, PairScorer, link
from comarker.questions.verdicts import Judgement
from comarker.runtime.executor import Executor
from comarker.text.encoder import TextEncoder
from comarker.wording import Message

WITNESSES = 4
"""Two groups merge only if none of the first so many of each differ, so groups do not chain."""


@dataclass
class Grouping:
    scorer: PairScorer
    groups: list[list[int]] = field(default_factory=list)
    """The places of each question's copies, best first."""
    links: dict[Link, Judgement] = field(default_factory=dict)
    """What to report: about one pair for each copy, and one for each two groups that are related."""


def group(
    scorer: PairScorer,
    index: Index,
    candidates: np.ndarray,
    ranked: Sequence[int],
    old: int,
    executor: Executor,
    encoder: TextEncoder | None,
) -> Grouping:
    """`ranked` has every place, best copy first. The first `old` places are not compared with each other."""
    leaders = index.leaders[index.entries]
    rank, copies = np.argsort(ranked), dict[int, list[int]]()
    for place in sorted(np.flatnonzero(leaders != np.arange(len(leaders))).tolist(), key=rank.__getitem__):
        copies.setdefault(int(leaders[place]), [int(leaders[place])]).append(place)
    related = scorer.related(candidates, executor, encoder)
    twins = [
        link(same[0], other) for same in sorted(copies.values()) if max(same) >= old for other in same[1:]
    ]
    grouping = Grouping(scorer, links=scorer.related(twins, executor))
    members = _merge(related, grouping)
    for a, b in twins:
        if scorer(a, b).same:
            members.setdefault(int(leaders[a]), [int(leaders[a])])
    for merged in {id(merged): merged for merged in members.values()}.values():
        grouping.groups.append(
            sorted((p for leader in merged for p in copies.get(leader, [leader])), key=rank.__getitem__)
        )
        grouping.links |= conflicts(sorted(merged), scorer)
    grouping.groups.sort(key=min)
    grouping.links = dict(_with_a_new_question(grouping, leaders, copies, old))
    return grouping


def _merge(related: dict[Link, Judgement], grouping: Grouping) -> dict[int, list[int]]:
    """For each grouped question, its group. Adds the pairs that joined groups, and one between other groups."""
    members: dict[int, list[int]] = {}
    apart: list[tuple[Link, Judgement]] = []
    scorer = grouping.scorer
    for (a, b), judgement in sorted(
        related.items(),
        key=lambda item: (
            not item[1].same,
            not item[1].disagree,
            -item[1].probability,
            item[1].verdict == "conflict",
            item[0],
        ),
    ):
        first, second = sorted((members.get(a, [a]), members.get(b, [b])), key=len, reverse=True)
        if first is second:
            continue
        if not judgement.same:
            apart.append(((a, b), judgement))
        elif all(scorer(x, y).may_be_same for x in first[:WITNESSES] for y in second[:WITNESSES]):
            first += second
            members.update(dict.fromkeys([first[0], *second], first))
            grouping.links[a, b] = judgement
        else:
            reason = Message(
                "one of them is closer to a question that differs from the other; {reason}",
                reason=judgement.reason,
            )
            apart.append(((a, b), replace(judgement, verdict="unsure", reason=reason)))
    reported = set()
    for (a, b), judgement in apart:
        between = link(members.get(a, [a])[0], members.get(b, [b])[0])
        if between not in reported and between[0] != between[1]:
            reported.add(between)
            grouping.links[a, b] = judgement
    return members


def conflicts(members: Sequence[int], scorer: PairScorer) -> dict[Link, Judgement]:
    """A copy without a key may be all that joined two copies whose keys disagree."""
    keyed = list(
        {
            scorer.prepared[place].key: place for place in reversed(members) if scorer.prepared.keyed[place]
        }.values()
    )[::-1]
    pairs = (link(a, b) for number, b in enumerate(keyed) for a in keyed[: min(number, WITNESSES)])
    return {pair: scorer(*pair) for pair in pairs if scorer(*pair).verdict == "conflict"}


def _with_a_new_question(
    grouping: Grouping, leaders: np.ndarray, copies: Mapping[int, list[int]], old: int
) -> Iterator[tuple[Link, Judgement]]:
    """A pair of old questions matters only where one stands for a new copy of itself."""
    for (a, b), judgement in grouping.links.items():
        if b >= old:
            yield (a, b), judgement
        elif leaders[a] != leaders[b]:
            for copied, other in ((a, b), (b, a)):
                if (new := max(copies.get(leaders[copied], [copied]))) >= old:
                    yield (other, new), grouping.scorer(other, new)
