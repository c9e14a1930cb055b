"""Texts as sentences, each seen through its words and through an encoder."""

import math
import re
import unicodedata
import zlib
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from scipy import sparse

from comarker.essays.checks.spelling import respelt
from comarker.essays.checks.topic.background import builtin_background
from comarker.text.characters import folded
from comarker.text.encoder import TextEncoder
from comarker.text.languages import Language, Span
from comarker.text.memo import Memo
from comarker.text.tfidf import Vocabulary, term_counts, unit
from comarker.wording import Message

MAX_WORDS = 40
"""A longer sentence is cut, at its commas if it has any."""
TERM_COLUMNS = 1 << 20

_BREAKS = re.compile(r"[,;:]\s*"), re.compile(r"\s+"), re.compile(r".")
_CLOSING = re.compile(r"""[.!?。！？…"'”’)）」』]+""")
_LETTERS = Memo[str, str](
    lambda typed: "".join(filter(str.isalnum, unicodedata.normalize("NFKD", folded(typed))))
)


def sentences_of(text: str, language: Language) -> list[str]:
    """Of prepared text."""
    parts = (part for sentence in language.sentences(text) for part in _cut(sentence, language))
    return [part for part in parts if any(map(str.isalnum, part))]


def _cut(sentence: str, language: Language) -> list[str]:
    count = math.ceil(language.amount(sentence) / MAX_WORDS) if len(sentence) > MAX_WORDS else 1
    if count < 2:
        return [sentence]
    places = ([found.end() for found in pattern.finditer(sentence)] for pattern in _BREAKS)
    breaks = next(found for found in places if len(found) >= count - 1)
    ends = [0, *(breaks[len(breaks) * part // count] for part in range(1, count)), len(sentence)]
    return [sentence[start:end].strip() for start, end in pairwise(ends)]


def place_of(sentence: str, text: str) -> Span | None:
    """Where a prepared sentence stands in the text as it was handed in, whose spaces and punctuation may differ."""
    if not sentence:
        return None
    if (start := text.find(sentence)) >= 0:
        return start, start + len(sentence)
    wanted, letters = "".join(_LETTERS.each(sentence)), _LETTERS.each(text)
    if not wanted or (start := "".join(letters).find(wanted)) < 0:
        return None
    first, last = np.cumsum(list(map(len, letters))).searchsorted([start + 1, start + len(wanted)]).tolist()
    closing = _CLOSING.match(text, last + 1)
    return first, closing.end() if closing else last + 1


def quoted(sentence: str) -> str:
    return Message("“{sentence}”", sentence=" ".join(sentence.split()).rstrip(".。;；:：,，"))


@dataclass(frozen=True)
class Sentences:
    """Those of several texts, one after another."""

    texts: list[str]
    starts: np.ndarray
    """Each text's first row, and the number of rows. A text with no sentence has one empty one."""
    terms: sparse.csr_array
    """The IDF of each term that a sentence has. Columns are hashes, so that chunks need share no vocabulary."""
    vectors: np.ndarray
    """With no encoder, this has no columns."""

    @classmethod
    def of(
        cls, groups: Sequence[Sequence[str]], language: Language, encoder: TextEncoder | None
    ) -> "Sentences":
        texts = [sentence for group in groups for sentence in group or [""]]
        meant, vocabulary = list(map(respelt, texts)), Vocabulary(language)
        rows = [vocabulary.columns(language.words(sentence)) for sentence in meant]
        counts = term_counts(rows, len(vocabulary.words))
        idf = builtin_background(language.code).idf(vocabulary.words, language)
        hashes = np.array(
            [zlib.crc32(language.stem(word).encode()) % TERM_COLUMNS for word in vocabulary.words], np.int32
        )
        terms = sparse.csr_array(
            (idf[counts.indices], hashes[counts.indices], counts.indptr), (len(texts), TERM_COLUMNS)
        )
        vectors = unit(encoder.encode(meant)) if encoder else np.zeros((len(texts), 0), np.float32)
        return cls(texts, np.cumsum([0, *(len(group) or 1 for group in groups)]), terms, vectors)

    def __len__(self) -> int:
        """The number of texts."""
        return len(self.starts) - 1

    @property
    def owners(self) -> np.ndarray:
        """Each sentence's text."""
        return np.repeat(np.arange(len(self)), np.diff(self.starts))

    def first(self, count: int) -> "Sentences":
        end = self.starts[count]
        return Sentences(self.texts[:end], self.starts[: count + 1], self.terms[:end], self.vectors[:end])

    def best(self, values: np.ndarray) -> np.ndarray:
        """For each text and each column of `values`, the row of the sentence with the highest."""
        rows = [start + values[start:end].argmax(axis=0) for start, end in pairwise(self.starts.tolist())]
        return np.array(rows, int).reshape(len(rows), values.shape[1])


def read(texts: Sequence[str], language: Language, encoder: TextEncoder | None) -> Sentences:
    """Of prepared texts."""
    return Sentences.of([sentences_of(text, language) for text in texts], language, encoder)
