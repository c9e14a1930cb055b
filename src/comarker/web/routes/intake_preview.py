"""An upload's rows as its preview shows them, with what each proposed choice would do."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from comarker.formats.essays.marksheet import short_hash
from comarker.jobs.assignment.admission.matching import Row
from comarker.jobs.assignment.admission.roster import Roster, versions_of
from comarker.jobs.assignment.admission.sheet_marks import SheetMarks
from comarker.records import Rubric
from comarker.web.store.essays_changes import brought_in, carries_marks, in_words, sheet_entry
from comarker.web.store.marks import Entry
from comarker.wording import Message, joined

SHOWN_ROWS = 900
"""A form takes 1,000 fields. The rows that need a look come first."""


@dataclass(frozen=True)
class Line:
    number: int
    row: Row
    mark: str
    notes: str = ""


@dataclass(frozen=True)
class Outlook:
    """The class that an upload would join, and the marks that it would bring."""

    roster: Roster
    standing: Mapping[str, Entry]
    sheet: SheetMarks
    rubric: Rubric

    def line(self, number: int, row: Row) -> Line:
        brought = sheet_entry(row.essay, self.sheet)
        notes = joined(self._notes(row, brought)) if row.choice.student else ""
        return Line(number, row, in_words(brought, self.rubric), notes)

    def _notes(self, row: Row, brought: Entry) -> Iterator[str]:
        action, id_ = row.choice
        student, entry = self.roster[id_], self.standing.get(id_)
        after = student.receiving(row.essay, action == "replace")
        if after.removed:
            yield Message("You removed this student, who stays out.")
            return
        if student.removed:
            yield Message("You removed this student, who comes back.")
        if action == "replace" and student.essay.text:
            yield Message("The earlier essay is kept, and you can restore it under Essays.")
        elif action == "join" and student.lacks(versions_of(row.essay)):
            yield Message("This text differs. It is kept, and waits for you under Review.")
        elif action == "join":
            yield Message("Already in the class.")
        given, offered = in_words(entry, self.rubric), in_words(brought, self.rubric)
        if entry and entry.marks and entry.text_hash != short_hash(after.essay.work):
            yield Message("The mark {mark} stands, and goes to Review for you to confirm.", mark=given)
        counts = carries_marks(row, after, self.sheet) and brought_in(entry, brought)
        if offered not in ("", given) and not counts:
            yield Message("This row's mark, {mark}, is not used.", mark=offered)


def _routine(numbered: tuple[int, Row]) -> tuple[bool, ...]:
    row = numbered[1]
    return not row.doubt, row.choice.action != "replace", bool(row.essay.text), row.choice.action != "add"


def lines(rows: Sequence[Row], outlook: Outlook | None) -> list[Line]:
    """Without an `outlook`, as before a class has a scale, marks are shown as they were typed."""
    shown = sorted(enumerate(rows), key=_routine)[:SHOWN_ROWS]
    return [
        outlook.line(number, row) if outlook else Line(number, row, row.essay.mark) for number, row in shown
    ]
