"""Finished chunks of work, one sealed file each. Any number of runs may use the folder at once."""

import os
import secrets
import time
from contextlib import suppress
from pathlib import Path

from comarker.runtime.cache.ledger import may_keep_anything
from comarker.runtime.cache.sealing import ADDED_BYTES, Seal
from comarker.runtime.cache.space import chunks_folder, disk_has_room, part_limit

MAX_RECORD_BYTES = 2**31 - 1  # the most that one call of the cipher takes
RECOUNT_SHARE = 0.05
"""Other runs write too, so the folder is measured again whenever this share of the limit has been written."""
CLOCK_SLACK_SECONDS = 0.05
"""A file's time comes from a coarser clock than ours."""


def chunk_files() -> dict[Path, os.stat_result]:
    found = {}
    for path in chunks_folder().iterdir():
        with suppress(FileNotFoundError):
            found[path] = path.stat()
    return found


def clear_chunks() -> None:
    for path in chunk_files():
        path.unlink(missing_ok=True)


class ChunkCache:
    """One run's use of the folder.

    The least recently used files make room, but never one that this run has used. A run that is larger
    than the cache thus keeps its first chunks, which a second try needs first.
    """

    def __init__(self) -> None:
        self._limit = part_limit()
        self._started = time.time() - CLOCK_SLACK_SECONDS
        self._allowance = 0

    def get(self, seal: Seal) -> bytes | None:
        try:
            path = chunks_folder() / seal.name.hex()
            os.utime(path)
            return seal.open(path.read_bytes())
        except OSError:
            return None

    def put(self, seal: Seal, data: bytes) -> None:
        """Does nothing if there is no room: a run can do without its cache."""
        size = len(data) + ADDED_BYTES
        with suppress(OSError):
            fits = size <= min(self._limit, MAX_RECORD_BYTES)
            if may_keep_anything() and fits and disk_has_room(size) and self._make_room(size):
                # If the run is killed here, the scratch file is evicted in its turn like any other.
                scratch = chunks_folder() / f"{secrets.token_hex(8)}.part"
                try:
                    with scratch.open("wb") as file:
                        file.writelines(seal.close(data))
                    scratch.replace(scratch.with_name(seal.name.hex()))
                finally:
                    scratch.unlink(missing_ok=True)

    def _make_room(self, size: int) -> bool:
        if size > self._allowance:
            wanted, files = size + int(RECOUNT_SHARE * self._limit), chunk_files()
            room = self._limit - sum(status.st_size for status in files.values())
            for path, status in sorted(files.items(), key=lambda item: item[1].st_mtime):
                if room >= wanted or status.st_mtime >= self._started:
                    break
                path.unlink(missing_ok=True)
                room += status.st_size
            self._allowance = min(room, wanted)
        if size > self._allowance:
            return False
        self._allowance -= size
        return True
