"""Which of the required points each essay of a class makes."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache, partial
from typing import Literal, NamedTuple

import numpy as np
from scipy.special import expit

from comarker.essays.checks import Screened
from comarker.essays.scoring.points.matching import NEITHER, Likeness, Matcher
from comarker.essays.scoring.points.sentences import Sentences, place_of, read
from comarker.records import Essay, Finding
from comarker.runtime.chunks import cut
from comarker.runtime.executor import Executor
from comarker.text.encoder import Encoder
from comarker.text.languages import MULTILINGUAL_ENCODER, Language, Span, language_of
from comarker.wording import Message, listed

Corrections = Mapping[str, Mapping[int, bool]]
"""By essay id and then by a point's index from 0: whether the teacher says that the essay makes it."""

Answer = Literal["yes", "no", "unsure"]
_Taught = tuple[tuple[int, int, bool], ...]
"""Corrections as (row, point, made)."""

YES, NO = 0.6, 0.12
SAMPLE = 200
"""How many essays show how the class makes a point."""
MAX_KEPT, CHUNK = 3000, 125


@dataclass(frozen=True)
class PointFinding:
    answer: Answer
    sentence: str = ""
    """The one that makes the point, or may, as the student wrote it."""
    span: Span | None = None
    """Its place in the essay's own `text`."""
    corrected: bool = False


class _Best(NamedTuple):
    """By essay and point: the chance that it is made, and the sentence that is likeliest to."""

    chances: np.ndarray
    sentences: np.ndarray

    @classmethod
    def of(cls, said: Sentences, odds: np.ndarray) -> "_Best":
        rows = said.best(odds)
        return cls(expit(np.take_along_axis(odds, rows, 0)), np.array(said.texts, object)[rows])


def _match(matcher: Matcher, language: Language, encoder: Encoder | None, texts: Sequence[str]) -> _Best:
    said = read(texts, language, encoder)
    return _Best.of(said, matcher.odds(said))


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
        self._best = lru_cache(4)(self._learn)
        self._finding = lru_cache(4 * MAX_KEPT * len(points))(self._place)

    @cached_property
    def _rows(self) -> dict[str, int]:
        return {essay.id: row for row, essay in enumerate(self.essays)}

    @cached_property
    def _order(self) -> np.ndarray:
        """The rows, with the withheld last: they do not show how the class makes a point."""
        return np.argsort([found.withheld for found in self.screened], kind="stable")

    @cached_property
    def _foreign(self) -> list[bool]:
        return [language_of(point) not in (self.language, None) for point in self.points]

    @cached_property
    def _encoder(self) -> Encoder | None:
        name = MULTILINGUAL_ENCODER if any(self._foreign) else self.language.topic_encoder
        return Encoder(name, self.executor) if self.with_encoder else None

    @cached_property
    def kept(self) -> Sentences:
        """The sentences of the essays that corrections reach."""
        texts = [self.screened[row].scored_text for row in self._order[:MAX_KEPT]]
        return read(texts, self.language, self._encoder)

    @cached_property
    def matcher(self) -> Matcher:
        sound = sum(not self.screened[row].withheld for row in self._order[:SAMPLE])
        return Matcher.fit(self.points, self.kept.first(sound), self.language, self._encoder)

    @cached_property
    def _odds(self) -> np.ndarray:
        return self.matcher.odds(self.kept)

    @cached_property
    def _likeness(self) -> Likeness:
        return Likeness(self.kept, self.matcher.centre)

    @cached_property
    def _streamed(self) -> list[_Best]:
        texts = [self.screened[row].scored_text for row in self._order[MAX_KEPT:]]
        work = partial(_match, self.matcher.for_others(), self.language, self._encoder)
        return list(self.executor.map(work, cut(texts, CHUNK), Message("Looking for the points"), len(texts)))

    def _taught(self, corrections: Corrections) -> _Taught:
        """Those that concern this class and these points."""
        return tuple(
            (self._rows[id_], point, made)
            for id_ in sorted(corrections.keys() & self._rows.keys())
            for point, made in sorted(corrections[id_].items())
            if 0 <= point < len(self.points)
        )

    def _learn(self, taught: _Taught) -> _Best:
        """By row and point."""
        if not (self.points and self.essays):
            return _Best(*np.zeros((2, len(self.essays), len(self.points))))
        odds, places, kept = self._odds.copy(), np.argsort(self._order), self.kept
        for point in {point for _, point, _ in taught if self.matcher.modes[point] != NEITHER}:
            lessons = [
                (places[row], made) for row, its, made in taught if its == point and places[row] < len(kept)
            ]
            essays, made = np.array(lessons, int).reshape(-1, 2).T
            rows = kept.best(odds[:, [point]])[essays, 0]
            said = np.isfinite(odds[rows, point])
            odds[:, point] += self._likeness.shifts(odds[:, point], rows[said], made[said])
        parts = [_Best.of(kept, odds), *self._streamed]
        chances, sentences = (np.vstack(arrays)[places] for arrays in zip(*parts, strict=True))
        sentences[:, self.matcher.modes == NEITHER] = ""
        for row, point, is_made in taught:
            chances[row, point] = is_made
        return _Best(chances, sentences)

    def _answers(self, chances: np.ndarray) -> np.ndarray:
        return np.where(chances >= YES, "yes", np.where(chances <= NO, "no", "unsure"))

    def findings(self, corrections: Corrections) -> list[tuple[PointFinding, ...]]:
        taught = self._taught(corrections)
        (chances, sentences), corrected = self._best(taught), {(row, point) for row, point, _ in taught}
        return [
            tuple(
                self._finding(row, answer, "" if answer == "no" else sentence, (row, point) in corrected)
                for point, (answer, sentence) in enumerate(zip(*cells, strict=True))
            )
            for row, cells in enumerate(zip(self._answers(chances).tolist(), sentences.tolist(), strict=True))
        ]

    def _place(self, row: int, answer: Answer, sentence: str, corrected: bool) -> PointFinding:
        text = self.essays[row].text
        span = place_of(sentence, text)
        return PointFinding(answer, text[slice(*span)] if span else sentence, span, corrected)

    @property
    def informs(self) -> bool:
        """Whether `evidence` says anything."""
        return bool(self.points) and (self.with_encoder or not all(self._foreign))

    def evidence(self, corrections: Corrections) -> np.ndarray:
        """How much of what is required each essay says, in about standard deviations, whatever its class."""
        if not self.informs:
            return np.zeros(len(self.essays))
        return (self._best(self._taught(corrections)).chances.mean(axis=1) - 0.5) / 0.25

    def contradictions(self) -> dict[int, Finding]:
        return {}

    def missing(self, corrections: Corrections, shares: np.ndarray, marked: np.ndarray) -> dict[int, Finding]:
        """`shares` has each essay's mark or estimate as a share of the scale, or NaN."""
        chances = self._best(self._taught(corrections)).chances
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
