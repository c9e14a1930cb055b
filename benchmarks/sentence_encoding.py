"""The baseline for the default `score`: prints the seconds that sentence-transformers, once loaded, takes to encode texts.

It imports nothing of Comarker, as the back ends need older libraries in an environment of their own.
"""

import json
import sys
import time
from functools import partial
from pathlib import Path

from sentence_transformers import SentenceTransformer, export_dynamic_quantized_onnx_model

BATCHES = (1, 32)
"""It has whichever is quicker on the first texts."""


def quantise_openvino(model: SentenceTransformer, file: Path, texts: list[str]) -> None:
    """As `export_static_quantized_openvino_model` does, but calibrated on these texts, so that it fetches no dataset."""
    import nncf
    import openvino

    graph = model[0].auto_model.model
    names = [each.any_name for each in graph.inputs]
    inputs = (model.tokenizer(text, return_tensors="np", return_token_type_ids=True) for text in texts)
    calibration = nncf.Dataset([{name: tokens[name] for name in names} for tokens in inputs])
    openvino.save_model(nncf.quantize(graph, calibration, model_type=nncf.ModelType.TRANSFORMER), file)


def loaded(name: str, back_end: str, folder: Path, texts: list[str]) -> SentenceTransformer:
    """An exported model is kept in `folder`."""
    if back_end == "torch":
        return SentenceTransformer(name, device="cpu")
    file = {"onnx": "onnx/model_int8.onnx", "openvino": "openvino/openvino_model_int8.xml"}[back_end]
    if not (folder / file).exists():
        model = SentenceTransformer(name, device="cpu", backend=back_end)
        model.save_pretrained(str(folder))
        if back_end == "onnx":
            export_dynamic_quantized_onnx_model(model, "avx512_vnni", str(folder), file_suffix="int8")
        else:
            quantise_openvino(model, folder / file, texts[: max(BATCHES)])
    return SentenceTransformer(str(folder), device="cpu", backend=back_end, model_kwargs={"file_name": file})


def main(name: str, back_end: str, folder: str, texts_file: str) -> None:
    texts = json.loads(Path(texts_file).read_bytes())
    model = loaded(name, back_end, Path(folder), texts)

    def seconds(count: int, batch: int) -> float:
        start = time.perf_counter()
        model.encode(texts[:count], batch_size=batch)
        return time.perf_counter() - start

    seconds(4, 4)
    print(seconds(len(texts), min(BATCHES, key=partial(seconds, max(BATCHES)))))


if __name__ == "__main__":
    main(*sys.argv[1:])
