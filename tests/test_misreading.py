"""A doubtful word of a scanned essay is never the student's error."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from test_points import POINTS, WAYS, classmates

import comarker
from comarker import Essay, Scan
from comarker.essays.scoring.estimates import Estimates
from comarker.essays.scoring.features import Texts
from comarker.essays.scoring.misreading import Transcript, allowing_for, error_rate
from comarker.essays.scoring.surface import feature_names
from comarker.formats.scans.transcripts import transcribed
from comarker.records import Scale
from comarker.text.languages import ENGLISH
from comarker.text.tagger import Tags

OPTIONS = {"scale": "0-15", "fast": True}


def from_paper(essay, every=12, doubted=True):
    """With two letters of every so many words swapped."""
    words = essay.text.split(" ")
    for place in range(3, len(words), every):
        if (word := words[place]).isalpha() and len(word) > 3:
            words[place] = ("[{}?]" if doubted else "{}").format(word[0] + word[2] + word[1] + word[3:] + "x")
    return transcribed(essay, " ".join(words), hard=False)


def scored(essays, changed, **options):
    marking = comarker.score([changed if e.id == changed.id else e for e in essays], **OPTIONS, **options)
    return marking, next(result for result in marking.results if result.id == changed.id)


def test_doubtful_words_cost_less_than_misspellings_and_widen_the_interval(essays, twenty):
    essay, marks = essays[-1], {id_: 10 * mark for id_, mark in twenty.items()}
    typed, misspelt, doubted = (
        comarker.score([*essays[:-1], last], scale="0-150", fast=True, marks=marks).results[-1]
        for last in (essay, from_paper(essay, 8, doubted=False), from_paper(essay, 8))
    )
    assert doubted.estimate > misspelt.estimate and doubted.estimate > typed.estimate - 3
    assert doubted.high - doubted.low > typed.high - typed.low


def test_a_doubtful_word_is_not_counted_as_unknown():
    essay = transcribed(Essay("e", ""), "We [wnet?] to the [pakr?] and [i?] ran.", hard=False)
    rows = Texts([essay.text, Transcript.of(essay.text, essay)], ENGLISH).features.surface
    faults = [feature_names().index(name) for name in ("unknown_words", "lower_case_i")]
    assert rows[0, faults].all() and not rows[1, faults].any()


def test_the_taggers_errors_at_and_beside_a_doubtful_word_are_not_counted():
    essay = transcribed(Essay("e", ""), "One two [three?] four five six seven eight nine ten", hard=False)
    tags = Tags(0.3, np.array([2, 3, 8]), np.ones((3, 1)), np.zeros((3, 1)), np.zeros((3, 1)))
    assert error_rate(Transcript.of(essay.text, essay), tags) == pytest.approx(1 / 7)


def test_a_doubtful_word_gets_no_correction_and_the_students_own_misspelling_does(essays):
    essay = transcribed(essays[0], f"{essays[0].text} I was happy becuase my [freind?] came.", hard=False)
    marking, _ = scored(essays[:6], essay, feedback=True)
    marked = {essay.text[mistake.start : mistake.end] for mistake in marking.feedback[essay.id].mistakes}
    assert "becuase" in marked and "freind" not in marked


def test_a_scrawl_is_never_called_gibberish_scored_or_corrected(essays):
    words = essays[0].text.split()
    shuffled = " ".join(np.random.default_rng(0).permutation(words))
    assert scored(essays[:6], replace(essays[0], text=shuffled))[1].flags == ("gibberish",)
    for essay in (
        transcribed(essays[0], f"[{words[0]}?] {shuffled}", hard=False),
        from_paper(essays[0], every=1),
    ):
        marking, result = scored(essays[:6], essay, feedback=True)
        assert (result.flags, result.score, result.review) == (("hard_to_read",), None, True)
        assert not marking.feedback[essay.id].mistakes


def test_a_point_that_may_be_misread_is_unsure():
    others = [Essay(id_, text) for id_, text in classmates().items()]
    partial = f"{WAYS[0][0]} {WAYS[1][0]} People have admired them for centuries."
    for transcript, answer in ((partial, "no"), (partial.replace("admired", "[admired?]"), "unsure")):
        essay = transcribed(Essay("e", ""), transcript, hard=False)
        assert scored([*others, essay], essay, points=POINTS)[1].points == ("yes", "yes", answer)


def test_a_length_that_doubtful_words_could_bring_within_the_limit_is_not_flagged(essays):
    essay, limit = essays[0], f"at least {round(1.09 * len(essays[0].text.split()))}"
    assert "outside_length" in scored(essays[:6], essay, words=limit)[1].flags
    assert scored(essays[:6], from_paper(essay, every=6), words=limit)[1].flags == ()


@given(st.data())
def test_doubtful_words_are_found_again_in_the_prepared_text(data):
    words = data.draw(st.lists(st.sampled_from(["“dog”", "cat,", "ran  ", "it’s", "far.\n\n"]), max_size=30))
    place = data.draw(st.integers(0, len(words)))
    before = " ".join([*words[:place], ""])
    text = before + " ".join(["zqxwv", *words[place:]])
    prepared = ENGLISH.prepare(text)
    spans = Scan(doubtful=((len(before), len(before) + 5),)).doubtful_in(text, prepared)
    assert [prepared[start:end] for start, end in spans] == ["zqxwv"]


@pytest.mark.parametrize("cost", [0, 2])
def test_the_marks_show_what_misreading_costs_in_this_class(cost):
    truth, doubts = np.random.default_rng(0).normal(5, 1.5, 400), np.tile([0, 0.1], 200)
    read, scale = Estimates(truth - cost * (doubts > 0), np.ones(400)), Scale.parse("0-10")

    def unfairness(marks):
        misses = allowing_for(doubts, marks, read, scale).values - truth
        return abs(misses[1::2].mean() - misses[::2].mean())

    assert unfairness(np.full(400, np.nan)) > 0.8 and unfairness(truth) < 0.1
