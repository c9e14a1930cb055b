"""What every bank format reads into, and writes from."""

import hashlib
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

from comarker.formats.archives import Archive
from comarker.formats.banks.marks import lost_in, with_plain_marks
from comarker.formats.banks.subjects import subject_name, subject_of
from comarker.formats.decoding import decode
from comarker.formats.documents.pictures import Finder, beside, picture
from comarker.records import Problem, Question
from comarker.wording import Message

Content = bytes | Mapping[str, bytes]
"""A file, or the files of a folder."""


def digest_of(content: Content) -> str:
    files = {"": content} if isinstance(content, bytes) else content
    digests = (name + hashlib.sha256(data).hexdigest() for name, data in files.items())
    return hashlib.sha256(ascii([*digests]).encode()).hexdigest()


@dataclass(frozen=True)
class QuestionColumns:
    """Headers, for the columns that do not have their usual names."""

    id: str | None = None
    stem: str | None = None
    options: str | None = None
    answer: str | None = None


@dataclass(frozen=True)
class Source:
    path: Path
    content: Content
    columns: QuestionColumns
    picture_folders: Sequence[Path]
    pictures: dict[str, str] = field(default_factory=dict)
    """Each name that was sought in those folders, and the mark for what was there."""

    @property
    def data(self) -> bytes:
        assert isinstance(self.content, bytes)
        return self.content

    @cached_property
    def text(self) -> str:
        return decode(self.data) if self.data else ""

    @cached_property
    def files(self) -> Mapping[str, bytes]:
        return Archive(self.content) if isinstance(self.content, bytes) else self.content

    @cached_property
    def find_picture(self) -> Finder:
        find = beside(self.picture_folders)

        def noting(name: str) -> bytes | None:
            self.pictures[name] = picture(data := find(name))
            return data

        return noting

    def digest(self) -> str:
        return digest_of(self.content)


class Draw(NamedTuple):
    """A quiz takes `size` questions at random from those at the positions `pool`."""

    pool: Sequence[int]
    size: int


@dataclass
class BankFile:
    path: Path
    format: str
    questions: list[Question] = field(default_factory=list)
    problems: list[Problem] = field(default_factory=list)
    columns: QuestionColumns = field(default_factory=QuestionColumns, repr=False)
    anchors: list[Any] = field(default_factory=list, repr=False)
    """Where each question is in the file, in the terms of its format."""
    obstacle: str = ""
    """Why the bank cannot be written back whole, if reading it showed that."""
    draws: list[Draw] = field(default_factory=list, repr=False)
    digest: str = field(default="", repr=False)
    pictures: Mapping[str, str] = field(default_factory=dict, repr=False)
    """As `Source.pictures`. With the digest, they decide what is read."""

    def add(self, question: Question, anchor: Any, category: str = "") -> None:
        """`category` is the sheet or the category that holds the question."""
        if not question.stem.strip():
            return self.report(question.place, Message("the question has no text"))
        id = question.id.strip() or f"{self.path.name or self.path.resolve().name}:{len(self.questions) + 1}"
        self.questions.append(tidied(question, id, category))
        self.anchors.append(anchor)

    def doubt(self, position: int, doubt: str) -> None:
        question = self.questions[position]
        self.questions[position] = replace(question, doubts=(*dict.fromkeys((*question.doubts, doubt)),))

    def reserve(self, draws: Sequence[Draw]) -> None:
        """Keep enough questions for each draw from being removed unasked: those with the fewest copies."""
        copies = Counter(question.stem.casefold() for question in self.questions)
        for pool, count in draws:
            for position in sorted(pool, key=lambda n: copies[self.questions[n].stem.casefold()])[:count]:
                self.doubt(position, Message("a quiz draws {count} from its group at random", count=count))
        self.draws += draws

    def report(self, place: str, cause: str) -> None:
        self.problems.append(Problem(place, cause))


def tidied(question: Question, id: str, category: str = "") -> Question:
    """The form that questions have, whatever they were read from."""
    stem, answer = with_plain_marks(question.stem).strip(), question.answer.strip()
    options = tuple(map(str.strip, map(with_plain_marks, question.options)))
    subject = subject_name(question.subject) or subject_of(category, not options and not answer)
    return Question(
        id,
        stem,
        options,
        answer,
        question.explanation.strip(),
        question.place,
        subject,
        question.hidden,
        tuple(dict.fromkeys((*question.doubts, *lost_in(stem, options)))),
        question.number,
        (question.category or category).strip(),
        question.stated_kind,
        question.passage_lines,
    )


def line_place(file: object, number: int) -> str:
    return Message("{file}, line {number}", file=file, number=number)


class Part(NamedTuple):
    """One bank's share in a file that is to be written."""

    source: Source
    bank: BankFile
    removed: Collection[int]

    def gone(self) -> list[Any]:
        return [self.bank.anchors[position] for position in sorted(self.removed)]


NOT_A_QUESTION = Message("it is a description, with nothing to answer")
STRAY_TEXT = Message("text beside it belongs to no question, and may be part of it")
