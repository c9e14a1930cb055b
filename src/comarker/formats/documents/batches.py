"""Reading the slow kinds of document in chunks, so that workers can share them."""

from collections.abc import Sequence
from contextlib import suppress
from itertools import chain

from comarker.formats.documents.reading import document_text
from comarker.formats.essays.folders import Found
from comarker.runtime.chunks import cut
from comarker.runtime.executor import Executor
from comarker.wording import Message

READING = Message("Reading files")
CHUNK, MAX_BYTES = 100, 1_000_000
"""A larger file is read by itself, so that a chunk stays small."""


def is_slow(file: Found) -> bool:
    return (
        file.suffix in (".docx", ".pdf", ".doc", ".odt", ".rtf") and file.size <= MAX_BYTES and not file.fault
    )


def _bytes(file: Found) -> bytes:
    with suppress(ValueError, OSError):
        return file.read()
    return b""


def _text(name: str, data: bytes) -> str:
    with suppress(ValueError):
        return document_text(name, len(data), lambda: data)
    return ""


def _texts(files: Sequence[tuple[str, bytes]]) -> list[str]:
    return [_text(*file) for file in files]


def document_texts(files: Sequence[Found], executor: Executor) -> dict[Found, str]:
    """A file that gives no text is left to be read by itself, which tells why."""
    chunks = ([(file.name, _bytes(file)) for file in chunk] for chunk in cut(files, CHUNK))
    texts = chain.from_iterable(executor.map(_texts, chunks, READING, len(files)))
    return dict(zip(files, texts, strict=True))
