"""Which files are banks, in which format, and what they hold."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path
from types import ModuleType

from comarker.errors import ComarkerError
from comarker.formats.archives import folder_files, is_clutter
from comarker.formats.banks import delimited, jsonlines, workbook
from comarker.formats.banks.bank import Bank, QuestionColumns, Source

FORMATS: dict[str, ModuleType] = {
    "csv": delimited,
    "jsonl": jsonlines,
    "xlsx": workbook,
}
"""Each has `read(source, bank)` and `write(parts)`, and may have `check(source, bank)`."""

_SUFFIXES = {
    **dict.fromkeys((".csv", ".tsv"), "csv"),
    **dict.fromkeys((".jsonl", ".ndjson"), "jsonl"),
    **dict.fromkeys((".zip", ".imscc"), "qti-zip"),
    **dict.fromkeys((".xml", ".qti"), "qti"),
    **{".xlsx": "xlsx", ".docx": "docx", ".gift": "gift", ".aiken": "aiken", ".txt": "text"},
}
_UNREAD_SUFFIXES = (".xls", ".doc", ".wps", ".et", ".ods", ".odt", ".rtf", ".pdf")
"""Files that may well be banks. A folder yields them, so that they are refused and not overlooked."""
_QTI_ROOT = re.compile(rb"<(?:\w+:)?(?:questestinterop|assessmentItem)[\s>]")
_OPENING_BYTES = 8192


def _is_qti(path: Path) -> bool:
    if _SUFFIXES.get(path.suffix.lower()) != "qti":
        return False
    with path.open("rb") as file:
        return bool(_QTI_ROOT.search(file.read(_OPENING_BYTES).replace(b"\0", b"")))


def _banks_in(folder: Path) -> Iterator[Path]:
    entries = sorted(path for path in folder.iterdir() if not is_clutter(path.name))
    files = [p for p in entries if p.is_file() and p.suffix.lower() in (*_SUFFIXES, *_UNREAD_SUFFIXES)]
    if (folder / "imsmanifest.xml").is_file() or (files and all(map(_is_qti, files))):
        yield folder
        return
    for path in entries:
        if path.is_dir() and not path.is_symlink():
            yield from _banks_in(path)
        elif path in files and path.stem.lower() not in ("readme", "license"):
            yield path


def bank_paths(inputs: Iterable[Path]) -> list[Path]:
    """A folder that is a QTI package is one bank. Any other stands for the banks in and under it."""
    found: dict[Path, Path] = {}
    for path in inputs:
        if not path.exists():
            raise ComarkerError(f"{path} does not exist. Check the name.")
        try:
            banks = [*_banks_in(path)] if path.is_dir() else [path]
        except OSError as error:
            raise ComarkerError(f"{error.filename} cannot be read: {error.strerror}.") from error
        if not banks:
            raise ComarkerError(f"{path} holds no question bank. Name a file, or the folder that has them.")
        for bank in banks:
            found.setdefault(bank.resolve(), bank)
    return [*found.values()]


def load(path: Path, columns: QuestionColumns) -> Source:
    try:
        return Source(
            path, folder_files(path) if path.is_dir() else path.read_bytes(), columns, [path.parent]
        )
    except FileNotFoundError:
        raise ComarkerError(f"{path} does not exist. Check the name.") from None
    except OSError as error:
        raise ComarkerError(f"{path} cannot be read: {error.strerror}.") from error


def _format(source: Source) -> str:
    name = "qti-folder" if source.path.is_dir() else _SUFFIXES.get(source.path.suffix.lower())
    if name is None:
        raise ComarkerError(
            f"{source.path} is not a kind of bank that can be read. "
            "Save it as CSV, xlsx, JSON Lines, docx, text, GIFT, Moodle XML or QTI."
        )
    # DETECT
    return name


def parse(source: Source, format: str) -> Bank:
    bank = Bank(source.path, format, columns=source.columns)
    FORMATS[format].read(source, bank)
    return bank


def _make_ids_unique(bank: Bank) -> None:
    taken = {question.id for question in bank.questions}
    if len(taken) == len(bank.questions):
        return
    seen: Counter[str] = Counter()
    for position, question in enumerate(bank.questions):
        seen[question.id] += 1
        if seen[question.id] > 1:
            while (id := f"{question.id}#{seen[question.id]}") in taken:
                seen[question.id] += 1
            bank.questions[position] = replace(question, id=id)


def read_bank(path: Path, columns: QuestionColumns) -> Bank:
    try:
        source = load(path, columns)
        bank = parse(source, _format(source))
    except (ValueError, RecursionError) as error:
        cause = "it is nested too deeply" if isinstance(error, RecursionError) else error
        raise ComarkerError(f"{path} cannot be read: {cause}. Save or export it again.") from error
    if not bank.questions:
        first = "".join(f" {problem.place}: {problem.cause}." for problem in bank.problems[:1])
        raise ComarkerError(
            f"{path} holds no question that can be read.{first or ' Check that it is the right file.'}"
        )
    _make_ids_unique(bank)
    bank.digest = source.digest()
    return bank
