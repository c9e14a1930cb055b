"""The pictures behind a bank's marks. A mark is a hash of the bytes, so they are found again in the bank's files."""

import base64
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cached_property, lru_cache
from pathlib import Path
from typing import TYPE_CHECKING
from zipfile import is_zipfile

from comarker.formats.archives import Archive, attribute, folder_files, parse_xml, related, relationships
from comarker.formats.banks.bank import BankFile
from comarker.formats.documents.pictures import beside, from_base64, picture, referenced, view_of
from comarker.records import Question

if TYPE_CHECKING:
    from comarker.formats.documents.looks import Picture

MARK = re.compile(r"\[picture [0-9a-f]{12}\]")
SUFFIXES = (".png", ".jpg", ".jpeg", ".gif", ".bmp", ".webp", ".svg")
_MISSING = re.compile(r"\[missing picture (.*)\]")
SHOWN_SIDE, MAX_REPORT_BYTES = 900, 40 * 2**20
_BASE64 = re.compile(rb"(?<![A-Za-z0-9+/])(?:iVBORw0KGgo|/9j/|R0lGOD|UklGR)[A-Za-z0-9+/\s]+")
"""How PNG, JPEG, GIF and WebP begin."""
_SIGNATURES = (b"\x89PNG", b"\xff\xd8\xff", b"GIF8", b"RIFF", b"BM")


def _word_views(files: Mapping[str, bytes]) -> Iterator[tuple[bytes, bytes]]:
    for part in related(files, "", "officeDocument"):
        links = relationships(files, part)
        for drawing in parse_xml(files[part]).iter("{*}drawing", "{*}pict", "{*}object"):
            for holder in drawing.iter("{*}blip", "{*}imagedata") if (view := view_of(drawing)) else ():
                _, name = links.get(attribute(holder, "embed") or attribute(holder, "id"), ("", ""))
                if name in files:
                    yield files[name], view


def _embedded(path: Path) -> Iterator[tuple[bytes, bytes]]:
    """Each picture in a file, a package or a folder, with how it is cropped and turned."""
    files: Mapping[str, bytes] = (
        folder_files(path)
        if path.is_dir()
        else Archive(path)
        if is_zipfile(path)
        else {"": path.read_bytes()}
    )
    for data in files.values():
        if data.startswith(_SIGNATURES):
            yield data, b""
        else:
            yield from ((from_base64(found.decode()), b"") for found in _BASE64.findall(data))
    yield from _word_views(files)


class Gallery:
    """Nothing is read until a picture is asked for."""

    def __init__(self, banks: Sequence[BankFile]) -> None:
        self._paths = [bank.path for bank in banks if bank.format]
        self._beside = {
            mark: (bank.path.parent, name) for bank in banks for name, mark in bank.pictures.items()
        }

    @cached_property
    def _inside(self) -> dict[str, tuple[bytes, bytes]]:
        found: dict[str, tuple[bytes, bytes]] = {}
        for path in self._paths:
            with suppress(OSError, ValueError):  # it has gone or changed since it was read
                found |= {picture(data + view): (data, view) for data, view in _embedded(path)}
        return found

    def find(self, mark: str) -> "Picture | None":
        from comarker.formats.documents.looks import Picture  # most banks never need Pillow

        if not MARK.fullmatch(mark):
            return None
        if mark in self._beside:
            folder, name = self._beside[mark]
            if (data := beside([folder])(name)) is not None and picture(data) == mark:
                return Picture(data)
        return Picture(*self._inside[mark]) if mark in self._inside else None

    def showable(self, mark: str) -> str:
        """The mark by which it can be shown, if any. Readers do not look for the pictures of an explanation."""
        if missing := _MISSING.fullmatch(mark):
            mark = referenced(missing[1], self._seek)
        found = self.find(mark)
        return mark if found and found.data.startswith(_SIGNATURES) else ""

    def _seek(self, name: str) -> bytes | None:
        for folder in dict.fromkeys(path.parent for path in self._paths):
            if (data := beside([folder])(name)) is not None:
                self._beside[picture(data)] = folder, name
                return data
        return None

    def png(self, mark: str) -> bytes | None:
        found = self.find(mark)
        return found.png(SHOWN_SIDE) if found else None

    def in_one_page(self) -> Callable[[str], str]:
        """Gives each picture as a `data:` address, until the page would grow too large."""
        room, png = MAX_REPORT_BYTES, lru_cache(64)(self.png)

        def address(mark: str) -> str:
            nonlocal room
            if room <= 0 or (data := png(self.showable(mark))) is None:
                return ""
            room -= len(text := base64.b64encode(data).decode())
            return f"data:image/png;base64,{text}"

        return address


def as_they_look(questions: Sequence[Question], banks: Sequence[BankFile]) -> list[Question]:
    """The questions with one mark for all the pictures that look alike. For comparing, and never for removing."""
    pictured = {
        place: marks
        for place, q in enumerate(questions)
        if (marks := MARK.findall(" ".join((q.stem, *q.options, q.answer))))
    }
    seen, marks = list(questions), sorted({mark for marks in pictured.values() for mark in marks})
    if len(marks) < 2:
        return seen
    from comarker.formats.documents.looks import first_alike

    firsts = first_alike(marks, Gallery(banks).find)

    def marked(text: str) -> str:
        return MARK.sub(lambda mark: firsts.get(mark[0], mark[0]), text)

    for place in pictured:
        q = seen[place]
        seen[place] = replace(
            q, stem=marked(q.stem), options=(*map(marked, q.options),), answer=marked(q.answer)
        )
    return seen
