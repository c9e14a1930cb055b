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
from comarker.web.classroom import Classroom
from comarker.web.routes.intake import Files
from comarker.web.store.database import Missing
from comarker.web.visits import Visit, Visiting, attachment
from comarker.web.work import Unfinished
from comarker.wording import Message

router = APIRouter(prefix="/classes/{id}")

FILLED = "gradebook.csv"


def _sheet(room: Classroom, path: Path) -> None:
    write_table(room.sitting.marking(room.history).table, path)


def _report(room: Classroom, path: Path) -> None:
    if len(room.results) > MAX_ESSAYS:
        raise ComarkerError(Message("A report holds at most {count:,} essays.", count=MAX_ESSAYS))
    write_page(room.sitting.marking(room.history, True).report(room.visit.language), path)


def _feedback(room: Classroom, path: Path) -> None:
    template = environment(room.visit.language, "comarker.web").get_template("student.html")
    pages = {
        f"{s.number:03} {uploads.safe_name(s.name)}.html": template.render(s=s).encode(errors="replace")
        for s in room.sitting.marking(room.history, True).students
    }
    path.write_bytes(zipped(pages))


WRITERS: dict[str, Callable[[Classroom, Path], None]] = {
    "scores.xlsx": _sheet,
    "scores.csv": _sheet,
    "report.html": _report,
    "feedback.zip": _feedback,
    "model.comarker": lambda room, path: room.sitting.save_scorer(room.history, path),
}


def _page(visit: Visit, status: int = 200, **values: Any) -> Response:
    room, progress = Classroom(visit), None
    try:
        if visit.request.method == "GET":
            room.advice()
    except Unfinished as unfinished:
        progress = unfinished.progress
    return visit.page("downloads.html", status, room=room, progress=progress, **{"filling": None} | values)


@router.get("/downloads")
def downloads(visit: Visiting) -> Response:
    return _page(visit)


@router.post("/downloads")
def gradebook(visit: Visiting, files: Files, assignment: Annotated[str, Form()] = "") -> Response:
    room, column = Classroom(visit), assignment.strip() or None
    try:
        with visit.desk.scratch(visit.item) as folder:
            sheet, out = uploads.save(files, folder)[0], folder / f"{folder.name}.csv"
            essays = room.sitting.class_.essays
            with_feedback = check_gradebook(sheet, out, essays, room.scale, assignment=column)
            marking = room.sitting.marking(room.history, with_feedback)
            comments = {each.essay.id: each.as_text(visit.language) for each in marking.students}
            filling = fill_gradebook(
                sheet, out, essays, marking.results, room.scale, assignment=column, feedback=comments
            )
            out.replace(visit.desk.folder_of(visit.item) / FILLED)
    except ComarkerError as error:
        return _page(visit, 400, error=error)
    return _page(visit, filling=filling)


@router.get("/downloads/{name}")
def download(visit: Visiting, name: str) -> Response:
    called = f"{visit.item.name[:50]} {name}"
    if name == FILLED and (filled := visit.desk.folder_of(visit.item) / FILLED).exists():
        return attachment(filled, called)
    if name not in WRITERS:
        raise Missing
    with visit.desk.scratch(visit.item) as folder:
        WRITERS[name](Classroom(visit, wait=True), folder / name)
        return attachment(folder / name, called)
