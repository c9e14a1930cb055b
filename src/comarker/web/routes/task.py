"""Setting the task: its name, class, rubric, prompt, model essays and saved model."""

import secrets
from dataclasses import replace
from typing import Annotated, Literal

from fastapi import APIRouter, Form, Response, UploadFile
from pydantic import BaseModel, field_validator

from comarker.errors import ComarkerError
from comarker.essays.care import WordLimit
from comarker.essays.scoring.points import parse_points
from comarker.essays.scoring.saved import ScoringModel
from comarker.jobs.assignment import Settings
from comarker.jobs.read import read_text
from comarker.records import Rubric, Scale
from comarker.web import uploads
from comarker.web.models import open_model
from comarker.web.pages import ForItem, ItemRequest
from comarker.web.routes.intake import first_admission
from comarker.web.rubric_form import Row, carry_marks, criterion_of
from comarker.web.standards import Sources, on_offer
from comarker.web.store import classes
from comarker.web.store.core import Item, Missing, Tables
from comarker.wording import Message, joined

router = APIRouter(prefix="/classes/{id}")


class TaskForm(BaseModel):
    name: str = ""
    group: str = ""
    """A class's id, or `new`. Empty keeps the task's class, if it has one."""
    group_name: str = ""
    scale: str = ""
    prompt: str = ""
    references: list[str] = []
    files: list[UploadFile] = []
    """More model essays."""
    points: str = ""
    """One on each line."""
    words: str = ""
    fast: bool = False
    start: Literal["", "earlier", "afresh"] = ""
    """Empty keeps what a task starts from. A new task then starts from the earlier ones."""
    also_later: bool = False
    criterion: list[str] = []
    criterion_scale: list[str] = []
    criterion_weight: list[str] = []
    criterion_levels: list[str] = []
    criterion_was: list[str] = []
    model: list[UploadFile] = []
    without_model: bool = False
    agreement: str = ""

    @field_validator("files", "model", mode="before")
    @classmethod
    def _chosen(cls, sent: list[object]) -> list[object]:
        return [file for file in sent if file]

    @property
    def rows(self) -> list[Row]:
        boxes = (self.criterion_scale, self.criterion_weight, self.criterion_levels, self.criterion_was)
        rows = (
            Row(_tidied(name), *(_tidied(box[n]) if n < len(box) else "" for box in boxes))
            for n, name in enumerate(self.criterion)
        )
        return [row for row in rows if row.name or row.levels or row.was]


def _tidied(typed: str) -> str:
    return typed.replace("\r\n", "\n").strip()


def _described(rubric: Rubric) -> str:
    if rubric.single:
        return str(rubric.total)
    return joined((f"{trait.name} {trait.scale}" for trait in rubric.traits), "; ")


def _scales(rubric: Rubric) -> dict[str, Scale]:
    return {trait.name: trait.scale for trait in rubric.traits}


def _with_rubric(item: Item, rows: list[Row], model: ScoringModel | None) -> Item:
    """A model brings its own rubric to a task that has none."""
    wanted = model.rubric if model else None
    if rows:
        item = replace(item, criteria=[row.criterion() for row in rows])
    elif wanted and not item.scale:
        criteria = [] if wanted.single else [criterion_of(trait) for trait in wanted.traits]
        item = replace(item, scale=_described(wanted), criteria=criteria)
    elif not item.scale:
        raise ComarkerError(Message("Give a scale, or add criteria."), setting="scale")
    if wanted and _scales(wanted) != _scales(item.rubric):
        message = Message(
            "The saved model scores on {wanted}, which is not what this page says. To use it, choose the file "
            "again, with the scale empty and no criteria.",
            wanted=_described(wanted),
        )
        raise ComarkerError(message, setting="model")
    return replace(item, scale=_described(item.rubric)) if item.criteria else item


def _with_requirements(item: Item, model: ScoringModel | None) -> Item:
    points = parse_points("\n".join(item.points)) if item.points else ()
    limit = WordLimit.parse(item.words) if item.words else None
    Settings(model=model, points=points, words=limit)  # which refuses what differs from the model's own
    return replace(item, points=list(points), words=str(limit or ""))


def _join_class(tables: Tables, task: Item, new_name: str) -> None:
    try:
        is_new = task.group in ("", "new")
        classes.move(tables, task.id, classes.create(tables, new_name or task.name) if is_new else task.group)
    except Missing:
        raise ComarkerError(Message("That class has been deleted. Choose another.")) from None


def _earlier(tables: Tables, task: Item, form: TaskForm) -> list[str]:
    if form.start == "afresh":
        return []
    chosen_now = form.start == "earlier" and not Sources.among(tables, task.earlier).stamps
    if task.scale and not (chosen_now or form.also_later):
        return task.earlier
    return [item.id for item in on_offer(tables) if item.id != task.id]


def _page(
    request: ItemRequest,
    typed: Item,
    rows: list[Row],
    error: ComarkerError | None = None,
    form: TaskForm | None = None,
) -> Response:
    values: dict[str, object] = {
        "typed": typed,
        "rows": rows,
        "blank": Row(),
        "agreement": getattr(error, "agreement", ""),
    }
    with request.app.store.tables() as tables:
        item, groups = request.item, tables.items("groups")
        offered, used = Sources.all(tables, but=item.id).stamps, Sources.among(tables, item.earlier).stamps
    values |= {"groups": groups, "offered": offered, "later": len(offered.keys() - used) if used else 0}
    values |= {"afresh": form.start == "afresh" if form and form.start else bool(item.scale) and not used}
    return request.page("task.html", 400 if error else 200, error=error, form=form or TaskForm(), **values)


@router.get("/task")
def task(request: ForItem) -> Response:
    item = request.item
    typed = replace(item, scale="") if item.criteria else item
    return _page(request, typed, [Row.of(criterion) for criterion in item.criteria])


@router.post("/task")
def set_task(request: ForItem, form: Annotated[TaskForm, Form()]) -> Response:
    app, item, rows = request.app, request.item, form.rows
    admit = None if item.scale else first_admission(request)
    if not item.scale and not admit:
        return request.go("read")
    typed = replace(
        item,
        name=form.name.strip() or item.name,
        group=form.group or item.group,
        scale=form.scale.strip(),
        criteria=[],
        prompt=_tidied(form.prompt),
        references=[*filter(None, map(_tidied, form.references))],
        points=_tidied(form.points).splitlines(),
        words=form.words.strip(),
        fast=form.fast,
        model="" if form.without_model else item.model,
    )
    folder, uploaded = app.folder_of(item), None
    try:
        with app.scratch(item) as scratch:
            if uploads.named(form.files):
                with uploads.ONE_READER:
                    typed.references.extend(map(read_text, uploads.save(form.files, scratch)))
            if uploads.named(form.model):
                uploaded = uploads.save(form.model[:1], scratch)[0]
            file = uploaded or (folder / typed.model if typed.model else None)
            model = open_model(file) if file else None
            new = _with_requirements(_with_rubric(typed, rows, model), model)
            with app.store.tables() as tables:
                carry_marks(tables, item.id, new.rubric, {r.was: r.name for r in rows}, form.agreement)
                if admit:
                    admit(tables, new.rubric)
                _join_class(tables, new, form.group_name.strip())
                if uploaded:
                    new = replace(new, model=f"model_{secrets.token_hex(4)}/{uploaded.name}")
                    (folder / new.model).parent.mkdir()
                    uploaded.rename(folder / new.model)
                if (earlier := _earlier(tables, item, form)) != item.earlier:
                    tables.update(item.id, earlier=earlier, round=[])
                fields = (
                    "name",
                    "scale",
                    "criteria",
                    "prompt",
                    "references",
                    "points",
                    "words",
                    "fast",
                    "model",
                )
                tables.update(item.id, **{name: getattr(new, name) for name in fields})
    except ComarkerError as error:
        return _page(request, typed, rows, error, form)
    if item.model not in ("", new.model):
        (folder / item.model).unlink(missing_ok=True)
    if admit:
        uploads.discard(app, item)
    return request.go("mark")
