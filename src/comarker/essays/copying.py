"""Passages that an essay repeats, or shares with the prompt, a model essay or a classmate."""

import re
import zlib
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import takewhile

import numpy as np
from scipy import sparse

from comarker.text.characters import tidy
from comarker.text.languages import Language
from comarker.text.ngrams import ngram_hashes

_QUOTATION = re.compile(r'"[^"]{1,400}"|“[^”]{1,200}”')
MIN_COPIED_WORDS = 30
MIN_COHORT_FOR_NORMS = 8


@dataclass(frozen=True)
class PeerRule:
    """Two essays are too alike if they share `min_share` of one, in phrases that few others use."""

    min_share: float
    few: int
    few_share: float
    few_at_most: int

    def few_of(self, essays: int) -> float:
        return min(max(self.few, self.few_share * essays), self.few_at_most)


# A passage that a fifth of the class has was probably supplied, but nearly whole essays may go round a ring.
PEER_RULES = (PeerRule(0.25, 2, 0.2, 12), PeerRule(0.7, 4, 0.5, 50))


@lru_cache(maxsize=200_000)
def _code(unit: str) -> int:
    return zlib.crc32(unit.encode())


@dataclass(frozen=True)
class Shingled:
    """A text, with a hash of the run of units that starts at each of its units."""

    text: str
    starts: np.ndarray
    shingles: np.ndarray
    size: int

    @classmethod
    def of(cls, text: str, language: Language) -> "Shingled":
        units, starts = language.units(text)
        codes = np.fromiter(map(_code, units), np.uint64, len(units))
        size = language.shingle_size
        return cls(text, np.array(starts, np.int32), ngram_hashes(codes, [size]), size)

    def covered(self, shingles: np.ndarray) -> np.ndarray:
        """The units that lie in the chosen shingles."""
        if not shingles.any():
            return np.zeros(len(self.starts), bool)
        return np.convolve(shingles, np.ones(self.size, int)) > 0

    def repeats(self) -> np.ndarray:
        """The units in runs that the text has already had."""
        again = np.ones(len(self.shingles), bool)
        again[np.unique(self.shingles, return_index=True)[1]] = False
        return self.covered(again)

    def quoted(self) -> np.ndarray:
        inside = np.zeros(len(self.starts), bool)
        for match in _QUOTATION.finditer(self.text):
            inside[slice(*np.searchsorted(self.starts, match.span()))] = True
        return inside

    def without(self, units: np.ndarray) -> str:
        """The text less some units, each with the punctuation that follows it."""
        bounds = [0, *self.starts[1:].tolist(), len(self.text)]
        kept = zip(bounds, bounds[1:], units.tolist(), strict=False)
        return tidy("".join(self.text[start:end] for start, end, gone in kept if not gone))

    def excerpt(self, units: np.ndarray) -> str:
        start = self.starts[np.argmax(units)]
        return opening(self.text[start:], 8 * self.size // 6)


def opening(text: str, units: int = 8) -> str:
    """The first few words of a passage, in quotation marks."""
    found = re.match(rf"(?:\W*(?:[A-Za-z0-9']+|\w)){{1,{units}}}", text)
    return f"“{' '.join(found[0].split()) if found else ''}…”"


def supplied_openings(texts: Sequence[str], language: Language) -> list[int]:
    """Where each essay's own writing starts, after opening sentences that most of the class has."""
    sentences = [[(text[a:b].strip(), b) for a, b in language.sentence_spans(text)[:-1]] for text in texts]
    users = Counter(sentence for own in sentences for sentence in {each for each, _ in own[:20]})
    supplied = [takewhile(lambda pair: users[pair[0]] > max(2, len(texts) / 2), own) for own in sentences]
    return [max((end for _, end in own), default=0) for own in supplied]


def long_runs(units: np.ndarray, at_least: float) -> np.ndarray:
    edges = np.flatnonzero(np.diff(units, prepend=False, append=False)).reshape(-1, 2)
    kept = np.zeros(len(units), bool)
    for start, end in edges[edges[:, 1] - edges[:, 0] >= at_least]:
        kept[start:end] = True
    return kept


class ShingleIndex:
    """Which essays hold each shingle that more than one of them holds."""

    def __init__(self, essays: Sequence[Shingled], cohorts: Sequence[np.ndarray]) -> None:
        self.essays, self.cohorts = essays, cohorts
        distinct = [np.unique(essay.shingles) for essay in essays]
        hashes, counts = np.unique(np.concatenate(distinct), return_counts=True)
        self.shared = hashes[counts > 1]
        columns = [found[found >= 0] for found in map(self._columns, distinct)]
        starts = np.cumsum([0, *map(len, columns)])
        ones = np.ones(starts[-1], np.int32)
        self.holders = sparse.csr_array(
            (ones, np.concatenate(columns), starts), (len(essays), len(self.shared))
        )

    def _columns(self, shingles: np.ndarray) -> np.ndarray:
        """Each shingle's place among the shared ones, or -1."""
        if not len(self.shared):
            return np.full(len(shingles), -1)
        places = np.searchsorted(self.shared, shingles) % len(self.shared)
        return np.where(self.shared[places] == shingles, places, -1)

    def common(self, rule: PeerRule) -> np.ndarray:
        """For each shared shingle, whether many in one cohort, or in the whole run, use it."""
        common = self.holders.sum(axis=0) > rule.few_of(len(self.essays))
        for rows in self.cohorts:
            columns, users = np.unique(self.holders[rows].indices, return_counts=True)
            common[columns[users > rule.few_of(len(rows))]] = True
        return common

    def among(self, essay: Shingled, chosen: np.ndarray) -> np.ndarray:
        """For each of the essay's shingles, whether it is one of the `chosen` shared ones."""
        columns = self._columns(essay.shingles)
        return (columns >= 0) & chosen[columns] if len(chosen) else columns >= 0

    def closest_peers(self, usable: np.ndarray) -> Iterator[tuple[int, int]]:
        """Each essay that shares a usable shingle, and the essay with which it shares most."""
        holders = self.holders[:, np.flatnonzero(usable)]
        transposed = holders.T.tocsr()
        for first in range(0, len(self.essays), 2000):
            block = holders[first : first + 2000] @ transposed
            block.sort_indices()
            for row, (start, end) in enumerate(zip(block.indptr, block.indptr[1:], strict=False), first):
                peers, counts = block.indices[start:end], block.data[start:end]
                if len(peers) > 1:
                    yield row, int(peers[np.argmax(counts * (peers != row))])


def peer_copies(
    index: ShingleIndex, supplied: np.ndarray, language: Language
) -> dict[int, tuple[int, np.ndarray]]:
    """For each essay that is too like another: that other, and the units that they share.

    `supplied` shingles, quotations and phrases that much of the class uses do not count.
    """
    found: dict[int, tuple[int, np.ndarray]] = {}
    least = MIN_COPIED_WORDS * language.units_per_word
    for rule in PEER_RULES:
        usable = ~index.common(rule) & ~np.isin(index.shared, supplied)
        shares, candidates = np.zeros(len(index.essays)), {}
        for row, peer in index.closest_peers(usable):
            essay, other = index.essays[row], index.essays[peer]
            units = essay.covered(index.among(essay, usable) & np.isin(essay.shingles, other.shingles))
            unquoted = units & ~essay.quoted() if units.sum() >= least else units
            shares[row] = unquoted.mean()
            if unquoted.sum() >= least:
                candidates[row] = (peer, units)
        for rows in index.cohorts:
            # In a translation, everyone has much in common with somebody.
            usual = 3 * np.median(shares[rows]) if len(rows) >= MIN_COHORT_FOR_NORMS else 0
            limit = max(rule.min_share, min(usual, 0.9))
            found |= {
                row: candidates[row] for row in rows.tolist() if row in candidates and shares[row] >= limit
            }
    return found
