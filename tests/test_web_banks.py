"""Reviewing synthetic banks in the app."""

import csv
import io
import random
import shutil
import zipfile
from pathlib import Path

import openpyxl
import pytest
from conftest import EXAMPLES, read_csv, write_csv
from handed_in import saved
from hypothesis import given
from hypothesis import strategies as st
from served import BANK, serving

import comarker
from comarker.questions.prepared import Prepared
from comarker.reports.bank_report import highlighted


def row(id_, stem, key, explanation="", options=("Lima", "Cusco", "Quito")):
    return {
        "id": id_,
        "stem": stem,
        **dict(zip("ABC", options, strict=True)),
        "answer": key,
        "explanation": explanation,
    }


PERU, GASES, PLANETS = (
    "What is the capital of Peru?",
    ("Oxygen", "Helium", "Argon"),
    ("Mars", "Jupiter", "Venus"),
)
ROWS = [
    *(row(id_, PERU, key) for id_, key in (("W1", "B"), ("W2", "B"), ("R", "A"), ("Q", "C"), ("N", ""))),
    *(row(id_, "Which gas keeps a fire burning?", "A", "", GASES) for id_ in ("T1", "T2", "T3")),
    *(
        row(id_, "Which gas lifts a balloon?", "B", why, GASES)
        for id_, why in (("E1", "Wrong."), ("E2", "Light."))
    ),
    *(row(id_, "Which is the largest planet?", "B", "", PLANETS) for id_ in ("V1", "V2")),
    row("V3", "Which is the smallest planet?", "A", "", PLANETS),
    *(
        row(id_, "Which tree is in the picture below?", key, "", ("Oak", "Elm", "Fir"))
        for id_, key in (("P1", "A"), ("P2", "B"))
    ),
]


@pytest.fixture
def user():
    with serving("data") as user:
        yield user


def groups(page):
    return page.tree.xpath("//form[contains(@class, 'group')]")


def press(user, form, button, **fields):
    hidden = {name: form.fields[name] for name in ("version", "places")}
    return user.send_form(form.action, **hidden, keep=button, **fields)


def decide(user, here, member, keep):
    """In the first group that shows `member`, keep all, or only the id `keep`."""
    form = next(form for form in groups(user.open(here)) if member in form.xpath(".//@data-id"))
    return press(
        user, form, keep if keep == "all" else form.xpath(f".//*[@data-id='{keep}']//button/@value")[0]
    )


def gone(page):
    return set(page.tree.xpath("//*[contains(@class, 'gone')]/@data-id"))


def downloaded(user, here):
    text = user.get(f"{here}/downloads/cleaned").content.decode("utf-8-sig")
    return {row["id"] for row in csv.DictReader(io.StringIO(text))}


def upload(user, here, rows):
    return user.send_form(f"{here}/upload", [write_csv("q.csv", rows)])


@pytest.fixture
def here(user):
    return user.upload("banks", [write_csv("q.csv", ROWS)], fast="on")


def test_one_choice_settles_a_whole_group(user, here):
    assert "3 to decide" in user.open(here).text
    page = decide(user, here, "R", "R")
    assert "2 to decide" in page.text and gone(page) == {"W1", "W2", "Q", "N", "T2", "T3", "V2"}


def test_keeping_all_brings_back_no_exact_copy(user, here):
    assert gone(decide(user, here, "V3", "all")) == {"T2", "T3", "V2"}
    assert gone(decide(user, here, "R", "all")) == {"W2", "N", "T2", "T3", "V2"}
    assert gone(decide(user, here, "T1", "all")) == {"W2", "N", "V2"}


def test_a_decision_survives_reordering_and_lapses_when_its_question_changes(user, here):
    decide(user, here, "E2", "E2")
    decide(user, here, "T2", "T2")
    assert {"E1", "T1", "T3"} == gone(upload(user, here, ROWS[::-1])) - {"V1", "V2"}
    assert {"E1", "T1", "T3"} < gone(user.send_form("/banks", [Path("q.csv")], fast="on"))
    edited = [row | {"explanation": "Mended."} if row["id"] == "E1" else row for row in ROWS]
    assert "E1" not in gone(upload(user, here, edited))


def test_a_removal_does_not_pass_to_a_copy_that_was_kept_on_purpose(user, here):
    decide(user, here, "V2", "all")
    assert gone(decide(user, here, "V3", "V3")) & {"V1", "V2"} == {"V1"}
    assert "V2" not in gone(upload(user, here, [row for row in ROWS if row["id"] != "V1"]))


def test_decisions_follow_questions_that_have_no_ids(user):
    rows = [{key: cell for key, cell in row.items() if key != "id"} for row in ROWS[5:10]]
    here = user.upload("banks", [write_csv("q.csv", rows)], fast="on")
    decide(user, here, "q.csv:5", "q.csv:5")
    decide(user, here, "q.csv:1", "all")
    assert gone(upload(user, here, rows[::-1])) == {"q.csv:2"}


def test_the_focus_never_lands_on_a_decided_group(user, here):
    focused = []
    for member in ("P1", "E1", "R"):
        page = decide(user, here, member, member)
        focused += page.tree.xpath("//*[@autofocus]")
    assert [element.tag for element in focused] == ["form", "form", "h1"]
    assert all("data-open" in form.attrib for form in focused[:2])


def test_a_chain_of_close_calls_cannot_be_emptied_with_one_key(user):
    rows = [row(key, "Which tree is in the picture below?", key, "", ("Oak", "Elm", "Fir")) for key in "ABC"]
    (form,) = groups(user.send_form("/banks", [write_csv("q.csv", rows)], fast="on"))
    assert form.xpath(".//@data-key") == ["a"]


def test_a_page_from_before_an_upload_decides_nothing(user, here):
    form = groups(user.open(here))[0]
    upload(user, here, ROWS[::-1])
    assert press(user, form, "all").status == 409


def test_an_unreadable_upload_leaves_the_bank(user, here):
    decide(user, here, "R", "R")
    before = downloaded(user, here)
    page = user.send_form(f"{here}/upload", [("q.docx", b"not a document")])
    assert page.status == 400 and "has not changed" in page.text and "desk-files" not in page.text
    assert downloaded(user, here) == before


@pytest.mark.parametrize("seed", range(3))
def test_the_page_is_the_download_whatever_the_editor_does(user, here, seed):
    dice, rows, page = random.Random(seed), ROWS, user.open(here)
    for _ in range(25):
        step, forms, undo = dice.random(), groups(page), page.tree.xpath("//*[@form='undoing']/@value")
        if step < 0.25 or not forms:
            rows = dice.sample(ROWS, dice.choice([len(ROWS), 11]))
            page = upload(user, here, rows)
        elif step < 0.35 and undo:
            page = user.send_form(f"{here}/undo", number=dice.choice(undo))
        else:
            form = dice.choice(forms)
            ids = dict(zip(form.fields["places"].split(","), form.xpath(".//@data-id"), strict=True))
            ticked = dice.sample(sorted(ids), dice.randint(1, len(ids)))
            button = dice.choice(["all", "ticked", ticked[0]])
            page = press(user, form, button, ticked=ticked)
            if button != "all":
                chosen = {ids[place] for place in (ticked if button == "ticked" else [button])}
                assert {*ids.values()} - gone(page) == chosen
        kept = downloaded(user, here)
        assert page.status == 200 and kept == {row["id"] for row in rows} - gone(page)
        assert not kept & gone(page) and kept >= set(page.tree.xpath("//*[@class='side']/@data-id"))
        for form in groups(page):
            left = kept & set(form.xpath(".//@data-id"))
            twins = len({(r["stem"], r["explanation"]) for r in rows if r["id"] in left}) < len(left)
            assert left and (not twins or "data-open" in form.attrib or form.xpath(".//*[@form='undoing']"))
        saved("pairs.xlsx", user.get(f"{here}/downloads/pairs.xlsx").content)
        assert comarker.dedupe("q.csv", fast=True, decisions="pairs.xlsx").removed.keys() == gone(page)


def test_the_first_releases_decisions_remove_what_they_did_even_after_reordering():
    """Version 0.1 wrote this folder for ROWS. Its editor kept R over W1, W1 over W2, T2 over T1, E2 over E1,
    V3 over V1, and both of P1 and P2."""
    shutil.copytree(Path(__file__).with_name("released") / "bank-desk", "data")
    with serving("data") as user:
        (here,) = user.open("/").tree.xpath("//a[starts-with(@href, '/banks/')]/@href")
        removed = {"W1", "W2", "T1", "T3", "E1", "V1", "V2"}
        assert gone(upload(user, here, ROWS[::-1])) == removed
        page = upload(user, here, ROWS)
        assert gone(page) == removed and "1 to decide" in page.text


def test_one_bank_gives_one_result_in_every_front_end(user, cli):
    spelt = [row("k1", "Which are in Peru?", "AB"), row("k2", "Which are in Peru?", "a, b")]
    path = write_csv("q.csv", rows := [*ROWS, *spelt])
    records = [
        {"id": r["id"], "stem": r["stem"], "options": [r[x] for x in "ABC"], "answer": r["answer"]}
        | {"explanation": r["explanation"]}
        for r in rows
    ]
    here = user.upload("banks", [path], fast="on")
    found = comarker.dedupe([comarker.Question(**record) for record in records], fast=True)
    answered = user.post("/api/v1/dedupe", json={"questions": records, "fast": True}).json()
    headers, *cells = openpyxl.load_workbook(
        io.BytesIO(user.get(f"{here}/downloads/pairs.xlsx").content)
    ).active.values
    tables = [
        cli("dedupe", path, "--fast", "--clean", "c.csv").rows,
        answered["pairs"],
        [dict(zip(headers, line, strict=True)) for line in cells],
    ]
    expected = [(p.a.id, p.b.id, p.verdict, p.probability, p.reason) for p in found.pairs]
    for table in tables:
        assert [
            (r["id_a"], r["id_b"], r["verdict"], float(r["probability"]), r["reason"]) for r in table
        ] == expected
    assert found.removed == answered["removed"] == {"T2": "T1", "T3": "T1", "V2": "V1", "k2": "k1"}
    kept = {r["id"] for r in rows} - found.removed.keys()
    assert downloaded(user, here) == kept == {r["id"] for r in read_csv("c.csv")}


def test_checking_a_question_does_not_index_the_bank_again(user, here, monkeypatch):
    sizes, prepare = [], Prepared.of
    monkeypatch.setattr(
        Prepared, "of", lambda questions, *rest: sizes.append(len(questions)) or prepare(questions, *rest)
    )
    assert "already has it" in user.send_form(f"{here}/check", text="Which gas lifts a balloon?").text
    assert sum(sizes) < len(ROWS)


@given(st.text("ab 12长江,", max_size=20), st.text("ab 12长江,", max_size=20))
def test_highlighting_loses_no_text(a, b):
    assert "".join(run.text for run in highlighted(a, b)) == a.strip()


def test_underlining_is_shown_as_a_difference():
    assert highlighted("a <u>b</u>", "<u>a</u> b") == [("a", True, ""), (" ", False, ""), ("b", True, "line")]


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
