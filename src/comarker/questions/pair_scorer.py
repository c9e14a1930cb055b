"""Judging pairs of a bank's questions: many in chunks, or one as it is wanted."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import chain

import numpy as np

from comarker.questions.differences import Comparison, Reading
from comarker.questions.matcher import PairModel, cosines, is_close_call, judged
from comarker.questions.prepared import Prepared, unpacked
from comarker.questions.verdicts import Judgement
from comarker.runtime.chunks import cut
from comarker.runtime.executor import Executor
from comarker.text.encoder import TextEncoder
from comarker.wording import Message

CHUNK = 2000

Link = tuple[int, int]
"""Two questions' places, the earlier first."""


def link(a: int, b: int) -> Link:
    return (a, b) if a < b else (b, a)


@dataclass(frozen=True)
class _Batch:
    packed: Mapping[int, bytes]
    links: Sequence[Link]
    cosines: Sequence[float | None]

    def __len__(self) -> int:
        return len(self.links)


def _judge(model: PairModel, batch: _Batch) -> list[Judgement]:
    readings = {place: Reading(unpacked(packed)) for place, packed in batch.packed.items()}
    sides = zip(batch.links, batch.cosines, strict=True)
    return judged(model, [Comparison(readings[a], readings[b], cosine) for (a, b), cosine in sides])


def _related(model: PairModel, batch: _Batch) -> list[tuple[Link, Judgement]]:
    return [(pair, j) for pair, j in zip(batch.links, _judge(model, batch), strict=True) if j.verdict]


class PairScorer:
    def __init__(self, prepared: Prepared, model: PairModel) -> None:
        self.prepared, self.model = prepared, model
        self._known: dict[Link, Judgement] = {}
        self._cosines: dict[Link, float] = {}

    def _batch(self, links: Sequence[Link] | np.ndarray) -> _Batch:
        a, b = np.array(links).T.tolist()
        pairs = list(zip(a, b, strict=True))
        return _Batch(
            {place: self.prepared.packed[place] for place in a + b}, pairs, [*map(self._cosines.get, pairs)]
        )

    def related(
        self, links: Sequence[Link] | np.ndarray, executor: Executor, encoder: TextEncoder | None = None
    ) -> dict[Link, Judgement]:
        """Those of the pairs that get a verdict. The close calls are judged again with the `encoder`."""
        batches = (self._batch(links[rows[0] : rows[-1] + 1]) for rows in cut(range(len(links)), CHUNK))
        chunks = executor.map(
            partial(_related, self.model), batches, Message("Comparing questions"), len(links)
        )
        found = dict(chain.from_iterable(chunks))
        if encoder and (close := [pair for pair, j in found.items() if is_close_call(self.model, j)]):
            for part in cut(close, CHUNK):
                stems = [(self.prepared[a].text, self.prepared[b].text) for a, b in part]
                self._cosines.update(zip(part, cosines(stems, encoder), strict=True))
            found = {pair: j for pair, j in found.items() if pair not in self._cosines}
            found |= self.related(close, executor)
        self._known |= found
        return found

    def __call__(self, a: int, b: int) -> Judgement:
        pair = link(a, b)
        if pair not in self._known:
            self._known[pair] = _judge(self.model, self._batch([pair]))[0]
        return self._known[pair]
