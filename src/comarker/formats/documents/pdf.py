"""The paragraphs of a PDF, which stores only lines and where they stand on the page."""

import ctypes
import math
import re
import statistics
import threading
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import islice, pairwise
from typing import Any

import pypdfium2 as pdfium
import pypdfium2.raw as raw
from PIL import Image

from comarker.formats.documents.ligatures import UNKNOWN, with_ligatures
from comarker.formats.documents.pdf_columns import NARROWEST, Line, in_columns, run_together
from comarker.text.characters import HAN, tidy
from comarker.text.languages import ENGLISH
from comarker.wording import Message

MAX_PAGES = 200
MAX_CHARACTERS = 1_000_000
PAGES_SAMPLED = 5
SCAN_BYTES = 100
"""A scanning app adds a few words of its own to the pictures."""
# In points from the page's edge. Word and WPS start a header at 36 to 43, and LibreOffice a body at 57.
MARGIN, HEADER_WITHIN = 52, 110
HEADER_LINES, HEADER_BYTES = 3, 80
USED_ZIPF, COMMON_ZIPF = 2.3, 3.0
WHITE, LEGIBLE_POINTS, MAX_GROUNDS = 250, 2, 500
GUTTER = 0.8
"""In heights of a line: a wider space may be one between columns."""
EVERYWHERE = (-math.inf, -math.inf, math.inf, math.inf)

_PDFIUM = threading.Lock()
"""PDFium must not be called from two threads at once, even for different files."""
_LINE = re.compile(r"[^\s\x02][^\r\n\x02]*\x02?")
"""PDFium gives U+0002, and no line break, for a hyphen that ends a line."""
_INNER_SPACE = re.compile(r"(?<=\S)\s++(?=\S)")
PAGE_NUMBER = re.compile(r"(?i)\W*(?:page|p\.|第)?\s*\d{1,3}\s*页?\W*(?:(?:of|共)?\s*\d{1,3}\s*页?)?\W*")
SENTENCE_END = re.compile(r"""[.!?:。！？：…]["'”’)）」』]*$""")
_WIDE = re.compile(f"[{HAN}\u3000-\u303f\uff00-\uff65]")


@dataclass(frozen=True)
class _Page:
    lines: list[Line]
    width: float
    height: float
    has_picture: bool


@contextmanager
def _opened(data: bytes) -> Iterator[pdfium.PdfDocument]:
    try:
        with _PDFIUM, pdfium.PdfDocument(data) as document:
            yield document
    except pdfium.PdfiumError as error:
        locked = error.err_code in (raw.FPDF_ERR_PASSWORD, raw.FPDF_ERR_SECURITY)
        raise ValueError(
            Message("it has a password") if locked else Message("it is damaged, or is not a PDF")
        ) from error


def page_count(data: bytes) -> int:
    with _opened(data) as document:
        return len(document)


def page_picture(data: bytes, index: int, longest_side: int, most_pixels: int) -> Image.Image:
    with _opened(data) as document:
        page = document[index]
        if any(math.prod(picture.get_px_size()) > most_pixels for picture in _pictures(page)):
            raise ValueError(
                Message("it is over the limit of {limit} million pixels", limit=most_pixels // 10**6)
            )
        return (
            page.render(longest_side / max(*page.get_size(), 1), rev_byteorder=True).to_pil().convert("RGB")
        )


def _pictures(page: pdfium.PdfPage) -> list[pdfium.PdfImage]:
    return list(page.get_objects([raw.FPDF_PAGEOBJ_IMAGE]))


def is_scanned(data: bytes) -> bool:
    """Whether its first pages are pictures, with next to no text on show. A scanner's own reading is hidden."""
    if b"/Image" not in data:
        return False
    with _opened(data) as document:
        pages = list(islice(document, PAGES_SAMPLED))
        shown = (
            sum(
                len(text.extract().encode())
                for text in page.get_objects([raw.FPDF_PAGEOBJ_TEXT], textpage=page.get_textpage())
                if raw.FPDFTextObj_GetTextRenderMode(text) != raw.FPDF_TEXTRENDERMODE_INVISIBLE
            )
            for page in pages
        )
        return 2 * sum(map(bool, map(_pictures, pages))) > len(pages) and all(n < SCAN_BYTES for n in shown)


def pdf_text(data: bytes) -> str:
    """One line a paragraph, without headers, footers and page numbers. Raises ValueError with the cause."""
    with _opened(data) as document:
        pages = list(_pages(document))
    text = with_ligatures(_paragraphs(in_columns(_bodies(pages))))
    if len(text.encode()) < SCAN_BYTES and any(page.has_picture for page in pages):
        raise ValueError(Message("it is a scan or a photo; typed text is needed"))
    return text


def _pages(document: pdfium.PdfDocument) -> Iterator[_Page]:
    if len(document) > MAX_PAGES:
        raise ValueError(
            Message("{count:,} pages is over the limit of {limit}", count=len(document), limit=MAX_PAGES)
        )
    characters = 0
    for page in document:
        _set_upright(page)
        text, (left, bottom, right, top) = page.get_textpage(), page.get_bbox()
        characters += text.count_chars()
        if characters > MAX_CHARACTERS:
            raise ValueError(Message("it is far over the limit of characters for one essay"))
        lines = _lines(text, left, top, _unseen(page))
        yield _Page(lines, right - left, top - bottom, bool(_pictures(page)))
        page.close()


def _angle(thing: pdfium.PdfObject) -> int:
    """Anticlockwise on the page, to the nearest quarter turn."""
    matrix = thing.get_matrix()
    while thing := thing.container:
        matrix = matrix.multiply(thing.get_matrix())
    return 90 * round(math.atan2(matrix.b, matrix.a) / (math.pi / 2)) % 360


def _set_upright(page: pdfium.PdfPage) -> None:
    """Turn it so that most of its texts run from left to right. A landscape page is often stored on its side."""
    page.set_rotation(0)
    if angle := statistics.mode([*map(_angle, page.get_objects([raw.FPDF_PAGEOBJ_TEXT]))] or [0]):
        turn = pdfium.PdfMatrix().rotate(angle)
        for thing in page.get_objects(max_depth=1):
            thing.transform(turn)
        box = turn.on_rect(*page.get_bbox())
        page.set_mediabox(*box)
        page.set_cropbox(*box)


def _address(handle: Any) -> int:
    return ctypes.cast(handle, ctypes.c_void_p).value or 0


def _is_white(thing: pdfium.PdfObject) -> bool:
    """Or transparent."""
    channels = [ctypes.c_uint() for _ in "rgba"]
    known = raw.FPDFPageObj_GetFillColor(thing, *channels)
    return bool(known) and (min(c.value for c in channels[:3]) >= WHITE or channels[3].value == 0)


def _unseen(page: pdfium.PdfPage) -> set[int]:
    """The addresses of the texts that no reader sees: white on white, invisible, minute or off the page."""
    things = list(page.get_objects())
    texts = [thing for thing in things if thing.type == raw.FPDF_PAGEOBJ_TEXT]
    pictures = any(thing.type == raw.FPDF_PAGEOBJ_IMAGE for thing in things)
    modes = [raw.FPDFTextObj_GetTextRenderMode(text) for text in texts]
    if pictures and 2 * modes.count(raw.FPDF_TEXTRENDERMODE_INVISIBLE) > len(modes):
        return set()  # a scanner's reading of the page
    grounds = [
        thing
        for thing in things
        if thing.type in (raw.FPDF_PAGEOBJ_IMAGE, raw.FPDF_PAGEOBJ_SHADING)
        or (thing.type == raw.FPDF_PAGEOBJ_PATH and _is_filled(thing) and not _is_white(thing))
    ]
    # Inside a form, bounds are in the form's own units.
    boxes = [EVERYWHERE if thing.level else thing.get_bounds() for thing in grounds[:MAX_GROUNDS]]

    def is_unseen(text: pdfium.PdfObject, mode: int) -> bool:
        box = EVERYWHERE if text.level else text.get_bounds()
        if mode == raw.FPDF_TEXTRENDERMODE_INVISIBLE or not _overlap(box, page.get_bbox()):
            return True
        if mode == raw.FPDF_TEXTRENDERMODE_FILL and _is_white(text):
            return len(grounds) <= MAX_GROUNDS and not any(_overlap(box, ground) for ground in boxes)
        size, matrix = ctypes.c_float(), text.get_matrix()
        raw.FPDFTextObj_GetFontSize(text, size)
        return not text.level and 0 < abs(size.value) * math.hypot(matrix.c, matrix.d) < LEGIBLE_POINTS

    return {_address(text.raw) for text, mode in zip(texts, modes, strict=True) if is_unseen(text, mode)}


def _is_filled(path: pdfium.PdfObject) -> bool:
    fill = ctypes.c_int()
    return bool(raw.FPDFPath_GetDrawMode(path, fill, ctypes.c_int()) and fill.value)


def _overlap(first: Sequence[float], second: Sequence[float]) -> bool:
    return all(first[axis] <= second[axis + 2] and second[axis] <= first[axis + 2] for axis in (0, 1))


def _lines(page: pdfium.PdfTextPage, left: float, top: float, unseen: Collection[int]) -> list[Line]:
    def character(index: int) -> str:
        code = raw.FPDFText_GetUnicode(page, index)
        if unseen and code not in (10, 13) and _address(raw.FPDFText_GetTextObject(page, index)) in unseen:
            return " "
        return chr(code) if 32 <= code <= 0x10FFFF or code in (2, 9, 10, 13) else UNKNOWN

    def box(index: int) -> tuple[float, float, float, float]:
        return page.get_charbox(index, loose=True)

    def piece(start: int, end: int) -> Line:
        whole = characters[start:end].encode("utf_16", "surrogatepass").decode("utf_16", "ignore")
        text, first, last = tidy(re.sub("[\x02\xad]$", "-", whole)), box(start), box(end - 1)
        edges = (first[0] - left, last[2] - left, top - first[3], top - first[1])
        return Line(text, *edges, _is_artifact(page, start))

    characters, rows = "".join(map(character, range(page.count_chars()))), list[list[Line]]()
    for found in _LINE.finditer(characters):
        cuts = [found.start()]
        for space in _INNER_SPACE.finditer(characters, found.start(), found.end()):
            before, after = box(space.start() - 1), box(space.end())
            if after[0] - before[2] > GUTTER * (before[3] - before[1]):
                cuts += space.span()
        cuts.append(found.start() + len(found[0].rstrip()))
        for line in filter(lambda line: line.text, map(piece, cuts[::2], cuts[1::2])):
            # A superscript, a tab or the next column can split a line.
            if rows and rows[-1][0].top < (line.top + line.bottom) / 2 < rows[-1][0].bottom:
                rows[-1].append(line)
            else:
                rows.append([line])
    return list(map(run_together, rows))


def _is_artifact(page: pdfium.PdfTextPage, index: int) -> bool:
    holder, name, size = raw.FPDFText_GetTextObject(page, index), (ctypes.c_ushort * 16)(), ctypes.c_ulong()
    return any(
        raw.FPDFPageObjMark_GetName(raw.FPDFPageObj_GetMark(holder, n), name, ctypes.sizeof(name), size)
        and bytes(name)[: size.value] == "Artifact\0".encode("utf_16_le")
        for n in range(raw.FPDFPageObj_CountMarks(holder))
    )


def _bodies(pages: Sequence[_Page]) -> list[list[Line]]:
    """Each page's lines, less those of its header and footer."""

    def pattern(line: Line) -> tuple[str, int]:
        return re.sub(r"\d+", "0", line.text), round(line.top / 5)

    lines = [line for page in pages for line in page.lines]
    pages_with = Counter(key for page in pages for key in set(map(pattern, page.lines)))
    height = statistics.median([line.height for line in lines] or [0])
    tagged = not all(line.artifact for line in lines)

    def furniture(page: _Page, inward: list[tuple[float, Line]]) -> Iterator[Line]:
        """`inward` has each line with its distance from one edge, nearest first."""
        if inward and PAGE_NUMBER.fullmatch(inward[0][1].text):
            yield inward[0][1]
        near = [line for distance, line in inward[:HEADER_LINES] if distance < HEADER_WITHIN]
        yield from (line for line in near if (tagged and line.artifact) or pages_with[pattern(line)] > 1)
        wide = [line for line in near if line.right - line.left > NARROWEST]
        if any(abs(a.top - b.top) < a.height / 2 for a, b in pairwise(wide)):
            return  # the ends of columns
        for line, (distance, _), (following, _) in zip(near, inward, inward[1:], strict=False):
            prose = len(line.text.encode()) > HEADER_BYTES or SENTENCE_END.search(line.text)
            if prose or line.height > 1.1 * height:
                return
            if following - distance > 1.5 * line.height:
                if inward[0][0] < MARGIN or line.left > 0.6 * page.width or line.height < 0.9 * height:
                    yield from near[: near.index(line) + 1]
                return

    bodies = []
    for page in pages:
        down = sorted(page.lines, key=lambda line: line.top)
        header = furniture(page, [(line.top, line) for line in down])
        footer = furniture(page, [(page.height - line.bottom, line) for line in reversed(down)])
        gone = {*header, *footer}
        bodies.append([line for line in page.lines if line not in gone])
    return bodies


def _paragraphs(lines: Sequence[Line]) -> str:
    if not lines:
        return ""
    steps = sorted(b.bottom - a.bottom for a, b in pairwise(lines) if b.bottom > a.bottom)
    leading = steps[len(steps) // 4] if steps else 0
    across = min(line.left for line in lines), max(line.right for line in lines)

    def ends_paragraph(line: Line, following: Line) -> bool:
        if following.bottom - line.bottom > leading + 0.35 * line.height:
            return True
        left, right = line.column or across
        room = right - line.right
        first_word = 2 if _WIDE.match(following.text) else len(following.text.split()[0]) + 1
        would_fit = room > first_word / len(following.text) * (following.right - following.left) + line.height
        indented = following.left - (following.column or across)[0] - (line.left - left) > 0.8 * line.height
        if SENTENCE_END.search(line.text):
            return would_fit or indented
        # A title, or a missing full stop, unless the next line plainly goes on.
        return would_fit and (room > 0.3 * (right - left) or indented) and not following.text[0].islower()

    pieces = [
        line.text + "\n" if ends_paragraph(line, following) else _run_on(line.text, following.text)
        for line, following in pairwise(lines)
    ]
    return "".join([*pieces, lines[-1].text])


def _run_on(line: str, following: str) -> str:
    """A line as it stands before the next one of its paragraph."""
    head, tail = re.search(r"(\w{1,50})[-‐]$", line), re.match(r"\w+", following)
    if not (head and tail):
        return line if _WIDE.match(line[-1]) or _WIDE.match(following) else line + " "
    first, second, whole = (ENGLISH.zipf.get(w.lower(), 0) for w in (head[1], tail[0], head[1] + tail[0]))
    # exam-ple was split to fit the line, and well-known was not.
    split = (
        tail[0].islower() and head[1].isalpha() and (whole >= USED_ZIPF or min(first, second) < COMMON_ZIPF)
    )
    return line[:-1] if split else line
