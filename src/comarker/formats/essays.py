"""Essays from tables, text files and folders."""

import hashlib
import unicodedata
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from comarker.errors import ComarkerError
from comarker.formats import columns
from comarker.formats.columns import Role, find_columns, header_key
from comarker.formats.decoding import decode
from comarker.formats.tables import TABLE_SUFFIXES, DateCell, Row, Table, read_tables
from comarker.records import Essay
from comarker.text.characters import tidy

TEXT_SUFFIXES = (".txt", ".text", ".md", "")
MAX_ESSAY_CHARACTERS = 100_000
_CLUTTER = ("__macosx", "thumbs.db", "desktop.ini")
_NOT_ESSAYS = (*TABLE_SUFFIXES, ".comarker")
"""In a folder of essays, these are the teacher's own sheets and models."""


@dataclass(frozen=True)
class Columns:
    """Headers, for the columns that do not have their usual names."""

    id: str | None = None
    text: str | None = None
    mark: str | None = None
    cohort: str | None = None
    prompt: str | None = None


def text_hash(text: str) -> str:
    """The same for one essay, however it was saved."""
    return hashlib.sha256(" ".join(tidy(text).split()).encode()).hexdigest()


def plain_id(typed: str) -> str:
    return unicodedata.normalize("NFC", tidy(typed))  # macOS decomposes accents in file names


def is_result_sheet(table: Table) -> bool:
    keys = set(map(header_key, table.headers))
    return "score" in keys and len(keys & {"estimate", "basis", "marknext", "check", "low", "high"}) > 1


def mark_role(table: Table, chosen: str | None) -> Role:
    """In a sheet that Comarker wrote, or what is left of one, `score` is the machine's and never a mark."""
    keys = set(map(header_key, table.headers))
    if chosen and header_key(chosen) in keys and not is_result_sheet(table):
        return columns.MARK.named(chosen)
    if is_result_sheet(table) or {"mark", "score"} <= keys:
        return columns.MARK.named(
            chosen if chosen and header_key(chosen) in keys - {"score", "estimate"} else "mark"
        )
    return columns.MARK.named(chosen)


def typed_mark(row: Row, header: str | None) -> str:
    mark = row.get(header)
    if isinstance(mark, DateCell):
        raise ComarkerError(
            f"{row.place}: the mark is a date, {mark}. A spreadsheet makes one of 12/15. "
            "Format the column as Text and type the mark again."
        )
    return mark


def read_document(path: Path) -> str:
    """The text of one file. Raises ValueError with the cause."""
    if path.suffix.lower() not in TEXT_SUFFIXES:
        raise ValueError(f"{path.suffix} files cannot be read; typed text is needed, saved as .txt")
    try:
        return decode(path.read_bytes()).replace("\r\n", "\n").replace("\r", "\n").strip()
    except OSError as error:
        raise ValueError(error.strerror) from error


def essay_files(inputs: Iterable[Path], apart_from: Collection[Path] = ()) -> list[Path]:
    """The files that the inputs name or hold. Those `apart_from` are passed over inside folders."""
    passed_over = {path.resolve() for path in apart_from}
    files = []
    for path in inputs:
        if not path.exists():
            raise ComarkerError(f"{path} does not exist. Check the name.")
        if not path.is_dir():
            files.append(path)
            continue
        inside = [
            file
            for file in sorted(path.rglob("*"))
            if file.is_file()
            and file.suffix.lower() not in _NOT_ESSAYS
            and file.resolve() not in passed_over
            and not any(map(_is_clutter, file.relative_to(path).parts))
        ]
        if not inside:
            raise ComarkerError(f"{path} holds no essays. Put a text file in it for each, or name a table.")
        files += inside
    return files


def _is_clutter(name: str) -> bool:
    return name.startswith((".", "~$")) or name.endswith("~") or name.lower() in _CLUTTER


def read_essay_files(files: Sequence[Path], chosen: Columns) -> list[Essay]:
    essays: list[Essay] = []
    for path in files:
        essays += _from_table(path, chosen) if path.suffix.lower() in TABLE_SUFFIXES else [_from_file(path)]
    if len(files) == len(essays) == 1 and not essays[0].text and not essays[0].mark:
        raise ComarkerError(
            f"{files[0]}: {essays[0].unreadable or 'it is empty'}. There is no essay to read."
        )
    return essays


def _from_file(path: Path) -> Essay:
    essay = Essay(plain_id(path.stem.encode(errors="replace").decode()), "", place=str(path))
    try:
        return replace(essay, text=read_document(path))
    except ValueError as error:
        return replace(essay, unreadable=str(error))


def _from_table(path: Path, chosen: Columns) -> Iterator[Essay]:
    text = columns.TEXT.named(chosen.text)
    roles = [
        columns.ID.named(chosen.id),
        text,
        columns.NAME,
        columns.OFF_TOPIC,
        columns.COHORT.named(chosen.cohort),
        columns.PROMPT.named(chosen.prompt),
    ]
    tables = read_tables(path, [*roles, columns.MARK.named(chosen.mark)])
    with_text = [table for table in tables if text.candidates(table.headers)]
    if tables and not with_text:
        raise ComarkerError(
            f"{path} has no column {chosen.text or 'of essay text'} (it has {_listed(tables[0].headers)}). "
            "Call it `text`, or name it with --text-column."
        )
    if not any(table.rows for table in with_text):
        raise ComarkerError(f"{path} is empty. It needs a header row, then a row for each essay.")
    for table in with_text:
        found = find_columns(table.headers, [*roles, mark_role(table, chosen.mark)], table.place)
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
            )


def _listed(headers: Sequence[str]) -> str:
    return ", ".join(repr(header[:30]) for header in headers[:12])


def identified(essays: Sequence[Essay]) -> list[Essay]:
    """The essays, each with an id of its own. A missing id comes from the content, never the row."""
    for essay in essays:
        if len(essay.text) > MAX_ESSAY_CHARACTERS:
            raise ComarkerError(
                f"{essay.place or essay.id}: {len(essay.text):,} characters is over the limit of "
                f"{MAX_ESSAY_CHARACTERS:,} for one essay. Shorten it or leave it out."
            )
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
    return named
