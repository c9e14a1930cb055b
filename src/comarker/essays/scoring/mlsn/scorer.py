"""Training the network, scoring with it, and keeping it."""

import copy
import re
from collections import Counter
from collections.abc import Collection, Mapping
from dataclasses import asdict, dataclass
from typing import Any, Self, cast

import numpy as np
import torch
from torch import Tensor, nn

from comarker.errors import ComarkerError
from comarker.essays.evaluation.agreement import correlation
from comarker.essays.scoring.estimates import Closeness, Estimates, evenly_ranked, margins, too_far
from comarker.essays.scoring.features import Texts
from comarker.essays.scoring.kernels import MIN_ESSAYS_PER_NGRAM
from comarker.essays.scoring.mlsn.doc2vec import Doc2Vec
from comarker.essays.scoring.mlsn.network import GLOBAL_STRIDE, PARTS, Network
from comarker.essays.scoring.mlsn.shallow import shallow_features
from comarker.records import Scale
from comarker.runtime.progress import tracked
from comarker.text.languages import Language
from comarker.text.tfidf import unit
from comarker.text.word_vectors import train_word2vec
from comarker.wording import Message

LEARNING_RATE, DECAY = 0.0002, 0.9
# These were set on the openings of 1,500 of ELLIPSE's training essays.
BATCH, MAX_EPOCHS, PATIENCE, MIN_GAIN = 16, 40, 3, 0.001
MAX_WORDS, WIDTH = 4000, 50
EMBEDDING_SD = 0.25
MAX_WIDENING = 1.5
VALUE_GAIN = 3
"""The spread that shallow and topic values are scaled to. At this learning rate, smaller ones are learnt too late."""
AVERAGING = 0.98
"""The weights that are judged and kept are a moving average of those in training."""
PADDING, UNKNOWN = 0, 1
PADDED_TO = 4 * GLOBAL_STRIDE
"""Each new shape of batch costs the convolutions a fresh plan."""
_CLAUSE = re.compile(r"([,.!?;:。、\"\n])")


def tokenised(text: str, language: Language) -> list[str]:
    """Words and punctuation marks."""
    return [
        token
        for n, part in enumerate(_CLAUSE.split(text))
        for token in ([part] if n % 2 else language.words(part))
    ]


@dataclass(frozen=True)
class Inputs:
    ids: list[list[int]]
    values: np.ndarray
    """The shallow features, then the topic's."""


class Mlsn:
    min_marks, reads_features = 50, False

    def __init__(
        self,
        scale: Scale,
        language: Language,
        prompt: str = "",
        vectors: Mapping[str, np.ndarray] | None = None,
        parts: Collection[str] = PARTS,
    ) -> None:
        self.scale, self.language, self.prompt, self.vectors, self.parts = (
            scale,
            language,
            prompt,
            vectors,
            parts,
        )
        self.device = torch.device("cuda" if torch.cuda.is_available() else "cpu")

    def fit(self, texts: Texts, marks: np.ndarray, stopping: np.ndarray | None = None) -> Self:
        """Essays marked NaN only inform word2vec and Doc2Vec.

        `stopping` picks the essays that end training and measure it. By default they have every fifth mark, from
        lowest to highest.
        """
        prompt, given = self.prompt, int(np.isfinite(marks).sum())
        if given < self.min_marks:
            few = Message(
                "mlsn needs {least} marks or more, and there are {given}.", least=self.min_marks, given=given
            )
            raise ComarkerError(few, Message("Use --method gp."), "method")
        if stopping is None:
            stopping = np.isin(np.arange(len(marks)), np.argsort(marks, kind="stable")[2:given:5])
        documents = [tokenised(text, self.language) for text in texts]
        holders = Counter(token for document in documents for token in sorted(set(document)))
        common = [word for word, count in holders.most_common(MAX_WORDS) if count >= MIN_ESSAYS_PER_NGRAM]
        self.words_ = {word: number for number, word in enumerate(common, UNKNOWN + 1)}
        self.doc2vec_ = Doc2Vec.train([self._ids(text) for text in texts], len(common) + 2)
        self.prompt_ = unit(
            self.doc2vec_.infer([self._ids(text) for text in ([prompt] if prompt else texts)]).sum(axis=0)
        )
        marked = np.flatnonzero(~np.isnan(marks))
        inputs = self._inputs(texts.apart(marked))
        self.mean_, self.sd_ = inputs.values.mean(axis=0), inputs.values.std(axis=0) + 1e-3
        vectors = self.vectors or train_word2vec(documents, WIDTH, window=5, epochs=10, min_count=2)
        with torch.random.fork_rng(), torch.backends.cudnn.flags(enabled=True, deterministic=True):
            torch.manual_seed(0)
            self.network_ = self._untrained(vectors, float(marks[marked].mean())).to(self.device)
            self._train(inputs, marks[marked], stopping[marked])
        self.estimates_ = self.predict(texts)
        self.outliers_ = too_far(marks, self.estimates_, self.scale)
        return self

    def knows(self, word: str, language: Language) -> bool:
        return word in self.words_

    def choose(self, essays: Texts, rows: np.ndarray, count: int) -> np.ndarray:
        return evenly_ranked(self.estimates_, rows, count)

    def _untrained(self, vectors: Mapping[str, np.ndarray], usual_mark: float) -> Network:
        width = len(next(iter(vectors.values())))
        network = Network(len(self.words_) + 2, width, self.parts)
        if known := [word for word in self.words_ if word in vectors]:
            pretrained = np.array([vectors[word] for word in known], np.float32)
            network.embeddings.weight.data[[self.words_[word] for word in known]] = torch.from_numpy(
                unit(pretrained - pretrained.mean(axis=0)) * width**0.5
            )
        network.embeddings.weight.data *= EMBEDDING_SD
        network.output.bias.data[0] = torch.logit(
            torch.tensor((usual_mark - self.scale.low) / self.scale.span), 0.02
        )
        return network

    def _ids(self, text: str) -> list[int]:
        return [self.words_.get(token, UNKNOWN) for token in tokenised(text, self.language)] or [UNKNOWN]

    def _inputs(self, texts: Texts) -> Inputs:
        ids = [self._ids(text) for text in texts]
        return Inputs(
            ids,
            np.column_stack([shallow_features(texts), self.doc2vec_.infer(ids) @ self.prompt_]),
        )

    def _batch(self, inputs: Inputs, rows: np.ndarray) -> tuple[Tensor, Tensor, Tensor]:
        longest = max(len(inputs.ids[row]) for row in rows)
        ids = np.full((len(rows), -(-longest // PADDED_TO) * PADDED_TO), PADDING)
        for padded, row in zip(ids, rows, strict=True):
            padded[: len(inputs.ids[row])] = inputs.ids[row]
        values = VALUE_GAIN * np.clip((inputs.values[rows] - self.mean_) / self.sd_, -4, 4)
        given = torch.from_numpy(values.astype(np.float32)).to(self.device)
        return torch.from_numpy(ids).to(self.device), given[:, :-1], given[:, -1:]

    @torch.no_grad()
    def _values(self, network: nn.Module, inputs: Inputs, rows: np.ndarray) -> np.ndarray:
        network.eval()
        order = np.argsort([len(inputs.ids[row]) for row in rows], kind="stable")
        shares = [
            network(*self._batch(inputs, part)) for part in np.array_split(rows[order], 1 + len(rows) // 32)
        ]
        return (
            self.scale.low
            + self.scale.span * torch.cat(shares).cpu().numpy().astype(float)[np.argsort(order)]
        )

    def _train(self, inputs: Inputs, marks: np.ndarray, stopping: np.ndarray) -> None:
        random, network, training, held = (
            np.random.default_rng(0),
            self.network_,
            np.flatnonzero(~stopping),
            np.flatnonzero(stopping),
        )
        targets = torch.tensor(
            (marks - self.scale.low) / self.scale.span, dtype=torch.float32, device=self.device
        )
        lengths = np.array([len(inputs.ids[row]) for row in training])
        optimiser = torch.optim.RMSprop(network.parameters(), LEARNING_RATE, DECAY, foreach=True)
        average = torch.optim.swa_utils.AveragedModel(
            network, multi_avg_fn=torch.optim.swa_utils.get_ema_multi_avg_fn(AVERAGING)
        )
        best, waited = -np.inf, 0
        for epoch in range(1, MAX_EPOCHS + 1):
            # Batches of about one length save padding. Not of exactly one, or each would teach a single mark.
            batches = np.array_split(
                training[np.argsort(lengths * random.lognormal(0, 0.3, len(lengths)))],
                1 + len(training) // BATCH,
            )
            network.train()
            for number in tracked(
                random.permutation(len(batches)), Message("Epoch {number}", number=epoch), len(batches)
            ):
                optimiser.zero_grad()
                nn.functional.mse_loss(
                    network(*self._batch(inputs, batches[number])), targets[batches[number]]
                ).backward()
                optimiser.step()
                average.update_parameters(network)
            values, waited = self._values(average, inputs, held), waited + 1
            if (agreement := np.nan_to_num(correlation(values, marks[held]))) > best + MIN_GAIN:
                best, waited, self.network_ = agreement, 0, cast(Network, copy.deepcopy(average.module))
                slope = marks[held].std() / max(values.std(), 1e-9) * np.clip(MAX_WIDENING * agreement, 0, 1)
                self.line_ = np.array([slope, marks[held].mean() - slope * values.mean()])
                self.closeness_ = Closeness.of(marks[held], self._on_scale(values), self.scale)
                self.miss_ = float(np.sqrt(np.mean((self._on_scale(values) - marks[held]) ** 2)))
            if waited == PATIENCE:
                break

    def _on_scale(self, values: np.ndarray) -> np.ndarray:
        """Squared error shrinks scores to the mean. The line gives them the spread of the marks that were kept back."""
        return np.clip(np.polyval(self.line_, values), self.scale.low, self.scale.high)

    def predict(self, texts: Texts) -> Estimates:
        values, closeness = (
            self._values(self.network_, self._inputs(texts), np.arange(len(texts))),
            self.closeness_,
        )
        sd = np.full(len(texts), self.miss_)
        return Estimates(
            self._on_scale(values),
            margins(
                sd, closeness.marks if closeness else 0, bool(closeness and closeness.calibrated), self.scale
            ),
        )

    def saved(self) -> tuple[dict[str, Any], dict[str, np.ndarray]]:
        settings = {
            "words": list(self.words_),
            "miss": self.miss_,
            "closeness": asdict(self.closeness_) if self.closeness_ else None,
        }
        arrays = {
            f"network.{name}": tensor.cpu().numpy() for name, tensor in self.network_.state_dict().items()
        }
        return settings, {
            **arrays,
            **vars(self.doc2vec_),
            "prompt": self.prompt_,
            "mean": self.mean_,
            "sd": self.sd_,
            "line": self.line_,
        }

    def restore(self, settings: Mapping[str, Any], arrays: Mapping[str, np.ndarray]) -> "Mlsn":
        self.words_ = {word: number for number, word in enumerate(settings["words"], UNKNOWN + 1)}
        self.miss_, self.closeness_ = (
            float(settings["miss"]),
            Closeness(**settings["closeness"]) if settings["closeness"] else None,
        )
        self.doc2vec_, self.prompt_ = Doc2Vec(arrays["outputs"], arrays["noise"]), arrays["prompt"]
        self.mean_, self.sd_, self.line_ = arrays["mean"], arrays["sd"], arrays["line"]
        self.network_ = Network(
            len(self.words_) + 2, arrays["network.embeddings.weight"].shape[1], self.parts
        ).to(self.device)
        prefix = "network."
        self.network_.load_state_dict(
            {
                name.removeprefix(prefix): torch.tensor(a)
                for name, a in arrays.items()
                if name.startswith(prefix)
            }
        )
        return self
