"""What every area of the store builds on: items, and one transaction."""

import json
import sqlite3
from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass, field, replace
from datetime import UTC, datetime
from typing import Any

from comarker.records import Rubric, Scale, Trait


class Missing(Exception):
    """It never existed, or was deleted."""


def now() -> str:
    return datetime.now(UTC).isoformat(timespec="seconds")


@dataclass(frozen=True)
class Criterion:
    """A trait as the teacher wrote it."""

    name: str
    scale: str
    weight: float | None = None
    levels: dict[str, str] = field(default_factory=dict)
    """From a mark to what earns it."""

    @property
    def trait(self) -> Trait:
        scale = Scale.parse(self.scale)
        levels = {scale.read(mark): words for mark, words in self.levels.items()}
        return Trait(self.name, scale, self.weight, levels)


@dataclass(frozen=True)
class Item:
    """Something that the app keeps. A task has the kind `classes`, as its address does, and a class `groups`."""

    id: str
    kind: str
    name: str
    created: str = field(default_factory=now)
    upload: str = ""
    """The folder of a bank's files, or of the essays that have yet to join a class."""
    columns: dict[str, str] = field(default_factory=dict)
    paper: dict[str, Any] = field(default_factory=dict)
    """What the teacher has said of the waiting upload's loose pages. `routes/paper.py` writes it."""
    fast: bool = False
    scale: str = ""
    """Empty until a class is set up. With criteria, it only describes them."""
    criteria: list[Criterion] = field(default_factory=list)
    """Empty for a single mark."""
    prompt: str = ""
    references: list[str] = field(default_factory=list)
    points: list[str] = field(default_factory=list)
    """What a task's essays are required to say."""
    words: str = ""
    """A word limit, as `WordLimit.parse` reads it."""
    model: str = ""
    """The file, in the class's folder, of the saved model that scores it."""
    edition: int = 0
    """Rises when a class's essays change, when a bank is first compared, and when a colleague's standard is stored."""
    round: list[str] = field(default_factory=list)
    """The essays that the teacher was last asked to mark, in order."""
    revealed: bool = False
    """Whether the teacher chose to see the machine's scores before marking the round."""
    group: str = ""
    """A task's class. A task may have none until it is set up."""
    earlier: list[str] = field(default_factory=list)
    """The tasks and colleagues' standards that a task starts from, oldest first. Nothing later joins them unasked."""
    seat_numbers: bool = False
    """Whether the teacher says that a class's students keep their small numbers from task to task."""
    feedback_language: str = ""
    """What a class's students read. Empty for the language that the teacher uses the app in."""

    @property
    def measured_by(self) -> tuple[object, ...]:
        """All that decides what is found in a task's essays before any is marked."""
        asked = self.scale, self.criteria, self.prompt, self.references, self.points, self.words
        return self.edition, *asked, self.fast, self.model

    @property
    def rubric(self) -> Rubric:
        """Of a class that is set up."""
        if self.criteria:
            return Rubric(tuple(criterion.trait for criterion in self.criteria))
        return Rubric.of(Scale.parse(self.scale))


def _item(record: str) -> Item:
    fields = json.loads(record)
    return Item(**fields | {"criteria": [Criterion(**written) for written in fields.get("criteria", ())]})


class Tables:
    """One transaction's view of the database."""

    def __init__(self, database: sqlite3.Connection) -> None:
        self.run, self.run_each = database.execute, database.executemany

    def items(self, *kinds: str) -> list[Item]:
        """Newest first."""
        rows = self.run("SELECT record FROM items WHERE record NOT NULL ORDER BY rowid DESC")
        return [item for (record,) in rows if (item := _item(record)).kind in kinds]

    def item(self, id_: str, kind: str = "") -> Item:
        for (record,) in self.run("SELECT record FROM items WHERE id = ? AND record NOT NULL", (id_,)):
            if kind in ("", (item := _item(record)).kind):
                return item
        raise Missing

    def add(self, item: Item) -> None:
        self.run("INSERT INTO items VALUES (?, ?)", (item.id, json.dumps(asdict(item))))

    def update(self, id_: str, **changes: Any) -> Item:
        item = replace(self.item(id_), **changes)
        self.run("UPDATE items SET record = ? WHERE id = ?", (json.dumps(asdict(item)), id_))
        return item


@dataclass(frozen=True)
class Area:
    """One part of the app's share of the database."""

    tables: dict[str, str]
    """Each table's definition. Every table has a column `item`, by which its rows are erased."""
    indexes: Sequence[str] = ()
    from_schema_1: Callable[[Tables], None] = lambda tables: None
    """Runs once the missing tables are made, in the one transaction that migrates the whole database."""
