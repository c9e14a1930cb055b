import csv
import io
import re
import zipfile
from pathlib import Path

import pytest
from conftest import CLASS, EXAMPLES, read_csv, write_csv
from handed_in import participant, saved, worksheet
from served import serving

from comarker.essays.scoring import methods

PROMPT, MODEL = CLASS.parent / "prompt.txt", CLASS.parent / "model-essay.txt"


@pytest.fixture
def user():
    with serving("data") as user:
        yield user


def sheet(user, here):
    rows = csv.DictReader(io.StringIO(user.get(f"{here}/downloads/scores.csv").content.decode("utf-8-sig")))
    return {row["id"]: row for row in rows}


@pytest.fixture
def marked(user, texts, twenty):
    rows = [{"id": id_, "text": text, "mark": twenty.get(id_, "")} for id_, text in texts.items()]
    return user.new_class([write_csv("class.csv", rows)])


def test_the_app_and_the_command_line_ask_for_the_same_essays_and_give_the_same_scores(
    user, cli, marks, monkeypatch
):
    command = ["score", CLASS, "--scale", "0-15", "--fast", "--prompt-file", PROMPT, "--reference", MODEL]
    here = user.new_class(prompt=PROMPT.read_text("utf-8"), references=MODEL.read_text("utf-8"))
    page, given = user.open(here), {}
    with monkeypatch.context() as patch:
        patch.delattr(methods, "measure")  # a mark measures nothing again
        while page.essay:
            given[page.essay] = marks[page.essay]
            page = user.submit(page, marks[page.essay])
    asked = sorted((row for row in cli(*command).rows if row["mark_next"]), key=lambda r: int(r["mark_next"]))
    assert list(given) == [row["id"] for row in asked]

    write_csv("marks.csv", [{"id": id_, "mark": mark} for id_, mark in given.items()])
    run = cli(*command, "--marks", "marks.csv")
    assert sheet(user, here) == run.by_id
    assert f"{re.search(r'on average (.+? points)', run.err)[1]} from your mark" in page.text
    assert "Your last 5 marks moved the class" in page.text
    cli("train", "scorer", *command[1:], "--marks", "marks.csv", "-o", "cli.comarker")
    assert user.get(f"{here}/downloads/model.comarker").content == Path("cli.comarker").read_bytes()
    assert "0 of 10 in this round" in user.send_form(f"{here}/round").text


def test_no_page_holds_the_machines_score_until_the_teacher_has_marked(user):
    here = user.new_class(scale="70000-70900")
    a_score = re.compile(r"\b70(?!000|900)\d{3}\b")
    assert any(a_score.match(row["score"]) for row in sheet(user, here).values())
    page = user.open(here)
    user.get(f"{here}/downloads/report.html")  # so that the essay's page is complete
    for path in ("mark", "scores", "review", "downloads", f"essay?essay={page.essay}"):
        source = user.open(f"{here}/{path}").source
        assert not a_score.search(source) and "the estimate" not in source
    assert "the machine gives it 70" in user.submit(page, "70500").text
    assert re.search(r"70\d{3} – 70\d{3}", user.send_form(f"{here}/reveal").text)
    assert not a_score.search(user.open(f"{here}/mark").source)


def test_a_mark_off_the_scale_is_not_saved(user):
    here = user.new_class()
    page = user.open(here)
    refused = user.submit(page, "16")
    assert (refused.status, refused.essay) == (400, page.essay) and "scale 0-15" in refused.text
    assert not any(row["mark"] for row in sheet(user, here).values())


def test_every_change_is_kept_with_its_time_and_a_form_sent_twice_counts_once(user):
    here = user.new_class()
    page = user.open(f"{here}/essay?essay=s01")
    user.submit(page, "7")
    page = user.submit(user.submit(user.submit(page, "7"), "9"), "9", clear="1")
    assert [b.text for b in page.tree.xpath("//li[time]/b")] == ["none", "9", "7"]
    assert all(re.fullmatch(r"20.*\+00:00", time) for time in page.tree.xpath("//time/@datetime"))
    assert sheet(user, here)["s01"]["mark"] == ""


def test_a_slip_stays_in_the_review_until_it_is_given_again(user, marked, twenty):
    best = max(twenty, key=twenty.get)
    assert "mistyped" in user.mark(marked, {best: 1}).text
    assert "mistyped" in user.open(f"{marked}/review").text
    user.mark(marked, {best: 1})
    assert "mistyped" not in user.open(f"{marked}/review").text


def test_late_essays_lose_no_mark_and_a_changed_one_goes_to_review(user, texts):
    here = user.new_class(sorted(CLASS.iterdir())[:30])
    user.mark(here, {"s01": 9, "s02": 12})
    late = [
        {"id": "s01", "text": texts["s35"], "mark": "3"},
        {"id": "s02", "text": "", "mark": ""},
        {"id": "s36", "text": texts["s36"], "mark": "8"},
    ]
    for replacing, flags in (({}, ""), ({"replacing": "on"}, "changed_since_marked")):
        assert "text differs" in user.send_form(f"{here}/upload", [write_csv("late.csv", late)]).text
        user.send_form(f"{here}/read", **replacing)
        rows = sheet(user, here)
        assert {i: row["mark"] for i, row in rows.items() if row["mark"]} == {
            "s01": "9",
            "s02": "12",
            "s36": "8",
        }
        assert (len(rows), rows["s01"]["flags"], rows["s02"]["flags"]) == (31, flags, "")
    user.mark(here, {"s01": 9})
    assert sheet(user, here)["s01"]["flags"] == ""


def test_unusual_columns_are_chosen_and_a_column_can_be_left_out(user, texts):
    rows = [{"who": id_, "work": text, "score": "99"} for id_, text in texts.items()]
    page = user.send_form("/classes", [write_csv("odd.csv", rows)])
    here = page.url.path.removesuffix("/read")
    assert "Which column holds the essays?" in page.text
    assert user.send_form(f"{here}/columns", id="who", text="work").rows()[0][:2] == ["s01", "99"]
    refused = user.send_form(f"{here}/task", scale="0-15", fast="on")
    assert refused.status == 400 and " odd.csv, row 2" in refused.text and "--" not in refused.text
    user.send_form(f"{here}/columns", id="who", text="work", mark="(no column)")
    assert user.send_form(f"{here}/task", scale="0-15", fast="on").essay


def test_a_scale_that_would_lose_a_mark_is_refused(user, marked):
    before = sheet(user, marked)
    assert "not on that scale" in user.send_form(f"{marked}/task", scale="0-5", fast="on").text
    assert sheet(user, marked) == before


def test_a_chinese_class_in_chinese_with_a_photo_among_it(user):
    marks = {row["学号"]: row["分数"] for row in read_csv(EXAMPLES / "class-zh" / "marks.csv")[:3]}
    here = user.new_class([EXAMPLES / "class-zh" / "essays.csv", ("025.jpg", b"\xff\xd8")], scale="0-50")
    user.mark(here, marks)
    assert "这是照片或图片" in user.open(f"{here}/review?language=zh").text
    assert "班级报告" in user.get(f"{here}/downloads/report.html").text


def test_feedback_names_no_classmate(user, marked):
    with zipfile.ZipFile(io.BytesIO(user.get(f"{marked}/downloads/feedback.zip").content)) as pages:
        assert len(pages.namelist()) == 36
        assert set(re.findall(r"\bs\d\d\b", pages.read("030 s30.html").decode())) == {"s30"}


def test_a_moodle_download_goes_back_as_its_worksheet(user, texts):
    names = {
        f"Pupil {id_}_{n}_assignsubmission_file/essay.txt": t for n, (id_, t) in enumerate(texts.items(), 1)
    }
    here = user.new_class([saved("download.zip", names)])
    user.mark(here, {"1": 11})
    wrong = user.send_form(f"{here}/downloads", [worksheet([participant(1, "Pupil s01", maximum="20.00")])])
    assert wrong.status == 400 and "out of 20" in wrong.text and "--" not in wrong.text
    book = worksheet([participant(1, "Pupil s01"), participant(2, "Pupil s02")])
    assert (
        "Filled in: 1. Already there: 0. Left blank: 1." in user.send_form(f"{here}/downloads", [book]).text
    )
    filled = saved("filled.csv", user.get(f"{here}/downloads/gradebook.csv").content)
    assert [row["Grade"] for row in read_csv(filled)] == ["11", ""]


def test_marking_goes_on_after_a_change_of_scale(user):
    here = user.new_class(sorted(CLASS.iterdir())[:8])
    user.mark(here, {"s01": 14, "s02": 2, "s03": 3, "s04": 4, "s05": 5})
    user.mark(here, {"s01": 1})
    assert user.send_form(f"{here}/task", scale="0-5", fast="on").essay


@pytest.mark.parametrize("files", [[CLASS / "s01.txt"], [("s01.jpg", b"\xff"), ("s02.txt", b" ")]])
def test_every_page_works_for_a_class_with_little_to_score(user, files):
    here = user.new_class(files, scale="F,D,C,B,A")
    for given in ({"s02": "c"} if len(files) > 1 else {"s01": "a"}, {"s01": "b"}):
        for path in ("mark", "review", "scores", "downloads", "task", "essay?essay=s01"):
            assert user.open(f"{here}/{path}").status == 200
        user.mark(here, given)
    assert sheet(user, here)["s01"]["score"] == "B"
