"""The data folder, and the work in progress on what it holds."""

import secrets
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path

from comarker.runtime.cache import Cache
from comarker.runtime.executor import Executor
from comarker.runtime.storage import replacing
from comarker.web.background import TaskRunner
from comarker.web.store.core import Item
from comarker.web.store.database import Store


class AppState:
    def __init__(self, folder: Path) -> None:
        self.folder = folder = folder.resolve()
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        self.store = Store(folder / "desk.sqlite")
        folder.chmod(0o700)
        self.files, self.tasks = folder / "desk-files", TaskRunner()
        # It lasts, so that open tabs and an exam system's settings outlive a restart.
        kept = folder / "desk.secret"
        self.secret = kept.read_text(encoding="ascii", errors="ignore").strip() if kept.exists() else ""
        if not self.secret:
            self.secret = secrets.token_hex(20)
            with replacing(kept) as scratch:
                scratch.write_text(self.secret, encoding="ascii")

    def finish_deleting(self) -> None:
        for id_ in self.store.condemned():
            self.delete(id_)

    @contextmanager
    def creating(self, kind: str, name: str) -> Iterator[Item]:
        """The row comes before any file, so that no file is ever without an owner."""
        item = Item(secrets.token_hex(6), kind, name)
        with self.store.tables() as tables:
            tables.add(item)
        try:
            with self.tasks.holding(item.id):
                yield item
        except BaseException:
            self.delete(item.id)
            raise

    def folder_of(self, item: Item) -> Path:
        (folder := self.files / item.id).mkdir(parents=True, exist_ok=True)
        return folder

    @contextmanager
    def scratch(self, item: Item) -> Iterator[Path]:
        """In the item's own folder, so that what a crash leaves behind goes with the item."""
        with tempfile.TemporaryDirectory(dir=self.folder_of(item), ignore_cleanup_errors=True) as folder:
            yield Path(folder)

    def executor(self, id_: str) -> Executor:
        """For work on an item. What it caches is forgotten when the item is deleted."""
        return Executor(cache=Cache(partial(self.store.note_cache_keys, id_)))

    def delete(self, id_: str) -> None:
        self.store.condemn(id_)
        self.tasks.close(id_)
        if (self.files / id_).exists():
            shutil.rmtree(self.files / id_)
        self.store.erase(id_, Cache().forget)
