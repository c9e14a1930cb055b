"""A bank from upload to download, with no click: the mouse is never used."""

from conftest import read_csv, write_csv
from playwright.sync_api import expect
from test_web_banks import ROWS, row
from test_web_browser import download, drop, tab_to, use, user  # noqa: F401


def test_a_bank_from_upload_to_download(user, page):  # noqa: F811
    def press(key, undecided):
        with page.expect_navigation():
            page.keyboard.press(key)
        expect(page.locator("h1")).to_have_text(
            f"{undecided} to decide" if undecided else "Nothing to decide"
        )
        page.wait_for_load_state()

    def group(member):
        return page.locator(f"form.group:has([data-id={member}])").first

    use(page, "checkbox", "Fast mode", "Space")
    drop(page, "Drop a bank here", write_csv("q.csv", ROWS))
    expect(group("R")).to_contain_text("conflict")
    expect(page.locator(".side mark").first).to_be_visible()
    page.wait_for_load_state()
    expect(group("R")).to_be_focused()
    press("1", 2)
    expect(group("E1")).to_be_focused()
    press("u", 3)
    expect(group("R")).to_be_focused()
    press("3", 2)
    press("2", 1)
    press("a", 0)
    expect(page.locator("h1")).to_be_focused()
    page.keyboard.press("1")  # one key too many decides nothing

    tab_to(page, group("T3").get_by_role("checkbox").last)
    page.keyboard.press("Space")
    expect(group("T3")).to_contain_text("not saved yet")
    press("Enter", 0)
    ids = [row["id"] for row in read_csv(download(page, "Download the cleaned bank"))]
    assert ids == ["R", "T1", "T3", "E2", "V1", "V3", "P1", "P2"]
    page.go_back()
    expect(page.locator("[data-id=T3].gone")).to_have_count(0)

    use(page, "link", "Check a question")
    expect(page.get_by_label("New question")).to_be_focused()
    page.keyboard.type("Which gas keeps a fire burning?")
    use(page, "button", "Check")
    expect(page.get_by_role("status")).to_have_text("The bank already has it.")
    use(page, "link", "中文")
    expect(page.locator("h1")).to_have_text("题库里有这道题吗？")


def test_the_keys_cross_pages_and_decide_nothing_out_of_sight(user, page):  # noqa: F811
    rows = [
        row(f"{key}{n}", f"Which port lies {n * 37} miles from buoy {n}?", key)
        for n in range(1, 33)
        for key in "AB"
    ]
    use(page, "checkbox", "Fast mode", "Space")
    drop(page, "Drop a bank here", write_csv("q.csv", rows))
    groups = page.locator(".group")
    expect(groups.first).to_be_focused()
    page.wait_for_load_state()
    page.evaluate("scrollTo(0, 5000)")
    page.keyboard.press("1")
    expect(groups.first).to_be_in_viewport()
    for _ in range(30):
        page.keyboard.press("j")
    expect(groups).to_have_count(2)
    expect(groups.first).to_be_focused()
    page.wait_for_load_state()
    page.keyboard.press("k")
    expect(groups.nth(29)).to_be_focused()
    expect(page.locator("h1")).to_have_text("32 to decide")
