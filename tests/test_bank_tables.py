import io

import openpyxl
import pytest
import xlsxwriter
from openpyxl.comments import Comment
from openpyxl.workbook.defined_name import DefinedName
from openpyxl.worksheet.datavalidation import DataValidation
from openpyxl.worksheet.table import Table
from test_bank_support import cleaned, items, saved, workbook_bytes

from comarker.errors import ComarkerError
from comarker.formats.archives import Archive
from comarker.formats.banks import QuestionColumns, check_cleanable, read_bank, write_merged
from comarker.formats.documents.pictures import picture

RED = ("Which is red?", ("Grass", "Blood"), "B")


@pytest.mark.parametrize(
    "text",
    [
        'stem,options,answer\nWhich is red?,"[""Grass"", ""Blood""]",B',
        "Question,Choices,Correct answer\nWhich is red?,\"['A. Grass', 'B. Blood']\",blood",
        "题目,选项,答案\n3. Which is red?,A.Grass B.Blood,ｂ",
        "question;options;key\nWhich is red?;Grass|Blood;B. Blood",
        "Term 1\n\n题干,选项A,选项B,选项C,正确答案(必填)\nWhich is red?,Grass,Blood,,(B)",
        "question\toption 1\toption 2\tanswer\nWhich is red?\tGrass\tBlood\t2",
        'question,answer\n"Which is red?\nA. Grass\nB. Blood",B',
        "sep=;\nWhich is red?;Grass;Blood;B",
    ],
)
def test_the_usual_layouts_give_the_same_question(tmp_path, text):
    assert items(saved(tmp_path / "bank.csv", text)) == [RED]


@pytest.mark.parametrize(
    ("options", "typed", "key"),
    [
        ("w|x|y|z", "D、A", "AD"),
        ("w|x|y|z", "x|z", "BD"),
        ("w|x|y|z", "bad", "bad"),
        ("B|A|O|AB", "A", "A"),
        ("正确|错误", "×", "B"),
        ("3|2|1", "1", "1"),
        ("30|20|10", "10", "C"),
        ("w|x|y|z", "2", "2"),
        ("w|x|y|z", "0", "A"),
    ],
)
def test_keys_become_letters_only_where_their_meaning_is_clear(tmp_path, options, typed, key):
    assert saved(tmp_path / "a.csv", f"stem,options,answer\nQ,{options},{typed}").questions[0].answer == key


def test_text_that_only_resembles_a_label_is_kept(tmp_path):
    bank = saved(tmp_path / "a.csv", "stem,A,B,C\n1.5 < a<b?,Fly,Yeast,C. elegans\nA、B两地相距多远,,,")
    assert items(bank) == [("1.5 < a<b?", ("Fly", "Yeast", "C. elegans"), ""), ("A、B两地相距多远", (), "")]


def test_ids_are_text_and_unique(tmp_path):
    bank = saved(tmp_path / "a.csv", "序号,题干\n007,a\n007,b\n,c\n007#2,d")
    assert [question.id for question in bank.questions] == ["007", "007#3", "a.csv:3", "007#2"]


def test_unusual_columns_are_named_or_refused(tmp_path):
    path = tmp_path / "a.csv"
    with pytest.raises(ComarkerError, match="--stem-column"):
        saved(path, "Frage,Eins,Zwei,Lösung\nWhich is red?,Grass,Blood,Blood")
    assert items(read_bank(path, QuestionColumns(stem="Frage", options="Eins,Zwei", answer="Lösung"))) == [
        RED
    ]
    with pytest.raises(ComarkerError, match="no column 'Antwort'"):
        read_bank(path, QuestionColumns(stem="Frage", answer="Antwort"))


@pytest.mark.parametrize("encoding", ["gbk", "utf_8_sig", "utf_16"])
def test_cleaning_keeps_every_other_byte_and_the_unreadable_rows(tmp_path, encoding):
    lines = [
        "第一章的题库\r\n",
        '题干;"答案"\r\n',
        '"太阳是\r\n恒星";对\r\n',
        ";错\r\n",
        "太;多;了\r\n",
        "水是液体; 对",
    ]
    bank = saved(tmp_path / "a.csv", "".join(lines).encode(encoding))
    assert [problem.place[-5:] for problem in bank.problems] == ["row 4", "row 5"]
    assert cleaned(bank, 0).read_bytes() == "".join(lines[:2] + lines[3:]).encode(encoding)


def test_merged_tables_take_the_union_of_their_columns(tmp_path):
    first = saved(tmp_path / "a.csv", "question,A,B,topic\nOne?,x,y,maths\n")
    second = saved(tmp_path / "b.csv", "题干;选项;答案\n二？;甲|乙;B\n")
    write_merged([first, second], [[], []], tmp_path / "all.csv")
    assert (tmp_path / "all.csv").read_text("utf_8_sig").splitlines() == [
        "question,A,B,topic,选项,答案",
        "One?,x,y,maths,,",
        "二？,,,,甲|乙,B",
    ]


def test_a_bad_json_line_is_reported(tmp_path):
    text = '{"question": "Which is red?", "options": {"A": "Grass", "B": "Blood"}, "answer": ["B"]}\n{"que\n'
    bank = saved(tmp_path / "a.jsonl", text)
    assert items(bank) == [RED] and bank.problems[0].place.endswith("line 2")


def four_rows() -> openpyxl.Workbook:
    book = openpyxl.Workbook()
    for row in [("question", "answer", "chapter", "length"), *((f"Q{n}", n) for n in range(2, 6))]:
        book.active.append(row)
    return book


def test_what_belongs_to_a_row_moves_with_it(tmp_path):
    book = four_rows()
    sheet = book.active
    sheet["C2"], sheet["D5"], sheet["A5"].hyperlink = "Algebra", "=LEN(A5)", "notes.html"
    sheet["A2"].comment, sheet["A4"].comment = Comment("goes", "T"), Comment("stays", "T")
    sheet.merge_cells("C2:C4")
    sheet.add_table(Table(displayName="Bank", ref="A1:B5"))
    sheet.add_data_validation(DataValidation(type="custom", formula1="B2>0", sqref="B2:B5"))
    book.defined_names["Stems"] = DefinedName("Stems", attr_text="Sheet!$A$2:$A$5")
    book.create_sheet("Notes")["A1"] = "=1+1"
    book = openpyxl.load_workbook(cleaned(saved(tmp_path / "a.xlsx", workbook_bytes(book)), 0))
    sheet, rule = book.active, book.active.data_validations.dataValidation[0]
    assert [cell.value for cell in sheet["A"]] == ["question", "Q3", "Q4", "Q5"]
    assert (sheet["C2"].value, str(sheet.merged_cells), sheet["D4"].value) == ("Algebra", "C2:C3", "=LEN(A4)")
    assert (sheet["A2"].comment, sheet["A3"].comment.text, sheet["A4"].hyperlink.target) == (
        None,
        "stays",
        "notes.html",
    )
    assert (sheet.tables["Bank"].ref, str(rule.sqref), rule.formula1) == ("A1:B4", "B2:B4", "B2>0")
    assert (book.defined_names["Stems"].attr_text, book["Notes"]["A1"].value) == ("Sheet!$A$2:$A$4", "=1+1")


@pytest.mark.parametrize(("sheet", "formula"), [("Sheet", "=D2+1"), ("Totals", "=COUNTA(Sheet!A:A)")])
def test_a_formula_across_rows_stops_cleaning(tmp_path, sheet, formula):
    book = four_rows()
    book.create_sheet("Totals")
    book[sheet]["D3"] = formula
    with pytest.raises(ComarkerError, match=f"formula in {sheet}!D3"):
        check_cleanable(saved(tmp_path / "a.xlsx", workbook_bytes(book)))


def png(width: int) -> bytes:
    return b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR" + width.to_bytes(4) * 2 + bytes(9) + b"\0\0\0\0IEND" + bytes(4)


def test_pictures_and_superscripts_in_a_sheet_are_read_and_kept(tmp_path):
    with xlsxwriter.Workbook(file := io.BytesIO()) as book:
        sheet = book.add_worksheet()
        sheet.write_column(0, 0, ["question", "Name it.", "Name it."])
        sheet.write_rich_string(3, 0, "x", book.add_format({"font_script": 1}), "2")
        for row in (1, 2):
            sheet.insert_image(row, 3, "a.png", {"image_data": io.BytesIO(png(row))})
    bank = saved(tmp_path / "a.xlsx", file.getvalue())
    stems = [f"Name it. {picture(png(1))}", f"Name it. {picture(png(2))}", "x<sup>2</sup>"]
    assert [question.stem for question in bank.questions] == stems
    out = cleaned(bank, 0)
    assert [question.stem for question in read_bank(out, QuestionColumns()).questions] == stems[1:]
    assert Archive(out.read_bytes())["xl/styles.xml"] == Archive(file.getvalue())["xl/styles.xml"]
    with pytest.raises(ComarkerError, match="pictures"):
        write_merged([bank, bank], [[], []], tmp_path / "all.xlsx")


def test_a_picture_outside_the_banks_folder_is_not_opened(tmp_path):
    (tmp_path / "a.png").write_text("a")
    (tmp_path / "bank").mkdir()
    bank = saved(tmp_path / "bank" / "a.csv", "题干,图片\n如图,../a.png")
    assert bank.questions[0].stem == "如图 [missing picture ../a.png]"
