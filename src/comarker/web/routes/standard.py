"""The teacher's standard: what it is made from, downloading it, and adding a colleague's."""

import tempfile
from collections.abc import Mapping, Sequence
from contextlib import nullcontext
from functools import partial
from pathlib import Path

import numpy as np
from fastapi import APIRouter, Request, Response
from fastapi.responses import RedirectResponse

from comarker.errors import ComarkerError
from comarker.essays.scoring.standard import PastTask
from comarker.web import standards, uploads
from comarker.web.pages import PATIENCE_SECONDS, TheApp, attachment, page
from comarker.web.standards import Sources
from comarker.web.state import AppState
from comarker.web.uploads import Files
from comarker.wording import Message

router = APIRouter(prefix="/standard")


def _parts(app: AppState, patience: float | None = None) -> Mapping[str, Sequence[PastTask] | ComarkerError]:
    with app.store.tables() as tables:
        sources = Sources.all(tables)
    return app.tasks.result(("", "standard"), sources, partial(sources.parts, app), nullcontext(), patience)


def _page(request: Request, app: AppState, error: ComarkerError | None = None) -> Response:
    parts = _parts(app, None if error else PATIENCE_SECONDS)
    with app.store.tables() as tables:
        offered, groups = standards.on_offer(tables), tables.items("groups")
    return page(
        request,
        "standard.html",
        400 if error else 200,
        error=error,
        tasks=[item for item in reversed(offered) if item.kind == "classes" and parts.get(item.id)],
        colleagues=[item for item in reversed(offered) if item.kind == "colleagues"],
        faults={id_: part for id_, part in parts.items() if isinstance(part, ComarkerError)},
        class_names={group.id: group.name for group in groups},
        usable=bool(standards.standard_of(parts.values()).tasks),
    )


@router.get("")
def show(request: Request, app: TheApp) -> Response:
    return _page(request, app)


@router.get(f"/{standards.FILE_NAME}")
def download(app: TheApp) -> Response:
    with tempfile.TemporaryDirectory() as folder:
        standards.standard_of(_parts(app).values()).save(path := Path(folder, standards.FILE_NAME))
        return attachment(path)


@router.post("")
def add(request: Request, app: TheApp, files: Files) -> Response:
    """The teacher's own tasks are taken out of it, so that deleting one of them still removes its part."""
    with app.store.tables() as tables:
        own = {task.id for task in tables.items("classes")}
    mine = standards.standard_of(part for id_, part in _parts(app).items() if id_ in own)
    try:
        if len(uploads.named(files)) != 1:
            raise ComarkerError(Message("Choose one file."))
        with app.creating("colleagues", uploads.title(files)) as item:
            theirs = standards.received(app, item, uploads.named(files)[0][1])
            for task in mine.tasks:
                theirs = theirs.without(np.append(task.essays, task.marked))
            if not theirs.tasks:
                raise ComarkerError(Message("That standard holds no task but those that you have here."))
            theirs.save(standards.file_of(app, item))
            with app.store.tables() as tables:
                tables.update(item.id, edition=1)
    except ComarkerError as error:
        return _page(request, app, error)
    return RedirectResponse("/standard?added=1", 303)


@router.post("/{id}/delete")
def delete(id: str, app: TheApp) -> Response:
    with app.store.tables() as tables:
        item = tables.item(id, "colleagues")
    app.delete(item.id)
    return RedirectResponse("/standard?deleted=1", 303)
