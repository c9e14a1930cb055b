"""Keyword cosine against a model essay: Xu Hao, Zhou Yaping and Zhao Yahui, 2018."""

import math
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from typing import Self

import numpy as np

from comarker.essays.checks.topic.background import Background, builtin_background
from comarker.essays.scoring.estimates import Closeness, Estimates, evenly_ranked, margins, too_far
from comarker.essays.scoring.features import Texts
from comarker.records import Scale
from comarker.text.languages import Language

KEYWORDS = 20
MIN_WORDS, MIN_TERMS = 60, 20
EFFORT_LOW, EFFORT_HIGH = 2 / 25, 5 / 25
UNCALIBRATED_SD = 0.3
FOLDS = 20


def keywords(counts: Counter[str], idf: Mapping[str, float]) -> set[str]:
    """The heaviest terms by TF-IDF."""
    return set(sorted(counts, key=lambda term: (-counts[term] * idf[term], term))[:KEYWORDS])


def effort_share(text: str, language: Language) -> float:
    """The share of the scale for an essay too short to compare, or NaN for any other."""
    words = len(language.words(text))
    if words >= MIN_WORDS and len(language.terms(text)) >= MIN_TERMS:
        return math.nan
    return EFFORT_LOW + (EFFORT_HIGH - EFFORT_LOW) * min(words / MIN_WORDS, 1)


class KeywordScorer:
    """IDF comes from essays on many topics. In the run's own, the topic's words would weigh nothing."""

    min_marks, reads_features = 0, False

    def __init__(self, scale: Scale, references: Texts, background: Background | None = None) -> None:
        self.scale, self.language = scale, references.language
        self._background = background or builtin_background(self.language.code)
        self._models = [self._keywords(text) for text in references]

    def _keywords(self, text: str) -> tuple[Counter[str], set[str]]:
        language, idf = self.language, dict[str, float]()
        words = list(set(language.words(text)) - language.stop_words)
        for word, weight in zip(words, self._background.idf(words, language).tolist(), strict=True):
            stem = language.stem(word)
            idf[stem] = min(weight, idf.get(stem, weight))  # a stem is as common as its commonest form
        counts = Counter(language.terms(text))
        return counts, keywords(counts, idf)

    def similarities(self, texts: Sequence[str]) -> np.ndarray:
        """For each text, its best term-frequency cosine with a model essay, over both sets of keywords."""
        best = np.zeros(len(texts))
        for row, (essay, chosen) in enumerate(map(self._keywords, texts)):
            for model, theirs in self._models:
                a, b = (np.array([counts[t] for t in sorted(chosen | theirs)]) for counts in (essay, model))
                best[row] = max(best[row], a @ b / max(np.linalg.norm(a) * np.linalg.norm(b), 1))
        return best

    def _effort(self, texts: Sequence[str]) -> np.ndarray:
        return self.scale.low + self.scale.span * np.array([effort_share(t, self.language) for t in texts])

    def _mapping(self, similarity: np.ndarray, marks: np.ndarray) -> Callable[[np.ndarray], np.ndarray]:
        from sklearn.isotonic import IsotonicRegression

        if len(set(similarity)) < 2:
            return lambda values: self.scale.low + self.scale.span * values
        return IsotonicRegression(out_of_bounds="clip").fit(similarity, marks).predict

    def fit(self, essays: Texts, marks: np.ndarray) -> Self:
        similarity, effort = self.similarities(essays), self._effort(essays)
        marked = np.flatnonzero(~np.isnan(marks))
        usable = marked[np.isnan(effort[marked])]
        self.mapping_ = self._mapping(similarity[usable], marks[usable])
        values = self.mapping_(similarity)
        for fold in range(min(FOLDS, len(usable))):
            held_out, others = usable[fold::FOLDS], np.delete(usable, np.s_[fold::FOLDS])
            values[held_out] = self._mapping(similarity[others], marks[others])(similarity[held_out])
        values = np.where(np.isnan(effort), values, effort)
        closeness = self.closeness_ = Closeness.of(marks[marked], values[marked], self.scale)
        sd = (
            np.sqrt(np.mean((marks - values)[marked] ** 2))
            if closeness
            else UNCALIBRATED_SD * self.scale.span
        )
        self.margin_ = margins(
            np.array(sd), len(marked), bool(closeness and closeness.calibrated), self.scale
        )
        self.estimates_ = Estimates(values, np.full(len(values), self.margin_))
        self.outliers_ = too_far(marks, self.estimates_, self.scale)
        return self

    def predict(self, essays: Texts) -> Estimates:
        effort = self._effort(essays)
        values = np.where(np.isnan(effort), self.mapping_(self.similarities(essays)), effort)
        return Estimates(values, np.full(len(values), self.margin_))

    def choose(self, essays: Texts, rows: np.ndarray, count: int) -> np.ndarray:
        return evenly_ranked(self.estimates_, rows, count)
