"""Essays that are too like another in the run, found through the runs of words that few essays share."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np
from scipy import sparse

from comarker.essays.checks.copying import Shingled
from comarker.text.hashes import distinct, places_in
from comarker.text.languages import Language

MIN_COPIED_WORDS = 30
MIN_COHORT_FOR_NORMS = 8
MAX_VERSIONS = 4
"""A name on more essays than this, such as "anonymous", is not one student's."""
_BLOCK = 2000


@dataclass(frozen=True)
class PeerRule:
    """Two essays are too alike if they share `min_share` of one, in phrases that few others use."""

    min_share: float
    few: int
    few_share: float
    few_at_most: int
    """This bounds the essays that one shingle leads to, so the search grows only as the run does."""

    def few_of(self, essays: int) -> float:
        return min(max(self.few, self.few_share * essays), self.few_at_most)


# A passage that a fifth of the class has was probably supplied, but nearly whole essays may go round a ring.
PEER_RULES = (PeerRule(0.25, 2, 0.2, 12), PeerRule(0.7, 4, 0.5, 50))


def _shared(essays: Sequence[Shingled]) -> np.ndarray:
    hashes, filled = np.empty(sum(len(essay.shingles) for essay in essays), np.uint64), 0
    for essay in essays:
        shingles = distinct(essay.shingles)
        hashes[filled : filled + len(shingles)] = shingles
        filled += len(shingles)
    hashes = hashes[:filled]
    hashes.sort()
    return distinct(hashes[1:][hashes[1:] == hashes[:-1]])


def _writers(names: Sequence[str]) -> np.ndarray:
    """For each essay, the first row that bears its name. A resubmission is no copy of the student's own work."""
    names = ["".join(name.casefold().split()) for name in names]
    bearers, first = Counter(names), dict[str, int]()
    return np.array(
        [
            first.setdefault(name, row) if name and bearers[name] <= MAX_VERSIONS else row
            for row, name in enumerate(names)
        ]
    )


def _columns(essays: Sequence[Shingled], shared: np.ndarray) -> Iterator[np.ndarray]:
    """Each shingle's place among the shared ones, or -1."""
    for first in range(0, len(essays), _BLOCK):
        block = [essay.shingles for essay in essays[first : first + _BLOCK]]
        yield from np.split(places_in(shared, np.concatenate(block)), np.cumsum(list(map(len, block)))[:-1])


class ShingleIndex:
    """Which essays hold each shingle that more than one of them holds.

    Arrays over the shared shingles have one more entry at the end, for the -1 of a shingle that is not shared.
    """

    def __init__(
        self, essays: Sequence[Shingled], cohorts: Sequence[np.ndarray], names: Sequence[str]
    ) -> None:
        self.essays, self.cohorts = essays, cohorts
        self.writers = _writers(names)
        self.shared = _shared(essays)
        self.columns = list(_columns(essays, self.shared))
        held = [columns[columns >= 0] for columns in self.columns]
        starts = np.cumsum([0, *map(len, held)], dtype=np.int32)
        self.holders = sparse.csr_array(
            (np.ones(starts[-1], np.int32), np.concatenate(held), starts), (len(essays), len(self.shared) + 1)
        )
        self.holders.sum_duplicates()
        self.holders.data[:] = 1
        self.common = cache(self._common)

    def _common(self, rule: PeerRule) -> np.ndarray:
        """For each shared shingle, whether many in one cohort, or in the whole run, use it."""
        common = self.holders.sum(axis=0) > rule.few_of(len(self.essays))
        for rows in self.cohorts:
            if (few := rule.few_of(len(rows))) < min(len(rows), rule.few_of(len(self.essays))):
                columns, users = np.unique(self.holders[rows].indices, return_counts=True)
                common[columns[users > few]] = True
        return common

    def unusual(self, row: int) -> np.ndarray:
        """For each of an essay's shingles, whether few others use it."""
        return ~self.common(PEER_RULES[0])[self.columns[row]]

    def closest_peers(self, usable: np.ndarray) -> Iterator[tuple[int, int]]:
        """Each essay that shares a usable shingle, and the other student's essay with which it shares most."""
        holders = self.holders[:, np.flatnonzero(usable)]
        transposed = holders.T.tocsr()
        for first in range(0, len(self.essays), _BLOCK):
            block = holders[first : first + _BLOCK] @ transposed
            rows, counts = np.flatnonzero(np.diff(block.indptr) > 1), np.diff(block.indptr)
            others = self.writers[block.indices] != np.repeat(
                self.writers[first : first + len(counts)], counts
            )
            # Of two peers that share as much, the earlier.
            merit = np.append(block.data.astype(np.int64) * others * len(self.essays) - block.indices, 0)
            bounds = np.column_stack([block.indptr[rows], block.indptr[rows + 1]]).ravel()
            best = np.maximum.reduceat(merit, bounds)[::2] if len(rows) else merit[:0]
            rows, best = rows[best > 0], best[best > 0]
            yield from zip((first + rows).tolist(), (-best % len(self.essays)).tolist(), strict=True)


def peer_copies(
    index: ShingleIndex, supplied: np.ndarray, language: Language
) -> dict[int, tuple[int, np.ndarray]]:
    """For each essay that is too like another: that other, and the units that they share.

    `supplied` shingles, quotations and phrases that much of the class uses do not count.
    """
    found: dict[int, tuple[int, np.ndarray]] = {}
    least = MIN_COPIED_WORDS * language.units_per_word
    unsupplied = np.append(~np.isin(index.shared, supplied), False)
    in_peer = np.zeros(len(unsupplied), bool)
    for rule in PEER_RULES:
        usable = ~index.common(rule) & unsupplied
        shares, candidates = np.zeros(len(index.essays)), {}
        for row, peer in index.closest_peers(usable):
            essay, theirs = index.essays[row], index.columns[peer]
            in_peer[theirs] = usable[theirs]
            units = essay.covered(in_peer[index.columns[row]])
            in_peer[theirs] = False
            if (size := np.count_nonzero(units)) >= least:
                size = np.count_nonzero(units & ~essay.quoted())
            shares[row] = size / len(units)
            if size >= least and shares[row] >= rule.min_share:
                candidates[row] = (peer, units)
        for rows in index.cohorts:
            # In a translation, everyone has much in common with somebody.
            usual = 3 * np.median(shares[rows]) if len(rows) >= MIN_COHORT_FOR_NORMS else 0
            found |= {
                r: candidates[r] for r in rows.tolist() if r in candidates and shares[r] >= min(usual, 0.9)
            }
    return found
