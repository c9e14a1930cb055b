"""Estimating any number of essays with fitted scorers. Only a chunk's measures exist at a time."""

from collections.abc import Sequence
from functools import partial

from comarker.essays.scoring.estimates import Estimates
from comarker.essays.scoring.features import CHUNK, measure
from comarker.essays.scoring.scorer import Scorer
from comarker.runtime.chunks import cut, in_chunks
from comarker.text.encoder import TextEncoder
from comarker.text.languages import Language


def _predict(
    scorers: Sequence[Scorer], language: Language, encoder: TextEncoder | None, texts: Sequence[str]
) -> list[Estimates]:
    measures = measure(texts, language, encoder)
    return [scorer.predict(measures) for scorer in scorers]


def predicted(
    scorers: Sequence[Scorer], texts: Sequence[str], language: Language, encoder: TextEncoder | None
) -> list[Estimates]:
    """Each scorer's estimates for prepared texts, which are measured once for them all."""
    chunks = list(
        in_chunks(partial(_predict, scorers, language, encoder), cut(texts, CHUNK), "Measuring", len(texts))
    )
    return [Estimates.joined([chunk[number] for chunk in chunks]) for number in range(len(scorers))]
