"""Duplicate questions in the HTTP API."""

from typing import Literal

from fastapi import APIRouter, Request
from pydantic import Field

from comarker.formats.banks import QuestionColumns
from comarker.jobs.bank.files import gather_banks, given_banks
from comarker.jobs.bank.matchers import Matcher
from comarker.jobs.bank.pipeline import Bank
from comarker.jobs.bank.reference import ReferenceBank
from comarker.records import Question
from comarker.records.health import FAULT_NAMES, Health
from comarker.records.pairs import Verdict
from comarker.web.pages import language_of
from comarker.web.routes.api import Body, Fast, Id, Text, uncached
from comarker.wording import translated

router = APIRouter()

_KEY = "The letters of the right options, or the answer's text."  # not translated
_AGAINST = "An existing bank, not compared with itself."  # not translated

Kind = Literal["single", "multiple", "true/false", "blank", "open"]


class QuestionIn(Body):
    id: Id
    stem: Text
    options: tuple[Text, ...] = ()
    answer: Text = Field("", description=_KEY)
    explanation: Text = ""
    subject: Text = ""
    type: Kind | None = None
    """Without it, the type is told from the options and the key."""

    def question(self) -> Question:
        return Question(**self.model_dump(exclude={"type"}), stated_kind=self.type or "")


class DedupeIn(Body):
    questions: list[QuestionIn]
    against: list[QuestionIn] = Field([], description=_AGAINST)
    fast: Fast = False


class PairOut(Body):
    id_a: str
    id_b: str
    type_a: Kind
    type_b: Kind
    verdict: Verdict
    probability: float
    group: int | None
    reason: str
    """In the language that Accept-Language asks for."""
    disagree: bool
    """Whether the two overlap, and their keys say different things about the fact that both test."""


class FaultOut(Body):
    id: str
    code: str
    """key_is_no_option, one_option, no_options, repeated_options or no_key."""
    detail: str
    """In the language that Accept-Language asks for."""


class HealthOut(Body):
    types: dict[Kind, int]
    """How many of `questions` there are of each type that occurs."""
    faults: list[FaultOut]


class Pairs(Body):
    pairs: list[PairOut]
    removed: dict[str, str]
    """For each id that can safely go, the id that stands for it."""
    types: dict[str, Kind]
    """For each id in `questions`."""
    health: HealthOut


@router.post("/dedupe")
def check_duplicates(asked: DedupeIn, request: Request) -> Pairs:
    """Find duplicates, conflicting keys, overlaps and variants among the questions, and between them and `against`."""
    new, old = ([question.question() for question in side] for side in (asked.questions, asked.against))
    matcher, language = Matcher(fast=asked.fast), language_of(request)
    with uncached() as executor:
        reference = ReferenceBank.open(*given_banks(old), QuestionColumns(), matcher, executor)
        bank = Bank(gather_banks(new, None), matcher, executor, reference)
    outcome, questions = bank.outcome(), bank.questions[bank.old :]
    health = Health.of(questions)
    pairs = [
        {"id_a": pair.a.id, "id_b": pair.b.id, "type_a": pair.a.kind, "type_b": pair.b.kind}
        | {name: getattr(pair, name) for name in ("verdict", "probability", "group", "disagree")}
        | {"reason": translated(pair.reason, language)}
        for pair in outcome.pairs
    ]
    faults = [
        FaultOut(id=fault.id, code=fault.code, detail=translated(FAULT_NAMES[fault.code], language))
        for fault in health.faults
    ]
    return Pairs.model_validate(
        {
            "pairs": pairs,
            "removed": outcome.removed,
            "types": {question.id: question.kind for question in questions},
            "health": {"types": health.kinds, "faults": faults},
        }
    )
