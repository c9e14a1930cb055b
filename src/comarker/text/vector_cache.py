"""Vectors kept on disk under a hash of what they were made from. No text is stored."""

import sqlite3
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from contextvars import ContextVar

import numpy as np

from comarker.errors import ComarkerError
from comarker.storage import cache_folder

STORED_TYPE = np.float16

Ledger = Callable[[Collection[bytes]], None]
_ledger: ContextVar[Ledger | None] = ContextVar("ledger", default=lambda keys: None)


@contextmanager
def accounted_to(ledger: Ledger | None) -> Iterator[None]:
    """`ledger` hears of each key before it is read or written, so that its owner can have it forgotten.

    With no ledger, nothing is written.
    """
    token = _ledger.set(ledger)
    try:
        yield
    finally:
        _ledger.reset(token)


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
    if ledger := _ledger.get():
        ledger(keys)
    with _database() as database:
        for key in keys:
            for (value,) in database.execute("SELECT value FROM vectors WHERE key = ?", (key,)).fetchall():
                found[key] = np.frombuffer(value, STORED_TYPE)
    return found


def cache_vectors(vectors: Mapping[bytes, np.ndarray]) -> None:
    if not (ledger := _ledger.get()):
        return
    ledger(vectors.keys())
    with _database() as database:
        rows = ((key, vector.astype(STORED_TYPE).tobytes()) for key, vector in vectors.items())
        database.executemany("INSERT OR REPLACE INTO vectors VALUES (?, ?)", rows)


def forget_vectors(keys: Collection[bytes]) -> None:
    """The file is then rebuilt, because free pages and the unused parts of others may hold old copies."""
    with _database() as database:
        database.execute("PRAGMA secure_delete = ON")
        database.executemany("DELETE FROM vectors WHERE key = ?", ((key,) for key in keys))
        database.commit()
        database.execute("VACUUM")
