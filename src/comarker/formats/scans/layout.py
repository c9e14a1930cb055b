"""Which lines of a page are the essay, and where its paragraphs start."""

import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import pairwise
from statistics import fmean, median

import numpy as np
from rapidfuzz import fuzz, process

from comarker.formats.documents.pdf import PAGE_NUMBER, SENTENCE_END
from comarker.formats.scans.heading import Heading, heading_in
from comarker.formats.scans.sheets import Frames, SeenLine, Sheet, best_path

SPACE: Frames = [{" ": 1.0}, {"": 1.0}]
HEADING_ROWS, EDGE_LINES, TOP_LINE_BYTES = 8, 3, 40
SAME_LINE = 85
"""Two readings of one printed line agree in this percentage of their letters."""
PRINTED_SHARE, PRINTED_ESSAYS, ESSAYS_COMPARED = 1 / 3, 3, 40
FOOTER_GAP, PARAGRAPH_GAP, INSERTED_WITHIN = 2.5, 1.6, 0.7
"""In the page's usual steps from one line to the next."""
_OF_A_LETTER = re.compile(
    r"(?i)\W*(?:(?:dear|hi|hello|yours|best|sincerely|li ?hua)\b|亲爱的|尊敬的|此致|敬礼)"
)
"""A whole class writes these by hand."""


@dataclass(frozen=True)
class Line(SeenLine):
    @cached_property
    def text(self) -> str:
        return "".join(character for character, _ in best_path(self.frames)).strip()

    @cached_property
    def pattern(self) -> str:
        return re.sub(r"\d+", "0", re.sub(r"[\W_]", "", self.text.casefold()))

    @property
    def is_stray(self) -> bool:
        """A hole, a staple or a smudge."""
        sureness = fmean([probability for _, probability in best_path(self.frames)] or [0])
        return not self.pattern or (len(self.pattern.encode()) <= 2 and sureness < 0.8)

    def is_beside(self, earlier: "Line") -> bool:
        level = abs(self.middle - earlier.middle) < 0.6 * max(self.height, earlier.height)
        return level and self.left > earlier.right - self.height


@dataclass
class Layout:
    """One page."""

    lines: list[Line]
    heading: Heading | None = None
    printed: list[str] = field(default_factory=list)

    @classmethod
    def of(cls, sheet: Sheet) -> "Layout":
        rows = _rows([line for seen in sheet.lines if not (line := Line(**vars(seen))).is_stray])
        headings = {n: heading_in(_joined(row).text) for n, row in enumerate(rows[:HEADING_ROWS])}
        found = {n: h for n, h in headings.items() if h and (n < 2 or not _joined(rows[n]).text[0].isdigit())}
        id_, name = (
            next(filter(None, (getattr(h, part) for h in found.values())), "") for part in ("id", "name")
        )
        body = [line for n, row in enumerate(rows) if n not in found for line in row]
        return cls(body, Heading(id_, name) if id_ or name else None)

    @property
    def top(self) -> list[str]:
        return [line.text for line in self.lines[:EDGE_LINES] if len(line.text.encode()) <= TOP_LINE_BYTES]

    def leave_out(self, printed: Collection[int]) -> None:
        """With them go page numbers, and the rest of a footer, whose logos are never read the same way twice."""
        lines, gone = self.lines, set(printed)
        ends = {0, len(lines) - 1} if lines else set()
        gone |= {n for n in ends if PAGE_NUMBER.fullmatch(lines[n].text)}
        step = _step(lines)
        gaps = [n for n in range(1, len(lines)) if lines[n].middle - lines[n - 1].middle > FOOTER_GAP * step]
        for start in gaps:
            foot = range(start, len(lines))
            if gone.intersection(foot) and all(
                abs(lines[n].middle - lines[-1].middle) < 1.5 * step for n in foot
            ):
                gone.update(n for n in foot if not _OF_A_LETTER.match(lines[n].text))
        self.printed = [lines[n].text for n in sorted(gone)]
        self.lines = [line for n, line in enumerate(lines) if n not in gone]


def _rows(lines: Sequence[Line]) -> list[list[Line]]:
    rows: list[list[Line]] = []
    for line in lines:
        if rows and line.is_beside(rows[-1][-1]):
            rows[-1].append(line)
        else:
            rows.append([line])
    return rows


def _joined(row: Sequence[Line]) -> Line:
    frames = [frame for line in row for frame in (*SPACE, *line.frames)][len(SPACE) :]
    return replace(
        max(row, key=lambda line: len(line.frames)), left=row[0].left, right=row[-1].right, frames=frames
    )


def _step(lines: Sequence[Line]) -> float:
    steps = [b.middle - a.middle for a, b in pairwise(lines) if b.middle - a.middle > 0.5 * a.height]
    return median(steps or [1])


def leave_out_printed(essays: Sequence[Sequence[Layout]], known: Collection[str] = ()) -> None:
    """A line is printed if many essays have it, or most pages at their edge. `known` ones were found before."""
    sample = essays[:: len(essays) // ESSAYS_COMPARED + 1]
    pages = [(number, page) for number, essay in enumerate(sample) for page in essay]
    others = [line.pattern for _, page in pages for line in page.lines]
    owners = np.array([(essay, n) for n, (essay, page) in enumerate(pages) for _ in page.lines]).reshape(
        -1, 2
    )
    before = [Line(0, 0, 0, 0, [{text: 1}]).pattern for text in known]

    def printed(page: Layout) -> Iterator[int]:
        patterns, seen = [line.pattern for line in page.lines], set[int]()
        alike = process.cdist(patterns, [*others, *before], scorer=fuzz.ratio, score_cutoff=SAME_LINE) > 0
        for n, (line, same) in enumerate(zip(page.lines, alike, strict=True)):
            in_essays, on_pages = (len({*column}) for column in owners[same[: len(others)]].T)
            at_edge = min(n, len(patterns) - 1 - n) < EDGE_LINES and len(patterns) > 1
            recurs = in_essays >= max(PRINTED_ESSAYS, PRINTED_SHARE * len(sample))
            recurs |= at_edge and on_pages > max(1, len(pages) / 2)
            # A second one on the page is the student's own copy of it.
            copied = len(line.pattern) > 10 and seen.intersection(np.flatnonzero(same).tolist())
            if (recurs or same[len(others) :].any()) and not copied and not _OF_A_LETTER.match(line.text):
                seen.update(np.flatnonzero(same).tolist())
                yield n

    found = [(page, list(printed(page))) for essay in essays for page in essay]
    for page, numbers in found:
        page.leave_out(numbers)


def _with_insertions(rows: list[Line]) -> list[Line]:
    """Words that were squeezed in above a line go into it, at the nearest space."""
    step, kept = _step(rows), list[Line]()
    for line in rows:
        above = kept[-1] if kept else None
        if (
            above
            and 0 < line.middle - above.middle < INSERTED_WITHIN * step
            and line.left < above.left < line.right
            and above.right - above.left < 0.5 * (line.right - line.left)
        ):
            over = (above.left + min(above.right - above.left, 2 * line.height) / 2 - line.left) / (
                line.right - line.left
            )
            spaces = [n for n, frame in enumerate(line.frames) if next(iter(frame), "") == " "]
            place = min(
                spaces or [round(over * len(line.frames))], key=lambda n: abs(n - over * len(line.frames))
            )
            kept[-1] = replace(
                line, frames=[*line.frames[:place], *SPACE, *above.frames, *SPACE, *line.frames[place:]]
            )
        else:
            kept.append(line)
    return kept


def _columns(lines: Sequence[Line]) -> Iterator[list[Line]]:
    starts = [n for n in range(1, len(lines)) if lines[n].middle < lines[n - 1].middle - 2 * lines[n].height]
    for start, end in pairwise([0, *starts, len(lines)]):
        yield _with_insertions([*map(_joined, _rows(lines[start:end]))])


def _lines_and_breaks(page: Layout) -> Iterator[Frames]:
    """An empty line stands between paragraphs."""
    for rows in _columns(page.lines):
        step = _step(rows)
        for n, line in enumerate(rows):
            # Handwriting's margins drift, so only the lines nearby set them.
            near = [*rows[max(n - 3, 0) : n], *rows[n + 1 : n + 4]] or [line]
            beside = min(other.left for other in [*rows[max(n - 1, 0) : n], *rows[n + 1 : n + 2]] or near)
            left, right = median(other.left for other in near), max(other.right for other in near)
            indented = line.left - beside > 0.8 * line.height and line.left - left > 0.5 * line.height
            after_gap = n > 0 and line.middle - rows[n - 1].middle > PARAGRAPH_GAP * step
            goes_on = line.text[0].islower() and n > 0 and not SENTENCE_END.search(rows[n - 1].text)
            if (indented or after_gap) and not goes_on:
                yield []
            yield line.frames
            room = (right - line.right) / max(right - left, line.height)
            if room > (0.25 if SENTENCE_END.search(line.text) else 0.5):
                yield []


def _running_on(line: Frames) -> Frames:
    """A hyphen at the end may be one that splits a word, which the word list decides."""
    inked = [n for n, frame in enumerate(line) if next(iter(frame), "").strip()]
    if len(inked) < 2 or next(iter(line[inked[-1]])) != "-" or not next(iter(line[inked[-2]])).isalpha():
        return [*line, *SPACE]
    return [*line[: inked[-1]], {"-": 0.5, "": 0.5}]


def paragraphs(page: Layout) -> list[Frames]:
    """The first is empty unless the page may go on from the last one, and the last unless it may run on to the next."""
    found: list[Frames] = [[]]
    for line in _lines_and_breaks(page):
        if line:
            found[-1] += _running_on(line)
        else:
            found.append([])
    return found
