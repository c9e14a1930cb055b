"""The body of an OpenDocument text, without hidden or deleted text, comments, notes, headers and footers."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import replace

from comarker.formats.archives import Element, attribute, local_name, parse_xml
from comarker.formats.documents.ink import Ink
from comarker.wording import Message

MAX_STYLE_DEPTH = 20
_NOT_BODY = frozenset(
    "tracked-changes annotation note hidden-text ruby-text number title desc binary-data forms object "
    "covered-table-cell table-of-content-source".split()
)
_SPACES = {"s": " ", "tab": " ", "line-break": "\n"}
_COLOUR = re.compile(r"#([0-9a-fA-F]{6})")
_SIZE = re.compile(r"(\d{1,4}(?:\.\d+)?)(pt|%)")
_FAMILIES = {"p": "paragraph", "h": "paragraph", "span": "text", "a": "text", "frame": "graphic"}


def odt_text(files: Mapping[str, bytes]) -> str:
    """Raises ValueError with the cause."""
    if b"encryption-data" in files.get("META-INF/manifest.xml", b""):
        raise ValueError(Message("it has a password"))
    roots = [parse_xml(files[name]) for name in ("styles.xml", "content.xml") if name in files]
    body = roots[-1].find("{*}body/{*}text") if roots else None
    if body is None:
        raise ValueError(Message("it is not a text document"))
    styles = {
        (attribute(style, "family"), attribute(style, "name")): style
        for root in roots
        for style in root.iter("{*}style")
    }
    lines = "".join(_pieces(body, Ink(), styles)).split("\n")
    return "\n".join(filter(None, (" ".join(line.split()) for line in lines)))


def _settings(node: Element, styles: Mapping[tuple[str, str], Element]) -> dict[str, str]:
    """Of its style, and of those that the style is based on."""
    family, name = _FAMILIES.get(local_name(node), local_name(node)), attribute(node, "style-name")
    settings = {"display": attribute(node, "display")} if attribute(node, "display") else {}
    for _ in range(MAX_STYLE_DEPTH):
        if (style := styles.get((family, name))) is None:
            break
        settings = {key.rpartition("}")[2]: value for part in style for key, value in part.items()} | settings
        name = attribute(style, "parent-style-name")
    return settings


def _within(ink: Ink, settings: Mapping[str, str]) -> Ink:
    if settings.get("display") == "none":
        ink = replace(ink, hidden=True)
    if size := _SIZE.fullmatch(settings.get("font-size", "")):
        ink = replace(ink, points=float(size[1]) * (ink.points / 100 if size[2] == "%" else 1))
    if settings.get("use-window-font-color") == "true":
        ink = replace(ink, colour=b"")
    elif colour := _COLOUR.fullmatch(settings.get("color", "")):
        ink = replace(ink, colour=bytes.fromhex(colour[1]))
    fill = settings.get("fill-color", "") if settings.get("fill") == "solid" else ""
    if paper := _COLOUR.fullmatch(fill or settings.get("background-color", "")):
        ink = replace(ink, paper=bytes.fromhex(paper[1]))
    if position := settings.get("text-position"):
        ink = replace(
            ink, script="sub" if position.startswith(("sub", "-")) else "sup" * (position[0] != "0")
        )
    return ink


def _pieces(node: Element, around: Ink, styles: Mapping[tuple[str, str], Element]) -> Iterator[str]:
    name = local_name(node)
    if not name or name in _NOT_BODY:
        return
    ink, edge = _within(around, _settings(node, styles)), "\n" * (name in ("p", "h"))
    yield edge + _SPACES.get(name, "") * (not ink.hidden) + ink.shown(_typed(node.text))
    boxes = []
    for child in node:
        if local_name(child) in ("frame", "custom-shape"):  # after the paragraph that it is anchored in
            boxes.append(child)
        else:
            yield from _pieces(child, ink, styles)
        yield ink.shown(_typed(child.tail))
    for box in boxes:
        yield from _pieces(box, ink, styles)
    yield edge


def _typed(text: str | None) -> str:
    return (text or "").replace("\n", " ")
