"""Applying one function to each chunk of a run, wherever the run does its work."""

import hashlib
import io
import math
import pickle
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence, Sized
from concurrent.futures import FIRST_COMPLETED, Future, wait
from contextlib import ExitStack, contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from functools import partial
from itertools import pairwise
from typing import Any, Protocol, TypeVar

from threadpoolctl import threadpool_limits

from comarker.errors import ComarkerError
from comarker.runtime.build import build
from comarker.runtime.cache.chunks import ChunkCache
from comarker.runtime.cache.ledger import may_keep_anything
from comarker.runtime.cache.sealing import Seal
from comarker.runtime.cluster import Cluster
from comarker.runtime.processes import Processes
from comarker.runtime.progress import Steps
from comarker.runtime.scoping import scoped
from comarker.runtime.setting import Delivery, Lacking, Setting, cores, within
from comarker.runtime.worker import Task, apply, hold

C = TypeVar("C", bound=Sized)
R = TypeVar("R")
T = TypeVar("T")

MIN_CHUNKS = 4
"""A smaller run is done before workers could start, so it is neither spread nor cached."""
QUEUED_PER_SLOT = 3
CHECK_SECONDS = 2
MAX_RETURNS = 20
SMALL_WORK_BYTES = 2_000_000
"""A work of this size goes with every task to a local worker, and a larger one only to one that lacks it."""


class Pool(Protocol):
    slots: int
    is_local: bool

    def submit(self, task: Task, deliveries: Sequence[Delivery]) -> "Future[bytes | Lacking]": ...

    def outcome(self, future: "Future[bytes | Lacking]") -> bytes | Lacking: ...

    def check(self) -> None:
        """Raises if waiting is of no use."""

    def close(self) -> None: ...


@dataclass(frozen=True)
class _Run:
    cache: ChunkCache
    pool: Pool | None


_run: ContextVar[_Run | None] = ContextVar("run", default=None)


@contextmanager
def spread(chunks: float, jobs: int | None = None, cluster: str | None = None) -> Iterator[None]:
    """The block uses at most `jobs` cores. `in_chunks` has workers and the cache, if steps of so many chunks gain."""
    if jobs is not None and (not isinstance(jobs, int) or jobs < 1):
        raise ComarkerError(f"--jobs is {jobs}. Give a number of cores, 1 or more, or leave it out for all.")
    with ExitStack() as stack:
        if jobs:
            stack.enter_context(within(Setting(min(jobs, cores()))))
            stack.enter_context(threadpool_limits(cores()))
        if cluster or chunks >= MIN_CHUNKS:
            cache, processes = ChunkCache(), min(cores(), math.ceil(chunks))
            pool: Pool | None = (
                Cluster(cluster) if cluster else Processes(processes) if processes > 1 else None
            )
            if pool:
                stack.callback(pool.close)
            stack.enter_context(scoped(_run, _Run(cache, pool)))
        yield


def cut(items: Sequence[T], most: int) -> Iterator[Sequence[T]]:
    """Even slices. They depend on nothing but the number of items, so neither do results."""
    count = math.ceil(len(items) / most)
    edges = (len(items) * number // max(count, 1) for number in range(count + 1))
    return (items[start:end] for start, end in pairwise(edges))


def in_chunks(work: Callable[[C], R], chunks: Iterable[C], task: str, total: int) -> Iterator[R]:
    """Each chunk's result, in order. Only a few chunks are in hand at once. `total` is the sum of their lengths.

    The result must depend on `work` and the chunk alone, and all three must pickle.
    """
    run, steps = _run.get(), Steps(task, total)
    if run is not None:
        yield from _Step(run, work, steps).results(iter(chunks))
        return
    for chunk in chunks:
        with steps.of(len(chunk)):
            result = work(chunk)
        yield result


def plain_pickle(value: object) -> bytes:
    """The same bytes for equal values, whichever of their parts happen to be one object."""
    file = io.BytesIO()
    pickler = pickle.Pickler(file, pickle.HIGHEST_PROTOCOL)
    pickler.fast = True
    pickler.dump(value)
    return file.getvalue()


@dataclass
class _Chunk:
    seal: Seal
    data: bytes
    size: int
    result: bytes | None
    deliveries: dict[str, Delivery] = field(default_factory=dict)
    returns: int = 0


class _Step:
    """One call of `in_chunks`, with a cache and perhaps a pool."""

    def __init__(self, run: _Run, work: Callable[[Any], Any], steps: Steps) -> None:
        self.cache, self.pool, self.work, self.steps = run.cache, run.pool, work, steps
        packed = plain_pickle(work)
        self.name = hashlib.sha256(repr(build()).encode() + packed).hexdigest()
        self.deliveries: dict[str, Delivery] = {self.name: partial(hold, self.name, packed)}
        self.work_is_small = len(packed) < SMALL_WORK_BYTES
        self.running: dict[Future, _Chunk] = {}
        self.sent, self.checked = 0, time.monotonic()

    def results(self, chunks: Iterator[Sized]) -> Iterator[Any]:
        queue: deque[_Chunk] = deque()
        while True:
            while len(queue) < (QUEUED_PER_SLOT * self.pool.slots if self.pool else 1):
                if (chunk := next(chunks, None)) is None:
                    break
                queue.append(self._started(chunk))
            if not queue:
                return
            if queue[0].result is None:
                self._wait()
            else:
                yield pickle.loads(queue.popleft().result or b"")

    def _started(self, given: Sized) -> _Chunk:
        data = plain_pickle(given)
        seal = Seal(self.name.encode(), data)
        chunk = _Chunk(seal, data, len(given), self.cache.get(seal))
        if chunk.result is not None:
            self.steps.add(chunk.size)
        elif self.pool is None:
            with self.steps.of(chunk.size), scoped(_run, None):  # a chunk's own chunks are simply done
                chunk.result = apply(self.work, data)
                self.cache.put(seal, chunk.result)
        else:
            if (self.pool.is_local and (self.work_is_small or self.sent < self.pool.slots)) or not self.sent:
                chunk.deliveries[self.name] = self.deliveries[self.name]
            self._send(chunk, self.pool)
        return chunk

    def _send(self, chunk: _Chunk, pool: Pool) -> None:
        # With fewer chunks than cores, each chunk's encoder gets several.
        busy = min(pool.slots, math.ceil(self.steps.total / max(chunk.size, 1)))
        threads = max(1, cores() // max(busy, 1)) if pool.is_local else 1
        task = Task(build(), self.name, chunk.data, threads, pool.is_local and may_keep_anything())
        self.running[pool.submit(task, list(chunk.deliveries.values()))] = chunk
        self.sent += 1

    def _supply(self, chunk: _Chunk, lack: Lacking) -> None:
        chunk.returns += 1
        if chunk.returns > MAX_RETURNS:
            raise ComarkerError("A worker cannot keep the models that are sent to it. Is its disk full?")
        if lack.prepare and lack.what not in self.deliveries:
            self.deliveries[lack.what] = lack.prepare()
        elif chunk.deliveries.get(lack.what) is self.deliveries[lack.what]:
            # The worker has dropped it for another run's. A pool takes a copy for a new delivery.
            self.deliveries[lack.what] = partial(self.deliveries[lack.what])
        chunk.deliveries[lack.what] = self.deliveries[lack.what]

    def _wait(self) -> None:
        assert self.pool
        for future in wait(self.running, CHECK_SECONDS, FIRST_COMPLETED).done:
            chunk, outcome = self.running.pop(future), self.pool.outcome(future)
            if isinstance(outcome, Lacking):
                self._supply(chunk, outcome)
                self._send(chunk, self.pool)
            else:
                chunk.result = outcome
                self.cache.put(chunk.seal, outcome)
                self.steps.add(chunk.size)
        if time.monotonic() - self.checked > CHECK_SECONDS:
            self.pool.check()
            self.checked = time.monotonic()
