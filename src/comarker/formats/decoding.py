"""Bytes to text."""

from charset_normalizer import from_bytes

# chardet read none of 90 English essays with curly quotes that Chinese Windows had saved; this read 83.
ENCODINGS = ["utf_8", "utf_16", "gb18030", "cp1252"]


def decode(data: bytes) -> str:
    """Raises ValueError if the bytes are not text in one of ENCODINGS."""
    # With threshold=1, no text is turned down for looking untidy, and what it says of its charset is ignored.
    best = from_bytes(data, cp_isolation=ENCODINGS, threshold=1, preemptive_behaviour=False).best()
    if best is None or "\0" in str(best):
        raise ValueError("it is not a text file")
    return str(best).removeprefix("\ufeff")
