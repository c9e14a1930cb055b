"""`score --fast` with a saved model on 10,000 essays. --most adds 100,000, and training on 20,000 marks."""

from collections import Counter
from pathlib import Path

from benchmarks import corpora
from benchmarks.commands import comarker, scratch_home
from benchmarks.harness import arguments, print_header, print_row
from benchmarks.large_inputs import ESSAY_HEADERS, real_essays, rewritten_essays, write_rows

SIZES, MODEL_MARKS, MANY_MARKS = (10_000, 100_000), 1000, 20_000
TRAIN = ("train", "scorer", "marked.csv", "--scale", "0-100", "--fast", "-o", "model.comarker")


def main() -> None:
    args = arguments(__doc__, "most")
    real, sizes = real_essays(corpora.asap(args.data)), SIZES if args.most else SIZES[:1]
    rewritten = list(rewritten_essays(real, max(sizes)))
    with scratch_home():
        write_rows(Path("marked.csv"), ESSAY_HEADERS, real[:MODEL_MARKS])
        comarker(*TRAIN)
        print_header(
            [
                "Essays",
                "Seconds",
                "Ratio",
                "Peak GB",
                "Main process",
                "Withheld",
                "`copies_peer`",
                "`off_topic`",
            ]
        )
        times = []
        for size in sizes:
            table = write_rows(
                Path(f"{size}.csv"), ESSAY_HEADERS, ((*row[:3], "") for row in rewritten[:size])
            )
            cost = comarker("score", table, "--model", "model.comarker", "--fast", "-o", f"scores{size}.csv")
            times.append(cost.seconds)
            rows = corpora.rows(Path(f"scores{size}.csv"))
            flags = Counter(flag for row in rows for flag in row["flags"].split(";"))
            counts = (sum(not row["score"] for row in rows), flags["copies_peer"], flags["off_topic"])
            print_row(
                f"{size:,}",
                [
                    f"{cost.seconds:.0f}",
                    f"{cost.seconds / times[0]:.1f}",
                    f"{cost.gigabytes:.1f}",
                    f"{cost.own_seconds:.0f} s",
                    *(f"{n / size:.1%}" for n in counts),
                ],
            )
        if not args.most:
            return
        write_rows(Path("marked.csv"), ESSAY_HEADERS, rewritten[:MANY_MARKS])
        cost, size = comarker(*TRAIN), Path("model.comarker").stat().st_size
        print_header(["Marks", "Seconds", "Peak GB", "Model MB"])
        print_row(f"{MANY_MARKS:,}", [f"{cost.seconds:.0f}", f"{cost.gigabytes:.1f}", f"{size / 1e6:.0f}"])


if __name__ == "__main__":
    main()
