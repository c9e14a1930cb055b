"""What the app remembers, in SQLite. Each change is on the disk before its function returns."""

import json
import sqlite3
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import asdict, dataclass, field, replace
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from comarker.errors import ComarkerError
from comarker.jobs.assignment.sitting import Given
from comarker.jobs.bank.review import Choice
from comarker.records import Essay, Finding
from comarker.wording import Message

SCHEMA_VERSION = 1
_SCHEMA = f"""
BEGIN IMMEDIATE;
CREATE TABLE IF NOT EXISTS items (id TEXT PRIMARY KEY, record TEXT);  -- no record while it is being deleted
CREATE TABLE IF NOT EXISTS essays (item TEXT, id TEXT, record TEXT NOT NULL, PRIMARY KEY (item, id));
CREATE TABLE IF NOT EXISTS marks (
    number INTEGER PRIMARY KEY AUTOINCREMENT, item TEXT, essay TEXT, mark TEXT, text_hash TEXT, time TEXT);
CREATE INDEX IF NOT EXISTS marks_by_essay ON marks (item, essay);
CREATE TABLE IF NOT EXISTS choices (item TEXT, first TEXT, second TEXT, kept TEXT, UNIQUE (item, first, second));
CREATE TABLE IF NOT EXISTS cache_keys (item TEXT, key BLOB, PRIMARY KEY (item, key)) WITHOUT ROWID;
PRAGMA user_version = {SCHEMA_VERSION};
COMMIT;
"""
_MAGIC, _VERSION_IN_HEADER = b"SQLite format 3\0", slice(60, 64)


class Missing(Exception):
    """It never existed, or was deleted."""


def now() -> str:
    return datetime.now(UTC).isoformat(timespec="seconds")


@dataclass(frozen=True)
class Item:
    """A class, a bank or a saved model."""

    id: str
    kind: str
    name: str
    created: str = field(default_factory=now)
    upload: str = ""
    """The folder of a bank's files, or of the essays that have yet to join a class."""
    columns: dict[str, str] = field(default_factory=dict)
    fast: bool = False
    scale: str = ""
    """Empty until a class is set up."""
    prompt: str = ""
    references: list[str] = field(default_factory=list)
    edition: int = 0
    """Rises when a class's essays change, and when a bank is first compared."""
    round: list[str] = field(default_factory=list)
    """The essays that the teacher was last asked to mark, in order."""
    revealed: bool = False
    """Whether the teacher chose to see the machine's scores before marking the round."""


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


class Tables:
    """One transaction's view of the database."""

    def __init__(self, database: sqlite3.Connection) -> None:
        self._run, self._run_each = database.execute, database.executemany

    def items(self, kind: str) -> list[Item]:
        rows = self._run("SELECT record FROM items WHERE record NOT NULL ORDER BY rowid DESC")
        return [item for (record,) in rows if (item := Item(**json.loads(record))).kind == kind]

    def item(self, id_: str) -> Item:
        for (record,) in self._run("SELECT record FROM items WHERE id = ? AND record NOT NULL", (id_,)):
            return Item(**json.loads(record))
        raise Missing

    def add(self, item: Item) -> None:
        self._run("INSERT INTO items VALUES (?, ?)", (item.id, json.dumps(asdict(item))))

    def update(self, id_: str, **changes: Any) -> Item:
        item = replace(self.item(id_), **changes)
        self._run("UPDATE items SET record = ? WHERE id = ?", (json.dumps(asdict(item)), id_))
        return item

    def essays(self, item: str) -> list[Essay]:
        return [
            _essay(record) for (record,) in self._run("SELECT record FROM essays WHERE item = ?", (item,))
        ]

    def essay_ids(self, item: str) -> set[str]:
        return {id_ for (id_,) in self._run("SELECT id FROM essays WHERE item = ?", (item,))}

    def put_essays(self, item: str, essays: Iterable[Essay]) -> None:
        rows = ((item, essay.id, _essay_json(essay)) for essay in essays)
        self._run_each("REPLACE INTO essays VALUES (?, ?, ?)", rows)

    def changes(self, item: str) -> list[Change]:
        """Every mark ever given or taken back, oldest first."""
        query = "SELECT number, time, essay, mark, text_hash FROM marks WHERE item = ? ORDER BY number"
        return [Change(number, Given(*given), time) for number, time, *given in self._run(query, (item,))]

    def marks(self, item: str) -> dict[str, str]:
        latest = {change.given.essay: change.given.mark for change in self.changes(item)}
        return {essay: mark for essay, mark in latest.items() if mark}

    def add_marks(self, item: str, marks: Iterable[Given]) -> None:
        self._run_each("INSERT INTO marks VALUES (NULL, ?, ?, ?, ?, ?)", ((item, *m, now()) for m in marks))

    def choices(self, item: str) -> list[Choice]:
        """Oldest first."""
        rows = self._run("SELECT first, second, kept FROM choices WHERE item = ? ORDER BY rowid", (item,))
        return [Choice(*row) for row in rows]

    def choose(self, item: str, choices: Iterable[Choice]) -> None:
        self._run_each("REPLACE INTO choices VALUES (?, ?, ?, ?)", ((item, *choice) for choice in choices))

    def undo(self, item: str, choice: Choice) -> None:
        self._run("DELETE FROM choices WHERE item = ? AND first = ? AND second = ?", (item, *choice[:2]))


class Store:
    def __init__(self, path: Path) -> None:
        self.path = path
        # From the file's header first, because even opening a database can write to it.
        if path.is_file():
            with path.open("rb") as file:
                header = file.read(100)
            self._refuse_newer(int.from_bytes(header[_VERSION_IN_HEADER]) * header.startswith(_MAGIC))
        with self._connected() as database:
            (version,) = database.execute("PRAGMA user_version").fetchone()
            self._refuse_newer(version)
            if not version:
                database.executescript(_SCHEMA)

    def _refuse_newer(self, version: int) -> None:
        if version > SCHEMA_VERSION:
            raise ComarkerError(f"{self.path} was made by a newer Comarker. Upgrade Comarker to open it.")

    @contextmanager
    def _connected(self) -> Iterator[sqlite3.Connection]:
        # The default rollback journal goes at each commit. A write-ahead log would keep deleted text.
        try:
            with closing(sqlite3.connect(self.path, timeout=60, isolation_level=None)) as database:
                database.executescript("PRAGMA synchronous = EXTRA; PRAGMA secure_delete = ON")
                yield database
        except sqlite3.Error as error:
            raise ComarkerError(
                f"{self.path} cannot be used ({error}), so nothing was saved. "
                "Free some disk space, or restore the file from a backup."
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
            for table in ("essays", "marks", "choices", "cache_keys"):
                database.execute(f"DELETE FROM {table} WHERE item = ?", (item,))
            database.execute("VACUUM")
            database.execute("DELETE FROM items WHERE id = ?", (item,))
