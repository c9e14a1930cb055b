"""Synthetic pages. Most tests skip the networks: a page is one flat colour, which stands for what they would see."""

import io
from itertools import product

import numpy as np
import pytest
from PIL import Image, ImageDraw, ImageFont

from comarker.formats.scans.sheets import SeenLine, Sheet

LEVELS = range(10, 256, 20)
_COLOURS, _SHEETS = product(LEVELS, repeat=3), {}


def frames(text):
    """`{ao}` is a letter that looks more like an a than an o, and `{o}` one that can hardly be seen."""
    found, letters = [], iter(text)
    for letter in letters:
        choices = "".join(iter(letters.__next__, "}")) if letter == "{" else ""
        if len(choices) == 1:
            found.append({"": 0.93, choices: 0.07})
        else:
            found.append(dict(zip(choices, (0.6, 0.4), strict=True)) if choices else {letter: 1.0})
        found.append({"": 1.0})
    return found


def scrawled(text):
    return " ".join(
        f"{{{word[0]}}}{word[1:]}" if word.isalpha() and len(word) > 2 else word for word in text.split(" ")
    )


def sheet(lines, missed=0):
    """A line's spaces at the start indent it, and an empty line is left blank."""
    seen = []
    for number, line in enumerate(lines):
        if text := line.lstrip():
            left = 0.05 + 0.015 * (len(line) - len(text))
            width = 0.015 * len(frames(text)) / 2 * (1 if text.isascii() else 2)
            seen.append(SeenLine(left, left + width, 0.05 * (number + 1), 0.04, frames(text)))
    return Sheet(seen, 0, missed)


def page(*lines, missed=0):
    _SHEETS[colour := next(_COLOURS)] = sheet(lines, missed)
    return Image.new("RGB", (120, 160), colour)


@pytest.fixture
def without_networks(monkeypatch):
    seeing = pytest.importorskip("comarker.formats.scans.seeing")

    def see(picture):
        middle = picture.getpixel((picture.width // 2, picture.height // 2))
        return _SHEETS[tuple(min(LEVELS, key=lambda level: abs(level - value)) for value in middle)]

    monkeypatch.setattr(seeing, "see", see)


def as_file(name, first, *others):
    first.save(
        data := io.BytesIO(),
        Image.registered_extensions()[name[name.rindex(".") :]],
        append_images=others,
        save_all=bool(others),
    )
    return name, data.getvalue()


def drawn(lines, ruled=False):
    """Print, which the real networks read. Squared paper has a green grid."""
    picture = Image.new("RGB", (640, 70 + 52 * len(lines)), (246, 243, 232))
    pen = ImageDraw.Draw(picture)
    for place in range(22, 900, 52) if ruled else ():
        pen.line([(0, place), (640, place)], (110, 190, 140), 2)
        pen.line([(place, 0), (place, 900)], (110, 190, 140), 2)
    for number, line in enumerate(lines):
        pen.text((36, 32 + 52 * number), line, (25, 35, 120), ImageFont.load_default(27))
    return picture


def in_shadow(picture):
    light = 0.7 + 0.28 * np.tanh(np.linspace(-8, 8, picture.width))
    return Image.fromarray((np.asarray(picture) * light[None, :, None]).astype(np.uint8))
