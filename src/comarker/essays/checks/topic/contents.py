"""What texts are about, passage by passage, seen through their words and through an encoder."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import accumulate, chain, filterfalse, pairwise
from typing import Any

import numpy as np
from scipy import sparse

from comarker.essays.checks.spelling import DOUBTFUL_BELOW, respelt
from comarker.essays.checks.topic.background import Background
from comarker.text.encoder import TextEncoder
from comarker.text.languages import Language, Span
from comarker.text.tfidf import Vocabulary, term_counts, unit, unit_rows
from comarker.wording import Message, joined

MIN_SEGMENT_WORDS, MAX_SEGMENT_WORDS = 14, 45
MIN_KEYWORD_LIST = 6
KEY_TERMS = 5
NO_WEIGHT = 1e-3
_BREAK = re.compile(r"[ ,;]+")

Matrix = Any
"""A dense or a sparse array."""


@dataclass(frozen=True)
class Segments:
    """One text in segments of a sentence or two."""

    text: str
    spans: list[Span]
    sizes: np.ndarray
    terms: list[list[int]]
    vectors: np.ndarray | None


def segment_spans(text: str, language: Language) -> list[Span]:
    """Short sentences are joined, and those that run on are cut."""
    ends, size = [], 0
    for start, end in language.sentence_spans(text):
        words = language.amount(text[start:end])
        breaks = (
            [found.end() for found in _BREAK.finditer(text, start, end)] if words > MAX_SEGMENT_WORDS else []
        )
        parts = min(math.ceil(words / MAX_SEGMENT_WORDS), len(breaks))
        ends += [breaks[len(breaks) * part // parts] for part in range(1, parts)]
        size += words
        if size >= MIN_SEGMENT_WORDS or (text[end - 1 : end] == "\n" and size >= MIN_SEGMENT_WORDS / 2):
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


def cut_up(texts: Sequence[str], vocabulary: Vocabulary, encoder: TextEncoder | None) -> list[Segments]:
    language = vocabulary.language
    spans = [segment_spans(text, language) for text in texts]
    parts = [
        [_prose(text[a:b], language) for a, b in edges] for text, edges in zip(texts, spans, strict=True)
    ]
    vectors = unit(encoder.encode([part for prose in parts for part in prose])) if encoder else None
    segments, row = [], 0
    for text, edges, prose in zip(texts, spans, parts, strict=True):
        words = [language.words(part) for part in prose]
        sizes = np.array([len(part) + 1e-3 for part in words], np.float32)
        its_vectors = None if vectors is None else vectors[row : row + len(prose)]
        segments.append(Segments(text, edges, sizes, [*map(vocabulary.columns, words)], its_vectors))
        row += len(prose)
    return segments


@dataclass(frozen=True)
class Contents:
    """Several texts, with a unit vector for text in every view."""

    segments: list[Segments]
    views: dict[str, Matrix]
    words: list[str]
    idf: np.ndarray

    @classmethod
    def of(
        cls,
        groups: Sequence[Sequence[str]],
        language: Language,
        encoder: TextEncoder | None,
        background: Background,
    ) -> list["Contents"]:
        """Those of each group of texts, in the same columns."""
        vocabulary = Vocabulary(language)
        segments = cut_up(list(chain.from_iterable(groups)), vocabulary, encoder)
        whole = cls.weighed(segments, vocabulary, background.idf(vocabulary.words, language), background)
        return [whole[np.arange(*rows)] for rows in pairwise(accumulate(map(len, groups), initial=0))]

    @classmethod
    def weighed(
        cls, segments: list[Segments], vocabulary: Vocabulary, idf: np.ndarray, background: Background
    ) -> "Contents":
        counts = term_counts(
            [[term for segment in text.terms for term in segment] for text in segments], len(idf)
        )
        words, zipf, idf = vocabulary.words, vocabulary.language.zipf, idf.copy()
        # What one text alone uses, and the language hardly knows, is a misspelling and not a subject.
        lone = np.flatnonzero(np.bincount(counts.indices) == 1).tolist()
        idf[[column for column in lone if zipf.get(words[column], 0) < DOUBTFUL_BELOW]] = NO_WEIGHT
        counts.data = np.sqrt(counts.data) * idf[counts.indices]
        views = {"words": unit_rows(counts)}
        if segments[0].vectors is not None:
            segments = [
                replace(text, vectors=background.whitened(np.asarray(text.vectors))) for text in segments
            ]
            views["meaning"] = unit(np.array([text.sizes @ np.asarray(text.vectors) for text in segments]))
        return cls(segments, views, words, idf)

    def __len__(self) -> int:
        return len(self.segments)

    def __getitem__(self, rows: np.ndarray) -> "Contents":
        views = {name: view[rows] for name, view in self.views.items()}
        return Contents([self.segments[row] for row in rows], views, self.words, self.idf)

    def segment_views(self) -> dict[str, Matrix]:
        """A unit vector for each segment of every text."""
        terms = term_counts([terms for text in self.segments for terms in text.terms], len(self.idf))
        terms.data = self.idf[terms.indices]
        views = {"words": unit_rows(terms)}
        if "meaning" in self.views:
            views["meaning"] = unit(np.vstack([np.asarray(text.vectors) for text in self.segments]))
        return views

    def term_weights(self, row: int) -> tuple[np.ndarray, np.ndarray]:
        """The columns of one text's terms, in order, and their weights."""
        words: sparse.csr_array = self.views["words"]
        cells = slice(words.indptr[row], words.indptr[row + 1])
        return words.indices[cells], words.data[cells]

    def key_terms(self, row: int | None = None) -> str:
        """The heaviest terms of one text, or of all of them together."""
        if row is None:
            weights = self.views["words"].sum(axis=0)
            columns, weights = np.flatnonzero(weights), weights[weights > 0]
        else:
            columns, weights = self.term_weights(row)
        best = columns[np.argsort(-weights, kind="stable")[:KEY_TERMS]]
        terms = [self.words[column] for column in best if self.idf[column] > 2 * NO_WEIGHT]
        return joined(terms, ", ") if terms else Message("no key terms")


def cosines(rows: Matrix, columns: Matrix) -> np.ndarray:
    product = rows @ columns.T
    return product if isinstance(product, np.ndarray) else product.toarray()
