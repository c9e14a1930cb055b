import math
from pathlib import Path

import numpy as np
import pytest
from conftest import CLASS, write_csv
from other_topics import FOOTBALL, FREE

import comarker
from comarker.essays.checks.topic.divergence import (
    CohortScores,
    Lexicon,
    fit_line,
    score_cohort,
    target_threshold,
)
from comarker.text.languages import CHINESE, ENGLISH

WORDS = ["rose", "tulip", "daisy", "lily", "goal", "ball", "kick", "match"]
VECTORS = {word: np.array([n < 4, n >= 4, n / 100]) for n, word in enumerate(WORDS)}
BACKGROUND = Lexicon._with(WORDS, [1] * 8, VECTORS)


def test_expansion_adds_each_of_the_three_nearest_words_once():
    expanded = BACKGROUND.expanded(BACKGROUND.columns("The rose, the rose and an unknown tulip", ENGLISH))
    assert [WORDS[column] for column in expanded] == ["rose", "rose", "tulip", "daisy", "lily"]


def test_a_worked_cohort():
    cohort = score_cohort(["rose", "rose tulip", "tulip", "goal"], ENGLISH, BACKGROUND)
    assert cohort.divergence == pytest.approx(2 * 0.5**0.5 / 6)
    assert cohort.model_essay == 1
    assert cohort.scores == pytest.approx([1, 1, 1, 0])


def test_a_corpus_gives_the_vocabulary_and_idf():
    lexicon = Lexicon.from_corpus(["rose tulip daisy lily"] * 5 + ["rose goal"] * 4, ENGLISH, VECTORS)
    assert dict(zip(lexicon.words, lexicon.idf, strict=True)) == pytest.approx(
        {"rose": math.log(9 / 10), **dict.fromkeys(["tulip", "daisy", "lily"], math.log(9 / 6))}
    )


def test_target_thresholds():
    scores = np.array([0.1, 0.2, 0.3, 0.5])
    assert target_threshold(scores, np.array([True, False, True, False])) == pytest.approx(0.4)
    assert target_threshold(scores, np.zeros(4, bool)) == pytest.approx(0.05)


def test_the_three_methods_on_two_worked_cohorts():
    cohorts = [
        CohortScores(0.1, np.array([0.1, 0.3, 0.4, 0.5]), 3),
        CohortScores(0.3, np.array([0.5, 0.7, 0.8, 0.9]), 3),
    ]
    labels = [np.array([True, False, False, False])] * 2
    for method in ("divergence", "estimated"):
        line = fit_line(method, cohorts, labels)
        assert (line.slope, line.intercept) == pytest.approx((2, 0))
    fixed = fit_line("fixed", cohorts, labels)
    assert fixed.slope == 0 and 0.1 < fixed.intercept < 0.1001


@pytest.fixture
def labelled(texts):
    gardens = list(texts.values())
    cohorts = {"A": (gardens[:18], FREE[1:3]), "B": (gardens[18:], FREE[3:5]), "C": (FOOTBALL, FREE[5:6])}
    rows = [
        {"id": f"{name}{off}{n}", "cohort": name, "text": text, "off_topic": ["no", "yes"][off]}
        for name, groups in cohorts.items()
        for off, group in enumerate(groups)
        for n, text in enumerate(group)
    ]
    return write_csv("labelled.csv", rows)


@pytest.mark.parametrize("method", ["divergence", "fixed", "estimated"])
def test_built_in_parameters_rank_the_strays_last(cli, labelled, method):
    rows = [row for row in cli("offtopic", labelled, "--method", method).rows if row["cohort"] == "A"]
    rows.sort(key=lambda row: float(row["relevance"]))
    assert {row["id"] for row in rows[:2]} == {"A10", "A11"} and rows[0]["off_topic"] == "yes"


@pytest.mark.parametrize(
    ("language", "word", "neighbour"),
    [(ENGLISH, "teacher", "teachers"), (ENGLISH, "tomato", "tomatoes"), (CHINESE, "父亲", "爸爸")],
)
def test_the_built_in_neighbours_belong_to_their_words(language, word, neighbour):
    lexicon = Lexicon.built_in(language)
    assert len(lexicon.neighbours) == len(lexicon.words)
    assert neighbour in [lexicon.words[n] for n in lexicon.neighbours[lexicon.words.index(word)]]


@pytest.mark.parametrize("own", ["corpus", "vectors"])
def test_training_with_ones_own_corpus_or_vectors(cli, labelled, own):
    pytest.importorskip("gensim")
    Path("w.txt").write_text("8 3\n" + "".join(f"{w} {' '.join(map(str, v))}\n" for w, v in VECTORS.items()))
    source = ("--corpus", labelled) if own == "corpus" else ("--vectors", "w.txt")
    assert "Fitted on 3 cohorts" in cli("train", "offtopic", labelled, *source, "-o", "t.comarker").err
    rows = cli("offtopic", labelled, "--model", "t.comarker").rows
    assert all((float(r["relevance"]) < float(r["threshold"])) == (r["off_topic"] == "yes") for r in rows)
    assert min(rows[:20], key=lambda row: float(row["relevance"]))["id"].startswith("A1")
    cli("offtopic", labelled, "--model", "t.comarker", "--method", "fixed").refused("divergence")
    cli("score", CLASS, "--model", "t.comarker").refused("offtopic")


def test_training_needs_labels(cli):
    cli("train", "offtopic", CLASS, "-o", "t.comarker").refused("s01.txt", "`off_topic`")


def test_a_model_can_be_trained_and_used_without_a_file(labelled):
    pytest.importorskip("gensim")
    model = comarker.train_off_topic(labelled, corpus=labelled)
    model.save("t.comarker")
    unsaved, saved = (comarker.find_off_topic(labelled, model=m).results for m in (model, "t.comarker"))
    assert unsaved == saved and {result.off_topic for result in saved} == {"yes", "no"}


@pytest.mark.parametrize(
    ("setting", "options"),
    [("scale", {"scale": "0-15"}), ("prompt", {"prompt": "Gardens", "method": "fixed"})],
)
def test_an_option_that_does_not_apply_is_refused(labelled, setting, options):
    for job in (comarker.find_off_topic, comarker.train_off_topic):
        with pytest.raises(comarker.ComarkerError) as refusal:
            job(labelled, **options)
        assert refusal.value.setting == setting
