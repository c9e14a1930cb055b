"""The plain data that the rest of the package passes around."""

from comarker.records.essays import Essay, Finding, HandedIn
from comarker.records.pairs import Pair
from comarker.records.questions import Problem, Question
from comarker.records.results import Result
from comarker.records.rubric import MARK, Rubric, Trait
from comarker.records.scale import Scale
from comarker.records.scans import Scan

__all__ = [
    "MARK",
    "Essay",
    "Finding",
    "HandedIn",
    "Pair",
    "Problem",
    "Question",
    "Result",
    "Rubric",
    "Scale",
    "Scan",
    "Trait",
]
