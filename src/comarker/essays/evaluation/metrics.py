"""The figures by which an exam office judges a machine marker. docs/office.md compares them with RSMTool's."""

import math
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from comarker.essays.evaluation import agreement
from comarker.essays.evaluation.agreement import quadratic_weighted_kappa as qwk
from comarker.records import Scale

RESAMPLES = 1000
MIN_GROUP = 30
"""In a smaller group, chance alone moves the difference by more than its threshold."""
MAX_LEVELS_FOR_EXACT = 7
"""RSMTool's limits for exact and adjacent agreement are for a short scale. On a long one, good raters miss them."""
REVIEW_SHARES = (0, 5, 10, 20, 30, 50)
LIMITS = {
    "qwk": (0.7, math.inf),
    "r": (0.7, math.inf),
    "smd": (-0.15, 0.15),
    "dsm": (-0.1, 0.1),
    "human_qwk": (0.7, math.inf),
    "human_r": (0.7, math.inf),
    "human_exact": (0.5, math.inf),
    "human_adjacent": (0.95, math.inf),
    "shortfall": (-math.inf, 0.1),
    "shortfall_r": (-math.inf, 0.1),
    "disattenuated_r": (0.9, math.inf),
}

Statistic = Callable[[np.ndarray], float]
"""From the rows of a sample."""


@dataclass(frozen=True)
class Figure:
    group: str
    metric: str
    value: float | None
    passes: Literal["yes", "no", "too small", ""] = ""
    low: float | None = None
    high: float | None = None
    """A 95% bootstrap interval."""
    essays: int = 0


def estimated(group: str, metric: str, statistic: Statistic, rows: np.ndarray, judged: bool = True) -> Figure:
    """A figure that cannot be worked out, as when every mark is the same, fails its threshold."""
    value, random = statistic(rows), np.random.default_rng(0)
    lowest, highest = LIMITS[metric] if judged and metric in LIMITS else (None, None)
    passes: Literal["yes", "no", ""] = (
        "" if lowest is None or highest is None else "yes" if lowest <= value <= highest else "no"
    )
    resampled = [
        v for _ in range(RESAMPLES) if not math.isnan(v := statistic(random.choice(rows, len(rows))))
    ]
    if math.isnan(value) or not resampled:
        return Figure(group, metric, None, passes, essays=len(rows))
    low, high = np.quantile(resampled, [0.025, 0.975]).tolist()
    return Figure(group, metric, value, passes, low, high, len(rows))


def rounded(values: np.ndarray, scale: Scale) -> np.ndarray:
    return np.array([scale.nearest(value) for value in values])


def agreement_figures(marks: np.ndarray, estimates: np.ndarray, scale: Scale) -> Iterator[Figure]:
    scores = rounded(estimates, scale)
    statistics: Mapping[str, Statistic] = {
        "qwk": lambda rows: qwk(marks[rows], scores[rows]) if np.ptp(marks) else math.nan,
        "r": lambda rows: agreement.correlation(marks[rows], estimates[rows]),
        "exact": lambda rows: agreement.within(marks[rows], scores[rows], 0),
        "adjacent": lambda rows: agreement.within(marks[rows], scores[rows], scale.step),
        "smd": lambda rows: agreement.standardised_mean_difference(marks[rows], scores[rows]),
        "rmse": lambda rows: math.sqrt(np.mean((marks[rows] - estimates[rows]) ** 2)),
    }
    return (
        estimated("all", name, statistic, np.arange(len(marks))) for name, statistic in statistics.items()
    )


def comparison_figures(
    marks: np.ndarray, estimates: np.ndarray, by_default: np.ndarray, scale: Scale
) -> Iterator[Figure]:
    """Both methods are resampled together, so the interval of their difference is narrower than either's."""
    scores, default = rounded(estimates, scale), rounded(by_default, scale)
    statistics: Mapping[str, Statistic] = {
        "default_qwk": lambda rows: qwk(marks[rows], default[rows]),
        "qwk_over_default": lambda rows: qwk(marks[rows], scores[rows]) - qwk(marks[rows], default[rows]),
    }
    return (
        estimated("all", name, statistic, np.arange(len(marks))) for name, statistic in statistics.items()
    )


def confusion(marks: np.ndarray, estimates: np.ndarray, scale: Scale) -> Counter[tuple[float, float]]:
    """How many essays have each mark and score."""
    return Counter(sorted(zip(marks.tolist(), rounded(estimates, scale).tolist(), strict=True)))


def rater_figures(ratings: np.ndarray, estimates: np.ndarray, scale: Scale) -> Iterator[Figure]:
    """`estimates` are on the raters' `scale`. The machine is compared with each rater, as they are with each other."""
    scores, counts = rounded(estimates, scale), np.isfinite(ratings).sum(axis=1)

    def human(rows: np.ndarray) -> float:
        return qwk(ratings[rows, 0], ratings[rows, 1])

    def machine(rows: np.ndarray) -> float:
        return (qwk(ratings[rows, 0], scores[rows]) + qwk(ratings[rows, 1], scores[rows])) / 2

    def human_r(rows: np.ndarray) -> float:
        return agreement.correlation(*ratings[rows].T)

    def machine_r(rows: np.ndarray) -> float:
        return sum(agreement.correlation(rater, estimates[rows]) for rater in ratings[rows].T) / 2

    def disattenuated(rows: np.ndarray) -> float:
        return machine_r(rows) / math.sqrt(r) if (r := human_r(rows)) > 0 else math.nan

    def within(distance: float) -> Statistic:
        return lambda rows: agreement.within(ratings[rows, 0], ratings[rows, 1], distance)

    both, short = np.flatnonzero(counts == 2), round(scale.span / scale.step) < MAX_LEVELS_FOR_EXACT
    yield estimated("all", "human_qwk", human, both)
    yield estimated("all", "human_r", human_r, both)
    yield estimated("all", "human_exact", within(0), both, short)
    yield estimated("all", "human_adjacent", within(scale.step), both, short)
    yield estimated("all", "machine_rater_qwk", machine, both)
    yield estimated("all", "shortfall", lambda rows: human(rows) - machine(rows), both)
    yield estimated("all", "shortfall_r", lambda rows: human_r(rows) - machine_r(rows), both)
    yield estimated("all", "disattenuated_r", disattenuated, both)
    yield estimated(
        "all", "prmse", lambda rows: agreement.prmse(ratings[rows], estimates[rows]), np.flatnonzero(counts)
    )


def group_figures(
    column: str, groups: Sequence[str], marks: np.ndarray, estimates: np.ndarray
) -> Iterator[Figure]:
    members, gaps = np.array(groups), agreement.standardised_gaps(marks, estimates)
    for group in sorted(set(groups) - {""}):
        name, rows = f"{column}={group}", np.flatnonzero(members == group)
        if len(rows) < MIN_GROUP:
            yield Figure(name, "dsm", None, "too small", essays=len(rows))
        else:
            yield estimated(name, "dsm", lambda rows: float(gaps[rows].mean()), rows)


def review_curve(
    marks: np.ndarray, estimates: np.ndarray, doubt: np.ndarray, scale: Scale
) -> Iterator[tuple[int, float, float]]:
    """For each percentage that a person re-marks, most doubtful first: QWK overall, and the mean miss on the rest."""
    order, scores = np.argsort(-doubt, kind="stable"), rounded(estimates, scale)
    for percent in REVIEW_SHARES:
        rest, final = order[len(order) * percent // 100 :], marks.copy()
        final[rest] = scores[rest]
        yield percent, qwk(marks, final), float(np.abs(marks - scores)[rest].mean())


@dataclass(frozen=True)
class Validity:
    """Everything that is known of one mark column."""

    scale: Scale
    figures: list[Figure]
    confusion: Counter[tuple[float, float]]
    learning: list[tuple[int, float]]
    """QWK for each number of marks."""
    reviewing: list[tuple[int, float, float]]
    withheld: int

    @property
    def failures(self) -> list[Figure]:
        return [figure for figure in self.figures if figure.passes == "no"]

    def all_figures(self) -> Iterator[Figure]:
        count, show = self.confusion.total(), self.scale.show
        yield from self.figures
        others = [
            ("withheld", self.withheld),
            *((f"qwk_with_{marks}_marks", value) for marks, value in self.learning),
            *((f"qwk_reviewing_{percent}%", value) for percent, value, _ in self.reviewing),
            *((f"miss_reviewing_{percent}%", value) for percent, _, value in self.reviewing),
            *(
                (f"marked_{show(mark)}_scored_{show(score)}", n)
                for (mark, score), n in self.confusion.items()
            ),
        ]
        yield from (Figure("all", metric, value, essays=count) for metric, value in others)
