"""What the benchmarks share: arguments, measured corpora, and printing."""

import argparse
import json
import time
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path

import numpy as np

import comarker
from benchmarks.corpora import Corpus
from comarker.essays.evaluation.agreement import quadratic_weighted_kappa
from comarker.essays.evaluation.metrics import rounded
from comarker.essays.scoring.estimates import Estimates
from comarker.essays.scoring.features import Texts
from comarker.modelfile import array_bytes
from comarker.runtime.executor import Executor
from comarker.text.encoder import Encoder
from comarker.text.languages import LANGUAGES

FITTED = Path(comarker.__file__).with_name("fitted")


def arguments(description: str | None, *switches: str) -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("data", type=lambda name: Path(name).resolve(), help="the folder of public corpora")
    for switch in switches:
        parser.add_argument(f"--{switch}", action="store_true")
    return parser.parse_args()


def prepared(corpus: Corpus, fast: bool) -> Texts:
    """A corpus's whole essays, unscreened."""
    language, executor = LANGUAGES[corpus.language], Executor()
    encoder = None if fast else Encoder(language.essay_encoder, executor)
    return Texts(list(map(language.prepare, corpus.texts)), language, encoder, executor)


def seconds(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def qwk(values: np.ndarray, rows: np.ndarray, corpus: Corpus) -> float:
    return quadratic_weighted_kappa(rounded(values, corpus.scale), corpus.marks[rows])


def interval_figures(
    estimates: Estimates, where: np.ndarray, marks: np.ndarray, corpus: Corpus
) -> list[float]:
    """The share of marks inside their intervals, and the mean width as a share of the scale."""
    low, high = (
        rounded((estimates.values + sign * estimates.margins)[where], corpus.scale) for sign in (-1, 1)
    )
    return [np.mean((low <= marks) & (marks <= high)), np.mean(high - low) / corpus.scale.span]


def print_row(name: str, cells: Iterable[float | str]) -> None:
    print(
        "| " + " | ".join([name, *(c if isinstance(c, str) else f"{c:.3f}" for c in cells)]) + " |",
        flush=True,
    )


def print_header(names: Sequence[str]) -> None:
    print()
    print_row(names[0], names[1:])
    print("|---" * len(names) + "|")


def write_arrays(name: str, arrays: dict[str, np.ndarray], folder: Path = FITTED) -> None:
    (folder / f"{name}.safetensors").write_bytes(array_bytes(arrays))


def write_fitted(name: str, content: dict, folder: Path = FITTED) -> None:
    path = folder / f"{name}.json"
    path.write_text(json.dumps(content, separators=(",", ":"), ensure_ascii=False) + "\n", encoding="utf-8")
    print(f"Wrote {path}")
