"""Heading blocks, reference lists and second letters. Every text here is synthetic."""

import pytest
from hypothesis import given
from hypothesis import strategies as st
from other_topics import FREE, ZH_SPACE

from comarker.essays.checks.layout import body, second_letter
from comarker.text.languages import CHINESE, ENGLISH

ENTRIES = [
    "Writer, Una. Beans and Boys: A History of School Allotments. Made-Up Press, 2018.",
    'Writer, Duo. "Mud as a Teacher." Imaginary Quarterly, vol. 3, no. 1, 2020, pp. 5-19.',
]
ZH_ENTRIES = [
    "[1]某甲.校园里的菜地[M].某地:虚构出版社,2019.",
    "［2］某乙．劳动教育漫谈［J］．虚构学刊，2021(3)：12-15．",
]
HEADINGS = [
    "Ann Example\nMs. Sample\nEnglish 101\n2 March 2026",
    "Ann Example\n\nPeriod 3\n\nMarch 2nd, 2026",
    "Name: Ann Example    Class: 7B    Date: 02/03/2026",
    "Ann Example, Class 7B",
    "Student ID: 2026001\nProfessor Sample",
    "姓名：某甲　班级：初二（3）班　学号：12",
    "高一(3)班 某甲",
    "某甲\n2026年3月2日",
]
LISTS = [
    "\n".join(["Works Cited", *ENTRIES]),
    "\n".join(
        ["REFERENCES:", "Writer, U. (2018). Beans and boys: A history of school", "allotments. Made-Up."]
    ),
    "Sources\nhttps://example.org/beans\nMy science textbook",
    "\n".join(ENTRIES),
    "\n".join(["【参考文献】", *ZH_ENTRIES]),
    "参考文献：" + "".join(ZH_ENTRIES),
    "\n".join(ZH_ENTRIES),
]


@given(st.sampled_from(["", *HEADINGS]), st.sampled_from([*FREE, ZH_SPACE]), st.sampled_from(["", *LISTS]))
def test_any_heading_and_any_list_leave_the_essay_whole(heading, essay, references):
    assert body(f"{heading}\n\n{essay}\n\n{references}").strip() == essay


@pytest.mark.parametrize("heading", HEADINGS)
def test_the_title_below_a_heading_stays(heading):
    assert body(f"{heading}\nMy Garden\n{FREE[0]}") == f"My Garden\n{FREE[0]}"


@pytest.mark.parametrize("references", LISTS)
def test_prose_after_the_list_stays(references):
    assert FREE[1] in body(f"{FREE[0]}\n{references}\n{FREE[1]}")


def test_a_line_that_is_the_students_name_is_a_heading():
    assert body(f"Ann Example\n{FREE[0]}", "ann example") == FREE[0]


@pytest.mark.parametrize(
    "text",
    [
        f"My Garden\n{FREE[0]}",
        f"Dear Sir\n{FREE[0]}",
        f"Teacher: Why are you late?\nStudent: The bus broke down.\n{FREE[0]}",
        f"When I was in grade 5 we moved\n{FREE[0]}",
        f"It began on 2 March 2026.\n{FREE[0]}",
        f"{FREE[0]}\nSources\n{FREE[1]}",
        f"{FREE[0]}\nReferences to war fill the poem of 1917.",
        f"{FREE[0]}\nThanks, Tom. See you in 2027.",
        f"我爱我们的三班\n{ZH_SPACE}",
        f"{ZH_SPACE}\n参考资料是我们2020年买的。",
    ],
)
def test_the_students_own_writing_stays(text):
    assert body(text) == text


@pytest.mark.parametrize(
    ("language", "first", "second"),
    [
        (ENGLISH, "Dear Sam,\nCome in July.\nBest wishes,\nAnn\n", "Dear Sir, I want my money back."),
        (ENGLISH, "Hi Sam! Come in July. Yours sincerely, Ann B. Example. ", "Hello Kim, how are you?"),
        (CHINESE, "亲爱的小明：\n七月来吧。\n此致\n敬礼！\n小红\n", "尊敬的校长:我有一个建议。"),
    ],
)
def test_a_greeting_after_a_close_starts_a_second_letter(language, first, second):
    text = language.prepare(first + second)
    assert text[second_letter(text) :] == second
    assert second_letter(language.prepare(first)) is None


@pytest.mark.parametrize(
    "text",
    [
        "I sincerely hope so, Dear Sam.",
        "Love is all. Hello is the first word that we learn.",
        "我向老师敬礼。亲爱的同学们,再见。",
    ],
)
def test_the_same_words_in_a_sentence_start_none(text):
    assert second_letter(text) is None
