"""Scoring marked essays as if they were unmarked."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from comarker.essays.scoring.estimates import Estimates
from comarker.essays.scoring.features import Measures
from comarker.essays.scoring.prior import Prior
from comarker.essays.scoring.scorer import Scorer
from comarker.records import Scale
from comarker.runtime.progress import tracked

FOLDS = 5
CURVE_MARKS = (10, 20, 50, 100, 200, 500, 1000, 2000)


@dataclass(frozen=True)
class Validation:
    """Essays are in an order that only their text decides. As in a real run, the scorer sees every text."""

    scale: Scale
    prior: Prior
    essays: Measures
    marks: np.ndarray
    """NaN where there is none."""
    sound: np.ndarray
    """False for a withheld essay, which teaches nothing but is still estimated and counted."""
    references: Measures

    @cached_property
    def marked(self) -> np.ndarray:
        return np.flatnonzero(~np.isnan(self.marks))

    def held_out(self, limit: int | None = None) -> Estimates:
        """For each marked essay, the estimate from the other folds' marks, or from `limit` of them at random."""
        folds, random = np.arange(len(self.marked)) % FOLDS, np.random.default_rng(0)
        values, margins = np.empty((2, len(self.marked)))
        for fold in tracked(range(FOLDS), f"Validating with {limit or 'all'} marks", FOLDS):
            known = random.permutation(self.marked[folds != fold])[:limit]
            marks = np.full(len(self.marks), np.nan)
            marks[known] = self.marks[known]
            scorer = Scorer(self.scale, self.prior).fit(
                self.essays[np.flatnonzero(self.sound)], marks[self.sound], self.references
            )
            estimates = scorer.predict(self.essays[self.marked[folds == fold]])
            values[folds == fold], margins[folds == fold] = estimates.values, estimates.margins
        return Estimates(values, margins)

    @property
    def marks_per_fold(self) -> int:
        return len(self.marked) * (FOLDS - 1) // FOLDS

    def learning_curve(self) -> Iterator[tuple[int, Estimates]]:
        return ((size, self.held_out(size)) for size in CURVE_MARKS if size < 0.8 * self.marks_per_fold)
