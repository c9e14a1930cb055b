"""How a run of a Word document looks, once its styles are applied."""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

from comarker.formats.archives import Element, attribute, local_name, parse_xml, related

_OFF = ("0", "false", "off", "none")
_SMALLEST_HALF_POINTS = 7
_FAINTEST = 24
"""How far, out of 255, ink must differ from its background in one channel to be seen."""
_WHITE = b"\xff\xff\xff"
_SHADING = {
    "p": "{*}pPr/{*}shd",
    "tc": "{*}tcPr/{*}shd",
    "tbl": "{*}tblPr/{*}shd",
    "document": "{*}background",
}


class Look(NamedTuple):
    vanished: bool = False
    """Hidden by Word, so that it takes no room."""
    invisible: bool = False
    """Too small to read, or the colour of its background."""
    script: str = ""
    marks: tuple[str, ...] = ()
    """`u` for underlining, and `dot` for emphasis marks."""
    struck: bool = False
    font: str = ""


def child_at(element: Element | None, *names: str) -> Element | None:
    """The first child of each name in turn. It is asked of every run, and `find` is several times slower."""
    for name in names:
        for child in () if element is None else element:
            if local_name(child) == name:
                element = child
                break
        else:
            return None
    return element


def _channels(colour: str) -> bytes:
    try:
        return bytes.fromhex(colour) if len(colour) == 6 else b""
    except ValueError:
        return b""


class Styles:
    def __init__(self, files: Mapping[str, bytes], document: str) -> None:
        roots = [parse_xml(files[name]) for name in related(files, document, "styles")]
        styles = [style for root in roots for style in root.iterfind("{*}style")]
        self._named = {attribute(style, "styleId"): style for style in styles}
        self._usual = {
            attribute(style, "type"): attribute(style, "styleId")
            for style in styles
            if attribute(style, "default") in ("1", "true")
        }
        self._defaults = [one for root in roots for one in root.iterfind("{*}docDefaults/{*}rPrDefault")]
        self._inherited: dict[tuple[str, str], dict[str, Element]] = {}
        self._looks: dict[tuple[object, ...], tuple[Look, bytes, dict[str, Element]]] = {}

    def lineage(self, name: str) -> Iterator[Element]:
        """A style, then those that it is based on."""
        met = set()
        while name in self._named and name not in met:
            met.add(name)
            yield self._named[name]
            name = attribute(self._named[name].find("{*}basedOn"), "val")

    def _from_styles(self, paragraph_style: str, run_style: str) -> dict[str, Element]:
        if (paragraph_style, run_style) not in self._inherited:
            outer, inner = (
                {local_name(one): one for style in styles[::-1] for one in style.iterfind("{*}rPr/*")}
                for styles in ([*self.lineage(paragraph_style), *self._defaults], [*self.lineage(run_style)])
            )
            settings = outer | inner
            # Between kinds of style, hiding is a toggle: twice shows the text, and "off" changes nothing.
            hiding = [one["vanish"] for one in (outer, inner) if _is_on(one.get("vanish"))]
            settings.pop("vanish", None)
            self._inherited[paragraph_style, run_style] = settings | (
                {"vanish": hiding[0]} if len(hiding) == 1 else {}
            )
        return self._inherited[paragraph_style, run_style]

    def look(self, run: Element, paragraph_style: str) -> Look:
        properties = child_at(run, "rPr")
        direct = () if properties is None else properties
        paragraph_style = paragraph_style or self._usual.get("paragraph", "")
        # A document has thousands of runs, and few ways of formatting them.
        key = (paragraph_style, *[(one.tag, *one.items()) for one in direct])
        if key not in self._looks:
            self._looks[key] = self._formatted({local_name(one): one for one in direct}, paragraph_style)
        look, ink, settings = self._looks[key]
        paper = self._background(run, settings, paragraph_style) if ink else b""
        faint = paper and all(abs(a - b) < _FAINTEST for a, b in zip(ink, paper, strict=True))
        return look._replace(invisible=True) if faint else look

    def _formatted(
        self, direct: dict[str, Element], paragraph_style: str
    ) -> tuple[Look, bytes, dict[str, Element]]:
        """The look on any background, the ink's colour, and the settings that gave them."""
        settings = self._from_styles(paragraph_style, attribute(direct.get("rStyle"), "val")) | direct
        size, ink = attribute(settings.get("sz"), "val"), _channels(attribute(settings.get("color"), "val"))
        look = Look(
            _is_on(settings.get("vanish")),
            size.isdecimal() and int(size) < _SMALLEST_HALF_POINTS,
            {"superscript": "sup", "subscript": "sub"}.get(attribute(settings.get("vertAlign"), "val"), ""),
            tuple(tag for name, tag in (("u", "u"), ("em", "dot")) if _is_on(settings.get(name))),
            _is_on(settings.get("strike")) or _is_on(settings.get("dstrike")),
            attribute(settings.get("rFonts"), "ascii"),
        )
        return look, ink, settings

    def _background(self, run: Element, settings: Mapping[str, Element], paragraph_style: str) -> bytes:
        """Empty where it cannot be known, as in a shape or a table whose style has bands."""
        if _is_on(settings.get("highlight")):
            return _WHITE if attribute(settings["highlight"], "val") == "white" else b""
        shadings = [settings.get("shd")]
        for holder in run.iterancestors():
            name = local_name(holder)
            shadings += [holder.find(_SHADING[name])] if name in _SHADING else []
            if name == "p":
                shadings += [style.find("{*}pPr/{*}shd") for style in self.lineage(paragraph_style)]
            table = attribute(holder.find("{*}tblPr/{*}tblStyle"), "val") if name == "tbl" else ""
            if name == "txbxContent" or any(
                style.find(".//{*}shd") is not None for style in self.lineage(table)
            ):
                return b""
        for shading in shadings:
            solid = attribute(shading, "val") in ("solid", "")
            if colour := _channels(attribute(shading, "color") * solid) or _channels(
                attribute(shading, "fill")
            ):
                return colour
        return _WHITE


def _is_on(setting: Element | None) -> bool:
    return setting is not None and attribute(setting, "val") not in _OFF
