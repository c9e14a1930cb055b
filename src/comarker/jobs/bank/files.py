"""Gathering the questions of several banks, and writing the banks back cleaned."""

import gc
import json
import os
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, replace
from functools import cached_property
from operator import itemgetter
from pathlib import Path

from comarker.errors import ComarkerError
from comarker.formats.banks import (
    BankFile,
    QuestionColumns,
    Source,
    bank_paths,
    check_cleanable,
    cleaned_content,
    load,
    normalised_records,
    read_source,
)
from comarker.formats.banks.bank import Content, NoBank
from comarker.formats.banks.copies import (
    check_apart,
    check_replaceable,
    holds,
    is_replaceable,
    remember,
    save_copies,
)
from comarker.formats.banks.pair_sheet import REMOVAL_HEADERS
from comarker.formats.banks.reading import BankPaths
from comarker.formats.banks.tables.rows import OWN_TABLE
from comarker.formats.banks.writing import saved_suffix
from comarker.formats.tables.reading import read_tables
from comarker.formats.tables.writing import Output, check_output, write_table
from comarker.jobs.read import File, check_replaces_own_table, paths
from comarker.records import Problem, Question
from comarker.records.health import Health
from comarker.runtime.progress import tracked
from comarker.runtime.storage import check_writable, scratch_for
from comarker.wording import Message, joined

BankSource = File | Iterable[File | Question]

QUESTION_HEADERS = ("id", "stem", "options", "answer")
MAX_QUESTION_CHARACTERS = 50_000


@dataclass(frozen=True)
class Questions:
    questions: list[Question]
    problems: list[Problem]
    """The parts that could not be read."""
    obstacles: list[str] = field(default_factory=list)
    """For each bank that could not be written back without its duplicates, why not."""

    @cached_property
    def health(self) -> Health:
        return Health.of(self.questions)


def given_banks(source: BankSource | None) -> tuple[list[Path], list[Question]]:
    """The banks' files, and the caller's own records."""
    given = [source] if isinstance(source, str | os.PathLike) else list(source or ())
    records = normalised_records(item for item in given if isinstance(item, Question))
    return bank_paths(Path(item) for item in given if not isinstance(item, Question)), records


def load_banks(files: Sequence[Path], columns: QuestionColumns | None) -> list[Source]:
    """The files' bytes, not yet read as questions."""
    named = files.named if isinstance(files, BankPaths) else files
    return [load(path, columns or QuestionColumns(), path not in named) for path in files]


@contextmanager
def without_collecting() -> Iterator[None]:
    """A bank makes millions of small objects and no cycles, and looking for cycles takes a fifth of the time."""
    was_on = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_on:
            gc.enable()


@without_collecting()
def _read_files(sources: Sequence[Source]) -> list[BankFile]:
    """A file in a folder that cannot be read is reported with the first bank, unless there is no bank at all."""
    banks, errors, problems = [], [], []
    for source in tracked(sources, Message("Reading banks"), len(sources)):
        try:
            banks.append(read_source(source))
        except ComarkerError as error:
            if not source.in_folder:
                raise
            cause = (
                error.cause
                if isinstance(error, NoBank)
                else Message("it was left out ({cause})", cause=error.message)
            )
            errors.append((cause == OWN_TABLE, error))
            problems += [Problem(str(source.path), cause)] * (cause != OWN_TABLE)
    if errors and not banks:
        raise min(errors, key=itemgetter(0))[1]
    for bank in banks[:1]:
        bank.problems += problems
    return banks


def read_banks(sources: Sequence[Source], records: list[Question]) -> list[BankFile]:
    """Records make one more bank, which has no file."""
    banks = _read_files(sources)
    banks += [BankFile(Path("questions"), "", records)] * bool(records)
    for q in (q for bank in banks for q in bank.questions):
        if (length := len(q.stem) + len(q.answer) + sum(map(len, q.options))) > MAX_QUESTION_CHARACTERS:
            raise ComarkerError(
                Message(
                    "{place}: {length:,} characters is over the limit of {limit:,} for one question. Shorten it or leave it out.",
                    place=q.place or q.id,
                    length=length,
                    limit=MAX_QUESTION_CHARACTERS,
                )
            )
    return banks


def gather_banks(source: BankSource | None, columns: QuestionColumns | None) -> list[BankFile]:
    files, records = given_banks(source)
    return read_banks(load_banks(files, columns), records)


def distinct_ids(banks: Sequence[tuple[Path, Sequence[str]]]) -> list[str]:
    """From each bank's path and ids, every id in turn. One that two banks use gains its file's name."""
    ids = [id_ for _, typed in banks for id_ in typed]
    if len(set(ids)) == len(ids):
        return ids
    users, names, ids = Counter(ids), Counter(path.name for path, _ in banks), []
    for path, typed in banks:
        name, prefix = path.name if names[path.name] == 1 else path.as_posix(), f"{path.name}:"
        ids += [id_ if users[id_] == 1 else f"{name}:{id_.removeprefix(prefix)}" for id_ in typed]
    for id_, count in Counter(ids).most_common(1):
        if count > 1:
            raise ComarkerError(Message("Two questions have the id {id!r}. Give each its own.", id=id_))
    return ids


def bank_ids(banks: Sequence[BankFile]) -> list[tuple[Path, Sequence[str]]]:
    return [(bank.path, [q.id for q in bank.questions]) for bank in banks]


def renamed(questions: Iterable[Question], ids: Sequence[str]) -> list[Question]:
    return [q if q.id == id_ else replace(q, id=id_) for q, id_ in zip(questions, ids, strict=True)]


def identified(banks: Sequence[BankFile]) -> Questions:
    """Every bank's questions in turn, each with an id of its own."""
    questions = renamed((q for bank in banks for q in bank.questions), distinct_ids(bank_ids(banks)))
    return Questions(questions, [problem for bank in banks for problem in bank.problems])


def question_table(questions: Iterable[Question]) -> Output:
    rows = [{**vars(q), "options": json.dumps(q.options, ensure_ascii=False)} for q in questions]
    subject = ["subject"] * any(row["subject"] for row in rows)
    return Output([*QUESTION_HEADERS, *subject], rows, {"stem": 70, "options": 50}, ("id", "answer"))


def read_questions(
    source: BankSource, *, columns: QuestionColumns | None = None, output: File | None = None
) -> Questions:
    """The questions in banks, as `dedupe` sees them. `output` saves them as a table."""
    banks = gather_banks(source, columns)
    found = replace(identified(banks), obstacles=[error.message for error in obstacles(banks)])
    for path in paths(output):
        check_output(path, [bank.path for bank in banks])
        # The table is a bank like any other, so its headers do not show that it is an earlier output.
        with scratch_for(path) as scratch:
            scratch.mkdir()
            write_table(question_table(found.questions), scratch / path.name)
            save_copies({path: (scratch / path.name).read_bytes()}, [bank.path for bank in banks], "output")
    return found


def obstacles(banks: Sequence[BankFile]) -> list[ComarkerError]:
    """For each bank that cannot be written back whole, why not."""
    found = []
    for bank in banks:
        try:
            if bank.format:
                check_cleanable(bank)
        except ComarkerError as error:
            found.append(error)
    return found


def _saved_as(path: Path, bank: BankFile) -> Path:
    return path if saved_suffix(bank) == bank.path.suffix else path.with_suffix(saved_suffix(bank))


@dataclass(frozen=True)
class Cleaning:
    """Where cleaned banks go: one to the file `out`, and several into the folder `out`."""

    banks: Sequence[BankFile]
    out: Path

    @property
    def _into_folder(self) -> bool:
        """Also for the only bank in a folder, unless `out` names a file."""
        only = self.banks[0]
        return len(self.banks) > 1 or (only.in_folder and only.path.is_file() and not self.out.suffix)

    @property
    def copies(self) -> list[Path]:
        if not self._into_folder:
            return [_saved_as(self.out, self.banks[0])]
        names = [_saved_as(bank.path.resolve(), bank).name for bank in self.banks]
        uses = Counter(
            name.casefold() for name in [*names, "removed.csv", f"merged{saved_suffix(self.banks[0])}"]
        )
        return [
            self.out / (name if uses[name.casefold()] == 1 else f"{number}-{name}")
            for number, name in enumerate(names, 1)
        ]

    @property
    def merged(self) -> Path | None:
        first = self.banks[0]
        one_format = len(self.banks) > 1 and len({bank.format for bank in self.banks}) == 1
        return self.out / f"merged{saved_suffix(first) * first.path.is_file()}" if one_format else None

    @property
    def listing(self) -> Path:
        return (
            self.out / "removed.csv"
            if self._into_folder
            else self.out.with_name(f"{self.out.stem}-removed.csv")
        )

    def check(self, others: Sequence[Path]) -> None:
        self.check_places(others)
        for error in self.obstacles():
            raise error

    def check_places(self, others: Sequence[Path]) -> None:
        """Refuse, before any work, to write where something would be lost. `others` are the run's other files."""
        self._check_name()
        targets = [*self.copies, *filter(None, [self.merged])]
        taken = [*others, *(bank.path for bank in self.banks)]
        for path in (*targets, self.listing):
            check_apart(path, taken)
            if path.is_file():
                check_writable(path, taken, "clean")
        check_replaces_own_table(self.listing, REMOVAL_HEADERS, REMOVAL_HEADERS[2:])
        if not all(map(is_replaceable, targets)):
            self._recognise_earlier()
        for path in targets:
            check_replaceable(path, "clean")

    def obstacles(self) -> list[ComarkerError]:
        """Why banks cannot be written back whole, known before any work."""
        return obstacles(self.banks)

    def _check_name(self) -> None:
        first, out = self.banks[0].path, self.out
        same_suffix = out.suffix.lower() in (first.suffix.lower(), saved_suffix(self.banks[0]).lower())
        if not all(bank.format for bank in self.banks):
            line = Message("Only files can be cleaned. For your own records, use the result's `removed`.")
        elif not out.resolve().parent.is_dir():
            line = Message(
                "{path}: the folder {folder} does not exist. Create it first.", path=out, folder=out.parent
            )
        elif self._into_folder and (out.is_file() or (same_suffix and out.suffix)):
            line = Message("Several banks are cleaned into a folder, and {path} is a file's name.", path=out)
        elif not self._into_folder and first.is_file() and (not same_suffix or out.is_dir()):
            line = Message(
                "A cleaned bank keeps its format, so {path} must be a file that ends in {suffix}.",
                path=out,
                suffix=first.suffix,
            )
        else:
            return
        raise ComarkerError(line, setting="clean")

    def _recognise_earlier(self) -> None:
        """A copy that was moved here, or made on another computer, is still the banks less what its list names."""
        with suppress(ComarkerError):
            tables = read_tables(self.listing, []) if self.listing.is_file() else ()
            listed = {row.cells["removed"] for table in tables for row in table.rows}
            ids = distinct_ids(bank_ids(self.banks))
            for path, content in self._contents(n for n, id_ in enumerate(ids) if id_ in listed)[0].items():
                if tables and holds(path, content):
                    remember(path, content, [bank.path for bank in self.banks])

    def _contents(self, removed: Iterable[int]) -> tuple[dict[Path, Content], list[str]]:
        """What to write where, and why no merged bank is among them."""
        gone, start, removed = [], 0, set(removed)
        for bank in self.banks:
            gone.append({place for place in range(len(bank.questions)) if start + place in removed})
            start += len(bank.questions)
        contents = {
            copy: cleaned_content([bank], [places])
            for copy, bank, places in zip(self.copies, self.banks, gone, strict=True)
        }
        try:
            return contents | ({self.merged: cleaned_content(self.banks, gone)} if self.merged else {}), []
        except ComarkerError as error:
            return contents, [error.line]

    def write(self, removed: Iterable[int], listing: Output | Mapping[str, str]) -> str:
        """`removed` are places among all of the banks' questions. Returns what to tell the editor."""
        contents, notes = self._contents(removed)
        with scratch_for(self.out):  # which words a failure to write
            if self._into_folder:
                self.out.mkdir(exist_ok=True)
            save_copies(contents, [bank.path for bank in self.banks])
            if notes and self.merged and self.merged.is_file() and is_replaceable(self.merged):
                self.merged.unlink()  # it would pass for this run's
        if not isinstance(listing, Output):
            listing = Output(REMOVAL_HEADERS[:2], [{"removed": a, "kept": b} for a, b in listing.items()])
        write_table(listing, self.listing)
        if any(saved_suffix(bank) != bank.path.suffix for bank in self.banks):
            notes.append(
                Message(
                    "The copy of an xls file is an xlsx file. It has the cells' values, without formatting, formulas or comments, and hidden rows are shown."
                )
            )
        written = self.out if self._into_folder else self.copies[0]
        done = Message("Wrote {path}. {listing} lists what was removed.", path=written, listing=self.listing)
        return joined([*notes, done], "\n")
