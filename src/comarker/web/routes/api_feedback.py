"""Feedback in the HTTP API: what a teacher may send of it, and what comes back."""

from collections.abc import Sequence
from dataclasses import replace

from pydantic import Field

from comarker.essays.feedback.proofreading import Mistake
from comarker.reports.student_page import Section, page_of
from comarker.reports.students import Student
from comarker.web.routes.api import Body, Text
from comarker.wording import translated


class EditsIn(Body):
    comment: Text = ""
    """The teacher's own words to the student."""
    struck: list[int] = Field([])
    """The `start` of each mistake that is not to be shown."""
    lines: dict[Text, Text] = Field({})
    """From a line's `key` to the teacher's own text for it. Empty text drops the line."""


class FeedbackOut(Body):
    grade: str
    """Empty while the score is provisional or awaits review."""
    sections: Sequence[Section]
    """Only the lines that are `shown` are for the student."""
    mistakes: Sequence[Mistake]
    """Places count Unicode code points."""
    text: str
    """The whole page as plain text."""

    @classmethod
    def of(cls, student: Student, language: str) -> "FeedbackOut":
        page = page_of(student, language)
        mistakes = [replace(m, message=translated(m.message, language)) for m in student.feedback.mistakes]
        return cls(grade=page.grade, sections=page.sections, mistakes=mistakes, text=page.text)
