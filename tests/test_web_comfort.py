"""What a teacher meets between the main steps: a failed upload, a copy, a narrow window, a sorted table."""

import pytest
from playwright.sync_api import expect
from served import serving


@pytest.fixture
def user():
    with serving("data") as user:
        yield user


@pytest.mark.parametrize(
    "files",
    [[("class.zip", b"no zip")], [("one.txt", b"")], [("a.docx", b"no Word"), ("b.docx", b"nor this")]],
)
def test_an_upload_with_nothing_to_read_leaves_nothing(user, files):
    page = user.send_form("/classes", files)
    assert page.status == 400 and all(name in page.text for name, _ in files)
    assert page.tree.xpath("//form/@action") == ["/classes"]
    assert not user.open("/").tree.xpath("//a[starts-with(@href, '/classes/')]")


def test_after_a_failed_upload_to_a_class_the_next_goes_to_that_class(user):
    here = user.new_class()
    (group,) = user.open(f"{here}/scores").tree.xpath("//header//a[starts-with(@href, '/groups/')]/@href")
    page = user.send_form(f"{group}/tasks", [("class.zip", b"no zip")])
    assert page.tree.xpath("//form/@action") == [f"{group}/tasks"]
    assert user.open("/").tree.xpath("//a[starts-with(@href, '/classes/')]/@href") == [here]


def test_a_copied_passage_is_shown_beside_its_source(user, texts):
    lifted = " ".join(texts["s02"].split()[:70])
    essays = texts | {"s40": f"My <b>own</b> start is here. {lifted}", "s41": texts["s05"]}
    files = [(f"{id_}.txt", text.encode()) for id_, text in essays.items() if id_ != "s05"]
    here = user.new_class(files, references=[texts["s01"][::-1], texts["s05"]])

    def sides(essay):
        (copied,) = user.open(f"{here}/essay?essay={essay}").tree.find_class("copied")
        assert "screen" in copied.classes  # a classmate's essay is never printed
        return [
            (s.findtext("h3"), " ".join(s.findtext(".//mark").split()), s) for s in copied.find_class("side")
        ]

    (name, passage, whole), (other, source, _) = sides("s40")
    assert (name, other, passage, source) == ("s40", "s02", lifted, lifted)
    assert "My <b>own</b> start" in whole.text_content()
    assert sides("s41")[1][:2] == ("Model essay", " ".join(texts["s05"].split()))
    assert not user.open(f"{here}/essay?essay=s03").tree.find_class("copied")


def test_a_narrow_window_opens_at_the_start_of_the_essay(user, page):
    here = user.new_class()
    page.set_viewport_size({"width": 420, "height": 400})
    page.goto(user.printed)
    page.goto(f"{user.base_url}{here}/mark")
    expect(page.get_by_label("Your mark")).to_be_focused()
    expect(page.locator("article h1")).to_be_in_viewport()
    page.keyboard.type("9")
    expect(page.get_by_label("Your mark")).to_be_in_viewport()


def test_the_class_table_keeps_its_order(user, page):
    here = user.new_class()
    page.goto(user.printed)
    page.goto(f"{user.base_url}{here}/scores")
    page.get_by_role("button", name="Student").click()
    page.get_by_role("link", name="s36", exact=True).click()
    page.get_by_role("link", name="Back to the list").click()
    expect(page.locator("td").first).to_have_text("s36")
    expect(page.locator("th").first).to_have_attribute("aria-sort", "descending")
