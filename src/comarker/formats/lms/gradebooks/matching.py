"""Whose each essay is, among a gradebook's students. In any doubt it is nobody's."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from comarker.formats.lms.downloads import filed_name
from comarker.formats.lms.names import PARTICIPANT, group_key, id_and_name, same_person, spellings
from comarker.formats.tables.reading import Row
from comarker.records import Essay


@dataclass(frozen=True)
class Student:
    id: str
    """What tells their row from the others."""
    name: str
    row: Row
    grade: str
    """What their cell holds already."""
    ids: tuple[str, ...]
    """Each number, user name or address that is their own. A running number is none."""
    locked: bool = False
    group: str = ""
    """The group in which they hand in, or their class in a class list."""


class _Author(NamedTuple):
    essay: Essay
    ids: set[str]
    name: str


def _author(essay: Essay) -> _Author:
    """A file may be called after its student: `2026001-张三.docx`."""
    id_, name = ("", essay.name) if essay.name or essay.platform else id_and_name(essay.id)
    return _Author(essay, {essay.id, id_} - {""} if essay.identified else set(), name)


def _shape(id_: str) -> str:
    """The same for two ids of one kind."""
    return "@" if "@" in id_ else re.sub(r"\d", "0", id_.casefold()) if re.search(r"\d", id_) else ""


def _one_to_one(pairs: Iterable[tuple[str, str]]) -> dict[str, str]:
    distinct = set(pairs)
    students, essays = (Counter(pair[side] for pair in distinct) for side in (0, 1))
    return {student: essay for student, essay in distinct if students[student] == 1 == essays[essay]}


def _by_id(
    students: Sequence[Student], authors: Sequence[_Author], platform: str
) -> Iterator[tuple[str, str]]:
    def key(id_: str) -> str:
        return id_.casefold() if platform else id_.casefold().lstrip("0")  # a spreadsheet saves 007 as 7

    def bears_out(author: _Author, student: Student) -> bool:
        essay = author.essay
        own_number = essay.platform == platform and platform in ("moodle", "canvas")
        if own_number and essay.id != student.id:
            return False
        if essay.name and student.name:
            return same_person(essay.name, student.name) or same_person(filed_name(essay), student.name)
        if essay.name and platform == "moodle":  # under blind marking, a name may be a group's
            return False
        if author.name and student.name and essay.id not in student.ids:
            return same_person(author.name, student.name)
        return own_number or not essay.platform

    holders = defaultdict(list)
    for student in students:
        for id_ in student.ids:
            holders[key(id_)].append(student)
    for author in authors:
        fitting = (s for id_ in author.ids for s in holders.get(key(id_), ()) if bears_out(author, s))
        yield from ((student.id, author.essay.id) for student in fitting)


def _by_name(students: Sequence[Student], authors: Sequence[_Author], platform: str) -> dict[str, str]:
    """The name must be unique on both sides, and nothing else may say that it is a namesake's."""
    bearers = defaultdict(list)
    for student in students:
        for spelling in spellings(student.name):
            bearers[spelling].append(student.id)
    named = _one_to_one(
        (student, author.essay.id)
        for author in authors
        for spelling in spellings(author.name)
        for student in bearers.get(spelling, [])[:2]
    )
    shared = {id_ for ids in bearers.values() if len(ids) > 1 for id_ in ids}
    by_student, by_essay = {s.id: s for s in students}, {author.essay.id: author for author in authors}
    classes = {group_key(s.group) for s in students} & {group_key(a.essay.cohort) for a in authors} - {""}

    def is_namesake(student: Student, author: _Author) -> bool:
        theirs, its = group_key(student.group), group_key(author.essay.cohort)
        if theirs and its and theirs != its and classes:
            return True
        if author.essay.platform:
            return author.essay.platform == platform != "brightspace"  # whose exports lack its own number
        return bool({*map(_shape, author.ids)} & {*map(_shape, student.ids)} - {""})

    return {s: e for s, e in named.items() if s not in shared and not is_namesake(by_student[s], by_essay[e])}


def _in_groups(students: Sequence[Student], essays: Sequence[Essay]) -> dict[str, Essay]:
    """A group's id may equal a student's, so the names decide."""
    by_id, by_group = {essay.id: essay for essay in essays}, defaultdict(list)
    for essay in essays:
        by_group[group_key(essay.name)].append(essay)
    groups = Counter(map(group_key, {student.group for student in students}))
    del groups[""]
    found = {}
    for student in students:
        same_id, group = by_id.get(student.id), group_key(student.group)
        whole = group_key(same_id.name) if same_id else ""
        # Older Moodles give each member a copy, as "Group A-Ann Lee" or "Group A-Participant".
        member = whole.removeprefix(group)
        own_copy = (
            group_key(student.name) in (whole, member) if student.name else PARTICIPANT.fullmatch(member)
        )
        if same_id and whole and whole not in groups and own_copy:
            found[student.id] = same_id
        elif groups[group] == 1 == len(by_group[group]):
            found[student.id] = by_group[group][0]
    return found


def essays_of(
    students: Sequence[Student], essays: Sequence[Essay], platform: str, in_groups: bool
) -> dict[str, Essay]:
    """Each student's essay, by the student's id."""
    if in_groups:
        return _in_groups(students, essays)
    authors, by_essay = [*map(_author, essays)], {essay.id: essay for essay in essays}
    claims = {*_by_id(students, authors, platform)}
    taken, given = {student for student, _ in claims}, {essay for _, essay in claims}
    named = _by_name(students, authors, platform)
    found = {s: e for s, e in named.items() if s not in taken and e not in given} | _one_to_one(claims)
    return {student.id: by_essay[found[student.id]] for student in students if student.id in found}
