"""What a typed document's numbers say: which begin questions, which count points or parts, and which are in doubt."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from comarker.formats.banks.fields.choices import split_options
from comarker.formats.banks.plaintext import Line
from comarker.formats.banks.typed.drafts import (
    FIELD,
    HEADING,
    KEY_IN_STEM,
    OPTION,
    Draft,
    fields_in,
    is_first_label,
)
from comarker.wording import Message

NUMBER = re.compile(
    r"(?:[(（]\s*[)）]\s*)?(?:第\s*(\d+)\s*题[.．、:：]?|(?i:question|q)\s*(\d+)\b[.:)]?|(\d{1,6})\s*[.．、)）]|[(（](\d+)[)）])\s*"
)
COMPOUND_NUMBER = re.compile(r"((\d{1,2})[.-](\d{1,3}))(?:[.、)]?\s+|[.、](?!\d))(?=\S)")
INNER_NUMBER = re.compile(r"(\d(?<![\d.．(（,，/+\-=^_{a-z]\d)\d{0,5})\s*[.．、)）](?!\d)")
_PART = re.compile(r"[(（]\s*(\d\d?|[iv]+)\s*[)）]|[⑴-⒇①-⑳]")
_ROMAN = ("", "i", "ii", "iii", "iv", "v", "vi", "vii", "viii")
_LOOKAHEAD_LINES, _LOOKAHEAD_CHARACTERS = 80, 1000
_PASSAGE_CHARACTERS, _PASSAGE_QUESTIONS = 80, 10

SHARED_LINE = Message("it shares a line with another question")
MAY_HOLD_NEXT = Message("it may hold the next question too")
_OUT_OF_ORDER = Message("the numbering breaks here, so it is not clear where a question ends")
_MAY_NEED_TEXT = Message("it may be about the text above it, which belongs to no question")


class Number(NamedTuple):
    value: int
    style: str
    """How it is written, such as `0.` or `(0)`."""
    rest: str


def number_in(text: str) -> Number | None:
    if not (found := NUMBER.match(text)):
        return None
    style = re.sub(r"\d+", "0", "".join(unicodedata.normalize("NFKC", found[0]).split())).removeprefix("()")
    return Number(int(found[found.lastindex or 0]), style, text[found.end() :])


def last_point(text: str) -> int:
    """How far a list such as `1. x 2. y` has counted in a line."""
    count = 0
    for found in INNER_NUMBER.finditer(text):
        count += int(found[1]) == count + 1
    return count


def part_labels(text: str) -> tuple[str, str] | None:
    """For a line that starts with (2), that label and the one before it. The first part has none before it."""
    if not (found := _PART.match(text)):
        return None
    if found[1] is None:
        return found[0], "" if found[0] in "⑴①" else chr(ord(found[0]) - 1)
    if found[1].isdecimal():
        before = str(int(found[1]) - 1) if int(found[1]) > 1 else ""
    else:
        before = _ROMAN[_ROMAN.index(found[1]) - 1] if found[1] in _ROMAN else ""
    return f"({found[1]})", before and f"({before})"


def has_part(text: str, label: str) -> bool:
    return label in text.replace("（", "(").replace("）", ")").replace(" ", "")


def _is_whole(text: str) -> bool:
    keyed = any(mark["answer"] for mark in fields_in(text))
    return keyed or bool(KEY_IN_STEM.search(text) or split_options(text)[1])


def marks_follow(lines: Sequence[Line], position: int, rest: str, within: int = 12) -> str:
    """What shows that a question starts with `rest`, the end of that line: `options`, `answer` or nothing."""
    if split_options(rest)[1]:
        return "options"
    if _is_whole(rest):
        return "answer"
    for line in lines[position + 1 : position + 1 + within]:
        if OPTION.match(line.text):
            return "options" * is_first_label(line.text)
        if mark := FIELD.match(line.text):
            return "answer" * bool(mark["answer"])
        if (number := number_in(line.text)) and number.style != "(0)":
            break
    return ""


def numbers_after(lines: Sequence[Line], position: int, style: str) -> Iterator[tuple[int, bool]]:
    """The numbers in that style that start later lines of the section, and whether each has options or a key."""
    for at in range(position + 1, min(position + _LOOKAHEAD_LINES, len(lines))):
        if (number := number_in(lines[at].text)) and number.style == style:
            yield number.value, bool(marks_follow(lines, at, number.rest))
        elif HEADING.fullmatch(lines[at].text):
            return


def comes_later(lines: Sequence[Line], position: int, value: int, style: str) -> bool:
    """Whether that number starts a later line, before any other whole question does."""
    return next(
        (n == value for n, whole in numbers_after(lines, position, style) if n == value or whole), False
    )


def next_starts_within(lines: Sequence[Line], position: int, number: Number, complete: bool) -> int:
    """Where in the line the question after `number` starts, or 0. `complete` says that options or a key came before."""
    text = lines[position].text
    for found in INNER_NUMBER.finditer(text, len(text) - len(number.rest)):
        if int(found[1]) == number.value:
            return 0  # a list of its own
        if int(found[1]) != number.value + 1:
            continue
        head = text[max(0, found.start() - _LOOKAHEAD_CHARACTERS) : found.start()].rstrip()
        inner = number_in(text[found.start() : found.start() + _LOOKAHEAD_CHARACTERS])
        if not head or not inner or inner.style != number.style:
            continue
        if comes_later(lines, position, inner.value, inner.style) or OPTION.match(inner.rest):
            return 0
        ended = complete or bool(OPTION.match(head)) or _is_whole(head)
        closed = head[-1] in "。？?.!！)）" or bool(OPTION.match(head))
        in_step = next(numbers_after(lines, position, inner.style), (0,))[0] == inner.value + 1
        marks = marks_follow(lines, position, inner.rest)
        if (ended and marks == "options") or (
            closed and len(inner.rest) > 5 and (in_step or _is_whole(inner.rest))
        ):
            return found.start()
    return 0


def _runs(drafts: Sequence[Draft]) -> list[list[Draft]]:
    """The numbered drafts, parted wherever the numbers do not rise."""
    runs: list[list[Draft]] = []
    for draft in (draft for draft in drafts if draft.number is not None):
        last = runs[-1][-1] if runs else None
        if last and (draft.number or 0) > (last.number or 0):
            runs[-1].append(draft)
        else:
            runs.append([draft])
    return runs


def note_doubts(drafts: Sequence[Draft]) -> None:
    """A gap alone is no doubt, since every cleaned bank has gaps. Nor is a new start by whole questions."""
    whole = {id(draft) for draft in drafts if draft.is_whole()}
    runs, sections = _runs(drafts), set[str]()
    for before, run in pairwise(runs):
        sections.update(draft.section for draft in before)
        last, first = before[-1], run[0]
        counted = [draft.number for draft in run] == [*range(1, len(run) + 1)] and last.number != 1
        like_before = first.style == last.style and 2 * sum(id(draft) in whole for draft in before) < len(
            before
        )
        if first.section in sections and (first.text_above or not (counted and like_before)):
            # Perhaps a list inside the question before, or a section of explanations.
            for draft in (*run, *([] if id(first) in whole else [last])):
                draft.doubts += [_OUT_OF_ORDER] * (draft is last or id(draft) not in whole)
    mostly_numbered = 2 * sum(map(len, runs)) > len(drafts)
    for draft, after in zip(drafts, [*drafts[1:], None], strict=False):
        unnumbered = after and not after.marked and mostly_numbered
        next_point = after and draft.points and after.number == draft.points + 1 and id(after) not in whole
        if after and (unnumbered or next_point) and after.section == draft.section:
            draft.doubts.append(_OUT_OF_ORDER)
            after.doubts.append(_OUT_OF_ORDER)
        elif (
            draft.number is not None and not draft.points and (not after or after.number != draft.number + 1)
        ):
            inner = (INNER_NUMBER.findall(text) for texts in draft.texts.values() for text in texts)
            draft.doubts += [MAY_HOLD_NEXT] * any(str(draft.number + 1) in numbers for numbers in inner)
    for position, draft in enumerate(drafts):
        for later in (
            drafts[position : position + _PASSAGE_QUESTIONS] if draft.text_above > _PASSAGE_CHARACTERS else ()
        ):
            later.doubts += [_MAY_NEED_TEXT] * (id(later) not in whole and later.section == draft.section)
