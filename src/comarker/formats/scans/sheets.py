"""A page as the networks saw it, before any word is decided."""

import json
import zlib
from dataclasses import dataclass

Frames = list[dict[str, float]]
"""For each narrow slice of a line, the likely characters, best first. The empty string is "no new character"."""


@dataclass(frozen=True)
class SeenLine:
    """Distances are in widths of the straightened page."""

    left: float
    right: float
    middle: float
    height: float
    frames: Frames


@dataclass(frozen=True)
class Sheet:
    lines: list[SeenLine]
    """In reading order."""
    turns: int = 0
    """Quarter turns, anticlockwise, that stand the picture upright."""
    missed: float = 0
    """Ink that looks like writing and is in no line, as a share of all such ink."""
    opened: bool = True

    def to_bytes(self) -> bytes:
        return zlib.compress(json.dumps(self, default=vars).encode())

    @classmethod
    def from_bytes(cls, data: bytes) -> "Sheet":
        saved = json.loads(zlib.decompress(data))
        return cls(**saved | {"lines": [SeenLine(**line) for line in saved["lines"]]})


def best_path(frames: Frames) -> list[tuple[str, float]]:
    """The likeliest character of each slice, without repeats and blanks, and how likely it is."""
    found: list[tuple[str, float]] = []
    last = ""
    for frame in frames:
        character, probability = next(iter(frame.items()), ("", 1.0))
        if character and character == last:
            found[-1] = character, max(probability, found[-1][1])
        elif character:
            found.append((character, probability))
        last = character
    return found
