"""The HTTP API. A caller sends texts and never names a path, and only uploaded models are kept."""

import shutil
from collections.abc import AsyncIterator, Sequence
from pathlib import Path
from typing import Annotated, Literal

from fastapi import APIRouter, Depends, UploadFile
from fastapi.security import HTTPBearer
from pydantic import AfterValidator, BaseModel, ConfigDict, Field

from comarker.errors import ComarkerError
from comarker.essays.scoring.saved import SavedScorer
from comarker.jobs.dedupe import dedupe
from comarker.jobs.offtopic import TopicResult, find_off_topic
from comarker.jobs.score import score
from comarker.records import Essay, Question, Result
from comarker.runtime.cache.ledger import accounted_to
from comarker.runtime.storage import replacing
from comarker.text.encoder_store import installed
from comarker.web.desk import Desk
from comarker.web.store.database import Item, Missing
from comarker.web.visits import TheDesk

Text = Annotated[str, AfterValidator(lambda text: text.encode(errors="replace").decode())]
"""JSON can spell half of a surrogate pair."""
Id = Annotated[Text, Field(min_length=1)]
Fast = Annotated[bool, Field(description="No encoder and no download; less accurate.")]


class Body(BaseModel):
    model_config = ConfigDict(extra="forbid")


class EssayIn(Body):
    id: Id
    text: Text
    cohort: Text = ""
    prompt: Text = ""


class QuestionIn(Body):
    id: Id
    stem: Text
    options: tuple[Text, ...] = ()
    answer: Text = Field("", description="The letters of the right options, or the answer's text.")


class EssaysIn(Body):
    essays: list[EssayIn]
    prompt: Text = ""

    def records(self) -> list[Essay]:
        return [Essay(**essay.model_dump()) for essay in self.essays]


class ScoreIn(EssaysIn):
    model: Id = Field(description="The id of an uploaded model.")


class TopicIn(EssaysIn):
    language: Literal["en", "zh"] | None = None
    fast: Fast = False


class DedupeIn(Body):
    questions: list[QuestionIn]
    against: list[QuestionIn] = Field([], description="An existing bank, not compared with itself.")
    fast: Fast = False


class Model(BaseModel):
    id: str
    name: str
    scale: str


class Scores(BaseModel):
    scale: str
    labels: Sequence[str] = Field(description="On a scale of labels, each score is a position in this list.")
    results: list[Result]


class Topics(BaseModel):
    results: list[TopicResult]


class PairOut(BaseModel):
    id_a: str
    id_b: str
    verdict: Literal["duplicate", "conflict", "variant", "unsure"]
    probability: float
    group: int | None
    reason: str


class Pairs(BaseModel):
    pairs: list[PairOut]
    removed: dict[str, str] = Field(description="For each id that can safely go, the id that stands for it.")


class Fault(BaseModel):
    detail: str


async def _nothing_cached() -> AsyncIterator[None]:
    with accounted_to(None):
        yield


_FAULTS = {400: "The input cannot be used", 401: "No key", 404: "No such model", 422: "A field is wrong"}
router = APIRouter(
    prefix="/api/v1",
    # The guard checks the token. This puts it in the description.
    dependencies=[Depends(HTTPBearer(auto_error=False)), Depends(_nothing_cached)],
    responses={status: {"model": Fault, "description": text} for status, text in _FAULTS.items()},
    generate_unique_id_function=lambda route: route.name,
)


def _stored(desk: Desk, id_: str) -> Item:
    with desk.store.tables() as tables:
        item = tables.item(id_)
    if item.kind != "models":
        raise Missing
    return item


def _file(desk: Desk, item: Item) -> Path:
    return desk.folder_of(item) / "saved" / "model.comarker"


def _opened(path: Path) -> SavedScorer:
    """A model names its encoder, and that name could be any folder or download."""
    saved = SavedScorer.load(path)
    here = saved.encoder_fingerprint in [card.fingerprint for card in installed()]
    if saved.encoder_name and saved.encoder_name != saved.language.essay_encoder and not here:
        raise ComarkerError("The model's encoder is not on this computer. Add it with `comarker encoders`.")
    return saved


@router.post("/models", status_code=201)
def add_model(desk: TheDesk, file: UploadFile) -> Model:
    """Store a scorer from `comarker train scorer`, or from a class's downloads."""
    with desk.creating("models", file.filename or "") as item:
        (path := _file(desk, item)).parent.mkdir()
        with replacing(path) as scratch, scratch.open("wb") as copy:
            shutil.copyfileobj(file.file, copy)
        scorers = _opened(path).scorers
        if "" not in scorers:
            raise ComarkerError(
                "This model scores several traits, and the API gives one mark. Use `comarker score`."
            )
        scale = str(scorers[""].scale)
        with desk.store.tables() as tables:
            tables.update(item.id, scale=scale)
    return Model(id=item.id, name=item.name, scale=scale)


@router.get("/models")
def list_models(desk: TheDesk) -> list[Model]:
    with desk.store.tables() as tables:
        return [Model(id=item.id, name=item.name, scale=item.scale) for item in tables.items("models")]


@router.delete("/models/{id}", status_code=204)
def delete_model(desk: TheDesk, id: str) -> None:
    desk.delete(_stored(desk, id).id)


@router.post("/score")
def score_essays(desk: TheDesk, asked: ScoreIn) -> Scores:
    """Score with a stored model. Essays that are sent together are also checked against each other."""
    with desk.workroom.holding(asked.model):
        _opened(path := _file(desk, _stored(desk, asked.model)))
        marking = score(asked.records(), model=path, prompt=asked.prompt)
    return Scores(scale=str(marking.scale), labels=marking.scale.labels, results=marking.results)


@router.post("/offtopic")
def check_topic(asked: TopicIn) -> Topics:
    """Say of each essay whether it is off topic, from the prompt and the rest of its cohort."""
    report = find_off_topic(asked.records(), prompt=asked.prompt, language=asked.language, fast=asked.fast)
    return Topics(results=report.results)


@router.post("/dedupe")
def check_duplicates(asked: DedupeIn) -> Pairs:
    """Find duplicates, conflicting keys and variants among the questions, and between them and `against`."""
    new, old = ([Question(**q.model_dump()) for q in each] for each in (asked.questions, asked.against))
    found = dedupe(new, against=old, fast=asked.fast)
    pairs = [PairOut(id_a=pair.a.id, id_b=pair.b.id, **vars(pair)) for pair in found.pairs]
    return Pairs(pairs=pairs, removed=found.removed)
