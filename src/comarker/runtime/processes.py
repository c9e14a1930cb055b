"""Workers on this computer."""

import gc
import os
import signal
import threading
from collections.abc import Sequence
from concurrent.futures import BrokenExecutor, Future
from contextlib import suppress
from multiprocessing import Pipe
from typing import Any

from comarker.errors import ComarkerError
from comarker.runtime.setting import Delivery, Lacking
from comarker.runtime.worker import Task, run_task

MAX_PROCESSES = 60  # Windows cannot wait for more
_ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"), "1")
_NO_RESTARTS = {"LOKY_MAX_MEMORY_LEAK_SIZE": "1e15"}
"""loky would take the loading of an encoder for a leak, and replace the worker."""
_DIED = "A worker process died, perhaps for lack of memory. Run again, with a lower --jobs, to carry on."


def _serve_while_open(lifeline: Any) -> None:
    """The run alone answers Ctrl-C. If it is killed, its end of the line closes and the workers go too."""

    def wait() -> None:
        with suppress(EOFError, OSError):
            lifeline.recv()
        os._exit(1)

    gc.set_threshold(100_000)  # chunks make many small objects and hardly any cycles
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=wait, daemon=True).start()


class Processes:
    """They start with the first task. loky's, unlike the standard library's, do not run the caller's script."""

    is_local = True

    def __init__(self, count: int) -> None:
        from loky import ProcessPoolExecutor

        self.slots = min(count, MAX_PROCESSES)
        self._lifeline = Pipe(duplex=False)
        self._executor = ProcessPoolExecutor(
            self.slots,
            initializer=_serve_while_open,
            initargs=self._lifeline[:1],
            env=_ONE_THREAD | _NO_RESTARTS,
        )

    def submit(self, task: Task, deliveries: Sequence[Delivery]) -> "Future[bytes | Lacking]":
        try:
            return self._executor.submit(run_task, task, deliveries)
        except BrokenExecutor as error:
            raise ComarkerError(_DIED) from error

    def outcome(self, future: "Future[bytes | Lacking]") -> bytes | Lacking:
        try:
            return future.result()
        except BrokenExecutor as error:
            raise ComarkerError(_DIED) from error

    def check(self) -> None:
        """A dead process fails its futures, so there is nothing to look for."""

    def close(self) -> None:
        self._executor.shutdown(kill_workers=True)
        for end in self._lifeline:
            end.close()
