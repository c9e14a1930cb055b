"""XHTML inside a bank's XML, as text."""

import re
from collections.abc import Callable

from comarker.formats.archives import Element, local_name
from comarker.formats.banks.fields.marks import styled_mark
from comarker.formats.documents.equations import mathml_text
from comarker.formats.documents.pictures import Finder, referenced

_BLOCKS = (
    "p",
    "div",
    "br",
    "li",
    "tr",
    "td",
    "th",
    "pre",
    "blockquote",
    "prompt",
    *(f"h{n}" for n in "123456"),
)
_KEPT = ("sup", "sub", "u")
_MEDIA = ("img", "object", "audio", "video", "source", "embed", "iframe", "include")


def literal(text: str | None) -> str:
    """Plain text, escaped only where it could be taken for a tag."""
    return re.sub(r"<(?=/?[A-Za-z][^<>]*>)", "&lt;", text or "")


def inner_text(node: Element, find: Finder, special: Callable[[Element], str | None] = lambda _: None) -> str:
    """`special` gives the text of an element that is not XHTML, and None for the rest."""

    def content(parent: Element) -> str:
        return literal(parent.text) + "".join(element(child) + literal(child.tail) for child in parent)

    def element(child: Element) -> str:
        name = local_name(child)
        if not name:  # an entity stays as it was typed; a comment is not shown
            return child.text if hasattr(child, "name") else ""
        if (text := special(child)) is not None:
            return text
        if name == "math":
            return mathml_text(child)
        if name in _MEDIA and (reference := child.get("src") or child.get("data") or child.get("href")):
            return referenced(reference, find)
        text = content(child)
        if tag := name if name in _KEPT else styled_mark(f"{child.get('style')} {child.get('class')}"):
            text = f"<{tag}>{text}</{tag}>"
        return f"\n{text}\n" if name in _BLOCKS else text

    return "\n".join(filter(None, map(str.strip, content(node).split("\n"))))
