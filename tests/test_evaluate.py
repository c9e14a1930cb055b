import math
from pathlib import Path

import numpy as np
import pytest
from conftest import CLASS, read_csv, write_csv
from hypothesis import assume, given
from hypothesis import strategies as st
from scipy import stats
from sklearn import metrics

from comarker import Scale
from comarker.essays.evaluation import agreement
from comarker.essays.evaluation import metrics as validity

SCALE = Scale.parse("0-5")


@given(
    st.lists(
        st.tuples(st.sampled_from([0, 1, 3, 4, 5]), st.sampled_from([0, 1, 4, 5])), min_size=3, max_size=30
    )
)
def test_metrics_are_scikit_learns_though_nobody_got_a_two(pairs):
    marks, scores = np.array(pairs, float).T
    assume(np.ptp(marks) and np.ptp(scores))
    levels = range(6)
    expected = metrics.cohen_kappa_score(marks, scores, labels=levels, weights="quadratic")
    assert agreement.quadratic_weighted_kappa(marks, scores) == pytest.approx(expected)
    assert agreement.correlation(marks, scores) == pytest.approx(stats.pearsonr(marks, scores)[0], abs=1e-9)
    assert agreement.within(marks, scores, 0) == pytest.approx(metrics.accuracy_score(marks, scores))
    counts = validity.confusion(marks, scores, SCALE)
    assert [[counts[m, s] for s in levels] for m in levels] == metrics.confusion_matrix(
        marks, scores, labels=levels
    ).tolist()


def test_a_worked_example():
    marks, scores = np.array([1.0, 2, 4, 5]), np.array([2.0, 2, 4, 3])
    figures = {f.metric: f for f in validity.agreement_figures(marks, scores, SCALE)}
    # Squared misses average 1.25. The variances are 2.5 and 0.6875, and the means 0.25 apart.
    assert figures["qwk"].value == pytest.approx(1 - 1.25 / (2.5 + 0.6875 + 0.0625))
    assert figures["smd"].value == pytest.approx(-0.25 / math.sqrt(10 / 3))
    assert (figures["exact"].value, figures["adjacent"].value) == (0.5, 0.75)
    assert [figures[name].passes for name in ("qwk", "r", "smd", "exact")] == ["no", "yes", "yes", ""]


def test_prmse_on_a_worked_example_and_for_a_machine_that_knows_the_true_score():
    # The error variance is 0.25, true variance (13 - 3 × 0.25) / 6, and the machine's error (3 - 4 × 0.25) / 8.
    ratings = np.array([[1.0, 2], [3, 3], [3, 2], [5, 5]])
    assert agreement.prmse(ratings, np.array([2.0, 3, 3, 4])) == pytest.approx(1 - 0.25 / (12.25 / 6))
    random = np.random.default_rng(0)
    true = random.normal(size=20_000)
    noisy = true[:, None] + random.normal(size=(20_000, 2))
    noisy[::2, 1] = np.nan
    assert agreement.prmse(noisy, true) == pytest.approx(1, abs=0.04)


def test_a_group_that_the_machine_marks_down_fails_and_a_small_one_is_not_judged():
    marks = np.tile([1.0, 2, 3, 4, 5], 200)
    groups = np.repeat(["a", "b", "c"], [940, 50, 10])
    figures = validity.group_figures("g", groups.tolist(), marks, marks - (groups == "b"))
    assert [(f.group, f.passes, (f.value or 0) < -0.5) for f in figures] == [
        ("g=a", "yes", False),
        ("g=b", "no", True),
        ("g=c", "too small", False),
    ]


def test_a_group_difference_that_rounding_would_hide_still_fails():
    marks, groups = np.tile([1.0, 2, 3, 4, 5], 200), np.repeat(["a", "b"], [900, 100])
    _, figure = validity.group_figures("g", groups.tolist(), marks, marks - 0.4 * (groups == "b"))
    assert figure.passes == "no" and figure.value == pytest.approx(-0.36 / marks.std(), abs=0.002)


@pytest.mark.parametrize(("scale", "exact"), [("0-5", "no"), ("0-30", "")])
def test_raters_who_disagree_fail_and_exact_agreement_is_judged_only_on_a_short_scale(scale, exact):
    ratings = np.random.default_rng(0).integers(0, 6, (200, 2)).astype(float)
    passes = {
        f.metric: f.passes for f in validity.rater_figures(ratings, ratings.mean(axis=1), Scale.parse(scale))
    }
    assert [passes[f"human_{name}"] for name in ("qwk", "r", "exact", "adjacent")] == [
        "no",
        "no",
        exact,
        exact,
    ]


def test_two_raters_are_enough_without_a_mark_column(cli, texts, marks):
    rows = [
        {"id": i, "text": text, "a": marks[i], "b": marks[i] - len(text) % 2} for i, text in texts.items()
    ]
    command = (
        "evaluate",
        write_csv("rated.csv", rows),
        "--scale",
        "0-15",
        "--fast",
        "--rater",
        "a",
        "--rater",
        "b",
    )
    run = cli(*command)
    assert run.rows == cli(*command, "--mark-column", "a").rows and "first rater, 'a'" in run.err


@pytest.fixture
def office(texts, marks):
    rows = [
        {
            "id": id_,
            "text": text,
            "mark": marks[id_],
            "first": marks[id_] // 2,
            "second": marks[id_] - marks[id_] // 2,
            "school": "<b>N</b>" if number < 32 else "S",
        }
        for number, (id_, text) in enumerate(texts.items())
    ]
    return write_csv("office.csv", rows)


def test_the_table_and_the_report_answer_for_raters_on_half_the_scale(cli, office, page):
    run = cli(
        "evaluate",
        office,
        "--scale",
        "0-16",
        "--fast",
        "--rater",
        "first",
        "--rater",
        "second",
        "--group",
        "school",
        "--report",
        "r.html",
    )
    rows = {(row["group"], row["metric"]): row for row in run.rows}
    kappa = rows["all", "qwk"]
    assert (
        0.8 < float(kappa["low"]) < float(kappa["value"]) < float(kappa["high"]) < 1
        and kappa["passes"] == "yes"
    )
    assert (
        float(rows["all", "machine_rater_qwk"]["value"]) > 0.8 and rows["all", "shortfall"]["passes"] == "yes"
    )
    assert rows["school=S", "dsm"]["passes"] == "too small" and ("all", "qwk_with_10_marks") in rows
    assert float(rows["all", "qwk_reviewing_50%"]["value"]) > float(rows["all", "qwk_reviewing_0%"]["value"])
    page.goto(Path("r.html").resolve().as_uri())
    assert page.locator("svg").count() == 2 and page.locator(".matrix tr").count() == 18
    assert "school=<b>N</b>" in page.inner_text("main")


@pytest.mark.parametrize("make", [lambda number: number * 7 % 16, lambda _: 9])
def test_marks_that_cannot_be_learnt_fail(cli, texts, make):
    write_csv("m.csv", [{"id": id_, "mark": make(number)} for number, id_ in enumerate(texts)])
    run = cli("evaluate", CLASS, "--marks", "m.csv", "--scale", "0-15", "--fast", "--report", "r.html")
    assert (run.rows[0]["metric"], run.rows[0]["passes"]) == ("qwk", "no") and "fails" in run.err


def test_what_cannot_be_evaluated_is_refused(cli, office):
    options = ["--scale", "0-16", "--fast"]
    cli("evaluate", CLASS, *options).refused("20 marked")
    cli("evaluate", office, *options, "--rater", "first").refused("two")
    cli("evaluate", office, *options, "--group", "gender").refused("gender")
    cli("evaluate", office, *options, "--rater", "first", "--rater", "school").refused("row 2")
    cli("evaluate", office, *options, "-o", office).refused("input")


def test_a_published_method_is_compared_with_the_default(cli, office):
    command = (
        "evaluate",
        office,
        "--scale",
        "0-15",
        "--fast",
        "--reference",
        CLASS.parent / "model-essay.txt",
    )
    run = cli(*command, "--method", "keywords")
    keywords, default = ({row["metric"]: float(row["value"]) for row in r.rows} for r in (run, cli(*command)))
    assert keywords["default_qwk"] == default["qwk"] > keywords["qwk"] and "default method" in run.err
    assert keywords["qwk_over_default"] == pytest.approx(keywords["qwk"] - default["qwk"], abs=2e-4)


def test_a_mark_for_an_earlier_text_is_left_out_as_it_is_in_scoring(cli, office, marks):
    cli("score", office, "--scale", "0-15", "--fast", "-o", "sheet.csv")
    rows = [{"id": row["id"], "text": row["text"]} for row in read_csv(office)]
    rows[0]["text"] = rows[1]["text"][:200] + " I have written it all again since then."
    run = cli("evaluate", write_csv("later.csv", rows), "--marks", "sheet.csv", "--scale", "0-15", "--fast")
    assert run.rows[0]["essays"] == str(len(marks) - 1) and "changed" in run.err
