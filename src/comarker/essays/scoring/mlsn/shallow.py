"""The network's nine shallow features."""

import numpy as np

from comarker.essays.scoring.features import Texts
from comarker.essays.scoring.mlsn.errors import error_counts
from comarker.text.languages import ENGLISH

LONG_WORD = 6


def shallow_features(texts: Texts) -> np.ndarray:
    """One row for each prepared text. Each value is logged, so that one huge essay cannot swamp the rest."""
    language = texts.language
    openers = language.word_classes["subordinators"] | language.word_classes["relatives"]
    errors, rows = error_counts(texts, texts.executor) if language is ENGLISH else [0] * len(texts), []
    for text, count in zip(texts, errors, strict=True):
        sentences = [*filter(None, map(language.words, language.sentences(text)))] or [[""]]
        words = [word for sentence in sentences for word in sentence]
        letters, lengths = np.array([len(word) for word in words]), np.array([*map(len, sentences)])
        rows.append(
            [
                count,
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
    return np.log1p(np.array(rows, np.float32).reshape(len(texts), 9))
