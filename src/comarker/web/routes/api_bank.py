"""Duplicate questions in the HTTP API."""

from typing import Literal

from fastapi import APIRouter
from pydantic import BaseModel, Field

from comarker.formats.banks import QuestionColumns
from comarker.jobs.bank.files import gather_banks, given_banks
from comarker.jobs.bank.matchers import Matcher
from comarker.jobs.bank.pipeline import Bank
from comarker.jobs.bank.reference import ReferenceBank
from comarker.records import Question
from comarker.runtime.cache import Cache
from comarker.runtime.executor import Executor
from comarker.web.routes.api import Body, Fast, Id, Text

router = APIRouter()

_KEY = "The letters of the right options, or the answer's text."  # not translated
_AGAINST = "An existing bank, not compared with itself."  # not translated


class QuestionIn(Body):
    id: Id
    stem: Text
    options: tuple[Text, ...] = ()
    answer: Text = Field("", description=_KEY)
    explanation: Text = ""
    subject: Text = ""


class DedupeIn(Body):
    questions: list[QuestionIn]
    against: list[QuestionIn] = Field([], description=_AGAINST)
    fast: Fast = False


class PairOut(BaseModel):
    id_a: str
    id_b: str
    verdict: Literal["duplicate", "conflict", "variant", "unsure"]
    probability: float
    group: int | None
    reason: str


class Pairs(BaseModel):
    pairs: list[PairOut]
    removed: dict[str, str] = Field(
        description="For each id that can safely go, the id that stands for it."  # not translated
    )


@router.post("/dedupe")
def check_duplicates(asked: DedupeIn) -> Pairs:
    """Find duplicates, conflicting keys and variants among the questions, and between them and `against`."""
    new, old = ([Question(**q.model_dump()) for q in side] for side in (asked.questions, asked.against))
    matcher = Matcher(fast=asked.fast)
    with Executor(cache=Cache(writes=False)) as executor:
        reference = ReferenceBank.open(*given_banks(old), QuestionColumns(), matcher, executor)
        outcome = Bank(gather_banks(new, None), matcher, executor, reference).outcome()
    pairs = [PairOut(id_a=pair.a.id, id_b=pair.b.id, **vars(pair)) for pair in outcome.pairs]
    return Pairs(pairs=pairs, removed=outcome.removed)
