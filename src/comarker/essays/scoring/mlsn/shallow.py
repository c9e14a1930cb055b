"""The network's nine shallow features."""

from collections.abc import Sequence

import numpy as np

from comarker.essays.feedback.proofreading import proofread
from comarker.text.languages import Language

LONG_WORD = 6
COUNTED_ERRORS = ("spelling", "article", "number")


def shallow_features(texts: Sequence[str], language: Language) -> np.ndarray:
    """One row for each prepared text. Each value is logged, so that one huge essay cannot swamp the rest."""
    openers = language.word_classes["subordinators"] | language.word_classes["relatives"]
    rows = []
    for text, mistakes in zip(texts, proofread(texts, language, None), strict=True):
        sentences = [own for sentence in language.sentences(text) if (own := language.words(sentence))] or [
            [""]
        ]
        words = [word for sentence in sentences for word in sentence]
        letters, lengths = np.array([len(word) for word in words]), np.array([len(own) for own in sentences])
        rows.append(
            [
                sum(mistake.kind in COUNTED_ERRORS for mistake in mistakes),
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
