"""Who must hear of what the cache is given, so that they can have it forgotten."""

from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

Ledger = Callable[[Collection[bytes]], None]


def _nobody(keys: Collection[bytes]) -> None:
    pass


_ledger: ContextVar[Ledger | None] = ContextVar("ledger", default=_nobody)


@contextmanager
def accounted_to(ledger: Ledger | None) -> Iterator[None]:
    """`ledger` hears of each vector's key before it is read or written. With none, nothing is written."""
    token = _ledger.set(ledger)
    try:
        yield
    finally:
        _ledger.reset(token)


def current_ledger() -> Ledger | None:
    return _ledger.get()


def may_keep_anything() -> bool:
    """A chunk mixes many texts and a worker is out of the ledger's hearing, so neither writes under one."""
    return _ledger.get() is _nobody
