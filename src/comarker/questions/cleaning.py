"""Which copies go, which one stands for each, and what is then left to decide."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import pairwise

from comarker.errors import ComarkerError
from comarker.questions.groups import WITNESSES, Grouping, conflicts
from comarker.questions.pair_scorer import Link, link
from comarker.questions.prepared import Prepared
from comarker.questions.presentation import Wording
from comarker.records import Question
from comarker.wording import Message, listed

STAND_INS_TRIED = 8 * WITNESSES
"""A thousand copies with a thousand explanations must not be compared in pairs."""


@dataclass(frozen=True)
class Decision:
    """An editor's, on some questions' places: those that are `kept` stand for those that are `removed`."""

    kept: tuple[int, ...]
    removed: tuple[int, ...] = ()


@dataclass(frozen=True)
class Resolution:
    removed: dict[int, int]
    """For each place that goes, the place that is kept for it."""
    rulings: dict[Link, int | None]
    """The pairs that the decisions settle, each with the one that goes, or None if both were kept."""
    links: list[Link]
    """The pairs to report."""

    def is_open(self, pair: Link) -> bool:
        return pair not in self.rulings and self.removed.keys().isdisjoint(pair)


def best_first(places: Iterable[int], questions: Sequence[Question], prepared: Prepared) -> list[int]:
    def flaws(place: int) -> tuple[bool, ...]:
        question = questions[place]
        return question.hidden, not prepared.keyed[place], not question.explanation, bool(question.doubts)

    return sorted(places, key=flaws)


def components(links: Iterable[Link]) -> dict[int, list[int]]:
    """For each place that has a link, the one list of all the places that links join it to."""
    found: dict[int, list[int]] = {}
    for a, b in links:
        larger, smaller = sorted((found.setdefault(a, [a]), found.setdefault(b, [b])), key=len, reverse=True)
        if larger is not smaller:
            larger += smaller
            found.update(dict.fromkeys(smaller, larger))
    return found


class Cleaner:
    """Applies any decisions to one grouping. The first `old` places are never removed."""

    def __init__(self, questions: Sequence[Question], grouping: Grouping, old: int, unasked: bool) -> None:
        self.questions, self.grouping, self.old, self.unasked = questions, grouping, old, unasked
        self.wording = cache(lambda place: Wording.of(questions[place]))
        self._lacks_something = cache(lambda place: bool(grouping.scorer.prepared[place].absent))
        self.group_of = {place: number for number, group in enumerate(grouping.groups) for place in group}

    def exact_copies(self, places: Sequence[int], first: Sequence[int] = ()) -> dict[int, int]:
        """Those of the places that can go unasked, each with its stand-in. The places `first` only stand in."""

        def merit(place: int) -> tuple[bool, int]:
            return self.questions[place].hidden, -sum(map(bool, self.wording(place).extras))

        stand_ins: dict[object, list[int]] = defaultdict(list)
        copies, fixed = {}, set(first)
        for place in [*first, *sorted(places, key=merit)] if self.unasked else ():
            question, wording = self.questions[place], self.wording(place)
            if question.doubts or self._lacks_something(place):
                continue
            alike = stand_ins[wording.stem, wording.options]
            covering = (
                other
                for other in alike[:STAND_INS_TRIED]
                if self.wording(other).covers(wording) and self.questions[other].hidden <= question.hidden
            )
            if place >= self.old and place not in fixed and (other := next(covering, None)) is not None:
                copies[place] = other
            else:
                alike.append(place)
        return copies

    def resolve(self, decisions: Sequence[Decision]) -> Resolution:
        """A question that any decision removes is removed, and its exact copies go with it."""
        removed, rulings = {}, dict[Link, int | None]()
        keeping: dict[int, set[int]] = defaultdict(set)
        for number, decision in enumerate(decisions):
            for place in (*decision.kept, *(place for place in decision.removed if place < self.old)):
                keeping[place].add(number)
            by_group = {self.group_of.get(place): place for place in reversed(decision.kept)}
            for place in (place for place in decision.removed if place >= self.old):
                removed[place] = by_group.get(self.group_of.get(place), decision.kept[0])
                rulings[link(place, removed[place])] = place
            for a, b in pairwise(sorted(decision.kept, key=lambda place: self.group_of.get(place, -1))):
                if len(decision.kept) == 2 or self.group_of.get(a, -1) == self.group_of.get(b):
                    rulings.setdefault(link(a, b), None)

        def kept_together(pair: Link) -> bool:
            return not keeping.get(pair[0], set()).isdisjoint(keeping.get(pair[1], ()))

        scorer, links = self.grouping.scorer, {*self.grouping.links, *rulings}
        clashes: dict[int | None, list[Link]] = defaultdict(list)
        for pair in links:
            if scorer(*pair).verdict == "conflict":
                for place in pair:
                    clashes[self.group_of.get(place)].append(pair)
        for number, group in enumerate(self.grouping.groups):
            undecided = [place for place in group if place not in removed and place not in keeping]
            if rejected := [place for place in group if place in removed]:
                chosen = [place for place in group if place in keeping and place not in removed]
                copies = self.exact_copies(undecided, [*chosen, *rejected])
                removed |= {place: other for place, other in copies.items() if other in removed}
                left = sorted((p for p in group if p not in removed), key=lambda p: (p not in keeping, p))
                clashes[number] += (found := conflicts(left, scorer))
                links.update(found)
            if all(kept_together(pair) or removed.keys() & pair for pair in clashes[number]):
                chosen = [place for place in group if place in keeping and place not in removed]
                removed |= self.exact_copies([p for p in undecided if p not in removed], chosen)
        survivors = {place: self._survivor(place, removed) for place in sorted(removed)}
        links.update(self._left_to_decide(links, survivors))
        shown = {p for pair in links for p in pair if len({survivors.get(q, q) for q in pair}) == 1}
        links.update(link(place, kept) for place, kept in survivors.items() if place not in shown)
        rulings |= {pair: None for pair in links if pair not in rulings and kept_together(pair)}
        return Resolution(survivors, rulings, sorted(pair for pair in links if pair[1] >= self.old))

    def _survivor(self, place: int, removed: Mapping[int, int]) -> int:
        path = [place]
        while path[-1] in removed:
            if removed[path[-1]] in path:
                ids = listed(self.questions[step].id for step in path)
                raise ComarkerError(
                    Message("The decisions remove every one of {ids}. Keep one of them.", ids=ids),
                    setting="decisions",
                )
            path.append(removed[path[-1]])
        return path[-1]

    def _left_to_decide(self, links: Iterable[Link], survivors: Mapping[int, int]) -> list[Link]:
        """Pairs that no link joins any more, because the question between them has gone."""
        scorer = self.grouping.scorer
        kept = components(
            pair for pair in links if survivors.keys().isdisjoint(pair) and scorer(*pair).may_be_same
        )

        def gaps() -> Iterator[Link]:
            for group in self.grouping.groups:
                left = [place for place in group if place not in survivors]
                firsts = list({kept.get(place, [place])[0]: place for place in reversed(left)}.values())
                yield from (link(firsts[-1], other) for other in firsts[:-1])
            for pair, judgement in self.grouping.links.items():
                a, b = (survivors.get(place, place) for place in pair)
                if judgement.verdict in ("unsure", "overlap") and kept.get(a, [a])[0] != kept.get(b, [b])[0]:
                    yield link(a, b)

        return list(gaps())
