"""A teacher's own list of students, as a gradebook."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import NamedTuple

from comarker.errors import ComarkerError
from comarker.formats.essays.headers import id_role, is_running, student_rows
from comarker.formats.lms.grade_log import GradeLog
from comarker.formats.lms.gradebooks.book import Gradebook, spelt
from comarker.formats.lms.gradebooks.matching import Student
from comarker.formats.lms.names import full_name, plain_id
from comarker.formats.tables import columns
from comarker.formats.tables.columns import Role, header_key
from comarker.formats.tables.reading import Table
from comarker.records import Essay
from comarker.text.characters import tidy
from comarker.wording import Message, joined

ROLES = (columns.ID, columns.NAME, columns.FIRST_NAME, columns.LAST_NAME, columns.MARK, columns.COHORT)
_OTHER_IDS = Role.called("email", "email_address username login 邮箱 电子邮箱 用户名")
_NOT_GRADES = re.compile(
    r"(?i)note|comment|remark|feedback|sign|mail|phone|total|average|备注|评语|签名|电话|总分|平均"
)
_MAXIMUM = re.compile(
    r"(?i)(?:(?<![\d ])/|\s/|out of|max\w*|满分)[ :：]*(\d+(?:[.,]\d+)?)|[(（\[](?:0 ?[-–~] ?)?(\d{2,3}) ?[)）\]]|"
    r"(\d+) ?(?:分|points|pts|marks)"
)


class Listed(NamedTuple):
    book: Gradebook
    lacking: list[Table]
    """The sheets that are to gain the column of grades."""


def class_list(tables: Sequence[Table], assignment: str | None) -> Listed | None:
    """The students of every visible sheet. Where some sheets have the column of grades, only theirs."""
    listing = [table for table in tables if not table.hidden and listed_students(table, "")]
    if not listing:
        return None
    header = _grade_header(listing, assignment)
    having = [table for table in listing if header in table.headers]
    students = [student for table in having or listing for student in listed_students(table, header)]
    uses = Counter(student.id for student in students)
    students = [replace(s, id=s.row.place) if uses[s.id] > 1 else s for s in students]
    maximum = next(filter(None, found.groups())) if (found := _MAXIMUM.search(header)) else ""
    return Listed(Gradebook("", listing[0].place, students, header, maximum), [] if having else listing)


def listed_students(table: Table, grade: str) -> list[Student]:
    numbers = [h for h in table.headers if columns.ID.candidates([h]) or _OTHER_IDS.candidates([h])]
    first = id_role(table, None).candidates(table.headers)
    ids = [h for h in dict.fromkeys([*first, *numbers]) if not (is_running(table, h) or _counts_on(table, h))]
    names = [
        h
        for role in (columns.NAME, columns.LAST_NAME, columns.FIRST_NAME)
        for h in role.candidates(table.headers)
    ]
    whole, cohort = (next(iter(r.candidates(table.headers)), None) for r in (columns.NAME, columns.COHORT))
    found = {role: headers[0] for role, headers in (("id", first), ("name", names)) if headers}
    students = []
    for row in student_rows(table, found)[0] if ids or names else ():
        own = tuple(filter(None, (plain_id(row.get(header)) for header in ids)))
        name = full_name(row, whole)
        if own or name:
            students.append(Student((*own, name)[0], name, row, row.get(grade), own, group=row.get(cohort)))
    return students


def _counts_on(table: Table, header: str) -> bool:
    """Under `No`, small numbers count the rows even if they go on from another sheet's."""
    vague = Role("id", columns.ID.fallbacks, asked=True).candidates([header])
    digits = (len(cell) for row in table.rows if (cell := row.get(header)).isdecimal())
    return bool(vague) and 0 < max(digits, default=0) < 4


def _grade_header(tables: Sequence[Table], assignment: str | None) -> str:
    """The column that was named, or the only one that waits for grades, or a new one if none does."""
    headers = [*dict.fromkeys(header for table in tables for header in table.headers)]
    details = {
        h
        for role in (*ROLES, _OTHER_IDS)
        if role is not columns.MARK
        for h in headers
        if role.candidates([h])
    }
    others = [header for header in headers if header not in details]
    if assignment:
        named = columns.MARK.named(assignment).candidates(headers) or Role("", (assignment,)).candidates(
            headers
        )
        if not named:
            return assignment.strip()
        if len(named) == 1 and named[0] in others:
            return named[0]
    else:
        rows = [(table, student.row) for table in tables for student in listed_students(table, "")]
        cells = {h: [row.get(h) for table, row in rows if h in table.headers] for h in others}
        waiting = [header for header in others if "" in cells[header] and not _NOT_GRADES.search(header)]
        marks = columns.MARK.candidates(waiting)
        marks = marks or [header for header in waiting if _MAXIMUM.search(header) and not any(cells[header])]
        if len(marks) == 1 or (len(waiting) == 1 and not any(cells[waiting[0]])):
            return (marks or waiting)[0]
        if not waiting and not columns.MARK.candidates(others):
            return "Score" if all(map(str.isascii, headers)) else "成绩"
    raise ComarkerError(
        Message(
            "{place}: which column is for these grades? It has {headers}. Another name adds a column.",
            place=tables[0].place,
            headers=joined(map(repr, (others or headers)[:20]), ", "),
        ),
        Message("Name one with {option}.", option="--assignment"),
        "assignment",
    )


def log_entries(header: str, essay: Essay, grade: str) -> list[bytes]:
    """A list has no id for its assignment, and next week's may have the same header. The essay's text tells."""
    column = f"list|{header_key(header)}"
    entries = (column, f"{column}|{tidy(essay.text)}|{spelt(grade)}", f"{column}|{essay.id}|{spelt(grade)}")
    return [entry.encode(errors="replace") for entry in entries]


def by_machine(log: GradeLog, header: str, graded: Iterable[tuple[Essay, str]]) -> set[int]:
    """The positions of the grades that, under this header, are as Comarker wrote them into a class list.

    One that matches by its text shows that the column is that one. The rest count even if their essays have changed.
    """
    if log_entries(header, Essay("", ""), "")[0] not in log:
        return set()
    known = [[entry in log for entry in log_entries(header, essay, grade)[1:]] for essay, grade in graded]
    return {n for n, found in enumerate(known) if any(found)} if any(text for text, _ in known) else set()
