"""Gathering the questions of several banks, and writing the banks back cleaned."""

import json
import os
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from comarker.errors import ComarkerError
from comarker.formats.banks import (
    Bank,
    QuestionColumns,
    bank_paths,
    check_cleanable,
    read_bank,
    write_cleaned,
    write_merged,
)
from comarker.formats.tables.writing import Output, check_output, write_table
from comarker.jobs.read import File, check_replaces_own_table, paths
from comarker.records import Problem, Question
from comarker.runtime.progress import tracked
from comarker.runtime.storage import check_writable, scratch_for

BankSource = File | Iterable[File | Question]

QUESTION_HEADERS, REMOVAL_HEADERS = ("id", "stem", "options", "answer"), ("removed", "kept")
MAX_QUESTION_CHARACTERS = 50_000


@dataclass(frozen=True)
class Questions:
    questions: list[Question]
    problems: list[Problem]
    """The parts that could not be read."""


def given_banks(source: BankSource | None) -> tuple[list[Path], list[Question]]:
    """The banks' files, and the caller's own records."""
    given = [source] if isinstance(source, str | os.PathLike) else list(source or ())
    records = [
        replace(q, id=str(q.id), options=tuple(q.options), answer=q.answer or "")
        for q in given
        if isinstance(q, Question)
    ]
    return bank_paths(Path(item) for item in given if not isinstance(item, Question)), records


def read_banks(files: Sequence[Path], records: list[Question], columns: QuestionColumns | None) -> list[Bank]:
    """Records make one more bank, which has no file."""
    banks = [
        read_bank(path, columns or QuestionColumns()) for path in tracked(files, "Reading banks", len(files))
    ]
    banks += [Bank(Path("questions"), "", records)] * bool(records)
    for q in (q for bank in banks for q in bank.questions):
        if (length := len(q.stem) + len(q.answer) + sum(map(len, q.options))) > MAX_QUESTION_CHARACTERS:
            raise ComarkerError(
                f"{q.place or q.id}: {length:,} characters is over the limit of {MAX_QUESTION_CHARACTERS:,} "
                "for one question. Shorten it or leave it out."
            )
    return banks


def gather_banks(source: BankSource | None, columns: QuestionColumns | None) -> list[Bank]:
    return read_banks(*given_banks(source), columns)


def distinct_ids(banks: Sequence[tuple[Path, Sequence[str]]]) -> list[str]:
    """From each bank's path and ids, every id in turn. One that two banks use gains its file's name."""
    ids = [id_ for _, own in banks for id_ in own]
    if len(set(ids)) == len(ids):
        return ids
    users, names, ids = Counter(ids), Counter(path.name for path, _ in banks), []
    for path, own in banks:
        name, prefix = path.name if names[path.name] == 1 else path.as_posix(), f"{path.name}:"
        ids += [id_ if users[id_] == 1 else f"{name}:{id_.removeprefix(prefix)}" for id_ in own]
    for id_, count in Counter(ids).most_common(1):
        if count > 1:
            raise ComarkerError(f"Two questions have the id {id_!r}. Give each its own.")
    return ids


def bank_ids(banks: Sequence[Bank]) -> list[tuple[Path, Sequence[str]]]:
    return [(bank.path, [q.id for q in bank.questions]) for bank in banks]


def renamed(questions: Iterable[Question], ids: Sequence[str]) -> list[Question]:
    return [q if q.id == id_ else replace(q, id=id_) for q, id_ in zip(questions, ids, strict=True)]


def identified(banks: Sequence[Bank]) -> Questions:
    """Every bank's questions in turn, each with an id of its own."""
    questions = renamed((q for bank in banks for q in bank.questions), distinct_ids(bank_ids(banks)))
    return Questions(questions, [problem for bank in banks for problem in bank.problems])


def question_table(questions: Iterable[Question]) -> Output:
    rows = [{**vars(q), "options": json.dumps(q.options, ensure_ascii=False)} for q in questions]
    return Output(QUESTION_HEADERS, rows, {"stem": 70, "options": 50}, ("id", "answer"))


def read_questions(
    source: BankSource, *, columns: QuestionColumns | None = None, output: File | None = None
) -> Questions:
    """The questions in banks, as `dedupe` sees them. `output` saves them as a table."""
    banks = gather_banks(source, columns)
    found = identified(banks)
    for path in paths(output):
        check_output(path, [bank.path for bank in banks])
        check_replaces_own_table(path, QUESTION_HEADERS)
        write_table(question_table(found.questions), path)
    return found


@dataclass(frozen=True)
class Cleaning:
    """Where cleaned banks go: one to the file `out`, and several into the folder `out`."""

    banks: Sequence[Bank]
    out: Path

    @property
    def copies(self) -> list[Path]:
        if len(self.banks) == 1:
            return [self.out]
        names = [bank.path.resolve().name for bank in self.banks]
        uses = Counter(
            name.casefold() for name in [*names, "removed.csv", f"merged{self.banks[0].path.suffix}"]
        )
        return [
            self.out / (name if uses[name.casefold()] == 1 else f"{number}-{name}")
            for number, name in enumerate(names, 1)
        ]

    @property
    def merged(self) -> Path | None:
        one_format = len(self.banks) > 1 and len({bank.format for bank in self.banks}) == 1
        return (
            self.out / f"merged{self.banks[0].path.suffix * self.banks[0].path.is_file()}"
            if one_format
            else None
        )

    @property
    def listing(self) -> Path:
        return (
            self.out / "removed.csv"
            if len(self.banks) > 1
            else self.out.with_name(f"{self.out.stem}-removed.csv")
        )

    def check(self, others: Sequence[Path]) -> None:
        """Refuse before any work. `others` are the run's other inputs and outputs."""
        if not all(bank.format for bank in self.banks):
            raise ComarkerError(
                "Only files can be cleaned. For your own records, use the result's `removed`."
            )
        if not self.out.resolve().parent.is_dir():
            raise ComarkerError(f"{self.out}: the folder {self.out.parent} does not exist. Create it first.")
        first = self.banks[0].path
        if len(self.banks) > 1 and (
            self.out.is_file() or self.out.suffix.lower() == first.suffix.lower() != ""
        ):
            raise ComarkerError(
                f"With several banks, --clean names a folder, and {self.out} is a file's name."
            )
        if len(self.banks) == 1 and first.is_file() and self.out.suffix.lower() != first.suffix.lower():
            raise ComarkerError(
                f"A cleaned bank keeps its format, so {self.out} must be a file that ends in {first.suffix}."
            )
        taken = [path.resolve() for path in (*others, *(bank.path for bank in self.banks))]
        for path in filter(None, [*self.copies, self.merged, self.listing]):
            if any(path.resolve().is_relative_to(other) for other in taken):
                raise ComarkerError(
                    f"{path} is also an input or output, and would be overwritten. Give --clean another name."
                )
            if path.is_file():
                check_writable(path, taken)
        check_replaces_own_table(self.listing, REMOVAL_HEADERS)
        for bank in self.banks:
            check_cleanable(bank)

    def write(self, removed: Iterable[int], listed: Mapping[str, str]) -> str:
        """`removed` are places among all of the banks' questions. Returns what to tell the editor."""
        gone, start, removed = [], 0, set(removed)
        for bank in self.banks:
            gone.append({place for place in range(len(bank.questions)) if start + place in removed})
            start += len(bank.questions)
        if len(self.banks) == 1:
            write_cleaned(self.banks[0], gone[0], self.out)
        note = self._write_several(gone) if len(self.banks) > 1 else ""
        rows = [dict(zip(REMOVAL_HEADERS, pair, strict=True)) for pair in listed.items()]
        write_table(Output(REMOVAL_HEADERS, rows), self.listing)
        return f"{note}Wrote {self.out}. {self.listing} lists what was removed."

    def _write_several(self, gone: Sequence[set[int]]) -> str:
        """Nothing reaches the folder until every copy is whole."""
        note = ""
        with scratch_for(self.out) as scratch:
            scratch.mkdir()
            for bank, own, copy in zip(self.banks, gone, self.copies, strict=True):
                write_cleaned(bank, own, scratch / copy.name)
            try:
                if self.merged:
                    write_merged(self.banks, gone, scratch / self.merged.name)
            except ComarkerError as error:
                note = f"{error}\n"
            made = sorted(scratch.iterdir())
            for folder in (self.out / path.name for path in made if (self.out / path.name).is_dir()):
                raise ComarkerError(
                    f"{folder} is a folder that is already there. Delete it, or give --clean another name."
                )
            self.out.mkdir(exist_ok=True)
            for path in made:
                path.replace(self.out / path.name)
        return note
