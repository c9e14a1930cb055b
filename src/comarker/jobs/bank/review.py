"""A bank as an editor goes through it: one group at a time, where the latest word on a question counts."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path

from comarker.errors import ComarkerError
from comarker.formats.banks import BankFile
from comarker.formats.banks.pair_sheet import Identity
from comarker.jobs.bank.decisions import Locator
from comarker.jobs.bank.files import gather_banks
from comarker.jobs.bank.pipeline import ORDER, Bank, Outcome
from comarker.questions.cleaning import Decision, components
from comarker.questions.pair_scorer import Link
from comarker.records import Pair, Question


@dataclass(frozen=True)
class Choice:
    """A decision on a group, as it is remembered."""

    kept: tuple[Identity, ...]
    removed: tuple[Identity, ...] = ()
    number: int = 0
    """Given when it is stored."""


@dataclass(frozen=True)
class Group:
    """Questions that are decided together: copies, and those that may be. Or else two variants."""

    places: tuple[int, ...]
    pairs: list[Pair]
    is_open: bool
    """Whether it waits for the editor."""
    choice: Choice | None
    """The last one that concerns it."""

    @property
    def is_decided(self) -> bool:
        return self.choice is not None and not self.is_open

    @property
    def name(self) -> str:
        return f"q{self.places[0]}-{self.places[1]}"


def applicable(choices: Sequence[Choice], locator: Locator) -> list[tuple[Choice, Decision]]:
    """A choice needs two of its questions, and lapses if all that it kept have gone or changed."""
    places = locator.places(identity for choice in choices for identity in (*choice.kept, *choice.removed))
    found = []
    for choice in choices:
        kept = {places[identity] for identity in choice.kept if identity in places}
        removed = {places[identity] for identity in choice.removed if identity in places} - kept
        if kept and len(kept | removed) > 1:
            found.append((choice, Decision(tuple(sorted(kept)), tuple(sorted(removed)))))
    return found


class Review:
    """No choices can remove every copy: what stands for a question is only removed by a later choice."""

    def __init__(self, bank: Bank, locator: Locator, choices: Sequence[Choice]) -> None:
        self.bank, self._locator, self.choices = bank, locator, applicable(choices, locator)
        last = {place: n for n, (_, d) in enumerate(self.choices) for place in (*d.kept, *d.removed)}
        standing = (
            Decision(decision.kept, tuple(place for place in decision.removed if last[place] == number))
            for number, (_, decision) in enumerate(self.choices)
        )
        self.outcome: Outcome = bank.outcome([d for d in standing if d.removed or len(d.kept) > 1])
        self.groups = self._groups()

    def _groups(self) -> list[Group]:
        """A question can be removed in only one of them: variants are shown while both are kept."""
        pairs, gone = self.outcome.by_link, self.outcome.resolution.removed
        joined = components(
            [*(link for link, pair in pairs.items() if pair.verdict != "variant"), *gone.items()]
        )

        def key(a: int, b: int) -> int | Link:
            """The same for any two questions of one group."""
            return joined[a][0] if a in joined and joined[a] is joined.get(b) else (a, b)

        within: dict[int | Link, list[Pair]] = defaultdict(list)
        for link, pair in pairs.items():
            if key(*link) != link or gone.keys().isdisjoint(link):
                within[key(*link)].append(pair)
        waiting = {key(*link) for link in self.outcome.undecided}
        latest = {
            key(a, b): choice
            for choice, decision in self.choices
            for a, b in pairwise(sorted((*decision.kept, *decision.removed)))
        }
        groups = [
            Group(
                tuple(sorted(joined[at])) if isinstance(at, int) else at, found, at in waiting, latest.get(at)
            )
            for at, found in within.items()
        ]
        return sorted(groups, key=lambda group: (ORDER.index(group.pairs[0].verdict), group.places))

    def choice(self, places: Sequence[int], kept: Iterable[int]) -> Choice:
        identities, chosen = self._locator.identities, set(kept)
        return Choice(
            tuple(identities[place] for place in places if place in chosen),
            tuple(identities[place] for place in places if place not in chosen),
        )

    def all_that_differ(self, places: Sequence[int]) -> list[int]:
        """One of each wording. Where there is only one wording, keeping "all" must mean every copy."""
        copies = self.bank.cleaner.exact_copies(places)
        different = [place for place in places if place not in copies]
        return different if len(different) > 1 else list(places)

    def is_chain(self, group: Group) -> bool:
        """Whether close calls lead from one question to the next, so that its ends may be quite different."""
        numbers = self.bank.cleaner.group_of
        return len({numbers.get(place, -1 - place) for place in group.places}) > 2

    def after(self, group: Group) -> Group | None:
        """Where to go on from a group. Never to one that is decided, where a key would overwrite the decision."""
        place = self.groups.index(group)
        later, earlier = self.groups[place + 1 :], self.groups[:place]
        if group.is_open:
            return next((other for other in (*later, *earlier) if other.is_open), None)
        return next((other for other in later if not other.is_decided), None)


def pasted_questions(text: str, folder: Path) -> list[BankFile]:
    """As a text bank is read, with or without a number. What fits no format is one stem."""
    path = folder / "new.txt"
    for attempt in (text, f"1. {text}"):
        path.write_text(attempt, encoding="utf-8-sig")
        try:
            files = gather_banks(path, None)
        except ComarkerError:
            continue
        if not files[0].problems:
            return files
    return gather_banks([Question(f"{path.name}:1", text)], None)
