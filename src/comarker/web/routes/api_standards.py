"""Standards in the HTTP API. They are its own, and no task in the app starts from one."""

from pathlib import Path

from fastapi import APIRouter, Response, UploadFile

from comarker.essays.scoring.standard import Standard
from comarker.web import standards
from comarker.web.pages import TheApp, attachment
from comarker.web.routes.api import Body
from comarker.web.state import AppState
from comarker.web.store.core import Item

router = APIRouter(prefix="/standards")


class StoredStandard(Body):
    id: str
    name: str
    tasks: int
    """How many tasks it has learnt from."""


def stored_file(app: AppState, id_: str) -> Path:
    with app.store.tables() as tables:
        return standards.file_of(app, tables.item(id_, "standards"))


def _described(item: Item, standard: Standard) -> StoredStandard:
    return StoredStandard(id=item.id, name=item.name, tasks=len(standard.tasks))


@router.post("", status_code=201)
def add_standard(app: TheApp, file: UploadFile | None = None, name: str = "") -> StoredStandard:
    """Store a standard from `comarker score --standard` or from the app. With no file, start an empty one."""
    with app.creating("standards", name or (file and file.filename) or "") as item:
        standard = standards.received(app, item, file) if file else Standard()
        standard.save(app.folder_of(item) / standards.FILE_NAME)
    return _described(item, standard)


@router.get("")
def list_standards(app: TheApp) -> list[StoredStandard]:
    with app.store.tables() as tables:
        items = tables.items("standards")
    return [_described(item, Standard.open(standards.file_of(app, item))) for item in items]


@router.get("/{id}", response_class=Response, responses={200: {"content": {"application/octet-stream": {}}}})
def download_standard(app: TheApp, id: str) -> Response:
    with app.tasks.holding(id):
        return attachment(stored_file(app, id))


@router.delete("/{id}", status_code=204)
def delete_standard(app: TheApp, id: str) -> None:
    with app.store.tables() as tables:
        item = tables.item(id, "standards")
    app.delete(item.id)
