"""A folder or a zip for each student, as Teams and 学习通 give, told from a folder for each class."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from pathlib import PurePath

from comarker.formats.documents.reading import PHOTOS
from comarker.formats.essays.folders import Found
from comarker.formats.lms.downloads import NOT_ESSAYS, Owner
from comarker.formats.lms.names import group_key, id_and_name, plain_id
from comarker.text.characters import HAN

MOST_WORKS = 3
"""Most students hand in no more documents than this, and most classes have more students."""
VERSION = re.compile(
    r"(?i)(?:[\s_.-]*(?:[(（]\d[)）]|(?<![a-z])(?:v|version|draft|attempt) ?\d|(?<![a-z])(?:final|draft|copy|new|"
    r"revised|updated|resubmission|resubmitted)|副本|修改[稿版]?|[初二终]稿|最终版|重交))+$"
)
"""What a student adds to the name of a file that they hand in again."""
_NOBODY = re.compile(
    r"(?i)(?<![a-z])(?:class(?:es)?|period|group|section|set|year|grade|form|room|block|term|week|unit|batch|part|"
    r"essays?|assignments?|homework|hw|task|exam|test|submissions?|submitted|files|work|writing|late|drafts?|final|"
    r"outline|notes|version|marked|old|new|folder|downloads?|documents?|english|mrs?|ms|dr)(?![a-z])"
    r"|^(?:\d{1,2} ?[A-Za-z]?|20\d\d\W.{0,5})$|班$|年级|[小分]组|作[文业]|老师|学期|提纲|附件|[初终草]稿|补交|第.+[次周组]"
)
"""Words for a class, a task or a stage of the work."""
_FULL_NAME = re.compile(rf"[{HAN}·]{{2,4}}|[^\W\d_{HAN}][^\d_]*[ ,._-]+[^\W\d_][^\d_]*|\S+@\S+")
_TEAMS_VERSION = re.compile(r"(?i)(?:version|版本) ?\d+")

Folders = Mapping[str, Sequence[Found]]


def folder_owners(files: Sequence[Found]) -> dict[Found, Owner]:
    """The student of each document that lies in a student's own folder or zip."""
    return dict(_owners([file for file in files if file.suffix not in NOT_ESSAYS], 0))


def _label(part: str) -> str:
    return plain_id(re.sub(r"(?i)\.zip$", "", part))


def _is_somebody(label: str) -> bool:
    """Whether it holds a student's number or a full name."""
    id_, name = id_and_name(label)
    if id_ and len(id_) > 4 and name and not _NOBODY.search(name):
        return True  # whatever class stands before it
    titled = label != label.lower() or not label.isascii() or " " not in label
    return not _NOBODY.search(label) and bool(id_ or (titled and _FULL_NAME.fullmatch(label)))


def _works(files: Sequence[Found]) -> set[str]:
    """What its documents are called, drafts apart. Each page of a photographed essay is a file."""
    stems = (PurePath(file.name).stem for file in files if file.suffix not in PHOTOS)
    return {plain_id(VERSION.sub("", stem) or stem) for stem in stems}


def _is_one_students(label: str, files: Sequence[Found]) -> bool:
    """Whether the files could all be by one student, and are not called after others."""
    own = [group_key(part) for part in id_and_name(label) if part]
    others = [w for w in _works(files) if _is_somebody(w) and not any(part in group_key(w) for part in own)]
    if any(id_and_name(work)[0] for work in others) and not id_and_name(label)[0]:
        return False
    inner = {file.parts[-2] for file in files if _is_somebody(_label(file.parts[-2]))} - {
        label,
        f"{label}.zip",
    }
    return len(inner) < 2 and len(_works(files)) <= MOST_WORKS and len(others) < 2


def _are_students(folders: Folders, loose: int, depth: int) -> bool:
    def most(signs: Iterator[bool]) -> bool:
        return 2 * sum(signs) > len(folders)

    labels = {part: _label(part) for part in folders}
    named = most(
        _is_somebody(labels[part]) and _is_one_students(labels[part], folders[part]) for part in folders
    )
    if len(folders) == 1 or loose > len(folders):
        zips = [part for part, label in labels.items() if part.endswith(".zip") and all(id_and_name(label))]
        return named and most(len(_works(folders[part])) == 1 for part in zips)
    works = [work for files in folders.values() for work in _works(files)]
    alike = len({*works}) < len(works) and most(len(_works(files)) == 1 for files in folders.values())
    in_teams = most(
        any(_TEAMS_VERSION.fullmatch(part) for file in files for part in file.parts[depth + 2 : depth + 3])
        for files in folders.values()
    )
    return named or ((alike or in_teams) and most(not _NOBODY.search(label) for label in labels.values()))


def _owners(files: Sequence[Found], depth: int) -> Iterator[tuple[Found, Owner]]:
    """`files` share the first `depth` parts of their paths."""
    folders = defaultdict(list)
    for file in files:
        if len(file.parts) > depth + 1:
            folders[file.parts[depth]].append(file)
    if not folders:
        return
    if not _are_students(folders, len(files) - sum(map(len, folders.values())), depth):
        for inside in folders.values():
            yield from _owners(inside, depth + 1)
        return
    students = {part: id_and_name(_label(part)) for part in folders}
    numbered = {student for student in students.values() if student[0]}
    distinct = len(numbered) == len(dict(numbered))  # else the number is a class's or a date
    for part, inside in folders.items():
        label, (id_, name) = _label(part), students[part]
        if _NOBODY.search(label) and not _is_somebody(label) and len(_works(inside)) > 1:
            yield from _owners(inside, depth + 1)  # `late`, among the students' own
            continue
        name *= bool(id_) or _is_somebody(label)
        for file in inside:
            given = "/".join(file.parts[depth + 1 :])
            yield (
                file,
                Owner(id_ if id_ and distinct else label, name, given, folder=file.parts[:depth] or ("",)),
            )
