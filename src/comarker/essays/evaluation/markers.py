"""How each marker's marks stand to the machine's estimates of the same essays.

    severity = mean (mark - estimate), less that of the typical marker
    spread   = SD of the marks / SD of the estimates, over that of the typical marker
    scatter  = SD of (mark - estimate), over that of the typical marker
    drift    = the change in (mark - estimate) from the first essay to the last, along the least-squares line

The typical marker is the median one, so that nobody's own habits move what they are compared with.
"""

import math
import statistics
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.special import stdtrit

from comarker.essays.evaluation.agreement import quadratic_weighted_kappa
from comarker.essays.evaluation.metrics import rounded
from comarker.essays.scoring.steps import MAX_WIDENING
from comarker.records import Scale

MIN_ESSAYS = 10
FALSE_ALARMS = 0.05
"""For each habit, the chance of finding it in any of the markers when nobody has it."""
JACKKNIFE_GROUPS, STRETCHES = 20, 5
MEDIAN_ERROR = 1.25
"""The standard error of a median, over that of a mean."""

# What is large enough to name. These were checked with `benchmarks.moderation --development`.
SEVERITY_SDS, DRIFT_SDS = 0.25, 0.5
SCATTER_RATIO, SPREAD_RATIO = 1.3, 1.4


@dataclass(frozen=True)
class Interval:
    """A value, and its 95% interval."""

    value: float
    low: float
    high: float


@dataclass(frozen=True)
class Marker:
    """A figure is None where there are too few essays for it."""

    name: str
    essays: int
    severity: Interval | None = None
    """In the scale's units. Below zero is harsh."""
    spread: Interval | None = None
    scatter: Interval | None = None
    agreement: Interval | None = None
    """Quadratic weighted kappa with the machine's scores."""
    drift: Interval | None = None
    course: tuple[tuple[float, Interval], ...] = ()
    """For each stretch of their essays in order: the number of its middle essay, and the severity in it."""
    habits: tuple[str, ...] = ()
    """Of harsh, lenient, erratic, narrow, wide, grows_harsher and grows_more_lenient."""


@dataclass(frozen=True)
class _Figure:
    value: float
    error: float
    freedom: int

    def less(self, typical: float) -> "_Figure":
        return _Figure(self.value - typical, self.error, self.freedom)

    def interval(self, shown: Callable[[float], float] = float) -> Interval | None:
        if not math.isfinite(self.value + self.error):
            return None
        reach = stdtrit(self.freedom, 0.975) * self.error
        return Interval(*(shown(self.value + side * reach) for side in (0, -1, 1)))

    def side(self, least: float, tests: int) -> int:
        """1 or -1 if it is both large and beyond chance among so many tests, and otherwise 0."""
        chance = stdtrit(self.freedom, 1 - FALSE_ALARMS / 2 / tests) * self.error
        return int(np.sign(self.value)) if abs(self.value) > chance and abs(self.value) >= least else 0


def _jackknifed(statistic: Callable[[np.ndarray], float], count: int) -> _Figure:
    groups = min(count, JACKKNIFE_GROUPS)
    group = np.arange(count) % groups
    without = [statistic(group != left_out) for left_out in range(groups)]
    return _Figure(statistic(group >= 0), float(np.std(without)) * math.sqrt(groups - 1), groups - 1)


@dataclass(frozen=True)
class _Work:
    """One marker's marks in their order, and the estimates of those essays."""

    marks: np.ndarray
    estimates: np.ndarray
    scores: np.ndarray
    scale: Scale

    @cached_property
    def gaps(self) -> np.ndarray:
        return self.marks - self.estimates

    def _log_sd(self, values: np.ndarray) -> float:
        """The floor keeps it finite for a marker who gives every essay one mark."""
        return math.log(max(values.std(ddof=1), self.scale.step / 10))

    @cached_property
    def _sd(self) -> float:
        return math.exp(self._log_sd(self.gaps))

    def severity(self, rows: np.ndarray | slice = slice(None)) -> _Figure:
        gaps = self.gaps[rows]
        return _Figure(float(gaps.mean()), self._sd / math.sqrt(len(gaps)), len(self.gaps) - 1)

    @cached_property
    def scatter(self) -> _Figure:
        return _jackknifed(lambda rows: self._log_sd(self.gaps[rows]), len(self.gaps))

    @cached_property
    def spread(self) -> _Figure:
        return _jackknifed(
            lambda rows: self._log_sd(self.marks[rows]) - self._log_sd(self.estimates[rows]), len(self.gaps)
        )

    def agreement(self) -> _Figure:
        scores = self.scores
        return _jackknifed(lambda rows: quadratic_weighted_kappa(self.marks[rows], scores[rows]), len(scores))

    def drift(self) -> _Figure:
        """Essays that were sorted by their marks are not in the order of marking, and would always seem to drift."""
        steps, time = np.diff(self.marks), np.linspace(-0.5, 0.5, len(self.gaps))
        if (steps >= 0).all() or (steps <= 0).all():
            return _Figure(math.nan, math.nan, 1)
        change = float(time @ self.gaps / (time @ time))
        noise = math.exp(self._log_sd(self.gaps - change * time))
        return _Figure(change, noise / math.sqrt(time @ time), len(time) - 2)


def _widened(estimates: np.ndarray, marks: np.ndarray) -> np.ndarray:
    """Regression shrinks to the mean, which would make whoever was given the strongest essays seem lenient."""
    if not len(marks) or not np.ptp(estimates):
        return estimates
    widening = min(max(marks.std() / estimates.std(), 1), MAX_WIDENING)
    return estimates.mean() + widening * (estimates - estimates.mean())


class Panel:
    """All the markers of one exam. The arrays have a value for each essay, in the order of marking."""

    def __init__(self, names: Sequence[str], marks: np.ndarray, estimates: np.ndarray, scale: Scale) -> None:
        rows, scores, estimates = defaultdict(list), rounded(estimates, scale), _widened(estimates, marks)
        for row, name in enumerate(names):
            rows[name].append(row)
        rows.pop("", None)
        self._all = {
            name: _Work(marks[own], estimates[own], scores[own], scale) for name, own in rows.items()
        }
        self._judged = {name: work for name, work in self._all.items() if len(work.marks) >= MIN_ESSAYS}
        self._sd = float(marks.std()) if len(marks) else 0

    @cached_property
    def _usual_scatter(self) -> _Figure:
        scatters = sorted((work.scatter for work in self._judged.values()), key=lambda figure: figure.value)
        return scatters[(len(scatters) - 1) // 2]

    def _scatter(self, work: _Work) -> _Figure:
        """With few markers, the typical one's is as uncertain as their own, and is the lower by choice."""
        own, usual = work.scatter, self._usual_scatter
        shared = usual.error * min(1, MEDIAN_ERROR / math.sqrt(max(len(self._judged) - 1, 1)))
        return _Figure(own.value - usual.value, math.hypot(own.error, shared), own.freedom)

    @cached_property
    def erratic(self) -> set[str]:
        """Those whose marks have much less to do with the essays than their colleagues' have."""
        return {
            name
            for name, work in self._judged.items()
            if self._scatter(work).side(math.log(SCATTER_RATIO), len(self._judged)) > 0
        }

    def _usual(self, figure: Callable[[_Work], _Figure]) -> float:
        return statistics.median(
            figure(w).value for name, w in self._judged.items() if name not in self.erratic
        )

    @cached_property
    def _usual_severity(self) -> float:
        return self._usual(_Work.severity)

    @cached_property
    def _usual_spread(self) -> float:
        return self._usual(lambda work: work.spread)

    def offsets(self) -> Mapping[str, float]:
        """What to take off each marker's marks to bring them to the typical standard, less what may be chance."""
        severities = {name: work.severity().less(self._usual_severity) for name, work in self._judged.items()}
        return {name: s.value**3 / (s.value**2 + s.error**2) for name, s in severities.items()}

    def markers(self) -> Iterator[Marker]:
        for name, work in self._all.items():
            yield self._marker(name, work) if name in self._judged else Marker(name, len(work.marks))

    def _marker(self, name: str, work: _Work) -> Marker:
        count, tests, drift = len(work.marks), len(self._judged), work.drift()
        severity, spread = work.severity().less(self._usual_severity), work.spread.less(self._usual_spread)
        habits = [
            ("", "lenient", "harsh")[severity.side(SEVERITY_SDS * self._sd, tests)],
            "erratic" * (name in self.erratic),
            ("", "wide", "narrow")[spread.side(math.log(SPREAD_RATIO), tests)],
            ("", "grows_more_lenient", "grows_harsher")[drift.side(DRIFT_SDS * self._sd, tests)],
        ]
        stretches = np.array_split(np.arange(count), min(STRETCHES, 2 * count // MIN_ESSAYS))
        course = [(rows.mean() + 1, work.severity(rows).less(self._usual_severity)) for rows in stretches]
        return Marker(
            name,
            count,
            severity.interval(),
            spread.interval(math.exp),
            self._scatter(work).interval(math.exp),
            work.agreement().interval(lambda kappa: min(max(kappa, -1), 1)),
            drift.interval(),
            tuple((float(at), shown) for at, s in course if drift.interval() and (shown := s.interval())),
            tuple(filter(None, habits)),
        )
