"""The one function that every worker runs, whether it is a local process or on a cluster."""

import pickle
import threading
from collections.abc import Callable, Mapping, Sequence
from contextlib import nullcontext
from typing import Any, NamedTuple

from threadpoolctl import threadpool_limits

from comarker.errors import ComarkerError
from comarker.runtime.build import build
from comarker.runtime.cache.ledger import accounted_to
from comarker.runtime.setting import Delivery, Lacking, Setting, within

WORKS_HELD = 3

_held: dict[str, Callable[[Any], Any] | bytes] = {}
"""By name, least recently used first. A work stays pickled until the worker has all that it needs."""
_lock = threading.Lock()


class Task(NamedTuple):
    build: Mapping[str, str]
    work: str
    """The name of the function to call. It may hold a large model, so it travels apart, and only once."""
    chunk: bytes
    cores: int
    may_cache: bool


def hold(name: str, work: bytes) -> None:
    with _lock:
        _held.setdefault(name, work)
        for old in list(_held)[:-WORKS_HELD]:
            del _held[old]


def _work(name: str) -> Callable[[Any], Any]:
    with _lock:
        if name not in _held:
            raise Lacking(name)
        work = _held[name]
        loaded = pickle.loads(work) if isinstance(work, bytes) else work
        del _held[name]
        _held[name] = loaded
        return loaded


def apply(work: Callable[[Any], Any], chunk: bytes) -> bytes:
    # The last digits of a matrix product depend on how many threads share it.
    with threadpool_limits(1):
        return pickle.dumps(work(pickle.loads(chunk)), pickle.HIGHEST_PROTOCOL)


def run_task(task: Task, deliveries: Sequence[Delivery] = ()) -> bytes | Lacking:
    for name, theirs in task.build.items():
        if build().get(name) != theirs:
            raise ComarkerError(
                f"A worker has {name} {build().get(name)}, and this computer has {theirs}. "
                "Install the same versions everywhere, and restart the workers."
            )
    for deliver in deliveries:
        deliver()
    with within(Setting(task.cores, on_worker=True)), nullcontext() if task.may_cache else accounted_to(None):
        try:
            return apply(_work(task.work), task.chunk)
        except Lacking as lack:
            return lack
