"""A table's rows as essays."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from comarker.errors import ComarkerError
from comarker.formats.essays.forms import as_answered, form_columns
from comarker.formats.essays.headers import (
    Columns,
    essay_columns,
    essay_roles,
    is_form,
    is_none,
    is_result_sheet,
    is_running,
    listed_headers,
    read_marks,
    student_rows,
    under_english_headers,
)
from comarker.formats.lms.grade_log import GradeLog
from comarker.formats.lms.gradebooks import Gradebook, is_gradebook, moodle_worksheet
from comarker.formats.lms.gradebooks.book import passed_over
from comarker.formats.lms.gradebooks.class_list import by_machine
from comarker.formats.lms.names import full_name, plain_id
from comarker.formats.lms.submissions import same_work
from comarker.formats.scans.transcripts import from_table
from comarker.formats.tables import columns
from comarker.formats.tables.columns import header_key
from comarker.formats.tables.reading import Table, read_tables
from comarker.records import Essay, Finding, HandedIn
from comarker.text.characters import single_spaced
from comarker.wording import Message, joined

PROSE_BYTES = 150
"""A cell this long is no name, date or comment."""


@dataclass
class Gathered:
    essays: list[Essay] = field(default_factory=list)
    files: list[Path] = field(default_factory=list)
    notices: list[str] = field(default_factory=list)
    """What the teacher should know about how the files were read."""
    headers: dict[str, str] = field(default_factory=dict)
    """The header that was used for each role, in the first table that had one."""
    header_row: int = 0
    """Of the first table."""


def hidden_notice(table: Table) -> Message:
    return Message("{place} is hidden, so it was left out.", place=table.place)


def read_essay_table(path: Path, chosen: Columns, gathered: Gathered) -> list[Gradebook]:
    """Adds a file's essays to `gathered`, unless it is Moodle's worksheet, which is returned."""
    roles = [columns.ID.named(chosen.id), *essay_roles(chosen), columns.MARK.named(chosen.mark)]
    tables = read_tables(path, roles, chosen.header_row)
    gathered.notices += [hidden_notice(table) for table in tables if table.hidden]
    tables = [as_answered(table) if is_form(table) else table for table in tables if not table.hidden]
    if worksheets := [*filter(None, map(moodle_worksheet, tables))]:
        return worksheets
    text = columns.TEXT.named(chosen.text)
    for table in tables:
        _refuse_other_kinds(path, table, text)
    choices = {table.place: form_columns(table, chosen) if is_form(table) else chosen for table in tables}
    with_text = [t for t in tables if columns.TEXT.named(choices[t.place].text).candidates(t.headers)]
    if not with_text and any(table.rows or not is_form(table) for table in tables):
        values = {"place": path, "headers": listed_headers(tables[0])}
        raise ComarkerError(
            Message("{place} has no column {header} (it has {headers}).", header=chosen.text, **values)
            if chosen.text
            else Message("{place} has no column of essay text (it has {headers}).", **values),
            Message("Call it `text`, or name it with --text-column."),
            "columns.text",
        )
    if not any(table.rows for table in with_text):
        raise ComarkerError(
            Message("{path} is empty. It needs a header row, then a row for each essay.", path=path)
        )
    for table in with_text:
        if (header := choices[table.place].text) != chosen.text:
            gathered.notices.append(_essays_notice(table, header))
        _add(table, choices[table.place], gathered)
    for table in tables:
        if table not in with_text:
            _add_if_essays(table, chosen, gathered)
    return []


def _essays_notice(table: Table, header: str | None) -> Message:
    return Message("{place}: essays were read from the column {header!r}.", place=table.place, header=header)


def _refuse_other_kinds(path: Path, table: Table, text: columns.Role) -> None:
    if is_gradebook(table):
        raise ComarkerError(
            Message("{path} is a gradebook, and holds no essays.", path=path),
            Message("Give the submissions' zip, and this after --gradebook."),
        )
    # A result workbook shows each essay for reading, tidied and perhaps cut short.
    table = under_english_headers(table)
    ours = is_result_sheet(table) and {"check", "mark_next"} & {*table.headers}
    if ours and {*text.candidates(table.headers)} <= {"essay"}:
        raise ComarkerError(
            Message("{path} is a result sheet, and does not hold the essays whole.", path=path),
            Message("Give the essays' own files, and this after --marks."),
        )


def _add_if_essays(table: Table, chosen: Columns, gathered: Gathered) -> None:
    """Another class's sheet may have its own header for the essays. A sheet of comments is about known students."""
    prose = [
        header
        for header in table.headers
        if 2 * sum(len(row.get(header).encode()) > PROSE_BYTES for row in table.rows) > len(table.rows)
    ]
    names = [*columns.ID.candidates(table.headers), *columns.NAME.candidates(table.headers)]
    known = {name for essay in gathered.essays for name in (essay.name, essay.id * essay.identified)} - {""}
    strangers = names and known.isdisjoint(row.get(header) for row in table.rows for header in names)
    if len(prose) == 1 and strangers:
        gathered.notices.append(_essays_notice(table, prose[0]))
        _add(table, replace(chosen, text=prose[0]), gathered)
    else:
        gathered.notices.append(
            Message(
                "{place} was left out: it has no column of essay text (it has {headers}).",
                place=table.place,
                headers=listed_headers(table),
            )
        )


def _add(table: Table, chosen: Columns, gathered: Gathered) -> None:
    found = essay_columns(table, chosen)
    rows, left_out = student_rows(table, found)
    marks, notices = read_marks(table, rows, found.get("mark"), chosen)
    identified = "id" in found and not is_running(table, found["id"])
    essays = [
        Essay(
            id_ := plain_id(row.get(found.get("id"))),
            row.get(found["text"]),
            mark,
            row.get(found.get("cohort")),
            row.get(found.get("prompt")),
            "" if is_none(chosen.name) else single_spaced(full_name(row, found.get("name"))),
            row.get(found.get("off_topic")),
            row.place,
            cells=row.cells,
            identified=identified and bool(id_),
        )
        for row, mark in zip(rows, marks, strict=True)
    ]
    essays, machines = _without_machine_grades([*map(from_table, essays)], table, found.get("mark"))
    gathered.essays += _last_attempts(essays, is_form(table))
    gathered.notices += [*left_out, *notices, *passed_over(table.place, machines)]
    only_zeros = notices and not any(marks)
    gathered.headers = {r: h for r, h in found.items() if not (r == "mark" and only_zeros)} | gathered.headers
    gathered.header_row = gathered.header_row or table.header_row


def _without_machine_grades(essays: list[Essay], table: Table, mark: str | None) -> tuple[list[Essay], int]:
    """The table may have been filled in as a class list. Any of its columns may be read as a rater's."""
    log, count = GradeLog(), 0
    for header in table.headers:
        if ours := by_machine(log, header, ((e, e.cells.get(header, "")) for e in essays)):
            count += len(ours)
            essays = [
                replace(e, mark=e.mark * (header != mark), cells={**e.cells, header: ""}) if n in ours else e
                for n, e in enumerate(essays)
            ]
    return essays, count


def _last_attempts(essays: Sequence[Essay], form: bool) -> Iterator[Essay]:
    """One essay for a student who answered again: in a form under their id, or with the same work under their name."""
    students: Mapping[object, list[Essay]] = defaultdict(list)
    for row, essay in enumerate(essays):
        known = (essay.id if essay.identified else "", header_key(essay.name))
        again = form if essay.identified else essay.name
        students[(known, essay.cohort, essay.prompt) if again else row].append(essay)
    for attempts in students.values():
        last = next((essay for essay in reversed(attempts) if essay.text), attempts[-1])
        earlier = [essay for essay in attempts if essay is not last]
        if (
            not earlier
            or any(essay.mark not in ("", last.mark) for essay in earlier)
            or not (last.identified or same_work([essay.text for essay in attempts]))
        ):
            yield from attempts
            continue
        reason = Message(
            "Scored the last of {count} attempts. Left out: {places}.",
            count=len(attempts),
            places=joined((essay.place for essay in earlier[:5]), "; "),
        )
        files = tuple(HandedIn(essay.place, essay.text, scan=essay.scan) for essay in (last, *earlier))
        yield replace(last, remarks=(Finding("several_files", reason),), files=files)
