"""Gradebooks and class lists: who is in them, and where a grade goes."""

from comarker.formats.lms.gradebooks.book import Gradebook, number
from comarker.formats.lms.gradebooks.exports import course_export
from comarker.formats.lms.gradebooks.matching import Student
from comarker.formats.lms.gradebooks.moodle import moodle_worksheet
from comarker.formats.tables.reading import Table

__all__ = ["Gradebook", "Student", "find_gradebook", "is_gradebook", "moodle_worksheet", "number"]


def is_gradebook(table: Table) -> bool:
    """Whether a platform wrote it. Any table of students may be a class list."""
    return bool(course_export(table) or moodle_worksheet(table))


def find_gradebook(table: Table, assignment: str | None, setting: str) -> Gradebook | None:
    """`setting` is the one by which the user names the `assignment`, which Moodle does not need."""
    export = course_export(table)
    return export.gradebook(assignment, setting) if export else moodle_worksheet(table)
