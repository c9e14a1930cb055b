"""The tagger's network: training it, and writing it as an ONNX graph."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import onnx.numpy_helper
import onnx.parser
import torch
from torch import nn

from comarker.text.encoder import Encoder
from comarker.text.pieces import pieces
from fitting.proofreader.targets import Labelled

WIDTH, REACH, EDIT_WIDTH = 256, 5, 128
BATCH_PIECES, LEARNING_RATE, WEIGHT_DECAY, DROPOUT, EDIT_WEIGHT = 2048, 2.5e-3, 0.3, 0.25, 0.7
ANY_KIND = NO_EDIT = -1

_GRAPH = f"""<ir_version: 8, opset_import: ["": 17]>
tagger (float[n, w] pieces) => (float[n, k] kinds, float[n, e] edits) <int64[1] zero = {{0}}> {{
    CASTS
    summed = Gemm<transB = 1>(pieces, piece_weight, piece_bias)
    alone = Relu(summed)
    columns = Transpose(alone)
    row = Unsqueeze(columns, zero)
    mixed = Conv<pads = [{REACH // 2}, {REACH // 2}]>(row, context_weight, context_bias)
    flat = Squeeze(mixed, zero)
    rows = Transpose(flat)
    around = Relu(rows)
    both = Concat<axis = 1>(alone, around)
    logits = Gemm<transB = 1>(both, kind_weight, kind_bias)
    kinds = Softmax(logits)
    meant = Gemm<transB = 1>(both, meant_weight, meant_bias)
    edits = Gemm<transB = 1>(meant, edit_weight, edit_bias)
}}"""


@dataclass
class Encoded:
    """A row for each piece of a text. Kind 0 is that of a right one."""

    vectors: torch.Tensor
    kinds: torch.Tensor
    edits: torch.Tensor
    source: int

    @classmethod
    def of(
        cls, text: Labelled, encoder: Encoder, kinds: Sequence[str], edits: dict[str, int], source: int
    ) -> "Encoded":
        kind, edit = np.zeros(count := len(pieces(text.text)), int), np.full(count, NO_EDIT)
        for place, target in text.targets.items():
            kind[place] = kinds.index(target.kind) + 1 if target.kind else ANY_KIND
            edit[place] = edits.get(target.edit, 0)
        vectors = torch.from_numpy(encoder.read(text.text)[1]).half()
        return cls(vectors, torch.from_numpy(kind), torch.from_numpy(edit), source)


class Network(nn.Module):
    """Each source has its own share of each error. The first one's is what is kept."""

    def __init__(self, width: int, kinds: int, edits: int, sources: int) -> None:
        super().__init__()
        self.piece, self.context = nn.Linear(width, WIDTH), nn.Linear(REACH * WIDTH, WIDTH)
        self.kind, self.meant = nn.Linear(2 * WIDTH, kinds + 1), nn.Linear(2 * WIDTH, EDIT_WIDTH)
        self.edit = nn.Linear(EDIT_WIDTH, edits)
        self.shares = nn.Parameter(torch.zeros(sources, kinds + 1))
        # Drawing a mask costs more than the layer that it masks, so runs are taken from one that is drawn once.
        self.masks = torch.dropout(torch.ones(8 * BATCH_PIECES, width), DROPOUT, True).bfloat16()

    def dropped(self, values: torch.Tensor) -> torch.Tensor:
        first = int(torch.randint(len(self.masks) - len(values), ()))
        left = int(torch.randint(self.masks.shape[1] - values.shape[1] + 1, ()))
        return values * self.masks[first : first + len(values), left : left + values.shape[1]]

    def loss(self, batch: Encoded, sources: torch.Tensor) -> torch.Tensor:
        alone = self.dropped(self.piece(self.dropped(batch.vectors)).relu())
        padded = nn.functional.pad(alone, (0, 0, REACH // 2, REACH // 2))
        around = self.context(torch.hstack([padded[n : n + len(alone)] for n in range(REACH)])).relu()
        both, wrong = torch.hstack([alone, self.dropped(around)]), batch.edits != NO_EDIT
        logs = (self.kind(both).float() + 5 * (self.shares - self.shares[0])[sources]).log_softmax(1)
        named = logs.gather(1, batch.kinds.clamp(min=0)[:, None])[:, 0]
        of_kinds = torch.where(batch.kinds == ANY_KIND, logs[:, 1:].logsumexp(1), named).sum()
        logits = self.edit(self.meant(both[wrong])).float()
        of_edits = nn.functional.cross_entropy(logits, batch.edits[wrong], reduction="sum")
        return (EDIT_WEIGHT * of_edits - of_kinds) / len(alone)


def _batches(texts: Sequence[Encoded]) -> list[list[tuple[Encoded, slice]]]:
    """Long texts are cut, so that a batch holds many writers."""
    runs = [(text, slice(n, n + 128)) for text in texts for n in range(0, len(text.kinds), 128)]
    batches, size = [[]], 0
    for text, rows in (runs[number] for number in torch.randperm(len(runs))):
        if size >= BATCH_PIECES:
            batches, size = [*batches, []], 0
        batches[-1].append((text, rows))
        size += len(text.kinds[rows])
    return batches


def fit(
    epochs: Sequence[Sequence[Encoded]], kinds: int, edits: int, start: np.ndarray | None = None
) -> bytes:
    """`start` has a vector for each edit, from which its own is learnt."""
    torch.manual_seed(0)
    sample = torch.vstack([text.vectors for text in epochs[0][::20]]).float()
    mean, spread = sample.mean(0), sample.std(0)
    texts = {id(text): text for epoch in epochs for text in epoch}
    scaled = {key: ((text.vectors.float() - mean) / spread).bfloat16() for key, text in texts.items()}
    network = Network(len(mean), kinds, edits, 1 + max(text.source for text in texts.values()))
    if start is not None:
        network.edit.weight.data = torch.from_numpy(start)
    optimiser = torch.optim.AdamW(network.parameters(), weight_decay=WEIGHT_DECAY, fused=True)
    batches = [batch for epoch in epochs for batch in _batches(epoch)]
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, LEARNING_RATE, len(batches), pct_start=0.1)
    for runs in batches:
        parts = [(scaled[id(text)][rows], text.kinds[rows], text.edits[rows]) for text, rows in runs]
        sources = torch.cat([torch.full_like(text.kinds[rows], text.source) for text, rows in runs])
        # Every batch has one size, as the matrix kernels are prepared anew for each.
        batch = Encoded(*(torch.cat(part)[:BATCH_PIECES] for part in zip(*parts, strict=True)), 0)
        optimiser.zero_grad()
        with torch.autocast("cpu"):
            loss = network.loss(batch, sources[:BATCH_PIECES])
        loss.backward()
        optimiser.step()
        schedule.step()
    return _graph(network, mean, spread)


def _graph(network: Network, mean: torch.Tensor, spread: torch.Tensor) -> bytes:
    weights = {name.replace(".", "_"): values for name, values in network.state_dict().items() if "." in name}
    weights["piece_weight"] = (weights["piece_weight"] / spread).half().float()
    weights["piece_bias"] = weights["piece_bias"] - weights["piece_weight"] @ mean
    weights["context_weight"] = weights["context_weight"].reshape(WIDTH, REACH, WIDTH).transpose(1, 2)
    casts = "\n".join(f"{name} = Cast<to = 1>(stored_{name})" for name in weights)
    model = onnx.parser.parse_model(_GRAPH.replace("CASTS", casts))
    for name, values in weights.items():
        stored = values.half() if values.ndim > 1 else values
        model.graph.initializer.append(
            onnx.numpy_helper.from_array(stored.contiguous().numpy(), f"stored_{name}")
        )
    return model.SerializeToString()
