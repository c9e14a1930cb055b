import io
import zipfile

import pytest
from conftest import EXAMPLES, read_csv, write_csv
from handed_in import saved
from served import BANK, serving


@pytest.fixture
def user():
    with serving("data") as user:
        yield user


def decide(user, here, ids, keep):
    (form,) = user.open(here).tree.xpath(f"//form[@aria-label='{ids}']")
    return user.send_form(form.action, **form.fields, keep=keep)


def decided(page):
    return page.tree.xpath("//form[.//button[@aria-pressed='true']]/@aria-label")


def test_the_cleaned_bank_is_the_command_lines_with_the_same_decisions(user, cli):
    here = user.upload("banks", [BANK], fast="on")
    decide(user, here, "s08, s17", "b")
    decide(user, here, "s01, s12", "both")
    saved("pairs.xlsx", user.get(f"{here}/downloads/pairs.xlsx").content)
    assert cli("dedupe", BANK, "--fast", "--decisions", "pairs.xlsx", "--clean", "cli.csv").status == 0
    cleaned = saved("app.csv", user.get(f"{here}/downloads/cleaned").content)
    assert read_csv(cleaned) == read_csv("cli.csv")
    assert {"s01", "s08", "s12", "s17"} & {row["id"] for row in read_csv(cleaned)} == {"s01", "s12", "s17"}


def test_decisions_follow_the_text_through_new_uploads_until_it_changes(user):
    rows = [{key: cell for key, cell in row.items() if key != "id"} for row in read_csv(BANK)]
    rows.append(rows[3])
    here = user.upload("banks", [write_csv("q.csv", rows)], fast="on")
    decide(user, here, "q.csv:8, q.csv:17", "a")
    decide(user, here, "q.csv:4, q.csv:31", "both")
    moved = write_csv("q.csv", rows[1:])
    both = ["q.csv:7, q.csv:16", "q.csv:3, q.csv:30"]
    assert decided(user.send_form("/banks", [moved], fast="on")) == both
    assert decided(user.send_form(f"{here}/upload", [moved])) == both
    rows[16]["question"] = rows[16]["question"].replace("?", " today?")
    assert decided(user.send_form(f"{here}/upload", [write_csv("q.csv", rows[1:])])) == both[1:]


@pytest.mark.parametrize(
    ("text", "answer"),
    [
        ("What is the unit of electrical resistance?", "already has it"),
        ("Which organ pumps blood around the body?\nA. Heart\nB. Liver\nC. Lungs\nAnswer: B", "another key"),
        ("3. Who wrote Hamlet?", "No copy"),
    ],
)
def test_a_pasted_question_is_looked_up(user, text, answer):
    assert answer in user.send_form(user.upload("banks", [BANK], fast="on") + "/check", text=text).text


def test_several_banks_come_back_in_a_zip(user):
    here = user.upload("banks", [BANK, EXAMPLES / "bank" / "science-zh.txt"], fast="on")
    with zipfile.ZipFile(io.BytesIO(user.get(f"{here}/downloads/cleaned").content)) as cleaned:
        assert cleaned.namelist() == ["removed.csv", "science-zh.txt", "science.csv"]


def test_a_bank_with_unusual_columns_offers_them(user):
    rows = [{"ask": "What is the capital of Peru?", "reply": "Lima"}] * 2
    page = user.send_form("/banks", [write_csv("odd.csv", rows)], fast="on")
    assert page.status == 400 and "--" not in page.text and "desk-files" not in page.text
    settings = page.url.path.replace("pairs", "settings")
    assert "1 duplicate" in user.send_form(settings, stem="ask", answer="reply", fast="on").text
