"""An exam office's second marker, behind the command line, Python, the app, the HTTP API and the benchmarks."""

from comarker.jobs.moderate.command import moderate
from comarker.jobs.moderate.results import Moderation
from comarker.jobs.moderate.second_marking import SecondMarking

__all__ = ["Moderation", "SecondMarking", "moderate"]
