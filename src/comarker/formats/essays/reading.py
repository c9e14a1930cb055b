"""Essays from tables, documents, folders and zips."""

import hashlib
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, field, replace
from pathlib import Path

from comarker.errors import ComarkerError
from comarker.formats.documents.batches import CHUNK, document_texts, is_slow
from comarker.formats.documents.reading import too_long
from comarker.formats.documents.webpages import editor_text
from comarker.formats.essays.folders import files_in
from comarker.formats.lms.gradebooks import Gradebook, is_gradebook, moodle_worksheet
from comarker.formats.lms.submissions import (
    NOT_ESSAYS,
    Submission,
    one_each,
    owners,
    plain_id,
    read_submission,
)
from comarker.formats.tables import columns
from comarker.formats.tables.columns import Role, find_columns, header_key
from comarker.formats.tables.reading import TABLE_SUFFIXES, DateCell, Row, Table, read_tables
from comarker.records import Essay
from comarker.runtime.progress import tracked
from comarker.text.characters import tidy

TRAIT_RESULTS = ("score", "low", "high", "estimate")

Spreading = Callable[[float], AbstractContextManager[object]]
"""From a number of chunks to the setting in which they are done."""


@dataclass(frozen=True)
class Columns:
    """Headers, for the columns that do not have their usual names."""

    id: str | None = None
    text: str | None = None
    mark: str | None = None
    cohort: str | None = None
    prompt: str | None = None
    only_that_mark: bool = False
    """Whether no other column may stand in where `mark` is absent, as with one trait among several."""


@dataclass
class Gathered:
    essays: list[Essay] = field(default_factory=list)
    files: list[Path] = field(default_factory=list)
    notices: list[str] = field(default_factory=list)
    """What the teacher should know about how the files were read."""


def text_hash(text: str) -> str:
    """The same for one essay, however it was saved."""
    return hashlib.sha256(tidy(text).replace("\n", " ").encode()).hexdigest()


def is_result_sheet(table: Table) -> bool:
    keys = set(map(header_key, table.headers))
    ours = keys & {"estimate", "basis", "marknext", "check", "low", "high"}
    return ("score" in keys and len(ours) > 1) or bool(trait_result_headers(table.headers))


def trait_result_headers(headers: Sequence[str]) -> list[str]:
    """The columns in which Comarker wrote its results for traits."""
    traits = [header.removesuffix("_score") for header in headers if header.endswith("_score")]
    own = {
        f"{t}_{part}"
        for t in traits
        for part in TRAIT_RESULTS
        if {f"{t}_estimate", f"{t}_high"} <= {*headers}
    }
    return sorted(own & {*headers})


def mark_role(table: Table, options: Columns) -> Role:
    """In a sheet that Comarker wrote, or what is left of one, `score` is the machine's and never a mark."""
    keys, chosen = set(map(header_key, table.headers)), options.mark
    machine = {*TRAIT_RESULTS, *map(header_key, trait_result_headers(table.headers))}
    if chosen and is_result_sheet(table) and header_key(f"{chosen}_mark") in keys:
        return columns.MARK.named(f"{chosen}_mark")
    if (
        chosen
        and header_key(chosen) in keys
        and not (is_result_sheet(table) and header_key(chosen) in machine)
    ):
        return columns.MARK.named(chosen)
    if options.only_that_mark:
        return Role("mark", ())
    return columns.MARK.named("mark" if is_result_sheet(table) or {"mark", "score"} <= keys else chosen)


def typed_mark(row: Row, header: str | None) -> str:
    mark = row.get(header)
    if isinstance(mark, DateCell):
        raise ComarkerError(
            f"{row.place}: the mark is a date, {mark}. A spreadsheet makes one of 12/15. "
            "Format the column as Text and type the mark again."
        )
    return mark


def read_essay_files(
    inputs: Iterable[Path],
    chosen: Columns,
    apart_from: Collection[Path] = (),
    spread: Spreading = nullcontext,
) -> Gathered:
    """The essays that the inputs hold. Files `apart_from` are passed over inside folders."""
    given, passed_over = list(inputs), {path.resolve() for path in apart_from}
    tables = [path for path in given if path.suffix.lower() in TABLE_SUFFIXES and not path.is_dir()]
    found = [(path, file) for path in given if path not in tables for file in files_in(path, passed_over)]
    handed = [
        (path, file, owner)
        for (path, file), owner in zip(found, owners([file for _, file in found]), strict=True)
        if owner or file.suffix not in NOT_ESSAYS
    ]
    for path in sorted({*given} - {*tables} - {path for path, _, _ in handed}):
        raise ComarkerError(f"{path} holds no essays. Put a document in it for each, or name a table itself.")
    gathered = Gathered(files=[*tables, *dict.fromkeys(file.path for _, file, _ in handed)])
    submissions: list[Submission] = []
    marks: dict[str, str] = {}
    for path in tables:
        for sheet in _essay_tables(path, chosen):
            if isinstance(sheet, Table):
                gathered.essays += _from_table(sheet, chosen)
                continue
            submissions += _typed_in(sheet, alone=len(given) == 1)
            own, notices = sheet.marks(vouched=sheet.is_named(chosen.mark))
            marks |= own
            gathered.notices += notices
    slow = [file for _, file, _ in handed if is_slow(file)]
    with spread(len(slow) / CHUNK):
        texts = document_texts(slow)
    submissions += (
        read_submission(f, owner, texts.get(f, ""))
        for _, f, owner in tracked(handed, "Reading files", len(handed))
    )
    gathered.essays += (replace(essay, mark=marks.get(essay.id, "")) for essay in one_each(submissions))
    return gathered


def _typed_in(worksheet: Gradebook, alone: bool) -> list[Submission]:
    typed = []
    for student in worksheet.students:
        if cell := student.row.get(worksheet.text):
            essay = Essay(student.id, "", name=student.name, place=student.row.place)
            try:
                essay = replace(essay, text=editor_text(cell))
            except ValueError as error:
                essay = replace(essay, unreadable=str(error))
            typed.append(Submission((student.id,), essay, "the online text", typed=True))
    if alone and not typed:
        raise ComarkerError(
            f"{worksheet.place} holds no typed essays. Give the zip from Download all submissions, "
            "and this sheet after --gradebook."
        )
    return typed


def _roles(chosen: Columns) -> list[Role]:
    return [
        columns.ID.named(chosen.id),
        columns.TEXT.named(chosen.text),
        columns.NAME,
        columns.OFF_TOPIC,
        columns.COHORT.named(chosen.cohort),
        columns.PROMPT.named(chosen.prompt),
    ]


def _essay_tables(path: Path, chosen: Columns) -> Sequence[Table | Gradebook]:
    text = columns.TEXT.named(chosen.text)
    tables = read_tables(path, [*_roles(chosen), columns.MARK.named(chosen.mark)])
    if worksheets := [*filter(None, map(moodle_worksheet, tables))]:
        return worksheets
    for table in tables:
        if is_gradebook(table):
            raise ComarkerError(
                f"{path} is a gradebook. Give the submissions' zip, and this after --gradebook."
            )
        # A result workbook shows each essay for reading, tidied and perhaps cut short.
        ours = is_result_sheet(table) and {"check", "mark_next"} & {*table.headers}
        if ours and {*text.candidates(table.headers)} <= {"essay"}:
            raise ComarkerError(
                f"{path} is a result sheet. Give the essays' own files, and this after --marks."
            )
    with_text = [table for table in tables if text.candidates(table.headers)]
    if tables and not with_text:
        raise ComarkerError(
            f"{path} has no column {chosen.text or 'of essay text'} (it has {_listed(tables[0].headers)}). "
            "Call it `text`, or name it with --text-column."
        )
    if not any(table.rows for table in with_text):
        raise ComarkerError(f"{path} is empty. It needs a header row, then a row for each essay.")
    return with_text


def _from_table(table: Table, chosen: Columns) -> Iterator[Essay]:
    roles = _roles(chosen)
    found = find_columns(table.headers, [*roles, mark_role(table, chosen)], table.place)
    for role in roles:
        if role.chosen and role.name not in found:
            raise ComarkerError(
                f"{table.place} has no column {role.names[0]} (it has {_listed(table.headers)}). "
                f"Correct --{role.name}-column."
            )
    for row in table.rows:
        yield Essay(
            plain_id(row.get(found.get("id"))),
            row.get(found["text"]),
            typed_mark(row, found.get("mark")),
            **{name: row.get(found.get(name)) for name in ("cohort", "prompt", "name", "off_topic")},
            place=row.place,
            remarks=(),
            cells=row.cells,
        )


def _listed(headers: Sequence[str]) -> str:
    return ", ".join(repr(header[:30]) for header in headers[:12])


def identified(essays: Sequence[Essay]) -> list[Essay]:
    """The essays, each with an id of its own. A missing id comes from the content, never the row."""
    named = list(essays)
    twins: Counter[str] = Counter()
    for row, essay in sorted(enumerate(essays), key=lambda pair: (pair[1].mark, pair[1].prompt)):
        if not essay.id:
            stem = "essay-" + text_hash(f"{essay.name}|{essay.cohort}|{essay.text}")[:10]
            twins[stem] += 1
            named[row] = replace(essay, id=stem if twins[stem] == 1 else f"{stem}-{twins[stem]}")
    first: dict[str, Essay] = {}
    for essay in named:
        if essay.id in first:
            places = f" ({first[essay.id].place}; {essay.place})" if essay.place else ""
            raise ComarkerError(f"Two essays have the id {essay.id!r}{places}. Give each its own.")
        first[essay.id] = essay
    return [replace(e, text="", unreadable=cause) if (cause := too_long(e.text)) else e for e in named]
