"""A class has many tasks, and each of its students a page."""

import random
import re
from dataclasses import replace
from pathlib import Path

import pytest
from conftest import CLASS, write_csv
from served import serving

from comarker.jobs.assignment.admission.roster import Portfolio
from comarker.records import Essay
from comarker.web.identity import people

FILES = sorted(CLASS.iterdir())


@pytest.fixture
def user():
    with serving("data") as user:
        yield user


def roster(*students, **facts):
    """Each is `id` or `id=name`."""
    essays = (Essay(s.partition("=")[0], "text", name=s.partition("=")[2], **facts) for s in students)
    return {essay.id: Portfolio.of(essay) for essay in essays}


def linked(*rosters, seat_numbers=False):
    found = people(dict(enumerate(rosters)), seat_numbers)
    return {" ".join(s.id for s in person.work.values()) for person in found if len(person.work) > 1}


def test_ids_and_names_tell_a_student_across_tasks():
    assert linked(roster("s01", "s02", "s03"), roster("S02", "s03", "s04")) == {"s02 S02", "s03 s03"}
    assert linked(roster("Ann Lee", "Bo Wu"), roster("a7=Lee, Ann", "b8=Wu, Bo")) == {
        "Ann Lee a7",
        "Bo Wu b8",
    }
    assert linked(*[roster("007", "012", cells={"学号": "1"})] * 2) == {"007 007", "012 012"}


def test_an_id_that_is_a_word_is_no_second_name_and_a_file_called_after_its_student_no_second_id():
    assert linked(roster("alee", "bwu"), roster("alee=Ann Lee", "bwu=Bo Wu")) == {"alee alee", "bwu bwu"}
    assert linked(roster("a1=Ann Lee", "b2=Bo Wu"), roster("a1=Ann Lee", "Bo Wu")) == {"a1 a1", "b2 Bo Wu"}


def test_a_running_number_is_no_identity_unless_the_teacher_says_so():
    rows = roster("1", "2", "3", identified=False)
    stored = {id_: replace(s, vouched=False) for id_, s in roster("4", "9", cells={"id": "4"}).items()}
    for task in (rows, stored, roster("01", "02"), roster("1", "2", cells={"id": "1"})):
        assert not linked(task, task) and len(linked(task, task, seat_numbers=True)) == len(task)
    assert not linked(*[roster("essay", "essay (1)", "scan002", "作文")] * 2)
    first, second = roster("1=Ann", "2=Bo", identified=False), roster("1=Bo", "2=Ann", identified=False)
    assert linked(first, second) == linked(first, second, seat_numbers=True) == {"1 2", "2 1"}


def test_an_id_with_another_name_is_another_student_and_so_is_a_name_with_another_id():
    first = roster("a1=Ann", "b2=Bo", "c3=Cy", "d4=Di", "e5=Ed")
    second = roster("a1=Zoe", "x9=Bo", "c3=Cy", "d4=Di", "e5=Ed")
    assert linked(first, second) == {"c3 c3", "d4 d4", "e5 e5"}


def test_participants_who_are_numbered_afresh_are_told_by_names_that_nobody_shares():
    first = roster("7001=Ann", "7002=Bo", "7003=Cy", "7004=Li Wei", "7005=Li Wei")
    second = roster("8001=Bo", "8002=Cy", "8003=Ann", "8004=Li Wei")
    assert linked(first, second) == {"7001 8003", "7002 8001", "7003 8002"}


def test_one_file_name_in_common_does_not_make_one_student():
    assert not linked(roster("Draft", "My garden", "Roses"), roster("Draft", "Phones", "Screens"))


@pytest.mark.parametrize("seed", range(30))
def test_nobody_is_given_a_classmates_essay(seed):
    chance = random.Random(seed)
    names = [f"Name{chr(97 + number % 17)}" for number in range(20)]
    rosters = {}
    for task in range(5):
        present = range(20) if task == 0 else chance.sample(range(20), 17)
        ids = chance.choice(["s{who}", "{row}", "{task}000{row}"])
        essays = [
            Essay(ids.format(who=who, row=row, task=task + 1), str(who), name=names[who])
            for row, who in enumerate(present, 1)
        ]
        rosters[task] = {essay.id: Portfolio.of(essay) for essay in essays}
    found = people(rosters)
    assert all(len({student.essay.text for student in person.work.values()}) == 1 for person in found)
    assert sum(len(person.work) for person in found) == 88 and len(found) < 50


def home(user):
    listed = user.open("/").tree.find_class("class")
    return {each.findtext(".//b"): each.xpath(".//li/a/text()") for each in listed}


def test_tasks_are_added_moved_and_deleted_and_a_class_goes_with_its_last_task(user):
    garden = user.new_class(FILES[:3], name="Garden", group_name="Year 9")
    year_9 = user.open("/").link("Year 9")
    phones = user.add_task(year_9, FILES[3:6], name="Phones")
    rivers = user.new_class(FILES[6:9], name="Rivers", group_name="Quince form")
    assert home(user) == {"Quince form": ["Rivers"], "Year 9": ["Phones", "Garden"]}
    user.set_task(rivers, group=year_9.rpartition("/")[2])
    user.set_task(garden, group="new", group_name="Year 10")
    assert home(user) == {"Year 9": ["Rivers", "Phones"], "Year 10": ["Garden"]}
    assert user.set_task(rivers, group=phones.rpartition("/")[2]).status == 400
    user.send_form(f"{garden}/delete")
    user.send_form(year_9, name="Year 9b")
    assert home(user) == {"Year 9b": ["Rivers", "Phones"]}
    user.send_form(f"{year_9}/delete")
    assert not home(user) and user.open(phones).status == 404
    assert not re.search(b"Year|Quince|Phones", Path("data/desk.sqlite").read_bytes())


def test_a_students_page_tells_marks_from_scores_and_shows_no_score_that_is_not_a_grade(user, texts, twenty):
    rows = [{"id": id_, "text": text, "mark": twenty.get(id_, "")} for id_, text in texts.items()]
    first = user.new_class([write_csv("Garden.csv", rows)], group_name="Year 9")
    sheet = user.sheet(first)
    essay = next(id_ for id_, row in sheet.items() if row["basis"] == "calibrated" and row["review"] == "no")
    files = [(f"{essay}.txt", texts["s01"] + " I beleive it."), ("s02.txt", texts["s03"])]
    second = user.add_task(user.open("/").link("Year 9"), files, scale="F,D,C,B,A", start="afresh")

    def grades():
        return [row[2] for row in user.open(f"{first}/student?essay={essay}").rows()[:2]]

    scored = f"{sheet[essay]['score']} / 15 machine's score"
    assert grades() == [scored, "No grade yet"]
    user.send_form(f"{second}/reveal")
    assert grades() == [scored, "No grade yet"]
    user.mark(second, {essay: "B"})
    assert grades() == [scored, "B teacher's mark"]
    page = user.open(f"{second}/student?essay={essay}")
    assert "beleive → believe" in page.text
    assert page.tree.xpath("(//svg)[1]/circle/@class") == ["warn", "main"]
    printed = page.tree.xpath("//title/text() | //main//text()[not(ancestor::*[contains(@class, 'screen')])]")
    assert set(re.findall(r"\bs\d\d\b", " ".join(printed))) == {essay}

    user.send_form(f"{first}/round")
    hidden = user.open(f"{first}/mark").essay
    assert user.open(f"{first}/student?essay={hidden}").rows()[0][2] == "No grade yet"
    user.send_form(f"{first}/delete")
    assert [row[2] for row in user.open(page.url).rows()[:1]] == ["B teacher's mark"]
