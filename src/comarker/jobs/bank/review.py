"""A bank as an editor goes through it: one group at a time, where the latest word on a question counts."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from pathlib import Path
from typing import Literal

from comarker.errors import ComarkerError
from comarker.formats.banks import BankFile
from comarker.formats.banks.pair_sheet import Identity
from comarker.jobs.bank.decisions import Locator, opening
from comarker.jobs.bank.files import gather_banks
from comarker.jobs.bank.pipeline import ORDER, Bank, Outcome
from comarker.questions.cleaning import Decision, components
from comarker.questions.pair_scorer import Link
from comarker.records import Pair, Question
from comarker.runtime.executor import Executor
from comarker.wording import Message

MAX_PASTED, PASSAGE_CHARACTERS = 50, 200
_NUMBERED = re.compile(r"\s*(?:第\s*)?\d{1,4}\s*[.、．)题](?!\d)")
_OPTION_OR_KEY = re.compile(r"(?i)\s*(?:[(（]?[A-H][.、．)）:：]|\W?(?:answer|ans|key|(?:正确|参考)?答案)\W)")
_EXPLANATION = re.compile(r"(?i)\s*\W?(?:explanation|解析|分析|详解)\W")
_ASKS = re.compile(r"[?？]\s*$|[(（]\s*[)）]|__")


@dataclass(frozen=True)
class Choice:
    """A decision on a group, as it is remembered."""

    kept: tuple[Identity, ...]
    removed: tuple[Identity, ...] = ()
    number: int = 0
    """Given when it is stored."""
    label: str = ""
    """How one of its questions began, since they may all go."""
    version: str = ""
    """Of the bank, when it was made."""


Section = Literal["copies", "overlap", "variant"]


@dataclass(frozen=True)
class Group:
    """Questions that are decided together: copies, and those that may be. Or else two that overlap, or two variants."""

    places: tuple[int, ...]
    pairs: list[Pair]
    is_open: bool
    """Whether it waits for the editor."""
    choice: Choice | None
    """The last one that concerns it."""
    section: Section
    """The list that shows it. Whatever is removed is among the copies."""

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


def concerning(choices: Sequence[Choice], bank: Bank, locator: Locator) -> list[Choice]:
    """Those of another bank's choices that have a question in this one, and with none of that bank's text."""
    places = locator.places(identity for choice in choices for identity in (*choice.kept, *choice.removed))
    return [
        replace(choice, label=opening(bank.questions[found[0]].stem))
        for choice in choices
        if (found := [places[identity] for identity in (*choice.kept, *choice.removed) if identity in places])
    ]


class Review:
    """No choices can remove every copy: what stands for a question is only removed by a later choice."""

    def __init__(self, bank: Bank, locator: Locator, choices: Sequence[Choice]) -> None:
        self.bank, self._locator, self.choices = bank, locator, applicable(choices, locator)
        applied = {choice for choice, _ in self.choices}
        self.lapsed = [choice for choice in choices if choice not in applied]
        last = {place: n for n, (_, d) in enumerate(self.choices) for place in (*d.kept, *d.removed)}
        standing = (
            Decision(decision.kept, tuple(place for place in decision.removed if last[place] == number))
            for number, (_, decision) in enumerate(self.choices)
        )
        self.outcome: Outcome = bank.outcome([d for d in standing if d.removed or len(d.kept) > 1])
        self.groups = self._groups()

    def _groups(self) -> list[Group]:
        """A question can be removed in only one of them: overlaps and variants are shown while both are kept."""
        pairs, gone = self.outcome.by_link, self.outcome.resolution.removed
        joined = components([*(link for link, pair in pairs.items() if pair.may_be_same), *gone.items()])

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
            Group(tuple(sorted(joined[at])), found, at in waiting, latest.get(at), "copies")
            if isinstance(at, int)
            else Group(
                at, found, False, latest.get(at), "overlap" if found[0].verdict == "overlap" else "variant"
            )
            for at, found in within.items()
        ]

        def order(group: Group) -> tuple[bool, int, bool, tuple[int, ...]]:
            """Exact copies need nobody, so they come last."""
            needs_nobody = group.section == "copies" and not (group.is_open or group.choice)
            return (
                needs_nobody,
                ORDER.index(group.pairs[0].verdict),
                not group.pairs[0].disagree,
                group.places,
            )

        return sorted(groups, key=order)

    def section(self, name: Section) -> list[Group]:
        return [group for group in self.groups if group.section == name]

    def holding(self, places: Iterable[int]) -> Group | None:
        wanted = set(places)
        return next((group for group in self.groups if wanted.issubset(group.places)), None)

    def choice(self, places: Sequence[int], kept: Iterable[int], version: str) -> Choice:
        identities, chosen = self._locator.identities, set(kept)
        return Choice(
            tuple(identities[place] for place in places if place in chosen),
            tuple(identities[place] for place in places if place not in chosen),
            label=opening(self.bank.questions[min(chosen)].stem),
            version=version,
        )

    def all_that_differ(self, places: Sequence[int]) -> list[int]:
        """One of each wording. Where there is only one wording, keeping "all" must mean every copy."""
        copies = self.bank.cleaner.exact_copies(places)
        different = [place for place in places if place not in copies]
        return different if len(different) > 1 else list(places)

    def order(self, group: Group) -> dict[str, int]:
        """Where each id stands in the group, from 1. Printed numbers may repeat, so they cannot name a pair."""
        return {self.bank.questions[place].id: n for n, place in enumerate(group.places, 1)}

    def is_chain(self, group: Group) -> bool:
        """Whether close calls lead from one question to the next, so that its ends may be quite different."""
        if any(pair.verdict == "overlap" for pair in group.pairs):
            return True
        numbers = self.bank.cleaner.group_of
        return len({numbers.get(place, -1 - place) for place in group.places}) > 2

    def after(self, group: Group) -> Group | None:
        """Where to go on from a group. Never to one that is decided, where a key would overwrite the decision."""
        place = (groups := self.section(group.section)).index(group)
        later, earlier = groups[place + 1 :], groups[:place]
        if group.is_open:
            return next((other for other in (*later, *earlier) if other.is_open), None)
        return next((other for other in later if not other.is_decided), None)


def _apart(text: str) -> list[str]:
    """Unnumbered questions. One ends with its options or key, at an empty line, or where the next line also asks."""
    blocks, last, gap = list[list[str]](), "", False
    for line in text.split("\n"):
        if not line.strip():
            gap = True
            continue
        is_passage = len(last) > PASSAGE_CHARACTERS and not (_ASKS.search(last) or _EXPLANATION.match(last))
        ended = (
            _OPTION_OR_KEY.match(last)
            or (gap and not is_passage)
            or (_ASKS.search(last) and _ASKS.search(line))
        )
        if not blocks or (ended and not (_OPTION_OR_KEY.match(line) or _EXPLANATION.match(line))):
            blocks.append([])
        blocks[-1].append(line)
        last, gap = line, False
    return ["\n".join(block) for block in blocks]


def pasted_questions(text: str, folder: Path) -> list[Question]:
    """As a text bank is read, with or without numbers. What fits no format is one stem."""

    def read(attempt: str) -> list[Question]:
        (path := folder / "new.txt").write_text(attempt, encoding="utf-8-sig")
        try:
            (file,) = gather_banks(path, None)
        except ComarkerError:
            return []
        return [] if file.problems else file.questions

    def read_one(block: str) -> list[Question]:
        found = read(block if _NUMBERED.match(block) else f"1. {block}") or read(block)
        return found or gather_banks([Question("new", block)], None)[0].questions

    whole, blocks = read(text), _apart(text)
    if not whole or (len(whole) < len(blocks) and not _NUMBERED.match(text)):
        whole = [question for block in blocks[: MAX_PASTED + 1] for question in read_one(block)]
    if len(whole) > MAX_PASTED:
        raise ComarkerError(
            Message(
                "Paste up to {limit} questions at a time. For more, upload them with the bank.",
                limit=MAX_PASTED,
            )
        )
    return whole


def look_up(bank: Bank, question: Question, executor: Executor) -> list[Pair]:
    """Alone, so that what else was pasted cannot change its answer."""
    return bank.look_up([BankFile(Path("new"), "", [replace(question, id="(new)")])], executor)
