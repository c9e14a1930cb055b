"""Judging pairs of a bank's questions: many in chunks, or one as it is wanted."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import chain

import numpy as np

from comarker.questions.differences import Comparison, Reading
from comarker.questions.matcher import Matcher, judged
from comarker.questions.prepared import Prepared, unpacked
from comarker.questions.verdicts import Judgement
from comarker.runtime.chunks import cut, in_chunks

CHUNK = 2000

Link = tuple[int, int]
"""Two questions' places, the earlier first."""


def link(a: int, b: int) -> Link:
    return (a, b) if a < b else (b, a)


@dataclass(frozen=True)
class _Docket:
    forms: Mapping[int, bytes]
    links: Sequence[Link]
    cosines: Sequence[float | None]

    def __len__(self) -> int:
        return len(self.links)


def _judge(matcher: Matcher, docket: _Docket) -> list[Judgement]:
    readings = {place: Reading(unpacked(form)) for place, form in docket.forms.items()}
    sides = zip(docket.links, docket.cosines, strict=True)
    return judged(matcher, [Comparison(readings[a], readings[b], cosine) for (a, b), cosine in sides])


def _related(matcher: Matcher, docket: _Docket) -> list[tuple[Link, Judgement]]:
    return [(pair, j) for pair, j in zip(docket.links, _judge(matcher, docket), strict=True) if j.verdict]


class Bench:
    def __init__(self, forms: Prepared, vectors: np.ndarray | None, matcher: Matcher) -> None:
        self.forms, self.vectors, self.matcher = forms, vectors, matcher
        self._known: dict[Link, Judgement] = {}

    def _docket(self, links: Sequence[Link] | np.ndarray) -> _Docket:
        a, b = np.array(links).T.tolist()
        cosines = (
            [None] * len(a)
            if self.vectors is None
            else (self.vectors[a] * self.vectors[b]).sum(axis=1).tolist()
        )
        return _Docket(
            {place: self.forms.packed[place] for place in a + b}, list(zip(a, b, strict=True)), cosines
        )

    def related(self, links: Sequence[Link] | np.ndarray) -> dict[Link, Judgement]:
        """Those of the pairs that get a verdict."""
        dockets = (self._docket(links[rows[0] : rows[-1] + 1]) for rows in cut(range(len(links)), CHUNK))
        chunks = in_chunks(partial(_related, self.matcher), dockets, "Comparing questions", len(links))
        found = dict(chain.from_iterable(chunks))
        self._known |= found
        return found

    def __call__(self, a: int, b: int) -> Judgement:
        pair = link(a, b)
        if pair not in self._known:
            self._known[pair] = _judge(self.matcher, self._docket([pair]))[0]
        return self._known[pair]
