"""Comarker: a second marker that runs on the teacher's own computer."""

import importlib
import os
from typing import TYPE_CHECKING, Any

# ONNX Runtime and the hub client read these once, when they are imported.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"
os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"

if TYPE_CHECKING:
    from comarker.errors import ComarkerError
    from comarker.formats.banks import QuestionColumns
    from comarker.formats.essays.reading import Columns
    from comarker.jobs.assignment.results import Marking
    from comarker.jobs.bank.files import read_questions
    from comarker.jobs.bank.matchers import train_matcher
    from comarker.jobs.dedupe import dedupe
    from comarker.jobs.evaluate import evaluate
    from comarker.jobs.offtopic import find_off_topic, train_off_topic
    from comarker.jobs.read import read_essays
    from comarker.jobs.score import score
    from comarker.jobs.train import train_scorer
    from comarker.records import Essay, Question, Result, Scale

__all__ = [
    "Columns",
    "ComarkerError",
    "Essay",
    "Marking",
    "Question",
    "QuestionColumns",
    "Result",
    "Scale",
    "dedupe",
    "evaluate",
    "find_off_topic",
    "read_essays",
    "read_questions",
    "score",
    "train_matcher",
    "train_off_topic",
    "train_scorer",
]

_HOMES = {
    "errors": ("ComarkerError",),
    "records": ("Essay", "Question", "Result", "Scale"),
    "formats.banks": ("QuestionColumns",),
    "formats.essays.reading": ("Columns",),
    "jobs.bank.files": ("read_questions",),
    "jobs.dedupe": ("dedupe",),
    "jobs.bank.matchers": ("train_matcher",),
    "jobs.offtopic": ("find_off_topic", "train_off_topic"),
    "jobs.read": ("read_essays",),
    "jobs.evaluate": ("evaluate",),
    "jobs.assignment": ("Marking",),
    "jobs.score": ("score",),
    "jobs.train": ("train_scorer",),
}


def __getattr__(name: str) -> Any:
    """Names load on first use, so that `comarker --help` imports no numerical library."""
    for module, names in _HOMES.items():
        if name in names:
            return getattr(importlib.import_module(f"comarker.{module}"), name)
    raise AttributeError(f"module 'comarker' has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
