"""The public question banks and labelled pairs."""

import json
from dataclasses import dataclass
from pathlib import Path

import numpy as np

import comarker
from benchmarks.corpora import rows
from comarker.questions.normalised import Normalised
from comarker.records import Question

FOLDS = 10
LEFT_OUT = ("banking", "lab_safety", "cmmlu", "arc", "mmlu")
"""Banks that were chosen before anything was labelled. Nothing is fitted or set on them."""


@dataclass(frozen=True)
class Pairs:
    questions: list[tuple[Question, Question]]
    same: np.ndarray
    sets: np.ndarray
    """The name of each pair's file."""

    @property
    def normalised(self) -> list[tuple[Normalised, Normalised]]:
        return [(Normalised.of(a), Normalised.of(b)) for a, b in self.questions]

    def __getitem__(self, chosen: np.ndarray) -> "Pairs":
        return Pairs(
            [self.questions[n] for n in np.flatnonzero(chosen)], self.same[chosen], self.sets[chosen]
        )

    @property
    def left_out(self) -> np.ndarray:
        """For each pair, whether it has a question of a bank that is left out. `wild_banking` is `banking`."""
        return np.array(
            [any(q.id.startswith((*LEFT_OUT, "wild_banking")) for q in pair) for pair in self.questions]
        )

    def folds(self, count: int = FOLDS) -> np.ndarray:
        """Pairs that share a stem are in one fold."""
        fold_of: dict[tuple[str, ...], int] = {}
        folds = []
        for number, (a, b) in enumerate(self.normalised):
            folds.append(fold_of.get(a.stem, fold_of.get(b.stem, number // 2 % count)))
            fold_of[a.stem] = fold_of[b.stem] = folds[-1]
        return np.array(folds)


def exam_pairs(data: Path) -> Pairs:
    table = [row for code in ("zh", "en") for row in rows(data / "questions" / "pairs" / f"exam_{code}.csv")]

    def question(row: dict[str, str], side: str) -> Question:
        options = tuple(json.loads(row[f"options_{side}"] or "[]"))
        return Question(row[f"id_{side}"], row[f"stem_{side}"], options, row[f"answer_{side}"])

    return Pairs(
        [(question(row, "a"), question(row, "b")) for row in table],
        np.array([row["label"] == "duplicate" for row in table]),
        np.array([row["pair_id"][:2] for row in table]),
    )


def text_pairs(data: Path, name: str) -> Pairs:
    table = rows(data / "questions" / "pairs" / f"{name}.csv")
    return Pairs(
        [
            (Question(f"{name}-{n}a", row["text1"]), Question(f"{name}-{n}b", row["text2"]))
            for n, row in enumerate(table)
        ],
        np.array([row["label"] == "1" for row in table]),
        np.array([name] * len(table)),
    )


def banks(data: Path) -> list[Question]:
    return comarker.read_questions(data / "questions" / "banks").questions


def whole_text(question: Question) -> str:
    """What the baselines compare."""
    return " ".join([question.stem, *sorted(question.options)])
