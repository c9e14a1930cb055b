"""Fitting the small logistic models that ship in the package."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from scipy import optimize, special

from comarker.logistic import Features

PENALTY = 3.0


@dataclass
class Examples:
    features: Features
    labels: np.ndarray
    folds: np.ndarray
    """The folds that the labels involve: one row for all of them, or a row for each."""


def logistic(examples: Sequence[Examples], without: int, sign: Callable[[str], int]) -> dict[str, float]:
    """Ridge-penalised weights from the examples outside a fold. `sign` fixes a weight's sign, or is 0."""
    names = list(examples[0].features)

    def rows(e: Examples) -> np.ndarray:
        table = np.empty((len(e.labels), len(names) + 2))
        for column, values in enumerate(
            [*map(e.features.get, names), e.labels, (e.folds != without).all(axis=-1)]
        ):
            table[:, column] = values
        return table

    table = np.vstack(list(map(rows, examples)))
    table = table[table[:, -1] > 0]
    x, y = table[:, :-2], table[:, -2]
    mean, sd = x.mean(axis=0), x.std(axis=0) + 1e-9
    x = (x - mean) / sd

    def cost(weights: np.ndarray) -> tuple[float, np.ndarray]:
        slopes = weights[1:]
        odds = x @ slopes + weights[0]
        miss = special.expit(odds) - y
        loss = np.logaddexp(0, odds).sum() - odds @ y + PENALTY / 2 * slopes @ slopes
        return loss, np.append(miss.sum(), miss @ x + PENALTY * slopes)

    bounds = [(None, None), *({-1: (None, 0), 0: (None, None), 1: (0, None)}[sign(name)] for name in names)]
    found = optimize.minimize(cost, np.zeros(len(bounds)), jac=True, bounds=bounds).x
    weights = found[1:] / sd
    fitted = {**dict(zip(names, weights, strict=True)), "bias": found[0] - weights @ mean}
    return {name: round(float(weight), 4) for name, weight in fitted.items()}
