"""An int8 ONNX graph of a BERT-family encoder, built from its safetensors weights."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import onnx
from onnx import TensorProto, helper, numpy_helper
from safetensors import safe_open

MODEL_TYPES = ("bert", "roberta", "xlm-roberta")

# Seven bits, not eight. Without VNNI, x86 adds pairs of uint8 x int8 products in 16 bits, which
# saturates at full range (`reduce_range` in ONNX Runtime's quantiser).
WEIGHT_LIMIT = 63


class _Builder:
    def __init__(self, weights: Any, config: Mapping[str, Any]) -> None:
        self.weights, self.config = weights, config
        self.stored = set(weights.keys())
        table = "embeddings.word_embeddings.weight"
        self.prefix = next((key.removesuffix(table) for key in self.stored if key.endswith(table)), "")
        self.nodes: list[onnx.NodeProto] = []
        self.constants: list[TensorProto] = []

    def weight(self, name: str) -> np.ndarray:
        if self.prefix + name not in self.stored:  # the original BERT checkpoints' spelling
            name = name.replace("Norm.weight", "Norm.gamma").replace("Norm.bias", "Norm.beta")
        return self.weights.get_tensor(self.prefix + name).astype(np.float32)

    def node(self, op: str, *inputs: str | np.ndarray, fused: bool = False, **attributes: Any) -> str:
        names = []
        for value in inputs:
            if not isinstance(value, str):
                self.constants.append(numpy_helper.from_array(value, f"c{len(self.constants)}"))
            names.append(value if isinstance(value, str) else self.constants[-1].name)
        output = f"n{len(self.nodes)}"
        domain = "com.microsoft" if fused else None
        self.nodes.append(helper.make_node(op, names, [output], domain=domain, **attributes))
        return output

    def dense(self, x: str, name: str) -> str:
        weight = self.weight(f"{name}.weight").T
        scale = np.maximum(np.abs(weight).max(axis=0), 1e-8) / WEIGHT_LIMIT
        rounded = np.ascontiguousarray(np.round(weight / scale).astype(np.int8))
        bias = self.weight(f"{name}.bias")
        return self.node("DynamicQuantizeMatMul", x, rounded, scale, "", bias, fused=True)

    def add_and_norm(self, x: str, skip: str, name: str) -> str:
        gain, bias = self.weight(f"{name}.LayerNorm.weight"), self.weight(f"{name}.LayerNorm.bias")
        epsilon = float(self.config["layer_norm_eps"])
        # The fused SkipLayerNormalization is five times slower on a CPU (ONNX Runtime 1.32).
        return self.node("LayerNormalization", self.node("Add", x, skip), gain, bias, epsilon=epsilon)

    def embeddings(self) -> str:
        first = 0 if self.config["model_type"] == "bert" else self.config["pad_token_id"] + 1
        places = self.weight("embeddings.position_embeddings.weight")[first:]
        places += self.weight("embeddings.token_type_embeddings.weight")[0]
        table = self.weight("embeddings.word_embeddings.weight").astype(np.float16)
        words = self.node("Cast", self.node("Gather", table, "ids"), to=TensorProto.FLOAT)
        return self.add_and_norm(words, self.node("Gather", places, "positions"), "embeddings")

    def layer(self, x: str, number: int) -> str:
        name = f"encoder.layer.{number}"
        qkv = [self.dense(x, f"{name}.attention.self.{part}") for part in ("query", "key", "value")]
        heads = self.config["num_attention_heads"]
        mixed = self.node("MultiHeadAttention", *qkv, fused=True, num_heads=heads)
        mixed = self.dense(mixed, f"{name}.attention.output.dense")
        x = self.add_and_norm(mixed, x, f"{name}.attention.output")
        wide = self.node("Gelu", self.dense(x, f"{name}.intermediate.dense"), fused=True)
        return self.add_and_norm(self.dense(wide, f"{name}.output.dense"), x, f"{name}.output")

    def classes(self, x: str) -> str:
        """RoBERTa's head, on the first token. It is small, so it keeps its full precision."""

        def linear(x: str, name: str) -> str:
            weight, bias = (
                self.weights.get_tensor(f"classifier.{name}.{part}") for part in ("weight", "bias")
            )
            return self.node("Gemm", x, weight.astype(np.float32), bias.astype(np.float32), transB=1)

        first = self.node("Gather", x, np.array(0, np.int64), axis=1)
        return self.node("Softmax", linear(self.node("Tanh", linear(first, "dense")), "out_proj"))


def build_graph(weights: Path, config: Mapping[str, Any], layers: Sequence[int]) -> bytes:
    """A graph from one window's `ids` and `positions` to its token vectors after each of `layers`.

    Layers count from 1, and those above the last one asked for are left out. A RoBERTa classifier has a second
    output: the probability of each class.
    """
    with safe_open(weights, "np") as stored:
        builder = _Builder(stored, config)
        states = [builder.embeddings()]
        for number in range(max(layers)):
            states.append(builder.layer(states[-1], number))
        names = [builder.node("Concat", *(states[number] for number in layers), axis=2)]
        if "classifier.out_proj.weight" in builder.stored:
            names.append(builder.classes(states[-1]))
    inputs = [helper.make_tensor_value_info(n, TensorProto.INT64, [1, "t"]) for n in ("ids", "positions")]
    outputs = [helper.make_tensor_value_info(name, TensorProto.FLOAT, None) for name in names]
    graph = helper.make_graph(builder.nodes, "encoder", inputs, outputs, builder.constants)
    opsets = [helper.make_opsetid("", 17), helper.make_opsetid("com.microsoft", 1)]
    return helper.make_model(graph, opset_imports=opsets, ir_version=8).SerializeToString()
