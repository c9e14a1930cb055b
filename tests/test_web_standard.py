"""A new task starts from the teacher's earlier ones, in the app and over HTTP."""

import shutil
import sqlite3
import threading
from contextlib import closing
from pathlib import Path

import pytest
from conftest import write_csv
from served import serving

from comarker.errors import ComarkerError
from comarker.essays.scoring.standard import Standard
from comarker.jobs.assignment import screened
from comarker.web import standards


@pytest.fixture
def user():
    with serving("data") as user:
        yield user


@pytest.fixture
def rows(texts, marks):
    """Three tasks' essays, with no essay in two of them: `rows(task, marked)`."""

    def of(task, marked=0):
        ids = sorted(texts)[task::3]
        return [
            {"id": i, "text": texts[i], "mark": marks[i] if n < marked else ""} for n, i in enumerate(ids)
        ]

    return of


@pytest.fixture
def new_task(rows):
    def make(user, task, marked=0, **form):
        return user.new_class([write_csv(f"Task {task}.csv", rows(task, marked))], **form)

    return make


def downloaded(user, name="mine.comarker", address="/standard/standard.comarker"):
    Path(name).write_bytes(user.get(address).content)
    return Standard.load(name)


def test_a_second_task_asks_for_five_marks_and_scores_as_the_command_line_does(user, new_task, marks, cli):
    first = new_task(user, 0, marked=12)
    before, second = user.sheet(first), new_task(user, 1)
    page, given = user.open(second), {}
    assert "0 of 5 in this round" in page.text and "hidden" in user.open(f"{second}/scores").text
    downloaded(user)
    for _ in range(5):
        given[page.essay] = marks[page.essay]
        page = user.submit(page, marks[page.essay])
    assert not page.essay and "hidden" not in user.open(f"{second}/scores").text
    write_csv("marks.csv", [{"id": id_, "mark": mark} for id_, mark in given.items()])
    options = ("--scale", "0-15", "--fast", "--marks", "marks.csv", "--standard", "mine.comarker")
    assert user.sheet(second) == cli("score", "Task 1.csv", *options).by_id
    assert user.sheet(first) == before


def test_a_task_may_start_afresh_and_change_its_mind(user, new_task):
    new_task(user, 0, marked=12)
    here = new_task(user, 1, start="afresh")
    alone = user.sheet(here)
    assert "0 of 12 in this round" in user.open(here).text
    assert "0 of 12 in this round" in user.set_task(here, name="Renamed").text
    assert "0 of 5 in this round" in user.set_task(here, start="earlier").text
    assert user.sheet(here) != alone
    user.set_task(here, start="afresh")
    assert user.sheet(here) == alone


def test_a_task_that_is_marked_later_joins_only_before_the_first_mark_or_on_request(user, new_task, rows):
    first, waiting, begun = new_task(user, 0), new_task(user, 1), new_task(user, 2, marked=3)
    before = user.sheet(begun)
    user.mark(first, {row["id"]: row["mark"] for row in rows(0, 12)})
    assert "0 of 5 in this round" in user.open(waiting).text
    assert user.sheet(begun) == before
    before = user.sheet(waiting)
    assert "that came since (1)" in user.open(f"{waiting}/task").text
    user.set_task(waiting, start="earlier")
    assert user.sheet(waiting) == before
    user.set_task(waiting, start="earlier", also_later="on")
    assert user.sheet(waiting) != before


def test_a_corrected_mark_replaces_the_old_one_and_a_deleted_task_leaves_no_part(user, new_task, rows):
    alone = user.sheet(second := new_task(user, 1))
    first, row = new_task(user, 0, marked=12), rows(0, 12)[0]
    user.set_task(second, start="earlier")
    before = user.sheet(second)
    user.mark(first, {row["id"]: 15 - int(row["mark"])})
    assert alone != user.sheet(second) != before
    user.mark(first, {row["id"]: row["mark"]})
    assert user.sheet(second) == before
    user.send_form(f"{first}/delete")
    assert user.sheet(second) == alone and not downloaded(user).tasks
    with closing(sqlite3.connect("data/desk.sqlite")) as database:
        assert not database.execute("SELECT * FROM derived").fetchall()


def test_stored_classes_teach_a_new_task_are_worked_out_once_and_keep_their_scores(texts, monkeypatch):
    shutil.copytree(Path(__file__).with_name("released") / "desk", "data")
    stored = ("/classes/0ddd858a58b7", "/classes/f5bf3ca34407")
    with serving("data") as user:
        before = [user.sheet(here) for here in stored]
        new = user.new_class([(f"{id_}.txt", texts[id_]) for id_ in sorted(texts)[20:]])
        assert len(downloaded(user).tasks) == 2
        user.mark(new, {"s30": 9})
        scores = user.sheet(new)
        assert [user.sheet(here) for here in stored] == before
    monkeypatch.delattr(standards, "assignment_of")
    with serving("data") as user:
        assert user.sheet(new) == scores
        monkeypatch.delattr(screened, "screen")
        user.mark(new, {"s31": 7})


def test_a_colleagues_standard_is_used_as_ones_own_and_never_hides_a_copy_of_ones_own(user, new_task):
    with serving("colleague") as colleague:
        new_task(colleague, 0, marked=12)
        expected = colleague.sheet(new_task(colleague, 1))
        downloaded(colleague, "Department.comarker")
    assert user.send_form("/standard", [("notes.txt", "no standard")]).status == 400
    page = user.send_form("/standard", [Path("Department.comarker")])
    assert "Department" in page.text and user.sheet(here := new_task(user, 1)) == expected

    own = new_task(user, 2, marked=12)
    assert len(downloaded(user).tasks) == 2
    user.send_form("/standard", [Path("mine.comarker")])
    user.send_form(f"{own}/delete")
    assert len(downloaded(user).tasks) == 1
    for form in user.open("/standard").tree.xpath("//*[@id='colleagues']//form"):
        user.send_form(form.action)
    assert "0 of 12 in this round" in user.open(here).text and not list(Path("data").rglob("*.comarker"))


def test_over_http_a_standard_learns_from_the_marks_that_are_sent(user, rows):
    def score(essays, **more):
        asked = {"scale": "0-15", "fast": True, "essays": essays, "standard": id_}
        return user.post("/api/v1/score", json=asked | more)

    def asked_for(answer):
        return sum(bool(result["mark_next"]) for result in answer.json()["results"])

    id_ = user.post("/api/v1/standards", params={"name": "English"}).json()["id"]
    assert asked_for(score(rows(1))) == 12
    for _ in ("once", "again"):
        score(rows(0, marked=12))
    assert asked_for(score(rows(1))) == 5
    assert user.get("/api/v1/standards").json() == [{"id": id_, "name": "English", "tasks": 1}]
    assert not downloaded(user).tasks

    downloaded(user, address=f"/api/v1/standards/{id_}")
    copy = user.post("/api/v1/standards", files={"file": Path("mine.comarker").read_bytes()}).json()
    assert score(rows(1), standard=copy["id"]).json() == score(rows(1)).json()
    refused = user.post("/api/v1/standards", files={"file": b"no standard"})
    assert (refused.status_code, refused.json()["setting"]) == (400, "standard")
    assert user.delete(f"/api/v1/standards/{id_}").status_code == 204
    assert score(rows(1)).status_code == 404 and user.get("/api/v1/standards").json() == [copy]


def test_a_task_that_cannot_be_opened_is_left_out_and_named(user, new_task, monkeypatch):
    def refuse(*_):
        raise ComarkerError("The encoder is gone.")

    new_task(user, 0, marked=12)
    monkeypatch.setattr(standards, "assignment_of", refuse)
    assert "0 of 12 in this round" in user.open(new_task(user, 1)).text
    assert "It is left out, as it cannot be opened. The encoder is gone." in user.open("/standard").text


def test_marks_that_depart_from_the_standard_are_told_and_more_are_asked_for(user, new_task, marks):
    new_task(user, 0, marked=12)
    page = user.open(here := new_task(user, 1))
    for _ in range(5):
        page = user.submit(page, int(marks[page.essay]) // 3)
    assert page.essay and "your standard from 1 earlier task" in page.text
    assert "hidden" in user.open(f"{here}/scores").text


def test_earlier_tasks_are_worked_out_once_behind_a_page_of_progress(user, new_task, monkeypatch):
    def slowly(app, id_, part=standards._part):
        worked.append(id_)
        go.wait(60)
        return part(app, id_)

    new_task(user, 0, marked=12)
    worked, go = [], threading.Event()
    monkeypatch.setattr(standards, "_part", slowly)
    here = user.upload("classes", [("s02.txt", "The garden is good for us all.")])
    for waiting in (user.post(f"{here}/task", data={"scale": "0-15", "fast": "on"}), user.get("/standard")):
        assert waiting.status_code == 202 and "Learning from your earlier tasks" in waiting.text
    go.set()
    assert user.open(here).essay and "Task 0" in user.open("/standard").text and len(worked) == 1
