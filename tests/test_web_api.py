import json
import os
import re
import zipfile
from dataclasses import asdict
from pathlib import Path

import pytest
from conftest import CLASS
from handed_in import saved
from served import BANK, serving

import comarker


@pytest.fixture
def api():
    with serving("data") as user:
        user.cookies.clear()
        user.headers["Authorization"] = f"Bearer {user.secret}"
        user.base_url = user.base_url.join("/api/v1")
        yield user


@pytest.fixture
def sent(texts):
    return [{"id": id_, "text": text} for id_, text in texts.items()]


def stored(api, path):
    return api.post("/models", files={"file": Path(path).read_bytes()})


def test_a_stored_model_scores_as_the_file_does_and_nothing_is_cached(api, sent, twenty, tiny, monkeypatch):
    comarker.train_scorer(CLASS, "class.comarker", scale="0-15", marks=twenty, encoder=tiny)
    expected = comarker.score(CLASS, model="class.comarker").results
    cache = Path(os.environ["COMARKER_HOME"], "cache", "vectors.sqlite")
    before, model = cache.read_bytes(), stored(api, "class.comarker").json()["id"]
    results = api.post("/score", json={"model": model, "essays": sent}).json()["results"]
    assert results == as_json(expected)
    new = {"id": "new", "text": "A garden would give every class a place to learn. " + sent[0]["text"]}
    assert api.post("/score", json={"model": model, "essays": [new]}).status_code == 200
    assert api.post("/offtopic", json={"essays": [new], "fast": True}).status_code == 200
    assert cache.read_bytes() == before
    assert [each["id"] for each in api.get("/models").json()] == [model]
    assert api.delete(f"/models/{model}").status_code == 204
    assert api.post("/score", json={"model": model, "essays": sent}).status_code == 404


def test_a_caller_cannot_name_a_path(api, sent, twenty, tiny):
    comarker.train_scorer(CLASS, "class.comarker", scale="0-15", marks=twenty, fast=True)
    path = str(Path("class.comarker").resolve())
    assert api.post("/score", json={"model": path, "essays": sent}).status_code == 404
    for asked in ({"essays": [str(CLASS)]}, {"essays": sent, "prompt_file": path}):
        assert api.post("/offtopic", json=asked).status_code == 422
    with zipfile.ZipFile(path) as model:
        parts = {name: model.read(name) for name in model.namelist()}
    parts["model.json"] = json.dumps(json.loads(parts["model.json"]) | {"encoder": tiny, "fingerprint": "0"})
    assert "not on this computer" in stored(api, saved("other.comarker", parts)).json()["detail"]
    assert stored(api, BANK).json()["detail"].startswith("model.comarker is damaged")
    assert api.get("/models").json() == []


RUBRIC = [
    {"name": "Content", "scale": "0-15", "weight": 2, "levels": {"15": "Every point is developed."}},
    {"name": "Language", "scale": "0-5", "weight": 1},
]


def as_json(results):
    return json.loads(json.dumps([asdict(result) for result in results]))


@pytest.fixture
def by_trait(twenty):
    return {"Content": twenty, "Language": {id_: mark // 3 for id_, mark in twenty.items()}}


def test_marks_that_are_sent_with_the_essays_score_the_rest(api, sent, twenty):
    marks = twenty | {"s01": f"{twenty['s01']}/15", "s30": "缺考"}
    essays = [essay | {"mark": marks.get(essay["id"])} for essay in sent]
    answer = api.post("/score", json={"scale": "0-15", "fast": True, "essays": essays}).json()
    assert answer["results"] == as_json(comarker.score(CLASS, scale="0-15", marks=marks, fast=True).results)
    absent = answer["results"][29]
    assert (absent["mark"], absent["score"], absent["flags"], absent["review"]) == (
        None,
        None,
        ["absent"],
        False,
    )


def test_a_rubric_gives_each_criterion_and_the_total_from_marks_or_from_a_stored_model(api, sent, by_trait):
    options = {"traits": {"Content": "0-15", "Language": "0-5"}, "weights": {"Content": 2, "Language": 1}}
    expected = comarker.train_scorer(CLASS, "traits.comarker", marks=by_trait, fast=True, **options)
    marked = [e | {"marks": {name: marks.get(e["id"]) for name, marks in by_trait.items()}} for e in sent]
    model = stored(api, "traits.comarker").json()
    assert (model["scale"], [criterion["name"] for criterion in model["rubric"]]) == ("0-35", [*by_trait])
    for asked, marking in (
        ({"rubric": RUBRIC, "fast": True, "essays": marked}, expected),
        ({"model": model["id"], "essays": sent}, comarker.score(CLASS, model="traits.comarker")),
    ):
        answer = api.post("/score", json=asked).json()
        assert (answer["scale"], answer["results"]) == ("0-35", as_json(marking.results))
        for name, trait in marking.traits.items():
            assert answer["traits"][name]["results"] == as_json(trait.results)


def test_absent_stands_for_every_criterion(api, sent):
    essays = [sent[0] | {"mark": "EX"}, *sent[1:5]]
    answer = api.post("/score", json={"rubric": RUBRIC, "fast": True, "essays": essays}).json()
    assert [part["results"][0]["score"] for part in (answer, *answer["traits"].values())] == [None] * 3


@pytest.mark.parametrize(
    ("asked", "mark", "status", "setting"),
    [
        ({}, {}, 400, "scale"),
        ({"scale": "0-15", "rubric": RUBRIC}, {}, 400, "scale"),
        ({"scale": "15"}, {}, 400, "scale"),
        ({"scale": "0-15"}, {"mark": 16}, 400, "marks"),
        ({"scale": "0-15"}, {"mark": True}, 422, "essays"),
        ({"rubric": RUBRIC}, {"mark": 9}, 400, "marks"),
        ({"rubric": RUBRIC}, {"marks": {"Voice": 3}}, 400, "marks"),
        ({"rubric": RUBRIC * 2}, {}, 400, "rubric"),
        ({"rubric": [RUBRIC[1] | {"levels": {"6": "Flawless."}}]}, {}, 400, "rubric"),
        ({"rubric": [RUBRIC[1] | {"weight": -1}]}, {}, 400, "rubric"),
        ({"scale": "0-15", "colour": "red"}, {}, 422, "colour"),
    ],
)
def test_an_error_names_its_setting_in_the_callers_language(api, sent, asked, mark, status, setting):
    body = asked | {"fast": True, "essays": [sent[0] | mark, sent[1]]}
    english, chinese = (
        api.post("/score", json=body, headers={"Accept-Language": code}) for code in ("en", "zh-CN")
    )
    assert (english.status_code, english.json()["setting"]) == (status, setting)
    assert "--" not in english.text and not re.search("[a-z]+ [a-z]+ [a-z]+", chinese.json()["detail"])


def test_reasons_follow_the_callers_language(api, sent):
    body = {"fast": True, "essays": [*sent[:4], {"id": "x", "text": ""}]}
    api.headers["Accept-Language"] = "zh"
    scores = api.post("/score", json=body | {"scale": "0-15"}).json()
    topics = api.post("/offtopic", json=body).json()
    for words in (scores["summary"], scores["results"][-1]["reason"], topics["results"][-1]["reason"]):
        assert words and not re.search("[a-z]{3}", words)


def test_the_topic_check(api, sent):
    results = api.post("/offtopic", json={"essays": sent, "fast": True}).json()["results"]
    assert results == [asdict(result) for result in comarker.find_off_topic(CLASS, fast=True).results]
    twice = api.post("/offtopic", json={"essays": sent[:1] * 2, "fast": True})
    assert twice.status_code == 400 and "'s01'" in twice.json()["detail"]


def test_the_duplicate_check(api):
    old = {"id": "old", "stem": "What is the capital of Peru?", "options": ["Lima", "Quito"], "answer": "A"}
    new = old | {"id": "new", "options": ["Quito", "Lima"]}
    (pair,) = api.post("/dedupe", json={"questions": [new], "against": [old], "fast": True}).json()["pairs"]
    assert (pair["id_a"], pair["id_b"], pair["verdict"]) == ("old", "new", "conflict")


def test_the_description_has_the_api_alone_and_no_page_loads_it_from_a_cdn(api):
    described = api.get("/openapi.json").json()
    paths = {path.removeprefix("/api/v1/") for path in described["paths"]}
    assert paths == {
        "models",
        "models/{id}",
        "standards",
        "standards/{id}",
        "score",
        "handouts",
        "offtopic",
        "dedupe",
        "moderate",
        "scans",
    }
    assert described["components"]["securitySchemes"]["HTTPBearer"]["scheme"] == "bearer"
    assert {api.get(api.base_url.join(path)).status_code for path in ("/docs", "/redoc")} == {404}
