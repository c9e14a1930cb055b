"""The pictures of a task's essays on paper. They lie in the task's folder, and go when it does."""

import io
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from PIL import Image

from comarker.formats.essays.marksheet import short_hash
from comarker.formats.scans.transcripts import transcript_of
from comarker.records import Essay
from comarker.runtime.storage import replacing
from comarker.web.state import AppState
from comarker.web.store import essays
from comarker.web.store.core import Item, Missing

View = Literal["whole", "small", "top"]
QUALITY = 85
SMALL_SIDE, TOP_WIDTH, TOP_SHARE = 500, 1100, 0.28
"""The top is the part of a page that is this share of its width deep."""


def _folder(app: AppState, item: Item) -> Path:
    return app.files / item.id / "pages"


def keep(app: AppState, item: Item, key: str, picture: Callable[[], Image.Image]) -> None:
    if not (path := _folder(app, item) / f"{key}.jpg").exists():
        path.parent.mkdir(exist_ok=True)
        with suppress(ValueError), replacing(path) as scratch:  # a damaged page is flagged, and has none
            picture().save(scratch, "JPEG", quality=QUALITY)


def kept(app: AppState, item: Item) -> dict[str, Path]:
    """By key."""
    return {path.stem: path for path in _folder(app, item).glob("*.jpg")}


def shown(app: AppState, item: Item, key: str, view: View, turns: int) -> bytes:
    if not (path := kept(app, item).get(key)):
        raise Missing
    if view == "whole" and not turns:
        return path.read_bytes()
    with Image.open(path) as opened:
        opened.thumbnail(
            {"whole": opened.size, "small": (SMALL_SIDE, SMALL_SIDE), "top": (TOP_WIDTH, 2 * TOP_WIDTH)}[view]
        )
        picture = opened.rotate(-90 * turns, expand=True)
    if view == "top":
        picture = picture.crop((0, 0, picture.width, min(picture.height, round(TOP_SHARE * picture.width))))
    picture.save(data := io.BytesIO(), "JPEG", quality=QUALITY)
    return data.getvalue()


@dataclass(frozen=True)
class PaperView:
    """What a page needs to show an essay beside its pictures."""

    app: AppState
    item: Item | None
    transcript = staticmethod(transcript_of)

    def kept(self) -> dict[str, Path]:
        return kept(self.app, self.item) if self.item else {}

    @staticmethod
    def seen(essay: Essay) -> str:
        """For a form to say which transcript it showed."""
        return short_hash(transcript_of(essay))


def drop_unused(app: AppState, item: Item) -> None:
    """Those of an upload that never joined the class."""
    if pictures := kept(app, item):
        with app.store.tables() as tables:
            scans = essays.scans(tables, item.id)
        for key in pictures.keys() - {key for scan in scans for key in scan.pages}:
            pictures[key].unlink(missing_ok=True)
