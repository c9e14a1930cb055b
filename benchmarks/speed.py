"""Whole `score` commands with an empty cache, beside sentence-transformers, scikit-learn and the published methods."""

import argparse
import json
import shutil
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path
from statistics import median

from tokenizers import Tokenizer

from benchmarks import corpora
from benchmarks.commands import clocked, empty_cache, scratch_home
from benchmarks.harness import print_header, print_row
from benchmarks.large_inputs import ESSAY_HEADERS, Row, real_essays, write_rows
from benchmarks.timed_inputs import CLASS, Inputs
from comarker.runtime.executor import Executor
from comarker.text.encoder import Encoder
from comarker.text.encoder_store import TOKENIZER
from comarker.text.languages import ENGLISH

HERE = Path(__file__).parent
BUILD = HERE.with_name("build")
ENCODED_ESSAYS = 100
SCORE = "score essays.csv --scale 0-100"
BACK_ENDS = {"torch": "PyTorch", "onnx": "ONNX, int8", "openvino": "OpenVINO, int8"}
PUBLISHED = {
    "score class.csv --scale {scale}": (
        "score class.csv --scale {scale} --method keywords --reference best.txt",
        "score unmarked.csv --model models/mlsn.comarker",
    ),
    "offtopic unmarked.csv": tuple(
        f"offtopic unmarked.csv --method {method}" for method in ("divergence", "fixed", "estimated")
    ),
    "dedupe bank.csv": ("dedupe bank.csv --method siamese --model models/siamese.comarker",),
}
TRAINING = {
    "mlsn": "train scorer earlier.csv --scale {scale} --method mlsn",
    "siamese": "train matcher pairs.csv --method siamese",
}


def cold(line: str) -> float:
    Path("out.csv").unlink(missing_ok=True)
    empty_cache()
    return clocked(*line.split(), "-o", "out.csv")


def write_class(rows: Sequence[Row]) -> None:
    """The first fifth has marks, up to 200."""
    marks = min(len(rows) // 5, 200)
    write_rows(Path("essays.csv"), ESSAY_HEADERS, ((*r[:3], r[3] * (n < marks)) for n, r in enumerate(rows)))


def print_ratio(name: str, first: float, second: float) -> None:
    print_row(name, [f"{first:.1f} s", f"{second:.1f} s", f"{first / second:.2f}"])


def beside_encoding(rows: Sequence[Row], back_end: str, python: str) -> None:
    encoder = Encoder(ENGLISH.essay_encoder, Executor())
    Encoder(ENGLISH.topic_encoder, Executor())
    # sentence-transformers would cut a long essay short, so it is given the same windows.
    windows = [window for row in rows for window in encoder.windows(ENGLISH.prepare(row[2]))]
    tokenizer = Tokenizer.from_file(str(encoder.card.folder / TOKENIZER))
    Path("texts.json").write_text(json.dumps([tokenizer.decode(w[1:-1].tolist()) for w in windows]))
    write_class(rows)
    ours = cold(SCORE)
    baseline = [HERE / "sentence_encoding.py", encoder.name, back_end, BUILD / "exported" / back_end]
    printed = subprocess.check_output([python, *baseline, "texts.json"], stderr=subprocess.DEVNULL)
    print_header(["Back end", "sentence-transformers", "`score`", "Ratio"])
    print_ratio(BACK_ENDS[back_end], float(printed.split()[-1]), ours)


def beside_ridge(name: str, rows: Sequence[Row], repeats: int) -> None:
    write_class(rows)
    ridge = [HERE / "scikit_pipeline.py"]
    times = [(clocked("essays.csv", "r.csv", program=ridge), cold(f"{SCORE} --fast")) for _ in range(repeats)]
    print_ratio(f"{name}, {len(rows):,}", *map(median, zip(*times, strict=True)))


def published(data: Path, language: str) -> None:
    """The two networks are trained once, and kept in build/."""
    (inputs := Inputs.of(data, language, CLASS)).write()
    (models := BUILD / f"published_{language}").mkdir(parents=True, exist_ok=True)
    for method, line in TRAINING.items():
        if not (model := models / f"{method}.comarker").exists():
            clocked(*line.format(scale=inputs.scale).split(), "-o", model)
    shutil.copytree(models, "models", dirs_exist_ok=True)
    for default, others in PUBLISHED.items():
        usual, *times = (cold(line.format(scale=inputs.scale)) for line in (default, *others))
        for line, seconds in zip(others, times, strict=True):
            print_ratio(f"{language}: {line.replace(' --scale {scale}', '')}", seconds, usual)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=lambda name: Path(name).resolve(), help="the folder of public corpora")
    parser.add_argument("part", choices=(*BACK_ENDS, "prompt", "asap", "published"))
    parser.add_argument(
        "--python", default=sys.executable, help="one that has that back end of sentence-transformers"
    )
    args = parser.parse_args()
    asap = corpora.asap(args.data)
    with scratch_home():
        if args.part in BACK_ENDS:
            beside_encoding(real_essays(asap[:1])[:ENCODED_ESSAYS], args.part, args.python)
        elif args.part == "published":
            print_header(["Command", "Its time", "The default's", "Ratio"])
            for language in ("en", "zh"):
                published(args.data, language)
        else:
            print_header(["Essays", "scikit-learn", "`score --fast`", "Ratio"])
            if args.part == "prompt":
                beside_ridge("One prompt", real_essays(asap[:1]), 3)
            else:
                beside_ridge("All of ASAP", real_essays(asap), 1)


if __name__ == "__main__":
    main()
