"""Moodle's grading worksheet and Canvas's gradebook: who is in them, and where a grade goes."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from comarker.errors import ComarkerError
from comarker.formats.lms.grade_log import GradeLog
from comarker.formats.lms.submissions import filed_name, known_name
from comarker.formats.tables.columns import header_key
from comarker.formats.tables.reading import Row, Table
from comarker.records import Essay
from comarker.text.characters import HAN
from comarker.wording import Message, joined

# Moodle's language packs have changed these words between versions.
_IDENTIFIER = "identifier 标识符 识别码 識別碼"
_FULL_NAME = "fullname 全名 姓名"
_GROUP = "group 小组 群组 群組 分组 小組"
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
    group: str = ""


def _words(name: str) -> list[str]:
    """Without case, accents or punctuation. A run of Chinese characters is one word, however it is spaced."""
    bare = "".join(c for c in unicodedata.normalize("NFKD", name.casefold()) if not unicodedata.combining(c))
    runs = re.findall(rf"[{HAN}](?:[\s,]*[{HAN}])*|[^\W_{HAN}]+", re.sub("['’]", "", bare))
    return [re.sub(r"[\s,]", "", run) for run in runs]


def group_key(name: str) -> str:
    """What stays of a group's name in a file's."""
    return "".join(_words(name))


def same_person(first: str, second: str) -> bool:
    """Names may be reordered or run together, and one may have more parts: a middle name, a user name, a group."""
    fewer, more = sorted(
        ([_in_any_order(word) for word in _words(name)] for name in (first, second)), key=len
    )
    if len(fewer) < len(more) and sorted("".join(fewer)) == sorted("".join(more)):
        return True
    return len("".join(fewer)) > 1 and not "".join(fewer).isdecimal() and {*fewer} <= {*more}


def _in_any_order(word: str) -> str:
    """Moodle may put a Chinese surname last."""
    return "".join(sorted(word)) if re.match(f"[{HAN}]", word) else word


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
    in_groups: bool = False
    """Whether students hand in as groups. Moodle then numbers the files by group, not by student."""

    def essays_of(self, essays: Sequence[Essay]) -> dict[str, Essay]:
        """Each student's essay, by the student's id."""
        by_id, by_group = {essay.id: essay for essay in essays}, defaultdict(list)
        for essay in essays if self.in_groups else ():
            by_group[group_key(essay.name)].append(essay)
        groups = Counter(map(group_key, {student.group for student in self.students}))
        del groups[""]
        found = {}
        for student in self.students:
            same_id, group = by_id.get(student.id), group_key(student.group)
            if same_id and group_key(same_id.name) not in groups and self._is_theirs(same_id, student):
                found[student.id] = same_id
            elif groups[group] == 1 == len(by_group[group]):
                found[student.id] = by_group[group][0]
        return found

    def by_essay(self, grades: Mapping[str, str], essays: Sequence[Essay]) -> dict[str, str]:
        """Students' grades by their essays' ids. A group whose members' grades differ has none."""
        given = defaultdict(set)
        for student, essay in self.essays_of(essays).items():
            if student in grades:
                given[essay.id].add(grades[student])
        return {id_: min(cells) for id_, cells in given.items() if len(cells) == 1}

    def _is_theirs(self, essay: Essay, student: Student) -> bool:
        """Given that the ids are equal, which a group's id or a running number may be by chance."""
        if not essay.name:
            return essay.identified and not self.in_groups
        if (
            self.in_groups
        ):  # older Moodles give each member a copy, as "Group A-Ann Lee" or "Group A-Participant"
            whole, group = group_key(essay.name), group_key(student.group)
            member = group_key(student.name) or "participant"
            return whole in (group + member, group + "参与者", member)
        return same_person(essay.name, student.name) or same_person(filed_name(essay), student.name)

    def log_entry(self, student: Student, grade: str) -> bytes:
        value = number(grade)
        return f"{self.assignment_id}|{student.id}|{grade.casefold() if value is None else value}".encode()

    def is_named(self, mark_column: str | None) -> bool:
        """Whether the user chose these grades as marks. Canvas's column is found by that very name."""
        return bool(mark_column and (self.assignment_id or header_key(mark_column) == header_key(self.grade)))

    def marks(self, vouched: bool) -> tuple[dict[str, str], list[str]]:
        """The grades that count as a person's, by the student's id, and what to tell the teacher about the rest."""
        graded = [s for s in self.students if s.row.get(self.grade).casefold() not in _NO_GRADE]
        if not vouched:
            return {}, [self.not_vouched().line] * bool(graded)
        log = GradeLog()
        marks = {s.id: grade for s in graded if self.log_entry(s, grade := s.row.get(self.grade)) not in log}
        notice = Message(
            "{place}: Comarker wrote {count:,} of its grades, so those were not read as marks.",
            place=self.place,
            count=len(graded) - len(marks),
        )
        return marks, [notice] * (len(marks) < len(graded))

    def not_vouched(self) -> ComarkerError:
        return ComarkerError(
            Message(
                "{place}: its grades are not read as marks, as they could be a machine's.", place=self.place
            ),
            Message('If a person gave them, add --mark-column "{header}".', header=self.grade),
            "columns.mark",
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
    group = _header(table, _GROUP)
    students = [
        Student(
            found[1],
            known_name(row.get(name)),
            row,
            row.get(changeable).casefold() in ("no", "否"),
            row.get(group),
        )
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
        in_groups=bool(group),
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


def find_gradebook(table: Table, assignment: str | None, setting: str) -> Gradebook | None:
    """`setting` is the one by which the user names the `assignment`, which only Canvas needs."""
    if not (canvas := _canvas_points(table)):
        return moodle_worksheet(table)
    id_, points = canvas
    titled = {
        header: found
        for header in table.headers
        if number(points.get(header)) is not None and (found := _TITLE_AND_ID.fullmatch(header))
    }
    if not titled:
        raise ComarkerError(
            Message("{place} gives no assignment's points. Export the gradebook again.", place=points.place)
        )
    wanted = (assignment or "").casefold().split()
    chosen = [
        header
        for header, found in titled.items()
        if not wanted or any(wanted == name.casefold().split() for name in (header, *found.groups("")))
    ]
    if len(chosen) != 1:
        values = {
            "place": table.place,
            "name": assignment,
            "titles": joined(map(repr, (chosen or list(titled))[:20]), ", "),
        }
        if not wanted:
            cause = Message("{place} has several assignments ({titles}).", **values)
        elif chosen:
            cause = Message("{place} has several assignments called {name!r} ({titles}).", **values)
        else:
            cause = Message("{place} has no assignment called {name!r} ({titles}).", **values)
        option = "--assignment" if setting == "assignment" else "--mark-column"
        raise ComarkerError(cause, Message("Name one with {option}.", option=option), setting)
    names = table.headers[: table.headers.index(id_)]
    students = [
        Student(row.get(id_), ", ".join(filter(None, map(row.get, names))), row)
        for row in table.rows
        if row.get(id_)
    ]
    grade = chosen[0]
    return Gradebook(table.place, students, grade, points.get(grade), assignment_id=titled[grade][2] or grade)
