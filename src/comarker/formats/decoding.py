"""Bytes to text."""

import re

from charset_normalizer import from_bytes

from comarker.wording import Message

LEGACY_ENCODINGS = ["utf_16", "gb18030", "cp1252"]
_GBK = re.compile(rb"(?:[\xb0-\xf7][\xa1-\xfe]){2}(?<!\xb7{4})|\xa1[\xa2-\xbf]|\xa3[\xa1-\xbf]")
"""Two Chinese characters, or Chinese punctuation. By statistics alone, English essays outweigh Chinese headers."""


def decode(data: bytes) -> str:
    """Raises ValueError if the bytes are not text in UTF-8 or one of LEGACY_ENCODINGS."""
    # Not chardet, which takes every English essay saved by Chinese Windows for cp1252. This library
    # prefers another encoding for 5% of short UTF-8 texts, so it is given no choice about those.
    encodings = ["utf_8"] if data.decode(errors="ignore").encode() == data else LEGACY_ENCODINGS
    if len(encodings) > 1 and b"\0" not in data and _GBK.search(data):
        encodings = ["gb18030"]
    best = from_bytes(data, cp_isolation=encodings, threshold=100, preemptive_behaviour=False).best()
    if best is None or "\0" in str(best):
        raise ValueError(Message("it is not a text file"))
    return str(best).removeprefix("\ufeff")
