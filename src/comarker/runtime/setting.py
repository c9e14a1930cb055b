"""What code inside a chunk may need to know about where it runs."""

from collections.abc import Callable
from contextlib import AbstractContextManager
from contextvars import ContextVar
from typing import NamedTuple

from comarker.runtime.scoping import scoped

Delivery = Callable[[], None]
"""Sent to a worker and called there, to give it something that it lacked."""


class Lacking(Exception):
    """A worker lacks something. The run calls `prepare`, sends it the result, and sends the chunk again."""

    def __init__(self, what: str, prepare: Callable[[], Delivery] | None = None) -> None:
        super().__init__(what, prepare)
        self.what, self.prepare = what, prepare


class Setting(NamedTuple):
    cores: int | None = None
    on_worker: bool = False


_setting: ContextVar[Setting | None] = ContextVar("setting", default=None)


def within(setting: Setting) -> AbstractContextManager[None]:
    return scoped(_setting, setting)


def on_worker() -> bool:
    return (_setting.get() or Setting()).on_worker


def cores() -> int:
    """How many threads or processes the work in hand may use."""
    if limit := (_setting.get() or Setting()).cores:
        return limit
    from loky import cpu_count  # unlike `os.cpu_count`, it heeds affinity and a container's quota

    return cpu_count()
