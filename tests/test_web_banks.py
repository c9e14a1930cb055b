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
from served import BANK, serving
from test_bank_pictures import figure, pictured_bank
from test_bank_pictures import saved as picture_bytes

import comarker
from comarker.questions.prepared import Prepared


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

OVERLAPPING = [
    row("O1", "The capital city of Australia is ____.", "B", "", ("Sydney", "Canberra", "Perth")),
    row("O2", "The capital city of Australia is Canberra.", "true", "", ("", "", "")),
    row("O3", "The longest river of Africa is the ____.", "A", "", ("Nile", "Congo", "Niger")),
    row("O4", "The longest river of Africa is the Nile.", "false", "", ("", "", "")),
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
    forms = (
        form for show in ("copies", "variant") for form in groups(user.open(f"{here}/pairs?show={show}"))
    )
    form = next(form for form in forms if member in form.xpath(".//@data-id"))
    page = press(
        user, form, keep if keep == "all" else form.xpath(f".//*[@data-id='{keep}']//button/@value")[0]
    )
    return (
        page
        if "Copies" in page.tree.xpath("//*[contains(@class, 'lists')]/*[@aria-current]")[0].text
        else user.open(here)
    )


def gone(page):
    return set(page.tree.xpath("//*[contains(@class, 'gone')]/@data-id"))


def downloaded(user, here):
    text = user.get(f"{here}/downloads/cleaned").content.decode("utf-8-sig")
    return {row["id"] for row in csv.DictReader(io.StringIO(text))}


def removal_list(user, here):
    return list(
        csv.DictReader(io.StringIO(user.get(f"{here}/downloads/removed.csv").content.decode("utf-8-sig")))
    )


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
        forms = [*groups(page), *groups(user.open(f"{here}/pairs?show=variant"))]
        step, undo = dice.random(), page.tree.xpath("//*[@form='undoing']/@value")
        if step < 0.25 or not forms:
            rows = dice.sample(ROWS + OVERLAPPING, dice.choice([len(ROWS + OVERLAPPING), 13]))
            page = upload(user, here, rows)
        elif step < 0.35 and undo:
            assert user.send_form(f"{here}/undo", number=dice.choice(undo)).status == 200
            page = user.open(here)
        else:
            form = dice.choice(forms)
            ids = dict(zip(form.fields["places"].split(","), form.xpath(".//@data-id"), strict=True))
            ticked = dice.sample(sorted(ids), dice.randint(1, len(ids)))
            button = dice.choice(["all", "ticked", ticked[0]])
            assert press(user, form, button, ticked=ticked).status == 200
            page = user.open(here)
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
        assert {row["removed"] for row in removal_list(user, here)} == gone(page)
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


def test_a_new_upload_says_which_decisions_were_carried_over_or_lapsed(user, here):
    decide(user, here, "R", "R")
    assert "Earlier decisions" not in decide(user, here, "E2", "E2").text
    edited = [row | {"explanation": "Mended."} if row["id"] == "E2" else row for row in ROWS]
    for page in (upload(user, here, edited), user.send_form("/banks", [Path("q.csv")], fast="on")):
        assert "1 carried over, and 1 lapsed" in page.text
        lapsed, carried = (ul.text_content() for ul in page.tree.xpath("//*[contains(@class, 'earlier')]/ul"))
        assert "lifts a balloon" in lapsed and PERU in carried


def test_a_decision_that_was_carried_over_shows_its_formula(user, here):
    rows = [row(key, r"What is $\frac{1}{2}$ of ten?", key) for key in "AB"]
    upload(user, here, rows)
    decide(user, here, "A", "A")
    assert upload(user, here, rows).tree.xpath("//*[contains(@class, 'earlier')]//mfrac")


def test_the_removal_list_has_the_stems_and_why_each_goes(user, here):
    decide(user, here, "R", "R")
    rows = {row["removed"]: row for row in removal_list(user, here)}
    assert (
        rows["T2"]["reason"] == "an exact copy of the kept question" and rows["T2"]["place"] == "q.csv, row 8"
    )
    assert rows["Q"]["reason"].startswith("your decision (conflict: key") and rows["Q"]["kept_stem"] == PERU


def test_places_never_name_the_apps_folder(user, here):
    saved("pairs.xlsx", user.get(f"{here}/downloads/pairs.xlsx").content)
    headers, first, *_ = openpyxl.load_workbook("pairs.xlsx").active.values
    assert first[headers.index("place_a")].startswith("q.csv, row")
    for text in (user.open(here).text, user.get(f"{here}/downloads/report.html").content.decode()):
        assert "q.csv, row 2" in text and "No key (1)" in text and "desk-files" not in text


def test_a_bank_that_cannot_be_written_back_says_so_before_any_decision(user, monkeypatch):
    def refuse(source, bank):
        raise ValueError("it is locked")

    monkeypatch.setattr("comarker.formats.banks.tables.delimited.check", refuse, raising=False)
    page = user.send_form("/banks", [write_csv("q.csv", ROWS)], fast="on")
    assert "it is locked" in page.text and "desk-files" not in page.text
    assert groups(page) and "Download the cleaned bank" not in page.text


def test_pictures_come_from_their_own_bank_and_go_with_it(user, here):
    drawn = picture_bytes(figure())
    other = user.upload("banks", [pictured_bank(b"", drawn, drawn)], fast="on")
    (address,) = set(user.open(other).tree.xpath("//main//img/@src"))
    answer = user.get(address)
    assert answer.headers["content-type"] == "image/png" and answer.content.startswith(b"\x89PNG")
    assert b"data:image/png" in user.get(f"{other}/downloads/report.html").content
    assert user.get(address.replace(other, here)).status_code == 404
    user.send_form(f"{other}/delete")
    assert user.get(address).status_code == 404


def test_several_pasted_questions_each_get_an_answer(user, here):
    page = user.send_form(f"{here}/check", text="Who wrote Hamlet?\nWhich gas keeps a fire burning?")
    first, second = (note.text for note in page.tree.xpath("//*[@role='status']"))
    assert "No copy" in first and "already has it" in second
    page = user.send_form(f"{here}/check", text="Who wrote Hamlet?\n" * 51)
    assert page.status == 400 and "up to 50" in page.text and "Hamlet" in page.text


def test_the_api_gives_types_health_and_reasons_in_the_callers_language(user):
    asked = {"stem": PERU, "options": ["Lima", "Cusco"]}
    questions = [
        {"id": "a", "answer": "A", **asked},
        {"id": "b", "answer": "B", **asked},
        {"id": "c", "stem": "Which are noble gases?", "options": GASES, "type": "multiple"},
    ]
    body, chinese = {"questions": questions, "fast": True}, {"Accept-Language": "zh-CN"}
    answer = user.post("/api/v1/dedupe", json=body, headers=chinese).json()
    (pair,) = answer["pairs"]
    assert (pair["verdict"], pair["type_a"], pair["disagree"]) == ("conflict", "single", False)
    assert pair["reason"].startswith("答案") and answer["types"] == {
        "a": "single",
        "b": "single",
        "c": "multiple",
    }
    assert answer["health"]["types"] == {"single": 2, "multiple": 1}
    assert [(fault["id"], fault["code"]) for fault in answer["health"]["faults"]] == [("c", "no_key")]


def test_pictures_can_be_uploaded_with_their_table_and_show_in_explanations_too(user):
    rows = [row(id_, 'Name this city. <img src="a.png">', "A", '<img src="b.png">') for id_ in "xy"]
    pictures = [(f"{name}.png", picture_bytes(figure(label=name))) for name in "ab"]
    page = user.send_form("/banks", [write_csv("q.csv", rows), *pictures], fast="on")
    addresses = set(page.tree.xpath("//main//img/@src"))
    assert [user.get(address).status_code for address in addresses] == [200, 200] and gone(page) == {"y"}


def test_overlaps_are_listed_apart_and_nothing_there_removes_one(user, here):
    copies = upload(user, here, [*OVERLAPPING, *ROWS])
    page = user.open(f"{here}/pairs?show=overlap")
    assert page.tree.xpath("//@data-id") == ["O3", "O4", "O1", "O2"] and "they disagree" in page.text
    assert not page.tree.xpath("//main//button") and "O1" not in copies.tree.xpath("//@data-id")
    version = groups(copies)[0].fields["version"]
    assert user.send_form(f"{here}/pairs", version=version, places="0,1", keep="0").status == 409
    assert downloaded(user, here) >= {"O1", "O2", "O3", "O4"}
    checked = user.send_form(f"{here}/check", text="The longest river of Africa is the Congo.\nAnswer: false")
    assert "No copy" in checked.text and "tests the same fact" in checked.text


def test_a_run_says_which_of_a_sheets_decisions_lapsed():
    rows = [{"id_a": "E1", "id_b": "E2", "decision": "keep b"}, {"id_a": "P1", "id_b": "P2", "decision": "a"}]
    comarker.dedupe(write_csv("q.csv", ROWS), fast=True, decisions=write_csv("d.csv", rows), output="p.csv")
    edited = write_csv("q.csv", [row for row in ROWS if row["id"] != "E2"])
    summary = comarker.dedupe(edited, fast=True, decisions="p.csv").summary
    assert "1 carried over, and 1 lapsed" in summary and "Which gas lifts a balloon?" in summary
