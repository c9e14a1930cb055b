"""Whether one question says everything that another says, so that the other can go unasked.

Normalising drops whatever is usually noise, which is right for finding copies and wrong for removing them. Here it is
the other way round: the text counts as it was read, but for the differences below, which are known to be presentation.
"""

import html
import re
import unicodedata
from dataclasses import dataclass
from functools import cache

import opencc

from comarker.questions.markup import LATEX_SIGNS
from comarker.questions.normalising import LOWERED, RAISED
from comarker.records import Question
from comarker.text.characters import HAN, folded

BLANK = "▁"

# Characters
_TYPED_ALIKE = {code: code - 0xFEE0 for code in range(0xFF01, 0xFF5F)} | str.maketrans(
    {"。": ".", "−": "-", "\u3000": "  ", "\xa0": " "}
)
_QUOTATION_MARKS = str.maketrans("“”＂‘’＇", "\"\"\"'''")
_QUOTED = re.compile(r"""("[^"\n]*"|(?<![A-Za-z0-9')])'[^'\n]*'(?![A-Za-z0-9])|「[^「」]*」|`[^`]*`)""")
_OFF_THE_LINE = re.compile(rf"([{RAISED}]+)|([{LOWERED}]+)")
_ABOUT_CHARACTERS = re.compile("[字繁簡]|筆[畫劃順]|部首|偏旁")
_HAN = re.compile(f"[{HAN}]")

# HTML
_IS_HTML = re.compile(r"<(p|div|span)\b.*</(?:p|div|span)>", re.IGNORECASE | re.DOTALL)
_LAYOUT = re.compile(
    r"""</?(?:p|div|br)(?: (?:dir|align)="\w+"| style="text-align: ?\w+;?")* ?/?>""", re.IGNORECASE
)
_PLAIN_SPAN = re.compile(r"""<span(?: lang="[\w-]+")?>([^<]*)</span>""", re.IGNORECASE)
_ENTITY = re.compile(r"&#?\w+;")
_SCRIPT = re.compile(r"<su([pb])>([^<>]*)</su\1>")
_EMPHASIS = re.compile(r"<(b|strong|i|em)>([^<>]+)</\1>")
_EMPHASIS_KINDS = {"strong": "b", "em": "i"}

# LaTeX
_MATHEMATICS = re.compile(
    r"\$\$(.+?)\$\$|\$(?=\S)([^$]+)(?<=\S)\$(?![A-Za-z0-9])|\\\((.{1,500}?)\\\)|\\\[(.{1,500}?)\\\]",
    re.DOTALL,
)
_SIZING = re.compile(r"\\(?:left|right)(?=[(\[|)\]]|\\[{}])|\\displaystyle\b|\\[,;! ]")
_COMMAND = re.compile(r"\\([A-Za-z]+) ?")
_COMMANDS = LATEX_SIGNS | {
    "times": "×",
    "cdot": "·",
    "div": "÷",
    "circ": "∘",
    "dfrac": "\\frac",
    "tfrac": "\\frac",
}
_SHORT_SCRIPT = re.compile(r"(?<=[A-Za-z0-9)}])([\^_])([A-Za-z0-9])(?![A-Za-z0-9_]|\.\d)")

# Labels. Each is matched whole: "(5分)" is the question's points, but "(精确到5分)" is part of it.
_POINTS = r"(?:本小?题|满分|共)*\s*\d+(?:\.\d)?\s*(?:分|points?|pts?|marks?)"
_KIND = r"(?:单选|多选|单项选择|多项选择|选择|判断|填空|简答)题?"
_PAPER = (
    rf"(?:19|20)\d\d(?:\s*[年·•]\s*)?[{HAN}·•A-ZⅠⅡⅢ ]{{0,16}}(?:卷|真题|试题|高考|中考|联考|月考|期中|期末|[一二三]模)"
    r"|(?i:(?:19|20)\d\d (?:[a-z]+ ){0,3}(?:exam|paper|midterm))"
)
_TAG = rf"[【\[(]\s*(?:(?:{_POINTS}|{_KIND}|{_PAPER})[\s,]*){{1,3}}[】\])]"
_NUMBER = (
    rf"(?:\d{{1,3}}\s*[、.)]|\(\d{{1,3}}\))\s*(?=[A-Z][a-z]|[AI] [a-z]{{2}}|(?![和与及或到至的中式])[{HAN}]|{_TAG})"
    r"|(?i:q(?:uestion)?\s*\d{1,4}\s*[.:)]\s)|第\s*\d{1,4}\s*题[.:、]"
)
_OPENING = re.compile(rf"(?:{_TAG}\s*){{0,3}}(?:{_NUMBER})?\s*(?:{_TAG}\s*){{0,3}}")
_CLOSING = re.compile(rf"(?<=[.?)_])\s*{_TAG}$")
_OPTION_LABEL = re.compile(r"\(?([A-Ja-j])[.、)]\s*")

# Blanks, spaces and the ends of a sentence
_BLANK = re.compile(
    r"(?<![A-Za-z_])_{2,}(?![A-Za-z_])|(?<![A-Za-z0-9_=])(?<!= )\(\)|\([\s~]+\)"
    r"|~?\\u(?:nder)?line\{[\s~]+\}~?|(?<=\S) {4,}(?=\S)"
)
_INDENT = re.compile(r"\n([ \t]+)(?=[A-Za-z])")
_IDLE_SPACE = re.compile(
    rf"(?<=[{HAN}{BLANK}(\[{{,;:?、]) (?!\d{{3}})|(?<=[{HAN}{BLANK}]) | (?=[{HAN}{BLANK})\]}},;:?、]|\.(?!\w))"
    r"|(?<=[\w)}]) (?=[-+*/=<>] )|(?<= [-+*/=<>]) (?=[\w(\\])|(?<=[×÷·≤≥≠]) | (?=[×÷·≤≥≠])"
)
_ASKING = r"(?i:what|which|who|whom|whose|when|where|why|how)\b"
_OPENS_A_SENTENCE = re.compile(rf"{_ASKING}|(?:The|In|If|An?) (?=[a-z]{{2}})")
_PLAINLY_A_QUESTION = re.compile(
    rf"(?:^|[.,] ?){_ASKING}[^.:]*$|(?:哪|什么|多少|几|吗|何|怎|谁)[^.:]*$|[是为有{BLANK}]$"
)

_NAMES_A_LETTER = re.compile(
    r"(?<![A-Za-z])[A-Ha-h]\)?\s*(?:and|or|[,&和与及或、])\s*\(?[A-Ha-h](?![A-Za-z])"
)
_NAMES_A_PLACE = re.compile(
    r"(?i)\b(?:above|below|former|latter|previous|preceding)\b|(?<![^非除与和及,])以[上下]|[上前]述|[前后][两二三者]"
)


@dataclass(frozen=True)
class Wording:
    """A question without its presentation."""

    stem: str
    options: tuple[str, ...]
    """Sorted, unless their order means something."""
    key: tuple[str, ...]
    emphasis: tuple[tuple[str, str, int], ...]
    """Each part that is bold or italic: which of the two, its words, and how often they have come before."""
    explanation: str
    subject: str

    @classmethod
    def of(cls, question: Question) -> "Wording":
        traditional = _is_traditional(" ".join([question.stem, *question.options, question.answer]))
        stem, *options, answer, explanation = (
            _characters(_without_markup(text), traditional)
            for text in (question.stem, *question.options, question.answer, question.explanation)
        )
        emphasis = tuple(
            (_EMPHASIS_KINDS.get(found[1], found[1]), found[2], text.count(found[2], 0, found.start()))
            for text in (stem, *sorted(options))
            for found in _EMPHASIS.finditer(text)
        )
        offered = [_spaced(option).removesuffix(".") for option in _unlabelled(options)]
        if len(set(offered)) < len(set(question.options)):  # the question is about what was taken out
            offered = list(question.options)
        places = [ord(letter) - ord("A") for letter in question.answer]
        if all(0 <= place < len(offered) for place in places):
            key = [offered[place] for place in places]
            key = sorted(key) if places == sorted(places) else ["in order", *key]  # not translated
        else:
            key = [_spaced(answer)]
        return cls(
            _bare_stem(stem),
            _in_any_order(offered),
            tuple(key),
            emphasis,
            _spaced(explanation),
            question.subject,
        )

    @property
    def extras(self) -> tuple[object, ...]:
        """What a copy may lack and still be a copy."""
        return self.key, self.explanation, self.subject, self.emphasis

    def covers(self, other: "Wording") -> bool:
        """Whether nothing is lost with the other."""
        return (self.stem, self.options) == (other.stem, other.options) and all(
            mine == theirs or not theirs for mine, theirs in zip(self.extras, other.extras, strict=True)
        )


@cache
def _converter(name: str) -> opencc.OpenCC:
    return opencc.OpenCC(name)


def _is_traditional(text: str) -> bool:
    """Whether it is just what simplified text becomes. 發 and 髮 are both 发, so simplifying alone could lose a word."""
    if not _HAN.search(text) or _ABOUT_CHARACTERS.search(text):
        return False
    simplified = _converter("t2s").convert(text)
    return simplified != text and any(
        _converter(name).convert(simplified) == text for name in ("s2t", "s2tw")
    )


def _mathematics(found: re.Match[str]) -> str:
    formula = _SIZING.sub("", found[found.lastindex or 0])
    return _COMMAND.sub(lambda command: _COMMANDS.get(command[1], command[0]), formula)


def _script(found: re.Match[str]) -> str:
    return f"{'^' if found[1] else '_'}{{{unicodedata.normalize('NFKC', found[0])}}}"


def _without_markup(text: str) -> str:
    """Tags are layout only in a text that they enclose: "What does <p> do?" is about one."""
    text = unicodedata.normalize("NFC", folded(text)).replace("\r\n", "\n").strip()
    if _IS_HTML.fullmatch(text):
        text = _LAYOUT.sub("\n", _PLAIN_SPAN.sub(r"\1", text))
        text = _ENTITY.sub(lambda entity: html.unescape(entity[0]), text).strip() or text
    text = _SCRIPT.sub(lambda found: f"{'^' if found[1] == 'p' else '_'}{{{found[2]}}}", text)
    text = _OFF_THE_LINE.sub(_script, _MATHEMATICS.sub(_mathematics, text))
    return _SHORT_SCRIPT.sub(r"\1{\2}", text)


def _characters(text: str, traditional: bool) -> str:
    """What is quoted may be asked about, so it stays as it is, here and in `_spaced`."""
    parts = _QUOTED.split(text.translate(_QUOTATION_MARKS))
    parts[::2] = (
        (_converter("t2s").convert(part) if traditional else part).translate(_TYPED_ALIKE)
        for part in parts[::2]
    )
    return "".join(parts)


def _spaced(text: str) -> str:
    """One blank however it was drawn, and only the spaces that part words or indent code."""
    parts = _QUOTED.split(_EMPHASIS.sub(r"\2", text))
    for place in range(0, len(parts), 2):
        part = _INDENT.sub(
            lambda indent: f" ⇥{len(indent[1].expandtabs(4))} ", _BLANK.sub(BLANK, parts[place])
        )
        parts[place] = _IDLE_SPACE.sub("", re.sub(r"\s+", " ", part))
    return "".join(parts).strip()


def _bare_stem(text: str) -> str:
    opening = _OPENING.match(text)
    stem = _CLOSING.sub("", text[opening.end() if opening else 0 :])
    stem = _spaced(stem or text).removesuffix(".")
    if stem.count(BLANK) == 1 and stem.rstrip("?").endswith(BLANK):  # only room for the answer
        stem = stem.rstrip("?").removesuffix(BLANK).removesuffix(".")
    # "You are ready?" is not "You are ready."
    if stem.endswith("?") and _PLAINLY_A_QUESTION.search(stem[-200:-1]):
        stem = stem[:-1]
    stem = stem.removesuffix(":")
    return stem[:1].lower() + stem[1:] if _OPENS_A_SENTENCE.match(stem) else stem


def _unlabelled(options: list[str]) -> list[str]:
    labels = [
        label
        for place, label in enumerate(map(_OPTION_LABEL.match, options))
        if label and ord(label[1].upper()) - ord("A") == place
    ]
    return [label.string[label.end() :] for label in labels] if len(labels) == len(options) > 1 else options


def _in_any_order(options: list[str]) -> tuple[str, ...]:
    """ "A and B" fixes the order. A closing "all of the above" fixes only its own place."""
    if any(map(_NAMES_A_LETTER.search, options)) or any(map(_NAMES_A_PLACE.search, options[:-1])):
        return tuple(options)
    if options and (place := _NAMES_A_PLACE.search(options[-1])):
        return (
            (*sorted(options[:-1]), options[-1])
            if place[0].lower() in ("above", "以上", "上述")
            else (*options,)
        )
    return tuple(sorted(options))
