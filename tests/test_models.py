import json
import zipfile
from pathlib import Path

import numpy as np
import pytest
from conftest import CLASS, make_encoder
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from large import many_essays
from other_topics import FOOTBALL

import comarker
from comarker import ComarkerError, Essay, Scale
from comarker.essays.scoring.features import Texts
from comarker.essays.scoring.prior import builtin_prior
from comarker.essays.scoring.saved import ScoringModel
from comarker.essays.scoring.scorer import GpScorer
from comarker.records import Rubric
from comarker.text.languages import ENGLISH
from comarker.text.ngrams import character_ngrams

RELEASED = Path(__file__).parent / "released" / "models"
SECRET = "Zyxquovia"


@pytest.fixture(scope="module")
def trained(essays, twenty, tiny, tmp_path_factory):
    path = tmp_path_factory.mktemp("model") / "garden.comarker"
    class_ = [Essay("s01", f"{essays[0].text} We live in {SECRET}."), *essays[1:]]
    return path, comarker.train_scorer(class_, path, scale="0-15", marks=twenty, encoder=tiny)


def test_a_saved_model_scores_a_later_class_as_the_first_run_did(trained, essays):
    path, first = trained
    for later in (essays[20:], essays[20:21]):
        for now, then in zip(comarker.score(later, model=path).results, first.results[20:], strict=False):
            assert (now.estimate, now.low, now.basis) == (
                pytest.approx(then.estimate, abs=1e-4),
                then.low,
                "calibrated",
            )


def test_marks_stand_and_do_not_refit_it(trained, essays):
    plain = comarker.score(essays[20:], model=trained[0]).results
    marked = comarker.score(essays[20:], model=trained[0], marks={"s21": 1}).results
    assert (marked[0].score, marked[0].flags) == (1, ("mark_disagrees",))
    assert marked[1:] == plain[1:]


def test_it_holds_no_text_no_ids_and_no_rare_ngrams(trained):
    with zipfile.ZipFile(trained[0]) as packed:
        assert packed.namelist() == ["model.json", "arrays.safetensors"]
        content = b"".join(map(packed.read, packed.namelist())).lower()
    assert SECRET.lower().encode() not in content and b'"s01"' not in content
    kept = ScoringModel.load(trained[0]).scorers["mark"].scaler_.common_ngrams
    assert not kept[character_ngrams([SECRET], [5]).indices].any()
    assert np.all(kept[character_ngrams(["garden"], [5]).indices])


@pytest.mark.parametrize(
    "option", [("--scale", "0-20"), ("--fast",), ("--language", "zh"), ("--method", "keywords")]
)
def test_options_that_conflict_are_refused(cli, trained, option):
    cli("score", CLASS, "--model", trained[0], *option).refused(option[0])


def test_another_encoder_is_refused(cli, trained, tmp_path):
    cli("score", CLASS, "--model", trained[0], "--encoder", make_encoder(tmp_path / "e", seed=1)).refused(
        "other weights"
    )


@pytest.mark.parametrize(("change", "word"), [({"format": 99}, "newer"), ({"traits": [{}]}, "damaged")])
def test_a_newer_or_altered_file_is_refused(cli, trained, change, word):
    with zipfile.ZipFile(trained[0]) as old, zipfile.ZipFile("new.comarker", "w") as new:
        new.writestr("model.json", json.dumps(json.loads(old.read("model.json")) | change))
        new.writestr("arrays.safetensors", old.read("arrays.safetensors"))
    cli("score", CLASS, "--model", "new.comarker").refused("new.comarker", word)


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture], max_examples=20)
@given(st.floats(0.01, 0.99), st.booleans())
def test_a_cut_or_corrupted_file_is_refused(trained, where, cut):
    data = trained[0].read_bytes()
    at = int(where * len(data))
    Path("bad.comarker").write_bytes(data[:at] + (b"" if cut else bytes([data[at] ^ 255]) + data[at + 1 :]))
    with pytest.raises(ComarkerError, match="damaged"):
        ScoringModel.load(Path("bad.comarker"))


def test_training_needs_marks_and_replaces_only_models(cli):
    command = ("train", "scorer", CLASS, "--scale", "0-15", "--fast")
    cli(*command, "-o", "m.comarker").refused("mark")
    Path("marks.csv").write_bytes((CLASS.parent / "marks.csv").read_bytes())
    cli(*command, "--marks", "marks.csv", "-o", "marks.csv").refused("not a model")
    for _ in range(2):
        assert "Calibrated on 36" in cli(*command, "--marks", "marks.csv", "-o", "m.comarker").err
    assert len(cli("score", CLASS, "--model", "m.comarker").rows) == 36


def test_a_low_rank_model_is_near_the_exact_one_finds_a_slip_and_is_saved_whole():
    essays = many_essays(300)[1:-1]
    features = Texts([essay.text for essay in essays], ENGLISH, None)
    marks = np.array([essay.text.count(".") for essay in essays], float)
    marks[3], marks[250:] = 20, np.nan
    exact, low = (
        GpScorer(Scale(0, 20), builtin_prior("en", None), features.part(slice(1)), None, support).fit(
            features, marks
        )
        for support in (1000, 100)
    )
    assert len(low.support_) == 101 and low.outliers_[3] and low.calibrated
    assert low.estimates_.values == pytest.approx(exact.estimates_.values, abs=0.4)
    ScoringModel(Rubric.of(low.scale), {"mark": low}, ENGLISH).save(Path("low.comarker"))
    later = ScoringModel.load(Path("low.comarker")).scorers["mark"].predict(features.part(slice(250, None)))
    assert np.array([*vars(later).values()]) == pytest.approx(
        np.array([*vars(low.estimates_[250:]).values()]), abs=1e-4
    )


@pytest.mark.parametrize("name", ["one-mark", "traits"])
def test_a_model_of_the_first_release_gives_the_scores_that_it_gave(name):
    """These files are from the synthetic example class."""
    then = json.loads((RELEASED / "scores.json").read_bytes())[name]
    now = {r.id: r for r in comarker.score(CLASS, model=RELEASED / f"{name}.comarker").results}
    assert len(then) > 8
    for id_, (estimate, *rest) in then.items():
        assert now[id_].estimate == pytest.approx(estimate, abs=1e-3)
        assert [now[id_].low, now[id_].high, now[id_].basis] == rest


@pytest.mark.parametrize("released", [False, True])
def test_a_model_claims_no_accuracy_on_another_task(trained, released):
    model = RELEASED / "one-mark.comarker" if released else trained[0]
    marking = comarker.score([Essay(f"f{n}", text) for n, text in enumerate(FOOTBALL)], model=model)
    assert {(r.basis, r.review) for r in marking.results} == {("provisional", True)}
    assert marking.closeness is None and "Calibrated" not in marking.summary and "task" in marking.summary


def test_a_model_is_trained_and_used_without_a_file(essays, twenty):
    first = comarker.train_scorer(essays, scale="0-15", marks=twenty, fast=True)
    first.model.save("later.comarker")
    in_memory, from_file = (
        comarker.score(essays[20:], model=m).results for m in (first.model, "later.comarker")
    )
    assert in_memory == from_file and [r.score for r in in_memory] == [r.score for r in first.results[20:]]
