"""What every page's function is given: the app's state, the task, class or bank, and ways to answer."""

import os
import re
from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import Annotated, Any, TypeVar
from urllib.parse import quote, urlencode

from fastapi import Depends, Request, Response
from fastapi.responses import HTMLResponse, RedirectResponse

from comarker.errors import ComarkerError
from comarker.formats.archives import safe_name
from comarker.reports.pages import environment
from comarker.runtime.executor import Executor
from comarker.web.pictures import PaperView
from comarker.web.state import AppState
from comarker.web.store.core import Item, Missing
from comarker.web.uploads import MAX_UPLOAD_BYTES
from comarker.wording import Message, joined

PATIENCE_SECONDS = 1.0
"""Work that takes longer than this shows its progress."""
LANGUAGES = ("en", "zh")
_REMEDIES = {
    "columns": Message("You can choose the column under Columns."),
    "scale": Message("You can change the scale under Settings."),
    "encoder": Message(
        "Fast mode, under Settings, needs no language model. For mirrors and proxies, see docs/install.md."
    ),
}
"""What a teacher can do in the app about an error's `setting`, in place of its hint for the command line."""

T = TypeVar("T")


def language_of(request: Request) -> str:
    asked = (request.query_params.get("language"), request.cookies.get("comarker-language"))
    browser = request.headers.get("accept-language", "")[:2].lower()
    return next((code for code in (*asked, browser) if code in LANGUAGES), "en")


def without_folders(said: Any, app: AppState) -> Any:
    """A message that calls each uploaded file by its own name, and not by where the app keeps it."""
    if isinstance(said, Message):
        values = {name: without_folders(value, app) for name, value in said.values.items()}
        return Message(said.template, **values)  # not translated
    if not isinstance(said, str | Path):
        return said
    text = re.sub(re.escape(str(app.files)) + r"(?:[/\\]\w+){2}[/\\]", "", str(said))
    return text.replace(f"{app.folder}{os.sep}", "")


def explained(error: ComarkerError | str, app: AppState, at_hand: Collection[str] = ()) -> str:
    """An error as a page shows it. A setting that is `at_hand`, on that very page, needs no directions."""
    if not isinstance(error, ComarkerError):
        return without_folders(error, app)
    message, setting = without_folders(error.message, app), error.setting.partition(".")[0]
    return joined([message, _REMEDIES[setting]]) if setting in _REMEDIES.keys() - at_hand else message


def local_time(time: str) -> str:
    return f"{datetime.fromisoformat(time).astimezone():%Y-%m-%d %H:%M:%S}"


def page(request: Request, template: str, status: int = 200, /, **values: Any) -> Response:
    language, item = language_of(request), getattr(request.state, "item", None)
    shared = {
        "item": item,
        "group": getattr(request.state, "group", None),
        "here": f"/{item.kind}/{item.id}" if item else "",
        "query": dict(request.query_params),
        "tab": "",
        "error": None,
        "plain": lambda message: without_folders(message, request.app.state.app),
        "explained": lambda error, *at_hand: explained(error, request.app.state.app, at_hand),
        "faulty": getattr(values.get("error"), "setting", ""),
        "assets": (),
        "paper": PaperView(request.app.state.app, item),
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
class ItemRequest:
    """A request that concerns one task, class or bank."""

    http: Request
    app: AppState
    item: Item

    @property
    def executor(self) -> Executor:
        return self.app.executor(self.item.id)

    @property
    def language(self) -> str:
        return language_of(self.http)

    def page(self, template: str, status: int = 200, /, **values: Any) -> Response:
        return page(self.http, template, status, **values)

    def go(self, where: str, fragment: str = "", **query: object) -> Response:
        rest = f"?{urlencode(query)}" * bool(query) + f"#{fragment}" * bool(fragment)
        return RedirectResponse(f"/{self.item.kind}/{self.item.id}/{where}{rest}", 303)

    def update(self, **changes: Any) -> Item:
        with self.app.store.tables() as tables:
            return tables.update(self.item.id, **changes)

    def result(self, name: str, inputs: object, work: Callable[[], T], wait: bool = False) -> T:
        """Raises Unfinished while a page could show progress. A form waits, or what it sent would be lost."""
        patience = None if wait or self.http.method != "GET" else PATIENCE_SECONDS
        context = self.app.tasks.holding(self.item.id)
        return self.app.tasks.result((self.item.id, name), inputs, work, context, patience)


def _app(request: Request) -> AppState:
    return request.app.state.app


TheApp = Annotated[AppState, Depends(_app)]


def _held(id: str, app: TheApp) -> Iterator[None]:
    with app.tasks.holding(id):
        yield


def _item_request(request: Request, id: str, app: TheApp, _: Annotated[None, Depends(_held)]) -> ItemRequest:
    with app.store.tables() as tables:
        item = tables.item(id)
        group = tables.item(item.group) if item.group else None
    if not request.url.path.startswith(f"/{item.kind}/"):
        raise Missing
    request.state.item, request.state.group = item, group
    return ItemRequest(request, app, item)


ForItem = Annotated[ItemRequest, Depends(_item_request)]
