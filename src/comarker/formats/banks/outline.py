"""Finding where the questions of a typed document begin and end, and what belongs to each."""

import re

from comarker.formats.banks import keysection
from comarker.formats.banks.choices import split_options, typed_letters
from comarker.formats.banks.drafts import FIELD, HEADING, Draft, Passage, section_name
from comarker.formats.banks.plaintext import Line, numbered_lines

_NUMBER = re.compile(
    r"(?:[(（]\s*[)）]\s*)?(?:第\s*(\d+)\s*题[.．、:：]?|(?i:question|q)\s*(\d+)\b[.:)]?|(\d{1,6})\s*[.．、)）]|[(（](\d+)[)）])\s*"
)
_BARE_NUMBER = re.compile(r"\d+")
_LABELLED_STEM = re.compile(r"\A[【\[]?(?:题目|题干|问题|題目|(?i:question|q))\s*[:：】\]]+\s*")
_OPTION = re.compile(r"[*(（]?[A-Ha-hＡ-Ｈ]\s?[.．、)）:：]|[A-HＡ-Ｈ](?:\s*[一-鿿]|$)|[B-H]\s")
_RANGE = r"(\d+)\s*(?:[-—–~～至到、]+|to|and)\s*(\d+)"
_PASSAGE = re.compile(
    rf".*?(?:回答|完成|作答)(?:下[列面])?第?\s*{_RANGE}\s*小?题|[(（]?{_RANGE}\s*题\W*共用|.*?\b(?i:questions)\s+{_RANGE}"
    r"|阅读(?:下[列面]|以下|材料|短文)|根据(?:下[列面]|以下)(?:材料|资料)|(?i:read the (?:following|passage|text)|passage \w+\W*$)"
)
_INSTRUCTIONS = re.compile(r"\W*(?:(?i:instructions|directions)|注意事项|(?:考生|答题)须知)\W*")
_LONGEST_LIST = 12


class Outline:
    """One pass over the lines. A line without a mark waits in `_held` until the next mark says whose it is."""

    def __init__(self, text: str) -> None:
        self.drafts: list[Draft] = []
        self.problems: list[tuple[Line, str]] = []
        self.cites_numbers = False
        self._text = text
        self._lines = [line for line in numbered_lines(text) if line.text]
        self._open: Draft | None = None
        self._held: list[Line] = []
        self._passage: Passage | None = None
        self._section, self._number, self._listed, self._keyed = "", 0, 0, 0
        texts = [line.text for line in self._lines]
        keys = sum(any(mark["answer"] for mark in FIELD.finditer(text)) for text in texts)
        styles = [found.lastindex for text in texts if (found := _NUMBER.match(text))]
        digits = sum(text[0].isdecimal() for text in texts) - styles.count(3)
        self._marks = max(
            keys, sum(bool(_OPTION.match(text)) and text.lstrip("(（")[:1] in "AaＡ" for text in texts)
        )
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

    def _is_mark(self, position: int) -> bool:
        text = self._lines[position].text if position < len(self._lines) else ""
        return bool(_OPTION.match(text) or FIELD.match(text))

    def _stem_goes_on(self, position: int) -> bool:
        """Whether options or a key come before the next number does."""
        for later in range(position + 1, min(position + _LONGEST_LIST, len(self._lines))):
            if (
                self._is_mark(later)
                or self._lines[later].text[0].isdecimal()
                or _NUMBER.match(self._lines[later].text)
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

    def _numbered(self, position: int) -> tuple[int, str] | None:
        """The number of the question that starts on this line, and the rest of the line."""
        line, draft = self._lines[position], self._open
        found = _NUMBER.match(line.text)
        unfinished = draft is not None and draft.wants_more()
        if self._unnumbered and (self._held or (draft and draft.field_name == "body")):
            return None
        if found and (found.lastindex != 4 or self._bracketed):
            number, rest = int(found[found.lastindex or 0]), line.text[found.end() :]
            decimal = found[0][-1] == "." and rest[:1].isdecimal()
            if decimal and (
                FIELD.match(line.text) or (number != self._number + 1 and not self._is_mark(position + 1))
            ):
                return None
        elif self._bare and (found := _BARE_NUMBER.match(line.text)) and not FIELD.match(line.text):
            digits = self._bare_number(found[0], line.text[found.end() :])
            number, rest = int(digits), line.text[len(digits) :]
            if unfinished and number != self._number + 1 and not self._is_mark(position + 1):
                return None
        else:
            return None
        if draft and unfinished and number == self._listed + 1 <= _LONGEST_LIST:
            # A list inside a stem, an answer or an explanation.
            in_stem = draft.field_name == "body"
            adjoins = line.number == self._lines[position - 1].number + 1
            own_marks = self._is_mark(position + 1) or bool(FIELD.search(rest))
            possible = self._marks if in_stem else not own_marks
            if possible and (number != self._number + 1 or (self._listed and adjoins)):
                self._listed = number
                return None
        return number, rest

    def _start(self, line: Line, number: int | None, marked: bool = True) -> Draft:
        passage = self._passage
        if passage and passage.numbers and number not in passage.numbers:
            passage = None
        self._open = Draft(line, line, number, self._section, passage, marked)
        self.drafts.append(self._open)
        self._number, self._listed = self._number if number is None else number, 0
        return self._open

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
            sentence = line.text[-1] in "。.；;!！?？]" or _NUMBER.match(line.text) or len(line.text) > 30
            expected = draft.field_name == "body" or not (count or draft.text(draft.field_name))
            if line.number > before.number + 1 or not (sentence or expected):
                break
            count += 1
        if draft:
            self._give(draft, count)
        loose, self._held = self._held[: len(self._held) - spare], self._held[len(self._held) - spare :]
        if loose and self._passage and not draft:
            self._passage.lines += [line.text for line in loose]
        elif loose and (self.drafts or any(_OPTION.match(line.text) for line in loose)):
            self.problems.append((loose[0], f"this text belongs to no question: {loose[0].text[:20]}"))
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
        line, draft = self._lines[position], self._open
        marks = {mark.lastgroup for mark in FIELD.finditer(line.text)}
        option = bool(_OPTION.match(line.text))
        in_stem = draft is not None and draft.field_name == "body" and not draft.has_options and self._marks
        if numbered := self._numbered(position):
            self._close()
            self._start(line, numbered[0]).take(line, _LABELLED_STEM.sub("", numbered[1]))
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
            if (
                draft
                and option
                and not draft.has_options
                and not self._held
                and typed_letters(draft.text("answer"))
            ):
                draft.field_name = "body"  # The key was typed above the options.
            closed = draft is None or draft.field_name != "body"
            if option and closed and draft and not self._restarts(position, draft):
                self._held.append(line)  # "A. is wrong because..." in an explanation
                return position + 1
            if draft is None and not option and "answer" not in marks:
                return position + 1
            again = draft is not None and "answer" in draft.texts and "answer" in marks
            relettered = draft is not None and draft.has_options and self._held and line.text[0] in "AＡ"
            if draft is None or again or (option and (closed or relettered)):
                draft = self._start_unnumbered(line)
            self._give(draft, len(self._held))
            draft.take(line, line.text)
            draft.has_options |= option
        else:
            self._held.append(line)
        if (draft := self._open) and draft.last is line and not draft.has_options:
            draft.has_options = bool(split_options("\n".join(draft.texts["body"][-2:]))[1])
        return position + 1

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
        self._passage = None
        if heading:
            self._section, self._number = section_name(line.text), 0
        if passage:
            bounds = [int(number) for number in passage.groups() if number]
            # The numbers would tell two copies of one passage apart.
            wording = re.sub(_RANGE, "", passage[0]) + line.text[passage.end() :]
            self._passage = Passage([wording], range(bounds[0], bounds[1] + 1) if bounds else None)
            self.cites_numbers |= bool(bounds)
        return True

    def _pass_instructions(self, position: int) -> int:
        """The position after a list of instructions to candidates, if one starts here."""
        if not self._marks or not _INSTRUCTIONS.fullmatch(self._lines[position].text):
            return 0
        self._close()
        after = position + 1
        for line in self._lines[after : after + _LONGEST_LIST]:
            found = _NUMBER.match(line.text)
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
                (self._lines[position], "the numbered lines under this were taken for instructions")
            )
        return after

    def _read_keys(self, position: int) -> int:
        """Read a section of answers, if one starts here, and give the position after it."""
        if not keysection.starts_at(self._lines, position, self.drafts, self._keyed):
            return 0
        self._close()
        waiting, self._keyed = self.drafts[self._keyed :], len(self.drafts)
        self.cites_numbers, self._passage, self._number = True, None, 0
        return keysection.read(self._text, self._lines, position + 1, waiting, self.problems)
