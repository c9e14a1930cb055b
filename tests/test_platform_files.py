"""Downloads from Blackboard and Brightspace, a folder for each student, and forms. All are synthetic."""

import pytest
from handed_in import csv_bytes, saved

from comarker import ComarkerError, read_essays
from comarker.formats.archives import zipped

LONG = "We should plant a garden behind the gym, so that everybody learns where food comes from."
OTHER = "A garden is a poor use of money, because the roof of the library leaks every winter."


def read(files, name="all.zip"):
    return {(essay.id, essay.name): essay.text for essay in read_essays(saved(name, files))}


def receipt(name, typed="There is no student submission text data for this assignment."):
    return (
        f"Name: {name}\r\nAssignment: A_1\r\nCurrent Grade: 12\r\n\r\nSubmission Field:\r\n{typed}\r\n\r\n"
        "Comments:\r\nSorry that it is late, as I was ill.\r\n\r\nFiles:\r\n\tOriginal filename: a.txt\r\n"
    )


def test_blackboards_receipts_give_names_and_typed_work_and_nothing_else():
    first, second = "_attempt_2026-03-02-09-15-00", "_attempt_2026-03-04-10-00-00"
    essays = read_essays(
        saved(
            "all.zip",
            {
                f"A_1_a_lee{first}.txt": receipt("Ann Lee (a_lee)"),
                f"A_1_a_lee{first}_a.txt": "Draft.",
                f"A_1_a_lee{second}.txt": receipt("Ann Lee (a_lee)"),
                f"A_1_a_lee{second}_a.txt": LONG,
                f"A_1_b_lee{first}.txt": receipt("Bo Lee (b_lee)", "<p>One.</p>\n\n<p>Two.</p>"),
                f"A_1_cy{first}.txt": receipt("Cy Fox (cy)"),
                f"A_1_di{first}_more.zip": zipped({"b.txt": OTHER.encode()}),
            },
        )
    )
    assert {(e.id, e.name, e.text, e.mark) for e in essays} == {
        ("a_lee", "Ann Lee", LONG, ""),
        ("b_lee", "Bo Lee", "One.\nTwo.", ""),
        ("cy", "Cy Fox", "", ""),
        ("di", "", OTHER, ""),
    }
    (remark,) = [remark.reason for essay in essays for remark in essay.remarks]
    assert "Scored a.txt, 2026-03-04" in remark


def test_blackboard_in_another_language():
    note = "名称: {} ({})\n作业: 一\n\n提交字段:\n{}\n\n注释:\n没有注释。\n\n文件:\n没有文件。\n"
    files = {
        "作文_2026001_尝试_2026-03-02-09-15-00.txt": note.format("学生甲", 2026001, "没有提交文本。"),
        "作文_2026001_尝试_2026-03-02-09-15-00_a.txt": "秋天。",
        "作文_2026002_尝试_2026-03-02-09-15-00.txt": note.format("学生乙", 2026002, "<p>冬天。</p>"),
    }
    assert read(files) == {("2026001", "学生甲"): "秋天。", ("2026002", "学生乙"): "冬天。"}


def test_a_file_with_a_time_in_its_name_is_no_receipt():
    assert [*read({"ann_lee_essay_2026-03-02-09-15-00.txt": LONG}).values()] == [LONG]


@pytest.mark.parametrize("joint", [" - ", "/"])
@pytest.mark.parametrize("when", ["Mar 2, 2026 915 AM", "02 March 2026 0915", "2026-03-02 0915"])
def test_brightspace_with_or_without_folders(joint, when):
    files = {
        f"71-5 - Mary-Jane O'Neil - {when}{joint}A - B 2025 - C.txt": LONG,
        f"72-5 - Bo Chen- {when}{joint}index.html": f"<p>{OTHER}</p>",
        "index.html": "<p>O'Neil, Mary-Jane</p>",
    }
    assert read(files) == {("71", "Mary-Jane O'Neil"): LONG, ("72", "Bo Chen"): OTHER}


@pytest.mark.parametrize(
    ("paths", "students"),
    [
        ("Submitted files/Ann Lee/E/Version 1/x|Submitted files/Bo Chen/E/Version 2/y", "Ann Lee|Bo Chen"),
        ("Lee, Ann/garden|Lee, Ann/My Plan|Chen, Bo/roof", "Lee, Ann|Chen, Bo"),
        ("7A/s01/garden|7A/s02/roof|7B/s03/beans|7B/s04/rain", "s01|s02|s03|s04"),
        ("ann/essay|bo/essay|bo/essay (1)", "ann|bo"),
        ("张三/秋天|李四/冬天", "张三|李四"),
        ("文学院-2026级1班-20260101-张三/作文|文学院-2026级1班-20260102-李四/作文", "20260101|20260102"),
        ("701 Ann Lee/a|701 Bo Chen/b", "701 Ann Lee|701 Bo Chen"),
        # These folders are classes or stages, and each file is a student's.
        ("7A/ann|7A/bo|7B/cy", "ann|bo|cy"),
        ("701/张三|701/李四|702/王五|702/赵六", "张三|李四|王五|赵六"),
        ("701/张三/a|701/李四/b|702/王五/c|702/赵六/d", "张三|李四|王五|赵六"),
        ("Ms Fox/ann|Mr Gao/bo", "ann|bo"),
        ("Blue House/s01|Blue House/s02|Red House/s03|Red House/s04", "s01|s02|s03|s04"),
        ("Blue House/s01|Red House/s03", "s01|s03"),
        ("ENG101 Mon/a|ENG101 Mon/b|ENG101 Mon/c|ENG101 Mon/d|ENG102 Fri/e", "a|b|c|d|e"),
        ("Period 1/ann|Period 2/bo", "ann|bo"),
        ("on time/ann|too late/bo", "ann|bo"),
        ("ann|bo|cy|Extra Credit/di|Sent Again/ed", "ann|bo|cy|di|ed"),
    ],
)
def test_a_students_folder_is_told_from_a_classs(paths, students):
    files = {f"{path}.txt": f"Essay {n}." for n, path in enumerate(paths.split("|"))}
    assert {id_ for id_, _ in read(files)} == {*students.split("|")}


def test_a_zip_for_each_student_together_or_one_by_one():
    zips = {"2026001-学生甲.zip": "秋天。", "学生乙(2026002).zip": "冬天。"}
    zips = {name: zipped({"作文.txt": text.encode()}) for name, text in zips.items()}
    both = {("2026001", "学生甲"): "秋天。", ("2026002", "学生乙"): "冬天。"}
    assert read(zips) == both
    assert {key: text for name, data in zips.items() for key, text in read(data, name).items()} == both


def test_a_classs_zip_that_is_called_like_a_students():
    assert {id_ for id_, _ in read({"ann.txt": LONG, "bo.txt": OTHER}, "ENG101 Garden.zip")} == {"ann", "bo"}


def test_namesakes_in_two_classes_are_never_one_student():
    paths = ["7A/Li Wei/a.txt", "7A/Bo Chen/b.txt", "7B/Li Wei/c.txt", "7B/Cy Fox/d.txt"]
    with pytest.raises(ComarkerError, match="Two essays have the id 'Li Wei'"):
        read(dict.fromkeys(paths, LONG))


def test_a_microsoft_quiz_whose_students_did_not_sign_in():
    asked = ["Your name", "Student ID number", "Should we dig?", "Which topic did you choose?"]
    headers = "ID,Start time,Completion time,Email,Name,Total points,Quiz feedback".split(",")
    headers += [f"{about}{question}" for question in asked for about in ("", "Points - ", "Feedback - ")]
    rows = [
        [
            n,
            "3/2/26 9:00",
            "3/2/26 9:30",
            "anonymous",
            "",
            0,
            LONG,
            name,
            "",
            "",
            f"s{n}",
            "",
            "",
            text,
            0,
            LONG,
        ]
        for n, (name, text) in enumerate([("Ann Lee", LONG), ("Bo Chen", OTHER)], 1)
    ]
    essays = read_essays(saved("a.csv", csv_bytes([headers, *([*row, "Gardens", "", ""] for row in rows)])))
    assert [(e.id, e.name, e.text, e.mark) for e in essays] == [
        ("s1", "Ann Lee", LONG, ""),
        ("s2", "Bo Chen", OTHER, ""),
    ]


def test_a_form_that_asks_for_first_and_last_names_and_a_link():
    rows = [["Timestamp", "First name", "Last name", "Answer", "Upload it", "Write"]]
    rows += [["2026/03/02", "Ann\xa0May", "Lee", "Yes", "https://example.org/" + "a" * 90, LONG]]
    assert [(e.name, e.text) for e in read_essays(saved("a.csv", csv_bytes(rows)))] == [("Ann May Lee", LONG)]


def test_an_unanswered_question_in_wenjuanxing_is_no_essay():
    rows = [
        ["序号", "提交答卷时间", "1、您的姓名", "2、写一写"],
        [1, "2026/3/2", "甲", "秋天到了。" * 9],
        [2, "2026/3/2", "乙", "(空)"],
    ]
    assert read(csv_bytes(rows), "a.csv") == {("1", "甲"): "秋天到了。" * 9, ("2", "乙"): ""}


def test_a_form_with_two_long_answers_asks_which_is_the_essay():
    with pytest.raises(ComarkerError, match="--text-column"):
        read(csv_bytes([["Timestamp", "For?", "Against?"], ["2026/03/02", LONG, OTHER]]), "a.csv")
