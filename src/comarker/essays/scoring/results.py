"""From a method's prediction to each student's result: the score, its basis, and who needs a look."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np

from comarker.essays.checks import Screened
from comarker.essays.scoring.estimates import Closeness, Estimates
from comarker.essays.scoring.methods import Method
from comarker.essays.scoring.points import PointFinding
from comarker.essays.scoring.standard.agreement import Agreement
from comarker.records import Finding, Result, Scale
from comarker.wording import Message, joined

WIDE_SHARE, WIDE_STEPS = 0.5, 2
"""An interval is wide if it spans more than this share of the scale, and more than this many steps."""
UNUSUAL_MARGIN = 1.5
"""An essay is unlike the marked ones if its interval is this many times the class's median."""
ABSENT = "absent"
CHANGED = Finding(
    "changed_since_marked", Message("The essay has changed since it was marked. Does the mark still stand?")
)


@dataclass(frozen=True)
class Prediction:
    """What a method says of a class on one trait. Arrays have a row for each essay that has text."""

    scale: Scale
    method: Method | None = None
    estimates: Estimates | None = None
    """None if the method has nothing to go on."""
    closeness: Closeness | None = None
    outliers: Collection[int] = ()
    other_task: Collection[int] = ()
    """The rows on a task that has too few marks of its own, to which `closeness` does not apply."""
    to_mark: tuple[int, ...] = ()
    agreement: Agreement | None = None
    """With the standard, if there is one."""

    @cached_property
    def usual_margin(self) -> float:
        return float(np.median(self.estimates.margins)) if self.estimates else 0

    @cached_property
    def turns(self) -> dict[int, int]:
        return {row: turn for turn, row in enumerate(self.to_mark, 1)}

    def calibrated(self, row: int) -> bool:
        return self.closeness is not None and self.closeness.calibrated and row not in self.other_task


@dataclass(frozen=True)
class Reading:
    """What an essay says, and how much of it there is."""

    words: int | None = None
    points: tuple[PointFinding, ...] = ()
    welfare: Finding | None = None
    findings: tuple[Finding, ...] = ()
    lacks_content: bool = False
    """Then a low mark for fluent writing is no typing slip."""


@dataclass(frozen=True)
class Entry:
    """An essay, and what its teacher has said of it."""

    id: str
    row: int
    screened: Screened
    mark: float | None
    changed: bool
    absent: bool
    settled: Collection[str]
    reading: Reading


def _doubts(entry: Entry, prediction: Prediction, low: float | None, high: float | None) -> Iterator[str]:
    """Why a person should look at an unmarked essay, besides its flags."""
    scale, row = prediction.scale, entry.row
    if entry.screened.withheld:
        return
    if prediction.estimates is None or low is None or high is None:
        yield Message("There is no score until some essays are marked.")
    elif row in prediction.other_task:
        yield Message("Provisional: this seems to be another task than the one that was marked.")
    elif not prediction.calibrated(row):
        yield Message("Provisional: not a grade yet.")
    elif high - low > max(WIDE_SHARE * scale.span, WIDE_STEPS * scale.step) + 1e-9:
        yield Message("The interval is wide.")
    elif prediction.estimates.margins[row] > UNUSUAL_MARGIN * prediction.usual_margin and high > low:
        yield Message("The interval is wide: this essay is unlike the marked ones.")
    if not entry.screened.findings and entry.screened.topic_doubt:
        yield entry.screened.topic_doubt


def result_of(entry: Entry, prediction: Prediction) -> Result:
    scale, row, screened, reading = prediction.scale, entry.row, entry.screened, entry.reading
    findings = [reading.welfare] if reading.welfare else []
    if entry.absent:
        flags = (*(finding.flag for finding in findings), ABSENT)
        settled = tuple(flag for flag in flags if flag in (ABSENT, *entry.settled))
        reason = joined(finding.reason for finding in findings if finding.flag not in settled)
        return Result(
            entry.id, None, None, None, None, None, "none", flags, bool(reason), None, reason, settled
        )
    findings += [*screened.findings, *reading.findings, *[CHANGED] * entry.changed]
    estimate = low = high = score = None
    if screened.whole and prediction.estimates:
        estimate, margin = float(prediction.estimates.values[row]), float(prediction.estimates.margins[row])
        if not screened.withheld:
            low, score, high = (scale.nearest(estimate + side * margin) for side in (-1, 0, 1))
    if (
        row in prediction.outliers
        and score is not None
        and not (reading.lacks_content and (entry.mark or 0) < score)
    ):
        reason = Message(
            "The other marks suggest about {expected}. Is this one mistyped? It stands until changed.",
            expected=scale.show(score),
        )
        findings.append(Finding("mark_disagrees", reason))
    reasons = [finding.reason for finding in findings if finding.flag not in entry.settled]
    basis: Literal["mark", "calibrated", "provisional", "none"] = "mark"
    if entry.mark is None:
        reasons += _doubts(entry, prediction, low, high)
        basis = "none" if estimate is None else "calibrated" if prediction.calibrated(row) else "provisional"
    flags = tuple(finding.flag for finding in findings)
    return Result(
        id=entry.id,
        mark=entry.mark,
        score=score if entry.mark is None else entry.mark,
        low=low,
        high=high,
        estimate=estimate,
        basis=basis,
        flags=flags,
        review=bool(reasons),
        mark_next=prediction.turns.get(row),
        reason=joined(reasons),
        settled=tuple(flag for flag in flags if flag in entry.settled),
        words=reading.words,
        points=tuple(point.answer for point in reading.points),
    )
