"""One assignment's part of a gradebook, and which of its grades are a person's."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from comarker.errors import ComarkerError
from comarker.formats.lms.grade_log import GradeLog
from comarker.formats.lms.gradebooks.matching import Student, essays_of
from comarker.formats.lms.names import spellings
from comarker.formats.tables.columns import header_key
from comarker.formats.tables.reading import Row
from comarker.records import Essay
from comarker.wording import Message

_NUMBER = re.compile(r"(\d+(?:[.,]\d{3})*?)(?:[.,](\d+))?")
NO_GRADE = ("", "-", "ex", "n/a")


def number(cell: str) -> float | None:
    """From 15, 15.00, 15,00 or 1,000.00."""
    found = _NUMBER.fullmatch(cell)
    return float(f"{re.sub('[.,]', '', found[1])}.{found[2] or 0}") if found else None


def spelt(grade: str) -> str:
    """The same for 9, 9.00 and 9,00."""
    return grade.casefold() if (value := number(grade)) is None else str(value)


@dataclass(frozen=True)
class Gradebook:
    """`grade`, `text` and `feedback` are headers."""

    platform: str
    """`moodle`, `canvas`, `blackboard` or `brightspace`. Empty for a class list."""
    place: str
    students: Sequence[Student]
    grade: str
    maximum: str
    words: tuple[str, ...] = ()
    """The grades that can be given, if they are a scale of Moodle's and not points."""
    text: str | None = None
    feedback: str | None = None
    assignment_id: str = ""
    """Moodle has none, as it gives a student another id in each assignment."""
    in_groups: bool = False
    """Whether students hand in as groups. Moodle then numbers the files by group, not by student."""
    refusal: str = ""
    """Why the platform would misread points in this column."""
    advice: tuple[str, ...] = ()
    """What to know when uploading it."""
    guards: tuple[tuple[Row, str, str], ...] = ()
    """What else the copy must have, so that its upload loses nothing: each a row, a header and a value."""

    def essays_of(self, essays: Sequence[Essay]) -> dict[str, Essay]:
        """Each student's essay, by the student's id."""
        return essays_of(self.students, essays, self.platform, self.in_groups)

    def by_essay(self, grades: Mapping[str, str], essays: Sequence[Essay]) -> dict[str, str]:
        """Students' grades by their essays' ids. A group whose members' grades differ has none."""
        given = defaultdict(set)
        for student, essay in self.essays_of(essays).items():
            if student in grades:
                given[essay.id].add(grades[student])
        return {id_: min(cells) for id_, cells in given.items() if len(cells) == 1}

    def log_entries(self, student: Student, grade: str) -> list[bytes]:
        """One under each of the student's ids and their name, since the next export may have other columns."""
        ids = (
            (*student.ids, *sorted(spellings(student.name)))
            if self.platform in ("blackboard", "brightspace")
            else (student.id,)
        )
        return [f"{self.assignment_id}|{id_}|{spelt(grade)}".encode() for id_ in ids]

    def is_named(self, mark_column: str | None) -> bool:
        """Whether the user chose these grades as marks. One assignment of many is found by that very name."""
        return bool(mark_column and (self.assignment_id or header_key(mark_column) == header_key(self.grade)))

    def marks(self, vouched: bool) -> tuple[dict[str, str], list[str]]:
        """The grades that count as a person's, by the student's id, and what to tell the teacher about the rest."""
        graded = [student for student in self.students if student.grade.casefold() not in NO_GRADE]
        if not vouched:
            return {}, [self.not_vouched().line] * bool(graded)
        log = GradeLog()
        marks = {
            s.id: s.grade for s in graded if not any(entry in log for entry in self.log_entries(s, s.grade))
        }
        return marks, passed_over(self.place, len(graded) - len(marks))

    def not_vouched(self) -> ComarkerError:
        return ComarkerError(
            Message(
                "{place}: its grades are not read as marks, as they could be a machine's.", place=self.place
            ),
            Message('If a person gave them, add --mark-column "{header}".', header=self.grade),
            "columns.mark",
        )


def passed_over(place: object, count: int) -> list[str]:
    notice = Message(
        "{place}: Comarker wrote {count:,} of its grades, so those were not read as marks.",
        place=place,
        count=count,
    )
    return [notice] * bool(count)
