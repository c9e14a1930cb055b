"""Blackboard, Brightspace, Moodle in other languages, and class lists. All are synthetic."""

from pathlib import Path

import openpyxl
import pytest
from handed_in import csv_bytes, participant, saved, worksheet
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from test_gradebook import marked, nothing_written_before, scored  # noqa: F401

from comarker import Columns, ComarkerError, Essay, Scale, read_essays
from comarker.formats.essays.marksheet import read_sheet
from comarker.jobs.assignment.mark_sheet import MarkSheet
from comarker.jobs.gradebook import fill_gradebook
from comarker.wording import translated

ANN, BO = Essay("s01", "We dig.", name="Ann Lee"), Essay("s02", "We plant.", name="Bo Chen")


def fill(sheet, essays=(ANN, BO), name="sheet.csv", **options):
    """The first essay has a person's 12, and the rest a machine's 9.5."""
    path = saved(name, sheet) if sheet else Path(name)
    results = [marked(essays[0].id), *(scored(essay.id, 9.5) for essay in essays[1:])]
    return fill_gradebook(path, "out" + path.suffix, essays, results, Scale.parse("0-15:0.5"), **options)


def marks_in(path, column, essays=(ANN, BO)):
    sheet = MarkSheet(essays, Scale.parse("0-15:0.5"))
    sheet.add_sheet(read_sheet(Path(path), Columns(mark=column)))
    return sheet.marks


BLACKBOARD = [
    [
        "Last Name",
        "First Name",
        "Username",
        "Student ID",
        "Total [Total Pts: up to 15 Score] |1",
        "E [1] [Total Pts: 15 Score] |2",
    ],
    ["Lee", "Ann", "s01", "", "0.00", "Needs Grading"],
    ["Chen", "Bo", "bchen", "s02", "0.00", ""],
]


@pytest.mark.parametrize(
    ("name", "encoding", "delimiter"), [("a.csv", "utf-8-sig", ","), ("a.xls", "utf-16", "\t")]
)
def test_blackboard_in_both_its_forms(name, encoding, delimiter):
    out = fill(csv_bytes(BLACKBOARD, encoding, delimiter=delimiter), name=name).path
    filled = [BLACKBOARD[0], [*BLACKBOARD[1][:-1], "12"], [*BLACKBOARD[2][:-1], "9.5"]]
    assert out.read_bytes() == csv_bytes(filled, encoding, delimiter=delimiter)
    assert marks_in(out, "E [1]") == {"s01": 12}
    with pytest.raises(ComarkerError, match="could be a machine's"):
        marks_in(out, None)


BRIGHTSPACE = "{},Last Name,First Name,E Points Grade <Numeric MaxPoints:15 Weight:5>,End-of-Line Indicator\n"


def test_brightspace_is_matched_by_name_since_its_download_has_other_ids():
    names = {71: "Ann Lee", 72: "Bo Chen", 73: "Li Wei"}
    essays = read_essays(
        saved("a.zip", {f"{n}-5 - {name} - Mar 2, 2026 915 AM - a.txt": "Hi." for n, name in names.items()})
    )
    rows = "#72,Lee,Ann,{},#\n#71,Chen,Bo,{},#\n#3,Wei,Li,,#\n#4,Li,Wei,,#\n"
    filling = fill(BRIGHTSPACE.format("OrgDefinedId") + rows.format("", ""), essays)
    assert Path("out.csv").read_text() == BRIGHTSPACE.format("OrgDefinedId") + rows.format(12, 9.5)
    assert "may be another student's: Li Wei (73)" in filling.summary
    again = BRIGHTSPACE.format("Username") + "#ann,Lee,Ann,12,#\n#bo,Chen,Bo,9.50,#\n"
    assert marks_in(saved("again.csv", again), "E", essays) == {"71": 12}
    with pytest.raises(ComarkerError, match='tick "Last Name"'):
        fill("OrgDefinedId,E Points Grade <Numeric MaxPoints:15>,End-of-Line Indicator\n#71,,#\n", essays)


CANVAS = "Student,ID,SIS User ID,Section,{}\n    Points Possible,,,,15.00\nA,1,s01,S,\n"


@pytest.mark.parametrize(
    ("sheet", "words"),
    [
        ("Username,E [Total Pts: 15 Percentage] |2\ns01,\n", "primary display to Score"),
        ("Username,E Scheme Symbol,End-of-Line Indicator\n#s01,,#\n", 'tick "Points grade"'),
        ("Username,E Points Grade <PassFail MaxPoints:15>,End-of-Line Indicator\n#s01,,#\n", "PassFail"),
        (CANVAS.format("E (7)") + "B,2,x,S,B+\n", r"'B\+'.*Display Grade as"),
        (
            CANVAS.format("E (7)") + "".join(f"B,{n},x{n},S,15.00\n" for n in range(2, 8)),
            "Complete/Incomplete",
        ),
        (CANVAS.format("Essay Final Score (7)"), "Rename the assignment"),
        ("No,Score\n1,\n2,\n", "not a gradebook or a class list"),
        ("id,mark,score,low,high\ns01,,9,8,10\n", "is a result sheet"),
        ("Name,Essay 1,Essay 2\nAnn Lee,,\n", "which column.*'Essay 1', 'Essay 2'"),
        ("Name,Essay /20\nAnn Lee,\n", "out of 20"),
    ],
)
def test_what_would_be_misread_is_refused(sheet, words):
    with pytest.raises(ComarkerError, match=words) as refusal:
        fill(sheet)
    assert not Path("out.csv").exists() and translated(refusal.value.message, "zh") != refusal.value.message


LANGUAGES = {
    "Identificador,Nombre completo,Correo,Estado,Calificación,Máxima,Se puede cambiar,Entrega,Texto,Calificado,Comentarios": (
        "Participante",
        "Sí",
        "No",
    ),
    "Идентификатор,Полное имя,Почта,Статус,Оценка,Максимум,Можно изменить,Ответ,Текст,Изменена,Отзыв": (
        "Участник",
        "Да",
        "Нет",
    ),
    "Dynodwr,Enw llawn,E-bost,Statws,Gradd,Gradd uchaf,Modd newid,Cyflwyno,Testun,Graddio,Adborth": (
        "Cyfranogwr",
        "Ie",
        "No",
    ),
}


@pytest.mark.parametrize("delimiter", ",;")
@pytest.mark.parametrize("headers", LANGUAGES)
def test_moodle_in_any_language(headers, delimiter):
    word, yes, no = LANGUAGES[headers]
    rows = [
        participant(n, name, text=f"<p>By {name}.</p>", maximum="15,00", changeable=changeable, word=word)
        for n, name, changeable in ((1, "Ann Lee", yes), (2, "Bo Chen", yes), (3, "Cy Fox", no))
    ]
    rows[0][7], rows[0][10] = "lunes, 2 de marzo de 2026, 09:15", "Bien"
    essays = read_essays(worksheet(rows, headers, delimiter=delimiter))
    assert [(e.id, e.name, e.text) for e in essays][1] == ("2", "Bo Chen", "By Bo Chen.")
    filling = fill(None, essays, feedback={"1": "Good.", "2": "Good."})
    rows[0][4], rows[1][4], rows[1][10] = "12", "9,5", "<p>Good.</p>"
    spared = f"{headers} (not uploaded)".split(",")
    assert Path("out.csv").read_bytes() == csv_bytes([spared, *rows], delimiter=delimiter)
    assert 'tick "Allow updating' in filling.summary and "already have feedback: 1." in filling.summary
    assert marks_in("out.csv", headers.split(",")[4], essays) == {"1": 12}


def test_moodle_with_blind_marking_groups_or_a_scale_in_german():
    download = saved("blind.zip", {"Teilnehmerin_7_assignsubmission_file/a.txt": "Hi."})
    sheet = 'ID,Status,{}Bewertung,Bestwertung,Änderbar\nTeilnehmer/in7,Abgegeben,{},"15,00",Ja\n'
    assert fill(sheet.format("", ""), read_essays(download)).written == {"7": "12"}
    groups = read_essays(
        saved("a.zip", {"A_7_assignsubmission_file/a.txt": "Hi.", "B_8_assignsubmission_file/a.txt": "Ho."})
    )
    assert fill(sheet.format("Gruppe,", "B,"), groups).written == {"7": "9,5"}
    with pytest.raises(ComarkerError, match="graded on the scale gut,sehr gut"):
        fill(sheet.format("", "").replace("15,00", "gut\nsehr gut"), read_essays(download))


def test_a_table_of_essays_is_not_taken_for_moodles():
    sheet = "id,name,text,mark,max,passed\nstudent1,A,We dig.,9,15,No\nstudent2,B,We plant.,11,15,Yes\n"
    assert [essay.mark for essay in read_essays(saved("a.csv", sheet))] == ["9", "11"]


def test_another_assignments_worksheet_is_not_matched_by_name():
    essays = read_essays(saved("a.zip", {"Ann Lee_7_assignsubmission_file/a.txt": "Hi."}))
    worksheet([participant(108, "Ann Lee")])
    with pytest.raises(ComarkerError, match="same assignment"):
        fill(None, essays)


@pytest.mark.parametrize(
    ("sheet", "filled"),
    [
        ("Class 7B\nid;Essay 1;Notes\ns02;;x\nS01\n", "Class 7B\nid;Essay 1;Notes\ns02;9.5;x\nS01;12\n"),
        (
            "No,Surname,First name\n1,Chen,Bo\n2,Fox,Cy\n",
            "No,Surname,First name,Score\n1,Chen,Bo,9.5\n2,Fox,Cy,\n",
        ),
        (
            'Name,Grade,Mark /15\n"Lee, Ann",8,\nBo Chen,8,7\n',
            'Name,Grade,Mark /15\n"Lee, Ann",8,12\nBo Chen,8,7\n',
        ),
    ],
)
def test_a_class_list_in_csv(sheet, filled):
    fill(sheet)
    assert Path("out.csv").read_text() == filled


@pytest.mark.parametrize(
    ("essay", "sheet", "written"),
    [
        (Essay("2026002-李四", ""), "学号,姓名\n2026001,张三\n2026002,李四", ["2026002"]),
        (Essay("李四", ""), "序号,姓名\n1,张三\n2,李 四", ["李 四"]),
        (Essay("007", ""), "id\n7\n8", ["7"]),
        (Essay("1", "", name="李四", identified=False), "id,name\n1,张三\n2,李四", ["2"]),
        (Essay("1", ""), "序号,姓名\n1,张三\n2,李四", []),
        (Essay("31", ""), "No,Name\n31,Ann Lee\n32,Bo Chen", []),
        (Essay("1", "", identified=False), "id,name\n1,张三", []),
        (Essay("1", "", platform="moodle"), "id,name\n1,张三", []),
        (Essay("2026009", "", name="李四"), "学号,姓名\n2026002,李四", []),
        (Essay("2026002-张三", ""), "学号,姓名\n2026002,李四", []),
        (Essay("a", "", name="李明"), "姓名\n明李", []),
        (Essay("a", "", name="Ann"), "name\nAnn Lee", []),
        (Essay("a", "", name="Li Wei", cohort="7B"), "name,class\nLi Wei,7A\nBo Chen,7B", []),
    ],
)
def test_whose_row_an_essay_gets(essay, sheet, written):
    if written:
        assert [*fill(sheet, [essay]).written] == written
    else:
        with pytest.raises(ComarkerError, match="no essay has"):
            fill(sheet, [essay])


NAMES = st.lists(st.sampled_from(["Ann Lee", "Lee, Ann", "Bo Chen", "Cy Fox", "Di Gao"]), max_size=5)


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture], max_examples=40, derandomize=True)
@given(NAMES, NAMES)
def test_a_name_counts_only_if_it_is_unique_on_both_sides(handed_in, listed):
    handed_in, listed = ["Ed Hu", *handed_in], [*listed, "Ed Hu"]
    essays = [Essay(str(n), "", name=name, identified=False) for n, name in enumerate(handed_in, 1)]
    written = fill(csv_bytes([["No", "Name"], *enumerate(listed, 1)]), essays).written
    left, right = ([name.replace("Lee, Ann", "Ann Lee") for name in names] for names in (handed_in, listed))
    unique = {name for name in left if left.count(name) == 1 == right.count(name)}
    assert {name.replace("Lee, Ann", "Ann Lee") for name in written} == unique


def test_a_workbook_keeps_every_other_cell():
    book = openpyxl.Workbook()
    for title, student in (("7A", ["s01", "Ann Lee"]), ("7B", ["s02", "Bo Chen"])):
        sheet = book.create_sheet(title)
        for row in (
            ["Term 1"],
            [],
            [None, "Student ID", "Name", "Quiz", "Essay", "Total"],
            [None, *student, 7, None, "=D4+E4"],
        ):
            sheet.append(row)
        sheet.append([None, "Average", None, "=AVERAGE(D4:D4)"])
        sheet["E4"].number_format = "0.0"
    book.save("list.xlsx")
    expected = {sheet.title: [*map(list, sheet.values)] for sheet in book}
    assert not fill(None, name="list.xlsx").blank
    expected["7A"][3][4], expected["7B"][3][4] = 12, 9.5
    out = openpyxl.load_workbook("out.xlsx")
    assert {sheet.title: [*map(list, sheet.values)] for sheet in out} == expected
    assert out["7A"]["E4"].number_format == "0.0" and out.calculation.fullCalcOnLoad
    assert marks_in("out.xlsx", "Essay") == {"s01": 12}

    fill(None, name="list.xlsx", assignment="Week 2")
    assert [cell.value for cell in openpyxl.load_workbook("out.xlsx")["7B"]["G"]][2:4] == ["Week 2", 9.5]
    with pytest.raises(ComarkerError, match="without formulas"):
        fill(None, name="list.xlsx", assignment="Total")


def test_a_machines_grade_in_a_class_list_is_no_mark_until_a_person_changes_it():
    cy = Essay("s03", "We weed.", name="Cy Fox")
    fill("id,text,mark\ns01,We dig.,\ns02,We plant.,\ns03,We weed.,\n", (ANN, BO, cy))
    assert [essay.mark for essay in read_essays("out.csv")] == ["12", "", ""]
    rewritten = (ANN, BO, Essay("s03", "We water."))
    assert marks_in(saved("a.csv", 'id,mark\ns03,"9,50"\ns02,9.5\n'), None, rewritten) == {}
    assert marks_in(saved("a.csv", "id,mark\ns02,10\ns03,9.5\n"), None, (BO, cy)) == {"s02": 10}
    next_week = (ANN, Essay("s02", "Another task."))
    assert marks_in(saved("a.csv", "id,mark\ns02,9.5\n"), None, next_week) == {"s02": 9.5}
