"""The ways in which two essays can be alike, each scaled so that a typical essay has 1 with itself."""

from dataclasses import dataclass, fields

import numpy as np

from comarker.essays.scoring.features import Measures
from comarker.essays.scoring.surface import LENGTH_FEATURES
from comarker.text.ngrams import BUCKETS, sketch

KERNELS = ("priors", "length", "length_rbf", "style", "surface_rbf", "ngrams", "encoder_rbf")

MIN_ESSAYS_PER_NGRAM = 5
"""Rarer n-grams are left out: they could give an essay's words back, and they predict nothing."""
MAX_DEVIATION = 4.0
MAX_SKETCHES_AVERAGED = 2000
BLOCK = 1000
LENGTH_GAMMA, SURFACE_GAMMA, ENCODER_GAMMA = 0.5, 0.25, 0.25
_LENGTH = len(LENGTH_FEATURES)


@dataclass(frozen=True)
class Points:
    """Essays as the kernels see them, one row each."""

    qualities: np.ndarray
    surface: np.ndarray
    sketches: np.ndarray
    vectors: np.ndarray

    def __len__(self) -> int:
        return len(self.surface)

    def __getitem__(self, rows: np.ndarray | slice) -> "Points":
        return Points(*(getattr(self, field.name)[rows] for field in fields(self)))

    def followed_by(self, other: "Points") -> "Points":
        return Points(*(np.vstack([getattr(self, f.name), getattr(other, f.name)]) for f in fields(self)))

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


def kernels_between(rows: Points, columns: Points) -> np.ndarray:
    values = np.empty((len(KERNELS), len(rows), len(columns)), np.float32)
    for value, (a, gamma), (b, _) in zip(values, rows.blocks(), columns.blocks(), strict=True):
        np.matmul(a, b.T, out=value)
        if gamma is not None:
            value[:] = np.exp(gamma * (2 * value - _squares(a)[:, None] - _squares(b)))
    return values


def kernels_with_self(points: Points) -> np.ndarray:
    return np.array([np.ones(len(a)) if gamma else _squares(a) for a, gamma in points.blocks()])


@dataclass(frozen=True)
class Frame:
    """The centre and spread of a class, marked or not, against which every essay is placed."""

    quality_mean: np.ndarray
    surface_mean: np.ndarray
    surface_sd: np.ndarray
    vector_mean: np.ndarray
    vector_sd: np.ndarray
    common_ngrams: np.ndarray
    sketch_mean: np.ndarray

    @classmethod
    def of(cls, measures: Measures, qualities: np.ndarray) -> "Frame":
        # Copies of one essay count once, or five of them would make its every n-gram common.
        distinct = np.sort(np.unique(measures.surface, axis=0, return_index=True)[1])
        users = np.zeros(BUCKETS, int)
        for start in range(0, len(distinct), BLOCK):
            users += np.bincount(measures.ngrams[distinct[start : start + BLOCK]].indices, minlength=BUCKETS)
        common = users >= MIN_ESSAYS_PER_NGRAM
        vector_sd = measures.vectors.std(axis=0)
        return cls(
            qualities.mean(axis=0),
            measures.surface.mean(axis=0),
            np.maximum(measures.surface.std(axis=0), 0.01),
            measures.vectors.mean(axis=0),
            np.maximum(vector_sd, 1e-3),
            common,
            sketch(measures.ngrams[distinct[:MAX_SKETCHES_AVERAGED]], common).mean(axis=0),
        )

    def place_qualities(self, qualities: np.ndarray) -> np.ndarray:
        return _bounded(qualities - self.quality_mean)

    def place(self, measures: Measures, qualities: np.ndarray) -> Points:
        sketch_sd = max(1 - float(self.sketch_mean @ self.sketch_mean), 0.1) ** 0.5
        sketches = sketch(measures.ngrams, self.common_ngrams)
        sketches -= self.sketch_mean
        sketches /= sketch_sd
        return Points(
            self.place_qualities(qualities),
            _bounded((measures.surface - self.surface_mean) / self.surface_sd),
            sketches,
            _bounded((measures.vectors - self.vector_mean) / self.vector_sd),
        )
