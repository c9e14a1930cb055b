"""The marks that can be given, and how people type them."""

import math
import re
import unicodedata
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from comarker.errors import ComarkerError
from comarker.wording import Message

_NUMBER = r"[-+]?(?:\d+(?:[.,]\d+)?|[.,]\d+)"
# A comma may be a decimal one, so a step follows it only after a space, or with a decimal point of its own.
_BEFORE_STEP = r"\s*[:;]\s*|,?\s*(?:step|in steps of|by)\s*|,\s+|,(?=\d*\.\d)"
_RANGE = re.compile(
    rf"({_NUMBER})\s*(?:-|~|to|\.\.|到|至)\s*({_NUMBER})分?(?:(?:{_BEFORE_STEP})({_NUMBER}))?"
)
_MARK = re.compile(rf"({_NUMBER})\s*(?:(?:/|out of)\s*({_NUMBER}))?\s*(分|points?|pts?|marks?|%)?")
_GRADE_ORDER = (
    ["u", "g", *(letter + sign for letter in "fedcba" for sign in ("-", "", "+")), "a*"],
    ["差", "不及格", "不合格", "及格", "合格", "中", "中等", "良", "良好", "优", "优秀"],
    ["fail", "pass", "merit", "distinction"],
    ["bad", "poor", "weak", "fair", "medium", "good", "very good", "great", "excellent"],
)
_ABSENT = frozenset("absent abs ex excused exempt n/a 缺考 缺席 缺 免考 请假".split())
MAX_STEPS = 10_000


def _plain(text: str) -> str:
    return re.sub("[‐-―−]", "-", unicodedata.normalize("NFKC", text)).strip()


def _number(text: str) -> float:
    return float(text.replace(",", "."))


def _refused(text: str, cause: str) -> ComarkerError:
    message = Message(
        "The scale {scale!r} cannot be used: {cause}. Write it like 0-15, 1-5:0.5 or F,D,C,B,A.",
        scale=text,
        cause=cause,
    )
    return ComarkerError(message, setting="scale")


def _range_fault(low: float, high: float, step: float) -> str:
    if high <= low:
        return Message("the lowest mark must come first, and the highest after it")
    if step <= 0:
        return Message("its step must be more than 0")
    if (steps := (high - low) / step) > MAX_STEPS:
        return Message("it has more than {most:,} steps", most=MAX_STEPS)
    if not math.isclose(steps, round(steps)):
        return Message(
            "steps of {step:g} from {low:g} do not land on {high:g}", step=step, low=low, high=high
        )
    return ""


def _labels_fault(labels: Sequence[str]) -> str:
    keys = [label.casefold() for label in labels]
    if len(labels) < 2:
        return Message("it needs a lowest mark and a highest, or grades with commas between them")
    if "" in keys:
        return Message("a grade is missing beside one of its commas")
    if repeated := [label for label in labels if keys.count(label.casefold()) > 1]:
        return Message("it has the grade {grade} twice", grade=repeated[0])
    # Bands such as 0-4,5-9,10 are grades. But in 1-5,0,5 the numbers lie within the range.
    first, number = _RANGE.fullmatch(keys[0]), re.fullmatch(_NUMBER, keys[1])
    if first and number and _number(keys[1]) <= _number(first[2]):
        return Message("put a colon between the range and its step")
    return ""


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
        if match := _RANGE.fullmatch(_plain(text).casefold()):
            low, high, step = (_number(part or "1") for part in match.groups())
            if fault := _range_fault(low, high, step):
                raise _refused(text, fault)
            return cls(low, high, step)
        labels = [label.strip() for label in re.split("[,、]", _plain(text))]
        keys = [label.casefold() for label in labels]
        if fault := _labels_fault(labels):
            raise _refused(text, fault)
        # A,B,C,D,F can only mean that A is best. Taking it literally would turn the class upside down.
        if all(re.fullmatch(_NUMBER, key) for key in keys):
            upside_down = _number(keys[0]) > _number(keys[-1])
        else:
            order = next((order for order in _GRADE_ORDER if set(keys) <= set(order)), keys)
            upside_down = order.index(keys[0]) > order.index(keys[-1])
        if upside_down:
            raise ComarkerError(
                Message(
                    "The scale {scale} seems to start with the best mark. List the lowest first: {turned}.",
                    scale=text,
                    turned=",".join(reversed(labels)),
                ),
                setting="scale",
            )
        return cls(0, len(labels) - 1, 1, tuple(labels))

    @classmethod
    def from_json(cls, data: Mapping[str, Any]) -> "Scale":
        scale = cls(float(data["low"]), float(data["high"]), float(data["step"]), tuple(data["labels"]))
        if not 0 < scale.step <= scale.span:
            raise ValueError("the scale does not rise")  # not translated
        return scale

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
            raise ValueError(
                Message("{typed!r} is not a mark on the scale {scale}", typed=typed, scale=str(self))
            )
        out_of = 100 if match[3] == "%" else _number(match[2]) if match[2] else self.high
        if out_of != self.high:
            raise ValueError(
                Message(
                    "{typed!r} is out of {most:g}, but the scale is {scale}",
                    typed=typed,
                    most=out_of,
                    scale=str(self),
                )
            )
        value = _number(match[1])
        if not self.low <= value <= self.high:
            raise ValueError(
                Message("the mark {typed} is outside the scale {scale}", typed=typed, scale=str(self))
            )
        if not math.isclose(value, self.nearest(value), abs_tol=1e-6):
            raise ValueError(
                Message(
                    "the mark {typed} falls between the steps of the scale {scale}",
                    typed=typed,
                    scale=str(self),
                )
            )
        return self.nearest(value)

    def means_absent(self, typed: str) -> bool:
        """Whether a word such as `absent`, `缺考` or `EX` stands in place of a mark. A label of this scale never does."""
        word = _plain(typed).casefold().rstrip(".")
        return word in _ABSENT and word not in map(str.casefold, self.labels)

    def nearest(self, value: float) -> float:
        """The mark on the scale that is closest to a value."""
        steps = math.floor((min(max(value, self.low), self.high) - self.low) / self.step + 0.5)
        return round(self.low + steps * self.step, 9)

    def show(self, mark: float) -> str:
        return self.labels[round(mark)] if self.labels else f"{mark:.10g}"
