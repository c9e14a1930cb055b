"""Required points, word limits and calls for help, as a teacher meets them. The essays are synthetic."""

from pathlib import Path

import httpx
import pytest
from conftest import CLASS, write_csv
from lxml import html
from playwright.sync_api import expect
from served import serving

import comarker
from comarker import Essay

POINTS = ["Students learn where their food comes from", "Wheelchairs require wide paths"]
PATHS = "The <b>paths</b> must be wide, because wheelchair users need room."
TELLING = "Most days I just want to die."


@pytest.fixture(scope="module")
def class_(texts):
    ids = sorted(texts)[:8]
    added = {ids[0]: PATHS, ids[-1]: TELLING} | dict.fromkeys(ids[2:5], "Wheelchairs require wide paths too.")
    return {id_: f"{texts[id_].strip()} {added.get(id_, '')}" for id_ in ids} | {"blank": ""}


@pytest.fixture
def user():
    with serving("data") as user:
        yield user


def uploaded(user, class_, **task):
    write_csv("class.csv", [{"id": id_, "text": text} for id_, text in class_.items()])
    return user.new_class([Path("class.csv")], **task)


def open_essay(user, here, id_, page="mark"):
    return user.open(httpx.URL(f"{here}/{page}", params={"essay": id_}))


def correct(user, page, number, made):
    (form,) = page.tree.xpath(f"//li[@data-point={number}]/form")
    return user.send_form(form.action, **dict(form.form_values()), made=made)


def test_the_report_shows_who_missed_each_point_and_puts_a_call_for_help_first(class_):
    essays = [Essay(id_, text) for id_, text in class_.items()]
    marking = comarker.score(essays, scale="0-15", points=POINTS, fast=True, feedback=True)
    report = html.fromstring(marking.report("en"))
    (queue,), (points,) = (
        report.xpath(f"//section[h2[starts-with(., '{t}')]]") for t in ("To review", "Required")
    )
    assert TELLING in queue.xpath(".//tr[td]")[0].text_content()
    most_missed = [cell.text_content() for cell in points.xpath(".//tr[td]")[0]]
    assert most_missed[:2] == [f"2. {POINTS[1]}", "4"]
    missed = [r.id for r in marking.results if r.points[1] == "no" and r.id != "blank"]
    assert missed and most_missed[3:] == [str(len(missed)), " · ".join(missed)]
    for screen_only in report.find_class("screen"):
        screen_only.drop_tree()
    printed = report.find(".//main").text_content()
    assert not any(words in printed for words in ("welfare", "may need help", "Please read", "Who missed"))
    assert all("harm" not in page.text for page in marking.pages("en").values())


def test_highlighting_leaves_every_text_whole(class_):
    essays = [Essay(id_, text) for id_, text in class_.items()]
    for student in comarker.score(essays, scale="0-15", points=POINTS, fast=True, feedback=True).students:
        passages = list(student.pieces)
        assert "".join(passage.text for passage in passages) == student.essay.text
        assert tuple(p.correction.mistake for p in passages if p.correction) == student.feedback.mistakes


def test_the_pages_show_each_points_sentence_and_the_length(user, class_):
    here = uploaded(user, class_, points="\n".join(POINTS), words="at most 20")
    for name in ("mark", "essay"):
        page = open_essay(user, here, "s01", name)
        lit = page.tree.xpath("//span[contains(@data-points, '2')]")
        assert "wheelchair users need room" in "".join(part.text_content() for part in lit)
        assert not page.tree.xpath("//div[@class='essay']//b")
        assert "words; the task asks for at most 20 words" in page.text


def test_a_correction_follows_its_points_wording_and_its_essays_text(user, class_):
    here = uploaded(user, class_, points="\n".join(POINTS))
    stale = open_essay(user, here, "s01")
    correct(user, stale, 2, "no")
    assert user.sheet(here)["s01"]["point_2"] == "no"

    user.set_task(here, points="\n".join(reversed(POINTS)))
    assert user.sheet(here)["s01"]["point_1"] == "no"
    correct(user, open_essay(user, here, "s01"), 1, "undo")
    assert user.sheet(here)["s01"]["point_1"] == "yes"

    correct(user, stale, 2, "no")  # it is now the first
    assert user.sheet(here)["s01"]["point_1"] == "no"
    user.set_task(here, points="Wheelchair users need room on wide paths")
    assert user.sheet(here)["s01"]["point_1"] == "yes"
    assert "Not saved" in correct(user, stale, 2, "yes").text

    user.set_task(here, points="\n".join(POINTS))
    user.add_late(here, [("s01.txt", f"{class_['s01']} That is my view.".encode())])
    assert user.sheet(here)["s01"]["point_2"] == "yes"
    assert "Not saved" in correct(user, stale, 2, "no").text


def test_a_call_for_help_is_first_until_it_is_settled(user, class_):
    here = uploaded(user, class_)
    assert TELLING in user.open(f"{here}/review").rows()[0][2]
    assert "may need help: s08" in open_essay(user, here, "s01").text
    user.submit(open_essay(user, here, "s08", "essay"), "9")
    assert "may need help" not in open_essay(user, here, "s01").text


def test_a_teacher_takes_the_proposals_and_corrects_a_point_with_a_key(user, page):
    here = user.upload("classes", sorted(CLASS.iterdir())[:6])
    page.goto(user.printed)
    page.goto(str(user.base_url.join(f"{here}/task")))
    page.locator("[name=scale]").fill("0-15")
    page.locator("[name=fast]").check()
    page.locator("[name=prompt]").fill(f"Write about 100 words. Include:\n1. {POINTS[0]}\n2. {POINTS[1]}")
    page.get_by_role("button", name="Use these points").click()
    assert page.locator("[name=words]").input_value() == ""
    page.get_by_role("button", name="Use this limit").click()
    page.get_by_role("button", name="Start marking").click()

    second = page.locator("[data-point='2'] .tag")
    expect(second).to_have_text("unsure", timeout=60_000)
    expect(page.locator("#length")).to_contain_text("80–120 words")
    page.wait_for_load_state()  # the text is there before the scripts are
    page.keyboard.type("1")
    page.keyboard.press("Shift+Digit2")
    expect(second).to_have_text("made")
    page.keyboard.type("2")
    expect(page.get_by_label("Your mark")).to_have_value("12")
    page.reload()
    expect(second).to_have_text("made")
