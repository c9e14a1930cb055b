"""Essays that were read from paper: a doubtful word is not the student's error.

What counts faults leaves doubtful words out. The encoder cannot, so each estimate also gets back what misreading
costs on average, and a wider interval:

    value += allowance * spread * (sqrt(doubt) - its mean among the marked essays)
    margin = hypot(margin, WIDENING * spread * sqrt(doubt))

`doubt` is the share of an essay's letters that are in doubtful words, and `spread` the class's standard deviation.
The cost differs with the pens and the camera, so the marks move `allowance` from its usual value, by Bayesian regression.
"""

from collections.abc import Sequence
from typing import Self

import numpy as np

from comarker.essays.scoring.estimates import Estimates
from comarker.essays.scoring.surface import surface_features
from comarker.records import Essay, Scale
from comarker.text.languages import Language, Span
from comarker.text.pieces import pieces
from comarker.text.tagger import Tags

# Set with `benchmarks.misread_essays --development`.
ALLOWANCE, WIDENING = 1.9, 2.5
ALLOWANCE_SD, MISS = 1.0, 0.7
"""How far a class's allowance may be from the usual, and an estimate from its mark, in spreads."""
LEAST_SPREAD = 0.08
"""As a share of the scale, for a class that is too small to show its own."""
PRIOR_MARKS = 2
"""The prior knows only typed essays, and counts as this many marks."""
_FAULTS = ("unknown_words", "missing_apostrophes", "lower_case_i", "lower_case_openings", "spacing_faults")
_HARMLESS = {"en": "It", "zh": "它"}


class Transcript(str):
    """A prepared text that knows its doubtful words. To everything that does not ask, it is the text."""

    doubtful: Sequence[Span] = ()

    @classmethod
    def of(cls, text: str, essay: Essay) -> Self | str:
        """`text` was made from the essay's."""
        if not (text and essay.scan and essay.scan.doubtful):
            return text
        transcript = cls(text)
        transcript.doubtful = essay.scan.doubtful_in(essay.text, text)
        return transcript

    def faults(self, language: Language) -> dict[str, float]:
        """The surface features that count mistakes, with a harmless word in place of each doubtful one."""
        edges = [0, *(edge for span in self.doubtful for edge in span), len(self)]
        sure = (self[start:end] for start, end in zip(edges[::2], edges[1::2], strict=True))
        values = surface_features(_HARMLESS[language.code].join(sure), language)
        return {name: values[name] for name in _FAULTS}


def error_rate(text: str, tags: Tags) -> float:
    """The tagger's, over the pieces that are neither doubtful nor beside one that is."""
    if not isinstance(text, Transcript):
        return tags.rate
    inside = np.zeros(len(text), bool)
    for start, end in text.doubtful:
        inside[start:end] = True
    doubtful = [inside[start:end].any() for start, end in pieces(text)]
    sure = np.convolve(np.pad(doubtful, 1), np.ones(3), "valid") == 0
    chances = tags.kinds.sum(axis=1, dtype=float)
    everywhere = max(tags.rate - chances.sum() / len(sure), 0)  # from pieces too likely right to be listed
    return everywhere + chances[sure[tags.places]].sum() / max(sure.sum(), 1)


def allowing_for(doubts: np.ndarray, marks: np.ndarray, estimates: Estimates, scale: Scale) -> Estimates:
    """`marks` is NaN but for the essays that were learnt from. An essay's own mark does not move its estimate."""
    spread, marked = max(float(np.std(estimates.values)), LEAST_SPREAD * scale.span), np.isfinite(marks)
    roots = np.sqrt(doubts)
    excess = roots - roots[marked].sum() / (marked.sum() + PRIOR_MARKS)
    misses = np.nan_to_num(marks - estimates.values) / spread - ALLOWANCE * excess
    telling = marked * (roots - roots[marked].sum() / max(marked.sum(), 1))
    misses -= misses[marked].sum() / max(marked.sum(), 1)
    pull, weight = (each.sum() - each for each in (telling * misses, telling**2))
    gain = (ALLOWANCE + pull / (weight + (MISS / ALLOWANCE_SD) ** 2)) * spread * excess
    margins = np.hypot(estimates.margins, WIDENING * spread * roots)
    return Estimates(estimates.values + gain, margins, estimates.expected + gain)
