"""Gaussian-process regression of marks, as shares of the scale.

    mark = level + spread * (trend + sum of kernel processes + noise) + rounding

`level` is integrated out. `spread` and the weight of each kernel and of the noise take their most
probable values, under log-normal priors that hold them in place when there are few marks.

Tuning uses `einsum` in place of `@`. NumPy and SciPy each have their own BLAS, whose idle threads spin, so
calling them in turn is several times slower than calling either.
"""

from dataclasses import dataclass, replace

import numpy as np
from scipy import linalg

LEVEL_SD = 0.15
SPREAD_LOG_SD = 0.5
WEIGHT_LOG_SD = 0.8
NOISE_LOG_SD = 0.5
MAX_TUNING_MARKS = 1500


@dataclass(frozen=True)
class Hyperparameters:
    spread: float
    noise: float
    weights: np.ndarray
    level_sd: float = LEVEL_SD
    spread_log_sd: float = SPREAD_LOG_SD
    """These two are not tuned."""

    def logs(self) -> np.ndarray:
        return np.log([self.spread, self.noise, *self.weights])

    @classmethod
    def from_logs(cls, logs: np.ndarray, level_sd: float = LEVEL_SD) -> "Hyperparameters":
        return cls(float(np.exp(logs[0])), float(np.exp(logs[1])), np.exp(logs[2:]), level_sd)

    def covariance(self, kernels: np.ndarray) -> np.ndarray:
        """Between the noiseless marks of essays, from the value of each kernel between them."""
        weights = (self.spread**2 * self.weights).astype(kernels.dtype)
        return np.einsum("k,k...->...", weights, kernels).astype(float) + self.level_sd**2


@dataclass(frozen=True)
class Observations:
    marks: np.ndarray
    """Less the level that was expected."""
    trend: np.ndarray
    known_variance: np.ndarray
    """Of each mark, on top of the fitted noise."""
    kernels: np.ndarray

    def __getitem__(self, rows: np.ndarray) -> "Observations":
        kernels = self.kernels.take(rows, axis=1).take(rows, axis=2)
        return Observations(self.marks[rows], self.trend[rows], self.known_variance[rows], kernels)


@dataclass(frozen=True)
class Posterior:
    hyper: Hyperparameters
    factor: np.ndarray
    """The lower Cholesky factor of the marks' covariance."""
    alpha: np.ndarray

    @classmethod
    def given(cls, seen: Observations, hyper: Hyperparameters) -> "Posterior":
        covariance = hyper.covariance(seen.kernels)
        covariance[np.diag_indices_from(covariance)] += hyper.spread**2 * hyper.noise + seen.known_variance
        # The transpose is the same matrix in LAPACK's order, which saves a copy.
        factor = linalg.cholesky(covariance.T, lower=True, overwrite_a=True, check_finite=False)
        residuals = seen.marks - hyper.spread * seen.trend
        return cls(hyper, factor, linalg.cho_solve((factor, True), residuals, check_finite=False))

    def misfit(self, seen: Observations) -> float:
        """The negative log probability of the marks that it was given, but for a constant."""
        residuals = seen.marks - self.hyper.spread * seen.trend
        return float(0.5 * self.alpha @ residuals + np.log(np.diag(self.factor)).sum())

    def lower_precision(self) -> np.ndarray:
        """The inverse of the marks' covariance, with zeros above the diagonal."""
        return linalg.lapack.dpotri(self.factor, lower=True)[0] if len(self.alpha) else self.factor

    def precision(self) -> np.ndarray:
        lower = self.lower_precision()
        return lower + np.tril(lower, -1).T

    def explained(self, cross: np.ndarray) -> np.ndarray:
        """V, such that the marks take V'V off the covariance of the essays in `cross`'s rows."""
        return linalg.solve_triangular(self.factor, cross.T, lower=True, check_finite=False)

    def predict(self, trend: np.ndarray, cross: np.ndarray, own: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Mean and variance of new marks, from their kernels with the marked essays and themselves."""
        covariance = self.hyper.covariance(cross)
        variance = self.hyper.covariance(own) - (self.explained(covariance) ** 2).sum(axis=0)
        noise = self.hyper.spread**2 * self.hyper.noise
        return self.hyper.spread * trend + covariance @ self.alpha, np.maximum(variance, 0) + noise

    def leave_one_out(self) -> tuple[np.ndarray, np.ndarray]:
        """Each mark less what the others predict for it, and the variance of that difference."""
        variance = 1 / np.diag(self.lower_precision())
        return self.alpha * variance, variance


def _cost(logs: np.ndarray, seen: Observations, usual: Hyperparameters) -> tuple[float, np.ndarray]:
    """The negative log posterior of the hyperparameters, and its gradient."""
    hyper, moved = Hyperparameters.from_logs(logs, usual.level_sd), logs - usual.logs()
    fit = Posterior.given(seen, hyper)
    # Each kernel is symmetric, so one triangle of the precision, doubled, stands for the whole.
    slack, alpha = (part.astype(seen.kernels.dtype) for part in (fit.lower_precision().T, fit.alpha))
    slack *= 2
    slack[np.diag_indices_from(slack)] /= 2
    slack -= np.outer(alpha, alpha)
    by_kernel = hyper.weights * np.einsum("kij,ij->ki", seen.kernels, slack).sum(axis=1, dtype=float)
    by_part = 0.5 * hyper.spread**2 * np.array([hyper.noise * np.trace(slack), *by_kernel])
    by_spread = 2 * by_part.sum() - hyper.spread * fit.alpha @ seen.trend
    pull = moved / np.array([usual.spread_log_sd, NOISE_LOG_SD, *[WEIGHT_LOG_SD] * len(by_kernel)]) ** 2
    return fit.misfit(seen) + 0.5 * pull @ moved, np.array([by_spread, *by_part]) + pull


def evenly(count: int, most: int) -> np.ndarray:
    """At most so many of `count` rows, at even steps."""
    return np.linspace(0, count - 1, min(count, most)).astype(int)


def tune(seen: Observations, usual: Hyperparameters) -> Hyperparameters:
    """The most probable hyperparameters, given the marks and their `usual` values."""
    from scipy import optimize  # slow to import, and a saved model does not need it

    count = len(seen.marks)
    if count < 2:
        return usual
    if count > MAX_TUNING_MARKS:
        seen = seen[evenly(count, MAX_TUNING_MARKS)]
    centre = usual.logs()
    start = replace(usual, spread=float(np.sqrt(usual.spread * max(seen.marks.std(), 0.03)))).logs()

    def cost_per_mark(logs: np.ndarray) -> tuple[float, np.ndarray]:  # so that the first step is modest
        cost, gradient = _cost(logs, seen, usual)
        return cost / count, gradient / count

    found = optimize.minimize(
        cost_per_mark,
        start,
        jac=True,
        method="L-BFGS-B",
        bounds=list(zip(centre - 4, centre + 4, strict=True)),
        options={"gtol": 0.02 / np.sqrt(count), "maxiter": 40},
    )
    return Hyperparameters.from_logs(found.x, usual.level_sd)
