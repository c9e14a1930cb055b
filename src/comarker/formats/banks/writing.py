"""Writing banks back without some of their questions, or not at all."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from itertools import zip_longest
from operator import attrgetter
from pathlib import Path

from comarker.errors import ComarkerError
from comarker.formats.archives import folder_files, is_clutter
from comarker.formats.banks.bank import Bank, Content, Part, Source
from comarker.formats.banks.reading import FORMATS, load, parse
from comarker.runtime.storage import check_writable, replacing, scratch_for

_content = attrgetter("stem", "options", "answer", "explanation")


@contextmanager
def _refusing(banks: Sequence[Bank]) -> Iterator[None]:
    try:
        yield
    except ValueError as error:
        names = " and ".join(str(bank.path) for bank in banks)
        if len(banks) > 1:
            raise ComarkerError(
                f"{names} cannot be merged whole: {error}. Use their separate copies."
            ) from error
        raise ComarkerError(
            f"{names} cannot be written back whole: {error}. Change that, or delete the duplicates by hand."
        ) from error


def _source(bank: Bank) -> Source:
    if bank.obstacle:
        raise ValueError(bank.obstacle)
    source = load(bank.path, bank.columns)
    if source.digest() != bank.digest:
        raise ComarkerError(f"{bank.path} has changed since it was read. Run the command again.")
    return source


def check_cleanable(bank: Bank) -> None:
    """Refuse a bank that cannot be written back whole, before any work is spent on it."""
    with _refusing([bank]):
        source = _source(bank)
        if check := getattr(FORMATS[bank.format], "check", None):
            check(source, bank)


def _verify(content: Content, parts: Sequence[Part]) -> None:
    first = parts[0].bank
    folders = [part.bank.path.parent for part in parts]
    try:
        again = parse(Source(first.path, content, first.columns, folders), first.format)
    except ComarkerError as error:
        raise ValueError(f"the copy could not be read back ({str(error).rstrip('.')})") from error
    kept = (q for part in parts for n, q in enumerate(part.bank.questions) if n not in part.removed)
    for expected, found in zip_longest(kept, again.questions):
        if expected is None:
            raise ValueError("the copy would hold a question that should not be there")
        if found is None or _content(expected) != _content(found):
            raise ValueError(f"the question at {expected.place} would not read the same in the copy")


def _write_folder(files: Mapping[str, bytes], out: Path) -> None:
    if out.exists():
        if not out.is_dir():
            raise ComarkerError(f"{out} is a file, but this bank is a folder. Name a new folder.")
        present = {name: data for name, data in folder_files(out).items() if not is_clutter(name)}
        if present and present == {name: data for name, data in files.items() if not is_clutter(name)}:
            return
        if any(out.iterdir()):
            raise ComarkerError(f"{out} is a folder that holds other files. Delete it, or name a new one.")
    with scratch_for(out) as scratch:
        scratch.mkdir()
        for name, data in files.items():
            (scratch / name).parent.mkdir(parents=True, exist_ok=True)
            (scratch / name).write_bytes(data)
        if out.exists():
            out.rmdir()
        scratch.rename(out)


def write_merged(banks: Sequence[Bank], removed: Sequence[Collection[int]], out: Path) -> None:
    """One bank from several of one format, each without the questions at its `removed` positions."""
    for bank in banks:
        if bank.path.is_dir() and out.resolve().is_relative_to(bank.path.resolve()):
            raise ComarkerError(
                f"{out} is in the input {bank.path}, which is never changed. Write elsewhere."
            )
    with _refusing(banks):
        if len({bank.format for bank in banks}) > 1:
            raise ValueError("they are in different formats")
        parts = [Part(_source(bank), bank, set(gone)) for bank, gone in zip(banks, removed, strict=True)]
        if len(parts) == 1 and not parts[0].removed:
            content = parts[0].source.content
        else:
            content = FORMATS[banks[0].format].write(parts)
            _verify(content, parts)
        if not isinstance(content, bytes):
            return _write_folder(content, out)
    check_writable(out, [bank.path for bank in banks])
    with replacing(out) as scratch:
        scratch.write_bytes(content)


def write_cleaned(bank: Bank, removed: Collection[int], out: Path) -> None:
    """A copy of the bank without the questions at these positions, and with everything else."""
    write_merged([bank], [removed], out)
