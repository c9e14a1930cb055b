"""The name and the number that a student wrote at the top of a page."""

import re
from dataclasses import dataclass

from rapidfuzz import fuzz

from comarker.formats.lms.names import group_key, id_and_name, spellings
from comarker.text.characters import HAN

_LABELS = {
    "name": (r"(?:(?:full|student(?:'s)?|candidate|first|last|family) ?)?name|surname", r"姓 ?名"),
    "id": (
        r"(?:student|candidate|exam|seat|roll|index) ?(?:id|no\.?|number)|id|no\.?|number",
        r"学 ?号|准考证号|考 ?生? ?号|座 ?位? ?号",
    ),
    "other": (
        r"class|date|school|teacher|period|grade|score|mark|subject",
        r"班 ?级|日 ?期|得 ?分|考 ?场|学 ?校(?= ?[:：_])",
    ),
}
_LABEL = re.compile(
    "|".join(
        rf"(?P<{role}>(?<![a-z])(?:{english})(?: ?[:：;_]|(?<=\.)(?= ?\d))|(?:{chinese}) ?[:：]?)"
        for role, (english, chinese) in _LABELS.items()
    ),
    re.IGNORECASE,
)
_BARE_NAME_LABEL = re.compile(r"^(Name|NAME) (?=[A-Z]\S*(?: \S+){0,2}(?:$| \w+ ?:))")
_LONGEST_VALUE, _LONGEST_UNLABELLED = 40, 30


@dataclass(frozen=True)
class Heading:
    id: str = ""
    name: str = ""

    def is_like(self, other: "Heading") -> bool:
        """Whether they could be two readings of one student's."""
        if self.name and other.name:
            return likeness(self.name, other.name) >= 0.5
        return not (self.id and other.id) or self.id == other.id


def likeness(read: str, name: str) -> float:
    """From 0 to 1, in whichever order the parts stand."""
    return max((fuzz.ratio(group_key(read), spelt) / 100 for spelt in spellings(name)), default=0)


def _tidied(value: str) -> str:
    value = re.sub(rf"(?<=[{HAN}\d]) (?=[{HAN}\d])", "", " ".join(value.replace("_", " ").split()))
    return re.sub(r"^\W+|\W+$", "", value)


def heading_in(line: str) -> Heading | None:
    """None unless the line is one of labels and their values, or is little more than a student's number."""
    line = _BARE_NAME_LABEL.sub(r"\1: ", line)
    labels = list(_LABEL.finditer(line))
    if not labels:
        id_, name = id_and_name(line)
        bare = (
            len(id_) > 3 and len(line) <= _LONGEST_UNLABELLED and not re.search(r"[,，。]|\b[a-z]{2}", line)
        )
        return Heading(id_, _tidied(name)) if bare and len(name.encode()) < 20 else None
    ends = [*(label.start() for label in labels[1:]), len(line)]
    values = [
        (label.lastgroup, _tidied(line[label.end() : end])) for label, end in zip(labels, ends, strict=True)
    ]
    if (labels[0].start() > 2 and len(labels) < 2) or any(
        len(v.encode()) > _LONGEST_VALUE for _, v in values
    ):
        return None
    if not (len(labels) > 1 or values[0][0] != "id" or re.search(r"\d|^$", values[0][1])):
        return None  # "No; we must not"
    ids = (value.replace(" ", "") for role, value in values if role == "id" and re.search(r"\d", value))
    return Heading(next(ids, ""), " ".join(value for role, value in values if role == "name" and value))
