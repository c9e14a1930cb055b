"""How well two sets of marks agree."""

import numpy as np


def quadratic_weighted_kappa(first: np.ndarray, second: np.ndarray) -> float:
    """1 - (mean squared difference) / (the same for marks paired at random).

    This is Cohen's kappa with quadratic weights, in the form that needs no table of levels, so a
    level that nobody got still counts as a step. Two equal constant sets agree perfectly.
    """
    by_chance = first.var() + second.var() + (first.mean() - second.mean()) ** 2
    return float(1 - np.mean((first - second) ** 2) / by_chance) if by_chance else 1.0
