"""Whose each file is, from the names that Moodle and Canvas give, and one essay for each student."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import PurePath

from rapidfuzz import fuzz

from comarker.errors import cause_of
from comarker.formats.documents.reading import document_text
from comarker.formats.essays.folders import Found
from comarker.formats.tables.reading import TABLE_SUFFIXES
from comarker.records import Essay, Finding, HandedIn
from comarker.text.characters import tidy
from comarker.wording import Message, joined

NOT_ESSAYS = (*TABLE_SUFFIXES, ".comarker")
"""Among essays, these are the teacher's own sheets and models, unless a student handed them in."""
LISTED_FILES = 5
MAX_VERSIONS, SAME_WORK = 5, 65
"""One essay's drafts are this few, and agree in this percentage of their words."""

_MOODLE = re.compile(r"(?P<name>.*?)_(?P<id>\d+)_assignsubmission_(?P<kind>[a-z]+)(?:_(?P<file>.*))?")
_ANONYMOUS = re.compile(r"(?i)(?:participant|参与者|参与人|參與者)\s*\d*")
_VERSION = re.compile(
    r"(?i)(?:[\s_.-]*(?:[(（]\d[)）]|(?<![a-z])(?:v|version|draft|attempt) ?\d|(?<![a-z])(?:final|draft|copy|new|"
    r"revised|updated|resubmission|resubmitted)|副本|修改[稿版]?|[初二终]稿|最终版|重交))+$"
)
_CANVAS = re.compile(
    r"(?:(?P<name>[^\s.]*?)_)??(?:(?:LATE|late)_)?(?P<id>(?<=_)[1-9]\d*|anon_[A-Za-z0-9]{5})_"
    r"(?:(?P<kind>text|link)\.html|[1-9]\d*_(?P<file>.+))"
)
_HEADED = re.compile(rb"<body[^<>]*>\s*<h1")
"""Canvas heads typed work with "Assignment: Student"."""


@dataclass(frozen=True)
class Owner:
    id: str
    name: str
    file: str
    """The file's name as the student gave it."""
    kind: str = ""
    """`onlinetext` in Moodle and `text` in Canvas for typed work, and `link` for an address."""


@dataclass(frozen=True)
class Submission:
    """One thing that a student handed in."""

    student: tuple[str, ...]
    """The same for all of one student's submissions."""
    essay: Essay
    file: str
    typed: bool = False
    """Whether it was typed into the LMS."""


def plain_id(typed: str) -> str:
    return unicodedata.normalize("NFC", tidy(typed))  # macOS decomposes accents in file names


def known_name(name: str) -> str:
    """Empty where blind marking hides it."""
    return "" if _ANONYMOUS.fullmatch(name) else plain_id(name)


def name_letters(name: str) -> Counter[str]:
    """What stays of a name when an LMS reorders it and strips its spaces, accents and punctuation."""
    return Counter(filter(str.isalpha, unicodedata.normalize("NFKD", name.casefold())))


def filed_name(essay: Essay) -> str:
    """The student's name in that of a file from Canvas, which is the gradebook's whatever they call themselves."""
    found = _CANVAS.fullmatch(PurePath(essay.place).name)
    return (found["name"] or "") if found and found["id"] == essay.id else ""


def same_work(texts: Sequence[str]) -> bool:
    """Whether these are drafts of one essay."""
    if len(texts) > MAX_VERSIONS:
        return False
    first, *others = (re.findall(r"[a-z]+|\w", text[:20_000].casefold()) for text in texts)
    return bool(first) and all(fuzz.ratio(first, other) >= SAME_WORK for other in others)


def _file_parts(file: Found) -> Iterator[int]:
    """Where in its path a file's own name stands, and those of the zips around it."""
    last = len(file.parts) - 1
    return (n for n, part in enumerate(file.parts) if n == last or part.lower().endswith(".zip"))


def _canvas_folders(files: Sequence[Found]) -> set[tuple[str, ...]]:
    """Anyone might call a file class_7_2_ann.txt, so the files of a folder must bear each other out."""
    folders = defaultdict(set)
    for file in files:
        for n in _file_parts(file) if file.suffix not in NOT_ESSAYS else ():
            folders[file.parts[:n]].add(file.parts[n])

    def from_canvas(folder: tuple[str, ...], names: set[str]) -> bool:
        matches = [match for name in names if (match := _CANVAS.fullmatch(name))]
        students = {(match["id"], match["name"] or match["id"]) for match in matches}
        if 2 * len(matches) < len(names) or len(students) > len({id_ for id_, _ in students}):
            return False
        called_so = bool(folder) and "submissions" in folder[-1].lower()
        alone = len(names) == 1 and not min(names).lower().endswith(".zip")
        return len({name for _, name in students}) > 1 or called_so or alone

    return {folder for folder, names in folders.items() if from_canvas(folder, names)}


def owners(files: Sequence[Found]) -> list[Owner | None]:
    """The student of each file that an LMS named."""
    canvas = _canvas_folders(files)

    def owner(file: Found) -> Owner | None:
        in_canvas = [n for n in _file_parts(file) if file.parts[:n] in canvas]
        for pattern, places in ((_MOODLE, range(len(file.parts))), (_CANVAS, in_canvas)):
            for n in places:
                if found := pattern.fullmatch(file.parts[n]):
                    given_name = "/".join(filter(None, [found["file"], *file.parts[n + 1 :]])) or file.name
                    name = "" if found["name"] in (None, "LATE") else known_name(found["name"])
                    return Owner(found["id"], name, given_name, found["kind"] or "")
        return None

    return list(map(owner, files))


def read_submission(file: Found, owner: Owner | None, known_text: str = "") -> Submission:
    id_ = owner.id if owner else plain_id(PurePath(file.name).stem)
    name, kind = (owner.name, owner.kind) if owner else ("", "")
    text, cause = "", file.fault
    if kind == "link":
        cause = Message("it is a link; typed text is needed")
    try:
        text = "" if cause else known_text or document_text(file.name, file.size, file.read)
    except ValueError as error:
        cause = cause_of(error)
    if kind == "text" and text and _HEADED.search(file.read()):
        heading, _, text = text.partition("\n")
        name = heading.rpartition(": ")[2] if name and ": " in heading else name
    elif file.suffix == ".pdf" and name_letters(name):
        # On a single page, a header can look just like a title.
        text = "\n".join(line for line in text.split("\n") if name_letters(line) != name_letters(name))
    essay = Essay(id_, text, name=name, place=file.place, unreadable=cause)
    if owner:
        return Submission((id_,), essay, owner.file, kind in ("text", "onlinetext"))
    return Submission((*file.parts[:-1], "", id_), essay, file.name)


def one_each(submissions: Sequence[Submission]) -> list[Essay]:
    students = defaultdict(list)
    for submission in _with_versions_joined(submissions):
        students[submission.student].append(submission)
    return list(map(_chosen, students.values()))


def _with_versions_joined(submissions: Sequence[Submission]) -> list[Submission]:
    """`ann (1).docx` is Ann's again if it is the same work. `essay (1).docx` may be anybody's."""

    def first_name(one: Submission) -> tuple[str, ...]:
        *folder, stem = one.student
        return (*folder, _VERSION.sub("", stem) or stem) if folder else one.student

    versions = defaultdict(list)
    for one in submissions:
        versions[first_name(one)].append(one.essay.text)
    again = {student for student, texts in versions.items() if len(texts) > 1 and same_work(texts)}
    return [
        replace(one, student=student, essay=replace(one.essay, id=student[-1]))
        if (student := first_name(one)) in again
        else one
        for one in submissions
    ]


def _chosen(handed: Sequence[Submission]) -> Essay:
    """The longest text, with a remark that names it if there were others."""
    # Moodle has typed work in the zip and then the worksheet, and has it even if nothing was typed.
    distinct: dict[tuple[str, str], Submission] = {}
    for one in handed:
        if not one.typed or one.essay.text or one.essay.unreadable:
            distinct.setdefault(("" if one.typed else one.file, "".join(one.essay.text.split())), one)
    ranked = sorted(distinct.values(), key=lambda s: (-len(s.essay.text), not s.essay.unreadable, s.file))
    best, *others = ranked or handed[:1]
    essay = replace(best.essay, name=best.essay.name or max(one.essay.name for one in handed))
    if not others:
        return essay
    files = tuple(HandedIn(one.file, one.essay.text, one.essay.unreadable) for one in ranked)
    names = [
        Message("{file} ({cause})", file=file.name, cause=file.unreadable) if file.unreadable else file.name
        for file in files[1 : LISTED_FILES + 1]
    ]
    rest = joined(names + [Message("others")] * (len(others) > LISTED_FILES), ", ")
    values = {"file": best.file, "count": len(files), "rest": rest}
    scored = Message("Scored {file}, the longest of {count} files. Left out: {rest}.", **values)
    unread = Message("No text came from {file}, one of {count} files. Left out: {rest}.", **values)
    return replace(essay, remarks=(Finding("several_files", scored if essay.text else unread),), files=files)
