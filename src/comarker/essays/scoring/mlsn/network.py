"""The layers. Sizes are ours, and small enough to train without a GPU."""

from collections.abc import Collection

import torch
from torch import Tensor, nn

PARTS = ("local", "global", "shallow", "topic")
FILTERS, UNITS, DENSE, DROPOUT = 64, 48, 32, 0.3
LOCAL_WINDOW, GLOBAL_WINDOW, GLOBAL_STRIDE = 3, 4, 4
VALUES = {"shallow": 9, "topic": 1}


class AttentionPooling(nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()
        self.weigh = nn.Sequential(nn.Linear(width, DENSE), nn.Tanh(), nn.Linear(DENSE, 1, bias=False))

    def forward(self, states: Tensor, present: Tensor) -> Tensor:
        weights = self.weigh(states)[..., 0].masked_fill(~present, -1e4).softmax(dim=1)
        return (weights[:, None] @ states)[:, 0]


class Network(nn.Module):
    def __init__(self, words: int, width: int, parts: Collection[str]) -> None:
        super().__init__()
        self.parts = [part for part in PARTS if part in parts]
        self.embeddings = nn.Embedding(words, width, padding_idx=0)
        self.local_convolution = nn.Conv1d(width, FILTERS, LOCAL_WINDOW, padding="same")
        self.local_pooling, self.local_dense = AttentionPooling(FILTERS), nn.Linear(FILTERS, DENSE)
        self.global_convolution = nn.Conv1d(width, FILTERS, GLOBAL_WINDOW, GLOBAL_STRIDE)
        self.lstm = nn.LSTM(FILTERS, UNITS, batch_first=True)
        self.lstm.get_parameter("bias_hh_l0").data[UNITS : 2 * UNITS] = (
            2  # forget gates start open, as essays are long
        )
        self.global_pooling, self.global_dense = AttentionPooling(UNITS), nn.Linear(UNITS, DENSE)
        self.dropout = nn.Dropout(DROPOUT)
        self.output = nn.Linear(sum(VALUES.get(part, DENSE) for part in self.parts), 1)
        nn.init.zeros_(self.output.weight)
        # The branches learn only as fast as these weights let errors through.
        self.output.weight.data[0, : DENSE * sum(part not in VALUES for part in self.parts)].uniform_(
            -0.3, 0.3
        )

    def forward(self, ids: Tensor, shallow: Tensor, topic: Tensor) -> Tensor:
        """`ids` is padded with 0 to a multiple of the stride. Scores are from 0 to 1."""
        embedded, present = self.embeddings(ids).transpose(1, 2), ids > 0
        found = {"shallow": shallow, "topic": topic}
        if "local" in self.parts:
            pooled = self.local_pooling(self.local_convolution(embedded).transpose(1, 2).tanh(), present)
            found["local"] = self.local_dense(self.dropout(pooled))
        if "global" in self.parts:
            states = self.lstm(self.global_convolution(embedded).transpose(1, 2))[0]
            found["global"] = self.global_dense(
                self.dropout(self.global_pooling(states, present[:, ::GLOBAL_STRIDE]))
            )
        return self.output(torch.cat([found[part] for part in self.parts], dim=1))[:, 0].sigmoid()
