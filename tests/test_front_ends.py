"""One class gets one result from the command line, Python, the app and the HTTP API."""

import pytest
from conftest import write_csv
from other_topics import FOOTBALL
from served import serving, sheet_from_the_app

import comarker

PROMPT = "Should every student work in a school garden for two hours a week?"
CRITERIA = [("content", "0-15", "2"), ("style", "0-7", "1")]
NUMBERS = ("score", "low", "high", "estimate")


def comparable(row):
    numbers = [None if row[name] in ("", None) else round(float(row[name]), 3) for name in NUMBERS]
    review, turn = row["review"] in (True, "yes"), int(row["mark_next"] or 0)
    return [*numbers, row["basis"], review, turn, row["reason"]]


@pytest.mark.parametrize("criteria", [[], CRITERIA])
def test_every_front_end_gives_the_same_result(cli, texts, twenty, criteria):
    texts = texts | {"s37": FOOTBALL[0], "s38": texts["s30"], "s39": "Gardens are nice."}
    names = [name for name, *_ in criteria] or ["mark"]
    marks = {id_: [str(mark), str(mark // 2)][: len(names)] for id_, mark in twenty.items()}
    marks["s39"] = ["absent"] * len(names)
    by_name = {id_: dict(zip(names, typed, strict=True)) for id_, typed in marks.items()}
    essays = write_csv("essays.csv", [{"id": id_, "text": text} for id_, text in texts.items()])
    write_csv("marks.csv", [{"id": id_, **typed} for id_, typed in by_name.items()])

    options = [o for n, s, w in criteria for o in ("--mark-column", f"{n}={s}", "--weight", f"{n}={w}")]
    command = ("score", essays, "--marks", "marks.csv", "--prompt", PROMPT, "--fast")
    from_command = cli(*command, *(options or ["--scale", "0-15"])).by_id

    traits = {"traits": {n: s for n, s, _ in criteria}, "weights": {n: int(w) for n, _, w in criteria}}
    rubric = traits if criteria else {"scale": "0-15"}
    marking = comarker.score(essays, marks="marks.csv", prompt=PROMPT, fast=True, **rubric)
    from_python = {result.id: vars(result) for result in marking.results}

    from_app = sheet_from_the_app([essays], marks, prompt=PROMPT, criteria=criteria)

    sent = [{"id": id_, "text": text, "marks": by_name.get(id_, {})} for id_, text in texts.items()]
    described = [{"name": name, "scale": scale, "weight": weight} for name, scale, weight in criteria]
    asked = {"essays": sent, "prompt": PROMPT, "fast": True} | ({"rubric": described} if criteria else rubric)
    with serving("api") as user:
        answer = user.post("/api/v1/score", json=asked, headers={"Authorization": f"Bearer {user.secret}"})
    from_http = {result["id"]: result for result in answer.json()["results"]}

    first, *others = (
        {id_: comparable(row) for id_, row in rows.items()}
        for rows in (from_command, from_python, from_app, from_http)
    )
    assert others == [first] * 3 and first.keys() == texts.keys()
    assert (from_python["s37"]["flags"], from_python["s38"]["flags"]) == (("off_topic",), ("copies_peer",))
    assert from_python["s25"]["basis"] == "calibrated" and from_python["s39"]["score"] is None
