"""Fit the built-in matcher to the labelled pairs of real banks, and write it into the package.

It also prints the cross-validated figures that the thresholds in `questions/verdicts.py` were set by.
"""

import zlib
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from scipy.optimize import minimize

from benchmarks.bank_labels import Labelled, figures, print_calibration, print_figures
from benchmarks.harness import arguments, write_arrays, write_fitted
from benchmarks.question_sets import exam_pairs
from comarker.jobs.bank.matchers import Matcher
from comarker.questions.classifier import Classifier
from comarker.questions.differences import Comparison
from comarker.questions.matcher import DifferenceMatcher, cosines, evidence, judged, with_stripped
from comarker.runtime.executor import Executor

FOLDS = 5
MAX_WEIGHT = 60
"""One label must not stand for a whole large bank."""
EXAM_WEIGHT = 3
"""The exam pairs come from across banks and were chosen to be hard, so they have no weights of their own."""
DOUBTFUL = (0.15, 0.85)


@dataclass(frozen=True)
class Training:
    """The labelled pairs, then the exam pairs, then both without their keys or options."""

    table: np.ndarray
    rows: np.ndarray
    labels: np.ndarray
    weights: np.ndarray

    @classmethod
    def of(cls, data: Path, labelled: Labelled, pairs: list[Comparison]) -> "Training":
        exam = exam_pairs(data)
        taken = {frozenset(q.stem for q in pair) for pair in labelled.questions}
        is_new = np.array([frozenset(q.stem for q in pair) not in taken for pair in exam.questions])
        exam = exam[is_new & ~exam.left_out]
        shown, rows, weights = with_stripped([*pairs, *Matcher().comparisons(exam.questions)])
        labels = np.append(labelled.labels, np.where(exam.same, "duplicate", "other"))[rows]
        weights = (
            weights
            * np.append(np.minimum(labelled.weights, MAX_WEIGHT), [EXAM_WEIGHT] * len(exam.same))[rows]
        )
        return cls(evidence(shown), rows, labels, weights)

    def fit(self, without: np.ndarray) -> tuple[Classifier, Classifier]:
        """The classifiers of duplicates, and of overlaps among the rest."""
        kept = ~np.isin(self.rows, without)
        apart = kept & np.isin(self.labels, ["overlap", "neither"]) & (self.rows == np.arange(len(self.rows)))
        same, overlap = (
            Classifier.fit(
                self.table[rows], self.labels[rows] == label, self.weights[rows] / self.weights[rows].mean()
            )
            for rows, label in ((kept, "duplicate"), (apart, "overlap"))
        )
        return same, overlap


def fit_close_calls(pairs: list[Comparison], probabilities: np.ndarray, same: np.ndarray) -> dict[str, float]:
    """How far the transformer's cosine should shift the log odds of a doubtful pair."""
    rows = np.flatnonzero((probabilities > DOUBTFUL[0]) & (probabilities < DOUBTFUL[1]))
    stems = [(pairs[row].a.question.text, pairs[row].b.question.text) for row in rows]
    values = np.array(cosines(stems, Matcher().encoder(Executor())))
    odds, signs = np.log(probabilities[rows] / (1 - probabilities[rows])), np.where(same[rows], 1, -1)
    centre = values[probabilities[rows] > 0.5].mean()
    fitted = minimize(
        lambda w: np.logaddexp(0, -signs * (odds + w[0] * (values - centre) + w[1])).sum(), [0, 0]
    )
    return {"slope": round(float(fitted.x[0]), 2), "centre": round(float(centre), 3)}


def main() -> None:
    data = arguments(__doc__).data
    labelled = Labelled.read(data, "fitted")
    pairs = Matcher().comparisons(labelled.questions)
    training = Training.of(data, labelled, pairs)
    folds = np.array([zlib.crc32(pair.a.text.encode()) % FOLDS for pair in pairs])
    verdicts, probabilities = np.full(len(pairs), "", "U9"), np.zeros(len(pairs))
    for fold in range(FOLDS):
        same, overlap = training.fit(rows := np.flatnonzero(folds == fold))
        judgements = judged(DifferenceMatcher([same]), [pairs[row] for row in rows], overlap)
        verdicts[rows] = [judgement.verdict or "" for judgement in judgements]
        probabilities[rows] = [judgement.probability for judgement in judgements]
    print_figures([("Cross-validated", figures(verdicts, labelled.labels, labelled.weights))])
    print_calibration(probabilities, labelled.labels == "duplicate", labelled.weights)
    write_fitted("matcher_close", fit_close_calls(pairs, probabilities, labelled.labels == "duplicate"))
    for name, classifier in zip(("same", "overlap"), training.fit(np.zeros(0)), strict=True):
        write_arrays(f"matcher_{name}", classifier.to_arrays())


if __name__ == "__main__":
    main()
