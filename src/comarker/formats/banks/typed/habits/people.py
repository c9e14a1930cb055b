"""The habits of people who type questions: other labels, keys without a label, passages without a title."""

import re
from collections.abc import Iterator
from itertools import takewhile
from string import ascii_uppercase

from comarker.formats.banks.fields.choices import split_options, typed_letters
from comarker.formats.banks.fields.kinds import KINDS
from comarker.formats.banks.typed import keysection
from comarker.formats.banks.typed.drafts import FIELD, KEY_IN_STEM, PASSAGE_LABEL
from comarker.formats.banks.typed.habits.habit import Habit, Page, spelling
from comarker.formats.banks.typed.habits.page_furniture import page_numbers, running_titles
from comarker.formats.banks.typed.habits.quiz_markup import quiz_markup
from comarker.formats.banks.typed.habits.respelling import Change
from comarker.formats.banks.typed.numbering import number_in
from comarker.records.questions import TRUTHS
from comarker.wording import Message

_OTHER_NUMBER = re.compile(
    r"(?:(\d{1,5})\s?[-–—:：,，/](?!\s?\d+\s*[A-H]{2}|\d)|[\[【](\d{1,5})[\]】]|(?:#|(?i:no|q)\.\s?)(\d{1,5})\b[.:)]?"
    r"|(\d{1,5})[ \t]+(?=[A-Z][a-z]+ .*\?$))\s*(?=\S)"
)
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
_DIGITS = re.compile(r"\d{1,6}")
_BULLET = re.compile(r"[-*+•●○◦□☐]\s+")
_BLANK = re.compile(r"[(（]\s*[)）]|_{2,}")
_ORDER = re.compile(
    r"(?i:\b(?:defin|explain|describ|discuss|writ|list|stat|calculat|solv|find|show|prov|answer|translat|draw|simplif)[ey]?\b)|简述|解释|说明|计算|写出|回答|翻译|求"
)
_TICK = r"(?:[✓✔✅√]\ufe0f?|[(（\[](?i:correct|正确答案)[)）\]])"
_TRUTH = r"[√×✓✗对错]|正确|错误|正確|錯誤|對|錯|[TF]|(?i:true|false)"
_CITES_TEXT = re.compile(
    r"(?i:\bthe (?:passage|text|author|writer|article|story|poem)\b)|本文|文中|选文|上文|短文|材料|作者"
)
_PASSAGE_TITLE = re.compile(
    r"[(（\[【]?[A-H][)）\]】]?|(?i:text|reading) \w{1,5}\W*|[【\[]?材料[一二三四五六\d][】\]:：]*"
)
_KEY_OPENING = re.compile(r"[(（]?[A-H]+(?![A-Za-z\s]*[a-z])(?:\W|$)|[√×对错TF](?:\W|$)|正确|错误")
_SHORTEST_PASSAGE, _LONGEST_TITLE = 60, 40
"""In bytes, since a Chinese character says more than a letter, and in characters."""
_MOST_TITLES = 20
"""Between two questions."""
_PICTURE_AS_DOT = Message("a small picture after one of its labels was taken for a dot")


def _asks(text: str) -> bool:
    return bool(_BLANK.search(text)) or text.endswith(("?", "？"))


def _is_key(text: str) -> bool:
    return bool(_KEY_OPENING.match(text) or ((mark := FIELD.match(text)) and not mark["noise"]))


def _other_numbers(page: Page) -> Iterator[Change]:
    """`2-`, `[2]` or `No. 2`, unless the next ordinary number shows that there is no room for it."""
    for position in page.matching(_OTHER_NUMBER.match):
        line = page.lines[position]
        if page.roles[position] == "t" and (found := _OTHER_NUMBER.match(line.text)):
            value, later = int(found[found.lastindex or 0]), page.roles.find("n", position, position + 100)
            following = number_in(page.lines[later].text) if later > 0 else None
            if not (following and 1 < following.value <= value and not _is_key(following.rest)):
                yield page.rewritten(position, f"{value}. {line.text[found.end() :]}")


def _other_labels(page: Page) -> Iterator[Change]:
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


def _serial_options(page: Page) -> Iterator[Change]:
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
            _BLANK.search(one) or _ORDER.match(one) or one.endswith(("?", "？")) for one in options
        )
        phrases = not any(one.endswith(tuple("。.；;")) for one in options)
        plain = not asks and not key and count > 2 and (phrases or _asks(stem))
        if not (keyed or key in options or (plain and series[0] != "1" and "a" not in page.roles)):
            continue
        letters = iter(ascii_uppercase)
        for at, row in enumerate(rows, start):
            yield page.rewritten(at, "\t".join(f"{next(letters)}. {option}" for option in row))
        if keyed:
            yield page.rewritten(
                position, mark + "".join(ascii_uppercase[series.index(one)] for one in named)
            )


def _unlabelled_options(page: Page) -> Iterator[Change]:
    """Plain or bulleted lines between a question and a key that is one of them."""
    for run in re.finditer(r"(?:n|(?<![nt])t)(t{2,12})k", page.roles):
        start, end = run.span(1)
        bulleted = [at for at in range(start, end) if _BULLET.match(page.lines[at].text)]
        start, key = bulleted[0] if bulleted else start, _key_at(page, end)[1]
        options = [
            line.text[2:].strip() if _BULLET.match(line.text) else line.text for line in page.lines[start:end]
        ]
        stem = page.lines[start - 1].text
        closed = bulleted or _asks(stem)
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


def _is_bare_key(above: list[str], key: str) -> bool | None:
    """Whether the last line of a question is its key. None if only the other questions can tell."""
    stem, options = split_options("\n".join(above))
    if KEY_IN_STEM.search(stem) or _asks(key) or key.endswith("]") or keysection.is_title(key):
        return False
    if options:
        return key.isupper() and 0 <= max(typed_letters(key), default=-1) < len(options)
    if len(above) > 1 or split_options(f"{stem}\n{key}")[1] or stem.endswith((":", "：")):
        return False
    return key.casefold() in TRUTHS or _asks(stem) or None


def _keys_on_the_next_line(page: Page) -> Iterator[Change]:
    """Where most questions of a section are followed by one line that asks nothing, that line is the key."""
    for section in re.finditer("[^h]+", page.roles):
        keyless = [b for b in re.compile("n[^n]*").finditer(page.roles, *section.span()) if "k" not in b[0]]
        signs = {
            block.end() - 1: _is_bare_key(
                [line.text for line in page.lines[block.start() : block.end() - 1]],
                page.lines[block.end() - 1].text,
            )
            for block in keyless
            if re.fullmatch("n[ao]+[ato]|nt", block[0])
        }
        found = [at for at, sign in signs.items() if sign is not False]
        if 3 * len(found) >= 2 * len(keyless) and 2 * sum(map(bool, signs.values())) >= len(found):
            yield from (page.rewritten(at, f"答案：{page.lines[at].text}") for at in found)


def _dialogue(page: Page) -> Iterator[Change]:
    """`Q:` and `A:`, or questions and answers in turn with no labels at all."""
    texts = page.texts
    for run in re.finditer("[nt]a(?![ao])", page.roles):
        if texts[run.start()][0] == "Q" and re.match("A[:：]", texts[run.start() + 1]):
            yield page.rewritten(run.start() + 1, f"Answer:{texts[run.start() + 1][2:]}")
    if (
        len(texts) > 3
        and re.fullmatch("(?:tt)+", page.roles)
        and all(map(_asks, texts[::2]))
        and not any(map(_asks, texts[1::2]))
    ):
        yield from (
            page.rewritten(at, ("Question: ", "Answer: ")[at % 2] + text) for at, text in enumerate(texts)
        )


def _lettered_passages(page: Page) -> Iterator[Change]:
    """A long text under a bare letter or a title such as `Text 2`, outside any question."""
    titled = {at for at in page.matching(_PASSAGE_TITLE.fullmatch) if len(page.texts[at]) < 16}
    for block in re.finditer("^[^n]+|n[^n]*", page.roles if titled else ""):
        span = range(*block.span())
        titles = [at for at in span if at in titled]
        for at in titles[:_MOST_TITLES]:
            under = takewhile(lambda later: page.roles[later] == "t", range(at + 1, block.end()))
            texts = takewhile(
                lambda text: not _OTHER_NUMBER.match(text), (page.lines[later].text for later in under)
            )
            long = sum(len(text.encode()) for text in texts) >= _SHORTEST_PASSAGE
            if long and (block[0][0] != "n" or _ends_question(page, span, at, set(titles))):
                yield page.rewritten(at, PASSAGE_LABEL)


def _ends_question(page: Page, question: range, at: int, titles: set[int]) -> bool:
    """Whether a title under a question's number is not its option's letter, nor in its stem or explanation."""
    above, below = (
        "".join(page.roles[n] for n in part if n not in titles)
        for part in (range(question.start, at), range(at, question.stop))
    )
    if re.search("[ao]", below):
        return False
    if page.roles[at] == "t":
        return bool(re.search("[akh]", above)) and "e" not in above.rpartition("h")[2]
    options = split_options("\n".join(line.text for line in page.lines[question.start : at]))[1]
    letters = "".join(page.lines[title].text.strip("(（[【")[0] for title in sorted(titles))
    if "a" in above:
        return "k" in above or (len(options) > 1 and letters[0] != chr(ord("A") + len(options)))
    return bool(re.search("[kh]", above)) or not letters.startswith("AB")


def _untitled_passages(page: Page) -> Iterator[Change]:
    """A long text that belongs to no question, before questions that speak of one."""
    for run in re.finditer(r"(?<!t)t++(?=n)", page.roles):
        lines, ahead = page.lines[run.start() : run.end()], page.lines[run.end() : run.end() + 15]
        if sum(len(line.text) for line in lines) > 150 and any(
            _CITES_TEXT.search(line.text) for line in ahead
        ):
            loose = [line for line in lines if line.start in page.outline.loose]
            if sum(len(line.text) for line in loose) > 150:
                yield Change(loose[0].start, loose[0].start, f"{PASSAGE_LABEL}\n")


def _untitled_keys(page: Page) -> Iterator[Change]:
    """The numbers start again, and now keys follow them. Whatever short line stands above is their title."""
    first = page.roles.find("n")
    opening = number_in(page.lines[first].text) if first >= 0 else None
    for position in page.matching(_DIGITS.match):
        line = page.lines[position]
        digits = _DIGITS.match(line.text)
        if position <= first or not opening or not digits or int(digits[0]) > opening.value:
            continue
        if not (entries := keysection.entries_in(line.text, 0)):
            continue
        text, below = entries[0].text, page.roles[position + 1 : position + 2]
        if not (_is_key(text) or (not text and below == "k")) or below == "a":
            continue
        while page.roles[position - 1] == "h" and not keysection.is_title(page.lines[position - 1].text):
            position -= 1
        above = page.lines[position - 1]
        if keysection.is_title(above.text):
            continue
        titled = page.roles[position - 1] == "t" and len(above.text) <= _LONGEST_TITLE
        titled &= above.start in page.outline.loose or bool(
            re.search("答|解|(?i:answer|key|solution)", above.text)
        )
        start = above.start if titled else page.lines[position].start
        yield Change(start, above.end if titled else start, "参考答案\n", stays=titled)


def _trivia(page: Page) -> Iterator[Change]:
    """`#Q` before a question and `^` before its key, as in OpenTriviaQA."""
    if "#Q " in page.text and re.search(r"(?m)^\^ ", page.text):
        yield from spelling(r"^#Q ", "Question: ")(page)
        yield from spelling(r"^\^ ", "Answer: ")(page)


HABITS = (
    Habit(page_numbers, evident=True),
    Habit(_trivia, evident=True),
    Habit(spelling(r"^_{2,}\s*(?=\d+[.)]\s)", "")),
    Habit(spelling(rf"^[【\[(（]?((?:{KINDS})题)[】\])）]?\s*(\d+\s*[.．、])\s*", r"\2(\1)")),
    Habit(quiz_markup, evident=True),
    Habit(_other_numbers),
    Habit(_other_labels),
    Habit(
        spelling(r"(^|\s)([A-H]|^\d+)\[picture \w+](?=\s*[^\s\[A-H])", r"\1\2.", _PICTURE_AS_DOT, "[picture ")
    ),
    Habit(spelling(r"(^|\s)([A-H])\s?(?=\[picture )", r"\1\2.", sign="[picture ")),
    Habit(running_titles, evident=True),
    Habit(_serial_options),
    Habit(_unlabelled_options),
    Habit(spelling(rf"^([A-Ha-h][.．、)]\s*\S.*?)\s*{_TICK}$", r"*\1")),
    Habit(_lettered_passages, evident=True),
    Habit(_untitled_passages, evident=True),
    Habit(_untitled_keys),
    Habit(spelling(rf"^[(（]\s*([A-H]+|{_TRUTH})\s*[)）]\s*(\d+\s*[.．、].*)", "\\2\n答案：\\1")),
    Habit(spelling(rf"^[(（【]\s*({_TRUTH})\s*[)）】]$", r"答案：\1")),
    Habit(spelling(rf"(?<=[。.!！?？])\s*(?:[(（【]\s*({_TRUTH})\s*[)）】]|([√×✓✗]))$", "\n答案：\\1\\2")),
    Habit(_keys_on_the_next_line),
    Habit(_dialogue),
)
"""In the order in which they are tried: numbers and labels first, since the later ones go by those."""
