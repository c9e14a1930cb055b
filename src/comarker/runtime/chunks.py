"""Cutting work into chunks, and packing it so that equal work has equal bytes."""

import io
import math
import pickle
from collections.abc import Callable, Iterator, Sequence
from itertools import pairwise
from typing import TypeVar

T = TypeVar("T")


def cut(items: Sequence[T], most: int) -> Iterator[Sequence[T]]:
    """Even slices. They depend on nothing but the number of items, so neither do results."""
    count = math.ceil(len(items) / most)
    edges = (len(items) * number // max(count, 1) for number in range(count + 1))
    return (items[start:end] for start, end in pairwise(edges))


def plain_pickle(value: object, pickler: Callable[..., pickle.Pickler] = pickle.Pickler) -> bytes:
    """The same bytes for equal values, whichever of their parts happen to be one object."""
    file = io.BytesIO()
    packer = pickler(file, pickle.HIGHEST_PROTOCOL)
    packer.fast = True
    packer.dump(value)
    return file.getvalue()
