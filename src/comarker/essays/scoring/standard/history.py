"""The scorer's Gaussian process over earlier tasks, with terms for the task, as the prior for a new one.

    mark = level + spread * (trend + kernel processes + the task's level, slope and own process + noise)

A class's mean features come partly from its task, so most of that mean is taken out of each essay's. What is left when the
task's own terms are dropped is the teacher's standard. It becomes one more model of quality for the new task.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property, reduce

import numpy as np
from scipy import linalg

from comarker.essays.scoring import gp
from comarker.essays.scoring.features import Features
from comarker.essays.scoring.kernels import KERNELS, ScaledFeatures, Scaler, kernels_between
from comarker.essays.scoring.prior import Prior
from comarker.essays.scoring.standard.past import ERRORS, PastTask
from comarker.essays.scoring.surface import feature_names
from comarker.records import Scale

# These were set with `benchmarks.standard --development`.
TASK_SHARE = 0.7
"""Of how a class's mean features differ from other classes'."""
TASK_WEIGHTS = (0.04, 0.2, 0.05, 0.05, 0.1)
"""Of a task's level, its scale's level, and its own trend, length and encoder kernels."""
SPREAD_LOG_SD = 0.15
"""How far a new task's spread may be from the standard's."""
WEIGHT_LEFT = 0.2
"""The share of the kernels' usual weights that is left for a new task's marks to explain."""
DRIFT_TASKS = 3
"""Half of a task's level is shared with its neighbours, and fades over so many tasks."""

MAX_TUNED, MAX_AVERAGED = 300, 40
_OWN_KERNELS = [KERNELS.index(name) for name in ("priors", "length", "encoder_rbf")]


@dataclass(frozen=True, eq=False)
class TaughtPrior(Prior):
    """The built-in models, and as the last model the teacher's own, which alone makes the trend."""

    scaler: Scaler
    support: ScaledFeatures
    hyper: gp.Hyperparameters
    alpha: np.ndarray
    linear_mix: np.ndarray

    def models(self, features: Features) -> np.ndarray:
        linear = super().models(features)
        points = self.scaler.transform(features, linear)
        learnt = self.hyper.covariance(kernels_between(points, self.support)) @ self.alpha
        return np.column_stack([linear, points.qualities @ self.linear_mix + learnt / self.hyper.spread])

    def uniformity(self, qualities: np.ndarray) -> float:
        return 0

    def class_level(self, qualities: np.ndarray) -> float:
        return self.level


def _features(task: PastTask, fingerprint: str, width: int) -> Features:
    """A feature that the task lacks is NaN."""
    columns = [task.names.index(name) if name in task.names else -1 for name in (*feature_names(), ERRORS)]
    surface = np.column_stack([task.surface, np.full(len(task.surface), np.nan)])[:, columns]
    fits = task.fingerprint == fingerprint and task.vectors.shape[1] == width
    vectors = task.vectors.astype(np.float32) if fits else np.full((len(surface), width), np.nan, np.float32)
    return Features.dense(surface[:, :-1], vectors, surface[:, -1])


def _mean(rows: Sequence[np.ndarray], otherwise: float) -> np.ndarray:
    known = np.isfinite(rows).sum(axis=0)
    return np.where(known, np.nansum(rows, axis=0) / np.maximum(known, 1), otherwise)


class History:
    """One trait's earlier tasks, fitted once. `plain` is the prior for a task that has no usable vectors."""

    def __init__(
        self, tasks: Sequence[tuple[PastTask, str]], prior: Prior, plain: Prior, fingerprint: str, width: int
    ) -> None:
        self.prior, self.tasks = prior, len(tasks)
        plain = replace(plain, error_model=prior.error_model)
        stored = [_features(task, fingerprint, width) for task, _ in tasks]
        qualities = [
            (prior if np.isfinite(f.vectors).all() else plain).qualities(
                replace(f, surface=np.nan_to_num(f.surface))
            )
            for f in stored
        ]
        self._origin = Scaler(
            _mean([q[-2] for q in qualities], 0),
            _mean([f.surface[-2] for f in stored], 0),
            np.maximum(np.sqrt(_mean([f.surface[-1] ** 2 for f in stored], 1)), 0.01),
            _mean([f.vectors[-2] for f in stored], 0),
            np.maximum(np.sqrt(_mean([f.vectors[-1] ** 2 for f in stored], 1)), 1e-3),
        )
        parts, shares, self._scales = [], [], []
        for (task, trait), features, quality in zip(tasks, stored, qualities, strict=True):
            rows = np.flatnonzero(np.isfinite(task.marks[trait]))
            scaler = self._scaler_for(quality[-2], features.surface[-2], features.vectors[-2])
            parts.append(scaler.transform(features[rows], quality[rows]))
            shares.append(task.marks[trait][rows])
            self._scales.append(task.scales[trait])
        self._support, self.shares = reduce(ScaledFeatures.followed_by, parts), np.concatenate(shares)
        self._task = np.repeat(np.arange(len(tasks)), list(map(len, shares)))
        rounding = np.array([(scale.step / scale.span) ** 2 / 12 for scale in self._scales])
        shared, own = kernels_between(self._support, self._support), self._task[:, None] == self._task
        levels = self._levels(np.arange(len(tasks)), self._scales)[:, self._task]
        kernels = np.concatenate([shared, levels, shared[_OWN_KERNELS] * own])
        trend = self._support.qualities @ prior.mix
        seen = gp.Observations(self.shares - prior.level, trend, rounding[self._task], kernels)
        usual = replace(prior.usual, weights=np.append(prior.usual.weights, TASK_WEIGHTS))
        newest = np.arange(len(self.shares))[-MAX_TUNED:]
        self._posterior = gp.Posterior.given(seen, gp.tune(seen[newest], usual))

    def _scaler_for(self, quality: np.ndarray, surface: np.ndarray, vector: np.ndarray) -> Scaler:
        """For a class with these means."""
        origin = self._origin
        return replace(
            origin,
            quality_mean=origin.quality_mean + TASK_SHARE * (quality - origin.quality_mean),
            surface_mean=origin.surface_mean + TASK_SHARE * (surface - origin.surface_mean),
            vector_mean=origin.vector_mean + TASK_SHARE * (vector - origin.vector_mean),
        )

    def _levels(self, tasks: np.ndarray, scales: Sequence[Scale]) -> np.ndarray:
        """The kernels for the levels of task and scale, between each of these tasks and each earlier mark."""
        apart = np.abs(tasks[:, None] - self._task)
        same_scale = np.array([[scale == earlier for earlier in self._scales] for scale in scales])
        drift = ((apart == 0) + np.exp(-apart / DRIFT_TASKS)) / 2
        return np.array([drift, same_scale[:, self._task]], np.float32)

    def prior_for(self, essays: Features, scale: Scale) -> TaughtPrior:
        """For a new task, whose class these essays stand for."""
        prior, hyper, alpha = self.prior, self._posterior.hyper, self._posterior.alpha
        linear = prior.qualities(essays)
        scaler = self._scaler_for(
            linear.mean(axis=0), essays.surface.mean(axis=0), essays.vectors.mean(axis=0)
        )
        rows = gp.evenly(len(essays), MAX_AVERAGED)
        points = scaler.transform(essays[rows], linear[rows])
        levels = self._levels(np.full(len(rows), self.tasks), [scale] * len(rows))
        cross = np.concatenate(
            [kernels_between(points, self._support), levels, 0 * levels[[0] * len(_OWN_KERNELS)]]
        )
        cross, among = hyper.covariance(cross), kernels_between(points, points)
        explained = self._posterior.explained(cross)
        among = np.concatenate([among, np.ones_like(among[:2]), among[_OWN_KERNELS]])
        left = hyper.covariance(among) - explained.T @ explained
        level = np.mean(hyper.spread * points.qualities @ prior.mix + cross @ alpha)
        # What the earlier tasks leave unknown of each essay, a few marks cannot learn either. It counts as noise.
        noise = hyper.noise + (np.diag(left).mean() - left.mean()) / hyper.spread**2
        level_sd, weights = float(np.sqrt(max(left.mean(), 1e-4))), hyper.weights[: len(KERNELS)]
        usual = gp.Hyperparameters(
            hyper.spread, noise, WEIGHT_LEFT * prior.usual.weights, level_sd, SPREAD_LOG_SD
        )
        mix, standard = np.append(0 * prior.mix, 1), replace(hyper, weights=weights, level_sd=0)
        return TaughtPrior(
            *(prior.weights, prior.offsets, mix, prior.task_variance, float(prior.level + level), usual),
            *(scaler, self._support, standard, alpha, prior.mix),
            error_model=prior.error_model,
        )

    def held_out(self, given: int) -> tuple[np.ndarray, np.ndarray]:
        """Each earlier mark, predicted from the other tasks and up to `given` others of its own that span its range.

        Returns those predictions, and the mean prediction in each one's task, as shares.
        """
        predictions, centres = np.empty((2, len(self.shares)))
        for rows, misses, covariance in self._left_out:
            alone = self.shares[rows] - misses
            bands = (np.arange(given) + 0.5) * len(rows) / given
            known = np.unique(np.argsort(alone, kind="stable")[bands.astype(int)])
            precision = linalg.inv(covariance[np.ix_(known, known)])
            predicted = alone + covariance[:, known] @ precision @ misses[known]
            predicted[known] -= precision @ misses[known] / np.diag(precision)
            predictions[rows], centres[rows] = predicted, predicted.mean()
        return predictions, centres

    @cached_property
    def _left_out(self) -> list[tuple[np.ndarray, np.ndarray, np.ndarray]]:
        """For each task: its rows, their marks less what the other tasks predict, and those misses' covariance."""
        precision, found = self._posterior.precision(), []
        for rows in (np.flatnonzero(self._task == task) for task in range(self.tasks)):
            covariance = linalg.inv(precision[np.ix_(rows, rows)])
            found.append((rows, covariance @ self._posterior.alpha[rows], covariance))
        return found
