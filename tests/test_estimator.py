import pickle

import numpy as np
import pytest
from conftest import CLASS
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.model_selection import cross_val_predict

import comarker
from comarker import ComarkerError, Scorer

MODEL_ESSAY = (CLASS.parent / "model-essay.txt").read_text(encoding="utf-8")


@pytest.mark.parametrize(
    ("options", "least"), [({}, 0.85), ({"method": "keywords", "references": [MODEL_ESSAY]}, 0)]
)
def test_it_works_in_cross_val_predict(texts, marks, options, least):
    given = [marks[id_] for id_ in texts]
    found = cross_val_predict(Scorer(scale="0-15", fast=True, **options), list(texts.values()), given, cv=3)
    assert np.corrcoef(found, given)[0, 1] > least and 0 <= found.min() < found.max() <= 15


def test_it_gives_what_score_gives_and_survives_cloning_and_pickling(texts, essays, twenty):
    scorer = clone(Scorer(scale="0-15", fast=True)).fit(texts.values(), [twenty.get(id_) for id_ in texts])
    marking = comarker.score(essays, scale="0-15", marks=twenty, fast=True)
    found = pickle.loads(pickle.dumps(scorer)).predict(texts.values())
    assert found[20:] == pytest.approx([r.estimate for r in marking.results[20:]], abs=1e-4)
    assert scorer.closeness_ == marking.closeness and scorer.results([""])[0].flags == ("empty",)


def test_letters_may_be_given_as_text_or_as_positions(texts, marks):
    places = [(marks[id_] - 1) // 3 for id_ in texts]
    first, second = (
        Scorer(scale="F,D,C,B,A", fast=True).fit(texts.values(), given).predict(texts.values())
        for given in (np.array(places), ["FDCBA"[place] for place in places])
    )
    assert np.array_equal(first, second) and first.max() > 3


def test_mistakes_are_named(texts):
    scorer = Scorer(scale="0-15", fast=True)
    with pytest.raises(NotFittedError):
        scorer.predict(["Gardens teach patience."])
    for essays, given, words in (
        (texts.values(), [1], "36 texts"),
        ("An essay", [1], "list"),
        (["A b."], [16], "16"),
    ):
        with pytest.raises(ComarkerError, match=words):
            scorer.fit(essays, given)
