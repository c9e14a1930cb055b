from dataclasses import replace

import numpy as np
import pytest
from conftest import default_encoder
from hypothesis import given, settings
from hypothesis import strategies as st
from other_topics import FOOTBALL

import comarker
from comarker import ComarkerError, Essay, Rubric, Scale, Trait
from comarker.essays.checks import screen
from comarker.essays.scoring import features, methods
from comarker.jobs.assignment import Assignment, Marks, Settings, screened
from comarker.runtime.executor import Executor
from comarker.text.languages import ENGLISH

SCALE = Scale(0, 15)
RUBRIC = Rubric((Trait("content", SCALE, 2, {9: "Clear"}), Trait("style", SCALE, 1)))


def assignment(essays, rubric=None):
    return Assignment(essays, rubric or Rubric.of(SCALE), Settings(fast=True), Executor())


def football(**fields):
    return [Essay(f"t{number}", text, **fields) for number, text in enumerate(FOOTBALL)]


@pytest.mark.parametrize("fitted", [3000, 5])
def test_an_essay_is_screened_and_measured_once_for_all_traits(essays, twenty, monkeypatch, fitted):
    screenings, measured, surface = [], [], features.surface_features
    monkeypatch.setattr(methods, "MAX_UNMARKED_FITTED", fitted)
    monkeypatch.setattr(screened, "screen", lambda *a: screenings.append(a) or screen(*a))
    monkeypatch.setattr(features, "surface_features", lambda t, la: measured.append(t) or surface(t, la))
    class_, marks = assignment(essays, RUBRIC), Marks({"content": twenty, "style": twenty})
    class_.score(marks).sheet()
    class_.trained(marks)
    if fitted > len(essays):
        class_.score(Marks({"content": twenty}), feedback=True).report("en")
        class_.cross_validation(marks, RUBRIC.traits[0], "auto").held_out()
    assert len(screenings) == 1 and len(measured) == len(set(measured)) == len(essays)


def test_a_student_reads_the_rubrics_words_for_their_score(essays, twenty):
    marking = comarker.score(essays, rubric=RUBRIC, marks={"content": twenty, "style": twenty}, fast=True)
    page = marking.pages("en")[marking.results[0].id].text
    assert "content, you got 9 / 15. That means: “Clear”" in page and page.count("That means") == 1
    assert "style, you got 9 / 15." in page
    assert marking.results[0].score == 27


@pytest.mark.parametrize("column", [{"prompt": "Write about a sport."}, {"cohort": "7B"}])
def test_marks_on_one_task_do_not_calibrate_another_until_it_has_its_own(essays, twenty, column):
    stated = "Should schools have gardens?" * ("prompt" in column)
    class_ = assignment([*(replace(essay, prompt=stated) for essay in essays), *football(**column)])
    marking = class_.score(Marks({"mark": twenty}))
    first, second = marking.results[20:36], marking.results[36:]
    assert {r.basis for r in first} == {"calibrated"} and marking.on_other_task == len(FOOTBALL)
    assert {(r.basis, r.review) for r in second} == {("provisional", True)}
    asked = [r.id for r in second if r.mark_next in (1, 2)]
    later = class_.score(Marks({"mark": twenty | {r.id: r.score for r in second if r.id in asked}}))
    assert len(asked) == 2 and {r.basis for r in later.results} == {"mark", "calibrated"}


@pytest.mark.parametrize(
    "second", [{"cohort": "7B"}, {"cohort": "7B", "prompt": "should schools have GARDENS"}, {"prompt": ""}]
)
def test_two_classes_on_one_task_share_their_marks(essays, twenty, second):
    both = [replace(e, prompt="Should schools have gardens?") for e in essays]
    both[20:] = [replace(essay, **second) for essay in both[20:]]
    results = assignment(both).score(Marks({"mark": twenty})).results
    assert {r.basis for r in results[20:]} == {"calibrated"}


def test_students_own_titles_are_no_tasks(essays, twenty):
    titled = [replace(essay, cohort="7A", prompt=f"School gardens, part {essay.id}") for essay in essays]
    assert assignment(titled).score(Marks({"mark": twenty})).on_other_task == 0


@pytest.fixture(scope="module")
def with_an_empty_essay(essays):
    return assignment([*essays, Essay("s99", "")])


@settings(max_examples=15)
@given(st.sets(st.integers(0, 36), max_size=25), st.sets(st.integers(0, 36)))
def test_a_mark_stays_with_its_student_and_the_absent_get_nothing(with_an_empty_essay, marked, away):
    ids = [essay.id for essay in with_an_empty_essay.essays]
    marks, absent = {ids[n]: float(n % 16) for n in marked}, {ids[n] for n in away - marked}
    for result in with_an_empty_essay.score(Marks({"mark": marks}, absent)).results:
        assert result.mark == marks.get(result.id) and (result.mark is None or result.score == result.mark)
        if result.id in absent:
            assert (result.score, result.review, result.mark_next, result.in_queue) == (
                None,
                False,
                None,
                False,
            )


def test_a_settled_flag_leaves_the_queue_and_gives_no_score(with_an_empty_essay, twenty):
    before, after = (
        with_an_empty_essay.score(Marks({"mark": twenty}, settled=settled)).results[-1]
        for settled in ({}, {"s99": {"empty"}})
    )
    assert before.in_queue and before.review
    assert (after.in_queue, after.review, after.score, after.reason) == (False, False, None, "")


def test_an_option_that_does_not_apply_is_refused(essays, tiny):
    for call, options in (
        (comarker.find_off_topic, {"scale": "0-15"}),
        (comarker.score, {"scale": "0-15", "sacle": 1}),
        (comarker.score, {"scale": "0-15", "rubric": RUBRIC}),
        (comarker.score, {"scale": "0-15", "method": "keywords", "encoder": tiny}),
        (comarker.score, {"scale": "0-15", "report_language": "zh"}),
        (comarker.train_scorer, {"scale": "0-15", "vectors": "words.txt"}),
    ):
        with pytest.raises(ComarkerError) as refusal:
            call(essays, **options)
        assert refusal.value.setting == list(options)[-1]


def test_the_default_encoder_and_its_prior_rank_a_class_with_no_marks(essays, marks):
    for name in (ENGLISH.essay_encoder, ENGLISH.topic_encoder):
        default_encoder(name)
    class_ = Assignment(essays[:12], Rubric.of(SCALE), Settings(), Executor())
    (prediction,), results = class_.predict(Marks()), class_.score(Marks()).results
    measured = class_.texts.features
    assert len(prediction.method.prior.weights) == measured.surface.shape[1] + measured.vectors.shape[1] > 768
    assert np.corrcoef([(r.estimate, marks[r.id]) for r in results], rowvar=False)[0, 1] > 0.85
