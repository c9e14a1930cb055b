"""The default matcher: how likely two questions are to be the same, from what differs between them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache
from typing import Any, Protocol

import numpy as np

from comarker.builtin import builtin, builtin_arrays
from comarker.questions.classifier import Classifier
from comarker.questions.differences import Comparison, Reading
from comarker.questions.facts import fact_features
from comarker.questions.verdicts import (
    EVEN,
    SAME,
    Judgement,
    judge,
    judge_by_threshold,
    may_be_same,
    may_overlap,
)
from comarker.text.encoder import TextEncoder
from comarker.text.tfidf import unit

STRIPPED_WEIGHT = 0.25
CLOSE = 0.07
"""The transformer's cosine seldom moves a probability further, so only a pair this near `SAME` waits for it."""
FIRST_COLUMNS = 39
"""The matchers that version 0.1 saved read only so many columns, and then the cosine if they had an encoder."""
USUAL_COSINE = 0.9


class PairModel(Protocol):
    """What the default matcher and the Siamese network have in common."""

    @property
    def tells_variants(self) -> bool:
        """Whether its "same" leaves out variants, so that it can be trusted with cleaning."""

    def fit(self, pairs: Sequence[Comparison], labels: np.ndarray) -> "PairModel":
        """The model that has learnt which of the pairs are one question twice."""

    def predict(self, pairs: Sequence[Comparison]) -> np.ndarray:
        """For each pair, the probability that it is one question twice."""

    def saved(self) -> tuple[dict[str, Any], dict[str, np.ndarray]]:
        """Its settings and arrays, for a model file."""


def cosines(stems: Sequence[tuple[str, str]], encoder: TextEncoder) -> list[float]:
    """Between the transformer's vectors."""
    vectors = unit(encoder.encode([stem for pair in stems for stem in pair]))
    return (vectors[::2] * vectors[1::2]).sum(axis=1).tolist()


def evidence(pairs: Sequence[Comparison]) -> np.ndarray:
    for pair in pairs:
        pair.evidence = pair.evidence or [*pair.features.values(), *fact_features(pair).values()]
    return np.array([pair.evidence for pair in pairs], np.float32)


@cache
def builtin_classifier(name: str) -> Classifier:
    return Classifier.from_arrays(builtin_arrays(f"matcher_{name}"))


def judged(
    model: PairModel, pairs: Sequence[Comparison], overlaps: Classifier | None = None
) -> list[Judgement]:
    """`overlaps` stands in for the built-in classifier of overlaps."""
    if not model.tells_variants:
        return list(map(judge_by_threshold, pairs, model.predict(pairs).tolist() if pairs else ()))
    is_open = np.array(list(map(may_be_same, pairs)), bool)
    same, overlap = np.zeros((2, len(pairs)))
    if rows := [row for row, pair in enumerate(pairs) if is_open[row] or may_overlap(pair)]:
        chosen = [pairs[row] for row in rows]
        same[rows] = model.predict(chosen)
        overlap[rows] = (overlaps or builtin_classifier("overlap"))(evidence(chosen))
    return list(map(judge, pairs, (same * is_open).tolist(), overlap.tolist()))


def is_close_call(model: PairModel, judgement: Judgement) -> bool:
    """Whether the transformer could change a judgement that was made without it."""
    if isinstance(model, DifferenceMatcher) and model.reads_cosine:
        return judgement.verdict is not None and judgement.probability < 1
    return (
        judgement.may_be_same and abs(judgement.probability - SAME) < CLOSE and judgement.probability != EVEN
    )


def _unkeyed(reading: Reading) -> Reading:
    return Reading(replace(reading.question, key=frozenset()))


def _stem_alone(reading: Reading) -> Reading:
    return Reading(replace(reading.question, key=frozenset(), options=(), kind="open"))


def with_stripped(pairs: Sequence[Comparison]) -> tuple[list[Comparison], np.ndarray, np.ndarray]:
    """Many banks have no keys, and a pasted question is often a stem alone, so pairs are also learnt like that.

    With each one's row and weight.
    """
    keyed = [(row, pair) for row, pair in enumerate(pairs) if pair.a.answer and pair.b.answer]
    stripped = [(row, Comparison(_unkeyed(pair.a), _unkeyed(pair.b))) for row, pair in keyed]
    stripped += [(row, Comparison(pair.a, _stem_alone(pair.b))) for row, pair in keyed]
    weights = np.repeat([1, STRIPPED_WEIGHT], [len(pairs), len(stripped)])
    rows = np.array([*range(len(pairs)), *(row for row, _ in stripped)])
    return [*pairs, *(pair for _, pair in stripped)], rows, weights


@dataclass(frozen=True)
class DifferenceMatcher:
    classifiers: Sequence[Classifier]
    """Each one's answer is more evidence for the next, so a user's few pairs build on the built-in one."""
    tells_variants: bool = True

    @classmethod
    def built_in(cls) -> "DifferenceMatcher":
        return cls([builtin_classifier("same")])

    @property
    def reads_cosine(self) -> bool:
        return self.classifiers[0].width == FIRST_COLUMNS + 1

    def _table(self, pairs: Sequence[Comparison]) -> np.ndarray:
        table = evidence(pairs)
        if self.reads_cosine:
            table[:, FIRST_COLUMNS] = [USUAL_COSINE if pair.cosine is None else pair.cosine for pair in pairs]
        table = table[:, : self.classifiers[0].width]
        for classifier in self.classifiers:
            table = np.column_stack([table, classifier(table)])
        return table

    def predict(self, pairs: Sequence[Comparison]) -> np.ndarray:
        """A pair's cosine, if it has one, shifts its log odds."""
        same, close = self._table(pairs)[:, -1], builtin("matcher_close")
        if self.reads_cosine:
            return same
        odds = np.exp(
            [0 if p.cosine is None else close["slope"] * (p.cosine - close["centre"]) for p in pairs]
        )
        return same * odds / (1 - same + same * odds)

    def fit(self, pairs: Sequence[Comparison], labels: np.ndarray) -> "DifferenceMatcher":
        """With one more classifier."""
        shown, rows, weights = with_stripped(pairs)
        classifier = Classifier.fit(self._table(shown), labels[rows], weights)
        return replace(self, classifiers=[*self.classifiers, classifier])

    def saved(self) -> tuple[dict[str, Any], dict[str, np.ndarray]]:
        return {}, {
            f"{number}.{name}": array
            for number, classifier in enumerate(self.classifiers)
            for name, array in classifier.to_arrays().items()
        }

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, np.ndarray]) -> "DifferenceMatcher":
        parts: dict[int, dict[str, np.ndarray]] = {}
        for key, array in arrays.items():
            number, name = key.split(".")
            parts.setdefault(int(number), {})[name] = array
        return cls([Classifier.from_arrays(parts[n]) for n in range(len(parts))])
