"""Why the default scorer gave each estimate: what moved it, and the marked essays most like the essay."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from comarker.essays.scoring.features import Features
from comarker.essays.scoring.kernels import BLOCK, ScaledFeatures, kernels_between, kernels_with_self
from comarker.essays.scoring.scorer import GpScorer
from comarker.essays.scoring.surface import LENGTH_FEATURES, feature_names
from comarker.wording import Message

NEAREST = 3
NEGLIGIBLE = 0.01
"""As a share of the scale."""
_FEATURES = {
    Message("length"): LENGTH_FEATURES,
    Message(
        "vocabulary"
    ): """word_length word_length_spread long_words word_variety root_type_token_ratio words_used_once
        repeated_phrases word_commonness rare_words middling_words adverbs abstract_nouns vague""".split(),
    Message(
        "spelling and punctuation"
    ): """unknown_words lower_case_openings missing_apostrophes commas colons quotation_marks
        questions exclamations asides apostrophes numbers capitals lower_case_i spacing_faults""".split(),
}
POINTS, ERRORS = Message("the required points"), Message("errors of language")
SENTENCES, WORDING = Message("sentences and linking"), Message("wording and content")


@dataclass(frozen=True)
class Why:
    effects: tuple[tuple[str, float], ...] = ()
    """Each side of the essay, and the points that it adds over the class's average there. Largest first."""
    nearest: tuple[int, ...] = ()
    """The rows of the marked essays that the scorer finds most like it."""


def explain(scorer: GpScorer, essays: Features, marked: Sequence[int]) -> list[Why]:
    rows = np.array(marked, int)
    known = scorer.transform(essays[rows])
    starts = range(0, len(essays), BLOCK)
    return [
        why for start in starts for why in _explain(scorer, essays[start : start + BLOCK], start, rows, known)
    ]


def _explain(
    scorer: GpScorer, essays: Features, start: int, rows: np.ndarray, known: ScaledFeatures
) -> list[Why]:
    """An effect is how far the estimate moves when one side of the essay alone is made average.

    `essays` are those from row `start` on, and `known` are the marked ones, which are in `rows`.
    """
    scaler, prior, hyper = scorer.scaler_, scorer.prior_, scorer.posterior_.hyper

    def estimates(features: Features, with_ngrams: bool = True) -> np.ndarray:
        points = scorer.transform(features)
        points = points if with_ngrams else replace(points, sketches=0 * points.sketches)
        learnt = hyper.covariance(kernels_between(points, scorer.support_)) @ scorer.posterior_.alpha
        return (
            scorer.scale.span * scorer.steps_.slope * (hyper.spread * points.qualities @ prior.mix + learnt)
        )

    chosen = {name: np.isin(feature_names(), features) for name, features in _FEATURES.items()}
    chosen[SENTENCES] = ~np.any(list(chosen.values()), axis=0)
    averaged = {
        name: estimates(replace(essays, surface=np.where(columns, scaler.surface_mean, essays.surface)))
        for name, columns in chosen.items()
    }
    averaged[WORDING] = estimates(
        replace(essays, vectors=0 * essays.vectors + scaler.vector_mean), with_ngrams=False
    )
    if prior.error_model:
        slope, offset = prior.error_model
        usual = (scaler.quality_mean[len(prior.offsets)] - offset) / slope
        averaged[ERRORS] = estimates(replace(essays, errors=0 * essays.errors + usual))
    if prior.reads_evidence:
        averaged[POINTS] = estimates(replace(essays, evidence=0 * essays.evidence + scaler.quality_mean[-1]))
    whole, points = estimates(essays), scorer.transform(essays)
    distances = hyper.covariance(kernels_with_self(known)) - 2 * hyper.covariance(
        kernels_between(points, known)
    )

    def why(row: int) -> Why:
        effects = sorted(
            ((name, float(whole[row] - each[row])) for name, each in averaged.items()),
            key=lambda e: -abs(e[1]),
        )
        nearest = [
            other
            for other in rows[np.argsort(distances[row], kind="stable")[: NEAREST + 1]].tolist()
            if other != start + row
        ]
        return Why(
            tuple(e for e in effects if abs(e[1]) >= NEGLIGIBLE * scorer.scale.span), tuple(nearest[:NEAREST])
        )

    return list(map(why, range(len(essays))))
