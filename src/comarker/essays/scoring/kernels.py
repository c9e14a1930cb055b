"""The ways in which two essays can be alike, each scaled so that a typical essay has 1 with itself."""

from collections.abc import Iterator
from dataclasses import dataclass, field, fields, replace

import numpy as np

from comarker.essays.scoring.features import Features, Rows, Texts
from comarker.essays.scoring.prior import Prior
from comarker.essays.scoring.surface import LENGTH_FEATURES
from comarker.text.ngrams import BUCKETS, sketch

KERNELS = ("priors", "length", "length_rbf", "style", "surface_rbf", "ngrams", "encoder_rbf", "joint_rbf")

MIN_ESSAYS_PER_NGRAM = 5
"""Rarer n-grams are left out: they could give an essay's words back, and they predict nothing."""
MAX_DEVIATION = 4.0
STEADYING_ESSAYS, MIN_SPREAD_SHARE = 5, 0.1
MAX_SKETCHES_AVERAGED = 2000
BLOCK = 1000
MAX_KEPT = 4000
"""Scaled features take 40 KB an essay. Those of a larger class are made again, a block at a time."""
LENGTH_GAMMA, SURFACE_GAMMA, ENCODER_GAMMA, JOINT_GAMMA = 0.5, 0.25, 0.25, 0.1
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
        return ScaledFeatures(*(getattr(self, f.name)[rows] for f in fields(self)))

    def followed_by(self, other: "ScaledFeatures") -> "ScaledFeatures":
        return ScaledFeatures(
            *(np.vstack([getattr(self, f.name), getattr(other, f.name)]) for f in fields(self))
        )

    def blocks(self) -> list[tuple[np.ndarray, float | None]]:
        """For each of KERNELS: its coordinates, and its RBF's gamma, or None if it is linear."""
        length, style = _per_column(self.surface[:, :_LENGTH]), _per_column(self.surface[:, _LENGTH:])
        vectors = _per_column(self.vectors)
        return [
            (self.qualities, None),
            (length, None),
            (length, LENGTH_GAMMA),
            (style, None),
            (np.hstack([length, style]), SURFACE_GAMMA),
            (self.sketches, None),
            (vectors, ENCODER_GAMMA),
            (np.hstack([_per_column(self.qualities), length, vectors]), JOINT_GAMMA),
        ]


def _per_column(block: np.ndarray) -> np.ndarray:
    return block / max(block.shape[1], 1) ** 0.5


def _bounded(deviations: np.ndarray) -> np.ndarray:
    return np.clip(np.nan_to_num(deviations), -MAX_DEVIATION, MAX_DEVIATION).astype(np.float32)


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


def _no_columns() -> np.ndarray:
    return np.zeros(0, np.float32)


@dataclass(frozen=True)
class Scaler:
    """The centre and spread against which every essay is scaled. A value that is not known counts as the centre."""

    quality_mean: np.ndarray
    surface_mean: np.ndarray
    surface_sd: np.ndarray
    vector_mean: np.ndarray
    vector_sd: np.ndarray
    common_ngrams: np.ndarray = field(default_factory=_no_columns)
    sketch_mean: np.ndarray = field(default_factory=_no_columns)

    def transform_qualities(self, qualities: np.ndarray) -> np.ndarray:
        return _bounded(qualities - self.quality_mean)

    def sketches(self, features: Features) -> np.ndarray:
        if not len(self.sketch_mean):
            return np.zeros((len(features), 0), np.float32)
        return self.centred(sketch(features.ngrams, self.common_ngrams))

    def centred(self, sketches: np.ndarray) -> np.ndarray:
        """In place."""
        sketches -= self.sketch_mean
        sketches /= max(1 - float(self.sketch_mean @ self.sketch_mean), 0.1) ** 0.5
        return sketches

    def transform(
        self, features: Features, qualities: np.ndarray, sketches: np.ndarray | None = None
    ) -> ScaledFeatures:
        return ScaledFeatures(
            self.transform_qualities(qualities),
            _bounded((features.surface - self.surface_mean) / self.surface_sd),
            self.sketches(features) if sketches is None else sketches,
            _bounded((features.vectors - self.vector_mean) / self.vector_sd),
        )


class _WholeClass:
    """What no mark changes, so that every fit to a class shares it."""

    def __init__(self, features: Features) -> None:
        # Copies of one essay count once, or five of them would make its every n-gram common.
        distinct = np.sort(np.unique(features.surface, axis=0, return_index=True)[1])
        users = np.zeros(BUCKETS, int)
        for start in range(0, len(distinct), BLOCK):
            users += np.bincount(features.ngrams[distinct[start : start + BLOCK]].indices, minlength=BUCKETS)
        common, averaged = users >= MIN_ESSAYS_PER_NGRAM, distinct[:MAX_SKETCHES_AVERAGED]
        every = sketch(features.ngrams, common) if len(features) <= MAX_KEPT else None
        self.scaler = Scaler(
            _no_columns(),
            features.surface.mean(axis=0),
            np.maximum(features.surface.std(axis=0), 0.01),
            features.vectors.mean(axis=0),
            np.maximum(features.vectors.std(axis=0), 1e-3),
            common,
            (sketch(features.ngrams[averaged], common) if every is None else every[averaged]).mean(axis=0),
        )
        self.sketches = None if every is None else self.scaler.centred(every)


def _spread(rows: np.ndarray, of_class: np.ndarray) -> np.ndarray:
    """A few essays say little of each column. The class's spreads, at these essays' overall size, steady them."""
    variance = rows.var(axis=0, ddof=1) if len(rows) > 1 else of_class**2
    size = float(np.mean(variance / of_class**2)) if len(of_class) else 1
    steadied = (len(rows) * variance + STEADYING_ESSAYS * size * of_class**2) / (len(rows) + STEADYING_ESSAYS)
    return np.maximum(np.sqrt(steadied), MIN_SPREAD_SHARE * of_class)


class ScaledClass:
    """A class against the centre and spread of the essays in `frame`."""

    def __init__(self, essays: Texts, prior: Prior, frame: np.ndarray) -> None:
        if _WholeClass not in essays.derived:
            essays.derived[_WholeClass] = _WholeClass(essays.features)
        self._features, self._whole = essays.features, essays.derived[_WholeClass]
        self._dense = self._features.without_ngrams
        blocks = (self._dense[start : start + BLOCK] for start in range(0, len(essays), BLOCK))
        self.qualities = np.vstack([prior.qualities(block) for block in blocks])
        self.scaler = replace(self._whole.scaler, quality_mean=self.qualities[frame].mean(axis=0))
        if len(frame) < len(essays):
            surface, vectors = self._dense.surface[frame], self._dense.vectors[frame]
            self.scaler = replace(
                self.scaler,
                surface_mean=surface.mean(axis=0),
                surface_sd=_spread(surface, self.scaler.surface_sd),
                vector_mean=vectors.mean(axis=0),
                vector_sd=_spread(vectors, self.scaler.vector_sd),
            )

    def __getitem__(self, rows: Rows) -> ScaledFeatures:
        if self._whole.sketches is None:
            return self.scaler.transform(self._features[rows], self.qualities[rows])
        return self.scaler.transform(self._dense[rows], self.qualities[rows], self._whole.sketches[rows])

    def blocks(self, rows: np.ndarray) -> Iterator[ScaledFeatures]:
        return (self[rows[start : start + BLOCK]] for start in range(0, max(len(rows), 1), BLOCK))
