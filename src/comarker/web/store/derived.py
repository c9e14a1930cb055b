"""What is slow to work out from a task, kept with a stamp of all that it was worked out from."""

import hashlib

from comarker.web.store import marks, points
from comarker.web.store.core import Area, Item, Tables

AREA = Area({"derived": "(item TEXT, name TEXT, stamp TEXT, value BLOB, PRIMARY KEY (item, name))"})


def stamp(tables: Tables, task: Item, *more: object) -> str:
    """It changes with the task's essays, with how they are measured, with what the teacher says of them, and with `more`."""
    query = "SELECT count(*), max(number) FROM mark_entries WHERE item = ? AND aside = ''"
    settled = sorted((key, sorted(flags)) for key, flags in marks.settled(tables, task.id).items())
    said = tables.run(query, (task.id,)).fetchone(), settled, points.stored(tables, task.id)
    basis = (task.measured_by, said, more)
    return hashlib.sha256(repr(basis).encode()).hexdigest()


def get(tables: Tables, item: str, name: str, stamp: str) -> bytes | None:
    query = "SELECT value FROM derived WHERE item = ? AND name = ? AND stamp = ?"
    return next((value for (value,) in tables.run(query, (item, name, stamp))), None)


def put(tables: Tables, item: str, name: str, stamp: str, value: bytes) -> None:
    tables.run("REPLACE INTO derived VALUES (?, ?, ?, ?)", (item, name, stamp, value))
