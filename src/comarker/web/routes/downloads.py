"""What a teacher takes away: the sheet, the gradebook, the report, feedback and the model."""

import hashlib
from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any

from fastapi import APIRouter, Form, Query, Response
from pydantic import BaseModel, Field

from comarker.errors import ComarkerError
from comarker.formats.archives import zipped
from comarker.formats.tables.writing import write_table
from comarker.jobs.gradebook import Filling, check_gradebook, fill_gradebook
from comarker.jobs.handouts import file_stem, write_handouts
from comarker.reports.class_report import check_report_size
from comarker.reports.pages import environment, write_page
from comarker.reports.student_page import gradebook_texts, page_of
from comarker.web import uploads
from comarker.web.background import Unfinished
from comarker.web.class_view import ClassView
from comarker.web.pages import ForItem, ItemRequest, attachment
from comarker.web.store.core import Missing
from comarker.web.uploads import Files
from comarker.wording import Message

router = APIRouter(prefix="/classes/{id}")

NO_TOTAL = Message("A gradebook needs one grade for each student. Give the criteria weights, under Settings.")


class GradebookChoice(BaseModel):
    """All of it is in the address, so that each tab gets the gradebook that it asked for."""

    book: str = Field("", pattern="^[0-9a-f]{0,16}$")
    """The hash of an uploaded gradebook."""
    assignment: str = ""
    convert: bool = False

    @property
    def query(self) -> dict[str, Any]:
        return self.model_dump(exclude_defaults=True)


def _sheet(view: ClassView, path: Path) -> None:
    write_table(view.marking.sheet(view.request.language), path)


def _report(view: ClassView, path: Path) -> None:
    check_report_size(len(view.rows))
    write_page(view.with_feedback().report(view.request.language, view.spoken), path)


def _feedback(view: ClassView, path: Path) -> None:
    template = environment(view.spoken, "comarker.web").get_template("student.html")
    pages = {
        f"{file_stem(s)}.html": template.render(s=s, page=page_of(s, view.spoken)).encode(errors="replace")
        for s in view.with_feedback().students
        if not s.absent
    }
    path.write_bytes(zipped(pages))


def _handouts(view: ClassView, path: Path) -> None:
    write_handouts(view.with_feedback().students, view.spoken, path)


WRITERS: dict[str, Callable[[ClassView, Path], None]] = {
    "scores.xlsx": _sheet,
    "scores.csv": _sheet,
    "report.html": _report,
    "feedback.zip": _feedback,
    "handouts.zip": _handouts,
    "model.comarker": ClassView.save_model,
}


def _book_folder(request: ItemRequest, book: str) -> Path:
    return request.app.folder_of(request.item) / f"gradebook_{book}"


def _fill(view: ClassView, asked: GradebookChoice, output: Path, preview: bool) -> Filling:
    sheet = next(_book_folder(view.request, asked.book).glob("*"), None)
    if sheet is None:
        raise Missing
    if (scale := view.rubric.total) is None:
        raise ComarkerError(NO_TOTAL)
    output = output.with_suffix(sheet.suffix.lower())
    essays, column, convert = view.marking.essays, asked.assignment or None, asked.convert
    wanted = not preview and check_gradebook(sheet, output, essays, scale, assignment=column, convert=convert)
    comments, personal = gradebook_texts(view.with_feedback().students if wanted else [], view.spoken)
    results = view.marking.results
    return fill_gradebook(
        sheet,
        output,
        essays,
        results,
        scale,
        assignment=column,
        feedback=comments,
        personal=personal,
        convert=convert,
    )


@router.get("/downloads")
def downloads(request: ForItem, asked: Annotated[GradebookChoice, Query()]) -> Response:
    view, progress, filling, error = ClassView(request), None, None, None
    try:
        if asked.book:
            with request.app.scratch(request.item) as folder:
                filling = _fill(view, asked, folder / "gradebook.csv", preview=True)
    except ComarkerError as refused:
        error = refused
    try:
        view.proofread()
    except Unfinished as unfinished:
        progress = unfinished.progress
    values = {"view": view, "progress": progress, "filling": filling, "asked": asked, "no_total": NO_TOTAL}
    return request.page("downloads.html", 400 if error else 200, error=error, **values)


@router.post("/downloads")
def upload_gradebook(request: ForItem, files: Files, assignment: Annotated[str, Form()] = "") -> Response:
    with request.app.scratch(request.item) as scratch:
        sheet = uploads.save(files, scratch)[0]
        book = hashlib.sha256(sheet.name.encode() + sheet.read_bytes()).hexdigest()[:16]
        (folder := _book_folder(request, book)).mkdir(exist_ok=True)
        sheet.replace(folder / sheet.name)
    return request.go("downloads", **GradebookChoice(book=book, assignment=assignment.strip()).query)


@router.get("/downloads/{name}")
def download(request: ForItem, name: str, asked: Annotated[GradebookChoice, Query()]) -> Response:
    with request.app.scratch(request.item) as folder:
        if name in ("gradebook.csv", "gradebook.tsv", "gradebook.xlsx", "gradebook.xls"):
            name = _fill(ClassView(request, wait=True), asked, folder / name, preview=False).path.name
        elif name in WRITERS:
            WRITERS[name](ClassView(request, wait=True), folder / name)
        else:
            raise Missing
        return attachment(folder / name, f"{request.item.name[:50]} {name}")
