"""From results to a gradebook that is ready to upload, and never back again."""

import csv
import io
import re
from dataclasses import replace
from pathlib import Path

import pytest
from conftest import read_csv
from handed_in import MOODLE, MOODLE_ZH, canvas_page, csv_bytes, page, participant, saved, worksheet
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from comarker import Columns, ComarkerError, Essay, Result, Scale, read_essays
from comarker.formats.essays.marksheet import read_sheet
from comarker.jobs.assignment import Assignment
from comarker.jobs.assignment.mark_sheet import MarkSheet
from comarker.jobs.gradebook import fill_gradebook
from comarker.wording import translated

CANVAS = (
    "Student;ID;SIS User ID;SIS Login ID;Section;Quiz (70);Essay 1 (71);Current Score\r\n"
    ";;;;;;Manual Posting;\r\n"
    "    Points Possible;;;;;10,00;15,00;(read only)\r\n"
    "A, Student;1;007;a;Class 7;8,00;{};80,00\r\n"
    "B, Student;2;008;b;Class 7;;EX;\r\n"
    "C, Student;3;009;c;Class 7;;N/A;\r\n"
)


@pytest.fixture(autouse=True)
def nothing_written_before(tmp_path, monkeypatch):
    monkeypatch.setenv("COMARKER_HOME", str(tmp_path / "home"))


def scored(id_, score=9.0, **changes):
    return replace(
        Result(str(id_), None, score, None, None, score, "calibrated", (), False, None, ""), **changes
    )


def marked(id_, mark=12.0, **changes):
    return scored(id_, mark, mark=mark, basis="mark", **changes)


def fill(results, scale="0-15:0.5", names=(), **options):
    essays = [Essay(result.id, "", name=dict(names).get(result.id, "")) for result in results]
    return fill_gradebook("sheet.csv", "out.csv", essays, results, Scale.parse(scale), **options)


@pytest.mark.parametrize(
    ("headers", "word", "no"), [(MOODLE, "Participant ", "No"), (MOODLE_ZH, "参与人", "否")]
)
def test_only_what_is_fit_to_be_a_grade_goes_into_an_empty_cell(headers, word, no):
    rows = [participant(n, f"Student {letter}", word=word) for n, letter in enumerate("ABCDEFGHIJ", 1)]
    rows[1][10], rows[5][4], rows[6][6] = "Well done", "7.00", no
    worksheet(rows, headers)
    results = [
        scored(1, 9.5),
        marked(2, flags=("off_topic",), review=True),
        scored(3, None, flags=("off_topic",), review=True),
        scored(4, basis="provisional"),
        scored(5, review=True),
        marked(6),
        scored(7),
        scored(9),
        scored(10),
        scored(99),
    ]
    feedback = {str(n): '=Use "<b>" & more.\nThen stop.\n\nGood.' for n in range(1, 10)}
    filling = fill(results, names={"1": "astudent", "9": "Group 2"}, feedback=feedback)
    rows[0][4], rows[1][4], rows[9][4] = "9.5", "12", "9"
    rows[0][10] = "<p>=Use &quot;&lt;b&gt;&quot; &amp; more.<br>Then stop.</p><p>Good.</p>"
    assert Path("out.csv").read_bytes() == csv_bytes([f"{headers} (not uploaded)".split(","), *rows])
    assert (filling.kept, filling.unmatched) == ({"6": "7.00"}, ["9", "99"])
    for said in (
        "3 grades filled in (1 marked by you), 1 already there, 6 left blank",
        "no score: Student C (3)",
        "provisional: Student D (4)",
        "to review: Student E (5)",
        "your mark differs: Student F (6) has 7.00",
        "locked in Moodle: Student G (7)",
        "no essay: Student H (8)",
        "another name for that id: Group 2 (9)",
        "not in the sheet: 99",
    ):
        assert said in filling.summary


@pytest.mark.parametrize("assignment", ["essay 1", "Essay 1 (71)", "71"])
def test_canvas_with_semicolons_decimal_commas_and_excused_students(assignment):
    saved("sheet.csv", CANVAS.format(""))
    fill([scored(n, 9.5) for n in (1, 2, 3)], assignment=assignment, feedback={"1": "Good."})
    assert Path("out.csv").read_bytes() == CANVAS.format("9,5").encode()


def test_canvass_only_assignment_needs_no_name():
    sheet = "LastName,FirstName,ID,SIS Login ID,Section,作文 (5),Final Score\n    可能的分数,,,,,15.00,（只读）\n甲,学生,1,a,七班,{},\n"
    saved("sheet.csv", sheet.format(""))
    fill([scored(1)], names={"1": "甲学生"})
    assert Path("out.csv").read_text("utf-8") == sheet.format(9)


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({}, "several assignments .*'Quiz .*--assignment"),
        ({"assignment": "Essay 2"}, "no assignment called 'Essay 2'"),
        ({"assignment": "Quiz"}, "out of 10, but the essays' scale is 0-15"),
        ({"assignment": "71", "scale": "F,C,A"}, "out of 15"),
    ],
)
def test_the_wrong_column_or_scale_is_refused(options, words):
    saved("sheet.csv", CANVAS.format(""))
    with pytest.raises(ComarkerError, match=words):
        fill([scored(1)], **options)


def test_a_moodle_scale_gets_its_own_words():
    worksheet([participant(1, maximum="Fail\n Pass\n Merit")], MOODLE.replace("Maximum Grade", "Scale"))
    assert fill([scored(1, 1.0)], "fail,pass,merit").written == {"1": "Pass"}
    with pytest.raises(ComarkerError, match="Fail,Pass,Merit"):
        fill([scored(1, 1.0)], "0-2")


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(
    st.lists(st.text("a \"',;\t\n\r=é中", max_size=12), min_size=1, max_size=4),
    st.sampled_from(["utf-8", "utf-8-sig", "gb18030", "utf-16"]),
    st.fixed_dictionaries(
        {"delimiter": st.sampled_from(",;\t"), "quoting": st.sampled_from([csv.QUOTE_ALL, csv.QUOTE_MINIMAL])}
    ),
)
def test_every_other_byte_stays(texts, encoding, dialect):
    def sheet(grade, feedback):
        rows = [participant(n, "学生甲", grade, text, feedback) for n, text in enumerate(texts)]
        return csv_bytes([MOODLE_ZH.split(","), [], *rows], encoding, **dialect)

    saved("sheet.csv", sheet("", ""))
    fill([scored(n) for n in range(len(texts))], feedback=dict.fromkeys("0123", "好, a; b"))
    assert Path("out.csv").read_bytes() == sheet("9", "<p>好, a; b</p>")


@pytest.mark.parametrize("grade", ["", "7.00"])
def test_moodle_is_given_no_column_that_would_flatten_the_teachers_feedback(grade):
    worksheet([participant(1, grade=grade, feedback="See this.Then that."), participant(2)])
    filling = fill([scored(1), scored(2)], feedback={"2": "Good."})
    rows = read_csv("out.csv")
    assert "Feedback comments" not in rows[0] and [row["Grade"] for row in rows] == [grade or "9", "9"]
    assert [row["Feedback comments (not uploaded)"] for row in rows] == [
        "See this.Then that.",
        "<p>Good.</p>",
    ]
    assert "back to 'Feedback comments'." in filling.summary


@pytest.fixture
def score(cli, texts, twenty):
    rows = [
        participant(n, f"Student {n}", f"{twenty[id_]}.00" if id_ in twenty else "", page(text))
        for n, (id_, text) in enumerate(texts.items(), 101)
    ]
    worksheet(rows)
    return lambda *more, essays="sheet.csv": cli("score", essays, "--scale", "0-15", "--fast", *more)


BOOK = ("--gradebook", "sheet.csv", "out.csv")


def test_a_grade_that_comarker_wrote_never_comes_back_as_a_mark(score):
    unasked = score(*BOOK)
    assert not any(row["mark"] for row in unasked.rows) and '--mark-column "Grade"' in unasked.err
    assert Path("out.csv").read_bytes() == Path("sheet.csv").read_bytes()

    first = score(*BOOK, "--mark-column", "Grade").rows
    grades = {row["Identifier"][-3:]: row["Grade"] for row in read_csv("out.csv")}
    by_machine = [row for row in first if not row["mark"] and row["review"] == "no"]
    assert by_machine and all(grades[row["id"]] == row["score"] for row in by_machine)

    commented = {
        row["Identifier"][-3:] for row in read_csv("out.csv") if "You wrote" in row["Feedback comments"]
    }
    assert commented == {row["id"] for row in by_machine}

    header, *rows = csv.reader(io.StringIO(Path("out.csv").read_text("utf-8-sig")))
    uploaded = [[*row[:4], row[4] and f"{float(row[4]):.2f}", *row[5:9], "Monday", ""] for row in rows]
    saved("again.csv", csv_bytes([header, *uploaded]))
    for again in (
        score("--mark-column", "Grade", essays="again.csv"),
        score("--mark-column", "Grade", "--marks", "again.csv"),
    ):
        assert again.rows == first and f"Comarker wrote {len(by_machine)} of" in again.err
    score("--marks", "again.csv").refused("again.csv", "machine's", "--mark-column")


def test_canvass_grades_are_marks_only_when_named(cli):
    essays = saved("a.csv", "id,text\n1,We dig.\n2,We plant.\n")
    sheet = saved("sheet.csv", CANVAS.format("12,00") + "D, Student;4;010;d;Class 7;;0,00;\r\n")
    command = ("score", essays, "--scale", "0-15", "--fast", "--marks", sheet)
    assert [row["mark"] for row in cli(*command, "--mark-column", "Essay 1").rows] == ["12", ""]
    cli(*command).refused("--mark-column")
    with pytest.raises(ComarkerError, match="is a gradebook"):
        read_essays(sheet, columns=Columns(text="Essay 1 (71)"))


@pytest.mark.parametrize(
    ("options", "words"),
    [
        (("--gradebook", "sheet.csv", "sheet.csv"), ["also an input"]),
        ((*BOOK, "-o", "out.csv"), ["both"]),
        (("--gradebook", "sheet.csv", "out.xlsx"), [".csv"]),
        (("--gradebook", "sheet.csv", "mine.csv"), ["mine.csv", "would be lost"]),
        (("--gradebook", "mine.csv", "out.csv"), ["which column", "--assignment"]),
        (("--gradebook", "missing.csv", "out.csv"), ["does not exist"]),
        (("--gradebook", "other.csv", "out.csv"), ["no essay has the id"]),
        (("-o", "other.csv"), ["is a gradebook"]),
        ((*BOOK, "--scale", "0-20"), ["out of 15", "0-20"]),
        (("--assignment", "Essay"), ["--gradebook"]),
    ],
)
def test_mistakes_are_refused_before_any_work(score, monkeypatch, options, words):
    monkeypatch.setattr(Assignment, "score", None)
    saved("mine.csv", "id,mark\n101,3\n")
    worksheet([participant(7, "Student Z")], name="other.csv")
    score(*options).refused(*words)
    assert not Path("out.csv").exists()


def test_a_copy_is_replaced_only_while_nobody_has_typed_in_it():
    worksheet([participant(1), participant(2)])
    fill([scored(1)])
    assert fill([scored(1, 10.0)]).written == {"1": "10"}
    typed = worksheet([participant(1, grade="10"), participant(2, grade="4")], name="out.csv").read_bytes()
    with pytest.raises(ComarkerError, match="would be lost"):
        fill([scored(1)])
    assert Path("out.csv").read_bytes() == typed


def group_sheet(members, names=True, texts=()):
    headers = [
        "Identifier",
        "Full name" if names else "Status",
        "Group",
        "Grade",
        "Maximum grade",
        "Online text",
    ]
    rows = [
        [f"Participant {id_}", name, group, "", "15.00", dict(texts).get(group, "")]
        for id_, (name, group) in members.items()
    ]
    return saved("sheet.csv", csv_bytes([headers, *rows]))


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(
    st.permutations(["A", "2", "Ann", "Team_B"]),
    st.lists(st.sampled_from(["A", "2", "Team_B", "Late"]), min_size=4, max_size=4),
    st.booleans(),
)
def test_a_groups_grade_goes_to_its_members_and_nobody_else(numbered, groups, names):
    members = dict(enumerate(zip(["Ann Lee", "Bo Chen", "Cy Diaz", "Di Fox"], groups, strict=True), 1))
    group_sheet(members | {9: ("Ed Gao", "A")}, names)
    folders = (f"{group.replace('_', ' ')}_{id_}" for id_, group in enumerate(numbered, 1))
    essays = read_essays(
        saved("all.zip", {f"{name}_assignsubmission_file/a.txt": "Ours." for name in folders})
    )
    results = [marked(essay.id, float(essay.id)) for essay in essays]
    filling = fill_gradebook("sheet.csv", "out.csv", essays, results, Scale(0, 15))
    groups = {str(n): group for n, group in enumerate(groups, 1)} | {"9": "A"}
    assert filling.written == {n: str(numbered.index(g) + 1) for n, g in groups.items() if g != "Late"}


def test_a_groups_typed_text_is_one_essay():
    group_sheet(
        {1: ("Ann Lee", "A"), 2: ("Bo Chen", "A"), 3: ("Cy Diaz", "B")}, texts={"A": "Ours.", "B": "Mine."}
    )
    download = saved("all.zip", {"B_1_assignsubmission_onlinetext/onlinetext.html": "<p>Mine.</p>"})
    essays = read_essays([download, "sheet.csv"])
    assert {(e.id, e.name, e.text) for e in essays} == {("group-A", "A", "Ours."), ("1", "B", "Mine.")}
    results = [marked("group-A", 5.0), marked("1", 7.0)]
    filling = fill_gradebook("sheet.csv", "out.csv", essays, results, Scale(0, 15))
    assert filling.written == {"1": "5", "2": "5", "3": "7"}


def test_canvas_finds_a_student_who_goes_by_another_name():
    saved("sheet.csv", CANVAS.format(""))
    essays = read_essays(saved("submissions.zip", {"astudent_1_text.html": canvas_page("小安", "Words.")}))
    filling = fill_gradebook("sheet.csv", "out.csv", essays, [marked(1)], Scale(0, 15), assignment="71")
    assert (essays[0].name, filling.written) == ("小安", {"1": "12"})


def test_another_maximum_is_converted_once_agreed_and_its_grades_are_not_marks():
    worksheet([participant(n, maximum="100,00") for n in (1, 2, 3)])
    results = [marked(1, 15.0), scored(2, 10.0), scored(3, None, basis="none", flags=("absent",))]
    with pytest.raises(ComarkerError, match="12 out of 15 would become 80 out of 100") as refusal:
        fill(results)
    assert refusal.value.setting == "convert" and not Path("out.csv").exists()
    filling = fill(results, convert=True)
    assert (filling.written, filling.blank) == ({"1": "100", "2": "66,67"}, {"3": "absent"})
    assert not re.search("[a-z]", translated(filling.summary, "zh").replace("out.csv", ""))
    with pytest.raises(ComarkerError, match="out of 100, so they are not marks on the scale 0-15"):
        MarkSheet([Essay("1", "")], Scale(0, 15)).add_sheet(
            read_sheet(Path("out.csv"), Columns(mark="Grade"))
        )
    with pytest.raises(ComarkerError, match="Mark on a scale that ends at 100"):
        fill([marked(1, 1.0)], scale="C,B,A", convert=True)
