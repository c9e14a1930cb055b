"""How sound a bank's questions are, each taken alone."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass

from comarker.records.questions import KINDS, Question
from comarker.wording import Message, joined

PLACES_LISTED = 5

KIND_NAMES = {
    "single": Message("single choice"),
    "multiple": Message("multiple answer"),
    "true/false": Message("true/false"),
    "blank": Message("fill in the blank"),
    "open": Message("open question"),
}
FAULT_NAMES = {
    "key_is_no_option": Message("A key that is no option"),
    "one_option": Message("Only one option"),
    "no_options": Message("A choice with no options"),
    "repeated_options": Message("Repeated options"),
    "no_key": Message("No key"),
}
"""The gravest first."""


@dataclass(frozen=True)
class Fault:
    code: str
    """A key of `FAULT_NAMES`."""
    id: str
    number: str
    place: str

    @property
    def where(self) -> str:
        if self.place and self.number:
            return Message("{place} (no. {number})", place=self.place, number=self.number)
        return self.place or self.id


def faults_of(question: Question, kind: str) -> list[str]:
    """An open question needs no key."""
    options, codes = question.options, []
    if not question.answer:
        codes += ["no_key"] * (kind != "open")
    elif options and not question.chosen:
        codes.append("key_is_no_option")
    if len(options) == 1:
        codes.append("one_option")
    elif not options and kind in ("single", "multiple"):
        codes.append("no_options")
    elif len(set(options)) < len(options) - max(0, options.count("") - 1):
        codes.append("repeated_options")
    return codes


@dataclass(frozen=True)
class Health:
    kinds: dict[str, int]
    """How many questions there are of each kind that occurs."""
    faults: list[Fault]
    """In the order of the questions."""

    @classmethod
    def of(cls, questions: Iterable[Question]) -> "Health":
        counts, faults = Counter[str](), list[Fault]()
        for question in questions:
            counts[kind := question.kind] += 1
            for code in faults_of(question, kind):
                faults.append(Fault(code, question.id, question.number, question.place))
        return cls({kind: counts[kind] for kind in KINDS if counts[kind]}, faults)

    @property
    def by_code(self) -> dict[str, list[Fault]]:
        """The gravest first."""
        groups = {code: [fault for fault in self.faults if fault.code == code] for code in FAULT_NAMES}
        return {code: faults for code, faults in groups.items() if faults}

    def summary(self, most: int | None = PLACES_LISTED) -> str:
        """A line for the kinds, and one for each fault with its first `most` places."""
        kinds = (Message("{kind} {count:,}", kind=KIND_NAMES[k], count=n) for k, n in self.kinds.items())
        lines = [Message("By type: {kinds}.", kinds=joined(kinds, ", "))] if self.kinds else []
        for code, faults in self.by_code.items():
            places = [fault.where for fault in faults[:most]]
            if more := len(faults) - len(places):
                places.append(Message("and {count:,} more", count=more))
            name, where = FAULT_NAMES[code], joined(places, "; ")
            lines.append(Message("{fault} ({count:,}): {where}.", fault=name, count=len(faults), where=where))
        return joined(lines, "\n")
