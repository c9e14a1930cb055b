"""An exam office's pages: its files and settings, what moderation found, and the third marker's desk."""

from collections.abc import Mapping, Sequence
from copy import deepcopy
from pathlib import Path
from typing import Annotated, Literal

from fastapi import APIRouter, Form, Request, Response
from pydantic import BaseModel

from comarker.errors import ComarkerError, cause_of
from comarker.formats.essays.reading import Columns, text_hash
from comarker.formats.tables import columns
from comarker.formats.tables.reading import TABLE_SUFFIXES
from comarker.formats.tables.writing import write_table
from comarker.jobs.assignment.options import MarkOptions, read_assignment
from comarker.jobs.moderate import Moderation, SecondMarking
from comarker.jobs.moderate.command import Exam
from comarker.jobs.moderate.results import check_tolerance
from comarker.jobs.moderate.sheet import Typed
from comarker.records import Scale
from comarker.reports.moderation import HABITS
from comarker.reports.pages import write_page
from comarker.runtime.executor import Executor
from comarker.web import uploads
from comarker.web.pages import ForItem, ItemRequest, TheApp, attachment
from comarker.web.store import moderation as store
from comarker.web.store.core import Missing
from comarker.wording import Message, joined

router = APIRouter(prefix="/moderations")

_MARKER = columns.Role.called(
    "marker", "rater examiner grader scorer marked_by 评卷员 阅卷人 阅卷老师 评分员 评卷人"
)
_THIRD = columns.Role.called("third", "third_mark 三评 三评评分")


class Settings(BaseModel):
    name: str = ""
    scale: str = ""
    tolerance: str = ""
    prompt: str = ""
    fast: bool = False
    id: str = ""
    text: str = ""
    mark: str = ""
    marker: str = ""
    third: str = ""
    marks_file: str = ""
    """The one of the uploaded tables that holds the first marks, if the essays' own does not."""

    @property
    def columns(self) -> dict[str, str]:
        return self.model_dump(include={"id", "text", "mark", "marker", "third", "marks_file"})


def _saved(request: ItemRequest) -> Settings:
    item = request.item
    with request.app.store.tables() as tables:
        tolerance = store.tolerance(tables, item.id)
    return Settings(
        name=item.name,
        scale=item.scale,
        tolerance="" if tolerance is None else f"{tolerance:g}",
        prompt=item.prompt,
        fast=item.fast,
        **item.columns,
    )


def _read(files: Sequence[Path], settings: Settings, executor: Executor) -> Exam:
    options = MarkOptions(
        scale=settings.scale,
        marks=next((path for path in files if path.name == settings.marks_file), None),
        prompt=settings.prompt,
        fast=settings.fast,
        columns=Columns(settings.id or None, settings.text or None, settings.mark or None),
    )
    with uploads.ONE_READER:
        read = read_assignment([path for path in files if path != options["marks"]], options, executor)
    return Exam.of(read, settings.marker or None, settings.third or None)


def _moderation(request: ItemRequest) -> Moderation:
    """The third marks that were given here take the place of any in the uploaded table."""
    settings, files = _saved(request), uploads.uploaded(request.app, request.item)

    def work() -> tuple[SecondMarking, Typed]:
        with request.executor as executor:
            exam = _read(files, settings, executor)
            return exam.second_marking(), exam.typed

    inputs = request.item.upload, settings.model_dump(exclude={"name", "tolerance"})
    second, uploaded = request.result("moderation", inputs, work)
    typed = deepcopy(uploaded)
    with request.app.store.tables() as tables:
        for id_, seen, mark in store.third_marks(tables, request.item.id):
            if id_ in second.essays and text_hash(second.essays[id_].text) == seen:
                typed.thirds[id_] = second.scale.read(mark)
    return Moderation(second, float(settings.tolerance), typed)


@router.post("")
def create(http: Request, app: TheApp, files: uploads.Files) -> Response:
    with app.creating("moderations", uploads.title(files)) as item:
        uploads.receive(app, item, files)
    return ItemRequest(http, app, item).go("settings")


@router.get("/{id}")
def resume(request: ForItem) -> Response:
    return request.go("overview")


def _headers(files: Sequence[Path]) -> list[str]:
    return uploads.headers(files, (columns.ID, columns.TEXT, columns.MARK, _MARKER))


def _proposed(files: Sequence[Path], headers: Sequence[str]) -> Mapping[str, str]:
    """What the files themselves suggest, for a form that has never been saved."""
    tables = [path for path in files if path.suffix.lower() in TABLE_SUFFIXES]
    without_essays = [path.name for path in tables if not columns.TEXT.candidates(_headers([path]))]
    found = {role.name: role.candidates(headers) for role in (_MARKER, _THIRD)}
    found["marks_file"] = without_essays if len(files) > 1 else []
    return {name: candidates[0] for name, candidates in found.items() if len(candidates) == 1}


def _settings_page(
    request: ItemRequest, error: ComarkerError | None = None, typed: Settings | None = None
) -> Response:
    files = uploads.uploaded(request.app, request.item)
    headers = _headers(files)
    if not (typed or request.item.scale):
        typed = _saved(request).model_copy(update=_proposed(files, headers))
    return request.page(
        "moderation_settings.html",
        400 if error else 200,
        typed=typed or _saved(request),
        files=[path.name for path in files],
        tables=[path.name for path in files if path.suffix.lower() in TABLE_SUFFIXES and len(files) > 1],
        headers=headers,
        error=error,
    )


@router.get("/{id}/settings")
def settings(request: ForItem) -> Response:
    return _settings_page(request)


def _tolerance(typed: str, scale: Scale) -> float:
    try:
        tolerance = float(typed.replace(",", "."))
    except ValueError:
        tolerance = -1
    check_tolerance(tolerance, scale)
    return tolerance


@router.post("/{id}/settings")
def change_settings(request: ForItem, typed: Annotated[Settings, Form()]) -> Response:
    item = request.item
    try:
        scale = Scale.parse(typed.scale)
        tolerance = _tolerance(typed.tolerance, scale)
        _read(uploads.uploaded(request.app, item), typed, Executor())
        with request.app.store.tables() as tables:
            if str(scale) != item.scale and store.third_marks(tables, item.id):
                raise ComarkerError(
                    Message(
                        "Third marks have been given on the scale {scale}, so it cannot change.",
                        scale=item.scale,
                    )
                )
            store.set_tolerance(tables, item.id, tolerance)
            changes = {"scale": str(scale), "prompt": typed.prompt.strip(), "fast": typed.fast}
            tables.update(item.id, name=typed.name.strip() or item.name, columns=typed.columns, **changes)
    except ComarkerError as error:
        return _settings_page(request, error, typed)
    return request.go("overview")


@router.post("/{id}/upload")
def upload(request: ForItem, files: uploads.Files) -> Response:
    """The stored files stay until the new ones have been read."""
    app, item, settings = request.app, request.item, _saved(request)
    try:
        with app.scratch(item) as folder:
            paths = uploads.save(files, folder)
            if settings.marks_file not in [path.name for path in paths]:
                settings.marks_file = _proposed(paths, []).get("marks_file", "")
            if item.scale:
                _read(paths, settings, Executor())
    except ComarkerError as error:
        kept = Message("The stored files have not changed.")
        return _settings_page(request, ComarkerError(joined([error.message, kept])))
    for file in files:
        file.file.seek(0)
    uploads.receive(app, item, files, columns=settings.columns)
    return request.go("overview")


@router.get("/{id}/overview")
def overview(request: ForItem) -> Response:
    """It shows no essay's mark or score, as the third marker may pass through it."""
    if not request.item.scale:
        return request.go("settings")
    try:
        moderation = _moderation(request)
    except ComarkerError as error:
        return _settings_page(request, error)
    return request.page(
        "moderation_overview.html", overview=moderation.overview, notices=moderation.notices, habits=HABITS
    )


def _set_up(request: ItemRequest) -> Moderation:
    if not request.item.scale:
        raise Missing
    return _moderation(request)


@router.get("/{id}/downloads/moderation.{kind}")
def download(request: ForItem, kind: Literal["csv", "xlsx", "html"]) -> Response:
    moderation = _set_up(request)
    with request.app.scratch(request.item) as folder:
        path = folder / f"moderation.{kind}"
        if kind == "html":
            write_page(moderation.report(request.language), path)
        else:
            write_table(moderation.sheet(request.language), path)
        return attachment(path, f"{request.item.name}-{path.name}")


def _desk(
    request: ItemRequest,
    moderation: Moderation,
    essay: str,
    saved: str = "",
    typed: str = "",
    refused: str = "",
) -> Response:
    """The page is given no first mark, marker, score or gap, nor a reason that would tell which is higher."""
    thirds = {r.id: r.third for r in moderation.results if r.refer or r.flags or r.third is not None}
    shown = {id_: "" if third is None else moderation.scale.show(third) for id_, third in thirds.items()}
    if essay and essay not in shown:
        raise Missing
    queue, at = list(shown), list(shown).index(essay) if essay else len(shown)
    return request.page(
        "moderation_third.html",
        400 if refused else 200,
        essay=moderation.essays.get(essay),
        seen=text_hash(moderation.essays[essay].text) if essay else "",
        findings=moderation.findings(essay),
        scale=moderation.scale,
        typed=typed or shown.get(essay, ""),
        given=shown.get(essay, ""),
        refused=refused,
        saved=(saved, shown[saved]) if saved in shown else None,
        done=sum(map(bool, shown.values())),
        total=len(shown),
        previous=queue[max(at - 1, 0) : at],
        following=queue[at + 1 : at + 2],
    )


def _next(moderation: Moderation, after: str = "") -> str:
    """The next essay that waits, going round to any that were skipped."""
    ids = [result.id for result in moderation.results]
    start = ids.index(after) + 1 if after in ids else 0
    onwards = moderation.results[start:] + moderation.results[:start]
    return next((r.id for r in onwards if r.refer and r.third is None and r.id != after), "")


@router.get("/{id}/third")
def third(request: ForItem, essay: str = "", saved: str = "") -> Response:
    moderation = _set_up(request)
    if not essay and (waiting := _next(moderation)):
        return request.go("third", essay=waiting, **{"saved": saved} if saved else {})
    return _desk(request, moderation, essay, saved)


@router.post("/{id}/third")
def give_third(
    request: ForItem,
    essay: str,
    seen: Annotated[str, Form()],
    mark: Annotated[str, Form()] = "",
    clear: Annotated[bool, Form()] = False,
) -> Response:
    moderation = _set_up(request)
    if essay not in moderation.essays:
        raise Missing
    if seen != text_hash(moderation.essays[essay].text):
        changed = Message(
            "This essay was replaced while you read it. Read it again, and then save your mark."
        )
        return _desk(request, moderation, essay, refused=changed)
    try:
        shown = "" if clear else moderation.scale.show(moderation.scale.read(mark))
    except ValueError as error:
        return _desk(
            request,
            moderation,
            essay,
            typed=mark,
            refused=Message("Not saved: {cause}.", cause=cause_of(error)),
        )
    with request.app.store.tables() as tables:
        store.set_third_mark(tables, request.item.id, store.ThirdMark(essay, seen, shown))
    referred = any(result.refer for result in moderation.results if result.id == essay)
    following = essay if clear and referred else _next(moderation, essay)
    return request.go("third", **{"essay": following} if following else {}, saved=essay)
