"""The column of a sheet in which a teacher writes to the student."""

from collections.abc import Iterable, Sequence

from comarker.formats.tables.columns import header_key
from comarker.records import Essay

COMMENT = "comment"
_NAMES = (COMMENT, "教师评语", "评语")


def comment_header(headers: Iterable[str]) -> str | None:
    keyed = {header_key(header): header for header in reversed([*headers])}
    return next((keyed[name] for name in _NAMES if name in keyed), None)


def comments_beside(essays: Sequence[Essay]) -> dict[str, str]:
    """From the essays' own table, by id. Call it only if that has marks: in a form's, a comment is the student's."""
    cells = ((essay.id, essay.cells.get(comment_header(essay.cells) or "")) for essay in essays)
    return {id_: str(cell).strip() for id_, cell in cells if cell and str(cell).strip()}
