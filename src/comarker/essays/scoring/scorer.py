"""The default scorer: one Gaussian process for no marks, twenty, or thousands."""

from collections.abc import Iterator
from itertools import chain

import numpy as np

from comarker.essays.scoring import gp
from comarker.essays.scoring.estimates import Closeness, Estimates, margins
from comarker.essays.scoring.features import Measures
from comarker.essays.scoring.kernels import BLOCK, Frame, Points, kernels_between, kernels_with_self
from comarker.essays.scoring.low_rank import LowRank
from comarker.essays.scoring.placed import Placed
from comarker.essays.scoring.prior import Prior
from comarker.records import Scale

REFERENCE_MARK, REFERENCE_SD = 0.95, 0.15
"""A model essay counts as a loose mark near the top of the scale."""

# These were set with `benchmarks.few_marks --development`.
SLIP_DEVIATIONS = 3.0
MIN_MARKS_FOR_SLIPS = 5
MAX_STRETCH = 1.5
MAX_SLIP_SHARE = 0.1
MAX_MARKS_HIDING_A_SLIP = 100

MAX_CANDIDATES = 1000
MAX_SUPPORT = 3000
"""With more marks than this, the fit is of this rank. `benchmarks.many_marks` measures the loss."""

_Learnt = tuple[np.ndarray, np.ndarray, np.ndarray]
"""Which of the marks and model essays a fit learnt from, their leave-one-out misses, and those misses' variances."""


class Scorer:
    """Fit it to a whole class, with NaN for the essays that have no mark.

    After `fit`, `slips_` says which marks were too far from what the others predict to be learnt from,
    and `estimates_` covers the class. A marked essay's estimate there is made without its own mark.
    """

    def __init__(self, scale: Scale, prior: Prior, max_support: int = MAX_SUPPORT) -> None:
        self.scale, self.prior, self.max_support = scale, prior, max_support

    def fit(self, essays: Measures, marks: np.ndarray, references: Measures | None = None) -> "Scorer":
        qualities = self.prior.qualities(essays)
        self.frame_ = essays.frame if isinstance(essays, Placed) else Frame.of(essays, qualities)
        self.level_ = self.prior.class_level(qualities)
        marked = np.flatnonzero(~np.isnan(marks))
        self.marks_ = len(marked)
        form = self._fit_exact if len(marked) <= self.max_support else self._fit_low_rank
        kept, misses, doubts = form(essays, marked, marks[marked], references or essays[:0])
        learnt = marked[kept[kept < len(marked)]]
        self.slips_ = np.isin(np.arange(len(essays)), np.setdiff1d(marked, learnt))

        mean, variance = np.empty(len(essays)), np.empty(len(essays))
        others = np.delete(np.arange(len(essays)), learnt)
        mean[others], variance[others] = self._regress(essays[others])
        mean[learnt] = self._share(marks[learnt]) - misses[: len(learnt)]
        variance[learnt] = doubts[: len(learnt)] - self._rounding_variance()
        self._fit_stretch(mean, variance, self.prior.uniformity(qualities))

        # A set-aside mark may be a slip or a real miss. It counts as a miss of the size that sets one aside.
        values = self._stretched(mean)[marked]
        reach = SLIP_DEVIATIONS * np.sqrt(variance[marked] + self._rounding_variance()) * self.scale.span
        counted = np.where(
            self.slips_[marked], np.clip(marks[marked], values - reach, values + reach), marks[marked]
        )
        self.closeness_ = Closeness.of(counted, values, self.scale)
        self.estimates_ = self._estimates(mean, variance)
        return self

    @property
    def calibrated(self) -> bool:
        return self.closeness_ is not None and self.closeness_.calibrated

    def predict(self, essays: Measures) -> Estimates:
        return self._estimates(*self._regress(essays))

    def choose(self, essays: Measures, count: int) -> list[int]:
        """Essays to mark, best first: one from each of `count` bands of estimate, weakest to strongest.

        Each in turn is the one, from the bands that are left, whose mark tells most about the others.
        """
        points = self._place(essays[:MAX_CANDIDATES])
        hyper = self.posterior_.hyper
        cross = hyper.covariance(kernels_between(points, self.support_))
        mean = hyper.spread * points.qualities @ self.prior.mix + cross @ self.posterior_.alpha
        if not self.prior.informed and not len(self.support_):
            mean = points.surface[:, 0]  # with no view on quality, take essays of every length
        bands = np.argsort(np.argsort(mean, kind="stable")) * min(count, len(points)) // max(len(points), 1)
        explained = self.posterior_.explained(cross)
        covariance = hyper.covariance(kernels_between(points, points)) - explained.T @ explained
        noise = hyper.spread**2 * hyper.noise + self._rounding_variance()
        chosen: list[int] = []
        for _ in range(min(count, len(points))):
            own = np.diag(covariance)
            gain = ((covariance**2).sum(axis=0) - own**2) / (own + noise)
            gain[np.isin(bands, bands[chosen])] = -np.inf
            best = int(np.argmax(gain))
            covariance = covariance - np.outer(covariance[best], covariance[best]) / (own[best] + noise)
            chosen.append(best)
        return chosen

    def _share(self, marks: np.ndarray) -> np.ndarray:
        return (marks - self.scale.low) / self.scale.span

    def _rounding_variance(self) -> float:
        return (self.scale.step / self.scale.span) ** 2 / 12

    def _place(self, essays: Measures) -> Points:
        if isinstance(essays, Placed) and essays.frame is self.frame_:
            return essays.points
        return self.frame_.place(essays, self.prior.qualities(essays))

    def _targets(self, marks: np.ndarray, references: int) -> tuple[np.ndarray, np.ndarray]:
        """The marks and then the model essays', less the level, and the variance that each is known to have."""
        shares = np.append(self._share(marks), np.full(references, REFERENCE_MARK))
        return shares - self.level_, np.repeat(
            [self._rounding_variance(), REFERENCE_SD**2], [len(marks), references]
        )

    def _observe(
        self, marked: Measures, marks: np.ndarray, references: Measures
    ) -> tuple[Points, gp.Observations]:
        points = self._place(marked).followed_by(self._place(references))
        targets, known = self._targets(marks, len(references))
        trend = points.qualities @ self.prior.mix
        return points, gp.Observations(targets, trend, known, kernels_between(points, points))

    def _fit_exact(
        self, essays: Measures, rows: np.ndarray, marks: np.ndarray, references: Measures
    ) -> _Learnt:
        points, seen = self._observe(essays[rows], marks, references)
        kept, self.posterior_ = self._fit_without_slips(seen, len(rows))
        self.support_ = points[kept]
        return kept, *self.posterior_.leave_one_out()

    def _fit_low_rank(
        self, essays: Measures, rows: np.ndarray, marks: np.ndarray, references: Measures
    ) -> _Learnt:
        tuned_on, chosen = (gp.evenly(len(rows), most) for most in (gp.MAX_TUNING_MARKS, self.max_support))
        hyper = gp.tune(
            self._observe(essays[rows[tuned_on]], marks[tuned_on], essays[:0])[1], self.prior.usual
        )
        support = self.support_ = self._place(essays[rows[chosen]]).followed_by(self._place(references))
        targets, known = self._targets(marks, len(references))
        qualities = np.vstack([self.prior.qualities(essays)[rows], self.prior.qualities(references)])
        trend = self.frame_.place_qualities(qualities) @ self.prior.mix
        parts = chain(
            (essays[rows[start : start + BLOCK]] for start in range(0, len(rows), BLOCK)), [references]
        )
        blocks = ((kernels_between(p, support), kernels_with_self(p)) for p in map(self._place, parts))
        process = LowRank.of(
            hyper, kernels_between(support, support), blocks, targets - hyper.spread * trend, known
        )
        every = np.arange(len(targets))
        kept = every[self._slippage(*process.fit(every)[1:]) * (every < len(rows)) <= 1]
        self.posterior_, misses, doubts = process.fit(kept)
        return kept, misses, doubts

    def _slippage(self, misses: np.ndarray, variances: np.ndarray) -> np.ndarray:
        """Each mark's miss, over the miss that makes a slip. One step never does."""
        limit = np.maximum(SLIP_DEVIATIONS * np.sqrt(variances), 1.5 * self.scale.step / self.scale.span)
        return np.abs(misses) / limit

    def _fit_without_slips(self, seen: gp.Observations, marks: int) -> tuple[np.ndarray, gp.Posterior]:
        """The rows of `seen` that are learnt from, and the fit to them. The first `marks` rows are marks."""

        def far_off(fit: gp.Posterior) -> np.ndarray:
            return self._slippage(*fit.leave_one_out()) * (kept < marks)

        kept = np.arange(len(seen.marks))
        fit = gp.Posterior.given(seen, gp.tune(seen, self.prior.usual))
        if marks > MAX_MARKS_HIDING_A_SLIP:
            kept = kept[far_off(fit) <= 1]
            return kept, gp.Posterior.given(seen[kept], fit.hyper)
        # Among few marks, a slip inflates the fitted noise and hides. Tune without the worst, then judge it.
        while (kept < marks).sum() >= max(MIN_MARKS_FOR_SLIPS, marks * (1 - MAX_SLIP_SHARE)):
            worst = np.argmax(far_off(fit))
            others = np.delete(kept, worst)
            hyper = gp.tune(seen[others], self.prior.usual)
            if far_off(gp.Posterior.given(seen[kept], hyper))[worst] <= 1:
                break
            kept, fit = others, gp.Posterior.given(seen[others], hyper)
        return kept, fit

    def _regress(self, essays: Measures) -> tuple[np.ndarray, np.ndarray]:
        def chunks() -> Iterator[tuple[np.ndarray, np.ndarray]]:
            for start in range(0, max(len(essays), 1), BLOCK):
                points = self._place(essays[start : start + BLOCK])
                cross, own = kernels_between(points, self.support_), kernels_with_self(points)
                yield self.posterior_.predict(points.qualities @ self.prior.mix, cross, own)

        mean, variance = map(np.concatenate, zip(*chunks(), strict=True))
        if not len(self.support_):
            # The usual weights are generous, so that marks can move the fit. On a task that it has not
            # seen, the prior alone explains about half of the variance within a class.
            variance = np.minimum(variance, gp.LEVEL_SD**2 + self.prior.usual.spread**2 / 2)
        return mean + self.level_, variance

    def _fit_stretch(self, mean: np.ndarray, variance: np.ndarray, uniformity: float) -> None:
        """Regression shrinks to the mean. Give the estimates the spread that the marks should have.

        That spread is the model's own, not the marked essays', which may have been chosen for their range.
        With no marks there is none to match, and small differences in a uniform class are half noise.
        """
        self.centre_ = float(mean.mean())
        wanted = np.sqrt(1 + variance.mean() / max(mean.var(), 1e-12))
        self.stretch_ = float(min(wanted, MAX_STRETCH)) if self.marks_ else 1 - uniformity / 2

    def _stretched(self, mean: np.ndarray) -> np.ndarray:
        share = self.centre_ + self.stretch_ * (mean - self.centre_)
        return self.scale.low + self.scale.span * np.clip(share, 0, 1)

    def _estimates(self, mean: np.ndarray, variance: np.ndarray) -> Estimates:
        values = self._stretched(mean)
        moved = self._share(values) - np.clip(mean, 0, 1)
        sd = np.sqrt(variance + moved**2) * self.scale.span
        return Estimates(values, margins(sd, len(self.support_), self.calibrated, self.scale))
