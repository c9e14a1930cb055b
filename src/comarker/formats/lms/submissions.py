"""What each student handed in, and one essay for each."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import PurePath

from rapidfuzz import fuzz

from comarker.errors import cause_of
from comarker.formats.documents.reading import document_text
from comarker.formats.essays.folders import Found
from comarker.formats.lms.downloads import Owner, platform_owners
from comarker.formats.lms.names import name_letters, plain_id
from comarker.formats.lms.student_folders import VERSION, folder_owners
from comarker.records import Essay, Finding, HandedIn
from comarker.wording import Message, joined

LISTED_FILES = 5
MAXVERSIONS, SAME_WORK = 5, 65
"""One essay's drafts are this few, and agree in this percentage of their words."""

_HEADED = re.compile(rb"<body[^<>]*>\s*<h1")
"""Canvas heads typed work with "Assignment: Student"."""


@dataclass(frozen=True)
class Submission:
    """One thing that a student handed in."""

    student: tuple[str, ...]
    """The same for all of one student's submissions."""
    essay: Essay
    file: str
    typed: bool = False
    """Whether it was typed into the LMS."""
    when: str = ""


def same_work(texts: Sequence[str]) -> bool:
    """Whether these are drafts of one essay."""
    if len(texts) > MAXVERSIONS:
        return False
    first, *others = (re.findall(r"[a-z]+|\w", text[:20_000].casefold()) for text in texts)
    return bool(first) and all(fuzz.ratio(first, other) >= SAME_WORK for other in others)


def owners(files: Sequence[Found]) -> list[Owner | None]:
    """The student of each file that a platform named, or that lies in a student's own folder."""
    named = platform_owners(files)
    in_folders = folder_owners([file for file, owner in zip(files, named, strict=True) if not owner])
    return [owner or in_folders.get(file) for file, owner in zip(files, named, strict=True)]


def read_submission(file: Found, owner: Owner | None, known_text: str = "") -> Submission:
    id_ = owner.id if owner else plain_id(PurePath(file.name).stem)
    name, kind = (owner.name, owner.kind) if owner else ("", "")
    if owner and kind == "receipt":
        essay = Essay(id_, owner.text, name=name, place=file.place)
        return Submission((id_,), essay, Message("the online text"), True, owner.when)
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
    return handed_in(Essay(id_, text, name=name, place=file.place, unreadable=cause), file, owner)


def handed_in(essay: Essay, file: Found, owner: Owner | None) -> Submission:
    if owner:
        essay, typed = replace(essay, platform=owner.platform), owner.kind in ("text", "onlinetext")
        student = (str(PurePath(*owner.folder, essay.id)),) if owner.folder else (essay.id,)
        return Submission(student, essay, owner.file, typed, owner.when)
    return Submission((*file.parts[:-1], "", essay.id), essay, file.name)


def one_each(submissions: Sequence[Submission]) -> list[Essay]:
    students = defaultdict(list)
    for submission in _with_versions_joined(submissions):
        students[submission.student].append(submission)
    return list(map(_chosen, students.values()))


def _with_versions_joined(submissions: Sequence[Submission]) -> list[Submission]:
    """`ann (1).docx` is Ann's again if it is the same work. `essay (1).docx` may be anybody's."""

    def first_name(one: Submission) -> tuple[str, ...]:
        *folder, stem = one.student
        return (*folder, VERSION.sub("", stem) or stem) if folder else one.student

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


def _rank(one: Submission) -> tuple[int, bool, str]:
    """A scrawl's length says little, so it must be far the longest to come before typed text."""
    essay = one.essay
    return -len(essay.text) // (4 if essay.hard_to_read else 1), not essay.unreadable, one.file


def _chosen(handed: Sequence[Submission]) -> Essay:
    """The longest text, with a remark that names it if there were others."""
    # Moodle has typed work in the zip and then the worksheet, and has it even if nothing was typed.
    distinct: dict[tuple[str, str], Submission] = {}
    for one in handed:
        if not one.typed or one.essay.text or one.essay.unreadable:
            distinct.setdefault(("" if one.typed else one.file, "".join(one.essay.text.split())), one)
    ranked = sorted(distinct.values(), key=_rank)
    best, *others = ranked or handed[:1]
    essay = replace(best.essay, name=best.essay.name or max(one.essay.name for one in handed))
    if not others:
        return essay
    uses = Counter(one.file for one in ranked)
    files = tuple(
        HandedIn(
            Message("{file}, {when}", file=one.file, when=one.when)
            if one.when and uses[one.file] > 1
            else one.file,
            one.essay.text,
            one.essay.unreadable,
            one.essay.scan,
        )
        for one in ranked
    )
    names = [
        Message("{file} ({cause})", file=file.name, cause=file.unreadable) if file.unreadable else file.name
        for file in files[1 : LISTED_FILES + 1]
    ]
    rest = joined(names + [Message("others")] * (len(others) > LISTED_FILES), ", ")
    values = {"file": files[0].name, "count": len(files), "rest": rest}
    scored = Message("Scored {file}, the longest of {count} files. Left out: {rest}.", **values)
    unread = Message("No text came from {file}, one of {count} files. Left out: {rest}.", **values)
    return replace(essay, remarks=(Finding("several_files", scored if essay.text else unread),), files=files)
