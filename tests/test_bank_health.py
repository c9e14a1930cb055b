"""What is said of a bank once it has been read, alone or in a folder. Every bank is synthetic."""

from pathlib import Path

import pytest
from test_bank_support import saved

import comarker
from comarker.errors import ComarkerError
from comarker.records import Question
from comarker.wording import translated

WATER = "1.水是（ ）。\nA.固体 B.液体\n答案：B\n"


@pytest.mark.parametrize(
    ("question", "kind", "truth"),
    [
        (Question("", "Which?", ("x", "y", "z"), "B"), "single", None),
        (Question("", "Which?", ("x", "y", "z"), "AC", stated_kind="single"), "multiple", None),
        (Question("", "Which?", ("x", "y", "z"), "A", stated_kind="multiple"), "multiple", None),
        (Question("", "冰比水轻。", ("错误", "正确"), "B"), "true/false", True),
        (Question("", "冰比水重（ ）", (), "×"), "true/false", False),
        (Question("", "Ice is ____.", (), "solid"), "blank", None),
        (Question("", "What does f() return?", (), "x"), "open", None),
        (Question("", "下列哪项正确？", (), "C"), "single", None),
    ],
)
def test_a_question_has_a_type(question, kind, truth):
    assert (question.kind, question.truth) == (kind, truth)


def test_each_fault_is_told_with_its_place(cli):
    rows = ["Sound?,x,y,A", "Keyless?,x,y,", "Alone?,x,,A", "Twice?,x,x,A", "Strange?,x,y,z", "Explain.,,,", "Ice floats.,,,true"]  # fmt: skip
    Path("a.csv").write_text(
        "\n".join(["no,question,A,B,answer", *(f"{n},{row}" for n, row in enumerate(rows, 11))])
    )
    health = comarker.read_questions("a.csv").health
    assert health.kinds == {"single": 5, "true/false": 1, "open": 1}
    assert [(fault.code, fault.number, fault.place) for fault in health.faults] == [
        ("no_key", "12", "a.csv, row 3"),
        ("one_option", "13", "a.csv, row 4"),
        ("repeated_options", "14", "a.csv, row 5"),
        ("key_is_no_option", "15", "a.csv, row 6"),
    ]
    assert "No key (1): a.csv, row 3 (no. 12)." in cli("read", "questions", "a.csv").err
    assert "单选题 5" in translated(health.summary(), "zh")


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        (
            "a.csv",
            "question,options,answer\n" + "Which?,x / y / z,B\n" * 3 + "Why?,x|y,A",
            "only one option: see .*row 2",
        ),
        ("a.csv", "question,A,B,answer\n" + "Which?,x,y,see notes\n" * 3, "none of its options"),
        (
            "a.txt",
            WATER + "".join(f"{n}.哪个\nA.甲\nC.丙\n答案：C\n" for n in (2, 3, 4)),
            "a letter is missing",
        ),
    ],
)
def test_a_reading_that_is_mostly_broken_is_refused_with_its_cause(tmp_path, name, text, cause):
    with pytest.raises(ComarkerError, match=f"3 of its . questions come out broken.*{cause}"):
        saved(tmp_path / name, text)


def test_a_bank_without_keys_is_not_broken(tmp_path):
    assert len(saved(tmp_path / "a.csv", "question,A,B\n" + "Which?,x,y\n" * 5).questions) == 5


def test_files_that_are_no_banks_do_not_stop_a_folder(tmp_path):
    files = {
        "bank.txt": WATER,
        "notes.md": "Ask Friday.",
        "marks.csv": "name,mark\nLi,3",
        "old.doc": "x",
        "set.json": "{",
    }
    for name, text in files.items():
        (tmp_path / name).write_text(text, "utf-8")
    found = comarker.read_questions(tmp_path)
    assert len(found.questions) == 1
    assert {Path(problem.place).name for problem in found.problems} == {*files} - {"bank.txt"}
    with pytest.raises(ComarkerError, match="holds no question"):
        comarker.read_questions([tmp_path / "bank.txt", tmp_path / "notes.md"])
    (tmp_path / "bank.txt").unlink()
    with pytest.raises(ComarkerError, match="no column holds"):
        comarker.read_questions(tmp_path)


@pytest.mark.parametrize(("names", "sheet"), [("a", "pairs.csv"), ("ab", "pairs.xlsx")])
def test_a_run_passes_over_its_own_earlier_output(tmp_path, names, sheet):
    for name in names:
        (tmp_path / f"{name}.txt").write_text(WATER + WATER.replace("1.", "2."), "utf-8")
    comarker.read_questions(tmp_path, output=tmp_path / "table.csv")
    first, second = (
        comarker.dedupe(tmp_path, fast=True, output=tmp_path / sheet, clean=tmp_path / "clean") for _ in "12"
    )
    assert (second.removed, second.problems) == (first.removed, []) and len(first.removed) == 2 * len(
        names
    ) - 1
    assert (tmp_path / "clean" / "a.txt").read_text("utf-8") == WATER


def test_a_cleaned_copy_is_a_bank_once_its_original_has_gone(tmp_path):
    for name in "ab":
        (tmp_path / f"{name}.txt").write_text(WATER, "utf-8")
    comarker.dedupe(tmp_path / "a.txt", fast=True, clean=tmp_path / "c.txt")
    (tmp_path / "a.txt").unlink()
    assert [q.id for q in comarker.read_questions(tmp_path).questions] == ["b.txt:1", "c.txt:1"]
