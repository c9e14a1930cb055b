"""What every page's function is given: the desk, the class or bank, and ways to answer."""

import re
from collections.abc import AsyncIterator, Callable
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import Annotated, Any, TypeVar
from urllib.parse import quote, urlencode

from fastapi import Depends, Request, Response
from fastapi.responses import HTMLResponse, RedirectResponse

from comarker.errors import ComarkerError
from comarker.reports.pages import environment
from comarker.web.desk import Desk
from comarker.web.store.database import Item, Missing
from comarker.web.uploads import MAX_UPLOAD_BYTES, safe_name
from comarker.wording import Message

PATIENCE_SECONDS = 1.0
"""Work that takes longer than this shows its progress."""
LANGUAGES = ("en", "zh")
_IN_THE_APP = {
    r'add --mark-column ("[^"]*")': r"choose \1 as the column of marks",
    r"Give --(\w+)-column one of": r"Choose the \1 column from",
    r"with --\w+-column": "under Columns",
    r"--(\w+)-column": r"the \1 column",
    r", and (this|this sheet) after --gradebook": r"; \1 is asked for later, under Downloads",
    r", and this after --marks": "",
    r"with --assignment": "in the Assignment box",
    r"--scale": "the class's scale",
    r"--fast": "fast mode",
}
"""The jobs' messages name options of the command line."""

T = TypeVar("T")


def language_of(request: Request) -> str:
    asked = (request.query_params.get("language"), request.cookies.get("comarker-language"))
    browser = request.headers.get("accept-language", "")[:2].lower()
    return next((code for code in (*asked, browser) if code in LANGUAGES), "en")


def for_the_app(message: object, desk: Desk) -> str:
    """A job's message without the app's own folders, and in terms of its pages."""
    said = message.line if isinstance(message, ComarkerError) else message
    if isinstance(said, Message):
        return said
    text = re.sub(re.escape(str(desk.files)) + r"(?:[/\\]\w+){2}[/\\]", "", str(said))
    for option, words in _IN_THE_APP.items():
        text = re.sub(option, words, text)
    return text


def local_time(time: str) -> str:
    return f"{datetime.fromisoformat(time).astimezone():%Y-%m-%d %H:%M:%S}"


def page(request: Request, template: str, status: int = 200, /, **values: Any) -> Response:
    language, item = language_of(request), getattr(request.state, "item", None)
    shared = {
        "item": item,
        "here": f"/{item.kind}/{item.id}" if item else "",
        "query": dict(request.query_params),
        "tab": "",
        "error": None,
        "plain": lambda message: for_the_app(message, request.app.state.desk),
        "framed": lambda said: (
            said if isinstance(said, Message) else Message("Not done. {cause}", cause=said)
        ),
        "local_time": local_time,
        "max_upload": MAX_UPLOAD_BYTES,
        "posted": request.method != "GET",
    }
    html = environment(language, "comarker.web").get_template(template).render(shared | values)
    response = HTMLResponse(html.encode(errors="replace"), status)
    if "language" in request.query_params:
        response.set_cookie("comarker-language", language, max_age=365 * 86400, samesite="strict")
    return response


def attachment(path: Path, name: str = "") -> Response:
    """From memory, as the file is about to go."""
    disposition = f"attachment; filename*=UTF-8''{quote(safe_name(name or path.name))}"
    return Response(path.read_bytes(), 200, {"Content-Disposition": disposition}, "application/octet-stream")


@dataclass(frozen=True)
class Visit:
    request: Request
    desk: Desk
    item: Item

    @property
    def language(self) -> str:
        return language_of(self.request)

    def page(self, template: str, status: int = 200, /, **values: Any) -> Response:
        return page(self.request, template, status, **values)

    def go(self, where: str, fragment: str = "", **query: object) -> Response:
        rest = f"?{urlencode(query)}" * bool(query) + f"#{fragment}" * bool(fragment)
        return RedirectResponse(f"/{self.item.kind}/{self.item.id}/{where}{rest}", 303)

    def update(self, **changes: Any) -> Item:
        with self.desk.store.tables() as tables:
            return tables.update(self.item.id, **changes)

    def result(self, name: str, inputs: object, work: Callable[[], T], wait: bool = False) -> T:
        """Raises Unfinished while a page could show progress. A form waits, or what it sent would be lost."""
        patience = None if wait or self.request.method != "GET" else PATIENCE_SECONDS
        context = self.desk.working_on(self.item.id)
        return self.desk.workroom.result((self.item.id, name), inputs, work, context, patience)


def _desk(request: Request) -> Desk:
    return request.app.state.desk


TheDesk = Annotated[Desk, Depends(_desk)]


async def _held(id: str, desk: TheDesk) -> AsyncIterator[None]:
    # Async, so that the thread of the page's function inherits the cache's ledger.
    with desk.working_on(id):
        yield


def _visit(request: Request, id: str, desk: TheDesk, _: Annotated[None, Depends(_held)]) -> Visit:
    with desk.store.tables() as tables:
        item = tables.item(id)
    if not request.url.path.startswith(f"/{item.kind}/"):
        raise Missing
    request.state.item = item
    return Visit(request, desk, item)


Visiting = Annotated[Visit, Depends(_visit)]
