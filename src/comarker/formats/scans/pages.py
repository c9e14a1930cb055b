"""The pages in a photo or a scanned PDF, as pictures."""

import hashlib
import io
import threading
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from importlib.util import find_spec

from PIL import Image, ImageOps

from comarker.formats.documents.reading import PHOTOS, check_size
from comarker.formats.essays.folders import Found
from comarker.wording import Message

MAX_BYTES = 300 * 2**20
MAX_PIXELS = 64_000_000
MAX_FILE_PAGES = 500
LONGEST_SIDE, SHORTEST_SIDE = 2400, 32
"""A picture is read, and kept, no larger than this: about 200 dots to the inch on A4."""

NEEDS_EXTRA = Message('it is a photo or a scan, and reading those needs an extra: pip install ".[scans]"')
_FORMATS = ("JPEG", "PNG", "HEIF", "TIFF", "WEBP", "BMP")
_UNPACKING = threading.Lock()
"""Pages share their zip, and the warning filters."""
_DAMAGED = Message("it is damaged, or is not a picture")


@dataclass(frozen=True)
class Page:
    file: Found
    number: int
    """From 1."""
    key: str


def can_read_scans() -> bool:
    return all(map(find_spec, ("rapidocr", "cv2", "pi_heif")))


def is_scan(file: Found) -> bool:
    if file.fault or file.suffix != ".pdf" or file.size > MAX_BYTES:
        return not file.fault and file.suffix in PHOTOS
    from comarker.formats.documents.pdf import is_scanned

    with suppress(ValueError, OSError):  # reading it as a document tells the cause
        return is_scanned(file.read())
    return False


@contextmanager
def _opened(data: bytes) -> Iterator[Image.Image]:
    from pi_heif import register_heif_opener

    register_heif_opener()
    over = Message("it is over the limit of {limit} million pixels", limit=MAX_PIXELS // 10**6)
    try:
        with _UNPACKING, warnings.catch_warnings(action="ignore"):
            picture = Image.open(io.BytesIO(data), formats=_FORMATS)
        with picture:
            if picture.width * picture.height > MAX_PIXELS:
                raise Image.DecompressionBombError
            yield picture
    except Image.DecompressionBombError as error:
        raise ValueError(over) from error
    except (OSError, EOFError, SyntaxError, RuntimeError, TypeError, ValueError) as error:
        raise ValueError(_DAMAGED) from error


def pages_of(file: Found) -> list[Page]:
    """Raises ValueError or OSError with the cause."""
    from comarker.formats.documents.pdf import page_count

    check_size(file.size, MAX_BYTES)
    if (data := file.read()).startswith(b"%PDF-") or file.suffix == ".pdf":
        count = page_count(data)
    else:
        with _opened(data) as picture:  # A JPEG's or a HEIC's other frames are previews and depth maps.
            count = getattr(picture, "n_frames", 1) if picture.format == "TIFF" else 1
    if count > MAX_FILE_PAGES:
        raise ValueError(
            Message("{count:,} pages is over the limit of {limit}", count=count, limit=MAX_FILE_PAGES)
        )
    digest = hashlib.sha256(data).hexdigest()[:24]
    return [Page(file, number, f"{digest}-{number}") for number in range(1, count + 1)]


class Pictures:
    """Opens pages, from any thread. It holds the last file, since a PDF's pages come in a row."""

    def __init__(self) -> None:
        self._last: tuple[Found | None, bytes] = None, b""

    def of(self, page: Page) -> Image.Image:
        """Raises ValueError or OSError with the cause."""
        from comarker.formats.documents.pdf import page_picture

        with _UNPACKING:
            if self._last[0] is not page.file:
                self._last = page.file, page.file.read()
            data = self._last[1]
        if data.startswith(b"%PDF-") or page.file.suffix == ".pdf":
            picture = page_picture(data, page.number - 1, LONGEST_SIDE, MAX_PIXELS)
        else:
            picture = _photo(data, page.number - 1)
        if min(picture.size) < SHORTEST_SIDE:
            raise ValueError(Message("it is too small a picture to hold an essay"))
        return picture


def _photo(data: bytes, frame: int) -> Image.Image:
    """As the camera was held, and with none of what else it recorded, such as the place."""
    with _opened(data) as opened:
        if frame:
            opened.seek(frame)
        if opened.width * opened.height > MAX_PIXELS:
            raise Image.DecompressionBombError
        opened.draft(
            None, (LONGEST_SIDE // 2, LONGEST_SIDE // 2) if max(opened.size) >= 2 * LONGEST_SIDE else None
        )
        picture = ImageOps.exif_transpose(opened)
        if picture.mode.startswith("I"):  # of 16 bits, which converting would clip
            picture = picture.convert("I").point(lambda value: value / 257)
        picture = picture.convert("RGBA" if picture.has_transparency_data else "RGB")
        picture.thumbnail((LONGEST_SIDE, LONGEST_SIDE), Image.Resampling.BICUBIC)
        paper = Image.new("RGB", picture.size, "white")
        paper.paste(picture, mask=picture if picture.mode == "RGBA" else None)
        return paper
