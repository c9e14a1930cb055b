"""The scoring methods, behind one interface: prepared texts and marks in, an opinion out."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Protocol

import numpy as np

from comarker.errors import ComarkerError
from comarker.essays.scoring.estimates import Closeness, Estimates, too_far
from comarker.essays.scoring.features import Measures, measure
from comarker.essays.scoring.keywords import keyword_estimates
from comarker.essays.scoring.placed import Placed
from comarker.essays.scoring.predicting import predicted
from comarker.essays.scoring.prior import Prior
from comarker.essays.scoring.scorer import Scorer
from comarker.records import Scale
from comarker.text.encoder import TextEncoder
from comarker.text.languages import Language

if TYPE_CHECKING:
    from comarker.essays.scoring.mlsn.scorer import Mlsn

FIRST_MARKS, FURTHER_MARKS = 20, 10
MIN_NETWORK_MARKS = 50
MAX_UNMARKED_FITTED = 3000
"""So many show a class's centre and spread. The others are estimated afterwards, a chunk at a time."""


@dataclass(frozen=True)
class Opinion:
    estimates: Estimates | None
    """None if the method has nothing to go on."""
    closeness: Closeness | None
    disagrees: np.ndarray
    """For each text, whether its mark is far from its estimate."""
    to_mark: Sequence[int] = ()
    scorer: "Scorer | Mlsn | None" = None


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
        """Texts come in the order of their hashes, so the first unmarked ones are a random sample."""
        references = measure(self.references, self.language, self.encoder)
        unmarked = np.flatnonzero(np.isnan(marks))
        if len(unmarked) <= MAX_UNMARKED_FITTED:
            return self.assess_measured(measure(texts, self.language, self.encoder), references, marks)
        fitted = np.delete(np.arange(len(marks)), unmarked[MAX_UNMARKED_FITTED:])
        rest = np.delete(np.arange(len(texts)), fitted)
        measures = measure([texts[row] for row in fitted.tolist()], self.language, self.encoder)
        opinion = self.assess_measured(measures, references, marks[fitted])
        del measures
        if estimates := opinion.estimates:
            assert isinstance(opinion.scorer, Scorer)
            others = predicted(
                [opinion.scorer], [texts[row] for row in rest.tolist()], self.language, self.encoder
            )
            estimates = Estimates.joined([estimates, *others])[np.argsort(np.append(fitted, rest))]
        disagrees = np.isin(np.arange(len(marks)), fitted[opinion.disagrees])
        return replace(
            opinion, estimates=estimates, disagrees=disagrees, to_mark=fitted[list(opinion.to_mark)].tolist()
        )

    def assess_measured(self, measures: Measures, references: Measures, marks: np.ndarray) -> Opinion:
        scorer = Scorer(self.scale, self.prior).fit(measures[: len(marks)], marks, references)
        unmarked = np.flatnonzero(np.isnan(marks))
        to_mark = unmarked[scorer.choose(measures[unmarked], marks_to_ask_for(marks))].tolist()
        informed = self.prior.informed or len(unmarked) < len(marks)
        estimates = (
            Estimates.joined([scorer.estimates_, scorer.predict(measures[len(marks) :])])
            if informed
            else None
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


class Panel:
    """Scorers that were fitted earlier, one for each trait. They read a class together, and only once."""

    def __init__(
        self, scorers: "Mapping[str, Scorer | Mlsn]", language: Language, encoder: TextEncoder | None
    ) -> None:
        self.scorers, self.language, self.encoder = scorers, language, encoder
        self._kept: tuple[Sequence[str], dict[str, Estimates]] | None = None

    def estimates(self, trait: str, texts: Sequence[str]) -> Estimates:
        if not isinstance(scorer := self.scorers[trait], Scorer):
            return scorer.predict(texts)
        if self._kept is None or self._kept[0] != texts:
            scorers = {name: each for name, each in self.scorers.items() if isinstance(each, Scorer)}
            found = predicted(list(scorers.values()), texts, self.language, self.encoder)
            self._kept = texts, dict(zip(scorers, found, strict=True))
        return self._kept[1][trait]


@dataclass(frozen=True)
class Trained:
    """Marks are compared with an earlier scorer, and do not change it."""

    panel: Panel
    trait: str

    def assess(self, texts: Sequence[str], marks: np.ndarray) -> Opinion:
        scorer, estimates = self.panel.scorers[self.trait], self.panel.estimates(self.trait, texts)
        return Opinion(estimates, scorer.closeness_, too_far(marks, estimates, scorer.scale), scorer=scorer)


@dataclass(frozen=True)
class NetworkTraining:
    """Fits MLSN. Every fifth mark, from lowest to highest, is kept back to stop it and to measure it."""

    network: "Mlsn"
    prompt: str
    vectors: Mapping[str, np.ndarray] | None

    def assess(self, texts: Sequence[str], marks: np.ndarray) -> Opinion:
        given = int(np.isfinite(marks).sum())
        if given < MIN_NETWORK_MARKS:
            raise ComarkerError(
                f"mlsn needs {MIN_NETWORK_MARKS} marks or more, and there are {given}. Use --method gp."
            )
        stopping = np.isin(np.arange(len(marks)), np.argsort(marks, kind="stable")[2:given:5])
        self.network.fit(texts[: len(marks)], marks, stopping, self.prompt, self.vectors)
        return Trained(Panel({"": self.network}, self.network.language, None), "").assess(texts, marks)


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
