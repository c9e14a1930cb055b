"""One spelling for characters that people type, or programs save, in several ways."""

import re
import unicodedata

# PDF viewers copy these radicals in place of the characters that they look like. NFKC leaves the
# CJK Radicals Supplement alone, and turns the Kangxi radical for 户 into the traditional 戶.
_RADICALS = dict(
    zip(
        "⺠⺟⺎⺒⺓⻁⻄⻅⻆⻉⻋⻑⻒⻓⻔⻘⻙⻚⻛⻜⻝⻢⻣⻤⻥⻦⻧⻨⻩⻪⻬⻮⻰⻳⼾",
        "民母兀巳幺虎西见角贝车長镸长门青韦页风飞食马骨鬼鱼鸟卤麦黄黾齐齿龙龟户",
        strict=True,
    )
)
_KANGXI = {chr(code): unicodedata.normalize("NFKC", chr(code)) for code in range(0x2F00, 0x2FD6)}
_INVISIBLE = [*range(9), *range(14, 32), 0x7F, 0xAD, *range(0x200B, 0x2010), 0x2060, 0xFEFF, 0xFFFE, 0xFFFF]
FOLDED = str.maketrans({**_KANGXI, **_RADICALS, **dict.fromkeys(map(chr, _INVISIBLE))})
_TO_FOLD = re.compile(f"[{''.join(map(chr, FOLDED))}]")

HAN = "\u3400-\u9fff\uf900-\ufaff\U00020000-\U0003134f"
"""The inside of a regular expression's character class for Chinese characters."""


def folded(text: str) -> str:
    """`translate` is slow unless a text is ASCII, and few texts have anything to fold."""
    return text.translate(FOLDED) if text.isascii() or _TO_FOLD.search(text) else text


def single_spaced(text: str) -> str:
    """As `" ".join(text.split())`, but quick where spaces are the only white space."""
    if not text.isprintable():
        return " ".join(text.split())
    while "  " in text:
        text = text.replace("  ", " ")
    return text.strip()


def tidy(text: str) -> str:
    """The same words with no trace of how they were saved: line ends, indents, invisible marks."""
    text = unicodedata.normalize("NFC", folded(text))
    return "\n".join(filter(None, map(single_spaced, text.splitlines())))
