"""A running `comarker serve`, and a teacher or a program that uses it."""

import subprocess
import sys
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from time import sleep
from typing import Any

import httpx
from lxml import html

POLL_SECONDS = 0.05


class Visitor:
    def __init__(self, address: str) -> None:
        printed = httpx.URL(address)
        self._client = httpx.Client(
            base_url=printed.copy_with(query=None), follow_redirects=True, timeout=None, trust_env=False
        )
        self._key, self.page = next(iter(printed.params.values())), self._client.get(printed)

    def _settled(self, page: httpx.Response) -> httpx.Response:
        while page.status_code == 202:
            sleep(POLL_SECONDS)
            page = self._client.get(page.url)
        return page.raise_for_status()

    def _beside(self, name: str) -> str:
        return f"{self.page.url.path.rpartition('/')[0]}/{name}"

    def _send(self, url: str, **sent: Any) -> None:
        self.page = self._settled(self._client.post(url, **sent))

    def start_class(self, table: Path, scale: str, fast: bool) -> None:
        """From the upload to the first essay to mark."""
        self._send("/classes", files={"files": (table.name, table.read_bytes())})
        self._send(self._beside("task"), data={"scale": scale, "fast": fast})

    def mark(self, marks: Mapping[str, str]) -> None:
        """From Enter to the next page, which has the rescored class's figures."""
        if not html.fromstring(self.page.text).find_class("give"):
            self._send(self._beside("round"))
        (form,) = html.fromstring(self.page.text).find_class("give")
        self._send(form.action, data={**form.fields, "mark": marks[httpx.URL(form.action).params["essay"]]})

    def fetch(self, name: str) -> None:
        """A page or a download of the class."""
        self._settled(self._client.get(self._beside(name)))

    def start_bank(self, table: Path, fast: bool) -> None:
        """From the upload to the first groups to review."""
        self._send("/banks", files={"files": (table.name, table.read_bytes())}, data={"fast": fast})

    def call(self, name: str, body: Mapping[str, Any]) -> None:
        key = {"Authorization": f"Bearer {self._key}"}
        self._client.post(f"/api/v1/{name}", json=body, headers=key).raise_for_status()


@contextmanager
def served() -> Iterator[Visitor]:
    """A new server, with no classes or banks."""
    with TemporaryDirectory() as data:
        command = [sys.executable, "-m", "comarker", "serve", "--port", "0", "--no-browser", "--data", data]
        with subprocess.Popen(
            command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True
        ) as server:
            try:
                assert server.stdout
                yield Visitor(server.stdout.readline().strip())
            finally:
                server.terminate()
