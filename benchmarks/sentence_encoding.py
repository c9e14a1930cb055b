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


def loaded(name: str, back_end: str, folder: Path) -> SentenceTransformer:
    """An exported model is kept in `folder`."""
    if back_end == "torch":
        return SentenceTransformer(name, device="cpu")
    if not folder.exists():
        model = SentenceTransformer(name, device="cpu", backend=back_end)
        model.save_pretrained(str(folder))
        if back_end == "onnx":
            export_dynamic_quantized_onnx_model(model, "avx512_vnni", str(folder), file_suffix="int8")
    file = {"onnx": "onnx/model_int8.onnx", "openvino": "openvino/openvino_model.xml"}[back_end]
    return SentenceTransformer(str(folder), device="cpu", backend=back_end, model_kwargs={"file_name": file})


def main(name: str, back_end: str, folder: str, texts_file: str) -> None:
    model, texts = loaded(name, back_end, Path(folder)), json.loads(Path(texts_file).read_bytes())

    def seconds(count: int, batch: int) -> float:
        start = time.perf_counter()
        model.encode(texts[:count], batch_size=batch)
        return time.perf_counter() - start

    seconds(4, 4)
    print(seconds(len(texts), min(BATCHES, key=partial(seconds, max(BATCHES)))))


if __name__ == "__main__":
    main(*sys.argv[1:])
