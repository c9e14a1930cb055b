"""The app's parts put together, its first page, and its answers to what goes wrong."""

from collections import defaultdict
from importlib.metadata import version
from pathlib import Path

from fastapi import APIRouter, FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import FileResponse, RedirectResponse
from starlette.exceptions import HTTPException

from comarker import reports
from comarker.errors import ComarkerError, cause_of, unloadable
from comarker.formats.archives import MAX_ENTRIES
from comarker.formats.documents.reading import MAX_MARKUP_BYTES
from comarker.web.background import Superseded, Unfinished
from comarker.web.pages import TheApp, page
from comarker.web.routes import (
    api,
    api_bank,
    api_essays,
    api_moderation,
    api_scans,
    api_standards,
    banks,
    classes,
    downloads,
    feedback,
    intake,
    marking,
    moderation,
    paper,
    points,
    standard,
    task,
)
from comarker.web.security import Guard, is_api, refusal
from comarker.web.state import AppState
from comarker.web.store.banks import decided as decided_in
from comarker.web.store.core import Missing
from comarker.web.uploads import MAX_UPLOAD_BYTES
from comarker.wording import Message

_TYPES = {".css": "text/css", ".js": "text/javascript", ".svg": "image/svg+xml"}
"""The Windows registry often has these wrong."""
_STATIC = {path.name: path for path in Path(__file__).with_name("static").iterdir() if path.suffix in _TYPES}
_STATIC["style.css"] = Path(reports.__file__).with_name("templates") / "style.css"

router = APIRouter()


@router.get("/")
def home(request: Request, app: TheApp) -> Response:
    with app.store.tables() as tables:
        groups = {group.id: group for group in tables.items("groups")}
        tasks = defaultdict(list)  # so that the class with the newest task comes first
        for each in tables.items("classes"):
            tasks[each.group].append(classes.TaskLine.of(tables, each))
        decided = [(bank, decided_in(tables, bank.id)) for bank in tables.items("banks")]
        moderations = tables.items("moderations")
    listed = [(groups.get(id_), lines) for id_, lines in tasks.items()]
    return page(request, "home.html", classes=listed, banks=decided, moderations=moderations)


@router.get("/static/{name}")
def static(name: str) -> Response:
    if name not in _STATIC:
        raise Missing
    return FileResponse(_STATIC[name], media_type=_TYPES[_STATIC[name].suffix])


@router.post("/classes/{id}/delete")
@router.post("/groups/{id}/delete")
@router.post("/banks/{id}/delete")
@router.post("/moderations/{id}/delete")
def delete(id: str, app: TheApp) -> Response:
    with app.store.tables() as tables:
        item = tables.item(id)
    app.delete(item.id)
    return RedirectResponse("/?deleted=1", 303)


def _explain(request: Request, error: Exception) -> Response:
    failed = Message("That did not work")
    match error:
        case Unfinished():
            return page(request, "progress.html", 202, progress=error.progress)
        case Missing() | HTTPException(status_code=404 | 405):
            gone = Message("It may have been deleted, or the address is mistyped.")
            return refusal(request, 404, Message("There is nothing here"), gone)
        case Superseded():
            return refusal(
                request, 409, failed, Message("It was changed in another tab meanwhile. Try again.")
            )
        case RequestValidationError() if is_api(request):
            return refusal(request, 422, failed, api.wrong_fields(error))
        case HTTPException(status_code=413):
            return refusal(request, 413, failed, Message("The upload is over the limit. Split it."))
        case HTTPException() | RequestValidationError():
            garbled = Message("What was sent was incomplete, or had too many files. Load the page again.")
            return refusal(request, getattr(error, "status_code", 422), failed, garbled)
        case ComarkerError():
            return refusal(request, 400, failed, error)
        case ImportError():
            return refusal(request, 400, failed, unloadable(error))
        case OSError():
            disk = Message("A file could not be read or written: {cause}.", cause=cause_of(error))
            return refusal(request, 400, failed, disk)
    fault = Message("This is a fault in Comarker, and its window has the details. Your saved marks are safe.")
    return refusal(request, 500, failed, fault)


def create_app(app: AppState, port: int) -> FastAPI:
    site = FastAPI(
        title="Comarker",
        version=version("comarker"),
        openapi_url="/api/v1/openapi.json",
        docs_url=None,  # both of these pages load from a CDN
        redoc_url=None,
        telemetry={"tracing": False, "metrics": False, "logs": False, "auto_configure": False},
        max_body_size=MAX_UPLOAD_BYTES,
        form_limits={"max_files": MAX_ENTRIES, "max_part_size": MAX_MARKUP_BYTES},
    )
    site.state.app = app
    site.add_middleware(Guard, secret=app.secret, port=port)
    site.include_router(router, include_in_schema=False)
    for pages in (
        classes,
        intake,
        paper,
        task,
        points,
        marking,
        feedback,
        downloads,
        standard,
        banks,
        moderation,
    ):
        site.include_router(pages.router, include_in_schema=False)
    site.include_router(
        api.versioned(
            api_essays.router, api_scans.router, api_standards.router, api_bank.router, api_moderation.router
        )
    )
    expected = (
        Unfinished,
        Missing,
        Superseded,
        HTTPException,
        RequestValidationError,
        ComarkerError,
        ImportError,
        OSError,
    )
    for kind in (*expected, Exception):
        site.add_exception_handler(kind, _explain)
    return site
