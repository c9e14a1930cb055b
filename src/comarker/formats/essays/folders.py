"""The files in folders and zips. Nothing is ever unpacked to disk."""

from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path, PurePath

from comarker.errors import ComarkerError, cause_of
from comarker.formats.archives import MAX_ENTRIES, MAX_UNPACKED_BYTES, Archive, is_clutter
from comarker.formats.documents.reading import check_size
from comarker.formats.tables.reading import check_exists
from comarker.runtime.storage import is_report
from comarker.wording import Message

MAX_ZIP_DEPTH = 3
"""A student's zip, in a download, that a colleague zipped again."""
_BUNDLES = (".pages", ".rtfd")
"""Folders that macOS shows as one document."""


@dataclass(frozen=True)
class Found:
    path: Path
    """The file on disk that is this one, or that holds it."""
    parts: tuple[str, ...]
    """The folders and zips that lead to it, then its name."""
    size: int
    read: Callable[[], bytes]
    fault: str = ""
    """Why it could not be opened, if it is a zip."""

    @property
    def name(self) -> str:
        return self.parts[-1]

    @property
    def suffix(self) -> str:
        return PurePath(self.name).suffix.lower()

    @property
    def place(self) -> str:
        return str(PurePath(*self.parts))


def files_in(path: Path, passed_over: Collection[Path] = ()) -> list[Found]:
    """The file, or all that a folder or a zip holds. `passed_over` are resolved paths to skip in a folder."""
    check_exists(path)
    inside = (
        file
        for file in sorted(path.rglob("*"))
        if file.is_file()
        and file.resolve() not in passed_over
        and not _skipped(file.relative_to(path).parts)
        and not is_report(file)
    )
    found: dict[tuple[str, ...], Found] = {}
    for file in inside if path.is_dir() else [path]:
        parts = tuple(part.encode(errors="replace").decode() for part in file.parts)
        for one in _Unzipping(file).files(Found(file, parts, file.stat().st_size, file.read_bytes)):
            if one.fault and one.parts == parts and file == path:
                raise ComarkerError(
                    Message(
                        "{path} cannot be read: {cause}. Download it again, or unpack it.",
                        path=path,
                        cause=one.fault,
                    )
                )
            ends = (n for n, part in enumerate(one.parts, 1) if part.lower().endswith(_BUNDLES))
            shown = one.parts[: next(ends, None)]
            found[shown] = replace(one, parts=shown)
    return list(found.values())


def _skipped(parts: tuple[str, ...]) -> bool:
    return not parts or is_clutter("/".join(parts)) or parts[-1].endswith("~")


class _Unzipping:
    """One file on disk. The limits count all the zips inside it together."""

    def __init__(self, path: Path) -> None:
        self._path, self._entries, self._bytes = path, 0, 0

    def files(self, file: Found, depth: int = 0) -> Iterator[Found]:
        if file.suffix != ".zip":
            yield file
            return
        try:
            if depth == MAX_ZIP_DEPTH:
                raise ValueError(
                    Message("zips inside zips go over the limit of {depth} deep", depth=MAX_ZIP_DEPTH)
                )
            check_size(file.size, MAX_UNPACKED_BYTES)
            archive = Archive(file.read() if depth else file.path)
        except (ValueError, OSError) as error:
            yield replace(file, fault=cause_of(error))
            return
        self._count(archive)
        entries = {n: tuple(part for part in n.split("/") if part not in ("", ".", "..")) for n in archive}
        wanted = sorted(name for name, parts in entries.items() if not _skipped(parts))
        if not wanted:
            yield replace(file, fault=Message("it is an empty zip"))
        for name in wanted:
            read = partial(archive.__getitem__, name)
            yield from self.files(
                Found(file.path, file.parts + entries[name], archive.size(name), read), depth + 1
            )

    def _count(self, archive: Archive) -> None:
        self._entries += len(archive)
        self._bytes += sum(map(archive.size, archive))
        if self._entries > MAX_ENTRIES or self._bytes > MAX_UNPACKED_BYTES:
            raise ComarkerError(
                Message(
                    "{path}: with the zips inside it, it is over the limit of {count:,} files and {size} GB unpacked.",
                    path=self._path,
                    count=MAX_ENTRIES,
                    size=MAX_UNPACKED_BYTES // 2**30,
                ),
                Message("Unpack it, and name the folder."),
            )
