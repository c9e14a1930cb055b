from itertools import pairwise

import pytest
from conftest import default_encoder
from hypothesis import given
from hypothesis import strategies as st

import comarker
from comarker import Essay
from comarker.essays.feedback.proofreading import forms, proofread
from comarker.essays.feedback.proofreading.lexicon import is_offensive
from comarker.runtime.executor import Executor
from comarker.text.encoder import Encoder
from comarker.text.languages import CHINESE, ENGLISH
from comarker.text.pieces import pieces

GOOD = "The library opens at nine, and many students study there before their first lesson. "


@pytest.fixture(scope="module")
def encoder():
    default_encoder(ENGLISH.essay_encoder)
    return Encoder(ENGLISH.essay_encoder, Executor())


def marks(text, encoder=None, language=ENGLISH, classmates=(), **options):
    proof = proofread([text, *classmates], language, encoder, **options)[0]
    return [(text[m.start : m.end], m.suggestion, m.kind) for m in proof.mistakes]


@pytest.mark.parametrize(
    ("text", "mark"),
    [
        ("We beleive in hard work.", ("beleive", "believe", "spelling")),
        ("Becuase it rained, we stayed in.", ("Becuase", "Because", "spelling")),
        ("I stayed at home becuz it rained.", ("becuz", "because", "spelling")),
        ("I read a book, wich was long.", ("wich", "which", "spelling")),
        ("I like to play wich my friends.", ("wich", "with", "spelling")),
        ("We do not have enuf time.", ("enuf", "enough", "spelling")),
        ("We stay at hom all day.", ("hom", "home", "spelling")),
        ("We saw a zxqvbrt there.", ("zxqvbrt", None, "spelling")),
        ("WE BELEIVE IN HARD WORK.", ("BELEIVE", "BELIEVE", "spelling")),
        ("We read alot at home.", ("alot", "a lot", "spacing")),
        ("They dont read at home.", ("dont", "don't", "punctuation")),
        ("They don t read at home.", ("don t", "don't", "punctuation")),
        ("He was not awared of the danger.", ("awared", None, "spelling")),
        ("We speak english at home.", ("english", "English", "capital")),
        ("Yesterday i walked home.", ("i", "I", "capital")),
        ("We went home. then we slept.", ("then", "Then", "capital")),
        ("We went home. becuase of that, we slept.", ("becuase", "Because", "spelling")),
        ("We bought apples,pears and plums.", (",", ", ", "spacing")),
        ("We went home.Then we slept.", (".", ". ", "spacing")),
        ("She ate a apple.", ("a", "an", "article")),
        ("She teached us to swim.", ("teached", "taught", "verb_form")),
        ("She has writed a book.", ("writed", "written", "verb_form")),
        ("We have many homeworks.", ("homeworks", "homework", "number")),
        ("They hurt them selves.", ("them selves", "themselves", "spacing")),
        ("They is late.", ("is", "are", "agreement")),
    ],
)
def test_with_no_encoder_a_mistake_is_marked_and_its_cure_is_right(text, mark):
    assert marks(text) == [mark]


@pytest.mark.parametrize("typo", ["biitch", "retardded", "stuppid"])
def test_no_offensive_word_is_suggested(typo):
    assert marks(f"That was a {typo} idea.") == [(typo, None, "spelling")]


def test_ordinary_words_that_hold_an_offensive_one_are_not_offensive():
    assert not any(
        map(is_offensive, ["class", "assess", "spices", "grape", "title", "cocktail", "Japan", "button"])
    )


def test_the_task_s_terms_are_right_and_mend_misspellings_of_them():
    text, given = (
        "The zeppelin was tied to the moorling mast at Lakehurst by lakehurst men.",
        ["A moorling mast."],
    )
    assert "moorling" in [written for written, _, _ in marks(text)]
    assert "moorling" not in [written for written, _, _ in marks(text, given=given)]
    assert marks("We saw the thylakiod there.", given=["What does a thylakoid do?"]) == [
        ("thylakiod", "thylakoid", "spelling")
    ]


def test_a_term_that_the_class_uses_is_meant_but_a_common_misspelling_is_not():
    classmates = [f"We saw {n} skibbles becuase we looked." for n in range(4)]
    text = "I like blorvits becuase they hum."
    assert [written for written, _, _ in marks(text)] == ["blorvits", "becuase"]
    found = marks(text, classmates=[each.replace("skibbles", "blorvits") for each in classmates])
    assert found == [("becuase", "because", "spelling")]


def test_the_task_s_own_phrases_are_not_corrected(encoder):
    text = "I think there are many reason to learn a language."
    assert marks(text, encoder) and not marks(
        text, encoder, given=["There are many reason to learn. Discuss."]
    )


def test_a_heading_and_a_reference_list_are_left_alone(encoder):
    text = f"Name: jon smth\nClass 7b\n{GOOD}We beleive it.\nWorks Cited\nSmith, J. (2019). teh histroy of tea. Leeds Press."
    assert marks(text, encoder) == [("beleive", "believe", "spelling")]


def test_a_title_does_not_run_on_into_the_essay(encoder):
    assert marks(f"Our Library\n\n{GOOD}\nDear Sam,\nThank you for your letter.\nYours\nAnna", encoder) == []


def test_spans_that_were_hard_to_read_are_left_alone(encoder):
    text = "We beleive in hard wrok."
    assert marks(text, encoder, unread=[[(19, 23)]]) == [("beleive", "believe", "spelling")]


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
        "It is good for your self esteem.",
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
        ("My parents is very kind to me.", ("is", "are", "agreement")),
        ("Homework should be check by a teacher.", ("check", "checked", "verb_form")),
        ("I think that is important to study hard because is good for you.", ("is", "it is", "missing")),
        ("Students should do there homework at home.", ("there", "their", "spelling")),
    ],
)
def test_the_tagger_finds_what_rules_cannot(text, mark, encoder):
    assert set(marks(text, encoder)) == {mark}


def test_a_wrong_preposition_is_named_and_no_other_is_guessed(encoder):
    found = marks("I am agree with you because I am interested on music.", encoder)
    assert {("on", None, "preposition"), ("on", "in", "preposition")} & set(found)


@pytest.mark.parametrize(
    ("text", "cure"),
    [
        ("I have choose this topic because I like it.", "chosen"),
        ("I do not know what I going to do next year.", "am going"),
    ],
)
def test_a_cure_fits_the_word_before_it(encoder, text, cure):
    assert [suggestion for _, suggestion, _ in marks(text, encoder)] == [cure]


def test_a_faulty_phrase_with_no_known_cure_gets_one_mark(encoder):
    text = (
        "I have the idea for think in some because is more for do the thing of the life in all the peoples."
    )
    bare = [m for m in proofread([text], ENGLISH, encoder)[0].mistakes if m.suggestion is None]
    assert any(" " in text[m.start : m.end] for m in bare)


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
        (forms.participle, "wrote", "written"),
        (forms.past, "goes", "went"),
        (forms.ing_form, "make", "making"),
        (forms.adverb, "easy", "easily"),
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
        ("他说：“我们走吧。", [("“", None)]),
        ("我读了红楼梦》。", [("》", None)]),
        ("他说：“真的吗？！我读过《论语》……”圆周率约是3.14，英文是Hello, world。", []),
        ("他说：“第一段。\n“第二段。”\n一.开头\n1）要点（见上文)", []),
    ],
)
def test_chinese_punctuation(text, expected):
    assert marks(text, language=CHINESE) == [(*mark, "punctuation") for mark in expected]
    assert not any(mistake.message.isascii() for mistake in proofread([text], CHINESE, None)[0].mistakes)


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
    assert_well_placed(text, proofread([text], ENGLISH, encoder)[0].mistakes)
    assert {("reason", "reasons", "number"), ("beleive", "believe", "spelling")} <= set(marks(text, encoder))


@given(awkward, st.sampled_from([ENGLISH, CHINESE]))
def test_any_text_can_be_proofread(encoder, text, language):
    assert_well_placed(text, proofread([text], language, encoder)[0].mistakes)


@given(awkward)
def test_every_piece_of_any_text_gets_a_vector(encoder, text):
    text = ENGLISH.prepare(text.encode(errors="replace").decode())
    assert encoder.read(text)[1].shape == (len(pieces(text)), 2 * encoder.card.width)


def test_feedback_makes_no_second_pass_through_the_encoder(encoder, texts, monkeypatch):
    essays = [Essay(id_, f"Name: Sam Lee\n{text}") for id_, text in list(texts.items())[:3]]
    comarker.score(essays, scale="0-15")
    monkeypatch.setattr(Encoder, "read", None)
    assert any(proof.mistakes for proof in proofread([essay.text for essay in essays], ENGLISH, encoder))


def test_a_word_that_is_doubted_too_little_to_mark_is_still_reported(encoder):
    text = "There are many reason to learn. Some people like study in the home more that school."
    (proof,), (by_rules,) = proofread([text], ENGLISH, encoder), proofread([text], ENGLISH, None)
    assert len(proof.doubts) > len(proof.mistakes) > 0 and by_rules.doubts is None
    assert "reason" in [text[start:end] for start, end, chance in proof.doubts if chance > 0.5]
