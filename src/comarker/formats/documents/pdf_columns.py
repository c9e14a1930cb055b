"""A PDF's lines in the order in which a person reads them, each with the edges of its column."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import groupby, pairwise
from statistics import median

# In points. A narrower run of text is a table's cell, a label or a page number.
NARROWEST, SLACK = 100, 3
COLUMN_LINES, MAX_GUTTERS = 3, 4


@dataclass(frozen=True)
class Line:
    text: str
    left: float
    right: float
    top: float
    bottom: float
    """Like `top`, measured down from the top of the page."""
    artifact: bool
    """Whether the file itself says that this is no part of its content."""
    pieces: tuple["Line", ...] = ()
    """Its parts, if wide spaces divide it."""
    column: tuple[float, float] | None = None
    """The left and right edges of its column, if it does not span the page."""

    @property
    def height(self) -> float:
        return self.bottom - self.top


def run_together(pieces: Sequence[Line]) -> Line:
    if len(pieces) == 1:
        return pieces[0]
    rest = (" " * (abs(b.left - a.right) > b.height / 6) + b.text for a, b in pairwise(pieces))
    return replace(pieces[0], text=pieces[0].text + "".join(rest), right=pieces[-1].right, pieces=(*pieces,))


def in_columns(pages: Sequence[Sequence[Line]]) -> list[Line]:
    lines: list[Line] = []
    first_column = None
    for page in pages:
        ordered = _ordered(page, MAX_GUTTERS)
        if columns := _columns(ordered):
            first_column = min(columns)
        elif first_column and all(line.right < first_column[1] + SLACK for line in ordered):
            ordered = [replace(line, column=first_column) for line in ordered]  # the text ends in it
        lines += ordered
    return lines


def _columns(lines: Sequence[Line]) -> list[tuple[float, float]]:
    return [line.column for line in lines if line.column]


def _pieces(line: Line) -> tuple[Line, ...]:
    return line.pieces or (line,)


def _side(lines: Sequence[Line], gutter: float, right: bool) -> list[Line]:
    parts = ([piece for piece in _pieces(line) if (piece.left > gutter) == right] for line in lines)
    return [run_together(pieces) for pieces in parts if pieces]


def _are_columns(left: Sequence[Line], right: Sequence[Line]) -> bool:
    """Prose on both sides, which starts level."""
    if len(left) < COLUMN_LINES or not right:
        return False
    width = median(line.right - line.left for line in left)
    edge, top = min(line.left for line in right), min(line.top for line in right)
    beside = [line for line in left if line.bottom > top]
    return (
        width > NARROWEST
        and max(line.right - line.left for line in right) > NARROWEST
        and len(beside) >= COLUMN_LINES
        and edge - max(line.right for line in beside) < NARROWEST
    )


def _ordered(lines: Sequence[Line], gutters: int) -> list[Line]:
    margin = min((line.left for line in lines), default=0)
    starts = Counter(round(piece.left) for line in lines for piece in _pieces(line))
    # Justified lines have wide spaces anywhere, so where a whole line starts counts for more.
    starts.update([round(line.left) for line in lines] * COLUMN_LINES)
    likely = [start for start, _ in starts.most_common() if start > margin + NARROWEST][:gutters]
    for gutter in (start - SLACK for start in likely):

        def crosses(line: Line, gutter: float = gutter) -> bool:
            return any(piece.left <= gutter < piece.right for piece in _pieces(line))

        ordered, found = list[Line](), False
        for across, group in groupby(sorted(lines, key=lambda line: line.top), crosses):
            band = list(group)
            left, right = _side(band, gutter, False), _side(band, gutter, True)
            if across or not _are_columns(left, right):
                ordered += band
                continue
            first, second = _ordered(left, gutters - 1), _ordered(right, gutters - 1)
            edges = min(line.left for line in left), max(line.right for line in left)
            first = [replace(line, column=line.column or edges) for line in first]
            # The last column may be too short to show its width.
            start, width = min(line.left for line in right), min(end - at for at, end in _columns(first))
            edges = start, max(start + width, *(line.right for line in right))
            found = True
            ordered += [*first, *(replace(line, column=line.column or edges) for line in second)]
        if found:
            return ordered
    return list(lines)
