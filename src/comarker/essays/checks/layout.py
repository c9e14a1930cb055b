"""What stands round an essay and is no part of it: a heading block, a reference list, a second letter."""

import re
import unicodedata
from collections.abc import Sequence
from itertools import takewhile

from comarker.text.characters import HAN, tidy

MAX_HEADING_LINES = 8
MAX_HEADING_WORDS, MAX_FIELDS_WORDS = 8, 20
"""In one line. Several labelled fields may share a line."""
MAX_ENTRY_WORDS, MAX_WRAPPED_WORDS = 70, 16
"""In a reference, and in the rest of one that ran over its line."""

_WORD = re.compile(f"[{HAN}]{{1,2}}|[^\\W{HAN}]+")
_MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?"
_DAY = r"\d{1,2}(?:st|nd|rd|th)?"
_FIELDS = re.compile(
    r"(?:(?:(?:full|student|student's|candidate|teacher's) )?name|(?:student|candidate)(?: id| number| no\.?)?"
    r"|id|class|course|period|section|grade|teacher|instructor|professor|school|date|due date"
    r"|(?:学生)?姓 ?名|班 ?级|年级|学 ?号|考号|座号|学校|院系|专业|课程|日 ?期|作者|(?:指导|任课)(?:老师|教师)) ?:",
    re.IGNORECASE,
)
_HEADING_LINE = re.compile(
    rf"""(?i:(?:[a-z]+day,?\ )?(?:{_DAY}\ (?:of\ )?{_MONTH}|{_MONTH}\ {_DAY})(?:,?\ \d{{4}})?)
    | \d{{1,4}}[-/.]\d{{1,2}}[-/.]\d{{1,4}}
    | (?:\d{{2,4}}\ ?年\ ?)?\d{{1,2}}\ ?月\ ?\d{{1,2}}\ ?[日号](?:\ ?星期.)?(?:\ .{{1,3}})?
    | (?i:(?:.*[ ,])?(?:class|period|section|grade|year|block|form|english)\ \d+[a-z]?(?:[,\ ].*)?(?-i:(?<![a-z]{{2}})))
    | (?:Mr|Mrs|Ms|Miss|Dr|Prof|Professor)\.?\ [A-Z][\w'-]+
    | [^我的在]{{0,12}}[\d一二三四五六七八九十]\)?\ ?班(?:\ .{{2,12}}|[^的]{{2,3}})?""",
    re.VERBOSE,
)
_SENTENCE = re.compile(r"[!?。]|[a-z]{3}\.$|^(?:Dear|Hi|Hello)\b|[:,]$")
_LIST_TITLE = re.compile(
    r"\W*(?:\w{1,2}[.、] ?)?(?:works? (?:cited|consulted)|references?(?: list)?|bibliography|sources(?: cited| used)?|citations"
    r"|(?:主要)?(?:参考|引用)(?:文献|资料|书目)|资料来源)(?:\W*$|[\]】]? ?:|[\]】]? ?(?=\[))",
    re.IGNORECASE,
)
_CITES = re.compile(
    r"(?<!\d)(?:1[6-9]|20)\d\d(?!\d)|https?:|www\.|\.(?:com|org|edu|gov)\b|\bn\.d\.|\bpp?\. ?\d|\[[A-Z/]+\]|《|出版|Press\b"
)
_ENTRY = re.compile(r"\[\d+\]|[A-Z][\w'-]+, (?:[A-Z]\.|[A-Z]\w+(?: [A-Z]\w*)?\.)")
_GREETING = re.compile("Dear|DEAR|Hi|Hello|亲爱的|尊敬的|敬爱的")
_SECOND_LETTER = re.compile(
    r"""(?: (?i:yours\ (?:sincerely|faithfully|truly)|best\ wishes|(?:kind|best|warm)\ regards)(?s:.){0,80}?
        | \b(?:Sincerely|Regards|Yours|Love|All\ the\ best|(?:Lots\ of|With)\ love)(?:\W+[A-Z]\w*){0,4}?\W+
        | (?:此致\W*敬礼|敬上|祝好)(?s:.){0,40}?
    ) (?P<greeting>\b(?:Dear|DEAR|Hi|Hello)\b|亲爱的|尊敬的|敬爱的)""",
    re.VERBOSE,
)


def body(text: str, name: str = "") -> str:
    """The text without its heading block and its reference list. `name` is the student's, if it is known."""
    lines = tidy(text).split("\n")
    plain = [unicodedata.normalize("NFKC", line) for line in lines]
    first, references = _heading_length(plain, name), _reference_list(plain)
    kept = [line for row, line in enumerate(lines) if row >= first and row not in references]
    return text if len(kept) == len(lines) else "\n".join(kept)


def _size(line: str) -> int:
    return len(_WORD.findall(line))


def _heading_length(lines: Sequence[str], name: str) -> int:
    """Among the short lines at the top, up to the last that gives a name, a class or a date. A title below stays."""

    def is_short(line: str) -> bool:
        most = MAX_FIELDS_WORDS if _FIELDS.match(line) else MAX_HEADING_WORDS
        return (
            len(line) < 200
            and _size(line) <= most
            and (bool(_FIELDS.fullmatch(line)) or not _SENTENCE.search(line))
        )

    def says_whose(line: str) -> bool:
        return (
            bool(_FIELDS.match(line) or _HEADING_LINE.fullmatch(line)) or line.casefold() == name.casefold()
        )

    short = takewhile(is_short, lines[:MAX_HEADING_LINES])
    return max((count for count, line in enumerate(short, 1) if says_whose(line)), default=0)


def _reference_list(lines: Sequence[str]) -> range:
    """The entries under a title such as "Works Cited", or else two or more of them that end the text."""

    def cites(line: str) -> bool:
        return bool(_CITES.search(line)) and _size(line) <= MAX_ENTRY_WORDS

    titles = [row for row, line in enumerate(lines) if row and _LIST_TITLE.match(line[:60])]
    if titles:
        below = lines[titles[-1] + 1 :]
        entries = list(takewhile(lambda line: cites(line) or _size(line) <= MAX_WRAPPED_WORDS, below))
        if any(map(cites, [lines[titles[-1]], *entries])):
            return range(titles[-1], titles[-1] + 1 + len(entries))
    last = list(takewhile(lambda line: _ENTRY.match(line) and cites(line), reversed(lines[1:])))
    return range(len(lines) - len(last), len(lines)) if len(last) > 1 else range(0)


def second_letter(text: str) -> int | None:
    """Where, in prepared text, a greeting follows a letter's close."""
    found = _GREETING.search(text, 1) and _SECOND_LETTER.search(text)  # the first is far quicker
    return found.start("greeting") if found else None
