"""Essays in the HTTP API: stored models, scores and the topic check."""

import shutil
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Literal

from fastapi import APIRouter, Request, Response, UploadFile
from pydantic import BaseModel, Field, StrictBool, StrictFloat, StrictInt

from comarker.errors import ComarkerError, cause_of
from comarker.essays.care import WordLimit
from comarker.essays.feedback.lines import Edits
from comarker.essays.scoring.points import PointFinding, parse_points
from comarker.essays.scoring.saved import ScoringModel
from comarker.essays.scoring.standard import Standard
from comarker.jobs.assignment import Assignment, Marking, Marks, ScreenedClass, Settings
from comarker.jobs.assignment.marks import MarkReader
from comarker.jobs.handouts import check_handout_count, zipped_handouts
from comarker.jobs.offtopic import TopicResult, topic_results
from comarker.records import MARK, Essay, Result, Rubric, Scale, Trait
from comarker.runtime.storage import replacing
from comarker.web.models import open_model
from comarker.web.pages import TheApp, language_of
from comarker.web.routes.api import Body, Fast, Id, Text, uncached
from comarker.web.routes.api_feedback import EditsIn, FeedbackOut
from comarker.web.routes.api_scans import ScanIn
from comarker.web.routes.api_standards import stored_file
from comarker.web.rubric_form import criterion_of
from comarker.web.state import AppState
from comarker.web.store.core import Criterion, Item
from comarker.wording import Message, either, translated

router = APIRouter()

Mark = StrictInt | StrictFloat | Text | None


class EssayIn(Body):
    id: Id
    text: Text
    cohort: Text = ""
    prompt: Text = ""
    scan: ScanIn | None = None
    """If `text` was read from paper, as `/scans` answers it."""

    def record(self) -> Essay:
        scan = self.scan.record(self.id, self.text) if self.scan else None
        return Essay(self.id, self.text, cohort=self.cohort, prompt=self.prompt, scan=scan)


class MarkedEssayIn(EssayIn, EditsIn):
    mark: Mark = None
    """A person's mark on the scale, or a word such as `absent`."""
    marks: dict[Text, Mark] = Field({})
    """With a rubric, a person's mark for each criterion."""
    points: list[StrictBool | None] = Field([])
    """A person's word on whether it makes each required point, with null for no word."""


class CriterionIn(Body):
    name: Id
    scale: Text
    weight: float | None = None
    """In the total. With none, the criterion is scored but does not count."""
    levels: dict[Text, Text] = Field({})
    """From a mark to the words for what earns it."""


class EssaysIn(Body):
    prompt: Text = ""
    language: Literal["en", "zh"] | None = None
    """That of the essays. Accept-Language gives that of the answer."""
    fast: Fast = False


class TopicIn(EssaysIn):
    essays: list[EssayIn]


class ScoreIn(EssaysIn):
    """It takes one of `model`, `scale` and `rubric`."""

    essays: list[MarkedEssayIn]
    model: Id | None = None
    """The id of an uploaded model."""
    scale: Text | None = None
    rubric: list[CriterionIn] | None = Field(None, min_length=1)
    references: list[Id] = Field([])
    """The texts of model essays."""
    points: list[Id] = Field([])
    """What each essay is required to say."""
    words: Text = ""
    """A word limit, such as `120-180`. Chinese is counted in characters."""
    standard: Id | None = None
    """The id of a stored standard. The scores start from it, and it learns from the marks that are sent."""
    feedback: bool = False
    """Whether to proofread, and to answer with each student's page."""
    feedback_language: Literal["en", "zh"] | None = None
    """What the students read. By default it is the language of the answer."""
    strike: list[Text] = Field([])
    """Words whose corrections are left out for everyone."""


class Model(Body):
    id: str
    name: str
    scale: str
    """That of the one mark, or of the total. It is empty for criteria without weights."""
    rubric: list[CriterionIn]


class TraitScores(Body):
    scale: str
    labels: Sequence[str]
    """On a scale of labels, each score is a position in this list."""
    results: list[Result]


class Scores(TraitScores):
    """With a rubric, `scale` and `results` are those of the total."""

    traits: dict[str, TraitScores]
    points: Sequence[str]
    """The required points, as they were read or as the model has them."""
    coverage: Mapping[str, Sequence[PointFinding]]
    """By id: for each point, whether the essay makes it, and in which sentence."""
    summary: str
    feedback: dict[str, FeedbackOut]
    """By id, if it was asked for."""


class Topics(BaseModel):
    results: list[TopicResult]


def _stored(app: AppState, id_: str) -> Item:
    with app.store.tables() as tables:
        return tables.item(id_, "models")


def _file(app: AppState, item: Item) -> Path:
    return app.folder_of(item) / "saved" / "model.comarker"


def _described(item: Item) -> Model:
    rubric = [CriterionIn(**vars(criterion)) for criterion in item.criteria]
    return Model(id=item.id, name=item.name, scale=item.scale, rubric=rubric)


@router.post("/models", status_code=201)
def add_model(app: TheApp, file: UploadFile) -> Model:
    """Store a scorer from `comarker train scorer`, or from a class's downloads."""
    with app.creating("models", file.filename or "") as item:
        (path := _file(app, item)).parent.mkdir()
        with replacing(path) as scratch, scratch.open("wb") as copy:
            shutil.copyfileobj(file.file, copy)
        rubric = open_model(path).rubric
        criteria = [] if rubric.single else [*map(criterion_of, rubric.traits)]
        with app.store.tables() as tables:
            return _described(tables.update(item.id, scale=str(rubric.total or ""), criteria=criteria))


@router.get("/models")
def list_models(app: TheApp) -> list[Model]:
    with app.store.tables() as tables:
        return [*map(_described, tables.items("models"))]


@router.delete("/models/{id}", status_code=204)
def delete_model(app: TheApp, id: str) -> None:
    app.delete(_stored(app, id).id)


def _trait(criterion: CriterionIn) -> Trait:
    try:
        return Criterion(**criterion.model_dump()).trait
    except ValueError as error:
        raise ComarkerError(
            Message("{name}: {cause}.", name=criterion.name, cause=cause_of(error))
        ) from error
    except ComarkerError as error:
        raise ComarkerError(Message("{name}: {cause}", name=criterion.name, cause=error.message)) from error


def _rubric(asked: ScoreIn, model: ScoringModel | None) -> Rubric:
    if sum(given is not None for given in (model, asked.scale, asked.rubric)) != 1:
        cause = Message("Send one of {fields}, and only one.", fields=either(["model", "scale", "rubric"]))
        raise ComarkerError(cause, setting="model" if model else "scale")
    if model:
        return model.rubric
    if not asked.rubric:
        return Rubric.of(Scale.parse(asked.scale or ""))
    try:
        return Rubric(tuple(map(_trait, asked.rubric)))
    except ComarkerError as error:
        raise ComarkerError(error.message, setting="rubric") from error


def _by_trait(essay: MarkedEssayIn, rubric: Rubric) -> Mapping[str, Mark]:
    names = [trait.name for trait in rubric.traits]
    if unknown := sorted(essay.marks.keys() - set(names)):
        cause = Message(
            "Essay {id} has a mark for {name!r}, which is no criterion.", id=essay.id, name=unknown[0]
        )
        raise ComarkerError(cause)
    if essay.mark in (None, ""):
        return essay.marks
    if essay.marks or not (rubric.single or rubric.traits[0].scale.means_absent(str(essay.mark))):
        raise ComarkerError(
            Message("Essay {id}: with criteria, send a mark for each in `marks`.", id=essay.id)
        )
    return dict.fromkeys(names, essay.mark)


def _settings(asked: ScoreIn, model: ScoringModel | None) -> Settings:
    points = parse_points("\n".join(asked.points)) if asked.points else ()
    if len(points) != len(asked.points):  # or the answers would not be in the caller's order
        raise ComarkerError(Message("Send each required point once, on one line."), setting="points")
    limit = WordLimit.parse(asked.words) if asked.words else None
    known = Settings(asked.prompt, asked.references, asked.language, fast=asked.fast, model=model)
    return replace(known, points=points, words=limit)


def _corrections(essay: MarkedEssayIn, count: int) -> dict[int, bool]:
    if len(essay.points) != count:
        cause = Message("Essay {id}: `points` needs one value for each required point.", id=essay.id)
        raise ComarkerError(cause, setting="points")
    return {place: made for place, made in enumerate(essay.points) if made is not None}


def _marks(asked: ScoreIn, assignment: Assignment) -> Marks:
    essays, rubric = assignment.essays, assignment.rubric
    corrections = {e.id: _corrections(e, len(assignment.points)) for e in asked.essays if e.points}
    try:
        sent = {essay.id: _by_trait(essay, rubric) for essay in asked.essays}
        given = {t.name: {id_: marks.get(t.name) for id_, marks in sent.items()} for t in rubric.traits}
        marks = MarkReader(essays, rubric, given[MARK] if rubric.single else given).marks()
    except ComarkerError as error:
        raise ComarkerError(error.message, setting="marks") from error
    edits = {e.id: Edits(e.comment, e.struck, e.lines) for e in asked.essays}
    return replace(marks, points=corrections, edits=edits, strikes=asked.strike)


def _trait_scores(marking: Marking, scale: Scale | None, language: str) -> TraitScores:
    results = [replace(result, reason=translated(result.reason, language)) for result in marking.results]
    return TraitScores(scale=str(scale or ""), labels=scale.labels if scale else (), results=results)


def _scored(app: AppState, asked: ScoreIn, feedback: bool) -> tuple[Marking, Rubric]:
    model = None
    if feedback:
        check_handout_count(len(asked.essays))
    if asked.model:
        with app.tasks.holding(asked.model):
            model = open_model(_file(app, _stored(app, asked.model)))
    rubric = _rubric(asked, model)
    with app.tasks.holding(asked.standard or ""), uncached() as executor:
        kept = stored_file(app, asked.standard) if asked.standard else None
        settings = replace(_settings(asked, model), standard=Standard.open(kept) if kept else None)
        assignment = Assignment([essay.record() for essay in asked.essays], rubric, settings, executor)
        marking = assignment.score(marks := _marks(asked, assignment), feedback)
        if kept and (task := assignment.past_task(marks)):
            Standard.update(kept, task)
    return marking, rubric


@router.post("/score")
def score_essays(http: Request, app: TheApp, asked: ScoreIn) -> Scores:
    """Score with a stored model, or from the marks that are sent. Essays are also checked against each other."""
    (marking, rubric), language = _scored(app, asked, asked.feedback), language_of(http)
    spoken, students = asked.feedback_language or language, marking.students if asked.feedback else []
    return Scores(
        **dict(_trait_scores(marking, rubric.total, language)),
        traits={name: _trait_scores(part, part.scale, language) for name, part in marking.traits.items()},
        points=marking.points,
        coverage=marking.coverage if marking.points else {},
        summary=translated(marking.standing, language),
        feedback={student.essay.id: FeedbackOut.of(student, spoken) for student in students},
    )


@router.post("/handouts", response_class=Response, responses={200: {"content": {"application/zip": {}}}})
def make_handouts(http: Request, app: TheApp, asked: ScoreIn) -> Response:
    """Score as `/score` does, and answer with a zip that has a Word file for each student."""
    marking, _ = _scored(app, asked, True)
    zipped = zipped_handouts(marking.students, asked.feedback_language or language_of(http))
    return Response(zipped, media_type="application/zip")


@router.post("/offtopic")
def check_topic(http: Request, asked: TopicIn) -> Topics:
    """Say of each essay whether it is off topic, from the prompt and the rest of its cohort."""
    settings = Settings(asked.prompt, language=asked.language, fast=asked.fast)
    with uncached() as executor:
        results = topic_results(ScreenedClass([essay.record() for essay in asked.essays], settings, executor))
    return Topics(results=[replace(r, reason=translated(r.reason, language_of(http))) for r in results])
