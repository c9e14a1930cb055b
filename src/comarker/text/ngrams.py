"""Which character n-grams a text holds, hashed, and a fixed-size projection of them."""

from collections.abc import Sequence
from functools import cache

import numpy as np
from scipy import sparse

BUCKET_BITS = 20
BUCKETS = 1 << BUCKET_BITS
SKETCH_WIDTH = 8192
_MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)


def _mixed(values: np.ndarray) -> np.ndarray:
    values = values * _MULTIPLIER
    return (values ^ (values >> np.uint64(29))) * _MULTIPLIER


def ngram_hashes(symbols: np.ndarray, sizes: Sequence[int]) -> np.ndarray:
    """A 64-bit hash of each run of symbols of each size, in order of size and then of place."""
    symbols = symbols.astype(np.uint64)
    hashes, found = np.zeros(len(symbols), np.uint64), []
    for size in range(1, max(sizes) + 1):
        last = symbols[size - 1 :]
        hashes = _mixed(hashes[: len(last)] + last)
        if size in sizes:
            found.append(hashes)
    return np.concatenate(found)


def character_ngrams(texts: Sequence[str], sizes: Sequence[int]) -> sparse.csr_array:
    """One row for each text, true in the bucket of each n-gram that it holds."""
    rows = []
    for text in texts:
        characters = np.frombuffer(text.lower().replace("\n", " ").encode("utf-32-le"), np.uint32)
        buckets = np.sort((ngram_hashes(characters, sizes) >> np.uint64(64 - BUCKET_BITS)).astype(np.int32))
        rows.append(buckets[np.diff(buckets, prepend=-1) > 0])
    starts = np.cumsum([0, *map(len, rows)])
    columns = np.concatenate([np.zeros(0, np.int32), *rows])
    return sparse.csr_array((np.ones(len(columns), bool), columns, starts), shape=(len(rows), BUCKETS))


@cache
def _sketch_plan() -> tuple[np.ndarray, np.ndarray]:
    hashes = _mixed(np.arange(1, BUCKETS + 1, dtype=np.uint64)) >> np.uint64(32)
    return (hashes % SKETCH_WIDTH).astype(np.int32), np.where(hashes >> np.uint64(31), 1, -1).astype(np.int8)


def sketch(ngrams: sparse.csr_array, kept: np.ndarray) -> np.ndarray:
    """Unit-length count sketches of the `kept` buckets. Their dot products estimate the cosines."""
    columns, signs = _sketch_plan()
    sketches = np.zeros((ngrams.shape[0], SKETCH_WIDTH), np.float32)
    for row, start, end in zip(sketches, ngrams.indptr, ngrams.indptr[1:], strict=False):
        buckets = ngrams.indices[start:end]
        buckets = buckets[kept[buckets]]
        row[:] = np.bincount(columns[buckets], signs[buckets], SKETCH_WIDTH)
    return sketches / np.maximum(np.linalg.norm(sketches, axis=1, keepdims=True), 1)
