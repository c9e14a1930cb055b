"""A class's results, and the sheet, summary and report that show them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

from comarker.essays.feedback.comments import Feedback
from comarker.essays.scoring.estimates import Closeness
from comarker.essays.scoring.methods import first_round
from comarker.essays.scoring.points import PointFinding
from comarker.essays.scoring.saved import ScoringModel
from comarker.essays.scoring.standard import Standard
from comarker.essays.scoring.standard.agreement import Agreement
from comarker.formats.essays.comments import COMMENT
from comarker.formats.essays.marksheet import result_sheet
from comarker.formats.tables.writing import Output
from comarker.jobs.assignment.marks import Marks
from comarker.jobs.assignment.screened import ScreenedClass
from comarker.jobs.gradebook import Filling
from comarker.records import MARK, Essay, Result, Scale
from comarker.reports.class_report import class_report
from comarker.reports.student_page import Page, page_of
from comarker.reports.students import Requirements, Student, students
from comarker.reports.summary import next_steps, standing, training_summary, under_trait
from comarker.wording import joined


@dataclass(frozen=True)
class Shared:
    """What is the same for every trait."""

    class_: ScreenedClass
    marks: Marks
    required: Requirements
    notices: Sequence[str] = ()
    """What could not be checked."""


@dataclass(frozen=True)
class Marking:
    results: list[Result]
    """In order of id. With traits, their total, which has no numbers unless there are weights."""
    scale: Scale
    closeness: Closeness | None
    _shared: Shared = field(repr=False, compare=False)
    on_other_task: int = 0
    """How many essays seem to be on a task that the marks, or the saved model, do not cover."""
    feedback: Mapping[str, Feedback] = field(default_factory=dict, repr=False)
    """By id, if it was asked for."""
    traits: Mapping[str, "Marking"] = field(default_factory=dict, repr=False)
    levels: Mapping[float, str] = field(default_factory=dict, repr=False)
    gradebook: Filling | None = None
    model: ScoringModel | None = field(default=None, repr=False, compare=False)
    """From `train_scorer`."""
    agreement: Agreement | None = None
    """Between the marks and the standard, if that has earlier tasks."""
    standard: Standard | None = field(default=None, repr=False, compare=False)
    """The one that was given, with these marks added."""

    @property
    def first_round(self) -> int:
        """How many marks it takes to calibrate."""
        return max(first_round(marking.agreement) for marking in [*self.traits.values()] or [self])

    @property
    def points(self) -> Sequence[str]:
        return self._shared.required.points

    @property
    def coverage(self) -> Mapping[str, tuple[PointFinding, ...]]:
        """By id: for each of `points`, whether the essay makes it, and where."""
        return self._shared.required.coverage

    @property
    def essays(self) -> list[Essay]:
        """In the order of `results`."""
        return self._shared.class_.essays

    @property
    def students(self) -> list[Student]:
        whole = students(
            self.essays,
            self.results,
            self.feedback,
            self.scale,
            self.levels,
            self._shared.required,
            self._shared.marks.edits,
        )
        traits = {name: marking.students for name, marking in self.traits.items()}
        return [
            replace(student, traits={name: parts[row] for name, parts in traits.items()})
            for row, student in enumerate(whole)
        ]

    def _standing(self, separator: str) -> str:
        saved = self._shared.class_.settings.model is not None
        return standing(
            self.results, self.closeness, self.scale, self.on_other_task, saved, self.agreement, separator
        )

    @property
    def standing(self) -> str:
        """How much is scored, and how well, in words that fit every front end."""
        lines = [under_trait(name, marking._standing(" ")) for name, marking in self.traits.items()]
        return joined([*(lines or [self._standing("\n")]), *self._shared.notices], "\n")

    @cached_property
    def summary(self) -> str:
        """What the command prints."""
        if self.model:
            parts = self.traits or {MARK: self}
            lines = [
                under_trait(name, training_summary(m.results, m.closeness, m.scale))
                for name, m in parts.items()
            ]
        else:
            lines = [self.standing, *next_steps(self.results, bool(self.traits))]
        return joined([*dict.fromkeys(self._shared.marks.notices), *lines], "\n")

    def sheet(self, language: str = "en") -> Output:
        marks, traits = self._shared.marks, {name: (m.results, m.scale) for name, m in self.traits.items()}
        comments = {id_: {COMMENT: edits.comment} for id_, edits in marks.edits.items()}
        notes = {
            id_: {**marks.notes.get(id_, {}), **comments.get(id_, {})} for id_ in {*marks.notes, *comments}
        }
        return result_sheet(
            self.essays,
            self.results,
            self.scale,
            notes,
            marks.note_headers,
            marks.changed,
            traits,
            language,
        )

    @property
    def table(self) -> Output:
        return self.sheet()

    def pages(self, language: str) -> dict[str, Page]:
        """What each student is handed, by id."""
        return {student.essay.id: page_of(student, language) for student in self.students}

    def report(self, language: str, feedback_language: str | None = None) -> str:
        topics = [found.topic for found in self._shared.class_.screened]
        return class_report(self.students, topics, self.standing, language, feedback_language or language)
