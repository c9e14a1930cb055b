"""Long work on threads of its own, whose results stay in memory. Lost work is simply started again."""

import threading
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from typing import Any, TypeVar

from comarker.runtime.progress import watched_by
from comarker.web.store.core import Missing

KEPT_RESULTS = 8

T = TypeVar("T")


class Superseded(Exception):
    """The work's inputs changed, or its owner was deleted."""


class Task:
    def __init__(self, inputs: object) -> None:
        self.inputs, self.progress = inputs, ("", 0, 0)
        self.finished, self.cancelled = threading.Event(), False
        self.value: Any = None
        self.error: Exception | None = None

    def run(self, work: Callable[[], object], context: AbstractContextManager[None]) -> None:
        try:
            with context, watched_by(self._watch):
                self.value = work()
        except Exception as error:
            self.error = error
        finally:
            self.finished.set()

    def _watch(self, stage: str, done: int, total: int) -> None:
        if self.cancelled:
            raise Superseded
        self.progress = stage, done, total


class Unfinished(Exception):
    def __init__(self, task: Task) -> None:
        self.progress = task.progress


class TaskRunner:
    """Knows who is working on each item, so that deleting one can wait until nobody is."""

    def __init__(self) -> None:
        self._tasks: dict[tuple[str, str], Task] = {}
        self._busy: Counter[str] = Counter()
        self._closed: set[str] = set()
        self._change = threading.Condition()

    @contextmanager
    def holding(self, item: str) -> Iterator[None]:
        with self._change:
            if item in self._closed:
                raise Missing
            self._busy[item] += 1
        try:
            yield
        finally:
            with self._change:
                self._busy -= Counter([item])
                self._change.notify_all()

    def result(
        self,
        key: tuple[str, str],
        inputs: object,
        work: Callable[[], T],
        context: AbstractContextManager[None],
        patience: float | None,
    ) -> T:
        """`key` is an item and a name for the work, which is done again only if its `inputs` differ."""
        with self._change:
            task = self._tasks.pop(key, None)
            if task is None or task.inputs != inputs:
                if task:
                    task.cancelled = True
                task = Task(inputs)
                threading.Thread(target=task.run, args=(work, context), daemon=True).start()
            self._tasks[key] = task
            for old in [k for k, each in self._tasks.items() if each.finished.is_set()][:-KEPT_RESULTS]:
                del self._tasks[old]
        if not task.finished.wait(patience):
            raise Unfinished(task)
        if task.error:
            with self._change:  # once it has been told, so that asking again tries again
                if self._tasks.get(key) is task:
                    del self._tasks[key]
            raise task.error
        return task.value

    def close(self, item: str) -> None:
        with self._change:
            self._closed.add(item)
            while True:
                for key in [key for key in self._tasks if key[0] == item]:
                    self._tasks.pop(key).cancelled = True
                if not self._busy[item]:
                    return
                self._change.wait(0.2)

    def stop(self) -> None:
        with self._change:
            for task in self._tasks.values():
                task.cancelled = True
