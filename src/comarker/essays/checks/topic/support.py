"""What speaks for a passage besides the topic as a whole: classmates who make its point, or a prompt that asks for it.

A task may ask for a date, a complaint and a recommendation. None of those paragraphs is like the average essay.
"""

from dataclasses import dataclass

import numpy as np

from comarker.essays.checks.topic.contents import Contents, Matrix, cosines

MAX_WITNESSES = 24
ECHOING_SHARE = 0.2
"""A point is the class's if about so many make it. One classmate alone may have strayed in the same way."""
_BLOCK = 4000


@dataclass(frozen=True)
class Classmates:
    """How a class's typical essays bear on each of its essays."""

    echoes: list[dict[str, np.ndarray]]
    """For each essay, view and segment: how like it the classmates' nearest segments are. 1 is usual."""
    size: float
    """The median essay's, in words."""

    @classmethod
    def of(cls, essays: Contents, typical: np.ndarray) -> "Classmates":
        witnesses = np.flatnonzero(typical)[:MAX_WITNESSES]
        owners = np.arange(len(essays)).repeat([len(essay.sizes) for essay in essays.segments])
        starts = np.flatnonzero(np.diff(owners)) + 1
        views = {
            name: np.split(_echoes(view, owners, witnesses), starts)
            for name, view in essays.segment_views().items()
        }
        size = np.median([essays.segments[row].sizes.sum() for row in witnesses])
        return cls(
            [dict(zip(views, echoes, strict=True)) for echoes in zip(*views.values(), strict=True)],
            max(float(size), 1),
        )


def _echoes(segments: Matrix, owners: np.ndarray, witnesses: np.ndarray) -> np.ndarray:
    theirs = np.flatnonzero(np.isin(owners, witnesses))
    heard, starts = segments[theirs], owners[theirs].searchsorted(witnesses)
    echoing, blocks = max(1, round(ECHOING_SHARE * len(witnesses))), []
    for first in range(0, len(owners), _BLOCK):
        block = slice(first, first + _BLOCK)
        nearest = np.maximum.reduceat(cosines(segments[block], heard), starts, axis=1)
        nearest[owners[block, None] == witnesses] = 0
        blocks.append(np.sort(nearest, axis=1)[:, -1 - echoing : -1].sum(axis=1) / echoing)
    echoes = np.concatenate(blocks)
    return np.clip(echoes / max(float(np.median(echoes[theirs])), 0.05), 0, 1.3)
