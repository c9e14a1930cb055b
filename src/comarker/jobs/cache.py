"""The `comarker cache` tasks."""

from contextlib import suppress

from comarker.formats.tables.writing import Cell, Output
from comarker.runtime.cache.store import Cache, limit
from comarker.runtime.storage import cache_folder
from comarker.wording import Message


def _megabytes_used() -> float:
    size = 0
    for path in filter(lambda path: not path.is_dir(), cache_folder().rglob("*")):
        with suppress(FileNotFoundError):  # another run's journal
            size += path.stat().st_size
    return round(size / 1e6, 1)


def cache_table() -> Output:
    row: dict[str, Cell] = {
        "megabytes": _megabytes_used(),
        "limit": round(limit() / 1e6, 1),
        "path": str(cache_folder()),
    }
    return Output(list(row), [row])


def clear_cache() -> str:
    size = _megabytes_used()
    Cache().clear()
    return Message("Cleared {size:,} MB from the cache.", size=size)
