"""Progress of long work, reported to whoever is watching. By default nobody is."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import TypeVar

Watcher = Callable[[str, int, int], None]
"""Called with the task's name, the units done and the units in all."""

T = TypeVar("T")

_watcher: ContextVar[Watcher | None] = ContextVar("watcher", default=None)


@contextmanager
def watched_by(watcher: Watcher) -> Iterator[None]:
    token = _watcher.set(watcher)
    try:
        yield
    finally:
        _watcher.reset(token)


def tracked(items: Iterable[T], task: str, total: int) -> Iterator[T]:
    watcher = _watcher.get()
    if watcher is None or total == 0:
        yield from items
        return
    watcher(task, 0, total)
    for done, item in enumerate(items, 1):
        yield item
        watcher(task, done, total)


class Steps:
    """A task that advances by whole chunks."""

    def __init__(self, task: str, total: int) -> None:
        self.task, self.total, self.done = task, total, 0
        self._watcher = _watcher.get() if total else None
        self.add(0)

    def _tell(self, done: int) -> None:
        if self._watcher:
            self._watcher(self.task, done, self.total)

    def add(self, units: int) -> None:
        self.done += units
        self._tell(self.done)

    @contextmanager
    def of(self, units: int) -> Iterator[None]:
        """A chunk that is done here. Whatever it tracks moves this task on, short of the chunk's end."""
        with watched_by(lambda _, done, total: self._tell(self.done + max(units - 1, 0) * done // total)):
            yield
        self.add(units)
