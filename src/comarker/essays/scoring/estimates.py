"""What any scoring method returns."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from comarker.records import Scale

MIN_CALIBRATION_MARKS = 10
COVERAGE = 0.9
FAR_MARGINS = 1.8
"""About three standard deviations."""
PROVISIONAL_MIN_SD = 0.1
"""As a share of the scale. A few marks that happen to agree must not make a guess look certain."""


def _student(freedom: int) -> float:
    """Half the width of the interval, in standard deviations."""
    from scipy.special import stdtrit  # `scipy.stats` takes half a second to import

    return float(stdtrit(freedom, (1 + COVERAGE) / 2))


@dataclass(frozen=True)
class Estimates:
    """In the scale's units, one for each essay."""

    values: np.ndarray
    margins: np.ndarray
    """Half the width of the 90% interval."""
    unwidened: np.ndarray | None = None
    """The regression's own means, where `values` were spread out from them."""

    @property
    def expected(self) -> np.ndarray:
        """The mark that each essay would get on average, which is what a marker's own should be near."""
        return self.values if self.unwidened is None else self.unwidened

    @classmethod
    def joined(cls, parts: Sequence["Estimates"]) -> "Estimates":
        names = ("values", "margins", "expected")
        return cls(*(np.hstack([[], *(getattr(part, name) for part in parts)]) for name in names))

    def __getitem__(self, rows: np.ndarray | slice) -> "Estimates":
        return Estimates(self.values[rows], self.margins[rows], self.expected[rows])


@dataclass(frozen=True)
class Closeness:
    """How far scores fall from the teacher's marks on average, each predicted without its own mark."""

    marks: int
    error: float
    error_low: float
    error_high: float
    beats_mean: bool

    @property
    def calibrated(self) -> bool:
        return self.marks >= MIN_CALIBRATION_MARKS and self.beats_mean

    @classmethod
    def of(cls, marks: np.ndarray, held_out: np.ndarray, scale: Scale) -> "Closeness | None":
        count = len(marks)
        if count < MIN_CALIBRATION_MARKS:
            return None
        errors = np.abs(marks - [scale.nearest(value) for value in held_out])
        # One more miss of one step: a short run of exact hits is no promise of being always right.
        errors = np.append(errors, max(scale.step, errors.mean()))
        doubt = _student(count) * errors.std(ddof=1) / math.sqrt(count)
        from_mean = (marks - marks.mean()) * count / (count - 1)
        beats_mean = bool(np.ptp(marks) > 0 and np.sum((marks - held_out) ** 2) < np.sum(from_mean**2))
        error = float(errors.mean())
        return cls(count, error, max(0, error - doubt), error + doubt, beats_mean)


def margins(sd: np.ndarray, marks: int, calibrated: bool, scale: Scale) -> np.ndarray:
    """Student's t, because the spread is itself estimated; the prior counts as a few marks."""
    floor = 0 if calibrated else PROVISIONAL_MIN_SD * scale.span
    return _student(marks + 8) * np.maximum(sd, floor)


def too_far(marks: np.ndarray, estimates: Estimates, scale: Scale) -> np.ndarray:
    """Marks well outside their intervals. One step is never too far, however narrow the interval."""
    return np.abs(marks - estimates.values) > np.maximum(FAR_MARGINS * estimates.margins, 1.5 * scale.step)


def evenly_ranked(estimates: Estimates, rows: np.ndarray, count: int) -> np.ndarray:
    """So many of the rows, at even steps from the weakest to the strongest."""
    ranked = rows[np.argsort(estimates.values[rows], kind="stable")]
    return ranked[np.linspace(0, len(ranked) - 1, count).round().astype(int)]
