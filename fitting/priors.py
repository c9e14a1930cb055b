"""Fit the built-in priors and write them into the package."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from benchmarks import corpora
from benchmarks.harness import arguments, prepared, write_fitted
from comarker.essays.scoring.features import Features
from comarker.essays.scoring.gp import Hyperparameters
from comarker.essays.scoring.prior import Prior
from comarker.essays.scoring.surface import feature_names
from comarker.runtime.executor import Executor
from comarker.text.encoder import Encoder
from comarker.text.languages import ENGLISH

SURFACE_PENALTY, VECTOR_PENALTY = 0.05, 1.5
HABITS = ("paragraphs", "capitals", "numbers")
"""ASAP has no paragraph breaks, and both corpora mask names; ASAP also masks numbers."""

# Set with `benchmarks.few_marks --development`, in the order of kernels.KERNELS.
NOISE = 0.3
WEIGHTS = (0.3, 0.1, 0.1, 0.06, 0.03, 0.08, 0.6, 0.1)
MIX = {"asap": 0.75, "ellipse": 0.4}


@dataclass
class Moments:
    """Of one corpus's inputs and standardised marks, about its own means."""

    mean: np.ndarray
    covariance: np.ndarray
    with_marks: np.ndarray
    level: float
    spread: float

    @classmethod
    def of(cls, corpus: corpora.Corpus, features: Features) -> "Moments":
        inputs = np.hstack([features.surface, features.vectors])
        mean, scale = inputs.mean(axis=0), corpus.scale
        centred, shares = inputs - mean, (corpus.marks - scale.low) / scale.span
        marks = (shares - shares.mean()) / shares.std()
        return cls(
            mean,
            centred.T @ centred / len(marks),
            centred.T @ marks / len(marks),
            shares.mean(),
            shares.std(),
        )


def ridge(parts: Sequence[Moments]) -> np.ndarray:
    """One linear model for several prompts, each of equal weight and with its own intercept."""
    covariance = np.mean([part.covariance for part in parts], axis=0)
    penalty = np.full(len(covariance), VECTOR_PENALTY)
    penalty[: len(feature_names())] = SURFACE_PENALTY
    used = np.delete(np.arange(len(covariance)), [feature_names().index(name) for name in HABITS])
    system = covariance + np.diag(penalty * np.diag(covariance) + 1e-9)
    weights = np.zeros(len(covariance))
    weights[used] = np.linalg.solve(
        system[np.ix_(used, used)], np.mean([p.with_marks for p in parts], axis=0)[used]
    )
    return weights


def fit_prior(sources: dict[str, Moments], measuring: str = "") -> Prior:
    """As scoring uses it: with the tagger's error rate, wherever there is an encoder."""
    prior = linear_prior(sources, measuring)
    return prior.with_errors() if len(prior.weights) > len(feature_names()) else prior


def linear_prior(sources: dict[str, Moments], measuring: str = "") -> Prior:
    """The prior from every source but the one being measured: an ASAP prompt, or all of ELLIPSE."""
    sources = {name: part for name, part in sources.items() if not (measuring and name.startswith(measuring))}
    groups = {group: [part for name, part in sources.items() if name.startswith(group)] for group in MIX}
    groups = {group: parts for group, parts in groups.items() if parts}
    weights = np.column_stack([ridge(parts) for parts in groups.values()])
    means = np.array([part.mean @ weights for part in sources.values()])
    mix = np.array([MIX[group] for group in groups]) if len(groups) > 1 else np.ones(1)
    spread = np.exp(np.mean([np.log(part.spread) for part in sources.values()]))
    level = np.mean([part.level for part in sources.values()])
    usual = Hyperparameters(float(spread), NOISE, np.array(WEIGHTS))
    return Prior(weights, -means.mean(axis=0), mix, float((means @ mix).var()), float(level), usual)


def english_moments(data: Path, fast: bool) -> dict[str, Moments]:
    """What the priors are fitted from: the ASAP prompts and ELLIPSE's training part."""
    return {
        c.name: Moments.of(c, prepared(c, fast).features)
        for c in (*corpora.asap(data), corpora.ellipse_train(data))
    }


def main() -> None:
    data = arguments(__doc__).data
    stored = {"language": ENGLISH.code, "fingerprint": Encoder(ENGLISH.essay_encoder, Executor()).fingerprint}
    for name, fast in (("surface", True), ("encoder", False)):
        prior = linear_prior(english_moments(data, fast))
        short = np.vectorize(lambda value: float(f"{value:.7g}"))
        stored[name] = replace(prior, weights=short(prior.weights)).to_json()
    write_fitted("priors", stored)


if __name__ == "__main__":
    main()
