"""Banks in Markdown: numbered questions or headings, once the marks round them are taken away."""

import re
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import groupby

from comarker.formats.banks.bank import BankFile, Part, Source, line_place
from comarker.formats.banks.plaintext import numbered_lines
from comarker.formats.banks.tables.row_questions import RowReader
from comarker.formats.banks.tables.rows import Record, headed_layout, header_fit
from comarker.formats.banks.typed import numbered
from comarker.formats.banks.typed.drafts import FIELD, OPTION
from comarker.formats.banks.typed.habits.habit import Habit, Page
from comarker.formats.banks.typed.habits.known import HABITS
from comarker.formats.banks.typed.habits.respelling import Change, veiled
from comarker.formats.banks.typed.keysection import is_title
from comarker.formats.banks.typed.numbered import Extent
from comarker.formats.banks.typed.numbering import NUMBER
from comarker.formats.splicing import Edit

_BAR = re.compile(r"(?<!\\)\|")
_FENCE = re.compile(r"`{3,}(?=[^`]*$)|~{3,}")
_FRONT_MATTER = re.compile(r"\A---\r?\n[\w-]+:.*\n(?:[\w \t-].*\n){0,50}?---\r?\n")
_HEADING = re.compile(r"#{1,6}\s+")
_BOLD_LABEL = re.compile(r"^(\*\*|__)(?=[^\s_*])(.+?)\1")
_BOLD_TEXT = re.compile(r"^(\d+[.)、]\s*|[A-Ha-h][.)、]\s*|[^*:：]{2,16}[:：]\s*)\*\*([^*]+)\*\*$")
_FOLD = re.compile(r"</?details>|<summary>.*?</summary>|</?p>$")
_CHOICE = re.compile(r"[-*+]\s+\[[ xX]]")
_SIGNS = re.compile(r"(?m)^(?:#{1,6} |\*\*)(?:Q|Question |第)?\d|^\s*[-*] \[[ xX]] ")


def fits(text: str) -> bool:
    return len(_SIGNS.findall(text)) > 1


def _code(page: Page) -> Iterator[Change]:
    """A fenced block is part of whatever stands above it."""
    if matter := _FRONT_MATTER.match(page.text):
        yield Change(0, matter.end(), stays=True)
    opened, fence = 0, ""
    for position, line in enumerate(page.lines):
        if not fence and position and (found := _FENCE.match(line.text)):
            opened, fence = position, found[0]
        elif fence and line.text.startswith(fence) and not line.text.strip(fence[0]):
            above, first = page.lines[opened - 1], page.lines[opened]
            end, fence = page.text.index(line.text, line.start) + len(line.text), ""
            code = "\n".join(page.text[first.start : end].strip().splitlines())
            yield Change(page.text.index(above.text, above.start) + len(above.text), end, veiled(f"\n{code}"))


def _bare(text: str) -> str:
    """Without the marks round a label or a whole line. Emphasis inside a sentence may be what is asked about."""
    plain = _FOLD.sub("", text.lstrip("> ")).strip()
    for inner in (_HEADING.sub("", plain, 1) if plain[:1] == "#" else plain, re.sub(r"^[-*+]\s+", "", plain)):
        inner = _BOLD_TEXT.sub(r"\1\2", _BOLD_LABEL.sub(r"\2", inner)).replace("\\.", ".", 1)
        if NUMBER.match(inner) or OPTION.match(inner) or FIELD.match(inner) or is_title(inner):
            return inner
    return plain


def _marks(page: Page) -> Iterator[Change]:
    texts = [_bare(line.text) for line in page.lines]
    headings = [n for n, line in enumerate(page.lines) if _HEADING.match(line.text)]
    for heading, end in zip(headings, [*headings[1:], len(texts)], strict=False):
        under = texts[heading + 1 : end]
        marks = [
            n
            for n, text in enumerate(under)
            if _CHOICE.match(text) or OPTION.match(text) or FIELD.match(text)
        ]
        if not marks or any(NUMBER.match(text) for text in under[: marks[0]]) or is_title(texts[heading]):
            if NUMBER.match(texts[heading]) and under and NUMBER.match(under[0]):
                texts[heading] = page.lines[heading].text  # a numbered chapter
            continue
        if _HEADING.match(texts[heading]):
            texts[heading] = "Question: " + _HEADING.sub("", texts[heading], 1)
        # The next heading ends the question, so a paragraph under its options is about it.
        after = heading + marks[-1] + 2
        apart = after < end and page.lines[after].number > page.lines[after - 1].number + 1
        if apart and _CHOICE.match(under[marks[-1]]) and re.match(r"[\w\[*]", texts[after]):
            texts[after] = texts[after] if NUMBER.match(texts[after]) else f"Explanation: {texts[after]}"
    for position, text in enumerate(texts):
        if text != page.lines[position].text:
            line = page.lines[position]
            above = page.lines[max(0, position - 1)]
            # A line of marks alone, such as </details>, goes with the question above.
            gone = Change(
                len(page.text[above.start : above.end].rstrip()) + above.start,
                line.start + len(page.text[line.start : line.end].rstrip()),
            )
            yield page.rewritten(position, text) if text or not position else gone


def _read_tables(source: Source, bank: BankFile) -> None:
    """Those with a column of questions, and another of options or keys."""
    for _, lines in groupby(numbered_lines(source.text), lambda line: line.text.startswith("|")):
        records = [
            Record(
                line.number,
                Extent([Edit(line.start, line.end)], [], []),
                [cell.strip().replace("\\|", "|") for cell in _BAR.split(line.text.removesuffix("|"))[1:]],
            )
            for line in lines
            if line.text.startswith("|") and line.text.strip("|-: ")
        ]
        if records and header_fit(records[0].cells, source.columns) > 1:
            layout = headed_layout(records[0].cells, source.columns, str(source.path))
            RowReader(bank, source, partial(line_place, source.path)).read(layout, records[1:]).finish()


def read(source: Source, bank: BankFile) -> None:
    table = BankFile(source.path, "")
    _read_tables(source, table)
    numbered.read(source, bank, (Habit(_code, evident=True), Habit(_marks, evident=True), *HABITS))
    if len(table.questions) > len(bank.questions):
        bank.questions, bank.anchors, bank.problems = table.questions, table.anchors, table.problems


def write(parts: Sequence[Part]) -> bytes:
    return numbered.write(parts)
