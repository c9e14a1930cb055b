import html
import io
import re
import zipfile
from pathlib import Path

import pytest
from conftest import CLASS, EXAMPLES, read_csv, write_csv
from served import serving

from comarker.essays.scoring import features
from comarker.jobs.assignment import screened

PROMPT, MODEL = CLASS.parent / "prompt.txt", CLASS.parent / "model-essay.txt"


@pytest.fixture
def user():
    with serving("data") as user:
        yield user


@pytest.fixture
def marked(user, texts, twenty):
    rows = [{"id": id_, "text": text, "mark": twenty.get(id_, "")} for id_, text in texts.items()]
    return user.new_class([write_csv("class.csv", rows)])


def test_the_app_and_the_command_line_ask_for_the_same_essays_and_give_the_same_scores(user, cli, marks):
    command = ["score", CLASS, "--scale", "0-15", "--fast", "--prompt-file", PROMPT, "--reference", MODEL]
    here = user.new_class(prompt=PROMPT.read_text("utf-8"), references=MODEL.read_text("utf-8"))
    page, given = user.open(here), {}
    while page.essay:
        assert page.url.params["essay"] == page.essay
        given[page.essay] = marks[page.essay]
        page = user.submit(page, marks[page.essay])
    asked = sorted((row for row in cli(*command).rows if row["mark_next"]), key=lambda r: int(r["mark_next"]))
    assert list(given) == [row["id"] for row in asked]

    write_csv("marks.csv", [{"id": id_, "mark": mark} for id_, mark in given.items()])
    run = cli(*command, "--marks", "marks.csv")
    assert user.sheet(here) == run.by_id
    assert f"{re.search(r'on average (.+? points)', run.err)[1]} from your mark" in page.text
    assert "Your last 5 marks moved the class" in page.text
    cli("train", "scorer", *command[1:], "--marks", "marks.csv", "-o", "cli.comarker")
    assert user.get(f"{here}/downloads/model.comarker").content == Path("cli.comarker").read_bytes()
    assert "0 of 10 in this round" in user.send_form(f"{here}/round").text


def test_no_page_holds_the_machines_score_until_the_teacher_has_marked(user):
    here = user.new_class(scale="70000-70900")
    a_score = re.compile(r"\b70(?!000|900)\d{3}\b")
    assert any(a_score.match(row["score"]) for row in user.sheet(here).values())
    page = user.open(here)
    user.get(f"{here}/downloads/report.html")  # so that the essay's page is complete
    for path in ("mark", "scores", "review", "downloads", f"essay?essay={page.essay}"):
        source = user.open(f"{here}/{path}").source
        assert not a_score.search(source) and "the estimate" not in source
    assert "the machine gives it 70" in user.submit(page, "70500").text
    assert re.search(r"70\d{3} – 70\d{3}", user.send_form(f"{here}/reveal").text)
    assert a_score.findall(user.open(f"{here}/mark").source) == ["70500"]


def test_a_mark_off_the_scale_is_not_saved(user):
    here = user.new_class()
    page = user.open(here)
    refused = user.submit(page, "16")
    assert (refused.status, refused.essay) == (400, page.essay) and "scale 0-15" in refused.text
    assert not any(row["mark"] for row in user.sheet(here).values())


def test_every_change_is_kept_with_its_time_and_a_form_sent_twice_counts_once(user):
    here = user.new_class()
    page = user.open(f"{here}/essay?essay=s01")
    user.submit(page, "7")
    page = user.submit(user.submit(user.submit(page, "7"), "9"), "9", clear="1")
    assert [b.text for b in page.tree.xpath("//li[time]/b")] == ["none", "9", "7"]
    assert all(re.fullmatch(r"20.*\+00:00", time) for time in page.tree.xpath("//time/@datetime"))
    assert user.sheet(here)["s01"]["mark"] == ""


def test_a_slip_stays_in_the_review_until_it_is_given_again(user, marked, twenty):
    best = max(twenty, key=twenty.get)
    assert "mistyped" in user.mark(marked, {best: 1}).text
    assert "mistyped" in user.open(f"{marked}/review").text
    user.mark(marked, {best: 1})
    assert "mistyped" not in user.open(f"{marked}/review").text


def test_a_scale_that_would_lose_a_mark_is_refused(user, marked):
    before = user.sheet(marked)
    assert "not on the scale 0-5" in user.send_form(f"{marked}/task", scale="0-5", fast="on").text
    assert user.sheet(marked) == before


def test_a_chinese_class_in_chinese_with_a_photo_among_it(user):
    marks = {row["学号"]: row["分数"] for row in read_csv(EXAMPLES / "class-zh" / "marks.csv")[:3]}
    here = user.new_class([EXAMPLES / "class-zh" / "essays.csv", ("025.jpg", b"\xff\xd8")], scale="0-50")
    user.mark(here, marks)
    assert "无法读取" in user.open(f"{here}/review?language=zh").text
    assert "班级报告" in user.get(f"{here}/downloads/report.html").text


def test_feedback_names_no_classmate(user, marked):
    with zipfile.ZipFile(io.BytesIO(user.get(f"{marked}/downloads/feedback.zip").content)) as pages:
        assert len(pages.namelist()) == 36
        assert set(re.findall(r"\bs\d\d\b", pages.read("030 s30.html").decode())) == {"s30"}


def test_marking_goes_on_after_a_change_of_scale(user):
    here = user.new_class(sorted(CLASS.iterdir())[:8])
    user.mark(here, {"s01": 14, "s02": 2, "s03": 3, "s04": 4, "s05": 5})
    user.mark(here, {"s01": 1})
    assert user.send_form(f"{here}/task", scale="0-5", fast="on").essay


@pytest.mark.parametrize("files", [[CLASS / "s01.txt"], [("s01.jpg", b"\xff"), ("s02.txt", b"No.")]])
def test_every_page_works_for_a_class_with_little_to_score(user, files):
    here = user.new_class(files, scale="F,D,C,B,A")
    for given in ({"s02": "c"} if len(files) > 1 else {"s01": "a"}, {"s01": "b"}):
        for path in ("mark", "review", "scores", "downloads", "task", "roster", "essay?essay=s01"):
            assert user.open(f"{here}/{path}").status == 200
        user.mark(here, given)
    assert user.sheet(here)["s01"]["score"] == "B"


def in_review(user, here):
    return {row[0] for row in user.open(f"{here}/review").rows()}


def test_previous_and_the_list_lead_back_through_the_marked_essays(user):
    page, order = user.open(user.new_class()), []
    for mark in (5, 6, 7):
        order.append(page.essay)
        page = user.submit(page, mark)
    fourth = page.essay
    assert page.tree.xpath("//ol[contains(@class, 'marked')]//a/text()") == order[::-1]
    for essay in reversed(order):
        page = user.open(page.link("Previous essay"))
        assert page.essay == essay
    assert user.open(page.link("Next essay")).essay == order[1]
    assert user.submit(page, 9).essay == fourth


@pytest.mark.parametrize(
    "sent", [{"mark": "absent"}, {"mark": "缺考"}, {"mark": "EX"}, {"mark": "7", "absent": "1"}]
)
def test_an_absent_student_has_no_mark_and_leaves_the_review_and_the_round(user, sent):
    here = user.new_class([*sorted(CLASS.iterdir())[:4], ("empty.txt", " ")])
    assert "empty" in in_review(user, here)
    for essay in ("empty", "s01"):
        assert "is absent" in user.submit(user.open(f"{here}/mark?essay={essay}"), **sent).text
        row = user.sheet(here)[essay]
        assert (row["score"], row["review"], row["mark_next"]) == ("", "no", "")
    assert not in_review(user, here) and "1 of 4 in this round" in user.open(here).text
    user.submit(user.open(f"{here}/essay?essay=empty"), "", clear="1")
    assert in_review(user, here) == {"empty"}


def test_an_empty_essay_leaves_the_review_without_a_mark(user):
    here = user.new_class([CLASS / "s01.txt", ("empty.txt", " ")])
    user.submit(user.open(f"{here}/essay?essay=empty"), "", settle="1")
    assert not in_review(user, here) and user.sheet(here)["empty"]["score"] == ""


def test_a_flag_on_a_marked_essay_stays_until_its_reason_was_seen_and_is_then_settled_everywhere(user, texts):
    rows = [{"id": id_, "text": texts[id_], "mark": "8"} for id_ in ("s01", "s02", "s03", "s04")]
    here = user.new_class([write_csv("class.csv", rows)])
    before_the_flag = user.open(f"{here}/essay?essay=s01")
    user.add_late(here, [("twin.txt", texts["s01"])])
    user.submit(before_the_flag, "9")
    assert in_review(user, here) == {"s01", "twin"}

    def flagged():
        report = user.get(f"{here}/downloads/report.html").text
        table = {row[0]: row[-1] for row in user.open(f"{here}/scores").rows()}
        row = user.sheet(here)["s01"]
        return [
            bool(row["flags"]),
            row["review"] == "yes",
            bool(table["s01"]),
            reason in html.unescape(report),
        ]

    reason = user.sheet(here)["s01"]["reason"]
    page = user.open(f"{here}/essay?essay=s01")
    assert all(flagged()) and reason in page.text
    user.submit(page, "9")
    assert not any(flagged()) and in_review(user, here) == {"twin"}
    user.send_form(f"{here}/reopen?essay=s01")
    assert all(flagged())


def test_a_confirmed_mark_is_doubted_again_when_it_changes(user, marked, twenty):
    best = max(twenty, key=twenty.get)
    for mark in (1, 1, 0):
        user.mark(marked, {best: mark})
    assert "mistyped" in user.open(f"{marked}/review").text


def test_a_saved_model_scores_another_class_as_the_command_line_does(user, cli, marked):
    Path("saved.comarker").write_bytes(model := user.get(f"{marked}/downloads/model.comarker").content)
    here = user.upload("classes", sorted(CLASS.iterdir()))
    assert "scores on 0-15" in user.set_task(here, model=model, scale="0-20").text
    assert user.set_task(here, model=b"not a model", scale="").status == 400
    assert "The class is scored" in user.set_task(here, model=model, scale="").text
    scored = user.sheet(here)
    assert scored == cli("score", CLASS, "--model", "saved.comarker").by_id
    user.mark(here, {"s30": 15})
    assert [id_ for id_, row in user.sheet(here).items() if row["score"] != scored[id_]["score"]] == ["s30"]
    assert user.set_task(here, without_model="on").essay
    assert user.sheet(here)["s30"]["mark"] == "15" and not list(Path("data").rglob("*.comarker"))


def test_a_class_is_screened_and_measured_once_however_much_follows(user, marked, monkeypatch):
    monkeypatch.delattr(screened, "screen")
    monkeypatch.delattr(features, "_measure")
    user.mark(marked, {"s30": 9, "s31": "absent"})
    for name in ("scores.xlsx", "report.html", "feedback.zip", "model.comarker"):
        assert user.get(f"{marked}/downloads/{name}").status_code == 200
    assert "Raised the estimate" in user.open(f"{marked}/essay?essay=s32").text


def test_a_replaced_essay_is_no_longer_absent_or_settled_and_takes_no_mark_from_an_old_tab(user, texts):
    here = user.new_class([CLASS / "s01.txt", ("late.txt", " "), ("odd.txt", "zq xv " * 60)])
    user.mark(here, {"late": "absent"})
    user.submit(old_tab := user.open(f"{here}/essay?essay=odd"), "", settle="1")
    assert not in_review(user, here)
    files = [("late.txt", texts["s02"]), ("odd.txt", "xv zq " * 70)]
    user.add_late(here, files, choice=["0:replace:late", "1:replace:odd"])
    assert in_review(user, here) == {"odd"} and user.sheet(here)["late"]["score"]
    assert "was replaced" in user.submit(old_tab, "3").text and not user.sheet(here)["odd"]["mark"]
