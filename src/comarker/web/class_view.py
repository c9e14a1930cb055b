"""A class as it stands now, and which of the machine's scores its pages may show."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import replace
from functools import cached_property

from comarker.errors import ComarkerError
from comarker.essays.feedback.comments import Feedback
from comarker.essays.scoring.methods import FIRST_MARKS
from comarker.jobs.assignment.inputs import EssayOptions
from comarker.jobs.assignment.sitting import History, Sitting
from comarker.records import Result
from comarker.reports.students import Student, students
from comarker.web.pages import ItemRequest
from comarker.web.store.database import Change, Missing
from comarker.wording import Message


class ClassView:
    def __init__(self, request: ItemRequest, wait: bool = False) -> None:
        self.request = request
        with request.app.store.tables() as tables:  # together, so that the marks are on this scale
            self.item = item = tables.item(request.item.id)
            changes = tables.changes(item.id)
        if not item.scale:
            raise ComarkerError(Message("This class is not set up yet."))
        self.history: History = tuple(change.given for change in changes)
        self.changes: defaultdict[str, list[Change]] = defaultdict(list)
        for change in changes:
            self.changes[change.given.essay].append(change)
        self._inputs = (item.edition, item.scale, item.prompt, item.references, item.fast)
        self.sitting = request.result("sitting", self._inputs, self._sit, wait)
        self.results, opinion = self.sitting.scored(self.history)
        self.scale, self.closeness = self.sitting.scale, opinion.closeness
        self.marked = sum(result.mark is not None for result in self.results)
        self.wanted = [r.id for r in sorted(self.results, key=lambda r: r.mark_next or 0) if r.mark_next]
        self.starting = self.marked < FIRST_MARKS and bool(self.wanted)
        self.round = item.round
        if self.starting and not self.waiting:
            self.round = request.update(round=self.wanted).round

    def _sit(self) -> Sitting:
        app, item = self.request.app, self.item
        with app.store.tables() as tables:
            essays = tables.essays(item.id)
        with app.scratch(item) as folder:
            files = {folder / f"Model essay {n}.txt": text for n, text in enumerate(item.references, 1)}
            for path, text in files.items():
                path.write_text(text, encoding="utf-8-sig")
            options = EssayOptions(item.scale, prompt=item.prompt, references=files, fast=item.fast)
            return Sitting(essays, options, self.history)

    def advice(self, wait: bool = False) -> Mapping[str, Feedback]:
        return self.request.result("advice", self._inputs, self.sitting.advice, wait)

    @property
    def waiting(self) -> list[str]:
        """What is left of the round. A round is chosen whole, to cover the class from weakest to strongest."""
        rows = self.sitting.rows
        return [id_ for id_ in self.round if id_ in rows and self.results[rows[id_]].mark is None]

    @cached_property
    def hidden(self) -> set[str]:
        """The essays whose scores would sway a mark that the teacher has yet to give."""
        if self.item.revealed:
            return set()
        return {r.id for r in self.results if r.mark is None} if self.starting else set(self.waiting)

    @cached_property
    def students(self) -> list[Student]:
        """Without the hidden scores, so that no page can show one by mistake."""

        def veiled(result: Result) -> Result:
            return replace(result, score=None, low=None, high=None, estimate=None, basis="none")

        results = [veiled(result) if result.id in self.hidden else result for result in self.results]
        return students(self.sitting.class_.essays, results, {}, self.scale)

    def student(self, id_: str) -> Student:
        if id_ not in self.sitting.rows:
            raise Missing
        return self.students[self.sitting.rows[id_]]

    @cached_property
    def queue(self) -> list[Student]:
        """A mark settles a review, unless the doubt is about the mark. Giving it again settles that."""

        def open_(result: Result) -> bool:
            if result.mark is None:
                return bool(result.flags) or (result.review and result.basis == "calibrated")
            last = [change.given for change in self.changes[result.id][-2:]]
            confirmed = len(last) == 2 and last[0] == last[1]
            return "changed_since_marked" in result.flags or (
                "mark_disagrees" in result.flags and not confirmed
            )

        queue = [student for student in self.students if open_(student.result)]
        return sorted(queue, key=lambda s: (s.result.score is not None, not s.result.flags))
