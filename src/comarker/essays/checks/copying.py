"""Passages that an essay repeats, or shares with another text."""

import re
import zlib
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import takewhile

import numpy as np

from comarker.text.characters import tidy
from comarker.text.hashes import distinct
from comarker.text.languages import Language
from comarker.text.memo import Memo
from comarker.text.ngrams import ngram_hashes

_QUOTATION = re.compile(r'"[^"]{1,400}"|“[^”]{1,200}”')
_CODES = Memo[str, int](lambda unit: zlib.crc32(unit.encode()))


@dataclass(frozen=True)
class Shingled:
    """A text, with a hash of the run of units that starts at each of its units."""

    text: str
    language: Language
    units: int
    shingles: np.ndarray

    @classmethod
    def of(cls, text: str, language: Language) -> "Shingled":
        codes = np.array(_CODES.each(language.units(text)), np.uint64)
        return cls(text, language, len(codes), ngram_hashes(codes, [language.shingle_size]))

    @cached_property
    def starts(self) -> np.ndarray:
        return np.array(self.language.unit_starts(self.text), np.int32)

    def covered(self, shingles: np.ndarray) -> np.ndarray:
        """The units that lie in the chosen shingles."""
        units = np.zeros(self.units, bool)
        units[np.add.outer(shingles.nonzero()[0], np.arange(self.language.shingle_size))] = True
        return units

    def repeats(self) -> np.ndarray:
        """The units in runs that the text has already had."""
        if len(distinct(self.shingles)) == len(self.shingles):
            return np.zeros(self.units, bool)
        again = np.ones(len(self.shingles), bool)
        again[np.unique(self.shingles, return_index=True)[1]] = False
        return self.covered(again)

    def quoted(self) -> np.ndarray:
        inside = np.zeros(self.units, bool)
        for match in _QUOTATION.finditer(self.text):
            inside[slice(*np.searchsorted(self.starts, match.span()))] = True
        return inside

    def without(self, units: np.ndarray) -> str:
        """The text less some units, each with the punctuation that follows it."""
        bounds = [0, *self.starts[1:].tolist(), len(self.text)]
        kept = zip(bounds, bounds[1:], units.tolist(), strict=False)
        return tidy("".join(self.text[start:end] for start, end, gone in kept if not gone))

    def excerpt(self, units: np.ndarray) -> str:
        start = self.starts[np.argmax(units)]
        return opening(self.text[start:], 8 * self.language.shingle_size // 6)


def opening(text: str, units: int = 8) -> str:
    """The first few words of a passage, in quotation marks."""
    found = re.match(rf"(?:\W*(?:[A-Za-z0-9']+|\w)){{1,{units}}}", text)
    return f"“{' '.join(found[0].split()) if found else ''}…”"


def supplied_openings(texts: Sequence[str], language: Language) -> list[int]:
    """Where each essay's own writing starts, after opening sentences that most of the class has."""
    sentences = [[(text[a:b].strip(), b) for a, b in language.sentence_spans(text)[:-1]] for text in texts]
    users = Counter(sentence for essay in sentences for sentence in {words for words, _ in essay[:20]})
    supplied = [takewhile(lambda pair: users[pair[0]] > max(2, len(texts) / 2), essay) for essay in sentences]
    return [max((end for _, end in run), default=0) for run in supplied]


def long_runs(units: np.ndarray, at_least: float) -> np.ndarray:
    kept = np.zeros(len(units), bool)
    if np.count_nonzero(units) < at_least:
        return kept
    edges = np.flatnonzero(np.diff(units, prepend=False, append=False)).reshape(-1, 2)
    for start, end in edges[edges[:, 1] - edges[:, 0] >= at_least]:
        kept[start:end] = True
    return kept
