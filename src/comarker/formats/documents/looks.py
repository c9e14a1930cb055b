"""How a picture looks, and which pictures look alike although their bytes differ."""

import io
import math
import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from PIL import Image, ImageFilter, ImageOps
from scipy.spatial import KDTree

FORMATS = ("PNG", "JPEG", "GIF", "BMP", "WEBP")
"""Only these are opened. Some others would run a program, or hold a script."""
MAX_PIXELS, MAX_PIXELS_IN_ALL = 25_000_000, 2_000_000_000
"""Past either, a picture is only the same as its own bytes."""

# Set on drawn figures like those of tests/test_bank_pictures.py: rescaled and saved as JPEG, or with another label.
COMPARED_SIDE, BLUR, MAX_DIFFERENCE = 400, 1.2, 40
"""Two pictures are blurred at the smaller one's size. They look alike if no pixel then differs by more, of 255."""
SKETCH_SIDE, MAX_SKETCH_DIFFERENCE, NEAREST = 4, 0.5, 4
MAX_STRETCH = 1.06

_EDGES = {"l": "cropleft", "t": "croptop", "r": "cropright", "b": "cropbottom"}
_VIEW_SETTING = re.compile(r"(rot|flip.|crop[a-z]+|[ltrb])=(true|-?[\d.]+(?:f(?!lip))?)")


@dataclass(frozen=True)
class Picture:
    data: bytes
    view: bytes = b""
    """As `pictures.view_of` gives it."""

    def image(self, side: int) -> Image.Image | None:
        """As a reader sees it on white paper, within `side` pixels. None if it is too large, or no picture."""
        try:
            with Image.open(io.BytesIO(self.data), formats=FORMATS) as opened:
                if not self.view:
                    opened.draft(None, (2 * side, 2 * side))
                if (pixels := opened.width * opened.height) > MAX_PIXELS:
                    return None
                image = _viewed(ImageOps.exif_transpose(opened).convert("RGBA"), self.view.decode())
            image.thumbnail((side, side), Image.Resampling.LANCZOS)
            image = Image.alpha_composite(Image.new("RGBA", image.size, "white"), image).convert("RGB")
        except Exception:  # Pillow names no one error for a damaged file
            return None
        image.info = {"pixels": pixels}
        return image if all(image.size) else None

    def png(self, side: int) -> bytes | None:
        """Drawn afresh, so that a page never gets the file's own bytes."""
        if (image := self.image(side)) is None:
            return None
        image.save(buffer := io.BytesIO(), "PNG", compress_level=3)
        return buffer.getvalue()


def _viewed(image: Image.Image, view: str) -> Image.Image:
    """DrawingML counts a crop in 100,000ths and a turn in 60,000ths of a degree. VML's `f` is a 65,536th."""
    settings = dict(_VIEW_SETTING.findall(view))

    def cut(edge: str) -> float:
        old = settings.get(_EDGES[edge], "0")
        share = float(settings.get(edge, 0)) / 1e5 + float(old.rstrip("f")) / (65536 if "f" in old else 1)
        return min(max(share, 0), 1)

    width, height = image.size
    image = image.crop((width * cut("l"), height * cut("t"), width * (1 - cut("r")), height * (1 - cut("b"))))
    image = ImageOps.mirror(image) if "flipH" in settings else image
    image = ImageOps.flip(image) if "flipV" in settings else image
    if "rot" in settings:
        image.thumbnail((4000, 4000))  # a long strip would turn into a vast square
        image = image.rotate(-float(settings["rot"]) / 60000, Image.Resampling.BICUBIC, expand=True)
    return image


def _ink(image: Image.Image) -> np.ndarray:
    return 255 - np.asarray(image, np.float32)


def look_alike(a: Image.Image, b: Image.Image) -> bool:
    """The largest difference counts, not the mean, as one label may be all that tells two figures apart."""
    if abs(math.log(a.width / a.height * b.height / b.width)) > math.log(MAX_STRETCH):
        return False
    small, large = (a, b) if a.width <= b.width else (b, a)
    x, y = (
        _ink(one.resize(small.size, Image.Resampling.LANCZOS).filter(ImageFilter.GaussianBlur(BLUR)))
        for one in (small, large)
    )
    # A figure that was drawn again at a larger size may have kept its pen, so its lines are fainter here.
    darker = min(max(x.sum() / (y.sum() + 1), 1), large.width / small.width)
    return any(np.abs(x - y * weight).max() <= MAX_DIFFERENCE for weight in (1, darker))


def _sketch(image: Image.Image) -> np.ndarray:
    """Where the ink is, in parts of its mean."""
    ink = _ink(image.convert("F").resize((SKETCH_SIDE, SKETCH_SIDE), Image.Resampling.BILINEAR)).ravel()
    return ink / (ink.mean() + 1)


def first_alike(names: Iterable[str], find: Callable[[str], Picture | None]) -> dict[str, str]:
    """For each picture that looks like an earlier one, the name of that one. Likeness is not passed along a chain."""

    allowance, sketches = MAX_PIXELS_IN_ALL, {}

    @lru_cache(64)
    def image(name: str) -> Image.Image | None:
        nonlocal allowance
        found = find(name) if allowance > 0 else None
        drawn = found.image(COMPARED_SIDE) if found else None
        allowance -= drawn.info["pixels"] if drawn else 0
        return drawn

    for name in names:
        if drawn := image(name):
            sketches[name] = _sketch(drawn)
    if len(sketches) < 2:
        return {}
    order, points = list(sketches), np.array(list(sketches.values()))
    _, nearest = KDTree(points).query(
        points, NEAREST + 1, p=np.inf, distance_upper_bound=MAX_SKETCH_DIFFERENCE
    )
    allowance, firsts = MAX_PIXELS_IN_ALL, dict[str, str]()
    for place, name in enumerate(order):
        earlier = (order[other] for other in nearest[place] if other < place)
        for first in dict.fromkeys(firsts.get(other, other) for other in earlier):
            if (a := image(first)) and (b := image(name)) and look_alike(a, b):
                firsts[name] = first
                break
    return firsts
