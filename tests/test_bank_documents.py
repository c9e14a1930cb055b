import pytest
from test_bank_support import cleaned, docx, items, paragraph, run, saved

from comarker.errors import ComarkerError
from comarker.formats.archives import Archive
from comarker.formats.banks import QuestionColumns, check_cleanable, read_bank
from comarker.formats.documents.docx import Document
from comarker.formats.documents.pictures import picture

TWO = [("水是（ ）。", ("固体", "液体"), "B"), ("铁是（ ）。", ("金属", "气体"), "A")]
PLAIN = "1.水是（ ）。\nA.固体 B.液体\n2.铁是（ ）。\nA.金属 B.气体\n"


@pytest.mark.parametrize(
    "text",
    [
        "题库\n一、单选题\n1、水是（ ）。\nA、固体\nB、液体\n答案：B\n二、补充\n1、铁是（ ）。\nA、金属\nB、气体\n答案：A",
        "１．水是（B）。Ａ．固体　Ｂ．液体\n２．铁是（ A ）。Ａ．金属　Ｂ．气体",
        "第1题 水是（ ）。\n(A)固体 (B)液体\n【答案】B\n【解析】\n1.常温。\n2.常压。\n第2题 铁是（ ）。\n(A)金属 (B)气体\n【答案】A",
        "1水是（ ）。\n\nA、固体\nB、液体\n正确答案：B\n\n2铁是（ ）。\n\nA、金属\nB、气体\n正确答案：A",
        "1. (单选题, 2 分) 水是（ ）。\nA. 固体\nB. 液体\n我的答案:A正确答案:液体\n0.0分\n2. 铁是（ ）。\nA. 金属\nB. 气体\n答案 A",
        "水是（ ）。\nA.固体\nB.液体\n答案：B\n解析：常温下。\n\n铁是（ ）。\nA.金属\nB.气体\n答案：A",
        "(1) 水是（ ）。\na) 固体\n*b) 液体\n(2) 铁是（ ）。\n*a) 金属\nb) 气体",
        "1.水是（ ）。（答案：B）\nA.固体 B.液体\n2.铁是（ ）。\n答案：A\nA.金属\nB.气体",
        PLAIN + "参考答案\n1.B 2.A",
        PLAIN + "答案：\n1B2A",
        PLAIN + "Answer key\n1-2 BA",
        PLAIN + "参考答案与解析\n1.【答案】B\n【解析】常温下。\n2. A 铁能导电。",
        PLAIN + "参考答案\n题号\n1\n2\n答案\nB\nA",
        "一、甲\n1.水是（ ）。\nA.固体 B.液体\n二、乙\n1.铁是（ ）。\nA.金属 B.气体\n参考答案\n一、甲\n1.B\n二、乙\n1.A",
        "一、甲\n1.水是（ ）。\nA.固体 B.液体\n二、乙\n1.铁是（ ）。\nA.金属 B.气体\n参考答案\n一、1.B\n二、1.A",
    ],
)
@pytest.mark.parametrize("name", ["a.txt", "a.docx"])
def test_the_ways_that_teachers_type_give_the_same_questions(tmp_path, name, text):
    content = text if name == "a.txt" else docx("".join(map(paragraph, text.split("\n"))))
    bank = saved(tmp_path / name, content)
    assert (items(bank), bank.problems) == (TWO, [])
    for gone in (0, 1):
        again = read_bank(cleaned(bank, gone), QuestionColumns())
        assert (items(again), again.problems) == ([TWO[1 - gone]], [])


def test_numbers_and_letters_inside_a_question_do_not_split_it(tmp_path):
    stems = [
        "A、B两地相距\n3.5千米，则：\n1.甲快\n2.乙快\n3.同速",
        "A train leaves at 3. When does it arrive?",
    ]
    text = "".join(f"{n}. {stem}\nA. 维生素C、D\nB. A、B都对\nAnswer: A\n" for n, stem in enumerate(stems, 1))
    assert items(saved(tmp_path / "a.txt", text)) == [
        (stem, ("维生素C、D", "A、B都对"), "A") for stem in stems
    ]


def test_numbered_instructions_are_not_questions(tmp_path):
    bank = saved(
        tmp_path / "a.txt",
        f"注意事项：\n1.请用黑笔。\n2.不得交谈。\n{PLAIN}3.沸点是多少？\n参考答案\n1.B 2.A 3.100",
    )
    assert items(bank) == [*TWO, ("沸点是多少？", (), "100")] and len(bank.problems) == 1


def test_a_number_may_run_into_a_year(tmp_path):
    bank = saved(tmp_path / "a.txt", "".join(f"{n}2012年是闰年。\n答案：对\n" for n in range(1, 13)))
    assert {question.stem for question in bank.questions} == {"2012年是闰年。"} and len(bank.questions) == 12
    cleaned(bank, *range(9))


def test_questions_without_options_or_keys(tmp_path):
    bank = saved(
        tmp_path / "a.txt", "1. Why is\nthe sky blue?\n(1) By day.\n2. Define mass.\n\n1. Define work."
    )
    assert [q.stem for q in bank.questions] == [
        "Why is\nthe sky blue?\n(1) By day.",
        "Define mass.",
        "Define work.",
    ]


def test_a_passage_is_read_with_its_questions_and_never_removed(tmp_path):
    passage = "阅读材料，回答1-2题。\n物质有三态。\n"
    bank = saved(tmp_path / "a.txt", passage + PLAIN + "3.冰是什么？\n答：固体")
    assert ["三态" in question.stem for question in bank.questions] == [True, True, False]
    assert cleaned(bank, 0).read_text("utf-8").startswith(passage + "2.")


def test_damaged_questions_and_stray_text_are_reported_and_kept(tmp_path):
    rest = "这是一条备注\n2.缺一项\nA.甲\nC.丙\n答案：C\n3.答案太大\nA.甲\nB.乙\n答案：D\n"
    bank = saved(tmp_path / "a.txt", "1.水是（ ）。\nA.固体 B.液体\n答案：B\n" + rest)
    assert [problem.place[-6:] for problem in bank.problems] == ["line 4", "line 5", "line 9"]
    assert cleaned(bank, 0).read_text("utf-8") == rest


def test_scanned_options_are_mended_only_if_the_letters_left_agree(tmp_path):
    text = "哪个是水果：\nA 苹果\n白菜\nC 萝卜\n土豆\n正确答案 A\n\n哪个是动物：\nA 松树\n老虎石头\nD 河流\n正确答案 B"
    bank = saved(tmp_path / "a.txt", text)
    assert (
        items(bank) == [("哪个是水果：", ("苹果", "白菜", "萝卜", "土豆"), "A")] and len(bank.problems) == 1
    )


def listed(keys: bool) -> str:
    return "".join(
        paragraph(stem, 0) + "".join(paragraph(one, 1) for one in options) + paragraph(f"答案：{key}") * keys
        for stem, options, key in TWO
    )


def test_words_own_numbering_is_read(tmp_path):
    bank = saved(tmp_path / "a.docx", docx(listed(keys=True)))
    assert items(bank) == TWO
    assert Document(Archive(cleaned(bank, 0).read_bytes()), exact=True).text.startswith(
        "1. 铁是（ ）。\nA. 金属"
    )


def test_words_numbering_with_a_separate_key_cannot_be_cleaned(tmp_path):
    bank = saved(tmp_path / "a.docx", docx(listed(keys=False) + paragraph("参考答案") + paragraph("1.B 2.A")))
    assert items(bank) == TWO
    with pytest.raises(ComarkerError, match="would no longer match"):
        check_cleanable(bank)


def test_a_document_reads_as_its_reader_sees_it():
    box = f"<w:drawing><w:txbxContent>{paragraph('box')}</w:txbxContent></w:drawing>"
    power = '<w:vertAlign w:val="superscript"/>'
    body = (
        f"<w:p><w:ins>{run('new ')}</w:ins><w:del><w:r><w:delText>old</w:delText></w:r></w:del>"
        f"<w:moveFrom>{run('moved ')}</w:moveFrom><w:moveTo>{run('moved ')}</w:moveTo>"
        f"{run('x')}{run('1', power)}{run('0', power)}<m:oMath><m:f><m:num><m:r><m:t>a</m:t></m:r></m:num>"
        '<m:den><m:r><m:t>b</m:t></m:r></m:den></m:f></m:oMath><w:r><w:drawing><a:blip r:embed="image"/></w:drawing>'
        f"<mc:AlternateContent><mc:Choice>{box}</mc:Choice><mc:Fallback>{box}</mc:Fallback></mc:AlternateContent>"
        f'</w:r></w:p><w:tbl><w:tr><w:tc><w:tcPr><w:vMerge w:val="restart"/></w:tcPr>{paragraph("cell")}</w:tc></w:tr>'
        f"<w:tr><w:tc><w:tcPr><w:vMerge/></w:tcPr>{paragraph('cell')}</w:tc></w:tr></w:tbl>"
    )
    text = Document(Archive(docx(body)), exact=True).text
    assert text == f"new moved x<sup>10</sup>\\frac{{a}}{{b}}{picture(b'a')}\nbox\ncell\n"


def test_options_laid_out_in_a_table_go_with_their_question(tmp_path):
    def question(number: int, stem: str, options: tuple[str, ...]) -> str:
        cells = "".join(
            f"<w:tc>{paragraph(f'{k}.{text}')}</w:tc>" for k, text in zip("AB", options, strict=True)
        )
        return f"{paragraph(f'{number}.{stem}')}<w:tbl><w:tr>{cells}</w:tr></w:tbl>"

    bank = saved(tmp_path / "a.docx", docx("".join(question(n, *item[:2]) for n, item in enumerate(TWO, 1))))
    assert Archive(cleaned(bank, 0).read_bytes())["word/document.xml"].count(b"<w:tbl>") == 1
