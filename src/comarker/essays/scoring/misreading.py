"""Essays that were read from paper: a doubtful word is not the student's error.

What counts faults leaves doubtful words out. The encoder cannot, so each estimate also gets back what misreading
costs on average, and a wider interval:

    value += ALLOWANCE * spread * (doubt - the marked essays' mean doubt)
    margin = hypot(margin, WIDENING * spread * sqrt(doubt))

`doubt` is the share of an essay's letters that are in doubtful words, and `spread` the class's standard deviation.
"""

from collections.abc import Sequence
from typing import Self

import numpy as np

from comarker.essays.scoring.estimates import Estimates
from comarker.records import Essay, Scale
from comarker.text.languages import Span

# Set with `benchmarks.misread_essays --development`.
ALLOWANCE, WIDENING = 0.0, 1.5
LEAST_SPREAD = 0.08
"""As a share of the scale, for a class that is too small to show its own."""
PRIOR_MARKS = 2
"""The prior knows only typed essays, and counts as this many marks."""


class Transcript(str):
    """A prepared text that knows its doubtful words. To everything that does not ask, it is the text."""

    doubtful: Sequence[Span] = ()

    @classmethod
    def of(cls, text: str, essay: Essay) -> Self | str:
        """`text` was made from the essay's."""
        if not (essay.scan and essay.scan.doubtful):
            return text
        transcript = cls(text)
        transcript.doubtful = essay.scan.doubtful_in(essay.text, text)
        return transcript

    def faultless(self, word: str) -> str:
        """With this word in place of each doubtful one."""
        edges = [0, *(edge for span in self.doubtful for edge in span), len(self)]
        return word.join(self[start:end] for start, end in zip(edges[::2], edges[1::2], strict=True))


def allowing_for(doubts: np.ndarray, marked: np.ndarray, estimates: Estimates, scale: Scale) -> Estimates:
    """`marked` has the doubts of the essays that set the level."""
    spread = max(float(np.std(estimates.values)), LEAST_SPREAD * scale.span)
    gain = ALLOWANCE * spread * (doubts - marked.sum() / (len(marked) + PRIOR_MARKS))
    margins = np.hypot(estimates.margins, WIDENING * spread * np.sqrt(doubts))
    return Estimates(estimates.values + gain, margins, estimates.expected + gain)
