"""The object through which a run does its work."""

from collections.abc import Callable, Iterable, Iterator, Sized
from contextlib import ExitStack
from itertools import chain
from typing import Self, TypeVar

from comarker.runtime.cache import Cache
from comarker.runtime.chunks import MIN_CHUNKS, in_chunks, spread
from comarker.runtime.setting import cores

C = TypeVar("C", bound=Sized)
R = TypeVar("R")


class Executor:
    """`Executor()` works in this process. In a `with` block, large steps go to workers and their chunks are cached."""

    def __init__(
        self, jobs: int | None = None, cluster: str | None = None, cache: Cache | None = None
    ) -> None:
        self.jobs, self.cluster, self.cache = jobs, cluster, cache or Cache()
        self._stack: ExitStack | None = None
        self._started = False

    def __enter__(self) -> Self:
        self._stack = ExitStack()
        self._stack.enter_context(spread(0, self.jobs))
        return self

    def __exit__(self, *_: object) -> None:
        if self._stack:
            self._stack.close()
        self._stack, self._started = None, False

    @property
    def cores(self) -> int:
        return cores()

    def map(self, work: Callable[[C], R], chunks: Iterable[C], task: str, total: int) -> Iterator[R]:
        """Each chunk's result, in order. `total` is the sum of the chunks' lengths."""
        chunks = iter(chunks)
        if (first := next(chunks, None)) is None:
            return iter(())
        count = total / max(len(first), 1)
        if self._stack and not self._started and (self.cluster or count >= MIN_CHUNKS):
            self._stack.enter_context(spread(count, self.jobs, self.cluster))
            self._started = True
        return in_chunks(work, chain([first], chunks), task, total)
