"""Which character n-grams a text holds, hashed, and a fixed-size projection of them."""

from collections.abc import Sequence
from functools import cache

import numpy as np
from scipy import sparse

from comarker.text.hashes import distinct

BUCKET_BITS = 20
BUCKETS = 1 << BUCKET_BITS
SKETCH_WIDTH = 8192
_MULTIPLIER, _SHIFT = np.uint64(0x9E3779B97F4A7C15), np.uint64(29)


def _mixed(values: np.ndarray) -> np.ndarray:
    """In place."""
    values *= _MULTIPLIER
    values ^= values >> _SHIFT
    values *= _MULTIPLIER
    return values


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
        buckets = ngram_hashes(characters, sizes) >> np.uint64(64 - BUCKET_BITS)
        rows.append(distinct(buckets.astype(np.int32)))
    starts = np.cumsum([0, *map(len, rows)], dtype=np.int32)
    columns = np.concatenate([np.zeros(0, np.int32), *rows])
    return sparse.csr_array((np.ones(len(columns), bool), columns, starts), shape=(len(rows), BUCKETS))


@cache
def _sketch_slots() -> np.ndarray:
    """For each bucket, its column if it counts upwards, or its column plus the width if downwards."""
    hashes = _mixed(np.arange(1, BUCKETS + 1, dtype=np.uint64)) >> np.uint64(32)
    return (hashes % SKETCH_WIDTH + SKETCH_WIDTH * (hashes >> np.uint64(31) == 0)).astype(np.int16)


def sketch(ngrams: sparse.csr_array, kept: np.ndarray) -> np.ndarray:
    """Unit-length count sketches of the `kept` buckets. Their dot products estimate the cosines."""
    slots = np.where(kept, _sketch_slots(), 2 * SKETCH_WIDTH)
    sketches = np.empty((ngrams.shape[0], SKETCH_WIDTH), np.float32)
    for row, start, end in zip(sketches, ngrams.indptr, ngrams.indptr[1:], strict=False):
        counts = np.bincount(slots.take(ngrams.indices[start:end]), minlength=2 * SKETCH_WIDTH + 1)
        row[:] = counts[:SKETCH_WIDTH] - counts[SKETCH_WIDTH:-1]
        row /= max(np.sqrt(row @ row), 1)
    return sketches
