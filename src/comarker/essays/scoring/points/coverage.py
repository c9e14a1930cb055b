"""Which of the required points each essay of a class makes."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np
from scipy.special import expit

from comarker.essays.checks import Screened
from comarker.essays.scoring.points.sentences import Sentences, place_of, sentences_of
from comarker.records import Essay, Finding
from comarker.runtime.executor import Executor
from comarker.text.encoder import Encoder
from comarker.text.languages import MULTILINGUAL_ENCODER, Language, Span, language_of
from comarker.wording import Message, listed

Corrections = Mapping[str, Mapping[int, bool]]
"""By essay id and then by a point's index from 0: whether the teacher says that the essay makes it."""

YES, NO = 0.7, 0.2


@dataclass(frozen=True)
class PointFinding:
    answer: Literal["yes", "no", "unsure"]
    sentence: str = ""
    """The one that makes the point, or may, as the student wrote it."""
    span: Span | None = None
    """Its place in the essay's own `text`."""
    corrected: bool = False


class Coverage:
    """Making one is quick. Rows are in the order of `essays`."""

    def __init__(
        self,
        essays: Sequence[Essay],
        screened: Sequence[Screened],
        points: Sequence[str],
        references: Sequence[str],
        language: Language,
        with_encoder: bool,
        executor: Executor,
    ) -> None:
        self.essays, self.screened, self.points, self.references = essays, screened, points, references
        self.language, self.with_encoder, self.executor = language, with_encoder, executor

    @property
    def informs(self) -> bool:
        """Whether `evidence` says anything."""
        return bool(self.points)

    @cached_property
    def _matches(self) -> tuple[np.ndarray, list[list[str]]]:
        language = self.language
        if not self.points:
            return np.zeros((len(self.essays), 0)), [[] for _ in self.essays]
        foreign = np.array([language_of(point) is not language for point in self.points])
        name = MULTILINGUAL_ENCODER if foreign.any() else language.topic_encoder
        encoder = Encoder(name, self.executor) if self.with_encoder else None
        said = Sentences.of([sentences_of(s.scored_text, language) for s in self.screened], language, encoder)
        asked = Sentences.of([[point] for point in self.points], language, encoder)
        shared = (said.terms.sign() @ asked.terms.T).toarray() / np.maximum(asked.terms.sum(axis=1), 1)
        odds = 10 * (said.vectors @ asked.vectors.T - 0.5) + 2 * shared if encoder else 5 * shared - 1.5
        odds[:, foreign & (not encoder)] = 0
        best = said.best(odds)
        return expit(np.take_along_axis(odds, best, 0)), [[said.texts[row] for row in rows] for rows in best]

    def _chances(self, corrections: Corrections) -> np.ndarray:
        chances = self._matches[0].copy()
        for row, essay in enumerate(self.essays):
            for point, made in corrections.get(essay.id, {}).items():
                chances[row, point] = made
        return chances

    def findings(self, corrections: Corrections) -> list[tuple[PointFinding, ...]]:
        def finding(essay: Essay, point: int, chance: float, sentence: str) -> PointFinding:
            span = place_of(sentence, essay.text) if chance > NO else None
            answer: Literal["yes", "no", "unsure"] = (
                "yes" if chance >= YES else "no" if chance <= NO else "unsure"
            )
            return PointFinding(
                answer, essay.text[slice(*span)] if span else "", span, point in corrections.get(essay.id, {})
            )

        return [
            tuple(
                finding(essay, point, chances[point], sentences[point]) for point in range(len(self.points))
            )
            for essay, chances, sentences in zip(
                self.essays, self._chances(corrections), self._matches[1], strict=True
            )
        ]

    def evidence(self, corrections: Corrections) -> np.ndarray:
        """How much of what is required each essay says, in about standard deviations, whatever its class."""
        if not self.informs:
            return np.zeros(len(self.essays))
        return (self._chances(corrections).mean(axis=1) - 0.5) / 0.25

    def contradictions(self) -> dict[int, Finding]:
        return {}

    def missing(self, corrections: Corrections, shares: np.ndarray, marked: np.ndarray) -> dict[int, Finding]:
        """`shares` has each essay's mark or estimate as a share of the scale, or NaN."""
        chances = self._chances(corrections)
        lacks = (chances <= NO) & ((chances >= YES).mean(axis=0) > 0.5)
        return {
            row: Finding(
                "misses_point",
                Message(
                    "It seems to lack what most of the class says: {points}",
                    points=listed(f"“{self.points[point]}”" for point in np.flatnonzero(lacks[row])),
                ),
            )
            for row in np.flatnonzero(lacks.any(axis=1) & (shares >= 0.6) & ~marked).tolist()
        }
