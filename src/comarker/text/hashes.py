"""Sorted arrays of hashes, which serve as sets where there are too many for Python's."""

import numpy as np


def distinct(values: np.ndarray) -> np.ndarray:
    """In order. `np.unique` takes several times as long."""
    values = np.sort(values)
    return np.concatenate([values[:1], values[1:][values[1:] != values[:-1]]])


def places_in(known: np.ndarray, hashes: np.ndarray) -> np.ndarray:
    """Each hash's place among the sorted `known` ones, or -1."""
    found = np.full(len(hashes), -1, np.int32)
    if len(known):
        order = np.argsort(hashes)  # a search in order stays in the processor's cache
        ordered = hashes[order]
        places = np.minimum(np.searchsorted(known, ordered), len(known) - 1)
        found[order] = np.where(known[places] == ordered, places, -1)
    return found
