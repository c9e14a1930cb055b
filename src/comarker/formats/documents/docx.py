"""The text of a Word document as its reader sees it, and edits to that text."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator, Mapping
from email import message_from_bytes
from functools import cached_property
from itertools import accumulate
from typing import NamedTuple

from lxml import etree

from comarker.formats.archives import (
    Archive,
    Element,
    attribute,
    local_name,
    parse_xml,
    related,
    relationships,
    serialised,
    zipped,
)
from comarker.formats.decoding import decode
from comarker.formats.documents.docx_runs import HIDDEN_TEXT, Piece, RunReader, shown
from comarker.formats.documents.docx_styles import Styles
from comarker.formats.documents.list_numbers import ListNumbers
from comarker.formats.documents.webpages import html_text
from comarker.formats.splicing import Edit
from comarker.wording import Message

_LARGEST_CHUNK_BYTES = 20 * 2**20
IN_A_CHUNK = Message("it is in a part that Word has not converted yet; open the file in Word and save it")
_RANGE_MARKS = (
    "bookmarkStart",
    "bookmarkEnd",
    "commentRangeStart",
    "commentRangeEnd",
    "permStart",
    "permEnd",
)
_LINKED = (
    "//@*[contains(namespace-uri(), '/relationships')][not(ancestor::*[local-name()='sectPr'])]"
    " | //*[local-name()='numPr' or local-name()='footnoteReference' or local-name()='endnoteReference'"
    " or local-name()='commentReference']"
)


class Paragraph(NamedTuple):
    element: Element
    pieces: list[Piece]
    label: str

    @property
    def text(self) -> str:
        """Superscripts and subscripts are in `<sup>` and `<sub>`, and equations are LaTeX."""
        return "".join([piece.text for piece in self.pieces])


def _paragraphs(node: Element) -> Iterator[Element]:
    for child in shown(node):
        name = local_name(child)
        if name in ("del", "moveFrom") or (name == "tr" and child.find("{*}trPr/{*}del") is not None):
            continue
        if name == "tc" and any(
            attribute(m, "val") != "restart" for m in child.iterfind("{*}tcPr/{*}vMerge")
        ):
            continue
        if name in ("p", "altChunk"):
            yield child
        if name != "p" or next(child.iterdescendants("{*}p"), None) is not None:
            yield from _paragraphs(child)


def _chunk_text(name: str, data: bytes | None, nested: bool) -> str:
    """Web sites make a docx by wrapping another file, which Word converts when it opens it."""
    suffix = name.rpartition(".")[2].lower()
    if data is not None and len(data) <= _LARGEST_CHUNK_BYTES:
        if data.startswith(b"PK\3\4"):
            files = Archive(data)
            if not nested and all(files.size(part) <= _LARGEST_CHUNK_BYTES for part in files):
                return Document(files, nested=True).text.rstrip("\n")
        elif suffix in ("mht", "mhtml") or b"mime-version:" in data[:500].lower():
            for part in message_from_bytes(data.lstrip()).walk():
                page = part.get_payload(decode=True) if part.get_content_type() == "text/html" else None
                if isinstance(page, bytes):
                    return html_text(decode(page))
        elif suffix == "txt":
            return "\n".join(decode(data).splitlines())
        elif suffix in ("html", "htm", "xhtml") or b"<html" in data[:500].lower():
            return html_text(decode(data))
    raise ValueError(Message("part of it is in a form that only Word reads; open it in Word and save it"))


class Document:
    """The body, without hidden or deleted text, comments, notes, headers and footers.

    An `exact` reading, for a bank, adds list numbers, pictures, blanks and phonetic guides.
    Raises ValueError with the cause.
    """

    def __init__(self, files: Mapping[str, bytes], exact: bool = False, nested: bool = False) -> None:
        self._files = files
        self._part = next(iter(related(files, "", "officeDocument")), "")
        body = parse_xml(files[self._part]).find("{*}body") if self._part else None
        if body is None:
            raise ValueError(Message("it is not a Word document"))
        self._body, links, styles = body, relationships(files, self._part), Styles(files, self._part)
        reader = RunReader(files, links, styles, exact)
        numbers = ListNumbers(files, self._part, styles) if exact else None
        self.paragraphs: list[Paragraph] = []
        self.has_hidden_text = False
        chunks = set()
        for element in _paragraphs(body):
            if local_name(element) == "altChunk":
                name = links.get(attribute(element, "id"), ("", ""))[1]
                text = "" if name in chunks else _chunk_text(name, files.get(name), nested)
                chunks.add(name)  # once each, or a small file could repeat one without limit
                self.paragraphs.append(Paragraph(element, [Piece(text, doubt=IN_A_CHUNK)], ""))
                continue
            pieces = reader.pieces(element)
            hides = HIDDEN_TEXT in [piece.doubt for piece in pieces]
            self.has_hidden_text |= hides
            if hides and not any(piece.text.strip() for piece in pieces):
                # It is left out so that it is never cut. It may be the key of the question above.
                for previous in self.paragraphs[-1:]:
                    previous.pieces.append(Piece("", doubt=HIDDEN_TEXT))
            elif pieces or not element.xpath("*/*/*[local-name()='del' or local-name()='moveFrom']"):
                label = numbers.next_label(element) if numbers else ""
                self.paragraphs.append(Paragraph(element, [Piece(label), *pieces], label))
        texts = [paragraph.text + "\n" for paragraph in self.paragraphs]
        self.text = "".join(texts)
        self._starts = [0, *accumulate(map(len, texts))]
        self._noted: list[tuple[int, Piece]] = []
        for offset, paragraph in zip(self._starts, self.paragraphs, strict=False):
            for piece in paragraph.pieces:
                if piece.marks or piece.doubt:
                    self._noted.append((offset, piece))
                offset += len(piece.text)

    def paragraph_at(self, offset: int) -> int:
        """Which paragraph, from 0, holds that character of `text`."""
        return bisect_right(self._starts, offset) - 1

    def tables(self) -> list[Element]:
        """Not those inside others."""
        return [*self._body.iterchildren("{*}tbl")]

    @cached_property
    def _positions(self) -> dict[Element, int]:
        return {paragraph.element: n for n, paragraph in enumerate(self.paragraphs)}

    def span_of(self, holder: Element) -> tuple[int, int] | None:
        """Where the text of a table, a row or a cell is, if it shows any paragraph."""
        own = [self._positions[inner] for inner in holder.iter("{*}p") if inner in self._positions]
        return (self._starts[own[0]], self._starts[own[-1] + 1]) if own else None

    def noted(self, start: int, end: int) -> list[tuple[int, Piece]]:
        """The pieces with marks or a doubt in that part of `text`, each with its offset."""
        first, last = bisect_left(self._noted, (start,)), bisect_left(self._noted, (end,))
        before = self._noted[max(0, first - 1) : first]
        return [(at, piece) for at, piece in before if at + len(piece.text) > start] + self._noted[first:last]

    def edit(self, edits: Iterable[Edit]) -> None:
        """Make edits given in terms of `text`. Once only: the offsets are not brought up to date."""
        emptied = []
        for start, end, text in sorted(edits, reverse=True):
            for n in range(self.paragraph_at(start), self.paragraph_at(end - 1) + 1):
                if local_name(self.paragraphs[n].element) == "altChunk":
                    raise ValueError(IN_A_CHUNK)
                if start <= self._starts[n] and self._starts[n + 1] <= end and not text:
                    emptied.append(self.paragraphs[n].element)
                else:
                    text = _replace(self.paragraphs[n], start - self._starts[n], end - self._starts[n], text)
        _remove(emptied, {paragraph.element for paragraph in self.paragraphs} - {*emptied})

    def append(self, other: "Document", heading: str) -> None:
        if other._body.xpath(_LINKED) or any(paragraph.label for paragraph in other.paragraphs):
            raise ValueError(
                Message("a document after the first has pictures, links, notes or automatic numbering")
            )
        ending = self._body.find("{*}sectPr")
        inner = self._body
        for name in "prt":
            inner = etree.SubElement(inner, self._body.tag.removesuffix("body") + name)
        inner.text = heading
        self._body.extend([child for child in other._body if local_name(child) != "sectPr"])
        if ending is not None:
            self._body.append(ending)

    def saved(self) -> bytes:
        return zipped({**self._files, self._part: serialised(self._body)})


def _replace(paragraph: Paragraph, start: int, end: int, text: str) -> str:
    """Gives back `text` if this paragraph had no place for it."""
    offset = 0
    for old, nodes, *_ in paragraph.pieces:
        for node in nodes if offset < end and start < offset + len(old) else ():
            if local_name(node) == "t":
                # Edits run from the end, so what stands before this one is still where it was.
                now = node.text or ""
                node.text, text = now[: max(0, start - offset)] + text + now[end - offset :], ""
                node.set("{http://www.w3.org/XML/1998/namespace}space", "preserve")
            elif node.getparent() is not None:
                node.getparent().remove(node)
        offset += len(old)
    return text


def _remove(paragraphs: list[Element], staying: set[Element]) -> None:
    holders = dict.fromkeys(h for p in paragraphs for h in p.iterancestors("{*}tr", "{*}tbl"))
    for paragraph in paragraphs:
        if any(inner in staying for inner in paragraph.iter("{*}p")):
            raise ValueError(Message("a text box that must stay is anchored in text that must go"))
        parent = paragraph.getparent()
        # The other end of a bookmark or a comment may lie in text that stays.
        for mark in [child for child in paragraph if local_name(child) in _RANGE_MARKS]:
            paragraph.addprevious(mark)
        last = local_name(parent) != "body" and next(paragraph.itersiblings("{*}p"), None) is None
        if last or paragraph.find("{*}pPr/{*}sectPr") is not None:
            # A cell must end in a paragraph, and a section's page setup is stored in one.
            paragraph[:] = paragraph.findall("{*}pPr")
            for setting in paragraph.xpath("*/*[local-name()='numPr' or local-name()='pStyle']"):
                setting.getparent().remove(setting)
        else:
            parent.remove(paragraph)
    for holder in holders:
        if not any(inner in staying for inner in holder.iter("{*}p")):
            holder.getparent().remove(holder)
