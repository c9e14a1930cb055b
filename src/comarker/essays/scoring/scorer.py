"""The default scorer: one Gaussian process for no marks, twenty, or thousands."""

from collections.abc import Iterable
from dataclasses import replace
from itertools import chain
from typing import Self

import numpy as np

from comarker.essays.scoring import gp
from comarker.essays.scoring.estimates import MIN_CALIBRATION_MARKS, Closeness, Estimates, margins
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
from comarker.essays.scoring.standard.agreement import MARKS_WITH_STANDARD, Agreement, weigh
from comarker.essays.scoring.standard.history import History
from comarker.essays.scoring.steps import StepMap
from comarker.records import Scale
from comarker.text.languages import Language
from comarker.text.ngrams import character_ngrams

REFERENCE_MARK, REFERENCE_SD = 0.95, 0.15
"""A model essay counts as a loose mark near the top of the scale."""

# These were set with `benchmarks.few_marks --development`.
OUTLIER_DEVIATIONS = 3.0
MIN_MARKS_FOR_OUTLIERS = 5
MAX_OUTLIER_SHARE = 0.1
MAX_MARKS_HIDING_AN_OUTLIER = 100

MAX_MARKS_COMPARED = 100
MAX_CANDIDATES = 1000
MAX_SUPPORT = 3000
"""With more marks than this, the fit is of this rank. `benchmarks.many_marks` measures the loss."""

_Learnt = tuple[np.ndarray, np.ndarray, np.ndarray]
"""Which of the marks and model essays a fit learnt from, their leave-one-out misses, and those misses' variances."""


class GpScorer:
    """Fit it to a whole class, with NaN for the essays that have no mark."""

    min_marks, reads_features = 0, True

    def __init__(
        self,
        scale: Scale,
        prior: Prior,
        references: Texts | None = None,
        history: History | None = None,
        max_support: int = MAX_SUPPORT,
    ) -> None:
        self.scale, self.prior, self.references, self.history = scale, prior, references, history
        self.max_support, self.prior_ = max_support, prior
        self.agreement_: Agreement | None = None

    def __getstate__(self) -> dict[str, object]:
        """A worker only predicts, which needs nothing of the class, the model essays or the earlier tasks."""
        return vars(self) | {"references": None, "history": None, "_scaled": None}

    def fit(self, essays: Texts, marks: np.ndarray) -> Self:
        marked = np.flatnonzero(~np.isnan(marks))
        # Once the marked essays can stand for the class, they do, so that classmates do not move a score.
        frame = marked if len(marked) >= MIN_CALIBRATION_MARKS else np.arange(len(essays))
        self._scaled = scaled = ScaledClass(essays, self.prior, frame)
        if self.history:
            self._scaled = scaled = self._with_standard(self.history, essays, frame, marked, marks[marked])
        self.scaler_, self.level_ = scaled.scaler, self.prior_.class_level(scaled.qualities[frame])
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
        if len(frame) == len(marked) >= MIN_CALIBRATION_MARKS:
            self.steps_ = StepMap.learnt(
                mean[learnt], variance[learnt], self._share(marks[learnt]), self.scale
            )
        elif len(marked) or self.history:
            self.steps_ = StepMap.matching(mean.mean(), mean.var(), variance.mean())
        else:  # there is no spread to match, and small differences in a uniform class are half noise
            self.steps_ = StepMap.line(mean.mean(), 1 - self.prior.uniformity(scaled.qualities) / 2)

        # An outlier may be a typing slip or a real miss. It counts as a miss of the size that sets one aside.
        values = self._widened(mean)[marked]
        reach = OUTLIER_DEVIATIONS * np.sqrt(variance[marked] + self._rounding_variance()) * self.scale.span
        counted = np.where(
            self.outliers_[marked], np.clip(marks[marked], values - reach, values + reach), marks[marked]
        )
        self.closeness_ = Closeness.of(counted, values, self.scale)
        if self.history and self.agreement_ and self.agreement_.holds and len(marked) < MIN_CALIBRATION_MARKS:
            self.closeness_ = self._closeness_on_new_tasks(self.history, counted, values)
        self.estimates_ = self._estimates(mean, variance) if self.prior_.informed or len(marked) else None
        return self

    def _with_standard(
        self, history: History, essays: Texts, frame: np.ndarray, marked: np.ndarray, marks: np.ndarray
    ) -> ScaledClass:
        """Makes the standard the prior, as far as these marks bear it out. Returns the class as that prior sees it."""
        taught = history.prior_for(essays.features.without_ngrams[frame], self.scale)
        taught = taught.with_evidence() if self.prior.reads_evidence else taught
        scaled = ScaledClass(essays, taught, frame)
        self.prior_, self.agreement_ = taught, Agreement(history.tasks)
        if not len(marked):
            return scaled
        rows, seen = gp.evenly(len(marked), MAX_MARKS_COMPARED), []
        for prior, class_ in ((self.prior, self._scaled), (taught, scaled)):
            self.prior_, self.level_ = prior, prior.class_level(class_.qualities[frame])
            seen.append(self._observe(class_[marked[rows]], marks[rows], class_[:0])[1])
        self.agreement_, level_sd = weigh(history.tasks, seen[0], seen[1], self.prior.usual, taught.usual)
        if self.agreement_.differs:
            self.prior_ = self.prior
            return self._scaled
        self.prior_ = replace(taught, usual=replace(taught.usual, level_sd=level_sd))
        return scaled

    def _closeness_on_new_tasks(
        self, history: History, marks: np.ndarray, values: np.ndarray
    ) -> Closeness | None:
        """Too few marks are this task's own, so the earlier tasks are each predicted as it is, from the others.

        If they do not show that so few are enough, nothing is known yet: that is no verdict on this task.
        """
        if len(marks) < MARKS_WITH_STANDARD:
            return None
        predicted, centres = history.held_out(len(marks))
        predicted = np.clip(centres + self.steps_.slope * (predicted - centres), 0, 1)
        earlier, scores = self.scale.low + self.scale.span * np.array([history.shares, predicted])
        closeness = Closeness.of(np.append(marks, earlier), np.append(values, scores), self.scale)
        return closeness if closeness and closeness.calibrated else None

    @property
    def calibrated(self) -> bool:
        return self.closeness_ is not None and self.closeness_.calibrated

    def knows(self, word: str, language: Language) -> bool:
        """Whether several essays of the fit used the word, as far as its runs of characters show."""
        return bool(self.scaler_.common_ngrams[character_ngrams([word], language.ngram_sizes).indices].all())

    def transform(self, essays: Features) -> ScaledFeatures:
        return self.scaler_.transform(essays, self.prior_.qualities(essays))

    def predict(self, essays: Texts) -> Estimates:
        starts = range(0, max(len(essays), 1), BLOCK)
        return self._estimates(*self._regress(self.transform(essays.features[s : s + BLOCK]) for s in starts))

    def choose(self, essays: Texts, rows: np.ndarray, count: int) -> np.ndarray:
        """One essay from each of `count` bands of estimate, weakest to strongest.

        Each in turn is the one, from the bands that are left, whose mark tells most about the others.
        """
        points = self._scaled[rows[:MAX_CANDIDATES]]
        hyper = self.posterior_.hyper
        cross = hyper.covariance(kernels_between(points, self.support_))
        mean = hyper.spread * points.qualities @ self.prior_.mix + cross @ self.posterior_.alpha
        if not self.prior_.informed and not len(self.support_):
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
        trend = points.qualities @ self.prior_.mix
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
            self._observe(essays[rows[tuned_on]], marks[tuned_on], references[:0])[1], self.prior_.usual
        )
        support = self.support_ = essays[rows[chosen]].followed_by(references)
        targets, known = self._targets(marks, len(references))
        qualities = np.vstack(
            [self.scaler_.transform_qualities(essays.qualities[rows]), references.qualities]
        )
        trend = qualities @ self.prior_.mix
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
        fit = gp.Posterior.given(seen, gp.tune(seen, self.prior_.usual))
        if marks > MAX_MARKS_HIDING_AN_OUTLIER:
            kept = kept[far_off(fit) <= 1]
            return kept, gp.Posterior.given(seen[kept], fit.hyper)
        # Among few marks, an outlier inflates the fitted noise and hides. Tune without the worst, then judge it.
        while (kept < marks).sum() >= max(MIN_MARKS_FOR_OUTLIERS, marks * (1 - MAX_OUTLIER_SHARE)):
            worst = np.argmax(far_off(fit))
            others = np.delete(kept, worst)
            hyper = gp.tune(seen[others], self.prior_.usual)
            if far_off(gp.Posterior.given(seen[kept], hyper))[worst] <= 1:
                break
            kept, fit = others, gp.Posterior.given(seen[others], hyper)
        return kept, fit

    def _regress(self, blocks: Iterable[ScaledFeatures]) -> tuple[np.ndarray, np.ndarray]:
        def regressed(points: ScaledFeatures) -> tuple[np.ndarray, np.ndarray]:
            cross, diagonal = kernels_between(points, self.support_), kernels_with_self(points)
            return self.posterior_.predict(points.qualities @ self.prior_.mix, cross, diagonal)

        mean, variance = map(np.concatenate, zip(*map(regressed, blocks), strict=True))
        if not (len(self.support_) or self.agreement_):
            # The usual weights are generous, so that marks can move the fit. On a task that it has not
            # seen, the prior alone explains about half of the variance within a class.
            variance = np.minimum(variance, self.prior_.usual.level_sd**2 + self.prior_.usual.spread**2 / 2)
        return mean + self.level_, variance

    def _widened(self, mean: np.ndarray) -> np.ndarray:
        return self.scale.low + self.scale.span * self.steps_(mean)

    def _estimates(self, mean: np.ndarray, variance: np.ndarray) -> Estimates:
        values = self._widened(mean)
        moved = self._share(values) - np.clip(mean, 0, 1)
        sd = np.sqrt(variance + moved**2) * self.scale.span
        expected = self.scale.low + self.scale.span * np.clip(mean, 0, 1)
        return Estimates(values, margins(sd, len(self.support_), self.calibrated, self.scale), expected)
