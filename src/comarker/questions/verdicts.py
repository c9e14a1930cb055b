"""From a comparison and its probability to a verdict, with a reason that shows the difference."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from rapidfuzz.distance import Prefix

from comarker.questions.differences import FRAME, Comparison, Reading, is_typo, weight
from comarker.questions.normalised import FALSE, NONE_OF_THEM, TRUE, Normalised
from comarker.questions.normalising import shown
from comarker.records.pairs import MAY_BE_SAME, Verdict
from comarker.text.characters import HAN
from comarker.wording import Message, joined

# Set on the odd-numbered half of the exam pairs; see docs/benchmarks/questions.md.
SAME, DOUBT, NEAR_CERTAIN, SYNONYM = 0.45, 0.38, 0.85, 0.95
TEMPLATE, OTHERWISE_ALIKE = 0.7, 0.8
"""Stems this alike are one template, and in ones this alike a small change is meant."""
SHORT_KEY, PREAMBLE = 40, 20
EDITS_SHOWN, SHOWN_CHARACTERS = 3, 40

SAME_TEXT = Message("the same, apart from any numbering, markup or punctuation")

_IDLE = frozenset(
    """which what of following these called known as 的 是 为 下列 以下 下面 下述 哪 哪个 哪项 哪种 哪一 一项 一个 一种 一组 项 个 种 一
    什么 所谓 属于 称为 叫做 中 在 时 则 那么 请问 问 选项 说法 叙述 描述 表述 关于 有关 指 多少 几 若 已知""".split()
)
"""Words whose coming or going cannot change an answer."""
_GRAMMATICAL = frozenset("a an the is are was were be do does did this that those it there 了".split())
"""Nor can these, except in a test of grammar, where the key would change with them."""
_RELATIVE = re.compile(r"\b(?:\w+est|most|least)\b|最", re.IGNORECASE)
_SYMMETRIC = frozenset("and or is 和 与 或 及 是 + * =".split())
_SYMBOL = re.compile(rf"[\d.]+|[^{HAN}](?:\+\+|#)?|[A-Z][A-Za-z]")
_BRACKETED_SUM = re.compile(r"\([^()]+ [-+] [^()]+\)")


@dataclass(frozen=True)
class Judgement:
    verdict: Verdict | None
    """None for two questions that have nothing to do with each other."""
    probability: float
    reason: str = ""
    disagree: bool = False
    """Of an overlap: whether the keys say different things about the fact."""

    @property
    def may_be_same(self) -> bool:
        return self.verdict in MAY_BE_SAME

    @property
    def same(self) -> bool:
        return self.verdict in ("duplicate", "conflict")


def plainly_unrelated(pair: Comparison) -> bool:
    """True of most candidates, and quick to see: other words, with other figures or another short answer."""
    if pair.stem_likeness >= TEMPLATE:
        return False
    a, b = pair.a, pair.b
    short_keys = 0 < min(len(a.key), len(b.key)) < SHORT_KEY and a.is_claim == b.is_claim
    return all(pair.unshared_numbers) or (short_keys and pair.key_likeness < 0.5 and pair.stem_likeness < 0.6)


def judge(pair: Comparison, probability: float, tells_variants: bool = True) -> Judgement:
    a, b = pair.a.question, pair.b.question
    if not tells_variants:
        if probability < 0.5:
            return Judgement(None, probability)
        return Judgement("conflict" if pair.keys == "clash" else "duplicate", probability, _reason(pair))
    likeness = pair.stem_likeness
    if probability < DOUBT and likeness < TEMPLATE:
        return Judgement(None, probability)
    if change := next(_decisive_changes(pair, probability), ""):
        return Judgement("variant", min(probability, 0.1), change)
    if _same_wording(pair):
        if sorted(a.options) == sorted(b.options):
            probability = 1 if a.stem == b.stem else max(probability, NEAR_CERTAIN)
        elif (pair.keys == "same" and a.key != {NONE_OF_THEM}) or _mutual_clash(a, b):
            probability = max(probability, NEAR_CERTAIN)
        elif pair.keys == "clash":  # the best of other options is another option
            relative = _RELATIVE.search(a.text) or _other_options(pair)
            probability = min(probability, 0.1) if relative else max(probability, DOUBT)
    elif pair.keys == "clash" and pair.features["most_heaviest"] > 0.1:
        probability = min(probability, DOUBT)  # the added words may be why the key differs
    if _other_options(pair) and pair.keys != "same":
        probability = min(probability, 0.3)
    if probability < DOUBT:
        return Judgement("variant", probability, _reason(pair))
    if absent := a.absent or b.absent:
        return Judgement(
            "unsure",
            min(probability, SAME),
            Message(
                "depends on a {absent} that is not here; {reason}",
                absent=Message.term(absent),
                reason=_reason(pair),
            ),
        )
    if a.stem == b.stem and a.details != b.details and (pair.keys != "same" or pair.a.is_claim):
        return Judgement("unsure", min(probability, SAME), _reason(pair))
    if probability < SAME:
        return Judgement("unsure", probability, _reason(pair))
    if pair.keys == "clash":
        return Judgement("conflict", probability, _reason(pair))
    return Judgement("duplicate", probability, _reason(pair))


def _same_wording(pair: Comparison) -> bool:
    """But for typos and idle words."""
    edits = [old + new for old, new in pair.edits if not (len(old) == len(new) == 1 and is_typo(*old, *new))]
    if pair.keys == "same" and not pair.a.is_claim:
        return all((_IDLE | _GRAMMATICAL).issuperset(edit) for edit in edits)
    edited = {word for old, new in pair.edits for word in old + new}
    return all(map(_IDLE.issuperset, edits)) and set(pair.a.words) ^ set(pair.b.words) <= edited


def _other_options(pair: Comparison) -> bool:
    return bool(pair.a.options and pair.b.options) and pair.options_likeness[1] < 0.15


def _mutual_clash(a: Normalised, b: Normalised) -> bool:
    return bool(a.key and b.key) and a.key <= set(b.options) and b.key <= set(a.options)


def _shared_opening(a: Reading, b: Reading) -> int:
    return Prefix.similarity(a.stems, b.stems)


def _decisive_changes(pair: Comparison, probability: float) -> Iterator[str]:
    """Differences that make a new question, even where the rest is alike."""
    a, b = pair.a, pair.b
    if a.question.pictures != b.question.pictures:
        yield Message("picture differs")
    for part, (old, new) in enumerate(zip(a.question.underlined, b.question.underlined, strict=True)):
        if old and new and old != new and (part == 0 or a.options == b.options):
            yield Message("underlined {old} → {new}", old=_short(", ".join(old)), new=_short(", ".join(new)))
    if a.question.stem == b.question.stem:
        if a.question.blanks - b.question.blanks and b.question.blanks - a.question.blanks:
            yield Message("the blank is in another place")
        return
    if all(pair.unshared_numbers):
        yield _edits(pair, only=[*pair.unshared_numbers[0], *pair.unshared_numbers[1]]) or _edits(pair)
    replaced = [
        edit
        for edit in pair.edits
        if all(set(side) - FRAME for side in edit) and not is_typo(*map("".join, edit))
    ]
    alone = sum(not FRAME.issuperset(old + new) for old, new in pair.edits) == 1
    vouched_for = (pair.keys == "same" and not a.is_claim) or probability > SYNONYM
    if replaced and (pair.keys == "clash" or (alone and not vouched_for)):
        yield _reason(pair)  # a key term has changed, and no key shows that it is a synonym
    if pair.features["least_lost"] > 1 and (
        (a.is_claim and b.is_claim) or a.judges_claims or _shared_opening(a, b) >= PREAMBLE
    ):
        yield _reason(pair)  # all that they share is a preamble, or a key that would suit any claim
    if (([], ["-"]) in pair.edits or (["-"], []) in pair.edits) and a.numbers == b.numbers != []:
        yield _edits(pair, only=["-"])
    if pair.features["negation"] and pair.features["least_lost"] < 1:
        more, fewer = sorted((a.negations, b.negations), key=len, reverse=True)
        word = next((word for word in more if word not in fewer), more[0])
        yield _added(word.upper(), more is b.negations)
    if pair.opposites:
        yield " → ".join(pair.opposites)
    if pair.stem_likeness < OTHERWISE_ALIKE and len(pair.edits) > 2:
        return
    if swapped := _swapped(a.stems, b.stems):
        yield f"{shown(a.words[swapped[0]])} ↔ {shown(a.words[swapped[1]])}"
    edited = [word for edit in pair.edits for side in edit for word in side]
    if all(map(_SYMBOL.fullmatch, edited)):
        aside = (
            len(pair.edits) == 1
            and not all(pair.edits[0])
            and (edited[0] + edited[-1] == "()" or "".join(edited).isdigit())
        )
        if set(edited) - {"(", ")", "a", "i", "s"} and not aside:
            yield _edits(pair)
        if (
            len({len(_BRACKETED_SUM.findall(" ".join(side.words))) for side in (a, b)}) > 1
            and len(edited) == 2
        ):
            yield Message("brackets differ")


def _swapped(a: list[str], b: list[str]) -> tuple[slice, slice] | None:
    """Where two terms have changed places, as in "Celsius to Fahrenheit"."""
    places = [place for place, (x, y) in enumerate(zip(a, b, strict=False)) if x != y]
    if len(a) != len(b) or not places or sorted(a) != sorted(b):
        return None
    start, end = places[0], places[-1] + 1
    for first, last in ((i, j) for i in (1, 2, 3) for j in (1, 2, 3) if i + j < end - start):
        x, middle, y = a[start : start + first], a[start + first : end - last], a[end - last : end]
        if y + middle + x == b[start:end] and not _SYMMETRIC.issuperset(middle):
            return slice(start, start + first), slice(end - last, end)
    return None


def _short(text: str) -> str:
    return text if len(text) <= SHOWN_CHARACTERS else f"{text[:SHOWN_CHARACTERS]}…"


def _added(text: str, added: bool) -> str:
    return Message("{text} added", text=text) if added else Message("{text} removed", text=text)


def changed(old: str, new: str) -> str:
    before, after = _short(old), _short(new)
    return f"{before} → {after}" if old and new else _added(f"“{after or before}”", bool(new))


def _edits(pair: Comparison, only: list[str] | None = None) -> str:
    edits = [edit for edit in pair.edits if only is None or not set(only).isdisjoint(edit[0] + edit[1])]
    heaviest = sorted(edits, key=lambda edit: -max(map(weight, edit[0] + edit[1])))[:EDITS_SHOWN]
    return joined((changed(*map(shown, edit)) for edit in edits if edit in heaviest), "; ")


def _key(question: Normalised) -> str:
    if question.key in ({TRUE}, {FALSE}):
        return Message("true") if question.key == {TRUE} else Message("false")
    if question.key == {NONE_OF_THEM}:
        return Message("none of these")
    return _short(" + ".join(sorted(map(shown, question.key))))


def _reason(pair: Comparison) -> str:
    a, b = pair.a.question, pair.b.question
    parts: list[str] = []
    if pair.keys in ("clash", "unrelated"):
        parts.append(Message("key {old} → {new}", old=_key(a), new=_key(b)))
    if a.stem != b.stem:
        parts.append(_edits(pair) or Message("word forms differ"))
    if sorted(a.options) == sorted(b.options):
        parts += [Message("options reordered")] * (a.options != b.options)
    elif a.options and b.options:
        replaced = max(len(set(a.options) - set(b.options)), len(set(b.options) - set(a.options)))
        parts.append(
            Message(
                "{changed} of {total} options changed",
                changed=replaced,
                total=max(len(a.options), len(b.options)),
            )
        )
    else:
        parts.append(Message("only one has options"))
    if bool(a.key) != bool(b.key):
        parts.append(Message("only one has a key"))
    return joined(parts, "; ") or SAME_TEXT
