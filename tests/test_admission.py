"""Random terms of uploads and edits. Each synthetic text and each mark says whose it really is."""

import random
import sqlite3
from contextlib import closing
from dataclasses import replace
from itertools import count

import pytest

from comarker import Essay
from comarker.formats.essays.marksheet import short_hash
from comarker.jobs.assignment.admission.matching import Choice, propose
from comarker.jobs.assignment.admission.sheet_marks import sheet_marks
from comarker.records import MARK
from comarker.web.store import essays, marks
from comarker.web.store.core import Item, Tables
from comarker.web.store.database import AREAS
from comarker.web.store.essays_changes import ClassChange

NAMES = ["Ann Lee", "Ann Lee", "Bo Chen", "李明华", "李华明", "Cat Diaz", "Dev Rao", "张伟", "张伟"]


class Term:
    def __init__(self, database, seed):
        self.random, self.tables, self.serial = random.Random(seed), Tables(database), count(1)
        database.execute("CREATE TABLE items (id TEXT, record TEXT)")
        for name, definition in (table for area in AREAS for table in area.tables.items()):
            database.execute(f"CREATE TABLE {name} {definition}")
        self.tables.add(Item("c", "classes", "", scale="0-9999"))
        self.written = {person: [] for person in range(len(NAMES))}
        self.author, self.earned_by = {}, {}
        self.texts, self.marks = set(), set()
        """Those that the class has taken in."""

    def change(self):
        return ClassChange(self.tables, "c", self.tables.item("c").edition)

    def text_of(self, person):
        earlier, kind = self.written[person], self.random.random()
        if earlier and kind < 0.3:
            return self.random.choice(earlier)
        words = " ".join(f"word{next(self.serial)}" for _ in range(20))
        earlier.append(f"{earlier[-1]} {words}" if earlier and kind < 0.7 else words)
        self.author[earlier[-1]] = person
        return earlier[-1]

    def mark_for(self, person):
        self.earned_by[mark := str(len(self.earned_by))] = person
        return mark

    def owner(self, student):
        return self.author[student.essay.text]

    def upload(self):
        style, named = (
            self.random.choice(["running", "counting ids", "real", "reused"]),
            self.random.random() < 0.6,
        )
        sheet = []
        for row, person in enumerate(self.random.sample(range(len(NAMES)), self.random.randint(1, 5)), 1):
            id_ = {"real": f"p{person}", "reused": f"essay{row}"}.get(style, str(row))
            mark = self.mark_for(person) if self.random.random() < 0.5 else ""
            # An id that others use too cannot be told from a real one unless the names differ.
            name = NAMES[person] * (
                named and (style in ("running", "real") or NAMES.count(NAMES[person]) == 1)
            )
            sheet.append(Essay(id_, self.text_of(person), mark, name=name, identified=style != "running"))
        change = self.change()
        rows = propose(sheet, change.roster)
        if self.random.random() < 0.3:
            rows = [self.corrected(row, change.roster) for row in rows]
        change.admit(rows, sheet_marks(sheet, change.rubric))
        self.texts |= {essay.text for essay in sheet}
        self.marks |= {row.essay.mark for row in rows if row.choice.action == "add"} - {""}

    def corrected(self, row, roster):
        own = [id_ for id_, student in roster.items() if self.owner(student) == self.author[row.essay.text]]
        action = self.random.choice(["join", "replace"])
        return replace(row, choice=Choice(action, own[0]) if own else Choice("add"))

    def edit(self):
        change = self.change()
        student = self.random.choice(sorted(change.roster.values(), key=lambda student: student.id))
        number = self.random.randrange(len(student.versions))
        person, action = self.author[student.versions[number].text], self.random.randrange(4)
        own = [
            id_ for id_, other in change.roster.items() if self.owner(other) == person and other != student
        ]
        if student.removed:
            change.put_back(student.id)
        elif action == 0 and sum(not other.removed for other in change.roster.values()) > 1:
            change.remove(student.id)
        elif action == 1:
            change.rename(student.id, f"renamed{next(self.serial)}", student.name)
        elif action == 2 and student.id not in change.marks:
            self.marks.add(mark := self.mark_for(self.owner(student)))
            marks.add(
                self.tables, "c", [marks.Entry(student.id, short_hash(student.essay.text), {MARK: mark})]
            )
        elif person != self.owner(student) or (own and len(student.versions) == 1):
            receiver = (own[0], None) if own else (f"new{next(self.serial)}", NAMES[person])
            change.give(student.id, number, *receiver)
        else:
            change.choose(student.id, number)

    def check(self, owners):
        roster, standing = essays.roster(self.tables, "c"), marks.current(self.tables, "c")
        assert {version.text for student in roster.values() for version in student.versions} == self.texts
        assert {e.id: e.text for e in essays.essays(self.tables, "c")} == {
            id_: student.essay.text for id_, student in roster.items() if not student.removed
        }
        for id_, student in roster.items():
            assert owners.get(id_, self.owner(student)) == self.owner(student)
        for id_, entry in standing.items():
            assert {self.earned_by[mark] for mark in entry.marks.values()} <= {self.owner(roster[id_])}
        return {id_: self.owner(student) for id_, student in roster.items()}


@pytest.mark.parametrize("seeds", [range(start, start + 20) for start in (0, 20, 40)], ids=str)
def test_no_essay_or_mark_is_lost_or_lands_on_another_student(seeds):
    for seed in seeds:
        with closing(sqlite3.connect(":memory:")) as database:
            term, owners = Term(database, seed), {}
            for step in range(25):
                before = {id_: e.marks for id_, e in marks.current(term.tables, "c").items() if e.marks}
                if step and term.random.random() < 0.6:
                    term.edit()
                else:
                    term.upload()
                    after = marks.current(term.tables, "c")
                    assert before == {id_: after[id_].marks for id_ in before}
                owners = term.check(owners)
            for id_ in owners:
                term.change().put_back(id_)
            term.check(owners)
            standing = {entry.marks.get(MARK) for entry in marks.current(term.tables, "c").values()}
            versions = (v for student in essays.roster(term.tables, "c").values() for v in student.versions)
            given_away = {mark for version in versions for mark in version.mark.split("; ")}
            assert term.marks <= standing | given_away
