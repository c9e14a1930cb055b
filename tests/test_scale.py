import pytest
from hypothesis import given
from hypothesis import strategies as st

from comarker import ComarkerError, Scale


@pytest.mark.parametrize("typed", ["12", "12/15", "12 / 15", "12分", "１２", "12.0", "12,0", " 12 points"])
def test_marks_are_read_as_people_type_them(typed):
    assert Scale.parse("0-15").read(typed) == 12


@pytest.mark.parametrize("typed", ["absent", "16", "-1", "12/20", "12.5", "nan", "80%", "15-Dec"])
def test_what_is_not_on_the_scale_is_refused(typed):
    with pytest.raises(ValueError, match="0-15"):
        Scale.parse("0-15").read(typed)


def test_labels_count_from_the_lowest():
    scale = Scale.parse("F, D，C,B,B+,A")
    assert (scale.read("b+"), scale.show(scale.nearest(4.6))) == (4, "A")


@pytest.mark.parametrize(
    "text", ["A,B,C,D,F", "优,良,中,差", "5,4,3", "15-0", "0-10:3", "0-5:0", "15", "A,A"]
)
def test_scales_that_are_upside_down_or_malformed_are_refused(text):
    with pytest.raises(ComarkerError, match="scale"):
        Scale.parse(text)


@pytest.mark.parametrize(
    "text", ["1-5,0.5", "1-5, 0,5", "1－5，0.5", "1-5;0,5", "1 to 5 by 0.5", "1-5, step .5", "1到5分:0.5"]
)
def test_a_step_is_read_however_it_follows_the_range(text):
    assert Scale.parse(text) == Scale(1, 5, 0.5)


def test_decimal_commas_and_bands_are_not_taken_for_a_step():
    assert Scale.parse("0,5-5,5") == Scale(0.5, 5.5)
    assert Scale.parse("0-4,5-9,10").labels == ("0-4", "5-9", "10")


@pytest.mark.parametrize(
    ("text", "why"),
    [
        ("15-0", "lowest mark must come first"),
        ("0-5:0", "more than 0"),
        ("0-10:3", "steps of 3 from 0 do not land on 10"),
        ("0-100,5", "steps of 1 from 0 do not land on 100.5"),
        ("0-" + "9" * 400, "more than 10,000 steps"),
        ("0-10,0,5", "put a colon"),
        ("15", "needs a lowest mark and a highest"),
        ("F,,A", "a grade is missing"),
        ("C,B,b,A", "the grade B twice"),
    ],
)
def test_a_refused_scale_says_why(text, why):
    with pytest.raises(ComarkerError, match=why):
        Scale.parse(text)


@given(st.integers(-5, 5), st.integers(1, 40), st.sampled_from([0.1, 0.25, 0.5, 1, 5]), st.floats(-300, 300))
def test_the_nearest_mark_is_on_the_scale_and_reads_back(low, steps, step, value):
    scale = Scale.parse(f"{low}-{low + steps * step:g}:{step}")
    mark = scale.nearest(value)
    assert scale.read(scale.show(mark)) == mark
    assert abs(mark - min(max(value, scale.low), scale.high)) <= step / 2 + 1e-6
    assert Scale.parse(str(scale)) == scale
