"""How a synthetic question's formulas, passage and plain text are shown."""

import threading

import pytest
from hypothesis import given
from hypothesis import strategies as st
from lxml import html

from comarker import Pair, Question
from comarker.jobs.bank.review import pasted_questions
from comarker.reports.bank_report import bank_report, side
from comarker.reports.bank_text import highlighted, mathml


def kinds(text):
    return [run.kind for run in highlighted(text, text)]


def page(a, b="Other", verdict="duplicate"):
    return html.fromstring(
        bank_report([Pair(Question("a", a), Question("b", b), verdict, 1, None, "")], "", "en")
    )


@given(st.text("ab 12长江,", max_size=20), st.text("ab 12长江,", max_size=20))
def test_highlighting_loses_no_text(a, b):
    assert "".join(run.text for run in highlighted(a, b)) == a.strip()


def test_underlining_is_shown_as_a_difference():
    runs = [run[:3] for run in highlighted("a <u>b</u>", "<u>a</u> b")]
    assert runs == [("a", True, ""), (" ", False, ""), ("b", True, "line")]


@pytest.mark.parametrize(
    "formula", [r"$\frac12$", r"$$x^2$$", r"\(a \textless b\)", r"\frac{1}{n-1}", "x^{2}"]
)
def test_a_formula_is_drawn_however_it_is_marked(formula):
    assert kinds(f"Work out {formula} now") == ["words", "formula", "words"]


@pytest.mark.parametrize("text", ["It costs $5 and $6.", r'printf("a\n");', r"Open C:\temp\new", "a_b ~ c"])
def test_prices_and_code_stay_as_typed(text):
    assert [run.text for run in highlighted(text, text)] == [text]


def test_only_the_formula_that_differs_is_highlighted():
    runs = highlighted("If $x^2=4$, find $x+1$", "If $x^2 = 4$, find $x+2$")
    assert [run.differs for run in runs if run.kind == "formula"] == [False, True]


def test_a_percentage_does_not_hide_the_rest_of_a_formula():
    assert html.fromstring(mathml("50%+17")).text_content() == "50%+17"


@given(
    st.lists(
        st.sampled_from([*'${}<>"&\ue0040', r"\text{", "<script>", "<img src=x onerror=y>", r"\href{u}"])
    )
)
def test_a_users_text_never_becomes_markup(parts):
    shown = page("".join(parts)).find_class("question")[0]
    assert all(e.tag in ("p", "span", "mark") or e.tag.startswith("m") for e in shown.iter())
    assert not shown.xpath(
        ".//@*[name()='href' or name()='src' or name()='style' or starts-with(name(), 'on')]"
    )


@pytest.mark.parametrize(
    "opening, closing", [("{", "}"), (r"\sqrt", ""), (r"\left(", r"\right)"), ("x^{", "}")]
)
def test_deep_nesting_fits_the_small_stack_of_a_thread_on_macos(opening, closing):
    drawn, usual = [], threading.stack_size(512 * 1024)
    thread = threading.Thread(
        target=lambda: drawn.extend(mathml(f"{opening * n} x{closing * n}") for n in (45, 100, 450))
    )
    thread.start()
    threading.stack_size(usual)
    thread.join()
    assert drawn[0] and drawn[2] is None


def test_the_question_comes_before_a_long_passage():
    passage = "The ferry left at dawn. " * 20
    question = Question("q", f"{passage}\nName the vessel.", passage_lines=1)
    shown = side(question, question)
    assert shown.stem[0].text == "Name the vessel." and shown.passage[0].text == passage.strip()
    assert (
        page(f"{passage}\nWhen did it leave?").find_class("question")[0].text_content()
        == "When did it leave?"
    )


def test_a_report_folds_its_variants_away():
    assert page("One", verdict="variant").xpath("//details[not(@open)]//*[@class='pair']")
    assert not page("One", verdict="overlap").xpath("//details")


@pytest.mark.parametrize(
    ("text", "options"),
    [
        ("1. Who wrote Emma?\n2. Which is red?\nA. Mars\nB. Venus\nAnswer: A", [0, 2]),
        ("Who wrote Emma?\nWho wrote Ulysses?", [0, 0]),
        ("Define osmosis.\n\nDefine diffusion.\n\nName a gas.", [0, 0, 0]),
        ("Which is red?\nA. Mars\nB. Venus\nAnswer: A\nWhich is hot?\nA. Mars\nB. Venus\nC. Pluto", [2, 3]),
        ("Which is red?\n\nA. Mars\n\nB. Venus\n\nAnswer: A", [2]),
        (
            "最长的河是（ ）\nA.长江\nB.黄河\n答案：A\n解析：长江最长。\n\n最高的山是（ ）\nA.泰山\nB.华山",
            [2, 2],
        ),
        ("The ferry left at dawn. " * 12 + "\n\nWhen did it leave?", [0]),
    ],
)
def test_pasted_questions_are_told_apart(text, options, tmp_path):
    assert [len(question.options) for question in pasted_questions(text, tmp_path)] == options


def test_a_blank_in_latex_is_drawn():
    text = r"Add $1$ and \uline{~~~} to make ``ten''."
    runs = [(run.text, run.under) for run in highlighted(text, text)]
    assert runs == [("Add 1 and ", ""), ("   ", "line"), (" to make “ten”.", "")]


def test_a_formula_may_use_the_usual_macros_and_define_none():
    assert html.fromstring(mathml(r"\left { 1,\ldots,n \right }")).text_content() == "{1,...,n}"
    assert mathml(r"\def\a{\sqrt{\sqrt{\a}}}\a") is None
