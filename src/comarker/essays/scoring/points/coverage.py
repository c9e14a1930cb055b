"""Which of the required points each essay of a class makes."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache, partial
from typing import Literal, NamedTuple

import numpy as np
from scipy.special import expit, logit

from comarker.essays.checks import Screened
from comarker.essays.scoring.points.cohorts import Cohorts
from comarker.essays.scoring.points.common_words import ClassWords
from comarker.essays.scoring.points.contradiction import Found, find_contradictions
from comarker.essays.scoring.points.cues import names_a_kind
from comarker.essays.scoring.points.lacking import PASS_FROM, lacking_points
from comarker.essays.scoring.points.matching import NEITHER, Likeness, Matcher
from comarker.essays.scoring.points.sentences import Sentences, place_of, quoted, read
from comarker.records import Essay, Finding
from comarker.runtime.executor import Executor
from comarker.text.encoder import Encoder
from comarker.text.languages import MULTILINGUAL_ENCODER, Language, Span, language_of
from comarker.wording import Message, listed

Corrections = Mapping[str, Mapping[int, bool]]
"""By essay id and then by a point's index from 0: whether the teacher says that the essay makes it."""

Answer = Literal["yes", "no", "unsure"]
_Taught = tuple[tuple[int, int, bool], ...]
"""Corrections as (row, point, made)."""

# Set with `benchmarks.points --development`.
YES, SHOWN, DOUBTED, NO = 0.5, 0.12, 0.1, 0.07
LEAST_CHANCE, USUAL_CREDIT, CREDIT_SD = 0.02, 0.45, 0.22

SAMPLE = 200
"""How many essays show how the class makes a point."""
MAX_KEPT = 3000
"""How many learn from corrections. The rest of a larger run streams through once."""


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
        self._cohorts = Cohorts(essays, screened, language, executor)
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
        return read(self._cohorts.texts(self._order[:MAX_KEPT]), self.language, self._encoder)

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
        work = partial(_match, self.matcher.for_others(), self.language, self._encoder)
        return self._cohorts.chunks(work, self._order[MAX_KEPT:].tolist())

    def _taught(self, corrections: Corrections) -> _Taught:
        """Those that concern this class and these points."""
        return tuple(
            (self._rows[id_], point, made)
            for id_ in sorted(corrections.keys() & self._rows.keys())
            for point, made in sorted(corrections[id_].items())
            if 0 <= point < len(self.points)
        )

    @cached_property
    def _doubted(self) -> list[int]:
        """The rows in which the right words no longer show that a point is made."""
        return sorted({*self._contradictions.by_row, *self._words.jumbled})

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
        sentences[(chances < SHOWN) | (self.matcher.modes == NEITHER)] = ""
        chances[self._doubted] = np.minimum(chances[self._doubted], DOUBTED)
        for row, contradictions in self._contradictions.by_row.items():
            for found in contradictions:
                if found.statement.origin == "point":
                    chances[row, found.statement.point] = 0
        for row, point, is_made in taught:
            chances[row, point] = is_made
        return _Best(chances, sentences)

    def _answers(self, chances: np.ndarray) -> np.ndarray:
        """Words alone cannot show that a point is absent, if it can be made without them."""
        no = [
            0 if not self.with_encoder and names_a_kind(point, self.language) else NO for point in self.points
        ]
        return np.where(chances >= YES, "yes", np.where(chances <= no, "no", "unsure"))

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
        text, scan = self.essays[row].text, self.essays[row].scan
        if answer == "no" and not corrected and scan and scan.doubtful:
            return PointFinding("unsure")  # it may be in what was misread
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
        chances = np.clip(self._best(self._taught(corrections)).chances, LEAST_CHANCE, 1 - LEAST_CHANCE)
        credit = expit(logit(chances) / 2)  # a near miss, and a point made weakly, both say something
        return (credit - USUAL_CREDIT).sum(axis=1) / (CREDIT_SD * len(self.points) ** 0.5)

    @cached_property
    def _contradictions(self) -> Found:
        """None rests on a sentence that may be misread."""

        def is_sure(sentence: str, essay: Essay) -> bool:
            return not (
                essay.scan and essay.scan.doubts(place_of(sentence, essay.text) or (0, len(essay.text)))
            )

        found = find_contradictions(self._cohorts, self.points, self.references, self.with_encoder)
        sure = {
            row: [one for one in its if is_sure(one.sentence, self.essays[row])]
            for row, its in found.by_row.items()
        }
        return Found({row: its for row, its in sure.items() if its}, found.notices)

    def contradictions(self) -> dict[int, Finding]:
        return {
            row: its[0].finding(self.essays[row].text) for row, its in self._contradictions.by_row.items()
        }

    @property
    def notices(self) -> list[str]:
        """What a user should be told of how the essays were read."""
        blind = Message(
            "Without an encoder, points in another language cannot be looked for. They are all unsure."
        )
        return self._contradictions.notices + [blind] * (any(self._foreign) and not self.with_encoder)

    @cached_property
    def _words(self) -> ClassWords:
        return ClassWords(self._cohorts)

    def missing(self, corrections: Corrections, shares: np.ndarray, marked: np.ndarray) -> dict[int, Finding]:
        """`shares` has each essay's mark or estimate as a share of the scale, or NaN. Marked essays have been read."""
        unread = np.where(marked, np.nan, shares)
        if np.isnan(unread).all():
            return {}
        reasons = self._words.lacking(shares, marked)
        if self.informs:
            made = (self._best(self._taught(corrections)).chances >= YES).mean(axis=1)
            reasons = {row: why for row, why in reasons.items() if made[row] < 0.5}
            reasons |= self._lacking(corrections, unread)
        # With points, a jumble has already cost the essay its coverage, and that must not pass unread.
        least = -np.inf if self.informs else PASS_FROM
        reasons |= {row: why for row, why in self._words.jumbled.items() if unread[row] >= least}
        return {row: Finding("misses_point", reason) for row, reason in reasons.items()}

    def _lacking(self, corrections: Corrections, shares: np.ndarray) -> dict[int, str]:
        rows = sorted({row for its in self._cohorts.rows for row in its}.difference(self._doubted))
        chances = self._best(self._taught(corrections)).chances[rows]
        return {
            rows[place]: Message(
                "It seems to leave out what most of the class says: {points}.",
                points=listed(quoted(self.points[point]) for point in lacked),
            )
            for place, lacked in lacking_points(chances, shares[rows]).items()
        }
