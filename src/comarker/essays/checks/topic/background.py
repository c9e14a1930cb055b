"""What students' essays have in common whatever their topic, so that it can be discounted."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np

from comarker.builtin import builtin_arrays
from comarker.text.languages import Language
from comarker.text.tfidf import general_idf

GENERAL_SHARE = 0.3
"""How far general word frequencies count beside those in essays."""
MAX_IDF = 5.0
"""Rarer words, misspellings among them, weigh no more than this."""


@dataclass(frozen=True)
class Background:
    essay_shares: Mapping[str, float]
    """For each stem, the share of essays that use it. "Because" and "school" say little about a topic."""
    mean: np.ndarray
    whitening: np.ndarray
    """Shrinks the directions in which sentences on one topic differ anyway."""

    def idf(self, words: Sequence[str], language: Language) -> np.ndarray:
        """A class's own IDF would not do: it ranks the topic's words last."""
        general = np.exp([-general_idf(language.zipf.get(word, 0)) for word in words])
        in_essays = np.array([self.essay_shares.get(language.stem(word), 0) for word in words])
        shares = GENERAL_SHARE * general + (1 - GENERAL_SHARE) * in_essays
        return np.minimum(-np.log(shares), MAX_IDF).astype(np.float32)

    def whitened(self, vectors: np.ndarray) -> np.ndarray:
        return (vectors - self.mean) @ self.whitening

    def to_arrays(self) -> dict[str, np.ndarray]:
        return {
            "stems": np.frombuffer(" ".join(self.essay_shares).encode(), np.uint8),
            "shares": np.array(list(self.essay_shares.values()), np.float16),
            "mean": self.mean.astype(np.float16),
            "whitening": np.ascontiguousarray(self.whitening, np.float16),
        }

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, np.ndarray]) -> "Background":
        shares = dict(zip(arrays["stems"].tobytes().decode().split(), arrays["shares"].tolist(), strict=True))
        return cls(shares, arrays["mean"].astype(np.float32), arrays["whitening"].astype(np.float32))


@cache
def builtin_background(language: str) -> Background:
    return Background.from_arrays(builtin_arrays(f"background_{language}"))
