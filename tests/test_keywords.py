from collections import Counter

import numpy as np
import pytest
from conftest import CLASS

from comarker import Scale
from comarker.essays.scoring.keywords import keyword_estimates, keywords, similarities
from comarker.text.languages import ENGLISH


def test_similarity_is_the_cosine_of_stemmed_counts_without_stop_words():
    found = similarities(["The gardens, the garden and 3 roses!"], ["cars", "a garden of weeds"], ENGLISH)
    assert found[0] == pytest.approx(2 / (5**0.5 * 2**0.5))


def test_the_twenty_heaviest_terms_are_the_keywords():
    counts = Counter({"everywhere": 3, **{f"rare{n}": 1 for n in range(20)}})
    assert keywords(counts, Counter(everywhere=50), 50) == set(counts) - {"everywhere"}


def test_a_short_essay_gets_an_effort_mark_and_the_model_essay_full_marks(texts):
    model = texts["s06"]
    short = [" ".join(ENGLISH.words(model)[:count]) for count in (1, 30, 59)]
    estimates, _ = keyword_estimates([*short, model], np.full(4, np.nan), [model], Scale(0, 25), ENGLISH)
    assert estimates.values == pytest.approx([2.05, 3.5, 4.95, 25])


def test_marks_set_a_monotone_mapping(texts, twenty):
    essays, model = list(texts.values()), [(CLASS.parent / "model-essay.txt").read_text(encoding="utf-8")]
    marks = np.array([twenty.get(id_, np.nan) for id_ in texts])
    values = keyword_estimates(essays, marks, model, Scale(0, 15), ENGLISH)[0].values
    rest = [row for row in np.argsort(similarities(essays, model, ENGLISH)) if row >= 20 and values[row] > 3]
    assert np.all(np.diff(values[rest]) >= 0) and values[rest].mean() > 7


def test_the_command_needs_a_model_essay(cli):
    command = ("score", CLASS, "--scale", "0-15", "--method", "keywords")
    cli(*command).refused("--reference")
    assert {row["basis"] for row in cli(*command, "--reference", CLASS.parent / "model-essay.txt").rows} == {
        "provisional"
    }
