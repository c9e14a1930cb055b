"""A copied essay beside what it was copied from, so that a teacher can judge the flag."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby

import numpy as np

from comarker.essays.checks.copying import Shingled
from comarker.text.languages import Language

Pieces = list[tuple[str, bool]]
"""A whole text in order, each piece with whether the other text has it too."""


@dataclass(frozen=True)
class SideBySide:
    flag: str
    peer: str
    """The id of the other essay, if the source is one."""
    essay: Pieces
    source: Pieces


def _pieces(text: Shingled, shared: np.ndarray) -> Pieces:
    bounds = [0, *text.starts[1:].tolist(), len(text.text)]
    units = zip(bounds, bounds[1:], text.covered(np.isin(text.shingles, shared)).tolist(), strict=False)
    runs = groupby(units, lambda unit: unit[2])
    return [("".join(text.text[start:end] for start, end, _ in run), lit) for lit, run in runs]


def side_by_side(
    flag: str, peer: str, text: str, sources: Sequence[str], prompt: str, language: Language
) -> SideBySide:
    """With that one of `sources` that has most of the text. What both took from `prompt` is not shown as shared."""
    essay, given = Shingled.of(text, language), Shingled.of(prompt, language)
    own = np.setdiff1d(essay.shingles, given.shingles)
    source = max(
        (Shingled.of(source, language) for source in sources),
        key=lambda source: len(np.intersect1d(own, source.shingles)),
    )
    shared = np.intersect1d(own, source.shingles)
    return SideBySide(flag, peer, _pieces(essay, shared), _pieces(source, shared))
