import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.optimize import approx_fprime
from sklearn.metrics import cohen_kappa_score

from comarker.essays.evaluation.agreement import quadratic_weighted_kappa
from comarker.essays.scoring import gp
from comarker.essays.scoring.low_rank import LowRank

HYPER = gp.Hyperparameters(0.2, 0.3, np.array([0.5, 0.1]))


def observations(seed, count=12):
    random = np.random.default_rng(seed)
    x = random.normal(size=(count, 3))
    kernels = np.array([x @ x.T, np.exp(-((x[:, None] - x) ** 2).sum(axis=2))])
    return gp.Observations(random.normal(0, 0.2, count), x[:, 0], np.full(count, 0.001), kernels)


@given(st.integers(0, 1000))
def test_leave_one_out_equals_fitting_without_the_mark(seed):
    seen = observations(seed)
    misses, variances = gp.Posterior.given(seen, HYPER).leave_one_out()
    without = gp.Posterior.given(seen[np.arange(1, 12)], HYPER)
    mean, variance = without.predict(seen.trend[:1], seen.kernels[:, :1, 1:], seen.kernels[:, 0, :1])
    assert (misses[0], variances[0]) == pytest.approx((seen.marks[0] - mean[0], variance[0] + 0.001))


@given(st.integers(0, 1000))
def test_the_gradient_is_that_of_the_cost(seed):
    seen, usual, at = observations(seed), HYPER, HYPER.logs() + 0.3
    numeric = approx_fprime(at, lambda logs: gp._cost(logs, seen, usual)[0], 1e-6)
    assert gp._cost(at, seen, usual)[1] == pytest.approx(numeric, abs=1e-3)


@given(st.integers(0, 1000))
def test_kappa_matches_scikit_learn_when_a_level_is_unused(seed):
    first, second = np.random.default_rng(seed).choice([0, 1, 2, 5], (2, 40))
    expected = cohen_kappa_score(first, second, labels=range(6), weights="quadratic")
    assert quadratic_weighted_kappa(first, second) == pytest.approx(expected)


def low_rank(seen, support):
    kernels, residuals = seen.kernels, seen.marks - HYPER.spread * seen.trend
    own = np.einsum("kii->ki", kernels)
    blocks = [(kernels[:, rows, :support], own[:, rows]) for rows in (slice(5), slice(5, None))]
    return LowRank.of(HYPER, kernels[:, :support, :support], blocks, residuals, seen.known_variance)


@given(st.integers(0, 1000))
def test_at_full_rank_the_low_rank_form_is_the_exact_one(seed):
    every, rows = observations(seed, 13), np.arange(12)
    exact, (approximate, *left_out) = (
        gp.Posterior.given(every[rows], HYPER),
        low_rank(every[rows], 12).fit(rows),
    )
    new = every.trend[12:], every.kernels[:, 12:, :12], every.kernels[:, 12, 12:]
    assert np.array(approximate.predict(*new)) == pytest.approx(np.array(exact.predict(*new)), abs=2e-3)
    assert np.array(left_out) == pytest.approx(np.array(exact.leave_one_out()), abs=2e-3)


@given(st.integers(0, 1000))
def test_low_rank_leave_one_out_equals_fitting_without_the_mark(seed):
    seen = observations(seed)
    process = low_rank(seen, 6)
    _, misses, variances = process.fit(np.arange(12))
    last = seen.trend[11:], seen.kernels[:, 11:, :6], seen.kernels[:, 11, 11:]
    mean, variance = process.fit(np.arange(11))[0].predict(*last)
    assert (misses[11], variances[11]) == pytest.approx(
        (seen.marks[11] - mean[0], variance[0] + 0.001), abs=1e-4
    )
