"""One picture to a `Sheet`: evened out, stood upright, straightened, and each line put through the recogniser."""

from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np
from PIL import Image

from comarker.formats.scans.networks import LINE_HEIGHT, recognise, text_map
from comarker.formats.scans.sheets import Frames, SeenLine, Sheet, best_path
from comarker.formats.scans.tracing import Trace, in_reading_order, slope, traces

# Set with `benchmarks.scans --development`.
MAP_PIXELS = 800_000
STRIP_HEIGHT, STRIP_MARGIN = 2.4, 1.3
"""In thicknesses of a line's core."""
STRETCH = 1.25
THIN_CORE = 5
"""With lines thinner than this many pixels of the map, the page is looked at more closely."""
LEVEL_DEGREES, STEEP_DEGREES = 1, 12
SURELY_UPRIGHT, LINES_TRIED = 0.9, 3
MAX_LINES, LONGEST_STRIP = 200, 4000


def evened(picture: Image.Image) -> np.ndarray:
    """Dark ink on white paper, whatever the light. Red marking and coloured rules fade, and blue ink does not."""
    red, green, _ = cv2.split(np.asarray(picture.convert("RGB")))
    grey = cv2.max(red, green)
    height, width = grey.shape
    small = cv2.resize(grey, (max(width // 4, 1), max(height // 4, 1)), interpolation=cv2.INTER_AREA)
    if np.median(small) < 80 and ((small.astype(float) - cv2.medianBlur(small, 15)) ** 3).mean() > 0:
        grey, small = cv2.bitwise_not(grey), cv2.bitwise_not(small)  # light writing on a dark ground
    paper = cv2.morphologyEx(small, cv2.MORPH_CLOSE, np.ones((11, 11), np.uint8))
    flat = cv2.divide(grey, cv2.resize(cv2.blur(paper, (3, 3)), (width, height)), scale=255)
    ink = min(float(np.percentile(flat[::3, ::3], 0.3)), 150)
    return cv2.LUT(flat, np.interp(np.arange(256), [ink, 245], [0, 255]).astype(np.uint8))


def _rotated(pixels: np.ndarray, degrees: float, ground: int) -> np.ndarray:
    turned = Image.fromarray(pixels).rotate(degrees, Image.Resampling.BILINEAR, expand=True, fillcolor=ground)
    return np.asarray(turned)


@dataclass(frozen=True)
class _Level:
    """A page whose lines run across, though perhaps upside down."""

    grey: np.ndarray
    map: np.ndarray

    def strip(self, trace: Trace) -> np.ndarray:
        down, across = np.divide(self.grey.shape, self.map.shape)
        height, margin = STRIP_HEIGHT * trace.thickness, STRIP_MARGIN * trace.thickness
        xs = np.arange((trace.left - margin) * across, (trace.right + margin) * across)
        ys = trace.at(xs / across) * down + np.arange(-height * down / 2, height * down / 2)[:, None]
        places = np.broadcast_to(xs, ys.shape).astype(np.float32), ys.astype(np.float32)
        strip = cv2.remap(self.grey, *places, cv2.INTER_LINEAR, borderValue=(255,))
        width = round(STRETCH * LINE_HEIGHT * strip.shape[1] / strip.shape[0])
        size = min(max(width, LINE_HEIGHT), LONGEST_STRIP), LINE_HEIGHT
        return cv2.resize(
            strip, size, interpolation=cv2.INTER_AREA if len(strip) > LINE_HEIGHT else cv2.INTER_CUBIC
        )

    def missed(self, found: Sequence[Trace]) -> float:
        """The share of letter-sized blots, between the lines' own margins, that no line passes through."""
        scale = self.grey.shape[1] / self.map.shape[1], self.grey.shape[0] / self.map.shape[0]
        core = float(np.median([trace.thickness for trace in found])) * scale[1]
        covered = np.zeros(self.grey.shape, np.uint8)
        for trace in found:
            points = (np.column_stack([trace.xs, trace.ys]) * scale).astype(np.int32)
            cv2.polylines(covered, [points], False, (1,), max(round(3.5 * trace.thickness * scale[1]), 1))
        _, _, blots, centres = cv2.connectedComponentsWithStats((self.grey < 128).astype(np.uint8))
        (xs, ys), (widths, heights, areas) = centres[1:].astype(int).T, blots[1:, 2:].T
        left, right = min(t.left for t in found) * scale[0], max(t.right for t in found) * scale[0]
        letters = (heights > 0.5 * core) & (heights < 4 * core) & (widths > 0.4 * core) & (widths < 15 * core)
        letters &= (left < xs) & (xs < right)
        return float(areas[letters & (covered[ys, xs] == 0)].sum() / max(areas[letters].sum(), 1))


def _levelled(grey: np.ndarray) -> tuple[_Level, int]:
    found = text_map(grey, MAP_PIXELS)
    degrees = slope(found)
    turns = round(degrees / 90)
    if abs(degrees) > STEEP_DEGREES:
        grey = _rotated(np.rot90(grey, turns), degrees - 90 * turns, 255)
        found = text_map(grey, MAP_PIXELS)
        degrees = slope(found)
    cores = [trace.thickness for trace in traces(found)]
    if cores and np.median(cores) < THIN_CORE:
        found = text_map(grey, 3 * MAP_PIXELS)
    if LEVEL_DEGREES < abs(degrees) < 45:
        # The map is not quite to scale, as its sides are rounded.
        to_scale = cv2.resize(
            found, (found.shape[1], round(found.shape[1] * grey.shape[0] / grey.shape[1]) or 1)
        )
        grey, found = _rotated(grey, degrees, 255), _rotated(to_scale, degrees, 0)
    return _Level(grey, found), turns


def _sureness(lines: Sequence[Frames]) -> tuple[float, float]:
    """The characters' mean probability, and how many sure ones there are."""
    sure = np.array([p for frames in lines for character, p in best_path(frames) if character != " "] or [0])
    return float(sure.mean()), float((sure**4).sum())


def see(picture: Image.Image) -> Sheet:
    page, turns = _levelled(evened(picture))
    found = sorted(traces(page.map), key=lambda trace: -trace.length)[:MAX_LINES]
    if not found:
        return Sheet([])
    strips = [page.strip(trace) for trace in found[:LINES_TRIED]]
    read = list(map(recognise, strips))
    mean, count = _sureness(read)
    if mean < SURELY_UPRIGHT and _sureness([recognise(np.rot90(s, 2)) for s in strips])[1] > 1.2 * count:
        grey = np.ascontiguousarray(np.rot90(page.grey, 2))
        page, turns, read = _Level(grey, text_map(grey, page.map.size)), turns + 2, []
        found = sorted(traces(page.map), key=lambda trace: -trace.length)[:MAX_LINES]
    read += [recognise(page.strip(trace)) for trace in found[len(read) :]]
    frames, width = dict(zip(map(id, found), read, strict=True)), page.map.shape[1]
    lines = [
        SeenLine(
            t.left / width,
            t.right / width,
            t.middle / width,
            STRIP_HEIGHT * t.thickness / width,
            frames[id(t)],
        )
        for t in in_reading_order(found)
    ]
    return Sheet(lines, turns % 4, page.missed(found) if found else 0)
