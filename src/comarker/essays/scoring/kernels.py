"""The ways in which two essays can be alike, each scaled so that a typical essay has 1 with itself."""

from collections.abc import Iterator
from dataclasses import dataclass, fields

import numpy as np

from comarker.essays.scoring.features import Features, Rows, Texts
from comarker.essays.scoring.prior import Prior
from comarker.essays.scoring.surface import LENGTH_FEATURES
from comarker.text.ngrams import BUCKETS, sketch

KERNELS = ("priors", "length", "length_rbf", "style", "surface_rbf", "ngrams", "encoder_rbf")

MIN_ESSAYS_PER_NGRAM = 5
"""Rarer n-grams are left out: they could give an essay's words back, and they predict nothing."""
MAX_DEVIATION = 4.0
MAX_SKETCHES_AVERAGED = 2000
BLOCK = 1000
MAX_KEPT = 4000
"""Scaled features take 40 KB an essay. Those of a larger class are made again, a block at a time."""
LENGTH_GAMMA, SURFACE_GAMMA, ENCODER_GAMMA = 0.5, 0.25, 0.25
_LENGTH = len(LENGTH_FEATURES)


@dataclass(frozen=True)
class ScaledFeatures:
    """Essays as the kernels see them, one row each."""

    qualities: np.ndarray
    surface: np.ndarray
    sketches: np.ndarray
    vectors: np.ndarray

    def __len__(self) -> int:
        return len(self.surface)

    def __getitem__(self, rows: np.ndarray | slice) -> "ScaledFeatures":
        return ScaledFeatures(*(getattr(self, field.name)[rows] for field in fields(self)))

    def followed_by(self, other: "ScaledFeatures") -> "ScaledFeatures":
        return ScaledFeatures(
            *(np.vstack([getattr(self, f.name), getattr(other, f.name)]) for f in fields(self))
        )

    def blocks(self) -> list[tuple[np.ndarray, float | None]]:
        """For each of KERNELS: its coordinates, and its RBF's gamma, or None if it is linear."""
        length, style = _per_column(self.surface[:, :_LENGTH]), _per_column(self.surface[:, _LENGTH:])
        return [
            (self.qualities, None),
            (length, None),
            (length, LENGTH_GAMMA),
            (style, None),
            (np.hstack([length, style]), SURFACE_GAMMA),
            (self.sketches, None),
            (_per_column(self.vectors), ENCODER_GAMMA),
        ]


def _per_column(block: np.ndarray) -> np.ndarray:
    return block / max(block.shape[1], 1) ** 0.5


def _bounded(deviations: np.ndarray) -> np.ndarray:
    return np.clip(deviations, -MAX_DEVIATION, MAX_DEVIATION).astype(np.float32)


def _squares(block: np.ndarray) -> np.ndarray:
    return np.einsum("ij,ij->i", block, block)


def kernels_between(rows: ScaledFeatures, columns: ScaledFeatures) -> np.ndarray:
    values = np.empty((len(KERNELS), len(rows), len(columns)), np.float32)
    for value, (a, gamma), (b, _) in zip(values, rows.blocks(), columns.blocks(), strict=True):
        np.matmul(a, b.T, out=value)
        if gamma is not None:
            value[:] = np.exp(gamma * (2 * value - _squares(a)[:, None] - _squares(b)))
    return values


def kernels_with_self(points: ScaledFeatures) -> np.ndarray:
    return np.array([np.ones(len(a)) if gamma else _squares(a) for a, gamma in points.blocks()])


@dataclass(frozen=True)
class Scaler:
    """The centre and spread of a class, marked or not, against which every essay is scaled."""

    quality_mean: np.ndarray
    surface_mean: np.ndarray
    surface_sd: np.ndarray
    vector_mean: np.ndarray
    vector_sd: np.ndarray
    common_ngrams: np.ndarray
    sketch_mean: np.ndarray

    @classmethod
    def of(cls, features: Features, qualities: np.ndarray) -> "Scaler":
        # Copies of one essay count once, or five of them would make its every n-gram common.
        distinct = np.sort(np.unique(features.surface, axis=0, return_index=True)[1])
        users = np.zeros(BUCKETS, int)
        for start in range(0, len(distinct), BLOCK):
            users += np.bincount(features.ngrams[distinct[start : start + BLOCK]].indices, minlength=BUCKETS)
        common = users >= MIN_ESSAYS_PER_NGRAM
        vector_sd = features.vectors.std(axis=0)
        return cls(
            qualities.mean(axis=0),
            features.surface.mean(axis=0),
            np.maximum(features.surface.std(axis=0), 0.01),
            features.vectors.mean(axis=0),
            np.maximum(vector_sd, 1e-3),
            common,
            sketch(features.ngrams[distinct[:MAX_SKETCHES_AVERAGED]], common).mean(axis=0),
        )

    def transform_qualities(self, qualities: np.ndarray) -> np.ndarray:
        return _bounded(qualities - self.quality_mean)

    def transform(self, features: Features, qualities: np.ndarray) -> ScaledFeatures:
        sketch_sd = max(1 - float(self.sketch_mean @ self.sketch_mean), 0.1) ** 0.5
        sketches = sketch(features.ngrams, self.common_ngrams)
        sketches -= self.sketch_mean
        sketches /= sketch_sd
        return ScaledFeatures(
            self.transform_qualities(qualities),
            _bounded((features.surface - self.surface_mean) / self.surface_sd),
            sketches,
            _bounded((features.vectors - self.vector_mean) / self.vector_sd),
        )


class ScaledClass:
    """A class against its own centre and spread. No mark changes it, so every fit to the class shares one."""

    def __init__(self, features: Features, prior: Prior) -> None:
        self.prior, self._features, self.qualities = prior, features, prior.qualities(features)
        self.scaler = Scaler.of(features, self.qualities)
        self._kept = self.scaler.transform(features, self.qualities) if len(features) <= MAX_KEPT else None

    @classmethod
    def of(cls, essays: Texts, prior: Prior) -> "ScaledClass":
        key = cls, id(prior)  # the entry holds the prior, so its id stays its own
        if key not in essays.derived:
            essays.derived[key] = cls(essays.features, prior)
        return essays.derived[key]

    def __getitem__(self, rows: Rows) -> ScaledFeatures:
        if self._kept is not None:
            return self._kept[rows]
        return self.scaler.transform(self._features[rows], self.qualities[rows])

    def blocks(self, rows: np.ndarray) -> Iterator[ScaledFeatures]:
        return (self[rows[start : start + BLOCK]] for start in range(0, max(len(rows), 1), BLOCK))
