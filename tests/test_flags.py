import random

import pytest
from conftest import CLASS, EXAMPLES
from hypothesis import given, settings
from hypothesis import strategies as st
from other_topics import FREE, ZH_SPACE

import comarker
from comarker import Essay
from comarker.essays.checks.copying import Shingled
from comarker.text.languages import CHINESE, ENGLISH

PROMPT = (CLASS.parent / "prompt.txt").read_text(encoding="utf-8").strip()
MODEL = CLASS.parent / "model-essay.txt"
RARE = "ephemeral quintessential perspicacious obfuscate serendipity cacophony juxtaposition ubiquitous pernicious magnanimous"


@pytest.fixture(scope="module")
def scored(texts, twenty):
    def run(marks=twenty, **changed):
        class_ = [Essay(id_, text) for id_, text in (texts | changed).items()]
        marking = comarker.score(
            class_, scale="0-15", marks=marks, fast=True, prompt=PROMPT, references=MODEL
        )
        return {result.id: result for result in marking.results}

    return run


def shuffled(units):
    return random.Random(0).sample(units, len(units))


def test_an_honest_class_has_no_flags(scored):
    assert not [result for result in scored().values() if result.flags]


@pytest.mark.parametrize(
    ("flag", "make"),
    [
        ("gibberish", lambda _: "asdkj qweoiu zxcmn lkjasd poiqwe mnbzx hjkhj asdf sdfsdf the jkljkl"),
        ("gibberish", lambda text: " ".join(shuffled(text.split()))),
        ("gibberish", lambda text: f"{text} {RARE} {' '.join(RARE.split()[::-1])}"),
        ("gibberish", lambda text: " ".join(f"{w} {RARE.split()[n // 7 % 10]}" if n % 7 == 0 else w for n, w in enumerate(text.split()))),
        ("wrong_language", lambda _: ZH_SPACE),
        ("wrong_language", lambda _: "Creo que el huerto de la escuela es una buena idea, porque los alumnos aprenden a trabajar con sus manos."),
        ("wrong_language", lambda _: "Я думаю, что школьный сад полезен для всех учеников. OK"),
        ("off_topic", lambda _: FREE[1]),
        ("partly_off_topic", lambda text: f"{text}\n{FREE[1]} {FREE[4]}"),
        ("copies_prompt", lambda _: f"{PROMPT} Yes I do."),
        ("copies_reference", lambda _: MODEL.read_text(encoding="utf-8").replace("school", "college")),
    ],
)  # fmt: skip
def test_a_meaningless_score_is_withheld_and_a_mark_never_is(scored, texts, twenty, flag, make):
    text = make(texts["s34"])
    result = scored(s34=text)["s34"]
    assert (result.flags, result.score, result.review, result.mark_next) == ((flag,), None, True, None)
    assert result.reason
    marked = scored({**twenty, "s34": 15}, s34=text)
    assert (marked["s34"].score, marked["s34"].flags) == (15, (flag,))
    assert marked["s21"] == scored(s34=text)["s21"]


def test_an_essay_that_is_only_likely_to_be_off_topic_keeps_its_score_and_goes_to_review(scored):
    result = scored(s34=FREE[2])["s34"]
    assert (result.flags, result.review) == (("off_topic",), True) and result.score is not None


def test_a_doubled_essay_scores_as_it_did_once(scored, texts):
    once, twice = scored()["s34"], scored(s34=f"{texts['s34']}\n\n{texts['s34']}")["s34"]
    assert (twice.flags, twice.estimate) == (("repeated",), once.estimate)


def test_a_pasted_prompt_earns_nothing(scored, texts):
    assert scored(s34=f"{PROMPT}\n{texts['s34']}")["s34"].estimate == scored()["s34"].estimate


def test_a_very_short_essay_is_scored_and_sent_to_review(scored):
    result = scored(s34="I agree because a school garden is good for students.")["s34"]
    assert result.flags == ("too_short",) and result.score <= 4


def test_copying_names_the_other_essay_and_the_share(scored, texts):
    results = scored(s35=texts["s32"].replace("the ", "this ", 3))
    assert {id_ for id_, result in results.items() if result.flags} == {"s32", "s35"}
    assert "essay s32" in results["s35"].reason and "%" in results["s35"].reason
    assert results["s35"].score is None


def test_a_borrowed_passage_earns_nothing(scored, texts):
    borrowed = " ".join(ENGLISH.sentences(ENGLISH.prepare(texts["s28"]))[2:7])
    result = scored(s34=f"{texts['s34']}\n{borrowed}")["s34"]
    assert result.flags == ("copies_peer",)
    assert result.estimate == pytest.approx(scored()["s34"].estimate, abs=0.3)


def test_a_ring_of_five_is_found(scored, texts):
    ring = dict.fromkeys(["s31", "s32", "s33", "s34", "s35"], texts["s32"])
    assert {id_ for id_, result in scored(**ring).items() if "copies_peer" in result.flags} == set(ring)


OPENING = (
    "Our school is planning to open a garden behind the library next spring, and the head teacher has asked "
    "every student to say whether two hours of gardening a week should become part of the timetable. "
)


def test_a_supplied_opening_is_not_copying(scored, texts):
    assert not [r for r in scored(**{id_: OPENING + text for id_, text in texts.items()}).values() if r.flags]


def test_two_students_who_use_the_source_passage_are_not_copying_each_other(texts):
    class_ = [Essay(id_, OPENING * (id_ in ("s03", "s31")) + text) for id_, text in texts.items()]

    def flags(prompt):
        return {
            flag
            for r in comarker.score(class_, scale="0-15", fast=True, prompt=prompt).results
            for flag in r.flags
        }

    assert "copies_peer" in flags(PROMPT) and "copies_peer" not in flags(PROMPT + OPENING)


def test_chinese_flags():
    class_ = comarker.read_essays(EXAMPLES / "class-zh" / "essays.csv")
    longest, second, third = sorted(class_, key=lambda essay: -len(essay.text))[:3]
    extra = {
        "copy": longest.text,
        "english": FREE[0],
        "japanese": "わたしは学校の畑で野菜を育てました。とてもたのしかったです。",
        "shuffled": "".join(shuffled(CHINESE.words(second.text))),
    }
    class_ = [Essay(e.id, e.text * 2) if e is third else e for e in class_] + [
        Essay(*item) for item in extra.items()
    ]
    assert {r.id: r.flags for r in comarker.score(class_, scale="0-50", fast=True).results if r.flags} == {
        longest.id: ("copies_peer",),
        third.id: ("repeated",),
        "copy": ("copies_peer",),
        "english": ("wrong_language",),
        "japanese": ("wrong_language",),
        "shuffled": ("gibberish",),
    }


@given(st.integers(0, 7), st.integers(2, 4))
def test_dropping_repeats_gives_back_the_text(number, times):
    essay = Shingled.of("\n".join([FREE[number]] * times), ENGLISH)
    assert essay.without(essay.repeats()) == FREE[number]


@settings(max_examples=25)
@given(
    st.lists(
        st.one_of(st.text(max_size=30), st.sampled_from([*FREE, PROMPT, "the", "a b c d e f g"])),
        min_size=1,
        max_size=7,
    )
)
def test_any_class_gets_a_row_for_each_essay(texts):
    class_ = [Essay(str(number), text) for number, text in enumerate(texts)]
    results = comarker.score(class_, scale="0-15", fast=True, language="en", prompt=PROMPT).results
    assert len(results) == len(texts) and all(result.score is not None or result.flags for result in results)


def flags_of(class_, **options):
    results = comarker.score(class_, scale="0-15", fast=True, **options).results
    return {result.id: result.flags for result in results if result.flags}


def test_a_heading_and_a_shared_reference_list_are_neither_copying_nor_scored(scored, texts):
    cited = "".join(
        f"\nWriter, {name}. Beans and {name}: A Long History of School Allotments. Made-Up Press, 2018."
        for name in ("Una", "Duo", "Tria", "Tetra", "Penta", "Hexa")
    )
    heading = "Ann Example\nMs. Sample\nEnglish 101\n2 March 2026\n"
    assert scored(**{id_: f"{heading}{texts[id_]}\nWorks Cited{cited}" for id_ in ("s33", "s34")}) == scored()


@pytest.mark.parametrize(
    ("names", "flagged"),
    [
        (["Ann Example", "ann  example"], ""),
        (["Ann Example", "Ann Example", "Bo Sample"], "012"),
        (["", ""], "01"),
        (["anonymous"] * 5, "01234"),
    ],
)
def test_a_resubmission_is_no_copy_but_a_classmates_copy_of_it_is(essays, names, flagged):
    versions = [Essay(str(number), essays[31].text, name=name) for number, name in enumerate(names)]
    assert flags_of([*essays[:30], *versions]) == dict.fromkeys(flagged, ("copies_peer",))


def letter(text):
    return f"Dear Head Teacher,\n{text}\nYours sincerely,\nAnn"


def test_a_second_letter_earns_nothing_even_on_the_same_subject(scored, texts):
    second = letter(
        "I forgot to say that a school garden would help students to enjoy their week. " + OPENING
    )
    once, twice = (scored(s34=letter(texts["s34"]) + more)["s34"] for more in ("", f"\n\n{second}"))
    assert (twice.flags, twice.estimate) == (("partly_off_topic",), once.estimate)


def test_a_task_may_ask_for_two_letters(essays):
    halves = [(essay.id, ENGLISH.sentences(ENGLISH.prepare(essay.text))) for essay in essays]
    assert not flags_of(
        [Essay(id_, f"{letter(' '.join(s[:2]))}\n{letter(' '.join(s[2:]))}") for id_, s in halves]
    )


def test_chinese_compounds_of_common_words_are_not_gibberish():
    class_ = comarker.read_essays(EXAMPLES / "class-zh" / "essays.csv")
    plain = "我家有卫星电视。劳动以后我看卫星电视，听流行歌曲，吃绿色食品。爸爸是吸烟者，他在公共场所不吸烟。"
    assert "gibberish" not in flags_of([*class_, Essay("x", plain)]).get("x", ())
