from pathlib import Path

import pytest
from conftest import CLASS, read_csv, write_csv
from hypothesis import given
from hypothesis import strategies as st

import comarker
from comarker import Scale
from comarker.records import Rubric, Trait

TRAITS = ["--mark-column", "content=0-15", "--mark-column", "style=1-5:0.5", "--fast"]
WEIGHTS = ["--weight", "content=1", "--weight", "style=2"]


def typed_in(path, marks):
    typed = {id_: {"content": mark, "style": 1 + round(mark / 15 * 8) / 2} for id_, mark in marks.items()}
    write_csv(path, [row | typed.get(row["id"], {}) for row in read_csv(path)])


@pytest.fixture
def sheet(cli, twenty):
    assert cli("score", CLASS, *TRAITS, "-o", "c.csv").status == 0
    typed_in("c.csv", twenty)
    return Path("c.csv")


def test_each_trait_has_its_own_scale_columns_and_interval_and_the_total_adds_up(cli, sheet, twenty):
    assert "score" not in read_csv(sheet)[0]
    for _ in range(2):
        assert cli("score", CLASS, *TRAITS, *WEIGHTS, "--marks", sheet, "-o", sheet).status == 0
    for row in read_csv(sheet):
        value = {key: float(cell) for key, cell in row.items() if key.endswith(("score", "low", "high"))}
        assert row["content"] == str(twenty.get(row["id"], "")) and 1 <= value["style_score"] <= 5
        assert value["score"] == value["content_score"] + 2 * value["style_score"]
        assert row["basis"] == ("mark" if row["content"] else "calibrated")
        if not row["content"]:
            assert (
                value["content_low"] + 2 * value["style_low"]
                <= value["low"]
                <= value["score"]
                <= value["high"]
            )


def test_no_traits_marks_are_lost_and_no_machine_score_becomes_one(cli, sheet):
    cli("score", CLASS, *TRAITS, "-o", sheet).refused("did not read")
    assert cli("score", CLASS, *TRAITS[:2], "--fast", "--marks", sheet, "-o", sheet).status == 0
    assert sum(bool(row["style"]) for row in read_csv(sheet)) == 20


def test_a_traits_score_that_is_typed_over_is_refused(cli, sheet):
    cli("score", CLASS, "--mark-column", "style_score=1-5:0.5", "--fast", "--marks", sheet).refused(
        "`mark` column"
    )
    write_csv(sheet, [row | {"style_score": "0"} for row in read_csv(sheet)])
    cli("score", CLASS, *TRAITS, "--marks", sheet, "-o", sheet).refused("style_score", "typed over")


def test_traits_come_from_the_essays_table_and_one_may_be_called_score(cli, texts, twenty):
    write_csv(
        "e.csv",
        [
            {
                "id": i,
                "text": t,
                "Score": twenty.get(i),
                "Grade": (i in twenty and "CBA"[twenty[i] // 6]) or "",
            }
            for i, t in texts.items()
        ],
    )
    options = ["--mark-column", "score=0-15", "--mark-column", "grade=C,B,A", "--fast"]
    assert cli("score", "e.csv", *options, "-o", "c.xlsx").status == 0
    rows = cli("score", CLASS, *options, "--marks", "c.xlsx").by_id
    assert rows["s01"]["score_mark"] == str(twenty["s01"]) and rows["s32"]["grade_score"] == "A"
    cli("score", "e.csv", *options, "--weight", "grade=1").refused("numbers")
    cli("score", "e.csv", *options, "--mark-column", "gramar=1-5").refused("gramar")


def test_a_saved_model_and_the_report_have_every_trait(cli, sheet, page):
    assert (
        "style – Calibrated"
        in cli("train", "scorer", CLASS, *TRAITS, *WEIGHTS, "--marks", sheet, "-o", "m").err
    )
    marking = comarker.score(CLASS, model="m", report="r.html")
    assert (list(marking.traits), str(marking.scale)) == (["content", "style"], "2-25")
    assert "For style, you got" in next(iter(marking.pages("en").values())).text
    page.goto(Path("r.html").resolve().as_uri())
    assert "style – Scores" in page.inner_text("main") and "For content, you got" in page.inner_text(
        ".student >> nth=0"
    )


@given(
    st.lists(st.tuples(st.sampled_from([0.25, 0.3, 1, 1.5, 4]), st.integers(2, 10)), min_size=1, max_size=4)
)
def test_every_total_is_on_the_totals_scale(parts):
    scale = Rubric(
        tuple(Trait(str(n), Scale(1, 5, 0.5), weight) for n, (weight, _) in enumerate(parts))
    ).total
    total = sum(weight * halves / 2 for weight, halves in parts)
    assert scale.nearest(total) == pytest.approx(total)
