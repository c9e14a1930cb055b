"""Checking new questions against a bank that is large enough to be indexed and kept."""

from dataclasses import replace
from pathlib import Path

import pytest
from conftest import read_csv, write_csv
from large import many_questions, question_rows

import comarker
from comarker import Question
from comarker.jobs.bank import matchers, reference
from comarker.text.encoder import Encoder

OLD = many_questions(300)
NEW = [
    replace(OLD[7], id="copy"),
    replace(OLD[8], id="q1", answer="C"),
    replace(OLD[9], id="reworded", stem=OLD[9].stem.replace("Which", "Which of the following")),
    *many_questions(5, "fresh", seed=1),
]


@pytest.fixture(autouse=True)
def banks(monkeypatch, in_scratch_folder):
    monkeypatch.setenv("COMARKER_HOME", str(Path("home").resolve()))
    monkeypatch.setattr(reference, "MIN_SAVED", 100)
    write_csv("old.csv", [*question_rows([*OLD, replace(OLD[7], id="twin")]), {"id": "blank", "answer": "A"}])
    write_csv("new.csv", question_rows(NEW))


@pytest.fixture
def read(monkeypatch):
    """The old banks that are parsed."""
    paths, read_banks = [], reference.read_banks
    monkeypatch.setattr(
        reference, "read_banks", lambda files, *rest: (paths.extend(files), read_banks(files, *rest))[1]
    )
    return paths


def check(**options):
    return comarker.dedupe("new.csv", against="old.csv", **{"fast": True, **options})


def outcome(found):
    return found.pairs, found.groups, found.removed, found.problems, found.summary


@pytest.mark.parametrize("fast", [True, False])
def test_a_bank_seen_before_is_not_read_and_gives_what_reading_it_does(fast, read, monkeypatch, tiny):
    monkeypatch.setattr(matchers, "Encoder", lambda name, executor: Encoder(tiny, executor))
    first, again = check(fast=fast), check(fast=fast)
    assert len(read) == 1 and outcome(first) == outcome(again)
    assert [(p.a.id, p.b.id, p.verdict) for p in again.pairs if p.verdict != "variant"] == [
        ("q8", "new.csv:q1", "conflict"),
        ("q7", "copy", "duplicate"),
        ("q9", "reworded", "duplicate"),
    ]
    monkeypatch.setenv("COMARKER_HOME", "elsewhere")
    monkeypatch.setattr(reference, "MIN_SAVED", 1000)
    assert outcome(check(fast=fast)) == outcome(again)


def test_a_bank_that_was_searched_by_itself_counts_as_seen(read):
    comarker.dedupe("old.csv", fast=True)
    assert len(check().pairs) == 3 and not read


def test_an_edited_bank_is_read_again():
    check()
    write_csv("old.csv", question_rows(q for q in OLD if q.id != "q7"))
    assert "copy" not in check().removed


def test_a_changed_picture_beside_the_bank_is_noticed():
    asked = Question("p", 'What does this sign mean? <img src="{}.png">', ("Stop", "Give way"), "A")
    write_csv("old.csv", question_rows([*OLD, replace(asked, stem=asked.stem.format("old"))]))
    write_csv("new.csv", question_rows([replace(asked, id="n", stem=asked.stem.format("new"))]))
    for name in ("old.png", "new.png"):
        Path(name).write_bytes(b"one picture")
    assert check().removed == {"n": "p"}
    Path("old.png").write_bytes(b"another")
    assert check().removed == {}


def test_decisions_reach_old_questions_that_resemble_nothing_new():
    write_csv("typed.csv", [{"id_a": "q200", "id_b": "fresh0", "decision": "keep a"}])
    assert check(decisions="typed.csv", output="pairs.csv").removed["fresh0"] == "q200"
    write_csv("old.csv", question_rows(replace(q, id=f"moved-{q.id}") for q in OLD))
    assert check(decisions="pairs.csv", output="pairs.csv").removed["fresh0"] == "moved-q200"
    assert sum(bool(row["decision"]) for row in read_csv("pairs.csv")) == 1
