"""The object through which a run does its work: in this process, on this computer's cores or on a cluster."""

import hashlib
import math
import pickle
import secrets
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence, Sized
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack
from dataclasses import dataclass, replace
from itertools import chain, islice
from typing import Any, Self, TypeVar

from threadpoolctl import threadpool_limits

from comarker.errors import ComarkerError
from comarker.runtime.build import build
from comarker.runtime.cache import Cache, Label, Seal
from comarker.runtime.chunks import plain_pickle
from comarker.runtime.processes import MAX_PROCESSES, Processes, all_cores
from comarker.runtime.progress import Steps, tracked
from comarker.runtime.worker import Pool, Supply, Work, apply
from comarker.wording import Message

C = TypeVar("C", bound=Sized)
R = TypeVar("R")
T = TypeVar("T")

MIN_CHUNKS = 4
"""A smaller run is done before workers could start, so its chunks are neither shared out nor cached."""
QUEUED_PER_SLOT = 3


@dataclass
class _Chunk:
    seal: Seal
    size: int
    result: bytes | None


class Executor:
    """`Executor()` works in this process. In a `with` block, large steps go to workers and their chunks are cached."""

    def __init__(
        self, jobs: int | None = None, cluster: str | None = None, cache: Cache | None = None
    ) -> None:
        if jobs is not None and (not isinstance(jobs, int) or jobs < 1):
            raise ComarkerError(
                Message("{jobs} is not a number of cores.", jobs=jobs),
                Message("Give --jobs 1 or more, or leave it out for all."),
                "jobs",
            )
        self.jobs, self.cluster, self.cache = jobs, cluster, cache or Cache()
        self._block: ExitStack | None = None
        self._pool: Pool | None = None
        self._is_large = self._in_chunk = False

    def __enter__(self) -> Self:
        self._pool, self._block = _connect(self.cluster) if self.cluster else None, ExitStack()
        if self._pool:
            self._block.callback(self._pool.close)
        if self.jobs:
            self._block.enter_context(threadpool_limits(self.cores))
        return self

    def __exit__(self, *_: object) -> None:
        block, self._block, self._pool, self._is_large = self._block, None, None, False
        if block:
            block.close()

    @property
    def cores(self) -> int:
        """How many threads or processes the work may use."""
        return min(self.jobs or all_cores(), all_cores())

    def each(
        self, work: Callable[[T], bytes], items: Sequence[T], labels: Sequence[Label], task: str
    ) -> list[bytes]:
        """Each item's result, from the cache or else from a thread. For work that is slow and releases the GIL."""
        found = self.cache.get_all(labels)
        missing = {
            label.key: (label, item)
            for label, item in zip(labels, items, strict=True)
            if label.key not in found
        }
        threads = ThreadPoolExecutor(self.cores)
        try:
            with self.cache.saving() as save:
                results = threads.map(work, [item for _, item in missing.values()])
                for (label, _), result in zip(
                    missing.values(), tracked(results, task, len(missing)), strict=True
                ):
                    found[label.key] = result
                    save(label, result)
        finally:
            threads.shutdown(cancel_futures=True)
        return [found[label.key] for label in labels]

    def map(self, work: Callable[[C], R], chunks: Iterable[C], task: str, total: int) -> Iterator[R]:
        """Each chunk's result, in order. Only a few chunks are in hand at once. `total` is the sum of their lengths.

        The result must depend on `work` and the chunk alone, and all three must pickle. `work` may hold this executor.
        """
        chunks, steps = iter(chunks), Steps(task, total)
        if (first := next(chunks, None)) is None:
            return
        chunks, count = chain([first], chunks), total / max(len(first), 1)
        if self._block and not self._in_chunk and (self._is_large or self.cluster or count >= MIN_CHUNKS):
            self._is_large, processes = True, min(self.cores, math.ceil(count), MAX_PROCESSES)
            if not self.cluster and processes >= 2 * (self._pool.slots if self._pool else 1):
                self._pool = Processes(processes)
                self._block.callback(self._pool.close)
            yield from self._cached(work, chunks, steps, math.ceil(count))
            return
        for chunk in chunks:
            with steps.of(len(chunk)):
                result = work(chunk)
            yield result

    def _cached(self, work: Callable[[C], R], chunks: Iterator[C], steps: Steps, count: int) -> Iterator[R]:
        packed, supplies = _packed(work)
        source, name, pool = hashlib.sha256(repr(build()).encode() + packed).digest(), "", self._pool
        queue: deque[_Chunk] = deque()
        running: dict[Future[bytes], _Chunk] = {}
        with self.cache.saving() as save:
            while True:
                wanted = (QUEUED_PER_SLOT * pool.slots if pool else 1) - len(queue)
                for given in islice(chunks, max(wanted, 0)):
                    seal = Seal(source, data := plain_pickle(given))
                    queue.append(chunk := _Chunk(seal, len(given), self.cache.get(seal)))
                    if chunk.result:
                        steps.add(chunk.size)
                    elif pool:
                        if not name:
                            name = secrets.token_hex(8)
                            pool.hold(
                                Work(name, packed, self._for_worker(min(count, pool.slots)), build()),
                                supplies,
                            )
                        running[pool.submit(name, data)] = chunk
                    else:
                        with steps.of(chunk.size):
                            chunk.result = self._apply_here(work, data)
                            save(seal, chunk.result)
                if not queue:
                    break
                if queue[0].result:
                    yield pickle.loads(queue.popleft().result or b"")
                elif pool:
                    for future, result in pool.finished(list(running)).items():
                        chunk = running.pop(future)
                        chunk.result = result
                        save(chunk.seal, result)
                        steps.add(chunk.size)
        if pool and name:
            pool.drop(name)

    def _apply_here(self, work: Callable[[Any], Any], chunk: bytes) -> bytes:
        self._in_chunk = True  # a chunk's own chunks are simply done
        try:
            return apply(work, chunk)
        finally:
            self._in_chunk = False

    def _for_worker(self, busy: int) -> "Executor":
        """With fewer chunks than cores, each gets several. A worker is out of a ledger's hearing, so it writes nothing."""
        writes = self.cache.writes and not self.cache.ledger and not self.cluster
        threads = 1 if self.cluster else math.ceil(self.cores / max(busy, 1))
        return Executor(threads, cache=replace(self.cache, ledger=None, writes=writes))


def _connect(address: str) -> Pool:
    try:
        from comarker.runtime.cluster import Cluster
    except ImportError as error:
        hint = Message('Install it with: pip install ".[cluster]"')
        raise ComarkerError(Message("A cluster needs Dask."), hint, "cluster") from error
    return Cluster(address)


def _packed(work: object) -> tuple[bytes, list[Supply]]:
    """The work without any executor, which says nothing about results, and the files that it needs."""
    supplies: dict[str, Supply] = {}

    class Packer(pickle.Pickler):
        def persistent_id(self, part: Any) -> str | None:
            if isinstance(part, Supply):
                supplies[part.name] = part
            return "executor" if isinstance(part, Executor) else None

    return plain_pickle(work, Packer), list(supplies.values())
