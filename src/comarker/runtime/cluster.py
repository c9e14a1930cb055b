"""Workers of a Dask cluster. They share no disk with the run, and Dask's plugins reach those that join late."""

import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, CancelledError, Future, wait
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import partial
from importlib.util import find_spec
from typing import Any

from distributed import Client, KilledWorker, WorkerPlugin
from distributed.client import ClosedClientError

from comarker.errors import ComarkerError, cause_of
from comarker.runtime import worker
from comarker.wording import Message

CONNECT_SECONDS, CHECK_SECONDS, WORKERLESS_SECONDS = 10, 2, 60
_WORK = "comarker-work"


class _Client(Client):
    """Dask's own, after most kinds of failed start, waits at exit for a connection that will never come."""

    def start(self, **options: Any) -> None:
        try:
            super().start(**options)
        except BaseException:
            self.status = "closed"
            raise


@dataclass
class _Delivery(WorkerPlugin):
    deliver: Callable[[], None]
    withdraw: Callable[[], None] | None = None

    def setup(self, worker: Any) -> None:
        self.deliver()

    def teardown(self, worker: Any) -> None:
        if self.withdraw:
            self.withdraw()


def _plugins(dask_scheduler: Any) -> tuple[list[str], list[str]]:
    return list(dask_scheduler.worker_plugins), list(dask_scheduler.clients)


class Cluster:
    def __init__(self, address: str) -> None:
        try:
            self._client: Any = _Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
        except (OSError, ValueError, TypeError, RuntimeError) as error:
            cause = " ".join(str(error).split())
            raise ComarkerError(
                Message(
                    "The Dask scheduler at {address} cannot be reached ({cause}).",
                    address=address,
                    cause=cause,
                ),
                Message("Check the address, that `dask scheduler` runs there, and any TLS settings."),
                "cluster",
            ) from error
        self._address, self._executor = address, self._client.get_executor(pure=False)
        self.slots, self._checked, self._last_manned = 1, 0.0, time.monotonic()
        try:
            self._check_installed()
            self._check()
        except BaseException:
            self._client.close()
            raise

    @contextmanager
    def _connected(self) -> Iterator[None]:
        lost = Message("The connection to the Dask scheduler at {address} was lost.", address=self._address)
        try:
            if self._client.status != "running":
                raise ConnectionError
            yield
        except (OSError, CancelledError, ClosedClientError) as error:
            raise ComarkerError(lost, Message("Run again to carry on."), "cluster") from error
        except KilledWorker as error:
            raise ComarkerError(
                Message("Each worker that took one chunk died, perhaps for lack of memory."),
                Message("Raise their --memory-limit, and run again to carry on."),
                "cluster",
            ) from error

    def _check_installed(self) -> None:
        """A scheduler unpickles each task, so it needs the package as the workers do."""
        with self._connected():
            found = self._client.run(find_spec, "comarker", on_error="ignore")
            found[self._address] = self._client.run_on_scheduler(find_spec, "comarker")
        for address in (address for address, spec in found.items() if spec is None):
            raise ComarkerError(
                Message("Comarker is not installed at {address}.", address=address),
                Message("Install it there, and restart Dask."),
                "cluster",
            )

    def _check(self) -> None:
        """Dask would wait for ever for a worker."""
        with self._connected():
            threads = sum(self._client.nthreads().values())
        self._checked = time.monotonic()
        if threads:
            self._last_manned, self.slots = self._checked, threads
        elif self._checked - self._last_manned > WORKERLESS_SECONDS:
            raise ComarkerError(
                Message("The Dask scheduler at {address} has no workers.", address=self._address),
                Message("Start some with `dask worker {address}`, and run again.", address=self._address),
                "cluster",
            )

    def hold(self, work: worker.Work, supplies: Sequence[worker.Supply]) -> None:
        """A supply's plugin outlasts the run, so that the next need not send it again."""
        with self._connected():
            for supply in supplies:
                name, (plugins, _) = f"comarker-supply {supply.name}", self._client.run_on_scheduler(_plugins)
                installed = self._client.run(supply.is_installed, on_error="ignore")
                if name not in plugins or not all(installed.values()):
                    self._register(_Delivery(supply.parcel()), name)
            delivery = _Delivery(partial(worker.hold, work), partial(worker.drop, work.name))
            self._register(delivery, f"{_WORK} {self._client.id} {work.name}")

    def _register(self, delivery: _Delivery, name: str) -> None:
        """Dask fails the whole call if a worker dies meanwhile, so it has a second try."""
        for is_last in (False, True):
            try:
                self._client.register_plugin(delivery, name)
                return
            except (OSError, ImportError, AttributeError, TypeError) as error:
                self._check()
                if is_last:
                    raise ComarkerError(
                        Message("A worker could not be prepared: {cause}.", cause=cause_of(error)),
                        Message("Check that each has room on its disk, and the same version of Comarker."),
                        "cluster",
                    ) from error

    def drop(self, name: str) -> None:
        with self._connected():
            self._unregister(f"{_WORK} {self._client.id} {name}")

    def _unregister(self, name: str) -> None:
        with suppress(KeyError, ValueError, OSError):  # another run has tidied it away, or a worker has died
            self._client.unregister_worker_plugin(name)

    def submit(self, name: str, chunk: bytes) -> "Future[bytes]":
        with self._connected():
            return self._executor.submit(worker.run_chunk, name, chunk)

    def finished(self, futures: Sequence["Future[bytes]"]) -> dict["Future[bytes]", bytes]:
        if time.monotonic() - self._checked > CHECK_SECONDS:
            self._check()
        with self._connected():
            return {future: future.result() for future in wait(futures, CHECK_SECONDS, FIRST_COMPLETED).done}

    def close(self) -> None:
        """The works of this run go, and so do any that a killed run left."""
        with suppress(ComarkerError), self._connected():
            plugins, clients = self._client.run_on_scheduler(_plugins)
            for name in plugins:
                if name.startswith(_WORK) and name.split()[1] not in set(clients) - {self._client.id}:
                    self._unregister(name)
        with suppress(OSError):
            self._client.close()
