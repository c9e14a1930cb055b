"""How likely each word is to need each edit, from a small network on the encoder's token vectors."""

import re
from collections.abc import Iterator, Mapping
from enum import IntEnum, auto

import numpy as np
from scipy.special import softmax

from comarker.essays.feedback.proofreading.plain import WORD
from comarker.text.encoder import Encoder
from comarker.text.languages import ENGLISH, Span

WINDOW_TOKENS = 128
_PIECE = re.compile(rf"{WORD.pattern}|\d+|\S")


class Edit(IntEnum):
    KEEP = 0
    ADD_THE = auto()
    ADD_A = auto()
    DELETE = auto()
    USE_THE = auto()
    USE_A = auto()
    PLURAL = auto()
    SINGULAR = auto()
    THIRD_PERSON = auto()
    OTHER_PERSONS = auto()
    BASE_FORM = auto()
    PARTICIPLE = auto()


def pieces(text: str) -> list[Span]:
    """What the network judges: words, numbers and punctuation marks."""
    return [found.span() for found in _PIECE.finditer(text)]


def _windows(token_starts: np.ndarray, text: str) -> Iterator[slice]:
    """Runs of whole sentences. Only a sentence that is longer than a window is cut."""
    ends = [len(text[start:end].rstrip()) + start for start, end in ENGLISH.sentence_spans(text)]
    breaks, first = np.searchsorted(token_starts, [0, *ends]), 0
    while first < len(token_starts):
        last = int(breaks[np.searchsorted(breaks, first + WINDOW_TOKENS, "right") - 1])
        last = last if last > first else min(first + WINDOW_TOKENS, len(token_starts))
        yield slice(first, last)
        first = last


def piece_vectors(text: str, encoder: Encoder) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """For each window of plain text, the numbers of its pieces and the mean token vector of each."""
    tokens = encoder.tokens(text.replace("\n", " "))
    opening, *_, closing = tokens.ids
    offsets = np.array(tokens.offsets)
    visible = offsets[:, 1] > offsets[:, 0]
    ids, starts = np.array(tokens.ids, np.int64)[visible], offsets[visible, 0]
    owners = np.searchsorted([start for start, _ in pieces(text)], starts, "right") - 1
    for window in _windows(starts, text):
        vectors = encoder.token_vectors(np.concatenate([[opening], ids[window], [closing]]))[1:-1]
        numbers, firsts, counts = np.unique(owners[window], return_index=True, return_counts=True)
        yield numbers, np.add.reduceat(vectors, firsts) / counts[:, None].astype(np.float32)


def edit_probabilities(vectors: np.ndarray, weights: Mapping[str, np.ndarray]) -> np.ndarray:
    """A row for each piece of one window, a column for each edit. A piece sees its two neighbours."""

    def layer(name: str, inputs: np.ndarray) -> np.ndarray:
        # Not `@`: BLAS would start its own threads inside each of the pool's.
        return np.einsum("pi,oi->po", inputs, weights[f"{name}.weight"]) + weights[f"{name}.bias"]

    alone = np.pad(np.maximum(layer("piece", vectors), 0), ((1, 1), (0, 0)))
    together = np.maximum(layer("context", np.hstack([alone[:-2], alone[1:-1], alone[2:]])), 0)
    return softmax(layer("edit", together), axis=1)
