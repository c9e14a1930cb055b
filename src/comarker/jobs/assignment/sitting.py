"""A class that is kept in memory while a teacher marks it, so that each mark rescores it at once."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from comarker.errors import ComarkerError
from comarker.essays.feedback.comments import Feedback
from comarker.formats.essays.marksheet import short_hash
from comarker.jobs.assignment import Assignment, Marking, Marks, Settings
from comarker.jobs.assignment.inputs import EssayOptions
from comarker.jobs.assignment.mark_sheet import MarkSheet
from comarker.jobs.assignment.options import parsed_scale
from comarker.jobs.read import paths, read_text
from comarker.records import Essay, Result, Rubric
from comarker.reports.students import Student
from comarker.runtime.executor import Executor

LAST_MARKS = 5


class Given(NamedTuple):
    """A mark that was given, or with an empty `mark`, taken back."""

    essay: str
    mark: str
    text_hash: str
    """Of the text that the teacher saw."""


History = tuple[Given, ...]
"""Oldest first."""


@dataclass(frozen=True)
class Movement:
    """What the last marks did to the essays that have none."""

    marks: int
    distance: float
    """The mean change in an estimate."""
    changed: int
    others: int


class Sitting:
    def __init__(self, essays: Sequence[Essay], options: EssayOptions, history: History) -> None:
        texts = [read_text(path) for path in paths(options.references)]
        self.scale = parsed_scale(options.scale)
        settings = Settings(options.prompt or "", texts, fast=options.fast)
        self.class_ = Assignment(essays, Rubric.of(self.scale), settings, Executor(), True)
        self.rows = {essay.id: row for row, essay in enumerate(self.class_.essays)}
        self.scored(history)

    def _marks(self, history: History) -> Marks:
        last = [g for g in {g.essay: g for g in history}.values() if g.mark and g.essay in self.rows]
        sheet = MarkSheet(self.class_.essays, self.scale)
        sheet.add_marks({g.essay: g.mark for g in last})
        changed = {
            g.essay: g.text_hash
            for g in last
            if g.text_hash != short_hash(self.class_.essays[self.rows[g.essay]].text)
        }
        return Marks({"mark": sheet.marks}, changed=changed)

    def scored(self, history: History) -> tuple[list[Result], Marking]:
        marking = self.marking(history)
        return marking.results, marking

    def movement(self, history: History) -> Movement | None:
        count = min(LAST_MARKS, len(history))
        try:
            earlier, _ = self.scored(history[: len(history) - count])
        except ComarkerError:  # one of those marks was on a scale that has since been changed
            return None
        moves = [
            (abs(now.estimate - then.estimate), now.score != then.score)
            for then, now in zip(earlier, self.scored(history)[0], strict=True)
            if now.mark is None and now.score is not None
            if now.estimate is not None and then.estimate is not None
        ]
        if not (count and moves):
            return None
        distance, changed = map(sum, zip(*moves, strict=True))
        return Movement(count, distance / len(moves), changed, len(moves))

    def marking(self, history: History, with_feedback: bool = False) -> Marking:
        return self.class_.score(self._marks(history), with_feedback)

    def advice(self) -> Mapping[str, Feedback]:
        return self.class_.comments

    def explained(self, id_: str, history: History, advice: Mapping[str, Feedback]) -> Student:
        return self.class_.score(self._marks(history), [id_]).students[self.rows[id_]]

    def save_scorer(self, history: History, path: Path) -> None:
        self.class_.trained(self._marks(history)).save(path)
