"""Which first marks go to a third marker, and which mark is final. A machine's score is never a final mark."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

from comarker.records import Finding, Scale
from comarker.wording import Message, joined

_ABOVE = Message("The mark is above the machine's score by more than the tolerance.")
_BELOW = Message("The mark is below the machine's score by more than the tolerance.")
_UNMARKED = Message("It has no first mark.")
_UNSCORED = Message("There is no machine score to check the mark against.")
_UNCALIBRATED = Message("The machine is not calibrated for this essay, so its score is a weak check.")
_ABSENT = Message("The student was absent.")
_CONFIRMED = Message("The third mark is within the tolerance of the first, so the first stands.")
_REPLACED = Message("The third mark is final.")
SETTLED = (_CONFIRMED, _REPLACED)
REASONS = (_ABOVE, _BELOW, _UNMARKED, _UNSCORED, _UNCALIBRATED, _ABSENT, *SETTLED)
"""Every sentence that `reason` can hold, besides those of the essay's flags."""


@dataclass(frozen=True)
class Moderated:
    """One essay's outcome. On a scale of labels, numbers are positions from 0; see `Scale.show`."""

    id: str
    marker: str
    mark: float | None
    machine: float | None
    gap: float | None
    """`mark` less `machine`."""
    refer: bool
    third: float | None
    final: float | None
    reason: str
    flags: tuple[str, ...] = ()
    absent: bool = False


@dataclass(frozen=True)
class Compared:
    """An essay's first mark, beside what the machine made of the essay without that mark."""

    id: str
    marker: str
    mark: float | None
    estimate: float | None
    """The mark to expect for it, not rounded to the scale's steps."""
    calibrated: bool
    findings: tuple[Finding, ...] = ()
    """Those that need a person."""
    absent: bool = False

    @property
    def doubt(self) -> float:
        return 0 if self.mark is None or self.estimate is None else abs(self.mark - self.estimate)

    def moderated(self, scale: Scale, tolerance: float, third: float | None) -> Moderated:
        flags = tuple(finding.flag for finding in self.findings)
        if self.absent and third is None:
            said = joined([*(finding.reason for finding in self.findings), _ABSENT])
            return Moderated(self.id, self.marker, None, None, None, False, None, None, said, flags, True)
        machine = None if self.estimate is None else scale.nearest(self.estimate)
        gap = None if self.mark is None or machine is None else round(self.mark - machine, 9)
        reasons = list(self._referred_for(gap, tolerance))
        refer, final = bool(reasons), None if reasons else self.mark
        if machine is not None and not self.calibrated:
            reasons.append(_UNCALIBRATED)
        if third is not None:
            # A flag tells the third marker something that the first may not have known.
            first = math.nan if self.mark is None or self.findings else self.mark
            stands = round(abs(third - first), 9) <= tolerance
            final = self.mark if stands else third
            reasons.append(_CONFIRMED if stands else _REPLACED)
        reason = joined(reasons) if reasons else ""
        return Moderated(self.id, self.marker, self.mark, machine, gap, refer, third, final, reason, flags)

    def _referred_for(self, gap: float | None, tolerance: float) -> Iterator[str]:
        if gap is not None and abs(gap) > tolerance:
            yield _ABOVE if gap > 0 else _BELOW
        yield from (finding.reason for finding in self.findings)
        if self.mark is None:
            yield _UNMARKED
        elif self.estimate is None:
            yield _UNSCORED
