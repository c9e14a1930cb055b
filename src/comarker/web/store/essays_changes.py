"""Changes to a class's students, made together with what follows for their marks. No mark changes hands."""

import secrets
from collections.abc import Sequence
from dataclasses import replace

from comarker.errors import ComarkerError
from comarker.formats.essays.comments import comments_beside
from comarker.formats.essays.marksheet import short_hash
from comarker.jobs.assignment.admission.matching import Row, admitted
from comarker.jobs.assignment.admission.roster import SEVERAL, Portfolio, check_new_id, noting, version_key
from comarker.jobs.assignment.admission.sheet_marks import SheetMarks
from comarker.records import Essay, Rubric
from comarker.web.mark_form import described
from comarker.web.store import essays, feedback, marks
from comarker.web.store.core import Missing, Tables
from comarker.web.store.marks import Entry
from comarker.wording import Message

CHANGED_MEANWHILE = Message("Nothing was changed, because this page was out of date. Check it again.")


class OutOfDate(ComarkerError):
    def __init__(self) -> None:
        super().__init__(CHANGED_MEANWHILE)


def in_words(entry: Entry | None, rubric: Rubric) -> str:
    return described(entry, rubric) if entry and (entry.marks or entry.absent) else ""


def sheet_entry(essay: Essay, sheet: SheetMarks) -> Entry:
    return Entry(essay.id, short_hash(essay.work), sheet.marks.get(essay.id, {}), essay.id in sheet.absent)


def brought_in(standing: Entry | None, brought: Entry) -> Entry | None:
    """The entry that a sheet's marks make. They never take the place of a mark that was given or taken back."""
    if not (brought.marks or brought.absent):
        return None
    if standing is None or not (standing.marks or standing.text_hash == brought.text_hash):
        return brought
    if standing.marks and standing.text_hash == brought.text_hash and brought.marks.keys() - standing.marks:
        return replace(brought, marks={**brought.marks, **standing.marks})
    return None


class ClassChange:
    """`edition` is that of the page on which the teacher asked for the change. A new class brings its `rubric`."""

    def __init__(self, tables: Tables, item: str, edition: int, rubric: Rubric | None = None) -> None:
        if tables.item(item).edition != edition:
            raise OutOfDate
        self.tables, self.item = tables, tables.update(item, edition=edition + 1)
        self.rubric = rubric or self.item.rubric
        self.roster, self.marks = essays.roster(tables, item), marks.current(tables, item)

    def _student(self, id_: str, version: int = 0) -> Portfolio:
        if id_ not in self.roster or not 0 <= version < len(self.roster[id_].versions):
            raise Missing
        return self.roster[id_]

    def _enter(self, entry: Entry) -> None:
        marks.add(self.tables, self.item.id, [entry])
        self.marks[entry.essay] = entry

    def _put(self, student: Portfolio) -> None:
        tables, item, id_ = self.tables, self.item.id, student.id
        before = self.roster.get(id_, student)
        essays.put(tables, item, [student])
        self.roster[id_] = student
        if student.removed and not before.removed:
            marks.set_aside(tables, item, id_, f"removed {id_}")
            self.marks.pop(id_, None)
        elif before.removed and not student.removed:
            marks.restore(tables, item, f"removed {id_}", id_)
            self.marks = marks.current(tables, item)
        if student.doubt != before.doubt:
            marks.reopen(tables, item, id_, SEVERAL)
        if (entry := self.marks.get(id_)) and student != before:
            handed_in = (
                entry.absent and student.essay.work and entry.text_hash != short_hash(student.essay.work)
            )
            if handed_in or not self._on_the_scale(entry):
                self._enter(Entry(id_, entry.text_hash))

    def _on_the_scale(self, entry: Entry) -> bool:
        """The scale may have changed while its student was out of the class."""
        try:
            for trait in self.rubric.traits:
                if trait.name in entry.marks:
                    trait.scale.read(entry.marks[trait.name])
        except ValueError:
            return False
        return True

    def admit(self, rows: Sequence[Row], sheet: SheetMarks) -> None:
        """A row's marks count only for its own text. Otherwise they stay with that text, as a note."""
        brought = {row.essay.id: sheet_entry(row.essay, sheet) for row in rows}
        notes = {id_: in_words(entry, self.rubric) for id_, entry in brought.items()}
        noted = [replace(row, essay=replace(row.essay, mark=notes[row.essay.id])) for row in rows]
        for student in admitted(noted, self.roster).values():
            self._put(student)
        comments = comments_beside([row.essay for row in rows]) if sheet.marks else {}
        for row in rows:
            action, id_ = row.choice
            receiver = self.roster.get(row.new_id if action == "add" else id_)
            if receiver and not receiver.removed and carries_marks(row, receiver, sheet):
                entry = replace(brought[row.essay.id], essay=receiver.id)
                if counted := brought_in(self.marks.get(receiver.id), entry):
                    self._enter(counted)
                if row.essay.id in comments:
                    self._comment(receiver.essay, comments[row.essay.id])

    def _comment(self, essay: Essay, comment: str) -> None:
        """A sheet's comment never takes the place of one that is already there."""
        key = self.item.id, essay.id, short_hash(essay.work)
        if not (edits := feedback.get(self.tables, *key)).comment:
            feedback.put(self.tables, *key, replace(edits, comment=comment))

    def remove(self, id_: str) -> None:
        self._put(replace(self._student(id_), removed=True))
        if not any(student.essay.work for student in self.roster.values() if not student.removed):
            raise ComarkerError(Message("No essay with any text would be left. Delete the task instead."))

    def put_back(self, id_: str) -> None:
        self._put(replace(self._student(id_), removed=False))

    def choose(self, id_: str, version: int) -> None:
        self._put(self._student(id_, version).choosing(version))

    def correct(self, essay: Essay) -> None:
        """Its transcript. The mark and the comment were for the pages, and stand. Struck corrections have moved."""
        self._put(self._student(essay.id).transcribed(essay))
        key = self.item.id, essay.id, short_hash(essay.work)
        if (edits := feedback.get(self.tables, *key)).struck:
            feedback.put(self.tables, *key, replace(edits, struck=()))

    def rename(self, id_: str, new_id: str, name: str) -> None:
        """The same student under another id or name, with the same marks."""
        student = replace(self._student(id_), name=name)
        if student.removed:
            raise Missing
        if new_id != id_:
            check_new_id(new_id, self.roster)
            student = replace(student, id=new_id, identified=True, vouched=True)
            essays.drop(self.tables, self.item.id, id_)
            marks.move(self.tables, self.item.id, id_, new_id)
            feedback.move(self.tables, self.item.id, id_, new_id)
            self.tables.update(self.item.id, round=[new_id if old == id_ else old for old in self.item.round])
        self._put(student)

    def give(self, id_: str, version: int, receiver: str, name: str | None = None) -> None:
        """One text is another student's, and is now scored for them. With a `name`, that student is new.

        A mark that was given for the text is taken back, and stays with the text as a note.
        """
        giver = self._student(id_, version)
        if giver.removed or (name is None and receiver == id_):
            raise Missing
        text, entry = giver.versions[version], self.marks.get(id_)
        if entry and entry.marks and entry.text_hash == short_hash(text.work):
            text = noting(text, in_words(entry, self.rubric))
            self._enter(Entry(id_, entry.text_hash))
        if name is None:
            self._put(self._student(receiver).receiving(text, replacing=True))
        else:
            check_new_id(receiver, self.roster)
            self._put(Portfolio(receiver, name, True, (text,)))
        if rest := giver.without(version):
            self._put(rest)
        else:
            essays.drop(self.tables, self.item.id, id_)
            marks.set_aside(self.tables, self.item.id, id_, f"gone {secrets.token_hex(8)}")


def carries_marks(row: Row, receiver: Portfolio, sheet: SheetMarks) -> bool:
    """Whether a row's marks are about the essay that is scored. A row without text may hold only a mark."""
    essay, scored = row.essay, receiver.essay
    if essay.text or essay.unreadable:
        return version_key(essay) == version_key(scored)
    return not (scored.text and essay.id in sheet.absent)
