"""An editor's choices in a bank."""

import json
from collections import defaultdict
from collections.abc import Iterable
from contextlib import suppress
from graphlib import CycleError, TopologicalSorter

from comarker.formats.banks.pair_sheet import Identity
from comarker.jobs.bank.decisions import Locator
from comarker.jobs.bank.review import Choice
from comarker.web.store.core import Area, Tables


def choices(tables: Tables, item: str) -> list[Choice]:
    """Oldest first."""
    rows = tables.run(
        "SELECT kept, removed, number, label, version FROM decisions WHERE item = ? ORDER BY number", (item,)
    )
    return [Choice(_identities(kept), _identities(removed), *rest) for kept, removed, *rest in rows]


def _identities(text: str) -> tuple[Identity, ...]:
    return tuple(Identity(*fields) for fields in json.loads(text))


def decided(tables: Tables, item: str) -> int:
    return tables.run("SELECT count(*) FROM decisions WHERE item = ?", (item,)).fetchone()[0]


def add(tables: Tables, item: str, made: Iterable[Choice]) -> None:
    rows = ((item, json.dumps(c.kept), json.dumps(c.removed), c.label, c.version) for c in made)
    tables.run_each("INSERT INTO decisions VALUES (NULL, ?, ?, ?, ?, ?)", rows)


def undo(tables: Tables, item: str, number: int) -> None:
    tables.run("DELETE FROM decisions WHERE item = ? AND number = ?", (item, number))


def is_numbered(identity: Identity) -> bool:
    """Schema 1 knew a question by its text, and by which copy of that text it was: here `#1`, `#2`..."""
    return not identity.rest and identity.id.startswith("#")


def tie(tables: Tables, item: str, locator: Locator) -> list[Choice]:
    """Replace numbered copies by the questions that they now stand for, so that reordering changes nothing."""

    def tied(identity: Identity) -> Identity:
        if not is_numbered(identity):
            return identity
        copies = locator.by_text.get(identity.text, [])[int(identity.id[1:]) - 1 :]
        return locator.identities[copies[0]] if copies else identity._replace(id="")

    for choice in choices(tables, item):
        kept, removed = (json.dumps([*map(tied, side)]) for side in (choice.kept, choice.removed))
        tables.run(
            "UPDATE decisions SET kept = ?, removed = ? WHERE number = ?", (kept, removed, choice.number)
        )
    return choices(tables, item)


def _from_schema_1(tables: Tables) -> None:
    """There a question went if any pair said so. Here the last word counts, so its removal has to come last."""

    def identities(*keys: str) -> tuple[Identity, ...]:
        return tuple(Identity(text, "", f"#{copy}") for text, copy in (key.split("-") for key in keys))

    removals: dict[str, list[tuple[str, str]]] = defaultdict(list)
    for item, first, second, kept in tables.run("SELECT * FROM choices ORDER BY rowid").fetchall():
        if kept:
            removals[item].append((kept, second if kept == first else first))
        else:
            add(tables, item, [Choice(identities(first, second))])
    for item, pairs in removals.items():
        sorter = TopologicalSorter[str]()
        for kept, removed in pairs:
            sorter.add(kept, removed)
        with suppress(CycleError):  # no order suits a circle, and the editor's own then decides
            rank = {key: place for place, key in enumerate(sorter.static_order())}
            pairs.sort(key=lambda pair: rank[pair[0]])
        add(tables, item, (Choice(identities(kept), identities(removed)) for kept, removed in pairs))
    tables.run("DROP TABLE choices")


AREA = Area(
    tables={
        "decisions": "(number INTEGER PRIMARY KEY AUTOINCREMENT, item TEXT, kept TEXT, removed TEXT, label TEXT, version TEXT)"
    },
    from_schema_1=_from_schema_1,
)
