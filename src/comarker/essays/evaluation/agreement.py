"""How well two sets of marks agree."""

import math

import numpy as np


def quadratic_weighted_kappa(first: np.ndarray, second: np.ndarray) -> float:
    """1 - (mean squared difference) / (the same for marks paired at random).

    This is Cohen's kappa with quadratic weights, in the form that needs no table of levels, so a
    level that nobody got still counts as a step. Two equal constant sets agree perfectly.
    """
    by_chance = first.var() + second.var() + (first.mean() - second.mean()) ** 2
    return float(1 - np.mean((first - second) ** 2) / by_chance) if by_chance else 1.0


def correlation(first: np.ndarray, second: np.ndarray) -> float:
    """Pearson's r. NaN if either set is constant."""
    return float(np.corrcoef(first, second)[0, 1]) if np.ptp(first) and np.ptp(second) else math.nan


def within(first: np.ndarray, second: np.ndarray, distance: float) -> float:
    """The share of pairs that are at most this far apart."""
    return float(np.mean(np.abs(first - second) <= distance + 1e-9))


def standardised_mean_difference(human: np.ndarray, machine: np.ndarray) -> float:
    """(mean machine - mean human) / the human's sample standard deviation. NaN if the human's is 0."""
    return float((machine.mean() - human.mean()) / human.std(ddof=1)) if np.ptp(human) else math.nan


def standardised_gaps(human: np.ndarray, machine: np.ndarray) -> np.ndarray:
    """Each essay's machine z-score less its human one. A group's mean of them is RSMTool's DSM."""
    if not (np.ptp(human) and np.ptp(machine)):
        return np.full(len(human), math.nan)
    return (machine - machine.mean()) / machine.std(ddof=1) - (human - human.mean()) / human.std(ddof=1)


def prmse(ratings: np.ndarray, machine: np.ndarray) -> float:
    """The share of the variance of true scores that the machine explains, as RSMTool estimates it.

    `ratings` has two columns, with NaN where a rater did not mark. The raters' disagreement gives the
    error variance, which is taken out of both the machine's error and the ratings' variance.
    """
    counts, essays = np.isfinite(ratings).sum(axis=1), len(ratings)
    if not (counts == 2).any() or essays < 2:
        return math.nan
    means, total = np.nanmean(ratings, axis=1), counts.sum()
    noise = np.mean(np.diff(ratings[counts == 2]) ** 2) / 2
    true_variance = (counts @ (means - np.nanmean(ratings)) ** 2 - (essays - 1) * noise) / (
        total - counts @ counts / total
    )
    error = (counts @ (means - machine) ** 2 - essays * noise) / total
    return float(1 - error / true_variance) if true_variance > 0 else math.nan
