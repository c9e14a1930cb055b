"""The one essay pipeline, behind the command line, Python, the app, the HTTP API and the benchmarks."""

from comarker.jobs.assignment.marks import Marks
from comarker.jobs.assignment.pipeline import Assignment
from comarker.jobs.assignment.results import Marking
from comarker.jobs.assignment.screened import ScreenedClass
from comarker.jobs.assignment.settings import Settings

__all__ = ["Assignment", "Marking", "Marks", "ScreenedClass", "Settings"]
