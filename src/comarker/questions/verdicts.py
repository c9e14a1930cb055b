"""From a comparison and its probabilities to a verdict."""

import re
from dataclasses import dataclass

from comarker.questions.changes import (
    decisive_changes,
    lacks_a_picture,
    lone_replacement,
    only_a_figure_vouches,
    same_terms,
    same_wording,
)
from comarker.questions.differences import GENERIC, Comparison
from comarker.questions.facts import contradict, is_filled_in
from comarker.questions.normalised import Normalised
from comarker.questions.reasons import overlap_reason, reason
from comarker.records.pairs import MAY_BE_SAME, Verdict
from comarker.wording import Message

# Set by `fitting.matcher`'s cross-validation, on the banks that the matcher is fitted on.
SAME, DOUBT, OVERLAP = 0.7, 0.25, 0.6
SYNONYM = 0.85
UNLIKELY, EVEN, NEAR_CERTAIN = 0.03, 0.5, 0.95
"""The probability of a pair that a rule decides."""
TEMPLATE = 0.7
"""Stems this alike are one template."""
SHORT_KEY = 40

_RELATIVE = re.compile(r"\b(?:\w+est|most|least)\b|最", re.IGNORECASE)
_AMONG = re.compile(
    r"\b(?:following|these|below|statements?)\b|[下以]列|以下|下[面述]|说法|选项|一项", re.IGNORECASE
)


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


def _plainly_unrelated(pair: Comparison) -> bool:
    """Other words, and another short answer."""
    if pair.stem_likeness >= 0.6:
        return False
    a, b = pair.a, pair.b
    short_keys = 0 < min(len(a.key), len(b.key)) < SHORT_KEY and a.is_claim == b.is_claim
    return short_keys and pair.key_likeness < 0.5


def may_be_same(pair: Comparison) -> bool:
    """False where no probability would count. Most candidates are such, and this is quick to see."""
    if pair.a.question.stem != pair.b.question.stem and all(pair.unshared_numbers):
        return False
    return not (_plainly_unrelated(pair) or (_other_options(pair) and pair.keys != "same"))


def may_overlap(pair: Comparison) -> bool:
    """As quick. One is a statement, or its blank has moved, or it starts to spell the other's answer."""
    a, b = pair.a, pair.b
    if a.is_statement or b.is_statement:
        return pair.stem_likeness >= 0.35
    if any(one.answer[:2].isalpha() and one.answer[:4] in other.text for one, other in ((a, b), (b, a))):
        return True
    inner = (side.question.blanks - {len(side.question.stem)} for side in (a, b))
    return pair.stem_likeness >= 0.6 and any(inner)


def judge_by_threshold(pair: Comparison, probability: float) -> Judgement:
    """For a model that does not tell variants from duplicates."""
    if probability < EVEN:
        return Judgement(None, probability)
    return Judgement("conflict" if pair.keys == "clash" else "duplicate", probability, reason(pair))


def judge(pair: Comparison, same: float, overlap: float) -> Judgement:
    """`same` is the probability that they are one question, and `overlap` that, if not, they test one fact."""
    is_variant, change = same >= DOUBT or pair.stem_likeness >= TEMPLATE, ""
    if is_variant:
        change = next(decisive_changes(pair, same > SYNONYM), "")
        same = min(same, UNLIKELY) if change else _within_rules(pair, same)
    if same >= DOUBT:
        return _one_question(pair, same)
    if overlap >= OVERLAP or (overlap and is_filled_in(pair)):
        disagree = contradict(pair)
        return Judgement("overlap", same, overlap_reason(pair, disagree), disagree)
    return Judgement("variant", same, change or reason(pair)) if is_variant else Judgement(None, same)


def _within_rules(pair: Comparison, same: float) -> float:
    a, b = pair.a.question, pair.b.question
    if same_wording(pair):
        if sorted(a.options) == sorted(b.options):
            same = 1 if a.stem == b.stem else max(same, NEAR_CERTAIN)
        elif pair.same_answer or _mutual_clash(a, b) or _needs_no_options(pair):
            same = max(same, NEAR_CERTAIN)
        elif pair.keys == "clash":  # the best of other options is another option
            same = UNLIKELY if _RELATIVE.search(a.text) else min(max(same, DOUBT), EVEN)
    elif pair.same_answer and same_terms(pair):
        same = max(same, SYNONYM)
    elif pair.answers_clash or only_a_figure_vouches(pair) or (lone_replacement(pair) and same <= SYNONYM):
        same = min(same, EVEN)
    if pair.keys == "unrelated" or (pair.forms and not pair.edits and not pair.same_answer):
        same = min(same, EVEN)
    if lacks_a_picture(pair) and pair.a.options == pair.b.options and len(pair.edits) == 1:
        return EVEN
    return min(same, UNLIKELY) if _other_options(pair) and pair.keys != "same" else same


def _one_question(pair: Comparison, same: float) -> Judgement:
    """The verdict on a pair that may well be one question."""
    a, b, why = pair.a.question, pair.b.question, reason(pair)
    generic = any(side.is_lettered and side.total <= GENERIC for side in (pair.a, pair.b))
    if absent := a.absent or b.absent or ("list of options" if generic else ""):
        why = Message(
            "depends on a {absent} that is not here; {reason}", absent=Message.term(absent), reason=why
        )
    elif lacks_a_picture(pair):
        why = Message("one has a picture that the other lacks; {reason}", reason=why)
    elif same >= SAME and not (a.stem == b.stem and a.details != b.details and not pair.same_answer):
        is_conflict = pair.answers_clash or (pair.keys == "clash" and same_wording(pair))
        return Judgement("conflict" if is_conflict else "duplicate", same, why)
    return Judgement("unsure", min(same, EVEN) if same >= SAME else same, why)


def _needs_no_options(pair: Comparison) -> bool:
    """Whether one has no options, and the stem asks the same without them. A pasted question is often so."""
    a, b = pair.a, pair.b
    chooses = _AMONG.search(a.question.text) or _AMONG.search(b.question.text)
    return pair.keys == "missing" and not (a.options and b.options) and a.total > GENERIC and not chooses


def _other_options(pair: Comparison) -> bool:
    return bool(pair.a.options and pair.b.options) and pair.options_likeness[1] < 0.15


def _mutual_clash(a: Normalised, b: Normalised) -> bool:
    return bool(a.key and b.key) and a.key <= set(b.options) and b.key <= set(a.options)
