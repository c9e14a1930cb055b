"""Workers of a Dask cluster. They share no disk with the run: whatever they lack is sent to them."""

import time
from collections.abc import Iterator, Sequence
from concurrent.futures import CancelledError, Future
from contextlib import contextmanager, suppress
from importlib.util import find_spec
from typing import Any
from weakref import WeakKeyDictionary

from comarker.errors import ComarkerError
from comarker.runtime.setting import Delivery, Lacking
from comarker.runtime.worker import Task, run_task

CONNECT_SECONDS, WORKERLESS_SECONDS = 10, 60


def _client(address: str) -> Any:
    try:
        from distributed import Client
    except ImportError as error:
        raise ComarkerError('--cluster needs Dask. Install it with: pip install ".[cluster]"') from error

    class Closing(Client):
        """Dask's own, after most kinds of failed start, waits at exit for a connection that will never come."""

        def start(self, **options: Any) -> None:
            try:
                super().start(**options)
            except BaseException:
                self.status = "closed"
                raise

    try:
        return Closing(address, timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError, TypeError, RuntimeError) as error:
        raise ComarkerError(
            f"The Dask scheduler at {address} cannot be reached ({' '.join(str(error).split())}). "
            "Check the address, that `dask scheduler` runs there, and any TLS settings."
        ) from error


class Cluster:
    is_local = False

    def __init__(self, address: str) -> None:
        self._address, self._client = address, _client(address)
        self._executor = self._client.get_executor(pure=False)
        self._last_manned, self.slots = time.monotonic(), 1
        self._delivered: WeakKeyDictionary[Delivery, set[str]] = WeakKeyDictionary()
        try:
            self._check_installed()
            self.check()
        except BaseException:
            self.close()
            raise

    @contextmanager
    def _connected(self) -> Iterator[None]:
        from distributed.client import ClosedClientError

        try:
            yield
        except (OSError, CancelledError, ClosedClientError) as error:
            raise self._lost() from error

    def _lost(self) -> ComarkerError:
        return ComarkerError(
            f"The connection to the Dask scheduler at {self._address} was lost. Run again to carry on."
        )

    def _check_installed(self) -> None:
        """A scheduler unpickles each task, so it needs the package as the workers do."""
        with self._connected():
            found = self._client.run(find_spec, "comarker", on_error="ignore")
            found[self._address] = self._client.run_on_scheduler(find_spec, "comarker")
        for address in (address for address, spec in found.items() if spec is None):
            raise ComarkerError(
                f"Comarker is not installed at {address}. Install it there, and restart Dask."
            )

    def submit(self, task: Task, deliveries: Sequence[Delivery]) -> "Future[bytes | Lacking]":
        with self._connected():
            for delivery in deliveries:
                self._broadcast(delivery)
            return self._executor.submit(run_task, task)

    def _broadcast(self, delivery: Delivery) -> None:
        """Once to each worker. A restarted one has a new address, and one that dies meanwhile is passed over."""
        served = self._delivered.setdefault(delivery, set())
        if wanting := set(self._client.nthreads()) - served:
            answers = self._client.run(delivery, workers=list(wanting), on_error="return")
            for address, answer in answers.items():
                if isinstance(answer, Exception) and not isinstance(answer, OSError):
                    raise ComarkerError(f"The worker {address} could not be prepared: {answer}")
            served |= wanting

    def outcome(self, future: "Future[bytes | Lacking]") -> bytes | Lacking:
        from distributed import KilledWorker

        try:
            with self._connected():
                return future.result()
        except KilledWorker as error:
            raise ComarkerError(
                "Each worker that took one chunk died, perhaps for lack of memory. "
                "Raise their --memory-limit, and run again to carry on."
            ) from error

    def check(self) -> None:
        """Dask would wait for ever for a worker."""
        if self._client.status != "running":
            raise self._lost()
        with self._connected():
            threads = sum(self._client.nthreads().values())
        if threads:
            self._last_manned, self.slots = time.monotonic(), threads
        elif time.monotonic() - self._last_manned > WORKERLESS_SECONDS:
            raise ComarkerError(
                f"The Dask scheduler at {self._address} has no workers. "
                f"Start some with `dask worker {self._address}`, and run again."
            )

    def close(self) -> None:
        with suppress(OSError):
            self._client.close()
