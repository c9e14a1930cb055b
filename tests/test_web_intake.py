"""Essays coming into a class in the app, and what the teacher can then put right."""

import re
import shutil
from pathlib import Path

import httpx
import pypdfium2
import pytest
from conftest import CLASS, write_csv
from handed_in import saved
from served import serving

RELEASED = Path(__file__).with_name("released") / "numbered-desk"


@pytest.fixture
def user():
    with serving("data") as user:
        yield user


@pytest.fixture
def text(texts):
    return list(texts.values())


def send(user, page, path, **fields):
    """The page's form that XPath finds, as a browser would send it."""
    (form,) = page.tree.xpath(path)
    sent = {name: value for name, value in form.form_values() if name != "choice"}
    return user.send_form(form.action, **sent | fields)


def choose_columns(user, page, **columns):
    return send(user, page, "//form[@id='columns']", **columns)


def late(user, here, rows):
    return user.send_form(f"{here}/upload", [write_csv("late.csv", rows)])


def proposed(page):
    return {s.get("data-row"): s.value.partition(":")[2] for s in page.tree.xpath("//select[@name='choice']")}


def admit(user, page, *choices):
    return send(user, page, "//form[@id='admission']", choice=list(choices))


def student(user, here, id_):
    return user.open(httpx.URL(f"{here}/roster", params={"essay": id_}))


def edit(user, page, action, which=1, **fields):
    return send(user, page, f"(//form[@data-edit='{action}'])[{which}]", **fields)


def marks_in(user, here):
    return {id_: row["mark"] for id_, row in user.sheet(here).items()}


def scored_text(user, here, id_):
    return (
        student(user, here, id_).tree.xpath("//section[.//*[@class='tag good']]/div[@class='essay']")[0].text
    )


@pytest.mark.parametrize("header", ["No", "序号", "id"])
@pytest.mark.parametrize("names", [True, False])
def test_a_late_sheet_that_counts_from_one_again_adds_students_with_their_own_marks(
    user, text, header, names
):
    def rows(first, marks):
        named = (lambda n: {"name": f"Pupil {first + n}"}) if names else lambda n: {}
        return [{header: n + 1, **named(n), "text": text[first + n], "mark": m} for n, m in enumerate(marks)]

    here = user.new_class([write_csv("class.csv", rows(0, [9, "", ""]))])
    preview = late(user, here, rows(3, [4, 5]))
    assert proposed(preview) == {"0": "add:", "1": "add:"}
    admit(user, preview)
    expected = {"1": "9", "2": "", "3": "", "1-2": "4", "2-2": "5"}
    assert marks_in(user, here) == expected and scored_text(user, here, "1") == text[0]
    again = late(user, here, rows(3, [4, 5]))
    assert proposed(again) == {"0": "join:1-2", "1": "join:2-2"}
    admit(user, again)
    assert marks_in(user, here) == expected


def test_an_id_with_another_name_is_a_clash_that_the_teacher_can_overrule(user, text):
    rows = [
        {"id": f"s{n}", "name": name, "text": text[n]} for n, name in enumerate(["Ann Lee", "李明华", "Cat"])
    ]
    here = user.new_class([write_csv("class.csv", rows)])
    clashes = [
        {"id": "s0", "name": "Lee, Ann", "text": text[5], "mark": ""},
        {"id": "s1", "name": "李华明", "text": text[6], "mark": 6},
        {"id": "s2", "name": "Catherine", "text": text[7], "mark": 7},
    ]
    preview = late(user, here, clashes)
    assert proposed(preview) == {"0": "replace:s0", "1": "add:", "2": "add:"}
    assert "The id s1 already belongs to 李明华 (s1)." in preview.text
    admit(user, preview, "2:replace:s2")
    assert marks_in(user, here) == {"s0": "", "s1": "", "s1-2": "6", "s2": "7"}


def test_a_resubmission_replaces_the_essay_keeps_the_mark_and_can_be_undone(user, texts):
    here = user.new_class(sorted(CLASS.iterdir())[:5])
    user.mark(here, {"s01": 9})
    revised = texts["s01"] + " That is why I agree."
    preview = late(
        user, here, [{"id": "s01", "text": revised, "mark": 3}, {"id": "s02", "text": "", "mark": ""}]
    )
    assert (
        proposed(preview) == {"0": "replace:s01", "1": "join:s02"}
        and "This row's mark, 3, is not used" in preview.text
    )
    admit(user, preview)
    rows = user.sheet(here)
    assert (rows["s01"]["mark"], rows["s01"]["flags"], rows["s02"]["flags"]) == (
        "9",
        "changed_since_marked",
        "",
    )
    assert scored_text(user, here, "s01") == revised
    edit(user, student(user, here, "s01"), "choose")
    assert (scored_text(user, here, "s01"), user.sheet(here)["s01"]["flags"]) == (texts["s01"], "")


def test_a_text_that_only_an_id_ties_to_a_student_waits_in_review_without_its_mark(user, texts):
    here = user.new_class(sorted(CLASS.iterdir())[:5])
    admit(user, late(user, here, [{"id": "s01", "text": texts["s30"], "mark": 3}]))
    assert marks_in(user, here)["s01"] == "" and scored_text(user, here, "s01") == texts["s01"]
    assert "is not the one that is scored: late.csv, row 2" in user.open(f"{here}/review").text
    assert "Came with the mark 3" in student(user, here, "s01").text


def test_a_second_download_of_a_file_is_no_copy_of_the_students_own_work(user, texts):
    here = user.new_class(sorted(CLASS.iterdir())[:5])
    admit(user, user.send_form(f"{here}/upload", [("s03 (1).txt", f"{texts['s03']} The end.".encode())]))
    assert [row["flags"] for row in user.sheet(here).values()] == [""] * 5


def test_a_stale_page_changes_nothing(user, texts):
    here = user.new_class(sorted(CLASS.iterdir())[:3])
    stale, old_page = late(user, here, [{"id": "s01", "text": texts["s30"]}]), student(user, here, "s02")
    fresh = late(user, here, [{"id": "x1", "text": texts["s31"]}])
    for refused in (admit(user, stale, "0:replace:s01"), choose_columns(user, stale, mark="id")):
        assert "out of date" in refused.text
    admit(user, fresh)
    assert "out of date" in admit(user, fresh).text and "out of date" in edit(user, old_page, "remove").text
    assert [*user.sheet(here)] == ["s01", "s02", "s03", "x1"] and scored_text(user, here, "s01") == texts[
        "s01"
    ]


def test_a_late_sheet_is_read_with_the_classs_columns(user, text):
    def sheet(numbers):
        lines = ["Year 8,,,,", "who,called,work,score,Mine"]
        lines += ['k{0},Kid {0},"{1}",99,{0}'.format(n, text[n].replace('"', "")) for n in numbers]
        return [("odd.csv", "\n".join(lines).encode())]

    page = user.send_form("/classes", sheet(range(2)))
    here = page.url.path.removesuffix("/read")
    assert "Which column holds the essays?" in page.text
    page = choose_columns(
        user, choose_columns(user, page, header_row="2"), id="who", name="called", text="work"
    )
    refused = user.send_form(f"{here}/task", scale="0-15", fast="on")
    assert "odd.csv, row 3" in refused.text and "--" not in refused.text and "desk-files" not in refused.text
    assert "read from the column 'Mine'" in choose_columns(user, page, mark="Mine").text
    user.send_form(f"{here}/task", scale="0-15", fast="on")
    admit(user, user.send_form(f"{here}/upload", sheet([5])))
    admit(user, late(user, here, [{"id": "k6", "text": text[6], "score": 12}]))
    assert marks_in(user, here) == {"k0": "0", "k1": "1", "k5": "5", "k6": ""}
    assert user.sheet(here)["k5"]["name"] == "Kid 5"


@pytest.mark.parametrize(("answer", "mark"), [("none", ""), ("grade", "8")])
def test_the_preview_asks_about_a_column_that_does_not_look_like_marks(user, text, answer, mark):
    rows = [{"id": f"s{n}", "grade": 8, "text": text[n]} for n in range(4)]
    page = user.send_form("/classes", [write_csv("years.csv", rows)])
    here = page.url.path.removesuffix("/read")
    assert "does not look like marks" in page.text and "--" not in page.text and "Continue" not in page.text
    assert user.send_form(f"{here}/task", scale="0-15", fast="on").url.path.endswith("/read")
    page = send(user, page, "//form[@role='alert']", mark=answer)
    assert ("from the column 'grade'" if mark else "No column was read as marks") in page.text
    user.send_form(f"{here}/task", scale="0-15", fast="on")
    assert set(marks_in(user, here).values()) == {mark}


def test_absent_is_no_mark_and_lapses_when_the_essay_comes(user, text):
    rows = [
        {"id": f"s{n}", "name": f"Kid {n}", "text": text[n] * (n > 1), "mark": m}
        for n, m in enumerate(["缺考", "EX", 7, ""])
    ]
    here = user.new_class([write_csv("class.csv", rows)])
    assert [row["score"] for row in user.sheet(here).values()][:3] == ["", "", "7"]
    admit(user, late(user, here, [{"id": "s0", "name": "Kid 0", "text": text[0]}]))
    sheet = user.sheet(here)
    assert sheet["s0"]["score"] and not sheet["s0"]["mark"] and not sheet["s1"]["score"]


def test_columns_that_are_named_for_criteria_bring_their_marks(user, text):
    criteria = {
        "criterion": ["Task", "Language"],
        "criterion_scale": ["0-5"] * 2,
        "criterion_weight": ["1"] * 2,
    }
    rows = [
        {"id": f"s{n}", "text": text[n], "task": n, "Language (0-5)": 5 - 2 * n, "Total": 5 - n}
        for n in range(3)
    ]
    here = user.new_class([write_csv("class.csv", rows)], scale="", **criteria)
    preview = late(user, here, [{"id": "s9", "text": text[9], "Task": 4, "Language": 2}])
    assert "Marks were read from these columns: TaskLanguage" in preview.text
    admit(user, preview)
    given = [(row["Task"], row["Language"]) for row in user.sheet(here).values()]
    assert given == [("0", "5"), ("1", "3"), ("2", "1"), ("4", "2")]

    other = user.upload("classes", [write_csv("plain.csv", [{"id": "a", "text": text[0], "mark": 9}])])
    assert "would be lost" in user.send_form(f"{other}/task", fast="on", **criteria).text


def test_a_removed_essay_comes_back_with_its_mark(user):
    here = user.new_class(sorted(CLASS.iterdir())[:3])
    user.mark(here, {"s02": 12})
    page = edit(user, student(user, here, "s02"), "remove")
    assert [*user.sheet(here)] == ["s01", "s03"] and "Removed s02." in page.text
    edit(user, page, "put_back")
    assert marks_in(user, here) == {"s01": "", "s02": "12", "s03": ""}


def test_a_mark_that_a_new_scale_lacks_does_not_come_back(user):
    here = user.new_class(sorted(CLASS.iterdir())[:3])
    user.mark(here, {"s02": 12})
    edit(user, student(user, here, "s02"), "remove")
    user.send_form(f"{here}/task", scale="0-5", fast="on")
    edit(user, student(user, here, "s02"), "put_back")
    assert marks_in(user, here)["s02"] == ""


def test_a_corrected_id_keeps_the_mark_and_a_text_given_away_takes_none_along(user, texts):
    here = user.new_class([*sorted(CLASS.iterdir())[:3], ("essay.txt", texts["s30"].encode())])
    user.mark(here, {"essay": 11, "s01": 5, "s02": 6})
    assert "has the id s01" in edit(user, student(user, here, "essay"), "rename", new_id="s01").text
    edit(user, student(user, here, "essay"), "rename", new_id="s30", name="Zoe")
    edit(user, student(user, here, "s02"), "give", receiver="s03")
    assert marks_in(user, here) == {"s01": "5", "s03": "", "s30": "11"}
    assert scored_text(user, here, "s03") == texts["s02"]
    again = user.send_form(f"{here}/upload", [CLASS / "s02.txt", ("essay.txt", texts["s30"].encode())])
    assert set(proposed(again).values()) == {"skip:"}


def test_the_teacher_chooses_among_a_students_files(user, texts):
    short, long = sorted([texts["s01"], texts["s02"]], key=len)
    files = {
        "Ann Lee_101_assignsubmission_file/final.txt": short,
        "Ann Lee_101_assignsubmission_file/notes.txt": long,
        "Bo Chen_102_assignsubmission_file/essay.txt": texts["s03"],
    }
    here = user.new_class([saved("download.zip", files)])
    assert user.sheet(here)["101"]["flags"] == "several_files"
    edit(user, student(user, here, "101"), "choose", 2)
    admit(user, user.send_form(f"{here}/upload", [Path("download.zip")]))
    assert (scored_text(user, here, "101"), user.sheet(here)["101"]["flags"]) == (short, "")


def test_a_numbered_class_that_the_release_stored_keeps_its_columns_and_its_students(text):
    """Its three synthetic essays came from the columns No, work and score, with no column chosen for marks."""
    shutil.copytree(RELEASED, "data")
    with serving("data") as user:
        here = "/classes/8a61d1d76bf5"
        admit(user, late(user, here, [{"No": 1, "work": text[10], "score": 4}]))
        admit(user, late(user, here, [{"No": 2, "work": text[11]}, {"No": 3, "work": text[12]}]))
        assert marks_in(user, here) == {"1": "9"} | dict.fromkeys(["2", "3", "1-2", "2-2", "3-2"], "")
        assert text[0].startswith(scored_text(user, here, "1"))


def test_in_a_browser_a_row_can_go_to_any_student_and_their_page_prints_no_classmate(user, page, texts):
    here = user.new_class(sorted(CLASS.iterdir())[:5])
    late(user, here, [{"id": "x", "text": texts["s01"]}])
    page.goto(user.printed)
    page.goto(str(user.base_url.join(f"{here}/read")))
    page.focus("select[name=choice]")
    page.select_option("select[name=choice]", label="Replace the essay of s04")
    page.click("text=Add to the class >> nth=0")
    page.click("a:text-is('s04')")
    pdfs = [page.pdf()]
    page.click("text=Open the essay and its mark")
    assert "s01" in page.inner_text("main")
    for pdf in (*pdfs, page.pdf()):
        words = " ".join(side.get_textpage().get_text_range() for side in pypdfium2.PdfDocument(pdf))
        assert set(re.findall(r"\bs\d\d\b", words)) == {"s04"}
