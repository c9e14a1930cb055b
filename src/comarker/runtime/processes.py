"""Workers on this computer."""

import gc
import os
import signal
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, BrokenExecutor, Future, wait
from contextlib import contextmanager, suppress
from functools import cache
from multiprocessing import Pipe
from typing import Any

from comarker.errors import ComarkerError
from comarker.runtime import RARE_COLLECTIONS, worker
from comarker.wording import Message

MAX_PROCESSES = 60  # Windows cannot wait for more
_ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"), "1")
_NO_RESTARTS = {"LOKY_MAX_MEMORY_LEAK_SIZE": "1e15"}
"""loky would take the loading of an encoder for a leak, and replace the worker."""


class _Barrier:
    """The standard library's keeps its count in shared memory, which loky cannot send to a worker."""

    def __init__(self, workers: int) -> None:
        from loky.backend import get_context

        self._others, self._all_here = workers - 1, get_context().Condition()
        self._seats = get_context().Semaphore(self._others)

    def wait(self) -> None:
        with self._all_here:
            if self._seats.acquire(False):
                self._all_here.wait()
                return
            for _ in range(self._others):
                self._seats.release()
            self._all_here.notify_all()


_barrier: _Barrier


@cache
def all_cores() -> int:
    from loky import cpu_count  # unlike `os.cpu_count`, it heeds affinity and a container's quota

    return cpu_count()


def _start_worker(lifeline: Any, barrier: _Barrier) -> None:
    """The run alone answers Ctrl-C. If it is killed, its end of the line closes and the workers go too."""
    global _barrier

    def end_with_run() -> None:
        with suppress(EOFError, OSError):
            lifeline.recv()
        os._exit(1)

    _barrier = barrier
    gc.set_threshold(RARE_COLLECTIONS)
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=end_with_run, daemon=True).start()


def _in_step(function: Callable[[Any], None], argument: object) -> None:
    """A worker that has taken one of these waits for the others, so each takes exactly one."""
    function(argument)
    _barrier.wait()


@contextmanager
def _alive() -> Iterator[None]:
    try:
        yield
    except BrokenExecutor as error:
        raise ComarkerError(
            Message("A worker process died, perhaps for lack of memory."),
            Message("Run again, with a lower --jobs, to carry on."),
            "jobs",
        ) from error


class Processes:
    """They start with the first task. loky's, unlike the standard library's, do not run the caller's script."""

    def __init__(self, count: int) -> None:
        from loky import ProcessPoolExecutor

        self.slots = count
        self._lifeline = Pipe(duplex=False)
        self._executor = ProcessPoolExecutor(
            self.slots,
            initializer=_start_worker,
            initargs=(self._lifeline[0], _Barrier(count)),
            env=_ONE_THREAD | _NO_RESTARTS,
        )

    def _on_each(self, function: Callable[[Any], None], argument: object) -> None:
        with _alive():
            for _ in range(self.slots):
                self._executor.submit(_in_step, function, argument)

    def hold(self, work: worker.Work, supplies: Sequence[worker.Supply]) -> None:
        self._on_each(worker.hold, work)  # they read the supplies from the run's own disk

    def drop(self, name: str) -> None:
        self._on_each(worker.drop, name)

    def submit(self, name: str, chunk: bytes) -> "Future[bytes]":
        with _alive():
            return self._executor.submit(worker.run_chunk, name, chunk)

    def finished(self, futures: Sequence["Future[bytes]"]) -> dict["Future[bytes]", bytes]:
        with _alive():  # with no timeout, Windows would not heed Ctrl-C
            return {future: future.result() for future in wait(futures, 1, FIRST_COMPLETED).done}

    def close(self) -> None:
        self._executor.shutdown(kill_workers=True)
        for end in self._lifeline:
            end.close()
