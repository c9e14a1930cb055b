"""The Siamese BiLSTM for similar questions: Liang Sheng, 2018."""

import copy
import zlib
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from typing import Any, Literal

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from comarker.questions.differences import Comparison, words
from comarker.questions.normalised import Normalised
from comarker.runtime.progress import tracked
from comarker.text.word_vectors import train_word2vec
from comarker.wording import Message

MAX_TOKENS, WINDOW, WORD2VEC_EPOCHS = 128, 7, 10
LEARNING_RATE, BATCH = 0.0002, 64
MAX_EPOCHS, PATIENCE, VALIDATION_SHARE = 30, 3, 0.1
MAX_WORDS, UNKNOWN_BUCKETS = 20_000, 500
"""Unknown words are hashed. One shared vector would make any two of them the same word."""
CELL_LIMIT = 50
"""ReLU, unlike tanh, lets a cell grow without bound over a long question."""


@dataclass(frozen=True)
class Shape:
    embedding: int = 128
    units: int = 128
    activation: Literal["relu", "tanh"] = "relu"
    pooling: Literal["max", "mean"] = "max"
    similarity: Literal["cosine", "dot", "dense"] = "cosine"


class BiLSTM(nn.Module):
    """Both directions in one batch. `torch.nn.LSTM` has no ReLU."""

    def __init__(self, shape: Shape) -> None:
        super().__init__()
        self.activation = torch.relu if shape.activation == "relu" else torch.tanh

        def he_uniform(inputs: int) -> nn.Parameter:
            return nn.Parameter(torch.empty(2, inputs, 4 * shape.units).uniform_(-1, 1) * (6 / inputs) ** 0.5)

        self.from_input, self.from_state = he_uniform(shape.embedding), he_uniform(shape.units)
        forget_gate_open = torch.tensor([0.0, 1, 0, 0]).repeat_interleave(shape.units)
        self.bias = nn.Parameter(forget_gate_open.repeat(2, 1, 1))

    def forward(self, inputs: Tensor, lengths: Tensor) -> list[Tensor]:
        """`inputs` is (direction, step, text, width), longest text first. Each step's states omit finished texts."""
        state = cell = inputs.new_zeros(2, len(lengths), self.from_state.shape[1])
        states = []
        for step, column in enumerate(inputs.unbind(1)):
            live = int((lengths > step).sum())
            gates = torch.baddbmm(self.bias, column[:, :live], self.from_input).baddbmm(
                state[:, :live], self.from_state
            )
            entry, forget, candidate, exit_ = gates.chunk(4, dim=2)
            cell = (forget.sigmoid() * cell[:, :live] + entry.sigmoid() * self.activation(candidate)).clamp(
                max=CELL_LIMIT
            )
            state = exit_.sigmoid() * self.activation(cell)
            states.append(state)
        return states


class Network(nn.Module):
    def __init__(self, shape: Shape, vocabulary: int) -> None:
        super().__init__()
        self.shape = shape
        self.embeddings, self.lstm = (
            nn.Embedding(vocabulary + UNKNOWN_BUCKETS, shape.embedding),
            BiLSTM(shape),
        )
        if shape.similarity == "dense":
            self.dense = nn.Sequential(
                nn.Linear(4 * shape.units, shape.units), nn.ReLU(), nn.Linear(shape.units, 1)
            )

    def encode(self, texts: Sequence[Tensor]) -> Tensor:
        lengths, order = torch.tensor([len(text) for text in texts]).sort(descending=True, stable=True)
        ids = [
            nn.utils.rnn.pad_sequence([texts[n].flip(0) if back else texts[n] for n in order])
            for back in (False, True)
        ]
        states = self.lstm(self.embeddings(torch.stack(ids)), lengths)
        filler = -1.0 if self.shape.pooling == "max" else 0.0  # no state is below -1
        padded = torch.stack(
            [functional.pad(s, (0, 0, 0, len(texts) - s.shape[1]), value=filler) for s in states]
        )
        pooled = padded.amax(dim=0) if self.shape.pooling == "max" else padded.sum(dim=0) / lengths[:, None]
        return torch.cat(pooled.unbind(0), dim=1)[order.argsort()]

    def similarity(self, a: Tensor, b: Tensor) -> Tensor:
        """From 0 to 1."""
        if self.shape.similarity == "cosine":
            return functional.cosine_similarity(a, b).clamp(1e-4, 1 - 1e-4)
        if self.shape.similarity == "dot":
            return ((a * b).sum(dim=1) / self.shape.units**0.5 - 2).sigmoid()
        return self.dense(torch.cat([a, b], dim=1))[:, 0].sigmoid()


def segmented(question: Normalised) -> list[str]:
    return [word.lower() for part in (question.stem, *sorted(question.options)) for word in words(part)] or [
        ""
    ]


def best_threshold(scores: np.ndarray, labels: np.ndarray) -> tuple[float, float]:
    """The lowest score to accept for the best F1, and that F1."""
    order = np.argsort(-scores, kind="stable")
    f1 = 2 * np.cumsum(labels[order]) / (np.arange(1, len(order) + 1) + labels.sum())
    return float(scores[order[f1.argmax()]]), float(f1.max())


class Siamese:
    tells_variants = False

    def __init__(
        self,
        shape: Shape | None = None,
        corpus: Sequence[Normalised] = (),
        vectors: Mapping[str, np.ndarray] | None = None,
    ) -> None:
        """Unless `vectors` are given, word2vec learns them from the pairs and the `corpus`."""
        self.shape, self.corpus, self.vectors = shape or Shape(), corpus, vectors

    def fit(self, pairs: Sequence[Comparison], labels: np.ndarray) -> "Siamese":
        if (vectors := self.vectors) is None:
            questions = (*(side.question for pair in pairs for side in (pair.a, pair.b)), *self.corpus)
            sentences = list(map(segmented, questions))
            vectors = train_word2vec(sentences, self.shape.embedding, WINDOW, WORD2VEC_EPOCHS, 2)
        self.corpus, self.vectors = (), None  # the fitted network is sent to workers
        self.words_ = {word: number for number, word in enumerate(list(vectors)[:MAX_WORDS])}
        with torch.random.fork_rng(devices=[]):
            torch.manual_seed(0)
            self.network_ = Network(self.shape, len(self.words_))
        pretrained, table = (
            np.array([vectors[word] for word in self.words_]),
            self.network_.embeddings.weight.data,
        )
        # From a small corpus, word2vec's vectors are nearly one vector until their mean is taken out.
        pretrained = pretrained - pretrained.mean(axis=0)
        table[: len(pretrained)] = torch.from_numpy(
            pretrained / (np.linalg.norm(pretrained, axis=1, keepdims=True) + 1e-9)
        )
        table[len(pretrained) :] /= self.shape.embedding**0.5
        table *= 3
        self._train(self._both(pairs), labels)
        return self

    def _both(self, pairs: Sequence[Comparison]) -> list[tuple[Tensor, Tensor]]:
        return [(self._ids(pair.a.question), self._ids(pair.b.question)) for pair in pairs]

    def _ids(self, question: Normalised) -> Tensor:
        known = self.words_
        return torch.tensor(
            [
                known.get(w, len(known) + zlib.crc32(w.encode()) % UNKNOWN_BUCKETS)
                for w in segmented(question)[:MAX_TOKENS]
            ]
        )

    def _forward(self, pairs: Sequence[tuple[Tensor, Tensor]]) -> Tensor:
        vectors = self.network_.encode([text for pair in pairs for text in pair])
        return self.network_.similarity(vectors[::2], vectors[1::2])

    @torch.no_grad()
    def _scores(self, pairs: Sequence[tuple[Tensor, Tensor]]) -> np.ndarray:
        return torch.cat(
            [self._forward(pairs[start : start + 256]) for start in range(0, len(pairs), 256)]
        ).numpy()

    def _train(self, pairs: Sequence[tuple[Tensor, Tensor]], labels: np.ndarray) -> None:
        random, network = np.random.default_rng(0), self.network_
        mixed = random.permutation(len(pairs))
        validation = mixed[np.argsort(labels[mixed], kind="stable")][:: round(1 / VALIDATION_SHARE)]
        training, targets = np.setdiff1d(mixed, validation), torch.from_numpy(labels.astype(np.float32))
        optimiser = torch.optim.Adam(network.parameters(), LEARNING_RATE, fused=True)
        lowest, best, waited = np.inf, network.state_dict(), 0
        for epoch in range(1, MAX_EPOCHS + 1):
            batches = np.array_split(random.permutation(training), range(BATCH, len(training), BATCH))
            for rows in tracked(batches, Message("Epoch {number}", number=epoch), len(batches)):
                optimiser.zero_grad()
                functional.binary_cross_entropy(
                    self._forward([pairs[row] for row in rows]), targets[rows]
                ).backward()
                nn.utils.clip_grad_norm_(network.parameters(), 5)
                optimiser.step()
            scores = self._scores([pairs[row] for row in validation])
            loss, waited = (
                float(functional.binary_cross_entropy(torch.from_numpy(scores), targets[validation])),
                waited + 1,
            )
            if loss < lowest:
                lowest, best, waited = loss, copy.deepcopy(network.state_dict()), 0
                self.threshold_, self.validation_f1_ = best_threshold(scores, labels[validation])
            if waited == PATIENCE:
                break
        network.load_state_dict(best)

    def predict(self, pairs: Sequence[Comparison]) -> np.ndarray:
        """The similarity, stretched so that the threshold is at one half."""
        scores = self._scores(self._both(pairs))
        return np.interp(scores, [0, self.threshold_, 1], [0, 0.5, 1])

    def saved(self) -> tuple[dict[str, Any], dict[str, np.ndarray]]:
        settings = {"shape": asdict(self.shape), "threshold": self.threshold_, "words": list(self.words_)}
        return settings, {name: tensor.numpy() for name, tensor in self.network_.state_dict().items()}

    @classmethod
    def restored(cls, settings: Mapping[str, Any], arrays: Mapping[str, np.ndarray]) -> "Siamese":
        siamese = cls(Shape(**settings["shape"]))
        siamese.words_ = {word: number for number, word in enumerate(settings["words"])}
        siamese.threshold_, siamese.network_ = (
            float(settings["threshold"]),
            Network(siamese.shape, len(siamese.words_)),
        )
        siamese.network_.load_state_dict({name: torch.tensor(array) for name, array in arrays.items()})
        return siamese
