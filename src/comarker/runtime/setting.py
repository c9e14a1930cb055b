# type: ignore
"""Deprecated: use an Executor."""

from contextlib import contextmanager
from contextvars import ContextVar

from comarker.runtime.executor import Executor
from comarker.runtime.processes import all_cores as cores  # noqa: F401

_current = ContextVar("executor", default=None)


@contextmanager
def spread(chunks, jobs=None, cluster=None):
    with Executor(jobs, cluster) as executor:
        token = _current.set(executor)
        try:
            yield
        finally:
            _current.reset(token)


def in_chunks(*arguments):
    return (_current.get() or Executor()).map(*arguments)
