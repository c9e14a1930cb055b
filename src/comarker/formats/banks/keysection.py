"""The answers that stand together after the questions of a document."""

import re
from collections.abc import Collection, Iterator, Sequence

from comarker.formats.banks.choices import split_options
from comarker.formats.banks.drafts import FIELD, HEADING, KINDS, Draft, Entry, section_name
from comarker.formats.banks.plaintext import Line
from comarker.formats.splicing import Edit

_TITLE = re.compile(
    r"[\W_]*(?:.{0,25}(?:参考|參考|标准|试题|习题|试卷|练习|题库))?答案(?:[与及和]\w{2,6}|解析|部分|速查)?[\W_]*"
    r"|\W*(?:answers?(?: key| and explanations)?|key)\W*",
    re.IGNORECASE,
)
_RUN = re.compile(
    r"(?<!\S)(\d+)\s*[-—–~～至]+\s*(\d+)\s*[.．、:：]?\s*((?:[A-H√×TF对错][ \t,，、]*)+)(?![a-z])"
)
_ENTRY = re.compile(r"(?:^|(?<=[\s,，;；A-H√×对错]))(\d{1,5})\s*(?:[.．、:：)）]\s*|(?=[A-H√×]))")
_SHORT = re.compile(
    r"[(（]?(?:[A-H√×TF对错][,，、 ]?)+[)）]?[\s,，;；.。]*|(?:正确|错误|true|false)\W*", re.IGNORECASE
)
_KEYS_OF_SECTION = re.compile(rf"\A[一二三四五六七八九十]+\s*[、.．]\s*(?:(?:{KINDS})题?[:：]?\s*)?(?=\d)")
_TABLE = re.compile(r"题号\s+((?:\d+\s+)+)答案\s+")


def _entries_in(line: str, offset: int) -> list[Entry]:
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


def starts_at(lines: Sequence[Line], position: int, drafts: Sequence[Draft], first: int) -> bool:
    """Whether this line heads the answers to the drafts from `first` on."""
    if not _TITLE.fullmatch(lines[position].text) or first == len(drafts) or "answer" in drafts[first].texts:
        return False
    if len(drafts) == first + 1 and not drafts[first].has_options and FIELD.match(lines[position].text):
        return False  # the numbered points of one question's own answer
    ahead = (_KEYS_OF_SECTION.sub("", line.text) for line in lines[position + 1 : position + 4])
    text = next((text for text in ahead if not HEADING.fullmatch(text)), "")
    return bool(_entries_in(text, 0)) or text.startswith("题号")


def _asks(lines: Sequence[Line]) -> bool:
    """Whether the first of these lines is followed by options, and so is no key."""
    stem, options = split_options("\n".join(line.text for line in lines))
    return bool(options) and "\n" not in stem and len(stem) > 8 and not FIELD.search(stem)


def read(
    text: str, lines: Sequence[Line], start: int, drafts: Sequence[Draft], problems: list[tuple[Line, str]]
) -> int:
    """Give each draft its key, in order, since numbers may restart. Returns the position after the keys."""
    cursor, read_to, after = 0, 0, start
    running: Draft | None = None
    for at in range(start, len(lines)):
        line = lines[at]
        offset = text.index(line.text, line.start)
        if offset < read_to:
            after = at + 1
            continue
        table, keys = _table_at(text, offset), _KEYS_OF_SECTION.sub("", line.text)
        lead = len(line.text) - len(keys)
        entries = [*table] or _entries_in(keys, offset + lead)
        if lead or (not entries and HEADING.fullmatch(line.text)):
            name, running = section_name(line.text), None
            cursor = next((n for n in range(cursor, len(drafts)) if drafts[n].section == name), cursor)
            if not entries:
                continue
        if entries and (cursor == len(drafts) or _asks(lines[at : at + 3])):
            break
        after = at + 1
        if not entries and running and (entry := running.entry):
            running.entry = Entry(entry.number, f"{entry.text}\n{line.text}", (entry.span[0], line.end))
        elif not entries:
            problems.append((line, "this line of the answers was not understood"))
        alone = len(entries) == 1 and not table and not lead
        for entry in entries:
            read_to, running = entry.span[1], None
            owner = next((n for n in range(cursor, len(drafts)) if drafts[n].number == entry.number), None)
            if owner is None:
                problems.append((line, f"there is no question for answer {entry.number}"))
                continue
            drafts[owner].entry = entry._replace(span=(line.start, line.end)) if alone else entry
            drafts[owner].other_cuts += [table[entry]] if table else []
            cursor, running = owner + 1, drafts[owner] if alone else None
    return after


def cuts(entries: Collection[Entry], gone: Collection[Entry]) -> Iterator[Edit]:
    """A run that loses a key is spelled out, since its keys are known only by their order."""
    left: dict[tuple[int, int], str] = {entry.span: "" for entry in gone}
    for entry in entries:
        if entry.shared and entry.span in left and entry not in gone:
            left[entry.span] += f"{entry.number}.{entry.text} "
    return (Edit(*span, text) for span, text in left.items())
