"""Where typed questions end, and what keeps one from being removed. Every document is synthetic."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from test_bank_support import cleaned, docx, items, paragraph, saved

from comarker.formats.banks import QuestionColumns, read_bank

WATER, IRON, AIR = (
    "水是（ ）。\nA.固体 B.液体\n",
    "铁是（ ）。\nA.金属 B.气体\n",
    "风是（ ）。\nA.气流 B.水流\n",
)
THREE = [
    ("水是（ ）。", ("固体", "液体"), "B"),
    ("铁是（ ）。", ("金属", "气体"), "A"),
    ("风是（ ）。", ("气流", "水流"), "A"),
]
PAPER = f"1.{WATER}2.{IRON}3.{AIR}"


@pytest.fixture(params=["a.txt", "a.docx"])
def typed(request, tmp_path):
    def read(text):
        content = text if request.param == "a.txt" else docx("".join(map(paragraph, text.split("\n"))))
        return saved(tmp_path / request.param, content)

    return read


def doubted(bank):
    return [n for n, question in enumerate(bank.questions, 1) if question.doubts]


def again(bank, *removed):
    return read_bank(cleaned(bank, *removed), QuestionColumns())


@settings(max_examples=120, derandomize=True)
@given(
    counts=st.lists(st.integers(0, 5), min_size=2, max_size=5),
    signs=st.tuples(st.sampled_from([". ", "、", "．"]), st.sampled_from([". ", "、", "）"])),
    opening=st.sampled_from(["【分析】", "【解析】\n", "解析：", "Explanation: "]),
    ending=st.sampled_from(
        ["", "【详解】故选它。\n", "【详解】\nA、不对。\nB、对。\n", "【点睛】1、记住\n2、会用\n"]
    ),
    gap=st.sampled_from(["\n", "\n\n"]),
    gone=st.integers(0, 1),
)
def test_numbered_points_stay_in_their_explanation(
    tmp_path_factory, counts, signs, opening, ending, gap, gone
):
    points = [
        "".join(f"{k}{signs[1]}要点{'甲乙丙丁戊'[k - 1]}{gap}" for k in range(1, n + 1)) or "略\n"
        for n in counts
    ]
    text = "".join(
        f"{n}{signs[0]}第{n}种{WATER}答案：B\n{opening}{listed}{ending}" for n, listed in enumerate(points, 1)
    )
    bank = saved(tmp_path_factory.mktemp("bank") / "a.txt", text)
    assert items(bank) == [(f"第{n}种水是（ ）。", ("固体", "液体"), "B") for n in range(1, len(counts) + 1)]
    assert [question.explanation.count("要点") for question in bank.questions] == counts
    assert len(again(bank, gone).questions) == len(counts) - 1


@pytest.mark.parametrize(
    "text",
    [
        PAPER + "参考答案\n1.B\n2.A\n3.A\n\n答案解析\n1.甲说。\n2.乙说。\n3.丙说。",
        PAPER + "参考答案\n1-3 BAA\n试题详解\n1、甲说。\n2、乙说。\n3、丙说。",
        PAPER + "Answer key\n1.B 2.A 3.A\nExplanations\n1. 甲说。\n2. 乙说。\n3. 丙说。",
        PAPER + "答案：\n1.B\n2.A\n3.A\n解析：\n1.甲说。\n2.乙说。\n3.丙说。",
        PAPER + "第二部分 答案\n1.B 2.A 3.A\n第三部分 解析\n1.甲说。\n2.乙说。\n3.丙说。",
        PAPER + "解析\n1.甲说。\n2.乙说。\n3.丙说。\n参考答案\n1.B 2.A 3.A",
        f"1.{WATER}答案：B\n2.{IRON}答案：A\n3.{AIR}答案：A\n答案解析\n1.甲说。\n2.乙说。\n3.丙说。",
        PAPER
        + "参考答案\n1.B\n【解析】\n1、甲说。\n2、再说。\n3、又说。\n2.A\n【解析】1、乙说。\n2、再说。\n3.A\n解析：\n1、丙说。\n2、再说。",
    ],
)
def test_explanations_after_the_questions_go_with_them(typed, text):
    bank = typed(text)
    assert (items(bank), bank.problems, doubted(bank)) == (THREE, [], [])
    assert all(word in question.explanation for word, question in zip("甲乙丙", bank.questions, strict=True))
    assert [q.explanation for q in again(bank, 1).questions] == [q.explanation for q in bank.questions[::2]]


@pytest.mark.parametrize(
    "parts",
    [
        "（1）选一个。\nA．甲\nB．乙\n（2）{}",
        "(1) Pick one.\nA. x  B. y\n\n(2) {}\nA. p  B. q\nAnswer: (1) A\n(2) B",
        "①选一个。\nA．甲\nB．乙\n答案：A\n②{}\n答案：略",
        "(i) Pick one.\nA. x\nB. y\n(ii) Explain.\n(iii) {}",
    ],
)
def test_a_later_part_belongs_to_its_question(typed, parts):
    tails = ["为什么？", "画出图。"]
    bank = typed("".join(f"{n}．做实验。\n{parts.format(tail)}\n" for n, tail in enumerate(tails, 1)))
    assert [tail in question.stem for tail, question in zip(tails, bank.questions, strict=True)] == [True] * 2
    assert not bank.problems and items(again(bank, 1)) == items(bank)[:1]


@pytest.mark.parametrize(
    "text",
    [
        f"1.水是（B）。\nA.固体 B.液体 2.{IRON}答案：A\n3.{AIR}答案：A",
        f"1.{WATER}答案：B 2.{IRON}答案：A\n3.{AIR}答案：A",
        f"1.水是（B）。A.固体 B.液体2.铁是（A）。A.金属 B.气体\n3.{AIR}答案：A",
    ],
)
def test_a_question_may_start_in_the_middle_of_a_line(typed, text):
    bank = typed(text)
    assert (items(bank), doubted(bank)) == (THREE, [1, 2])
    assert items(again(bank, 0)) == THREE[1:] and items(again(bank, 1)) == THREE[::2]


def test_a_number_inside_a_line_stays_there_if_it_starts_a_later_one(typed):
    bank = typed(f"1.Which step is last?\nA. Step 1\nB. Not step 2. That is first\n2.{IRON}")
    assert (bank.questions[0].options[1], doubted(bank)) == ("Not step 2. That is first", [])


@pytest.mark.parametrize(
    ("text", "in_doubt"),
    [
        (f"题库\n1.{WATER}5.{IRON}9.{AIR}", []),
        (PAPER + PAPER, []),
        ("1. Define mass.\n2. Define work.\n\nFor markers\n1. One mark.\n2. One mark.", [2, 3, 4]),
        ("1. Define mass.\n2. Define work.\n1. Define mass.\n2. Define heat.", []),
        (f"1.{WATER}二、简答题\n1.什么是水？\n2.什么是铁？", []),
        (f"1.{WATER}见下页\n2.{IRON}3.{AIR}", [1, 2]),
        (PAPER + "\n1.见教材。\n2.见教材。\n3.见教材。", [3, 4, 5, 6]),
        ("1. Define mass.\n2. Answer both.\n1) Why?\n2) How?\n3. Define heat.", [2, 3, 4, 5]),
        (f"1.{WATER}答案：B\n解析：常温 2.什么是铁\n3.{AIR}", [1]),
        (f"1.{WATER}答案：B\n{IRON}答案：A\n3.{AIR}4.{AIR}", [1, 2]),
        ("The fox ran over the hill. " * 5 + "\n1. What is the main idea?\n2. Give it a title.", [1, 2]),
        (
            "1.解释加点的字：不亦说乎\n2.What does the word in bold mean?\n3.划线支票是什么？\n4.a\ufffdb?",
            [1, 2, 4],
        ),
    ],
)
def test_only_an_unclear_end_or_lost_text_is_doubted(typed, text, in_doubt):
    assert doubted(typed(text)) == in_doubt
