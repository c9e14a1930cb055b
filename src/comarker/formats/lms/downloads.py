"""Whose each file is, from the names that Moodle, Canvas, Blackboard and Brightspace give."""

import os
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import PurePath

from comarker.formats.decoding import decode
from comarker.formats.documents.reading import MAX_MARKUP_BYTES
from comarker.formats.documents.webpages import editor_text, has_tags
from comarker.formats.essays.folders import Found
from comarker.formats.lms.names import known_name, plain_id
from comarker.formats.tables.reading import TABLE_SUFFIXES
from comarker.records import Essay

NOT_ESSAYS = (*TABLE_SUFFIXES, ".comarker")
"""Among essays, these are the teacher's own sheets and models, unless a student handed them in."""
LONGEST_NAME = 500
NOTHING_TYPED_BYTES = 150
"""Where nothing was typed, Blackboard says so in one sentence of its interface's language."""

_MOODLE = re.compile(r"(?P<name>.*?)_(?P<id>\d+)_assignsubmission_(?P<kind>[a-z]+)(?:_(?P<file>.*))?")
_CANVAS = re.compile(
    r"(?:(?P<name>[^\s.]*?)_)??(?:(?:LATE|late)_)?(?P<id>(?<=_)[1-9]\d*|anon_[A-Za-z0-9]{5})_"
    r"(?:(?P<kind>text|link)\.html|[1-9]\d*_(?P<file>.+))"
)
_BLACKBOARD = re.compile(
    r"(?P<whose>.[^_]*_.+?)_(?P<attempt>[^\W\d_]+)_(?P<when>\d{4}(?:-\d\d){5})(?:_(?P<file>.+)|(?P<suffix>\.\w+))?"
)
_BRIGHTSPACE = re.compile(
    r"(?P<id>\d+)-\d+ - (?P<name>.+?) ?- (?P<when>(?=[^-]{0,20}\b20\d\d(?!\d))(?:(?! - ).)+)(?: - (?P<file>.+))?"
)
_SIGNED = re.compile(r"[^:：\n]{1,30}[:：] *(?P<name>.*?) *(?:[(（](?P<id>[^()（）\n]+)[)）])? *\n")
_HEADING = re.compile(r"(?m)(?<=\n\n)[^:：<\t\n]{1,40}[:：] *$")
_ENGLISH_FIELD = re.compile(r"(?ms)^Submission Field: *$(.*)^Comments: *$")


@dataclass(frozen=True)
class Owner:
    id: str
    name: str
    file: str
    """The file's name as the student gave it."""
    kind: str = ""
    """`onlinetext` in Moodle, `text` in Canvas and `receipt` in Blackboard for typed work, `link` for an
    address, and `index` for Brightspace's list of the files, which is nobody's."""
    platform: str = ""
    """As `Essay.platform`."""
    when: str = ""
    """Which of the student's attempts it is from."""
    text: str = ""
    """What was typed, if it is a receipt."""
    folder: tuple[str, ...] = ()
    """Where the student's own folder lies, if only its name says whose the file is."""


def filed_name(essay: Essay) -> str:
    """The student's name in that of a file from Canvas, which is the gradebook's whatever they call themselves."""
    found = _CANVAS.fullmatch(PurePath(essay.place).name)
    return (found["name"] or "") if found and found["id"] == essay.id else ""


def platform_owners(files: Sequence[Found]) -> list[Owner | None]:
    """The student of each file that a platform named."""
    found = zip(_moodle(files), _blackboard(files), _brightspace(files), _canvas(files), strict=True)
    return [next(filter(None, owners), None) for owners in found]


def _named(file: Found, pattern: re.Pattern[str]) -> tuple[int, re.Match[str]] | None:
    """The first part of its path that fits."""
    parts = ((n, part) for n, part in enumerate(file.parts) if len(part) <= LONGEST_NAME)
    return next(((n, found) for n, part in parts if (found := pattern.fullmatch(part))), None)


def _given_name(file: Found, part: int, found: re.Match[str]) -> str:
    return "/".join(filter(None, [found["file"], *file.parts[part + 1 :]])) or file.name


def _moodle(files: Sequence[Found]) -> Iterator[Owner | None]:
    named = [_named(file, _MOODLE) for file in files]
    students = {found["id"]: found["name"] for _, found in filter(None, named)}
    blind = len(students) > 2 and len({*students.values()}) == 1  # `Participant`, in whatever language
    for file, place in zip(files, named, strict=True):
        name = "" if blind or not place else known_name(place[1]["name"])
        yield place and Owner(place[1]["id"], name, _given_name(file, *place), place[1]["kind"], "moodle")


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


def _canvas(files: Sequence[Found]) -> Iterator[Owner | None]:
    folders = _canvas_folders(files)

    def owner(file: Found) -> Owner | None:
        for n in _file_parts(file):
            if file.parts[:n] in folders and (found := _CANVAS.fullmatch(file.parts[n])):
                name = "" if found["name"] in (None, "LATE") else known_name(found["name"])
                return Owner(found["id"], name, _given_name(file, n, found), found["kind"] or "", "canvas")
        return None

    return map(owner, files)


def _brightspace(files: Sequence[Found]) -> Iterator[Owner | None]:
    named = [_named(file, _BRIGHTSPACE) for file in files]
    folders = {file.parts[: place[0]] for file, place in zip(files, named, strict=True) if place}
    for file, place in zip(files, named, strict=True):
        if place:
            id_, name, when = place[1].group("id", "name", "when")
            yield Owner(id_, plain_id(name), _given_name(file, *place), "", "brightspace", when)
        else:
            is_index = file.parts[:-1] in folders and re.fullmatch(
                r"(?i)index(?: ?\(\d+\))?\.html?", file.name
            )
            yield Owner("", "", file.name, "index") if is_index else None


def _receipt(file: Found, found: re.Match[str]) -> Owner | None:
    """Blackboard writes one for each attempt: who, when, what they typed, their comments and their files."""
    if found["suffix"] != ".txt" or file.size > MAX_MARKUP_BYTES:
        return None
    with suppress(ValueError, OSError):
        text = "\n".join(decode(file.read()).splitlines()).strip() + "\n"
        signed, headings = _SIGNED.match(text), [*_HEADING.finditer(text)]
        if english := _ENGLISH_FIELD.search(text):
            typed = re.sub(r"^There is no student submission text.*", "", english[1].strip())
        elif len(headings) > 2:
            typed = text[headings[0].end() : headings[-2].start()].strip()
            typed *= has_tags(typed) or len(typed.encode()) > NOTHING_TYPED_BYTES
        else:
            return None
        if signed:
            id_ = signed["id"] if found["whose"].endswith(f"_{signed['id']}") else ""
            return Owner(id_, plain_id(signed["name"]), "", "receipt", text=editor_text(typed))
    return None


def _blackboard(files: Sequence[Found]) -> Iterator[Owner | None]:
    """`Essay 1_s001_attempt_2026-03-02-09-15-00_a.docx`. A title and a user name may both hold `_`."""
    named = {file: place for file in files if (place := _named(file, _BLACKBOARD))}
    receipts = {file: receipt for file, (_, found) in named.items() if (receipt := _receipt(file, found))}
    signed = {named[file][1]["whose"]: receipt for file, receipt in receipts.items()}
    words = {"attempt", *(named[file][1]["attempt"] for file in receipts)}
    named = {file: place for file, place in named.items() if place[1]["attempt"] in words}
    shared = os.path.commonprefix([found["whose"] for _, found in named.values()])  # noqa: RUF071  (no paths)
    for file in files:
        if file not in named:
            yield None
            continue
        whose, when = named[file][1].group("whose", "when")
        student = signed.get(whose, Owner("", "", ""))
        id_ = plain_id(student.id or whose[shared.rfind("_") + 1 :])
        own = receipts.get(file) or Owner("", "", _given_name(file, *named[file]))
        yield replace(own, id=id_, name=student.name, when=when)
