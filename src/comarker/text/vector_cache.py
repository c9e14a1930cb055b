"""Vectors kept on disk under a hash of what they were made from. No text is stored."""

import sqlite3
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing, contextmanager

import numpy as np

from comarker.errors import ComarkerError
from comarker.storage import cache_folder

STORED_TYPE = np.float16


@contextmanager
def _database() -> Iterator[sqlite3.Connection]:
    path = cache_folder() / "vectors.sqlite"
    try:
        with closing(sqlite3.connect(path, timeout=60)) as database, database:
            database.execute("CREATE TABLE IF NOT EXISTS vectors (key BLOB PRIMARY KEY, value BLOB NOT NULL)")
            yield database
    except sqlite3.Error as error:
        raise ComarkerError(
            f"The cache {path} cannot be used ({error}). Free some disk space, or delete it: "
            "it holds nothing that cannot be computed again."
        ) from error


def cached_vectors(keys: Sequence[bytes]) -> dict[bytes, np.ndarray]:
    found = {}
    with _database() as database:
        for key in keys:
            for (value,) in database.execute("SELECT value FROM vectors WHERE key = ?", (key,)).fetchall():
                found[key] = np.frombuffer(value, STORED_TYPE)
    return found


def cache_vectors(vectors: Mapping[bytes, np.ndarray]) -> None:
    with _database() as database:
        rows = ((key, vector.astype(STORED_TYPE).tobytes()) for key, vector in vectors.items())
        database.executemany("INSERT OR REPLACE INTO vectors VALUES (?, ?)", rows)
