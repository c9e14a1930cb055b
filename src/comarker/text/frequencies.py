"""wordfreq's lists, read from its files. Importing it would take a fifth of a short run, for tokenisers that go unused."""

import gzip
import re
from collections.abc import Iterator
from importlib.util import find_spec
from itertools import chain, filterfalse, islice
from math import log10
from pathlib import Path
from typing import Literal

import msgpack

_DIGITS = re.compile(r"\d[\d.,]")


def _bands(code: str, size: Literal["small", "large"]) -> Iterator[list[str]]:
    """The words whose frequency is 0 centibels, then -1, and so on. `wordfreq.read_cBpack` describes the format."""
    package = find_spec("wordfreq")
    assert package and package.origin
    with gzip.open(Path(package.origin).with_name("data") / f"{size}_{code}.msgpack.gz") as file:
        parts = msgpack.Unpacker(file)
        parts.read_array_header()
        parts.skip()  # the format's name and version
        yield from parts


def zipf_frequencies(code: str) -> dict[str, float]:
    zipf: dict[str, float] = {}
    for centibels, words in enumerate(_bands(code, "large")):
        zipf |= dict.fromkeys(words, log10(10 ** (-centibels / 100)) + 9)
    return zipf


def commonest_words(code: str, count: int) -> list[str]:
    """Numbers aside."""
    return list(islice(filterfalse(_DIGITS.match, chain.from_iterable(_bands(code, "small"))), count))
