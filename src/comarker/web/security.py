"""Who may ask: this computer, from the app's own pages, with the secret."""

import secrets

from fastapi import Request, Response
from fastapi.responses import JSONResponse, RedirectResponse
from starlette.datastructures import MutableHeaders
from starlette.types import ASGIApp, Receive, Scope, Send
from starlette.types import Message as Event

from comarker.errors import ComarkerError
from comarker.web.pages import language_of, page, without_folders
from comarker.wording import Message, translated

HEADERS = {
    "Content-Security-Policy": "default-src 'self'; base-uri 'none'; form-action 'self'; frame-ancestors 'none'",
    "Cache-Control": "no-store",  # or the browser would keep essays that have been deleted
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}


def is_api(request: Request) -> bool:
    return request.url.path.startswith("/api/")


def refusal(request: Request, status: int, title: str, detail: ComarkerError | str) -> Response:
    if not is_api(request):
        return page(request, "problem.html", status, title=title, detail=detail, status=status)
    error = detail if isinstance(detail, ComarkerError) else ComarkerError(detail)
    said = translated(without_folders(error.message, request.app.state.app), language_of(request))
    body = {"detail": said} | ({"setting": error.setting} if error.setting else {})
    return JSONResponse(body, status, {"WWW-Authenticate": "Bearer"} if status == 401 else {})


class Guard:
    def __init__(self, app: ASGIApp, secret: str, port: int) -> None:
        self.app, self.secret = app, secret
        self.hosts = [name + f":{port}" * (port != 80) for name in ("127.0.0.1", "localhost")]
        self.cookie = f"comarker-{port}"  # a browser shares cookies between ports

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def with_headers(message: Event) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(HEADERS)
            await send(message)

        answer = self._intercept(Request(scope)) if scope["type"] == "http" else None
        await (answer or self.app)(scope, receive, with_headers)

    def _is_secret(self, offered: str | None) -> bool:
        return secrets.compare_digest((offered or "").encode(errors="replace"), self.secret.encode())

    def _intercept(self, request: Request) -> Response | None:
        host, path = request.headers.get("host", ""), request.scope["path"]
        if host not in self.hosts or request.headers.get("origin", f"http://{host}") != f"http://{host}":
            foreign = Message("Comarker answers only its own pages, on this computer.")
            return JSONResponse({"detail": translated(foreign, language_of(request))}, 403)
        if path == "/" and self._is_secret(request.query_params.get("key")):
            welcome = RedirectResponse("/", 303)
            welcome.set_cookie(self.cookie, self.secret, httponly=True, samesite="lax")
            return welcome
        scheme, _, token = request.headers.get("authorization", "").partition(" ")
        offered = token if scheme.lower() == "bearer" else request.cookies.get(self.cookie)
        if self._is_secret(offered) or path.startswith("/static/"):
            return None
        detail = Message(
            "Open the whole address that Comarker printed when it started. It ends in a secret key."
        )
        if is_api(request):
            detail = Message("Send the key from the printed address as a bearer token.")
        return refusal(request, 401, Message("This page needs the key"), detail)
