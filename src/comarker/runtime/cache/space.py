"""Where the cache's two parts are, and how much room they may take."""

import math
import os
import shutil
from contextlib import suppress
from pathlib import Path

from comarker.errors import ComarkerError
from comarker.runtime.storage import cache_folder

LIMIT_VARIABLE, DEFAULT_GIGABYTES = "COMARKER_CACHE_GB", 4
LEFT_FREE_BYTES = 200_000_000
"""The cache never takes the last of a disk, which the output may need."""


def vectors_file() -> Path:
    return cache_folder() / "vectors.sqlite"


def chunks_folder() -> Path:
    folder = cache_folder() / "chunks"
    folder.mkdir(exist_ok=True)
    return folder


def limit() -> int:
    """In bytes, for the whole cache."""
    typed = os.environ.get(LIMIT_VARIABLE) or str(DEFAULT_GIGABYTES)
    with suppress(ValueError):
        if 0 <= float(typed) < math.inf:
            return round(float(typed) * 1e9)
    raise ComarkerError(f"{LIMIT_VARIABLE} is {typed!r}. Set it to a number of gigabytes, such as 10 or 0.5.")


def part_limit() -> int:
    """Each part has its own half, so that neither can push the other out."""
    return limit() // 2


def disk_has_room(size: int) -> bool:
    return shutil.disk_usage(cache_folder()).free > size + LEFT_FREE_BYTES
