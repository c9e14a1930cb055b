"""Whose each file is, from the names that Moodle and Canvas give, and one essay for each student."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import PurePath

from comarker.formats.documents.reading import document_text
from comarker.formats.essays.folders import Found
from comarker.formats.tables.reading import TABLE_SUFFIXES
from comarker.records import Essay, Finding
from comarker.text.characters import tidy
from comarker.wording import Message

NOT_ESSAYS = (*TABLE_SUFFIXES, ".comarker")
"""Among essays, these are the teacher's own sheets and models, unless a student handed them in."""
LISTED_FILES = 5

_MOODLE = re.compile(r"(?P<name>.*?)_(?P<id>\d+)_assignsubmission_(?P<kind>[a-z]+)(?:_(?P<file>.*))?")
_ANONYMOUS = re.compile(r"(?i)(?:participant|参与者|参与人|參與者)?\s*\d*")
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
                    own = "/".join(filter(None, [found["file"], *file.parts[n + 1 :]])) or file.name
                    name = "" if found["name"] in (None, "LATE") else known_name(found["name"])
                    return Owner(found["id"], name, own, found["kind"] or "")
        return None

    return list(map(owner, files))


def read_submission(file: Found, owner: Owner | None, known_text: str = "") -> Submission:
    id_ = owner.id if owner else plain_id(PurePath(file.name).stem)
    name, kind = (owner.name, owner.kind) if owner else ("", "")
    text, cause = "", file.fault or "it is a link; typed text is needed" * (kind == "link")
    try:
        text = "" if cause else known_text or document_text(file.name, file.size, file.read)
    except ValueError as error:
        cause = next((part for part in error.args if isinstance(part, Message)), str(error))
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
    for submission in submissions:
        students[submission.student].append(submission)
    return list(map(_chosen, students.values()))


def _chosen(handed: Sequence[Submission]) -> Essay:
    """The longest text, with a remark that names it if there were others."""
    ranked = sorted(handed, key=lambda s: (-len(s.essay.text), not s.essay.unreadable, s.file))
    # Moodle has typed work in both the zip and the worksheet, and has it even if nothing was typed.
    distinct: dict[tuple[str, str], Submission] = {}
    for one in ranked:
        if not distinct or not one.typed or one.essay.text or one.essay.unreadable:
            distinct.setdefault(("" if one.typed else one.file, "".join(one.essay.text.split())), one)
    best, *others = distinct.values()
    essay = replace(best.essay, name=best.essay.name or max(one.essay.name for one in handed))
    if not others:
        return essay
    listed = [o.file + f" ({o.essay.unreadable})" * bool(o.essay.unreadable) for o in others[:LISTED_FILES]]
    rest = ", ".join(listed + ["others"] * (len(others) > LISTED_FILES))
    values = {"file": best.file, "count": len(distinct), "rest": rest}
    scored = Message("Scored {file}, the longest of {count} files. Left out: {rest}.", **values)
    unread = Message("No text came from {file}, one of {count} files. Left out: {rest}.", **values)
    remark = Finding("several_files", scored if essay.text else unread)
    return replace(essay, remarks=(remark,))
