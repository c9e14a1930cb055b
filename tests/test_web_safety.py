import os
import socket
import sqlite3
import subprocess
import sys
import threading
from contextlib import closing, contextmanager
from dataclasses import replace
from pathlib import Path

import httpx
import pytest
from conftest import CLASS
from handed_in import saved
from served import BANK, User, serving

from comarker.essays.scoring import features as measures
from comarker.runtime.progress import tracked
from comarker.text import encoder_store
from comarker.text.encoder import Encoder
from comarker.web import app, state
from comarker.web.server import listen
from comarker.web.uploads import safe_name

SERVE = [sys.executable, "-m", "comarker", "serve", "--data", "data", "--port", "0", "--no-browser"]


@pytest.fixture
def user():
    with serving("data") as user:
        yield user


@contextmanager
def killed_afterwards():
    with subprocess.Popen(SERVE, stdout=subprocess.PIPE, text=True) as process:
        try:
            yield User(process.stdout.readline().strip())
        finally:
            process.kill()


def test_confirmed_marks_and_an_unfinished_class_survive_kill_9():
    with killed_afterwards() as user:
        here, unfinished = user.new_class(), user.upload("classes", sorted(CLASS.iterdir()))
        assert subprocess.run(SERVE, capture_output=True, text=True).stdout.strip() == user.printed
        first = user.open(here)
        after = user.submit(first, "11")
        user.post(f"{unfinished}/task", data={"scale": "0-15", "fast": "on"}, follow_redirects=False)
    with killed_afterwards() as again:
        assert again.secret == user.secret
        assert [first.essay, "11"] in [row[:2] for row in again.open(f"{here}/scores").rows()]
        assert again.open(here).essay == after.essay
        assert again.open(unfinished).essay == first.essay


def test_every_page_needs_the_secret(user):
    here = user.new_class()
    with httpx.Client(base_url=user.base_url, trust_env=False) as stranger:
        for path in (
            "/",
            "/?key=wrong",
            f"{here}/mark",
            f"{here}/downloads/scores.csv",
            "/api/v1/openapi.json",
        ):
            assert stranger.get(path).status_code == 401
            assert stranger.get(path, headers={"Authorization": "Bearer wrong"}).status_code == 401
        assert stranger.post(f"{here}/delete").status_code == 401


def test_a_foreign_host_or_origin_is_refused_even_with_the_secret(user):
    here, port = user.upload("classes", [CLASS / "s01.txt"]), user.base_url.port
    user.headers["Authorization"] = f"Bearer {user.secret}"
    for host in (f"school.example:{port}", "127.0.0.1", f"127.0.0.1.school.example:{port}"):
        assert user.get(user.printed, headers={"Host": host}).status_code == 403
    for origin in ("http://school.example", "null", f"http://127.0.0.1:{port + 1}"):
        assert user.post(f"{here}/delete", headers={"Origin": origin}).status_code == 403
    assert user.get(here, headers={"Host": f"localhost:{port}"}).status_code == 200


def test_it_listens_on_loopback_and_says_when_the_port_is_taken(cli):
    with listen(0) as taken:
        host, port = taken.getsockname()
        assert (taken.family, host) == (socket.AF_INET, "127.0.0.1")
        cli("serve", "--data", "data", "--port", port, "--no-browser").refused(f"Port {port}")


@pytest.mark.parametrize("journal", ["DELETE", "WAL"])
def test_a_newer_database_is_refused_untouched(cli, journal):
    Path("data").mkdir()
    with closing(sqlite3.connect("data/desk.sqlite")) as database:
        database.executescript(
            f"PRAGMA journal_mode = {journal}; PRAGMA user_version = 3; CREATE TABLE t (c)"
        )

    def state():
        return {path: (path.read_bytes(), path.stat().st_mtime_ns) for path in Path("data").iterdir()}

    before = state()
    cli("serve", "--data", "data", "--port", "0", "--no-browser").refused("newer Comarker")
    assert state() == before


def test_the_data_folder_is_private():
    Path("data").mkdir(mode=0o755)
    with serving("data"):
        assert Path("data").stat().st_mode & 0o077 == 0 or os.name == "nt"


def test_a_files_name_cannot_lead_out_of_the_data_folder(user, texts):
    names = [
        "../../../../a.txt",
        "..\\..\\b.txt",
        str(Path("c.txt").resolve()),
        "C:d.txt",
        "长" * 200 + ".txt",
        "..",
    ]
    page = user.send_form("/classes", [(name, texts["s01"]) for name in names])
    assert [row[0] for row in page.rows()] == ["a", "b", "c", "C_d", "长" * 66]
    assert [path.name for path in Path().iterdir()] == ["data"]
    assert {len(path.parts) for path in Path().rglob("*.txt")} == {5}
    assert [safe_name(name) for name in ("NUL.txt", "con", "conor.txt")] == ["_NUL.txt", "_con", "conor.txt"]


def test_uploads_have_the_command_lines_limits(monkeypatch):
    monkeypatch.setattr(app, "MAX_UPLOAD_BYTES", 200_000)
    with serving("data") as user:
        assert user.post("/classes", files={"files": ("a.txt", b"a" * 200_001)}).status_code == 413
        assert "over the limit" in user.send_form("/classes", [saved("a.zip", {"a.txt": "a" * 2**26})]).text
        assert "over the limit" in user.send_form("/classes", [("a.txt", "a " * 60_000)]).text


def on_disk():
    return b"\0".join(path.read_bytes() for path in Path().rglob("*") if path.is_file())


def cached():
    with closing(sqlite3.connect("home/cache/vectors.sqlite")) as database:
        return dict(database.execute("SELECT key, value FROM vectors"))


@pytest.fixture
def encoded(monkeypatch, tiny):
    """A home of this test's own, where the tiny encoder stands in for each default one."""
    monkeypatch.setenv("COMARKER_HOME", str(Path("home").resolve()))
    card, pooled = replace(encoder_store.install(tiny), width=384), Encoder._pooled
    monkeypatch.setattr(Encoder, "_pooled", lambda *given: pooled(*given) * (card.width // 32))
    monkeypatch.setattr(encoder_store.EncoderCard, "folder", card.folder)
    monkeypatch.setattr(encoder_store, "install", lambda name: replace(card, name=name, fingerprint=name))


def test_deleting_leaves_no_byte_of_a_class_or_bank_and_spares_the_others(encoded, user, texts):
    files = sorted(CLASS.iterdir())
    other = user.new_class(files[12:16], fast="")
    user.mark(other, {"s13": 7})
    spared = cached()
    assert spared

    private = [
        "Pupil Zebedee",
        "Year 9 Larch",
        "a walled orchard",
        "quinces ripen",
        *texts["s01"].split("\n")[:1],
    ]
    here = user.new_class(
        [*files[:12], (f"{private[0]}.txt", texts["s20"])],
        name=private[1],
        prompt=f"Should schools have {private[2]}?",
        references=f"Where {private[3]}, pupils learn. {texts['s21']}",
        fast="",
    )
    user.mark(here, {"s01": 9, private[0]: 4})
    assert user.get(f"{here}/downloads/feedback.zip").status_code == 200
    user.send_form(f"{here}/upload", [files[30]])
    bank = user.upload("banks", [BANK], fast="on")
    rows = {key: value for key, value in cached().items() if key not in spared}
    pieces = [text[start : start + 30] for text in [*texts.values()][:12] for start in range(0, 200, 50)]
    traces = [
        *(text.encode() for text in [*private, *pieces, texts["s31"][:40], "electrical resistance"]),
        *rows,
        *(value[:48] for value in rows.values()),
    ]
    disk = on_disk()
    assert sum(trace in disk for trace in traces) > 0.9 * len(traces) and len(rows) > 50

    user.post(f"{here}/delete")
    user.post(f"{bank}/delete")
    disk = on_disk()
    assert [trace for trace in traces if trace in disk] == []
    assert cached() == spared
    assert user.get(here).status_code == 404
    assert ["s13", "7"] in [row[:2] for row in user.open(f"{other}/scores").rows()]


def test_deleting_stops_the_work_in_progress(encoded, user, monkeypatch):
    started = threading.Event()

    def endless(*_):
        for _ in tracked(range(10**6), "Measuring", 10**6):
            started.set()
            threading.Event().wait(0.01)

    monkeypatch.setattr(measures, "character_ngrams", endless)
    here = user.upload("classes", sorted(CLASS.iterdir())[:4])
    assert user.post(f"{here}/task", data={"scale": "0-15"}).status_code == 202
    assert started.wait(60) and cached()
    user.post(f"{here}/delete")
    assert not cached()


def test_a_deletion_that_was_cut_short_is_finished_at_the_next_start(texts):
    with serving("data") as user:
        here = user.new_class()
    reopened = state.AppState(Path("data"))
    reopened.store.condemn(here.rpartition("/")[2])
    reopened.finish_deleting()
    assert texts["s01"][:30].encode() not in on_disk()
