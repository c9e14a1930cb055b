"""What one paragraph of a Word document shows: its runs, fields, symbols and drawings."""

import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from itertools import groupby
from typing import NamedTuple

from comarker.formats.archives import Element, attribute, local_name
from comarker.formats.documents.docx_styles import Look, Styles, child_at
from comarker.formats.documents.equations import eq_text, omml_text
from comarker.formats.documents.pictures import picture, view_of
from comarker.wording import Message

HIDDEN_TEXT = Message("it holds hidden text")
_STRUCK = Message("it holds text that is struck through")
_FIELD = Message("it holds a Word field that could not be read")
_SYMBOL = Message("it holds a symbol that could not be read")
_OBJECT = Message("it holds a drawing, a note or an object that could not be read")

_UNSEEN = ("del", "moveFrom", "pPr", "rPr", "sdtPr", "sdtEndPr", "rubyPr", "rt", "txbxContent", "fldData")
_DRAWN = ("drawing", "pict", "object")
_SILENT = ("", "lastRenderedPageBreak", "softHyphen", "commentReference", "annotationRef")
"""What a run may hold that shows nothing. Anything else that gives no text was not understood."""
_SILENT_FIELDS = ("XE", "TC", "TA", "RD", "SET", "PRIVATE", "ADDIN", "ADVANCE")
_CHARACTERS = {"tab": "\t", "ptab": "\t", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}
_SHAPES = tuple(
    f"{{*}}{name}" for name in "wsp line rect roundrect oval polyline curve arc relIds contentPart".split()
)
_PRIVATE = re.compile("[\ue000-\uf8ff\ufffd]")
_SYMBOL_FONT = {
    base + first + n: sign
    for first, signs in {
        0x20: " !∀#∃%&∋()∗+,−./0123456789:;<=>?≅ΑΒΧΔΕΦΓΗΙϑΚΛΜΝΟΠΘΡΣΤΥςΩΞΨΖ[∴]⊥_",
        0x61: "αβχδεφγηιϕκλμνοπθρστυϖωξψζ{|}∼",
        0xA2: "′≤⁄∞ƒ♣♦♥♠↔←↑→↓°±″≥×∝∂•÷≠≡≈…",
        0xC4: "⊗⊕∅∩∪⊃⊇⊄⊂⊆∈∉∠∇",
        0xD5: "∏√⋅¬∧∨⇔⇐⇑⇒⇓",
    }.items()
    for n, sign in enumerate(signs)
    for base in (0, 0xF000)
}
_SHORTEST_BLANK = 4
_PLAIN = Look()


class Piece(NamedTuple):
    text: str
    nodes: tuple[Element, ...] = ()
    """What holds the text. None does for text that Word or this module makes, such as a list number."""
    marks: tuple[str, ...] = ()
    """As `Look.marks`."""
    doubt: str = ""
    """What was not understood here."""
    script: str = ""


@dataclass
class _Field:
    nodes: list[Element]
    instruction: list[Piece] = field(default_factory=list)
    result: list[Piece] | None = None

    def shown(self, in_instruction: bool) -> list[Piece]:
        """Most fields store what they show. An EQ field is drawn from its instruction."""
        name, *rest = re.split(
            r"(?=\W)", "".join(p.text for p in _scripted(self.instruction)).strip(), maxsplit=1
        )
        nodes = (*self.nodes, *(node for piece in self.instruction for node in piece.nodes))
        if name.upper() == "EQ":
            doubt = next(filter(None, (piece.doubt for piece in self.instruction)), "")
            try:
                return [
                    Piece("".join(rest) if in_instruction else eq_text("".join(rest)), nodes, doubt=doubt)
                ]
            except ValueError:
                return [Piece("".join(rest).strip(), nodes, doubt=_FIELD)]
        result = self.result or []
        if name.upper() == "HYPERLINK":  # its underline says only that it is a link
            result = [piece._replace(marks=()) for piece in result]
        understood = any(piece.text for piece in result) or name.upper() in _SILENT_FIELDS
        return [Piece("", nodes, doubt="" if understood else _FIELD), *result]


def shown(node: Element) -> Iterable[Element]:
    # Word stores a text box, a shape or a new symbol twice, the second time for older programs.
    return node[:1] if local_name(node) == "AlternateContent" else node


def _scripted(pieces: Iterable[Piece]) -> Iterator[Piece]:
    for tag, run in groupby(pieces, lambda piece: piece.script):
        edges = [Piece(f"<{tag}>"), Piece(f"</{tag}>")] if tag else []
        yield from (*edges[:1], *run, *edges[1:])


def _with_blanks(pieces: list[Piece]) -> Iterator[Piece]:
    """Underlined spaces are a blank, unless they are all that the line holds: that is room to write in."""
    worded = any(piece.text.strip() for piece in pieces)
    for underlined, group in groupby(pieces, lambda piece: "u" in piece.marks):
        run = [*group]
        text = "".join(piece.text for piece in run)
        if underlined and worded and text.isspace() and text != " " and "\n" not in text:
            yield from (piece._replace(text="_" * len(piece.text), marks=()) for piece in run)
            yield Piece("_" * (_SHORTEST_BLANK - len(text)))
        else:
            yield from run


def _characters(text: str, font: str) -> tuple[str, str]:
    """The text as the font draws it, and any doubt."""
    text = text.translate(_SYMBOL_FONT) if font == "Symbol" else text
    pictorial = text.isascii() and text.strip() and font.startswith(("Wingdings", "Webdings", "MT Extra"))
    return text, _SYMBOL if pictorial or _PRIVATE.search(text) else ""


class RunReader:
    def __init__(
        self, files: Mapping[str, bytes], links: Mapping[str, tuple[str, str]], styles: Styles, exact: bool
    ) -> None:
        self._files, self._links, self._styles, self._exact = files, links, styles, exact
        self._fields: list[_Field] = []
        self._style = ""

    def pieces(self, paragraph: Element) -> list[Piece]:
        self._style = attribute(child_at(paragraph, "pPr", "pStyle"), "val")
        self._fields = [_Field([], result=(pieces := list[Piece]()))]
        self._read(paragraph, _PLAIN)
        while len(self._fields) > 1:  # a field such as a table of contents goes on in later paragraphs
            self._end_field()
        for piece in pieces:
            if piece.marks or piece.script:
                return [*_scripted(_with_blanks(pieces) if self._exact else pieces)]
        return pieces

    def _add(self, *pieces: Piece) -> None:
        inner = self._fields[-1]
        (inner.instruction if inner.result is None else inner.result).extend(pieces)

    def _end_field(self) -> None:
        ended = self._fields.pop()
        self._add(*ended.shown(in_instruction=self._fields[-1].result is None))

    def _read(self, node: Element, look: Look) -> None:
        for child in shown(node):
            name = local_name(child)
            if name == "r":
                self._read(child, self._styles.look(child, self._style))
            elif name == "t":
                self._show(child, *_characters(child.text or "", look.font), look)
            elif name in _UNSEEN:
                continue
            elif name == "hyperlink":
                self._fields.append(_Field([], [Piece("HYPERLINK")], []))
                self._read_field(child, look)
            elif name == "fldSimple":
                self._fields.append(_Field([child], [Piece(attribute(child, "instr"))], []))
                self._read_field(child, look)
            elif name == "fldChar":
                self._field_edge(child)
            elif name == "ruby":
                guide = "".join(text.text or "" for text in child.iterfind("{*}rt//{*}t"))
                self._read(child, look)
                self._add(Piece(f"({guide})" * self._exact))
            elif name == "instrText" and self._fields[-1].result is not None:
                continue  # of a field that began in an earlier paragraph
            elif content := self._content(child, name, look):
                self._show(child, *content, look, drawn=name in _DRAWN)
            else:
                self._read(child, look)

    def _read_field(self, node: Element, look: Look) -> None:
        depth = len(self._fields)
        self._read(node, look)
        while len(self._fields) >= depth:
            self._end_field()

    def _field_edge(self, node: Element) -> None:
        kind = attribute(node, "fldCharType")
        if kind == "begin":
            self._fields.append(_Field([node]))
        elif len(self._fields) > 1:
            self._fields[-1].nodes.append(node)
            if kind == "end":
                self._end_field()
            else:
                self._fields[-1].result = self._fields[-1].result or []

    def _content(self, node: Element, name: str, look: Look) -> tuple[str, str] | None:
        """The text and any doubt. None for what only holds other things."""
        if name == "instrText":
            return _characters(node.text or "", look.font)
        if name in _CHARACTERS:
            return _CHARACTERS[name], ""
        if name in ("sym", "symEx"):
            code = attribute(node, "char")
            sign = chr(int(code, 16)) if re.fullmatch(r"0*1?[\dA-Fa-f]{1,4}", code) else "\ufffd"
            return _characters(sign.encode(errors="ignore").decode() or "\ufffd", attribute(node, "font"))
        if name == "oMath":
            return _characters(omml_text(node), "")
        if name in _DRAWN:
            return self._media(node) if self._exact else ("", "")
        unknown = local_name(node.getparent()) in ("r", "Choice") and name not in _SILENT
        return (
            ("", _OBJECT) if unknown and node.find(".//{*}t") is None and name != "AlternateContent" else None
        )

    def _show(self, node: Element, text: str, doubt: str, look: Look, drawn: bool = False) -> None:
        # An instruction is never seen itself, so how it is formatted hides nothing.
        if self._fields[-1].result is not None and (look.vanished or (look.invisible and not drawn)):
            room = "" if look.vanished else re.sub(r"\S", " ", text)
            self._add(Piece(room, (node,), look.marks, HIDDEN_TEXT if text.strip() else ""))
        else:
            struck = _STRUCK if look.struck and text.strip() else ""
            self._add(
                Piece(
                    text, (node,), () if drawn else look.marks, doubt or struck, look.script if text else ""
                )
            )

    def _media(self, node: Element) -> tuple[str, str]:
        holders = node.iter("{*}blip", "{*}imagedata", "{*}chart")
        ids = (attribute(one, "embed") or attribute(one, "link") or attribute(one, "id") for one in holders)
        names = [self._links[id][1] for id in ids if id in self._links]
        if not names and node.find(".//{*}txbxContent") is None:
            return picture(None, attribute(node.find(".//{*}docPr"), "name") or "shape"), _OBJECT
        view = view_of(node)
        text = "".join(
            picture(self._files[name] + view if name in self._files else None, name) for name in names
        )
        return text, _OBJECT if not names or next(node.iter(*_SHAPES), None) is not None else ""
