"""A real Dask scheduler and two worker processes on loopback. Each worker has a home of its own and no network."""

import json
import os
import socket
import subprocess
import sys
import time
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from conftest import write_csv
from large import essay_rows, many_essays, many_questions, question_rows

import comarker
from comarker.runtime import executor
from comarker.runtime.progress import watched_by
from comarker.text.encoder import Encoder

distributed = pytest.importorskip("distributed")
cluster = pytest.importorskip("comarker.runtime.cluster")


class Dask:
    def __init__(self, folder):
        self.folder, self.processes = folder, []
        self.start("scheduler", "--port", "0", "--scheduler-file", "scheduler.json")
        self.address = self.when(lambda: json.loads((folder / "scheduler.json").read_text())["address"])

    def start(self, role, *options):
        home = {"COMARKER_HOME": str(self.folder / f"home{len(self.processes)}"), "HF_HUB_OFFLINE": "1"}
        command = [sys.executable, "-m", f"distributed.cli.dask_{role}", *options, "--host", "127.0.0.1"]
        command += ["--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
        self.processes.append(
            subprocess.Popen(command, cwd=self.folder, env=os.environ | home, stderr=subprocess.DEVNULL)
        )

    def when(self, ready):
        while True:
            assert self.processes[0].poll() is None
            try:
                return ready()
            except (OSError, ValueError):
                time.sleep(0.05)

    def with_workers(self, count):
        for _ in range(count - len(self.workers)):
            self.start("worker", self.address, "--nthreads", "1", "--no-nanny", "--local-directory", ".")
        with distributed.Client(self.address, set_as_default=False) as client:
            client.wait_for_workers(count, timeout=120)
        return self.address

    @property
    def workers(self):
        return [process for process in self.processes[1:] if process.poll() is None]


@pytest.fixture(scope="module")
def dask(tmp_path_factory):
    running = Dask(tmp_path_factory.mktemp("dask"))
    yield running
    for process in running.processes:
        process.kill()
        process.wait()


@pytest.fixture(autouse=True)
def nothing_cached(monkeypatch, tmp_path):
    monkeypatch.setenv("COMARKER_HOME", str(tmp_path / "home"))
    monkeypatch.setenv("COMARKER_CACHE_GB", "0")


def test_a_scheduler_without_workers_is_not_waited_for(dask, essays, monkeypatch):
    monkeypatch.setattr(cluster, "WORKERLESS_SECONDS", 0)
    with pytest.raises(comarker.ComarkerError, match=r"has no workers.*dask worker"):
        comarker.score(essays, scale="0-15", fast=True, cluster=dask.address)


def test_the_workers_are_sent_the_encoder_and_the_model_and_keep_no_vectors(dask, essays, twenty, tiny):
    comarker.train_scorer(essays, "m.comarker", scale="0-15", marks=twenty, encoder=tiny)
    there = comarker.score(essays, model="m.comarker", cluster=dask.with_workers(2), output="there.csv")
    comarker.score(essays, model="m.comarker", output="here.csv")
    assert Path("there.csv").read_bytes() == Path("here.csv").read_bytes() and there.closeness
    assert len(list(dask.folder.glob("home*/encoders/*/model.onnx"))) == 2
    assert not list(dask.folder.glob("home*/cache/*"))


def test_dedupe_gives_the_local_output(dask, cli):
    questions = many_questions(2100)
    questions += [
        replace(q, id=f"again-{q.id}", stem=f"3. {q.stem}", answer="BC"[n % 2])
        for n, q in enumerate(questions[:6])
    ]
    command = ("dedupe", write_csv("bank.csv", question_rows(questions)), "--fast")
    there = cli(*command, "--cluster", dask.with_workers(2)).rows
    assert there == cli(*command).rows
    assert [row["verdict"] for row in there] == ["conflict"] * 3 + ["duplicate"] * 3


def test_a_worker_with_other_code_is_refused(dask, essays, monkeypatch):
    other = executor.build() | {"comarker": "another"}
    monkeypatch.setattr(executor, "build", lambda: other)
    with pytest.raises(comarker.ComarkerError, match=r"A worker has comarker .* same versions"):
        comarker.score(essays, scale="0-15", fast=True, cluster=dask.with_workers(2))


def test_the_output_is_the_local_one_when_a_worker_is_killed_midway(dask):
    table, address, left = write_csv("essays.csv", essay_rows(many_essays())), dask.with_workers(2), []

    def kill_one(task, done, total):
        if done and not left:
            left.append(total - done)
            dask.workers[0].kill()

    with watched_by(kill_one):
        comarker.score(table, scale="0-10", fast=True, cluster=address, output="there.csv")
    comarker.score(table, scale="0-10", fast=True, jobs=1, output="here.csv")
    assert left[0] > 300 and len(dask.workers) == 1
    assert Path("there.csv").read_bytes() == Path("here.csv").read_bytes()


def test_a_worker_that_joins_midway_is_given_the_work_and_no_work_stays_behind(dask, tiny):
    with executor.Executor(cluster=dask.with_workers(1)) as run:
        texts, encoder = [[f"text {number}"] for number in range(12)], Encoder(tiny, run)
        results = run.map(encoder.encode, texts, "", len(texts))
        vectors = [next(results)]
        first, address = dask.workers[0], dask.with_workers(2)
        first.kill()
        first.wait()
        vectors += results
        next(run.map(len, texts, "", len(texts)))
    assert np.array_equal(vectors, list(map(encoder.encode, texts)))
    with distributed.Client(address, set_as_default=False) as client:
        plugins, _ = client.run_on_scheduler(cluster._plugins)
    assert not [name for name in plugins if "comarker-work" in name]


def test_a_scheduler_that_dies_midway_is_told_in_one_line(dask):
    killing = watched_by(lambda task, done, total: done and dask.processes[0].kill())
    with killing, pytest.raises(comarker.ComarkerError, match="was lost"):
        comarker.score(many_essays(), scale="0-10", fast=True, cluster=dask.with_workers(1), output="out.csv")
    assert not Path("out.csv").exists()


@pytest.mark.parametrize("scheme", ["tcp", "tls", "nonsense"])
def test_an_unreachable_scheduler_is_told_in_one_line(scheme, cli, monkeypatch):
    monkeypatch.setattr(cluster, "CONNECT_SECONDS", 0.5)
    with socket.socket() as reserved:
        reserved.bind(("127.0.0.1", 0))
        address = f"{scheme}://127.0.0.1:{reserved.getsockname()[1]}"
        bank = write_csv("bank.csv", question_rows(many_questions(3)))
        cli("dedupe", bank, "--fast", "--cluster", address).refused(address, "cannot be reached")
