"""The gradebooks of Canvas, Blackboard and Brightspace, which have a column for each assignment."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

from comarker.errors import ComarkerError
from comarker.formats.lms.gradebooks.book import NO_GRADE, Gradebook, number
from comarker.formats.lms.gradebooks.matching import Student
from comarker.formats.tables import columns
from comarker.formats.tables.columns import header_key
from comarker.formats.tables.reading import Row, Table
from comarker.wording import Message, joined

FULL_MARKS = 5
"""This many at the maximum, and none below it but 0, are ticks and not points."""
_CANVAS_TITLE = re.compile(r"(.*?)\s*(?:\((\d+)\))?", re.DOTALL)
_CANVAS_TOTAL = re.compile(r"(?:Current|Final) (?:Score|Points|Grade)|Override (?:Score|Grade)")
_BLACKBOARD_TITLE = re.compile(
    r"(?P<title>.*?)\s*\[(?P<label>[^\[\]:：]+)[:：](?P<sum>[^\d\[\]]*)(?P<maximum>\d[\d.,]*)\s*(?P<kind>[^\[\]]*)\]"
    r"\s*(?:\|\s*(?P<id>\d+))?"
)
_BLACKBOARD_POINTS = frozenset(
    ("", *"score points 分数 分數 得分 puntuación punktzahl punkte note pontuação".split())
)
_BLACKBOARD_WAITING = re.compile(r"(?i)needs (?:grading|marking)|in progress|需要评分|需要評分|进行中")
_BRIGHTSPACE_TITLE = re.compile(
    r"(?i)(?P<title>.*?) Points Grade <(?P<kind>\w+) MaxPoints: ?(?P<maximum>[\d.,]+).*>"
)
_CHECK_POINTS = Message(
    'Before you import it, check that the assignment\'s "Display Grade as" is Points, as the export does not say. Under Complete/Incomplete, Canvas takes any grade above 0 as complete.'
)


@dataclass(frozen=True)
class Column:
    header: str
    title: str
    id: str
    maximum: str
    refusal: str = ""


@dataclass(frozen=True)
class Export:
    platform: str
    place: str
    students: Sequence[Student]
    """Without their grades."""
    columns: Sequence[Column]
    remedy: str
    """How to get an export that has an assignment's points."""

    def gradebook(self, assignment: str | None, setting: str) -> Gradebook:
        if not self.columns:
            raise ComarkerError(
                Message(
                    "{place} gives no assignment's points. {remedy}", place=self.place, remedy=self.remedy
                ),
                setting="gradebook",
            )
        column = self._chosen(assignment, setting)
        waiting = _BLACKBOARD_WAITING.fullmatch if self.platform == "blackboard" else lambda _: False
        students = [
            replace(s, grade="" if waiting(cell := s.row.get(column.header)) else cell) for s in self.students
        ]
        return Gradebook(
            self.platform,
            self.place,
            students,
            column.header,
            column.maximum,
            assignment_id=column.id or column.title,
            refusal=column.refusal,
            advice=(_CHECK_POINTS,) * (self.platform == "canvas"),
        )

    def _chosen(self, assignment: str | None, setting: str) -> Column:
        wanted = (assignment or "").casefold().split()
        usable = [
            column for column in self.columns if wanted or not column.refusal or self.platform == "canvas"
        ]
        chosen = [
            column
            for column in usable or self.columns
            if not wanted
            or any(wanted == n.casefold().split() for n in (column.header, column.title, column.id))
        ]
        if len(chosen) == 1:
            return chosen[0]
        titles = [column.title for column in self.columns]
        listed = (
            c.header if len(c.header) < 30 or titles.count(c.title) > 1 else c.title
            for c in (chosen or self.columns)[:20]
        )
        values = {"place": self.place, "name": assignment, "titles": joined(map(repr, listed), ", ")}
        if not wanted:
            cause = Message("{place} has several assignments ({titles}).", **values)
        elif chosen:
            cause = Message("{place} has several assignments called {name!r} ({titles}).", **values)
        else:
            cause = Message("{place} has no assignment called {name!r} ({titles}).", **values)
        option = "--assignment" if setting == "assignment" else "--mark-column"
        raise ComarkerError(cause, Message("Name one with {option}.", option=option), setting)


def course_export(table: Table) -> Export | None:
    return _canvas(table) or _blackboard(table) or _brightspace(table)


def _students(rows: Sequence[Row], ids: Sequence[str], names: Sequence[str]) -> list[Student]:
    """The first of `ids` that a row has tells it from the rest. Brightspace puts # before each."""
    known = ((row, [id_ for header in ids if (id_ := row.get(header).removeprefix("#"))]) for row in rows)
    return [
        Student(own[0], ", ".join(filter(None, map(row.get, names))), row, "", (*own,))
        for row, own in known
        if own
    ]


def _headers(table: Table, keys: str) -> list[str]:
    return [header for key in keys.split() for header in table.headers if header_key(header) == key]


def _canvas(table: Table) -> Export | None:
    id_ = next((header for header in table.headers[1:3] if header.upper() == "ID"), None)
    if not id_:
        return None
    sis = [header for header in table.headers if header.upper().startswith("SIS")]
    labelled = ((header_key(row.get(table.headers[0])), row) for row in table.rows if not row.get(id_))
    points = next((row for label, row in labelled if label == "pointspossible" or (label and sis)), None)
    if not points:
        return None
    rows = [row for row in table.rows if row.get(id_)]
    assignments = [
        Column(header, found[1], found[2] or "", points.get(header), _not_points(header, points, rows))
        for header in table.headers
        if number(points.get(header)) is not None and (found := _CANVAS_TITLE.fullmatch(header))
    ]
    students = _students(rows, [id_, *sis], table.headers[: table.headers.index(id_)])
    return Export("canvas", table.place, students, assignments, Message("Export the gradebook again."))


def _not_points(header: str, points: Row, rows: Sequence[Row]) -> str:
    """Canvas exports Complete as the maximum and Incomplete as 0, and only a GPA scale in its own words."""
    if found := _CANVAS_TOTAL.search(header):
        return Message(
            "Canvas passes over a column whose title holds {words!r}. Rename the assignment, and export the gradebook again.",
            words=found[0],
        )
    cells = [cell for row in rows if (cell := row.get(header)).casefold() not in NO_GRADE]
    grades, top = [number(cell.removeprefix("-")) for cell in cells], number(points.get(header))
    if None in grades:
        return Message(
            'It holds grades such as {grade!r}, so Canvas may not read a number there as points. Set the assignment\'s "Display Grade as" to Points, and export the gradebook again.',
            grade=cells[grades.index(None)],
        )
    if top and top > 2 and grades.count(top) >= FULL_MARKS and {*grades} <= {0, top}:
        return Message(
            'Its grades are all the maximum or 0, as under Complete/Incomplete, where Canvas takes any grade above 0 as complete. Set the assignment\'s "Display Grade as" to Points, enter one grade in between, and export the gradebook again.'
        )
    return ""


def _blackboard(table: Table) -> Export | None:
    titled = {
        h: found
        for h in table.headers
        if "[" in h and len(h) < 400 and (found := _BLACKBOARD_TITLE.fullmatch(h))
    }
    if not any(found["id"] or header_key(found["label"]) == "totalpts" for found in titled.values()):
        return None
    # In any language, the first four columns are the last name, the first name, the user name and the id.
    details = table.headers[: table.headers.index(next(iter(titled)))]
    ids = _headers(table, "username studentid")
    names = [*columns.LAST_NAME.candidates(details), *columns.FIRST_NAME.candidates(details)]
    if not _headers(table, "username"):
        ids, names = [*details[2:4]], [*details[:2]]
    remedy = Message(
        "In Blackboard, set the column's primary display to Score, and download the grades again."
    )
    assignments = [
        Column(
            header,
            found["title"],
            found["id"] or "",
            found["maximum"].rstrip(".,"),
            joined([Message("It is shown as {kind}, not as points.", kind=found["kind"]), remedy])
            if found["kind"].strip().casefold() not in _BLACKBOARD_POINTS
            else "",
        )
        for header, found in titled.items()
        if not found["sum"].strip()  # `up to 115` is a total
    ]
    return Export("blackboard", table.place, _students(table.rows, ids, names), assignments, remedy)


def _brightspace(table: Table) -> Export | None:
    ids = _headers(table, "orgdefinedid username")
    titled = {
        h: found
        for h in table.headers
        if "<" in h and len(h) < 400 and (found := _BRIGHTSPACE_TITLE.fullmatch(h))
    }
    if not (ids and (titled or _headers(table, "endoflineindicator"))):
        return None
    remedy = Message(
        'In Brightspace, export a numeric grade item, and tick "Points grade", "Last Name" and "First Name".'
    )
    assignments = [
        Column(
            header,
            found["title"],
            "",
            found["maximum"],
            joined([Message("It is shown as {kind}, not as points.", kind=found["kind"]), remedy])
            if found["kind"].casefold() != "numeric"
            else "",
        )
        for header, found in titled.items()
    ]
    students = _students(table.rows, [*ids, *_headers(table, "email")], _headers(table, "lastname firstname"))
    return Export("brightspace", table.place, students, assignments, remedy)
