"""Zip and XML files from strangers: bounded in size, and with no entity resolved."""

import io
import posixpath
import re
import zipfile
import zlib
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import lru_cache
from pathlib import Path, PurePosixPath
from typing import Any, TypeAlias
from urllib.parse import unquote

from lxml import etree

from comarker.formats.decoding import decode
from comarker.formats.splicing import Edit, encoded_like, spliced
from comarker.wording import Message

Element: TypeAlias = etree._Element

MAX_ENTRIES = 200_000
MAX_UNPACKED_BYTES = 2 * 2**30
MAX_RATIO = 200
"""Office files shrink about 10 times. The ratio counts only above `SMALL_BYTES`."""
SMALL_BYTES = 50 * 2**20
MAX_STEM_BYTES = 200
_FORBIDDEN = re.compile(r'[<>:"/\\|?*\x00-\x1f\ud800-\udfff]')
_DEVICE = re.compile(r"(?i)(con(in\$|out\$)?|prn|aux|nul|(com|lpt)[\d¹²³]) *(\.|$)")

_UTF8_NAME = 0x800
_QUOTED = r""""[^"]*"|'[^']*'"""
_MARKUP = re.compile(
    rf"<!--.*?-->|<!\[CDATA\[.*?]]>|<\?.*?\?>|<!(?:{_QUOTED}|[^>\[])*+[>\[]|(<(?:{_QUOTED}|[^>])*+>)",
    re.DOTALL,
)
_REST_OF_LINE = re.compile(r"[ \t]*(?:\r\n|\r|\n)[ \t]*")


def is_clutter(name: str) -> bool:
    """Whether a relative path is something that an operating system or an office program left behind."""
    parts = name.lower().split("/")
    return any(p.startswith((".", "~$")) or p in ("__macosx", "thumbs.db", "desktop.ini") for p in parts)


def _check_size(entries: int, unpacked: int, packed: int) -> None:
    if entries > MAX_ENTRIES:
        raise ValueError(Message("it holds more than {count:,} files", count=MAX_ENTRIES))
    if unpacked > min(MAX_UNPACKED_BYTES, max(SMALL_BYTES, MAX_RATIO * packed)):
        raise ValueError(
            Message("it would unpack to {size:,} MB, which is over the limit", size=unpacked // 2**20)
        )


def _entry_names(entries: Sequence[zipfile.ZipInfo]) -> list[str]:
    names = [entry.filename for entry in entries]
    unmarked = [n for n, e in enumerate(entries) if not e.flag_bits & _UTF8_NAME and not e.filename.isascii()]
    # Together, since one short name is too little to tell its encoding by.
    joined = b"\n".join(entries[n].orig_filename.encode("cp437").replace(b"\n", b" ") for n in unmarked)
    decoded = decode(joined).split("\n") if unmarked else []
    for n, name in zip(unmarked, decoded, strict=True) if len(decoded) == len(unmarked) else ():
        names[n] = name
    return [name.replace("\\", "/") for name in names]


class _ClosedFile(io.RawIOBase):
    """A file that is open only while it is being read, since a class may bring more zips than can be open."""

    def __init__(self, path: Path) -> None:
        self._path, self._position = path, 0

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        start = self._path.stat().st_size if whence == io.SEEK_END else self._position if whence else 0
        self._position = max(0, start + offset)
        return self._position

    def readinto(self, buffer: Any) -> int:
        with self._path.open("rb") as file:
            file.seek(self._position)
            count = file.readinto(buffer)
        self._position += count
        return count


class Archive(Mapping[str, bytes]):
    """The files of a zip, unpacked when asked for. Raises ValueError with the cause."""

    def __init__(self, source: bytes | Path) -> None:
        try:
            self._zip = zipfile.ZipFile(
                io.BytesIO(source) if isinstance(source, bytes) else _ClosedFile(source)
            )
        except (zipfile.BadZipFile, NotImplementedError, ValueError) as error:
            raise ValueError(
                Message("it is damaged, has a password, or is not what its name says")
            ) from error
        entries = [entry for entry in self._zip.infolist() if not entry.is_dir()]
        packed = len(source) if isinstance(source, bytes) else source.stat().st_size
        _check_size(len(entries), sum(entry.file_size for entry in entries), packed)
        self._entries = dict(zip(_entry_names(entries), entries, strict=True))

    def size(self, name: str) -> int:
        return self._entries[name].file_size

    def __getitem__(self, name: str) -> bytes:
        entry = self._entries[name]
        # zipfile bounds what it unpacks only for these, and they are all that Windows and macOS make.
        if entry.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            raise ValueError(
                Message("{name} in it has a password or an unusual compression; unpack it first", name=name)
            )
        try:
            with self._zip.open(entry) as file:
                return file.read(entry.file_size + 1)  # never more than was declared and checked
        except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, OSError) as error:
            raise ValueError(Message("{name} in it is damaged or has a password", name=name)) from error

    def __contains__(self, name: object) -> bool:
        return name in self._entries

    def __iter__(self) -> Iterator[str]:
        return iter(self._entries)

    def __len__(self) -> int:
        return len(self._entries)


def folder_files(folder: Path) -> dict[str, bytes]:
    """A folder as if it were a zip. Links that lead out of it are left out."""
    inside = folder.resolve()
    paths = sorted(p for p in folder.rglob("*") if p.is_file() and p.resolve().is_relative_to(inside))
    size = sum(path.stat().st_size for path in paths)
    _check_size(len(paths), size, size)
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in paths}


def safe_name(name: str) -> str:
    """One part of a path, on any system. It stays close to the original, which gives an essay its id."""
    path = PurePosixPath(_FORBIDDEN.sub("_", name).strip(". ") or "_")
    stem = path.stem.encode()[:MAX_STEM_BYTES].decode(errors="ignore")
    return "_" * bool(_DEVICE.match(stem)) + stem + path.suffix[:10]


def zipped(files: Mapping[str, bytes], comment: bytes = b"") -> bytes:
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        archive.comment = comment
        for name, data in files.items():
            archive.writestr(zipfile.ZipInfo(name), data, zipfile.ZIP_DEFLATED)
    return buffer.getvalue()


def linked(origin: str, reference: str) -> str:
    """The name of the file that a reference in the file `origin` points to."""
    return posixpath.normpath(posixpath.join(posixpath.dirname(origin), unquote(reference))).lstrip("/")


def relationships(files: Mapping[str, bytes], part: str) -> dict[str, tuple[str, str]]:
    """What a part of an Office file links to: the kind and the name, by id."""
    name = posixpath.join(posixpath.dirname(part), "_rels", posixpath.basename(part) + ".rels")
    links = parse_xml(files[name]).iter("{*}Relationship") if name in files else ()
    return {
        link.get("Id"): (link.get("Type", "").rpartition("/")[2], linked(part, link.get("Target", "")))
        for link in links
    }


def related(files: Mapping[str, bytes], part: str, kind: str) -> list[str]:
    return [
        name
        for linked_kind, name in relationships(files, part).values()
        if linked_kind == kind and name in files
    ]


def parse_xml(data: bytes) -> Element:
    """Raises ValueError with the cause. An entity stays a reference, and nothing is fetched."""

    def parse(source: bytes, encoding: str | None) -> Element:
        # Embedded pictures pass the usual limit on one text. It stays where entities could multiply.
        huge = b"<!ENTITY" not in source and b"\0" not in source
        parser = etree.XMLParser(resolve_entities=False, no_network=True, huge_tree=huge, encoding=encoding)
        return etree.fromstring(source, parser)

    try:
        return parse(data, None)
    except etree.XMLSyntaxError:
        try:  # An editor may have saved it in another encoding than it declares.
            return parse(decode(data).lstrip().encode(), "utf-8")
        except etree.XMLSyntaxError as error:
            raise ValueError(
                Message("it is not well-formed XML (line {number})", number=error.lineno)
            ) from error


def serialised(root: Element) -> bytes:
    return etree.tostring(root.getroottree(), xml_declaration=True, encoding="UTF-8", standalone=True)


@lru_cache(maxsize=4096)
def _without_namespace(tag: object) -> str:
    return tag.rpartition("}")[2] if isinstance(tag, str) else ""


def local_name(element: Element) -> str:
    """The tag without its namespace. Empty for a comment or an entity."""
    return _without_namespace(element.tag)


def attribute(element: Element | None, name: str) -> str:
    """The attribute of that name in any namespace."""
    for key, value in () if element is None else element.items():
        if _without_namespace(key) == name:
            return str(value)
    return ""


def edited_xml(
    data: bytes,
    root: Element,
    removed: Iterable[Element],
    into: Element | None = None,
    added: Iterable[Element] = (),
) -> bytes:
    """`data`, which parsed as `root`, without some elements and with others at the end of `into`.

    The text is cut, not written again, so CDATA, quoting, line ends and the encoding all stay.
    """
    gone, text, edits = set(removed), decode(data), []
    unicode = root.getroottree().docinfo.encoding.upper() == "UTF-8"
    addition = "".join(
        etree.tostring(new, encoding="unicode") if unicode else etree.tostring(new).decode() for new in added
    )
    elements = root.iter(etree.Element)
    opened: list[tuple[Element, int]] = []
    for tag in filter(lambda found: found[1], _MARKUP.finditer(text)):
        closing = tag[1].startswith("</")
        if not closing:
            opened.append((next(elements), tag.start()))
        if closing or tag[1].endswith("/>"):
            element, start = opened.pop()
            if element in gone:
                edits.append(Edit(start, (_REST_OF_LINE.match(text, tag.end()) or tag).end()))
            elif element is into and closing:
                edits.append(Edit(tag.start(), tag.start(), addition))
            elif element is into and addition:
                edits.append(Edit(tag.end() - 2, tag.end(), f">{addition}</{tag[1][1:-2].split()[0]}>"))
    return encoded_like(data, spliced(text, edits))
