"""Which changes of wording cannot alter a question, and which always do. No probability overrules these."""

import re
from collections.abc import Iterator

from rapidfuzz.distance import Hamming, Prefix

from comarker.questions.differences import FRAME, GENERIC, Comparison, Edit, Reading, is_typo
from comarker.questions.normalising import shown
from comarker.questions.reasons import added, edits_shown, forms_shown, reason, shortened
from comarker.text.characters import HAN
from comarker.wording import Message

OTHERWISE_ALIKE = 0.8
"""In stems this alike, a small change is meant."""
PREAMBLE = 20

_IDLE = frozenset(
    """which what of following these called known as 的 是 为 下列 以下 下面 下述 哪 哪个 哪项 哪种 哪一 一项 一个 一种 一组 项 个 种 一
    什么 所谓 属于 称为 叫做 中 在 时 则 那么 请问 问 选项 说法 叙述 描述 表述 关于 有关 指 多少 几 若 已知""".split()
)
"""Words whose coming or going cannot change an answer."""
_GRAMMATICAL = frozenset("a an the is are was were be do does did this that those it there 了".split())
"""Nor can these, except in a test of grammar, where the key would change with them."""
_SYMMETRIC = frozenset("and or is 和 与 或 及 是 + * =".split())
_SYMBOL = re.compile(rf"[\d.]+|[^{HAN}](?:\+\+|#)?|[A-Z][A-Za-z]")
_HYPHEN = re.compile(r"(?<=[a-z]{3})-(?=\w)|(?<=[a-z]{3}) - (?=[a-z]{3})|(?<=\d)-(?=[a-z]{4})")
_BRACKETED_SUM = re.compile(r"\([^()]+ [-+] [^()]+\)")
_MODIFIERS = frozenset("特别 非常 很 较 比较 稍 太 最 更 仅 只 都 也 还 已 再".split())


def same_wording(pair: Comparison) -> bool:
    """But for typos and idle words."""
    edits = [old + new for old, new in pair.edits if not (len(old) == len(new) == 1 and is_typo(*old, *new))]
    if pair.same_answer:
        return all((_IDLE | _GRAMMATICAL).issuperset(edit) for edit in edits)
    edited = {word for old, new in pair.edits for word in old + new}
    return all(map(_IDLE.issuperset, edits)) and set(pair.a.words) ^ set(pair.b.words) <= edited


def _terms(reading: Reading) -> list[str]:
    """Chinese ones by the character, as two wordings are cut into words unevenly."""
    telling = (word for word in reading.words if word not in FRAME)
    return [term for word in telling for term in (word if word >= "\u3400" else [word])]


def same_terms(pair: Comparison) -> bool:
    """Whether only the order of their terms and the words between them differ, in stems that ask something."""
    a, b = _terms(pair.a), _terms(pair.b)
    same_formulas = [*filter(_SYMBOL.fullmatch, a)] == [*filter(_SYMBOL.fullmatch, b)]
    return sorted(a) == sorted(b) and same_formulas and pair.a.total > GENERIC


def lacks_a_picture(pair: Comparison) -> bool:
    """Whether one has all the other's pictures, and more. A small one may stand for a character."""
    a, b = (set(side.question.pictures) for side in (pair.a, pair.b))
    return a < b or b < a


def _shows_answer(teller: Reading, asker: Reading) -> bool:
    """Whether one's stem has words that the other asks for."""
    told, own = (f" {' '.join(side.question.stem)} " for side in (teller, asker))
    answers = (f" {' '.join(part)} " for part in asker.question.key - teller.question.key)
    return bool(asker.answer and teller.answer) and any(
        told.count(part) > own.count(part) for part in answers
    )


def _fill_each_other(pair: Comparison) -> bool:
    """Whether each has words that the other lacks, and their blanks have no neighbour in common."""
    a, b = (
        {(side, q.stem[place + side : place + side + 1]) for place in q.blanks for side in (-1, 0)}
        for q in (pair.a.question, pair.b.question)
    )
    edits = _telling_edits(pair)
    gone, come = ({word for edit in edits if not edit[1 - side] for word in edit[side]} for side in (0, 1))
    return not (pair.same_answer or a & b) and bool(gone - come and come - gone)


def _is_another_word(old: str, new: str, pair: Comparison) -> bool:
    """Of two forms with one stem. Capitals count, as in AaBb and AABb, and so may an ending, as in walked."""
    if old.lower() == new.lower():
        return True
    return pair.answers_clash or (not pair.same_answer and old.removesuffix("s") != new.removesuffix("s"))


def _telling_edits(pair: Comparison) -> list[Edit]:
    return [
        (old, new)
        for old, new in pair.edits
        if any(word not in FRAME or word in _MODIFIERS for word in old + new)
        and not is_typo("".join(old), "".join(new))
    ]


def _replacements(pair: Comparison) -> list[Edit]:
    return [edit for edit in _telling_edits(pair) if all(set(side) - FRAME for side in edit)]


def lone_replacement(pair: Comparison) -> Edit | None:
    """A key term that has become another, where nothing else of weight has changed."""
    replaced = _replacements(pair)
    return replaced[0] if replaced and len(_telling_edits(pair)) == 1 else None


def _differ_in_minus_signs(a: Reading, b: Reading) -> bool:
    """As against hyphens, such as those of base-5 and grown - ups."""
    old, new = (_HYPHEN.sub(" ", side.question.text).count("-") for side in (a, b))
    return old != new


def only_a_figure_vouches(pair: Comparison) -> bool:
    """Whether a term is replaced, and the key that they share is a figure. Many different facts have one figure."""
    return pair.a.answer[:1].isdigit() and bool(_replacements(pair))


def _shared_opening(a: Reading, b: Reading) -> int:
    return Prefix.similarity(a.stems, b.stems)


def decisive_changes(pair: Comparison, synonymous: bool) -> Iterator[str]:
    """Differences that make a new question, even where the rest is alike.

    `synonymous` is whether the matcher is all but sure that the two are one question.
    """
    a, b = pair.a, pair.b
    if a.question.pictures != b.question.pictures and not lacks_a_picture(pair):
        yield Message("picture differs")
    for part, (old, new) in enumerate(zip(a.question.underlined, b.question.underlined, strict=True)):
        if old and new and old != new and (part == 0 or a.options == b.options):
            yield Message(
                "underlined {old} → {new}", old=shortened(", ".join(old)), new=shortened(", ".join(new))
            )
    if a.is_statement != b.is_statement:
        other = b if a.is_statement else a
        gaps = other.question.blanks - {len(other.question.stem)}  # closing brackets may wait for a tick
        if other.options or gaps or (other.answer and a.question.stem != b.question.stem):
            yield Message("only one is true/false")
    if a.question.stem == b.question.stem:
        if a.question.blanks - b.question.blanks and b.question.blanks - a.question.blanks:
            yield Message("the blank is in another place")
        return
    if (
        a.question.blanks
        and b.question.blanks
        and (_shows_answer(a, b) or _shows_answer(b, a) or _fill_each_other(pair))
    ):
        yield Message("the blank is in another place")
    if forms := [form for form in pair.forms if _is_another_word(*form, pair)]:
        yield forms_shown(forms)
    if all(pair.unshared_numbers):
        yield edits_shown(pair, only=[*pair.unshared_numbers[0], *pair.unshared_numbers[1]]) or edits_shown(
            pair
        )
    if pair.answers_clash and (_replacements(pair) or 0 < len(_telling_edits(pair)) <= 2):
        yield reason(pair)  # what has changed is why the key differs
    if term := lone_replacement(pair):
        before, after = map("".join, term)
        if not (pair.same_answer or synonymous) or (
            before.isascii() and Hamming.distance(before, after) == 1 < len(before) == len(after)
        ):
            yield reason(pair)  # no key shows that it is a synonym, or it is as ethane is to ethene
    if pair.features["least_lost"] > 1 and (
        (a.is_claim and b.is_claim) or a.judges_claims or _shared_opening(a, b) >= PREAMBLE
    ):
        yield reason(pair)  # all that they share is a preamble, or a key that would suit any claim
    is_hyphen = not _differ_in_minus_signs(a, b)
    if (
        (([], ["-"]) in pair.edits or (["-"], []) in pair.edits)
        and a.numbers == b.numbers != []
        and not is_hyphen
    ):
        yield edits_shown(pair, only=["-"])
    if pair.features["negation"] and pair.features["least_lost"] < 1:
        more, fewer = sorted((a.negations, b.negations), key=len, reverse=True)
        word = next((word for word in more if word not in fewer), more[0])
        yield added(word.upper(), more is b.negations)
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
        if set(edited) - {"(", ")", "a", "i", "s", *["-"] * is_hyphen} and not aside:
            yield edits_shown(pair)
        old_sums, new_sums = (_BRACKETED_SUM.findall(" ".join(side.words)) for side in (a, b))
        if old_sums != new_sums and set(edited) == {"(", ")"} and len(edited) <= 4:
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
