"""HTML as the text that a browser shows, one line a paragraph."""

import html
import re
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, replace

from lxml import etree

from comarker.wording import Message

MAX_DEPTH, MAX_TAGS = 2_000, 500_000
"""A stray end tag costs a look at every open element."""
_BLOCKS = frozenset(
    "address article aside blockquote br caption dd div dt figcaption footer h1 h2 h3 h4 h5 h6 header hr li main ol p pre "
    "section table td th tr ul".split()
)
_UNSEEN = frozenset(
    "title script style template noscript svg xml del rt nav iframe noembed noframes datalist".split()
)
_SCRIPTS = {
    "sup": str.maketrans("0123456789+-", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻"),
    "sub": str.maketrans("0123456789+-", "₀₁₂₃₄₅₆₇₈₉₊₋"),
}
_SCRIPTED = re.compile(r"<(su[pb])>([^<]*)</\1>")
_EDITOR_TAG = re.compile(r"<(?:p|br|div|span|h\d|[ou]l|b|i|em|strong|img)(?:\s[^<>]*|/)?>", re.IGNORECASE)
_DAMAGED = Message("its HTML is damaged")
_PROPERTIES = frozenset(
    "display visibility opacity mso-hide font-size color background background-color background-image "
    "left top text-indent overflow height width".split()
)
_NOT_RULES = re.compile(r"/\*[^*]*+(?:\*(?!/)[^*]*+)*+(?:\*/|\Z)|<!--|-->")
_NOTHING = re.compile(r"(?:0*\.?0+|0?\.\d+p[xt]|1p[xt])(?:[a-z]+|%)?")
_WHITE = re.compile(r"white|transparent|#f{3}|#f{6}|rgba?\(255,255,255(?:,1)?\)|rgba\([\d,]+,0\)")
_FAR_AWAY = re.compile(r"-\d{4,}[a-z]*")


def plain_scripts(text: str) -> str:
    """`x<sup>2</sup>` as x². Letters come down to the line, as Word raises those of 1st unasked."""
    return _SCRIPTED.sub(lambda found: found[2].translate(_SCRIPTS[found[1]]), text)


@dataclass(frozen=True)
class _Look:
    """What an element hands down to those inside it."""

    gone: bool = False
    invisible: bool = False
    tiny: bool = False
    white: bool = False
    on_white: bool = True
    preformatted: bool = False
    script: str = ""

    @property
    def shown(self) -> bool:
        return not (self.gone or self.invisible or self.tiny or (self.white and self.on_white))

    def within(self, tag: str, style: Mapping[str, str]) -> "_Look":
        size, colour, visibility = map(style.get, ("font-size", "color", "visibility"))
        ground = style.get("background-color") or style.get("background") or style.get("background-image")
        gone = (
            tag in _UNSEEN
            or style.get("display") == "none"
            or style.get("mso-hide") == "all"
            or _NOTHING.fullmatch(style.get("opacity", ""))
            or any(_FAR_AWAY.fullmatch(style.get(edge, "")) for edge in ("left", "top", "text-indent"))
            or (
                style.get("overflow") == "hidden"
                and any(_NOTHING.fullmatch(style.get(side, "")) for side in ("height", "width"))
            )
        )
        return replace(
            self,
            gone=self.gone or bool(gone),
            invisible=visibility in ("hidden", "collapse") if visibility else self.invisible,
            tiny=bool(_NOTHING.fullmatch(size)) if size else self.tiny,
            white=bool(_WHITE.fullmatch(colour)) if colour else self.white,
            on_white=bool(_WHITE.fullmatch(ground))
            if ground not in (None, "none", "transparent") and ground
            else self.on_white,
            preformatted=self.preformatted or tag == "pre",
            script=tag if tag in _SCRIPTS else self.script,
        )


def _declarations(style: str) -> dict[str, str]:
    pairs = (part.partition(":") for part in "".join(style.lower().split()).split(";"))
    return {name: value.removesuffix("!important") for name, _, value in pairs if value}


class _Reader:
    """The target of lxml's parser, which closes every element that it opens."""

    def __init__(self) -> None:
        self._pieces: list[str] = []
        self._looks = [_Look()]
        self._sheet: list[str] | None = None
        self._rules: defaultdict[str, dict[str, str]] = defaultdict(dict)
        """By selector. Only a tag, a class, a tag with a class, or an id is ever looked up."""

    def start(self, tag: str, attributes: Mapping[str, str]) -> None:
        if len(self._looks) > MAX_DEPTH:
            raise ValueError(_DAMAGED)
        classes = [
            f"{prefix}.{name}" for name in attributes.get("class", "").lower().split() for prefix in ("", tag)
        ]
        style = {"display": "none"} if "hidden" in attributes else {}
        style |= _declarations(
            f"color:{attributes.get('color', '')};background:{attributes.get('bgcolor', '')}"
        )
        for selector in (tag, *classes, "#" + attributes.get("id", "").lower()):
            style |= self._rules.get(selector, {})
        style |= _declarations(attributes.get("style", ""))
        plain = not style and tag not in _UNSEEN and tag not in ("pre", *_SCRIPTS)
        self._looks.append(self._looks[-1] if plain else self._looks[-1].within(tag, style))
        self._sheet = [] if tag == "style" and attributes.get("media") != "print" else None
        self._break_at(tag)

    def end(self, tag: str) -> None:
        self._break_at(tag)
        self._looks.pop()
        depth, selectors = 0, ""
        for part in re.split("([{}])", _NOT_RULES.sub("", "".join(self._sheet or ()))):
            if part in ("{", "}"):
                depth = max(0, depth + (1 if part == "{" else -1))
            elif depth == 0:
                selectors = part.rpartition(";")[2].lower()
            elif depth == 1 and "@" not in selectors:
                style = {name: value for name, value in _declarations(part).items() if name in _PROPERTIES}
                for selector in selectors.split(","):
                    self._rules[selector.strip()] |= style
        self._sheet = None

    def _break_at(self, tag: str) -> None:
        if tag in _BLOCKS and not self._looks[-1].gone:
            self._pieces.append("\n")

    def data(self, text: str) -> None:
        look = self._looks[-1]
        if self._sheet is not None:
            self._sheet.append(text)
        elif look.shown:
            text = text.translate(_SCRIPTS[look.script]) if look.script else text
            self._pieces.append(text if look.preformatted else re.sub(r"\s+", " ", text))
        elif not look.gone:
            self._pieces.append(" ")

    def close(self) -> str:
        return "\n".join(filter(None, (" ".join(line.split()) for line in "".join(self._pieces).split("\n"))))


def html_text(markup: str) -> str:
    """Raises ValueError with the cause."""
    if not markup.strip():
        return ""
    if markup.count("<") > MAX_TAGS:
        raise ValueError(Message("its HTML has more than {count:,} tags", count=MAX_TAGS))
    # Browsers show what follows the end of the document, and libxml2 may not.
    markup = re.sub(r"(?i)</(?:body|html)\s*>", "", markup)
    parser = etree.HTMLParser(target=_Reader(), encoding="utf-8", huge_tree=True, no_network=True)
    try:
        return str(etree.fromstring(markup.encode(errors="replace"), parser))
    except etree.LxmlError as error:
        raise ValueError(_DAMAGED) from error


def has_tags(cell: str) -> bool:
    return bool(_EDITOR_TAG.search(cell))


def editor_text(cell: str) -> str:
    """What a student typed into a web editor, from an export that may or may not have kept the tags."""
    return html_text(cell) if has_tags(cell) else html.unescape(cell).strip()


def as_html(text: str) -> str:
    paragraphs = (paragraph.splitlines() for paragraph in re.split(r"\n\s*\n", text.strip()))
    return "".join(f"<p>{'<br>'.join(map(html.escape, lines))}</p>" for lines in paragraphs if lines)
