"""An index of a bank's words and pairs of words, in which looking up one question has a bounded cost."""

import zlib
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from itertools import chain

import numpy as np
from scipy import sparse
from sparse_dot_topn import sp_matmul_topn

from comarker.questions.differences import FRAME
from comarker.questions.normalised import Normalised
from comarker.runtime.progress import tracked
from comarker.text.hashes import places_in
from comarker.text.languages import ENGLISH
from comarker.text.memo import Memo
from comarker.text.ngrams import ngram_hashes
from comarker.wording import Message

# Set with `benchmarks.whole_bank`.
QUERY_TERMS, MAX_HOLDERS = 24, 150
"""A question is looked up by its heaviest terms, among the questions in which each weighs most.

Those are the ones with no rarer terms to be found by.
"""
BY_WORDS, MIN_WORDS_COSINE = 10, 0.3
PAIR_WEIGHT, OPTION_WEIGHT = 0.6, 0.5
LEAST_IDF = 2
"""In a bank of a thousand copies, the words that all of them share must still count."""
_HASHES, _BLOCK = 2**31 - 1, 10_000

_CODES = Memo[str, int](
    lambda token: (
        0
        if token in FRAME and token.isascii()
        else 1 + zlib.crc32(ENGLISH.stem(token.lower()).encode(errors="replace"))
    )
)


def hashed_terms(questions: Sequence[Normalised]) -> sparse.csr_array:
    """A row for each question and a column for each hash, in hundredths of a use and at most two uses.

    Terms come from the stem and key, and more lightly from the options.
    """
    parts = [(question.stem, *question.key, *question.options) for question in questions]
    flat = list(chain.from_iterable(parts))
    words = np.array(_CODES.each(chain.from_iterable(flat)), np.uint64)
    part = np.repeat(np.arange(len(flat)), list(map(len, flat)))[words > 0]
    words = words[words > 0]
    owners = np.repeat(np.arange(len(questions), dtype=np.int32), list(map(len, parts)))
    weights = np.array(
        [w for f in questions for w in [1] * (1 + len(f.key)) + [OPTION_WEIGHT] * len(f.options)]
    )
    joined = np.flatnonzero(part[1:] == part[:-1])
    hashes = ngram_hashes(words, [1, 2])[np.append(np.arange(len(words)), len(words) + joined)] % _HASHES
    where = np.append(part, part[joined])
    values = weights[where] * np.repeat([1, PAIR_WEIGHT], [len(words), len(joined)])
    table = sparse.csr_array(
        (100 * values**2, (owners[where], hashes.astype(np.int32))), (len(questions), _HASHES)
    )
    table.data = np.minimum(table.data, 200).round().astype(np.uint8)
    return table


def _in_blocks(work: Callable[[slice], object], total: int, cores: int) -> list:
    blocks = [slice(first, first + _BLOCK) for first in range(0, total, _BLOCK)]
    if len(blocks) < 2:
        return [work(slice(None))]
    pool = ThreadPoolExecutor(cores)
    try:
        return list(tracked(pool.map(work, blocks), Message("Finding candidates"), len(blocks)))
    finally:
        pool.shutdown(cancel_futures=True)


def cosines_of(table: sparse.csr_array, pairs: np.ndarray) -> np.ndarray:
    """For each pair of a table's unit rows."""
    blocks = np.array_split(pairs, 1 + len(pairs) // _BLOCK)
    return np.concatenate([table[block[:, 0]].multiply(table[block[:, 1]]).sum(axis=1) for block in blocks])


def _only(table: sparse.csr_array, kept: np.ndarray, sizes: np.ndarray) -> sparse.csr_matrix:
    starts = np.append(0, np.cumsum(sizes)).astype(np.int32)
    return sparse.csr_matrix((table.data[kept], table.indices[kept], starts), table.shape)


def _heaviest(table: sparse.csr_array, count: int) -> sparse.csr_matrix:
    """Only so many entries of each row."""
    sizes = np.diff(table.indptr)
    rows = np.repeat(np.arange(len(sizes)), sizes)
    order = np.argsort(2.0 * rows - table.data, kind="stable")
    return _only(table, order[np.arange(len(rows)) - table.indptr[rows] < count], np.minimum(sizes, count))


def _heaviest_holders(table: sparse.csr_array) -> sparse.csr_matrix:
    """As `_heaviest`, for a table of very many rows, few of them long."""
    sizes, kept = np.diff(table.indptr), np.ones(table.nnz, bool)
    for row in np.flatnonzero(sizes > MAX_HOLDERS):
        start, end = table.indptr[row : row + 2]
        kept[start + np.argsort(-table.data[start:end], kind="stable")[MAX_HOLDERS:]] = False
    return _only(table, kept, np.minimum(sizes, MAX_HOLDERS))


@dataclass(frozen=True)
class Weighting:
    """A bank's terms, and how rare each is in it."""

    hashes: np.ndarray
    holders: np.ndarray
    questions: int

    @classmethod
    def of(cls, counts: sparse.csr_array) -> "Weighting":
        hashes, holders = np.unique(counts.indices, return_counts=True)
        return cls(hashes, holders.astype(np.int32), counts.shape[0])

    def __call__(self, counts: sparse.csr_array) -> sparse.csr_array:
        """Unit TF-IDF rows, less the terms that the bank lacks."""
        columns = places_in(self.hashes, counts.indices)
        known, rows = columns >= 0, np.repeat(np.arange(counts.shape[0]), np.diff(counts.indptr))
        holders = np.ones(len(columns), np.int32)
        holders[known] = self.holders[columns[known]]
        values = np.sqrt(counts.data / 100) * (LEAST_IDF + np.log((self.questions + 50) / holders))
        values /= np.sqrt(np.bincount(rows, values**2))[rows]
        starts = np.append(0, np.cumsum(known))[counts.indptr].astype(np.int32)
        shape = (counts.shape[0], len(self.hashes))
        return sparse.csr_array((values[known].astype(np.float32), columns[known], starts), shape)


@dataclass(frozen=True)
class TermIndex:
    weighting: Weighting
    holders: sparse.csr_matrix
    """A row for each term, with its weight in each of its heaviest holders."""

    @classmethod
    def of(cls, counts: sparse.csr_array, cores: int) -> tuple["TermIndex", sparse.csr_array]:
        """The index, and the questions' own weighted rows."""
        weighting = Weighting.of(counts)
        table = sparse.vstack(_in_blocks(lambda rows: weighting(counts[rows]), counts.shape[0], cores), "csr")
        return cls(weighting, _heaviest_holders(table.T.tocsr())), table

    def nearest(self, rows: sparse.csr_array, count: int = BY_WORDS) -> tuple[np.ndarray, np.ndarray]:
        """Pairs of one of the weighted rows and an indexed question."""
        found = sp_matmul_topn(_heaviest(rows, QUERY_TERMS), self.holders, top_n=count).tocoo()
        return found.row, found.col

    def pairs_within(self, table: sparse.csr_array, searched: np.ndarray, cores: int) -> np.ndarray:
        """Each of the `searched` questions with those most like it. `table` came with the index."""
        shared = self.weighting.holders > 1

        def search(block: slice) -> np.ndarray:
            rows = table[searched[block]]
            # A question's heaviest terms would else be those that only it has.
            rows.data *= shared[rows.indices]
            rows.eliminate_zeros()
            a, b = self.nearest(rows, BY_WORDS + 1)
            a, b = (side[searched[block][a] != b] for side in (a, b))
            close = rows[a].multiply(table[b]).sum(axis=1) >= MIN_WORDS_COSINE
            return np.column_stack([searched[block][a], b])[close]

        return np.vstack(_in_blocks(search, len(searched), cores))
