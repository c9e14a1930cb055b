"""What a moderation found, in sentences, charts and a page."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from comarker.essays.care.welfare import WELFARE
from comarker.essays.evaluation.agreement import quadratic_weighted_kappa
from comarker.essays.evaluation.markers import MIN_ESSAYS, Interval, Marker
from comarker.essays.evaluation.referrals import Moderated
from comarker.records import Scale
from comarker.reports.charts import Axis, Chart
from comarker.reports.pages import render
from comarker.wording import Message, counted, joined

MAX_LISTED, MAX_CHARTED, MAX_NAMED = 500, 40, 20
HABITS = {
    "harsh": Message("harsh"),
    "lenient": Message("lenient"),
    "erratic": Message("erratic"),
    "narrow": Message("uses little of the scale"),
    "wide": Message("uses more of the scale"),
    "grows_harsher": Message("grows harsher"),
    "grows_more_lenient": Message("grows more lenient"),
}


@dataclass(frozen=True)
class Overview:
    results: Sequence[Moderated]
    markers: Sequence[Marker]
    scale: Scale
    tolerance: float
    learnt: int
    uncalibrated: int
    """How many essays have a score that is not on the office's standard."""

    @cached_property
    def referred(self) -> list[Moderated]:
        return [result for result in self.results if result.refer]

    @cached_property
    def referred_from(self) -> Counter[str]:
        return Counter(result.marker for result in self.referred)

    @property
    def waiting(self) -> int:
        return sum(result.third is None for result in self.referred)

    @property
    def of_concern(self) -> list[str]:
        return [result.id for result in self.results if WELFARE in result.flags]

    @property
    def urgent(self) -> str:
        """These must not wait for their turn among thousands."""
        if not (ids := self.of_concern):
            return ""
        named = joined([*ids[:MAX_NAMED], *["…"] * (len(ids) > MAX_NAMED)], ", ")
        return Message("Have these essays read today, as their writers may need help: {ids}.", ids=named)

    @property
    def warning(self) -> str:
        if not self.uncalibrated:
            return ""
        return Message(
            "The machine is not calibrated for {essays}: there are too few marks for their task, or it cannot predict them. Do not rely on it as their second marker.",
            essays=counted(self.uncalibrated, "essay"),
        )

    @property
    def lines(self) -> list[str]:
        return [*filter(None, [self.urgent, self.warning]), *self.findings()]

    def findings(self) -> Iterator[str]:
        beyond = sum(abs(result.gap or 0) > self.tolerance for result in self.referred)
        yield Message(
            "Referred to a third marker: {count:,} of {essays} ({share:.0%}).",
            count=len(self.referred),
            essays=counted(len(self.results), "essay"),
            share=len(self.referred) / len(self.results),
        )
        if self.referred:
            yield Message(
                "The gap is more than {tolerance:g} in {beyond:,} of them, and {others:,} more have a flag, no mark or no score.",
                tolerance=self.tolerance,
                beyond=beyond,
                others=len(self.referred) - beyond,
            )
        if flags := Counter(flag for result in self.referred for flag in result.flags):
            counts = (
                Message("{flag} ({count:,})", flag=Message.term(f), count=n) for f, n in flags.most_common()
            )
            yield Message("Flags: {flags}.", flags=joined(counts, ", "))
        pairs = np.array([(r.mark, r.machine) for r in self.results if r.gap is not None])
        if len(pairs) >= MIN_ESSAYS and np.ptp(pairs[:, 0]):
            yield Message(
                "The machine learnt from {count:,} of the marks. Its scores differ from the first marks by {miss:.2f} on average, and their kappa is {kappa:.2f}.",
                count=self.learnt,
                miss=np.abs(np.diff(pairs)).mean(),
                kappa=quadratic_weighted_kappa(*pairs.T),
            )
        if thirds := [result for result in self.results if result.third is not None]:
            changed = sum(result.final != result.mark for result in thirds)
            yield Message(
                "Third marks: {count:,}. First marks that they changed: {changed:,}.",
                count=len(thirds),
                changed=changed,
            )
        if self.waiting:
            yield Message(
                "Waiting for a third mark, with no final mark yet: {essays}.",
                essays=counted(self.waiting, "essay"),
            )

    @cached_property
    def judged(self) -> list[Marker]:
        """Those with a habit come first."""
        return sorted((marker for marker in self.markers if marker.severity), key=lambda m: not m.habits)

    @property
    def about_markers(self) -> list[str]:
        named = [marker for marker in self.judged if marker.habits]
        lines: list[str] = [
            Message("{name}: {habits}.", name=m.name, habits=joined(_habits(m), "; ")) for m in named
        ]
        if len(named) > MAX_NAMED:
            lines[MAX_NAMED:] = [
                Message("The report has {count:,} more such markers.", count=len(named) - MAX_NAMED)
            ]
        if len(self.judged) > 1 and not named:
            lines.append(Message("No marker stands out from the others."))
        if len(self.judged) == 2 and named:
            lines.append(Message("With two markers, it cannot tell which of them has the right standard."))
        if few := len(self.markers) - len(self.judged):
            lines.append(
                Message(
                    "Markers who are not judged, as fewer than {least} of their essays have a calibrated score: {count:,}.",
                    least=MIN_ESSAYS,
                    count=few,
                )
            )
        return lines

    @property
    def charts(self) -> list[Chart]:
        shown = sorted(
            self.judged[:MAX_CHARTED], key=lambda marker: marker.severity.value if marker.severity else 0
        )
        if len(shown) < 2:
            return []
        above = Message("Above the typical marker")
        return [
            _ranged(Message("Severity"), above, shown, lambda m: m.severity, 0, ("harsh", "lenient")),
            _ranged(
                Message("Spread"),
                Message("Times the typical marker's"),
                shown,
                lambda m: m.spread,
                1,
                ("narrow", "wide"),
            ),
            _ranged(
                Message("Agreement"),
                Message("Kappa with the machine"),
                shown,
                lambda m: m.agreement,
                None,
                ("erratic",),
            ),
        ]

    @property
    def courses(self) -> list[Chart]:
        """All on one axis, so that they can be compared."""
        shown = [marker for marker in self.judged[:MAX_CHARTED] if marker.course]
        up = _axis(Message("Severity"), [interval for marker in shown for _, interval in marker.course], 0)
        charts = []
        for marker in shown:
            chart = Chart(
                marker.name, Axis.between(Message("Their essays in order"), 0, marker.essays, 1), up
            )
            style = "bad" if {"grows_harsher", "grows_more_lenient"} & {*marker.habits} else "main"
            chart.line([(0, 0), (marker.essays, 0)], "guide")
            chart.line([(at, interval.value) for at, interval in marker.course], style)
            for at, interval in marker.course:
                chart.line([(at, interval.low), (at, interval.high)], "pale")
                chart.dot(at, interval.value, style, f"{interval.value:+.2f}")
            charts.append(chart)
        return charts


def _habits(marker: Marker) -> Iterator[str]:
    for habit in marker.habits:
        size = (
            marker.severity if habit in ("harsh", "lenient") else marker.drift if "grows" in habit else None
        )
        yield (
            Message("{habit}, by {size:.2f}", habit=HABITS[habit], size=abs(size.value))
            if size
            else HABITS[habit]
        )


def _axis(title: str, intervals: Sequence[Interval], typical: float | None) -> Axis:
    ends = [end for i in intervals for end in (i.low, i.high)] + ([] if typical is None else [typical])
    margin = max(max(ends) - min(ends), 0.1) / 15
    return Axis.between(title, min(ends) - margin, max(ends) + margin)


def _ranged(
    title: str,
    meaning: str,
    markers: Sequence[Marker],
    figure: Callable[[Marker], Interval | None],
    typical: float | None,
    habits: Sequence[str],
) -> Chart:
    """A row for each marker, with a dot on its interval."""
    rows = [(marker, interval) for marker in markers if (interval := figure(marker))]
    chart = Chart.of_rows(title, _axis(meaning, [i for _, i in rows], typical), [m.name for m, _ in rows])
    if typical is not None:
        chart.line([(typical, chart.up.low), (typical, chart.up.high)], "guide")
    for row, (marker, interval) in enumerate(rows):
        chart.line([(interval.low, -row), (interval.high, -row)], "pale")
        style = "bad" if {*habits} & {*marker.habits} else "main"
        chart.dot(interval.value, -row, style, f"{marker.name}: {interval.value:.2f}")
    return chart


def moderation_report(overview: Overview, language: str) -> str:
    return render("moderation.html", language, overview=overview, habits=HABITS, most=MAX_LISTED)
