"""Texts to vectors, with a transformer on ONNX Runtime."""

import math
import pickle
import threading
from collections.abc import Sequence
from contextlib import suppress
from functools import cached_property, lru_cache
from typing import Any, Protocol

import numpy as np
from tokenizers import Encoding, Tokenizer

from comarker.errors import ComarkerError, cause_of
from comarker.runtime.cache import Label, Seal
from comarker.runtime.executor import Executor
from comarker.text import encoder_store
from comarker.text.pieces import pieces
from comarker.text.tagger import Tagger, Tags, builtin_tagger, piece_vectors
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


@lru_cache(2)
def _tokenizer(card: encoder_store.EncoderCard) -> Tokenizer:
    """The multilingual one takes a second to load, which a server would pay for each request."""
    tokenizer = Tokenizer.from_file(str(card.folder / encoder_store.TOKENIZER))
    tokenizer.no_truncation()
    tokenizer.no_padding()
    return tokenizer


def _one_line(text: str) -> str:
    return " ".join(text.split())


def _mean(windows: Sequence[np.ndarray]) -> np.ndarray:
    total = np.sum([window.sum(axis=0) for window in windows], axis=0)
    return (total / sum(map(len, windows))).astype(STORED_TYPE)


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
    def tagger(self) -> Tagger | None:
        """The error tagger that was fitted on this encoder's vectors, if there is one."""
        return builtin_tagger(self.fingerprint)

    @property
    def _parts(self) -> tuple[Tokenizer, Any]:
        with _loading:  # once, however many threads want it
            return self._loaded

    @cached_property
    def _loaded(self) -> tuple[Tokenizer, Any]:
        import onnxruntime

        changed = ComarkerError(
            Message("The encoder {name} changed while it was in use. Start again.", name=self.name),
            setting="encoder",
        )
        if not self.card.is_installed() and encoder_store.install(self.name) != self.card:
            raise changed
        onnxruntime.disable_telemetry_events()
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        # The graph is already as it should run; the optimiser would fuse it into slower operators.
        options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL

        def load() -> tuple[Tokenizer, Any]:
            tokenizer = _tokenizer(self.card)
            graph = str(self.card.folder / encoder_store.GRAPH)
            return tokenizer, onnxruntime.InferenceSession(graph, options, providers=["CPUExecutionProvider"])

        with suppress(Exception):  # both libraries raise direct subclasses of Exception
            return load()
        if encoder_store.install(self.name, afresh=True) != self.card:
            raise changed
        try:
            return load()
        except Exception as error:
            cause = Message(
                "The encoder {name} does not load: {cause}", name=self.name, cause=cause_of(error)
            )
            raise ComarkerError(cause, setting="encoder") from error

    def tokens(self, text: str) -> Encoding:
        """The text's token ids between the special tokens, with each one's offsets in characters."""
        return self._parts[0].encode(text)

    def windows(self, text: str) -> list[np.ndarray]:
        """All of the text's token ids, in windows of even length, each between its special tokens."""
        return self._windows(self.tokens(_one_line(text)))

    def _windows(self, tokens: Encoding) -> list[np.ndarray]:
        opening, *ids, closing = tokens.ids
        count = max(1, math.ceil(len(ids) / min(WINDOW_TOKENS, self.card.max_tokens)))
        parts = np.array_split(np.array(ids, np.int64), count)
        return [np.concatenate([[opening], part, [closing]]) for part in parts]

    def _outputs(self, window: np.ndarray) -> list[np.ndarray]:
        # One window a call: int8 scales come from the whole input, so a batch would couple its texts.
        feed = {"ids": window[None], "positions": np.arange(len(window), dtype=np.int64)[None]}
        return [output[0] for output in self._parts[1].run(None, feed)]

    def token_vectors(self, window: np.ndarray) -> np.ndarray:
        return self._outputs(window)[0]

    def read(self, text: str) -> tuple[np.ndarray, np.ndarray]:
        """The text's vector, and that of each of its `pieces`, from one pass. Nothing is cached."""
        tokens = self.tokens(line := _one_line(text))
        windows = list(map(self.token_vectors, self._windows(tokens)))
        inner, offsets = np.vstack([window[1:-1] for window in windows]), np.array(tokens.offsets)[1:-1]
        return _mean(windows), piece_vectors(inner, offsets, pieces(line))

    def _pooled(self, text: str) -> bytes:
        return _mean(list(map(self.token_vectors, self.windows(text)))).tobytes()

    def _tagged(self, text: str) -> bytes:
        assert self.tagger
        vector, of_pieces = self.read(text)
        return vector.tobytes() + pickle.dumps(self.tagger.tags(of_pieces))

    def encode(self, texts: Sequence[str]) -> np.ndarray:
        return self.encode_and_tag(texts)[0]

    def encode_and_tag(self, texts: Sequence[str]) -> tuple[np.ndarray, list[Tags]]:
        """Each text's vector and, if there is a `tagger`, its tags. Whoever asks for either caches both."""
        salt, tagger = f"{self.fingerprint} {self.card.layers} {METHOD_VERSION} ", self.tagger
        keys = [(salt + _one_line(text)).encode() for text in texts]
        # Tags hint at a student's words, so they are sealed.
        labels = [Seal(tagger.fingerprint.encode(), key) if tagger else Label(key) for key in keys]
        work = self._tagged if tagger else self._pooled
        records = self.executor.each(work, texts, labels, Message("Reading texts"))
        width = self.card.width * len(self.card.layers)
        size = width * STORED_TYPE().itemsize
        vectors = np.frombuffer(b"".join(record[:size] for record in records), STORED_TYPE)
        tags = [pickle.loads(record[size:]) for record in records] if tagger else []
        return vectors.astype(np.float32).reshape(len(texts), width), tags

    def _classified(self, pair: tuple[str, str]) -> bytes:
        ids = self._parts[0].encode(*pair).ids[: self.card.max_tokens]
        return self._outputs(np.array(ids, np.int64))[1].astype(STORED_TYPE).tobytes()

    def classify(self, pairs: Sequence[tuple[str, str]]) -> list[np.ndarray]:
        """For a classifier: the probability of each class, for each pair of sentences."""
        labels = [Label(repr((self.fingerprint, METHOD_VERSION, pair)).encode()) for pair in pairs]
        found = self.executor.each(self._classified, pairs, labels, Message("Comparing sentences"))
        return [np.frombuffer(chances, STORED_TYPE).astype(np.float32) for chances in found]
