"""The lines of a typed question, and the marks that say what each one is."""

import re
import unicodedata
from dataclasses import dataclass, field
from functools import lru_cache
from typing import NamedTuple

from comarker.formats.banks.fields.choices import typed_letters
from comarker.formats.banks.fields.kinds import ENGLISH_KINDS, KINDS
from comarker.formats.banks.plaintext import Line
from comarker.formats.splicing import Edit

PASSAGE_LABEL = "Passage:"
HEADING = re.compile(
    rf"[一二三四五六七八九十]+\s*[、.．].{{0,120}}|[(（][一二三四五六七八九十]+[)）].{{0,20}}"
    rf"|第\s*[\d一二三四五六七八九十ⅠⅡⅢIV]+\s*(?:章|节|部分|单元|卷|套|课|篇)[^。？?]{{0,40}}"
    rf"|\W*(?:{KINDS})题?\W*(?:[(（].*[)）])?|[-=*#—_]{{3}}(?:.*[-=*#—]{{3}})?|#+ .*"
    r"|(?:(?i:part|section|chapter|unit) (?:\d+|[A-Z]|[IVX]+|One|Two|Three)\b[^?]{0,60})"
    rf"|(?:[IVX]+\.\s*)?{ENGLISH_KINDS}(?i: questions)?\W*|COMPLETION|MATCHING|ESSAY|PROBLEM"
)
OPTION = re.compile(r"[*(（]?[A-Ha-hＡ-Ｈ]\s?[.．、)）:：]|[A-HＡ-Ｈ](?:\s*[一-鿿]|$)|[B-H]\s")
KEY_IN_STEM = re.compile(r"(?<![A-Za-z])([(（])\s*([A-HＡ-Ｈ](?:[ ,，、]?[A-HＡ-Ｈ])*|[√×✓✗对错])\s*([)）])")
_BRACKETED_KEY = re.compile(r"[(（](?:正确|参考)?答案[:：]([^()（）]*)[)）]")
_KEY_WORD = r"(?:正确|参考|标准|正確|參考)答案"
_EXPLANATION_WORD = r"(?:答案|试题|题目)?(?:解析|详解)"
FIELD = re.compile(
    rf"(?:\^\*\^)?(?:(?P<noise>(?:我的|你的|学生)答案[:：]|^[【\[]?(?:知识点|难度|难易程度|考点|分值|得分|题型|来源)[:：】\]]|^[\d.]+\s*分$)"
    rf"|(?P<explanation>[【\[](?:{_EXPLANATION_WORD}|分析|解答|点评|点睛)[】\]][:：]?|{_EXPLANATION_WORD}\s*[:：]"
    r"|^(?i:explanation|rationale|feedback|solution)\s*:)"
    rf"|(?P<answer>[【\[](?:{_KEY_WORD}|答案)[】\]][:：]?|(?:{_KEY_WORD}|(?<![的出])答案)\s*[:：]|^答\s*[:：]"
    rf"|{_KEY_WORD}(?=\s*[A-Ha-h]+$)|^(?:{_KEY_WORD}|答案)[是为]?[:：]?(?=\s*(?:[A-Ha-h,，、 ]*|[对错√×]|正确|错误)\W*$)"
    r"|(?:^|(?<=\s\s)|(?<=\t))(?i:(?:correct |right )?answers?|ans|key)\s*[:：]|\b(?:Answer|ANSWER):(?=\s*\S)"
    r"|^(?i:(?:the )?(?:correct |right )(?:answer|option|choice)(?: is\b\s*:?|\s*[:：])|correct\s*:"
    r"|(?:(?:correct |right )?answer|ans)\s*(?:[.=]|[-–—](?:\s|(?![\d.])))|ans(?=\s+\(?[A-H]\)?$))"
    r"|^(?i:(?:correct )?answer)$|^答案\s*(?:[=＝]|[-—]+(?![\d.]))))"
)


_IN_EVERY_FIELD = re.compile(r"[答分:：】\]]|(?i:ans|is\b)")


@lru_cache(maxsize=256)
def fields_in(text: str) -> tuple[re.Match[str], ...]:
    """Searching for `FIELD` is slow, and most lines plainly have none."""
    return (*FIELD.finditer(text),) if _IN_EVERY_FIELD.search(text) else ()


def is_first_label(text: str) -> bool:
    """For a line that starts with an option's label."""
    return text.lstrip("*(（")[0] in "AaＡ"


def section_name(heading: str) -> str:
    """What a heading among the answers has in common with the one over their questions."""
    return re.split(r"[、.(]|(?<=章)|(?<=部分)", unicodedata.normalize("NFKC", heading))[0].strip()


class Entry(NamedTuple):
    """A key that stands apart from its question."""

    number: int
    text: str
    span: tuple[int, int]
    """What to cut with it. The entries of a run such as `1-5 ABCDA` share one span."""
    shared: bool = False
    explains: bool = False
    """Whether it stands in a section of explanations alone."""


@dataclass
class Passage:
    lines: list[str]
    numbers: range | None
    """The questions that it serves. None for all until the next heading or passage."""
    span: tuple[int, int]


@dataclass
class Draft:
    """A question's lines, not yet taken apart."""

    first: Line
    last: Line
    number: int | None
    section: str
    passage: Passage | None
    marked: bool = True
    """Whether a number or a label says that it is a question."""
    heading: str = ""
    kind: str = ""
    """As its heading states it."""
    field_name: str = "body"
    texts: dict[str, list[str]] = field(default_factory=lambda: {"body": []})
    has_options: bool = False
    entries: list[Entry] = field(default_factory=list)
    style: str = ""
    """Of its number."""
    points: int = 0
    """The number of the last line of a list in its answer or explanation."""
    in_parts: bool = False
    """Whether a further part follows its options or its key, so that these are only a part's."""
    text_above: int = 0
    """How many characters stand above it that belong to no question."""
    doubts: list[str] = field(default_factory=list)
    other_cuts: list[Edit] = field(default_factory=list)

    def text(self, name: str) -> str:
        return "\n".join(self.texts.get(name, ())).strip()

    def is_whole(self) -> bool:
        return bool(
            self.has_options
            or self.entries
            or "answer" in self.texts
            or KEY_IN_STEM.search(self.text("body"))
        )

    def take(self, line: Line, text: str) -> None:
        self.last, done = line, 0
        if bracketed := _BRACKETED_KEY.search(text):
            self.texts.setdefault("answer", []).append(bracketed[1])
            text = text.replace(bracketed[0], "")
        for mark in fields_in(text):
            self.texts[self.field_name].append(text[done : mark.start()])
            self.field_name, done = str(mark.lastgroup), mark.end()
            self.texts.setdefault(self.field_name, [])
        self.texts[self.field_name].append(text[done:])

    def awaits_key(self) -> bool:
        """Whether `Answer:` has come after the options, with nothing after it yet."""
        return self.has_options and self.field_name == "answer" and not self.text("answer")

    def wants_more(self) -> bool:
        """Whether a line without any mark would be more of the same."""
        if self.field_name == "body":
            return not self.has_options
        if self.field_name == "answer":
            answer = self.text("answer")
            return not self.has_options and not typed_letters(answer) and not 0 < len(answer) < 6
        return self.field_name == "explanation"
