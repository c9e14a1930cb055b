"""The answer to "can we trust it here?", in a sentence and as a page."""

import math
from collections.abc import Iterator, Mapping

import numpy as np

from comarker.essays.evaluation.metrics import Figure, Validity
from comarker.records import MARK
from comarker.reports.charts import Axis, Chart
from comarker.reports.pages import render
from comarker.wording import Message, joined

MAX_LEVELS = 21
METRICS = {
    "qwk": (Message("Quadratic weighted kappa"), "≥ 0.70"),
    "r": (Message("Pearson r"), "≥ 0.70"),
    "exact": (Message("Exact agreement"), ""),
    "adjacent": (Message("Within one step"), ""),
    "smd": (Message("Standardised mean difference"), "± 0.15"),
    "rmse": (Message("Root mean square error"), ""),
    "default_qwk": (Message("Kappa of the default method"), ""),
    "qwk_over_default": (Message("Kappa, less that of the default method"), ""),
    "human_qwk": (Message("Kappa between the raters"), "≥ 0.70"),
    "human_r": (Message("Pearson r between the raters"), "≥ 0.70"),
    "human_exact": (Message("Exact agreement between the raters"), "≥ 0.50"),
    "human_adjacent": (Message("Raters within one step of each other"), "≥ 0.95"),
    "machine_rater_qwk": (Message("Kappa between the machine and one rater"), ""),
    "shortfall": (Message("Shortfall from human agreement"), "≤ 0.10"),
    "shortfall_r": (Message("Shortfall from the raters' Pearson r"), "≤ 0.10"),
    "disattenuated_r": (Message("Pearson r, allowing for the raters' error"), "≥ 0.90"),
    "prmse": (Message("True-score variance explained (PRMSE)"), ""),
}


def _name(figure: Figure) -> str:
    return METRICS[figure.metric][0] if figure.group == "all" else figure.group


def verdict(validity: Validity) -> str:
    values = {figure.metric: figure.value for figure in validity.figures}
    if values["qwk"] is None or values.get("default_qwk") is None:
        return _thresholds(validity)
    compared = Message(
        "Its kappa is {kappa:.2f}, and the default method's is {default:.2f}.",
        kappa=values["qwk"],
        default=values["default_qwk"],
    )
    return joined([_thresholds(validity), compared])


def _thresholds(validity: Validity) -> str:
    essays, judged = validity.confusion.total(), [f for f in validity.figures if f.passes in ("yes", "no")]
    if validity.failures:
        failures = joined(map(_name, validity.failures), "; ")
        return Message(
            "On {essays:,} marked essays, it fails on: {failures}.", essays=essays, failures=failures
        )
    return Message(
        "On {essays:,} marked essays, it passes all {count} thresholds.", essays=essays, count=len(judged)
    )


def _curve(title: str, across: Axis, points: list[tuple[float, float]]) -> Chart:
    lowest = math.floor(10 * min(0.6, *(value for _, value in points))) / 10
    chart = Chart(title, across, Axis.between("QWK", lowest, 1), [("guide", Message("threshold"))])
    chart.line([(across.low, 0.7), (across.high, 0.7)], "guide")
    chart.line(points, "main")
    for x, y in points:
        chart.dot(x, y, "main", f"{y:.3f}")
    return chart


def _charts(validity: Validity) -> Iterator[Chart]:
    ticks = [(math.log(marks), str(marks)) for marks, _ in validity.learning]
    marks = Axis(
        Message("Marks learnt from"),
        ticks[0][0] - 0.3,
        ticks[-1][0] + 0.3,
        [t for t in ticks if not 0 < ticks[-1][0] - t[0] < 0.5],
    )
    yield _curve(
        Message("What more marks would buy"),
        marks,
        [(math.log(size), value) for size, value in validity.learning],
    )
    shares = Axis.between(Message("Share marked by a person, doubtful first (%)"), -2, 52)
    yield _curve(
        Message("What review would buy"),
        shares,
        [(percent, value) for percent, value, _ in validity.reviewing],
    )


def _matrix(validity: Validity) -> tuple[list[str], list[list[tuple[int, float]]]]:
    """Every level of the scale, used or not, in bands if there are many. Each count comes with its shade."""
    scale = validity.scale
    levels = round(scale.span / scale.step) + 1
    wide = math.ceil(levels / MAX_LEVELS)
    counts = np.zeros((math.ceil(levels / wide),) * 2, int)
    for pair, count in validity.confusion.items():
        counts[tuple(round((value - scale.low) / scale.step) // wide for value in pair)] += count
    labels = [
        scale.show(scale.nearest(scale.low + band * wide * scale.step)) + "+" * (wide > 1)
        for band in range(len(counts))
    ]
    return labels, [
        [(count, round(0.55 * math.sqrt(count / counts.max()), 2)) for count in row]
        for row in counts.tolist()
    ]


def validity_report(traits: Mapping[str, Validity], language: str) -> str:
    sections = [
        ("" if list(traits) == [MARK] else name, v, verdict(v), list(_charts(v)), _matrix(v))
        for name, v in traits.items()
    ]
    return render("validity.html", language, sections=sections, metrics=METRICS)
