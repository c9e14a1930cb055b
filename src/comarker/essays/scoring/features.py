"""Everything that the scorer knows about a set of essays."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np
from scipy import sparse

from comarker.essays.scoring.surface import feature_names, surface_features
from comarker.runtime.chunks import cut, in_chunks
from comarker.text.encoder import TextEncoder
from comarker.text.languages import Language
from comarker.text.ngrams import character_ngrams

CHUNK = 125


@dataclass(frozen=True)
class Measures:
    """One row for each essay."""

    surface: np.ndarray
    ngrams: sparse.csr_array
    vectors: np.ndarray
    """With no encoder, this has no columns."""

    def __len__(self) -> int:
        return len(self.surface)

    def __getitem__(self, rows: np.ndarray | slice) -> "Measures":
        return Measures(self.surface[rows], self.ngrams[rows], self.vectors[rows])


def _measure(language: Language, encoder: TextEncoder | None, texts: Sequence[str]) -> Measures:
    vectors = encoder.encode(texts) if encoder else np.zeros((len(texts), 0), np.float32)
    surface = [[*surface_features(text, language).values()] for text in texts]
    return Measures(
        np.array(surface).reshape(len(texts), len(feature_names())),
        character_ngrams(texts, language.ngram_sizes),
        vectors,
    )


def measure(texts: Sequence[str], language: Language, encoder: TextEncoder | None) -> Measures:
    """Measure prepared texts."""
    work = partial(_measure, language, encoder)
    parts = list(in_chunks(work, cut(texts, CHUNK), "Measuring", len(texts))) or [work([])]
    return Measures(
        np.vstack([part.surface for part in parts]),
        sparse.vstack([part.ngrams for part in parts], "csr"),
        np.vstack([part.vectors for part in parts]),
    )
