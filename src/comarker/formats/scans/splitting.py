"""Which pages make one essay."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import groupby, pairwise
from pathlib import PurePath

from PIL import Image

from comarker.errors import ComarkerError
from comarker.formats.documents.reading import PHOTOS
from comarker.formats.essays.folders import Found
from comarker.formats.lms.downloads import Owner
from comarker.formats.lms.names import plain_id
from comarker.formats.scans.pages import Page
from comarker.wording import Message, joined

MAX_ESSAY_PAGES, MAX_PAGES = 12, 2000
_CALLED_A_PAGE = re.compile(r"(?i)(.+?)(?:[\s_.-]+p(?:age|g)?[\s_.-]*\d\d?|[\s_.-]*第\d页)")
_NUMBERED = re.compile(r"(.+?)[\s_-]+\(?([1-4])\)?")
_OF_A_CAMERA = re.compile(
    r"(?i)(?:img|image|dsc\w?|pxl|mvimg|photo|pic(?:ture)?|scan\w*|page|camscanner|screenshot|whatsapp|mmexport|"
    r"微信图片|图片|照片|扫描\w*)(?![a-z])|20\d\d\W?[01]\d\W?[0-3]\d\W|[0-9a-f-]{30}"
)


@dataclass(frozen=True)
class Paper:
    """How to read essays on paper."""

    pages: int | None = None
    """How many each essay has, where no file's name or folder says whose a page is."""
    continuing: Collection[str] | None = None
    """Or the keys of the pages that go on from the one before."""
    guess: bool = False
    """With neither, whether to start an essay at each name, for a person to check. Otherwise a file is an essay."""
    printed: Collection[str] = ()
    """Lines that were found on every page of an earlier batch."""
    most_pages: int = MAX_PAGES
    keep: Callable[[str, Callable[[], Image.Image]], None] | None = None
    """Is given each page's key, and a way to get its picture, upright."""

    def __post_init__(self) -> None:
        if self.pages is not None and not (isinstance(self.pages, int) and 0 < self.pages <= MAX_ESSAY_PAGES):
            cause = Message(
                "An essay has from 1 to {most} pages, not {pages}.", most=MAX_ESSAY_PAGES, pages=self.pages
            )
            raise ComarkerError(cause, setting="pages")


@dataclass(frozen=True)
class Script:
    """One student's pages."""

    pages: Sequence[Page]
    id: str
    owner: Owner | None = None

    @property
    def place(self) -> str:
        places = []
        for file, run in groupby(self.pages, lambda page: page.file):
            first, *rest = (page.number for page in run)
            part = f"{first}–{rest[-1]}" if rest else str(first)
            whole = file.suffix in PHOTOS and part == "1"
            places.append(file.place if whole else Message("{file}, p. {pages}", file=file.place, pages=part))
        return joined(places, "; ")


def in_order(file: Found) -> list[str]:
    """As a person would sort them: 2 before 10."""
    return [
        re.sub(r"\d+", lambda number: number[0].zfill(30), part.casefold())
        for part in (*file.parts[:-1], _stem(file), file.suffix)
    ]


def _stem(file: Found) -> str:
    return plain_id(PurePath(file.name).stem)


def _shared_stems(files: Sequence[Found]) -> dict[Found, str]:
    """`ann p1` and `ann p2` are Ann's pages. So are `ann_1` and `ann_2`, where others' are numbered like that too."""
    numbered = defaultdict[tuple[tuple[str, ...], str], dict[Found, int]](dict)
    stems = {file: found[1] for file in files if (found := _CALLED_A_PAGE.fullmatch(_stem(file)))}
    for file in files:
        if file not in stems and (found := _NUMBERED.fullmatch(_stem(file))):
            numbered[file.parts[:-1], found[1]][file] = int(found[2])
    runs = {key: run for key, run in numbered.items() if sorted(run.values()) == [*range(1, len(run) + 1)]}
    longer = {
        re.sub(r"[\s_-]+\(?\d+\)?$", "", _stem(file))
        for file in files
        if not _NUMBERED.fullmatch(_stem(file))
    }
    if len(runs) > 1 and any(len(run) > 1 for run in runs.values()):
        stems |= {file: stem for (_, stem), run in runs.items() if stem not in longer for file in run}
    # A scanner's `class p1` to `class p40` are everybody's.
    uses = Counter((file.parts[:-1], stem) for file, stem in stems.items())
    return {
        file: stem
        for file, stem in stems.items()
        if uses[file.parts[:-1], stem] <= 4 and not _OF_A_CAMERA.match(stem)
    }


def names_a_student(id_: str, counts: bool = True) -> bool:
    """A camera's or a scanner's count must never be taken for a student's number. A small number may be one."""
    return not (_OF_A_CAMERA.match(id_) or re.fullmatch(r".*-p\d{3}" + r"|0*\d{1,3}" * counts, id_))


def _id(own: Sequence[Page], pages: Mapping[Found, Sequence[Page]], stems: Mapping[Found, str]) -> str:
    """What its files are called, if they are all its own. Otherwise, where it starts."""
    file = own[0].file
    stem = stems.get(file)
    alike = [f for f in stems if (f.parts[:-1], stems[f]) == (file.parts[:-1], stem)] or [file]
    whole = {*own} == {page for f in alike for page in pages[f]}
    return stem or _stem(file) if whole else f"{_stem(file)}-p{own[0].number:03}"


def check_countable(pages: Mapping[Found, Sequence[Page]], paper: Paper) -> None:
    """Before any page is read. With one page missing, every later essay would have part of another."""
    if paper.continuing is not None or paper.guess:
        return
    piles = [(file.place, len(own)) for file, own in pages.items() if len(own) > 1]
    for place, count in piles:
        if not paper.pages and count > MAX_ESSAY_PAGES:
            cause = Message(
                "{place} has {count} pages, which is too many for one essay.", place=place, count=count
            )
            raise ComarkerError(
                cause, Message("If it holds a class, say how many each essay has with --pages."), "pages"
            )
    piles += Counter(str(PurePath(*file.parts[:-1])) for file, own in pages.items() if len(own) == 1).items()
    for place, count in piles:
        if paper.pages and count % paper.pages:
            cause = Message(
                "{place} has {count} pages, which do not divide into essays of {pages}.",
                place=place,
                count=count,
                pages=paper.pages,
            )
            raise ComarkerError(
                cause, Message("Scan any page that is missing, or split them by hand in the app."), "pages"
            )


def scripts(pages: Mapping[Found, Sequence[Page]], paper: Paper, named: Collection[str]) -> Iterator[Script]:
    """Of files that no platform or folder gives to a student. `named` are the pages with a name at the top."""
    files = sorted(pages, key=lambda file: (file.parts[:-1], len(pages[file]) > 1, in_order(file)))
    stems, pile = _shared_stems(files), [page for file in files for page in pages[file]]

    def starts(place: int, before: Page, page: Page) -> bool:
        in_file = len(pages[page.file])
        if paper.continuing is not None:
            return page.key not in paper.continuing
        if paper.pages:
            return place % paper.pages == 0
        if page.file is not before.file:
            same = page.file in stems and stems[page.file] == stems.get(before.file)
            return not (same and page.file.parts[:-1] == before.file.parts[:-1])
        names = sum(other.key in named for other in pages[page.file])
        return paper.guess and (page.key in named if names > 1 else in_file > MAX_ESSAY_PAGES)

    cuts = [place for place, pair in enumerate(pairwise(pile), 1) if starts(place, *pair)]
    for start, end in pairwise([0, *cuts, len(pile)] if pile else []):
        for first in range(start, end, MAX_ESSAY_PAGES):
            own = pile[first : min(end, first + MAX_ESSAY_PAGES)]
            yield Script(own, _id(own, pages, stems))
