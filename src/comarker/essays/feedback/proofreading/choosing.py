"""Choosing among candidates, with a small network that scores each one's measures."""

from collections.abc import Mapping
from functools import cache

import numpy as np
from scipy.special import softmax

from comarker.builtin import builtin_arrays

Weights = Mapping[str, np.ndarray]


@cache
def fitted_chooser(name: str) -> Weights:
    return builtin_arrays(f"chooser_{name}")


def chances(measures: np.ndarray, weights: Weights) -> np.ndarray:
    """The probability of each row's candidate. What is left of 1 is that of none of them."""
    scores = (
        np.tanh(measures @ weights["hidden"] + weights["bias"]) @ weights["score"]
        + measures @ weights["direct"]
    )
    return softmax(np.append(scores, weights["none"]))[:-1]
