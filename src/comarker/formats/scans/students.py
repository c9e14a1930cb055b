"""Whose each scanned essay seems to be, among a class's students. It is only ever a proposal."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from comarker.errors import ComarkerError
from comarker.formats.lms.gradebooks import moodle_worksheet
from comarker.formats.lms.gradebooks.class_list import ROLES, listed_students
from comarker.formats.scans.heading import Heading, likeness
from comarker.formats.tables.reading import read_tables
from comarker.records import Essay, Scan
from comarker.wording import Message

ALIKE, UNLABELLED_ALIKE, AHEAD = 0.65, 0.85, 0.1
"""A name that was read must be this like a student's, and so much more than it is like any other's."""


def read_class_list(path: Path) -> list[Heading]:
    """Each student's id and name, from a list or a gradebook."""
    students = []
    for table in (table for table in read_tables(path, ROLES) if not table.hidden):
        worksheet = moodle_worksheet(table)
        listed = worksheet.students if worksheet else listed_students(table, "")
        students += [Heading(student.id if student.ids else "", student.name) for student in listed]
    if not students:
        raise ComarkerError(
            Message("{path} has no column of students' ids or names.", path=path), setting="class_list"
        )
    return list(dict.fromkeys(students))


def _match(scan: Scan, students: Sequence[Heading]) -> Heading | None:
    """One misread digit makes a classmate's number, so a number never overrules a name that is clearly another's."""

    def by_name(student: Heading) -> float:
        unlabelled = max((likeness(line, student.name) for line in scan.top), default=0)
        return max(likeness(scan.proposed_name, student.name), unlabelled * (unlabelled >= UNLABELLED_ALIKE))

    scores = {student: by_name(student) for student in students}
    best = max(scores.values(), default=0)
    near = [student for student, score in scores.items() if best >= ALIKE and score > best - AHEAD]
    numbers = {number.casefold().lstrip("0") for number in (scan.proposed_id, *scan.top)} - {""}
    numbered = [student for student in students if student.id.casefold().lstrip("0") in numbers]
    agreed = [student for student in near if student in numbered] or near or numbered
    return agreed[0] if len(agreed) == 1 else None


def with_proposals(essays: Sequence[Essay], students: Sequence[Heading]) -> list[Essay]:
    """Each proposal is a student of the list, and no student is proposed twice. Other essays have none."""
    matches = [_match(essay.scan, students) if essay.scan else None for essay in essays]
    claims = Counter(matches)
    sure = (match if match and claims[match] == 1 else Heading() for match in matches)
    return [
        replace(essay, scan=replace(essay.scan, proposed_id=match.id, proposed_name=match.name))
        if essay.scan
        else essay
        for essay, match in zip(essays, sure, strict=True)
    ]
