"""Rough vectors for short texts, from an encoder's table of input embeddings, without running its transformer."""

import mmap
from collections.abc import Sequence
from itertools import chain

import numpy as np
from scipy import sparse

from comarker.runtime.chunks import cut
from comarker.runtime.progress import tracked
from comarker.text.encoder import STORED_TYPE, Encoder
from comarker.text.encoder_store import GRAPH, EncoderCard
from comarker.text.tfidf import unit
from comarker.wording import Message

CHARACTERS = 200
"""Of a longer text only the end is read, which is where a question says what it asks."""
CHUNK = 10_000
_FIRST_CONSTANT = b"\x42\x02c0\x4a"
"""How protobuf writes the name of the graph's first constant, and the tag of the bytes that follow it."""


def embedding_table(card: EncoderCard) -> np.ndarray:
    """A row for each token, mapped from the graph's file. Parsing the file would take 400 MB."""
    with (card.folder / GRAPH).open("rb") as file:
        graph = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
    graph.seek(graph.find(_FIRST_CONSTANT) + len(_FIRST_CONSTANT))
    size, shift, byte = 0, 0, 0x80
    while byte & 0x80:  # a protobuf varint
        byte = graph.read_byte()
        size, shift = size | (byte & 0x7F) << shift, shift + 7
    return np.frombuffer(graph, np.float16, size // 2, graph.tell()).reshape(-1, card.width)


def table_vectors(texts: Sequence[str], encoder: Encoder) -> np.ndarray:
    """For each text, the sum of its distinct tokens' rows, at unit length. It depends on that text alone."""
    vectors, chunks = [], list(cut(texts, CHUNK))
    for chunk in tracked(chunks, Message("Reading texts"), len(chunks)):
        ids = [sorted(set(encoder.tokens(text[-CHARACTERS:]).ids[1:-1])) for text in chunk]
        used, columns = np.unique(np.fromiter(chain.from_iterable(ids), np.int32), return_inverse=True)
        starts = np.cumsum([0, *map(len, ids)])
        uses = sparse.csr_array((np.ones(len(columns), np.float32), columns, starts), (len(ids), len(used)))
        vectors.append(
            unit(uses @ embedding_table(encoder.card)[used].astype(np.float32)).astype(STORED_TYPE)
        )
    return np.vstack(vectors)
