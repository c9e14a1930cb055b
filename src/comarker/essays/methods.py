"""The scoring methods, behind one interface: prepared texts and marks in, an opinion out."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

import numpy as np

from comarker.essays.estimates import Closeness, Estimates, too_far
from comarker.essays.keywords import keyword_estimates
from comarker.essays.measures import Measures, measure
from comarker.essays.placed import Placed
from comarker.essays.prior import Prior
from comarker.essays.scorer import Scorer
from comarker.records import Scale
from comarker.text.encoder import TextEncoder
from comarker.text.languages import Language

FIRST_MARKS, FURTHER_MARKS = 20, 10


@dataclass(frozen=True)
class Opinion:
    estimates: Estimates | None
    """None if the method has nothing to go on."""
    closeness: Closeness | None
    disagrees: np.ndarray
    """For each text, whether its mark is far from its estimate."""
    to_mark: Sequence[int] = ()
    scorer: Scorer | None = None


class Method(Protocol):
    def assess(self, texts: Sequence[str], marks: np.ndarray) -> Opinion:
        """Estimate every text. `marks` covers the first ones, with NaN for no mark; the rest teach nothing."""


def marks_to_ask_for(marks: np.ndarray) -> int:
    given = int(np.isfinite(marks).sum())
    return min(FIRST_MARKS - given if given < FIRST_MARKS else FURTHER_MARKS, len(marks) - given)


@dataclass(frozen=True)
class GaussianProcess:
    scale: Scale
    language: Language
    encoder: TextEncoder | None
    prior: Prior
    references: Sequence[str] = ()

    def assess(self, texts: Sequence[str], marks: np.ndarray) -> Opinion:
        measures = measure(texts, self.language, self.encoder)
        return self.assess_measured(measures, measure(self.references, self.language, self.encoder), marks)

    def assess_measured(self, measures: Measures, references: Measures, marks: np.ndarray) -> Opinion:
        scorer = Scorer(self.scale, self.prior).fit(measures[: len(marks)], marks, references)
        unmarked = np.flatnonzero(np.isnan(marks))
        to_mark = unmarked[scorer.choose(measures[unmarked], marks_to_ask_for(marks))].tolist()
        informed = self.prior.informed or len(unmarked) < len(marks)
        estimates = (
            scorer.estimates_.followed_by(scorer.predict(measures[len(marks) :])) if informed else None
        )
        return Opinion(estimates, scorer.closeness_, scorer.slips_, to_mark, scorer)


class Refitting:
    """The default method, for a class that is scored again and again. Only what marks change is redone."""

    def __init__(self, method: GaussianProcess) -> None:
        self.method = method
        self._kept: tuple[tuple[list[str], int], Placed, Measures] | None = None

    def assess(self, texts: Sequence[str], marks: np.ndarray) -> Opinion:
        method, class_ = self.method, (list(texts), len(marks))
        if self._kept is None or self._kept[0] != class_:
            essays, references = (
                measure(each, method.language, method.encoder) for each in (texts, method.references)
            )
            self._kept = class_, Placed.of(essays, len(marks), method.prior), references
        return method.assess_measured(*self._kept[1:], marks)


@dataclass(frozen=True)
class Trained:
    """A scorer that was fitted earlier. Marks are compared with it, and do not change it."""

    scorer: Scorer
    language: Language
    encoder: TextEncoder | None

    def assess(self, texts: Sequence[str], marks: np.ndarray) -> Opinion:
        estimates = self.scorer.predict(measure(texts, self.language, self.encoder))
        return Opinion(
            estimates,
            self.scorer.closeness_,
            too_far(marks, estimates, self.scorer.scale),
            scorer=self.scorer,
        )


@dataclass(frozen=True)
class Keywords:
    scale: Scale
    language: Language
    references: Sequence[str]

    def assess(self, texts: Sequence[str], marks: np.ndarray) -> Opinion:
        padded = np.append(marks, np.full(len(texts) - len(marks), np.nan))
        estimates, closeness = keyword_estimates(texts, padded, self.references, self.scale, self.language)
        ranked = [
            row for row in np.argsort(estimates.values[: len(marks)], kind="stable") if np.isnan(marks[row])
        ]
        spread = np.linspace(0, len(ranked) - 1, marks_to_ask_for(marks)).round().astype(int)
        to_mark = [int(ranked[place]) for place in spread]
        return Opinion(estimates, closeness, too_far(marks, estimates, self.scale), to_mark)
