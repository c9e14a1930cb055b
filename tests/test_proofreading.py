from itertools import pairwise

import pytest
from conftest import default_encoder
from hypothesis import given
from hypothesis import strategies as st

from comarker.essays.feedback.proofreading import forms, proofread, proofreader
from comarker.runtime.executor import Executor
from comarker.runtime.progress import watched_by
from comarker.runtime.storage import cache_folder
from comarker.text.encoder import Encoder
from comarker.text.languages import CHINESE, ENGLISH

GOOD = "The library opens at nine, and many students study there before their first lesson. "


@pytest.fixture(scope="module")
def encoder():
    default_encoder(ENGLISH.essay_encoder)
    return Encoder(ENGLISH.essay_encoder, Executor())


def marks(text, encoder=None, language=ENGLISH):
    return [
        (text[m.start : m.end], m.suggestion, m.kind)
        for m in proofread([text], language, encoder, Executor())[0]
    ]


@pytest.mark.parametrize(
    ("text", "mark"),
    [
        ("We beleive in hard work.", ("beleive", "believe", "spelling")),
        ("Becuase it rained, we stayed in.", ("Becuase", "Because", "spelling")),
        ("We read alot at home.", ("alot", "a lot", "spelling")),
        ("They dont read at home.", ("dont", "don't", "punctuation")),
        ("We speak english at home.", ("english", "English", "punctuation")),
        ("Yesterday i walked home.", ("i", "I", "punctuation")),
        ("We bought apples,pears and plums.", (",", ", ", "punctuation")),
        ("We went home.Then we slept.", (".", ". ", "punctuation")),
        ("She ate a apple.", ("a", "an", "article")),
        ("She teached us to swim.", ("teached", "taught", "grammar")),
        ("He gave me some advices.", ("advices", "advice", "number")),
    ],
)
def test_rules_mark_a_mistake_and_suggest_its_cure(text, mark):
    assert marks(text) == [mark]


@pytest.mark.parametrize(
    "text",
    [
        "My favourite colour is grey, and I realise that my neighbor's favorite color is gray.",
        "Nayib met Xiaoling and Oluwaseun in Ouagadougou. Xiaoling was late.",
        "My friend @PERSON1 met Generic_Name and STUDENT_NAME in @LOCATION2 last week.",
        "Write to jsmyth@exmple.org or read www.exmple.org/skool for more.",
        "“Are you coming with us today?” she asked, and we didn’t know what to say to her.",
        "We bought pens, paper, etc. and then we walked all the way home in the rain.",
        "Technology\nTechnology is useful, and a line may be\nwrapped in the middle of a sentence.",
        "The caf\u0065\u0301 has a beauti\u00adful garden.",
        "",
    ],
)
def test_right_english_names_and_addresses_are_left_alone(text):
    assert marks(text) == []


@pytest.mark.parametrize(
    ("text", "mark"),
    [
        ("My brother is very good teacher.", ("very", "a very", "article")),
        ("It was one of best days of my life.", ("best", "the best", "article")),
        ("We should all take the care of our health.", ("the", "", "article")),
        ("There are many reason to learn a language.", ("reason", "reasons", "number")),
        ("Every students in the class has a book.", ("students", "student", "number")),
        ("My parents is very kind to me.", ("is", "are", "grammar")),
        ("Homework should be check by a teacher.", ("check", "checked", "grammar")),
    ],
)
def test_the_encoder_finds_what_rules_cannot(text, mark, encoder):
    assert marks(text, encoder) == [mark]


def test_the_encoder_leaves_good_text_alone(encoder):
    assert marks(GOOD + "Water is essential to life, and children need a lot of it.", encoder) == []


def test_a_long_essay_is_read_to_its_end(encoder):
    text = GOOD * 215 + "There are many reason to beleive this."
    assert [written for written, _, _ in marks(text, encoder)] == ["reason", "beleive"]


def test_a_text_without_stops_is_read_to_its_end(encoder):
    text = "We walked and we talked and " * 40 + "there are many reason to do so"
    assert ("reason", "reasons", "number") in marks(text, encoder)


def test_another_encoder_leaves_the_work_to_the_rules(tiny):
    text = "There are many reason to beleive this."
    assert marks(text, Encoder(tiny, Executor())) == marks(text) == [("beleive", "believe", "spelling")]


@pytest.mark.parametrize(
    ("form", "word", "expected"),
    [
        (forms.plural, "family", "families"),
        (forms.plural, "child", "children"),
        (forms.singular, "classes", "class"),
        (forms.singular, "movies", "movie"),
        (forms.singular, "class", None),
        (forms.third_person, "go", "goes"),
        (forms.base_form, "hoping", "hope"),
        (forms.base_form, "stopped", "stop"),
        (forms.participle, "carry", "carried"),
        (forms.indefinite_article, "hour", "an"),
        (forms.indefinite_article, "university", "a"),
        (forms.indefinite_article, "unimportant", "an"),
    ],
)
def test_word_forms(form, word, expected):
    assert form(word) == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("今天下雨,我们没有出门。", [(",", "，")]),
        ("我们回家了。。明天再来。", [("。。", "。")]),
        ("他想了很久。。。还是走了。", [("。。。", "……")]),
        ("他说：“我们走吧。", [("“", "")]),
        ("我读了红楼梦》。", [("》", "")]),
        ("他说：“真的吗？！我读过《论语》……”圆周率约是3.14，英文是Hello, world。", []),
        ("他说：“第一段。\n“第二段。”\n一.开头\n1）要点（见上文)", []),
    ],
)
def test_chinese_gets_punctuation_only(text, expected):
    assert marks(text, language=CHINESE) == [(*mark, "punctuation") for mark in expected]
    assert not any(mistake.message.isascii() for mistake in proofread([text], CHINESE, None, Executor())[0])


_FRAGMENTS = [
    "😀",
    "👩‍👩‍👧",
    "你好",
    "“",
    "’",
    "\n",
    "\r\n",
    "\t",
    "  ",
    "\u200b",
    "\ud83d",
    "é",
    ",",
    "。",
    "the ",
    "İ",
]
awkward = st.lists(st.sampled_from(_FRAGMENTS) | st.text(max_size=3), max_size=12).map("".join)


def assert_well_placed(text, found):
    assert all(0 <= m.start < m.end <= len(text) and len(text[m.start : m.end].split()) <= 4 for m in found)
    assert all(one.end <= other.start for one, other in pairwise(found))


@given(awkward, awkward)
def test_offsets_are_into_the_text_as_it_was_typed(encoder, before, after):
    text = f"{before}\n\nThere are  many reason to beleive\u200b this.\n\n{after}"
    assert_well_placed(text, proofread([text], ENGLISH, encoder, Executor())[0])
    assert {("reason", "reasons", "number"), ("beleive", "believe", "spelling")} <= set(marks(text, encoder))


@given(awkward, st.sampled_from([ENGLISH, CHINESE]))
def test_any_text_can_be_proofread(encoder, text, language):
    assert_well_placed(text, proofread([text], language, encoder, Executor())[0])


def test_a_text_gets_the_same_marks_alone_and_in_a_class(encoder, texts, tmp_path, monkeypatch):
    some = list(texts.values())[:3]
    together = proofread([*some, some[0]], ENGLISH, encoder, Executor())
    monkeypatch.setenv("COMARKER_HOME", str(tmp_path))
    assert together == [proofread([text], ENGLISH, encoder, Executor())[0] for text in [*some, some[0]]]


def test_a_second_run_comes_from_a_cache_that_holds_no_words(tmp_path, monkeypatch):
    monkeypatch.setenv("COMARKER_HOME", str(tmp_path))
    texts, steps = ["We saw an elephannt.", GOOD], []
    with watched_by(lambda *step: steps.append(step)):
        first = proofread(texts, ENGLISH, None, Executor())
    assert first[0][0].suggestion == "elephant"
    assert steps[-1] == ("Proofreading", 2, 2)
    monkeypatch.setattr(proofreader, "rule_mistakes", None)
    assert proofread(texts, ENGLISH, None, Executor()) == first
    stored = b"".join(path.read_bytes() for path in cache_folder().iterdir())
    assert b"eleph" not in stored


def test_the_checker_s_debug_lines_stay_out_of_standard_output(capfd):
    assert marks("We are looking forward to attend college.")
    print("id,score")
    assert capfd.readouterr().out == "id,score\n"


def test_spelling_article_and_number_errors_are_found_without_an_encoder():
    (found,) = proofread(["We beleive that a apple and some advices are usefull."], ENGLISH, None, Executor())
    assert [mistake.kind for mistake in found] == ["spelling", "article", "number", "spelling"]
