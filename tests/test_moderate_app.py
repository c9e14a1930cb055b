import csv
import io
from pathlib import Path

import pytest
from conftest import CLASS, write_csv
from served import serving

SETTINGS = {"scale": "0-15", "tolerance": "1", "marker": "marker", "fast": "on"}


@pytest.fixture
def user():
    with serving("data") as user:
        yield user


@pytest.fixture
def rows(texts, marks):
    """Synthetic, with two marks turned upside down."""
    ends = (max(marks, key=marks.get), min(marks, key=marks.get))
    return [
        {
            "id": id_,
            "text": text,
            "mark": 15 - marks[id_] if id_ in ends else marks[id_],
            "marker": f"Zed{n % 3}",
        }
        for n, (id_, text) in enumerate(texts.items())
    ]


def exam(user, rows):
    here = user.upload("moderations", [write_csv("exam.csv", rows)])
    assert user.send_form(f"{here}/settings", **SETTINGS).status == 200
    return here


def sheet(user, here):
    text = user.get(f"{here}/downloads/moderation.csv").content.decode("utf-8-sig")
    return list(csv.DictReader(io.StringIO(text)))


def test_the_app_the_api_and_the_command_give_one_answer(user, rows, cli):
    here = exam(user, rows)
    printed = cli(
        "moderate", "exam.csv", "--scale", "0-15", "--tolerance", "1", "--marker", "marker", "--fast"
    ).rows
    assert sheet(user, here) == printed
    sent = [row | {"third": 8} if row["id"] == printed[0]["id"] else row for row in rows]
    asked = {"essays": sent, "scale": "0-15", "tolerance": 1, "fast": True}
    answer = user.post("/api/v1/moderate", json=asked, headers={"Accept-Language": "zh"}).json()
    assert [(r["id"], r["refer"]) for r in answer["results"]] == [
        (r["id"], r["refer"] == "yes") for r in printed
    ]
    assert answer["results"][0]["final"] == 8 and "三评" in answer["summary"] and len(answer["markers"]) == 3
    assert user.post("/api/v1/moderate", json=asked | {"tolerance": -1}).json()["setting"] == "tolerance"


def test_the_third_markers_page_is_the_same_whatever_the_first_mark_and_score(user, rows):
    def source(mark):
        here = exam(user, [rows[0] | {"mark": mark}, *rows[1:]])
        user.send_form(f"{here}/settings", **SETTINGS | {"tolerance": "0"})
        page = user.open(f"{here}/third?essay={rows[0]['id']}")
        for changing in page.tree.xpath("//progress | //progress/following-sibling::p[position() < 3]"):
            changing.drop_tree()
        return [(e.tag, e.text, str(e.attrib).replace(here, "")) for e in page.tree.iter()], page.source

    (low, text), (high, _) = source(0), source(15)
    assert low == high and "Zed" not in text


def test_the_third_marker_works_through_the_queue_and_goes_back_to_correct(user, rows):
    here = exam(user, rows)
    referred = [row["id"] for row in sheet(user, here) if row["refer"] == "yes"]
    first = page = user.open(f"{here}/third")
    assert user.submit(page, "99").status == 400
    for id_ in referred:
        assert page.essay == page.url.params["essay"] == id_
        page = user.submit(page, "8")
    assert "third marking is done" in page.text
    user.submit(first, "7")
    assert [row["third"] for row in sheet(user, here)[:2]] == ["7", "8"] and all(
        r["final"] for r in sheet(user, here)
    )
    assert user.submit(first, "", clear="1").essay == referred[0] and sheet(user, here)[0]["final"] == ""


def test_a_third_mark_outlives_an_upload_only_with_its_text(user, rows):
    here = exam(user, rows)
    first = user.open(f"{here}/third")
    second = user.submit(first, "8")
    user.submit(second, "9")
    assert user.send_form(f"{here}/settings", **SETTINGS | {"scale": "0-20"}).status == 400
    assert user.send_form(f"{here}/upload", [("exam.csv", b"id,name\n1,x\n")]).status == 400
    again = [row | {"text": row["text"] + " And more."} if row["id"] == second.essay else row for row in rows]
    user.send_form(f"{here}/upload", [write_csv("later.csv", again[::-1])])
    assert {row["id"]: row["third"] for row in sheet(user, here) if row["third"]} == {first.essay: "8"}
    assert "replaced while you read it" in user.submit(second, "9").text


def test_documents_with_a_sheet_of_marks_are_proposed_as_such(user, rows):
    table = write_csv("marks.csv", [{name: row[name] for name in ("id", "mark", "marker")} for row in rows])
    here = user.upload("moderations", [*CLASS.iterdir(), table])
    proposed = dict(user.open(here).tree.forms[0].form_values())
    assert (proposed["marks_file"], proposed["marker"]) == ("marks.csv", "marker")
    assert user.send_form(f"{here}/settings", **proposed | SETTINGS | {"tolerance": "x"}).status == 400
    assert "Zed0" in user.send_form(f"{here}/settings", **proposed | SETTINGS).text


def test_deleting_leaves_no_text_marker_or_third_mark(user, rows):
    here = exam(user, [row | {"id": f"candidate{row['id']}"} for row in rows])
    user.submit(user.open(f"{here}/third"), "8")
    assert here in user.open("/").source
    user.send_form(f"{here}/delete")
    left = b"".join(path.read_bytes() for path in Path("data").rglob("*") if path.is_file())
    assert not any(word.encode() in left for word in ("candidate", "Zed", rows[0]["text"][:30], here[-12:]))
    assert user.open(f"{here}/third").status == 404
