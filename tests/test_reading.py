import json
from pathlib import Path

import openpyxl
import pytest
from conftest import read_csv, write_csv
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from comarker import Essay, read_essays

ROWS = [
    {"id": "007", "text": 'She said "dig", and we dug; it’s a café now.\nWe liked it.', "mark": "12,5"},
    {"id": "8", "text": "=Plants need water.", "mark": ""},
]


def read(path):
    return [{"id": essay.id, "text": essay.text, "mark": essay.mark} for essay in read_essays(path)]


def workbook(*sheets):
    book = openpyxl.Workbook()
    for rows in sheets:
        sheet = book.create_sheet()
        for row in rows:
            sheet.append(row)
    book.save("book.xlsx")
    return "book.xlsx"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252", "gb18030"])
@pytest.mark.parametrize("delimiter", [",", ";", "\t"])
def test_every_spreadsheets_csv_reads_the_same(encoding, delimiter):
    assert read(write_csv("a.csv", ROWS, encoding, delimiter=delimiter)) == ROWS


def test_chinese_headers_in_gbk():
    Path("a.csv").write_bytes("学号,姓名,作文,分数（满分50）\n01,甲,我爱劳动。,40分\n".encode("gbk"))
    assert read("a.csv") == [{"id": "01", "text": "我爱劳动。", "mark": "40分"}]


def test_titles_spaces_and_empty_rows_and_sheets_change_nothing():
    first = [["Essay"], [], [None, " Student ID ", "ESSAY", "Mark /15"], [], [None, 1, "One.", 12.0]]
    assert read(workbook(first, [["notes"]], [["id", "text"], [2, "Two."]])) == [
        {"id": "1", "text": "One.", "mark": "12"},
        {"id": "2", "text": "Two.", "mark": ""},
    ]


def test_json_lines_and_plain_tsv():
    Path("a.jsonl").write_text("\n".join(map(json.dumps, ROWS)) + "\n\n")
    Path("a.tsv").write_text('id\ttext\n1\t"Dig," he said.\n')
    assert read("a.jsonl") == ROWS
    assert read("a.tsv")[0]["text"] == '"Dig," he said.'


def test_a_folder_skips_clutter_and_reports_what_it_cannot_read():
    Path("class/__MACOSX").mkdir(parents=True)
    for name in ("a.txt", "._a.txt", ".DS_Store", "~$a.docx", "__MACOSX/b.txt", "marks.csv", "photo.jpg"):
        Path("class", name).write_bytes(b"Hello.\r\n")
    first, second = read_essays("class")
    assert (first.id, first.text, second.id) == ("a", "Hello.", "photo")
    assert second.unreadable and not second.text


def test_rows_without_ids_keep_theirs_when_sorted():
    rows = [{"text": "Same.", "mark": "3"}, {"text": "Other.", "mark": "5"}, {"text": "Same.", "mark": "4"}]
    forward, backward = read(write_csv("a.csv", rows)), read(write_csv("b.csv", rows[::-1]))
    assert forward == backward[::-1] and len({row["id"] for row in forward}) == 3


@pytest.mark.parametrize(
    ("content", "words"),
    [
        ("", ["a.csv", "empty"]),
        ("id,text\n", ["a.csv", "empty"]),
        ("id,words\n1,Hi\n", ["'words'", "--text-column"]),
        ("id,text,essay\n1,Hi,Ho\n", ["'text' and 'essay'", "--text-column"]),
        ("id,text,Text\n1,Hi,Ho\n", ["'text' and 'Text'"]),
        ("id,text\n1,Hi\n2,Ho\n1,Hum\n", ["'1'", "row 2", "row 4"]),
        ("id,text\n1,Hi, there\n", ["row 2", "more cells"]),
        ('id,text\n1,"Hi\n2,Ho\n', ["row 2", "quotation mark"]),
        ("id,text\n1," + "a" * 100_001, ["row 2", "limit"]),
    ],
    ids=lambda value: str(value)[:20],
)
def test_bad_tables_get_one_clear_line(cli, content, words):
    Path("a.csv").write_text(content)
    cli("read", "essays", "a.csv").refused(*words)


@pytest.mark.parametrize("name", ["a.xlsx", "a.jsonl", "a.csv"])
def test_a_file_of_another_kind_is_refused(cli, name):
    Path(name).write_bytes(bytes(range(256)) * 4)
    cli("read", "essays", name).refused(name)


def test_options_name_unusual_columns(cli):
    write_csv("a.csv", [{"who": "x", "words": "Hi.", "essay": "title", "Overall": "3"}])
    rows = cli(
        "read", "essays", "a.csv", "--id-column", "who", "--text-column", "words", "--mark-column", "overall"
    ).rows
    assert rows == [{"id": "x", "text": "Hi.", "mark": "3", "cohort": "", "prompt": ""}]


def test_formulas_stay_text_in_what_is_written():
    essays = [Essay("=1+1", "@SUM(A1) 你好")]
    read_essays(essays, output="a.csv")
    read_essays(essays, output="a.xlsx")
    assert Path("a.csv").read_bytes().startswith(b"\xef\xbb\xbf")
    assert [*read_csv("a.csv")[0].values()][:2] == ["'=1+1", "'@SUM(A1) 你好"]
    assert openpyxl.load_workbook("a.xlsx").active["A2"].data_type == "s"


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(
    st.text("ab=+-@'\",;\t\n 中é0", min_size=1).map(str.strip).filter(bool),
    st.sampled_from([".csv", ".tsv", ".xlsx", ".jsonl"]),
)
def test_what_is_written_reads_back(text, suffix):
    read_essays([Essay("007", text)], output=f"a{suffix}")
    assert read(f"a{suffix}") == [{"id": "007", "text": text, "mark": ""}]
