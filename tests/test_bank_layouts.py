"""Documents typed in many ways give the same questions, before and after cleaning. Every document is synthetic."""

import random

import pytest
from test_bank_support import cleaned, docx, items, paragraph, run, saved

from comarker.formats.banks import QuestionColumns, read_bank

TWO = [("Which is red?", ("Grass", "Blood", "Sky"), "B"), ("Which is wet?", ("Rain", "Dust", "Ash"), "A")]
WORDS = {
    "en": "river stone cloud maple copper violin harbour lantern meadow falcon".split(),
    "zh": "河流 石头 云层 枫树 铜器 提琴 港口 灯笼 草地 猎鹰".split(),
}
NUMBERS = [
    "{}. ",
    "{}、",
    "{}．",
    "{}) ",
    "{}- ",
    "{}: ",
    "[{}] ",
    "【{}】",
    "第{}题 ",
    "Question {}: ",
    "Q{}. ",
    "No. {} ",
]
LABELS = ["{}. ", "{}、", "{}．", "({}) ", "{}) ", "{} ", "{}- ", "[{}] "]
KEYS = [
    "答案：{}",
    "【答案】{}",
    "Answer: {}",
    "Ans- {}",
    "Ans. {}",
    "Correct answer:\n{}",
    "正确答案：{}；见教材。",
    "{}",
]
TITLES = ["参考答案", "答案以及解析", "Answer key", "本卷评分标准", "Solutions for teachers"]
HEADER = "示例中学期末复习题库"


def again(bank, *removed):
    return read_bank(cleaned(bank, *removed), QuestionColumns())


def drawn_bank(chance):
    language = chance.choice([*WORDS])
    stem = {"en": "Which {} is beside the {}?", "zh": "{}旁边的{}是（ ）"}[language]
    return [
        (
            stem.format(word, chance.choice(WORDS[language])),
            tuple(chance.sample(WORDS[language], 4)),
            chance.choice(["A", "B", "C", "D", "AC"]),
        )
        for word in chance.sample(WORDS[language], chance.randint(3, 8))
    ]


def drawn_lines(chance, bank):
    number, label, key = map(chance.choice, (NUMBERS, LABELS, KEYS))
    where = chance.choice(["under", "under", "end", "starred"])
    shape = chance.choice(["lines", "lines", "one line", "columns"]) if label[2] in ".、．)" else "lines"
    if where == "starred":
        label, shape = "{}) ", "lines"
    gap, lines = [""] * chance.randint(0, 1), []
    for n, (stem, options, right) in enumerate(bank, 1):
        a, b, c, d = (
            "*" * (where == "starred" and letter in right) + label.format(letter) + option
            for letter, option in zip("ABCD", options, strict=True)
        )
        lines.append(number.format(n) + stem)
        lines += {
            "lines": [a, b, c, d],
            "one line": [f"{a}  {b}  {c}  {d}"],
            "columns": [f"{a}\t{c}", f"{b}\t{d}"],
        }[shape]
        lines += [key.format(right)] * (where == "under") + gap
    if chance.random() < 0.3:
        for page, at in enumerate(sorted(chance.sample(range(1, len(lines)), 3), reverse=True)):
            lines.insert(at, f"第 {3 - page} 页")
    if where == "end":
        entry = chance.choice(["{}.{}", "{}.答案：{}", "{}.{}；理由见教材。"])
        lines += [chance.choice(TITLES), *(entry.format(n, item[2]) for n, item in enumerate(bank, 1))]
    return "\n".join(lines).split("\n")


@pytest.mark.parametrize("seed", range(100))
def test_a_bank_in_any_layout_reads_whole_and_loses_only_what_is_cut(tmp_path, seed):
    chance = random.Random(seed)
    written = drawn_bank(chance)
    lines, name = drawn_lines(chance, written), chance.choice(["a.txt", "a.txt", "a.docx"])
    content = (
        chance.choice(["\n", "\r\n", "\r"]).join(lines)
        if name == "a.txt"
        else docx("".join(map(paragraph, lines)))
    )
    bank = saved(tmp_path / name, content)
    assert (items(bank), bank.problems) == (written, []), "\n".join(lines)
    assert [(q.number, q.doubts) for q in bank.questions] == [(str(n + 1), ()) for n in range(len(written))]
    gone = chance.sample(range(len(written)), chance.randint(1, len(written) - 1))
    assert items(again(bank, *gone)) == [item for n, item in enumerate(written) if n not in gone]


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.txt", "1. Which is red?\n(i) Grass\n(ii) Blood\n(iii) Sky\nAnswer: (ii)\n2. Which is wet?\n(i) Rain\n(ii) Dust\n(iii) Ash\nAnswer: i"),
        ("a.txt", "1. Which is red?\n①Grass ②Blood ③Sky\n答案：②\n2. Which is wet?\n①Rain ②Dust ③Ash\n答案：①"),
        ("a.txt", "1. Which is red?\n1) Grass\n2) Blood\n3) Sky\nAnswer: 2\n\n2. Which is wet?\n1) Rain\n2) Dust\n3) Ash\nAnswer: 1"),
        ("a.txt", "1. Which is red?\nGrass\nBlood\nSky\nAnswer: Blood\n2. Which is wet?\nRain\nDust\nAsh\nAnswer: Rain"),
        ("a.txt", "1. Which is red?\nA. Grass\nB. Blood ✓\nC. Sky\n2. Which is wet?\nA. Rain (correct)\nB. Dust\nC. Ash"),
        ("a.txt", "(B) 1. Which is red?\nA. Grass B. Blood C. Sky\n(A) 2. Which is wet?\nA. Rain B. Dust C. Ash"),
        ("a.txt", "#Q Which is red?\n^ Blood\nA Grass\nB Blood\nC Sky\n\n#Q Which is wet?\n^ Rain\nA Rain\nB Dust\nC Ash"),
        ("a.txt", "Title: Red\n1) Which is red?\n~ Yes.\na. Grass\n@ Green.\n*b. Blood\nc. Sky\n@ Blue.\n\nType: MC\nPoints: 2\n2) Which is wet?\n*a. Rain\nb. Dust\nc. Ash"),
        ("a.txt", "Quiz title: T\nshuffle answers: true\n\n1.  Which is red?\n... Look.\na)  Grass\n*b) Blood\nc)  Sky\n\n2.  Which is wet?\n[*] Rain\n... Yes.\n[] Dust\n[ ] Ash"),
        ("a.txt", "1. Which is red?\na. Grass\tc. Sky\nb. Blood\n\nANS: B\tPTS: 1\nOBJ: 1.2\tKEY: colour\n2. Which is wet?\na. Rain\nb. Dust\nc. Ash\nANS: A\nPTS: 1"),
        ("a.txt", "____ 1. Which is red?\na.\nGrass\nc.\nSky\nb.\nBlood\nAnswer\nb\n____ 2. Which is wet?\na. Rain\nb. Dust\nc. Ash\nAnswer - a"),
        ("a.txt", "单选题 1. Which is red?\nA. Grass B. Blood C. Sky\n单选题 2. Which is wet?\nA. Rain B. Dust C. Ash\nSolutions\n1. B. It has iron.\n2. A: it is water."),
        ("a.txt", 'Question 1 (1 point)\nWhich is red?\na) Grass\nb) Blood\nc) Sky\nAns :- B\nQuestion 2 [2 marks]\nWhich is wet?\na) Rain\nb) Dust\nc) Ash\nAnswer: Option A'),
        ("a.txt", '1) Which is red?\nA) Grass\nB) Blood\nC) Sky\nAnswer: B\nDiff: 1 Page Ref: 4\nTopic: Light\n2) Which is wet?\nA) Rain\nB) Dust\nC) Ash\nAnswer: A\nExplanation: It is water.\nDiff: 2'),
        ("a.txt", '1. Which is red?\na. Grass\nb. Blood\nc. Sky\n\nANS: B\nIt holds iron.\n\nPTS: 1\n2. Which is wet?\na. Rain\nb. Dust\nc. Ash\n\nANS: A\tPTS: 1'),
        ("a.txt", '1.Which is red? [单选题] *\nGrass\nBlood(正确答案)\nSky\n2.Which is wet?[单选题]\nRain(正确答案)\nDust\nAsh'),
        ("a.txt", '1【单选题】Which is red?\nA、Grass\nB、Blood\nC、Sky\n正确答案：B 我的答案：A\n2.【单选题】Which is wet?\nA、Rain\nB、Dust\nC、Ash\n正确答案：A 我的答案：A'),
        ("a.txt", '问题1：Which is red?\nA.Grass B.Blood C.Sky\n答案1：B\n问题2：Which is wet?\nA.Rain B.Dust C.Ash\n答案2：A'),
        ("a.txt", '21. Which is red?\nA. Grass B. Blood C. Sky\n22. Which is wet?\nA. Rain B. Dust C. Ash\n【答案】21. B    22. A\n'),
        ("a.txt", '1. Which is red?\nA. Grass B. Blood C. Sky\n2. Which is wet?\nA. Rain B. Dust C. Ash\nAnswers: 1-2 BA'),
        ("a.txt", 'QUESTION NO: 1\nWhich is red?\nA. Grass\nB. Blood\nC. Sky\nAnswer: B\n\nQuestion #2 Topic 1\nWhich is wet?\nA. Rain\nB. Dust\nC. Ash\nAnswer: A'),
        ("a.txt", '例1 Which is red?\nA. Grass\nB. Blood\nC. Sky\n答案：B\n【例2】Which is wet?\nA. Rain\nB. Dust\nC. Ash\n答案：A'),
        ("a.txt", '1. Which is red?\nA. Grass\nB. Blood\nC. Sky\n2. Which is wet?\nA. Rain\nB. Dust\nC. Ash\nAnswer Section\n1.\tANS:\tB\tPTS:\t1\nDIF:\tEasy\n2.\tANS:\tA\tPTS:\t1'),
        ("a.txt", '1．Which is red?\nA. Grass\nB. Blood\nC. Sky\n2．Which is wet?\nA. Rain\nB. Dust\nC. Ash\n参考答案\n题号\t1\t2\n答案\tB\tA\n1．B\n【详解】含铁。\n2．A\n【详解】是水。'),
        ("a.md", "---\ntitle: Quiz\n---\n# Quiz\n\n## Which is red?\n\n- [ ] Grass\n- [x] Blood\n- [ ] Sky\n\n[More](notes.md)\n\n## Which is wet?\n* [X] Rain\n* [ ] Dust\n* [ ] Ash\n"),
        ("a.md", "**1. Which is red?**\n\n- A. Grass\n- B. Blood\n- C. Sky\n\n**Answer:** B\n\n---\n\n2. **Which is wet?**\n   - A. Rain\n   - B. Dust\n   - C. Ash\n\n> **Answer**: **A**\n"),
        ("a.md", "### Question 1\nWhich is red?\n- Grass\n- Blood\n- Sky\n<details><summary>Show</summary>\n\nAnswer: B\n</details>\n\n### Question 2\nWhich is wet?\n- Rain\n- Dust\n- Ash\n<details><summary>Show</summary>\n\nAnswer: Rain\n</details>\n"),
        ("a.md", "Which is red?\n- [ ] Grass\n- [x] Blood\n- [ ] Sky\n\nWhich is wet?\n- [x] Rain\n- [ ] Dust\n- [ ] Ash\n"),
        ("a.md", "# Bank\n\n| Question | A | B | C | Answer |\n|---|---|---|---|:-:|\n| Which is red? | Grass | Blood | Sky | B |\n| Which is wet? | Rain | Dust | Ash | A |\n"),
    ],
)  # fmt: skip
def test_other_ways_of_typing_give_the_same_questions(tmp_path, name, text):
    bank = saved(tmp_path / name, text)
    assert (items(bank), bank.problems) == (TWO, [])
    assert not any(question.doubts for question in bank.questions)
    for gone in (0, 1):
        left = again(bank, gone)
        assert (items(left), left.problems) == ([TWO[1 - gone]], [])
        assert left.questions[0].explanation == bank.questions[1 - gone].explanation


@pytest.mark.parametrize(
    ("text", "keys", "kind"),
    [
        ("1.冰比水轻。\n（正确）\n2.铁比水轻。\n(错误)", ["正确", "错误"], "true/false"),
        ("1. Ice floats. (T)\n2. Iron floats. (F)", ["T", "F"], "true/false"),
        ("1. Ice floats.\nTRUE\n2. Iron floats.\nFALSE", ["TRUE", "FALSE"], "true/false"),
        ("判断题\n1.冰比水轻。\n答案：对，密度小。\n2.铁比水轻。\n答案：错（密度大）", ["对", "错"], "true/false"),
        ("一、填空题（每空2分）\n1.冰是（固）体，汽是（气）体。（4分）\n2.一周有【七】天。", ["固; 气", "七"], "blank"),
        ("Fill in the blanks\n1. A week has (seven) days.\n2. Ice is ____ (state).", ["seven", ""], "blank"),
        ("1. What melts ice?\nHeat\n\n2. Who wrote it?\nJane Austen", ["Heat", "Jane Austen"], "open"),
        ("Type: S\n1) A week has ___ days.\na. 7\nb. seven\n\nType: F\n2) Ice is ___.\na. solid", ["7 | seven", "solid"], "blank"),
        ("1.  What is 2+3?\n=   5\n\n2.  Name a gas.\n*   neon\n*   argon\n\nQuiz title: T", ["5", "neon | argon"], "open"),
        ("1.冰比水轻。 √\n2.铁比水轻。×", ["√", "×"], "true/false"),
        ("1.冰比水轻。\n( 对 )\n2.铁比水轻。\n【错】", ["对", "错"], "true/false"),
        ("填空题\n1.水由__氢__和__氧__组成。\n2.冰是____体，水是____体。", ["氢; 氧", ""], "blank"),
        ("1.最长的河是什么？\n长江\n2.简述水循环。\n蒸发、降水。\n3.一周几天？\n7", ["长江", "蒸发、降水。", "7"], "open"),
        ("Q: What melts ice?\nA: Heat\nQ: What is 2+2?\nA: Four", ["Heat", "Four"], "open"),
        ("What melts ice?\nHeat\n\nWhat is 2+2?\nFour\nWho?\nMe", ["Heat", "Four", "Me"], "open"),
        ("1. Ice floats.\nTrue\nFalse\nAnswer: True\n2. Iron floats. (T/F)\nAnswer: F", ["True", "F"], "true/false"),
        ("Q1: What melts ice?\nA1: Heat\nQ2: Define mass.\nA2: Inertia", ["Heat", "Inertia"], "open"),
        ("1. Define:\ni. mass\nii. work\niii. heat\n2. Why?", ["", ""], "open"),
        ("1. Translate this.\nThe cat sleeps.\n2. Solve:\nx + 1 = 2", ["", ""], "open"),
        ("1. Answer both.\n(i) Why is it so?\n(ii) How?\n(iii) When?\n2. What else?", ["", ""], "open"),
    ],
)  # fmt: skip
def test_keys_of_questions_without_options(tmp_path, text, keys, kind):
    bank = saved(tmp_path / "a.txt", text)
    assert [(q.answer, q.options, q.kind) for q in bank.questions] == [(key, (), kind) for key in keys]
    assert items(again(bank, 0)) == items(bank)[1:]


def test_a_running_title_is_left_out_of_questions_and_left_in_the_file(tmp_path):
    lines = ["1.水是（ ）", "A.固体", HEADER, "B.液体", "答案：B", "2.铁是（ ）", "- 2 -", HEADER, "A.金属", "B.气体", "答案：A", HEADER]  # fmt: skip
    bank = saved(tmp_path / "a.txt", "\n".join([*lines, "3.风是（ ）", "A.气流", "B.水流", "答案：A"]))
    assert [(q.stem, q.options[0], q.doubts) for q in bank.questions] == [
        ("水是（ ）", "固体", ()),
        ("铁是（ ）", "金属", ()),
        ("风是（ ）", "气流", ()),
    ]
    assert ["page title" in problem.cause for problem in bank.problems] == [True]
    assert cleaned(bank, 1).read_text("utf-8").count(HEADER) == 3


@pytest.mark.parametrize(
    "question",
    [
        "{n}.某人{n}岁。\n下列说法正确的是\nA.甲\nB.乙\n答案：A\n",
        "下列说法正确的是\nA.甲{n}\nB.乙\n答案：A\n",
        "{n}.选哪个？\nA.甲{n}\n下列说法正确的是\nB.乙\n下列说法正确的是\nC.丙\n答案：A\n",
    ],
)
def test_a_line_that_every_question_has_is_no_running_title(tmp_path, question):
    bank = saved(tmp_path / "a.txt", "".join(question.format(n=n) for n in range(1, 5)))
    assert ["下列说法正确的是" in "".join((q.stem, *q.options)) for q in bank.questions] == [True] * 4


@pytest.mark.parametrize("rest", ["2.5米", "0.8倍", "3、4号楼"])
def test_an_option_may_wrap_before_a_number(tmp_path, rest):
    text = (
        f"1.哪项对（ ）\nA.不超过\n{rest}\nB.不低于\n{rest}\n答案：AB\n2.水是（ ）\nA.固体\nB.液体\n答案：B"
    )
    assert items(saved(tmp_path / "a.txt", text)) == [
        ("哪项对（ ）", (f"不超过\n{rest}", f"不低于\n{rest}"), "AB"),
        ("水是（ ）", ("固体", "液体"), "B"),
    ]


def test_a_decimal_at_the_start_of_a_line_is_no_number(tmp_path):
    bank = saved(
        tmp_path / "a.txt", "1.间距是（ ）\nA.1m\nB.大于\n2.5m\n2.高度超过\n3.5m时（ ）\nA.系带\nB.不系"
    )
    assert items(bank) == [
        ("间距是（ ）", ("1m", "大于\n2.5m"), ""),
        ("高度超过\n3.5m时（ ）", ("系带", "不系"), ""),
    ]


@pytest.mark.parametrize(
    "text",
    [
        "1.电流为（ ）A\nA.1 B.2 C.3\n2.干路电流为（ ）A\nA.4 B.5 C.6",
        "1. Type of &n?\nA. int *\nB. int\n2. Size of char?\nA. 1\nB. 2\n3. Type of s?\nA. char\nB. char *\n4. Why?\nA. x\nB. y",
    ],
)
def test_a_unit_or_a_pointer_is_no_key(tmp_path, text):
    assert {question.answer for question in saved(tmp_path / "a.txt", text).questions} == {""}


@pytest.mark.parametrize(
    "shown",
    [
        "{n}. Pick {n}? {key}\nA. x\nB. y\n",
        "{n}. Pick {n}?\nA. x{A}\nB. y{B}\n",
        "Pick {n}?\nA. x{A}\nB. y{B}\n\n",
    ],
)
def test_a_letter_after_most_stems_or_a_star_after_an_option_is_the_key(tmp_path, shown):
    typed = (shown.format(n=n, key=key, **{"A": "", "B": "", key: " *"}) for n, key in enumerate("ABA", 1))
    bank = saved(tmp_path / "a.txt", "".join(typed))
    assert items(bank) == [(f"Pick {n}?", ("x", "y"), key) for n, key in enumerate("ABA", 1)]
    assert items(again(bank, 0)) == items(bank)[1:]


@pytest.mark.parametrize("numbers", [("1.1", "1.2", "2.1"), ("3-9", "3-10", "4-1")])
def test_a_number_may_begin_with_its_chapter(tmp_path, numbers):
    bank = saved(tmp_path / "a.txt", "".join(f"{n} Which?\nA. x\nB. y\nAnswer: B\n" for n in numbers))
    assert [(q.number, q.stem, q.doubts) for q in bank.questions] == [(n, "Which?", ()) for n in numbers]
    assert [q.number for q in again(bank, 1).questions] == [numbers[0], numbers[2]]


@pytest.mark.parametrize("label", ["{n}.{part} ", "问题{part}："])
def test_the_numbered_parts_of_a_case_stay_with_it(tmp_path, label):
    parts = [
        [f"{label.format(n=n, part=part)}Why is step {part} wrong?" for part in (1, 2, 3)] for n in (1, 2)
    ]
    text = "\n".join(["1. A crane fell.", *parts[0], "2. A wall fell.", *parts[1]])
    assert [q.stem.count("\n") for q in saved(tmp_path / "a.txt", text).questions] == [3, 3]


def test_keys_at_the_end_need_no_numbers_if_there_is_one_for_each_question(tmp_path):
    text = "".join(f"{n}. Pick {n}?\nA. x\nB. y\n" for n in (1, 2, 3)) + "\nAnswer Key:\nB\nA\nB\n"
    bank = saved(tmp_path / "a.txt", text)
    assert [q.answer for q in bank.questions] == ["B", "A", "B"]
    assert [q.answer for q in again(bank, 0).questions] == ["A", "B"]


def word_table(*rows):
    cell = lambda text: f"<w:tc>{text if text[:1] == '<' else paragraph(text)}</w:tc>"  # noqa: E731
    return "<w:tbl>" + "".join(f"<w:tr>{''.join(map(cell, row))}</w:tr>" for row in rows) + "</w:tbl>"


def test_a_word_table_with_a_header_has_a_question_to_a_row(tmp_path):
    rows = [(str(n), stem, *options, key) for n, (stem, options, key) in enumerate(TWO, 1)]
    body = paragraph("Term 1") + word_table(("序号", "题目", "A", "B", "C", "答案"), *rows) + paragraph("")
    bank = saved(tmp_path / "a.docx", docx(body))
    assert (items(bank), bank.problems, bank.questions[1].number) == (TWO, [], "2")
    assert items(again(bank, 0)) == TWO[1:]


def test_a_word_table_keeps_its_underlining_and_its_doubts(tmp_path):
    stems = [f"<w:p>{run('Parse ')}{run('fast', setting)}</w:p>" for setting in ("<w:u/>", "<w:strike/>")]
    table = word_table(("Question", "Answer"), *((stem, "adverb") for stem in stems))
    read = saved(tmp_path / "a.docx", docx(table + paragraph(""))).questions
    assert [(q.stem, bool(q.doubts)) for q in read] == [("Parse <u>fast</u>", False), ("Parse fast", True)]


def test_a_word_table_inside_a_question_stays_in_it(tmp_path):
    body = "".join(
        paragraph(f"{n}. Fill in the table.") + word_table(("Question", "Key"), (word, ""))
        for n, word in enumerate(("Why?", "Who?"), 1)
    )
    read = saved(tmp_path / "a.docx", docx(body + paragraph(""))).questions
    assert [q.stem.split()[-1] for q in read] == ["Why?", "Who?"]


def test_a_topic_in_a_stem_is_part_of_the_question(tmp_path):
    text = "1. Write an essay.\nTopic: Rain\nAnswer: Any\nDiff: 1\n2. Write an essay.\nTopic: Snow\nAnswer: Any\nDiff: 2"
    assert items(saved(tmp_path / "a.txt", text)) == [
        (f"Write an essay.\nTopic: {topic}", (), "Any") for topic in ("Rain", "Snow")
    ]


def test_a_question_under_a_students_answer_is_never_lost_in_silence(tmp_path):
    text = "1.冰比水轻。\n正确答案：√ 我的答案：√\n2 铁比水轻。\n我的答案：×\n3.风是气流。\n正确答案：√"
    assert [problem.place[-6:] for problem in saved(tmp_path / "a.txt", text).problems] == ["line 3"]


def test_an_option_in_markdown_may_be_a_block_of_code(tmp_path):
    bank = saved(tmp_path / "a.md", "## Which runs?\n- [ ] None\n- [x]\n\n```\npass\n```\n")
    assert items(bank) == [("Which runs?", ("None", "```\npass\n```"), "B")]


def test_roman_numerals_label_options_where_no_question_has_letters(tmp_path):
    text = "1. Pick the bird.\ni. Owl\nii. Bat\niii. Eel\n2. Which is true?\nI. Ice sinks.\nII. Ice floats.\nIII. Ice burns."
    assert [q.options[1] for q in saved(tmp_path / "a.txt", text).questions] == ["Bat", "Ice floats."]


def test_a_running_title_may_end_in_its_page_number(tmp_path):
    text = (
        "1.水是（ ）\nA.固体\n安全题库 2\nB.液体\n答案：B\n安全题库 3\n2.铁是（ ）\nA.金属\nB.气体\n答案：A"
    )
    assert [q.options for q in saved(tmp_path / "a.txt", text).questions] == [
        ("固体", "液体"),
        ("金属", "气体"),
    ]


@pytest.mark.parametrize("titles", [("A", "B"), ("(C)", "(D)"), ("Text 1", "Text 2"), ("", "")])
def test_a_passage_needs_no_instruction(tmp_path, titles):
    passages = ["The ferry leaves the quay at dawn. " * 5, "Bees visit the orchard every spring. " * 5]
    text = "".join(
        f"{title}\n{passage}\n{n}. What is the text about?\nA. Travel B. Nature\n"
        for n, (title, passage) in enumerate(zip(titles, passages, strict=True), 1)
    )
    bank = saved(tmp_path / "a.txt", text)
    assert [(q.stem, q.passage_lines) for q in bank.questions] == [
        (f"{passage.strip()}\nWhat is the text about?", 1) for passage in passages
    ]
    assert all(passage in cleaned(bank, 1).read_text("utf-8") for passage in passages)


def test_code_in_markdown_is_part_of_its_question_or_option(tmp_path):
    code = "```python\n# count\n2. * x\n\n    key: 1\n```"
    text = f"#### Q1. What prints?\n\n{code}\n\n- [x] One\n- [ ] Two\n\n{code}\n\n#### Q2. Why?\n- [x] So\n- [ ] No\n"
    bank = saved(tmp_path / "a.md", text)
    assert items(bank) == [
        (f"What prints?\n{code}", ("One", f"Two\n{code}"), "A"),
        ("Why?", ("So", "No"), "A"),
    ]
    assert cleaned(bank, 0).read_text("utf-8") == text[text.index("#### Q2") :]


def test_what_may_have_been_lost_from_an_option_is_a_doubt(tmp_path):
    text = "1.水是（ ）\nA.固体\tB.液体\tC.气体\tD.\n2.铁是（ ）\nA.金属\nB[picture 0123456789ab] 气体\n3.风是（ ）\nA.气流\nB.水流"
    read = [(q.options, bool(q.doubts)) for q in saved(tmp_path / "a.txt", text).questions]
    assert read == [(("固体", "液体", "气体"), True), (("金属", "气体"), True), (("气流", "水流"), False)]


def test_questions_that_text2qti_draws_from_are_in_doubt(tmp_path):
    text = "GROUP\npick: 2\n\n1. Why?\n*a) So\nb) No\n\n2. Why?\n*a) So\nb) No\n\nEND_GROUP\n\n3. How?\n*a) So\nb) No\n"
    assert [bool(q.doubts) for q in saved(tmp_path / "a.txt", text).questions] == [True, True, False]


def test_a_heading_gives_the_category_and_the_type_but_no_subject(tmp_path):
    bank = saved(
        tmp_path / "a.txt", "二、多选题（每题2分）\n7.哪些是金属（A）\nA.铁 B.水\n三、简答题\n1.什么是水？"
    )
    assert [(q.number, q.category, q.kind, q.subject) for q in bank.questions] == [
        ("7", "二、多选题（每题2分）", "multiple", ""),
        ("1", "三、简答题", "open", ""),
    ]
