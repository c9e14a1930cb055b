"""Who must hear of what the cache is given, so that they can have it forgotten."""

from collections.abc import Callable, Collection
from contextlib import AbstractContextManager
from contextvars import ContextVar

from comarker.runtime.scoping import scoped

Ledger = Callable[[Collection[bytes]], None]


def _nobody(keys: Collection[bytes]) -> None:
    pass


_ledger: ContextVar[Ledger | None] = ContextVar("ledger", default=_nobody)


def accounted_to(ledger: Ledger | None) -> AbstractContextManager[None]:
    """`ledger` hears of each vector's key before it is read or written. With none, nothing is written."""
    return scoped(_ledger, ledger)


def current_ledger() -> Ledger | None:
    return _ledger.get()


def may_keep_anything() -> bool:
    """A chunk mixes many texts and a worker is out of the ledger's hearing, so neither writes under one."""
    return _ledger.get() is _nobody
