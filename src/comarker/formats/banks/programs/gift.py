"""Banks in Moodle's GIFT."""

import re
from collections.abc import Iterator, Sequence
from itertools import groupby

from comarker.errors import cause_of
from comarker.formats.banks.bank import NOT_A_QUESTION, BankFile, Part, Source, line_place
from comarker.formats.banks.fields import gaps
from comarker.formats.banks.plaintext import Line, cut, joined, numbered_lines
from comarker.formats.documents.pictures import with_pictures
from comarker.formats.splicing import Edit
from comarker.records import Question
from comarker.wording import Message

_CATEGORY = "$CATEGORY:"
# While a question is taken apart, each escaped character hides behind a Unicode noncharacter.
_HIDDEN = {sign: chr(0xFDD0 + n) for n, sign in enumerate("\\:#={}~n")}
_SHOWN = str.maketrans({hidden: sign.replace("n", "\n") for sign, hidden in _HIDDEN.items()})
_TEXT_FORMAT = re.compile(r"\A\s*\[(?:html|moodle|plain|markdown)]")
_BRACES = re.compile(r"\{([^{}]*)}")
_TRUTH = {"T": "true", "TRUE": "true", "F": "false", "FALSE": "false"}
_SIGN = re.compile(
    r"^\s*(?:::.*::|\$CATEGORY:)|(?<![\\^_])\{\s*(?:[=~#]|(?:T|F|TRUE|FALSE)\s*[}#])|\s\{\s*}\s*$", re.M
)


def fits(text: str) -> bool:
    """Code and LaTeX have braces too, so GIFT's signs must outnumber lettered options and keys."""
    return len(_SIGN.findall(text)) > len(re.findall(r"^\s*A[.)、．]|答案|^(?i:answer):", text, re.M))


def _blocks(text: str) -> Iterator[tuple[str, list[Line]]]:
    """Each with its category."""
    category = ""
    for (filled, heads), group in groupby(
        numbered_lines(text), lambda line: (bool(line.text), line.text.startswith(_CATEGORY))
    ):
        lines = [*group]
        if heads:
            category = lines[-1].text.removeprefix(_CATEGORY)
        elif filled:
            yield category, lines


def _shown(text: str) -> str:
    return _TEXT_FORMAT.sub("", text).translate(_SHOWN).strip()


def _answers(pieces: Sequence[str], default: float) -> list[gaps.Answer]:
    answers = (gaps.weighted(piece.partition("#")[0], default) for piece in pieces if piece.strip())
    return [gaps.Answer(_shown(text), weight) for text, weight in answers]


def _question(stem: str, inside: str) -> tuple[str, list[str], str]:
    """The kinds of question, in the order in which Moodle tries them."""
    if inside.startswith("#"):
        answers = _answers(inside[1:].partition("~")[0].split("="), 100)
        return stem, [], gaps.accepted([gaps.Answer(text.removesuffix(":0"), w) for text, w in answers])
    if "~" in inside:
        answers = _answers(inside.replace("=", "~=").split("~"), 0)
        if len(answers) < 2:
            raise ValueError(Message("it offers only one choice"))
        return stem, *gaps.choice(answers, single="=" in inside)
    if "=" in inside and "->" in inside:
        pairs = [piece.partition("->") for piece in inside.split("=") if piece.strip()]
        if not all(arrow for _, arrow, _ in pairs):
            raise ValueError(Message("a pair to match has no ->"))
        return gaps.matching(stem, [(_shown(left), _shown(right)) for left, _, right in pairs])
    truth = _TRUTH.get(inside.partition("#")[0].strip())
    return stem, [], truth or gaps.accepted(_answers(inside.split("="), 100))


def _parsed(text: str) -> tuple[str, list[str], str, str]:
    text = re.sub(r"\\([\\:#={}~n])", lambda found: _HIDDEN[found[1]], text)
    text = re.sub(r"\A::.*?::", "", text, flags=re.DOTALL).strip()
    if gaps.has_cloze(text):  # not GIFT, but often typed into it
        stem, options, key = gaps.cloze(text)
        return _shown(stem), options, _shown(key), ""
    around = _BRACES.split(text)
    if any("{" in piece or "}" in piece for piece in around):
        raise ValueError(
            Message("its braces do not pair up; a blank line ends a question, and a literal brace is \\{{")
        )
    if len(around) == 1:
        raise ValueError(NOT_A_QUESTION)
    insides, _, feedback = zip(*(inside.strip().partition("####") for inside in around[1::2]), strict=True)
    explanation = _shown(" ".join(feedback))
    if len(insides) == 1:
        stem = _shown(gaps.GAP.join(around[::2]) if around[2] else around[0])
        return *_question(stem, insides[0]), explanation
    keys = []
    for n, inside in enumerate(insides):
        gap, options, key = _question(gaps.GAP, inside)
        around[2 * n + 1] = f"{gap} {gaps.offered(options)}".strip()
        keys.append(" | ".join(option for k, option in enumerate(options) if chr(ord("A") + k) in key) or key)
    return _shown("".join(around)), [], "; ".join(keys), explanation


def read(source: Source, bank: BankFile) -> None:
    for category, block in _blocks(source.text):
        lines = [line for line in block if not line.text.startswith("//")]
        if not lines:
            continue
        place = line_place(source.path, lines[0].number)
        try:
            stem, options, key, explanation = _parsed("\n".join(line.text for line in lines))
        except ValueError as error:
            bank.report(place, cause_of(error))
            continue
        comments = [line for line in block if line.text.startswith("//")]
        id = re.search(r"\[id:((?:\\]|[^]])+)]", " ".join(line.text for line in comments))
        # A comment above a question may head a whole section, so only an exporter's own goes with it.
        first = next(
            line for line in block if line is lines[0] or re.search(r"// question: |\[(id|tag):", line.text)
        )
        stem, *options = (with_pictures(text, source.find_picture) for text in (stem, *options))
        span = cut(source.text, first, block[-1])
        edit = span if first is block[0] else Edit(span.start, block[-1].end)
        name = id[1].replace("\\]", "]") if id else ""
        bank.add(Question(name, stem, tuple(options), key, explanation, place), edit, category)


def write(parts: Sequence[Part]) -> bytes:
    def edits(part: Part) -> Iterator[Edit]:
        # Otherwise these questions would fall into the last category of the bank before.
        follows = part is not parts[0] and any(_CATEGORY in other.source.text for other in parts)
        if follows and _CATEGORY not in part.source.text[: next((a.start for a in part.bank.anchors), None)]:
            yield Edit(0, 0, f"{_CATEGORY} {part.source.path.stem}\n\n")
        yield from part.gone()

    return joined(parts, edits)
