"""Essays on paper in the app and the HTTP API."""

import io
import textwrap
from pathlib import Path

import pytest
from paper import as_file, scrawled, without_networks  # noqa: F401
from paper import page as paper_page
from PIL import Image
from served import as_files, serving

pytestmark = pytest.mark.usefixtures("without_networks")
NAMES = ["Ann Lee", "Bo Chen", "Cy Diaz", "Di Evans"]
PROMPT = "Write about something that matters to you."
CLASS_LIST = ("7b.csv", "student id,name\n" + "".join(f"700{n},{name}\n" for n, name in enumerate(NAMES, 1)))


@pytest.fixture
def user():
    with serving("data") as served:
        yield served


@pytest.fixture
def pile(texts):
    """Four students. Ann has two pages and one doubtful word, and Di writes in a scrawl."""
    bodies = [textwrap.wrap(text, 55)[:8] for text in list(texts.values())[:4]]
    bodies[0][0] = "A {b}ird walked in. " + bodies[0][0]
    bodies[3] = [*map(scrawled, bodies[3])]
    pages = [paper_page(f"Name: {name}", PROMPT, *body) for name, body in zip(NAMES, bodies, strict=True)]
    return as_file("7b.pdf", pages[0], paper_page("And that is the end of my story."), *pages[1:])


def send(user, page, form_id, **changes):
    form = page.tree.get_element_by_id(form_id)
    fields = {}
    for name, value in form.form_values():
        fields.setdefault(name, []).append(value)
    return user.send_form(form.action, **fields | changes)


def named(user, pile):
    names = send(user, user.send_form("/classes", [pile]), "splitting")
    here, seen = names.url.path.rpartition("/")[0], names.tree.xpath("//input[@name='fingerprint']/@value")[0]
    return here, user.send_form(f"{here}/names/list", [CLASS_LIST], fingerprint=seen)


@pytest.fixture
def here(user, pile):
    here, names = named(user, pile)
    send(user, names, "naming")
    assert user.set_task(here).status == 200
    return here


def pictures():
    return list(Path("data").rglob("*.jpg"))


def correct(user, page, transcript, **fields):
    (form,) = page.tree.find_class("transcript")
    return user.send_form(form.action, **dict(form.form_values()) | {"transcript": transcript} | fields)


def test_a_pile_is_split_at_the_names_and_the_teacher_can_split_it_otherwise(user, pile):
    split = user.send_form("/classes", [pile])
    boxes = split.tree.xpath("//input[@name='start']")
    assert [box.checked for box in boxes] == [True, False, True, True, True]
    names = send(user, split, "splitting", start=[boxes[3].get("value")])
    assert names.tree.xpath("//input[@name='name']/@value") == ["Ann Lee", "Cy Diaz"]
    assert "out of date" in send(user, split, "splitting").text


def test_names_are_matched_to_the_list_and_count_only_once_confirmed(user, pile):
    here, names = named(user, pile)
    assert names.tree.xpath("//input[@name='student_id']/@value") == ["7001", "7002", "7003", "7004"]
    assert "7001" not in user.open(f"{here}/read?unchecked=1").text
    twice = send(user, names, "naming", student_id=["7001", "7001", "7003", "7004"])
    assert twice.status == 400 and "Two essays have the id" in twice.text
    rows = send(user, twice, "naming", student_id=["7001", "7002", "7003", ""]).rows()
    assert {tuple(row[:2]) for row in rows} == {*zip(["7001", "7002", "7003", "7b-p005"], NAMES, strict=True)}


def test_a_scrawl_has_no_score_and_is_marked_from_its_picture(user, here):
    row = user.sheet(here)["7004"]
    assert (row["flags"], row["score"], row["estimate"], row["review"]) == ("hard_to_read", "", "", "yes")
    shown = user.open(f"{here}/essay?essay=7004")
    (source,) = shown.tree.xpath("//section[@class='viewer']//img/@src")
    upright, turned = (
        Image.open(io.BytesIO(user.get(url).content)).size for url in (source, f"{source}?turns=1")
    )
    assert upright == turned[::-1]
    user.submit(shown, "11")
    assert user.sheet(here)["7004"]["score"] == "11"


def test_a_corrected_transcript_keeps_its_mark_and_a_checked_scrawl_is_scored(user, here, texts):
    user.mark(here, {"7001": "9"})
    shown = user.open(f"{here}/mark?essay=7001")
    assert [word.text for word in shown.tree.find_class("doubtful")] == ["bird"]
    after = correct(
        user, shown, shown.tree.findtext(".//textarea[@name='transcript']").replace("[bird?]", "fox")
    )
    assert "A fox walked" in after.text and not after.tree.find_class("doubtful")
    assert (user.sheet(here)["7001"]["mark"], user.sheet(here)["7001"]["flags"]) == ("9", "")
    stale = correct(user, shown, "From another tab.")
    assert stale.status == 409 and "From another tab." in stale.text
    typed = list(texts.values())[3]
    partly = correct(user, user.open(f"{here}/essay?essay=7004"), typed)
    assert user.sheet(here)["7004"]["flags"] == "hard_to_read"
    correct(user, partly, typed, trusted="on")
    assert user.sheet(here)["7004"]["score"]


def test_a_late_page_loses_the_printed_prompt_and_a_cancelled_one_leaves_no_picture(user, here):
    late = as_file(
        "IMG_9.png", paper_page("Name: Bo Chcn", PROMPT, "I was ill last week, so here is my essay now.")
    )
    names = user.send_form(f"{here}/upload", [late])
    assert names.tree.xpath("//input[@name='student_id']/@value") == ["7002"]
    preview = send(user, names, "naming")
    assert "I was ill" in preview.text and PROMPT not in preview.text and len(pictures()) == 6
    user.send_form(
        f"{here}/read/cancel", fingerprint=preview.tree.xpath("//input[@name='fingerprint']/@value")[0]
    )
    assert len(pictures()) == 5


def test_deleting_the_task_deletes_its_pictures(user, here):
    assert len(pictures()) == 5
    user.send_form(f"{here}/delete")
    assert not [path for path in Path("data/desk-files").rglob("*") if path.is_file()]


def test_a_class_in_which_nothing_could_be_read_is_still_marked(user):
    names = send(
        user,
        user.send_form("/classes", [as_file(f"{n}.png", paper_page(missed=1)) for n in "ab"]),
        "splitting",
    )
    here = send(user, names, "naming").url.path.rpartition("/")[0]
    assert user.set_task(here).status == 200
    user.submit(user.open(f"{here}/essay?essay=a"), "7")
    assert {id_: row["score"] for id_, row in user.sheet(here).items()} == {"a": "7", "b": ""}


def test_the_api_reads_pages_scores_its_own_answer_and_keeps_nothing(user, texts):
    bodies = [textwrap.wrap(text, 55)[:8] for text in list(texts.values())[:2]]
    pages = paper_page("Name: Ann Lee", *bodies[0]), paper_page("Name: Bo Chen", *map(scrawled, bodies[1]))
    files = [*as_files([as_file("7b.pdf", *pages)]), ("class_list", CLASS_LIST)]
    read = user.post("/api/v1/scans", files=files, data={"pages": 1}).json()["essays"]
    assert [(e["place"], e["proposed_id"]) for e in read] == [
        ("7b.pdf, p. 1", "7001"),
        ("7b.pdf, p. 2", "7002"),
    ]
    assert not [path for path in Path("data/desk-files").rglob("*") if path.is_file()]
    essays = [{field: essay[field] for field in ("id", "text", "scan")} for essay in read]
    asked = {"essays": essays, "scale": "0-15", "fast": True}
    clear, scrawl = user.post("/api/v1/score", json=asked).json()["results"]
    assert clear["score"] is not None and (scrawl["score"], scrawl["flags"]) == (None, ["hard_to_read"])
    essays[0]["scan"]["doubtful"] = [[5, 99_999]]
    assert user.post("/api/v1/score", json=asked).status_code == 400


def test_the_picture_zooms_and_turns_and_a_doubtful_word_is_accepted(user, here, page):
    page.goto(user.printed)
    page.goto(f"{user.base_url}{here}/essay?essay=7001")
    picture = page.locator(".frame img").first
    before = picture.bounding_box()
    page.get_by_label("Zoom in").first.click()
    assert picture.bounding_box()["width"] == pytest.approx(1.5 * before["width"], abs=30)
    page.get_by_role("button", name="Turn").first.click()
    page.wait_for_function(
        "() => { const i = document.querySelector('.frame img'); return i.naturalWidth > i.naturalHeight }"
    )
    page.get_by_text("Correct the transcript").click()
    page.get_by_role("button", name="Next doubtful word").click()
    page.get_by_role("button", name="It is right").click()
    page.get_by_role("button", name="Save the transcript").click()
    page.get_by_text("The transcript is saved.").wait_for()
    assert not page.locator(".doubtful").count()
