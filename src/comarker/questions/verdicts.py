"""From a comparison and its probability to a verdict, with a reason that shows the difference."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

from comarker.questions.differences import FRAME, Comparison, is_typo, weight
from comarker.questions.forms import NONE_OF_THEM, Form
from comarker.questions.normalising import shown

Verdict = Literal["duplicate", "conflict", "variant", "unsure"]

# Set on the odd-numbered half of the exam pairs; see docs/benchmarks.md.
SAME, DOUBT, NEAR_CERTAIN = 0.5, 0.35, 0.85
TEMPLATE, OTHERWISE_ALIKE = 0.7, 0.8
"""Stems this alike are one template, and in ones this alike a small change is meant."""
EDITS_SHOWN, SHOWN_CHARACTERS = 3, 40

_RELATIVE = re.compile(r"\b(?:\w+est|most|least)\b|最", re.IGNORECASE)
_SYMMETRIC = frozenset("and or is 和 与 或 及 是 + * =".split())
_BRACKETED_SUM = re.compile(r"\([^()]+ [-+] [^()]+\)")


@dataclass(frozen=True)
class Judgement:
    verdict: Verdict | None
    """None for two questions that have nothing to do with each other."""
    probability: float
    reason: str = ""
    certain: bool = False
    """Whether one may be removed without a person's decision."""

    @property
    def same(self) -> bool:
        return self.verdict in ("duplicate", "conflict")


def judge(pair: Comparison, probability: float, tells_variants: bool = True) -> Judgement:
    a, b = pair.a.form, pair.b.form
    if not tells_variants:
        if probability < SAME:
            return Judgement(None, probability)
        return Judgement("conflict" if pair.keys == "clash" else "duplicate", probability, _reason(pair))
    likeness = pair.features["stem_likeness"]
    if probability < DOUBT and likeness < TEMPLATE:
        return Judgement(None, probability)
    if change := next(_decisive_changes(pair), ""):
        return Judgement("variant", min(probability, 0.1), change)
    if a.stem == b.stem:
        if sorted(a.options) == sorted(b.options):
            probability = 1
        elif (pair.keys == "same" and a.key != {NONE_OF_THEM}) or _mutual_clash(a, b):
            probability = max(probability, NEAR_CERTAIN)
        elif pair.keys == "clash":  # the best of other options is another option
            probability = min(probability, 0.1) if _RELATIVE.search(a.text) else max(probability, DOUBT)
    if probability < DOUBT:
        return Judgement("variant", probability, _reason(pair))
    if absent := a.absent or b.absent:
        return Judgement(
            "unsure", min(probability, SAME), f"depends on a {absent} that is not here; {_reason(pair)}"
        )
    if probability < SAME:
        return Judgement("unsure", probability, _reason(pair))
    if pair.keys == "clash":
        return Judgement("conflict", probability, _reason(pair))
    return Judgement("duplicate", probability, _reason(pair), _is_certain(pair, probability))


def _mutual_clash(a: Form, b: Form) -> bool:
    return bool(a.key and b.key) and a.key <= set(b.options) and b.key <= set(a.options)


def _is_certain(pair: Comparison, probability: float) -> bool:
    a, b = pair.a, pair.b
    if a.form.stem == b.form.stem and sorted(a.form.options) == sorted(b.form.options):
        return pair.keys == "missing" or a.form.key == b.form.key or not a.key or pair.key_likeness == 1
    if (
        probability < NEAR_CERTAIN
        or not a.key
        or a.form.key != b.form.key
        or bool(a.options) != bool(b.options)
    ):
        return False
    if a.form.stem == b.form.stem:
        return True
    if a.is_claim or pair.features["negation"] or a.numbers != b.numbers or a.signs != b.signs:
        return False  # two different claims are often both true
    changed = [
        sum(weight(word) for word in side if word not in FRAME) > 0 for edit in pair.edits for side in edit
    ]
    if not any(changed) or all(
        len(old) == len(new) == 1 and is_typo(old[0], new[0]) for old, new in pair.edits
    ):
        return True
    # Words were added or moved but none was replaced, and the answer is too particular to agree by chance.
    return (
        not a.key[0].isdigit()
        and pair.features["least_lost"] < 0.35
        and pair.features["options_close"] >= 0.5
    )


def _decisive_changes(pair: Comparison) -> Iterator[str]:
    """Differences that make a new question, whatever the classifier thinks."""
    a, b = pair.a, pair.b
    if a.form.pictures != b.form.pictures:
        yield "picture differs"
    if a.form.stem == b.form.stem:
        return
    if all(pair.unshared_numbers):
        yield _edits(pair, only=[*pair.unshared_numbers[0], *pair.unshared_numbers[1]]) or _edits(pair)
    if pair.features["stem_likeness"] < OTHERWISE_ALIKE and len(pair.edits) > 2:
        return
    if pair.features["negation"] and pair.features["least_lost"] < 1:
        more, fewer = sorted((a.negations, b.negations), key=len, reverse=True)
        word = next((word for word in more if word not in fewer), more[0])
        yield f"{word.upper()} {'added' if more is b.negations else 'removed'}"
    if pair.opposites:
        yield " → ".join(pair.opposites)
    edited = [word for edit in pair.edits for side in edit for word in side]
    symbols = all(
        word[0].isdigit() or (len(word.rstrip("+#")) <= 1 and not "\u3400" <= word <= "\u9fff")
        for word in edited
    )
    if (
        symbols
        and set(edited) - {"(", ")", "a", "i", "s"}
        and pair.edits != [([], edited[:1])] * edited[0].isdigit()
    ):
        yield _edits(pair)
    if (
        len(_BRACKETED_SUM.findall(" ".join(a.words))) != len(_BRACKETED_SUM.findall(" ".join(b.words)))
        and symbols
    ):
        yield "brackets differ"
    if swapped := _swapped(a.stems, b.stems):
        yield f"{shown(a.words[swapped[0]])} ↔ {shown(a.words[swapped[1]])}"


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


def _edits(pair: Comparison, only: list[str] | None = None) -> str:
    def said(old: list[str], new: list[str]) -> str:
        before, after = _short(shown(old)), _short(shown(new))
        return f"{before} → {after}" if old and new else f"“{after}” added" if new else f"“{before}” removed"

    edits = [edit for edit in pair.edits if only is None or not set(only).isdisjoint(edit[0] + edit[1])]
    heaviest = sorted(edits, key=lambda edit: -max(map(weight, edit[0] + edit[1])))[:EDITS_SHOWN]
    return "; ".join(said(*edit) for edit in edits if edit in heaviest)


def _key(form: Form) -> str:
    return _short(" + ".join(sorted(map(shown, form.key))))


def _reason(pair: Comparison) -> str:
    a, b, parts = pair.a.form, pair.b.form, []
    if pair.keys in ("clash", "unrelated"):
        parts.append(f"key {_key(a)} → {_key(b)}")
    if a.stem != b.stem:
        parts.append(_edits(pair) or "word forms differ")
    if sorted(a.options) == sorted(b.options):
        parts += ["options reordered"] * (a.options != b.options)
    elif a.options and b.options:
        changed = max(len(set(a.options) - set(b.options)), len(set(b.options) - set(a.options)))
        parts.append(f"{changed} of {max(len(a.options), len(b.options))} options changed")
    else:
        parts.append("only one has options")
    if bool(a.key) != bool(b.key):
        parts.append("only one has a key")
    return "; ".join(parts) or "the same, apart from any numbering, markup or punctuation"
