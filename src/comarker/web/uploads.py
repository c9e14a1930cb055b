"""Files from the browser, kept under names that cannot lead anywhere else."""

import os
import re
import secrets
import shutil
import threading
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Annotated

from fastapi import File, UploadFile

from comarker.errors import ComarkerError
from comarker.formats.archives import is_clutter, safe_name
from comarker.formats.tables.columns import Role
from comarker.formats.tables.reading import MAX_TABLE_BYTES, TABLE_SUFFIXES, read_tables
from comarker.web import pictures
from comarker.web.state import AppState
from comarker.web.store.core import Item
from comarker.wording import Message

MAX_UPLOAD_BYTES = MAX_TABLE_BYTES
ONE_READER = threading.Lock()
"""PDFium must never run on two threads at once."""

Files = Annotated[list[UploadFile], File(default_factory=list)]


def named(files: Sequence[UploadFile]) -> list[tuple[str, UploadFile]]:
    """A file box that was left empty sends a file with no name."""
    names = (re.split(r"[/\\]", file.filename or "")[-1] for file in files)
    return [(safe_name(n), file) for n, file in zip(names, files, strict=True) if n and not is_clutter(n)]


def title(files: Sequence[UploadFile]) -> str:
    stems = [Path(name).stem for name, _ in named(files)]
    return stems[0] if len(stems) == 1 else f"{min(stems)} … {max(stems)}" if stems else ""


def save(files: Sequence[UploadFile], folder: Path) -> list[Path]:
    paths = []
    for name, file in named(files):
        if (path := folder / name).exists():
            raise ComarkerError(Message("Two files are called {name}. Rename one.", name=name))
        with path.open("xb") as copy:
            shutil.copyfileobj(file.file, copy)
            copy.flush()
            os.fsync(copy.fileno())
        paths.append(path)
    if not paths:
        raise ComarkerError(Message("Choose a file first."))
    return paths


def receive(app: AppState, item: Item, files: Sequence[UploadFile], **changes: object) -> Item:
    """Make these the item's upload, in place of any earlier one."""
    name = secrets.token_hex(4)
    with app.scratch(item) as scratch:
        (scratch / name).mkdir()
        save(files, scratch / name)
        (scratch / name).rename(app.folder_of(item) / name)
    with app.store.tables() as tables:
        earlier = tables.item(item.id)
        item = tables.update(item.id, upload=name, paper={}, **changes)
    discard(app, earlier)
    return item


def discard(app: AppState, item: Item) -> None:
    if item.upload:
        shutil.rmtree(app.folder_of(item) / item.upload, ignore_errors=True)
        pictures.drop_unused(app, item)


def uploaded(app: AppState, item: Item) -> list[Path]:
    return sorted((app.folder_of(item) / item.upload).glob("*")) if item.upload else []


def headers(files: Sequence[Path], roles: Sequence[Role], header_row: int | None = None) -> list[str]:
    """The columns to choose from. A table that cannot be read has none, and reading it says why."""
    found: list[str] = []
    for path in (path for path in files if path.suffix.lower() in TABLE_SUFFIXES):
        with suppress(ComarkerError):
            tables = read_tables(path, roles, header_row)
            found += (header for table in tables if not table.hidden for header in table.headers)
    return list(dict.fromkeys(found))
