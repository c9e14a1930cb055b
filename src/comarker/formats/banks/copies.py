"""Saving copies of banks over nothing but what was saved in the same place before.

A copy is in its bank's own format, so nothing in it can say who wrote it. Its hash is kept instead.
"""

import hashlib
import os
from collections.abc import Iterable, Mapping, Sequence
from contextlib import ExitStack, suppress
from pathlib import Path

from comarker.errors import ComarkerError
from comarker.formats.banks.bank import Content, digest_of
from comarker.runtime.storage import check_writable, cleaned_folder, replacing, scratch_for
from comarker.wording import Message

_LITTER = (".ds_store", "thumbs.db", "desktop.ini")


def _digest(content: Content) -> str:
    if not isinstance(content, bytes):
        content = {name: content[name] for name in sorted(content) if Path(name).name.lower() not in _LITTER}
    return digest_of(content)


def _content_at(path: Path) -> Content:
    if not path.is_dir():
        return path.read_bytes()
    return {
        file.relative_to(path).as_posix(): file.read_bytes() for file in path.rglob("*") if file.is_file()
    }


def _record(path: Path) -> Path:
    return cleaned_folder() / hashlib.sha256(os.fsencode(path.resolve())).hexdigest()[:32]


def holds(path: Path, content: Content) -> bool:
    with suppress(OSError):
        return _digest(_content_at(path)) == _digest(content)
    return False


def is_replaceable(path: Path) -> bool:
    """Whether nothing is there, or a copy that is as it was saved."""
    with suppress(OSError):
        if not path.exists() or (path.is_dir() and not any(path.iterdir())):
            return True
        return _record(path).read_text("ascii").split()[:1] == [_digest(_content_at(path))]
    return False


def remember(path: Path, content: Content, banks: Iterable[Path]) -> None:
    with suppress(OSError):  # without its record a copy is only harder to replace
        _record(path).write_text(
            " ".join([_digest(content), *(_record(bank).name for bank in banks)]), "ascii"
        )


def copies_among(paths: Sequence[Path]) -> set[Path]:
    """Those that are as they were saved, and were made only from others among them."""
    names, copies = {_record(path).name for path in paths}, set()
    for path in paths:
        with suppress(OSError):
            banks = {*_record(path).read_text("ascii").split()[1:]}
            if banks and banks <= names and is_replaceable(path):
                copies.add(path)
    return copies if len(copies) < len(paths) else set()


def check_replaceable(path: Path, setting: str) -> None:
    if is_replaceable(path):
        return
    if _record(path).exists():
        line = Message(
            "{path} has been changed since Comarker wrote it, and the changes would be lost.", path=path
        )
    elif path.is_dir():
        line = Message("{path} is a folder that holds other files, which would be lost.", path=path)
    else:
        line = Message("{path} holds other data, which would be lost.", path=path)
    raise ComarkerError(line, Message("Move it, or write to another name."), setting)


def check_apart(path: Path, others: Iterable[Path]) -> None:
    """Refuse a copy that is, lies in or would hold one of the run's other files."""
    for other in others:
        if path.resolve().is_relative_to(other.resolve()) or other.resolve().is_relative_to(path.resolve()):
            raise ComarkerError(
                Message(
                    "{path} is also an input or output, or is inside one, and would be overwritten.",
                    path=path,
                ),
                Message("Move it, or write to another name."),
                "clean",
            )


def save_copies(copies: Mapping[Path, Content], banks: Sequence[Path], setting: str = "clean") -> None:
    """None takes its place until all are whole. `banks` are what they were made from."""
    changed = {
        path: content for path, content in copies.items() if is_replaceable(path) or not holds(path, content)
    }
    for path, content in changed.items():
        check_replaceable(path, setting)
        if isinstance(content, bytes):
            check_writable(path, setting=setting)
    with ExitStack() as stack:
        folders = {}
        for path, content in changed.items():
            if isinstance(content, bytes):
                stack.enter_context(replacing(path)).write_bytes(content)
                continue
            folders[path] = scratch = stack.enter_context(scratch_for(path))
            (scratch / "new").mkdir(parents=True)
            for name, data in content.items():
                (scratch / "new" / name).parent.mkdir(parents=True, exist_ok=True)
                (scratch / "new" / name).write_bytes(data)
        for path, scratch in folders.items():
            if (target := path.resolve()).exists():
                target.rename(scratch / "old")
            (scratch / "new").rename(target)
    for path, content in copies.items():
        remember(path, content, banks)
