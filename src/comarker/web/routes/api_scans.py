"""Essays on paper in the HTTP API: pictures in, and transcripts out that `/score` takes as they are."""

from typing import Annotated

from fastapi import APIRouter, Form, Request, UploadFile
from pydantic import Field

from comarker.errors import ComarkerError
from comarker.formats.essays.headers import Columns
from comarker.jobs.read import in_id_order, read_and_save
from comarker.records import Essay, Scan
from comarker.web import uploads
from comarker.web.pages import TheApp, language_of, without_folders
from comarker.web.routes.api import Body, uncached
from comarker.web.uploads import Files
from comarker.wording import Message, translated

router = APIRouter()


class ScanIn(Body):
    doubtful: list[tuple[int, int]] = Field([])
    """Where each word that may be misread starts and ends in `text`, in characters and in order."""
    hard_to_read: bool = False
    """Such an essay gets no score."""

    def record(self, id_: str, text: str) -> Scan:
        edges = [0, *(edge for span in self.doubtful for edge in span), len(text)]
        if edges != sorted(edges):
            cause = Message("Essay {id}: `doubtful` must hold places in its text, in order.", id=id_)
            raise ComarkerError(cause, setting="essays")
        return Scan(doubtful=tuple(self.doubtful), hard=self.hard_to_read)


class Transcript(Body):
    id: str
    text: str
    scan: ScanIn | None
    """Null if the file was typed, or could not be opened."""
    place: str
    """Its files and pages."""
    unreadable: str
    """Why there is no text."""
    proposed_id: str
    proposed_name: str
    """Whose it seems to be, for a person to confirm."""


class Transcripts(Body):
    essays: list[Transcript]
    notices: list[str]


@router.post("/scans")
def read_scans(
    http: Request,
    app: TheApp,
    files: Files,
    pages: Annotated[int | None, Form()] = None,
    class_list: UploadFile | None = None,
) -> Transcripts:
    """Read a class's photos and scanned PDFs, with so many `pages` for each essay. No picture is kept."""

    def said(words: str) -> str:
        return translated(without_folders(words, app), language_of(http))

    def transcript(essay: Essay) -> Transcript:
        scan = essay.scan or Scan()
        return Transcript(
            id=essay.id,
            text=essay.text,
            scan=ScanIn(doubtful=list(scan.doubtful), hard_to_read=essay.hard_to_read)
            if essay.scan
            else None,
            place=said(essay.place),
            unreadable=said(essay.unreadable),
            proposed_id=scan.proposed_id,
            proposed_name=scan.proposed_name,
        )

    with app.creating("scans", "") as item:
        app.store.condemn(item.id)  # so that after a crash, the next start erases its files
        essays, lists = (app.folder_of(item) / name for name in ("essays", "lists"))
        essays.mkdir()
        lists.mkdir()
        listed = uploads.save([class_list], lists)[0] if class_list else None
        with uploads.ONE_READER:
            read = read_and_save(
                uploads.save(files, essays), Columns(), None, "en", pages, listed, uncached()
            )
    app.delete(item.id)
    return Transcripts(
        essays=[*map(transcript, in_id_order(read.essays))], notices=[*map(said, read.notices)]
    )
