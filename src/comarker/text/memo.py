"""A function's results, for the words that come up again and again."""

from collections.abc import Callable, Iterable
from operator import itemgetter
from typing import TypeVar

K = TypeVar("K")
V = TypeVar("V")

MAX_ENTRIES = 200_000


class Memo(dict[K, V]):
    """`each` runs no Python for a known word, so it is quicker than `lru_cache`."""

    def __init__(self, function: Callable[[K], V]) -> None:
        self._function = function

    def __missing__(self, key: K) -> V:
        if len(self) >= MAX_ENTRIES:
            self.clear()
        value = self[key] = self._function(key)
        return value

    def each(self, keys: Iterable[K]) -> list[V]:
        keys = tuple(keys)
        return list(itemgetter(*keys)(self)) if len(keys) > 1 else [self[key] for key in keys]
