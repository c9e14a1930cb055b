"""From the regression's means to the scale. Regression shrinks to the mean, and a teacher's marks do not.

A line gives the means the spread that marks should have. On a coarse or lopsided scale, each step is then moved towards
where it would give that mark the share of the essays that the teacher gives it.
"""

from dataclasses import dataclass

import numpy as np

from comarker.records import Scale

# These were set with `benchmarks.steps --development --fast`.
MAX_WIDENING = 2
COARSE_FROM, COARSE_BY = 0.6, 0.6
"""A step is coarse from this many standard deviations of the marks, and wholly so after this many more."""
UNEXPLAINED_FROM, UNEXPLAINED_BY = 0.4, 0.2
"""Likewise for the share of the marks' variance that is unexplained. Below it, the line places the steps better."""
PRIOR_MARKS = 10
MAX_STEEPNESS = 5


@dataclass(frozen=True)
class StepMap:
    """A rising line through these points, from a mean to a share of the scale."""

    means: np.ndarray
    shares: np.ndarray

    def __call__(self, means: np.ndarray) -> np.ndarray:
        return np.interp(means, self.means, self.shares)

    @property
    def slope(self) -> float:
        """From end to end."""
        return float(1 / np.ptp(self.means))

    @classmethod
    def line(cls, centre: float, widening: float) -> "StepMap":
        shares = np.array([0.0, 1.0])
        return cls(centre + (shares - centre) / widening, shares)

    @classmethod
    def matching(cls, centre: float, spread: float, doubt: float) -> "StepMap":
        """From the variance of the means, and the variance of a mark about its mean."""
        return cls.line(centre, min(np.sqrt(1 + doubt / max(spread, 1e-12)), MAX_WIDENING))

    @classmethod
    def learnt(cls, means: np.ndarray, doubts: np.ndarray, marks: np.ndarray, scale: Scale) -> "StepMap":
        """From the marked essays alone, each predicted without its mark, so that no unmarked classmate moves it.

        The essays may have been chosen for their range. That widens their means and their marks alike.
        """
        from scipy.special import ndtr, ndtri

        count, centre, step = len(marks), float(marks.mean()), scale.step / scale.span
        spread = float(
            (means + (marks - centre) / (count - 1)).var()
        )  # leaving a mark out also moves the level
        line, sd = cls.matching(centre, spread, float(doubts.mean())), np.sqrt(spread + doubts.mean())
        coarseness = np.clip((step / sd - COARSE_FROM) / COARSE_BY, 0, 1)
        weight = coarseness * np.clip((doubts.mean() / sd**2 - UNEXPLAINED_FROM) / UNEXPLAINED_BY, 0, 1)
        if not weight:
            return line
        edges = np.arange(step / 2, 1, step)
        below = (marks[:, None] < edges).sum(axis=0) + PRIOR_MARKS * ndtr((edges - centre) / sd)
        width = max(np.sqrt(spread), sd / MAX_STEEPNESS)
        ranked = centre + width * ndtri(np.clip(below / (count + PRIOR_MARKS), 1e-3, 1 - 1e-3))
        on_line = np.interp(edges, line.shares, line.means)
        cuts = np.maximum.accumulate(on_line + weight * (ranked - on_line)) + 1e-6 * np.arange(len(edges))
        half = step / 2 * (line.means[1] - line.means[0])
        return cls(np.hstack([cuts[0] - half, cuts, cuts[-1] + half]), np.hstack([0, edges, 1]))
