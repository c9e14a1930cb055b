"""What every worker runs, whether it is a local process or on a cluster."""

import io
import pickle
import sys
import threading
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import Future
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Any, Protocol

from threadpoolctl import ThreadpoolController

from comarker.errors import ComarkerError
from comarker.runtime.build import build
from comarker.wording import Message

_works: dict[str, "Work"] = {}
_loading = threading.Lock()


class Supply:
    """Files that a work reads, and that a worker on another computer may lack."""

    name: str

    def is_installed(self) -> bool:
        raise NotImplementedError

    def parcel(self) -> Callable[[], None]:
        """A function that installs the files wherever it is called."""
        raise NotImplementedError


@dataclass(frozen=True)
class Work:
    """The function of one step. It may hold a large model, so it goes to each worker once, before any chunk."""

    name: str
    packed: bytes
    executor: object
    """The worker's own, which stands wherever the function held the run's."""
    build: Mapping[str, str]

    @cached_property
    def function(self) -> Callable[[Any], Any]:
        for name, theirs in self.build.items():
            if (ours := build().get(name)) != theirs:
                raise ComarkerError(
                    Message(
                        "A worker has {name} {ours}, and this computer has {theirs}.",
                        name=name,
                        ours=ours,
                        theirs=theirs,
                    ),
                    Message("Install the same versions everywhere, and restart the workers."),
                    "cluster",
                )
        executor = self.executor

        class Unpacker(pickle.Unpickler):
            def persistent_load(self, _: Any) -> object:
                return executor

        return Unpacker(io.BytesIO(self.packed)).load()


class Pool(Protocol):
    slots: int

    def hold(self, work: Work, supplies: Sequence[Supply]) -> None:
        """Every worker has the work before it takes a later chunk."""

    def drop(self, name: str) -> None: ...

    def submit(self, name: str, chunk: bytes) -> "Future[bytes]": ...

    def finished(self, futures: Sequence["Future[bytes]"]) -> dict["Future[bytes]", bytes]:
        """Waits a while for some results. Raises if waiting is of no use."""

    def close(self) -> None: ...


def hold(work: Work) -> None:
    _works[work.name] = work


def drop(name: str) -> None:
    _works.pop(name, None)


@lru_cache(1)
def _thread_pools(modules: int) -> ThreadpoolController:
    """Finding them takes as long as a small chunk does, and only an import can add one."""
    return ThreadpoolController()


def apply(function: Callable[[Any], Any], chunk: bytes) -> bytes:
    # The last digits of a matrix product depend on how many threads share it.
    with _thread_pools(len(sys.modules)).limit(limits=1):
        return pickle.dumps(function(pickle.loads(chunk)), pickle.HIGHEST_PROTOCOL)


def run_chunk(name: str, chunk: bytes) -> bytes:
    with _loading:
        function = _works[name].function
    return apply(function, chunk)
