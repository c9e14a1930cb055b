"""A form's export, whose headers are the teacher's own questions."""

import re
from dataclasses import replace
from statistics import median

from comarker.formats.essays.headers import Columns
from comarker.formats.tables import columns
from comarker.formats.tables.reading import Table

SHORTEST_BYTES, CLEARLY_LONGER = 45, 2.5
"""Most essays are at least a sentence, and this many times as long as the answers to any other question."""
_ABOUT_AN_ANSWER = re.compile(
    r"(?i)^(?:points|feedback|分数|积分|反馈) - |\[(?:score|feedback|得分|反馈)\]$|^quiz feedback$"
)
_UNANSWERED = ("(空)", "(跳过)")
"""As 问卷星 writes an empty cell."""


def as_answered(table: Table) -> Table:
    rows = (
        replace(row, cells={h: "" if c in _UNANSWERED else c for h, c in row.cells.items()})
        for row in table.rows
    )
    return replace(table, rows=tuple(rows))


def form_columns(table: Table, chosen: Columns) -> Columns:
    """The choices, with the questions that ask for the essay and the name where the user named none."""
    names = columns.NAME.candidates(table.headers)
    if len(names) > 1 and not chosen.name:  # Microsoft's own is empty unless students signed in
        chosen = replace(chosen, name=max(names, key=lambda h: sum(bool(row.get(h)) for row in table.rows)))
    if chosen.text or replace(columns.TEXT, fallbacks=()).candidates(table.headers):
        return chosen

    def length(header: str) -> float:
        answers = [cell for row in table.rows if (cell := row.get(header))]
        prose = [len(cell.encode()) * (not cell.startswith(("http://", "https://"))) for cell in answers]
        return median(prose) if prose else 0

    roles = (columns.ID, columns.NAME, columns.MARK, columns.COHORT, columns.PROMPT)
    questions = [
        h for h in table.headers if not (_ABOUT_AN_ANSWER.search(h) or any(r.candidates([h]) for r in roles))
    ]
    (longest, header), (second, _) = sorted(
        [*((length(h), h) for h in questions), (0, ""), (0, "")], reverse=True
    )[:2]
    clear = longest >= SHORTEST_BYTES and (second < SHORTEST_BYTES or longest >= CLEARLY_LONGER * second)
    return replace(chosen, text=header) if clear else chosen
