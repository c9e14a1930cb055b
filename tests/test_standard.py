import json
import multiprocessing
import zipfile
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from conftest import CLASS, EXAMPLES, read_csv, write_csv
from hypothesis import given
from hypothesis import strategies as st

import comarker
from comarker import ComarkerError, Scale, Standard
from comarker.essays.scoring.standard import PastTask
from comarker.essays.scoring.standard.history import History
from comarker.essays.scoring.standard.past import MAX_TASKS
from comarker.essays.scoring.steps import StepMap

NEXT = EXAMPLES / "next-task" / "essays.csv"
MARKS = {row["id"]: int(row["mark"]) for row in read_csv(NEXT.with_name("marks.csv"))}


@pytest.fixture(scope="module")
def standard(essays, twenty):
    return comarker.score(essays, scale="0-15", marks=twenty, fast=True, standard=Standard()).standard


def next_task(standard, mark=lambda mark: mark, scale="0-15", also=(), **options):
    """The first run, and the run with the marks that it asks for."""
    options = {"scale": scale, "fast": True, "standard": standard} | options
    first = comarker.score(NEXT, **options)
    marks = {r.id: mark(MARKS[r.id]) for r in first.results if r.mark_next or r.id in also}
    return first, comarker.score(NEXT, marks=marks, **options)


def misses(marking, mark=lambda mark: mark):
    return np.array([r.score - mark(MARKS[r.id]) for r in marking.results if r.mark is None])


def test_five_marks_calibrate_the_next_task(standard):
    first, second = next_task(standard)
    assert {r.basis for r in first.results} == {"provisional"} and first.first_round == 5
    assert sorted(r.mark_next for r in first.results if r.mark_next) == [1, 2, 3, 4, 5]
    assert {r.basis for r in second.results} == {"mark", "calibrated"}
    assert not any(r.mark_next for r in second.results) and "would change little" in second.summary
    assert np.abs(misses(second)).mean() < 1.3 and len(second.standard.tasks) == 2
    assert "Calibrated on these marks and your earlier ones" in second.summary


def test_where_earlier_tasks_do_not_show_that_five_are_enough_it_asks_for_ten(standard, monkeypatch):
    monkeypatch.setattr(History, "held_out", lambda self, given: (1 - self.shares, 1 - self.shares))
    _, marking = next_task(standard)
    assert marking.closeness is None and "not grades until 10 or more" in marking.summary
    assert sum(r.mark_next is not None for r in marking.results) == 5


def test_it_carries_over_to_a_scale_of_letters(standard):
    _, marking = next_task(standard, lambda mark: "FDCBA"[(mark - 1) // 3], "F,D,C,B,A")
    assert np.abs(misses(marking, lambda mark: (mark - 1) // 3)).max() <= 1 and marking.closeness.calibrated


def test_harsher_marks_win_and_the_teacher_is_told(standard):
    def harsher(mark):
        return max(mark - 4, 0)

    _, marking = next_task(standard, harsher)
    assert "lower than your standard" in marking.summary and abs(misses(marking, harsher).mean()) < 1.2
    assert "calibrated" not in {r.basis for r in marking.results}
    assert sum(r.mark_next is not None for r in marking.results) == 5


def test_marks_that_reward_something_else_set_the_standard_aside(standard):
    _, marking = next_task(standard, lambda mark: 15 - mark, also=list(MARKS)[:12])
    alone = comarker.score(NEXT, scale="0-15", fast=True, marks={r.id: r.mark for r in marking.results})
    assert marking.agreement.differs and "only these marks count" in marking.summary
    assert marking.results == alone.results


def test_chinese_gets_provisional_scores_from_a_standard_in_chinese(standard):
    essays = comarker.read_essays(EXAMPLES / "class-zh" / "essays.csv")
    marks = {row["学号"]: row["分数"] for row in read_csv(EXAMPLES / "class-zh" / "marks.csv")}
    options = {"scale": "0-50", "fast": True}
    assert {r.basis for r in comarker.score(essays[16:], standard=standard, **options).results} == {"none"}
    earlier = {essay.id: marks[essay.id] for essay in essays[:16]}
    both = comarker.score(essays[:16], marks=earlier, standard=standard, **options).standard
    results = comarker.score(essays[16:], standard=both, **options).results
    assert np.corrcoef([(r.estimate, float(marks[r.id])) for r in results], rowvar=False)[0, 1] > 0.6


def test_each_trait_has_its_own_standard(essays, twenty):
    opposite = {id_: 15 - mark for id_, mark in twenty.items()}
    options = {"traits": {"style": "0-15", "brevity": "0-15"}, "fast": True}
    first = comarker.score(
        essays, marks={"style": twenty, "brevity": opposite}, standard=Standard(), **options
    )
    style, brevity = comarker.score(NEXT, standard=first.standard, **options).traits.values()
    assert (
        style.results[1].score > style.results[5].score
        and brevity.results[1].score < brevity.results[5].score
    )


def test_running_a_task_again_replaces_its_entry_and_never_scores_it_from_itself(cli, twenty):
    command = ("score", CLASS, "--scale", "0-15", "--fast")
    write_csv("m.csv", [{"id": id_, "mark": mark} for id_, mark in twenty.items()])
    plain = cli(*command, "--marks", "m.csv").rows
    assert [cli(*command, "--marks", "m.csv", "--standard", "my.standard").rows for _ in "12"] == [plain] * 2
    write_csv("m.csv", [{"id": id_, "mark": mark + (id_ == "s01")} for id_, mark in twenty.items()])
    cli(*command, "--marks", "m.csv", "--standard", "my.standard")
    cli(*command, "--standard", "my.standard")
    (task,) = Standard.load("my.standard").tasks
    assert 15 * task.marks["mark"].sum() == pytest.approx(sum(twenty.values()) + 1)


def test_it_holds_no_text_names_or_ids(essays, twenty):
    named = [replace(essay, name="Zyxquovia", id=f"pupil-{essay.id}") for essay in essays[:1]] + essays[1:]
    comarker.score(named, scale="0-15", marks={"pupil-s01": 9, "s02": 13}, fast=True, standard="my.standard")
    with zipfile.ZipFile("my.standard") as packed:
        content = b"".join(map(packed.read, packed.namelist())).lower()
        assert json.loads(packed.read("model.json"))["format"] == 2
    assert not any(word in content for word in (b"zyxquovia", b"pupil", b"garden", b'"s02"'))


def test_it_replaces_nothing_else_and_nothing_replaces_it(cli, standard):
    options = (CLASS, "--scale", "0-15", "--fast", "--marks", CLASS.parent / "marks.csv")
    Path("notes.txt").write_text("Mine")
    cli("score", *options, "--standard", "notes.txt").refused("notes.txt")
    standard.save("my.standard")
    cli("train", "scorer", *options, "-o", "my.standard").refused("not a model")
    cli("score", *options, "--standard", "out.csv", "-o", "out.csv").refused("out.csv")
    assert Path("notes.txt").read_text() == "Mine" and len(Standard.load("my.standard").tasks) == 1


def another(task, number):
    return replace(task, marked=task.marked + np.uint32(number), essays=task.essays + np.uint32(number))


def add(data, numbers):
    for number in numbers:
        Standard.update("my.standard", another(PastTask.from_bytes(data), number))


def test_runs_at_once_lose_nothing_a_killed_one_harms_nothing_and_it_stays_bounded(standard):
    data, context = standard.tasks[0].to_bytes(), multiprocessing.get_context("spawn")
    runs = [context.Process(target=add, args=(data, range(start, start + 12))) for start in (0, 100)]
    endless = context.Process(target=add, args=(data, [0] * 100_000))
    for run in (*runs, endless):
        run.start()
    for run in runs:
        run.join()
    endless.kill()
    endless.join()
    assert len(Standard.load("my.standard").tasks) == 24
    add(data, range(200, 230))
    assert len(Standard.load("my.standard").tasks) == MAX_TASKS


def test_a_standard_with_other_features_or_another_encoder_still_serves(standard, tiny):
    (task,) = standard.tasks
    older = replace(task, names=[*task.names[:-3], "gone"], surface=task.surface[:, :-2])
    for earlier, options in ((older, {}), (task, {"fast": False, "encoder": tiny})):
        _, marking = next_task(Standard([PastTask.from_bytes(earlier.to_bytes())]), **options)
        assert marking.agreement.tasks == 1 and np.abs(misses(marking)).mean() < 1.6


def test_a_model_saved_with_a_standard_needs_it_no_more(standard):
    _, marking = next_task(standard)
    marks = {r.id: r.mark for r in marking.results}
    comarker.train_scorer(NEXT, "m.comarker", scale="0-15", fast=True, marks=marks, standard=standard)
    for then, now in zip(marking.results, comarker.score(NEXT, model="m.comarker").results, strict=True):
        assert then.mark is not None or (now.estimate, now.low) == (
            pytest.approx(then.estimate, abs=1e-3),
            then.low,
        )
    with pytest.raises(ComarkerError, match="already trained"):
        comarker.score(NEXT, model="m.comarker", standard=standard)


def test_weak_unmarked_classmates_hardly_move_a_score(essays, marks):
    strong = [essay for essay in essays if marks[essay.id] > 6]
    given = {essay.id: marks[essay.id] for essay in strong[:12]}
    before, after = (
        {r.id: r.estimate for r in comarker.score(class_, scale="0-15", marks=given, fast=True).results}
        for class_ in (strong, essays)
    )
    assert (
        len(essays) - len(strong) > 5 and np.mean([abs(after[id_] - before[id_]) for id_ in before]) < 0.075
    )


@pytest.mark.parametrize("shares", [(0.25, 0.5, 0.25), (0.75, 0.15, 0.1)])
def test_scores_on_a_coarse_scale_are_spread_as_the_marks_are(shares):
    random = np.random.default_rng(0)
    marks = random.choice([0, 0.5, 1], 400, p=shares)
    means = marks.mean() + 0.1 * (marks - marks.mean()) + random.normal(0, 0.1, 400)
    scores = np.round(2 * StepMap.learnt(means, np.full(400, 0.08), marks, Scale(0, 2))(means)).astype(int)
    assert np.bincount(scores) / 400 == pytest.approx(shares, abs=0.08)


@given(st.integers(0, 10_000), st.integers(1, 20))
def test_a_better_essay_never_gets_a_lower_score(seed, steps):
    random = np.random.default_rng(seed)
    marks = random.binomial(steps, random.random(), 12) / steps
    means, doubts = random.normal(0.5, random.random() / 4, 12), np.full(12, random.random() / 10 + 1e-4)
    shares = StepMap.learnt(means, doubts, marks, Scale(0, steps))(np.linspace(-1, 2, 300))
    assert np.all(np.diff(shares) >= 0) and 0 <= shares[0] < shares[-1] <= 1
