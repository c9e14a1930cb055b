"""A paper that was pasted into a table, so that a question runs down several rows."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Sequence
from itertools import accumulate, zip_longest

from comarker.formats.banks.bank import BankFile, Source
from comarker.formats.banks.tables.option_rows import gathered
from comarker.formats.banks.tables.row_questions import RowReader
from comarker.formats.banks.tables.rows import ANSWER, EXPLANATION, Layout, Record, roles_in
from comarker.formats.banks.typed.drafts import FIELD, OPTION
from comarker.formats.banks.typed.habits.known import HABITS
from comarker.formats.banks.typed.layout import best_reading, wholeness
from comarker.formats.banks.typed.numbered import add_reading
from comarker.formats.tables.reading import HEADER_WITHIN_ROWS
from comarker.wording import Message

_LETTER = re.compile("[A-H]")
_OF_OPTIONS = re.compile(r"(?i)选项|option|choice|^[A-H]$")
_LABELS = {"answer": "答案：", "explanation": "解析："}
_SHOWN = ("id", "number", "stem", "options", "answer", "explanation", "passage", "picture")
_SHARED_ROW = Message("a row holds parts of several questions")


def _text(cells: Sequence[str], labels: dict[int, str]) -> str:
    """The row as lines. A number or a letter in a cell of its own labels the next cell."""
    plain = [cell for n, cell in enumerate(cells) if cell and n not in labels]
    if len(plain) > 1 and (plain[0].isdecimal() or _LETTER.fullmatch(plain[0])):
        plain[0] += "."
    named = [
        cells[n] if FIELD.match(cells[n]) else label + cells[n]
        for n, label in labels.items()
        if label and n < len(cells) and cells[n]
    ]
    return "".join(f"{line}\n" for line in filter(None, ["\t".join(plain), *named]))


def _paper(
    paper: BankFile,
    source: Source,
    layout: Layout | None,
    records: Sequence[Record],
    place: Callable[[int], str],
    sheet: str,
) -> BankFile:
    if layout:
        unshown = (
            n for role, n in layout.roles.items() if role not in _SHOWN and not role.startswith("option ")
        )
        roles, labels = layout.roles, dict.fromkeys(unshown, "")
    else:
        fits = (roles_in(record.cells, [ANSWER, EXPLANATION]) for record in records[:HEADER_WITHIN_ROWS])
        top, roles = next(((n, found) for n, found in enumerate(fits, 1) if found), (0, {}))
        headers, records = records[top - 1].cells if top else [], records[top:]
        widths = [sum(map(len, column)) for column in zip_longest(*(r.cells for r in records), fillvalue="")]
        # A column with a header of its own, after the questions', is for remarks unless it holds options.
        after = enumerate(headers[(main := widths.index(max(widths)) + 1 if widths else 0) :], main)
        labels = {n: "" for n, header in after if header and not _OF_OPTIONS.search(header)}
    labels |= {roles[role]: label for role, label in _LABELS.items() if role in roles}
    texts = [_text(record.cells, labels) for record in records]
    starts = [0, *accumulate(map(len, texts))]

    def row_at(offset: int) -> int:
        return min(bisect_right(starts, offset), len(records)) - 1

    add_reading(
        best_reading("".join(texts), HABITS),
        source,
        paper,
        lambda at: place(records[row_at(at)].number),
        category=sheet,
    )
    edges = set(starts)
    for position, extent in enumerate(paper.anchors):
        spans = [*(cut[:2] for cut in extent.cuts), *(entry.span for entry in extent.entries)]
        if any(entry.shared for entry in extent.entries) or not edges.issuperset(
            edge for span in spans for edge in span
        ):
            paper.obstacle = _SHARED_ROW
        own = [record for start, end in spans for record in records[row_at(start) : bisect_left(starts, end)]]
        paper.anchors[position] = [anchor for record in own for anchor in record.anchor]
        paper.change(position, hidden=any(record.hidden for record in own))
    return paper


def read_table(
    bank: BankFile,
    source: Source,
    layout: Layout | None,
    records: Sequence[Record],
    place: Callable[[int], str],
    sheet: str = "",
) -> bool:
    """A question to a row, or as a paper if more questions then come out whole. False if it holds neither."""
    table = BankFile(source.path, "", before=len(bank.questions))
    if layout:
        RowReader(table, source, place, sheet).read(*gathered(layout, records)).finish()
    broken = len(table.problems) + sum(
        1 for q in table.questions if not q.options and (OPTION.match(q.stem) or _LETTER.fullmatch(q.id))
    )
    if records and (not layout or 3 * broken > len(records)):
        paper = _paper(BankFile(source.path, "", before=table.before), source, layout, records, place, sheet)
        # A sheet of notes may have a numbered list too. Under a header, only options on rows of their own count.
        whole = sum(bool(q.options or (q.answer and not layout)) for q in paper.questions)
        better = wholeness(paper.questions, len(paper.problems)) > wholeness(table.questions, broken)
        if 2 * whole > len(paper.questions) and (better or not layout):
            bank.extend(paper)
            return True
    bank.extend(table)
    return layout is not None
