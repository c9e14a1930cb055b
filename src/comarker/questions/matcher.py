"""The default matcher: how likely two questions are to be the same, from what differs between them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache
from typing import Protocol

import numpy as np

from comarker.builtin import builtin_arrays
from comarker.questions.classifier import Classifier
from comarker.questions.differences import Comparison, Reading
from comarker.questions.forms import Form
from comarker.text.encoder import TextEncoder
from comarker.text.tfidf import unit

UNKEYED_WEIGHT = 0.5


class Matcher(Protocol):
    @property
    def tells_variants(self) -> bool:
        """Whether its "same" leaves out variants, so that it can be trusted with cleaning."""

    def __call__(self, comparisons: Sequence[Comparison]) -> np.ndarray:
        """For each pair, the probability that it is one question twice."""


class Meanings:
    """The encoder's unit vector for each stem."""

    def __init__(self, encoder: TextEncoder) -> None:
        self.encoder = encoder
        self._known: dict[str, np.ndarray] = {}

    def __call__(self, forms: Sequence[Form]) -> np.ndarray:
        new = list(dict.fromkeys(form.text for form in forms if form.text not in self._known))
        if new:
            self._known.update(zip(new, unit(self.encoder.encode(new)), strict=True))
        return np.array([self._known[form.text] for form in forms])


def evidence(comparisons: Sequence[Comparison], meanings: Meanings | None) -> np.ndarray:
    table = np.array([[*each.features.values()] for each in comparisons], np.float32)
    if meanings is None:
        return table
    vectors = meanings([side.form for each in comparisons for side in (each.a, each.b)])
    return np.column_stack([table, (vectors[::2] * vectors[1::2]).sum(axis=1)])


@cache
def builtin_classifier(with_encoder: bool) -> Classifier:
    return Classifier.from_arrays(builtin_arrays("matcher_encoder" if with_encoder else "matcher_words"))


def compared(pairs: Sequence[tuple[Form, Form]]) -> list[Comparison]:
    return [Comparison(Reading(a), Reading(b)) for a, b in pairs]


@dataclass(frozen=True)
class DifferenceMatcher:
    meanings: Meanings | None
    classifiers: Sequence[Classifier]
    """Each one's answer is more evidence for the next, so a user's few pairs build on the built-in one."""
    tells_variants: bool = True

    @classmethod
    def built_in(cls, encoder: TextEncoder | None) -> "DifferenceMatcher":
        return cls(Meanings(encoder) if encoder else None, [builtin_classifier(encoder is not None)])

    def _table(self, comparisons: Sequence[Comparison]) -> np.ndarray:
        table = evidence(comparisons, self.meanings)
        for classifier in self.classifiers:
            table = np.column_stack([table, classifier(table)])
        return table

    def __call__(self, comparisons: Sequence[Comparison]) -> np.ndarray:
        return self._table(comparisons)[:, -1]

    def taught(self, pairs: Sequence[tuple[Form, Form]], labels: np.ndarray) -> "DifferenceMatcher":
        """With one more classifier. Many banks have no keys, so keyed pairs are also shown without theirs."""
        keyed = [row for row, (a, b) in enumerate(pairs) if a.key and b.key]
        unkeyed = [
            (replace(a, key=frozenset()), replace(b, key=frozenset()))
            for a, b in (pairs[row] for row in keyed)
        ]
        weights = np.repeat([1, UNKEYED_WEIGHT], [len(pairs), len(keyed)])
        classifier = Classifier.fit(
            self._table(compared([*pairs, *unkeyed])), np.append(labels, labels[keyed]), weights
        )
        return replace(self, classifiers=[*self.classifiers, classifier])

    def to_arrays(self) -> dict[str, np.ndarray]:
        return {
            f"{n}.{name}": array
            for n, each in enumerate(self.classifiers)
            for name, array in each.to_arrays().items()
        }

    @classmethod
    def from_arrays(
        cls, arrays: Mapping[str, np.ndarray], encoder: TextEncoder | None
    ) -> "DifferenceMatcher":
        parts: dict[int, dict[str, np.ndarray]] = {}
        for key, array in arrays.items():
            number, name = key.split(".")
            parts.setdefault(int(number), {})[name] = array
        return cls(
            Meanings(encoder) if encoder else None,
            [Classifier.from_arrays(parts[n]) for n in range(len(parts))],
        )
