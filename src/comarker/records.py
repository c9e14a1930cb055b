"""The plain data that the rest of the package passes around."""

import math
import re
import unicodedata
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal

from comarker.errors import ComarkerError

_NUMBER = r"[-+]?(?:\d+(?:[.,]\d+)?|[.,]\d+)"
_RANGE = re.compile(rf"({_NUMBER})\s*(?:-|~|to|\.\.)\s*({_NUMBER})(?:\s*:\s*({_NUMBER}))?")
_MARK = re.compile(rf"({_NUMBER})\s*(?:(?:/|out of)\s*({_NUMBER}))?\s*(分|points?|pts?|marks?|%)?")
_GRADE_ORDER = (
    ["u", "g", *(letter + sign for letter in "fedcba" for sign in ("-", "", "+")), "a*"],
    ["差", "不及格", "不合格", "及格", "合格", "中", "中等", "良", "良好", "优", "优秀"],
    ["fail", "pass", "merit", "distinction"],
    ["bad", "poor", "weak", "fair", "medium", "good", "very good", "great", "excellent"],
)
MAX_STEPS = 10_000


def _plain(text: str) -> str:
    return re.sub("[‐-―−]", "-", unicodedata.normalize("NFKC", text)).strip()


def _number(text: str) -> float:
    return float(text.replace(",", "."))


@dataclass(frozen=True)
class Scale:
    """The marks that can be given. Labels count as 0, 1, 2... from the lowest."""

    low: float
    high: float
    step: float = 1.0
    labels: tuple[str, ...] = ()

    @classmethod
    def parse(cls, text: str) -> "Scale":
        """From `0-15`, `1-5:0.5`, or labels from lowest to highest such as `F,D,C,B,A`."""
        if match := _RANGE.fullmatch(_plain(text)):
            low, high, step = (_number(part or "1") for part in match.groups())
            steps = (high - low) / step if step > 0 else 0
            if not 1 <= round(steps) <= MAX_STEPS or not math.isclose(steps, round(steps)):
                raise ComarkerError(
                    f"The scale {text} does not rise from its lowest mark to its highest in whole steps "
                    f"(at most {MAX_STEPS:,}). Write it like 0-15 or 1-5:0.5."
                )
            return cls(low, high, step)
        labels = [label.strip() for label in re.split("[,、]", _plain(text))]
        keys = [label.casefold() for label in labels]
        if len(labels) < 2 or "" in keys or len(set(keys)) < len(keys):
            raise ComarkerError(f"The scale {text!r} is not understood. Write 0-15, 1-5:0.5 or F,D,C,B,A.")
        # A,B,C,D,F can only mean that A is best. Taking it literally would turn the class upside down.
        if all(re.fullmatch(_NUMBER, key) for key in keys):
            upside_down = _number(keys[0]) > _number(keys[-1])
        else:
            order = next((order for order in _GRADE_ORDER if set(keys) <= set(order)), keys)
            upside_down = order.index(keys[0]) > order.index(keys[-1])
        if upside_down:
            raise ComarkerError(
                f"The scale {text} seems to start with the best mark. List the lowest first: "
                f"{','.join(reversed(labels))}."
            )
        return cls(0, len(labels) - 1, 1, tuple(labels))

    def __str__(self) -> str:
        if self.labels:
            return ",".join(self.labels)
        return f"{self.low:g}-{self.high:g}" + (f":{self.step:g}" if self.step != 1 else "")

    @property
    def span(self) -> float:
        return self.high - self.low

    def read(self, typed: str) -> float:
        """A mark as a person types it: `12,5`, `12/15`, `12分`, `b+`. Raises ValueError with the cause."""
        text = _plain(typed).casefold()
        for position, label in enumerate(self.labels):
            if text == label.casefold():
                return float(position)
        match = None if self.labels else _MARK.fullmatch(text)
        if match is None:
            raise ValueError(f"{typed!r} is not a mark on the scale {self}")
        out_of = 100 if match[3] == "%" else _number(match[2]) if match[2] else self.high
        if out_of != self.high:
            raise ValueError(f"{typed!r} is out of {out_of:g}, but the scale is {self}")
        value = _number(match[1])
        if not self.low <= value <= self.high:
            raise ValueError(f"the mark {typed} is outside the scale {self}")
        if not math.isclose(value, self.nearest(value), abs_tol=1e-6):
            raise ValueError(f"the mark {typed} falls between the steps of the scale {self}")
        return self.nearest(value)

    def nearest(self, value: float) -> float:
        """The mark on the scale that is closest to a value."""
        steps = math.floor((min(max(value, self.low), self.high) - self.low) / self.step + 0.5)
        return round(self.low + steps * self.step, 9)

    def show(self, mark: float) -> str:
        return self.labels[round(mark)] if self.labels else f"{mark:.10g}"


@dataclass(frozen=True)
class Essay:
    id: str
    text: str
    mark: str = ""
    """A person's mark, as typed. Never a machine's."""
    cohort: str = ""
    prompt: str = ""
    name: str = ""
    off_topic: str = ""
    """A person's yes or no, for training."""
    place: str = ""
    """Where it was read, for messages: a file and perhaps a row."""
    unreadable: str = ""
    """Why there is no text, if its file could not be read."""
    remarks: tuple["Finding", ...] = ()
    """What reading it showed, such as that the student handed in several files."""
    cells: Mapping[str, str] = field(default_factory=dict, compare=False, repr=False)
    """Its whole row, by header, for traits, raters and groups."""


@dataclass(frozen=True)
class Finding:
    """Something about an essay that a person should see."""

    flag: str
    reason: str
    withholds: bool = False
    """Whether it makes a machine's score meaningless."""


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


@dataclass(frozen=True)
class Question:
    """A picture stands in the text as `[picture HASH]`, or as `[missing picture NAME]` if its bytes are absent."""

    id: str
    stem: str
    options: tuple[str, ...] = ()
    answer: str = ""
    """The key: the letters of the right options, counted from A, or else its text."""
    explanation: str = ""
    place: str = ""
    """Where it was read, for messages."""


@dataclass(frozen=True)
class Problem:
    """A question, or another part of a bank, that was not read. Cleaning leaves it where it is."""

    place: str
    cause: str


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
