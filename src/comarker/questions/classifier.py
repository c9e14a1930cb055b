"""A logistic model and a forest, averaged, kept as plain arrays."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

TREES, DEPTH = 80, 14
HOPELESS = 0.01
"""Most candidates are far from duplicates, and the forest is not asked about those."""


@dataclass(frozen=True)
class Classifier:
    slopes: np.ndarray
    """One for each column, then the intercept."""
    roots: np.ndarray
    columns: np.ndarray
    thresholds: np.ndarray
    children: np.ndarray
    """For each node, its left and right. A leaf is its own child."""
    values: np.ndarray

    @classmethod
    def fit(cls, table: np.ndarray, labels: np.ndarray, weights: np.ndarray) -> "Classifier":
        from sklearn.ensemble import ExtraTreesClassifier
        from sklearn.linear_model import LogisticRegression

        mean, sd = table.mean(axis=0), np.maximum(table.std(axis=0), 0.05)
        line = LogisticRegression(C=0.3, max_iter=1000).fit((table - mean) / sd, labels, weights)
        slopes = line.coef_[0] / sd
        leaf = max(2, len(labels) // 1000)
        forest = ExtraTreesClassifier(
            TREES, max_depth=DEPTH, min_samples_leaf=leaf, max_features=0.3, random_state=0
        )
        trees = [member.tree_ for member in forest.fit(table, labels, weights).estimators_]
        roots = np.cumsum([0, *(tree.node_count for tree in trees[:-1])])
        children = [
            root
            + np.where(
                tree.children_left < 0, np.arange(tree.node_count), [tree.children_left, tree.children_right]
            ).T
            for root, tree in zip(roots, trees, strict=True)
        ]
        return cls(
            np.append(slopes, line.intercept_[0] - slopes @ mean).astype(np.float32),
            roots.astype(np.int32),
            np.concatenate([np.maximum(tree.feature, 0) for tree in trees]).astype(np.uint8),
            np.concatenate([tree.threshold for tree in trees]).astype(np.float32),
            np.vstack(children).astype(np.int32),
            np.concatenate([tree.value[:, 0, 1] for tree in trees]).astype(np.float16),
        )

    @property
    def width(self) -> int:
        """How many columns it reads."""
        return len(self.slopes) - 1

    def __call__(self, table: np.ndarray) -> np.ndarray:
        """The probability for each row."""
        chances = 0.5 + 0.5 * np.tanh(((table * self.slopes[:-1]).sum(axis=1) + self.slopes[-1]) / 2)
        rows = np.flatnonzero(chances > HOPELESS)
        nodes = np.tile(self.roots, (len(rows), 1))
        for _ in range(DEPTH):
            right = table[rows[:, None], self.columns[nodes]] > self.thresholds[nodes]
            nodes = self.children[nodes, right.view(np.uint8)]
        chances[rows] = (chances[rows] + self.values[nodes].mean(axis=1, dtype=np.float32)) / 2
        return chances

    def to_arrays(self) -> dict[str, np.ndarray]:
        return dict(vars(self))

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, np.ndarray]) -> "Classifier":
        classifier = cls(**arrays)
        nodes = len(classifier.values)
        if (
            max(classifier.children.max(), classifier.roots.max()) >= nodes
            or classifier.columns.max() >= classifier.width
        ):
            raise ValueError("a tree points outside itself")  # not translated
        return classifier
