"""The tagger's error rate as evidence for the scorer."""

import json
from pathlib import Path

import numpy as np
import pytest
from conftest import CLASS, EXAMPLES, default_encoder, read_csv

import comarker
from comarker import Standard
from comarker.essays.scoring.features import Texts
from comarker.runtime.executor import Executor
from comarker.text.encoder import Encoder
from comarker.text.languages import ENGLISH

STANDARDS = Path(__file__).with_name("standards")
NEXT = EXAMPLES / "next-task" / "essays.csv"
FIVE = {row["id"]: int(row["mark"]) for row in read_csv(NEXT.with_name("marks.csv"))[:5]}


@pytest.fixture(autouse=True)
def encoder():
    default_encoder(ENGLISH.essay_encoder)
    return Encoder(ENGLISH.essay_encoder, Executor())


def estimates(marking):
    return {r.id: r.estimate for r in marking.results}


def test_faulty_writing_has_a_higher_rate_and_without_a_tagger_there_is_none(encoder):
    texts = [
        "My parents are very kind, and they help me with my work.",
        "My parent is very kinds and help me in my works.",
    ]
    right, wrong = Texts(texts, ENGLISH, encoder).features.errors
    assert wrong > 2 * right
    assert np.isnan(Texts(texts, ENGLISH).features.errors).all()


def test_a_saved_model_keeps_reading_it(twenty, tmp_path):
    trained = comarker.train_scorer(CLASS, scale="0-15", marks=twenty)
    trained.model.save(tmp_path / "model.comarker")
    later = estimates(comarker.score(CLASS, model=tmp_path / "model.comarker"))
    assert all(scorer.prior_.error_model for scorer in trained.model.scorers.values())
    assert all(
        later[r.id] == pytest.approx(r.estimate, abs=1e-3)
        for r in trained.results
        if r.id not in twenty and r.estimate
    )


def test_a_standard_without_error_rates_gives_the_scores_that_it_gave():
    standard = Standard.load(STANDARDS / "without-error-rates.comarker")
    now = estimates(comarker.score(NEXT, scale="0-15", marks=FIVE, standard=standard))
    # The encoder's integer arithmetic differs a little between processors.
    assert now == pytest.approx(json.loads((STANDARDS / "scores.json").read_bytes()), abs=0.05)


def test_tasks_with_and_without_error_rates_make_one_standard(twenty, tmp_path):
    earlier = Standard.load(STANDARDS / "without-error-rates.comarker")
    comarker.score(NEXT, scale="0-15", marks=FIVE, standard=earlier).standard.save(tmp_path / "both.comarker")
    both, essays = Standard.load(tmp_path / "both.comarker"), [r["text"] for r in read_csv(NEXT)]
    retold = [comarker.Essay(str(n), f"{text} That is all.") for n, text in enumerate(essays)]
    trained = comarker.train_scorer(retold, scale="0-15", marks={"0": 5, "1": 13}, standard=both)
    assert len(both.tasks) == 2 and all(
        scorer.prior_.error_model for scorer in trained.model.scorers.values()
    )
    assert estimates(trained)["4"] > estimates(trained)["5"] + 4
