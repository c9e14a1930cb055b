"""Subjects, hidden questions, what quizzes draw, and records that are not from files."""

import openpyxl
import pytest
from test_bank_support import as_csv, as_moodle, cleaned, qti1_item, saved, workbook_bytes

import comarker
from comarker.errors import ComarkerError
from comarker.formats.archives import zipped
from comarker.records import Question

RED, WET = ("Which is red?", ("Blood", "Grass"), "A"), ("Which is wet?", ("Dust", "Rain"), "B")


def subjects(bank):
    return [question.subject for question in bank.questions]


@pytest.mark.parametrize(
    ("header", "subject"), [("Subject", "java"), ("科目", "java"), ("course", "java"), ("chapter", "")]
)
def test_a_subject_comes_from_its_column(tmp_path, header, subject):
    bank = saved(tmp_path / "a.csv", f"{header},question,answer\n JAVA ,Which keyword ends a loop?,break\n")
    assert subjects(bank) == [subject]
    comarker.read_questions(bank.path, output=tmp_path / "read.csv")
    assert subjects(comarker.read_questions(tmp_path / "read.csv")) == [subject]


@pytest.mark.parametrize(
    ("category", "keyed", "open_ended"),
    [
        ("$course$/top/Physics/Unit 2", "physics", "physics"),
        ("高一化学", "化学", "化学"),
        ("$course$/top/Macbeth", "", "macbeth"),
        ("$course$/top/Default for Room 4", "", ""),
        ("第三章", "", ""),
    ],
)
def test_a_category_is_a_subject_only_if_it_can_be_one(tmp_path, category, keyed, open_ended):
    bank = saved(
        tmp_path / "a.gift", f"$CATEGORY: {category}\n\nIs it so? {{T}}\n\nDescribe the hero. {{}}\n"
    )
    assert subjects(bank) == [keyed, open_ended]


def test_hidden_sheets_and_rows_are_known(tmp_path):
    book = openpyxl.Workbook()
    for sheet in (book.active, book.create_sheet("物理")):
        for row in (("题干", "答案"), ("水是液体吗？", "是"), ("铁是金属吗？", "是")):
            sheet.append(row)
    book.active.row_dimensions[3].hidden, book["物理"].sheet_state = True, "hidden"
    bank = saved(tmp_path / "a.xlsx", workbook_bytes(book))
    assert [question.hidden for question in bank.questions] == [False, True, True, True]
    assert subjects(bank) == ["", "", "物理", "物理"]


def canvas_package(bank, drawn):
    pool = "".join(qti1_item(*item, ident=f"i{n}") for n, item in enumerate(bank))
    rule = f"<selection><sourcebank_ref>b</sourcebank_ref><selection_number>{drawn}</selection_number></selection>"
    quiz = f'<assessment ident="q"><section><selection_ordering>{rule}</selection_ordering></section></assessment>'
    files = {"bank.xml": f'<objectbank ident="b">{pool}</objectbank>', "quiz.xml": quiz}
    return zipped({name: f"<questestinterop>{xml}</questestinterop>".encode() for name, xml in files.items()})


def moodle_category(bank, drawn):
    random = '<question type="random"><questiontext><text>0</text></questiontext></question>'
    return as_moodle(bank).replace("</quiz>", random * drawn + "</quiz>")


@pytest.mark.parametrize(("name", "made"), [("a.zip", canvas_package), ("a.xml", moodle_category)])
def test_cleaning_leaves_as_many_as_a_quiz_draws(tmp_path, name, made):
    bank = saved(tmp_path / name, made([RED, RED, WET], 1))
    assert [bool(question.doubts) for question in bank.questions] == [False, False, True]
    assert cleaned(bank, 1).exists()
    bank = saved(tmp_path / name, made([RED, RED, WET], 3))
    assert all(question.doubts for question in bank.questions)
    with pytest.raises(ComarkerError, match="a quiz draws 3"):
        cleaned(bank, 1)


@pytest.mark.parametrize("key", ["b", "A,C", "（B）", "a c", "Bat", "C. Bat", '["A", "C"]', " B ", "3"])
def test_a_record_reads_as_the_same_row_of_a_file_does(tmp_path, key):
    stem, options = (
        ' 7. Which <span style="text-decoration: underline">fly</span>?',
        ("A. Whale", "B. Owl", "C. Bat"),
    )
    row = saved(tmp_path / "a.csv", as_csv([(stem, options, key)])).questions[0]
    record = comarker.read_questions([Question("1", stem, options, key)]).questions[0]
    assert (record.stem, record.options, record.answer) == (row.stem, row.options, row.answer)
    assert record.stem == "Which <u>fly</u>?" and record.answer in ("B", "C", "AC")
