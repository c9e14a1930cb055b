"""The error tagger: a small network on the token vectors that an essay's encoding computes anyway.

docs/model-card.md says how it was fitted. Each language's file names the encoder whose vectors it knows.
"""

import hashlib
import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from typing import Any

import numpy as np
from scipy import sparse

from comarker.builtin import builtin, builtin_bytes

LEAST_DOUBT = 0.05
"""Nothing is kept of a piece that is less likely than this to be wrong."""


@dataclass(frozen=True)
class Tags:
    """What the tagger says of one text. Each array has a row for each doubtful piece."""

    rate: float
    """The expected share of all its pieces that are wrong."""
    places: np.ndarray
    """Their numbers among the text's `pieces`."""
    kinds: np.ndarray
    """The probability of each of the tagger's kinds of error. Their sum is that of any error."""
    edits: np.ndarray
    chances: np.ndarray
    """The likeliest of the tagger's edits, by number, and the probability of each if the piece is wrong."""


def piece_vectors(tokens: np.ndarray, offsets: np.ndarray, spans: Sequence[tuple[int, int]]) -> np.ndarray:
    """The mean vector of the tokens that each piece overlaps."""
    starts, ends = np.array(spans, int).reshape(-1, 2).T
    first = np.searchsorted(offsets[:, 1], starts, "right")
    counts = np.maximum(np.searchsorted(offsets[:, 0], ends) - first, 0)
    bounds = np.append(0, counts.cumsum())
    columns = np.repeat(first - bounds[:-1], counts) + np.arange(bounds[-1])
    shares = np.repeat(1 / np.maximum(counts, 1), counts).astype(np.float32)
    return sparse.csr_array((shares, columns, bounds), (len(starts), len(tokens))) @ tokens


@dataclass(frozen=True)
class Tagger:
    graph: bytes
    kinds: Sequence[str]
    edits: Sequence[str]
    edits_kept: int
    seen: Mapping[str, Any]
    """What the examples showed about the edits, for whoever turns tags into corrections."""

    @cached_property
    def fingerprint(self) -> str:
        return hashlib.sha256(self.graph + json.dumps([self.edits_kept, LEAST_DOUBT]).encode()).hexdigest()

    @cached_property
    def _session(self) -> Any:
        import onnxruntime

        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        return onnxruntime.InferenceSession(self.graph, options, providers=["CPUExecutionProvider"])

    def tags(self, vectors: np.ndarray) -> Tags:
        """From the vector of each piece of a text."""
        kinds, logits = np.zeros((0, len(self.kinds) + 1)), np.zeros((0, len(self.edits)))
        if len(vectors):
            kinds, logits = self._session.run(None, {"pieces": vectors})
        doubts = 1 - kinds[:, 0]
        places = np.flatnonzero(doubts >= LEAST_DOUBT)
        odds = np.exp(logits[places] - logits[places].max(axis=1, keepdims=True))
        edits = np.argpartition(-odds, range(self.edits_kept), axis=1)[:, : self.edits_kept]
        chances = np.take_along_axis(odds, edits, 1) / odds.sum(axis=1, keepdims=True)
        return Tags(
            float(doubts.sum()) / max(len(doubts), 1),
            places.astype(np.int32),
            kinds[places, 1:].astype(np.float16),
            edits.astype(np.int16),
            chances.astype(np.float16),
        )


@cache
def builtin_tagger(encoder_fingerprint: str) -> Tagger | None:
    for language, described in builtin("taggers").items():
        if described["encoder"] == encoder_fingerprint:
            return Tagger(builtin_bytes(f"tagger_{language}.onnx"), **described["tagger"])
    return None
