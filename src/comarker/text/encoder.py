"""Texts to vectors, with a transformer on ONNX Runtime."""

import hashlib
import math
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cached_property
from typing import Any, Protocol

import numpy as np
from tokenizers import Encoding, Tokenizer

from comarker.errors import ComarkerError
from comarker.runtime.cache.vectors import STORED_TYPE, cache_vectors, cached_vectors
from comarker.runtime.executor import Executor
from comarker.runtime.progress import tracked
from comarker.runtime.setting import cores, on_worker
from comarker.text import encoder_store

WINDOW_TOKENS = 254
METHOD_VERSION = 1
"""Part of every cache key. Raise it when the same weights would give another vector."""
SAVE_EVERY = 64


class TextEncoder(Protocol):
    @property
    def name(self) -> str: ...

    @property
    def fingerprint(self) -> str: ...

    def encode(self, texts: Sequence[str]) -> np.ndarray:
        """One row for each text, which depends on that text alone."""


class Encoder:
    """Mean-pools a text's tokens at each of the encoder's layers, and joins the layers end to end."""

    def __init__(self, name: str, executor: Executor | None = None, fingerprint: str | None = None) -> None:
        """A worker downloads nothing: the run sends it the encoder, unless it has one of that `fingerprint`."""
        self.card = encoder_store.held(name, fingerprint) if on_worker() else encoder_store.install(name)

    def __reduce__(self) -> tuple[Any, ...]:
        return Encoder, (self.name, None, self.fingerprint)

    @property
    def name(self) -> str:
        return self.card.name

    @property
    def fingerprint(self) -> str:
        return self.card.fingerprint

    @cached_property
    def _parts(self) -> tuple[Tokenizer, Any]:
        import onnxruntime

        onnxruntime.disable_telemetry_events()
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        # The graph is already as it should run; the optimiser would fuse it into slower operators.
        options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
        folder = self.card.folder
        try:
            tokenizer = Tokenizer.from_file(str(folder / encoder_store.TOKENIZER))
            graph = str(folder / encoder_store.GRAPH)
            session = onnxruntime.InferenceSession(graph, options, providers=["CPUExecutionProvider"])
        except Exception as error:  # both libraries raise direct subclasses of Exception
            raise ComarkerError(f"The encoder {self.name} is damaged. Delete {folder} and retry.") from error
        tokenizer.no_truncation()
        tokenizer.no_padding()
        return tokenizer, session

    def tokens(self, text: str) -> Encoding:
        """The text's token ids between the special tokens, with each one's offsets in characters."""
        return self._parts[0].encode(text)

    def windows(self, text: str) -> list[np.ndarray]:
        """All of the text's token ids, in windows of even length, each between its special tokens."""
        opening, *ids, closing = self.tokens(" ".join(text.split())).ids
        count = max(1, math.ceil(len(ids) / min(WINDOW_TOKENS, self.card.max_tokens)))
        parts = np.array_split(np.array(ids, np.int64), count)
        return [np.concatenate([[opening], part, [closing]]) for part in parts]

    def token_vectors(self, window: np.ndarray) -> np.ndarray:
        # One window a call: int8 scales come from the whole input, so a batch would couple its texts.
        feed = {"ids": window[None], "positions": np.arange(len(window), dtype=np.int64)[None]}
        return self._parts[1].run(None, feed)[0][0]

    def _pooled(self, text: str) -> np.ndarray:
        windows = self.windows(text)
        total = np.sum([self.token_vectors(window).sum(axis=0) for window in windows], axis=0)
        return (total / sum(map(len, windows))).astype(STORED_TYPE)

    def encode(self, texts: Sequence[str]) -> np.ndarray:
        salt = f"{self.fingerprint} {self.card.layers} {METHOD_VERSION} "
        keys = [hashlib.sha256((salt + " ".join(text.split())).encode()).digest() for text in texts]
        vectors = cached_vectors(keys)
        missing = {key: text for key, text in zip(keys, texts, strict=True) if key not in vectors}
        if missing:
            vectors |= self._compute(missing)
        width = self.card.width * len(self.card.layers)
        return np.array([vectors[key] for key in keys], np.float32).reshape(len(keys), width)

    def _compute(self, texts: dict[bytes, str]) -> dict[bytes, np.ndarray]:
        _ = self._parts  # loaded once, before the threads want it
        vectors: dict[bytes, np.ndarray] = {}
        unsaved: dict[bytes, np.ndarray] = {}
        pool = ThreadPoolExecutor(cores())
        try:
            done = tracked(pool.map(self._pooled, texts.values()), "Reading texts", len(texts))
            for key, vector in zip(texts, done, strict=True):
                vectors[key] = unsaved[key] = vector
                if len(unsaved) == SAVE_EVERY or len(vectors) == len(texts):
                    cache_vectors(unsaved)
                    unsaved = {}
        finally:
            pool.shutdown(cancel_futures=True)
        return vectors
