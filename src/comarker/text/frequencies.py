"""wordfreq's lists, read from its files. Importing it would take a fifth of a short run, for tokenisers that go unused."""

import gzip
import re
from collections.abc import Callable, Iterator, Mapping
from functools import cache
from importlib.util import find_spec
from itertools import chain, filterfalse, islice
from math import log10
from pathlib import Path
from typing import Literal

import msgpack

_DIGITS = re.compile(r"\d[\d.,]")


Size = Literal["small", "large"]


def _bands(code: str, size: Size) -> Iterator[list[str]]:
    """The words whose frequency is 0 centibels, then -1, and so on. `wordfreq.read_cBpack` describes the format."""
    package = find_spec("wordfreq")
    assert package and package.origin
    with gzip.open(Path(package.origin).with_name("data") / f"{size}_{code}.msgpack.gz") as file:
        parts = msgpack.Unpacker(file)
        parts.read_array_header()
        parts.skip()  # the format's name and version
        yield from parts


def _by_word(code: str, size: Size, scaled: Callable[[float], float]) -> dict[str, float]:
    found: dict[str, float] = {}
    for centibels, words in enumerate(_bands(code, size)):
        found |= dict.fromkeys(words, scaled(10 ** (-centibels / 100)))
    return found


@cache
def word_shares(code: str, size: Size) -> Mapping[str, float]:
    """Each word's share of all the words that are written."""
    return _by_word(code, size, float)


def zipf_frequencies(code: str) -> dict[str, float]:
    return _by_word(code, "large", lambda share: log10(share) + 9)


def commonest_words(code: str, count: int) -> list[str]:
    """Numbers aside."""
    return list(islice(filterfalse(_DIGITS.match, chain.from_iterable(_bands(code, "small"))), count))
