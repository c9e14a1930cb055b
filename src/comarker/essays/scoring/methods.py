"""What every scoring method does, and estimating a class of any size with methods that are fitted."""

from collections.abc import Sequence
from functools import partial
from typing import Protocol, Self

import numpy as np

from comarker.essays.scoring.estimates import MIN_CALIBRATION_MARKS, Closeness, Estimates
from comarker.essays.scoring.features import CHUNK, MEASURING, Texts
from comarker.essays.scoring.standard.agreement import MARKS_WITH_STANDARD, Agreement
from comarker.records import Scale
from comarker.runtime.chunks import cut
from comarker.runtime.executor import Executor
from comarker.text.encoder import TextEncoder

FIRST_MARKS, FURTHER_MARKS = 20, 10
MAX_UNMARKED_FITTED = 3000
"""So many show a class's centre and spread. The others are estimated afterwards, a chunk at a time."""


class Method(Protocol):
    scale: Scale
    min_marks: int
    reads_features: bool
    """Whether it works from `Texts.features`, which is slow, and so worth sharing among workers."""

    @property
    def estimates_(self) -> Estimates | None:
        """For the essays of the fit, each made without its own mark. None if it has nothing to go on."""

    @property
    def closeness_(self) -> Closeness | None: ...

    @property
    def outliers_(self) -> np.ndarray:
        """For the essays of the fit, whether the mark is far from what the other marks predict."""

    def fit(self, essays: Texts, marks: np.ndarray) -> Self:
        """`marks` is NaN for the essays that have none."""

    def predict(self, essays: Texts) -> Estimates: ...

    def choose(self, essays: Texts, rows: np.ndarray, count: int) -> np.ndarray:
        """Which `count` of these rows of the fit's essays to mark next, best first."""


def first_round(agreement: Agreement | None) -> int:
    if agreement is None or agreement.differs:
        return FIRST_MARKS
    return MIN_CALIBRATION_MARKS if agreement.shift else MARKS_WITH_STANDARD


def marks_to_ask_for(given: int, agreement: Agreement | None, closeness: Closeness | None) -> int:
    """With a standard that the marks bear out, more of them would change little."""
    if given < first_round(agreement):
        return first_round(agreement) - given
    if agreement and not agreement.differs and closeness and closeness.calibrated:
        return 0
    return next(
        (least - given for least in (MIN_CALIBRATION_MARKS, FIRST_MARKS) if given < least), FURTHER_MARKS
    )


def rows_to_fit(marked: np.ndarray) -> np.ndarray:
    """Essays come in the order of their hashes, so the first unmarked ones are a random sample."""
    return np.delete(np.arange(len(marked)), np.flatnonzero(~marked)[MAX_UNMARKED_FITTED:])


def _chunk(essays: Texts, rows: Sequence[int]) -> Texts:
    """Without the encoder and the executor. A worker gets those once, with the work, and a chunk cannot carry them."""
    part = essays.apart(slice(rows[0], rows[-1] + 1))
    del part.encoder, part.executor
    return part


def _predict(methods: Sequence[Method], encoder: TextEncoder | None, essays: Texts) -> list[Estimates]:
    essays.encoder, essays.executor = encoder, Executor()
    return [method.predict(essays) for method in methods]


def predict_in_chunks(methods: Sequence[Method], essays: Texts) -> list[Estimates]:
    """Each method's estimates. A chunk is measured once for them all, and its features are not kept."""
    parts = (_chunk(essays, rows) for rows in cut(range(len(essays)), CHUNK))
    chunks = list(
        essays.executor.map(partial(_predict, methods, essays.encoder), parts, MEASURING, len(essays))
    )
    return [Estimates.joined([chunk[number] for chunk in chunks]) for number in range(len(methods))]
