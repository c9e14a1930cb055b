"""From the detector's map of a page to its lines, each followed as it slopes and bends."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import cv2
import numpy as np

ON_LINE = 0.3
SLAB = 4
"""The map is walked from left to right in steps of this many pixels."""
# In thicknesses of a line's core, which is about 0.4 of the height of its writing.
WIDEST_GAP, GREATEST_STEP, SMOOTHED_OVER, SAME_ROW = 9, 0.9, 10, 1.3
GUTTER_CROSSED, COLUMN_LINES, COLUMN_SHARE = 0.12, 3, 0.2


@dataclass(frozen=True)
class Trace:
    """A line's middle, in pixels of the map."""

    xs: np.ndarray
    ys: np.ndarray
    thickness: float

    @property
    def left(self) -> float:
        return float(self.xs[0]) - SLAB / 2

    @property
    def right(self) -> float:
        return float(self.xs[-1]) + SLAB / 2

    @property
    def length(self) -> float:
        return self.right - self.left

    @property
    def middle(self) -> float:
        return float(np.median(self.ys))

    def at(self, xs: np.ndarray | float) -> np.ndarray:
        return np.interp(xs, self.xs, self.ys)


def slope(text_map: np.ndarray) -> float:
    """The direction of the writing, in degrees clockwise from level: from -90 to 90."""
    contours, _ = cv2.findContours(
        (text_map > ON_LINE).astype(np.uint8), cv2.RETR_LIST, cv2.CHAIN_APPROX_SIMPLE
    )
    moments = list(map(cv2.moments, contours))
    across, down = sum(m["mu20"] - m["mu02"] for m in moments), sum(2 * m["mu11"] for m in moments)
    return math.degrees(math.atan2(down, across)) / 2


def _runs(text_map: np.ndarray) -> Iterator[tuple[float, np.ndarray, np.ndarray]]:
    """For each slab: its place, and the middle and thickness of each line that crosses it."""
    height, width = text_map.shape
    slabs = text_map[:, : width // SLAB * SLAB].reshape(height, -1, SLAB).mean(axis=2) > ON_LINE
    for number, column in enumerate(np.pad(slabs, ((1, 1), (0, 0))).T):
        tops, bottoms = np.flatnonzero(np.diff(column)).reshape(-1, 2).T
        yield (number + 0.5) * SLAB, (tops + bottoms) / 2, bottoms - tops


def traces(text_map: np.ndarray) -> list[Trace]:
    slabs = list(_runs(text_map))
    sizes = np.concatenate([thicknesses for _, _, thicknesses in slabs])
    if not len(sizes):
        return []
    usual, tracks = float(np.median(sizes)), list[list[tuple[float, float, float]]]()
    live: list[list[tuple[float, float, float]]] = []
    for x, middles, thicknesses in slabs:
        live = [track for track in live if x - track[-1][0] <= WIDEST_GAP * usual]
        ends = [sum(y for _, y, _ in track[-6:]) / len(track[-6:]) for track in live]
        distances = np.abs(middles[:, None] - np.array(ends))
        free = set(range(len(middles)))
        for run, number in sorted(
            np.argwhere(distances <= GREATEST_STEP * usual).tolist(), key=lambda pair: distances[*pair]
        ):
            if run in free and live[number][-1][0] < x:
                free.remove(run)
                live[number].append((x, middles[run], thicknesses[run]))
        started = [[(x, middles[run], thicknesses[run])] for run in sorted(free)]
        tracks += started
        live += started
    found = [_smoothed(np.array(track), usual) for track in tracks if len(track) * SLAB >= usual]
    return _apart([trace for trace in found if trace.thickness >= 0.35 * usual])


def _smoothed(points: np.ndarray, usual: float) -> Trace:
    """A straight line is fitted around each point, so that tall letters and tails do not bend the trace."""
    xs, ys, sizes = points.T
    offsets = xs[None, :] - xs[:, None]
    weights = np.exp(-0.5 * (offsets / (SMOOTHED_OVER * usual / 2)) ** 2) * np.minimum(sizes, usual) ** 2
    weights /= weights.sum(axis=1, keepdims=True)
    centres, levels = (weights * offsets).sum(axis=1), weights @ ys
    offsets -= centres[:, None]
    slopes = (weights * offsets) @ ys / ((weights * offsets**2).sum(axis=1) + usual**2)
    return Trace(xs, levels - slopes * centres, float(np.median(sizes)))


def _apart(found: Sequence[Trace]) -> list[Trace]:
    """Without the short ones that lie on a longer one, which would be read twice."""
    kept: list[Trace] = []
    for trace in sorted(found, key=lambda trace: -trace.length):
        if not any(
            other.left <= trace.xs[0]
            and trace.xs[-1] <= other.right
            and np.abs(other.at(trace.xs) - trace.ys).mean() < other.thickness
            for other in kept
        ):
            kept.append(trace)
    return kept


def in_reading_order(found: Sequence[Trace]) -> list[Trace]:
    """Down each column in turn. What crosses the columns, as a heading does, is read with the first."""
    if (gutter := _gutter(found)) is not None:
        sides = [t for t in found if t.left < gutter], [t for t in found if t.left >= gutter]
        return [trace for side in sides for trace in in_reading_order(side)]
    rows: list[list[Trace]] = []
    for trace in sorted(found, key=lambda trace: trace.middle):
        row = next((row for row in rows[-2:] if _continues(row, trace)), None)
        if row is None:
            rows.append([trace])
        else:
            row.append(trace)
    return [trace for row in rows for trace in sorted(row, key=lambda trace: trace.left)]


def _continues(row: Sequence[Trace], trace: Trace) -> bool:
    def gap(other: Trace) -> float:
        return max(trace.left - other.right, other.left - trace.right)

    nearest = min(row, key=gap)
    between = (max(trace.left, nearest.left) + min(trace.right, nearest.right)) / 2
    thickness = max(trace.thickness, nearest.thickness)
    return (
        gap(nearest) > -2 * thickness and abs(trace.at(between) - nearest.at(between)) < SAME_ROW * thickness
    )


def _gutter(found: Sequence[Trace]) -> float | None:
    """Where a second column starts: hardly a line crosses there, and each side has long lines of its own."""
    width = max((t.right for t in found), default=0) - min((t.left for t in found), default=0)
    long = [trace for trace in found if trace.length > COLUMN_SHARE * width]
    for start in sorted(trace.left for trace in long):
        before, after = sum(t.right <= start for t in long), sum(t.left >= start for t in long)
        if min(before, after) >= COLUMN_LINES and len(long) - before - after <= GUTTER_CROSSED * len(long):
            return (max(t.right for t in long if t.right <= start) + start) / 2
    return None
