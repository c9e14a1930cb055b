"""Which files are banks, in which format, and what they hold."""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from stat import S_ISDIR
from types import ModuleType

from comarker.errors import ComarkerError, cause_of
from comarker.formats.archives import folder_files, is_clutter, local_name, parse_xml
from comarker.formats.banks.bank import NOT_A_QUESTION, BankFile, NoBank, QuestionColumns, Source
from comarker.formats.banks.copies import copies_among
from comarker.formats.banks.plaintext import with_line_feeds
from comarker.formats.banks.programs import aiken, anki, blackboard, brightspace, gift, moodle, qti
from comarker.formats.banks.soundness import check_sound
from comarker.formats.banks.tables import delimited, jsonlines, jsonobjects, workbook, xls
from comarker.formats.banks.typed import markdown, numbered, webpage, word
from comarker.formats.documents.pictures import beside, picture
from comarker.wording import Message, joined

FORMATS: dict[str, ModuleType] = {
    "csv": delimited,
    "jsonl": jsonlines,
    "json": jsonobjects,
    "xlsx": workbook,
    "xls": xls,
    "moodle": moodle,
    "gift": gift,
    "aiken": aiken,
    "anki": anki,
    "blackboard": blackboard,
    "brightspace": brightspace,
    **dict.fromkeys(("qti", "qti-zip", "qti-folder"), qti),
    "text": numbered,
    "markdown": markdown,
    "html": webpage,
    "docx": word,
}
"""Each has `read(source, bank)` and `write(parts)`, and may have `fits(text)`, `check(source, bank)` and `SAVED_AS`."""

SUFFIXES = {
    **dict.fromkeys((".csv", ".tsv"), "csv"),
    **dict.fromkeys((".jsonl", ".ndjson"), "jsonl"),
    **dict.fromkeys((".zip", ".imscc"), "qti-zip"),
    **dict.fromkeys((".xml", ".qti"), "qti"),
    **dict.fromkeys((".md", ".markdown"), "markdown"),
    **{".xlsx": "xlsx", ".xls": "xls", ".docx": "docx", ".json": "json"},
    **{".gift": "gift", ".aiken": "aiken", ".txt": "text"},
}
_BY_CONTENT = {
    "csv": ("blackboard", "brightspace"),
    "text": ("html", "blackboard", "brightspace", "csv", "anki", "gift", "aiken", "markdown"),
}
"""The formats that share a suffix, in the order in which they are tried."""
_UNREAD_SUFFIXES = (".doc", ".wps", ".et", ".ods", ".odt", ".rtf", ".pdf")
"""Files that may well be banks. A folder yields them, so that they are reported and not overlooked."""
_QTI_ROOT = re.compile(rb"<(?:\w+:)?(?:questestinterop|assessmentItem|assessmentTest)[\s>]")
_NO_QUESTION = Message("it holds no question")
_OPENING_BYTES = 8192
_OPENING_CHARACTERS = 200_000


def _is_qti(path: Path) -> bool:
    if SUFFIXES.get(path.suffix.lower()) != "qti":
        return False
    with path.open("rb") as file:
        return bool(_QTI_ROOT.search(file.read(_OPENING_BYTES).replace(b"\0", b"")))


def _may_be_bank(path: Path) -> bool:
    known = path.suffix.lower() in (*SUFFIXES, *_UNREAD_SUFFIXES)
    return known and path.stem.lower() not in ("readme", "license") and path.is_file()


def _banks_in(folder: Path) -> Iterator[Path]:
    entries = sorted(path for path in folder.iterdir() if not is_clutter(path.name))
    under = (
        p for p in folder.rglob("*") if _may_be_bank(p) and not is_clutter(p.relative_to(folder).as_posix())
    )
    only_qti = (_is_qti(p) for p in under if p.suffix.lower() not in (".md", ".json"))
    if (folder / qti.MANIFEST).is_file() or (
        any(map(_is_qti, filter(Path.is_file, entries))) and all(only_qti)
    ):
        yield folder
        return
    for path in entries:
        if path.is_dir() and not path.is_symlink():
            yield from _banks_in(path)
        elif _may_be_bank(path):
            yield path


class BankPaths(list[Path]):
    def __init__(self, paths: Iterable[Path], named: Collection[Path]) -> None:
        super().__init__(paths)
        self.named = named
        """The others were found in folders, and need not be banks."""


def bank_paths(inputs: Iterable[Path]) -> BankPaths:
    """A folder that is a QTI package is one bank. Any other stands for the banks in and under it, but not their copies."""
    found: dict[Path, Path] = {}
    named = set()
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
        named |= {found[path.resolve()]} if banks == [path] else set()
    copies = copies_among([*found.values()]) - named if len(named) < len(found) else set()
    return BankPaths((path for path in found.values() if path not in copies), named)


def load(path: Path, columns: QuestionColumns, in_folder: bool = False) -> Source:
    with _reading(path):
        content = folder_files(path) if path.is_dir() else path.read_bytes()
        return Source(path, content, columns, [path.parent], in_folder=in_folder)


def _format(source: Source) -> str:
    name = "qti-folder" if source.path.is_dir() else SUFFIXES.get(source.path.suffix.lower())
    if name is None:
        raise ComarkerError(
            Message(
                "{path} is not a kind of bank that can be read. "
                "Save it as CSV, xlsx, JSON, docx, text, Markdown, GIFT, Moodle XML or QTI.",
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
    if name == "json":
        return name if source.text.strip() and jsonobjects.is_one_value(source) else "jsonl"
    if name in _BY_CONTENT:
        opening = with_line_feeds(source.text[:_OPENING_CHARACTERS])
        shared = ("anki",) * anki.has_headers(opening) + _BY_CONTENT[name]
        return next((one for one in shared if FORMATS[one].fits(opening)), name)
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
        error = NoBank(joined([Message("{path} holds no question that can be read.", path=path), first]))
        raise error.because(_NO_QUESTION)
    if not bank.questions and not bank.problems:
        bank.report(str(path), _NO_QUESTION)
    check_sound(bank)
    _make_ids_unique(bank)
    bank.digest, bank.pictures, bank.in_folder = source.digest(), source.pictures, source.in_folder
    return bank


def has_same_pictures(bank: BankFile) -> bool:
    """Whether the pictures beside it are as they were when it was read."""
    find = beside([bank.path.parent])
    return all(picture(find(name)) == mark for name, mark in bank.pictures.items())
