"""Bytes to text."""

from charset_normalizer import from_bytes

LEGACY_ENCODINGS = ["utf_16", "gb18030", "cp1252"]


def decode(data: bytes) -> str:
    """Raises ValueError if the bytes are not text in UTF-8 or one of LEGACY_ENCODINGS."""
    # Not chardet, which takes every English essay saved by Chinese Windows for cp1252. This library
    # prefers another encoding for 5% of short UTF-8 texts, so it is given no choice about those.
    encodings = ["utf_8"] if data.decode(errors="ignore").encode() == data else LEGACY_ENCODINGS
    best = from_bytes(data, cp_isolation=encodings, threshold=100, preemptive_behaviour=False).best()
    if best is None or "\0" in str(best):
        raise ValueError("it is not a text file")
    return str(best).removeprefix("\ufeff")
