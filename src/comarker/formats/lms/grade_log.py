"""What Comarker has written into gradebooks on this computer, kept as hashes.

Once uploaded, a machine's grade looks like any other, so the gradebook itself cannot say whose it is.
"""

import hashlib
from collections.abc import Iterable
from pathlib import Path

from comarker.runtime.storage import gradebooks_folder


def _path() -> Path:
    return gradebooks_folder() / "written.txt"


def _digest(entry: bytes) -> str:
    return hashlib.sha256(entry).hexdigest()[:24]


class GradeLog:
    def __init__(self) -> None:
        self._digests: set[bytes] = set()
        try:
            path = _path()
        except OSError:  # where the folder cannot be made, nothing was ever written
            return
        if path.exists():
            self._digests = set(path.read_bytes().split())

    def __contains__(self, entry: bytes) -> bool:
        return _digest(entry).encode() in self._digests

    def add(self, entries: Iterable[bytes]) -> None:
        new = {_digest(entry).encode() for entry in entries} - self._digests
        # Appended, not replaced, so that two runs at once cannot drop each other's lines.
        with _path().open("ab", buffering=0) as file:
            file.write(b"".join(b"\n" + digest for digest in sorted(new)))
        self._digests |= new
