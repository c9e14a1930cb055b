"""The network's nine shallow features."""

from collections.abc import Sequence
from functools import partial

import numpy as np

from comarker.essays.scoring.features import CHUNK, MEASURING, Texts
from comarker.essays.scoring.mlsn.errors import count_errors
from comarker.runtime.chunks import cut
from comarker.text.languages import ENGLISH, Language

LONG_WORD = 6


def shallow_features(texts: Texts) -> np.ndarray:
    """One row for each prepared text. Each value is logged, so that one huge essay cannot swamp the rest."""
    work = partial(_shallow, texts.language)
    parts = texts.executor.map(work, cut(list(texts), CHUNK), MEASURING, len(texts))
    return np.log1p(np.array([row for part in parts for row in part], np.float32).reshape(len(texts), 9))


def _shallow(language: Language, texts: Sequence[str]) -> list[list[float]]:
    openers = language.word_classes["subordinators"] | language.word_classes["relatives"]
    rows = []
    for text in texts:
        sentences = [*filter(None, map(language.words, language.sentences(text)))] or [[""]]
        words = [word for sentence in sentences for word in sentence]
        letters, lengths = np.array([len(word) for word in words]), np.array([*map(len, sentences)])
        rows.append(
            [
                count_errors(text) if language is ENGLISH else 0,
                len(words),
                letters.sum(),
                letters.mean(),
                letters.var(),
                (letters > LONG_WORD).sum(),
                lengths.mean(),
                lengths.var(),
                sum(word in openers for word in words),  # one for each subordinate clause
            ]
        )
    return rows
