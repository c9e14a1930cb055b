"""A question's text as tokens that are the same however it was typed, and differ wherever its sense does."""

import re
import unicodedata
from functools import cache, lru_cache
from itertools import chain

import opencc

from comarker.questions.markup import without_html, without_latex
from comarker.text.characters import HAN, folded
from comarker.text.memo import Memo
from comarker.text.wordlists import ENGLISH_STOP_WORDS

PICTURE = re.compile(r"\[(?:missing )?picture [^\]]*\]")
RAISED, LOWERED = "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻ⁿ", "₀₁₂₃₄₅₆₇₈₉₊₋ₙ"
_OFF_THE_LINE = re.compile(f"[{RAISED}]+|[{LOWERED}]+|[¼-¾⅐-⅞①-⑳]")
_ALIKE = dict(zip(map(ord, "×✕∙⋅÷⁄−–—―‐‑⩽≦⩾≧‘’`′∶"), "****//------≤≤≥≥'''':", strict=True))
_SPELLINGS = {"<=": "≤", ">=": "≥", "!=": "≠", "**": "^", "^°": "°", "^'": "'", "^ °": "°", "n't": " not", "cannot": "can not"}  # fmt: skip
_SPELLING = re.compile(r"<=|>=|!=|(?<=[\w)])\*\*(?=[\d(])|\^ ?°|\^'|n't\b|\bcannot\b")
_ALREADY_PLAIN = re.compile(r"(?!.*cannot)[A-Za-z0-9 .,?:;()%+/-]*")
_HAN = re.compile(f"[{HAN}]")

_SOURCE = (
    r"\d\s*(?:分|points?|pts?|marks?)\s*(?=[】\])])|[单多]选|选择题|判断题|填空题|简答题|不定项|题文|真题|试卷|试题|卷第|年.{0,12}[卷题]"
    r"|高考|中考|考研|统考|联考|模拟|期[中末]|月考|竞赛|联赛|改编|原创|★|\d{4}\s*[·•]|(?:例|闯关|提升|练习|习题)\s*\d"
    r"|(?i:adapted from|source:|past paper|(?:19|20)\d\d.{0,20}\b(?:exam|paper|midterm|final|test)\b"
    r"|\b(?:exam|paper|midterm|final)\b.{0,12}(?:19|20)\d\d|\d{4}.{0,45}(?:question|problem|q)\W{0,3}\d)"
)
_TAG = rf"[【\[(](?=[^】\])]{{0,45}}?(?:{_SOURCE}))[^】\])]{{0,90}}[】\])]"
_NUMBERING = (
    rf"\d{{1,4}}\s*(?:、(?=\s*[^\d\s])|[.)](?=\s+[^\d\s]|[A-Z{HAN}(【\[]))|\(\d{{1,3}}\)(?=\s*[A-Z{HAN}])"
    r"|(?i:q(?:uestion)?\s*\d{1,4}\s*[.:)](?!\d))|第\s*\d{1,4}\s*题[.:、]?"
)
_OPENING = re.compile(rf"(?:\s*(?:{_TAG}|{_NUMBERING}))+")
_CLOSING = re.compile(rf"{_TAG}[\s.。]*$")
_LABEL = re.compile(r"\s*\(?([A-Ja-j])[.、):]\s*")
_NOISE = re.compile(r"\([\s_?~]*\)|\*{3}|_{2,}|-{2,}|(?<=[a-z]{2})-(?=[A-Za-z]{2})|(?<=\w\w) ?'(?=s\b)")
_MAY_BE_NOISY = re.compile(r"[-'(*_]")
_TOKEN = re.compile(
    rf"[{HAN}]|{PICTURE.pattern}|\d{{1,3}}(?:,\d{{3}})+(?![\d,])(?:\.\d+)?|\d+(?:\.\d+)?|(?<![\w.)])\.\d+"
    rf"|[^\W\d_{HAN}]+(?:\+\+|#)?|(?<=\d):(?=\d)|(?<=[\dn])!|(?<=\b[a-zA-Z])'+(?=\s?\()"
    r"""|[^\w\s.,;:!?'"“”„«»、。《》〈〉「」『』【】…·\\$]"""
)
_NUMBER_WORDS = {
    word: str(value)
    for words, values in (
        (
            "two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen",
            range(2, 16),
        ),
        ("sixteen seventeen eighteen nineteen", range(16, 20)),
        ("twenty thirty forty fifty sixty seventy eighty ninety", range(20, 100, 10)),
        ("zero one", range(2)),
    )
    for word, value in zip(words.split(), values, strict=True)
}

Tokens = tuple[str, ...]


@cache
def _simplifier() -> opencc.OpenCC:
    return opencc.OpenCC("t2s")


class _Simplified(dict[int, str]):
    """Character by character, which is many times quicker than by phrase, and the same for both copies."""

    def __missing__(self, code: int) -> str:
        self[code] = _simplifier().convert(chr(code)) if _HAN.match(chr(code)) else chr(code)
        return self[code]


_SIMPLIFIED = _Simplified(_ALIKE)


def _on_the_line(found: re.Match[str]) -> str:
    """NFKC alone would make x2 of x², 31/2 of 3½, and 12 of ①②."""
    text = unicodedata.normalize("NFKC", found[0])
    lead = "^" if found[0][0] in RAISED else "_" if found[0][0] in LOWERED else " "
    return f"{lead}{text} " if lead == " " or text.isalnum() else f"{lead}({text})"


@lru_cache(maxsize=20_000)
def plain(text: str) -> str:
    """Readable text without markup, in one form of each character."""
    if _ALREADY_PLAIN.fullmatch(text):
        return " ".join(text.split())
    text = without_latex(without_html(text))
    if not text.isascii():
        text = unicodedata.normalize("NFKC", _OFF_THE_LINE.sub(_on_the_line, folded(text))).translate(
            _SIMPLIFIED
        )
    return _SPELLING.sub(lambda found: _SPELLINGS[found[0]], " ".join(text.split()))


def bare_stem(text: str) -> str:
    """Plain text without the question's number, its points or its source."""
    whole = plain(text)
    opening = _OPENING.match(whole)
    stem = whole[opening.end() :] if opening else whole
    if closing := _CLOSING.search(stem, max(0, len(stem) - 100)):
        stem = stem[: closing.start()]
    return stem.strip() or whole


def bare_options(options: tuple[str, ...]) -> list[str]:
    """Plain text, without A, B and C if every option starts with its own letter."""
    texts = list(map(plain, options))
    labels = list(map(_LABEL.match, texts))
    if all(label and ord(label[1].upper()) - 65 == place for place, label in enumerate(labels)):
        return [text[label.end() :] for text, label in zip(texts, labels, strict=True) if label]
    return texts


def _spelt(token: str) -> str:
    if token[0].isdigit() or token[0] == ".":
        number = token.replace(",", "")
        return (number.rstrip("0").rstrip(".") if "." in number else number).replace(
            ".", "0.", number[0] == "."
        ) or "0"
    lower = token.lower()
    if (
        token[0] == "["
        or (len(token.rstrip("+")) <= 2 and lower not in ENGLISH_STOP_WORDS)
        or _has_mixed_case(token)
    ):
        return token  # Co is not CO, nor AaBb AABb
    return _NUMBER_WORDS.get(lower, lower)


def _has_mixed_case(token: str) -> bool:
    return not (token[1:].islower() or token.isupper() or token.islower())


_SPELT = Memo(_spelt)
_SPACED = Memo[str, list[str]](lambda part: _SPELT.each(_TOKEN.findall(part)))


@lru_cache(maxsize=20_000)
def tokens(text: str) -> Tokens:
    """The words, Chinese characters, numbers and signs of plain text."""
    if _MAY_BE_NOISY.search(text):
        text = _NOISE.sub(lambda found: "" if "'" in found[0] else " ", text)
    if text.isascii() and "[" not in text and "'" not in text:  # only pictures and primes look past a space
        return tuple(chain.from_iterable(_SPACED.each(text.split())))
    return tuple(_SPELT.each(_TOKEN.findall(text)))


def shown(sequence: Tokens | list[str]) -> str:
    """Tokens as text again."""
    return re.sub(rf"(?<=[{HAN}^(/]) | (?=[{HAN}^)/%])", "", " ".join(sequence))
