"""Doc2Vec (PV-DBOW). gensim trains it; inference is here, so that it is repeatable and needs no pickle."""

import zlib
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy import special

from comarker.text.tfidf import term_counts, unit
from comarker.text.word_vectors import from_papers_extra

WIDTH, EPOCHS, NEGATIVES, STEPS = 50, 10, 5, 15


@dataclass(frozen=True)
class Doc2Vec:
    outputs: np.ndarray
    """Each word's output vector."""
    noise: np.ndarray
    """Each word's chance of being drawn as a negative sample."""

    @classmethod
    def train(cls, documents: Sequence[Sequence[int]], words: int) -> "Doc2Vec":
        """Documents are lists of numbers below `words`."""
        gensim = from_papers_extra("gensim.models.doc2vec", "Doc2Vec")
        tagged = [
            gensim.TaggedDocument(list(map(str, document)), [tag]) for tag, document in enumerate(documents)
        ]
        model = gensim.Doc2Vec(
            tagged, dm=0, vector_size=WIDTH, negative=NEGATIVES, epochs=EPOCHS, min_count=1, sample=0, workers=1,
            hashfxn=lambda word: zlib.crc32(word.encode()),
        )  # fmt: skip
        outputs, noise = np.zeros((words, WIDTH), np.float32), np.zeros(words, np.float32)
        seen = list(map(int, model.wv.index_to_key))
        outputs[seen], noise[seen] = model.syn1neg, model.wv.expandos["count"] ** 0.75
        return cls(outputs, noise / noise.sum())

    def infer(self, documents: Sequence[Sequence[int]]) -> np.ndarray:
        """Unit vectors that maximise each document's likelihood, with the negative samples' expectation."""
        counts = term_counts(documents, len(self.noise))
        # The loss curves about this much at most. The penalty keeps small what a few passes of SGD would.
        curvature = (self.outputs.T * self.noise) @ self.outputs * (1 + NEGATIVES) / 4
        penalty = float(np.trace(curvature)) / WIDTH + 1e-6
        step, found = np.linalg.inv(curvature + 2 * penalty * np.eye(WIDTH)).astype(np.float32), []
        for first in range(0, len(documents), 500):
            shares = counts[first : first + 500].toarray()
            shares /= np.maximum(shares.sum(axis=1, keepdims=True), 1)
            vectors = np.zeros((len(shares), WIDTH), np.float32)
            for _ in range(STEPS):
                chances = special.expit(vectors @ self.outputs.T)
                gradients = (shares - chances * (shares + NEGATIVES * self.noise)) @ self.outputs
                vectors += (gradients - penalty * vectors) @ step
            found.append(unit(vectors))
        return np.vstack(found)
