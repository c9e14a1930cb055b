"""Which files are banks, in which format, and what they hold."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from stat import S_ISDIR
from types import ModuleType

from comarker.errors import ComarkerError, cause_of
from comarker.formats.archives import folder_files, is_clutter, local_name, parse_xml
from comarker.formats.banks import (
    aiken,
    delimited,
    gift,
    jsonlines,
    markdown,
    moodle,
    numbered,
    qti,
    webpage,
    word,
    workbook,
)
from comarker.formats.banks.bank import NOT_A_QUESTION, BankFile, QuestionColumns, Source
from comarker.formats.documents.pictures import beside, picture
from comarker.wording import Message, joined

FORMATS: dict[str, ModuleType] = {
    "csv": delimited,
    "jsonl": jsonlines,
    "xlsx": workbook,
    "moodle": moodle,
    "gift": gift,
    "aiken": aiken,
    **dict.fromkeys(("qti", "qti-zip", "qti-folder"), qti),
    "text": numbered,
    "markdown": markdown,
    "html": webpage,
    "docx": word,
}
"""Each has `read(source, bank)` and `write(parts)`, and may have `check(source, bank)`."""

_SUFFIXES = {
    **dict.fromkeys((".csv", ".tsv"), "csv"),
    **dict.fromkeys((".jsonl", ".ndjson"), "jsonl"),
    **dict.fromkeys((".zip", ".imscc"), "qti-zip"),
    **dict.fromkeys((".xml", ".qti"), "qti"),
    **{
        ".xlsx": "xlsx",
        ".docx": "docx",
        ".gift": "gift",
        ".aiken": "aiken",
        ".txt": "text",
        ".md": "markdown",
    },
}
_UNREAD_SUFFIXES = (".xls", ".doc", ".wps", ".et", ".ods", ".odt", ".rtf", ".pdf")
"""Files that may well be banks. A folder yields them, so that they are refused and not overlooked."""
_QTI_ROOT = re.compile(rb"<(?:\w+:)?(?:questestinterop|assessmentItem|assessmentTest)[\s>]")
_OPENING_BYTES = 8192
_OPENING_CHARACTERS = 200_000


def _is_qti(path: Path) -> bool:
    if _SUFFIXES.get(path.suffix.lower()) != "qti":
        return False
    with path.open("rb") as file:
        return bool(_QTI_ROOT.search(file.read(_OPENING_BYTES).replace(b"\0", b"")))


def _may_be_bank(path: Path) -> bool:
    known = path.suffix.lower() in (*_SUFFIXES, *_UNREAD_SUFFIXES)
    return known and path.stem.lower() not in ("readme", "license") and path.is_file()


def _banks_in(folder: Path) -> Iterator[Path]:
    entries = sorted(path for path in folder.iterdir() if not is_clutter(path.name))
    under = (
        p for p in folder.rglob("*") if _may_be_bank(p) and not is_clutter(p.relative_to(folder).as_posix())
    )
    if (folder / qti.MANIFEST).is_file() or (any(map(_may_be_bank, entries)) and all(map(_is_qti, under))):
        yield folder
        return
    for path in entries:
        if path.is_dir() and not path.is_symlink():
            yield from _banks_in(path)
        elif _may_be_bank(path):
            yield path


def bank_paths(inputs: Iterable[Path]) -> list[Path]:
    """A folder that is a QTI package is one bank. Any other stands for the banks in and under it."""
    found: dict[Path, Path] = {}
    for path in inputs:
        with _reading(path):
            banks = [*_banks_in(path)] if S_ISDIR(path.stat().st_mode) else [path]
        if not banks:
            raise ComarkerError(
                Message("{path} holds no question bank.", path=path),
                Message("Name a file, or the folder that has them."),
            )
        for bank in banks:
            found.setdefault(bank.resolve(), bank)
    return [*found.values()]


def load(path: Path, columns: QuestionColumns) -> Source:
    with _reading(path):
        return Source(
            path, folder_files(path) if path.is_dir() else path.read_bytes(), columns, [path.parent]
        )


def _format(source: Source) -> str:
    name = "qti-folder" if source.path.is_dir() else _SUFFIXES.get(source.path.suffix.lower())
    if name is None:
        raise ComarkerError(
            Message(
                "{path} is not a kind of bank that can be read. "
                "Save it as CSV, xlsx, JSON Lines, docx, text, GIFT, Moodle XML or QTI.",
                path=source.path,
            )
        )
    if name == "qti":
        root = local_name(parse_xml(source.data))
        if root not in ("quiz", *qti.ROOTS):
            raise ComarkerError(
                Message(
                    "{path} is neither Moodle XML nor QTI 1.2 or 2.x questions. "
                    "If it is part of a package, give the whole package.",
                    path=source.path,
                )
            )
        return "moodle" if root == "quiz" else name
    if name == "text":
        opening = source.text[:_OPENING_CHARACTERS]
        return next(
            (one for one in ("html", "gift", "aiken", "markdown") if FORMATS[one].fits(opening)), name
        )
    return name


def parse(source: Source, format: str) -> BankFile:
    bank = BankFile(source.path, format, columns=source.columns)
    FORMATS[format].read(source, bank)
    return bank


def _make_ids_unique(bank: BankFile) -> None:
    taken = {question.id for question in bank.questions}
    if len(taken) == len(bank.questions):
        return
    uses: Counter[str] = Counter()
    for position, question in enumerate(bank.questions):
        uses[question.id] += 1
        if uses[question.id] > 1:
            while (id := f"{question.id}#{uses[question.id]}") in taken:
                uses[question.id] += 1
            bank.questions[position] = replace(question, id=id)


@contextmanager
def _reading(path: Path) -> Iterator[None]:
    try:
        yield
    except FileNotFoundError:
        raise ComarkerError(
            Message("{path} does not exist.", path=path), Message("Check the name.")
        ) from None
    except OSError as error:
        line = Message("{path} cannot be read: {cause}.", path=error.filename or path, cause=cause_of(error))
        raise ComarkerError(line) from error
    except (ValueError, RecursionError) as error:
        cause = Message("it is nested too deeply") if isinstance(error, RecursionError) else cause_of(error)
        line = Message("{path} cannot be read: {cause}. Save or export it again.", path=path, cause=cause)
        raise ComarkerError(line) from error


def read_bank(path: Path, columns: QuestionColumns) -> BankFile:
    return read_source(load(path, columns))


def read_source(source: Source) -> BankFile:
    with _reading(path := source.path):
        bank = parse(source, _format(source))
    # An export may hold only descriptions or categories, and that must not stop a run on its whole folder.
    exported = FORMATS[bank.format] in (gift, moodle, qti) and bool(source.content)
    if not bank.questions and not (exported and all(p.cause == NOT_A_QUESTION for p in bank.problems)):
        causes = (Message("{place}: {cause}.", place=p.place, cause=p.cause) for p in bank.problems)
        first = next(causes, Message("Check that it is the right file."))
        raise ComarkerError(joined([Message("{path} holds no question that can be read.", path=path), first]))
    if not bank.questions and not bank.problems:
        bank.report(str(path), Message("it holds no question"))
    _make_ids_unique(bank)
    bank.digest, bank.pictures = source.digest(), source.pictures
    return bank


def has_same_pictures(bank: BankFile) -> bool:
    """Whether the pictures beside it are as they were when it was read."""
    find = beside([bank.path.parent])
    return all(picture(find(name)) == mark for name, mark in bank.pictures.items())
