"""A student's corrections, as the teacher strikes them or puts them back."""

from collections import Counter
from typing import NamedTuple

from comarker.essays.feedback.corrections import Correction, corrections_in
from comarker.reports.students import Student
from comarker.web.class_view import ClassView


class CorrectionRow(NamedTuple):
    correction: Correction
    struck: bool
    struck_for_class: bool
    in_class: int
    """How many places in the class have the same correction."""


def correction_rows(view: ClassView, student: Student) -> list[CorrectionRow]:
    said = student.feedback
    if not (mistakes := sorted([*said.mistakes, *said.struck], key=lambda mistake: mistake.start)):
        return []
    drafts = view.assignment.drafts.values()
    times = Counter(each.label for draft in drafts for each in corrections_in(draft.text, draft.mistakes))
    return [
        CorrectionRow(each, each.mistake in said.struck, each.is_among(view.marks.strikes), times[each.label])
        for each in corrections_in(student.essay.text, mistakes)
    ]
