"""Result sheets in both languages and from the first release, and what an output may replace."""

import re
import shutil
from dataclasses import replace
from pathlib import Path

import openpyxl
import pytest
from conftest import read_csv
from handed_in import saved

from comarker import Columns, ComarkerError, Essay, Result, Scale, read_essays, score
from comarker.essays.scoring.results import CHANGED
from comarker.formats.essays.marksheet import read_sheet, result_sheet
from comarker.formats.tables.writing import write_table
from comarker.jobs.assignment.mark_sheet import MarkSheet
from comarker.jobs.gradebook import fill_gradebook
from comarker.jobs.read import read_and_save

RELEASED = Path(__file__).parent / "released" / "sheets"
SCALE = Scale(0, 15)
ESSAYS = [Essay("1", "春天来了。", name="甲"), Essay("2", "秋天到了。", name="乙"), Essay("3", "", name="丙")]
RESULTS = [
    Result("1", 12, 12, None, None, 11.2, "mark", (), False, None, ""),
    Result("2", None, 9, 7, 11, 9.1, "calibrated", ("too_short", CHANGED.flag), True, 1, CHANGED.reason),
    Result("3", None, None, None, None, None, "none", ("absent",), False, None, ""),
]


def written(name, language, traits=(), notes=None):
    by_trait = dict.fromkeys(traits, (RESULTS, SCALE))
    notes = notes or {}
    headers = [header for row in notes.values() for header in row if header != "mark"]
    write_table(result_sheet(ESSAYS, RESULTS, SCALE, notes, headers, {}, by_trait, language), Path(name))
    return Path(name)


def read_back(path, trait=None):
    sheet, marks = read_sheet(path, Columns(mark=trait, only_that_mark=bool(trait))), MarkSheet(ESSAYS, SCALE)
    marks.add_sheet(sheet)
    marks.prepare_to_replace(sheet)
    return marks


@pytest.mark.parametrize("traits", [(), ("内容", "作文", "score")])
@pytest.mark.parametrize("name", ["class.xlsx", "class.csv", "class.jsonl"])
@pytest.mark.parametrize("language", ["en", "zh"])
def test_a_sheet_reads_back_the_same_in_every_form(language, name, traits):
    path = written(name, language, traits, {"2": {"备注": "面谈"}})
    for trait in traits or [None]:
        marks = read_back(path, trait)
        assert (marks.marks, marks.absent, marks.notes["2"]["备注"]) == ({"1": 12}, {"3"}, "面谈")
        assert not marks.marked_hashes and (trait or marks.note_headers == ["备注"])


@pytest.mark.parametrize("traits", [(), ("内容",)])
def test_a_chinese_workbook_has_no_english_and_its_csv_keeps_the_codes(traits):
    header, *rows = openpyxl.load_workbook(written("class.xlsx", "zh", traits)).active.values
    cells = [*header, *(cell for row in rows for cell in row[:-1])]
    assert not re.search("[a-z]", " ".join(map(str, filter(None, cells))))
    row = read_csv(written("class.csv", "zh", traits))[1]
    assert (row["basis"], row["review"], row["flags"]) == (
        "calibrated",
        "yes",
        "too_short;changed_since_marked",
    )
    assert "这篇作文" in row["reason"]


def test_typing_over_a_chinese_workbooks_score_names_its_columns():
    book = openpyxl.load_workbook(path := written("class.xlsx", "zh"))
    book.active["F3"] = 14
    book.save(path)
    with pytest.raises(ComarkerError, match="`系统评分` was changed to 14, but only `教师评分`"):
        read_back(path)
    with pytest.raises(ComarkerError, match="is a result sheet"):
        read_essays(path)


@pytest.mark.parametrize("word", ["absent", "缺考", "EX"])
def test_a_word_for_absence_is_no_mark_and_is_written_again_as_typed(word):
    marks = MarkSheet(ESSAYS, SCALE)
    marks.add_sheet(read_sheet(saved("marks.csv", f"id,mark\n1,12\n3,{word}\n4,{word}\n"), Columns()))
    assert (marks.marks, marks.absent) == ({"1": 12}, {"3"})
    path = written("class.csv", "en", notes=marks.notes)
    assert read_csv(path)[2]["mark"] == word
    with pytest.raises(ComarkerError, match="row 4 holds a mark that this run did not read"):
        MarkSheet([Essay("1", "春天来了。", "12"), *ESSAYS[1:]], SCALE).prepare_to_replace(
            read_sheet(path, Columns())
        )
    with pytest.raises(ComarkerError, match=f"gives {word}"):
        marks.add_marks({"3": 9})


@pytest.mark.parametrize("content", ["id,name\n1,甲\n2,乙\n", "name\n甲\n", "id,mark\n1,\n", "Buy milk\n"])
def test_no_output_replaces_a_table_that_is_not_its_own(content):
    path = saved("names.csv", content)
    with pytest.raises(ComarkerError, match="would be lost"):
        score(ESSAYS, scale="0-15", fast=True, output=path)
    with pytest.raises(ComarkerError, match="would be lost"):
        read_essays(ESSAYS, output=path)
    assert path.read_text(encoding="utf-8") == content


def test_a_table_of_essays_in_chinese_is_read_and_replaced_until_a_sheet_is_added():
    for _ in range(2):
        read_and_save(ESSAYS, Columns(), "essays.xlsx", "zh")
    assert [(e.id, e.name, e.text) for e in read_essays("essays.xlsx")] == [
        (e.id, e.name, e.text) for e in ESSAYS
    ]
    book = openpyxl.load_workbook("essays.xlsx")
    book.copy_worksheet(book.active)
    book.save("essays.xlsx")
    with pytest.raises(ComarkerError, match="would be lost"):
        read_essays(ESSAYS, output="essays.xlsx")


@pytest.mark.parametrize("suffix", ["csv", "xlsx"])
@pytest.mark.parametrize(
    ("name", "rubric"),
    [
        ("one-mark", {"scale": "0-15"}),
        (
            "traits",
            {"traits": {"content": "0-10", "language": "0-5"}, "weights": {"content": 1, "language": 1}},
        ),
    ],
)
def test_a_sheet_from_the_first_release_opens_whole(name, rubric, suffix):
    """Its ids are hashes, where the students' addresses now serve."""
    sheet = Path(shutil.copy(RELEASED / f"{name}.{suffix}", "."))
    marking = score(RELEASED / "essays.csv", marks=sheet, output=sheet, fast=True, **rubric)
    marks = {result.id: result.mark for result in marking.results if result.mark is not None}
    assert marks == {"ann@example.org": 12, "bo@example.org": 9}
    assert not any(CHANGED.flag in result.flags for result in marking.results)
    notes = {row.id: row.notes.get("note") for row in read_sheet(sheet, Columns()).rows}
    assert notes["bo@example.org"] == "See me"


def test_the_first_releases_log_still_knows_its_grades_and_its_copy(tmp_path, monkeypatch):
    monkeypatch.setenv("COMARKER_HOME", str(tmp_path))
    saved("gradebooks/written.txt", (RELEASED / "written.txt").read_bytes())
    upload = Path(shutil.copy(RELEASED / "upload.csv", "."))
    assert [row.mark for row in read_sheet(upload, Columns(mark="Grade")).rows] == ["12", ""]
    assert fill_gradebook(RELEASED / "worksheet.csv", upload, [Essay("1", "")], RESULTS, SCALE).written == {
        "1": "12"
    }


def with_points(name, language, traits=()):
    answers = [("yes", "no"), ("unsure", "yes"), ()]
    results = [
        replace(r, words=5 if own else None, points=own) for r, own in zip(RESULTS, answers, strict=True)
    ]
    by_trait = dict.fromkeys(traits, (results, SCALE))
    write_table(result_sheet(ESSAYS, results, SCALE, {}, [], {}, by_trait, language), Path(name))
    return Path(name)


@pytest.mark.parametrize("traits", [(), ("words", "point_1")])
@pytest.mark.parametrize("name", ["class.xlsx", "class.csv", "class.jsonl"])
@pytest.mark.parametrize("language", ["en", "zh"])
def test_words_and_points_are_neither_notes_nor_marks(language, name, traits):
    path = with_points(name, language, traits)
    for trait in traits or ["words", None]:
        marks = read_back(path, trait) if traits else MarkSheet(ESSAYS, SCALE)
        if not traits:
            marks.add_sheet(sheet := read_sheet(path, Columns(mark=trait)))
            marks.prepare_to_replace(sheet)
            assert not marks.note_headers and not marks.notes["1"]
        assert marks.marks == {"1": 12}


def test_words_and_points_are_codes_in_a_csv_and_chinese_in_a_workbook():
    rows = read_csv(with_points("class.csv", "zh"))
    assert [(row["words"], row["point_1"], row["point_2"]) for row in rows] == [
        ("5", "yes", "no"),
        ("5", "unsure", "yes"),
        ("", "", ""),
    ]
    header, _, second, _ = openpyxl.load_workbook(with_points("class.xlsx", "zh")).active.values
    cells = dict(zip(header, second, strict=True))
    assert (cells["字数统计"], cells["是否写到要点1"], cells["是否写到要点2"]) == (5, "待定", "是")


def test_a_point_that_was_typed_over_is_not_lost_without_a_word():
    path = with_points("class.csv", "en")
    path.write_text(path.read_text("utf-8").replace("5,yes,no", "5,yes,yes"), "utf-8")
    with pytest.raises(ComarkerError, match="row 2: `point_2` was typed over"):
        read_back(path)


def test_a_teachers_own_column_of_words_in_a_released_sheet_is_kept_beside_the_count():
    sheet = saved(
        "class.csv", (RELEASED / "one-mark.csv").read_text("utf-8-sig").replace(",note", ",words", 1)
    )
    for _ in range(2):
        score(RELEASED / "essays.csv", marks=sheet, output=sheet, fast=True, scale="0-15")
        (row,) = (row for row in read_csv(sheet) if row["id"] == "bo@example.org")
        assert row["words_note"] == "See me" and row["words"].isdecimal()


def test_criteria_called_points_keep_their_marks_apart_from_the_machines_points():
    marks, traits = saved("marks.csv", "id,point_1,point_2\n1,2,1\n"), {"point_1": "0-2", "point_2": "0-2"}
    for source in (marks, "out.csv"):
        score(ESSAYS, traits=traits, marks=source, points=["春天来了"], output="out.csv", fast=True)
        row = read_csv("out.csv")[0]
        assert (row["point_1_mark"], row["point_2_mark"]) == ("2", "1")
        assert row["point_1"] in ("yes", "unsure") and "point_2_note" not in row
