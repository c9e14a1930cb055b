import random
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from conftest import CLASS, EXAMPLES, read_csv
from hypothesis import given, settings
from hypothesis import strategies as st

import comarker
from comarker import Essay


def scored(essays, marks=None, scale="0-15", **options):
    marking = comarker.score(essays, scale=scale, marks=marks, fast=True, **options)
    return {result.id: result for result in marking.results}, marking


def test_with_no_marks_scores_are_provisional_and_in_a_sensible_order(essays, marks):
    results, marking = scored(essays)
    assert {r.basis for r in results.values()} == {"provisional"}
    assert "provisional" in marking.summary
    assert sorted(r.mark_next for r in results.values() if r.mark_next) == list(range(1, 21))
    assert np.corrcoef([results[id_].estimate for id_ in marks], list(marks.values()))[0, 1] > 0.8
    assert all(r.high - r.low >= 5 for r in results.values())


def test_one_essay_alone_is_scored_on_its_merits(texts):
    strong, weak = (scored([Essay("a", texts[id_])])[0]["a"] for id_ in ("s06", "s26"))
    assert strong.score >= 10 and weak.score <= 6


def test_a_uniformly_strong_class_is_not_curved_into_failing(essays, marks):
    results, _ = scored([essay for essay in essays if marks[essay.id] >= 12])
    assert min(result.score for result in results.values()) >= 9


def test_twenty_marks_calibrate_the_rest(essays, marks):
    chosen = {id_: marks[id_] for id_, result in scored(essays)[0].items() if result.mark_next}
    results, marking = scored(essays, chosen)
    rest = [result for result in results.values() if result.mark is None]
    assert {result.basis for result in rest} == {"calibrated"}
    assert np.mean([abs(result.score - marks[result.id]) for result in rest]) < 1.2
    assert np.mean([result.low <= marks[result.id] <= result.high for result in rest]) > 0.85
    assert all((results[id_].score, results[id_].basis) == (mark, "mark") for id_, mark in chosen.items())
    assert f"{marking.closeness.error:.1f}" in marking.summary and "points" in marking.summary


def test_a_harsh_teacher_gets_harsh_scores(essays, twenty):
    usual, harsh = scored(essays, twenty)[0], scored(essays, {k: v - 3 for k, v in twenty.items()})[0]
    assert np.mean([usual[id_].estimate - harsh[id_].estimate for id_ in usual]) == pytest.approx(3, abs=0.3)


def test_a_slip_stands_but_bends_nobody_else(essays, twenty):
    slipped, _ = scored(essays, {**twenty, "s04": 1})
    without, _ = scored(essays, {id_: mark for id_, mark in twenty.items() if id_ != "s04"})
    assert (slipped["s04"].score, slipped["s04"].flags, slipped["s04"].review) == (
        1,
        ("mark_disagrees",),
        True,
    )
    assert all(slipped[id_].estimate == pytest.approx(without[id_].estimate, abs=0.01) for id_ in slipped)


def test_two_slips_do_not_hide_each_other(essays, twenty):
    results, _ = scored(essays, {**twenty, "s02": 3, "s15": 1})
    assert {id_ for id_, result in results.items() if result.flags} == {"s02", "s15"}


def test_marks_that_cannot_be_predicted_are_called_no_good(essays):
    dice = random.Random(1)
    results, marking = scored(essays, {essay.id: dice.randint(3, 15) for essay in essays[:25]})
    assert "no good" in marking.summary
    assert {(r.basis, r.review) for r in results.values() if r.mark is None} == {("provisional", True)}


@pytest.mark.parametrize("count", [1, 2, 15])
def test_one_mark_or_equal_marks_stay_provisional(essays, count):
    results, _ = scored(essays, {essay.id: 9 for essay in essays[:count]})
    rest = [result for result in results.values() if result.mark is None]
    assert all(result.basis == "provisional" and result.high - result.low >= 2 for result in rest)


def test_with_every_essay_marked_the_marks_are_the_scores(essays, marks):
    results, marking = scored(essays, marks)
    assert {id_: result.score for id_, result in results.items()} == marks
    assert marking.closeness.calibrated and not any(result.mark_next for result in results.values())


def test_letter_grades(cli, texts, twenty):
    lines = [f"{id_},{'FDCBA'[(mark - 1) // 3].lower()}" for id_, mark in twenty.items()]
    comarker.read_essays(CLASS, output="essays.csv")
    Path("marks.csv").write_text("\n".join(["id,grade", *lines]))
    rows = cli("score", "essays.csv", "--scale", "F,D,C,B,A", "--marks", "marks.csv", "--fast").by_id
    assert (rows["s06"]["mark"], rows["s28"]["score"], rows["s26"]["score"]) == ("A", "A", "F")


def test_an_empty_essay_is_flagged_and_changes_nothing_else(essays, twenty):
    results, _ = scored([*essays, Essay("blank", " \n"), Essay("absent", "", "0")], twenty)
    blank, absent = results.pop("blank"), results.pop("absent")
    assert (blank.score, blank.estimate, blank.basis, blank.flags, blank.review) == (
        None,
        None,
        "none",
        ("empty",),
        True,
    )
    assert (absent.score, absent.basis) == (0, "mark")
    assert results == scored(essays, twenty)[0]


def test_chinese_asks_for_marks_and_invents_nothing():
    folder = EXAMPLES / "class-zh"
    results, marking = scored(folder / "essays.csv", scale="0-50")
    assert {(r.score, r.estimate, r.basis) for r in results.values()} == {(None, None, "none")}
    assert "needs your marks" in marking.summary
    marks = {row["学号"]: int(row["分数"]) for row in read_csv(folder / "marks.csv")}
    chosen = {id_: marks[id_] for id_, result in results.items() if 0 < (result.mark_next or 0) <= 14}
    rest = [r for r in scored(folder / "essays.csv", chosen, "0-50")[0].values() if r.mark is None]
    assert {result.basis for result in rest} == {"calibrated"}
    assert np.mean([abs(result.score - marks[result.id]) for result in rest]) < 4


def test_a_model_essay_sets_the_standard(essays, texts, tmp_path):
    (tmp_path / "modest.txt").write_text(texts["s01"], encoding="utf-8")
    others = essays[1:]
    modest = scored(others, references=tmp_path / "modest.txt")[0]
    fine = scored(others, references=CLASS.parent / "model-essay.txt")[0]
    assert np.mean([modest[id_].estimate - fine[id_].estimate for id_ in fine]) > 0.5


@settings(max_examples=5)
@given(st.randoms(use_true_random=True))
def test_row_order_changes_nothing(essays, twenty, dice):
    class_ = [replace(essay, mark=twenty.get(essay.id, "")) for essay in essays]
    assert scored(dice.sample(class_, len(class_)))[1].table == scored(class_)[1].table


@settings(max_examples=15)
@given(st.lists(st.one_of(st.none(), st.integers(0, 8)), min_size=1, max_size=14))
def test_whatever_the_marks_they_stand_and_scores_lie_in_their_intervals(essays, steps):
    marks = {essay.id: 1 + step / 2 for essay, step in zip(essays, steps, strict=False) if step is not None}
    for result in scored(essays[: len(steps)], marks, "1-5:0.5")[0].values():
        assert result.mark == marks.get(result.id)
        assert result.score == result.mark or 1 <= result.low <= result.score <= result.high <= 5
        assert result.score * 2 == round(result.score * 2)


def test_the_encoder_takes_part(essays, twenty, tiny):
    with_encoder = comarker.score(essays, scale="0-15", marks=twenty, encoder=tiny)
    assert with_encoder.closeness.calibrated
    assert [r.estimate for r in with_encoder.results] != [
        r.estimate for r in scored(essays, twenty)[1].results
    ]
