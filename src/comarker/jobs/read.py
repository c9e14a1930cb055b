"""Gathering a class's essays from whatever the caller gave."""

import os
import re
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from comarker.errors import ComarkerError, cause_of
from comarker.formats.documents.reading import document_text
from comarker.formats.essays.reading import Columns, Gathered, identified, read_essay_files
from comarker.formats.scans import transcripts
from comarker.formats.scans.splitting import Paper
from comarker.formats.scans.students import read_class_list, with_proposals
from comarker.formats.tables.reading import Table, in_english, read_tables
from comarker.formats.tables.writing import Output, beyond_cells, check_output, write_table
from comarker.records import Essay
from comarker.runtime.executor import Executor
from comarker.text.characters import tidy
from comarker.wording import Message, joined

File = str | os.PathLike[str]
EssaySource = File | Iterable[File | Essay]

ESSAY_HEADERS = ("id", "text", "mark", "cohort", "prompt")
_WHERE_ANY = ("name", "unreadable", "remarks", *transcripts.HEADERS)
_CHINESE_HEADERS = {
    "id": "编号",
    "text": "作文",
    "mark": "教师评分",
    "cohort": "班级",
    "prompt": "题目",
    "name": "姓名",
    "unreadable": "无法读取的原因",
    "remarks": "读取说明",
    **transcripts.CHINESE_HEADERS,
}
"""Names under which the table is read as essays again."""
_ELSEWHERE = Message("Write to another file.")


def paths(files: File | Iterable[File] | None) -> list[Path]:
    return [Path(files)] if isinstance(files, str | os.PathLike) else [Path(file) for file in files or ()]


def in_id_order(essays: Iterable[Essay]) -> list[Essay]:
    """As a person would sort them: s2 before s10."""
    return sorted(essays, key=lambda e: (re.sub(r"\d+", lambda n: n[0].zfill(30), e.id.casefold()), e.id))


def gather(
    source: EssaySource,
    columns: Columns,
    apart_from: Collection[Path] = (),
    executor: Executor | None = None,
    paper: Paper | None = None,
) -> Gathered:
    given = [source] if isinstance(source, str | os.PathLike) else list(source)
    gathered = read_essay_files(
        (Path(i) for i in given if not isinstance(i, Essay)),
        columns,
        apart_from,
        executor or Executor(),
        paper or Paper(),
    )
    # A caller's marks and ids are often numbers, and a missing mark None.
    essays = [
        replace(item, id=str(item.id), mark="" if item.mark is None else str(item.mark))
        for item in given
        if isinstance(item, Essay)
    ]
    essays = identified([*essays, *gathered.essays])
    if not essays:
        raise ComarkerError(Message("There are no essays to read."))
    only = essays[0]
    if len(essays) == 1 and not (only.text or only.mark or only.scan) and (gathered.files or only.unreadable):
        raise ComarkerError(
            Message(
                "{place}: {cause}. There is no essay to read.",
                place=only.place or only.id,
                cause=only.unreadable or Message("it is empty"),
            )
        )
    return replace(gathered, essays=essays)


def read_text(path: Path) -> str:
    """A prompt or a model essay."""
    if not path.is_file():
        raise ComarkerError(Message("{path} does not exist, or is a folder. Name one file.", path=path))
    try:
        text = document_text(path.name, path.stat().st_size, path.read_bytes)
    except ValueError as error:
        raise ComarkerError(
            Message("{path} cannot be read: {cause}.", path=path, cause=cause_of(error))
        ) from error
    if not text:
        raise ComarkerError(Message("{path} is empty. Put the text in it, or leave it out.", path=path))
    return text


def essay_table(essays: Sequence[Essay], language: str = "en") -> Output:
    rows = [
        {
            **vars(e),
            "remarks": joined(r.reason for r in e.remarks) if e.remarks else "",
            **transcripts.table_cells(e),
        }
        for e in essays
    ]
    on_paper = transcripts.HEADERS if any(essay.scan for essay in essays) else ()
    headers = [*ESSAY_HEADERS, *(h for h in _WHERE_ANY if h in on_paper or any(row[h] for row in rows))]
    return Output(
        headers,
        rows,
        {"text": 80},
        ("id", "mark", "proposed_id"),
        wrapped=("text",) if on_paper else (),
        language=language,
        chinese=_CHINESE_HEADERS,
    )


def read_essays(
    source: EssaySource,
    *,
    columns: Columns | None = None,
    output: File | None = None,
    pages: int | None = None,
    class_list: File | None = None,
) -> list[Essay]:
    """The essays in files, folders and zips, as the other functions see them. `output` saves them as a table.

    Essays on paper have so many `pages` each, and a student of the `class_list` is proposed for each.
    """
    return read_and_save(source, columns or Columns(), output, pages=pages, class_list=class_list).essays


def read_and_save(
    source: EssaySource,
    columns: Columns,
    output: File | None,
    language: str = "en",
    pages: int | None = None,
    class_list: File | None = None,
    executor: Executor | None = None,
) -> Gathered:
    students = [student for path in paths(class_list) for student in read_class_list(path)]
    gathered = gather(source, columns, paths(class_list), executor, Paper(pages))
    if students:
        gathered = replace(gathered, essays=with_proposals(gathered.essays, students))
    for path in paths(output):
        check_output(path, [*gathered.files, *paths(class_list)])
        written = essay_table(gathered.essays, language)
        for table in check_replaces_own_table(path, ESSAY_HEADERS, _WHERE_ANY, _CHINESE_HEADERS):
            _check_nothing_lost(table, written)
        write_table(written, path)
    return gathered


def _check_nothing_lost(earlier: Table, written: Output) -> None:
    """A transcript that differs may have been corrected."""
    marks = {(row["id"], row["mark"]) for row in written.rows}
    typed = ("id", "text", "name", "proposed_id", "proposed_name", "confirmed", "hard_to_read")
    read = {tuple(tidy(str(row[header])) for header in typed) for row in written.rows if row["scan"]}
    for row in earlier.rows:
        if row.get("mark") and (row.get("id"), row.get("mark")) not in marks:
            cause = Message("{place} holds a mark that would be lost.", place=row.place)
            raise ComarkerError(cause, _ELSEWHERE, "output")
        if row.get("scan") and tuple(tidy(row.get(header)) for header in typed) not in read:
            cause = Message(
                "{place} holds a transcript that differs from the new one, and would be lost.",
                place=row.place,
            )
            raise ComarkerError(cause, _ELSEWHERE, "output")


def check_replaces_own_table(
    output: Path,
    headers: Sequence[str],
    optional: Sequence[str] = (),
    chinese: Mapping[str, str] | None = None,
) -> list[Table]:
    """A command may replace an earlier output of its own, which is returned, but nothing that a person added to."""
    tables = (
        [in_english(table, chinese or {}) for table in read_tables(output, [])] if output.exists() else []
    )
    if (
        len(tables) > 1
        or beyond_cells(output)
        or any({*table.headers} - {*optional} != {*headers} - {*optional} for table in tables)
    ):
        cause = Message("{path} holds other data, which would be lost.", path=output)
        raise ComarkerError(cause, _ELSEWHERE, "output")
    return tables
