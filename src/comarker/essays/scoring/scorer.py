"""The default scorer: one Gaussian process for no marks, twenty, or thousands."""

from collections.abc import Iterable
from itertools import chain
from typing import Self

import numpy as np

from comarker.essays.scoring import gp
from comarker.essays.scoring.estimates import Closeness, Estimates, margins
from comarker.essays.scoring.features import Features, Texts
from comarker.essays.scoring.kernels import (
    BLOCK,
    ScaledClass,
    ScaledFeatures,
    kernels_between,
    kernels_with_self,
)
from comarker.essays.scoring.low_rank import LowRank
from comarker.essays.scoring.prior import Prior
from comarker.records import Scale
from comarker.text.languages import Language
from comarker.text.ngrams import character_ngrams

REFERENCE_MARK, REFERENCE_SD = 0.95, 0.15
"""A model essay counts as a loose mark near the top of the scale."""

# These were set with `benchmarks.few_marks --development`.
OUTLIER_DEVIATIONS = 3.0
MIN_MARKS_FOR_OUTLIERS = 5
MAX_WIDENING = 1.5
MAX_OUTLIER_SHARE = 0.1
MAX_MARKS_HIDING_AN_OUTLIER = 100

MAX_CANDIDATES = 1000
MAX_SUPPORT = 3000
"""With more marks than this, the fit is of this rank. `benchmarks.many_marks` measures the loss."""

_Learnt = tuple[np.ndarray, np.ndarray, np.ndarray]
"""Which of the marks and model essays a fit learnt from, their leave-one-out misses, and those misses' variances."""


class GpScorer:
    """Fit it to a whole class, with NaN for the essays that have no mark."""

    min_marks, reads_features = 0, True

    def __init__(
        self, scale: Scale, prior: Prior, references: Texts | None = None, max_support: int = MAX_SUPPORT
    ) -> None:
        self.scale, self.prior, self.references, self.max_support = scale, prior, references, max_support

    def __getstate__(self) -> dict[str, object]:
        """A worker only predicts, which needs no model essay."""
        return vars(self) | {"references": None}

    def fit(self, essays: Texts, marks: np.ndarray) -> Self:
        scaled = ScaledClass.of(essays, self.prior)
        self.scaler_, self.level_ = scaled.scaler, self.prior.class_level(scaled.qualities)
        marked = np.flatnonzero(~np.isnan(marks))
        references = self.transform(self.references.features if self.references else essays.features[:0])
        form = self._fit_exact if len(marked) <= self.max_support else self._fit_low_rank
        kept, misses, doubts = form(scaled, marked, marks[marked], references)
        learnt = marked[kept[kept < len(marked)]]
        self.outliers_ = np.isin(np.arange(len(essays)), np.setdiff1d(marked, learnt))

        mean, variance = np.empty(len(essays)), np.empty(len(essays))
        others = np.delete(np.arange(len(essays)), learnt)
        mean[others], variance[others] = self._regress(scaled.blocks(others))
        mean[learnt] = self._share(marks[learnt]) - misses[: len(learnt)]
        variance[learnt] = doubts[: len(learnt)] - self._rounding_variance()
        self._match_variance(mean, variance, len(marked), self.prior.uniformity(scaled.qualities))

        # An outlier may be a typing slip or a real miss. It counts as a miss of the size that sets one aside.
        values = self._widened(mean)[marked]
        reach = OUTLIER_DEVIATIONS * np.sqrt(variance[marked] + self._rounding_variance()) * self.scale.span
        counted = np.where(
            self.outliers_[marked], np.clip(marks[marked], values - reach, values + reach), marks[marked]
        )
        self.closeness_ = Closeness.of(counted, values, self.scale)
        self.estimates_ = self._estimates(mean, variance) if self.prior.informed or len(marked) else None
        return self

    @property
    def calibrated(self) -> bool:
        return self.closeness_ is not None and self.closeness_.calibrated

    def knows(self, word: str, language: Language) -> bool:
        """Whether several essays of the fit used the word, as far as its runs of characters show."""
        return bool(self.scaler_.common_ngrams[character_ngrams([word], language.ngram_sizes).indices].all())

    def transform(self, essays: Features) -> ScaledFeatures:
        return self.scaler_.transform(essays, self.prior.qualities(essays))

    def predict(self, essays: Texts) -> Estimates:
        starts = range(0, max(len(essays), 1), BLOCK)
        return self._estimates(*self._regress(self.transform(essays.features[s : s + BLOCK]) for s in starts))

    def choose(self, essays: Texts, rows: np.ndarray, count: int) -> np.ndarray:
        """One essay from each of `count` bands of estimate, weakest to strongest.

        Each in turn is the one, from the bands that are left, whose mark tells most about the others.
        """
        points = ScaledClass.of(essays, self.prior)[rows[:MAX_CANDIDATES]]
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
        return rows[chosen]

    def _share(self, marks: np.ndarray) -> np.ndarray:
        return (marks - self.scale.low) / self.scale.span

    def _rounding_variance(self) -> float:
        return (self.scale.step / self.scale.span) ** 2 / 12

    def _targets(self, marks: np.ndarray, references: int) -> tuple[np.ndarray, np.ndarray]:
        """The marks and then the model essays', less the level, and the variance that each is known to have."""
        shares = np.append(self._share(marks), np.full(references, REFERENCE_MARK))
        return shares - self.level_, np.repeat(
            [self._rounding_variance(), REFERENCE_SD**2], [len(marks), references]
        )

    def _observe(
        self, marked: ScaledFeatures, marks: np.ndarray, references: ScaledFeatures
    ) -> tuple[ScaledFeatures, gp.Observations]:
        points = marked.followed_by(references)
        targets, known = self._targets(marks, len(references))
        trend = points.qualities @ self.prior.mix
        return points, gp.Observations(targets, trend, known, kernels_between(points, points))

    def _fit_exact(
        self, essays: ScaledClass, rows: np.ndarray, marks: np.ndarray, references: ScaledFeatures
    ) -> _Learnt:
        points, seen = self._observe(essays[rows], marks, references)
        kept, self.posterior_ = self._fit_without_outliers(seen, len(rows))
        self.support_ = points[kept]
        return kept, *self.posterior_.leave_one_out()

    def _fit_low_rank(
        self, essays: ScaledClass, rows: np.ndarray, marks: np.ndarray, references: ScaledFeatures
    ) -> _Learnt:
        tuned_on, chosen = (gp.evenly(len(rows), most) for most in (gp.MAX_TUNING_MARKS, self.max_support))
        hyper = gp.tune(
            self._observe(essays[rows[tuned_on]], marks[tuned_on], references[:0])[1], self.prior.usual
        )
        support = self.support_ = essays[rows[chosen]].followed_by(references)
        targets, known = self._targets(marks, len(references))
        qualities = np.vstack(
            [self.scaler_.transform_qualities(essays.qualities[rows]), references.qualities]
        )
        trend = qualities @ self.prior.mix
        parts = chain(essays.blocks(rows), [references])
        blocks = ((kernels_between(part, support), kernels_with_self(part)) for part in parts)
        process = LowRank.of(
            hyper, kernels_between(support, support), blocks, targets - hyper.spread * trend, known
        )
        every = np.arange(len(targets))
        kept = every[self._outlyingness(*process.fit(every)[1:]) * (every < len(rows)) <= 1]
        self.posterior_, misses, doubts = process.fit(kept)
        return kept, misses, doubts

    def _outlyingness(self, misses: np.ndarray, variances: np.ndarray) -> np.ndarray:
        """Each mark's miss, over the miss that makes an outlier. One step never does."""
        limit = np.maximum(OUTLIER_DEVIATIONS * np.sqrt(variances), 1.5 * self.scale.step / self.scale.span)
        return np.abs(misses) / limit

    def _fit_without_outliers(self, seen: gp.Observations, marks: int) -> tuple[np.ndarray, gp.Posterior]:
        """The rows of `seen` that are learnt from, and the fit to them. The first `marks` rows are marks."""

        def far_off(fit: gp.Posterior) -> np.ndarray:
            return self._outlyingness(*fit.leave_one_out()) * (kept < marks)

        kept = np.arange(len(seen.marks))
        fit = gp.Posterior.given(seen, gp.tune(seen, self.prior.usual))
        if marks > MAX_MARKS_HIDING_AN_OUTLIER:
            kept = kept[far_off(fit) <= 1]
            return kept, gp.Posterior.given(seen[kept], fit.hyper)
        # Among few marks, an outlier inflates the fitted noise and hides. Tune without the worst, then judge it.
        while (kept < marks).sum() >= max(MIN_MARKS_FOR_OUTLIERS, marks * (1 - MAX_OUTLIER_SHARE)):
            worst = np.argmax(far_off(fit))
            others = np.delete(kept, worst)
            hyper = gp.tune(seen[others], self.prior.usual)
            if far_off(gp.Posterior.given(seen[kept], hyper))[worst] <= 1:
                break
            kept, fit = others, gp.Posterior.given(seen[others], hyper)
        return kept, fit

    def _regress(self, blocks: Iterable[ScaledFeatures]) -> tuple[np.ndarray, np.ndarray]:
        def regressed(points: ScaledFeatures) -> tuple[np.ndarray, np.ndarray]:
            cross, diagonal = kernels_between(points, self.support_), kernels_with_self(points)
            return self.posterior_.predict(points.qualities @ self.prior.mix, cross, diagonal)

        mean, variance = map(np.concatenate, zip(*map(regressed, blocks), strict=True))
        if not len(self.support_):
            # The usual weights are generous, so that marks can move the fit. On a task that it has not
            # seen, the prior alone explains about half of the variance within a class.
            variance = np.minimum(variance, gp.LEVEL_SD**2 + self.prior.usual.spread**2 / 2)
        return mean + self.level_, variance

    def _match_variance(self, mean: np.ndarray, variance: np.ndarray, marks: int, uniformity: float) -> None:
        """Regression shrinks to the mean. Give the estimates the spread that the marks should have.

        That spread is the model's own, not the marked essays', which may have been chosen for their range.
        With no marks there is none to match, and small differences in a uniform class are half noise.
        """
        self.centre_ = float(mean.mean())
        wanted = np.sqrt(1 + variance.mean() / max(mean.var(), 1e-12))
        self.widening_ = float(min(wanted, MAX_WIDENING)) if marks else 1 - uniformity / 2

    def _widened(self, mean: np.ndarray) -> np.ndarray:
        share = self.centre_ + self.widening_ * (mean - self.centre_)
        return self.scale.low + self.scale.span * np.clip(share, 0, 1)

    def _estimates(self, mean: np.ndarray, variance: np.ndarray) -> Estimates:
        values = self._widened(mean)
        moved = self._share(values) - np.clip(mean, 0, 1)
        sd = np.sqrt(variance + moved**2) * self.scale.span
        return Estimates(values, margins(sd, len(self.support_), self.calibrated, self.scale))
