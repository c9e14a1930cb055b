"""A moderation's results, and the sheet, summary and report that show them."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from comarker.errors import ComarkerError
from comarker.essays.evaluation.markers import Marker
from comarker.essays.evaluation.referrals import Moderated
from comarker.formats.tables.writing import Output
from comarker.jobs.moderate.second_marking import SecondMarking
from comarker.jobs.moderate.sheet import Typed, moderation_sheet
from comarker.records import Essay, Finding, Scale
from comarker.reports.moderation import Overview, moderation_report
from comarker.wording import Message, joined


def check_tolerance(tolerance: float, scale: Scale) -> None:
    if not (isinstance(tolerance, int | float) and math.isfinite(tolerance) and 0 <= tolerance < scale.span):
        cause = Message(
            "The tolerance is the largest gap that you accept. On the scale {scale}, it must be 0 or more and less than {span:g}.",
            scale=str(scale),
            span=scale.span,
        )
        raise ComarkerError(cause, setting="tolerance")


@dataclass(frozen=True)
class Moderation:
    _second: SecondMarking = field(repr=False)
    tolerance: float
    _typed: Typed = field(default_factory=Typed, repr=False)

    @property
    def scale(self) -> Scale:
        return self._second.scale

    @property
    def markers(self) -> list[Marker]:
        return self._second.markers

    @property
    def essays(self) -> Mapping[str, Essay]:
        """By id."""
        return self._second.essays

    def findings(self, id_: str) -> Sequence[Finding]:
        """The flags for which an essay is referred."""
        return next((essay.findings for essay in self._second.compared if essay.id == id_), ())

    @property
    def calibrated(self) -> bool:
        """Whether every machine score is on the standard of these marks."""
        return not self.overview.uncalibrated

    @property
    def notices(self) -> list[str]:
        """How the files were read."""
        return list(dict.fromkeys([*self._second.notices, *self._typed.notices]))

    @cached_property
    def results(self) -> list[Moderated]:
        """The referred essays first, and the largest gap first. Those with no gap come last among the referred."""
        thirds = self._typed.thirds
        by_doubt = sorted(self._second.compared, key=lambda e: (-e.doubt, e.absent, e.id))
        results = (essay.moderated(self.scale, self.tolerance, thirds.get(essay.id)) for essay in by_doubt)
        return sorted(results, key=lambda result: (not result.refer, -abs(result.gap or 0)))

    @cached_property
    def overview(self) -> Overview:
        scored = [essay for essay in self._second.compared if essay.estimate is not None and not essay.absent]
        uncalibrated = sum(not essay.calibrated for essay in scored)
        return Overview(
            self.results, self.markers, self.scale, self.tolerance, self._second.learnt, uncalibrated
        )

    @property
    def summary(self) -> str:
        """What the command prints."""
        return joined([*self.notices, *self.overview.lines, *self.overview.about_markers], "\n")

    def sheet(self, language: str = "en") -> Output:
        return moderation_sheet(self.results, self.scale, self._typed, language)

    @property
    def table(self) -> Output:
        return self.sheet()

    def report(self, language: str) -> str:
        return moderation_report(self.overview, language)
