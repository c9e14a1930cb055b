"""Required points and a word limit, on the task page and over HTTP."""

from pathlib import Path

import pytest
from conftest import CLASS
from served import serving

POINTS = ["Say what the garden would teach", "Say who would look after it"]
FILES = sorted(CLASS.iterdir())[:8]


@pytest.fixture
def user():
    with serving("data") as user:
        yield user


def test_the_task_page_takes_them_as_the_command_line_does(user, cli):
    typed = f"1. {POINTS[0]}\r\n\r\n2. {POINTS[1]}"
    here = user.new_class(FILES, points=typed, words="at most 60 words")
    Path("points.txt").write_text("\n".join(POINTS), "utf-8")
    run = cli("score", *FILES, "--scale", "0-15", "--fast", "--points", "points.txt", "--words", "0-60")
    assert user.sheet(here) == run.by_id and any("outside_length" in row["flags"] for row in run.rows)
    fields = user.open(f"{here}/task").tree.forms[0].fields
    assert (fields["points"].splitlines(), fields["words"]) == (POINTS, "0-60")
    refused = user.set_task(here, points=typed, words="long")
    assert refused.status == 400 and POINTS[0] in refused.text and user.sheet(here) == run.by_id


def test_over_http_each_point_is_answered_and_a_person_may_correct_it(user, texts):
    def score(**more):
        asked = {"scale": "0-15", "fast": True, "essays": essays, "points": POINTS, "words": "0-60"}
        return user.post("/api/v1/score", json=asked | more)

    essays = [{"id": file.stem, "text": texts[file.stem]} for file in FILES]
    for made, answer in ((True, "yes"), (False, "no")):
        essays[0]["points"] = [None, made]
        scores = score().json()
        assert scores["points"] == POINTS and scores["results"][0]["points"][1] == answer
        assert [found["corrected"] for found in scores["coverage"]["s01"]] == [False, True]
    assert any(result["words"] > 60 and "outside_length" in result["flags"] for result in scores["results"])
    for wrong in ({"points": POINTS[:1]}, {"points": POINTS[:1] * 2}, {"words": "long"}):
        refused = score(**wrong)
        assert (refused.status_code, [refused.json()["setting"]]) == (400, [*wrong])
