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
