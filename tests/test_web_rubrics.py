import io
import random
import zipfile
from pathlib import Path

import pytest
from conftest import CLASS, write_csv
from served import serving

CONTENT, LANGUAGE = ("Content", "0-10", "2", "10: Convincing\n0: No view"), ("Language", "0-5", "1")
FEW = sorted(CLASS.iterdir())[:5]


@pytest.fixture
def user():
    with serving("data") as user:
        yield user


def by_criterion(mark):
    return [round(mark * 2 / 3), mark // 3]


def boxes(user, here, essay):
    return user.open(f"{here}/mark?essay={essay}").tree.xpath("//input[@name='mark']/@value")


def test_a_class_is_marked_by_criteria_as_on_the_command_line(user, cli, marks):
    here = user.new_class(criteria=[CONTENT, LANGUAGE])
    page, given = user.open(here), {}
    assert "10Convincing0No view" in page.text
    while page.essay:
        given[page.essay] = by_criterion(marks[page.essay])
        page = user.submit(page, given[page.essay])
    assert len(given) == 20 and "The class is scored" in page.text

    write_csv("marks.csv", [{"id": id_, "Content": a, "Language": b} for id_, (a, b) in given.items()])
    traits = [
        "--mark-column",
        "Content=0-10",
        "--mark-column",
        "Language=0-5",
        "--weight",
        "Content=2",
        "--weight",
        "Language=1",
    ]
    rows = user.sheet(here)
    assert rows == cli("score", CLASS, "--fast", "--marks", "marks.csv", *traits).by_id
    table = {row[0]: row[1:4] for row in user.open(f"{here}/scores").rows()}
    assert all(table[id_] == [str(a), str(b), str(2 * a + b)] for id_, (a, b) in given.items())

    essay, (content, _) = next(iter(given.items()))
    with zipfile.ZipFile(io.BytesIO(user.get(f"{here}/downloads/feedback.zip").content)) as pages:
        assert f"For Content, you got {content} / 10" in pages.read(f"0{essay[1:]} {essay}.html").decode()
    unmarked = [id_ for id_, row in rows.items() if id_ not in given and row["review"] == "no"]
    for pick, words in ((max, "Raised the estimate"), (min, "Lowered the estimate")):
        essay = pick(unmarked, key=lambda id_: float(rows[id_]["Content_estimate"]))
        assert words in user.open(f"{here}/essay?essay={essay}").text

    Path("rubric.comarker").write_bytes(model := user.get(f"{here}/downloads/model.comarker").content)
    later = user.new_class(model=model, scale="")
    assert user.sheet(later) == cli("score", CLASS, "--model", "rubric.comarker").by_id
    assert boxes(user, later, "s01") == ["", ""]


def test_one_wrong_box_saves_nothing_and_keeps_what_was_typed(user):
    here = user.new_class(FEW, criteria=[CONTENT, LANGUAGE])
    page = user.submit(user.open(f"{here}/mark?essay=s01"), [7, 6])
    assert "a mark for Language on the scale 0-5" in page.text
    assert page.tree.xpath("//input[@autofocus or @data-focus]/@value") == ["6"] and boxes(
        user, here, "s01"
    ) == ["", ""]
    assert "is absent" in user.submit(page, ["absent", ""]).text


@pytest.mark.parametrize(
    ("criteria", "cause"),
    [
        ([LANGUAGE, LANGUAGE], "a name of its own"),
        ([("Voice", "", "1")], "Voice: Give it a scale"),
        ([("Voice", "0-5", "half")], "weight as a number"),
        ([("Voice", "0-5", "nan")], "cannot go into a total"),
        ([("Voice", "C,B,A", "1")], "cannot go into a total"),
        ([("Voice", "0-5", "1", "6: Too good")], "6: Too good"),
    ],
)
def test_a_faulty_rubric_is_refused_with_its_cause(user, criteria, cause):
    page = user.set_task(user.upload("classes", FEW), criteria)
    assert page.status == 400 and cause in page.text
    assert criteria[0][0] in page.tree.xpath("//input[@name='criterion']/@value")


def test_changing_the_rubric_loses_no_mark(user):
    here = user.new_class(FEW)
    user.mark(here, {"s01": 12})
    stale = user.open(f"{here}/mark?essay=s02")

    def agreeing(criteria):
        asked = user.set_task(here, criteria)
        assert asked.status == 400 and "set aside your marks" in asked.text
        (agreement,) = asked.tree.xpath("//input[@name='agreement']/@value")
        assert user.set_task(here, criteria, agreement=agreement).status == 200

    agreeing([CONTENT, LANGUAGE])
    assert user.submit(stale, 4).status == 409 and boxes(user, here, "s02") == ["", ""]
    user.mark(here, {"s01": [8, 3]})
    assert "not on the scale 0-4" in user.set_task(here, [("Content", "0-4", "1"), LANGUAGE]).text

    renamed = [("Ideas", "0-10", "2", "", "Content"), LANGUAGE, ("Layout", "C,B,A", "")]
    assert user.set_task(here, renamed).status == 200 and boxes(user, here, "s01") == ["8", "3", ""]
    agreeing([LANGUAGE])
    assert "Choose another name" in user.set_task(here, [("Ideas", "0-10", "1", "", "Language")]).text
    user.mark(here, {"s01": [4]})
    user.set_task(here, [("Ideas", "0-10", "2"), LANGUAGE])
    assert boxes(user, here, "s01") == ["8", "4"]
    agreeing([])
    assert boxes(user, here, "s01") == ["12"]


def test_criteria_may_have_the_names_of_the_sheets_own_columns(user):
    here = user.new_class(FEW, criteria=[("score", "0-5", "2"), ("id", "0-5", "1"), ("flags", "0-5", "1")])
    user.mark(here, {"s01": [3, 4, 5]})
    row = user.sheet(here)["s01"]
    assert (row["score"], row["flags"]) == ("15", "") and list(row.values())[1:4] == ["3", "4", "5"]


@pytest.mark.parametrize("seed", range(3))
def test_the_boxes_hold_the_last_marks_through_any_marking_and_renaming(user, seed):
    chance, names = random.Random(seed), ["A", "B"]
    here = user.new_class(FEW[:2], criteria=[(name, "0-9", "1") for name in names])
    expected = {"s01": ["", ""], "s02": ["", ""]}
    for _ in range(12):
        essay, step = (
            chance.choice(list(expected)),
            chance.choice(["mark", "mark", "absent", "clear", "rename"]),
        )
        if step == "rename":
            old, names = names, chance.sample("ABC", 2)
            assert (
                user.set_task(here, [(n, "0-9", "1", "", o) for n, o in zip(names, old, strict=True)]).status
                == 200
            )
        else:
            typed = [str(chance.randrange(10)) for _ in names]
            user.submit(
                user.open(f"{here}/mark?essay={essay}"), typed, **{step: "1"} if step != "mark" else {}
            )
            expected[essay] = typed if step == "mark" else ["", ""]
        assert {essay: boxes(user, here, essay) for essay in expected} == expected
