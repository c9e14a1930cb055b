"""Terms as columns, weighted by how rare they are in the language at large."""

import math
from collections.abc import Iterable, Sequence
from itertools import filterfalse

import numpy as np
from scipy import sparse

from comarker.text.languages import Language

TYPICAL_WORDS = 300


def general_idf(zipf: float) -> float:
    """log(N / df) in an endless corpus of essays that use each word at its general frequency."""
    return -math.log(-math.expm1(-TYPICAL_WORDS * 10 ** (zipf - 9)))


class Vocabulary:
    """Gives each stem a column as it is met."""

    def __init__(self, language: Language) -> None:
        self.language = language
        self.words: list[str] = []
        """For each column, the commonest word seen with that stem."""
        self._by_word: dict[str, int] = {}
        self._by_stem: dict[str, int] = {}

    def columns(self, words: Iterable[str]) -> list[int]:
        known, content = self._by_word, filterfalse(self.language.stop_words.__contains__, words)
        return [known[word] if word in known else self._add(word) for word in content]

    def _add(self, word: str) -> int:
        column = self._by_word[word] = self._by_stem.setdefault(self.language.stem(word), len(self.words))
        if column == len(self.words):
            self.words.append(word)
        else:
            self.words[column] = max(
                self.words[column], word, key=lambda w: (self.language.zipf.get(w, 0), w)
            )
        return column


def term_counts(rows: Sequence[Sequence[int] | np.ndarray], width: int) -> sparse.csr_array:
    columns = np.concatenate([np.zeros(0, np.int32), *(np.asarray(row, np.int32) for row in rows)])
    starts = np.cumsum([0, *map(len, rows)])
    counts = sparse.csr_array((np.ones(len(columns), np.float32), columns, starts), (len(rows), width))
    counts.sum_duplicates()
    return counts


def unit_rows(matrix: sparse.csr_array) -> sparse.csr_array:
    lengths = np.sqrt(matrix.multiply(matrix).sum(axis=1))
    return sparse.csr_array(matrix.multiply(1 / np.maximum(lengths, 1e-9)[:, None])).sorted_indices()


def unit(vectors: np.ndarray) -> np.ndarray:
    if vectors.ndim == 1:
        return vectors / max(math.sqrt(vectors @ vectors), 1e-9)
    return vectors / np.maximum(np.sqrt(np.add.reduce(vectors * vectors, -1, keepdims=True)), 1e-9)
