"""A question reduced to what it asks, what it offers, and what it takes to be right."""

import hashlib
import re
from collections.abc import Iterable
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property

from comarker.questions.markup import UNDERLINED
from comarker.questions.normalising import PICTURE, Tokens, bare_options, bare_stem, plain, shown, tokens
from comarker.records import Question
from comarker.text.characters import HAN
from comarker.text.languages import CHINESE, ENGLISH, Language

TRUE, FALSE = ("true",), ("false",)
_TRUTH = {
    **dict.fromkeys(map(tokens, "true yes correct 正确 对 是 √ ✓".split()), TRUE),
    **dict.fromkeys(map(tokens, "false no incorrect 错误 错 否 不正确".split()), FALSE),
}
_TRUTH_ALONE = {("t",): TRUE, ("f",): FALSE, ("*",): FALSE, ("right",): TRUE, ("wrong",): FALSE}
_THESE = r"(?:of )?(?:the )?(?:above|these|them)?(?: (?:options|answers|choices))?(?: (?:is|are) (?:correct|true))?"
_ABOVE = r"(?:以上|上述|前三|其他|三项|四项)(?:[三四][项个者种]|[个项者]|选项|答案|说法|各项|结论|情况)*"
_ALL = re.compile(
    rf"(?:all|both) ?{_THESE}|(?:{_ABOVE})?(?:[都均皆]|全部?|所有)(?:是|对|正确|有|可以?|包括)?",
    re.IGNORECASE,
)
_NONE = re.compile(
    rf"(?:none|neither) ?{_THESE}|(?:{_ABOVE})?[都均皆全](?:不是|不对|不正确|错误?)", re.IGNORECASE
)
_SEVERAL = re.compile(
    r"(?:[Bb]oth |仅)?\(?[A-Ha-h]\)?(?:\s*(?:,? ?and|[,&和与及、])\s*\(?[A-Ha-h]\)?)+(?: only|[都均](?:对|正确|是))?"
)
_REFERS = re.compile(r"^(?i:all|both|none|neither)|[都均皆全]|所有|^仅?\(?[A-Ha-h]\b|^[A-Ha-h][和与及]")
_LETTER = re.compile(r"(?<![A-Za-z])[A-Ha-h](?![A-Za-z])")
NONE_OF_THEM = ("none", "of", "these")

_PICTURED = re.compile(
    r"如[下右左上]?图|[下上右左附见]图(?![书案形像])|(?<![地视试意企力构绘作制])图[中示]|图\s?\d|所示的?图"
    r"|(?:这|该|此)(?:个|种|一?组|一?[段类])?.{0,6}(?:标志|标线|标记|箭头|手势|仪表|符号|开关|信号灯?|路口|路段|装置|图形)"
    r"|^这(?:是|属于|辆|样)|^(?:[在遇]到?|驾驶机动车[在遇]到?)?这[种个]"
    r"|\b(?:th(?:e|is)|following|above|given|attached) (?:picture|figure|diagram|image|graph|photo|photograph|map|chart"
    r"|illustration|drawing|circuit)s?(?= (?:below|above|shown|shows|represents|provided)|[.,?:]|$)"
    r"|\b(?:in|on|from|to|at|use|using|study) th(?:e|is) (?:following )?(?:picture|figure|diagram|image|photo|illustration)\b(?! of)"
    r"|\b(?:shown|pictured|depicted|illustrated) (?:below|above|here)\b(?!: ?\S)|\bas shown\b|\bfig(?:ure|\.) ?\d"
    r"|\bthis (?:road |traffic )?(?:sign|symbol|shape|flag|logo)\b",
    re.IGNORECASE,
)
_QUOTED = re.compile(
    r"(?:根据|依据|结合|阅读)(?:上述|以上|下列)?(?:材料|短文|文章|原文|文意|上文)|[本上原]文(?![化件字明学])|(?<![中英语论])文中|第.{1,2}段|[下上]表(?![面达示现述])|表中数据"
    r"|\b(?:the|this) (?:passage|excerpt|extract|paragraph|text|article|table|poem|story)\b(?! of)|\bparagraph \d|\bthe (?:author|narrator)(?:'s)? (?!of)",
    re.IGNORECASE,
)
PASSAGE_TOKENS = 70
"""A stem with this many tokens is taken to hold the passage that it speaks of."""
_HAN = re.compile(f"[{HAN}]")
_BLANK = re.compile(r"(?<![A-Za-z])\([\s_?]*\)|_{2,}")
_DETAIL = re.compile(
    r"\d\.\d*0(?!\d)|(?<![\w'])[A-Za-z]'+(?![A-Za-z])|!(?=[A-Za-z(])|(?<=\))!|(?<=[(=+])\s?['\"]|(?<=[A-Za-z0-9])·"
)
"""Closing zeros, primes, and the punctuation of code and formulas."""
_MAY_HAVE_DETAIL = re.compile(r"\.\d|['!\"·]")
_VALUE = re.compile(r"(-?)(?:(\d+) )?(\d+(?:\.\d+)?)(?: / ([1-9]\d*))?( %)?")


@dataclass(frozen=True)
class Normalised:
    text: str
    """The stem, readable."""
    stem: Tokens
    options: tuple[Tokens, ...]
    """In their order. A true-or-false question has none."""
    key: frozenset[Tokens]
    """What the right answers say. Empty if there is no key."""
    underlined: tuple[Tokens, Tokens] = ((), ())
    """In the stem, and in the options."""
    kind: str = "open"
    """As `Question.kind`."""

    @classmethod
    def of(cls, question: Question) -> "Normalised":
        text, offered = bare_stem(question.stem), bare_options(question.options)
        options = list(map(tokens, offered))
        underlined = _underlined([question.stem]), _underlined(question.options)
        if len(set(options)) < len(set(offered)):  # the question is about punctuation or capitals
            options = [tuple(option.split()) for option in offered]
        meant = [_meant(place, offered, options) for place in range(len(options))]
        chosen = [ord(letter) - 65 for letter in question.answer] if question.answer.isupper() else []
        if chosen and all(0 <= place < len(options) for place in chosen):
            key = frozenset().union(*(meant[place] for place in chosen))
        else:
            key = frozenset(filter(None, (tokens(plain(part)) for part in question.answer.split(" | "))))
        if not options or {_TRUTH.get(option) for option in options} == {TRUE, FALSE}:
            alone = {} if options else _TRUTH_ALONE
            truths = (_TRUTH.get(part) or alone.get((" ".join(part).lower(),), part) for part in key)
            kind = "true/false" if options else question.kind
            return cls(text, tokens(text) or (text,), (), frozenset(truths), underlined, kind)
        resolved = (
            next(iter(m)) if len(m) == 1 else sum(sorted((*part, "&") for part in m), ()) for m in meant
        )
        return cls(text, tokens(text) or (text,), tuple(resolved), key, underlined, question.kind)

    @cached_property
    def fingerprint(self) -> str:
        """The same for copies that differ only in how they were typed, and in the order of their options."""
        fine_points = *self.underlined, self.details, sorted(self.blanks - {len(self.stem)})
        content = repr((self.stem, sorted(self.options), sorted(self.key), *fine_points * any(fine_points)))
        return hashlib.blake2b(content.encode(errors="replace"), digest_size=12).hexdigest()

    @cached_property
    def blanks(self) -> set[int]:
        """How many tokens come before each."""
        places, place = set(), len(self.stem)
        for after in _BLANK.split(self.text)[:0:-1]:  # from the end, where most blanks are
            places.add(place := place - len(tokens(after)))
        return places

    def with_key(self) -> Tokens:
        """The stem as a statement: the key stands in the blanks, or else at the end."""
        answers = [o for o in self.options if o in self.key] or sorted(self.key)
        places = sorted(self.blanks) or [len(self.stem)]
        parts = answers if len(answers) == len(places) else [sum(answers, ())]
        stated = list(self.stem)
        for place, part in reversed([*zip(places, parts, strict=False)]):
            stated[place:place] = part
        return tuple(stated)

    @cached_property
    def details(self) -> list[str]:
        """What the tokens leave out as noise, though a question may turn on it."""
        if not _MAY_HAVE_DETAIL.search(self.text):
            return []
        return [detail.strip().replace('"', "'") for detail in _DETAIL.findall(self.text)]

    @cached_property
    def language(self) -> Language:
        return CHINESE if _HAN.search(self.text) else ENGLISH

    @cached_property
    def pictures(self) -> tuple[str, ...]:
        tokens = (token for part in (self.stem, *sorted(self.options)) for token in part)
        return tuple(token for token in tokens if token[:1] == "[" and PICTURE.fullmatch(token))

    @cached_property
    def absent(self) -> str:
        """What the question depends on but does not hold: "picture", "passage", or nothing."""
        if (
            any(picture.startswith("[missing") for picture in self.pictures)
            or not (any(map(str.isalnum, self.text)) or self.pictures)
            or not all(self.options)
        ):
            return "picture"
        if not self.pictures and _PICTURED.search(self.text):
            return "picture"
        return "passage" if len(self.stem) < PASSAGE_TOKENS and _QUOTED.search(self.text) else ""


def _underlined(texts: Iterable[str]) -> Tokens:
    parts = (shown(tokens(plain("".join(found)))) for text in texts for found in UNDERLINED.findall(text))
    return tuple(sorted(part for part in parts if any(map(str.isalnum, part))))


def _meant(place: int, offered: list[str], options: list[Tokens]) -> frozenset[Tokens]:
    """What choosing an option asserts: "all of the above" and "A and B" stand for other options."""
    text = offered[place].rstrip(" .。")
    if len(text) < 45 and _REFERS.search(text):
        if _NONE.fullmatch(text):
            return frozenset([NONE_OF_THEM])
        if _ALL.fullmatch(text) and len(offered) > 2 and len(text) > 1:
            refers = (_ALL.fullmatch, _NONE.fullmatch, _SEVERAL.fullmatch)
            plain_ones = (
                o
                for o, t in zip(options, offered, strict=True)
                if not any(r(t.rstrip(" .。")) for r in refers)
            )
            return frozenset(plain_ones) or frozenset([options[place]])
        if _SEVERAL.fullmatch(text):
            places = [ord(letter.upper()) - 65 for letter in _LETTER.findall(text)]
            if all(p < len(options) and not _SEVERAL.fullmatch(offered[p].rstrip(" .。")) for p in places):
                return frozenset(options[p] for p in places)
    return frozenset([options[place]])


def value(answer: Tokens) -> Fraction | None:
    """The number that an answer gives, if it is one: 0.5, 1/2 and 50% are the same."""
    found = _VALUE.fullmatch(" ".join(token for token in answer if token not in "()").replace("- ", "-", 1))
    if found is None or len(found[0]) > 60 or (found[2] and not found[4]):
        return None
    number = int(found[2] or 0) + Fraction(found[3]) / int(found[4] or 1)
    return number * (-1 if found[1] else 1) / (100 if found[5] else 1)
