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
