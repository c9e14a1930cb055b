"""What cleaning removes unasked. The questions are synthetic."""

import re
from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from test_questions import PLANETS, RED, question

import comarker
from comarker import Question


def removed(*questions, **options):
    return comarker.dedupe(questions, fast=True, **options).removed


@pytest.mark.parametrize(
    ("a", "b"),
    [
        (RED, "Which planet is called the red planet? | Saturn | Jupiter | Venus | Mars = D"),
        (RED, f"12. (2 points) which planet is called the red planet | {PLANETS}"),
        (RED, f"<p>Which planet is called the <b>red</b>&nbsp;planet?</p> | {PLANETS} = B"),
        (RED, f"Which planet is called the red planet? (2019 final exam) | {PLANETS} = Mars"),
        (r"Simplify $x^{2} \times 6$. = 6x^2", "Simplify x²×6. = 6x²"),
        ("Simplify x<sup>2</sup> + 1. ", "Simplify x² + 1."),
        ("【2020·北京卷】长江流入哪个海？ | 东海 | 南海 | 黄海 = A", "3、長江流入哪個海（  ） | 南海 | 東海 | 黃海 = B"),
        ("黄河的长度约是多少？", "⻩河的⻓度约是多少?"),
        ("水由____和____组成。", "水由 （ ） 和 (　) 组成"),
        ("Which are pets? | cats | dogs | All of the above = C", "Which are pets? | dogs | cats | All of the above = C"),
    ],
)  # fmt: skip
def test_a_copy_that_differs_only_in_presentation_goes(a, b):
    assert len(removed(question("a", a), question("b", b))) == 1


@pytest.mark.parametrize(
    ("a", "b"),
    [
        (RED, "Which planet is called the red planet? | Mars | Neptune | Mercury = A"),
        (RED, f"Which plnaet is called the red planet? | {PLANETS} = B"),
        (RED, f"Which of the following is called the red planet? | {PLANETS} = B"),
        ("How many carbon atoms has butane? = 4", "How many carbon atoms has butene? = 4"),
        ("Put into German: You are ready.", "Put into German: You are ready?"),
        ("Explain the sentence: Let us eat, Tom.", "Explain the sentence: Let us eat Tom."),
        ("Define the word Polish.", "Define the word polish."),
        ("Which word is stressed? I <i>never</i> said so.", "Which word is stressed? I never <i>said</i> so."),
        ("Parse the word: They <u>can</u> can fish.", "Parse the word: They can <u>can</u> fish."),
        ("What does <p></p> make on a page?", "What does <div></div> make on a page?"),
        ("What is len('a  b')?", "What is len('a b')?"),
        ("What is printed?\nif x:\n    a()\n    b()", "What is printed?\nif x:\n    a()\nb()"),
        ("Fill the gap: 2,      8, 16", "Fill the gap: 2, 8,      16"),
        ("What is the type of f()", "What is the type of f"),
        ("Name the cell $A$1 refers to.", "Name the cell A1 refers to."),
        ("1914. What began in this year?", "1939. What began in this year?"),
        ("求这个角的大小。(精确到1分)", "求这个角的大小。(精确到5分)"),
        ("简述其特点。（模拟信号）", "简述其特点。（模拟电路）"),
        ("3、x、9成等差数列，求x。", "5、x、9成等差数列，求x。"),
        ("用“發”组词。", "用“髮”组词。"),
        ("國有几画？写出这个字的笔顺。", "国有几画？写出这个字的笔顺。"),
        (r"求 $a \cdot b$ 的值。", r"求 $a \times b$ 的值。"),
        ("Which are metals? | iron | tin | salt | A and B", "Which are metals? | iron | salt | tin | A and B"),
    ],
)  # fmt: skip
def test_any_other_difference_is_left_to_the_editor(a, b):
    assert removed(question("a", a), question("b", b)) == {}


@pytest.mark.parametrize(
    ("first", "second", "gone", "reason"),
    [
        ({"subject": "macbeth"}, {"subject": "hamlet"}, {}, "subject macbeth → hamlet"),
        ({}, {"subject": "hamlet"}, {"a": "b"}, "the same"),
        ({"explanation": "Rust."}, {"explanation": "Heat."}, {}, "explanations differ"),
        ({"doubts": ("it holds a field",)}, {}, {}, "a: it holds a field"),
        ({}, {"doubts": ("it holds a field",)}, {}, "b: it holds a field"),
        ({"hidden": True}, {}, {"a": "b"}, "a is hidden"),
        ({"hidden": True, "explanation": "Rust."}, {}, {}, "a is hidden"),
    ],
)
def test_what_stands_beside_the_text_counts_too(first, second, gone, reason):
    bank = [replace(question("a", RED), **first), replace(question("b", RED), **second)]
    found = comarker.dedupe(bank, fast=True)
    assert found.removed == gone and reason in found.pairs[0].reason


def test_a_new_question_is_not_removed_for_a_hidden_old_one():
    assert removed(question("new", RED), against=[replace(question("old", RED), hidden=True)]) == {}


def test_each_subject_keeps_one_of_its_copies():
    bank = [replace(question(str(n), RED), subject=subject) for n, subject in enumerate("xyy")]
    found = comarker.dedupe(bank, fast=True)
    assert found.removed == {"2": "1"} and [pair.removed for pair in found.pairs].count("2") == 1


BASES = [
    Question(
        "a",
        "Which gas forms when 2.5 g of propane burns in ___ air?",
        ("Carbon dioxide", "Argon", "Neon"),
        "A",
    ),
    Question("a", "If y' is 3 and x² is -4, what is the <u>slope</u> at (1, 2)?", ("3", "-4", "1.5"), "A"),
    Question("a", "小明买了12支笔，每支2.5元，共用____元，是多少角？", ("三百角", "三十角", "三角"), "A"),
]


def in_stem(change):
    return lambda q: replace(q, stem=change(q.stem))


def reversed_options(q):
    return replace(q, options=q.options[::-1], answer=q.answer and "CBA"["ABC".index(q.answer)])


PRESENTATION = [
    in_stem(lambda stem: stem.replace(" ", "  ")),
    in_stem(lambda stem: re.sub("_+", "_______", stem)),
    in_stem(lambda stem: stem.replace("？", "?").replace("，", ", ").replace("²", "<sup>2</sup>")),
    in_stem(lambda stem: f"(3 marks) {stem}"),
    in_stem(lambda stem: f"17. {stem}"),
    in_stem(lambda stem: f"<p>{stem}</p>"),
    reversed_options,
    lambda q: replace(q, answer=""),
]
presented = st.sets(st.sampled_from(range(len(PRESENTATION))))


def shown(q, changes):
    for number in sorted(changes):
        q = PRESENTATION[number](q)
    return replace(q, id="b")


@given(st.sampled_from(BASES), presented)
def test_changes_of_presentation_lead_to_removal(base, changes):
    assert removed(base, shown(base, changes)) == {"b": "a"}


@settings(max_examples=150)
@given(st.sampled_from(BASES), presented, st.data())
def test_a_change_of_substance_never_does(base, changes, data):
    """One character is put in or taken out, anywhere between the stem's first word and its last sign."""
    place = data.draw(st.integers(3, len(base.stem) - 2))
    put = data.draw(st.sampled_from(["", *"0'!-·.,s不²", " ___ "]))
    here, before = base.stem[place], base.stem[place - 1]
    if (not put and here in " _") or ("_" in put and "_" in here + before):
        put = "0"
    changed = replace(base, stem=base.stem[:place] + put + base.stem[place + (not put) :])
    assert removed(base, shown(changed, changes)) == {}
