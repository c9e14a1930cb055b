"""The app on a port of its own, and a teacher who uses it by its forms."""

import csv
import io
import threading
from contextlib import contextmanager
from pathlib import Path

import httpx
from conftest import CLASS, EXAMPLES
from lxml import html

from comarker.web.server import address, listen, server_for
from comarker.web.state import AppState

BANK = EXAMPLES / "bank" / "science.csv"


def as_files(files):
    return [("files", (f.name, f.read_bytes()) if isinstance(f, Path) else f) for f in files]


class Page:
    def __init__(self, response):
        assert response.status_code != 500
        self.status, self.url, self.source = response.status_code, response.url, response.text
        self.tree = html.fromstring(response.text)
        self.text = " ".join(self.tree.text_content().split())

    def rows(self):
        return [
            [" ".join(cell.text_content().split()) for cell in row] for row in self.tree.xpath("//tr[td]")
        ]

    def link(self, words):
        (address,) = self.tree.xpath("//a[normalize-space() = $words]/@href", words=words)
        return address

    @property
    def essay(self):
        return self.tree.findtext(".//article//h1")


class User(httpx.Client):
    def __init__(self, printed):
        self.printed, (root, self.secret) = printed, printed.split("/?key=")
        super().__init__(base_url=root, follow_redirects=True, timeout=120, trust_env=False)
        self.get(printed)

    def _finished(self, response):
        while response.status_code == 202:
            response = self.get(response.url)
        return Page(response)

    def open(self, url):
        return self._finished(self.get(url))

    def send_form(self, url, files=(), **fields):
        return self._finished(self.post(url, data=fields, files=as_files(files) or None))

    def upload(self, kind, files, **fields):
        return self.send_form(f"/{kind}", files, **fields).url.path.rpartition("/")[0]

    def new_class(self, files=None, **task):
        here = self.upload("classes", files or sorted(CLASS.iterdir()))
        page = self.set_task(here, **task)
        assert page.status == 200, page.text
        return here

    def add_task(self, group, files, **task):
        here = self.upload(f"{group[1:]}/tasks", files)
        page = self.set_task(here, **task)
        assert page.status == 200, page.text
        return here

    def set_task(self, here, criteria=(), model=None, **task):
        """Each criterion is a name, a scale, a weight, and perhaps its levels and its earlier name."""
        boxes = ("criterion", "criterion_scale", "criterion_weight", "criterion_levels", "criterion_was")
        rows = [(*criterion, "", "") for criterion in criteria]
        fields = {"scale": "0-15", "fast": "on"} | {box: [r[n] for r in rows] for n, box in enumerate(boxes)}
        files = {"model": ("saved.comarker", model)} if model else None
        return self._finished(self.post(f"{here}/task", data=fields | task, files=files))

    def submit(self, page, mark, **fields):
        """The mark's form, as that page had it. With criteria, `mark` is a list."""
        (form,) = page.tree.find_class("give")
        return self.send_form(form.action, **dict(form.form_values()) | {"mark": mark} | fields)

    def mark(self, here, marks):
        for essay, mark in marks.items():
            page = self.submit(self.open(httpx.URL(f"{here}/mark", params={"essay": essay})), mark)
            assert page.tree.xpath("//p[@role='status']")
        return page

    def add_late(self, here, files, **fields):
        """As the preview proposes, unless `fields` has a `choice`."""
        form = self.send_form(f"{here}/upload", files).tree.get_element_by_id("admission")
        return self.send_form(f"{here}/read", fingerprint=form.fields["fingerprint"], **fields)

    def sheet(self, here):
        """The downloaded CSV's rows, by id."""
        text = self.get(f"{here}/downloads/scores.csv").content.decode("utf-8-sig")
        return {row["id"]: row for row in csv.DictReader(io.StringIO(text))}


@contextmanager
def serving(folder):
    app = AppState(Path(folder))
    with listen(0) as listening:
        port = listening.getsockname()[1]
        server = server_for(app, port)
        thread = threading.Thread(target=server.run, args=([listening],))
        thread.start()
        try:
            user = User(address(app, port))
            yield user
            user.close()
        finally:
            server.should_exit = True
            thread.join()


def sheet_from_the_app(files, marks, **task):
    """A class from upload to download. `marks` is by id, and `task` has the fields of the task page."""
    with serving("data") as user:
        here = user.new_class(files, **task)
        user.mark(here, marks)
        return user.sheet(here)
