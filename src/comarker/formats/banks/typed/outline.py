"""Finding where the questions of a typed document begin and end, and what belongs to each."""

import re
from collections.abc import Sequence
from itertools import takewhile

from comarker.formats.banks.bank import STRAY_TEXT, stray_text
from comarker.formats.banks.fields.choices import split_options, typed_letters
from comarker.formats.banks.fields.kinds import kind_named
from comarker.formats.banks.plaintext import Line
from comarker.formats.banks.typed import keysection
from comarker.formats.banks.typed.drafts import (
    FIELD,
    HEADING,
    KEY_IN_STEM,
    OPTION,
    Draft,
    Passage,
    fields_in,
    is_first_label,
    section_name,
)
from comarker.formats.banks.typed.numbering import (
    INNER_NUMBER,
    MAY_HOLD_NEXT,
    NUMBER,
    SHARED_LINE,
    Number,
    comes_later,
    has_part,
    last_point,
    marks_follow,
    next_starts_within,
    note_doubts,
    number_in,
    numbers_after,
    part_labels,
)
from comarker.wording import Message

_BARE_DIGITS = re.compile(r"\d+")
_YEAR, _DECIMAL = re.compile(r"(?:1\d|20)\d\d(?!\d)"), re.compile(r"\d+\.\d")
_LABELLED_STEM = re.compile(r"\A[【\[]?(?:题目|题干|问题?|題目|(?i:question|q))\s*[:：】\]]+\s*")
_RANGE = r"(\d+)\s*(?:[-—–~～至到、]+|to|and)\s*(\d+)"
_PASSAGE = re.compile(
    rf".*?(?:回答|完成|作答)(?:下[列面])?第?\s*{_RANGE}\s*小?题|[(（]?{_RANGE}\s*题\W*共用|.*?\b(?i:questions)\s+{_RANGE}"
    r"|阅读(?:下[列面]|以下|材料|短文)|根据(?:下[列面]|以下)(?:材料|资料)|(?i:read the (?:following|passage|text)|passage(?: \w+)?\W*$)"
)
_INSTRUCTIONS = re.compile(r"\W*(?:(?i:instructions|directions)|注意事项|(?:考生|答题)须知)\W*")
_LONGEST_LIST, _LONGEST_PART = 12, 100
"""In lines."""


class Outline:
    """One pass over the lines. A line without a mark waits in `_held` until the next mark says whose it is."""

    def __init__(self, text: str, lines: Sequence[Line]) -> None:
        self.drafts: list[Draft] = []
        self.problems: list[tuple[Line, str]] = []
        self.cites_numbers = False
        self.loose: set[int] = set()
        """Where each line starts that belongs to no question."""
        self._heading = ""
        self._text = text
        self._lines = [*lines]
        self._open: Draft | None = None
        self._held: list[Line] = []
        self._spacing = 1
        """How many lines apart the open list's points stand."""
        self._stray: list[Line] = []
        self._last_keyed: list[Draft] = []
        self._passage: Passage | None = None
        self._section, self._number, self._listed, self._keyed = "", 0, 0, 0
        texts = [line.text for line in self._lines]
        keys = sum(any(mark["answer"] for mark in marks) for marks in map(fields_in, texts) if marks)
        styles = [found.lastindex for text in texts if (found := NUMBER.match(text))]
        digits = sum(text[0].isdecimal() for text in texts) - styles.count(3)
        self._marks = max(keys, sum(map(is_first_label, filter(OPTION.match, texts))))
        self._bare = digits > max(len(styles), self._marks / 2) and self._marks > 0
        self._unnumbered = not self._bare and len(styles) < keys / 2
        # Elsewhere, (1) and (2) number the parts of a question.
        self._bracketed = not self._bare and styles.count(4) == len(styles)
        position = 0
        while position < len(self._lines):
            position = (
                self._read_keys(position) or self._pass_instructions(position) or self._read_line(position)
            )
        self._close()
        note_doubts(self.drafts)

    def _is_mark(self, position: int) -> bool:
        text = self._lines[position].text if position < len(self._lines) else ""
        return bool(OPTION.match(text) or FIELD.match(text))

    def _stem_goes_on(self, position: int) -> bool:
        """Whether options or a key come before the next number does."""
        for later in range(position + 1, min(position + _LONGEST_LIST, len(self._lines))):
            if (
                self._is_mark(later)
                or self._lines[later].text[0].isdecimal()
                or NUMBER.match(self._lines[later].text)
            ):
                return self._is_mark(later)
        return False

    def _bare_number(self, digits: str, after: str) -> str:
        """In "122012年" question 12 starts with a year."""
        if len(digits) > 4 and digits[-4:-2] in ("19", "20") and after.startswith("年"):
            return digits[:-4]
        cuts = (n for n in range(1, 6) if digits[n : n + 1] != "0")
        starts = [digits[:n] for n in cuts if self._number < int(digits[:n]) < self._number + 50]
        return starts[0] if starts else digits[:5]

    def _numbered(self, position: int) -> Number | None:
        """The number that this line starts with, if it may be a question's."""
        line, draft = self._lines[position], self._open
        number = number_in(line.text)
        if self._unnumbered and (self._held or (draft and draft.field_name == "body")):
            return None
        if number and (number.style != "(0)" or self._bracketed):
            decimal = line.text.removesuffix(number.rest)[-1] == "." and number.rest[:1].isdecimal()
            follows = number.value == self._number + 1
            if (decimal or not follows) and draft and self._wraps_option(position, number, draft):
                return None
            expected = (follows or self._is_mark(position + 1)) and not (
                decimal and draft and self._is_decimal(position, number, draft)
            )
            return None if decimal and (FIELD.match(line.text) or not expected) else number
        if self._bare and (found := _BARE_DIGITS.match(line.text)) and not FIELD.match(line.text):
            digits = self._bare_number(found[0], line.text[found.end() :])
            expected = int(digits) == self._number + 1 or self._is_mark(position + 1)
            if expected or not (draft and draft.wants_more()):
                return Number(int(digits), "0", line.text[len(digits) :])
        return None

    def _is_decimal(self, position: int, number: Number, draft: Draft) -> bool:
        """Whether a line such as `2.5m` goes on with the open question, since the next is still to come or its stem broke off."""
        broken_off = (
            draft.wants_more() and not draft.is_whole() and not self._held and draft.last.text[-1].isalpha()
        )
        return comes_later(self._lines, position, self._number + 1, draft.style) or (
            broken_off and self._is_mark(position + 1) and not _YEAR.match(number.rest)
        )

    def _wraps_option(self, position: int, number: Number, draft: Draft) -> bool:
        """Whether the line is the rest of an option: a later option or the missing key comes next."""
        if not draft.has_options or draft.field_name != "body" or split_options(number.rest)[1]:
            return False
        after = self._lines[position + 1].text if position + 1 < len(self._lines) else ""
        if OPTION.match(after):
            return not is_first_label(after) and not OPTION.match(number.rest)
        mark = FIELD.match(after)
        return bool(
            mark
            and mark["answer"]
            and typed_letters(after[mark.end() :])
            and not KEY_IN_STEM.search(draft.text("body"))
        )

    def _key_stands_above(self, position: int, draft: Draft) -> bool:
        """Whether the open question's key names one of the options that start here."""
        if draft.has_options or self._held or not (key := draft.text("answer")):
            return False
        ahead = takewhile(
            OPTION.match, (line.text for line in self._lines[position : position + _LONGEST_LIST])
        )
        return bool(typed_letters(key)) or key in split_options("\n".join(ahead))[1]

    def _is_point(self, position: int, number: Number, draft: Draft) -> bool:
        """Whether the number belongs to a list inside the open question, going by the numbers that come after."""
        lines, following = self._lines, self._number + 1
        spacing = lines[position].number - lines[position - 1].number
        adjoins = spacing == 1 or (spacing == self._spacing and self._listed > 1)
        in_list = number.value == self._listed + 1 <= _LONGEST_LIST
        if not draft.wants_more():
            return False
        if draft.field_name == "body":
            return bool(in_list and self._marks and (number.value != following or (self._listed and adjoins)))
        marks = marks_follow(
            lines, position, number.rest, _LONGEST_LIST if number.value > self._number else 1
        )
        whole = marks == "options" or (marks == "answer" and "answer" in draft.texts)
        resumes, alike = comes_later(lines, position, following, draft.style), number.style == draft.style
        if whole:
            return in_list and resumes and not alike
        if number.value != following:
            point = in_list or number.value == 1 or resumes
        else:
            overtaken = next(numbers_after(lines, position, draft.style), None) == (following + 1, True)
            point = in_list and self._listed > 0 and (resumes or not alike or (adjoins and not overtaken))
        draft.doubts += [MAY_HOLD_NEXT] * (point and alike and not resumes and number.value >= self._number)
        return point

    def _split_line(self, position: int) -> None:
        """Make two lines of one in which the next question starts."""
        line, draft = self._lines[position], self._open
        if not INNER_NUMBER.search(line.text, 1):
            return
        number, complete = number_in(line.text), False
        if draft and draft.number is not None and not number:
            number, complete = Number(draft.number, draft.style, line.text), draft.has_options
        elif not number or number.value <= self._number:
            return
        if at := next_starts_within(self._lines, position, number, complete):
            edge = self._text.index(line.text, line.start) + at
            self._lines[position : position + 1] = [
                line._replace(end=edge, text=line.text[:at].rstrip()),
                line._replace(start=edge, text=line.text[at:]),
            ]

    def _takes_part(self, line: Line, draft: Draft) -> bool:
        """Give the draft a line such as `(2) ...`, if that follows from what it has."""
        if not (labels := part_labels(line.text)):
            return False
        label, before = labels
        held = [waiting.text for waiting in self._held[-_LONGEST_PART:]]
        body, current = (
            "".join([*draft.texts[name][-_LONGEST_PART:], *held]) for name in ("body", draft.field_name)
        )
        in_stem = draft.field_name == "body" and not draft.has_options
        goes_on = in_stem or (draft.field_name != "body" and before and has_part(current, before))
        if not goes_on and not (before and has_part(body, before) and not has_part(body, label)):
            return False
        self._give(draft, len(self._held))
        if not goes_on:
            draft.field_name, draft.has_options, draft.in_parts = "body", False, True
        draft.take(line, line.text)
        draft.has_options |= draft.field_name == "body" and bool(split_options(line.text)[1])
        return True

    def _start(self, line: Line, number: int | None, marked: bool = True) -> Draft:
        passage = self._passage
        if passage and passage.numbers and number not in passage.numbers:
            passage = None
        self._open = draft = Draft(line, line, number, self._section, passage, marked)
        draft.heading, draft.kind = self._heading, kind_named(self._heading)
        draft.text_above = sum(len(stray.text) for stray in self._stray)
        draft.doubts += [STRAY_TEXT] * bool(self._stray and self.drafts)
        for above in self.drafts[-1:]:
            if above.last.number == line.number:
                above.doubts.append(SHARED_LINE)
                draft.doubts.append(SHARED_LINE)
        self.drafts.append(draft)
        self._number, self._listed, self._stray = self._number if number is None else number, 0, []
        return draft

    def _give(self, draft: Draft, count: int) -> None:
        for line in self._held[:count]:
            draft.take(line, line.text)
        del self._held[:count]

    def _close(self, spare: int = 0) -> None:
        """End the open question. The last `spare` of the held lines begin the next one."""
        draft, count = self._open, 0
        for line in self._held[: len(self._held) - spare] if draft and draft.wants_more() else ():
            assert draft
            before = self._held[count - 1] if count else draft.last
            sentence = line.text[-1] in "。.；;!！?？]" or NUMBER.match(line.text) or len(line.text) > 30
            expected = draft.field_name == "body" or not (count or draft.text(draft.field_name))
            if line.number > before.number + 1 or not (sentence or expected):
                break
            count += 1
        if draft:
            self._give(draft, count)
        loose, self._held = self._held[: len(self._held) - spare], self._held[len(self._held) - spare :]
        if loose and self._passage and not draft:
            self._passage.lines += [line.text for line in loose]
            self._passage.span = (self._passage.span[0], loose[-1].end)
        elif loose:
            self._stray += loose
            self.loose.update(line.start for line in loose)
            if draft:
                draft.doubts.append(STRAY_TEXT)
            if self.drafts or any(OPTION.match(line.text) for line in loose):
                self.problems.append((loose[0], stray_text(loose[0].text)))
        self._open = None

    def _start_unnumbered(self, line: Line) -> Draft:
        """Its text is the last paragraph of the held lines."""
        spare = min(1, len(self._held))
        while spare < len(self._held) and self._held[-spare - 1].number + 1 == self._held[-spare].number:
            spare += 1
        if self._open and self._open.field_name == "explanation" and spare == len(self._held):
            spare = (
                min(spare, 1) if self._held and self._held[0].number == self._open.last.number + 1 else spare
            )
        self._close(spare)
        draft = self._start(self._held[0] if self._held else line, None, marked=False)
        self._give(draft, spare)
        return draft

    def _read_line(self, position: int) -> int:
        self._split_line(position)
        line, draft = self._lines[position], self._open
        marks = {mark.lastgroup for mark in fields_in(line.text)}
        option = bool(OPTION.match(line.text))
        in_stem = draft is not None and draft.field_name == "body" and not draft.has_options and self._marks
        number = self._numbered(position)
        if number and draft and self._is_point(position, number, draft):
            self._listed, number = number.value, None
            self._spacing = line.number - self._lines[position - 1].number
            if draft.field_name != "body":
                self._give(draft, len(self._held))
                draft.take(line, line.text)
                draft.points = self._listed
                return position + 1
        if number:
            self._close()
            draft = self._start(line, number.value)
            draft.style = number.style
            draft.take(line, _LABELLED_STEM.sub("", number.rest))
        elif draft and self._takes_part(line, draft):
            return position + 1
        elif label := _LABELLED_STEM.match(line.text):
            if not (draft and in_stem):
                self._close()
                draft = self._start(line, None)
            self._give(draft, len(self._held))
            draft.take(line, line.text[label.end() :])
        elif (
            not marks
            and not option
            and not (in_stem and self._stem_goes_on(position))
            and self._divides(line)
        ):
            return position + 1
        elif marks or option:
            if draft and option and self._key_stands_above(position, draft):
                draft.field_name = "body"
            if draft and option and draft.awaits_key() and not self._held:
                draft.take(line, line.text)
                return position + 1
            closed = draft is None or draft.field_name != "body"
            if option and closed and draft and not self._restarts(position, draft):
                self._held.append(line)  # "A. is wrong because..." in an explanation
                return position + 1
            if draft is None and not option and "answer" not in marks:
                return position + 1
            again = draft is not None and "answer" in draft.texts and "answer" in marks
            again &= not (draft and draft.in_parts and not closed)
            relettered = (
                draft is not None
                and draft.has_options
                and self._held
                and line.text.lstrip("*")[:1] in ("A", "Ａ")
            )
            if draft is None or again or (option and (closed or relettered)):
                draft = self._start_unnumbered(line)
            if draft.field_name == "noise" and any(held.text[0].isdecimal() for held in self._held):
                self.problems.append((self._held[0], stray_text(self._held[0].text)))  # perhaps a question
                draft.doubts.append(STRAY_TEXT)
            self._give(draft, len(self._held))
            draft.take(line, line.text)
            draft.has_options |= option
            if marks:
                self._listed = last_point(draft.texts[draft.field_name][-1])
        elif draft and self._completes(line, draft):
            draft.take(line, line.text)
        else:
            self._held.append(line)
        if (draft := self._open) and draft.last is line and not draft.has_options:
            draft.has_options = bool(split_options("\n".join(draft.texts["body"][-2:]))[1])
        return position + 1

    def _completes(self, line: Line, draft: Draft) -> bool:
        """Whether a line without a mark is the key that `Answer:` promised, or the figure that ends an option."""
        if draft.awaits_key():
            return bool(typed_letters(line.text)) or line.text in split_options(draft.text("body"))[1]
        in_options = draft.has_options and draft.field_name == "body" and not self._held
        return (
            in_options
            and line.number == draft.last.number + 1
            and bool(_DECIMAL.match(line.text))
            and len(line.text) < 12
        )

    def _restarts(self, position: int, draft: Draft) -> bool:
        """Whether options after a key are those of a new question that has no number."""
        if draft.field_name != "explanation":
            return bool(self._held) or not draft.wants_more()
        parted = self._held and self._held[-1].number - draft.last.number > len(self._held)
        return (
            bool(self._held)
            and (draft.number is None or bool(parted))
            and self._lines[position].text[0] in "AＡ"
        )

    def _divides(self, line: Line) -> bool:
        """Whether the line is a heading or opens a passage."""
        heading, passage = HEADING.fullmatch(line.text), _PASSAGE.match(line.text)
        if not heading and not passage:
            return False
        self._close()
        self._passage, self._stray = None, []
        if heading:
            self._section, self._number = section_name(line.text), 0
            self._heading = line.text.strip("#-=*—_ ")
        if passage:
            bounds = [int(number) for number in passage.groups() if number]
            # The numbers would tell two copies of one passage apart.
            wording = re.sub(_RANGE, "", passage[0]) + line.text[passage.end() :]
            titled = (
                wording.casefold().startswith("passage") and not bounds and passage.end() == len(line.text)
            )
            self._passage = Passage(
                [] if titled else [wording],
                range(bounds[0], bounds[1] + 1) if bounds else None,
                (line.start, line.end),
            )
            self.cites_numbers |= bool(bounds)
        return True

    def _pass_instructions(self, position: int) -> int:
        """The position after a list of instructions to candidates, if one starts here."""
        if not self._marks or not _INSTRUCTIONS.fullmatch(self._lines[position].text):
            return 0
        self._close()
        after = position + 1
        for line in self._lines[after : after + _LONGEST_LIST]:
            found = NUMBER.match(line.text)
            if (
                not found
                or int(found[3] or 0) != after - position
                or self._is_mark(after + 1)
                or FIELD.search(line.text)
            ):
                break
            after += 1
        if after > position + 1:
            self.problems.append(
                (self._lines[position], Message("the numbered lines under this were taken for instructions"))
            )
        return after

    def _read_keys(self, position: int) -> int:
        """Read a section of answers, if one starts here, and give the position after it."""
        if self._open and (section := keysection.after_label(self._lines, position, self._text, self.drafts)):
            self._close()
            self._keyed, self.cites_numbers, self._passage = len(self.drafts), True, None
            count = sum(len(keysection.short_entries(line.text)) for line in section)
            self._last_keyed = self.drafts[-count:]
            keysection.read(self._text, section, 0, self._last_keyed, self.problems)
            return position + len(section) - 1
        if not keysection.is_title(self._lines[position].text):
            return 0
        # Straight after the keys, the same questions may have a section of explanations.
        drafts = self.drafts[self._keyed :] or self._last_keyed
        if not keysection.starts_at(self._lines, position, drafts, again=drafts is self._last_keyed):
            return 0
        self._close()
        self._keyed, self._last_keyed, self._stray = len(self.drafts), drafts, []
        self.cites_numbers, self._passage, self._number = True, None, 0
        return keysection.read(self._text, self._lines, position, drafts, self.problems)
