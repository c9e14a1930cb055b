"""Texts to vectors, with a transformer on ONNX Runtime."""

import math
import threading
from collections.abc import Sequence
from functools import cached_property
from typing import Any, Protocol

import numpy as np
from tokenizers import Encoding, Tokenizer

from comarker.errors import ComarkerError
from comarker.runtime.cache import Label
from comarker.runtime.executor import Executor
from comarker.text import encoder_store
from comarker.wording import Message

WINDOW_TOKENS = 254
METHOD_VERSION = 1
"""Part of every cache key. Raise it when the same weights would give another vector."""
STORED_TYPE = np.float16

_loading = threading.Lock()


class TextEncoder(Protocol):
    @property
    def name(self) -> str: ...

    @property
    def fingerprint(self) -> str: ...

    def encode(self, texts: Sequence[str]) -> np.ndarray:
        """One row for each text, which depends on that text alone."""


class Encoder:
    """Mean-pools a text's tokens at each of the encoder's layers, and joins the layers end to end."""

    def __init__(self, name: str, executor: Executor) -> None:
        """Its vectors are computed on the executor's cores, and kept in its cache."""
        self.card, self.executor = encoder_store.install(name), executor

    def __getstate__(self) -> dict[str, Any]:
        return {"card": self.card, "executor": self.executor}

    @property
    def name(self) -> str:
        return self.card.name

    @property
    def fingerprint(self) -> str:
        return self.card.fingerprint

    @property
    def _parts(self) -> tuple[Tokenizer, Any]:
        with _loading:  # once, however many threads want it
            return self._loaded

    @cached_property
    def _loaded(self) -> tuple[Tokenizer, Any]:
        import onnxruntime

        if not self.card.is_installed() and encoder_store.install(self.name) != self.card:
            changed = Message("The encoder {name} changed while it was in use. Start again.", name=self.name)
            raise ComarkerError(changed, setting="encoder")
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
            damaged = Message(
                "The encoder {name} is damaged. Delete {folder} and retry.", name=self.name, folder=folder
            )
            raise ComarkerError(damaged, setting="encoder") from error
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

    def _outputs(self, window: np.ndarray) -> list[np.ndarray]:
        # One window a call: int8 scales come from the whole input, so a batch would couple its texts.
        feed = {"ids": window[None], "positions": np.arange(len(window), dtype=np.int64)[None]}
        return [output[0] for output in self._parts[1].run(None, feed)]

    def token_vectors(self, window: np.ndarray) -> np.ndarray:
        return self._outputs(window)[0]

    def _pooled(self, text: str) -> bytes:
        windows = self.windows(text)
        total = np.sum([self.token_vectors(window).sum(axis=0) for window in windows], axis=0)
        return (total / sum(map(len, windows))).astype(STORED_TYPE).tobytes()

    def encode(self, texts: Sequence[str]) -> np.ndarray:
        salt = f"{self.fingerprint} {self.card.layers} {METHOD_VERSION} "
        labels = [Label((salt + " ".join(text.split())).encode()) for text in texts]
        vectors = b"".join(self.executor.each(self._pooled, texts, labels, Message("Reading texts")))
        width = self.card.width * len(self.card.layers)
        return np.frombuffer(vectors, STORED_TYPE).astype(np.float32).reshape(len(texts), width)

    def _classified(self, pair: tuple[str, str]) -> bytes:
        ids = self._parts[0].encode(*pair).ids[: self.card.max_tokens]
        return self._outputs(np.array(ids, np.int64))[1].astype(STORED_TYPE).tobytes()

    def classify(self, pairs: Sequence[tuple[str, str]]) -> list[np.ndarray]:
        """For a classifier: the probability of each class, for each pair of sentences."""
        labels = [Label(repr((self.fingerprint, METHOD_VERSION, pair)).encode()) for pair in pairs]
        found = self.executor.each(self._classified, pairs, labels, Message("Comparing sentences"))
        return [np.frombuffer(chances, STORED_TYPE).astype(np.float32) for chances in found]
