"""Encoding speed against sentence-transformers, and the time and memory of a run on 1,000 essays."""

import csv
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from benchmarks import corpora
from benchmarks.harness import arguments, print_header, print_row, seconds
from comarker.text.encoder import Encoder
from comarker.text.languages import ENGLISH

ENCODED, CLASS_SIZE = 60, 1000


def command_cost(*arguments: str | Path) -> tuple[float, float]:
    """The seconds and the peak gigabytes of one `comarker` command (on Linux)."""
    start = time.perf_counter()
    process = subprocess.Popen([sys.executable, "-m", "comarker", *arguments], stderr=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise SystemExit(f"comarker {arguments} failed")
    return time.perf_counter() - start, usage.ru_maxrss * 1024 / 1e9


def encoding(texts: list[str]) -> None:
    from sentence_transformers import SentenceTransformer

    ours, theirs = Encoder(ENGLISH.essay_encoder), SentenceTransformer(ENGLISH.essay_encoder, device="cpu")
    # It would cut a long essay short, so it is given the same windows.
    windows = [theirs.tokenizer.decode(window[1:-1]) for text in texts for window in ours.windows(text)]
    theirs.encode(windows[:4])
    own, whole = seconds(lambda: ours.encode(texts)), seconds(lambda: theirs.encode(windows))
    stack = theirs[0].auto_model.encoder
    stack.layer = stack.layer[: max(ours.card.layers)]
    stopped = seconds(lambda: theirs.encode(windows))
    print_header(["sentence-transformers", "Its seconds", "Ours", "Ratio"])
    print_row("whole model", [whole, own, whole / own])
    print_row("stopped at our last layer", [stopped, own, stopped / own])


def main() -> None:
    corpus = corpora.asap(arguments(__doc__).data)[0]
    with tempfile.TemporaryDirectory() as folder:
        os.environ["COMARKER_HOME"] = folder
        essays = Path(folder, "essays.csv")
        with essays.open("w", encoding="utf-8", newline="") as file:
            marks = [*corpus.marks[:20], *[""] * (CLASS_SIZE - 20)]
            csv.writer(file).writerows(
                [("id", "text", "mark"), *zip(corpus.ids, corpus.texts, marks, strict=False)]
            )
        print_header([f"{CLASS_SIZE} essays", "Seconds", "Peak GB"])
        for name in ("cold, building the encoder too", "again"):
            print_row(
                name,
                command_cost("score", essays, "--scale", str(corpus.scale), "-o", Path(folder, "out.csv")),
            )
        encoding([ENGLISH.prepare(text) for text in corpus.texts[-ENCODED:]])


if __name__ == "__main__":
    main()
