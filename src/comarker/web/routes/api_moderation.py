"""Moderation in the HTTP API. Nothing is kept."""

from collections.abc import Sequence
from dataclasses import replace

from fastapi import APIRouter, Request
from pydantic import Field, StrictFloat, StrictInt

from comarker.errors import ComarkerError
from comarker.essays.evaluation.markers import Marker
from comarker.essays.evaluation.referrals import Moderated
from comarker.jobs.assignment import Assignment, Settings
from comarker.jobs.assignment.marks import MarkReader
from comarker.jobs.moderate import Moderation, SecondMarking
from comarker.jobs.moderate.results import check_tolerance
from comarker.jobs.moderate.sheet import Typed
from comarker.records import Rubric, Scale
from comarker.web.pages import language_of
from comarker.web.routes.api import Body, Id, Text, uncached
from comarker.web.routes.api_essays import EssayIn, EssaysIn, Mark
from comarker.wording import Message, translated

router = APIRouter()


class FirstMarkedIn(EssayIn):
    mark: Mark = None
    """The first mark, or a word such as `absent`."""
    marker: Text | StrictInt = ""
    third: Mark = None


class ModerateIn(EssaysIn):
    essays: list[FirstMarkedIn]
    """In the order in which they were marked."""
    scale: Text
    tolerance: StrictInt | StrictFloat
    """The largest gap between mark and score that is not referred."""
    references: list[Id] = Field([])
    """The texts of model essays."""


class Referrals(Body):
    scale: str
    labels: Sequence[str]
    """On a scale of labels, each mark and score is a position in this list."""
    results: list[Moderated]
    """The referred essays first, and the largest gap first."""
    markers: list[Marker]
    calibrated: bool
    """Whether every machine score is on the standard of these marks."""
    summary: str


@router.post("/moderate")
def moderate_marks(http: Request, asked: ModerateIn) -> Referrals:
    """Check each first mark against a score that was made without it, and refer those beyond the tolerance."""
    scale, typed, language = Scale.parse(asked.scale), Typed(), language_of(http)
    check_tolerance(asked.tolerance, scale)
    for essay in asked.essays:
        if essay.third not in (None, ""):
            typed.add_third(essay.id, str(essay.third), Message("Essay {id}", id=essay.id), scale)
    settings = Settings(asked.prompt, asked.references, asked.language, fast=asked.fast)
    with uncached() as executor:
        assignment = Assignment(
            [essay.record() for essay in asked.essays], Rubric.of(scale), settings, executor
        )
        try:
            marks = MarkReader(
                assignment.essays, assignment.rubric, {e.id: e.mark for e in asked.essays}
            ).marks()
        except ComarkerError as error:
            raise ComarkerError(error.message, setting="marks") from error
        second = SecondMarking.of(assignment, marks, {essay.id: str(essay.marker) for essay in asked.essays})
    moderation = Moderation(second, asked.tolerance, typed)
    return Referrals(
        scale=str(scale),
        labels=scale.labels,
        results=[replace(r, reason=translated(r.reason, language)) for r in moderation.results],
        markers=moderation.markers,
        calibrated=moderation.calibrated,
        summary=translated(moderation.summary, language),
    )
