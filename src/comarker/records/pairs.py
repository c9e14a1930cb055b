"""A verdict on two questions."""

from dataclasses import dataclass
from typing import Literal

from comarker.records.questions import Question


@dataclass(frozen=True)
class Pair:
    """A verdict on two questions."""

    a: Question
    b: Question
    verdict: Literal["duplicate", "conflict", "variant", "unsure"]
    probability: float
    """That they are the same question."""
    group: int | None
    """The number that all copies of one question share."""
    reason: str
    decision: str = ""
    removed: str = ""
    """The id of the one that cleaning removes, if it removes one."""
