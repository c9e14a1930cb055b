"""released/desk is a data folder that version 0.1 of the app wrote, from the synthetic examples."""

import csv
import io
import shutil
import sqlite3
from contextlib import closing
from dataclasses import replace
from pathlib import Path

import pytest
from conftest import read_csv
from served import BANK, serving

from comarker.web.store import database

YEAR_9, GRADES, UNFINISHED = "/classes/0ddd858a58b7", "/classes/f5bf3ca34407", "/classes/851cfc9da3ab"
SCIENCE, MODEL = "/banks/21f7480beff4", "276abb900e9f"


@pytest.fixture(autouse=True)
def released(in_scratch_folder):
    shutil.copytree(Path(__file__).with_name("released") / "desk", "data")


def stored(query):
    with closing(sqlite3.connect("data/desk.sqlite")) as connection:
        return connection.execute(query).fetchall()


def test_every_mark_keeps_its_history_and_its_time():
    before = stored(f"SELECT essay, mark, time FROM marks WHERE item = '{YEAR_9[-12:]}' ORDER BY number DESC")
    assert len(before) == 8
    for _ in ("migrating", "opening it again"):
        with serving("data") as user:
            rows = user.sheet(YEAR_9)
            marks = {id_: row["mark"] for id_, row in rows.items() if row["mark"]}
            assert marks == {"s01": "9", "s03": "4", "s04": "10", "s05": "7"}
            assert "changed_since_marked" in rows["s04"]["flags"] and len(rows) == 13
            assert user.sheet(GRADES)["s14"]["mark"] == "B"
            for essay in {essay for essay, *_ in before}:
                items = user.open(f"{YEAR_9}/essay?essay={essay}").tree.xpath("//li[time]")
                shown = [(item.findtext("b"), item.find("time").get("datetime")) for item in items]
                assert shown == [(mark or "none", time) for id_, mark, time in before if id_ == essay]


def test_each_stored_class_opens_as_a_class_with_one_task():
    with serving("data") as user:
        listed = user.open("/").tree.find_class("class")
        tasks = [each.xpath(".//li/a/@href") for each in listed]
        assert sorted(tasks) == sorted([[YEAR_9], [GRADES], [UNFINISHED]])
        assert all(each.findtext(".//b") == each.findtext(".//li/a") for each in listed)
        assert user.open(f"{YEAR_9}/student?essay=s01").rows()[0][2] == "9 / 15 teacher's mark"


def test_pending_uploads_decisions_and_models_are_still_there(texts):
    with serving("data") as user:
        assert "s13" in user.open(f"{YEAR_9}/read").text
        assert user.send_form(f"{UNFINISHED}/task", scale="0-15", fast="on").essay == "s17"
        cleaned = csv.DictReader(
            io.StringIO(user.get(f"{SCIENCE}/downloads/cleaned").content.decode("utf-8-sig"))
        )
        gone = {row["id"] for row in read_csv(BANK)} - {row["id"] for row in cleaned}
        assert {"s08", "s19"} <= gone and not gone & {"s17", "s02", "s01", "s12"}
        asked = {"model": MODEL, "essays": [{"id": "a", "text": texts["s20"]}]}
        assert user.post("/api/v1/score", json=asked).json()["results"][0]["score"] is not None


def test_a_migration_that_fails_changes_nothing(monkeypatch):
    def fail(tables):
        raise KeyboardInterrupt

    before = Path("data/desk.sqlite").read_bytes()
    monkeypatch.setattr(database, "AREAS", [*database.AREAS, replace(database.AREAS[0], from_schema_1=fail)])
    with pytest.raises(KeyboardInterrupt):
        database.Store(Path("data/desk.sqlite"))
    assert Path("data/desk.sqlite").read_bytes() == before
