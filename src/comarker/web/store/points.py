"""A teacher's word on whether an essay makes a required point.

It is kept under the point's wording and the hash of the essay's text. So it follows a point that moves in
the list and an essay that turns out to be another student's, and says nothing of a reworded point or a new text.
"""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence

from comarker.essays.scoring.points import Corrections
from comarker.formats.essays.reading import text_hash
from comarker.records import Essay
from comarker.web.store.core import Area, Tables

AREA = Area(
    {
        "point_corrections": "(item TEXT, text_hash TEXT, point TEXT, made INTEGER, UNIQUE (item, text_hash, point))"
    }
)

Stored = Mapping[str, Mapping[str, bool]]
"""By the hash of a text, and then by a point's wording."""


def stored(tables: Tables, item: str) -> Stored:
    query = "SELECT text_hash, point, made FROM point_corrections WHERE item = ? ORDER BY text_hash, point"
    said = defaultdict[str, dict[str, bool]](dict)
    for digest, point, made in tables.run(query, (item,)):
        said[digest][point] = bool(made)
    return dict(said)


def corrections(said: Stored, essays: Iterable[Essay], points: Sequence[str]) -> Corrections:
    """Those that apply to the class and the list as they are now."""
    return {
        essay.id: applying
        for essay in (essays if said else ())
        if (own := said.get(text_hash(essay.work)))
        if (applying := {place: own[point] for place, point in enumerate(points) if point in own})
    }


def correct(tables: Tables, item: str, text: str, point: str, made: bool | None) -> None:
    """None takes a correction back."""
    key = (item, text_hash(text), point)
    if made is None:
        tables.run("DELETE FROM point_corrections WHERE item = ? AND text_hash = ? AND point = ?", key)
    else:
        tables.run("REPLACE INTO point_corrections VALUES (?, ?, ?, ?)", (*key, made))
