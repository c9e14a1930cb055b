"""Banks that are kept in memory while an editor decides, so that no decision compares them again."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from comarker.errors import ComarkerError
from comarker.formats.banks import QuestionColumns
from comarker.formats.banks.pair_sheet import question_hash
from comarker.jobs.bank.files import Cleaning, gather_banks, identified
from comarker.jobs.bank.matchers import load_matcher
from comarker.jobs.dedupe import compare, judged_pairs
from comarker.questions.bench import Link, link
from comarker.questions.cleaning import Decision, removals
from comarker.records import Pair, Question


class Choice(NamedTuple):
    """A decision on two questions. Each is known by its text, and by which copy of that text it is."""

    first: str
    second: str
    kept: str
    """One of the two, or empty for both."""


@dataclass(frozen=True)
class Outcome:
    pairs: list[Pair]
    removed: dict[str, str]
    """For each id that cleaning removes, the id that is kept for it."""


class BankReview:
    def __init__(self, files: Sequence[Path], columns: QuestionColumns, fast: bool) -> None:
        self.banks = gather_banks(files, columns)
        read = identified(self.banks)
        self.questions, self.problems = read.questions, read.problems
        self._grouping = compare(self.questions, 0, *load_matcher("auto", None, fast))[0]
        self.keys: dict[str, str] = {}
        """By id, what a Choice calls each question. Ids will not do: they move when a file is edited."""
        copies: Counter[str] = Counter()
        for question in self.questions:
            copies[text := question_hash(question)] += 1
            self.keys[question.id] = f"{text}-{copies[text]}"
        self._places = {key: place for place, key in enumerate(self.keys.values())}

    def applies(self, choice: Choice) -> bool:
        return choice.first in self._places and choice.second in self._places

    def outcome(self, choices: Sequence[Choice]) -> Outcome:
        decisions: dict[Link, Decision] = {}
        for choice in filter(self.applies, choices):
            pair, kept = link(*(self._places[key] for key in choice[:2])), self._places.get(choice.kept)
            decisions[pair] = "keep both" if kept is None else "keep a" if kept == pair[0] else "keep b"
        gone = removals(self.questions, self._grouping, decisions, 0)
        return Outcome(
            judged_pairs(self.questions, self._grouping, decisions, gone),
            {self.questions[place].id: self.questions[kept].id for place, kept in gone.items()},
        )

    def clean(self, outcome: Outcome, folder: Path) -> Path:
        """The cleaned bank, written in `folder`. Several banks make a folder."""
        first = self.banks[0].path
        out = folder / (f"{first.stem}-cleaned{first.suffix}" if len(self.banks) == 1 else "cleaned")
        cleaning = Cleaning(self.banks, out)
        cleaning.check([])
        cleaning.write((self._places[self.keys[id_]] for id_ in outcome.removed), outcome.removed)
        return out


def pasted_questions(text: str, folder: Path) -> list[Question]:
    """As a text bank is read, with or without a number. What fits no format is one stem."""
    path = folder / "new.txt"
    for attempt in (text, f"1. {text}"):
        path.write_text(attempt, encoding="utf-8-sig")
        try:
            (bank,) = gather_banks(path, None)
        except ComarkerError:
            continue
        if not bank.problems:
            return bank.questions
    return [Question(f"{path.name}:1", text)]
