"""How a picture, or any other medium, stands in a text."""

import base64
import hashlib
import html
import re
from collections.abc import Callable, Sequence
from pathlib import Path
from urllib.parse import unquote, unquote_to_bytes

from comarker.formats.archives import Element

Finder = Callable[[str], bytes | None]
"""From a reference to the bytes, if they are there."""

_REFERENCE = re.compile(
    r"""<(?:img|audio|video|source|embed|object|iframe)\b[^<>]*?\s(?:src|data)\s*=\s*"""
    r"""(?:"([^"]*)"|'([^']*)'|([^\s>]+))(?:"[^"]*"|[^<>"])*+>"""
    r"""|!\[[^\]\n]*]\(([^)\s]+)[^)\n]*\)"""
    r"""|<a\b[^<>]*?\shref="(@@PLUGINFILE@@[^"]*)"[^<>]*>""",
    re.IGNORECASE,
)


def picture(data: bytes | None, name: str = "") -> str:
    if data is None:
        return f"[missing picture {name.replace('[', '(').replace(']', ')')}]"
    return f"[picture {hashlib.sha256(data).hexdigest()[:12]}]"


def view_of(drawing: Element) -> bytes:
    """How Word crops and turns a picture. It follows the bytes, as one page cropped in two ways is two figures."""
    return "".join(
        f"{key}={value}"
        for one in drawing.iter("{*}srcRect", "{*}xfrm", "{*}imagedata")
        for key, value in sorted(one.items())
        if re.fullmatch(r"[ltrb]|rot|flip.|crop\w+", key) and value not in ("0", "false")
    ).encode()


def from_base64(text: str) -> bytes:
    try:
        return base64.b64decode(text + "==")
    except ValueError:
        return text.encode()  # Damaged, but still the same as its copies and unlike the rest.


def referenced(reference: str, find: Finder) -> str:
    if reference.startswith("data:"):
        kind, _, content = reference.partition(",")
        return picture(from_base64(content) if kind.endswith("base64") else unquote_to_bytes(content))
    name = unquote(reference).removeprefix("@@PLUGINFILE@@/")
    return picture(find(name.partition("?")[0]), name)


def with_pictures(text: str, find: Finder) -> str:
    """The text with a mark in place of each HTML or Markdown reference to a medium."""
    if "<" not in text and "![" not in text:
        return text
    return _REFERENCE.sub(lambda found: referenced(html.unescape("".join(found.groups(""))), find), text)


def beside(folders: Sequence[Path]) -> Finder:
    """Finds files in or under these folders, and never outside them."""

    def find(name: str) -> bytes | None:
        for folder in folders:
            try:
                path = (folder / name.replace("\\", "/").lstrip("/")).resolve()
                if path.is_relative_to(folder.resolve()) and path.is_file():
                    return path.read_bytes()
            except (OSError, ValueError):
                continue
        return None

    return find
