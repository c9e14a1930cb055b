"""Scoring marked essays as if they were unmarked, with any method."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np

from comarker.essays.scoring.estimates import Estimates
from comarker.essays.scoring.features import Texts
from comarker.essays.scoring.methods import Method
from comarker.runtime.progress import tracked
from comarker.wording import Message

FOLDS = 5
CURVE_MARKS = (10, 20, 50, 100, 200, 500, 1000, 2000)


@dataclass(frozen=True)
class CrossValidation:
    """As in a real run, the method sees every sound text. A withheld essay teaches nothing, but is counted."""

    new_method: Callable[[], Method]
    essays: Texts
    sound: Texts
    """The first of `essays`, which are not withheld."""
    rows: np.ndarray
    """Of the marked essays, in an order that only their text decides."""
    marks: np.ndarray

    def held_out(self, limit: int | None = None) -> Estimates:
        """For each mark, the estimate from the other folds' marks, or from `limit` of them at random."""
        folds, random = np.arange(len(self.rows)) % FOLDS, np.random.default_rng(0)
        values, margins = np.empty((2, len(self.rows)))
        step = Message("Validating with {count:,} marks", count=limit or self.marks_per_fold)
        for fold in tracked(range(FOLDS), step, FOLDS):
            known = random.permutation(np.flatnonzero(folds != fold))[:limit]
            marks = np.full(len(self.essays), np.nan)
            marks[self.rows[known]] = self.marks[known]
            method = self.new_method().fit(self.sound, marks[: len(self.sound)])
            wanted = folds == fold
            if method.estimates_:  # the fit has already estimated the sound essays
                done = wanted & (self.rows < len(self.sound))
                estimates, wanted = method.estimates_[self.rows[done]], wanted & ~done
                values[done], margins[done] = estimates.values, estimates.margins
            if wanted.any():
                estimates = method.predict(self.essays.part(self.rows[wanted]))
                values[wanted], margins[wanted] = estimates.values, estimates.margins
        return Estimates(values, margins)

    @property
    def marks_per_fold(self) -> int:
        return len(self.rows) * (FOLDS - 1) // FOLDS

    def learning_curve(self) -> Iterator[tuple[int, Estimates]]:
        least = 2 * self.new_method().min_marks  # some of those drawn may be withheld
        return ((n, self.held_out(n)) for n in CURVE_MARKS if least <= n < 0.8 * self.marks_per_fold)
