"""The text of a Word document as its reader sees it, and edits to that text."""

from bisect import bisect_right
from collections.abc import Iterable, Iterator, Mapping
from itertools import accumulate
from typing import NamedTuple

from lxml import etree

from comarker.formats.archives import (
    Element,
    attribute,
    local_name,
    parse_xml,
    related,
    relationships,
    serialised,
    zipped,
)
from comarker.formats.documents.equations import omml_text
from comarker.formats.documents.list_numbers import ListNumbers
from comarker.formats.documents.pictures import picture
from comarker.formats.splicing import Edit

_UNSEEN = ("del", "moveFrom", "pPr", "rPr", "sdtPr", "rt", "txbxContent")
_CHARACTERS = {"tab": "\t", "ptab": "\t", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}
_SCRIPTS = {"superscript": "sup", "subscript": "sub"}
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


class Piece(NamedTuple):
    text: str
    node: Element | None
    """What holds the text. None for text that Word or this module makes, such as a list number."""


class Paragraph(NamedTuple):
    element: Element
    pieces: list[Piece]
    label: str

    @property
    def text(self) -> str:
        """Superscripts and subscripts are in `<sup>` and `<sub>`, and equations are LaTeX."""
        return "".join(piece.text for piece in self.pieces)


def _shown(node: Element) -> Iterable[Element]:
    # Word stores a text box or a shape twice, the second time for older programs.
    return node[:1] if local_name(node) == "AlternateContent" else node


def _paragraphs(node: Element) -> Iterator[Element]:
    for child in _shown(node):
        name = local_name(child)
        if name in ("del", "moveFrom") or (name == "tr" and child.find("{*}trPr/{*}del") is not None):
            continue
        if name == "tc" and any(
            attribute(m, "val") != "restart" for m in child.iterfind("{*}tcPr/{*}vMerge")
        ):
            continue
        if name == "p":
            yield child
        if name != "p" or child.find(".//{*}p") is not None:
            yield from _paragraphs(child)


class Document:
    """The body, without deleted text, comments, notes, headers and footers. Raises ValueError with the cause."""

    def __init__(
        self, files: Mapping[str, bytes], list_numbers: bool = False, pictures: bool = False
    ) -> None:
        self._files, self._pictures = files, pictures
        self._part = next(iter(related(files, "", "officeDocument")), "")
        body = parse_xml(files[self._part]).find("{*}body") if self._part else None
        if body is None:
            raise ValueError("it is not a Word document")
        self._body, self._links = body, relationships(files, self._part)
        numbers = ListNumbers(files, self._part) if list_numbers else None
        self.paragraphs: list[Paragraph] = []
        for element in _paragraphs(body):
            pieces = self._pieces(element)
            if pieces or not element.xpath("*/*/*[local-name()='del' or local-name()='moveFrom']"):
                label = numbers.next_label(element) if numbers else ""
                self.paragraphs.append(Paragraph(element, [Piece(label, None), *pieces], label))
        texts = [paragraph.text + "\n" for paragraph in self.paragraphs]
        self.text = "".join(texts)
        self._starts = [0, *accumulate(map(len, texts))]

    def paragraph_at(self, offset: int) -> int:
        """Which paragraph, from 0, holds that character of `text`."""
        return bisect_right(self._starts, offset) - 1

    def _pieces(self, node: Element) -> list[Piece]:
        pieces: list[Piece] = []
        for child in _shown(node):
            name = local_name(child)
            if name == "t":
                found = [Piece(child.text or "", child)]
            elif name in _CHARACTERS:
                found = [Piece(_CHARACTERS[name], child)]
            elif name == "sym":
                found = [Piece(chr(int(attribute(child, "char") or "FFFD", 16)), child)]
            elif name == "oMath":
                found = [Piece(omml_text(child), child)]
            elif name in ("drawing", "pict", "object"):
                found = [Piece(self._media(child), child)] if self._pictures else []
            else:
                found = [] if name in _UNSEEN else self._pieces(child)
            if (
                found
                and name == "r"
                and (tag := _SCRIPTS.get(attribute(child.find("{*}rPr/{*}vertAlign"), "val")))
            ):
                continues = pieces[-1:] == [Piece(f"</{tag}>", None)]
                found = [*([] if continues else [Piece(f"<{tag}>", None)]), *found, Piece(f"</{tag}>", None)]
                del pieces[len(pieces) - continues :]
            pieces += found
        return pieces

    def _media(self, node: Element) -> str:
        holders = node.iter("{*}blip", "{*}imagedata", "{*}chart")
        ids = (attribute(one, "embed") or attribute(one, "link") or attribute(one, "id") for one in holders)
        names = [self._links[id][1] for id in ids if id in self._links]
        if not names and node.find(".//{*}txbxContent") is None:
            return picture(None, attribute(node.find(".//{*}docPr"), "name") or "shape")
        return "".join(picture(self._files.get(name), name) for name in names)

    def edit(self, edits: Iterable[Edit]) -> None:
        """Make edits given in terms of `text`. Once only: the offsets are not brought up to date."""
        emptied = []
        for start, end, text in sorted(edits, reverse=True):
            for n in range(self.paragraph_at(start), self.paragraph_at(end - 1) + 1):
                if start <= self._starts[n] and self._starts[n + 1] <= end and not text:
                    emptied.append(self.paragraphs[n].element)
                else:
                    text = _replace(self.paragraphs[n], start - self._starts[n], end - self._starts[n], text)
        _remove(emptied, {paragraph.element for paragraph in self.paragraphs} - {*emptied})

    def append(self, other: "Document", heading: str) -> None:
        if other._body.xpath(_LINKED) or any(paragraph.label for paragraph in other.paragraphs):
            raise ValueError("a document after the first has pictures, links, notes or automatic numbering")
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
    for old, node in paragraph.pieces:
        if node is not None and offset < end and start < offset + len(old):
            if local_name(node) == "t":
                # Edits run from the end, so what stands before this one is still where it was.
                now = node.text or ""
                node.text, text = now[: max(0, start - offset)] + text + now[end - offset :], ""
                node.set("{http://www.w3.org/XML/1998/namespace}space", "preserve")
            else:
                node.getparent().remove(node)
        offset += len(old)
    return text


def _remove(paragraphs: list[Element], staying: set[Element]) -> None:
    holders = dict.fromkeys(h for p in paragraphs for h in p.iterancestors("{*}tr", "{*}tbl"))
    for paragraph in paragraphs:
        if any(inner in staying for inner in paragraph.iter("{*}p")):
            raise ValueError("a text box that must stay is anchored in text that must go")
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
