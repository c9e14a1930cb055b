"""Vectors kept on disk under a hash of what they were made from. No text is stored."""

import sqlite3
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager, suppress

import numpy as np

from comarker.errors import ComarkerError
from comarker.runtime.cache.ledger import current_ledger
from comarker.runtime.cache.space import disk_has_room, part_limit, vectors_file

STORED_TYPE = np.float16


@contextmanager
def _database() -> Iterator[sqlite3.Connection]:
    path = vectors_file()
    try:
        with closing(sqlite3.connect(path, timeout=60)) as database, database:
            if not database.execute("SELECT 1 FROM sqlite_master").fetchone():
                database.execute("PRAGMA auto_vacuum = FULL")  # so that the file shrinks when rows go
                database.execute(
                    "CREATE TABLE IF NOT EXISTS vectors (key BLOB PRIMARY KEY, value BLOB NOT NULL)"
                )
            yield database
    except sqlite3.Error as error:
        raise ComarkerError(
            f"The cache {path} cannot be used ({error}). Free some disk space, or run `comarker cache clear`: "
            "it holds nothing that cannot be computed again."
        ) from error


def cached_vectors(keys: Sequence[bytes]) -> dict[bytes, np.ndarray]:
    found = {}
    if ledger := current_ledger():
        ledger(keys)
    if not vectors_file().exists():
        return {}
    with _database() as database:
        database.execute("BEGIN")  # one lock for all of the reads
        for key in keys:
            for (value,) in database.execute("SELECT value FROM vectors WHERE key = ?", (key,)).fetchall():
                found[key] = np.frombuffer(value, STORED_TYPE)
    return found


def cache_vectors(vectors: Mapping[bytes, np.ndarray]) -> None:
    rows = [(key, vector.astype(STORED_TYPE).tobytes()) for key, vector in vectors.items()]
    ledger, size, limit = current_ledger(), sum(len(value) for _, value in rows), part_limit()
    if not (ledger and size < limit and disk_has_room(size)):
        return
    ledger(vectors.keys())
    # The transaction is rolled back if the disk fills after all, and the run goes on without it.
    with suppress(ComarkerError), _database() as database:
        database.executemany("INSERT OR REPLACE INTO vectors VALUES (?, ?)", rows)
        while _bytes_used(database) > limit and _drop_oldest(database, len(rows)):
            pass


def _bytes_used(database: sqlite3.Connection) -> int:
    pages, free, size = (
        database.execute(f"PRAGMA {name}").fetchone()[0]
        for name in ("page_count", "freelist_count", "page_size")
    )
    return (pages - free) * size


def _drop_oldest(database: sqlite3.Connection, count: int) -> int:
    oldest = "SELECT rowid FROM vectors ORDER BY rowid LIMIT ?"
    return database.execute(f"DELETE FROM vectors WHERE rowid IN ({oldest})", (count,)).rowcount


def forget_vectors(keys: Collection[bytes]) -> None:
    """The file is then rebuilt, because free pages and the unused parts of others may hold old copies."""
    with _database() as database:
        database.execute("PRAGMA secure_delete = ON")
        database.executemany("DELETE FROM vectors WHERE key = ?", ((key,) for key in keys))
        database.commit()
        database.execute("VACUUM")


def clear_vectors() -> None:
    """Through SQLite, so that another run may have the file open. A damaged file is deleted."""
    try:
        with _database() as database:
            database.execute("DELETE FROM vectors")
            database.commit()
            database.execute("VACUUM")
    except ComarkerError:
        for path in vectors_file().parent.glob(f"{vectors_file().name}*"):
            path.unlink(missing_ok=True)
