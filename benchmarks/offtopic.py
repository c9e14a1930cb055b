"""Off-topic essays in built cohorts: the default check, cross-validated by prompt.

With --title, the check is given the prompt's title.
"""

from collections.abc import Sequence

import numpy as np

from benchmarks.harness import arguments, print_header, print_row
from benchmarks.tasks import Cohort, ellipse_cohorts, hsk_cohorts
from comarker.records import Essay
from fitting.checks import held_out_screen

POOLED = ("Precision", "Recall", "F1", "False alarms")


def precision_recall_f1(flagged: np.ndarray, off_topic: np.ndarray) -> list[float]:
    """With no alarm, precision is 1. With nothing to find, recall is 1."""
    hits = (flagged & off_topic).sum()
    precision = hits / flagged.sum() if flagged.any() else 1.0
    recall = hits / off_topic.sum() if off_topic.any() else 1.0
    return [precision, recall, 2 * precision * recall / (precision + recall) if precision + recall else 0.0]


def pooled(flags: Sequence[np.ndarray], cohorts: Sequence[Cohort]) -> list[float | str]:
    flagged, off_topic = np.concatenate(flags), np.concatenate([cohort.off_topic for cohort in cohorts])
    return [*precision_recall_f1(flagged, off_topic), f"{flagged[~off_topic].mean():.2%}"]


def flagged(cohort: Cohort, fast: bool, with_title: bool) -> np.ndarray:
    prompt = cohort.task.prompt if with_title else ""
    essays = [Essay(str(row), text, prompt=prompt) for row, text in enumerate(cohort.texts)]
    return np.array(
        [
            bool(s.topic) and s.topic.off_topic == "yes"
            for s in held_out_screen(cohort.task.language, cohort.task.fold, fast)(essays)
        ]
    )


def main() -> None:
    args = arguments(__doc__, "fast", "title")
    print_header(["", *POOLED])
    for name, cohorts in (("ELLIPSE", ellipse_cohorts(args.data)), ("HSK", hsk_cohorts(args.data))):
        print_row(name, pooled([flagged(cohort, args.fast, args.title) for cohort in cohorts], cohorts))


if __name__ == "__main__":
    main()
