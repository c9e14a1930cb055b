"""What a class has in common, found from its words, and the essays that lack it or only string its words together."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from comarker.essays.checks.topic.background import builtin_background
from comarker.essays.scoring.points.cohorts import Cohorts
from comarker.essays.scoring.points.lacking import TELLING_IDF, lacking_words
from comarker.text.languages import Language
from comarker.text.tfidf import Vocabulary, term_counts
from comarker.wording import Message, joined

# Set on classes of 35 for few false alarms, which `benchmarks.points --honest` counts. Shares are of the essays.
FEWEST_ESSAYS, COMMON_SHARE, LEAST_IDF, TOPIC_USES, OPENING_SHARE = 8, 0.1, 1.2, 2.5, 0.25
TELLING_SHARE, COMPANION, STRANGER = 0.15, 0.45, 0.2
FEWEST_ASTRAY, ASTRAY_SHARE, TIMES_USUAL = 7, 0.45, 2
SAMPLE, MAX_WORDS, WORDS_SHOWN = 100, 150, 6


@dataclass(frozen=True)
class CommonWords:
    """Those that several essays use, the most telling first."""

    words: list[str]
    idf: np.ndarray
    together: np.ndarray
    """For each pair of the most telling, how many sentences have both."""

    @classmethod
    def of(cls, texts: Sequence[str], language: Language) -> "CommonWords":
        """A word that essays open with, or use again and again, only names their topic."""
        vocabulary = Vocabulary(language)
        rows = [[vocabulary.columns(language.words(s)) for s in language.sentences(text)] for text in texts]
        count = partial(term_counts, width=len(vocabulary.words))
        sentences = count([row for its in rows for row in its]).sign()
        essays = count([[term for row in its for term in row] for its in rows]).sign().sum(axis=0)
        openings = count([its[0] for its in rows if len(its) > 2]).sign().sum(axis=0)
        uses, idf = sentences.sum(axis=0), builtin_background(language.code).idf(vocabulary.words, language)
        topical = (uses >= TOPIC_USES * essays) | (openings >= OPENING_SHARE * len(texts))
        common = np.flatnonzero((idf >= LEAST_IDF) & (essays >= max(3, COMMON_SHARE * len(texts))) & ~topical)
        common = common[np.argsort(-(essays * idf)[common], kind="stable")[:MAX_WORDS]]

        together = (sentences[:, common].T @ sentences[:, common]).toarray()
        telling = (idf[common] >= TELLING_IDF) & (essays[common] >= max(4, TELLING_SHARE * len(texts)))
        words = [vocabulary.words[column] for column in common]
        return cls(words, idf[common], together * np.outer(telling, telling))

    def usage(self, language: Language, in_sample: bool, texts: Sequence[str]) -> np.ndarray:
        """For each text and word: how many sentences have it, have it in company, and have it astray."""
        columns = {language.stem(word): column for column, word in enumerate(self.words)}
        counts = np.zeros((3, len(texts), len(columns)), np.uint8)
        for row, text in enumerate(texts):
            sentences = language.sentences(text)
            cells = [
                place * len(columns) + columns[stem]
                for place, sentence in enumerate(sentences)
                for stem in columns.keys() & language.stems(language.words(sentence))
            ]
            has = np.zeros((len(sentences), len(columns)), np.float32)
            has.flat[cells] = 1
            counts[:, row] = np.minimum([has.sum(axis=0), *self._company(has, in_sample)], 255)
        return counts

    def _company(self, has: np.ndarray, in_sample: bool) -> tuple[np.ndarray, np.ndarray]:
        """Only words that classmates use with a usual companion count. One is astray beside none that they use it with.

        `has` is by sentence and word. Words are associated by the cosine of the other essays' sentences that have them.
        """
        used = np.flatnonzero(has.any(axis=0))
        own = has * in_sample
        uses = np.maximum(np.diag(self.together) - own.sum(axis=0), 1)
        ties = (self.together[used] - own[:, used].T @ own) / np.sqrt(np.outer(uses[used], uses))
        ties[np.arange(len(used)), used] = 0
        bound = has[:, used] * (ties.max(axis=1, initial=0) >= COMPANION)
        bound *= bound.sum(axis=1, keepdims=True) > 1
        counts = np.zeros((2, has.shape[1]))
        counts[:, used] = bound.sum(axis=0), (bound * (bound @ (ties[:, used] >= STRANGER) == 0)).sum(axis=0)
        return counts[0], counts[1]

    def jumbled(self, usage: np.ndarray) -> np.ndarray:
        """Which texts have words astray far more often than their classmates do."""
        in_company, astray = usage[1:].sum(axis=2)
        usual = astray.sum() / max(in_company.sum(), 1)
        return (astray >= FEWEST_ASTRAY) & (astray >= max(ASTRAY_SHARE, TIMES_USUAL * usual) * in_company)

    def named(self, columns: Sequence[int]) -> str:
        return joined((self.words[column] for column in columns[:WORDS_SHOWN]), ", ")


class ClassWords:
    """Each cohort has its own."""

    def __init__(self, cohorts: Cohorts) -> None:
        self._found: list[tuple[list[int], CommonWords, np.ndarray]] = []
        self.jumbled: dict[int, str] = {}
        """By row, why it seems to be."""
        for rows in (rows for rows in cohorts.rows if len(rows) >= FEWEST_ESSAYS):
            common = CommonWords.of(cohorts.texts(rows[:SAMPLE]), cohorts.language)
            work = partial(common.usage, cohorts.language)
            later = cohorts.chunks(partial(work, False), rows[SAMPLE:])
            usage = np.concatenate([work(True, cohorts.texts(rows[:SAMPLE])), *later], axis=1)
            self._found.append((rows, common, usage[0] > 0))
            for place in np.flatnonzero(common.jumbled(usage)).tolist():
                self.jumbled[rows[place]] = Message(
                    "It mixes words that its classmates use for separate points, and may make none of them: {words}.",
                    words=common.named(np.flatnonzero(usage[2, place]).tolist()),
                )

    def lacking(self, shares: np.ndarray, marked: np.ndarray) -> dict[int, str]:
        return {
            rows[place]: Message(
                "It seems to leave out what the best essays say. Most of them use these words: {words}.",
                words=common.named(lacked),
            )
            for rows, common, has in self._found
            for place, lacked in lacking_words(has, common.idf, shares[rows], marked[rows]).items()
        }
