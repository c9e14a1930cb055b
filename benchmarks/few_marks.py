"""The teacher's loop in classes of 200: accuracy, intervals, slips, and the closeness that is claimed.

Classes come from the essays that no setting was chosen on: ASAP outside fold 0's training part, and
ELLIPSE's test part. With --development they come from the other ASAP essays.
"""

from collections import defaultdict

import numpy as np

from benchmarks import corpora
from benchmarks.harness import (
    arguments,
    interval_figures,
    print_header,
    print_row,
    qwk,
    rounded,
)
from benchmarks.screened import ScreenedCorpus, screened
from comarker.essays.scoring.prior import Prior
from fitting.priors import english_moments, fit_prior

CLASS_SIZE, CLASSES = 200, 20
STAGES = (0, 10, 20, 30, 40, 50)
REPORTED = (0, 10, 20, 50)


def dropped_digit(marks: np.ndarray, item: ScreenedCorpus, random: np.random.Generator) -> np.ndarray | None:
    """The marks with one digit of one left out, where that leaves another mark on the scale."""
    typos = [
        (row, float(digit))
        for row in np.flatnonzero(marks >= 10)
        for digit in str(int(marks[row]))
        if float(digit) >= item.corpus.scale.low
    ]
    if not typos:
        return None
    row, typed = typos[random.integers(len(typos))]
    return np.where(np.arange(len(marks)) == row, typed, marks)


def one_class(item: ScreenedCorpus, prior: Prior, pool: np.ndarray, seed: int) -> dict[str, float]:
    corpus, random = item.corpus, np.random.default_rng(seed)
    rows = random.choice(pool, CLASS_SIZE, replace=False)
    truth, marks = corpus.marks[rows], np.full(CLASS_SIZE, np.nan)
    outside = np.setdiff1d(pool, rows)
    best = outside[np.argmax(corpus.marks[outside])]
    sample, guided = item.sample(prior, rows), item.sample(prior, rows, best)
    figures: dict[str, float] = {}
    queue: list[int] = []

    def accuracy(values: np.ndarray) -> float:
        return qwk(values[np.isnan(marks)], rows[np.isnan(marks)], corpus)

    for stage in STAGES:
        while np.isfinite(marks).sum() < stage:
            queue = queue or sample.places(sample.predict(marks)[0].to_mark)
            row = queue.pop(0)
            marks[row] = truth[row]
        prediction, estimates = sample.predict(marks)
        rest = np.flatnonzero(np.isnan(marks))
        figures[f"{stage} marks"] = accuracy(estimates.values)
        figures[f"inside at {stage}"], figures[f"width at {stage}"] = interval_figures(
            estimates, rest, truth[rest], corpus
        )
        if stage in (0, 20):
            figures[f"{stage} with a reference"] = accuracy(guided.predict(marks)[1].values)
        if stage != 20:
            continue
        error, told = (
            np.abs(rounded(estimates.values[rest], corpus.scale) - truth[rest]).mean(),
            prediction.closeness,
        )
        figures["told error"], figures["true error"] = (
            told.error / corpus.scale.span,
            error / corpus.scale.span,
        )
        figures["true above range"] = error > told.error_high
        figures["true below range"] = error < told.error_low
        figures["calibrated"], figures["false slips"] = told.calibrated, len(prediction.outliers)
        if (typed := dropped_digit(marks, item, random)) is not None:
            slipped, after = sample.predict(typed)
            figures["lost to a slip"] = figures["20 marks"] - accuracy(after.values)
            figures["slip found"] = sample.rows[np.nanargmax(np.abs(typed - marks))] in slipped.outliers
        figures["length only"] = accuracy(sample.length_only(marks))
        figures["keywords"] = accuracy(item.sample(None, rows, best, "keywords").predict(marks)[1].values)
    return figures


def averaged(runs: list[dict[str, float]]) -> dict[str, float]:
    values = defaultdict(list)
    for run in runs:
        for name, value in run.items():
            values[name].append(value)
    return {name: float(np.mean(each)) for name, each in values.items()}


def main() -> None:
    args = arguments(__doc__, "fast", "development")
    sources, results = english_moments(args.data, args.fast), {}
    for corpus in [
        *corpora.asap(args.data),
        *([] if args.development else [corpora.ellipse_test(args.data)]),
    ]:
        item, name, fold = screened(corpus, args.data, args.fast), corpus.name, corpus.folds[0]
        pool = np.arange(len(corpus.ids))
        if name != "ellipse":
            pool = fold["train"] if args.development else np.setdiff1d(pool, fold["train"])
        prior = fit_prior(sources, measuring=name)
        results[name] = averaged([one_class(item, prior, pool, seed) for seed in range(CLASSES)])
    results["ASAP mean"] = averaged([figures for name, figures in results.items() if name != "ellipse"])
    for columns in (
        [
            *(f"{n} marks" for n in REPORTED),
            "0 with a reference",
            "20 with a reference",
            "length only",
            "keywords",
        ],
        [f"{what} at {n}" for n in REPORTED for what in ("inside", "width")],
        ["told error", "true error", "true above range", "true below range", "calibrated"],
        ["lost to a slip", "slip found", "false slips"],
    ):
        print_header(["", *columns])
        for name, figures in results.items():
            print_row(name, [figures.get(column, "") for column in columns])


if __name__ == "__main__":
    main()
