"""Gathering a class's essays from whatever the caller gave."""

import os
import re
from collections.abc import Collection, Iterable, Sequence
from contextlib import nullcontext
from dataclasses import replace
from pathlib import Path

from comarker.errors import ComarkerError
from comarker.formats.documents.reading import document_text
from comarker.formats.essays.marksheet import read_sheet
from comarker.formats.essays.reading import Columns, Gathered, Spreading, identified, read_essay_files
from comarker.formats.tables.reading import read_tables
from comarker.formats.tables.writing import Output, check_output, write_table
from comarker.records import Essay

File = str | os.PathLike[str]
EssaySource = File | Iterable[File | Essay]

ESSAY_HEADERS = ("id", "text", "mark", "cohort", "prompt")
_WHERE_ANY = ("name", "unreadable", "remarks")


def paths(files: File | Iterable[File] | None) -> list[Path]:
    return [Path(files)] if isinstance(files, str | os.PathLike) else [Path(file) for file in files or ()]


def in_id_order(essays: Iterable[Essay]) -> list[Essay]:
    """As a person would sort them: s2 before s10."""
    return sorted(essays, key=lambda e: (re.sub(r"\d+", lambda n: n[0].zfill(30), e.id.casefold()), e.id))


def gather(
    source: EssaySource, columns: Columns, apart_from: Collection[Path] = (), spread: Spreading = nullcontext
) -> Gathered:
    given = [source] if isinstance(source, str | os.PathLike) else list(source)
    gathered = read_essay_files(
        (Path(i) for i in given if not isinstance(i, Essay)), columns, apart_from, spread
    )
    # A caller's marks and ids are often numbers, and a missing mark None.
    essays = [
        replace(item, id=str(item.id), mark="" if item.mark is None else str(item.mark))
        for item in given
        if isinstance(item, Essay)
    ]
    essays = identified([*essays, *gathered.essays])
    if not essays:
        raise ComarkerError("There are no essays to read.")
    only = essays[0]
    if len(essays) == 1 and not only.text and not only.mark and (gathered.files or only.unreadable):
        raise ComarkerError(
            f"{only.place or only.id}: {only.unreadable or 'it is empty'}. There is no essay to read."
        )
    return replace(gathered, essays=essays)


def read_text(path: Path) -> str:
    """A prompt or a model essay."""
    if not path.is_file():
        raise ComarkerError(f"{path} does not exist, or is a folder. Name one file.")
    try:
        text = document_text(path.name, path.stat().st_size, path.read_bytes)
    except ValueError as error:
        raise ComarkerError(f"{path} cannot be read: {error}.") from error
    if not text:
        raise ComarkerError(f"{path} is empty. Put the text in it, or leave it out.")
    return text


def essay_table(essays: Sequence[Essay]) -> Output:
    rows = [{**vars(essay), "remarks": " ".join(r.reason for r in essay.remarks)} for essay in essays]
    extra = [header for header in _WHERE_ANY if any(row[header] for row in rows)]
    return Output([*ESSAY_HEADERS, *extra], rows, {"text": 80}, ("id", "mark"))


def read_essays(
    source: EssaySource, *, columns: Columns | None = None, output: File | None = None
) -> list[Essay]:
    """The essays in files, folders and zips, as the other functions see them. `output` saves them as a table."""
    columns = columns or Columns()
    gathered = gather(source, columns)
    for path in paths(output):
        check_output(path, gathered.files)
        check_replaces_own_table(path, ESSAY_HEADERS, _WHERE_ANY)
        kept = {(essay.id, essay.mark) for essay in gathered.essays}
        for row in read_sheet(path, Columns()).rows if path.exists() else ():
            if row.mark and (row.id, row.mark) not in kept:
                raise ComarkerError(f"{row.place} holds a mark that would be lost. Write to another file.")
        write_table(essay_table(gathered.essays), path)
    return gathered.essays


def check_replaces_own_table(output: Path, headers: Sequence[str], optional: Sequence[str] = ()) -> None:
    """A command may replace an earlier output of its own, but no other table, nor one with added columns."""
    for table in read_tables(output, []) if output.exists() else ():
        if set(table.headers) - set(optional) != set(headers):
            raise ComarkerError(f"{output} holds other data, which would be lost. Write to another file.")
