import itertools
import random
import re
from dataclasses import replace
from pathlib import Path

import openpyxl
import pytest
from conftest import CLASS, EXAMPLES, default_encoder, write_csv
from other_topics import FOOTBALL, FREE, TRANSLATION, ZH_SPACE

import comarker
from comarker import Essay
from comarker.text.languages import ENGLISH, MULTILINGUAL_ENCODER

PROMPT = (CLASS.parent / "prompt.txt").read_text(encoding="utf-8").strip()
ZH_PROMPT = "有些学校要求学生每周在校园菜园里劳动两小时。你同意吗？"


@pytest.fixture(params=["words", "encoder"])
def check(request):
    if request.param == "encoder":
        default_encoder(ENGLISH.topic_encoder)
        default_encoder(MULTILINGUAL_ENCODER)

    def run(essays, **options):
        report = comarker.find_off_topic(essays, fast=request.param == "words", **options)
        return {result.id: result for result in report.results}

    run.with_encoder = request.param == "encoder"
    return run


def named(texts, prefix="x"):
    return [Essay(f"{prefix}{number}", text) for number, text in enumerate(texts)]


def accused(results):
    return {id_ for id_, result in results.items() if result.off_topic == "yes"}


@pytest.mark.parametrize("prompt", [None, PROMPT, "Class 3", ZH_PROMPT])
def test_a_stray_essay_is_found_and_the_reason_can_be_checked(check, essays, prompt):
    results = check([*essays, Essay("stray", FREE[1])], prompt=prompt)
    assert accused(results) == {"stray"}
    assert "garden" in results["stray"].reason and "volcanoes" in results["stray"].reason
    assert all((r.relevance < r.threshold) == (r.off_topic == "yes") for r in results.values())


@pytest.mark.parametrize(
    "prompt", [None, "Write about any topic that you like.", "Write about something that matters."]
)
def test_nobody_is_flagged_on_a_free_topic(check, prompt):
    assert not accused(check(named(FREE), prompt=prompt))


def test_a_translation_exercise_flags_only_the_stray():
    versions = random.Random(0).sample([*map(" ".join, itertools.product(*TRANSLATION))], 25)
    class_ = named([*versions, FREE[3]])
    flags = {r.id: r.flags for r in comarker.score(class_, scale="0-15", fast=True).results if r.flags}
    assert flags == {"x25": ("off_topic",)}


def test_five_that_stray_together_do_not_vouch_for_each_other(check, essays):
    results, strays = check([*essays[:25], *named(FOOTBALL)]), {f"x{number}" for number in range(5)}
    assert all(results[stray].off_topic != "no" for stray in strays)
    assert accused(results) == strays if check.with_encoder else accused(results) <= strays


def test_a_class_that_ignores_the_prompt_is_off_topic_but_for_the_one_who_did_not(check, essays):
    results = check(
        [*essays[:12], Essay("obedient", FREE[1])], prompt="Explain how volcanoes form and erupt."
    )
    assert accused(results) == {essay.id for essay in essays[:12]}


@pytest.mark.parametrize(
    "label", ["A", "Class 3", "Blue group", "Grade 9 midterm", "期中考试", "写一写火山是怎样形成的"]
)
def test_a_label_or_another_language_never_makes_a_class_off_topic(check, essays, label):
    assert not accused(check([replace(essay, prompt=label) for essay in essays[:12]]))


def test_one_essay_is_judged_against_a_prompt_or_a_model_essay(check, essays):
    for options in ({"prompt": PROMPT}, {"references": CLASS.parent / "model-essay.txt"}):
        assert check(essays[:1], **options)["s01"].off_topic == "no"
        assert check(named(FREE[3:4]), **options)["x0"].off_topic == "yes"


def test_one_essay_is_judged_against_a_chinese_prompt_if_there_is_an_encoder(check, essays):
    answers = [
        check([essay], prompt=ZH_PROMPT)[essay.id].off_topic for essay in (essays[0], *named(FREE[3:4]))
    ]
    assert answers == (["no", "yes"] if check.with_encoder else ["unsure", "unsure"])


def test_three_essays_with_no_prompt_are_unsure(check, essays):
    assert {result.off_topic for result in check([*essays[:2], *named(FREE[:1])]).values()} == {"unsure"}


@pytest.mark.parametrize(
    "top", [PROMPT, f"{PROMPT} {PROMPT}", "School garden students working hours week agree."]
)
@pytest.mark.parametrize("classmates", [0, 20])
def test_pasting_the_prompt_or_its_keywords_on_top_does_not_help(check, essays, top, classmates):
    assert accused(check([*essays[:classmates], Essay("x", f"{top}\n{FREE[4]}")], prompt=PROMPT)) == {"x"}


@pytest.mark.parametrize("classmates", [0, 30])
def test_an_essay_that_drifts_has_the_passage_named(check, essays, classmates):
    """Not every one is found; docs/benchmarks/checks.md has the rates."""
    named_in = exactly = 0
    for essay, padding in zip(essays[:6], FREE[1:], strict=False):
        results = check([*essays[6 : classmates + 6], Essay("x", f"{essay.text}\n{padding}")], prompt=PROMPT)
        named_in += "the topic: from" in results["x"].reason
        exactly += " ".join(padding.split()[:4]) in results["x"].reason
        assert not accused(results)
    assert named_in >= ((6 if classmates else 3) if check.with_encoder else min(classmates, 1))
    assert exactly >= named_in / 2  # the others start a sentence early or late


def test_cohorts_are_judged_apart(check, essays):
    class_ = [replace(e, cohort="A") for e in essays] + [replace(e, cohort="B") for e in named(FOOTBALL)]
    results = check(class_)
    assert not accused(results) and results["x0"].cohort == "B"


def test_chinese(check):
    class_ = [*comarker.read_essays(EXAMPLES / "class-zh" / "essays.csv"), Essay("x", ZH_SPACE)]
    # These stories share a theme but few words, so it takes the encoder to see who strays.
    expected = {"x"} if check.with_encoder else set()
    assert accused(check(class_)) == accused(check(class_, prompt="一次难忘的劳动")) == expected


def test_row_order_changes_nothing(check, essays):
    class_ = [*essays, *named(FOOTBALL[:2])]
    assert check(class_) == check(class_[::-1])


def test_the_command_writes_its_columns_and_replaces_only_its_own_output(cli):
    for _ in range(2):
        assert (
            cli(
                "offtopic", CLASS, "--fast", "--prompt-file", CLASS.parent / "prompt.txt", "-o", "t.csv"
            ).status
            == 0
        )
    assert Path("t.csv").read_text("utf-8-sig").startswith("id,cohort,off_topic,relevance,threshold,reason\n")
    write_csv("marks.csv", [{"id": "s01", "mark": "9"}])
    cli("offtopic", CLASS, "--fast", "-o", "marks.csv").refused("lost")


def misspelt(text):
    """Every long word has two letters swapped."""
    return re.sub(r"\b([a-z]{3})([a-z])([a-z])(?=[a-z]+\b)", r"\1\3\2", text)


def test_misspellings_are_no_evidence(check, essays):
    for row in (0, 3, 8):
        class_ = [*essays[:row], Essay("x", misspelt(essays[row].text)), *essays[row + 1 :]]
        result = check(class_)["x"]
        assert result.off_topic == "no" and "leaves the topic" not in result.reason
        assert all(term in ENGLISH.zipf for term in result.reason.rstrip(".").split(": ")[-1].split(", "))


def test_a_paragraph_that_the_prompt_asks_for_is_on_topic(check, essays):
    class_ = [*essays[1:], Essay("x", f"{essays[0].text}\n{FREE[1]}")]
    assert "Volcanoes form" in check(class_, prompt=PROMPT)["x"].reason
    result = check(
        class_, prompt=f"{PROMPT}\n- give your opinion\n- explain how volcanoes form from magma and lava"
    )["x"]
    assert result.off_topic == "no" and "leaves the topic" not in result.reason


def test_a_point_that_several_classmates_make_is_on_topic(check, essays):
    class_ = [replace(e, text=f"{e.text}\n{more}") for e, more in zip(essays, FOOTBALL, strict=False)]
    assert not [r for r in check([*class_, *essays[5:12]]).values() if "leaves the topic" in r.reason]


def test_a_chinese_workbook_has_no_english_and_can_be_replaced():
    class_ = [Essay("1", ZH_SPACE), Essay("2", "")]
    for _ in range(2):
        comarker.find_off_topic(class_, fast=True, output="t.xlsx", output_language="zh")
    rows = list(openpyxl.load_workbook("t.xlsx").active.values)
    assert rows[1][2] == "不确定" and not re.search(
        "[a-z]", "".join(cell or "" for row in rows for cell in row)
    )
