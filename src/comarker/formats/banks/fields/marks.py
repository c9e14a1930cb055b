"""Underlining and emphasis dots, which often say what a question asks about."""

import re

from comarker.wording import Message

_TAG = re.compile(r"<(/?)(u|span|font|bdo|em|ins)\b([^<>]*)>", re.IGNORECASE)
_UNDERLINED_SPACE = re.compile(r"<u>(?:\s|&nbsp;|&#160;|&e[mn]sp;){2,}</u>|<u>\u3000</u>")
_CITES_MARK = re.compile(
    r"[Uu]nderlined|[画划](?:[横波]浪?)?线(?:的|句|部分|词|字|处)|加点(?:的|词|字|成语|部分)"
)
_CITES_TYPE = re.compile(
    r"\b(?:in (?:bold|italics)|(?:[Bb]old(?:ed|faced?)?|[Ii]talici[sz]ed|[Hh]ighlighted) (?:word|phrase|text|sentence|part|portion))"
    r"|(?:加粗|斜体|黑体|标红)的?(?:词|字词|句|部分)"
)
_HINTS = ("nderlined", "bold", "Bold", "talic", "ighlighted")
_CHINESE_HINT = re.compile(r"[画划斜黑点粗红]")
"""One of these is in whatever the two patterns above match, and is much quicker to seek."""
LOST_MARK = Message("it is not clear which of its words are underlined or stressed")
_LOST_CHARACTER = Message("it holds a character that was lost when the file was saved")


def styled_mark(attributes: str) -> str:
    """`u` or `dot`, if an HTML element's style or class draws one."""
    if re.search(r"text-emphasis(?:-style)?\s*:(?!\s*none)|underpoint", attributes, re.IGNORECASE):
        return "dot"
    return "u" if re.search(r"(?<!text-)underline|border-bottom", attributes, re.IGNORECASE) else ""


def with_plain_marks(text: str) -> str:
    """Each way that HTML has of marking words as `<u>` or `<dot>`, and underlined spaces as a blank."""
    if "</" not in text:
        return text
    opened: dict[str, list[str]] = {}

    def plain(tag: re.Match[str]) -> str:
        name = tag[2].lower()
        marks = opened.setdefault(name, [])
        if not tag[1]:
            marks.append("u" if name in ("u", "ins") else styled_mark(tag[3]))
        mark = marks[-1] if not tag[1] else marks.pop() if marks else ""
        return f"<{tag[1]}{mark}>" if mark else tag[0]

    return _UNDERLINED_SPACE.sub("____", _TAG.sub(plain, text))


def lost_in(stem: str, text: str) -> list[str]:
    """Doubts about what a question had before it reached its file, or has in a form that is not compared.

    `text` is the stem with the options.
    """
    doubts: list[str] = [_LOST_CHARACTER] if "\ufffd" in text else []
    if (not stem.isascii() and _CHINESE_HINT.search(stem)) or (
        ("l" in stem) and any(map(stem.__contains__, _HINTS))
    ):
        unmarked = _CITES_MARK.search(stem) and not re.search(r"<u>|<dot>|\\u(?:nder)?line|__", text)
        doubts += [LOST_MARK] * bool(unmarked or _CITES_TYPE.search(stem))
    return doubts
