"""The text of one essay's file, whatever its kind."""

from collections.abc import Callable
from email import message_from_bytes
from pathlib import PurePath

from comarker.errors import cause_of
from comarker.formats.archives import Archive
from comarker.formats.decoding import decode
from comarker.formats.documents.doc import as_docx, xml_as_docx
from comarker.formats.documents.docx import Document
from comarker.formats.documents.odt import odt_text
from comarker.formats.documents.rtf import rtf_text
from comarker.formats.documents.webpages import html_text, plain_scripts
from comarker.wording import Message

MAX_FILE_BYTES = 100 * 2**20
MAX_MARKUP_BYTES = 20 * 2**20
"""Of a text, RTF or HTML file, or one XML part of a docx or odt. Parsing takes many times this in memory."""
MAX_ESSAY_CHARACTERS = 100_000

PHOTOS = (".jpg", ".jpeg", ".png", ".heic", ".heif", ".bmp", ".tif", ".tiff", ".webp")
_ONLY_PICTURES = Message("it holds only pictures; typed text is needed")


def check_size(size: int, limit: int) -> None:
    if size > limit:
        raise ValueError(
            Message(
                "{size:,.1f} MB is over the limit of {limit:,} MB", size=size / 2**20, limit=limit // 2**20
            )
        )


def too_long(text: str) -> str:
    """Why the text cannot be an essay, if it cannot."""
    if len(text) <= MAX_ESSAY_CHARACTERS:
        return ""
    return Message(
        "{count:,} characters is over the limit of {limit:,} for one essay",
        count=len(text),
        limit=MAX_ESSAY_CHARACTERS,
    )


def _plain(data: bytes) -> str:
    check_size(len(data), MAX_MARKUP_BYTES)
    return decode(data).replace("\r\n", "\n").replace("\r", "\n")


def _html(data: bytes) -> str:
    text = html_text(_plain(data))
    if not text and b"<img" in data.lower():
        raise ValueError(_ONLY_PICTURES)
    return text


def _markdown(data: bytes) -> str:
    from markdown_it import MarkdownIt

    if cause := too_long(source := _plain(data)):
        raise ValueError(cause)
    # A student who indents a paragraph does not mean it as code.
    return html_text(
        MarkdownIt("commonmark", {"breaks": True}).enable("table").disable("code").render(source)
    )


def _packaged(data: bytes) -> str:
    """A docx or an odt."""
    files = Archive(data)
    check_size(
        max((files.size(n) for n in files if n.endswith((".xml", ".rels"))), default=0), MAX_MARKUP_BYTES
    )
    try:
        text = odt_text(files) if "content.xml" in files else plain_scripts(Document(files).text)
    except RecursionError as error:
        raise ValueError(Message("it is damaged")) from error
    if not text.strip() and any("/media/" in name or name.startswith("Pictures/") for name in files):
        raise ValueError(_ONLY_PICTURES)
    return text


def _old_word(data: bytes) -> str:
    return _packaged(as_docx(data))


def _rtf(data: bytes) -> str:
    check_size(len(data), MAX_MARKUP_BYTES)
    text = rtf_text(data)
    if not text and rb"\pict" in data:
        raise ValueError(_ONLY_PICTURES)
    return text


def _named_doc(data: bytes) -> str:
    """Web sites call a page or some XML a .doc, and Word opens it."""
    start = _plain(data)[:2000].lstrip().lower()
    if "mime-version:" in start:
        pages = (
            part
            for part in message_from_bytes(data.lstrip()).walk()
            if part.get_content_type() == "text/html"
        )
        return next(
            (_html(page) for part in pages if isinstance(page := part.get_payload(decode=True), bytes)), ""
        )
    if start.startswith("<?xml") and "<html" not in start:
        return _packaged(xml_as_docx(data))
    return _html(data) if start.startswith("<") else _plain(data)


def _pdf(data: bytes) -> str:
    from comarker.formats.documents.pdf import pdf_text

    return pdf_text(data)


_READERS: dict[str, Callable[[bytes], str]] = {
    **dict.fromkeys((".docx", ".odt"), _packaged),
    **dict.fromkeys((".doc", ".rtf", ".wps"), _named_doc),
    ".pdf": _pdf,
    **dict.fromkeys((".html", ".htm"), _html),
    **dict.fromkeys((".md", ".markdown"), _markdown),
    **dict.fromkeys((".txt", ".text", ""), _plain),
}
_BY_START: dict[bytes, Callable[[bytes], str]] = {
    b"%PDF-": _pdf,
    b"PK\3\4": _packaged,
    rb"{\rtf": _rtf,
    b"\xd0\xcf\x11\xe0": _old_word,
}
"""Students rename a file to the kind that the assignment asks for."""


def document_text(name: str, size: int, read: Callable[[], bytes]) -> str:
    """Raises ValueError with the cause. `read` is called only for a file that could be an essay."""
    suffix = PurePath(name).suffix.lower()
    if suffix in (*PHOTOS, ".gif"):
        raise ValueError(Message("it is a photo or a picture; typed text is needed"))
    if suffix not in _READERS:
        raise ValueError(
            Message(
                "{suffix} files cannot be read; typed text is needed, saved as docx, PDF or txt",
                suffix=suffix,
            )
        )
    check_size(size, MAX_FILE_BYTES)
    try:
        data = read()
    except OSError as error:
        raise ValueError(cause_of(error)) from error
    reader = next((one for start, one in _BY_START.items() if data.startswith(start)), _READERS[suffix])
    text = reader(data).strip() if data else ""
    if cause := too_long(text):
        raise ValueError(cause)
    return text
