"""The off-topic threshold from document divergence: Chen Zhipeng and Chen Wenliang, 2017."""

import math
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby, islice

import numpy as np
from scipy import sparse

from comarker.builtin import builtin_arrays
from comarker.errors import ComarkerError
from comarker.text.encoder import TextEncoder
from comarker.text.languages import Language
from comarker.text.tfidf import general_idf, term_counts, unit_rows
from comarker.text.word_vectors import nearest_neighbours, train_word2vec
from comarker.wording import Message

METHODS = ("divergence", "fixed", "estimated")
NEIGHBOURS = 3
MIN_COUNT = 5
ESTIMATION_PROMPTS = 20
GENERAL_VOCABULARY = 20_000
MIN_COHORT = 3


def content_words(text: str, language: Language) -> list[str]:
    return [word for word in language.words(text) if word not in language.stop_words]


def _general_vocabulary(language: Language) -> tuple[list[str], list[float]]:
    """The commonest content words, and their IDF."""
    zipf = language.zipf
    usable = (w for w in zipf if w not in language.stop_words and w.isalpha() and language.amount(w))
    ranked = (word for _, equals in groupby(usable, zipf.get) for word in sorted(equals))
    words = list(islice(ranked, GENERAL_VOCABULARY))
    return words, [general_idf(zipf[word]) for word in words]


@dataclass(frozen=True)
class Lexicon:
    """The vocabulary, with each word's IDF and the columns of its nearest neighbours (-1 for none)."""

    words: Sequence[str]
    idf: np.ndarray
    neighbours: np.ndarray

    @classmethod
    def general(cls, language: Language, source: TextEncoder | Mapping[str, np.ndarray]) -> "Lexicon":
        """From general word frequencies, with neighbours from word vectors or from an encoder."""
        words, idf = _general_vocabulary(language)
        vectors = (
            source if isinstance(source, Mapping) else dict(zip(words, source.encode(words), strict=True))
        )
        return cls._with(words, idf, vectors)

    @classmethod
    def built_in(cls, language: Language) -> "Lexicon":
        """`general`, with the topic encoder's neighbours, which take far longer to find than a class does to judge."""
        words, idf = _general_vocabulary(language)
        neighbours = builtin_arrays(f"neighbours_{language.code}")["neighbours"]
        return cls(words, np.array(idf), neighbours.astype(np.int32))

    @classmethod
    def from_corpus(
        cls, texts: Sequence[str], language: Language, vectors: Mapping[str, np.ndarray] | None
    ) -> "Lexicon":
        documents = [content_words(text, language) for text in sorted(texts)]
        uses = Counter(word for document in documents for word in document)
        holders = Counter(word for document in documents for word in set(document))
        words = sorted(word for word, count in uses.items() if count >= MIN_COUNT)
        vectors = vectors or train_word2vec(documents, width=100, window=5, epochs=10, min_count=MIN_COUNT)
        return cls._with(words, [math.log(len(documents) / (holders[word] + 1)) for word in words], vectors)

    @classmethod
    def _with(
        cls, words: Sequence[str], idf: Sequence[float], vectors: Mapping[str, np.ndarray]
    ) -> "Lexicon":
        known = np.array([column for column, word in enumerate(words) if word in vectors], int)
        if len(known) <= NEIGHBOURS:
            raise ComarkerError(
                Message("The word vectors have almost none of the vocabulary. Are they in this language?"),
                setting="vectors",
            )
        neighbours = np.full((len(words), NEIGHBOURS), -1, np.int32)
        neighbours[known] = known[
            nearest_neighbours(np.array([vectors[words[c]] for c in known]), NEIGHBOURS)
        ]
        return cls(words, np.array(idf), neighbours)

    @cached_property
    def _columns(self) -> dict[str, int]:
        return {word: column for column, word in enumerate(self.words)}

    def columns(self, text: str, language: Language) -> np.ndarray:
        return np.array([self._columns[w] for w in content_words(text, language) if w in self._columns], int)

    def expanded(self, columns: np.ndarray) -> np.ndarray:
        """The text's words, and once each, the neighbours that it does not already hold."""
        return np.append(columns, np.setdiff1d(self.neighbours[columns], np.append(columns, -1)))

    def tfidf(self, texts: Sequence[np.ndarray]) -> sparse.csr_array:
        lengths = np.array([max(len(text), 1) for text in texts])
        return sparse.csr_array(
            term_counts(texts, len(self.words)).multiply(self.idf).multiply(1 / lengths[:, None])
        )


@dataclass(frozen=True)
class CohortScores:
    divergence: float
    """The mean cosine over all pairs of essays. It is low for an open prompt."""
    scores: np.ndarray
    model_essay: int


def score_cohort(texts: Sequence[str], language: Language, lexicon: Lexicon) -> CohortScores:
    columns = [lexicon.columns(text, language) for text in texts]
    vectors = lexicon.tfidf(columns)
    directions = unit_rows(vectors)
    total, count = directions.sum(axis=0), len(texts)
    divergence = (total @ total - directions.multiply(directions).sum()) / (count * (count - 1))
    model_essay = int(np.argmax(directions @ vectors.mean(axis=0)))
    expanded = unit_rows(lexicon.tfidf([lexicon.expanded(text) for text in columns]))
    return CohortScores(float(divergence), expanded @ expanded[[model_essay]].toarray()[0], model_essay)


@dataclass(frozen=True)
class Line:
    """An essay is off topic if its score is below `slope * divergence + intercept`."""

    slope: float
    intercept: float

    def threshold(self, cohort: CohortScores) -> float:
        return self.slope * cohort.divergence + self.intercept


def target_threshold(scores: np.ndarray, off_topic: np.ndarray) -> float:
    """Midway between the best off-topic essay and the next essay above; with none, half the lowest score."""
    if not off_topic.any():
        return float(scores.min() / 2)
    highest = scores[off_topic].max()
    return float(highest + scores[scores > highest].min(initial=1)) / 2


def _least_squares(cohorts: Sequence[CohortScores], labels: Sequence[np.ndarray]) -> Line:
    divergences = np.array([cohort.divergence for cohort in cohorts])
    if np.ptp(divergences) == 0:
        raise ComarkerError(
            Message("A line needs at least two different cohorts."),
            Message("Add more, or use --method fixed."),
            "method",
        )
    targets = [target_threshold(cohort.scores, off) for cohort, off in zip(cohorts, labels, strict=True)]
    return Line(*map(float, np.polyfit(divergences, targets, 1)))


def _fixed(cohorts: Sequence[CohortScores], labels: Sequence[np.ndarray]) -> Line:
    scores = np.concatenate([cohort.scores for cohort in cohorts])
    order = np.argsort(scores, kind="stable")
    found = np.cumsum(np.concatenate(labels)[order])
    ends = np.searchsorted(10 * found, np.arange(1, 11) * found[-1])  # where recall reaches each tenth
    best = ends[np.argmax(2 * found[ends] / (ends + 1 + found[-1]))]
    return Line(0, float(np.nextafter(scores[order[best]], 2, dtype=float)))  # that essay itself is off topic


def _estimated(cohorts: Sequence[CohortScores], labels: Sequence[np.ndarray]) -> Line:
    labelled = np.random.default_rng(0).permutation(len(cohorts))[:ESTIMATION_PROMPTS]
    share = np.concatenate([labels[number] for number in labelled]).mean()
    ranks = [np.argsort(np.argsort(cohort.scores, kind="stable")) for cohort in cohorts]
    return _least_squares(cohorts, [rank < round(share * len(rank)) for rank in ranks])


def fit_line(method: str, cohorts: Sequence[CohortScores], labels: Sequence[np.ndarray]) -> Line:
    if not any(off.any() for off in labels):
        raise ComarkerError(Message("No essay is labelled off topic, so there is no threshold to learn."))
    return {"divergence": _least_squares, "fixed": _fixed, "estimated": _estimated}[method](cohorts, labels)
