"""The default matcher: how likely two questions are to be the same, from what differs between them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache, partial
from itertools import compress
from typing import Any, Protocol

import numpy as np

from comarker.builtin import builtin_arrays
from comarker.questions.classifier import Classifier
from comarker.questions.differences import Comparison, Reading
from comarker.questions.normalised import Normalised
from comarker.questions.verdicts import Judgement, judge, plainly_unrelated
from comarker.runtime.chunks import cut
from comarker.runtime.executor import Executor
from comarker.text.encoder import STORED_TYPE, TextEncoder
from comarker.text.tfidf import unit
from comarker.wording import Message

UNKEYED_WEIGHT = 0.5
STEMS_PER_CHUNK = 500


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


def _encoded(encoder: TextEncoder, texts: Sequence[str]) -> np.ndarray:
    return encoder.encode(texts).astype(STORED_TYPE)


def meanings(texts: Sequence[str], encoder: TextEncoder, executor: Executor) -> np.ndarray:
    """The encoder's unit vector for each stem."""
    rows = {text: row for row, text in enumerate(dict.fromkeys(texts))}
    chunks = executor.map(
        partial(_encoded, encoder), cut(list(rows), STEMS_PER_CHUNK), Message("Reading texts"), len(rows)
    )
    return np.vstack([unit(chunk.astype(np.float32)) for chunk in chunks])[[rows[text] for text in texts]]


def evidence(comparisons: Sequence[Comparison]) -> np.ndarray:
    return np.array(
        [[*pair.features.values(), *[pair.cosine] * (pair.cosine is not None)] for pair in comparisons],
        np.float32,
    )


@cache
def builtin_classifier(with_encoder: bool) -> Classifier:
    return Classifier.from_arrays(builtin_arrays("matcher_encoder" if with_encoder else "matcher_words"))


def compared(
    pairs: Sequence[tuple[Normalised, Normalised]], encoder: TextEncoder | None, executor: Executor
) -> list[Comparison]:
    cosines = [None] * len(pairs)
    if encoder:
        vectors = meanings([side.text for pair in pairs for side in pair], encoder, executor)
        cosines = (vectors[::2] * vectors[1::2]).sum(axis=1).tolist()
    return [Comparison(Reading(a), Reading(b), cosine) for (a, b), cosine in zip(pairs, cosines, strict=True)]


def judged(model: PairModel, pairs: Sequence[Comparison]) -> list[Judgement]:
    strict = model.tells_variants
    open_ = [not (strict and plainly_unrelated(pair)) for pair in pairs]
    chances = iter(model.predict([*compress(pairs, open_)]).tolist() if any(open_) else ())
    return [
        judge(pair, next(chances), strict) if is_open else Judgement(None, 0)
        for pair, is_open in zip(pairs, open_, strict=True)
    ]


@dataclass(frozen=True)
class DifferenceMatcher:
    """One that was fitted to comparisons with cosines must be given them."""

    classifiers: Sequence[Classifier]
    """Each one's answer is more evidence for the next, so a user's few pairs build on the built-in one."""
    tells_variants: bool = True

    @classmethod
    def built_in(cls, with_encoder: bool) -> "DifferenceMatcher":
        return cls([builtin_classifier(with_encoder)])

    def _table(self, comparisons: Sequence[Comparison]) -> np.ndarray:
        table = evidence(comparisons)
        for classifier in self.classifiers:
            table = np.column_stack([table, classifier(table)])
        return table

    def predict(self, pairs: Sequence[Comparison]) -> np.ndarray:
        return self._table(pairs)[:, -1]

    def fit(self, pairs: Sequence[Comparison], labels: np.ndarray) -> "DifferenceMatcher":
        """With one more classifier. Many banks have no keys, so keyed pairs are also shown without theirs."""
        keyed = [row for row, pair in enumerate(pairs) if pair.a.question.key and pair.b.question.key]
        unkeyed = [
            Comparison(
                Reading(replace(pair.a.question, key=frozenset())),
                Reading(replace(pair.b.question, key=frozenset())),
                pair.cosine,
            )
            for pair in (pairs[row] for row in keyed)
        ]
        weights = np.repeat([1, UNKEYED_WEIGHT], [len(pairs), len(keyed)])
        classifier = Classifier.fit(
            self._table([*pairs, *unkeyed]), np.append(labels, labels[keyed]), weights
        )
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
