"""A class from upload to download, with no click: the mouse is never used."""

import re

import pytest
from conftest import CLASS, read_csv, write_csv
from handed_in import saved
from playwright.sync_api import expect
from served import serving

from comarker.web import pages

expect.set_options(timeout=60_000)


@pytest.fixture
def user(page):
    with serving("data") as user:
        page.set_viewport_size({"width": 768, "height": 1024})
        page.on("filechooser", lambda _: None)  # early, as interception takes a moment to start
        page.goto(user.printed)
        yield user


def tab_to(page, target):
    expect(target).to_be_attached()
    page.wait_for_load_state()
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")
    for _ in range(150):
        if target.evaluate("element => element === document.activeElement"):
            return
        page.keyboard.press("Tab")
    pytest.fail(f"Tab never reaches {target}")


def use(page, role, name, key="Enter"):
    tab_to(page, page.get_by_role(role, name=name, exact=role != "checkbox").first)
    page.keyboard.press(key)


def drop(page, label, files):
    tab_to(page, page.get_by_label(label))
    with page.expect_file_chooser() as chooser:
        page.keyboard.press("Space")
    chooser.value.set_files(files)


def download(page, name):
    with page.expect_download() as started:
        use(page, "link", name)
    return saved(started.value.suggested_filename, started.value.path().read_bytes())


def give(page, mark):
    expect(page.get_by_label("Your mark")).to_be_focused()
    page.wait_for_load_state()
    essay = page.locator("article h1").inner_text()
    with page.expect_navigation():
        page.keyboard.type(f"{mark(essay)}\n")
    return essay


def test_a_class_from_upload_to_download(user, page, texts, marks):
    essays = {f"{id_}.txt": text for id_, text in texts.items()} | {"s37.jpg": b"\xff\xd8"}
    essays["s38.txt"] = "<script>alert(1)</script> <img src=x onerror=alert(1)>"
    drop(page, "Drop essays here", saved("Year 9.zip", essays))
    expect(page.locator("h1")).to_have_text("Essays read: 38")
    use(page, "link", "Continue")
    expect(page.get_by_label("Scale", exact=True)).to_be_focused()
    page.keyboard.type("0-15")
    tab_to(page, page.get_by_label("Prompt"))
    page.keyboard.insert_text((CLASS.parent / "prompt.txt").read_text("utf-8").strip())
    use(page, "checkbox", "Fast mode", "Space")
    use(page, "button", "Start marking")

    for _ in range(20):
        essay = give(page, lambda id_: marks.get(id_, 0))
        expect(page.get_by_role("status")).to_contain_text(f" for {essay}.")
    expect(page.locator("h1")).to_have_text("The class is scored")
    expect(page.locator(".figures").first).to_contain_text(
        "points from your mark on average", use_inner_text=True
    )

    use(page, "link", "Go to the review")
    expect(page.get_by_role("row", name="s37")).to_contain_text("is not a picture")
    use(page, "link", "s37")
    give(page, lambda _: 6)
    expect(page.get_by_role("status")).to_contain_text("Saved 6 for s37.")
    expect(page.get_by_role("row", name="s37")).to_have_count(0)

    use(page, "link", "Class")
    use(page, "button", "Score ↕")
    scores = [int(s) for s in page.locator("tbody td:nth-child(2)").all_inner_texts() if s != "–"]
    assert scores == sorted(scores) and len(set(scores)) > 5
    use(page, "link", "s03")
    expect(page.locator(".essay mark").first).to_be_visible()

    use(page, "link", "Downloads")
    rows = {row["id"]: row for row in read_csv(download(page, "CSV"))}
    assert (sum(bool(row["mark"]) for row in rows.values()), rows["s37"]["score"]) == (21, "6")
    assert "Class report" in download(page, "Class report").read_text("utf-8")
    for name in ("Excel", "Feedback in Word", "Download the model"):
        assert download(page, name).read_bytes().startswith(b"PK")


def test_two_tabs_cannot_silently_overwrite_each_other(user, page):
    address = str(user.base_url.join(f"{user.new_class()}/mark?essay=s01"))
    other = page.context.new_page()
    for tab in (page, other):
        tab.goto(address)
    give(page, lambda _: 9)
    give(other, lambda _: 4)
    expect(other.get_by_role("alert")).to_contain_text("another tab has changed this essay's mark to 9")
    page.goto(address)
    expect(page.get_by_label("Your mark")).to_have_value("9")
    other.keyboard.press("Enter")
    expect(other.get_by_role("status")).to_contain_text("Saved 4 for s01.")


def test_a_correction_after_back_goes_to_the_essay_that_it_corrects(user, page, monkeypatch):
    monkeypatch.setattr(pages, "PATIENCE_SECONDS", 0)  # so that the first essay follows a page of progress
    here = user.upload("classes", sorted(CLASS.iterdir()))
    user.post(f"{here}/task", data={"scale": "0-15", "fast": "on"}, follow_redirects=False)
    page.goto(str(user.base_url.join(here)))
    first, second = give(page, lambda _: 5), give(page, lambda _: 6)
    for essay, saved_mark, corrected in ((second, "6", 11), (first, "5", 12)):
        while page.locator("article h1").inner_text() != essay:
            page.go_back()
        expect(page.get_by_label("Your mark")).to_have_value(saved_mark)
        assert give(page, lambda _, corrected=corrected: corrected) == essay
    assert {id_: row["mark"] for id_, row in user.sheet(here).items() if row["mark"]} == {
        first: "12",
        second: "11",
    }


def test_a_rubric_is_set_and_marked_by_keyboard(user, page):
    here = user.upload("classes", sorted(CLASS.iterdir())[:4])
    page.goto(str(user.base_url.join(f"{here}/task")))
    for button, boxes in (
        ("Mark by several criteria", ("Content", "0-10", "2", "10: Convincing")),
        ("Add a criterion", ("Language", "0-5", "0.5", "")),
    ):
        use(page, "button", button)
        for typed in boxes:
            page.keyboard.type(typed)
            page.keyboard.press("Tab")
    use(page, "checkbox", "Fast mode", "Space")
    use(page, "button", "Start marking")
    expect(page.get_by_label("Content")).to_be_focused()
    page.wait_for_load_state()
    page.keyboard.type("7\n3")
    expect(page.locator("output")).to_have_text("15.5")
    for keys, said in (("\n", "Saved 15.5 for"), ("absent\n", "is absent")):
        with page.expect_navigation():
            page.keyboard.type(keys)
        expect(page.locator(".note.good")).to_contain_text(said)


def test_a_printed_page_shows_nothing_of_a_classmate(user, page, texts, twenty):
    rows = [{"id": id_, "text": text, "mark": twenty.get(id_, "")} for id_, text in texts.items()]
    here = user.new_class([write_csv("class.csv", [*rows, {"id": "s99", "text": texts["s30"]}])])
    user.get(f"{here}/downloads/report.html")  # so that the pages are complete
    for path in ("essay?essay=s30&saved=s01", "mark?essay=s30&saved=s01", "essay?essay=s31"):
        page.goto(str(user.base_url.join(f"{here}/{path}")))
        named = {}
        for media in ("screen", "print"):
            page.emulate_media(media=media)
            named[media] = set(re.findall(r"\bs\d\d\b", page.locator("body").inner_text()))
        assert len(named["screen"]) > 1 and named["print"] == {page.locator("article h1").inner_text()}
