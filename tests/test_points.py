"""Required points, on synthetic answers to one question about bees."""

import random
from pathlib import Path

import numpy as np
import pytest
from conftest import default_encoder
from hypothesis import given
from hypothesis import strategies as st

import comarker
from comarker import ComarkerError, Essay
from comarker.essays.checks import Screened
from comarker.essays.scoring.points import MAX_POINTS, Coverage, contradiction, parse_points, propose_points
from comarker.essays.scoring.points import coverage as coverage_module
from comarker.essays.scoring.points.opposites import plainly_opposes
from comarker.essays.scoring.points.sentences import place_of, sentences_of
from comarker.runtime.executor import Executor
from comarker.text.encoder_store import INFERENCE_ENCODER
from comarker.text.languages import CHINESE, ENGLISH, MULTILINGUAL_ENCODER
from comarker.wording import translated

POINTS = ["Bees pollinate crops.", "Pesticides poison bees.", "Planting wild flowers gives bees food."]
WAYS = [
    ["They pollinate our crops and fruit trees.", "Farmers need them to pollinate fruit crops.", "Most fruit crops fail unless insects pollinate them."],
    ["Pesticides sprayed on fields poison whole hives.", "A hive can be poisoned by pesticide spray.", "Pesticide spray is a poison that kills the hive."],
    ["We can plant wild flowers for nectar and food.", "Planting flowers in gardens gives them nectar.", "Wild flowers in a garden offer nectar as food."],
]  # fmt: skip
EMPTY = (
    "Bees matter a great deal. People have admired them for centuries. Poets often praise their busy lives."
)
JUMBLED = (
    "Bees matter a great deal. The crops are a problem because of the poison. The hive is about nectar. "
    "Flowers are important for fruit. A pesticide can pollinate. The spray was in the garden."
)


def classmates(count=12):
    choose = random.Random(0).choice
    return {f"s{n}": " ".join(["Bees matter a great deal.", *map(choose, WAYS)]) for n in range(count)}


def covered(texts, points=POINTS, language=ENGLISH, with_encoder=False, references=(), prompt=""):
    essays = [Essay(id_, text, prompt=prompt) for id_, text in texts.items()]
    screened = [Screened(*[language.prepare(essay.text)] * 2) for essay in essays]
    return Coverage(essays, screened, points, references, language, with_encoder, Executor())


def answers(coverage, corrections=None):
    found = coverage.findings(corrections or {})
    return {
        essay.id: [point.answer for point in its] for essay, its in zip(coverage.essays, found, strict=True)
    }


def flagged(coverage, share=0.8, marked=False, corrections=None):
    count = len(coverage.essays)
    found = coverage.missing(corrections or {}, np.full(count, share), np.full(count, marked))
    return {coverage.essays[row].id: finding.reason for row, finding in found.items()}


def test_a_point_is_found_in_spite_of_spelling_and_grammar_and_its_sentence_is_placed():
    text = "Bees matter.\r\n\r\n  The  pestiside it’s poisoning   the hives！ Nothing more."
    coverage = covered(classmates() | {"weak": text})
    first, second, _ = coverage.findings({})[-1]
    assert first.answer != "yes"
    assert second.answer == "yes"
    assert text[slice(*second.span)] == second.sentence == "The  pestiside it’s poisoning   the hives！"


def test_classmates_show_other_words_for_a_point():
    own = {"own": "Bees matter a great deal. A garden is full of nectar."}
    assert covered(own).findings({})[-1][2].sentence != "A garden is full of nectar."
    assert covered(classmates() | own).findings({})[-1][2].sentence == "A garden is full of nectar."


def test_a_kind_of_thing_to_say_is_found_without_its_words():
    texts = {
        "a": "Our club has a show. We meet in the school hall on Friday.",
        "b": "Our club has a show. I like it.",
    }
    found = answers(covered(texts, ["Give the time and place"]))
    assert found["a"] == ["yes"] and found["b"] == ["unsure"]


def test_a_statement_with_where_in_it_does_not_ask_for_a_place():
    texts = {"a": "We meet in the school hall."}
    assert answers(covered(texts, ["Say where it is"]))["a"] == ["yes"]
    assert answers(covered(texts, ["Pupils learn where food comes from"]))["a"] != ["yes"]


def test_a_point_that_is_absent_has_no_sentence():
    found = covered(classmates() | {"off": "Poets often praise the summer."}).findings({})[-1]
    assert {(point.answer, point.sentence, point.span) for point in found} == {("no", "", None)}


def test_chinese_points_are_found_in_chinese_answers():
    texts = {"a": "蜜蜂很重要。它们为农作物传粉，非常辛苦！", "b": "蜜蜂很重要。农药会毒死蜜蜂。"}
    coverage = covered(texts, ["蜜蜂为农作物传粉", "农药会毒死蜜蜂"], CHINESE)
    assert [[answer == "yes" for answer in its] for its in answers(coverage).values()] == [
        [True, False],
        [False, True],
    ]
    assert coverage.findings({})[0][0].sentence == "它们为农作物传粉，非常辛苦！"


def test_words_alone_cannot_tell_of_points_in_another_language():
    coverage = covered(classmates() | {"empty": EMPTY}, ["蜜蜂为农作物传粉"])
    assert {(found.answer, found.sentence) for (found,) in coverage.findings({})} == {("unsure", "")}
    assert not coverage.evidence({}).any() and "another language" in coverage.notices[0]
    essays = [Essay(id_, text) for id_, text in classmates().items()]
    marking = comarker.score(essays, scale="0-5", points=["蜜蜂为农作物传粉"], fast=True)
    assert "points in another language cannot be looked for" in marking.summary


def test_an_encoder_finds_chinese_points_in_english_essays():
    default_encoder(MULTILINGUAL_ENCODER)
    points = ["为农作物传粉", "农药会毒死蜜蜂", "种植野花能提供食物"]
    found = answers(covered(classmates() | {"empty": EMPTY}, points, with_encoder=True))
    assert "yes" not in found.pop("empty")
    assert np.mean([its == ["yes"] * 3 for its in found.values()]) > 0.7


def test_a_correction_holds_and_teaches_the_class():
    twins = {
        "one": "Chemicals sprayed on farms kill them.",
        "two": "Chemicals sprayed on farms often kill them.",
    }
    coverage = covered(classmates() | twins | {"empty": EMPTY})
    assert answers(coverage)["two"][1] != "yes"
    after = answers(coverage, {"one": {1: True}, "gone": {0: True}, "s0": {7: True}})
    assert after["one"][1] == after["two"][1] == "yes" and after["empty"][1] != "yes"
    found = coverage.findings({"s0": {0: False}})[0]
    assert [(point.answer, point.corrected) for point in found[:2]] == [("no", True), ("yes", False)]


def test_evidence_rises_with_each_point_and_hardly_depends_on_the_class():
    texts = {str(count): " ".join([EMPTY, *(way[0] for way in WAYS[:count])]) for count in range(4)}
    evidence = covered(classmates() | texts).evidence({})[-4:]
    assert (np.diff(evidence) > 0.5).all()
    assert abs(covered({"3": texts["3"]}).evidence({})[0] - evidence[-1]) < (evidence[-1] - evidence[0]) / 3


@pytest.mark.parametrize("points", [POINTS, []])
def test_an_essay_that_leaves_out_what_the_class_says_is_flagged_if_it_would_score_well(points):
    coverage = covered(classmates() | {"empty": EMPTY}, points)
    assert list(flagged(coverage)) == ["empty"] and "pollinate" in flagged(coverage)["empty"]
    assert not flagged(coverage, share=0.2) and not flagged(coverage, marked=True)
    assert not flagged(coverage, share=np.nan)


def test_nobody_is_flagged_for_a_point_that_few_make_or_that_the_teacher_has_found():
    assert not flagged(covered(classmates(), [*POINTS, "Honey never spoils."]))
    found = {"empty": dict.fromkeys(range(3), True)}
    assert not flagged(covered(classmates() | {"empty": EMPTY}), corrections=found)


def test_where_each_makes_a_point_of_their_own_choice_an_essay_that_makes_none_is_flagged():
    texts = {f"s{n}": f"Bees matter a great deal. {WAYS[n % 3][n // 3]}" for n in range(9)}
    assert list(flagged(covered(texts | {"empty": EMPTY}))) == ["empty"]


def test_the_right_words_in_a_jumble_make_no_point():
    coverage = covered(classmates(20) | {"jumbled": JUMBLED})
    assert list(flagged(coverage)) == ["jumbled"] and "yes" not in answers(coverage)["jumbled"]
    assert list(flagged(coverage, share=0.1)) == ["jumbled"]  # the low score may be the check's own doing


@pytest.mark.parametrize(
    ("statement", "sentence", "opposed"),
    [
        ("Pesticides poison bees.", "Pesticides don't poison bees.", True),
        ("Warm air rises.", "Cold air rises.", False),
        ("The law forbids fishing here.", "The law allows fishing here.", True),
        ("The law forbids fishing here.", "The law does not allow fishing here.", False),
        ("Pesticides poison bees.", "Pesticides not only poison bees.", False),
        ("Pesticides poison bees.", "Flowers do not poison bees.", False),
        ("顺序表支持随机访问", "顺序表不支持随机访问", True),
        ("顺序表支持随机访问", "链表不支持随机访问", False),
        ("单链表不可以", "单链表", False),
    ],
)
def test_a_plain_reversal_is_seen_in_the_words(statement, sentence, opposed):
    assert plainly_opposes(statement, sentence, ENGLISH if statement.isascii() else CHINESE) == opposed


def test_a_contradiction_shows_both_sentences_and_costs_the_point():
    coverage = covered(classmates() | {"wrong": f"{WAYS[0][0]} Pesticides don’t poison bees."})
    ((row, finding),) = coverage.contradictions().items()
    assert (row, finding.flag, answers(coverage)["wrong"][1]) == (12, "contradicts", "no")
    assert "“Pesticides don’t poison bees”, but point 2 says “Pesticides poison bees”" in finding.reason
    assert "第 2 个要点" in translated(finding.reason, "zh")


def test_opinions_and_instructions_cannot_be_contradicted():
    texts, model = {"a": "Homework does not help pupils."}, "Homework helps pupils."
    assert "the model essay" in covered(texts, [], references=[model]).contradictions()[0].reason
    assert "the source" in covered(texts, [], prompt=f"{model} {EMPTY * 3}").contradictions()[0].reason
    assert not covered(texts, [], references=[model], prompt="What is your opinion?").contradictions()
    assert not covered(texts, [], references=[f"I like school. {model}"]).contradictions()
    assert not covered(texts, ["Explain how homework helps pupils"]).contradictions()
    assert not covered({str(n): texts["a"] for n in range(9)}, [], references=[model]).contradictions()


def test_the_inference_model_sees_a_reversal_in_other_words():
    default_encoder(INFERENCE_ENCODER)
    texts = classmates() | {"wrong": "Pesticides are good for bees and keep them healthy."}
    assert not covered(texts, [], references=POINTS).contradictions()
    assert list(covered(texts, [], with_encoder=True, references=POINTS).contradictions()) == [12]


def test_the_inference_model_is_fetched_only_when_needed_and_a_run_goes_on_without_it(monkeypatch):
    def offline(name, executor):
        raise ComarkerError(f"{name} could not be downloaded.")

    monkeypatch.setattr(contradiction, "Encoder", offline)
    texts = classmates() | {"wrong": "Pesticides never poison bees."}
    assert not covered(texts, [], with_encoder=True).notices
    coverage = covered(texts, [], with_encoder=True, references=POINTS)
    assert list(coverage.contradictions()) == [12] and "only the plainest" in coverage.notices[0]


def test_a_large_run_streams_to_the_same_answers(monkeypatch):
    monkeypatch.setattr(coverage_module, "SAMPLE", 10)
    texts = classmates(30) | {"empty": EMPTY, "blank": ""}
    whole = covered(texts)
    expected = whole.findings({}), whole.evidence({})
    monkeypatch.setattr(coverage_module, "MAX_KEPT", 10)
    assert covered(texts).findings({}) == expected[0] and np.allclose(
        covered(texts).evidence({}), expected[1]
    )
    assert answers(covered(texts), {"empty": {0: True}})["empty"][0] == "yes"


@given(st.lists(st.text("ab 蜂，。.’\n！ﬁ１:", max_size=40), max_size=9), st.sampled_from([ENGLISH, CHINESE]))
def test_any_texts_get_an_answer_for_each_point(texts, language):
    coverage = covered(dict(enumerate(texts)), ["ab ba", "蜂", "42"], language, references=["ab ba."])
    assert [len(found) for found in coverage.findings({})] == [3] * len(texts)
    assert np.isfinite(coverage.evidence({})).all() and len(flagged(coverage)) <= len(texts)
    for text in texts:
        assert all(place_of(sentence, text) for sentence in sentences_of(language.prepare(text), language))


def test_points_are_read_as_people_type_lists():
    typed = "\ufeffInclude:\r\n1. Say when\r\n\r\n  - 3.5 metres deep\n• Say when\n（2）活动内容\n③ 邀请\nb) Ask\n---\n1945"
    assert parse_points(typed) == ["Say when", "3.5 metres deep", "活动内容", "邀请", "Ask", "1945"]


def test_a_file_with_no_point_is_refused():
    Path("points.txt").write_text("\n- \n")
    with pytest.raises(ComarkerError, match="no required point"):
        comarker.score([Essay("a", EMPTY)], scale="0-3", points="points.txt", fast=True)


@pytest.mark.parametrize("typed", ["\n".join(f"point {n}" for n in range(MAX_POINTS + 1)), "word " * 200])
def test_too_many_points_or_too_long_a_point_is_refused(typed):
    with pytest.raises(ComarkerError, match="over the limit"):
        parse_points(typed)


@pytest.mark.parametrize(
    ("prompt", "points"),
    [
        ("Write to Sam. You should:\n- thank him\n- say when you arrive\n- write 100 words", ["thank him", "say when you arrive"]),
        ("给Chris写信，内容包括：1. 时间和地点；2. 活动内容。注意：1. 词数100左右；2. 开头已给出。", ["时间和地点", "活动内容"]),
        ("写一封信，内容包括：写信目的、个人优势、能做的事。\n注意：\n1.词数100左右\n2.可适当增加细节", ["写信目的", "个人优势", "能做的事"]),
        ("In your letter: (1) apologise, (2) give a reason, and (3) suggest a day. Write neatly.", ["apologise", "give a reason", "suggest a day"]),
        ("以“坚持”为题写一篇作文。要求：①立意自定；②不少于600字；③不得抄袭。", []),
        ("Describe a day that you will not forget.", []),
    ],
)  # fmt: skip
def test_points_are_proposed_from_a_list_in_the_prompt(prompt, points):
    assert propose_points(prompt, [], ENGLISH) == points


def test_points_are_otherwise_proposed_from_what_the_model_essay_adds():
    model = f"Dear editor,\nBees matter. {' '.join(POINTS)} So bees pollinate crops.\nYours sincerely"
    assert propose_points("Why do bees matter?", [model], ENGLISH) == POINTS
