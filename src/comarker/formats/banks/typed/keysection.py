"""The answers that stand together after the questions of a document."""

import re
from collections.abc import Collection, Iterator, Sequence
from functools import lru_cache
from itertools import takewhile

from comarker.formats.banks.fields.choices import split_options
from comarker.formats.banks.fields.kinds import KINDS
from comarker.formats.banks.plaintext import Line
from comarker.formats.banks.typed.drafts import FIELD, HEADING, Draft, Entry, fields_in, section_name
from comarker.formats.banks.typed.numbering import last_point
from comarker.formats.splicing import Edit
from comarker.wording import Message

_DIVISION = (
    r"[\W_]*(?:第.{1,3}部分|[一二三四五六七八九十]+[、.．]|附录?|(?:part|section|appendix) \w+)?[\W_]*"
)
_TITLE = re.compile(
    _DIVISION
    + r"(?:(?:.{0,25}(?:参考|參考|标准|试题|习题|试卷|练习|题库))?答案(?:(?:以及|[与及和、&+])\w{2,6}|解析|部分|速查)?[\W_]*"
    r"|(?:answers?(?: keys?| sheet| section)?(?: (?:and|with|&) \w+)?|key)\W*)",
    re.IGNORECASE,
)
_EXPLANATIONS = re.compile(
    _DIVISION + r"(?:(?:.{0,25}(?:答案|试题|题目|习题|试卷|详细|部分))?(?:解析|详解|讲解)[\W_]*"
    r"|(?:(?:answer|detailed|worked) )?(?:explanations|solutions|rationales)\W*)",
    re.IGNORECASE,
)
_IN_EVERY_TITLE = re.compile(r"[答解]|(?i:answer|key|explanations|solutions|rationales)")
_OPENS_WITH_KEY = re.compile(r"[(（]?[A-H]+(?![A-Za-z])|[√×]|(?:[对错]|正确|错误)(?!\w)")
_RUN = re.compile(
    r"(?<!\S)(\d+)\s*[-—–~～至]+\s*(\d+)\s*[.．、:：]?\s*((?:[A-H√×TF对错][ \t,，、]*)+)(?![a-z])"
)
_ENTRY = re.compile(r"(?:^|(?<=[\s,，;；A-H√×对错]))(\d{1,5})\s*(?:[.．、:：)）]\s*|(?=[A-H√×]))")
_SHORT = re.compile(
    r"[(（]?(?:[A-H√×TF对错][,，、 ]?)+[)）]?[\s,，;；.。]*|(?:正确|错误|true|false)\W*", re.IGNORECASE
)
_KEYS_OF_SECTION = re.compile(rf"\A[一二三四五六七八九十]+\s*[、.．]\s*(?:(?:{KINDS})题?[:：]?\s*)?(?=\d)")
_LONGEST_ENTRY, _LONGEST_TITLE = 40, 100
"""In lines, and in characters."""
_UNMATCHED = Message("the answers at the end do not match the questions here")
_TABLE = re.compile(r"题号\s+((?:\d+\s+)+)答案\s+")


def entries_in(line: str, offset: int) -> list[Entry]:
    """The keys in a line such as `1.A 2.C`, `1-5 ABCDA` or `3. Paris`, which starts at `offset`."""
    if _RUN.match(line):
        entries = []
        for run in _RUN.finditer(line):
            numbers, keys = range(int(run[1]), int(run[2]) + 1), re.findall(r"[^\s,，、]+", run[3])
            keys = keys if len(keys) == len(numbers) else [*"".join(keys)]
            if len(keys) != len(numbers):
                return []
            span = (offset + run.start(), offset + run.end())
            entries += [Entry(number, key, span, True) for number, key in zip(numbers, keys, strict=True)]
        return entries
    found = [*_ENTRY.finditer(line)]
    if not found or found[0].start():
        return []
    starts = found[:1]
    for later in found[1:]:
        step = int(later[1]) - int(starts[-1][1])
        decimal = step > 1 and line[later.end() : later.end() + 1].isdigit()
        spaced = line[later.start() - 1].isspace() and not decimal
        if step > 0 and (_SHORT.fullmatch(line, starts[-1].end(), later.start()) or (spaced and step < 10)):
            starts.append(later)
    ends = [*(start.start() for start in starts[1:]), len(line)]
    return [
        Entry(
            int(start[1]),
            line[start.end() : end].strip(" \t\u3000,，;；"),
            (offset + start.start(), offset + end),
        )
        for start, end in zip(starts, ends, strict=True)
    ]


def _table_at(text: str, offset: int) -> dict[Entry, Edit]:
    """A row of numbers over a row of keys: each key, with the cut of its number."""
    if not (table := _TABLE.match(text, offset)):
        return {}
    cell = re.compile(r"\S+")
    pairs = [*zip(cell.finditer(text, *table.span(1)), cell.finditer(text, table.end()), strict=False)]
    if not all(_SHORT.fullmatch(key[0]) for _, key in pairs):
        return {}
    return {Entry(int(number[0]), key[0], key.span()): Edit(*number.span()) for number, key in pairs}


@lru_cache(maxsize=256)
def is_title(text: str) -> bool:
    if len(text) > _LONGEST_TITLE or not _IN_EVERY_TITLE.search(text):
        return False
    return bool(_TITLE.fullmatch(text) or _EXPLANATIONS.fullmatch(text))


def starts_at(lines: Sequence[Line], position: int, drafts: Sequence[Draft], again: bool) -> bool:
    """Whether this title heads the answers to these drafts, or their explanations. `again` after such a section."""
    title = lines[position].text
    if not drafts:
        return False
    keyless = _TITLE.fullmatch(title) and "answer" not in drafts[0].texts
    if FIELD.match(title) and not again and (not keyless or (len(drafts) == 1 and not drafts[0].has_options)):
        return False  # the numbered points of one question's own answer
    if not keyless and not again and any("explanation" in draft.texts for draft in drafts):
        return False
    ahead = (_KEYS_OF_SECTION.sub("", line.text) for line in lines[position + 1 : position + 4])
    text = next((text for text in ahead if not HEADING.fullmatch(text)), "")
    return bool(entries_in(text, 0)) or text.startswith("题号")


def short_entries(text: str) -> list[Entry]:
    """The line's keys, if it holds nothing but letters or truths with their numbers."""
    entries = entries_in(text, 0) if text[:1].isdecimal() else []
    return entries if all(_SHORT.fullmatch(entry.text) for entry in entries) else []


def after_label(lines: Sequence[Line], position: int, text: str, drafts: Sequence[Draft]) -> list[Line]:
    """`答案：21.A 22.C` under a passage's questions, and any more such lines, as a section with its title."""
    line = lines[position]
    mark = next(iter(fields_in(line.text)), None)
    if (
        not mark
        or mark.start()
        or not mark["answer"]
        or not short_entries(keys := line.text[mark.end() :].strip())
    ):
        return []
    start = text.index(keys, line.start)
    more = takewhile(lambda later: short_entries(later.text), lines[position + 1 : position + _LONGEST_ENTRY])
    section = [Line(line.number, start, start + len(keys), keys), *more]
    numbers = [entry.number for one in section for entry in short_entries(one.text)]
    # Otherwise they are the parts of one question.
    waiting = [draft.number for draft in drafts[-len(numbers) :] if "answer" not in draft.texts]
    return [line._replace(text="答案"), *section] if numbers == waiting else []


def _asks(lines: Sequence[Line]) -> bool:
    """Whether the first of these lines is followed by options, and so is no key."""
    stem, options = split_options("\n".join(line.text for line in lines))
    return bool(options) and "\n" not in stem and len(stem) > 8 and not FIELD.search(stem)


def _heads_next_section(lines: Sequence[Line], at: int, drafts: Sequence[Draft]) -> bool:
    """`解析：` may do so, or may open one answer's own points. It heads a section if no other answer has it."""
    if not starts_at(lines, at, drafts, again=True):
        return False
    explained = (FIELD.search(entry.text) for draft in drafts for entry in draft.entries)
    return not FIELD.match(lines[at].text) or (bool(drafts[-1].entries) and not any(explained))


def _is_point(
    entry: Entry, counted: int, running: Draft, waiting: Draft | None, lines: Sequence[Line]
) -> bool:
    """Whether the first of the lines is a numbered point in the running answer, and not the next answer."""
    if _OPENS_WITH_KEY.match(entry.text) or FIELD.match(entry.text) or _asks(lines[:3]):
        return False
    if entry.number not in (1, counted + 1):
        return False
    if not waiting or waiting.number != entry.number:
        return bool(counted or waiting or FIELD.search(running.entries[-1].text))
    later = (found[0].number for line in lines[1:] if (found := entries_in(line.text, 0)))
    # It is a point if, when the list has ended, its number comes again.
    return (
        counted > 0
        and next((n for step, n in enumerate(later, 1) if n != entry.number + step), None) == entry.number
    )


def read(
    text: str, lines: Sequence[Line], start: int, drafts: Sequence[Draft], problems: list[tuple[Line, str]]
) -> int:
    """Give each draft its entry, in order, since numbers may restart. Returns the position after the entries."""
    cursor, read_to, after, reported = 0, 0, start + 1, len(problems)
    explains, had = not _TITLE.fullmatch(lines[start].text), [len(draft.entries) for draft in drafts]
    running: Draft | None = None
    tabled: int | None = None
    counted = 0  # how far a list in the running answer has got
    for at in range(start + 1, len(lines)):
        line = lines[at]
        offset = text.index(line.text, line.start)
        if offset < read_to:
            after = at + 1
            continue
        if is_title(line.text) and _heads_next_section(lines, at, drafts):
            break
        table, keys = _table_at(text, offset), _KEYS_OF_SECTION.sub("", line.text)
        lead = len(line.text) - len(keys)
        entries = [*table] or entries_in(keys, offset + lead)
        if lead or (not entries and HEADING.fullmatch(line.text)):
            name, running, tabled = section_name(line.text), None, None
            cursor = next((n for n in range(cursor, len(drafts)) if drafts[n].section == name), cursor)
            if not entries:
                continue
        if table and cursor < len(drafts):
            tabled = cursor if tabled is None else tabled
        elif entries and tabled is not None:
            # After a table of keys, the same questions may come again with their explanations.
            cursor = tabled if entries[0].number == drafts[tabled].number else cursor
            tabled = None
        waiting = drafts[cursor] if cursor < len(drafts) else None
        ahead = lines[at : at + _LONGEST_ENTRY]
        if running and len(entries) == 1 and _is_point(entries[0], counted, running, waiting, ahead):
            entries, counted = [], entries[0].number
        else:
            counted = last_point(entries[-1].text) if entries else last_point(line.text) or counted
        if entries and (not waiting or _asks(lines[at : at + 3])):
            break
        after = at + 1
        if not entries and running:
            entry = running.entries[-1]
            running.entries[-1] = entry._replace(
                text=f"{entry.text}\n{line.text}", span=(entry.span[0], line.end)
            )
        elif not entries:
            problems.append((line, Message("this line of the answers was not understood")))
        alone = len(entries) == 1 and not table and not lead
        for entry in entries:
            read_to, running = entry.span[1], None
            owner = next((n for n in range(cursor, len(drafts)) if drafts[n].number == entry.number), None)
            if owner is None:
                problems.append(
                    (line, Message("there is no question for answer {number}", number=entry.number))
                )
                for draft in drafts[max(0, cursor - 1) : cursor + 1]:
                    draft.doubts.append(_UNMATCHED)
                continue
            span = (line.start, line.end) if alone else entry.span
            drafts[owner].entries.append(entry._replace(span=span, explains=explains))
            drafts[owner].other_cuts += [table[entry]] if table else []
            cursor, running = owner + 1, drafts[owner] if alone else None
    for draft, count in zip(drafts, had, strict=True) if len(problems) > reported else ():
        draft.doubts += [_UNMATCHED] * (len(draft.entries) == count)
    return after


def cuts(entries: Collection[Entry], gone: Collection[Entry]) -> Iterator[Edit]:
    """A run that loses a key is spelled out, since its keys are known only by their order."""
    left: dict[tuple[int, int], str] = {entry.span: "" for entry in gone}
    for entry in entries:
        if entry.shared and entry.span in left and entry not in gone:
            left[entry.span] += f"{entry.number}.{entry.text} "
    return (Edit(*span, text) for span, text in left.items())
