"""What the app remembers, in SQLite. Each change is on the disk before its function returns."""

import json
import sqlite3
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path
from typing import Any

from comarker.errors import ComarkerError
from comarker.jobs.assignment.sitting import Given
from comarker.records import Essay, Finding
from comarker.web.store import core, marks
from comarker.web.store.core import Area, Item, Missing  # noqa: F401
from comarker.wording import Message

SCHEMA_VERSION = 2
AREAS = [Area({"cache_keys": "(item TEXT, key BLOB, PRIMARY KEY (item, key)) WITHOUT ROWID"}), marks.AREA]
for _name, _old in {
    "essays": {"essays": "(item TEXT, id TEXT, record TEXT NOT NULL, PRIMARY KEY (item, id))"},
    "banks": {"choices": "(item TEXT, first TEXT, second TEXT, kept TEXT, UNIQUE (item, first, second))"},
}.items():
    _there = Path(__file__).with_name(f"{_name}.py").exists()
    AREAS.append(import_module(f"comarker.web.store.{_name}").AREA if _there else Area(_old))
_MAGIC, _VERSION_IN_HEADER = b"SQLite format 3\0", slice(60, 64)


@dataclass(frozen=True)
class Change:
    number: int
    given: Given
    time: str


def _spelt(value: Any) -> Any:
    """JSON would flatten a Message to its English."""
    if isinstance(value, Message):
        return {"template": value.template, "values": {k: _spelt(v) for k, v in value.values.items()}}
    return value


def _essay_json(essay: Essay) -> str:
    remarks = [(each.flag, _spelt(each.reason), each.withholds) for each in essay.remarks]
    return json.dumps({**vars(essay), "unreadable": _spelt(essay.unreadable), "remarks": remarks})


def _essay(record: str) -> Essay:
    fields = json.loads(
        record, object_hook=lambda d: Message(d["template"], **d["values"]) if "template" in d else d
    )
    return Essay(**fields | {"remarks": tuple(Finding(*remark) for remark in fields["remarks"])})


class Tables(core.Tables):
    def essays(self, item: str) -> list[Essay]:
        return [_essay(record) for (record,) in self.run("SELECT record FROM essays WHERE item = ?", (item,))]

    def essay_ids(self, item: str) -> set[str]:
        return {id_ for (id_,) in self.run("SELECT id FROM essays WHERE item = ?", (item,))}

    def put_essays(self, item: str, essays: Iterable[Essay]) -> None:
        rows = ((item, essay.id, _essay_json(essay)) for essay in essays)
        self.run_each("REPLACE INTO essays VALUES (?, ?, ?)", rows)

    def changes(self, item: str) -> list[Change]:
        """Every mark ever given or taken back, oldest first."""
        entries = marks.history(self, item)
        return [
            Change(e.number, Given(e.essay, e.marks.get("mark", ""), e.text_hash), e.time) for e in entries
        ]

    def marks(self, item: str) -> dict[str, str]:
        latest = {change.given.essay: change.given.mark for change in self.changes(item)}
        return {essay: mark for essay, mark in latest.items() if mark}

    def add_marks(self, item: str, given: Iterable[Given]) -> None:
        marks.add(
            self, item, (marks.Entry(g.essay, g.text_hash, {"mark": g.mark} if g.mark else {}) for g in given)
        )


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

    def condemn(self, item: str) -> None:
        with self._transaction() as database:
            database.execute("UPDATE items SET record = NULL WHERE id = ?", (item,))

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
