"""A task's class as it stands now, and which of the machine's scores its pages may show."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from pathlib import Path

from comarker.errors import ComarkerError
from comarker.essays.scoring.estimates import MIN_CALIBRATION_MARKS
from comarker.jobs.assignment import Assignment, Marking, Marks
from comarker.records import MARK
from comarker.reports.students import Student, review_queue
from comarker.web.assignments import Said, assignment_of, hashes_of
from comarker.web.mark_form import described
from comarker.web.pages import ItemRequest
from comarker.web.standards import Sources, standard_of
from comarker.web.state import AppState
from comarker.web.store import derived
from comarker.web.store.core import Item, Missing, Tables
from comarker.web.store.marks import Entry
from comarker.wording import Message

LAST_MARKS = 5


@dataclass(frozen=True)
class Movement:
    """What the last marks did to the essays that have none."""

    marks: int
    distance: float
    """The mean change in an estimate."""
    changed: int
    others: int


def _prepared(app: AppState, item: Item, sources: Sources) -> Assignment:
    assignment = assignment_of(
        app, item, standard_of(sources.parts(app).values()) if sources.stamps else None
    )
    assignment.score(Marks())  # so that the slow steps are done here, where they show their progress
    return assignment


def _veiled(student: Student) -> Student:
    """With no score but the teacher's own."""
    result = replace(student.result, score=student.result.mark, low=None, high=None, estimate=None)
    result = replace(result, basis="none") if result.mark is None else result
    return replace(student, result=result, traits={name: _veiled(s) for name, s in student.traits.items()})


class ClassView:
    def __init__(self, request: ItemRequest, wait: bool = False) -> None:
        self.request, self._wait = request, wait
        with request.app.store.tables() as tables:  # together, so that the marks fit the rubric
            self.item = item = tables.item(request.item.id)
            self._said = Said.of(tables, item.id)
            history = self._said.history
            self.feedback_language = tables.item(item.group).feedback_language if item.group else ""
            sources = Sources.among(tables, [] if item.model else item.earlier)
            # Once a task has a mark, an older one that is only marked afterwards must not move its scores.
            if history and not item.model and item.earlier != [*sources.stamps]:
                tables.update(item.id, earlier=[*sources.stamps])
        if not item.scale:
            raise ComarkerError(Message("This task is not set up yet."))
        self.rubric = item.rubric
        work = partial(_prepared, request.app, item, sources)
        self.assignment = request.result("assignment", (item.measured_by, sources), work, wait)
        self.rows = {essay.id: row for row, essay in enumerate(self.assignment.essays)}
        self.hashes = hashes_of(self.assignment)
        self.history = [entry for entry in history if entry.essay in self.rows]
        self.entries = {entry.essay: entry for entry in self.history}
        self.marks = self._marks(self.history)
        self.absent = self.marks.absent
        self.marking = self.assignment.score(self.marks)
        self.traits: Mapping[str, Marking] = self.marking.traits or {MARK: self.marking}
        results = self.marking.results
        self.provisional = any(result.basis == "provisional" for result in results)
        self.done = [id_ for id_ in self.entries if self.is_done(id_)]
        """In the order in which they were first marked."""
        self.marked = len(self.done) - len(self.absent)
        asked = sorted((result for result in results if result.mark_next), key=lambda r: r.mark_next or 0)
        self.wanted = [result.id for result in asked]
        self.starting = self.marked < self.marking.first_round and bool(self.wanted)
        self.round = [] if item.model else [id_ for id_ in item.round if id_ in self.rows]
        if self.starting and (not self.waiting or (not history and self.round != self.wanted)):
            self.round = request.update(round=self.wanted).round

    @staticmethod
    def stamp(tables: Tables, item: Item, *more: object) -> str:
        """It changes with anything that may change a score, or whether a score is shown."""
        sources = Sources.among(tables, item.earlier)
        return derived.stamp(tables, item, sources, item.round, item.revealed, *more)

    def _marks(self, history: Sequence[Entry]) -> Marks:
        return replace(self._said, history=history).marks(self.assignment, self.hashes)

    def given(self, id_: str) -> dict[str, str]:
        """The teacher's marks for an essay, by trait."""
        return {
            trait.name: trait.scale.show(marked[id_])
            for trait in self.rubric.traits
            if id_ in (marked := self.marks.given[trait.name])
        }

    def is_done(self, id_: str) -> bool:
        return id_ in self.absent or len(self.given(id_)) == len(self.rubric.traits)

    def mark_of(self, id_: str) -> str:
        """The teacher's total, or else each of the marks."""
        if (student := self.student(id_)).result.mark is not None:
            return student.score
        return described(Entry(id_, "", self.given(id_), id_ in self.absent), self.rubric)

    @property
    def has_standard(self) -> bool:
        return any(trait.agreement for trait in self.traits.values())

    @property
    def departs(self) -> bool:
        """Whether the marks disagree with the standard, so that more are asked for."""
        return any(trait.agreement and not trait.agreement.holds for trait in self.traits.values())

    @property
    def marks_needed(self) -> int:
        """Before it can say how close it comes."""
        first = self.marking.first_round
        return min(first, MIN_CALIBRATION_MARKS) if self.marked < first else MIN_CALIBRATION_MARKS

    @property
    def waiting(self) -> list[str]:
        """What is left of the round. A round is chosen whole, to cover the class from weakest to strongest."""
        return [id_ for id_ in self.round if not self.is_done(id_)]

    def waiting_after(self, id_: str) -> list[str]:
        """The round from that essay on, and then any that were skipped."""
        start = self.round.index(id_) + 1 if id_ in self.round else 0
        return [other for other in self.round[start:] + self.round[:start] if not self.is_done(other)]

    @cached_property
    def hidden(self) -> set[str]:
        """The essays whose scores would sway a mark that the teacher has yet to give."""
        if self.item.revealed:
            return set()
        return set(self.rows).difference(self.done) if self.starting else set(self.waiting)

    @cached_property
    def students(self) -> list[Student]:
        """Without the hidden scores, so that no page can show one by mistake."""
        return [_veiled(s) if s.essay.id in self.hidden else s for s in self.marking.students]

    def student(self, id_: str) -> Student:
        if id_ not in self.rows:
            raise Missing
        return self.students[self.rows[id_]]

    @cached_property
    def queue(self) -> list[Student]:
        return review_queue(s for s in self.students if s.essay.id not in self.absent)

    @property
    def movement(self) -> Movement | None:
        if self.item.model or not (count := min(LAST_MARKS, len(self.history))):
            return None
        earlier = self.assignment.score(self._marks(self.history[:-count])).results
        moves = [
            (abs(now.estimate - then.estimate), now.score != then.score)
            for then, now in zip(earlier, self.marking.results, strict=True)
            if now.mark is None and now.score is not None
            if now.estimate is not None and then.estimate is not None
        ]
        if not moves:
            return None
        distance, changed = map(sum, zip(*moves, strict=True))
        return Movement(count, distance / len(moves), changed, len(moves))

    @property
    def spoken(self) -> str:
        """The language of the students' pages."""
        return self.feedback_language or self.request.language

    def proofread(self) -> None:
        """Raises Unfinished until the class's feedback is ready."""
        self.request.result("feedback", self.assignment, lambda: self.assignment.drafts, self._wait)

    def with_feedback(self) -> Marking:
        self.proofread()
        return self.assignment.score(self.marks, feedback=True)

    def explained(self, id_: str) -> Student:
        """One student as the report shows them."""
        self.proofread()
        student = self.assignment.score(self.marks, feedback=[id_]).students[self.rows[id_]]
        return _veiled(student) if id_ in self.hidden else student

    def save_model(self, path: Path) -> None:
        self.assignment.trained(self.marks).save(path)
