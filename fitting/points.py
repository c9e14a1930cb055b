"""Fits the weights in `essays/scoring/points/matching.py`, on the development tasks of the labelled essays.

An essay makes a point if one of its sentences does, so the loss is on a soft maximum over its sentences. Each essay
is seen in its class, in a class that no longer makes the point, and alone, so that the weights hold for all three.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit

from benchmarks.harness import arguments
from benchmarks.labelled_points import LabelledClass, labelled_classes, without
from comarker.essays.checks import Screened
from comarker.essays.scoring.points import Coverage
from comarker.essays.scoring.points.matching import BOTH, MEANING, WORDS
from comarker.records import Essay
from comarker.runtime.executor import Executor

SHARPNESS, PENALTY = 6, 0.1
NOBODY_WEIGHT, ALONE_WEIGHT = 0.15, 0.4

Bag = tuple[np.ndarray, bool, float]
"""The features of an essay's sentences for one point, whether it makes the point, and its weight."""


def _bags(
    task: LabelledClass, mode: int, essays: Sequence[Essay], weight: float
) -> Iterator[tuple[int, Bag]]:
    points, screened = (
        task.translated if mode == MEANING else task.points,
        [Screened(e.text, e.text) for e in essays],
    )
    coverage = Coverage(essays, screened, points, [], task.language, mode != WORDS, Executor())
    said = coverage.kept
    features = coverage.matcher.features(said)
    if mode == MEANING:
        features[..., 1] = 0
    for essay, start, end in zip(essays, said.starts, said.starts[1:], strict=False):
        middles = [essay.text.find(text) + len(text) / 2 for text in said.texts[start:end]]
        for point, spans in enumerate(task.labels.get(essay.id, [])):
            if spans is not None:
                makes = np.array([any(a <= middle < b for a, b in spans) for middle in middles])
                if makes.any():
                    yield point, (features[start:end, point], True, weight)
                if not makes.all():
                    yield point, (features[start:end, point][~makes], False, weight)


def bags(task: LabelledClass, mode: int) -> Iterator[Bag]:
    labelled = [essay for essay in task.essays if essay.id in task.labels]
    yield from (bag for _, bag in _bags(task, mode, task.essays, 1))
    for essay in labelled[::2]:
        yield from (bag for _, bag in _bags(task, mode, [essay], ALONE_WEIGHT))
    for point in range(len(task.points)):
        clear = [e for e in labelled if task.labels[e.id][point] is not None]
        left = [without(e, task.labels[e.id][point] or []) for e in clear]
        nobody = replace(task, labels={e.id: [[]] * len(task.points) for e in clear})
        yield from (bag for its, bag in _bags(nobody, mode, left, NOBODY_WEIGHT) if its == point)


def fit(found: Sequence[Bag]) -> np.ndarray:
    features, sizes = np.vstack([bag[0] for bag in found]), [len(bag[0]) for bag in found]
    made, weights = np.array([bag[1:] for bag in found], float).T
    starts, owners = np.cumsum([0, *sizes[:-1]]), np.repeat(np.arange(len(found)), sizes)

    def loss(values: np.ndarray) -> tuple[float, np.ndarray]:
        odds = features @ values
        soft = np.logaddexp.reduceat(SHARPNESS * odds, starts) / SHARPNESS
        slopes = (weights * (expit(soft) - made))[owners] * np.exp(SHARPNESS * (odds - soft[owners]))
        error = weights @ (np.logaddexp(0, soft) - made * soft)
        return error + PENALTY * values @ values, slopes @ features + 2 * PENALTY * values

    return minimize(loss, np.ones(features.shape[1]), jac=True, method="L-BFGS-B").x


if __name__ == "__main__":
    tasks = list(labelled_classes(arguments(__doc__).data, "development"))
    for mode in (BOTH, MEANING, WORDS):
        print((fit([bag for task in tasks for bag in bags(task, mode)]).round(2) + 0).tolist())
