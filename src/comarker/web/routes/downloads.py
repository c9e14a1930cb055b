"""What a teacher takes away: the sheet, the gradebook, the report, feedback and the model."""

from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any

from fastapi import APIRouter, Form, Response

from comarker.errors import ComarkerError
from comarker.formats.archives import zipped
from comarker.formats.tables.writing import write_table
from comarker.jobs.gradebook import check_gradebook, fill_gradebook
from comarker.reports.class_report import MAX_ESSAYS
from comarker.reports.pages import environment, write_page
from comarker.web import uploads
from comarker.web.background import Unfinished
from comarker.web.class_view import ClassView
from comarker.web.pages import ForItem, ItemRequest, attachment
from comarker.web.routes.intake import Files
from comarker.web.store.core import Missing
from comarker.wording import Message

router = APIRouter(prefix="/classes/{id}")

FILLED = "gradebook.csv"


def _sheet(room: ClassView, path: Path) -> None:
    write_table(room.sitting.marking(room.history).table, path)


def _report(room: ClassView, path: Path) -> None:
    if len(room.results) > MAX_ESSAYS:
        raise ComarkerError(Message("A report holds at most {count:,} essays.", count=MAX_ESSAYS))
    write_page(room.sitting.marking(room.history, True).report(room.request.language), path)


def _feedback(room: ClassView, path: Path) -> None:
    template = environment(room.request.language, "comarker.web").get_template("student.html")
    pages = {
        f"{s.number:03} {uploads.safe_name(s.name)}.html": template.render(s=s).encode(errors="replace")
        for s in room.sitting.marking(room.history, True).students
    }
    path.write_bytes(zipped(pages))


WRITERS: dict[str, Callable[[ClassView, Path], None]] = {
    "scores.xlsx": _sheet,
    "scores.csv": _sheet,
    "report.html": _report,
    "feedback.zip": _feedback,
    "model.comarker": lambda room, path: room.sitting.save_scorer(room.history, path),
}


def _page(request: ItemRequest, status: int = 200, **values: Any) -> Response:
    room, progress = ClassView(request), None
    try:
        if request.http.method == "GET":
            room.advice()
    except Unfinished as unfinished:
        progress = unfinished.progress
    return request.page("downloads.html", status, room=room, progress=progress, **{"filling": None} | values)


@router.get("/downloads")
def downloads(request: ForItem) -> Response:
    return _page(request)


@router.post("/downloads")
def gradebook(request: ForItem, files: Files, assignment: Annotated[str, Form()] = "") -> Response:
    room, column = ClassView(request), assignment.strip() or None
    try:
        with request.app.scratch(request.item) as folder:
            sheet, out = uploads.save(files, folder)[0], folder / f"{folder.name}.csv"
            essays = room.sitting.class_.essays
            with_feedback = check_gradebook(sheet, out, essays, room.scale, assignment=column)
            marking = room.sitting.marking(room.history, with_feedback)
            comments = {each.essay.id: each.as_text(request.language) for each in marking.students}
            filling = fill_gradebook(
                sheet, out, essays, marking.results, room.scale, assignment=column, feedback=comments
            )
            out.replace(request.app.folder_of(request.item) / FILLED)
    except ComarkerError as error:
        return _page(request, 400, error=error)
    return _page(request, filling=filling)


@router.get("/downloads/{name}")
def download(request: ForItem, name: str) -> Response:
    called = f"{request.item.name[:50]} {name}"
    if name == FILLED and (filled := request.app.folder_of(request.item) / FILLED).exists():
        return attachment(filled, called)
    if name not in WRITERS:
        raise Missing
    with request.app.scratch(request.item) as folder:
        WRITERS[name](ClassView(request, wait=True), folder / name)
        return attachment(folder / name, called)
