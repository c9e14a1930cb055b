"""A teacher's marks with their whole history, and the flags that the teacher has settled."""

import json
from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field

from comarker.records.rubric import MARK
from comarker.web.store.core import Area, Tables, now

DISAGREES = "mark_disagrees"
"""The one flag that is about a mark, and so opens again when the mark changes."""


@dataclass(frozen=True)
class Entry:
    """All of one essay's marks after one change. With none, and not `absent`, they were taken back."""

    essay: str
    text_hash: str
    """Of the text that the teacher saw."""
    marks: Mapping[str, str] = field(default_factory=dict)
    """By trait, as `Scale.show` writes them."""
    absent: bool = False
    number: int = field(default=0, compare=False)
    time: str = field(default_factory=now, compare=False)


def _from_schema_1(tables: Tables) -> None:
    rows = tables.run(
        "SELECT number, item, essay, text_hash, time, mark FROM marks ORDER BY number"
    ).fetchall()
    tables.run_each(
        "INSERT INTO mark_entries VALUES (?, ?, ?, ?, ?, ?, 0, '')",
        ((*row, json.dumps({MARK: mark} if mark else {})) for *row, mark in rows),
    )
    # Schema 1 recorded that a doubted mark was confirmed by holding it twice.
    given = defaultdict(list)
    for _, item, essay, text_hash, _, mark in rows:
        given[item, essay].append((text_hash, mark))
    for (item, essay), (*earlier, (text_hash, mark)) in given.items():
        if earlier[-1:] == [(text_hash, mark)]:
            settle(tables, item, essay, text_hash, [DISAGREES])
    tables.run("DROP TABLE marks")


AREA = Area(
    {
        "mark_entries": """(number INTEGER PRIMARY KEY AUTOINCREMENT, item TEXT, essay TEXT, text_hash TEXT,
            time TEXT, marks TEXT, absent INTEGER, aside TEXT)""",
        "settled_flags": "(item TEXT, essay TEXT, text_hash TEXT, flag TEXT, UNIQUE (item, essay, flag))",
    },
    ["mark_entries_by_essay ON mark_entries (item, essay)"],
    _from_schema_1,
)


def history(tables: Tables, item: str) -> list[Entry]:
    """Oldest first, without what is set aside."""
    rows = tables.run(
        """SELECT essay, text_hash, marks, absent, number, time FROM mark_entries
        WHERE item = ? AND aside = '' ORDER BY number""",
        (item,),
    )
    return [
        Entry(id_, hash_, json.loads(marks), bool(absent), *rest) for id_, hash_, marks, absent, *rest in rows
    ]


def current(tables: Tables, item: str) -> dict[str, Entry]:
    """The last entry of each essay that has any, even one that took its marks back."""
    return {entry.essay: entry for entry in history(tables, item)}


def add(tables: Tables, item: str, entries: Iterable[Entry]) -> None:
    tables.run_each(
        "INSERT INTO mark_entries VALUES (NULL, ?, ?, ?, ?, ?, ?, '')",
        ((item, e.essay, e.text_hash, e.time, json.dumps(dict(e.marks)), e.absent) for e in entries),
    )


def set_aside(tables: Tables, item: str, essay: str, key: str) -> None:
    """Take an essay's marks out of the class. They keep their history, and `restore` finds them by `key`."""
    query = "UPDATE mark_entries SET aside = ? WHERE item = ? AND essay = ? AND aside = ''"
    tables.run(query, (key, item, essay))
    reopen(tables, item, essay)


def restore(tables: Tables, item: str, key: str, essay: str) -> None:
    """Give `essay` the marks that were set aside. They follow any that it has, and so are the ones that count."""
    tables.run(
        """INSERT INTO mark_entries SELECT NULL, item, ?, text_hash, time, marks, absent, ''
        FROM mark_entries WHERE item = ? AND aside = ? ORDER BY number""",
        (essay, item, key),
    )
    tables.run("DELETE FROM mark_entries WHERE item = ? AND aside = ?", (item, key))


def move(tables: Tables, item: str, old: str, new: str) -> None:
    """The marks go with an essay that turns out to be another student's."""
    set_aside(tables, item, old, "moving")
    restore(tables, item, "moving", new)


def rename_traits(tables: Tables, item: str, names: Mapping[str, str]) -> None:
    rows = tables.run("SELECT number, marks FROM mark_entries WHERE item = ?", (item,)).fetchall()
    for number, written in rows:
        renamed = {names.get(name, name): mark for name, mark in json.loads(written).items()}
        tables.run("UPDATE mark_entries SET marks = ? WHERE number = ?", (json.dumps(renamed), number))


def settled(tables: Tables, item: str) -> dict[tuple[str, str], set[str]]:
    """By essay and the hash of its text, so that a changed essay's flags are open again."""
    flags = defaultdict(set)
    query = "SELECT essay, text_hash, flag FROM settled_flags WHERE item = ?"
    for essay, text_hash, flag in tables.run(query, (item,)):
        flags[essay, text_hash].add(flag)
    return dict(flags)


def settle(tables: Tables, item: str, essay: str, text_hash: str, flags: Iterable[str]) -> None:
    tables.run_each(
        "REPLACE INTO settled_flags VALUES (?, ?, ?, ?)", ((item, essay, text_hash, f) for f in flags)
    )


def reopen(tables: Tables, item: str, essay: str, flag: str | None = None) -> None:
    """One flag, or all of the essay's."""
    query = "DELETE FROM settled_flags WHERE item = ? AND essay = ? AND flag = coalesce(?, flag)"
    tables.run(query, (item, essay, flag))
