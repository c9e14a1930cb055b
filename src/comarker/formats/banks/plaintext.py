"""What the formats that are plain text share."""

import re
from bisect import bisect_right
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple

from comarker.formats.banks.bank import Part
from comarker.formats.splicing import Edit, encoded_like, line_ending, lines_of, spliced

_LINE_ENDING = re.compile(r"\r\n|\r|\n")
_BLANK_LINES = re.compile(r"(?:[^\S\r\n]*(?:\r\n|\r|\n))*")


class Line(NamedTuple):
    number: int
    start: int
    end: int
    text: str
    """Without the space round it."""


def numbered_lines(text: str) -> Iterator[Line]:
    return (Line(number, *line.span(), line[0].strip()) for number, line in enumerate(lines_of(text), 1))


def filled_lines(text: str) -> list[Line]:
    return [
        Line(number, line.start(), line.end(), bare)
        for number, line in enumerate(lines_of(text), 1)
        if (bare := line[0].strip())
    ]


def with_line_feeds(text: str) -> str:
    """In place of old Macintosh line ends, which patterns do not see as such. No offset changes."""
    return re.sub(r"\r(?!\n)", "\n", text)


def line_finder(text: str) -> Callable[[int], int]:
    """From an offset to the number of its line."""
    starts = [line.start() for line in lines_of(text)]
    return lambda offset: max(1, bisect_right(starts, offset))


def cut(text: str, first: Line, last: Line) -> Edit:
    """The removal of these lines and of the blank ones after them."""
    blank = _BLANK_LINES.match(text, last.end)
    return Edit(first.start, blank.end() if blank else last.end)


def cuts(text: str, first: Line, last: Line) -> list[Edit]:
    """As `cut`, but where `first` is the rest of a line, that line keeps an ending."""
    whole = cut(text, first, last)
    ending = _LINE_ENDING.search(text, whole.start, whole.end)
    if not ending or not whole.start or text[whole.start - 1] in "\r\n":
        return [whole]
    return [Edit(whole.start, ending.start()), *[Edit(ending.end(), whole.end)] * (ending.end() < whole.end)]


def joined(parts: Sequence[Part], edits: Callable[[Part], Iterable[Edit]], gap: int = 1) -> bytes:
    """The edited texts end to end, `gap` blank lines apart, saved as the first one was."""
    texts = [spliced(part.source.text, edits(part)) for part in parts]
    if len(texts) > 1:
        ending = line_ending(parts[0].source.text)
        whole = [_LINE_ENDING.sub(ending, text.rstrip("\r\n")) + ending for text in texts if text.strip()]
        texts = [(ending * gap).join(whole)]
    return encoded_like(parts[0].source.data, texts[0])
