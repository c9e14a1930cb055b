"""Who is in a class's table, and which of its columns are ids and marks."""

import openpyxl
import pytest
import xlsxwriter
from handed_in import csv_bytes, ods, saved
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from comarker import Columns, ComarkerError, Scale
from comarker.formats.essays.marksheet import read_sheet
from comarker.jobs.assignment.mark_sheet import MarkSheet
from comarker.jobs.read import gather


def table(*rows, name="class.csv", encoding="utf-8"):
    return saved(name, csv_bytes(rows, encoding))


def read(*rows, **columns):
    return gather(table(*rows), Columns(**columns))


def graded(header, marks):
    return [["id", header, "text"], *([f"s{n}", mark, f"Essay {n}."] for n, mark in enumerate(marks))]


def workbook(sheets, hidden=()):
    with xlsxwriter.Workbook("class.xlsx") as book:
        for name, rows in sheets.items():
            sheet = book.add_worksheet(name)
            for number, row in enumerate(rows):
                sheet.write_row(number, 0, row)
            if name in hidden:
                sheet.hide()
    return gather("class.xlsx", Columns())


def marks_for(essays, *rows):
    sheet = MarkSheet(essays, Scale(0, 15))
    sheet.add_sheet(read_sheet(table(*rows, name="marks.csv"), Columns()))
    return sheet


@pytest.mark.parametrize(
    ("header", "cells"),
    [
        ("grade", [7] * 6),
        ("Grade", [3, 4] * 4),
        ("grade", [9, 10, 11, 12] * 3),
        ("grade", ["7th", "8th", ""]),
        ("Points", [15] * 4),
        ("总分", [0, 0]),
    ],
)
def test_a_column_that_does_not_look_like_marks_is_asked_about(header, cells):
    with pytest.raises(ComarkerError, match="does not look like marks") as refusal:
        read(*graded(header, cells))
    assert refusal.value.setting == "columns.mark" and "--" not in refusal.value.message
    assert [e.mark for e in read(*graded(header, cells), mark=header).essays] == [*map(str, cells)]
    assert not any(e.mark for e in read(*graded(header, cells), mark="none").essays)
    with pytest.raises(ComarkerError, match="does not look like marks"):
        read_sheet(table(*graded(header, cells)), Columns())


@pytest.mark.parametrize("cells", [[5, 9, 12, 9, 7, 14], [8, 9, 8, "", "", ""], [2, 3, 4] * 4, list("ABBA")])
def test_a_real_grade_column_is_read_and_named(cells):
    gathered = read(*graded("grade", cells))
    assert [essay.mark for essay in gathered.essays] == [*map(str, cells)]
    assert gathered.notices == ["class.csv: marks were read from the column 'grade'."]
    assert gathered.headers == {"id": "id", "mark": "grade", "text": "text"}


FORM = ["Timestamp", "Email Address", "Score", "What is your name?", "Essay"]


def test_a_forms_zero_is_no_mark_and_its_other_scores_are_asked_about():
    rows = [FORM, ["9:00", "a@example.org", "0 / 15", "Ann", "One."]]
    gathered = read(*rows)
    assert [(e.id, e.name, e.mark) for e in gathered.essays] == [("a@example.org", "Ann", "")]
    assert "'Score' in 1 row is not read as a mark" in gathered.notices[0] and "mark" not in gathered.headers
    rows.append(["9:05", "b@example.org", "12 / 15", "Bo", "Two."])
    with pytest.raises(ComarkerError, match="a form works out"):
        read(*rows)
    assert [essay.mark for essay in read(*rows, mark="Score").essays] == ["", "12 / 15"]


def test_a_second_answer_to_a_form_is_the_same_students_essay():
    rows = [["9:00", "a@example.org", "", "Ann", text] for text in ("The first try.", "Second.")]
    (essay,) = read(FORM, *rows).essays
    assert [file.text for file in essay.files] == ["Second.", "The first try."] and essay.text == "Second."
    assert "last of 2 attempts" in essay.remarks[0].reason


def test_namesakes_are_one_student_only_if_their_work_is_the_same(texts):
    rows = [["name", "text"], ["Li Na", texts["s01"]], ["Li Na", texts["s02"]]]
    assert len(read(*rows).essays) == 2
    assert len(read(*rows[:2], ["Li Na", texts["s01"] + " That is my view."]).essays) == 1


@pytest.mark.parametrize("header", ["No", "No.", "序号", "#", "S/N"])
def test_a_running_number_is_no_identity_and_gives_way_to_a_real_id(header):
    essays = read([header, "text"], [1, "One."], [2, "Two."]).essays
    assert [(essay.id, essay.identified) for essay in essays] == [("1", False), ("2", False)]
    (essay,) = read([header, "2、你的学号：", "text"], [1, 2026001, "One."]).essays
    assert (essay.id, essay.identified) == ("2026001", True)


def test_a_students_number_under_no_is_an_identity():
    assert all(essay.identified for essay in read(["No", "text"], [1041, "One."], [1042, "Two."]).essays)


def test_two_sheets_that_each_count_from_one_keep_all_their_students():
    essays = workbook({c: [["No", "name", "text"], [1, f"Ann {c}", "Mine."]] for c in "AB"}).essays
    assert len({essay.id for essay in essays}) == 2 and "1" not in {essay.id for essay in essays}


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.permutations(["Amy Li", "May Li", "王明", "王小明", "Pupil 1", "Pupil 2"]), st.data())
def test_marks_under_running_numbers_follow_the_names(names, data):
    essays = read(["No", "name", "text"], *([n, name, "Words."] for n, name in enumerate(names, 1))).essays
    listed = enumerate(data.draw(st.permutations(names)), 1)
    sheet = marks_for(essays, ["No", "name", "mark"], *([n, name, names.index(name)] for n, name in listed))
    assert [sheet.marks[essay.id] for essay in essays] == [*range(6)]


def test_a_strangers_mark_does_not_go_to_the_essay_with_their_running_number():
    essays = read(["No", "name", "text"], [1, "Ann Lee", "Words."]).essays
    with pytest.raises(ComarkerError, match="the mark is for Bo Chen"):
        marks_for(essays, ["No", "name", "mark"], [1, "Bo Chen", 9])


@pytest.mark.parametrize(
    "last",
    [
        ["Average", "", "", 9.4],
        ["", "Class mean (of 2):", "", 9.4],
        ["合计", 2, "", 19],
        ["", "", "Total", 19],
        ["", "", "", 19],
        ["```", "", "", ""],
    ],
)
def test_a_row_that_is_no_students_is_left_out_and_named(last):
    gathered = read(["id", "name", "text", "mark"], ["s1", "Max", "", ""], ["s2", "Bo", "Words.", 9], last)
    assert [essay.id for essay in gathered.essays] == ["s1", "s2"] and "row 4" in gathered.notices[0]


def test_max_is_a_student_and_an_average_in_a_marks_file_is_not():
    essays = read(["name", "text"], ["Max", ""], ["Bo", "Words."]).essays
    assert [essay.name for essay in essays] == ["Max", "Bo"]
    sheet = marks_for(essays, ["id", "mark"], [essays[1].id, 9], ["平均分", 9.5])
    assert sheet.marks == {essays[1].id: 9} and "row 3" in sheet.notices[0]


def test_each_sheet_is_read_or_named(texts):
    sheets = {
        "7A": [["id", "essay"], ["a1", texts["s01"]]],
        "7B": [["id", "What I think"], ["b1", texts["s02"]]],
        "Comments": [["id", "What I think"], ["a1", texts["s03"]]],
        "Old": [["id", "essay"], ["z1", texts["s04"]]],
    }
    gathered = workbook(sheets, hidden=["Old"])
    assert [essay.id for essay in gathered.essays] == ["a1", "b1"]
    hidden, other, left_out = gathered.notices
    assert (
        "Old is hidden" in hidden and "7B: essays were read" in other and "Comments was left out" in left_out
    )


def test_the_header_row_and_the_names_can_be_chosen():
    rows = [["id", "name", "text"], [], ["Who", "Essay", "Class"], ["Ann", "Words.", "7B"]]
    gathered = read(*rows, header_row=3, name="Who")
    assert [(e.name, e.text, e.cohort) for e in gathered.essays] == [("Ann", "Words.", "7B")]
    assert gathered.header_row == 3
    with pytest.raises(ComarkerError, match="row 2 is empty") as refusal:
        read(*rows, header_row=2)
    assert refusal.value.setting == "columns.header_row"


@pytest.mark.parametrize(
    ("headers", "ending", "encoding"),
    [
        (["学号", "作文"], "", "gbk"),
        (["id", "text"], " It’s so，yes.", "gbk"),
        (["id", "text"], " Conceição’s £5.", "cp1252"),
    ],
)
def test_english_essays_with_a_few_other_characters_keep_them(texts, headers, ending, encoding):
    text = texts["s01"].encode("ascii", "ignore").decode() + ending
    assert gather(table(headers, ["s1", text], encoding=encoding), Columns()).essays[0].text == text


@pytest.mark.parametrize("stray", [" ", "x"])
def test_a_stray_cell_in_the_far_corner_costs_nothing(stray):
    book = openpyxl.Workbook()
    book.active["B4"], book.active["C4"], book.active["B9"], book.active["C9"] = "id", "text", "s1", "Words."
    book.active["XFD1048576"] = stray
    book.save("class.xlsx")
    essays = gather("class.xlsx", Columns()).essays
    assert [(essay.id, essay.place) for essay in essays] == [("s1", "class.xlsx, row 9")]


def test_an_ods_with_a_far_cell_is_refused():
    files = ods([["id", "text"], ["s1", "Words."], ["", "x"]])
    before, _, after = files["content.xml"].rpartition("<table:table-row>")
    gaps = (
        '<table:table-row table:number-rows-repeated="1000000"><table:table-cell/></table:table-row>'
        '<table:table-row><table:table-cell table:number-columns-repeated="90"/>'
    )
    with pytest.raises(ComarkerError, match="too far apart"):
        gather(saved("class.ods", files | {"content.xml": before + gaps + after}), Columns())
