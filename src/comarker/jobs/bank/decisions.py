"""Finding the questions that earlier decisions were about, in a bank that may have been edited since."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from comarker.errors import ComarkerError
from comarker.formats.banks.pair_sheet import DecidedRow, Identity, removal_table
from comarker.formats.tables.writing import Output
from comarker.jobs.bank.files import Cleaning
from comarker.jobs.bank.pipeline import Bank, Outcome
from comarker.questions.cleaning import Decision
from comarker.questions.pair_scorer import Link, link
from comarker.records import Question
from comarker.reports.banks import decisions_summary
from comarker.wording import Message, joined

_BY_PLACE = re.compile(r":\d+$")
LAPSED_LISTED, STEM_SHOWN = 10, 60


def opening(stem: str) -> str:
    """Enough of a stem to know it by."""
    words = " ".join(stem.split())
    return words if len(words) <= STEM_SHOWN else f"{words[:STEM_SHOWN]}…"


class Locator:
    """A question is known by what it says, since an id such as `quiz.txt:7` moves when the file is edited."""

    def __init__(self, questions: Sequence[Question]) -> None:
        self.identities = list(map(Identity.of, questions))
        self._by_id = {question.id: place for place, question in enumerate(questions)}
        self.by_text: dict[str, list[int]] = defaultdict(list)
        for place, identity in enumerate(self.identities):
            self.by_text[identity.text].append(place)

    def places(self, wanted: Iterable[Identity]) -> dict[Identity, int]:
        """Ids tell identical copies apart. Where they have changed, the copies are taken in order."""
        found: dict[Identity, int] = {}
        moved: dict[tuple[str, str], list[Identity]] = defaultdict(list)
        for identity in dict.fromkeys(wanted):
            place = self._by_id.get(identity.id)
            if place is not None and identity.fits(self.identities[place]):
                found[identity] = place
            elif identity.text:
                moved[identity.text, identity.rest].append(identity)
        taken = set(found.values())
        for (text, rest), identities in moved.items():
            copies = [p for p in self.by_text.get(text, ()) if identities[0].fits(self.identities[p])]
            if len(copies) == 1:
                # If another id has claimed it, this one was a second copy that has gone, unless ids are only places.
                same = (i for i in identities if copies[0] not in taken or _BY_PLACE.search(i.id))
                found |= dict.fromkeys(same, copies[0])
            elif rest:
                found |= zip(identities, (place for place in copies if place not in taken), strict=False)
        return found


@dataclass(frozen=True)
class SheetDecisions:
    decisions: list[Decision]
    typed: dict[Link, str]
    """The editor's words for each."""
    stale: list[DecidedRow]

    @property
    def summary(self) -> list[str]:
        """Which were carried over and which lapsed. The new sheet has all of both."""
        lines = (
            [decisions_summary(len(self.decisions), len(self.stale))] if self.decisions or self.stale else []
        )
        for row in self.stale[:LAPSED_LISTED]:
            named = opening(str(row.cells.get("stem_a") or "")) or joined(
                (side.id for side in row.sides), ", "
            )
            lines.append(Message("Lapsed: {place}: {question}", place=row.place, question=named))
        if more := len(self.stale[LAPSED_LISTED:]):
            lines.append(Message("The table of pairs ends with these, and {count:,} more.", count=more))
        return lines


def from_sheet(rows: Sequence[DecidedRow], bank: Bank) -> SheetDecisions:
    places = Locator(bank.questions if rows else ()).places(side for row in rows for side in row.sides)
    applied: dict[Link, tuple[Decision, DecidedRow]] = {}
    typed, stale = {}, []
    for row in rows:
        meaning, (a, b) = row.meaning, map(places.get, row.sides)
        for side in (side for side in row.sides if side not in places and not side.text):
            unknown = Message("{place}: no question has the id {id!r}.", place=row.place, id=side.id)
            raise ComarkerError(unknown, Message("Correct it, or delete the row."), "decisions")
        if a is None or b is None or a == b:
            stale.append(row)
            continue
        pair = link(a, b)
        if meaning == "duplicate" and bank.scorer(a, b).verdict == "conflict":
            raise ComarkerError(
                Message("{place}: these two have different keys.", place=row.place),
                Message("Say which is right: keep a, or keep b."),
                "decisions",
            )
        kept, gone = (
            bank.best_first(pair) if meaning == "duplicate" else (b, a) if meaning == "keep b" else (a, b)
        )
        decision = Decision(pair) if meaning == "keep both" else Decision((kept,), (gone,))
        earlier, other = applied.setdefault(pair, (decision, row))
        if earlier != decision:
            raise ComarkerError(
                Message(
                    "{place} and {other} decide one pair differently.", place=row.place, other=other.place
                ),
                Message("Clear one of them."),
                "decisions",
            )
        turned = a > b and meaning in ("keep a", "keep b")
        typed[pair] = ("keep a" if kept < gone else "keep b") if turned else row.typed
    return SheetDecisions([decision for decision, _ in applied.values()], typed, stale)


def removal_list(bank: Bank, outcome: Outcome, language: str) -> Output:
    """What cleaning removes, and why."""
    questions, wording = bank.questions, bank.cleaner.wording
    decided = {gone: pair for pair, gone in outcome.resolution.rulings.items()}

    def removals() -> Iterator[tuple[Question, Question, str]]:
        for gone, kept in outcome.resolution.removed.items():
            if gone in decided:
                pair = outcome.by_link[decided[gone]]
                verdict = Message.term(pair.verdict)
                reason = Message("your decision ({verdict}: {reason})", verdict=verdict, reason=pair.reason)
            elif wording(kept).covers(wording(gone)):
                reason = Message("an exact copy of the kept question")
            else:
                reason = Message("an exact copy of a question that you removed")
            yield questions[gone], questions[kept], reason

    return removal_table(removals(), language)


def write_cleaned(bank: Bank, outcome: Outcome, out: Path, language: str) -> str:
    """Write the files without what is removed, and the list of it. Returns what to tell the editor."""
    places = (place - bank.old for place in outcome.resolution.removed)
    return Cleaning(bank.files, out).write(places, removal_list(bank, outcome, language))
