"""A teacher's last word on feedback, in the app and over HTTP. The essays are synthetic."""

import csv
import io
import zipfile
from pathlib import Path

import docx
import pytest
from conftest import write_csv
from handed_in import MOODLE, participant
from lxml import html
from playwright.sync_api import expect
from served import serving

TEXTS = {
    "101": "We recieve seeds from the school. I beleive that the garden helps us, and we recieve fruit.",
    "102": "Our class grows carrots in spring. Younger pupils recieve a basket of them every week.",
    "103": "",
}


@pytest.fixture
def user():
    with serving("data") as user:
        yield user


def files(**columns):
    write_csv("class.csv", [{"id": id_, "text": text, **columns} for id_, text in TEXTS.items()])
    return [Path("class.csv")]


@pytest.fixture
def here(user):
    here = user.new_class(files())
    user.get(f"{here}/downloads/report.html")  # which waits for the proofreading
    return here


def press(user, page, words, beside="", **fields):
    """The first button with those words, in the list item that has `beside`."""
    within = "//li[contains(., $beside)]" if beside else ""
    button = page.tree.xpath(f"{within}//button[starts-with(., $words)]", words=words, beside=beside)[0]
    form = next(button.iterancestors("form"))
    pressed = {button.get("name"): button.get("value")} if button.get("name") else {}
    return user.send_form(form.action, **dict(form.form_values()) | pressed | fields)


def essay(user, here, id_="101"):
    return user.open(f"{here}/essay?essay={id_}")


def handed(user, here, number=0):
    with zipfile.ZipFile(io.BytesIO(user.get(f"{here}/downloads/feedback.zip").content)) as pages:
        return html.fromstring(pages.read(pages.namelist()[number])).body.text_content()


def test_every_change_reaches_the_page_the_word_file_the_report_and_moodle(user, here):
    user.mark(here, {"101": 9})
    page = press(user, essay(user, here), "Strike", "beleive → believe")
    page = press(user, page, "Save", "You wrote 17 words", text="A <b>short</b> start.")
    press(user, page, "Save the comment", comment="Come and see me.")
    with zipfile.ZipFile(io.BytesIO(user.get(f"{here}/downloads/handouts.zip").content)) as archive:
        word = docx.Document(io.BytesIO(archive.read("001 101.docx")))
    sheet = io.StringIO()
    csv.writer(sheet).writerows([MOODLE.split(","), participant(101)])
    ready = user.send_form(f"{here}/downloads", [("worksheet.csv", sheet.getvalue().encode())])
    (row,) = csv.DictReader(
        io.StringIO(user.get(ready.link("Download the gradebook")).content.decode("utf-8-sig"))
    )
    for shown in (
        handed(user, here),
        "\n".join(part.text for part in (*word.paragraphs, *word.comments)),
        html.fromstring(user.get(f"{here}/downloads/report.html").text).text_content(),
        html.fromstring(row["Feedback comments"]).text_content(),
    ):
        assert (
            "A <b>short</b> start." in shown
            and "Come and see me." in shown
            and "Spelling (2 places)" in shown
        )
        assert "believe" not in shown and "You wrote 17" not in shown
    assert [row["comment"] for row in user.sheet(here).values()] == ["Come and see me.", "", ""]


def test_a_correction_is_struck_for_the_whole_class_and_everything_can_be_put_back(user, here):
    before = [handed(user, here, number) for number in (0, 1)]
    page = press(user, essay(user, here), "Strike for the whole class (3)", "recieve → receive")
    assert "receive" not in handed(user, here) + handed(user, here, 1)
    assert "receive" not in user.open(f"{here}/student?essay=102").text
    page = press(user, page, "Drop", "Spelling (1 place)")
    assert "Spelling (" not in handed(user, here)
    press(user, page, "Put back", "Spelling (1 place)")
    press(user, essay(user, here, "102"), "Put back for the whole class")
    assert [handed(user, here, number) for number in (0, 1)] == before


def test_a_student_is_told_of_empty_work_when_the_teacher_settles_it(user, here):
    assert "no writing" not in handed(user, here, 2)
    press(user, essay(user, here, "103"), "Settle the flag")
    assert "no writing" in handed(user, here, 2)


def test_a_comment_is_not_lost_to_another_tab_and_is_not_said_of_another_text(user, here):
    first, second = essay(user, here), essay(user, here)
    press(user, first, "Save the comment", comment="Good start.")
    refused = press(user, second, "Save the comment", comment="Try again.")
    assert refused.status == 400 and "Try again." in refused.text and "Good start." in handed(user, here)
    assert press(user, first, "Save the comment", comment="Good start.", text_hash="0").status == 400


def test_the_next_task_has_the_students_language_and_the_earlier_comments(user, here):
    press(user, essay(user, here), "Save the comment", comment="Good start.\nCheck your spelling.")
    press(user, user.open(f"{here}/downloads"), "Chinese")
    assert "老师的话" in handed(user, here) and "Save the comment" in essay(user, here).text
    (group,) = essay(user, here).tree.xpath("//header//a[starts-with(@href, '/groups/')]/@href")
    following = user.add_task(group, files())
    assert "你写了 17 词" in handed(user, following) and "Good start." not in handed(user, following)
    offered = essay(user, following).tree.xpath("//ul[@class='earlier']//button/text()")
    assert offered == ["Good start.", "Check your spelling."]
    user.send_form(f"{here}/delete")
    assert "Good start." not in essay(user, following).text


def test_comments_come_in_with_a_sheet_of_marks(user):
    assert "Neat work." in handed(user, user.new_class(files(mark="9", comment="Neat work.")))
    assert "Sorry, late." not in handed(user, user.new_class(files(comment="Sorry, late.")))


def test_changes_in_the_browser_keep_the_mark_that_is_being_typed(user, here, page):
    page.goto(user.printed)
    page.goto(f"{user.base_url}{here}/essay?essay=101")
    page.fill("#mark", "11")
    page.click("mark:text-is('beleive')")
    page.keyboard.press("Enter")
    expect(page.locator("mark:text-is('beleive')")).to_have_count(0)
    page.fill("[name=comment]", "Check your spelling.")
    page.press("#mark", "Enter")
    expect(page.get_by_role("status")).to_contain_text("Saved 11")
    page.goto(f"{user.base_url}{here}/mark?essay=102")
    page.fill("[name=comment]", "Good.\nspel")
    page.click(".earlier button:text-is('Check your spelling.')")
    expect(page.locator("#comment-saved")).to_be_visible()
    page.goto(f"{user.base_url}{here}/essay?essay=102")
    expect(page.locator(".comment")).to_have_text("Good. Check your spelling.")
    assert "Check your spelling." in handed(user, here)


def test_over_http_a_page_comes_back_with_the_keys_that_change_it(user):
    def post(path, **changes):
        essays = [{"id": "a", "text": TEXTS["101"], **changes}]
        body = {"essays": essays, "scale": "0-15", "fast": True, "feedback": True, "feedback_language": "zh"}
        headers = {"Authorization": f"Bearer {user.secret}"}
        return user.post(f"/api/v1/{path}", json=body | {"strike": ["beleive"]}, headers=headers)

    first = post("score").json()["feedback"]["a"]
    assert [each["suggestion"] for each in first["mistakes"]] == ["receive"] * 2
    assert not first["mistakes"][0]["message"].isascii()
    length = first["sections"][0]["lines"][0]
    changes = {"comment": "Good.", "struck": [first["mistakes"][0]["start"]], "lines": {length["key"]: ""}}
    text = post("score", **changes).json()["feedback"]["a"]["text"]
    assert length["text"] in first["text"] and length["text"] not in text
    assert "拼写（1 处）" in text and "Good." in text
    with zipfile.ZipFile(io.BytesIO(post("handouts", **changes).content)) as archive:
        assert len(docx.Document(io.BytesIO(archive.read("001 a.docx"))).comments) == 1
