"""Where Comarker keeps its own files, and how any file is replaced without risk."""

import os
import secrets
import shutil
import time
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import platformdirs

from comarker.errors import ComarkerError, cause_of
from comarker.wording import Message

HANDOUTS_COMMENT = b"Comarker handouts"
"""A zip ends with its comment."""
_STARTED = time.time()


def _private_folder(name: str, default: Path | None = None) -> Path:
    home = (
        os.environ.get("COMARKER_HOME") or default or platformdirs.user_data_path("comarker", appauthor=False)
    )
    (folder := Path(home, name)).mkdir(mode=0o700, parents=True, exist_ok=True)
    return folder


def encoders_folder() -> Path:
    # Not in the cache: a computer without a network could not fetch them again after a clean-up.
    return _private_folder("encoders")


def gradebooks_folder() -> Path:
    return _private_folder("gradebooks")


def cleaned_folder() -> Path:
    return _private_folder("cleaned")


def desk_folder() -> Path:
    return _private_folder("desk")


def cache_folder() -> Path:
    return _private_folder("cache", platformdirs.user_cache_path("comarker", appauthor=False))


def is_report(path: Path) -> bool:
    """Whether a file is one of Comarker's own web pages, or its zip of handouts."""
    suffix = path.suffix.lower()
    if suffix not in (".html", ".htm", ".zip") or not os.access(path, os.R_OK):
        return False
    with path.open("rb") as file:
        if suffix == ".zip":
            file.seek(max(path.stat().st_size - len(HANDOUTS_COMMENT), 0))
            return file.read() == HANDOUTS_COMMENT
        return b'<meta name="generator" content="Comarker">' in file.read(500)


def check_writable(path: Path, inputs: Iterable[Path] = (), setting: str = "output") -> None:
    """Refuse an output before any work is spent on it."""
    if path.is_dir():
        raise ComarkerError(
            Message("{path} is a folder.", path=path), Message("Name a file to write."), setting
        )
    if not path.parent.is_dir():
        missing = Message("{path}: the folder {folder} does not exist.", path=path, folder=path.parent)
        raise ComarkerError(missing, Message("Create it first."), setting)
    if not path.exists():
        return
    if any(source.exists() and path.samefile(source) for source in inputs):
        clash = Message("{path} is also an input, and would be overwritten.", path=path)
        raise ComarkerError(clash, Message("Write to another file."), setting)
    # Excel and WPS drop the first two characters of longer names; LibreOffice has its own form.
    locks = (f"~${path.name}", f"~${path.name[2:]}", f".~lock.{path.name}#")
    for lock in filter(Path.exists, map(path.with_name, locks)):
        is_open = Message("Close {name}: it is open in a spreadsheet program.", name=path.name)
        raise ComarkerError(is_open, Message("If it is not, delete {lock}.", lock=lock), setting)
    try:
        path.open("r+b").close()
    except PermissionError:
        is_open = Message("Close {name}: it is open in another program, or read-only.", name=path.name)
        raise ComarkerError(is_open, setting=setting) from None


def _remove(path: Path) -> None:
    with suppress(OSError):
        shutil.rmtree(path) if path.is_dir() else path.unlink()


@contextmanager
def scratch_for(path: Path) -> Iterator[Path]:
    """A hidden name beside `path`, for a file or folder. What a killed run left under such a name goes too."""
    path, prefix = path.resolve(), f".{zlib.crc32(os.fsencode(path.resolve().name)):08x}-"
    for left in path.parent.glob(f"{prefix}*.part"):
        with suppress(OSError):
            if left.stat().st_mtime < _STARTED:  # else another run may be writing it
                _remove(left)
    scratch = path.with_name(f"{prefix}{secrets.token_hex(4)}.part")
    try:
        yield scratch
    except OSError as error:
        raise ComarkerError(
            Message("{path} was not written: {cause}.", path=path, cause=cause_of(error))
        ) from error
    finally:
        _remove(scratch)


@contextmanager
def locked(path: Path) -> Iterator[None]:
    """For reading a file and replacing it as one step. The system frees the lock of a run that is killed."""
    from filelock import FileLock

    path = path.resolve()
    with FileLock(path.with_name(f".{path.name}.lock")):
        yield


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """A scratch file to write, which takes the place of `path` only once it is whole."""
    with scratch_for(path) as scratch:
        yield scratch
        with scratch.open("r+b") as written:
            os.fsync(written.fileno())
        if path.exists():
            shutil.copymode(path, scratch)
        scratch.replace(path.resolve())
