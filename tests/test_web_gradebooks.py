import csv
import io
from pathlib import Path

import openpyxl
import pytest
from handed_in import participant, saved, worksheet
from served import serving

CANVAS = """Student,ID,SIS User ID,SIS Login ID,Section,Essay (11),Letter (12)
    Points Possible,,,,,15.00,15.00
"s01, Pupil",1,,,A,,
"s02, Pupil",2,,,A,,
"""


@pytest.fixture
def user():
    with serving("data") as user:
        yield user


@pytest.fixture
def moodle(user, texts):
    names = {f"Pupil {i}_{n}_assignsubmission_file/essay.txt": t for n, (i, t) in enumerate(texts.items(), 1)}
    return user.new_class([saved("download.zip", dict(list(names.items())[:5]))])


def downloaded(user, preview, column="Grade"):
    text = user.get(preview.link("Download the gradebook")).content.decode("utf-8-sig")
    return [row[column] for row in csv.DictReader(io.StringIO(text))]


def test_the_download_holds_the_marks_as_they_are_now(user, moodle):
    user.mark(moodle, {"1": 11, "3": 4})
    book = worksheet([participant(n, f"Pupil s0{n}") for n in (1, 2, 3, 4)])
    preview = user.send_form(f"{moodle}/downloads", [book])
    assert "2 grades filled in (2 marked by you), 0 already there, 2 left blank." in preview.text
    assert downloaded(user, preview) == ["11", "", "4", ""]
    user.mark(moodle, {"1": 12, "2": 6, "3": "absent"})
    assert downloaded(user, preview) == ["12", "6", "", ""]


def test_each_tab_gets_the_assignment_that_it_asked_for(user, texts):
    here = user.new_class([("1.txt", texts["s01"]), ("2.txt", texts["s02"])])
    user.mark(here, {"1": 11})
    unsure = user.send_form(f"{here}/downloads", [("grades.csv", CANVAS)])
    assert "Letter" in unsure.text and "--" not in unsure.text
    first = user.open(unsure.url.copy_add_param("assignment", "Essay"))
    second = user.send_form(f"{here}/downloads", [("grades.csv", CANVAS)], assignment="Letter")
    for tab, asked, other in ((first, "Essay (11)", "Letter (12)"), (second, "Letter (12)", "Essay (11)")):
        assert (downloaded(user, tab, asked)[1], downloaded(user, tab, other)[1]) == ("11", "")


def test_another_maximum_is_converted_only_when_the_teacher_agrees(user, moodle):
    user.mark(moodle, {"1": 12})
    asked = user.send_form(f"{moodle}/downloads", [worksheet([participant(1, "Pupil s01", maximum="20.00")])])
    assert "out of 20" in asked.text and "--" not in asked.text and "Download the gradebook" not in asked.text
    assert user.get(f"{moodle}/downloads/gradebook.csv", params=asked.url.params).status_code == 400
    assert "Convert the grades" in asked.text
    assert [*map(float, downloaded(user, user.open(asked.url.copy_add_param("convert", "1"))))] == [16]


def test_a_rubrics_total_is_the_grade(user, moodle):
    user.set_task(moodle, [("Content", "0-5", "2"), ("Language", "0-5", "1")])
    user.mark(moodle, {"1": [4, 3]})
    preview = user.send_form(f"{moodle}/downloads", [worksheet([participant(1, "Pupil s01")])])
    assert downloaded(user, preview) == ["11"]
    assert "For Content, you got 4 / 5" in downloaded(user, preview, "Feedback comments")[0]
    user.set_task(moodle, [("Content", "0-5", ""), ("Language", "0-5", "")])
    assert "Give the criteria weights" in user.open(preview.url).text


def test_a_brightspace_download_fills_in_a_class_list_by_name(user, texts):
    files = {
        f"{n}-5 - {name} - Mar 2, 2026 915 AM - a.txt": texts[f"s0{n}"]
        for n, name in ((1, "Ann Lee"), (2, "Bo Chen"))
    }
    here = user.new_class([saved("download.zip", files | {"index.html": "<p>Lee, Ann</p>"})])
    user.mark(here, {"1": 11})
    book = openpyxl.Workbook()
    for row in (["No", "Name", "Essay"], [1, "Chen, Bo"], [2, "Lee, Ann"]):
        book.active.append(row)
    book.save("list.xlsx")
    link = user.send_form(f"{here}/downloads", [Path("list.xlsx")]).link("Download the gradebook")
    copy = user.get(link)
    assert copy.headers["content-disposition"].endswith(".xlsx")
    assert [*openpyxl.load_workbook(io.BytesIO(copy.content)).active.values][1:] == [
        (1, "Chen, Bo", None),
        (2, "Lee, Ann", 11),
    ]
