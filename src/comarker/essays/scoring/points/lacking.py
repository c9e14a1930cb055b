"""Which essays lack what their class says, and would still score well."""

import numpy as np

# Set on classes of 35 for few false alarms, which `benchmarks.points --honest` counts.
LACKS, MAKES = 0.3, 0.5
"""Below the first chance a point counts as left out, and from the second as made."""
MOST_MAKE, RARE, FULL_MARKS_FROM, PASS_FROM = 0.4, 0.15, 0.9, 0.4
FEWEST_COMPARED, FEWEST_SCORED, OFTEN, MOSTLY, FEWEST_WORDS = 3, 8, 0.3, 0.6, 3
TELLING_IDF, LITTLE, NEAR_THE_MIDDLE = 2.0, 0.5, 0.08


def _overrated(lacked_share: np.ndarray, shares: np.ndarray) -> np.ndarray:
    """The more an essay leaves out, the lower the score that is too good for it."""
    return shares >= np.maximum(FULL_MARKS_FROM - lacked_share, PASS_FROM)


def _listed(lacks: np.ndarray, flagged: np.ndarray) -> dict[int, list[int]]:
    return {row: np.flatnonzero(lacks[row]).tolist() for row in np.flatnonzero(flagged).tolist()}


def lacking_points(chances: np.ndarray, shares: np.ndarray) -> dict[int, list[int]]:
    """Those that lack half of the points that most essays make, or ones that few others lack.

    Where each essay makes its own choice of the points, none is common, and only an essay that makes none is listed.
    """
    if len(chances) < FEWEST_COMPARED:
        return {}
    common = np.median(chances, axis=0) >= MOST_MAKE
    lacks = (chances < LACKS) & common
    lacked_share = lacks.sum(axis=1) / max(common.sum(), 1)
    rarity = np.where(lacks, lacks.mean(axis=0), 1).prod(axis=1)
    telling = (rarity <= RARE) | ((lacked_share >= 0.5) & (lacks.sum(axis=1) > 1))
    likeliest = chances.max(axis=1)
    empty = (likeliest < LACKS) & (shares >= PASS_FROM) & (np.median(likeliest) >= MAKES)
    lacks[empty] = common if common.any() else True
    return _listed(lacks, empty | (telling & _overrated(lacked_share, shares)))


def lacking_words(
    has: np.ndarray, idf: np.ndarray, shares: np.ndarray, marked: np.ndarray
) -> dict[int, list[int]]:
    """Those that score as the better half of the class does, with far less of that half's usual words than it has."""
    if (known := np.isfinite(shares)).sum() < FEWEST_SCORED:
        return {}
    middle = float(np.median(shares[known]))
    best = shares >= middle
    usual = has[best].mean(axis=0)
    said = has @ (usual**2 * idf * (usual >= OFTEN)).astype(np.float32)
    telling = (usual >= MOSTLY) & (idf >= TELLING_IDF)
    lacks = ~has & telling
    many = lacks.sum(axis=1) >= max(FEWEST_WORDS, telling.sum() / 2)
    little = many & (said < LITTLE * np.median(said[best]))
    return _listed(lacks, little & (shares >= max(PASS_FROM, middle - NEAR_THE_MIDDLE)) & ~marked)
