"""What texts are about, passage by passage, seen through their words and through an encoder."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import filterfalse, pairwise
from typing import Any

import numpy as np
from scipy import sparse

from comarker.essays.checks.spelling import respelt
from comarker.essays.checks.topic.common_ground import CommonGround
from comarker.text.encoder import TextEncoder
from comarker.text.languages import Language, Span
from comarker.text.tfidf import Vocabulary, term_counts, unit, unit_rows

MIN_PIECE_WORDS, MAX_PIECE_WORDS = 14, 45
MIN_KEYWORD_LIST = 6
KEY_TERMS = 5
_BREAK = re.compile(r"[ ,;]+")

Matrix = Any
"""A dense or a sparse array."""


@dataclass(frozen=True)
class Pieces:
    """One text in pieces of a sentence or two."""

    text: str
    spans: list[Span]
    sizes: np.ndarray
    terms: list[list[int]]
    vectors: np.ndarray | None


def piece_spans(text: str, language: Language) -> list[Span]:
    """Short sentences are joined, and those that run on are cut."""
    ends, size = [], 0
    for start, end in language.sentence_spans(text):
        words = language.amount(text[start:end])
        breaks = (
            [found.end() for found in _BREAK.finditer(text, start, end)] if words > MAX_PIECE_WORDS else []
        )
        parts = min(math.ceil(words / MAX_PIECE_WORDS), len(breaks))
        ends += [breaks[len(breaks) * part // parts] for part in range(1, parts)]
        size += words
        if size >= MIN_PIECE_WORDS or (text[end - 1 : end] == "\n" and size >= MIN_PIECE_WORDS / 2):
            ends.append(end)
            size = 0
    return list(pairwise([0, *sorted({end for end in ends if end < len(text)}), len(text)]))


def _prose(text: str, language: Language) -> str:
    """Without any sentence that is only a row of keywords, which says nothing of what the essay is about."""

    def is_list(sentence: str) -> bool:
        words = language.words(sentence)
        return len(words) >= MIN_KEYWORD_LIST * language.units_per_word and language.stop_words.isdisjoint(
            words
        )

    return respelt(" ".join(filterfalse(is_list, language.sentences(text))))


def cut_up(texts: Sequence[str], vocabulary: Vocabulary, encoder: TextEncoder | None) -> list[Pieces]:
    language = vocabulary.language
    spans = [piece_spans(text, language) for text in texts]
    parts = [[_prose(text[a:b], language) for a, b in own] for text, own in zip(texts, spans, strict=True)]
    vectors = unit(encoder.encode([part for own in parts for part in own])) if encoder else None
    pieces, row = [], 0
    for text, own_spans, own in zip(texts, spans, parts, strict=True):
        words = [language.words(part) for part in own]
        sizes = np.array([len(each) + 1e-3 for each in words], np.float32)
        own_vectors = None if vectors is None else vectors[row : row + len(own)]
        pieces.append(Pieces(text, own_spans, sizes, [*map(vocabulary.columns, words)], own_vectors))
        row += len(own)
    return pieces


@dataclass(frozen=True)
class Contents:
    """Several texts, with a unit vector for each in every view."""

    pieces: list[Pieces]
    views: dict[str, Matrix]
    words: list[str]
    idf: np.ndarray

    @classmethod
    def of(
        cls, texts: Sequence[str], language: Language, encoder: TextEncoder | None, ground: CommonGround
    ) -> "Contents":
        vocabulary = Vocabulary(language)
        pieces = cut_up(texts, vocabulary, encoder)
        return cls.weighed(pieces, vocabulary.words, ground.idf(vocabulary.words, language), ground)

    @classmethod
    def weighed(
        cls, pieces: list[Pieces], words: list[str], idf: np.ndarray, ground: CommonGround
    ) -> "Contents":
        counts = term_counts([[term for piece in each.terms for term in piece] for each in pieces], len(idf))
        counts.data = np.sqrt(counts.data) * idf[counts.indices]
        views = {"words": unit_rows(counts)}
        if pieces[0].vectors is not None:
            pieces = [replace(each, vectors=ground.whitened(np.asarray(each.vectors))) for each in pieces]
            views["meaning"] = unit(np.array([each.sizes @ np.asarray(each.vectors) for each in pieces]))
        return cls(pieces, views, words, idf)

    def __len__(self) -> int:
        return len(self.pieces)

    def __getitem__(self, rows: np.ndarray) -> "Contents":
        views = {name: view[rows] for name, view in self.views.items()}
        return Contents([self.pieces[row] for row in rows], views, self.words, self.idf)

    def term_weights(self, row: int) -> tuple[np.ndarray, np.ndarray]:
        """The columns of one text's terms, in order, and their weights."""
        words: sparse.csr_array = self.views["words"]
        own = slice(words.indptr[row], words.indptr[row + 1])
        return words.indices[own], words.data[own]

    def key_terms(self, row: int | None = None) -> str:
        """The heaviest terms of one text, or of all of them together."""
        if row is None:
            weights = self.views["words"].sum(axis=0)
            columns, weights = np.flatnonzero(weights), weights[weights > 0]
        else:
            columns, weights = self.term_weights(row)
        best = columns[np.argsort(-weights, kind="stable")[:KEY_TERMS]]
        return ", ".join(self.words[column] for column in best) or "no key terms"


def cosines(rows: Matrix, columns: Matrix) -> np.ndarray:
    product = rows @ columns.T
    return product if isinstance(product, np.ndarray) else product.toarray()
