"""Everything that the scorer knows about a set of essays."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy import sparse

from comarker.essays.features import feature_names, surface_features
from comarker.progress import tracked
from comarker.text.encoder import TextEncoder
from comarker.text.languages import Language
from comarker.text.ngrams import character_ngrams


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


def measure(texts: Sequence[str], language: Language, encoder: TextEncoder | None) -> Measures:
    """Measure prepared texts."""
    vectors = encoder.encode(texts) if encoder else np.zeros((len(texts), 0), np.float32)
    surface = [[*surface_features(t, language).values()] for t in tracked(texts, "Measuring", len(texts))]
    return Measures(
        np.array(surface).reshape(len(texts), len(feature_names())),
        character_ngrams(texts, language.ngram_sizes),
        vectors,
    )
