"""Pairs from inside single banks, model-labelled as one question, an overlap or neither. See labels/README.md."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np

import comarker
from benchmarks.corpora import rows
from benchmarks.harness import print_header, print_row
from comarker.jobs.dedupe import Duplicates
from comarker.records import Question

LABELS = Path(__file__).with_name("labels")
BANDS = (0, 0.1, 0.25, 0.45, 0.6, 0.8, 0.95, 1.01)


@cache
def bank_named(data: Path, name: str) -> dict[str, Question]:
    """By id. A bank is a table in `questions/banks`, or else a folder in `formats`."""
    path = data / "questions" / "banks" / f"{name}.csv"
    questions = comarker.read_questions(path if path.exists() else next(data.glob(f"formats/*/{name}/*")))
    return {question.id: question for question in questions.questions}


@dataclass(frozen=True)
class Labelled:
    questions: list[tuple[Question, Question]]
    banks: np.ndarray
    strata: np.ndarray
    weights: np.ndarray
    """How many of its bank's pairs each stands for."""
    labels: np.ndarray

    @classmethod
    def read(cls, data: Path, name: str) -> "Labelled":
        table = rows(LABELS / f"{name}.csv")
        return cls(
            [tuple(bank_named(data, row["bank"])[row[side]] for side in ("id_a", "id_b")) for row in table],
            np.array([row["bank"] for row in table]),
            np.array([row["stratum"] for row in table]),
            np.array([float(row["weight"]) for row in table]),
            np.array([row["label"] for row in table]),
        )


def verdict_finder(found: Duplicates) -> Callable[[str, str], str]:
    """What an editor is told of two ids, by their own row or by the row for their groups. Empty if nothing."""
    first = {question.id: members[0].id for members in found.groups for question in members}
    own = {frozenset((pair.a.id, pair.b.id)): pair.verdict for pair in found.pairs}
    between = {
        frozenset(first.get(id_, id_) for id_ in ids): verdict for ids, verdict in reversed(own.items())
    }

    def verdict(a: str, b: str) -> str:
        groups = frozenset((first.get(a, a), first.get(b, b)))
        return own.get(frozenset((a, b))) or ("duplicate" if len(groups) == 1 else between.get(groups, ""))

    return verdict


def figures(verdicts: np.ndarray, labels: np.ndarray, weights: np.ndarray) -> list[float]:
    """In the order of `print_figures`."""

    def share(part: np.ndarray, whole: np.ndarray) -> float:
        return weights[part & whole].sum() / weights[whole].sum() if weights[whole].sum() else np.nan

    called, unsure, overlap = (
        np.isin(verdicts, ["duplicate", "conflict"]),
        verdicts == "unsure",
        verdicts == "overlap",
    )
    return [
        share(labels == "duplicate", called),
        share(called | unsure, labels == "duplicate"),
        share(labels == "overlap", overlap),
        share(overlap, labels == "overlap"),
        weights[unsure].sum() / max(weights[called].sum(), 1),
    ]


def print_figures(named: Sequence[tuple[str, Sequence[float | str]]]) -> None:
    print_header(
        [
            "",
            "Duplicates right",
            "Duplicates listed",
            "Overlaps right",
            "Overlaps found",
            "Unsure per duplicate",
        ]
    )
    for name, cells in named:
        print_row(name, [cell if isinstance(cell, str) else f"{cell:.2f}" for cell in cells])


def print_calibration(probabilities: np.ndarray, same: np.ndarray, weights: np.ndarray) -> None:
    print_header(["Probability", "Labelled pairs", "Mean probability", "Share that are one question"])
    bands = np.digitize(probabilities, BANDS) - 1
    for band in np.unique(bands[weights > 0]):
        chosen = (bands == band) & (weights > 0)
        means = (
            f"{np.average(values[chosen], weights=weights[chosen]):.2f}" for values in (probabilities, same)
        )
        print_row(f"{BANDS[band]} to {min(BANDS[band + 1], 1)}", [str(chosen.sum()), *means])
