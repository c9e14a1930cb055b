"""An essay's outcome."""

from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True)
class Result:
    """One essay's outcome. On a scale of labels, numbers are positions from 0; see `Scale.show`."""

    id: str
    mark: float | None
    score: float | None
    low: float | None
    high: float | None
    estimate: float | None
    basis: Literal["mark", "calibrated", "provisional", "none"]
    flags: tuple[str, ...]
    review: bool
    mark_next: int | None
    reason: str
    settled: tuple[str, ...] = ()
    """The flags that the teacher has looked into. They no longer call for review."""
    words: int | None = None
    """For Chinese, 字."""
    points: tuple[str, ...] = ()
    """`yes`, `no` or `unsure` for each required point."""

    @property
    def open_flags(self) -> tuple[str, ...]:
        return tuple(flag for flag in self.flags if flag not in self.settled)

    @property
    def in_queue(self) -> bool:
        """Before calibration every essay awaits review, which would bury those with a reason of their own."""
        return bool(self.open_flags) or (self.review and self.basis == "calibrated")
