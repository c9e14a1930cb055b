"""Changing parts of a text file while every other byte stays as it was."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from comarker.formats.decoding import decode

_ENCODINGS = ("utf_8", "gb18030", "cp1252", "utf_16_le", "utf_16_be")
_LINE = re.compile(r"[^\r\n]*(?:\r\n|\r|\n)|[^\r\n]+")


class Edit(NamedTuple):
    start: int
    end: int
    text: str = ""


def lines_of(text: str) -> Iterator[re.Match[str]]:
    """Each line with its ending. Unlike `splitlines`, this breaks only where an editor would."""
    return _LINE.finditer(text)


def line_ending(text: str) -> str:
    return found[0] if (found := re.search(r"\r\n|\r|\n", text)) else "\n"


def spliced(text: str, edits: Iterable[Edit]) -> str:
    pieces, done = [], 0
    for start, end, replacement in sorted(edits):
        pieces += [text[done:start], replacement]
        done = max(done, end)
    return "".join([*pieces, text[done:]])


def encoded_like(original: bytes, text: str) -> bytes:
    """In the encoding of `original`, or in UTF-8 if that cannot spell the text."""
    opening = decode(original)
    for encoding in _ENCODINGS:
        for mark in ("", "\ufeff"):
            try:
                if (mark + opening).encode(encoding) == original:
                    return (mark + text).encode(encoding)
            except UnicodeEncodeError:
                continue
    return text.encode("utf_8_sig")
