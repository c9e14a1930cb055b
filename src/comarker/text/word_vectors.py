"""Word vectors, and each word's nearest neighbours among them."""

import importlib
import zlib
from collections.abc import Sequence
from pathlib import Path
from types import ModuleType

import numpy as np

from comarker.errors import ComarkerError
from comarker.text.tfidf import unit
from comarker.wording import Message


def from_papers_extra(module: str, needed_for: str) -> ModuleType:
    try:
        return importlib.import_module(module)
    except ImportError as error:
        raise ComarkerError(
            Message("{work} needs the `papers` extra.", work=needed_for),
            Message('In Comarker\'s folder, run: pip install ".[papers]"'),
            "method",
        ) from error


def train_word2vec(
    sentences: Sequence[Sequence[str]], width: int, window: int, epochs: int, min_count: int
) -> dict[str, np.ndarray]:
    """CBOW. One thread and a fixed hash, so that the same text gives the same vectors."""
    models = from_papers_extra("gensim.models", Message("Training word2vec"))
    model = models.Word2Vec(
        vector_size=width,
        window=window,
        min_count=min_count,
        workers=1,
        hashfxn=lambda word: zlib.crc32(word.encode()),
    )
    model.build_vocab(sentences)
    if not len(model.wv):
        raise ComarkerError(
            Message(
                "No word occurs {count} times, so word2vec cannot be trained. Give more text.",
                count=min_count,
            ),
            setting="corpus",
        )
    model.train(sentences, total_examples=len(sentences), epochs=epochs)
    return dict(zip(model.wv.index_to_key, model.wv.vectors, strict=True))


def read_word2vec(path: Path, limit: int = 200_000) -> dict[str, np.ndarray]:
    """The first `limit` words of a word2vec file: binary if its name has .bin, else text."""
    models = from_papers_extra("gensim.models", Message("Reading a word2vec file"))
    try:
        read = models.KeyedVectors.load_word2vec_format(
            str(path.resolve()), binary=".bin" in path.suffixes, limit=limit
        )
    except (ValueError, EOFError) as error:
        raise ComarkerError(
            Message(
                "{path} is not in word2vec's format. Its first line must give the count of words and their width.",
                path=path,
            ),
            setting="vectors",
        ) from error
    # These files list common words first, so where case differs the commonest form wins.
    return {word.lower(): read[word] for word in reversed(read.index_to_key) if word}


def nearest_neighbours(vectors: np.ndarray, count: int) -> np.ndarray:
    """For each row, the `count` other rows with the highest cosine, in no order."""
    vectors, found = unit(vectors.astype(np.float32)), []
    for first in range(0, len(vectors), 500):
        block = vectors[first : first + 500] @ vectors.T
        np.fill_diagonal(block[:, first:], -2)
        found.append(np.argpartition(block, -count, axis=1)[:, -count:].copy())
    return np.vstack(found)
