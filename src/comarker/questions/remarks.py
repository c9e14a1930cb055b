"""What an editor must know about a pair that its normalised words do not show."""

import re
from collections.abc import Iterator

from rapidfuzz.distance import Postfix, Prefix

from comarker.questions.cleaning import Cleaner
from comarker.questions.normalising import PICTURE
from comarker.questions.pair_scorer import Link
from comarker.questions.presentation import BLANK
from comarker.questions.reasons import SAME_TEXT, changed
from comarker.questions.verdicts import Judgement
from comarker.wording import Message, joined

_UNIT = re.compile(r"</?\w+>|\d+(?:\.\d+)?|[A-Za-z]+'*|.", re.DOTALL)


def full_reason(judgement: Judgement, pair: Link, cleaner: Cleaner) -> str:
    if judgement.verdict is None:
        return Message("they are not alike")
    if not judgement.may_be_same or not (remarks := list(_remarks(pair, cleaner))):
        return judgement.reason
    return joined([judgement.reason] * (judgement.reason != SAME_TEXT) + remarks, "; ")


def _as_written(old: str, new: str) -> str:
    a, b = (_UNIT.findall(text.replace(BLANK, "__")) for text in (old, new))
    if PICTURE.sub("", old) == PICTURE.sub("", new):
        return Message("the pictures look alike, but are not identical")
    start = Prefix.similarity(a, b)
    end = Postfix.similarity(a[start:], b[start:])
    before, after = ("".join(units[start : len(units) - end]) for units in (a, b))
    if "".join(before.split()) == "".join(after.split()):
        return Message("the spaces differ")
    return Message("as written, {change}", change=changed(before.strip(), after.strip()))


def _remarks(pair: Link, cleaner: Cleaner) -> Iterator[str]:
    questions = [cleaner.questions[place] for place in pair]
    a, b = map(cleaner.wording, pair)
    first, second = (cleaner.grouping.scorer.prepared[place] for place in pair)
    if first.stem == second.stem and sorted(first.options) == sorted(second.options):
        if a.stem != b.stem:
            yield _as_written(a.stem, b.stem)
        elif sorted(a.options) != sorted(b.options):
            yield _as_written(*(min({*x.options} - {*y.options}, default="") for x, y in ((a, b), (b, a))))
        elif a.key and b.key and a.key != b.key and first.key == second.key:
            yield _as_written(" ".join(a.key), " ".join(b.key))
        if a.emphasis != b.emphasis:
            yield Message("bold or italic words differ")
    if a.explanation and b.explanation and a.explanation != b.explanation:
        yield Message("explanations differ")
    if a.subject and b.subject and a.subject != b.subject:
        yield Message("subject {old} → {new}", old=a.subject, new=b.subject)
    for question in questions:
        if question.hidden:
            yield Message("{id} is hidden", id=question.id)
        for doubt in question.doubts:
            yield Message("{id}: {doubt}", id=question.id, doubt=doubt)
