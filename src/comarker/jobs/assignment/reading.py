"""What each essay of a class says: its length, its required points, and any call for help."""

from collections.abc import Sequence
from functools import cached_property, lru_cache, partial
from itertools import chain

import numpy as np

from comarker.essays.care import WordLimit, skim
from comarker.essays.scoring.features import CHUNK
from comarker.essays.scoring.points import Corrections, Coverage
from comarker.essays.scoring.results import Prediction, Reading
from comarker.jobs.assignment.screened import ScreenedClass
from comarker.records import Finding
from comarker.runtime.chunks import cut
from comarker.wording import Message

Frozen = frozenset[tuple[str, int, bool]]
"""Corrections, in a form that can be remembered."""


def frozen(corrections: Corrections) -> Frozen:
    return frozenset((id_, point, made) for id_, said in corrections.items() for point, made in said.items())


def thawed(corrections: Frozen) -> Corrections:
    found: dict[str, dict[int, bool]] = {}
    for id_, point, made in sorted(corrections):
        found.setdefault(id_, {})[point] = made
    return found


class Reader:
    """Everything here is by row."""

    def __init__(self, class_: ScreenedClass, points: Sequence[str], limit: WordLimit | None) -> None:
        self._class, self._limit = class_, limit
        self._essays = [class_.essays[place] for place in class_.order]
        self._screened = [class_.screened[place] for place in class_.order]
        self.coverage = Coverage(
            self._essays,
            self._screened,
            points,
            class_.references,
            class_.language,
            class_.with_encoder,
            class_.executor,
        )
        self._points = lru_cache(2)(lambda corrections: self.coverage.findings(thawed(corrections)))

    @cached_property
    def _skimmed(self) -> list[tuple[int | None, Finding | None]]:
        texts = [(essay.text, found.whole) for essay, found in zip(self._essays, self._screened, strict=True)]
        work, step = partial(skim, self._class.language), Message("Reading texts")
        return list(chain.from_iterable(self._class.executor.map(work, cut(texts, CHUNK), step, len(texts))))

    @cached_property
    def _contradictions(self) -> dict[int, Finding]:
        return self.coverage.contradictions()

    def _length(self, row: int, words: int) -> Finding | None:
        """Each doubtful word may be two, or none."""
        limit, scan = self._limit, self._essays[row].scan
        doubtful = len(scan.doubtful) if scan else 0
        if not limit or limit.place(words - doubtful) != limit.place(words + doubtful):
            return None
        return limit.finding(words, self._class.language)

    def read(
        self, corrections: Corrections, predictions: Sequence[Prediction], marks: np.ndarray
    ) -> list[Reading]:
        """`marks` has a row for each trait."""
        estimates, given = np.full((2, *marks.shape), np.nan)
        for trait, prediction in enumerate(predictions):
            scale, values = (
                prediction.scale,
                prediction.estimates.values if prediction.estimates else marks[0, :0],
            )
            estimates[trait, : len(values)] = (values - scale.low) / scale.span
            given[trait] = (marks[trait] - scale.low) / scale.span
        marked, shares = (
            np.isfinite(given).all(axis=0),
            np.where(np.isnan(given), estimates, given).mean(axis=0),
        )
        missing = lacking = self.coverage.missing(corrections, shares, marked)
        if outliers := [row for prediction in predictions for row in prediction.outliers]:
            marked[outliers], shares[outliers] = False, estimates.mean(axis=0)[outliers]
            lacking = self.coverage.missing(corrections, shares, marked)

        readings = []
        for row, ((words, welfare), points) in enumerate(
            zip(self._skimmed, self._points(frozen(corrections)), strict=True)
        ):
            length = self._length(row, words) if words is not None and row < self._class.sound else None
            findings = tuple(filter(None, [missing.get(row), self._contradictions.get(row), length]))
            readings.append(
                Reading(words, points, welfare, findings, row in lacking or row in self._contradictions)
            )
        return readings
