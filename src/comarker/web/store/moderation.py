"""An exam office's tolerance, and its third marks."""

from typing import NamedTuple

from comarker.web.store.core import Area, Tables, now


class ThirdMark(NamedTuple):
    essay: str
    text_hash: str
    """A third mark counts only while the essay is the one that its marker read."""
    mark: str


def tolerance(tables: Tables, item: str) -> float | None:
    """None until the exam is set up."""
    row = tables.run("SELECT tolerance FROM tolerances WHERE item = ?", (item,)).fetchone()
    return row[0] if row else None


def set_tolerance(tables: Tables, item: str, value: float) -> None:
    tables.run("INSERT OR REPLACE INTO tolerances VALUES (?, ?)", (item, value))


def third_marks(tables: Tables, item: str) -> list[ThirdMark]:
    rows = tables.run("SELECT essay, text_hash, mark FROM third_marks WHERE item = ?", (item,))
    return [ThirdMark(*row) for row in rows]


def set_third_mark(tables: Tables, item: str, third: ThirdMark) -> None:
    """An empty mark takes it back."""
    tables.run("DELETE FROM third_marks WHERE item = ? AND essay = ? AND text_hash = ?", (item, *third[:2]))
    if third.mark:
        tables.run("INSERT INTO third_marks VALUES (?, ?, ?, ?, ?)", (item, *third, now()))


AREA = Area(
    {
        "tolerances": "(item TEXT PRIMARY KEY, tolerance REAL)",
        "third_marks": "(item TEXT, essay TEXT, text_hash TEXT, mark TEXT, time TEXT, PRIMARY KEY (item, essay, text_hash))",
    }
)
