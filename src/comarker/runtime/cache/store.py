"""The cache: one SQLite table of records. Any number of runs may use it at once, and any can do without it."""

import math
import os
import shutil
import sqlite3
import time
import zlib
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path

from comarker.errors import ComarkerError
from comarker.runtime.cache.sealing import Label
from comarker.runtime.storage import cache_folder
from comarker.wording import Message

DEFAULT_GIGABYTES = 4
LEFT_FREE_BYTES = 200_000_000
"""The cache never takes the last of a disk, which the output may need."""
MAX_RECORD_BYTES = 2**31 - 100  # the most that one call of the cipher takes
ROW_BYTES = 2**26
"""SQLite holds at most 1 GB in a row. A longer record goes on in rows whose keys have one more byte."""
SAVE_SECONDS = 1
"""Each write waits for the disk, so results that come quickly are written together."""
_ROWS_OF_RECORD = "FROM vectors WHERE key BETWEEN ? AND ?"


def cache_file() -> Path:
    # The app's database names records in this file, to be forgotten with their class. So its name stays.
    return cache_folder() / "vectors.sqlite"


def limit() -> int:
    """In bytes."""
    typed = os.environ.get("COMARKER_CACHE_GB") or str(DEFAULT_GIGABYTES)
    with suppress(ValueError):
        if 0 <= float(typed) < math.inf:
            return round(float(typed) * 1e9)
    raise ComarkerError(
        Message(
            "COMARKER_CACHE_GB is {typed!r}. Set it to a number of gigabytes, such as 10 or 0.5.", typed=typed
        )
    )


def _delete_file() -> None:
    for path in cache_folder().glob(f"{cache_file().name}*"):
        path.unlink(missing_ok=True)


@contextmanager
def _database() -> Iterator[sqlite3.Connection]:
    try:
        with closing(sqlite3.connect(cache_file(), timeout=60)) as database, database:
            columns = {name for (name,) in database.execute("SELECT name FROM pragma_table_info('vectors')")}
            if not columns:
                database.execute("PRAGMA auto_vacuum = FULL")  # so that the file shrinks when rows go
                database.execute(
                    "CREATE TABLE IF NOT EXISTS vectors (key BLOB PRIMARY KEY, value BLOB NOT NULL, crc INTEGER)"
                )
            elif "crc" not in columns:  # as version 0.1 made it
                database.execute("ALTER TABLE vectors ADD COLUMN crc INTEGER")
            yield database
    except sqlite3.DatabaseError as error:
        if error.sqlite_errorname in ("SQLITE_CORRUPT", "SQLITE_NOTADB"):
            _delete_file()
        raise


def _bytes_used(database: sqlite3.Connection) -> int:
    used = "(page_count - freelist_count) * page_size"
    return database.execute(
        f"SELECT {used} FROM pragma_page_count, pragma_freelist_count, pragma_page_size"
    ).fetchone()[0]


@dataclass(frozen=True)
class Cache:
    """One run's use of the file.

    The oldest records make room, but never one that was written since the run began. A run that is larger than
    the cache thus keeps its first results, which a second try needs first. A row's id is the time of its writing.
    """

    ledger: Callable[[Collection[bytes]], None] | None = None
    """Hears of each key before it is read or written, so that its owner can have it forgotten."""
    writes: bool = True
    began: int = field(default_factory=time.time_ns)

    def get(self, label: Label) -> bytes | None:
        return self.get_all([label]).get(label.key)

    def put(self, label: Label, data: bytes) -> None:
        self.put_all([(label, data)])

    def get_all(self, labels: Sequence[Label]) -> dict[bytes, bytes]:
        """The records that are there and whole, by key."""
        if self.ledger:
            self.ledger([label.key for label in labels])
        found = {}
        with suppress(sqlite3.Error, OSError):
            if not cache_file().exists():
                return {}
            with _database() as database:
                database.execute("BEGIN")  # one lock for all of the reads
                for label in labels:
                    if (record := _whole_record(database, label.key)) and (data := label.open(record)):
                        found[label.key] = data
        return found

    def put_all(self, records: Sequence[tuple[Label, bytes]]) -> None:
        """Keeps those that there is room for, from the first on."""
        most = limit()
        records = [(label, data) for label, data in records if len(data) < min(most, MAX_RECORD_BYTES)]
        if not (self.writes and records):
            return
        if self.ledger:
            self.ledger([label.key for label, _ in records])
        with suppress(sqlite3.Error, OSError):
            if (
                shutil.disk_usage(cache_folder()).free
                < sum(len(data) for _, data in records) + LEFT_FREE_BYTES
            ):
                return
            with _database() as database:
                database.execute("BEGIN IMMEDIATE")
                self._write(database, records, most)

    def _write(self, database: sqlite3.Connection, records: Sequence[tuple[Label, bytes]], most: int) -> None:
        (last,) = database.execute("SELECT max(rowid) FROM vectors").fetchone()
        row, room = max(last or 0, time.time_ns()), 0
        for label, data in records:
            # The file is measured again before the estimate matters: a row may take twice its length, or more.
            if room < 2 * len(data) and (room := self._room_for(len(data), most, database)) < len(data):
                return
            record, room = memoryview(label.close(data)), room - 2 * len(data) - 200
            for part, start in enumerate(range(0, len(record), ROW_BYTES)):
                key, row = label.key + bytes([part] if part else []), row + 1
                insert = "INSERT OR REPLACE INTO vectors (rowid, key, value, crc) VALUES (?, ?, ?, ?)"
                value = record[start : start + ROW_BYTES]
                database.execute(insert, (row, key, value, zlib.crc32(value)))

    def _room_for(self, size: int, most: int, database: sqlite3.Connection) -> int:
        oldest = "DELETE FROM vectors WHERE rowid = (SELECT min(rowid) FROM vectors) AND rowid < ?"
        while (room := most - _bytes_used(database)) < size and database.execute(
            oldest, (self.began,)
        ).rowcount:
            pass
        return room

    @contextmanager
    def saving(self) -> Iterator[Callable[[Label, bytes], None]]:
        """A function that takes results as they come. What it was given is kept even if the block is interrupted."""
        unsaved: list[tuple[Label, bytes]] = []
        saved = time.monotonic()

        def save(label: Label, data: bytes) -> None:
            nonlocal saved
            unsaved.append((label, data))
            if time.monotonic() - saved >= SAVE_SECONDS:
                self.put_all(unsaved)
                unsaved.clear()
                saved = time.monotonic()

        try:
            yield save
        finally:
            self.put_all(unsaved)

    def forget(self, keys: Collection[bytes]) -> None:
        self._erase(f"DELETE {_ROWS_OF_RECORD}", list(map(_span, keys)))

    def clear(self) -> None:
        self._erase("DELETE FROM vectors", [()])
        for folder in filter(Path.is_dir, cache_folder().iterdir()):  # version 0.1 kept chunks in one
            shutil.rmtree(folder)

    def _erase(self, statement: str, values: Sequence[tuple[bytes, ...]]) -> None:
        """The file is rebuilt, as its unused parts may hold old copies. If that cannot be done, it is deleted."""
        try:
            with _database() as database:
                database.execute("PRAGMA secure_delete = ON")
                database.executemany(statement, values)
                database.commit()
                database.execute("VACUUM")
        except sqlite3.Error:
            _delete_file()


def _whole_record(database: sqlite3.Connection, key: bytes) -> bytes:
    """Empty if it is damaged. SQLite notices damage to its own structure, but not to a value."""
    rows = database.execute(f"SELECT value, crc {_ROWS_OF_RECORD} ORDER BY key", _span(key)).fetchall()
    whole = all(isinstance(value, bytes) and crc in (None, zlib.crc32(value)) for value, crc in rows)
    return b"".join(value for value, _ in rows) if whole else b""


def _span(key: bytes) -> tuple[bytes, bytes]:
    return key, key + b"\xff"
