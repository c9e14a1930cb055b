from pathlib import Path

import numpy as np
import openpyxl
import pytest
from conftest import CLASS, read_csv, write_csv
from hypothesis import given
from hypothesis import strategies as st

import comarker
from comarker import Essay, Finding, Scale
from comarker.essays.evaluation.markers import Panel
from comarker.essays.evaluation.referrals import Compared
from comarker.jobs.moderate import second_marking

SCALE = Scale.parse("0-15")
COMMAND = ("moderate", "office.csv", "--scale", "0-15", "--fast", "--tolerance", "3")


@pytest.fixture
def office(texts, marks):
    """Synthetic. The best essay's mark is mistyped as 2, and the first essay's id has leading zeros."""
    best = max(marks, key=marks.get)
    rows = [
        {"id": f"{n:03}", "text": text, "mark": 2 if id_ == best else marks[id_], "marker": "ABC"[n % 3]}
        for n, (id_, text) in enumerate(texts.items(), 1)
    ]
    write_csv("office.csv", rows)
    return rows


def slip(office):
    return next(row["id"] for row in office if row["mark"] == 2 and len(row["text"]) > 600)


def retyped(path, id_, **cells):
    write_csv(path, [row | cells if row["id"] == id_ else row for row in read_csv(path)])


def test_a_mistyped_mark_comes_first_and_has_no_final_until_a_person_gives_one(cli, office):
    rows = cli(*COMMAND, "--marker", "marker").rows
    assert list(rows[0]) == "id marker mark machine gap refer third final reason".split()
    assert (rows[0]["id"], rows[0]["refer"], rows[0]["final"]) == (slip(office), "yes", "")
    gaps = [int(row["mark"]) - int(row["machine"]) for row in rows]
    assert gaps == [int(row["gap"]) for row in rows] and gaps[0] < -8
    beyond = [abs(gap) for gap in gaps if abs(gap) > 3]
    assert beyond == sorted(beyond, reverse=True) == [abs(gap) for gap in gaps[: len(beyond)]]
    assert all(row["final"] == row["mark"] for row in rows if row["refer"] == "no")


def test_an_essays_own_mark_does_not_make_its_score(texts, marks):
    def machine(mark):
        given = marks | {"s05": mark}
        essays = [Essay(id_, text, given[id_]) for id_, text in texts.items()]
        moderation = comarker.moderate(essays, scale="0-15", tolerance=2, fast=True)
        return next(result.machine for result in moderation.results if result.id == "s05")

    assert abs(machine(0) - machine(15)) <= 1


@given(
    st.none() | st.integers(0, 15),
    st.none() | st.floats(0, 15),
    st.none() | st.integers(0, 15),
    st.integers(0, 5),
    st.booleans(),
)
def test_a_final_mark_is_always_a_persons(mark, estimate, third, tolerance, flagged):
    essay = Compared("a", "", mark, estimate, True, (Finding("copies_peer", "Copied."),) * flagged)
    result = essay.moderated(SCALE, tolerance, third)
    assert result.refer == (flagged or result.gap is None or abs(result.gap) > tolerance)
    if third is None:
        assert result.final == (None if result.refer else mark)
    else:
        stands = mark is not None and not flagged and abs(third - mark) <= tolerance
        assert result.final == (mark if stands else third)


def test_flagged_unmarked_and_unscored_essays_are_referred_with_their_reason(cli, office):
    office[0]["text"], office[1]["mark"], office[2]["mark"] = "", "", "absent"
    office[3]["text"] = office[4]["text"]
    write_csv("office.csv", office)
    rows = cli(*COMMAND).by_id
    assert [rows[id_]["refer"] for id_ in ("001", "002", "003", "004")] == ["yes", "yes", "no", "yes"]
    assert rows["001"]["machine"] == "" and "no machine score" in rows["001"]["reason"]
    assert rows["002"]["machine"] and rows["002"]["final"] == "" and "no first mark" in rows["002"]["reason"]
    assert (rows["003"]["mark"], rows["003"]["final"]) == ("absent", "") and "005" in rows["004"]["reason"]


def test_a_machine_with_too_few_marks_says_so_and_judges_no_marker(cli, office):
    write_csv("office.csv", office[:6])
    run = cli(*COMMAND, "--marker", "marker", "--report", "r.html")
    assert "not calibrated for 6 essays" in run.err and "not judged" in run.err
    assert all("not calibrated" in row["reason"] for row in run.rows)
    assert "not calibrated" in Path("r.html").read_text(encoding="utf-8")


def test_third_marks_and_notes_survive_every_later_run(cli, office):
    cli(*COMMAND, "-o", "out.csv")
    retyped("out.csv", slip(office), third="14", seen_by="Wu")
    retyped("out.csv", "001", id="1", seen_by="as a spreadsheet saves it")
    for extra in ((), ("--third", "third"), ("--marks", "out.csv", "--third", "third")):
        assert cli(*COMMAND, *extra, "-o", "out.csv").status == 0
        rows = {row["id"]: row for row in read_csv("out.csv")}
        assert [rows[slip(office)][h] for h in ("mark", "third", "final", "seen_by")] == [
            "2",
            "14",
            "14",
            "Wu",
        ]
        assert rows["001"]["seen_by"]
    retyped("out.csv", slip(office), third="3")
    cli(*COMMAND, "-o", "out.csv")
    assert read_csv("out.csv")[0]["final"] == "2"


def test_a_first_mark_can_be_corrected_in_its_own_table(cli, office):
    cli(*COMMAND, "-o", "out.csv")
    retyped("office.csv", slip(office), mark="14")
    assert cli(*COMMAND, "-o", "out.csv").status == 0
    assert {row["id"]: row for row in read_csv("out.csv")}[slip(office)]["final"] == "14"


@pytest.mark.parametrize(
    ("cells", "said"),
    [
        ({"final": "13"}, "`final`"),
        ({"final": "2"}, "`final`"),
        ({"mark": "13"}, "`mark`"),
        ({"machine": "9"}, "`gap`"),
        ({"marker": "Wu"}, "`marker`"),
        ({"reason": "Ask the school"}, "`reason`"),
        ({"third": "99"}, "outside the scale"),
        ({"third": "9", "id": "nobody"}, "no essay has that id"),
        ({"third": "9", "mark": "5"}, "same essay"),
    ],
)
def test_nothing_that_was_typed_is_overwritten(cli, office, cells, said):
    cli(*COMMAND, "--marker", "marker", "-o", "out.csv")
    retyped("out.csv", slip(office), **cells)
    before = Path("out.csv").read_bytes()
    cli(*COMMAND, "--marker", "marker", "-o", "out.csv").refused(said)
    assert Path("out.csv").read_bytes() == before


def test_a_chinese_workbook_on_a_scale_of_labels_is_read_back(cli, office, monkeypatch):
    monkeypatch.setenv("COMARKER_LANGUAGE", "zh")
    write_csv("office.csv", [row | {"mark": "DCBA"[row["mark"] // 4]} for row in office])
    command = ("moderate", "office.csv", "--scale", "D,C,B,A", "--fast", "--tolerance", "1", "-o", "out.xlsx")
    assert "三评" in cli(*command).err
    book = openpyxl.load_workbook("out.xlsx")
    assert [cell.value for cell in book.active[2]][5:8] == ["是", None, None]
    book.active["G2"] = "a"
    book.save("out.xlsx")
    assert cli(*command).status == 0
    assert [cell.value for cell in openpyxl.load_workbook("out.xlsx").active[2]][5:8] == ["是", "A", "A"]


def test_documents_take_their_marks_markers_and_third_marks_from_a_table(cli, marks):
    rows = [
        {"id": id_, "mark": mark, "who": "Li" if mark % 2 else "LI", "again": ""}
        for id_, mark in marks.items()
    ]
    command = ("moderate", CLASS, *COMMAND[2:], "--marks", write_csv("m.csv", rows), "--third", "again")
    assert len({row["marker"] for row in cli(*command, "--marker", "who").rows}) == 1
    retyped("m.csv", "s01", again="7")
    assert cli(*command).by_id["s01"]["third"] == "7"


def test_what_cannot_be_moderated_is_refused(cli, office):
    cli("moderate", CLASS, *COMMAND[2:]).refused("first mark")
    for tolerance in ("-1", "nan", "15"):
        cli(*COMMAND[:-1], tolerance).refused("tolerance")
    cli(*COMMAND, "--marker", "who").refused("who")
    cli(*COMMAND, "--third", "again").refused("again")
    cli(*COMMAND, "--mark-column", "mark", "--mark-column", "marker=C,B,A").refused("One mark")
    cli(*COMMAND, "-o", "office.csv").refused("input")
    cli(*COMMAND, "-o", write_csv("mine.csv", [{"id": "001", "mark": 3}])).refused("other data")


def test_past_the_marks_that_it_learns_from_every_essay_is_still_checked(office, monkeypatch):
    monkeypatch.setattr(second_marking, "MAX_LEARNT", 24)
    moderation = comarker.moderate("office.csv", scale="0-15", tolerance=3, marker="marker", fast=True)
    assert "learnt from 24 " in moderation.summary and moderation.results[0].id == slip(office)
    assert sum(result.machine is not None for result in moderation.results) >= len(office) - 3


def test_a_harsh_marker_is_named_and_does_not_lower_the_scores(texts, marks, page):
    def moderated(harshness, **options):
        rows = [
            {"id": id_, "text": text, "mark": marks[id_] + 5 - harshness * (n % 3 == 0), "by": f"<b>{n % 3}"}
            for n, (id_, text) in enumerate(texts.items())
        ]
        return comarker.moderate(write_csv("e.csv", rows), scale="0-20", tolerance=3, fast=True, **options)

    def level(moderation):
        return np.mean([result.machine for result in moderation.results if result.machine is not None])

    harsh, fair = moderated(5, marker="by", report="r.html"), level(moderated(0))
    assert [marker.habits for marker in harsh.markers] == [("harsh",), (), ()]
    assert abs(level(harsh) - fair) < 0.6 and level(moderated(5)) < fair - 1.2
    page.goto(Path("r.html").resolve().as_uri())
    assert page.locator("svg").count() == 6 and "<b>0: harsh" in page.inner_text("main")


def simulated(seed, change):
    """Ten markers of 100 essays. `change` gives the first one's marks from the fair ones."""
    random = np.random.default_rng(seed)
    estimates = random.normal(50, 10, 1000)
    marks = estimates + random.normal(0, 6, 1000)
    marks[:100] = change(marks[:100], random)
    return Panel([str(n // 100) for n in range(1000)], marks.round(), estimates, Scale(0, 100))


@pytest.mark.parametrize(
    ("change", "habits"),
    [
        (lambda marks, _: marks, ()),
        (lambda marks, _: marks + 6, ("lenient",)),
        (lambda marks, random: random.permutation(marks), ("erratic",)),
        (lambda marks, _: 50 + (marks - 50) * 0.6, ("narrow",)),
        (lambda marks, _: marks * 0 + 50, ("erratic", "narrow")),
        (lambda marks, _: marks + np.linspace(6, -6, 100), ("grows_harsher",)),
    ],
)
def test_each_habit_is_named_and_nobody_else_is(change, habits):
    first, *others = simulated(1, change).markers()
    assert first.habits == habits and not any(marker.habits for marker in others)


def test_intervals_hold_the_truth_about_95_times_in_100():
    markers = [marker for seed in range(20) for marker in simulated(seed, lambda marks, _: marks).markers()]
    for name, truth in (("severity", 0), ("spread", 1), ("drift", 0), ("agreement", 1 - 36 / 236)):
        inside = [getattr(m, name).low <= truth <= getattr(m, name).high for m in markers]
        assert 0.9 <= np.mean(inside) < 1, name


def test_essays_that_are_sorted_by_mark_show_no_drift():
    estimates = np.random.default_rng(0).normal(8, 2, 100)
    (marker,) = Panel(["a"] * 100, np.arange(100) // 10 + 3.0, estimates, SCALE).markers()
    assert marker.drift is None and not marker.course and not marker.habits


def test_drift_follows_the_order_of_the_table_and_not_of_the_ids(office):
    for number, row in enumerate(office):
        row |= {"mark": int(row["mark"]) + number // 4, "marker": "A"}

    def drift(rows):
        moderation = comarker.moderate(
            write_csv("e.csv", rows), scale="0-30", tolerance=3, marker="marker", fast=True
        )
        return moderation.markers[0].drift.value

    assert drift(office) == pytest.approx(-drift(office[::-1])) and drift(office) > 3


def test_an_essay_that_tells_of_harm_is_named_in_the_summary(cli, office):
    office[7]["text"] += " I want to kill myself."
    write_csv("office.csv", office)
    run = cli(*COMMAND)
    assert "may need help: 008." in run.err and run.by_id["008"]["refer"] == "yes"


def test_one_of_two_like_markers_is_seldom_called_erratic():
    random, called = np.random.default_rng(0), 0
    for _ in range(400):
        estimates = random.normal(15, 3, 70)
        marks = (estimates + random.normal(0, 2, 70)).round()
        called += bool(Panel(["a", "b"] * 35, marks, estimates, Scale(0, 30)).erratic)
    assert called <= 0.05 * 400
