"""Banks as other programs save them, and tables as people fill them. Every file is synthetic."""

import json
import shutil
from pathlib import Path

import openpyxl
import pytest
from test_bank_support import cleaned, items, qti1_item, saved, workbook_bytes

import comarker
from comarker.errors import ComarkerError
from comarker.formats.archives import Archive, zipped
from comarker.formats.banks import QuestionColumns, check_cleanable, read_bank, write_merged

SAVED_BY_LIBREOFFICE = Path(__file__).parent / "banks"
TWO = [("Which is red?", ("Grass", "Blood"), "B"), ("Which is wet?", ("Rain", "Dust"), "A")]
OBJECTS = [{"question": stem, "options": options, "answer": key} for stem, options, key in TWO]
FLAGGED = [
    {
        "questionText": stem,
        "answers": [{"id": k, "text": o, "isCorrect": k == key} for k, o in zip("AB", options, strict=True)],
    }
    for stem, options, key in TWO
]
PAPER = [["Level 1", "答案", "Checked by"], ["一、单选题"], ["1. Which is red?", "B", "Li"], ["A. Grass"], ["B. Blood"], ["2. Which is wet?", "A"], ["(A) Rain (B) Dust"]]  # fmt: skip


def sheet(rows):
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    return workbook_bytes(book)


def again(bank, *removed):
    return read_bank(cleaned(bank, *removed), QuestionColumns())


FILES = {
    "array.json": json.dumps(OBJECTS, indent=2),
    "wrapped.json": json.dumps({"version": 2, "tags": [], "data": {"questions": FLAGGED}}),
    "parts.json": json.dumps([{"title": "One", "questions": [one]} for one in OBJECTS]),
    "indexed.json": json.dumps([{"title": s, "answers": o, "correctIndex": "AB".index(k)} for s, o, k in TWO]),
    "lines.json": "\n".join(map(json.dumps, OBJECTS)),
    "blackboard.txt": "MC\tWhich is red?\tGrass\tincorrect\tBlood\tCorrect\t\t\r\nMC\t\"Which is wet?\"\tRain\tcorrect\tDust\tincorrect",
    "brightspace.csv": "//Term 1,,\nNewQuestion,MC,\nQuestionText,Which is red?,HTML\nOption,25,Grass\nOption,100,Blood\n,,\n//Next,,\nNewQuestion,MC,\nQuestionText,Which is wet?,\nPoints,2,\nOption,100,Rain\nOption,0,Dust\n",
    "anki.txt": "#separator:Semicolon\n#html:true\nWhich is red?<br>A. Grass<br>B. Blood;B\n\"Which is wet?\nA. Rain\nB. Dust\";Rain\n",
    "blooket.csv": '"Blooket\nImport Template",,,,,\nQuestion #,Question Text,Answer 1,Answer 2,"Time Limit (sec)\n(Max: 300 seconds)","Correct Answer(s)\n(Only include Answer #)"\n1,Which is red?,Grass,Blood,20,2\n2,Which is wet?,Rain,Dust,20,1\n3,,,,,\n',
    "kahoot.xlsx": sheet([[], [None, "Quiz template"], [None, "Question - max 95 characters", "Answer 1 - max 60 characters", "Answer 2 - max 60 characters", "Time limit (sec) – 5, 10", "Correct answer(s) - choose at least one"], [1, "Which is red?", "Grass", "Blood", 20, 2], [2, "Which is wet?", "Rain", "Dust", 20, 1], [3, None, None, None, 20]]),
    "quizizz.xlsx": sheet([["Question Text", "Question Type", "Option 1", "Option 2", "Correct Answer", "Time in seconds"], ["Text of the question\n\n(required)", "Type", "Text", "Text", "Integer", "Time"], ["Which is red?", "Multiple Choice", "Grass", "Blood", 2], ["Which is wet?", "Multiple Choice", "Rain", "Dust", 1]]),
    "labels.csv": '题目,选项,答案\n【单选题】12、Which is red?,"单选题,A.Grass,B.Blood",B；见课本\n判断题 7．Which is wet?,A、Rain，B、Dust，,A',
    "snake.csv": 'item_no,question_body,option_list,question_answer\n1,Which is red?,"[{""label"": ""A"", ""value"": ""Grass""}, {""label"": ""B"", ""value"": ""Blood""}]",B\n2,Which is wet?,Rain|Dust,A',
    "tabs.txt": "question\tA\tB\tanswer\nWhich is red?\tGrass\tBlood\tB\nWhich is wet?\tRain\tDust\tA\n",
    "headers.csv": "question,Answer 1,Answer 2,correct\nWhich is red?,Grass,Blood,answer_2\nWhich is wet?,Rain,Dust,Option A\n",
    "floats.csv": "question,Option 1,Option 2,answer\nWhich is red?,Grass,Blood,2.0\nWhich is wet?,Rain,Dust,1.0\n",
    "dashes.csv": "题目,选项,答案\nWhich is red?,A-Grass|B-Blood,选项B\nWhich is wet?,A-Rain|B-Dust,A项\n",
    "option_rows.csv": "question,answer,is_correct\nWhich is red?,Grass,0\nWhich is red?,Blood,1\nWhich is wet?,Rain,1\nWhich is wet?,Dust,0\n",
    "option_rows.xlsx": sheet([["Question", "Option", "Correct"], ["Which is red?", "Grass"], [None, "Blood", "x"], ["Which is wet?", "Rain", "x"], [None, "Dust"]]),
    "paper.xlsx": sheet(PAPER),
    "paper.csv": "\n".join(map(",".join, PAPER)),
    "down.xlsx": sheet([["序号", "题目", "答案"], [1, "Which is red?", "B"], ["A", "Grass"], ["B", "Blood"], [2, "Which is wet?", "A"], ["A", "Rain"], ["B", "Dust"]]),
    "down.csv": "题目,选项,答案\nWhich is red?,A.Grass,B\n,B.Blood,\nWhich is wet?,A.Rain,A\n,B.Dust,\n",
}  # fmt: skip


@pytest.mark.parametrize("name", FILES)
def test_each_layout_gives_the_same_questions_and_is_written_back(tmp_path, name):
    bank = saved(tmp_path / name, FILES[name])
    assert (items(bank), bank.problems) == (TWO, [])
    assert not any(question.doubts for question in bank.questions)
    for gone in (0, 1):
        left = again(bank, gone)
        assert (items(left), left.problems) == ([TWO[1 - gone]], [])


@pytest.mark.parametrize("name", ["array.json", "blackboard.txt", "brightspace.csv", "anki.txt"])
def test_exports_of_one_program_are_merged(tmp_path, name):
    banks = [saved(tmp_path / f"{n}{name}", FILES[name]) for n in (1, 2)]
    write_merged(banks, [[1], [0]], tmp_path / name)
    assert items(read_bank(tmp_path / name, QuestionColumns())) == TWO


@pytest.mark.parametrize("gone", [[0], [1], [2], [0, 2], [1, 2], [0, 1, 2]])
def test_a_json_array_keeps_its_spacing(tmp_path, gone):
    objects = [{"question": f"问题 {n}", "note": "a, ]"} for n in range(3)]
    bank = saved(tmp_path / "a.json", json.dumps({"items": objects, "n": 3}, indent=4))
    kept = {"items": [one for n, one in enumerate(objects) if n not in gone], "n": 3}
    text = cleaned(bank, *gone).read_text("utf-8")
    assert json.loads(text) == kept and (text == json.dumps(kept, indent=4) or not kept["items"])


@pytest.mark.parametrize("headers", ["Front,Back", "Term,Definition", "正面,背面"])
def test_the_two_sides_of_a_card_are_its_question_and_key(tmp_path, headers):
    assert items(saved(tmp_path / "a.csv", f"{headers}\nice,frozen water\n")) == [("ice", (), "frozen water")]


def test_json_questions_take_their_passage_and_subject_from_the_object_round_them(tmp_path):
    groups = [
        {"subject": name, "passage": f"On {name}.", "questions": OBJECTS[:1]} for name in ("Art", "Music")
    ]
    read = saved(tmp_path / "a.json", json.dumps(groups)).questions
    assert [(q.stem, q.subject, q.passage_lines) for q in read] == [
        ("On Art.\nWhich is red?", "art", 1),
        ("On Music.\nWhich is red?", "music", 1),
    ]


def test_anki_notes_keep_their_deck_id_and_every_field(tmp_path):
    text = "#separator:tab\n#guid column:1\n#deck column:2\n#tags column:6\nx1\tYear 9::Physics\t{{c1::Ice}} melts at {{c2::0::number}}.\tSee p. 4\t\tt\nx2\tWords\t行\txíng\twalk\tt\n"  # fmt: skip
    assert [
        (q.id, q.category, q.kind, q.stem, q.answer) for q in saved(tmp_path / "a.txt", text).questions
    ] == [
        ("x1", "Year 9/Physics", "blank", "_____ melts at _____ (number).", "Ice; 0"),
        ("x2", "Words", "open", "行", "xíng\nwalk"),
    ]


def test_blackboards_types(tmp_path):
    text = "MA\tPick.\tx\tcorrect\ty\tincorrect\nFIB_PLUS\t[a] and [b]\ta\t1\tone\t\tb\t2\nMAT\tPair.\tcat\tmew\tdog\tbark\nORD\tSort.\tb\ta\nNUM\tPi?\t3.14\t0.01\nMC\tBad.\tx\ty\n"  # fmt: skip
    bank = saved(tmp_path / "a.txt", text)
    assert [(q.kind, q.answer) for q in bank.questions] == [
        ("multiple", "A"),
        ("blank", "1 | one; 2"),
        ("open", "cat → mew; dog → bark"),
        ("open", "b → a"),
        ("open", "3.14 ± 0.01"),
    ]
    assert [problem.place[-5:] for problem in bank.problems] == ["row 6"]


def test_brightspaces_types(tmp_path):
    text = "NewQuestion,MS\nQuestionText,Pick.\nOption,1,x\nOption,0,y\nOption,1,z\nNewQuestion,SA\nQuestionText,Name it.\nAnswer,100,ice\nAnswer,50,snow\nNewQuestion,M\nQuestionText,Pair.\nChoice,1,mew\nMatch,1,cat\nNewQuestion,TF\nQuestionText,Ice floats.\nTRUE,100\nFALSE,0\nSound,a.mp3\n"  # fmt: skip
    assert [(q.answer, bool(q.doubts)) for q in saved(tmp_path / "a.csv", text).questions] == [
        ("AC", False),
        ("ice", False),
        ("cat → mew", False),
        ("true", True),
    ]


def test_a_template_counts_its_options_even_when_they_are_numbers(tmp_path):
    rows = 'Question Text,Question Type,Option 1,Option 2,Option 3,Correct Answer,Time in seconds\n1+2?,Multiple Choice,2,3,4,2,20\nEven?,Checkbox,2,3,4,"1,3",20\n2+2 is __,Fill-in-the-Blank,4,four,,,20'  # fmt: skip
    read = [(q.kind, q.answer) for q in saved(tmp_path / "a.csv", rows).questions]
    assert read == [("single", "B"), ("multiple", "AC"), ("blank", "4 | four")]


@pytest.mark.parametrize(
    ("rows", "cause"),
    [("1+1?,3,2,1,3\n2+1?,3,1,2,1", "be an option's text"), ("Q,x,y,z,1\nR,x,y,z,2", "from 0 or from 1")],
)
def test_number_keys_with_two_meanings_are_reported_and_in_doubt(tmp_path, rows, cause):
    bank = saved(tmp_path / "a.csv", f"question,A,B,C,answer\n{rows}")
    assert (
        cause in bank.problems[0].cause and bank.questions[0].doubts and bank.questions[0].answer.isdecimal()
    )


@pytest.mark.parametrize(
    ("typed", "stems"),
    [
        (["1.What is it?", "2) Why?", "3.2008年的事"], ["What is it?", "Why?", "2008年的事"]),
        (["1.5 + 2 = ?", "2.5 + 2 = ?"], None),
        (["(1) Why? (2) How?", "(1) When? (2) Where?"], None),
        (["3.What is it?", "Why?"], None),
    ],
)
def test_an_unusual_running_number_goes_only_if_every_stem_has_one(tmp_path, typed, stems):
    assert [q.stem for q in saved(tmp_path / "a.csv", "\n".join(["question", *typed])).questions] == (
        stems or typed
    )


def test_a_sheet_of_numbered_notes_is_no_paper(tmp_path):
    with pytest.raises(ComarkerError, match="no column holds"):
        saved(tmp_path / "a.xlsx", sheet([["How to fill this in"], ["1. Type a row."], ["2. Save it."]]))


def test_a_new_quizzes_export_is_cleaned_and_its_settings_stay(tmp_path):
    settings = b'<?xml version="1.0"?>\n<quiz xmlns="urn:q" xmlns:xsi="urn:q q.xsd"><title>T</title></quiz>'
    quiz = f"<questestinterop>{''.join(qti1_item(*item) for item in TWO)}</questestinterop>".encode()
    bank = saved(tmp_path / "a.zip", zipped({"g/assessment_meta.xml": settings, "g/g.xml": quiz}))
    assert items(again(bank, 0)) == TWO[1:] and not bank.problems
    assert Archive(cleaned(bank, 0).read_bytes())["g/assessment_meta.xml"] == settings


def test_a_saved_web_page_is_read_and_said_to_be_unwritable(tmp_path):
    page = "<html><body><h3>1. <b>Which is red?</b></h3><p>A. Grass</p><p>B. Blood</p><i>Answer:</i> B</body></html>"
    assert items(saved(tmp_path / "a.txt", page)) == TWO[:1]
    assert ["web page" in line for line in comarker.read_questions(tmp_path / "a.txt").obstacles] == [True]


def test_an_xls_file_is_cleaned_into_an_xlsx_file(tmp_path):
    found = comarker.dedupe(
        shutil.copy(SAVED_BY_LIBREOFFICE / "plain.xls", tmp_path), fast=True, clean=tmp_path / "b.xls"
    )
    book = openpyxl.load_workbook(tmp_path / "b.xlsx")
    assert [*book["单选题"].values][1:] == [
        (1, "水是（ ）。", "固体", "液体", "B"),
        (3, "一周有几天？", 7, "007", "A"),
    ]
    assert (
        book["备份"].sheet_state == "hidden"
        and "b.xlsx" in found.summary
        and not (tmp_path / "b.xls").exists()
    )


@pytest.mark.parametrize("name", ["raised.xls", "picture.xls"])
def test_what_cannot_be_read_from_xls_stops_removals(name):
    bank = read_bank(SAVED_BY_LIBREOFFICE / name, QuestionColumns())
    assert all(question.doubts for question in bank.questions)
    with pytest.raises(ComarkerError, match="save it as xlsx"):
        check_cleanable(bank)
