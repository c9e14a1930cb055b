"""A document spelt as the outline expects, with the way back to every place in the original."""

import re
from bisect import bisect_left
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from rapidfuzz.distance import Postfix, Prefix

from comarker.formats.banks.plaintext import Line
from comarker.formats.splicing import Edit

_VEILED = {code: 0xF0000 + code for code in range(128)}
_VEILED_CHARACTER = re.compile("[\U000f0000-\U000f007f]")
_UNVEILED = {veiled: code for code, veiled in _VEILED.items()}


def veiled(code: str) -> str:
    """As one line in which nothing can be taken for a number, a label or a key."""
    return code.translate(_VEILED)


def unveiled(text: str) -> str:
    return text.translate(_UNVEILED) if _VEILED_CHARACTER.search(text) else text


class Change(NamedTuple):
    """Text that is deleted between two questions counts as the second one's."""

    start: int
    end: int
    text: str = ""
    stays: bool = False
    """Whether the old text is no question's, so that it is never cut."""
    note: str = ""
    """For text that stays, what to report. For other text, a doubt about its question."""


def rewritten(text: str, line: Line, new: str, note: str = "") -> Change:
    """The least change that makes the line say `new`."""
    start, head = text.index(line.text, line.start), Prefix.similarity(line.text, new)
    tail = Postfix.similarity(line.text[head:], new[head:])
    return Change(start + head, start + len(line.text) - tail, new[head : len(new) - tail], note=note)


class Respelt:
    def __init__(self, text: str) -> None:
        self.text = self.as_typed = text
        self.noted: list[Change] = []
        """The changes that stay or have a note, in order, at their places in the original."""
        self._before: Respelt | None = None
        self._changes: list[Change] = []
        self._starts: list[int] = []

    def changed(self, changes: Iterable[Change]) -> "Respelt":
        after, pieces, done, length = Respelt(""), [], 0, 0
        for change in sorted(changes, key=lambda change: change[:2]):
            if change.start >= done:
                pieces += [self.text[done : change.start], change.text]
                after._changes.append(change)
                after._starts.append(length + change.start - done)
                length, done = after._starts[-1] + len(change.text), change.end
        after.text, after._before = "".join([*pieces, self.text[done:]]), self
        after.as_typed = self.as_typed
        noted = (change for change in after._changes if change.stays or change.note)
        moved = (c._replace(start=self.original(c.start), end=self.original(c.end)) for c in noted)
        after.noted = sorted([*self.noted, *moved], key=lambda change: change[:2])
        return after

    def original(self, offset: int) -> int:
        if self._before is None:
            return offset
        if offset >= len(self.text):
            offset = len(self._before.text)
        elif earlier := bisect_left(self._starts, offset):
            change = self._changes[earlier - 1]
            beyond = offset - self._starts[earlier - 1] - len(change.text)
            offset = change.end + beyond if beyond >= 0 else change.start
        return self._before.original(offset)

    def span(self, start: int, end: int) -> tuple[int, int]:
        return self.original(start), self.original(end)

    def noted_in(self, start: int, end: int) -> list[Change]:
        """Between two places in the original."""
        return self.noted[bisect_left(self.noted, (start,)) : bisect_left(self.noted, (end,))]

    def cuts(self, edit: Edit) -> Iterator[Edit]:
        """What to cut from the original for a cut in this text."""
        start, end = self.span(edit.start, edit.end)
        for change in self.noted_in(start, end):
            if change.stays:
                yield from [Edit(start, change.start)] * (start < change.start)
                start = change.end
        yield from [Edit(start, end)] * (start < end)
