"""A verdict on two questions."""

from dataclasses import dataclass
from typing import Literal

from comarker.records.questions import Question

Verdict = Literal["conflict", "duplicate", "unsure", "overlap", "variant"]
"""In the order in which pairs are listed."""
MAY_BE_SAME = ("conflict", "duplicate", "unsure")


@dataclass(frozen=True)
class Pair:
    """A verdict on two questions."""

    a: Question
    b: Question
    verdict: Verdict
    probability: float
    """That they are the same question."""
    group: int | None
    """The number that all copies of one question share."""
    reason: str
    decision: str = ""
    removed: str = ""
    """The id of the one that cleaning removes, if it removes one."""
    disagree: bool = False
    """Whether the two overlap, and their keys say different things about the fact that both test."""

    @property
    def may_be_same(self) -> bool:
        """False of an overlap and of a variant, which are two questions and wait for no decision."""
        return self.verdict in MAY_BE_SAME
