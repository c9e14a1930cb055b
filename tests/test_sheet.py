"""The teacher's loop through a sheet, and the ways in which something typed there could be lost."""

import datetime
import shutil
from pathlib import Path

import openpyxl
import pytest
from conftest import CLASS, read_csv, write_csv
from openpyxl.comments import Comment

from comarker.jobs.assignment import Assignment


@pytest.fixture
def score(cli, texts):
    write_csv("essays.csv", [{"id": f"0{id_[1:]}", "text": text} for id_, text in list(texts.items())[:12]])
    return lambda *more: cli("score", "essays.csv", "--scale", "0-15", "--fast", *more)


def typed(name, /, row=0, **cells):
    rows = read_csv(name)
    rows[row] |= cells
    return write_csv(name, rows).read_bytes()


LOOP = ("--marks", "class.csv", "-o", "class.csv")


def test_the_loop_in_a_workbook(cli, marks):
    command = ("score", CLASS, "--scale", "0-15", "--fast", "-o", "class.xlsx")
    assert cli(*command).status == 0
    book = openpyxl.load_workbook("class.xlsx")
    header, *rows = book.active.rows
    at = {cell.value: place for place, cell in enumerate(header)}
    assert {rows[0][at[name]].number_format for name in ("id", "mark")} == {"@"}
    chosen = {row[0].value: row for row in rows if row[at["mark_next"]].value}
    for id_, row in chosen.items():
        row[at["mark"]].value = f"{marks[id_]}/15"
    book.save("class.xlsx")
    for _ in range(2):  # a third run must not take the machine's scores for marks
        assert "Calibrated on 20 marks" in cli(*command, "--marks", "class.xlsx").err
    rows = list(openpyxl.load_workbook("class.xlsx").active.values)[1:]
    assert {row[0]: int(row[at["mark"]]) for row in rows if row[at["mark"]]} == {i: marks[i] for i in chosen}


def test_the_columns_are_the_documented_ones(score):
    assert ",".join(score().rows[0]).startswith(
        "id,mark,score,low,high,estimate,basis,flags,review,mark_next"
    )


@pytest.mark.parametrize(
    ("rows", "words"),
    [
        ("001,16", ["row 2", "outside the scale"]),
        ("001,9\n002,good", ["row 3", "good"]),
        ("0O1,9", ["row 2", "'0O1'", "no essay"]),
        ("001,9\n001,9", ["row 3", "already marked"]),
        (",9", ["row 2", "no essay"]),
    ],
)
def test_bad_marks_are_refused_before_anything_is_written(score, rows, words):
    Path("marks.csv").write_text(f"id,mark\n{rows}\n")
    score("--marks", "marks.csv", "-o", "class.csv").refused("marks.csv", *words)
    assert not Path("class.csv").exists()


def test_a_mark_that_became_a_date_is_refused(score):
    book = openpyxl.Workbook()
    book.active.append(["id", "mark"])
    book.active.append(["001", datetime.date(2026, 12, 15)])
    book.save("marks.xlsx")
    score("--marks", "marks.xlsx").refused("row 2", "date")


def test_two_different_marks_for_one_essay_are_refused(cli):
    write_csv("essays.csv", [{"id": "a", "text": "Hello there.", "mark": "3"}])
    write_csv("marks.csv", [{"id": "a", "mark": "4"}])
    cli("score", "essays.csv", "--scale", "0-5", "--marks", "marks.csv", "--fast").refused(
        "essays.csv", "marks.csv"
    )


def test_the_essays_own_file_is_never_the_output(score):
    before = Path("essays.csv").read_bytes()
    score("-o", Path.cwd() / "essays.csv").refused("also an input")
    assert Path("essays.csv").read_bytes() == before


@pytest.mark.parametrize(
    ("cells", "options", "words"),
    [
        ({"mark": "9"}, LOOP[2:], ["did not read", "--marks"]),
        ({"score": "1"}, LOOP, ["`score` was changed to 1", "`mark`"]),
        ({"review": "seen"}, LOOP, ["`review` was typed over"]),
        ({"id": "gone", "comment": "moved away"}, LOOP, ["'comment'", "lost"]),
    ],
)
def test_typing_that_would_be_lost_stops_the_run(score, cells, options, words):
    score("-o", "class.csv")
    before = typed("class.csv", **cells)
    score(*options).refused("class.csv, row 2", *words)
    assert Path("class.csv").read_bytes() == before


def test_somebody_elses_table_is_not_replaced(score):
    Path("class.csv").write_text("day,weather\nMonday,wet\n")
    score("-o", "class.csv").refused("lost")


@pytest.mark.parametrize("addition", ["comment", "formula", "sheet"])
def test_a_workbook_with_more_than_rows_is_not_replaced(score, addition):
    score("-o", "class.xlsx")
    book = openpyxl.load_workbook("class.xlsx")
    if addition == "comment":
        book.active["A2"].comment = Comment("Ask about this", "")
    elif addition == "formula":
        book.active["Z2"] = "=1+1"
    else:
        book.create_sheet()["A1"] = "Rubric"
    book.save("class.xlsx")
    score("--marks", "class.xlsx", "-o", "class.xlsx").refused("lost")
    assert score("--marks", "class.xlsx", "-o", "new.xlsx").status == 0


def test_added_columns_follow_their_rows_through_sorting_and_excel(score):
    score("-o", "class.csv")
    typed("class.csv", mark="9", comment="Good start", name="Student A")
    saved = [
        {**r, "id": r["id"].lstrip("0"), "estimate": r["estimate"].replace(".", ",")}
        for r in read_csv("class.csv")
    ]
    write_csv("class.csv", saved[::-1], "cp1252", delimiter=";")
    for _ in range(2):
        assert score(*LOOP).status == 0
    first = read_csv("class.csv")[0]
    assert [first[key] for key in ("id", "mark", "comment", "name")] == [
        "001",
        "9",
        "Good start",
        "Student A",
    ]


def test_a_machine_score_is_never_read_as_a_mark(score):
    rows = score().rows
    write_csv("class.csv", [{key: cell for key, cell in row.items() if key != "mark"} for row in rows])
    score("--marks", "class.csv").refused("`mark` column")
    score("--marks", "class.csv", "--mark-column", "score").refused("`mark` column")
    write_csv("class.csv", [{key: row[key] for key in ("id", "mark", "score")} for row in rows])
    assert not any(row["mark"] for row in score("--marks", "class.csv").rows)


def test_an_essay_changed_since_it_was_marked_is_flagged_until_confirmed(score):
    score("-o", "class.csv")
    typed("class.csv", mark="9")
    typed("essays.csv", text=read_csv("essays.csv")[0]["text"] + " That is my view.")
    for _ in range(2):
        score(*LOOP)
        assert [read_csv("class.csv")[0][key] for key in ("score", "flags")] == ["9", "changed_since_marked"]
    typed("class.csv", check="")
    score(*LOOP)
    assert read_csv("class.csv")[0]["flags"] == ""


def test_an_open_workbook_must_be_closed_first(score):
    score("-o", "class.xlsx")
    Path("~$class.xlsx").touch()
    score("-o", "class.xlsx").refused("Close class.xlsx")


def test_marks_saved_during_a_run_are_not_overwritten(score, monkeypatch):
    score("-o", "class.csv")
    work = Assignment.score
    monkeypatch.setattr(Assignment, "score", lambda *given: typed("class.csv", mark="11") and work(*given))
    score(*LOOP).refused("saved while")
    assert read_csv("class.csv")[0]["mark"] == "11"


def test_a_failed_write_leaves_the_old_sheet_whole(score, monkeypatch):
    def full(_):
        raise OSError(28, "No space left on device")

    score("-o", "class.csv")
    before = typed("class.csv", mark="9")
    monkeypatch.setattr("os.fsync", full)
    score(*LOOP).refused("No space left")
    assert Path("class.csv").read_bytes() == before
    assert sorted(path.name for path in Path().iterdir()) == ["class.csv", "essays.csv"]


def test_the_sheet_and_the_model_essay_may_sit_among_the_essays(cli):
    shutil.copytree(CLASS, "class")
    shutil.copy(CLASS.parent / "model-essay.txt", "class")
    command = ("score", "class", "--scale", "0-15", "--fast", "--reference", "class/model-essay.txt")
    for _ in range(2):
        assert "36 essays" in cli(*command, "-o", "class/out.csv").err
