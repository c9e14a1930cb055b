"""What every bank format reads into, and writes from."""

import hashlib
import re
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Any, NamedTuple

from comarker.errors import ComarkerError
from comarker.formats.archives import Archive
from comarker.formats.banks.fields.marks import lost_in, with_plain_marks
from comarker.formats.banks.fields.subjects import subject_name, subject_of
from comarker.formats.decoding import decode
from comarker.formats.documents.pictures import Finder, beside, picture
from comarker.records import Problem, Question
from comarker.wording import Message

Content = bytes | Mapping[str, bytes]
"""A file, or the files of a folder."""


class NoBank(ComarkerError):
    """A file in which no question was found. In a folder, only its `cause` is told."""

    cause = ""

    def because(self, cause: str) -> "NoBank":
        self.cause = cause
        return self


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
    in_folder: bool = False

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
    before: int = field(default=0, repr=False)
    """For a part that is read alone, how many questions of its file come before it."""
    in_folder: bool = field(default=False, repr=False)
    """Whether it was found in a folder, and not named."""

    @cached_property
    def _name(self) -> str:
        return self.path.name or self.path.resolve().name

    def add(self, question: Question, anchor: Any, category: str = "") -> None:
        """`category` is the sheet or the category that holds the question."""
        if not question.stem.strip():
            return self.report(question.place, Message("the question has no text"))
        id = question.id.strip() or f"{self._name}:{self.before + len(self.questions) + 1}"
        self.questions.append(tidied(question, id, category))
        self.anchors.append(anchor)

    def extend(self, other: "BankFile") -> None:
        self.questions += other.questions
        self.anchors += other.anchors
        self.problems += other.problems
        self.obstacle = self.obstacle or other.obstacle

    def change(self, position: int, **fields: Any) -> None:
        self.questions[position] = replace(self.questions[position], **fields)

    def doubt(self, position: int, doubt: str) -> None:
        self.change(position, doubts=(*dict.fromkeys((*self.questions[position].doubts, doubt)),))

    def reserve(self, draws: Sequence[Draw]) -> None:
        """Keep enough questions for each draw from being removed unasked: those with the fewest copies."""
        copies = Counter(question.stem.casefold() for question in self.questions)
        for pool, count in draws:
            for position in sorted(pool, key=lambda n: copies[self.questions[n].stem.casefold()])[:count]:
                self.doubt(position, Message("a quiz draws {count} from its group at random", count=count))
        self.draws += draws

    def report(self, place: str, cause: str) -> None:
        self.problems.append(Problem(place, cause))


@lru_cache(maxsize=1024)
def _shown(category: str) -> str:
    """Without what the program, and not the editor, called it."""
    return re.sub(r"^\s*(?:\$\w+\$/)?(?:top/)?(?:(?i:sheet)\s?\d*$|工作表\d*$|top$)?", "", category)


def tidied(question: Question, id: str, category: str = "") -> Question:
    """Finishes a question that a reader has just made, in place: making it twice would take a fifth of the reading."""
    stem, answer, options = question.stem, question.answer.strip(), question.options
    if "</" in (text := "\n".join((stem, *options))):
        stem, options = with_plain_marks(stem), tuple(map(with_plain_marks, options))
        text = "\n".join((stem, *options))
    doubts = (*question.doubts, *lost_in(stem, text))
    vars(question).update(
        id=id,
        stem=stem.strip(),
        options=tuple(map(str.strip, options)),
        answer=answer,
        explanation=question.explanation.strip(),
        subject=subject_name(question.subject) or subject_of(category, not options and not answer),
        doubts=tuple(dict.fromkeys(doubts)) if doubts else (),
        category=(question.category or _shown(category)).strip(),
    )
    return question


def line_place(file: object, number: int) -> str:
    return Message("{file}, line {number}", file=file, number=number)


def stray_text(text: str) -> Message:
    return Message("this text belongs to no question: {text}", text=text[:20])


class Part(NamedTuple):
    """One bank's share in a file that is to be written."""

    source: Source
    bank: BankFile
    removed: Collection[int]

    def gone(self) -> list[Any]:
        return [self.bank.anchors[position] for position in sorted(self.removed)]


NOT_A_QUESTION = Message("it is a description, with nothing to answer")
NO_QUESTIONS_HERE = Message("the sheet has no column of questions")
STRAY_TEXT = Message("text beside it belongs to no question, and may be part of it")
