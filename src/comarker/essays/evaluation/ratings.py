"""Two raters' marks, on the scale that they turn out to have used."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from comarker.errors import ComarkerError, cause_of
from comarker.records import Scale
from comarker.wording import Message

MIN_RATED = 10

Column = Mapping[str, tuple[str, str]]
"""Each essay's cell and its place, by id."""


@dataclass(frozen=True)
class Ratings:
    by_id: Mapping[str, list[float]]
    scale: Scale
    factor: int
    """2 if a mark is the sum of the two ratings, and 1 if it is on their scale."""


def read_rating(typed: str, place: str, scale: Scale) -> float:
    """NaN where the rater gave none."""
    try:
        return scale.read(typed) if typed and not scale.means_absent(typed) else np.nan
    except ValueError as error:
        cause = Message("{place}: for a rater, {cause}.", place=place, cause=cause_of(error))
        raise ComarkerError(cause, Message("Correct it, or clear it."), "raters") from error


def read_ratings(columns: Mapping[str, Column], marks: Mapping[str, float], scale: Scale) -> Ratings:
    def on(rated: Scale) -> dict[str, list[float]]:
        return {
            id_: [read_rating(*column.get(id_, ("", "")), rated) for column in columns.values()]
            for id_ in marks
        }

    loose = on(scale if scale.labels else Scale(min(scale.low, scale.low / 2), scale.high, scale.step / 2))
    both = np.array([[*pair, marks[id_]] for id_, pair in loose.items() if np.isfinite(pair).all()]).reshape(
        -1, 3
    )
    if len(both) < MIN_RATED:
        raise ComarkerError(
            Message(
                "Only {count} marked essays have both raters' marks. Human agreement needs {least}.",
                count=len(both),
                least=MIN_RATED,
            ),
            setting="raters",
        )
    sums = both[:, :2].sum(axis=1)
    if scale.labels or np.abs(sums - both[:, 2]).mean() >= np.abs(sums / 2 - both[:, 2]).mean():
        return Ratings(loose, _with_step(scale, both[:, :2]), 1)
    return Ratings(loose, _with_step(Scale(scale.low / 2, scale.high / 2, scale.step), both[:, :2]), 2)


def _with_step(scale: Scale, ratings: np.ndarray) -> Scale:
    """Raters who give whole marks may have a mean in halves, and the machine must be as coarse as they are."""
    steps = (
        step
        for step in (2 * scale.step, scale.step)
        if np.allclose(np.round((ratings - scale.low) / step) * step + scale.low, ratings)
    )
    return Scale(scale.low, scale.high, next(steps, scale.step / 2))
