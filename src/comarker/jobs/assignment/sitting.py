"""A class that is kept in memory while a teacher marks it, so that each mark rescores it at once."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from comarker.errors import ComarkerError
from comarker.essays.feedback.comments import Feedback, give_feedback
from comarker.essays.scoring.methods import GaussianProcess, Opinion, Refitting
from comarker.essays.scoring.saved import SavedScorer
from comarker.essays.scoring.scorer import Scorer
from comarker.formats.essays.marksheet import short_hash
from comarker.jobs.assignment.inputs import EssayOptions, read_class
from comarker.jobs.assignment.mark_sheet import MarkSheet
from comarker.jobs.assignment.methods import choose_method, given_scale
from comarker.jobs.assignment.results import Marking, class_results, mark
from comarker.records import Essay, Result
from comarker.reports.students import Student, students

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
        self.class_, self.scale = read_class(essays, options), given_scale(options.scale)
        self.rows = {essay.id: row for row, essay in enumerate(self.class_.essays)}
        marks = len(self._carried(history).marks)
        method, self.encoder = choose_method("auto", self.class_, options, marks)
        self.method = Refitting(method) if isinstance(method, GaussianProcess) else method
        self.screened = self.class_.screen(self.encoder)
        self.scored = lru_cache(2 * LAST_MARKS + 2)(self._scored)
        self.scored(history)

    def _carried(self, history: History) -> MarkSheet:
        carried = MarkSheet(self.class_.essays, self.scale)
        for given in {given.essay: given for given in history}.values():
            if given.mark and given.essay in self.rows:
                carried.add_marks({given.essay: given.mark})
                if given.text_hash != short_hash(self.class_.essays[self.rows[given.essay]].text):
                    carried.marked_hashes[given.essay] = given.text_hash
        return carried

    def _scored(self, history: History) -> tuple[list[Result], Opinion]:
        return class_results(self.class_, self.screened, self._carried(history), self.method)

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
        carried = self._carried(history)
        return mark(self.class_, self.screened, carried, self.method, self.encoder, with_feedback)[0]

    def advice(self) -> Mapping[str, Feedback]:
        """The part of everyone's feedback that no mark changes. It proofreads the class, which is slow."""
        class_, results = self.class_, self.scored(())[0]
        return give_feedback(class_.essays, self.screened, results, class_.language, self.encoder, None)

    def explained(self, id_: str, history: History, advice: Mapping[str, Feedback]) -> Student:
        """One student as the report shows them. Only the marked essays are needed to explain an estimate."""
        results, opinion = self.scored(history)
        rows = [row for row, result in enumerate(results) if result.mark is not None or result.id == id_]
        essays, own = [self.class_.essays[row] for row in rows], [results[row] for row in rows]
        screened = [self.screened[row] for row in rows]
        why = give_feedback(essays, screened, own, self.class_.language, self.encoder, opinion.scorer)[id_]
        feedback = {id_: replace(advice[id_], effects=why.effects, most_like=why.most_like)}
        return students(essays, own, feedback, self.scale)[rows.index(self.rows[id_])]

    def save_scorer(self, history: History, path: Path) -> None:
        scorer, encoder = self.scored(history)[1].scorer, self.encoder
        if not isinstance(scorer, Scorer) or not scorer.marks_:
            raise ComarkerError("There is no mark to train on yet. Mark some essays first.")
        named = (encoder.name, encoder.fingerprint) if encoder else (None, None)
        SavedScorer({"": scorer}, {}, self.class_.language, *named).save(path)
