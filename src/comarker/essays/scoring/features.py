"""Prepared texts, and everything that is measured of them."""

from collections.abc import Sequence
from dataclasses import dataclass, fields, replace
from functools import cached_property, partial
from typing import Any

import numpy as np
from scipy import sparse

from comarker.essays.care import WordLimit
from comarker.essays.scoring.misreading import Transcript, error_rate
from comarker.essays.scoring.surface import LENGTH_FEATURES, feature_names, surface_features
from comarker.runtime.chunks import cut
from comarker.runtime.executor import Executor
from comarker.text.encoder import Encoder, TextEncoder
from comarker.text.languages import Language
from comarker.text.ngrams import character_ngrams
from comarker.wording import Message

CHUNK = 125
MEASURING = Message("Measuring")

Rows = np.ndarray | slice


@dataclass(frozen=True)
class Features:
    """One row for each essay."""

    surface: np.ndarray
    ngrams: sparse.csr_array
    vectors: np.ndarray
    """With no encoder, this has no columns."""
    errors: np.ndarray
    """The square root of the share of its words that the tagger finds wrong. With no tagger, NaN."""
    evidence: np.ndarray
    """How well it covers the required points. With none, this has no columns."""

    def __len__(self) -> int:
        return len(self.surface)

    def __getitem__(self, rows: Rows) -> "Features":
        return Features(*(getattr(self, f.name)[rows] for f in fields(self)))

    @classmethod
    def dense(cls, surface: np.ndarray, vectors: np.ndarray, errors: np.ndarray) -> "Features":
        """With no n-grams and no evidence."""
        return cls(surface, sparse.csr_array((len(surface), 0), dtype=bool), vectors, errors, surface[:, :0])

    @cached_property
    def without_ngrams(self) -> "Features":
        """Its rows are quicker to pick."""
        return replace(self.dense(self.surface, self.vectors, self.errors), evidence=self.evidence)


def _surface(text: str, language: Language, limit: WordLimit | None) -> list[float]:
    values = surface_features(text, language)
    if isinstance(text, Transcript):
        values |= text.faults(language)
    if limit and (within := limit.within(text, language)) != text:
        counted = surface_features(within, language)
        values |= {name: counted[name] for name in LENGTH_FEATURES}
    return [*values.values()]


def _encoded(texts: Sequence[str], encoder: TextEncoder | None) -> tuple[np.ndarray, np.ndarray]:
    if isinstance(encoder, Encoder) and encoder.tagger:
        vectors, tags = encoder.encode_and_tag(texts)
        return vectors, np.sqrt([*map(error_rate, texts, tags)])
    vectors = encoder.encode(texts) if encoder else np.zeros((len(texts), 0), np.float32)
    return vectors, np.full(len(texts), np.nan)


def _measure(
    language: Language, encoder: TextEncoder | None, limit: WordLimit | None, texts: Sequence[str]
) -> Features:
    vectors, errors = _encoded(texts, encoder)
    surface = np.array([_surface(text, language, limit) for text in texts]).reshape(-1, len(feature_names()))
    return Features(surface, character_ngrams(texts, language.ngram_sizes), vectors, errors, surface[:, :0])


class Texts(Sequence[str]):
    """What every scoring method takes. They are measured when a method first wants features, and only then."""

    def __init__(
        self,
        texts: Sequence[str],
        language: Language,
        encoder: TextEncoder | None = None,
        executor: Executor | None = None,
        limit: WordLimit | None = None,
    ) -> None:
        """Words past the `limit` earn nothing for length."""
        self._texts, self.language, self.encoder, self.limit = list(texts), language, encoder, limit
        self.executor, self._evidence = executor or Executor(), np.zeros((len(texts), 0))
        self._part_of: tuple[Texts, Rows] | None = None
        self.derived: dict[object, Any] = {}
        """What a method has worked out from these texts alone, for the next fit to them."""

    def __len__(self) -> int:
        return len(self._texts)

    def __getitem__(self, row: Any) -> Any:
        return self._texts[row]

    def apart(self, rows: Rows) -> "Texts":
        """Some of them, to be measured without the others."""
        chosen = self._texts[rows] if isinstance(rows, slice) else [self._texts[row] for row in rows.tolist()]
        part = Texts(chosen, self.language, self.encoder, self.executor, self.limit)
        part._evidence = self._evidence[rows]
        return part

    def part(self, rows: Rows) -> "Texts":
        """Some of them, whose features are taken from those of the whole."""
        part = self.apart(rows)
        part._part_of = self, rows
        return part

    def with_evidence(self, evidence: np.ndarray) -> "Texts":
        texts = self.part(slice(None))
        texts._evidence = evidence[:, None]
        return texts

    @cached_property
    def features(self) -> Features:
        if self._part_of:
            return replace(self._part_of[0].features[self._part_of[1]], evidence=self._evidence)
        work = partial(_measure, self.language, self.encoder, self.limit)
        parts = list(self.executor.map(work, cut(self._texts, CHUNK), MEASURING, len(self))) or [work([])]
        return Features(
            np.vstack([part.surface for part in parts]),
            sparse.vstack([part.ngrams for part in parts], "csr"),
            np.vstack([part.vectors for part in parts]),
            np.concatenate([part.errors for part in parts]),
            self._evidence,
        )
