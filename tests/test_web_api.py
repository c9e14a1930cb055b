import json
import os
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
    assert results == json.loads(json.dumps([asdict(result) for result in expected]))
    new = {"id": "new", "text": "A garden would give every class a place to learn. " + sent[0]["text"]}
    assert api.post("/score", json={"model": model, "essays": [new]}).status_code == 200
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
    assert "encoder is not on this computer" in stored(api, saved("other.comarker", parts)).json()["detail"]
    assert stored(api, BANK).json()["detail"].startswith("model.comarker is damaged")
    assert api.get("/models").json() == []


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
    assert paths == {"models", "models/{id}", "score", "offtopic", "dedupe"}
    assert described["components"]["securitySchemes"]["HTTPBearer"]["scheme"] == "bearer"
    assert {api.get(api.base_url.join(path)).status_code for path in ("/docs", "/redoc")} == {404}
