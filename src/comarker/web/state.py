"""The data folder, and the work in progress on what it holds."""

import secrets
import shutil
import tempfile
import threading
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from functools import partial
from pathlib import Path

from comarker.errors import ComarkerError
from comarker.runtime.cache import Cache
from comarker.runtime.executor import Executor
from comarker.runtime.progress import tracked
from comarker.runtime.storage import replacing
from comarker.web.background import Superseded, TaskRunner
from comarker.web.store import derived
from comarker.web.store.core import Item, Missing
from comarker.web.store.database import Store

Derived = dict[str, bytes | ComarkerError | None]
"""By task: the value, or why there is none."""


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
        for doomed in self.store.condemn(id_):
            self.tasks.close(doomed)
            if (self.files / doomed).exists():
                shutil.rmtree(self.files / doomed)
            self.store.erase(doomed, Cache().forget)

    def abandon(self, id_: str) -> None:
        """Deletes an item from within a request that holds it. It is out of sight at once, and erased just after."""
        self.store.condemn(id_)
        threading.Thread(target=self.finish_deleting).start()

    def derived(
        self, name: str, stamps: Mapping[str, str], work: Callable[[str], bytes], stage: str
    ) -> Derived:
        """What `work` makes of each task, done once for each stamp. For background work: it waits, and tells progress."""

        def once(id_: str) -> bytes:
            value = work(id_)
            with self.store.tables() as tables:
                derived.put(tables, id_, name, stamps[id_], value)
            return value

        with self.store.tables() as tables:
            found: Derived = {id_: derived.get(tables, id_, name, stamp) for id_, stamp in stamps.items()}
        for id_ in tracked(
            stale := [id_ for id_, value in found.items() if value is None], stage, len(stale)
        ):
            try:
                key, holding = (id_, name + stamps[id_]), self.tasks.holding(id_)
                found[id_] = self.tasks.result(key, None, partial(once, id_), holding, None)
            except (Missing, Superseded):  # the task was deleted meanwhile
                continue
            except ComarkerError as error:
                found[id_] = error
        return found
