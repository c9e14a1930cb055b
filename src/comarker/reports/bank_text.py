"""A question's text as a page shows it: words, formulas and pictures, with what another text lacks highlighted."""

import re
from functools import cache, lru_cache
from itertools import groupby
from typing import Literal, NamedTuple

from markupsafe import Markup
from math_core import LatexError, LatexToMathML
from rapidfuzz.distance import Indel

from comarker.questions.markup import without_html, without_latex
from comarker.questions.normalising import PICTURE
from comarker.text.characters import HAN

MAX_FORMULA_CHARACTERS, MAX_FORMULA_PARTS = 1000, 100
"""A larger formula is shown as text. The converter recurses, and a few hundred levels overflow a thread's stack."""

_GROUP = r"\{(?:[^{}]|\{(?:[^{}]|\{[^{}]*+\})*+\})*+\}"
_OBJECT = re.compile(
    rf"(?P<picture>{PICTURE.pattern})"
    r"|\$\$(.{1,2000}?)\$\$|(?<!\\)\$(?=\S)([^$]{1,2000})(?<=[^\s\\])\$(?![A-Za-z0-9])|\\\((.{1,2000}?)\\\)|\\\[(.{1,2000}?)\\\]"
    # Word's equations come with no dollar signs.
    rf"|(\\(?:[dt]?frac{_GROUP}|sqrt(?:\[\w*\])?|overline|vec){_GROUP}|(?:[A-Za-z0-9)\]]|{_GROUP})(?:[\^_]{_GROUP}){{1,2}})",
    re.DOTALL,
)
_LATEX_TEXT = re.compile(r"\\(?:text[a-z]{2,}|emph\b|u(?:nder)?line\b)")
_TEXT_SIGNS = {
    "less": "<",
    "greater": ">",
    "bar": "|",
    "quotesingle": "'",
    "asciitilde": "~",
    "backslash": "\\",
}
_TEXT_SIGN = re.compile(rf"\\text({'|'.join(_TEXT_SIGNS)})(?:\{{\}}| (?=\S))?")
"""Converters from Word leave these inside formulas, where LaTeX has no such commands."""
_UNESCAPED = re.compile(r"(?<!\\)(?=%)|(?:(?<=\\left)|(?<=\\right)) *+(?=[{}])")
"""Where a backslash is lacking. In a question, % is a percentage and not the start of a comment."""
_DEFINES = re.compile(r"\\(?:[a-z]*(?:def|command|environment)|let)(?![A-Za-z])")
"""A macro could nest without limit."""
_PLAIN_NUMBER = re.compile(r"\s*\d+(?:\.\d+)?\s*")

_UNDER = {"<u>": "\ue000", "</u>": "\ue001", "<dot>": "\ue002", "</dot>": "\ue003"}
_HELD = re.compile("\ue004(\\d+)\ue005")
"""These stand for the tags, the formulas and the pictures while the other markup is taken out."""
_UNIT = re.compile(rf"{_HELD.pattern}|[^\W{HAN}]+|\s+|.")

Kind = Literal["words", "formula", "picture"]


class Run(NamedTuple):
    text: str
    """Words, a formula's MathML, or a picture's mark."""
    differs: bool
    """Whether the other text lacks it."""
    under: str = ""
    """What is drawn under it: `line`, `dots` or nothing."""
    kind: Kind = "words"


@cache
def _converter() -> LatexToMathML:
    return LatexToMathML(fancy_error=False, allow_unreliable_rendering=True, max_expansions=MAX_FORMULA_PARTS)


def mathml(latex: str) -> Markup | None:
    """None for what cannot be drawn faithfully. The converter escapes all text, and knows no links."""
    latex = _UNESCAPED.sub(r"\\", _TEXT_SIGN.sub(lambda sign: _TEXT_SIGNS[sign[1]], latex))
    if len(latex) > MAX_FORMULA_CHARACTERS or sum(map(latex.count, "\\{^_")) > MAX_FORMULA_PARTS:
        return None
    if _DEFINES.search(latex):
        return None
    try:
        drawn = _converter().convert_with_local_state(latex, displaystyle=False)
    except LatexError:
        return None
    if re.search('<menclose notation="(?!box")', drawn):  # Chromium would leave the stroke out
        return None
    return Markup(re.sub(r'(<\w+[^<>]*?) style="[^"]*"', r"\1", drawn))  # the app allows no inline style


def _without_commands(text: str) -> str:
    text = re.sub(r"\\u(?:nder)?line\{([^{}]*)\}", rf"{_UNDER['<u>']}\1{_UNDER['</u>']}", text)
    text = re.sub(r"``([^`']*)''", r"“\1”", text)
    return without_latex(f"{text}\\(") if "\\" in text else text.replace("~", " ")


@lru_cache(256)
def _units(text: str) -> list[tuple[str, str, Kind]]:
    """The words, signs, formulas and pictures, each with what is drawn under it."""
    held: list[tuple[str, Kind]] = []

    def hold(found: re.Match[str]) -> str:
        source = found[found.lastindex or 0]
        if found["picture"]:
            held.append((source, "picture"))
        elif _PLAIN_NUMBER.fullmatch(source):
            held.append((source.strip(), "words"))
        elif drawn := mathml(source):
            held.append((drawn, "formula"))
        else:
            held.append((source, "words"))
        return f"\ue004{len(held) - 1}\ue005"

    text = re.sub("[\ue000-\ue005]", "\ufffd", text)
    for tag, sign in _UNDER.items():
        text = text.replace(tag, sign)
    text = _OBJECT.sub(hold, without_html(text))
    # Only in LaTeX. Elsewhere a backslash or a dollar sign is itself, as in code and prices.
    if _LATEX_TEXT.search(text) or any(kind != "picture" for _, kind in held):
        text = _without_commands(text)
    units, under = list[tuple[str, str, Kind]](), ""
    for unit in _UNIT.finditer(text.strip()):
        if unit[0] in _UNDER.values():
            under = {_UNDER["<u>"]: "line", _UNDER["<dot>"]: "dots"}.get(unit[0], "")
        else:
            shown, kind = held[int(unit[1])] if unit[1] else (unit[0], "words")
            units.append((shown, under, kind))
    return units


def highlighted(text: str, other: str) -> list[Run]:
    units, runs = _units(text), []
    for step in Indel.opcodes(units, _units(other)):
        for (under, kind), run in groupby(units[step.src_start : step.src_end], lambda unit: unit[1:]):
            parts = [part for part, *_ in run]
            for part in ["".join(parts)] if kind == "words" else parts:
                runs.append(Run(part, step.tag != "equal" and not part.isspace(), under, kind))
    return runs
