"""In the app, with 200 essays and 50 marks: rescoring after a mark, against the first cold run (on Linux)."""

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import httpx
import numpy as np
from lxml import html

from benchmarks import corpora
from benchmarks.harness import arguments, print_header, print_row
from comarker.formats.tables.writing import Output, csv_text
from comarker.jobs.encoders import download_encoders
from comarker.runtime.storage import encoders_folder

CLASS_SIZE, MARKS, TIMED = 200, 50, 10


class Teacher:
    def __init__(self, printed: str, corpus: corpora.Corpus) -> None:
        self.corpus, root = corpus, printed.partition("/?")[0]
        self.browser = httpx.Client(base_url=root, follow_redirects=True, timeout=None, trust_env=False)
        self.page = self.browser.get(printed)

    def _send(self, url: str, **sent: dict) -> None:
        self.page = self.browser.post(url, **sent)
        while self.page.status_code == 202:
            self.page = self.browser.get(self.page.url)
        self.page.raise_for_status()

    def start(self) -> None:
        """From the upload to the first essay to mark."""
        rows = [
            {"id": id_, "text": text} for id_, text in zip(self.corpus.ids, self.corpus.texts, strict=True)
        ]
        self._send(
            "/classes", files={"files": ("a.csv", csv_text(Output(("id", "text"), rows[:CLASS_SIZE])))}
        )
        self._send(self.page.url.path.replace("read", "task"), data={"scale": str(self.corpus.scale)})

    def mark(self) -> None:
        """From Enter to the next page, which has the rescored class's figures."""
        if not html.fromstring(self.page.text).find_class("give"):
            self._send(self.page.url.path.replace("mark", "round"))
        (form,) = html.fromstring(self.page.text).find_class("give")
        mark = self.corpus.marks[self.corpus.ids.index(httpx.URL(form.action).params["essay"])]
        self._send(form.action, data={**form.fields, "mark": f"{mark:g}"})


def cost(work: Callable[[], None], server: int) -> np.ndarray:
    """Seconds on the clock, and seconds of the server's processor time."""

    def clocks() -> np.ndarray:
        ticks = sum(map(int, Path(f"/proc/{server}/stat").read_text().rpartition(")")[2].split()[11:13]))
        return np.array([time.perf_counter(), ticks / os.sysconf("SC_CLK_TCK")])

    start = clocks()
    work()
    return clocks() - start


def main() -> None:
    corpus = corpora.asap(arguments(__doc__).data)[0]
    download_encoders(["en"])  # beforehand: fetching them would only flatter the ratio
    command = [sys.executable, "-m", "comarker", "serve", "--port", "0", "--no-browser"]
    with tempfile.TemporaryDirectory() as home:
        Path(home, "encoders").symlink_to(encoders_folder())
        environment = os.environ | {"COMARKER_HOME": home}
        with subprocess.Popen(command, env=environment, stdout=subprocess.PIPE, text=True) as server:
            try:
                teacher = Teacher(server.stdout.readline().strip(), corpus)
                cold = cost(teacher.start, server.pid)
                marks = np.array([cost(teacher.mark, server.pid) for _ in range(MARKS + TIMED)])[MARKS:]
            finally:
                server.terminate()
    print_header([f"{CLASS_SIZE} essays", "Seconds", "Share", "Processor seconds", "Share"])
    for name, (clock, processor) in {
        "first cold run": cold,
        f"a mark after {MARKS}, median of {TIMED}": np.median(marks, axis=0),
        "the slowest of them": marks.max(axis=0),
    }.items():
        print_row(name, [clock, f"{clock / cold[0]:.2%}", processor, f"{processor / cold[1]:.2%}"])


if __name__ == "__main__":
    main()
