"""How likely a sentence is to make a point: from the point's own wording, and from how the class makes it.

    log-odds = weights · (meaning, words, cue, rival, class meaning, class words, known, 1)

A first guess from meaning, words and cue alone finds the classmates' sentences that make each point. The class
features compare a sentence with those, always leaving out its own essay. `known` rises with their number, so that
the better the class shows how a point is made, the more it counts against a sentence to be unlike them.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy import sparse
from scipy.special import expit

from comarker.essays.scoring.points.cues import cue_shares, subject_of
from comarker.essays.scoring.points.sentences import Sentences
from comarker.text.encoder import TextEncoder
from comarker.text.languages import Language, language_of
from comarker.text.tfidf import unit, unit_rows

BOTH, MEANING, WORDS, NEITHER = range(4)
"""What a point can be compared by. Words say nothing of a point in the other language."""

# A row for each of the above. `fitting.points` prints WEIGHTS; the rest were set with `benchmarks.points --development`.
FIRST_GUESS = np.array([[6, 2.5, 2, -3], [7, 0, 2, -2.5], [0, 4.8, 2, -2.6], [0, 0, 0, -9]])
WEIGHTS = np.array(
    [
        [1.48, 3.36, 3.03, 0.4, 4.07, 0, -1.05, -2.43],
        [3.22, 0, 2.57, 0.5, 3.28, 4.92, -2.74, -1.44],
        [0, 3.85, 3.11, 0.52, 0, 2.42, -0.71, -2.35],
        [0, 0, 0, 0, 0, 0, 0, -0.5],
    ]
)
CORRECTED_ODDS, MAX_SHIFT, SHARED_BY_ALL, CORRECTION_NOISE = 2.5, 4.0, 0.2, 0.5


@dataclass(frozen=True)
class _Classmates:
    """How a class makes each point. Arrays are by essay left out, and then by point. The last row leaves out none."""

    meaning: np.ndarray
    words: np.ndarray
    known: np.ndarray


@dataclass(frozen=True)
class Matcher:
    points: Sequence[str]
    modes: np.ndarray
    centre: np.ndarray
    """What all the class's sentences have in common, which says only that they are on its topic."""
    meaning: np.ndarray
    columns: np.ndarray
    """The terms that `words` and the class's words have weights for."""
    words: np.ndarray
    classmates: _Classmates | None = None

    @classmethod
    def fit(
        cls, points: Sequence[str], sample: Sentences, language: Language, encoder: TextEncoder | None
    ) -> "Matcher":
        languages = [language_of(point) or language for point in points]
        prepared = [its.prepare(point) for its, point in zip(languages, points, strict=True)]
        asked = Sentences.of([[subject_of(point)] for point in prepared], language, encoder)
        modes = np.array([(its is not language) + (0 if encoder else WORDS) for its in languages])
        centre = (sample.vectors.sum(axis=0) + 5 * asked.vectors.mean(axis=0)) / (len(sample.texts) + 25)

        # A point's telling words are those that other points, and the class's other sentences, do not use.
        columns = np.union1d(sample.terms.indices, asked.terms.indices)
        idf, used = asked.terms[:, columns].toarray(), sample.terms[:, columns].sign().sum(axis=0)
        rarity = np.clip(-np.log(_shares(used, sample)) - 1, 0.1, 2.5) * np.where(used > 0, 1, 0.5)
        words = idf * rarity / np.maximum((idf > 0).sum(axis=0), 1)
        words /= np.maximum(words.sum(axis=1, keepdims=True), 3)
        alone = cls(prepared, modes, centre, unit(asked.vectors - centre), columns, words)
        return replace(alone, classmates=alone._classmates(sample))

    def for_others(self) -> "Matcher":
        """Small enough to send to workers: for essays that are not in its sample."""
        assert self.classmates
        return replace(self, classmates=_Classmates(*(rows[-1:] for rows in vars(self.classmates).values())))

    def _direct(self, said: Sentences) -> tuple[np.ndarray, np.ndarray]:
        """By sentence and point: meaning, words, cue and rival; and the first guess."""
        meaning = unit(said.vectors - self.centre) @ self.meaning.T
        words = np.sqrt(said.terms[:, self.columns].sign() @ self.words.T)
        direct = np.stack([meaning, words, cue_shares(said.texts, self.points), np.ones_like(words)], axis=-1)
        guess = (direct * FIRST_GUESS[self.modes]).sum(axis=-1)
        direct[..., -1] = guess - guess.max(axis=1, keepdims=True)
        return direct, guess

    def _classmates(self, sample: Sentences) -> _Classmates:
        direct, guess = self._direct(sample)
        makes = np.clip(2 * expit(guess + direct[..., -1] / 2) - 0.6, 0, 1)
        best = np.take_along_axis(guess, sample.best(guess), 0)[sample.owners]
        # Each essay's likeliest sentence counts most, so that an opening that they all share does not.
        makes = (makes * np.exp(guess - best)).astype(np.float32)
        vectors, idf = unit(sample.vectors - self.centre), sample.terms[:, self.columns]
        terms, rows = idf.sign(), np.arange(len(sample.texts))

        def others(weights: np.ndarray, values: np.ndarray | sparse.csr_array) -> np.ndarray:
            own = sparse.csr_array((weights, (sample.owners, rows)), (len(sample) + 1, len(rows))) @ values
            own = own if isinstance(own, np.ndarray) else own.toarray()
            return np.maximum(own.sum(axis=0) - own, -np.inf if values is vectors else 0)

        uses = others(np.ones(len(rows), np.float32), terms)
        weight = idf.sum(axis=0) / np.maximum(uses[-1], 1)
        meaning, words, known = [], [], []
        for weights, mode in zip(makes.T, self.modes, strict=True):
            total, count = others(weights, vectors), others(weights, np.ones((len(rows), 1), np.float32))
            length = np.linalg.norm(total, axis=1, keepdims=True)
            meaning.append(total / (length + 1))
            known.append((count / (count + 2) if mode >= WORDS else length / (length + 1))[:, 0])
            making = others(weights, terms)
            telling = (
                np.maximum(making / (count + 1) - _shares(uses[-1], sample), 0) * making / (uses + 1) * weight
            )
            words.append(telling / (telling.sum(axis=1, keepdims=True) + 0.5))
        return _Classmates(*(np.stack(part, axis=1).astype(np.float32) for part in (meaning, words, known)))

    def features(self, said: Sentences) -> np.ndarray:
        """By sentence, point and feature. Unless this is `for_others`, `said` must start with the sample."""
        assert self.classmates
        classmates, vectors = self.classmates, unit(said.vectors - self.centre)
        left_out = np.minimum(said.owners, len(classmates.known) - 1)
        meaning = np.zeros((len(vectors), len(self.points)))
        edges = left_out.searchsorted(np.arange(len(classmates.known) + 1))
        for row, ways in enumerate(classmates.meaning):
            meaning[edges[row] : edges[row + 1]] = vectors[edges[row] : edges[row + 1]] @ ways.T
        sentences, terms = said.terms[:, self.columns].nonzero()
        words = np.zeros_like(meaning)
        np.add.at(words, sentences, classmates.words[left_out[sentences], :, terms])
        learnt = [meaning, np.sqrt(words), classmates.known[left_out], np.ones_like(words)]
        return np.concatenate([self._direct(said)[0], np.stack(learnt, axis=-1)], axis=-1)

    def odds(self, said: Sentences) -> np.ndarray:
        odds = (self.features(said) * WEIGHTS[self.modes]).sum(axis=-1)
        odds[[not text for text in said.texts]] = -np.inf
        return odds


def _shares(uses: np.ndarray, sample: Sentences) -> np.ndarray:
    """Of sentences that have each term."""
    return (uses + 0.5) / (len(sample.texts) + 10)


class Likeness:
    """Spreads a teacher's corrections to the sentences that are like the corrected ones, by kernel regression."""

    def __init__(self, said: Sentences, centre: np.ndarray) -> None:
        self._views = unit(said.vectors - centre) if len(centre) else unit_rows(said.terms)

    def shifts(self, odds: np.ndarray, rows: np.ndarray, made: np.ndarray) -> np.ndarray:
        """For each sentence's log-odds of one point, given that those in `rows` make it or do not."""
        cosines = self._views @ self._views[rows].T
        cosines = cosines if isinstance(cosines, np.ndarray) else cosines.toarray()
        kernel = SHARED_BY_ALL + (1 - SHARED_BY_ALL) * np.maximum(cosines, 0) ** 2
        signs = np.where(made, 1, -1)
        misses = signs * np.clip(CORRECTED_ODDS - signs * odds[rows], 0, MAX_SHIFT)
        return kernel @ np.linalg.solve(kernel[rows] + CORRECTION_NOISE * np.eye(len(rows)), misses)
