"""Moodle's grading worksheet and Canvas's gradebook: who is in them, and where a grade goes."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from comarker.errors import ComarkerError
from comarker.formats.lms.grade_log import GradeLog
from comarker.formats.lms.submissions import known_name
from comarker.formats.tables.columns import header_key
from comarker.formats.tables.reading import Row, Table

# Moodle's language packs have changed these words between versions.
_IDENTIFIER = "identifier 标识符 识别码 識別碼"
_FULL_NAME = "fullname 全名 姓名"
_GRADE = "grade 成绩 成績"
_MAXIMUM = "maximumgrade 最高分 最高成绩 最高分數"
_SCALE = "scale 量表 量尺"
_CHANGEABLE = "gradecanbechanged 允许更改成绩"
_SUBMITTED = "lastmodifiedsubmission 上次修改作业 最后修改学生 最後修改學生"
_GRADED = "lastmodifiedgrade 上次修改评分 最后修改教师 最後修改老師"
_ONLINE_TEXT = "onlinetext 在线文本"
_FEEDBACK = "feedbackcomments 反馈评语 反馈意见 评语"
_PARTICIPANT = re.compile(r"\D+(\d+)")
_TITLE_AND_ID = re.compile(r"(.*?)\s*(?:\((\d+)\))?", re.DOTALL)
_NUMBER = re.compile(r"(\d+(?:[.,]\d{3})*?)(?:[.,](\d+))?")
_NO_GRADE = ("", "-", "ex", "n/a")


def number(cell: str) -> float | None:
    """From 15, 15.00, 15,00 or 1,000.00."""
    found = _NUMBER.fullmatch(cell)
    return float(f"{re.sub('[.,]', '', found[1])}.{found[2] or 0}") if found else None


@dataclass(frozen=True)
class Student:
    id: str
    name: str
    row: Row
    locked: bool = False


@dataclass(frozen=True)
class Gradebook:
    """One assignment's part of it. `grade`, `text` and `feedback` are headers."""

    place: str
    students: Sequence[Student]
    grade: str
    maximum: str
    words: tuple[str, ...] = ()
    """The grades that can be given, if they are a scale of Moodle's and not points."""
    text: str | None = None
    feedback: str | None = None
    assignment_id: str = ""
    """Canvas's. Moodle gives a student another id in each assignment."""

    def log_entry(self, student: Student, grade: str) -> bytes:
        value = number(grade)
        return f"{self.assignment_id}|{student.id}|{grade.casefold() if value is None else value}".encode()

    def is_named(self, mark_column: str | None) -> bool:
        """Whether the user chose these grades as marks. Canvas's column is found by that very name."""
        return bool(mark_column and (self.assignment_id or header_key(mark_column) == header_key(self.grade)))

    def grades(self) -> dict[str, str]:
        cells = {student.id: student.row.get(self.grade) for student in self.students}
        return {id_: cell for id_, cell in cells.items() if cell.casefold() not in _NO_GRADE}

    def marks(self, vouched: bool) -> tuple[dict[str, str], list[str]]:
        """The grades that count as a person's, by id, and what to tell the teacher about the rest."""
        grades = self.grades()
        if not vouched:
            return {}, [f"{self.place}: {self.how_to_vouch()}"] * bool(grades)
        log = GradeLog()
        ours = {s.id for s in self.students if s.id in grades and self.log_entry(s, grades[s.id]) in log}
        notice = f"{self.place}: Comarker wrote {len(ours):,} of its grades, so those were not read as marks."
        return {id_: grade for id_, grade in grades.items() if id_ not in ours}, [notice] * bool(ours)

    def how_to_vouch(self) -> str:
        return (
            "its grades are not read as marks, as they could be a machine's. "
            f'If a person gave them, add --mark-column "{self.grade}".'
        )


def _header(table: Table, names: str) -> str | None:
    return next((header for header in table.headers if header_key(header) in names.split()), None)


def moodle_worksheet(table: Table) -> Gradebook | None:
    headers, identifier = table.headers, _header(table, _IDENTIFIER)
    limit, graded = _header(table, f"{_MAXIMUM} {_SCALE}"), _header(table, _GRADED)
    if not (identifier and (graded or _header(table, _CHANGEABLE) or _header(table, _MAXIMUM))):
        return None
    # Where a word is not known, the order of Moodle's columns says which is meant.
    grade = _header(table, _GRADE) or (headers[headers.index(limit) - 1] if limit else None)
    submitted, end = _header(table, _SUBMITTED), headers.index(graded) if graded else len(headers)
    between, after = headers[headers.index(submitted) + 1 : end] if submitted else (), headers[end + 1 :]
    translated = not identifier.isascii()
    name, changeable = _header(table, _FULL_NAME), _header(table, _CHANGEABLE)
    students = [
        Student(found[1], known_name(row.get(name)), row, row.get(changeable).casefold() in ("no", "否"))
        for row in table.rows
        if (found := _PARTICIPANT.fullmatch(row.get(identifier)))
    ]
    if not (grade and students):
        return None
    top = students[0].row.get(limit)
    return Gradebook(
        table.place,
        students,
        grade,
        top,
        tuple(map(str.strip, top.splitlines())) if _header(table, _SCALE) else (),
        _header(table, _ONLINE_TEXT) or (between[0] if translated and between else None),
        _header(table, _FEEDBACK) or (after[0] if translated and len(after) == 1 else None),
    )


def _canvas_points(table: Table) -> tuple[str, Row] | None:
    """The header of the ids and the row of maximums, if this is Canvas's gradebook."""
    id_ = next((header for header in table.headers[1:3] if header.upper() == "ID"), None)
    has_sis = any(header.upper().startswith("SIS") for header in table.headers)
    for row in table.rows if id_ else ():
        label = header_key(row.get(table.headers[0]))
        if id_ and label and not row.get(id_) and (label == "pointspossible" or has_sis):
            return id_, row
    return None


def is_gradebook(table: Table) -> bool:
    return bool(_canvas_points(table) or moodle_worksheet(table))


def find_gradebook(table: Table, assignment: str | None, option: str) -> Gradebook | None:
    """`option` is how the user names the `assignment`, which only Canvas needs."""
    if not (canvas := _canvas_points(table)):
        return moodle_worksheet(table)
    id_, points = canvas
    titled = {
        header: found
        for header in table.headers
        if number(points.get(header)) is not None and (found := _TITLE_AND_ID.fullmatch(header))
    }
    if not titled:
        raise ComarkerError(f"{points.place} gives no assignment's points. Export the gradebook again.")
    wanted = (assignment or "").casefold().split()
    chosen = [
        header
        for header, found in titled.items()
        if not wanted or any(wanted == name.casefold().split() for name in (header, *found.groups("")))
    ]
    if len(chosen) != 1:
        listed = ", ".join(map(repr, (chosen or list(titled))[:20]))
        count = "several assignments" if chosen else "no assignment"
        raise ComarkerError(
            f"{table.place} has {count}{f' called {assignment!r}' * bool(wanted)} ({listed}). "
            f"Name one with {option}."
        )
    names = table.headers[: table.headers.index(id_)]
    students = [
        Student(row.get(id_), ", ".join(filter(None, map(row.get, names))), row)
        for row in table.rows
        if row.get(id_)
    ]
    grade = chosen[0]
    return Gradebook(table.place, students, grade, points.get(grade), assignment_id=titled[grade][2] or grade)
