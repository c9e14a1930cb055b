"""English text as the checkers read it, with the way back to what the student typed."""

import re
from dataclasses import dataclass, replace

from comarker.essays.feedback.proofreading.mistakes import Mistake

_QUOTES = str.maketrans("‘’´`“”", "''''\"\"")
_INVISIBLE = r"\x00-\x08\x0e-\x1b\x7f\xad\u200b-\u200f\u2060\ufeff\ud800-\udfff"
_GAP = re.compile(rf"[\s{_INVISIBLE}]+")
_SENTENCE_GAP = re.compile(r"""(?:[.!?]["')]* ?|[\n"]|: )$""")


@dataclass(frozen=True)
class Plain:
    text: str
    """Straight quotes, nothing invisible, one space between words and a blank line between paragraphs."""
    places: list[int]
    """Where each of its characters stands in the typed text."""

    @classmethod
    def of(cls, typed: str) -> "Plain":
        pieces, places, done = [], list[int](), 0
        for gap in _GAP.finditer(typed):
            filling = _filling(gap[0], typed[gap.end() : gap.end() + 1]) if gap.start() else ""
            pieces += [typed[done : gap.start()], filling]
            places += [*range(done, gap.start()), *[gap.start()] * len(filling)]
            done = gap.end()
        return cls("".join([*pieces, typed[done:]]).translate(_QUOTES), [*places, *range(done, len(typed))])

    @classmethod
    def untouched(cls, typed: str) -> "Plain":
        return cls(typed, list(range(len(typed))))

    def typed_span(self, start: int, end: int) -> tuple[int, int]:
        return self.places[start], self.places[end - 1] + 1

    def as_typed(self, mistake: Mistake) -> Mistake:
        start, end = self.typed_span(mistake.start, mistake.end)
        return replace(mistake, start=start, end=end)


def _filling(gap: str, following: str) -> str:
    if not following or not any(map(str.isspace, gap)):
        return ""
    breaks = len(f"{gap}.".splitlines()) - 1
    wrapped = breaks == 1 and following.islower()
    return "\n\n" if breaks and not wrapped else " "


def opens_sentence(text: str, start: int) -> bool:
    before = text[max(0, start - 5) : start]
    titled = before.endswith(("Mr. ", "Mrs. ", "Ms. ", "Dr. ", "St. "))
    return start == 0 or (bool(_SENTENCE_GAP.search(before)) and not titled)


def stands_alone(text: str, start: int, end: int) -> bool:
    """Whether a word is not part of an address, a code, an abbreviation, or a tag that masks a name."""
    before, after = text[max(0, start - 2) : start], text[end : end + 2]
    return not re.search(r"(?:[\w@#/<\[{\u0300-\u036f]|\w\.)$", before) and not re.match(
        r"[\w@/>\]}\u0300-\u036f]|\.[a-z]|:/", after
    )
