"""A teacher's comments, and their changes to the machine's feedback.

Each is kept under the student and the hash of the text that the teacher saw, so none is said of another text.
"""

import json
from collections import Counter
from collections.abc import Mapping
from dataclasses import asdict

from comarker.essays.feedback.lines import Edits
from comarker.web.store.core import Area, Tables

OFFERED = 200

AREA = Area(
    {
        "feedback_edits": "(item TEXT, essay TEXT, text_hash TEXT, record TEXT, UNIQUE (item, essay, text_hash))",
        "class_strikes": "(item TEXT, label TEXT, UNIQUE (item, label))",
    }
)

Stored = Mapping[tuple[str, str], Edits]
"""By essay and the hash of its text."""


def stored(tables: Tables, item: str) -> Stored:
    rows = tables.run("SELECT essay, text_hash, record FROM feedback_edits WHERE item = ?", (item,))
    return {(essay, text_hash): Edits(**json.loads(record)) for essay, text_hash, record in rows}


def get(tables: Tables, item: str, essay: str, text_hash: str) -> Edits:
    query = "SELECT record FROM feedback_edits WHERE item = ? AND essay = ? AND text_hash = ?"
    return next((Edits(**json.loads(r)) for (r,) in tables.run(query, (item, essay, text_hash))), Edits())


def put(tables: Tables, item: str, essay: str, text_hash: str, edits: Edits) -> None:
    record = json.dumps(asdict(edits) | {"struck": sorted(edits.struck)})
    tables.run("REPLACE INTO feedback_edits VALUES (?, ?, ?, ?)", (item, essay, text_hash, record))


def move(tables: Tables, item: str, old: str, new: str) -> None:
    tables.run(
        "UPDATE OR REPLACE feedback_edits SET essay = ? WHERE item = ? AND essay = ?", (new, item, old)
    )


def strikes(tables: Tables, item: str) -> list[str]:
    rows = tables.run("SELECT label FROM class_strikes WHERE item = ? ORDER BY label", (item,))
    return [label for (label,) in rows]


def strike(tables: Tables, item: str, label: str, struck: bool) -> None:
    tables.run("DELETE FROM class_strikes WHERE item = ? AND label = ?", (item, label))
    if struck:
        tables.run("INSERT INTO class_strikes VALUES (?, ?)", (item, label))


def earlier_comments(tables: Tables) -> list[str]:
    """Each line of the comments in every task: the most used first, and then the latest."""
    rows = tables.run(
        """SELECT json_extract(feedback_edits.record, '$.comment') FROM feedback_edits
        JOIN items ON items.id = item AND items.record NOT NULL ORDER BY feedback_edits.rowid DESC LIMIT 2000"""
    )
    lines = Counter(line.strip() for (comment,) in rows for line in comment.splitlines() if line.strip())
    return [line for line, _ in lines.most_common(OFFERED)]
