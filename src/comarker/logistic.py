"""Logistic models over named features, small enough to read in their JSON."""

from collections.abc import Mapping

import numpy as np

Features = Mapping[str, np.ndarray | float]
Weights = Mapping[str, float]


def log_odds(weights: Weights, features: Features) -> np.ndarray:
    given = {**features, "bias": 1.0}
    return np.asarray(sum(weight * given[name] for name, weight in weights.items()))


def probability(weights: Weights, features: Features) -> np.ndarray:
    return 0.5 + 0.5 * np.tanh(log_odds(weights, features) / 2)
