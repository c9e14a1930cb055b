"""Keyword cosine against a model essay: Xu Hao, Zhou Yaping and Zhao Yahui, 2018."""

import math
from collections import Counter
from collections.abc import Sequence

import numpy as np

from comarker.essays.scoring.estimates import Closeness, Estimates, margins
from comarker.records import Scale
from comarker.text.languages import Language

KEYWORDS = 20
MIN_WORDS, MIN_TERMS = 60, 20
EFFORT_LOW, EFFORT_HIGH = 2 / 25, 5 / 25
UNCALIBRATED_SD = 0.3
FOLDS = 20


def keywords(counts: Counter[str], essays_with: Counter[str], essays: int) -> set[str]:
    """The heaviest terms by TF-IDF. The IDF is smoothed, so that it is defined for a run of one essay."""

    def weight(term: str) -> float:
        return counts[term] * math.log((essays + 1) / (essays_with[term] + 0.5))

    return set(sorted(counts, key=lambda term: (-weight(term), term))[:KEYWORDS])


def similarities(texts: Sequence[str], references: Sequence[str], language: Language) -> np.ndarray:
    """For each text, its best term-frequency cosine with a model essay, over both sets of keywords."""
    essays, models = ([Counter(language.terms(text)) for text in group] for group in (texts, references))
    essays_with = Counter(term for counts in essays for term in counts)
    model_keywords = [keywords(model, essays_with, len(essays)) for model in models]
    best = np.zeros(len(essays))
    for row, essay in enumerate(essays):
        own = keywords(essay, essays_with, len(essays))
        for model, theirs in zip(models, model_keywords, strict=True):
            a, b = (np.array([counts[term] for term in sorted(own | theirs)]) for counts in (essay, model))
            best[row] = max(best[row], a @ b / max(np.linalg.norm(a) * np.linalg.norm(b), 1))
    return best


def effort_share(text: str, language: Language) -> float:
    """The share of the scale for an essay too short to compare, or NaN for any other."""
    words = len(language.words(text))
    if words >= MIN_WORDS and len(language.terms(text)) >= MIN_TERMS:
        return math.nan
    return EFFORT_LOW + (EFFORT_HIGH - EFFORT_LOW) * min(words / MIN_WORDS, 1)


def keyword_estimates(
    texts: Sequence[str], marks: np.ndarray, references: Sequence[str], scale: Scale, language: Language
) -> tuple[Estimates, Closeness | None]:
    """`marks` is NaN where there is none. A marked essay is estimated without its own."""
    from sklearn.isotonic import IsotonicRegression

    similarity = similarities(texts, references, language)
    effort = scale.low + scale.span * np.array([effort_share(text, language) for text in texts])
    marked = np.flatnonzero(~np.isnan(marks))
    usable = marked[np.isnan(effort[marked])]

    def mapped(rows: np.ndarray, fitted_on: np.ndarray) -> np.ndarray:
        if len(set(similarity[fitted_on])) < 2:
            return scale.low + scale.span * similarity[rows]
        mapping = IsotonicRegression(out_of_bounds="clip").fit(similarity[fitted_on], marks[fitted_on])
        return mapping.predict(similarity[rows])

    values = mapped(np.arange(len(texts)), usable)
    for fold in range(min(FOLDS, len(usable))):
        values[usable[fold::FOLDS]] = mapped(usable[fold::FOLDS], np.delete(usable, np.s_[fold::FOLDS]))
    values = np.where(np.isnan(effort), values, effort)
    closeness = Closeness.of(marks[marked], values[marked], scale)
    sd = np.sqrt(np.mean((marks - values)[marked] ** 2)) if closeness else UNCALIBRATED_SD * scale.span
    calibrated = closeness is not None and closeness.calibrated
    return Estimates(values, margins(np.full(len(texts), sd), len(marked), calibrated, scale)), closeness
