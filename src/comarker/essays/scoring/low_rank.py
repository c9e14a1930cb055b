"""The Gaussian process of `gp.py` for many marks, in memory that grows only as they do.

Marks are related through the m essays of a support (Snelson and Ghahramani's FITC). With K = L L' the
support's covariance, and V = K_nm L'^-1, the marks' covariance is taken to be V V' + D, where the diagonal D
makes each mark's own variance exact. Then with B = V' D^-1 V, and r the marks less their trend:

    alpha  = L'^-1 (I + B)^-1 V' D^-1 r
    factor = L cholesky(I + B^-1)

Those make an ordinary `Posterior` over the support, which predicts, and is saved, as the exact one is.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np
from scipy import linalg

from comarker.essays.scoring.gp import Hyperparameters, Posterior

JITTER = 1e-3
"""As a share of the noise. It keeps K invertible when the support holds one essay twice."""
BLOCK = 1000


def _cholesky(matrix: np.ndarray, added: float) -> np.ndarray:
    matrix[np.diag_indices_from(matrix)] += added
    return linalg.cholesky(matrix, lower=True, overwrite_a=True, check_finite=False)


def _solved(factor: np.ndarray, rows: np.ndarray) -> np.ndarray:
    return linalg.solve_triangular(factor, rows.T, lower=True, check_finite=False).T


@dataclass(frozen=True)
class LowRank:
    hyper: Hyperparameters
    root: np.ndarray
    """L."""
    loadings: np.ndarray
    """V."""
    variances: np.ndarray
    """D."""
    residuals: np.ndarray

    @classmethod
    def of(
        cls,
        hyper: Hyperparameters,
        support: np.ndarray,
        blocks: Iterable[tuple[np.ndarray, np.ndarray]],
        residuals: np.ndarray,
        known_variance: np.ndarray,
    ) -> "LowRank":
        """From the support's kernels, and each block of marks' kernels with the support and with themselves."""
        noise = hyper.spread**2 * hyper.noise
        root = _cholesky(hyper.covariance(support), JITTER * noise)
        loadings, left, done = np.empty((len(residuals), len(root)), np.float32), [], 0
        for cross, own in blocks:
            block = loadings[done : done + cross.shape[1]] = _solved(root, hyper.covariance(cross))
            left.append(np.maximum(hyper.covariance(own) - (block**2).sum(axis=1), 0))
            done += len(block)
        return cls(hyper, root, loadings, np.concatenate(left) + noise + known_variance, residuals)

    def _blocks(self, rows: np.ndarray) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        """V and r, each row over its standard deviation."""
        for start in range(0, len(rows), BLOCK):
            own = rows[start : start + BLOCK]
            sd = np.sqrt(self.variances[own])
            yield self.loadings[own] / sd[:, None], self.residuals[own] / sd

    def fit(self, rows: np.ndarray) -> tuple[Posterior, np.ndarray, np.ndarray]:
        """Given those marks: the posterior, each one less what the others predict, and that miss's variance."""
        gram, pull = np.zeros(self.root.shape), np.zeros(len(self.root))
        for loadings, residuals in self._blocks(rows):
            gram += loadings.T @ loadings
            pull += residuals @ loadings
        inner = _cholesky(gram.copy(), 1)
        weights = linalg.cho_solve((inner, True), pull, check_finite=False)
        errors, leverages = np.hstack(
            [(r - v @ weights, (_solved(inner, v) ** 2).sum(axis=1)) for v, r in self._blocks(rows)]
        )
        inverse = linalg.lapack.dpotri(_cholesky(gram, 1e-6), lower=True)[0]
        alpha = linalg.solve_triangular(self.root, weights, lower=True, trans="T", check_finite=False)
        posterior = Posterior(self.hyper, self.root @ _cholesky(inverse, 1), alpha)
        variances = self.variances[rows]
        return posterior, errors * np.sqrt(variances) / (1 - leverages), variances / (1 - leverages)
