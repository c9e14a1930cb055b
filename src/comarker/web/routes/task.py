"""Setting the task: its name, rubric, prompt and model essays."""

from typing import Annotated

from fastapi import APIRouter, Form, Response

from comarker.errors import ComarkerError
from comarker.jobs.read import read_text
from comarker.records import Rubric, Scale
from comarker.reports.students import display_name
from comarker.web import uploads
from comarker.web.pages import ForItem
from comarker.web.routes.intake import Files, first_admission
from comarker.web.store.core import Tables
from comarker.wording import Message

router = APIRouter(prefix="/classes")


@router.get("/{id}/task")
def task(request: ForItem) -> Response:
    return request.page("task.html", typed=request.item)


def _tidied(typed: str) -> str:
    return typed.replace("\r\n", "\n").strip()


def _scale(typed: str) -> Scale:
    try:
        return Scale.parse(typed)
    except ComarkerError as error:
        advice = Message("Write the scale from its lowest mark to its highest, as in the examples below.")
        raise ComarkerError(advice) from error


def _check_marks_fit(tables: Tables, id_: str, scale: Scale) -> None:
    marks = tables.marks(id_)
    for essay in (essay for essay in tables.essays(id_) if essay.id in marks):
        try:
            scale.read(marks[essay.id])
        except ValueError:
            message = Message(
                "You gave {name} the mark {mark}, which is not on that scale. Change the mark first.",
                name=display_name(essay),
                mark=marks[essay.id],
            )
            raise ComarkerError(message) from None


@router.post("/{id}/task")
def set_task(
    request: ForItem,
    files: Files,
    references: Annotated[list[str], Form(default_factory=list)],
    name: Annotated[str, Form()] = "",
    scale: Annotated[str, Form()] = "",
    prompt: Annotated[str, Form()] = "",
    fast: Annotated[bool, Form()] = False,
) -> Response:
    app, item, first = request.app, request.item, not request.item.scale
    models = [*filter(None, map(_tidied, references))]
    typed = {"name": name.strip() or item.name, "prompt": _tidied(prompt), "references": models, "fast": fast}
    admit = first_admission(request) if first else None
    if first and not admit:
        return request.go("read")
    try:
        if uploads.named(files):
            with app.scratch(item) as folder, uploads.ONE_READER:
                models += map(read_text, uploads.save(files, folder))
        parsed = _scale(scale)
        with app.store.tables() as tables:
            _check_marks_fit(tables, item.id, parsed)
            if admit:
                admit(tables, Rubric.of(parsed))
            tables.update(item.id, scale=scale.strip(), **typed)
    except ComarkerError as error:
        return request.page("task.html", 400, typed={**typed, "scale": scale}, error=error)
    if first:
        uploads.discard(app, item)
    return request.go("mark")
