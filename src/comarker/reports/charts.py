"""The geometry of small charts. `templates/chart.html` draws them as SVG, so the browser's fonts set any script."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from comarker.records import Scale

WIDTH, HEIGHT = 440, 260
LEFT, RIGHT, TOP, BOTTOM = 56, 424, 12, 210
ROW, NAMES, NAME_BYTES = 22, 124, 12

Ticks = list[tuple[float, str]]


def round_ticks(low: float, high: float, least_step: float = 0) -> Ticks:
    rough = max((high - low) / 6, least_step, 1e-9)
    power = 10 ** math.floor(math.log10(rough))
    step = next(power * factor for factor in (1, 2, 5, 10) if power * factor >= rough - 1e-12)
    return [
        (n * step, f"{n * step:g}")
        for n in range(math.ceil(low / step - 1e-9), math.floor(high / step + 1e-9) + 1)
    ]


@dataclass(frozen=True)
class Axis:
    title: str
    low: float
    high: float
    ticks: Ticks

    @classmethod
    def between(cls, title: str, low: float, high: float, least_step: float = 0) -> "Axis":
        return cls(title, low, high, round_ticks(low, high, least_step))

    @classmethod
    def of_scale(cls, title: str, scale: Scale) -> "Axis":
        ticks = [(float(n), label) for n, label in enumerate(scale.labels)] or round_ticks(
            scale.low, scale.high, scale.step
        )
        margin = max(scale.step * 0.6, scale.span / 30)
        return cls(title, scale.low - margin, scale.high + margin, ticks)

    def share(self, value: float) -> float:
        return min(max((value - self.low) / (self.high - self.low), 0), 1)


@dataclass
class Chart:
    """Shapes are in pixels. Each has a style, which is a class in `style.css`."""

    title: str
    across: Axis
    up: Axis
    legend: Sequence[tuple[str, str]] = ()
    bars: list[tuple[float, float, float, float, str, str]] = field(default_factory=list)
    dots: list[tuple[float, float, str, str]] = field(default_factory=list)
    lines: list[tuple[str, str]] = field(default_factory=list)
    left: int = LEFT
    bottom: int = BOTTOM

    @classmethod
    def of_rows(cls, title: str, across: Axis, names: Sequence[str]) -> "Chart":
        """With a row for each name, at 0, -1, -2... A Chinese character is two wide, as it is two bytes in GBK."""

        def short(name: str) -> str:
            wide = np.cumsum([len(letter.encode("gbk", "replace")) for letter in name])
            return name if wide[-1] <= NAME_BYTES else name[: int((wide < NAME_BYTES).sum())] + "…"

        up = Axis("", 0.5 - len(names), 0.5, [(-row, short(name)) for row, name in enumerate(names)])
        return cls(title, across, up, left=NAMES, bottom=TOP + ROW * len(names))

    @property
    def frame(self) -> tuple[int, ...]:
        return WIDTH, self.bottom + HEIGHT - BOTTOM, self.left, RIGHT, TOP, self.bottom

    def x(self, value: float) -> float:
        return round(self.left + (RIGHT - self.left) * self.across.share(value), 1)

    def y(self, value: float) -> float:
        return round(self.bottom - (self.bottom - TOP) * self.up.share(value), 1)

    def bar(self, left: float, right: float, bottom: float, top: float, style: str, tip: str) -> None:
        self.bars.append(
            (
                self.x(left),
                self.y(top),
                round(self.x(right) - self.x(left), 1),
                round(self.y(bottom) - self.y(top), 1),
                style,
                tip,
            )
        )

    def dot(self, x: float, y: float, style: str, tip: str) -> None:
        self.dots.append((self.x(x), self.y(y), style, tip))

    def line(self, points: Sequence[tuple[float, float]], style: str) -> None:
        self.lines.append((" ".join(f"{self.x(x)},{self.y(y)}" for x, y in points), style))


def histogram(
    title: str, axis: Axis, counted: str, scale: Scale, series: Sequence[tuple[str, str, Sequence[float]]]
) -> Chart:
    """Stacked bars of marks on a scale. Each series is a style, a name and its marks."""
    steps = round(scale.span / scale.step) + 1
    wide = math.ceil(steps / 26)
    counts = np.array(
        [
            np.bincount(
                np.array([round((v - scale.low) / scale.step) // wide for v in values], int),
                minlength=math.ceil(steps / wide),
            )
            for *_, values in series
        ]
    )
    tops = counts.cumsum(axis=0)
    chart = Chart(
        title,
        axis,
        Axis.between(counted, 0, max(tops.max(), 1) * 1.08, 1),
        [(style, name) for style, name, values in series if len(values)],
    )
    for row, column in zip(*np.nonzero(counts), strict=True):
        left = scale.low + (column * wide - 0.5) * scale.step
        gap = 0.08 * wide * scale.step
        chart.bar(
            left + gap,
            left + wide * scale.step - gap,
            tops[row, column] - counts[row, column],
            tops[row, column],
            series[row][0],
            str(counts[row, column]),
        )
    return chart
