from collections import Counter

import numpy as np
import pytest
from conftest import CLASS

from comarker import Scale
from comarker.essays.scoring.features import Texts
from comarker.essays.scoring.keywords import KeywordScorer, keywords
from comarker.text.languages import ENGLISH


def fitted(essays, references, marks=None, high=25):
    marks = np.full(len(essays), np.nan) if marks is None else marks
    return KeywordScorer(Scale(0, high), Texts(references, ENGLISH)).fit(Texts(essays, ENGLISH), marks)


def test_similarity_is_the_cosine_of_stemmed_counts_without_stop_words():
    essays = ["The gardens, the garden and 3 roses!"]
    found = fitted(essays, ["cars", "a garden of weeds"]).similarities(essays)
    assert found[0] == pytest.approx(2 / (5**0.5 * 2**0.5))


def test_the_twenty_heaviest_terms_are_the_keywords():
    counts = Counter({"everywhere": 3, **{f"rare{n}": 1 for n in range(20)}})
    assert keywords(counts, dict.fromkeys(counts, 4) | {"everywhere": 1}) == set(counts) - {"everywhere"}


def test_an_essay_on_the_topic_is_above_a_stranger_though_the_whole_class_uses_the_topics_words(texts):
    essays, model = list(texts.values())[:20], (CLASS.parent / "model-essay.txt").read_text(encoding="utf-8")
    stranger = (
        "I think that people should learn to swim. Every summer we go to the sea, and my father teaches us."
    )
    scorer = fitted([*essays, stranger], [model])
    assert scorer.similarities([stranger])[0] < np.median(scorer.similarities(essays)) / 2
    assert fitted(essays[:1], [model]).similarities(essays[:1]) == scorer.similarities(essays[:1])


def test_a_short_essay_gets_an_effort_mark_and_the_model_essay_full_marks(texts):
    model = texts["s06"]
    short = [" ".join(ENGLISH.words(model)[:count]) for count in (1, 30, 59)]
    estimates = fitted([*short, model], [model]).estimates_
    assert estimates.values == pytest.approx([2.05, 3.5, 4.95, 25])


def test_marks_set_a_monotone_mapping(texts, twenty):
    essays, model = list(texts.values()), [(CLASS.parent / "model-essay.txt").read_text(encoding="utf-8")]
    marks = np.array([twenty.get(id_, np.nan) for id_ in texts])
    scorer = fitted(essays, model, marks, 15)
    values = scorer.predict(Texts(essays, ENGLISH)).values
    rest = [row for row in np.argsort(scorer.similarities(essays)) if row >= 20 and values[row] > 3]
    assert np.all(np.diff(values[rest]) >= 0) and values[rest].mean() > 7


def test_the_command_needs_a_model_essay(cli):
    command = ("score", CLASS, "--scale", "0-15", "--method", "keywords")
    cli(*command).refused("--reference")
    assert {row["basis"] for row in cli(*command, "--reference", CLASS.parent / "model-essay.txt").rows} == {
        "provisional"
    }
