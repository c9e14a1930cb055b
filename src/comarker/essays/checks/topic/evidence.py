"""The measurements from which a whole essay is judged on or off topic."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from comarker.essays.checks.topic.contents import Contents, Matrix, cosines, cut_up
from comarker.logistic import Features
from comarker.text.encoder import TextEncoder
from comarker.text.languages import Language
from comarker.text.tfidf import Vocabulary, unit

CORE_SHARE = 0.7
"""The class's centre is that of its most typical essays, so that several strays cannot pull it their way."""
MAX_NEIGHBOURS_SEARCHED = 400
FELLOW_STRAYS = 4
"""An essay's very nearest neighbours are passed over: a few that stray together do not vouch for each other."""


@dataclass(frozen=True)
class Centre:
    """What on-topic looks like in one view."""

    total: np.ndarray
    members: np.ndarray
    """For each essay, whether it is part of `total`. It is never compared with itself."""
    usual: float
    """The median essay's similarity to it."""

    @cached_property
    def squared_length(self) -> float:
        return float(self.total @ self.total)

    @classmethod
    def of_class(cls, view: Matrix) -> "Centre":
        def similarity(members: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
            total = view.T @ members.astype(np.float32)
            dots = view @ total
            length = np.sqrt(np.maximum(total @ total - members * (2 * dots - 1), 1e-9))
            return total, np.maximum(dots - members, -length) / length

        rough = similarity(np.ones(view.shape[0], bool))[1]
        members = rough >= np.quantile(rough, 1 - CORE_SHARE)
        total, close = similarity(members)
        return cls(total, members, max(float(np.median(close)), 0.02))

    @classmethod
    def of_references(cls, view: Matrix, references: Matrix) -> "Centre":
        total = unit(np.asarray(references.sum(axis=0)))
        return cls(total, np.zeros(view.shape[0], bool), 1)


def _against_class(values: np.ndarray, floor: float = 0.02) -> np.ndarray:
    """As a share of the median. Not in standard deviations, which are tiny in a translation exercise."""
    return np.clip(values / max(float(np.median(values)), floor), 0, 1.2)


def _neighbourliness(view: Matrix) -> np.ndarray:
    count = view.shape[0]
    searched = min(count, MAX_NEIGHBOURS_SEARCHED)
    passed_over = min(FELLOW_STRAYS, count // 4)
    means = []
    for first in range(0, count, 2000):
        block = cosines(view[first : first + 2000], view[:searched])
        if first == 0:
            np.fill_diagonal(block[:searched], -1)
        nearest = np.sort(block, axis=1)[:, ::-1]
        means.append(nearest[:, passed_over : passed_over + max(2, searched // 10)].mean(axis=1))
    return np.concatenate(means)


def _key_term_use(essays: Contents) -> dict[str, np.ndarray]:
    """How far each essay uses the terms that its classmates use far more than other essays do."""
    words = essays.views["words"]
    users = np.bincount(words.indices, minlength=len(essays.idf))

    def keyness(users: np.ndarray, idf: np.ndarray) -> np.ndarray:
        share = np.maximum(users - min(FELLOW_STRAYS, len(essays) // 7), 0) / (len(essays) - 1)
        return share * np.maximum(np.log(share + 1e-3) + idf, 0)

    idf, rows = essays.idf[words.indices], np.repeat(np.arange(len(essays)), np.diff(words.indptr))
    keys = keyness(users[words.indices] - 1, idf)  # by the other essays' use alone
    everyone = keyness(users[users > 1] - 1, essays.idf[users > 1])
    return {
        "key_terms": np.bincount(rows, keys, len(essays)) / max(everyone.sum(), 1e-9),
        "key_weight": np.bincount(rows, keys**2 * words.data, len(essays))
        / max(float(np.linalg.norm(everyone**2)), 1e-9),
    }


def class_evidence(essays: Contents) -> Features:
    """Each essay against its class."""
    values = {
        **_key_term_use(essays),
        "neighbours": _neighbourliness(essays.views.get("meaning", essays.views["words"])),
    }
    # A short essay is far from everything, having few words to share.
    lengths = np.log([segments.sizes.sum() + 10 for segments in essays.segments])
    features = {name: _against_class(measured) for name, measured in values.items()}
    return {**features, "length": np.clip(lengths - np.median(lengths), -2, 0.5)}


def usual_likeness(view: Matrix) -> float:
    """The median cosine between two essays."""
    sample = view[:MAX_NEIGHBOURS_SEARCHED]
    return float(np.median(cosines(sample, sample)[np.triu_indices(sample.shape[0], 1)]))


def unity_evidence(essays: Contents) -> Features:
    """How far a class's essays share their words. Long ones share many on any topic."""
    present = (essays.views["words"][:MAX_NEIGHBOURS_SEARCHED] > 0).mean(axis=0)
    return {
        "words_pairs": float(np.log(max(usual_likeness(essays.views["words"]), 0.005))),
        "shared_terms": float(np.sort(present**2 * essays.idf)[-3:].sum() / 3),
        "length": float(np.log(np.median([segments.sizes.sum() + 10 for segments in essays.segments]))),
    }


def reference_evidence(essays: Contents, references: Contents) -> Features:
    """Each essay against the prompt and the model essays, whatever its classmates wrote."""
    size = float(np.log(sum(segments.sizes.sum() for segments in references.segments) + 3))
    features: dict[str, np.ndarray | float] = {"reference_length": size}
    for name, view in essays.views.items():
        similarity = cosines(view, references.views[name]).max(axis=1)
        features[f"{name}_reference"] = np.sqrt(similarity) if name == "words" else similarity
    return features


def reference_evidence_in_class(essays: Contents, references: Contents) -> Features:
    found = reference_evidence(essays, references).items()
    return {name: _against_class(v + 0.05, 0.1) for name, v in found if isinstance(v, np.ndarray)}


def similarity_across(
    texts: Sequence[str], prompt: str, language: Language, encoder: TextEncoder
) -> Features:
    """Each essay against a prompt in another language."""
    essays = [text.sizes @ np.asarray(text.vectors) for text in cut_up(texts, Vocabulary(language), encoder)]
    return {"meaning_reference": unit(np.array(essays)) @ unit(encoder.encode([prompt])[0])}
