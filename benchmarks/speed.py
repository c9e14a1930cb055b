"""Whole `score` commands with an empty cache, beside sentence-transformers and scikit-learn."""

from collections.abc import Sequence
from pathlib import Path
from statistics import median

from benchmarks import corpora
from benchmarks.commands import comarker, python, scratch_home
from benchmarks.harness import arguments, print_header, print_row, seconds
from benchmarks.large_inputs import ESSAY_HEADERS, Row, real_essays, write_rows
from comarker.runtime.executor import Executor
from comarker.text.encoder import Encoder
from comarker.text.languages import ENGLISH

CLASS_SIZE, REPEATS = 200, 3
SCORE = ("score", "essays.csv", "--scale", "0-100", "-o", "scores.csv")


def write_class(rows: Sequence[Row]) -> None:
    """The first fifth has marks, up to 200."""
    marks = min(len(rows) // 5, 200)
    Path("scores.csv").unlink(missing_ok=True)
    write_rows(Path("essays.csv"), ESSAY_HEADERS, ((*r[:3], r[3] * (n < marks)) for n, r in enumerate(rows)))


def default(rows: Sequence[Row]) -> None:
    from sentence_transformers import SentenceTransformer

    ours, theirs = (
        Encoder(ENGLISH.essay_encoder, Executor()),
        SentenceTransformer(ENGLISH.essay_encoder, device="cpu"),
    )
    Encoder(ENGLISH.topic_encoder, Executor())
    # It would cut a long essay short, so it is given the same windows.
    windows = [
        theirs.tokenizer.decode(w[1:-1]) for row in rows for w in ours.windows(ENGLISH.prepare(row[2]))
    ]
    theirs.encode(windows[:4])
    write_class(rows)
    cost, other = comarker(*SCORE), seconds(lambda: theirs.encode(windows))
    Path("scores.csv").unlink()
    again = comarker(*SCORE, cold=False)
    print_header(["Essays", "sentence-transformers", "`score`", "Ratio", "Peak GB", "`score` again"])
    print_row(
        f"{len(rows):,}",
        [
            f"{other:.0f} s",
            f"{cost.seconds:.0f} s",
            f"{other / cost.seconds:.2f}",
            f"{cost.gigabytes:.1f}",
            f"{again.seconds:.0f} s",
        ],
    )


def fast(name: str, rows: Sequence[Row]) -> None:
    ours, theirs = [], []
    for _ in range(REPEATS):
        write_class(rows)
        ours.append(comarker(*SCORE, "--fast").seconds)
        theirs.append(
            python(Path(__file__).with_name("scikit_pipeline.py"), "essays.csv", "ridge.csv").seconds
        )
    print_row(
        name, [f"{median(theirs):.1f} s", f"{median(ours):.1f} s", f"{median(theirs) / median(ours):.2f}"]
    )


def main() -> None:
    args = arguments(__doc__, "fast")
    asap = corpora.asap(args.data)
    everything, one = real_essays(asap), real_essays(asap[:1])
    with scratch_home():
        if not args.fast:
            return default(one[:CLASS_SIZE])
        print_header(["Essays", "scikit-learn", "`score --fast`", "Ratio"])
        fast(f"All of ASAP, {len(everything):,}", everything)
        fast(f"One prompt, {len(one):,}", one)
        fast(f"A class of {CLASS_SIZE}", one[:CLASS_SIZE])


if __name__ == "__main__":
    main()
