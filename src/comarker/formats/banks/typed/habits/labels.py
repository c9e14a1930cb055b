"""Numbers and options that have other labels than `1.` and `A.`, or none."""

import re
from collections.abc import Iterator
from operator import lt
from string import ascii_uppercase

from comarker.formats.banks.typed.drafts import FIELD
from comarker.formats.banks.typed.habits.habit import Page
from comarker.formats.banks.typed.habits.respelling import Change
from comarker.formats.banks.typed.habits.signs import BLANK, OTHER_NUMBER, TICK, is_asking, is_key
from comarker.formats.banks.typed.numbering import COMPOUND_NUMBER, number_in

_OTHER_LABEL = re.compile(
    r"(?:([A-Ha-h])(?:\s?[-–—,，]\s*|[ \t]+)|[\[【]([A-Ha-h])[\]】]\s*)(?=[^\s.．、)）:：])"
)
_SERIES = (
    ("i", "ii", "iii", "iv", "v", "vi"),
    ("I", "II", "III", "IV", "V", "VI"),
    tuple("ⅠⅡⅢⅣⅤⅥ"),
    tuple("①②③④⑤⑥"),
    tuple("甲乙丙丁戊己"),
    tuple("123456"),
)
_SERIAL_LABEL = re.compile(
    r"(?:^|(?<=\s))(?:[(（]?(i{1,3}|iv|vi?|I{1,3}|IV|VI?|[Ⅰ-Ⅵ甲乙丙丁戊己1-6])[.．、)）](?!\d)|([①-⑥]))\s*"
)
_WORDED_NUMBER = re.compile(
    r"^(?:[【\[]?(?:问题|题目|试题|例题?|练习|变式)\s*(\d{1,5})(?:[】\]:：.．、]|\s)"
    r"|(?i:new question\s|question\s?(?:#|no\b[.:]?))\s?(\d{1,5})\b[.:)]?(?: Topic \d+$)?)\s*"
)
_BULLET = re.compile(r"[-*+•●○◦□☐]\s+")
_ORDER = re.compile(
    r"(?i:\b(?:defin|explain|describ|discuss|writ|list|stat|calculat|solv|find|show|prov|answer|translat|draw|simplif)[ey]?\b)|简述|解释|说明|计算|写出|回答|翻译|求"
)
_TICKED = re.compile(rf"(?<=\S)\s?{TICK}$")


def other_numbers(page: Page) -> Iterator[Change]:
    """`2-`, `[2]` or `No. 2`, unless the next ordinary number shows that there is no room for it."""
    for position in page.matching(OTHER_NUMBER.match):
        line = page.lines[position]
        if page.roles[position] == "t" and (found := OTHER_NUMBER.match(line.text)):
            value, later = int(found[found.lastindex or 0]), page.roles.find("n", position, position + 100)
            following = number_in(page.lines[later].text) if later > 0 else None
            if not (following and 1 < following.value <= value and not is_key(following.rest)):
                yield page.rewritten(position, f"{value}. {line.text[found.end() :]}")


def worded_numbers(page: Page) -> Iterator[Change]:
    """`例2` or `Question No. 2`. Under a question with an ordinary number, they count its parts."""
    found = [*page.matching(_WORDED_NUMBER.match)]
    if found and "n" not in page.roles[: found[0]]:
        yield from (page.rewritten(at, _WORDED_NUMBER.sub(r"\1\2. ", page.texts[at])) for at in found)


def compound_numbers(page: Page) -> Iterator[Change]:
    """`2.13` or `2-13`, a chapter and a question, where most questions have one. Otherwise they are figures."""
    found = {
        at: number
        for at in page.matching(COMPOUND_NUMBER.match)
        if (number := COMPOUND_NUMBER.match(page.texts[at]))
        and (re.match("[tp]*[ak]", page.roles[at + 1 : at + 8]) or number.string.endswith(("?", "？")))
    }
    numbers = [(int(number[2]), int(number[3])) for number in found.values()]
    plain = (text for at, text in enumerate(page.texts) if page.roles[at] == "n" and at not in found)
    others = [number.value for number in map(number_in, plain if found else ()) if number]
    if {chapter for chapter, _ in numbers} & {*others}:
        return  # 2.1 is a part of question 2
    rising = sum(map(lt, numbers, numbers[1:]))
    if len(found) > max(1, 2 * len(others)) and 3 * rising >= 2 * (len(found) - 1):
        for at, number in found.items():
            yield page.rewritten(at, f"{number[3]}. {number.string[number.end() :]}")


def other_labels(page: Page) -> Iterator[Change]:
    """`A text`, `A- text` or `[A] text`, on lines that follow each other from A."""
    labels = [*map(_OTHER_LABEL.match, page.texts)]
    letters = "".join((found[1] or found[2]) if found else " " for found in labels)
    for run in re.finditer(r"AB(?:C(?:D(?:E(?:F(?:GH?)?)?)?)?)?(?![A-H])", letters, re.IGNORECASE):
        for position in range(*run.span()):
            found = labels[position]
            assert found
            yield page.rewritten(position, f"{letters[position]}. {found.string[found.end() :]}")


def _key_at(page: Page, position: int) -> tuple[str, str]:
    """The label and the text of the key on that line, if it is one."""
    text = page.lines[position].text if page.roles[position : position + 1] == "k" else ""
    mark = FIELD.match(text)
    return (mark[0], text[mark.end() :].strip()) if mark else ("", "")


def serial_options(page: Page) -> Iterator[Change]:
    """Options labelled `i.`, `①` or `1)`. Parts of a question have those too, but ask something and have no key."""
    position = 1
    for start in page.matching(_SERIAL_LABEL.match):
        if start < position:
            continue
        first = _SERIAL_LABEL.match(page.texts[start])
        series = next((one for one in _SERIES if first and one[0] == (first[1] or first[2])), ())
        rows: list[list[str]] = []
        count = 0
        for line in page.lines[start : start + len(series)]:
            pieces = _SERIAL_LABEL.split(line.text)
            labels = tuple(a or b for a, b in zip(pieces[1::3], pieces[2::3], strict=True))
            if pieces[0] or labels != series[count : count + len(labels)]:
                break
            rows.append([piece.strip() for piece in pieces[3::3]])
            count += len(labels)
        position = start + max(1, len(rows))
        if (
            count < 2
            or page.roles[start - 1] not in "nt"
            or re.match("t*a", page.roles[position : position + 4])
        ):
            continue
        (mark, key), options = _key_at(page, position), [option for row in rows for option in row]
        named = [one for one in re.split(r"[\s,，、()（）.]+|(?<=[①-⑥])", key) if one]
        keyed = bool(named) and set(named) <= set(series[:count])
        stem = page.lines[start - 1].text
        asks = _ORDER.search(stem) or any(
            BLANK.search(one) or _ORDER.match(one) or one.endswith(("?", "？")) for one in options
        )
        phrases = not any(one.endswith(tuple("。.；;")) for one in options)
        plain = not asks and not key and count > 2 and (phrases or is_asking(stem))
        if not (keyed or key in options or (plain and series[0] != "1" and "a" not in page.roles)):
            continue
        letters = iter(ascii_uppercase)
        for at, row in enumerate(rows, start):
            yield page.rewritten(at, "\t".join(f"{next(letters)}. {option}" for option in row))
        if keyed:
            yield page.rewritten(
                position, mark + "".join(ascii_uppercase[series.index(one)] for one in named)
            )


def unlabelled_options(page: Page) -> Iterator[Change]:
    """Plain or bulleted lines between a question and a key that is one of them."""
    for run in re.finditer(r"(?:n|(?<![nt])t)(t{2,12})k", page.roles):
        start, end = run.span(1)
        bulleted = [at for at in range(start, end) if _BULLET.match(page.lines[at].text)]
        start, key = bulleted[0] if bulleted else start, _key_at(page, end)[1]
        options = [
            line.text[2:].strip() if _BULLET.match(line.text) else line.text for line in page.lines[start:end]
        ]
        stem = page.lines[start - 1].text
        closed = bulleted or is_asking(stem)
        lettered = (
            len(key) == 1 and (bulleted or len(options) == 4) and 0 <= ord(key) - ord("A") < len(options)
        )
        scanned = any(re.search(r"(?<![A-Za-z])[A-D](?![A-Za-z])", option) for option in options)
        if (
            closed
            and 1 < len(options) < 9
            and (key in options or (lettered and not scanned and run[0][0] == "n"))
        ):
            for at, letter, option in zip(range(start, end), ascii_uppercase, options, strict=False):
                yield page.rewritten(at, f"{letter}. {option}")


def ticked_lines(page: Page) -> Iterator[Change]:
    """Lines without letters under a question, of which some are marked as right."""
    ticked = set(page.matching(_TICKED.search)) if "nt" in page.roles else ()
    for run in re.finditer("n(t{2,8})(?![aot])", page.roles if ticked else ""):
        lines = range(*run.span(1))
        if any(at in ticked for at in lines):
            for at, letter in zip(lines, ascii_uppercase, strict=False):
                yield page.rewritten(at, f"{'*' * (at in ticked)}{letter}. {_TICKED.sub('', page.texts[at])}")
