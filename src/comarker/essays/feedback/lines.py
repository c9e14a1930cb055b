"""One statement on a student's page, and what a teacher may change about a page."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field, replace


@dataclass(frozen=True)
class Quotation:
    """The student's own words. `marked` is the part that the line is about."""

    before: str = ""
    marked: str = ""
    after: str = ""

    def __str__(self) -> str:
        return f"{self.before}{self.marked}{self.after}"


@dataclass(frozen=True)
class Line:
    key: str
    """It changes with the facts that the line states, so that a teacher's wording never outlives them."""
    text: str
    title: str = ""
    quotation: Quotation | None = None
    remedy: str = ""
    """How to correct the quotation."""
    shown: bool = True
    """False if the teacher dropped it, or if it is only offered to them."""
    edited: bool = False


@dataclass(frozen=True)
class Edits:
    """A teacher's last word on one student's feedback."""

    comment: str = ""
    struck: Collection[int] = ()
    """The `start` of each mistake that is not to be shown."""
    lines: Mapping[str, str] = field(default_factory=dict)
    """From a line's `key` to the teacher's own text for it. Empty text drops the line."""

    def applied(self, lines: Iterable[Line]) -> tuple[Line, ...]:
        def edited(line: Line, text: str) -> Line:
            return replace(line, text=text or line.text, shown=bool(text), edited=True)

        return tuple(
            edited(line, self.lines[line.key].strip()) if line.key in self.lines else line for line in lines
        )
