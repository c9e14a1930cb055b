import random

import pytest

from comarker.errors import ComarkerError
from comarker.essays.care import WordLimit, count_words
from comarker.text.languages import CHINESE, ENGLISH
from comarker.wording import translated


@pytest.mark.parametrize(
    ("limit", "ways"),
    [
        (
            "120-180",
            "120-180|120 – 180|120 to 180 words|１２０～１８０|120至180字|between 120 and 180|min 120 max 180",
        ),
        ("120+", "120+|120-|>=120|at least 120|min. 120 words|120 or more|不少于120字|一百二十字以上"),
        ("0-1500", "0-1500|-1500|≤1500|up to 1,500 words|max 1500|no more than 1500|1500字以内|不超过一千五"),
        ("80-120", "about 100|~100|100 words or so|100词左右|约100字"),
    ],
)
def test_a_limit_is_read_as_people_type_it(limit, ways):
    assert {way: str(WordLimit.parse(way)) for way in ways.split("|")} == dict.fromkeys(
        ways.split("|"), limit
    )


@pytest.mark.parametrize("typed", ["150", "", "long", "180-120", "0-0", "0+", "1-2-3", "1.5-3", "9" * 5000])
def test_what_is_no_limit_or_could_be_several_is_refused(typed):
    with pytest.raises(ComarkerError, match="not a word limit"):
        WordLimit.parse(typed)


@pytest.mark.parametrize(
    ("prompt", "limit"),
    [
        ("You have 30 minutes. Write at least 120 words but no more than 180 words.", "120-180"),
        ("Write at least 120 words but no more than 180.", "120-180"),
        ("Spend about 20 minutes on this task. Write at least 150 words.", "150+"),
        ("Write your email in 140–190 words.", "140-190"),
        ("Write a 500-word essay on chapters 3-5.", "400-600"),
        ("Do not write more than 1,000 words.", "0-1000"),
        ("Your answer should not exceed 200 words.", "0-200"),
        ("Word limit: 300", "0-300"),
        ("Read the 600-word passage and summarise it in about 60 words.", "48-72"),
        ("Give a title of at most 10 words, and write 200 to 250 words.", "200-250"),
        ("注意：1.词数100左右；2.可以适当增加细节。", "80-120"),
        ("写作词数应为80个左右", "64-96"),
        ("词数：80—100", "80-100"),
        ("自拟标题；不要套作；不少于800字。", "800+"),
        ("字数不得少于六百字，不超过1000字。", "600-1000"),
        ("写一篇400字左右的短文，用上5个词语。", "320-480"),
        ("Describe the years 1914-1918 in at least 3 paragraphs.", None),
        ("Use at least 3 words from the list.", None),
        ("Compare two characters in about 40 minutes.", None),
    ],
)
def test_the_limit_that_a_prompt_states_is_proposed(prompt, limit):
    assert WordLimit.propose(prompt) == (limit and WordLimit.parse(limit))


@pytest.mark.parametrize(
    ("text", "language", "count"),
    [
        ("My well-known aunt doesn’t live in the U.S. – she paid 1,200.50 at 9:30.", ENGLISH, 13),
        ("I like dogs,cats and birds.They sing .", ENGLISH, 8),
        ("我买了2个iPhone，很贵……\n真的。", CHINESE, 14),
    ],
)
def test_words_are_counted_as_a_teacher_counts_them(text, language, count):
    assert count_words(text, language) == count_words(language.prepare(text), language) == count


def test_a_few_words_either_way_are_not_flagged():
    limit = WordLimit(120, 180)
    assert [bool(limit.finding(n, ENGLISH)) for n in (113, 114, 189, 190)] == [True, False, False, True]
    assert limit.finding(90, ENGLISH).reason == "It has 90 words, and the task asks for 120–180 words."
    assert (
        translated(WordLimit(800).finding(500, CHINESE).reason, "zh")
        == "全文 500 字，题目要求不少于 800 字。"
    )


def test_the_text_within_a_limit_is_its_start_and_has_no_more_than_the_limit(texts):
    choose = random.Random(0)
    for text in texts.values():
        most = choose.randrange(1, 250)
        start = WordLimit(0, most).within(text, ENGLISH)
        assert text.startswith(start)
        assert count_words(start, ENGLISH) == min(most, count_words(text, ENGLISH))
        assert WordLimit(most).within(text, ENGLISH) == text
