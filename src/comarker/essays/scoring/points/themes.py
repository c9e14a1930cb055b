"""What most of a class writes about, found from its words, for a task that lists no points."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from comarker.essays.checks.spelling import respelt
from comarker.essays.checks.topic.background import builtin_background
from comarker.essays.scoring.points.sentences import sentences_of
from comarker.text.languages import Language
from comarker.text.tfidf import Vocabulary, term_counts

# Set with `benchmarks.points --development`.
FEWEST_ESSAYS, WIDESPREAD, TELLING_IDF, TOPIC_USES = 8, 0.4, 2.0, 2.0
COMPANION_SHARE, COMPANION_ESSAYS = 0.5, 2
MAX_THEMES, WORDS_SHOWN = 20, 3


@dataclass(frozen=True)
class Theme:
    """A word that many essays use once or twice, and those that keep it company."""

    stems: tuple[str, ...]
    words: tuple[str, ...]
    """The commonest, to show."""


def find_themes(texts: Sequence[str], language: Language) -> list[Theme]:
    """A word that essays use again and again names their topic, and is no theme."""
    if len(texts) < FEWEST_ESSAYS:
        return []
    vocabulary = Vocabulary(language)
    rows = [[vocabulary.columns(language.words(s)) for s in sentences_of(text, language)] for text in texts]
    width = len(vocabulary.words)
    sentences = term_counts([row for its in rows for row in its], width).sign()
    essays = term_counts([[term for row in its for term in row] for its in rows], width).sign().sum(axis=0)
    uses, idf = sentences.sum(axis=0), builtin_background(language.code).idf(vocabulary.words, language)
    free = (idf >= TELLING_IDF) & (essays >= COMPANION_ESSAYS)
    commonest, themes = np.argsort(-essays, kind="stable"), []
    heads = commonest[(essays[commonest] >= WIDESPREAD * len(texts)) & free[commonest]]
    for head, together in zip(heads, (sentences[:, heads].T @ sentences).toarray(), strict=True):
        if free[head] and uses[head] < TOPIC_USES * essays[head]:
            members = commonest[(free & (together >= COMPANION_SHARE * uses))[commonest]]
            free[members], words = False, [vocabulary.words[member] for member in members]
            themes.append(Theme(tuple(map(language.stem, words)), tuple(words[:WORDS_SHOWN])))
    return themes[:MAX_THEMES]


def themes_in(themes: Sequence[Theme], language: Language, texts: Sequence[str]) -> np.ndarray:
    """For each text and theme, whether it uses any of its words."""

    def uses(text: str) -> list[bool]:
        stems = set(map(language.stem, set(language.words(text))))
        return [not stems.isdisjoint(theme.stems) for theme in themes]

    found = [its if all(its := uses(text)) else uses(f"{text} {respelt(text)}") for text in texts]
    return np.array(found, bool).reshape(len(texts), len(themes))
