"""Listening on this computer alone, once for each data folder."""

import socket
import sqlite3
import sys
import threading
import webbrowser
from contextlib import closing, suppress
from pathlib import Path

import uvicorn

from comarker.errors import ComarkerError
from comarker.runtime.progress import watched_by
from comarker.runtime.storage import desk_folder
from comarker.web.app import create_app
from comarker.web.state import AppState
from comarker.wording import Message, system_language, translated

LOOPBACK, USUAL_PORT = "127.0.0.1", 8642


def listen(port: int | None) -> socket.socket:
    try:
        return socket.create_server((LOOPBACK, USUAL_PORT if port is None else port))
    except OSError as error:
        if port is None:
            return listen(0)
        raise ComarkerError(
            Message("Port {port} is in use, or not allowed.", port=port),
            Message("Choose another --port."),
            "port",
        ) from error


def address(app: AppState, port: int) -> str:
    return f"http://{LOOPBACK}:{port}/?key={app.secret}"


def server_for(app: AppState, port: int) -> uvicorn.Server:
    # An access log would hold the secret and students' ids.
    config = uvicorn.Config(
        create_app(app, port),
        log_level="warning",
        access_log=False,
        proxy_headers=False,
        ws="none",
        timeout_graceful_shutdown=3,
    )
    return uvicorn.Server(config)


def run(folder: Path | None, port: int | None, browse: bool) -> None:
    app = AppState(folder or desk_folder())
    port_file = app.folder / "desk.port"

    def announce(port: int, message: str) -> None:
        print(address(app, port), flush=True)
        print(translated(message, system_language()), file=sys.stderr)
        if browse:  # some browsers do not return until they are closed
            threading.Thread(target=webbrowser.open, args=(address(app, port),)).start()

    # SQLite's lock works on every system, and goes with the process however that ends.
    with closing(sqlite3.connect(app.folder / "desk.lock", timeout=0)) as lock:
        try:
            lock.execute("BEGIN EXCLUSIVE")
        except sqlite3.OperationalError:
            return announce(
                int(port_file.read_text()), Message("Comarker is already running, at this address.")
            )
        with listen(port) as listening, suppress(KeyboardInterrupt):
            port = listening.getsockname()[1]
            port_file.write_text(str(port))
            app.finish_deleting()
            server = server_for(app, port)
            announce(
                port,
                Message("Open this address in your browser. Keep this window open; Ctrl+C stops Comarker."),
            )
            try:
                with watched_by(lambda *_: None):  # progress is for the pages, not the terminal
                    server.run([listening])
            finally:
                app.tasks.stop()
