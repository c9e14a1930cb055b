"""What every bank format reads into, and writes from."""

import hashlib
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

from comarker.formats.archives import Archive
from comarker.formats.decoding import decode
from comarker.formats.documents.pictures import Finder, beside, picture
from comarker.records import Problem, Question

Content = bytes | Mapping[str, bytes]
"""A file, or the files of a folder."""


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
        files = {"": self.content} if isinstance(self.content, bytes) else self.content
        digests = (name + hashlib.sha256(data).hexdigest() for name, data in files.items())
        return hashlib.sha256(ascii([*digests]).encode()).hexdigest()


@dataclass
class Bank:
    path: Path
    format: str
    questions: list[Question] = field(default_factory=list)
    problems: list[Problem] = field(default_factory=list)
    columns: QuestionColumns = field(default_factory=QuestionColumns, repr=False)
    anchors: list[Any] = field(default_factory=list, repr=False)
    """Where each question is in the file, in the terms of its format."""
    obstacle: str = ""
    """Why the bank cannot be written back whole, if reading it showed that."""
    digest: str = field(default="", repr=False)
    pictures: Mapping[str, str] = field(default_factory=dict, repr=False)
    """As `Source.pictures`. With the digest, they decide what is read."""

    def add(
        self,
        place: str,
        anchor: Any,
        stem: str,
        options: Iterable[str] = (),
        answer: str = "",
        explanation: str = "",
        id: str = "",
    ) -> None:
        if not stem.strip():
            return self.report(place, "the question has no text")
        id = id.strip() or f"{self.path.name or self.path.resolve().name}:{len(self.questions) + 1}"
        choices = tuple(map(str.strip, options))
        self.questions.append(Question(id, stem.strip(), choices, answer.strip(), explanation.strip(), place))
        self.anchors.append(anchor)

    def report(self, place: str, cause: str) -> None:
        self.problems.append(Problem(place, cause))


class Part(NamedTuple):
    """One bank's share in a file that is to be written."""

    source: Source
    bank: Bank
    removed: Collection[int]

    def gone(self) -> list[Any]:
        return [self.bank.anchors[position] for position in sorted(self.removed)]


NOT_A_QUESTION = "it is a description, with nothing to answer"
