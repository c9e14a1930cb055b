"""The length that a task asks for: as it is typed, as a prompt states it, and against an essay."""

import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from typing import Literal, Self

from comarker.errors import ComarkerError
from comarker.records import Finding
from comarker.text.characters import HAN
from comarker.text.languages import CHINESE, Language
from comarker.text.memo import Memo
from comarker.wording import Message

OUTSIDE_LENGTH = "outside_length"
TOLERANCE = 0.05
"""Two careful people's counts differ by this much, over a title, a signature or a hyphen."""
ABOUT = 0.2
"""China's college entrance exam takes "about 100 words" to be 80 to 120."""

_ALPHANUMERIC = rf"[^\W_{HAN}]"
_WORD = (
    rf"(?:[A-Za-z]\.){{2,}}(?!{_ALPHANUMERIC})"  # U.S., e.g.
    rf"|{_ALPHANUMERIC}+(?:(?:['’`´@_-]|(?<=\d)[.,:/](?=\d)){_ALPHANUMERIC}+)*"
    rf"|[{HAN}]"
)
_WORDS = re.compile(_WORD)
_SQUARES = re.compile(rf"{_WORD}|\.{{1,3}}|\S")
_COUNTS = Memo[str, int](lambda typed: len(_WORDS.findall(typed)))


def _counted(text: str, language: Language) -> Iterator[re.Match[str]]:
    return (_SQUARES if language is CHINESE else _WORDS).finditer(text)


def count_words(text: str, language: Language) -> int:
    """A number or a hyphenated word is one word. Chinese counts 字 with punctuation, as Word and squared paper do."""
    return len(_SQUARES.findall(text)) if language is CHINESE else sum(_COUNTS.each(text.split()))


def in_units(amount: int | str, language: Language) -> str:
    """150 words, 120–180 words, 800 characters"""
    if language is CHINESE:
        return Message("{amount} characters", amount=amount)
    return Message("{amount} word{plural}", amount=amount, plural="" if amount == 1 else "s")


@dataclass(frozen=True)
class WordLimit:
    least: int = 0
    most: int | None = None

    def __post_init__(self) -> None:
        if not (0 <= self.least <= self.most and self.most if self.most is not None else self.least > 0):
            raise _not_a_limit(str(self))

    def __str__(self) -> str:
        """As `parse` reads it."""
        return f"{self.least}+" if self.most is None else f"{self.least}-{self.most}"

    @classmethod
    def parse(cls, typed: str) -> Self:
        """120-180, 120+, at most 180, about 100, 不少于800字. One number alone could be any of these."""
        text = _plain(typed).strip(" .。")
        text = re.sub(r"^(?:-|\.\.)\s*(?=\d)", "max ", re.sub(r"(?<=\d)\s*(?:-|\.\.)$", "+", text))
        bounds = [_bounds(match) for match in _STATED.finditer(text)]
        if re.search(r"\d", _STATED.sub("", text)) or not bounds or None in bounds:
            raise _not_a_limit(typed)
        leasts, mosts = ([b[side] for b in bounds if b and b[side] is not None] for side in (0, 1))
        if len(leasts) > 1 or len(mosts) > 1:
            raise _not_a_limit(typed)
        return cls(sum(filter(None, leasts)), next(iter(mosts), None))

    @classmethod
    def propose(cls, prompt: str) -> Self | None:
        """Of several lengths in a prompt, such as a title's or a summary's, the greatest is the essay's."""
        text, found = _plain(prompt), list[tuple[int | None, int | None]]()
        for match in _STATED.finditer(text):
            before = text[max(match.start() - 60, 0) : match.start()]
            if (match["unit"] or _LABEL.search(before)) and not _OF_A_PASSAGE.search(before):
                size = _number(match["first"])
                bare = (None, size) if _CEILING.search(before) else _about(size)
                found.append(_bounds(match) or bare)
            elif found and _LINK.search(before) and (bounds := _bounds(match)):
                found.append(bounds)  # at least 120 words but no more than 180
        found = [(a, b) for a, b in found if max(a or 0, b or 0) >= 10 and (b is None or (a or 0) <= b)]
        if not found:
            return None
        least, most = max(found, key=lambda bounds: bounds[0] or bounds[1] or 0)
        if least is None and most:
            least = max((a for a, b in found if a and b is None), default=0)
        return cls(least or 0, most)

    def described(self, language: Language) -> str:
        if self.most is None:
            return Message("at least {length}", length=in_units(self.least, language))
        if not self.least:
            return Message("at most {length}", length=in_units(self.most, language))
        return in_units(self.most if self.least == self.most else f"{self.least}–{self.most}", language)

    def place(self, count: int) -> Literal["under", "within", "over"]:
        if count < self.least * (1 - TOLERANCE):
            return "under"
        return "over" if self.most is not None and count > self.most * (1 + TOLERANCE) else "within"

    def finding(self, count: int, language: Language) -> Finding | None:
        if (place := self.place(count)) == "within":
            return None
        sizes = {"length": in_units(count, language), "limit": self.described(language)}
        if place == "under":
            return Finding(
                OUTSIDE_LENGTH, Message("It has {length}, and the task asks for {limit}.", **sizes)
            )
        reason = Message(
            "It has {length}, and the task asks for {limit}. What is past the limit earns nothing for length.",
            **sizes,
        )
        return Finding(OUTSIDE_LENGTH, reason)

    def within(self, text: str, language: Language) -> str:
        """The text up to the first word that is past the limit."""
        past = None if self.most is None else next(islice(_counted(text, language), self.most, None), None)
        return text[: past.start()].rstrip() if past else text


def _not_a_limit(typed: str) -> ComarkerError:
    return ComarkerError(
        Message(
            "{typed!r} is not a word limit. Write it like 120-180, “at least 120”, “at most 180” or “about 150”.",
            typed=typed[:60],
        ),
        setting="words",
    )


_DIGITS = dict(zip("零一二两三四五六七八九", (0, 1, 2, 2, 3, 4, 5, 6, 7, 8, 9), strict=True))
_POWERS = {"十": 10, "百": 100, "千": 1000, "万": 10_000}
_NUMBER = (
    r"(?:(?<![\d.])\d{1,6}(?!\.?\d)|[一二两三四五六七八九][十百千万][零一二两三四五六七八九十百千]{0,6})"
)
_UNIT = r"(?:english |chinese )?(?:words?\b|characters?\b)|个?(?:英[语文])?(?:单词|汉字|字|词)(?![语典母数])"
_STATED = re.compile(
    rf"""(?:
        (?P<least>at\ least|(?:no|not)(?:\ be|\ write|\ use)?\ (?:less|fewer|shorter)\ than|min(?:imum|\.)?(?:\ length)?(?:\ of|\ is)?
            |more\ than|over|>=?|≥|不[得能要可应]?[少低]于|至少|最少|起码)
       |(?P<most>at\ most|(?:no|not|n't)(?:\ be|\ write|\ use)?\ (?:more|longer)\ than|(?:not|n't)(?:\ to)?\ (?:exceed(?:ing)?|go\ over|over)
            |max(?:imum|\.)?(?:\ length)?(?:\ of|\ is)?|up\ to|under|within|(?:less|fewer)\ than|<=?|≤|不[得能要可应]?(?:超过|超出|多于)|最多|至多)
       |(?P<about>about|around|approx(?:imately|\.)?|roughly|~|≈|大约|约)
       |(?P<between>between)
    )?[\ :]{{0,2}}(?:写\ ?)?
    (?P<first>{_NUMBER})
    (?:\ ?(?:{_UNIT})?\ ?(?:-{{1,2}}|~|to|\.\.|至|到|(?(between)and|-))\ ?(?P<second>{_NUMBER}))?
    (?P<plus>\ ?\+)?[\ -]?(?P<unit>{_UNIT})?\ ?
    (?:
        (?P<least_after>or\ more|at\ least|min(?:imum)?\b(?![ :]*(?:of\ )?\d)|及?以上)
       |(?P<most_after>or\ (?:less|fewer)|at\ most|max(?:imum)?\b(?![ :]*(?:of\ )?\d)|以[内下]|之内)
       |(?P<about_after>or\ so|左右|上下)
    )?""",
    re.VERBOSE,
)
_LABEL = re.compile(r"(?:word (?:limit|count)|[词字]数)[^\d.。;,]{0,8}$")
_CEILING = re.compile(r"(?:limit(?:ed)?\b[^\d.]{0,20}|限[制定]?[为在]?:? ?)$")
_LINK = re.compile(r"(?:words?|[字词]),? ?(?:but|and|但|且)? ?$")
_OF_A_PASSAGE = re.compile(r"(?:\bread (?:the|this)|阅读)(?:(?!writ|summar|写|概括)[^.。,;])*$")


def _plain(text: str) -> str:
    text = " ".join(unicodedata.normalize("NFKC", text).lower().replace("’", "'").split())
    return re.sub(r"(?<=\d),(?=\d{3}\b)", "", re.sub("[‐-―−〜]", "-", text), flags=re.ASCII)


def _number(text: str) -> int:
    """800, 八百, 一千二百, and 一百五 for 150."""
    if text.isdigit():
        return int(text)
    total, power = 0, 10
    for zero, digit, unit in re.findall("(零?)([^零十百千万]?)([十百千万]?)", text):
        if digit or unit:
            power = _POWERS.get(unit, 1 if zero else power // 10)
            total += _DIGITS.get(digit, 1) * power
    return total


def _about(size: int) -> tuple[int, int]:
    return round(size * (1 - ABOUT)), round(size * (1 + ABOUT))


def _bounds(match: re.Match[str]) -> tuple[int | None, int | None] | None:
    """The least and the most that a phrase allows, or None for a number alone."""
    first = _number(match["first"])
    if match["second"]:
        return first, _number(match["second"])
    if match["least"] or match["least_after"] or match["plus"]:
        return first, None
    if match["most"] or match["most_after"]:
        return None, first
    return _about(first) if match["about"] or match["about_after"] else None
