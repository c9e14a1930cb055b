"""What the app remembers, in SQLite. Each change is on the disk before its function returns."""

import sqlite3
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from pathlib import Path

from comarker.errors import ComarkerError
from comarker.web.store import banks, classes, derived, essays, feedback, marks, moderation, points
from comarker.web.store.core import Area, Missing, Tables
from comarker.wording import Message

SCHEMA_VERSION = 2
_CACHE_KEYS = Area({"cache_keys": "(item TEXT, key BLOB, PRIMARY KEY (item, key)) WITHOUT ROWID"})
AREAS = (
    _CACHE_KEYS,
    essays.AREA,
    marks.AREA,
    points.AREA,
    feedback.AREA,
    banks.AREA,
    classes.AREA,
    derived.AREA,
    moderation.AREA,
)
_MAGIC, _VERSION_IN_HEADER = b"SQLite format 3\0", slice(60, 64)


class Store:
    def __init__(self, path: Path) -> None:
        self.path = path
        # From the file's header first, because even opening a database can write to it.
        if path.is_file():
            with path.open("rb") as file:
                header = file.read(100)
            self._refuse_newer(int.from_bytes(header[_VERSION_IN_HEADER]) * header.startswith(_MAGIC))
        with self.tables() as tables:
            (version,) = tables.run("PRAGMA user_version").fetchone()
            self._refuse_newer(version)
            # An item has no record while it is being deleted.
            tables.run("CREATE TABLE IF NOT EXISTS items (id TEXT PRIMARY KEY, record TEXT)")
            for area in AREAS:
                for name, definition in area.tables.items():
                    tables.run(f"CREATE TABLE IF NOT EXISTS {name} {definition}")
                if version == 1:
                    area.from_schema_1(tables)
                for index in area.indexes:
                    tables.run(f"CREATE INDEX IF NOT EXISTS {index}")
            if version < SCHEMA_VERSION:
                tables.run(f"PRAGMA user_version = {SCHEMA_VERSION}")

    def _refuse_newer(self, version: int) -> None:
        if version > SCHEMA_VERSION:
            raise ComarkerError(
                Message("{path} was made by a newer Comarker. Upgrade Comarker to open it.", path=self.path)
            )

    @contextmanager
    def _connected(self) -> Iterator[sqlite3.Connection]:
        # The default rollback journal goes at each commit. A write-ahead log would keep deleted text.
        try:
            with closing(sqlite3.connect(self.path, timeout=60, isolation_level=None)) as database:
                database.executescript("PRAGMA synchronous = EXTRA; PRAGMA secure_delete = ON")
                yield database
        except sqlite3.Error as error:
            raise ComarkerError(
                Message(
                    "{path} cannot be used ({cause}), so nothing was saved. "
                    "Free some disk space, or restore the file from a backup.",
                    path=self.path,
                    cause=str(error),
                )
            ) from error

    @contextmanager
    def _transaction(self) -> Iterator[sqlite3.Connection]:
        with self._connected() as database, database:
            database.execute("BEGIN IMMEDIATE")
            yield database

    @contextmanager
    def tables(self) -> Iterator[Tables]:
        """All or nothing, and with nobody else writing meanwhile."""
        with self._transaction() as database:
            yield Tables(database)

    def note_cache_keys(self, item: str, keys: Collection[bytes]) -> None:
        with self._transaction() as database:
            database.executemany("INSERT OR IGNORE INTO cache_keys VALUES (?, ?)", ((item, k) for k in keys))

    def condemn(self, item: str) -> list[str]:
        """The item and those that go with it, which nothing can open from now on."""
        with self.tables() as tables:
            doomed = [item]
            with suppress(Missing):
                doomed += classes.going_with(tables, tables.item(item))
            tables.run_each("UPDATE items SET record = NULL WHERE id = ?", zip(doomed))
        return doomed

    def condemned(self) -> list[str]:
        with self._connected() as database:
            return [id_ for (id_,) in database.execute("SELECT id FROM items WHERE record IS NULL")]

    def erase(self, item: str, forget: Callable[[Sequence[bytes]], None]) -> None:
        """The item's row goes last, so that an erasure that is cut short is finished at the next start."""
        with self._connected() as database:
            if keys := [k for (k,) in database.execute("SELECT key FROM cache_keys WHERE item = ?", (item,))]:
                forget(keys)
            for table in (name for area in AREAS for name in area.tables):
                database.execute(f"DELETE FROM {table} WHERE item = ?", (item,))
            database.execute("VACUUM")
            database.execute("DELETE FROM items WHERE id = ?", (item,))
