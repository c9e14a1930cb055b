"""Runs that are cut into chunks: on several cores, interrupted, and on a full disk."""

import os
import signal
import sqlite3
import subprocess
import sys
import time
from contextlib import closing, suppress
from pathlib import Path

import numpy as np
import psutil
import pytest
from conftest import write_csv
from handed_in import saved, typeset, word
from large import essay_rows, many_essays

import comarker
from comarker.essays.checks import screening
from comarker.essays.scoring import methods
from comarker.formats.documents import batches
from comarker.formats.essays import reading as essay_files
from comarker.runtime import executor, storage
from comarker.runtime.cache import Cache
from comarker.runtime.progress import watched_by
from comarker.text.encoder import Encoder

OPTIONS = ("--scale", "0-10", "--fast", "-o", "out.csv")
posix = pytest.mark.skipif(os.name != "posix", reason="It sends POSIX signals.")


@pytest.fixture(scope="module")
def table(tmp_path_factory):
    return write_csv(tmp_path_factory.mktemp("large") / "essays.csv", essay_rows(many_essays()))


@pytest.fixture(scope="module")
def whole(table):
    """An undisturbed run on one core."""
    marking = comarker.score(table, scale="0-10", fast=True, jobs=1, output=table.with_name("whole.csv"))
    return marking.results, table.with_name("whole.csv").read_bytes()


@pytest.fixture
def own_home(monkeypatch, whole):
    monkeypatch.setenv("COMARKER_HOME", str(Path("home").resolve()))
    return Path("home/cache")


@pytest.fixture
def computed(monkeypatch):
    """The chunks that this process computes."""
    done, apply = [], executor.apply
    monkeypatch.setattr(executor, "apply", lambda work, chunk: (done.append(chunk), apply(work, chunk))[1])
    return done


def present():
    return sorted(path.name for path in Path().iterdir())


def started(table, *options, **settings):
    command = [sys.executable, "-m", "comarker", "score", table, *OPTIONS, *options]
    return psutil.Popen(command, stderr=subprocess.PIPE, text=True, start_new_session=True, **settings)


def records(folder):
    with (
        suppress(sqlite3.Error),
        closing(sqlite3.connect(f"file:{folder}/vectors.sqlite?mode=rw", uri=True)) as database,
    ):
        return database.execute("SELECT count(*) FROM vectors").fetchone()[0]
    return 0


def midway(run, folder):
    """Waits for a finished chunk, and gives the run's own processes."""
    while not records(folder):
        assert run.poll() is None, run.stderr.read()
        time.sleep(0.01)
    return run.children(recursive=True)


def all_end(processes):
    def lives(process):
        with suppress(psutil.NoSuchProcess):
            return process.status() != psutil.STATUS_ZOMBIE

    for _ in range(600):
        if not any(map(lives, processes)):
            return True
        time.sleep(0.05)


def test_a_copy_is_found_across_chunks_and_cohorts(whole):
    first, last = whole[0][0], whole[0][-1]
    assert (first.flags, last.flags, first.score) == (("copies_peer",), ("copies_peer",), None)
    assert "essay e519" in first.reason


def test_two_runs_on_all_cores_share_a_cache_that_holds_no_words(table, whole, own_home, computed):
    runs = [started(table, "-o", name) for name in ("a.csv", "b.csv")]
    assert [run.wait() for run in runs] == [0, 0]
    assert Path("a.csv").read_bytes() == Path("b.csv").read_bytes() == whole[1]
    assert comarker.score(table, scale="0-10", fast=True, jobs=1).results == whole[0] and not computed
    assert not any(b"garden" in path.read_bytes() for path in own_home.iterdir())


@posix
@pytest.mark.parametrize("stop", ["kill -9", "Ctrl-C"])
def test_a_stopped_run_leaves_nothing_and_the_next_carries_on(stop, table, whole, own_home, computed, cli):
    # A shell starts a background job, such as these tests may be, with Ctrl-C ignored.
    run = started(table, preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL))
    workers = midway(run, own_home)
    run.kill() if stop == "kill -9" else os.killpg(run.pid, signal.SIGINT)
    assert run.wait() != 0 and all_end(workers)
    assert present() == ["home"]
    assert stop == "kill -9" or "Traceback" not in run.stderr.read()
    finished = records(own_home)
    assert cli("score", table, *OPTIONS, "--jobs", 1).status == 0
    assert Path("out.csv").read_bytes() == whole[1]
    assert len(computed) == records(own_home) - finished


@posix
def test_a_full_disk_spares_the_old_output_and_the_cache(table, whole, own_home, cli):
    import resource

    Path("out.csv").write_bytes(old := b"".join(whole[1].splitlines(True)[:3]))
    run = started(
        table, "--jobs", "1", preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (50_000,) * 2)
    )
    (message,) = run.stderr.read().splitlines()
    assert run.wait() == 2 and "out.csv was not written" in message
    assert Path("out.csv").read_bytes() == old and present() == ["home", "out.csv"]
    assert cli("score", table, *OPTIONS, "--jobs", 1).status == 0 and Path("out.csv").read_bytes() == whole[1]


def test_what_a_killed_write_left_goes_with_the_next_write(monkeypatch):
    unfinished = storage.scratch_for(Path("out.csv"))
    unfinished.__enter__().write_text("half")
    monkeypatch.setattr(storage, "_STARTED", time.time() + 1)
    for name, files in (("other.csv", 2), ("out.csv", 2)):
        with storage.replacing(Path(name)) as scratch:
            scratch.write_text("whole")
        assert len(present()) == files
    assert present() == ["other.csv", "out.csv"]


def test_a_dead_worker_is_told_in_one_line(table, own_home, monkeypatch):
    monkeypatch.setattr(executor, "all_cores", lambda: 2)

    def kill_workers(task, done, total):
        for child in psutil.Process().children() if done else ():
            with suppress(psutil.NoSuchProcess):
                if "LokyProcess" in " ".join(child.cmdline()):
                    child.kill()

    with (
        watched_by(kill_workers),
        pytest.raises(comarker.ComarkerError, match=r"worker process died.*--jobs"),
    ):
        comarker.score(table, scale="0-10", fast=True)


def test_jobs_limits_the_cores(cli, table):
    assert executor.Executor(jobs=1).cores == 1
    cli("score", table, *OPTIONS, "--jobs", 0).refused("0 is not a number of cores", "--jobs")


@pytest.mark.parametrize("cache", [Cache(), Cache(writes=False), Cache(lambda keys: None)])
def test_workers_keep_no_vector_that_the_run_may_not_or_that_its_ledger_would_miss(cache, tiny, monkeypatch):
    monkeypatch.setenv("COMARKER_HOME", "home")
    monkeypatch.setattr(executor, "all_cores", lambda: 2)
    with executor.Executor(cache=cache) as run:
        assert len(list(run.map(Encoder(tiny, run).encode, ["ab", "cd", "ef", "gh"], "", 8))) == 4
    assert records("home/cache") == (0 if not cache.writes else 4 if cache.ledger else 4 + 8)


def test_a_huge_class_is_fitted_on_a_sample_and_checked_in_parts(table, whole, monkeypatch):
    monkeypatch.setattr(methods, "MAX_UNMARKED_FITTED", 200)
    monkeypatch.setattr(screening, "MAX_COMPARED", 70)
    results = comarker.score(table, scale="0-10", fast=True, jobs=1).results
    assert [r.mark for r in results] == [r.mark for r in whole[0]] and results[0].flags == ("copies_peer",)
    assert np.corrcoef([r.estimate for r in results], [r.estimate for r in whole[0]])[0, 1] > 0.98
    asked = sorted(r.mark_next for r in results if r.mark_next and r.mark is None)
    assert len(asked) >= 10 and asked == list(range(1, len(asked) + 1))


def test_documents_read_by_workers_are_those_read_one_by_one(texts, own_home, monkeypatch):
    files = {f"{id_}.docx": word(text) for id_, text in list(texts.items())[:3]}
    download = saved("download.zip", files | {"s04.pdf": typeset(texts["s04"]), "s05.docx": b"damaged"})
    monkeypatch.setattr(batches, "CHUNK", 1)
    shared = comarker.score(download, scale="0-15", fast=True).essays
    monkeypatch.setattr(essay_files, "is_slow", lambda file: False)
    assert shared == comarker.read_essays(download) and records(own_home) >= 5
    assert [bool(essay.text) for essay in shared] == [True] * 4 + [False] and shared[4].unreadable
