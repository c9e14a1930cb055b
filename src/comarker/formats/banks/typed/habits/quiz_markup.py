"""Text that follows a program's rules: Respondus, text2qti, ExamView, and Markdown's task lists."""

import re
from collections.abc import Iterator
from string import ascii_uppercase

from comarker.formats.banks.typed.habits.habit import Page
from comarker.formats.banks.typed.habits.respelling import Change
from comarker.wording import Message

_ABOVE = re.compile(r"(?i:(title|type|points|category)):\s*(.*)")
_SETTING = re.compile(
    r"(?i:quiz (?:title|description)|shuffle answers|show correct answers|one question at a time|can't go back"
    r"|pick|points per question):.*|(?:END_)?GROUP"
)
_TYPES = {
    "MR": "多选",
    "MA": "多选",
    "F": "填空",
    "S": "填空",
    "FB": "填空",
    "FIB": "填空",
    "E": "简答",
    "ES": "简答",
}
"""Respondus's codes, as the tags that state them."""
_BOX = re.compile(r"(?:[-*+]\s+)?(?:\[([ xX*✓]?)]|\(([ xX*])\))(?:\s+|$|(?=\U000f000a))(?:[A-H][.)]\s+)?")
_LETTERED = re.compile(r"\*?[A-Ta-t][.)]\s*")
_FEEDBACK = re.compile(r"(?:[@~]|\.\.\.)\s+")
_TEXT2QTI = re.compile(r"(?m)^(?:Quiz title:|\*[a-z]\)\s|\[\*]\s)")
_EXAMVIEW = re.compile(r"(?:^|\s+)(?:PTS|DIF|REF|OBJ|TOP|KEY|MSC|NAT|STA|LOC|NOT|BLM):\s.*")
_TAG = re.compile(
    r"(?i)(?:diff(?:iculty(?: level)?)?|level|topic|section|skill|(?:page )?ref(?:erence)?|page|(?:learning )?(?:objective|outcome)s?"
    r"|lo|aacsb|aicpa[ \w]*|bloom['’]?s?(?: taxonomy| level)?|accessibility|gradable|keywords?|cognitive level)\s?:.{0,200}$"
)
_EXAMVIEW_KEY = re.compile(r"ANS:\s*(?:[A-HT](?:, [A-H])*)")
_SIGNS = re.compile(
    r"(?m)^\s*(?:(?i:title|type|points):|[@~=]\s|\.\.\.\s|(?:[-*+]\s+)?[\[(][ xX*✓]?[\])]\s|\*[a-z]\)\s|Quiz title:|(?:\d+\.\s*)?ANS:)"
)
_IN_A_GROUP = Message("a quiz draws from its group at random")


def _joining(page: Page, position: int, text: str = "") -> Change:
    """Replaces a line with text at the end of the one above, so that it stays part of the same question."""
    above, line = page.lines[position - 1], page.lines[position]
    start = page.text.index(above.text, above.start) + len(above.text)
    return Change(start, page.text.index(line.text, line.start) + len(line.text), text)


def _is_rationale(page: Page, position: int) -> bool:
    """ExamView puts it between the key and the points."""
    return page.roles[position] == "t" and any(map(_EXAMVIEW.match, page.texts[position + 1 : position + 4]))


def _question(page: Page, start: int, end: int, kind: str, text2qti: bool) -> Iterator[Change]:
    """For the lines under a question's number."""
    feedback, boxes, answers, last = [], 0, 0, start
    # In an answer section, the key follows the number.
    if (noise := "ANS:" in page.texts[start][:12]) and (tags := _EXAMVIEW.search(page.texts[start])):
        yield page.rewritten(start, page.texts[start][: tags.start()])
    plain = not any(role in "ak" for role in page.roles[start:end])
    has_boxes = sum(bool(_BOX.match(line.text)) for line in page.lines[start + 1 : end]) > 1
    for position in range(start + 1, end):
        text = page.lines[position].text
        answer = _LETTERED.match(text) if kind in ("填空", "简答") else None
        if plain and not has_boxes and (text2qti or position == end - 1 == start + 1):
            answer = re.match(r"[=*]\s+" if text2qti else r"=\s+(?=[-\[\d])", text)
        noise |= text.startswith("ANS:")
        if has_boxes and (box := _BOX.match(text)) and boxes < len(ascii_uppercase):
            star = "*" * bool((box[1] or box[2] or "").strip())
            yield page.rewritten(position, f"{star}{ascii_uppercase[boxes]}. {text[box.end() :]}")
            boxes += 1
        elif answer:
            value, answers = text[answer.end() :], answers + 1
            yield _joining(page, position, f" | {value}" if answers > 1 else f"\nAnswer: {value}")
        elif (note := _FEEDBACK.match(text)) and (not plain or has_boxes or text2qti):
            feedback.append(text[note.end() :])
            yield _joining(page, position)
        elif text2qti and re.fullmatch(r"[+-]\s{2,}.*|_{3,}|\^{3,}", text):
            feedback += [text[1:].strip()] * (text[0] in "+-")
            yield _joining(page, position)
        elif noise and (tags := _EXAMVIEW.search(text)):
            yield page.rewritten(position, text[: tags.start()]) if tags.start() else _joining(page, position)
        elif _EXAMVIEW_KEY.fullmatch(page.texts[position - 1]) and _is_rationale(page, position):
            yield page.rewritten(position, f"Explanation: {text}")
        elif page.roles[position] not in "aok":
            continue
        last = position
    if feedback:
        at = page.text.index(page.lines[last].text, page.lines[last].start) + len(page.lines[last].text)
        yield Change(at, at, "\nExplanation: " + " ".join(feedback))


def publishers_tags(page: Page) -> Iterator[Change]:
    """Lines such as `Diff: 2` and `Topic: Cells`, where they follow most keys. Elsewhere they may be what is asked."""
    tags: list[int] = []
    for position in page.matching(_TAG.match):
        adjoins = position and page.lines[position - 1].number + 1 == page.lines[position].number
        if adjoins and (page.roles[position - 1] in "ke" or tags[-1:] == [position - 1]):
            tags.append(position)
    if 2 * sum(page.roles[position - 1] in "ke" for position in tags) > page.roles.count("k"):
        yield from (_joining(page, position) for position in tags)


def quiz_markup(page: Page) -> Iterator[Change]:
    if not _SIGNS.search(page.text):
        return
    lines, text2qti, grouped = page.lines, bool(_TEXT2QTI.search(page.text)), False
    starts = [
        position
        for position, line in enumerate(lines)
        if page.roles[position] == "n"
        or line.text.startswith("Question: ")
        # Boxes under a line of text are a question too, if the document has no numbers.
        or ("n" not in page.roles and not _BOX.match(line.text) and _opens_boxes(page, position))
    ]
    tops = []
    for start in starts:
        top = start
        while top and _ABOVE.fullmatch(lines[top - 1].text):
            top -= 1
        tops.append(top)
    for above, top, start, end in zip([0, *starts], tops, starts, [*tops[1:], len(lines)], strict=False):
        for line in lines[above:top] if text2qti else ():
            grouped = {"GROUP": True, "END_GROUP": False}.get(line.text, grouped)
        settings = {m[1].lower(): m[2] for line in lines[top:start] if (m := _ABOVE.fullmatch(line.text))}
        kind, text = _TYPES.get(settings.get("type", "").upper(), ""), lines[start].text
        if top < start:
            yield Change(lines[top].start, lines[start].start)
        if kind or grouped:
            tagged = re.sub(r"^\d+\s*[.)]\s*", rf"\g<0>({kind}题)", text) if kind else text
            yield page.rewritten(start, tagged, _IN_A_GROUP if grouped else "")
        elif page.roles[start] == "t" and not text.startswith("Question: "):
            yield page.rewritten(start, f"Question: {text}")
        yield from _question(page, start, end, kind, text2qti)
    for line in lines if text2qti else ():
        if _SETTING.fullmatch(line.text):
            yield Change(line.start, line.end, stays=True)


def _opens_boxes(page: Page, position: int) -> bool:
    return any(_BOX.match(line.text) for line in page.lines[position + 1 : position + 2])
