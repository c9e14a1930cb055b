"""`dedupe --fast` on 100,000 questions, and 100 new ones against a bank that was seen before.

With --million, also on 1,000,000. With --encoder, only the second, by the default method.
"""

import random
from pathlib import Path

from benchmarks import corpora
from benchmarks.commands import comarker, scratch_home
from benchmarks.harness import arguments, print_header, print_row
from benchmarks.large_inputs import QUESTION_HEADERS, editions, question_rows, write_rows
from benchmarks.question_sets import banks

BANK, NEW, EDITIONS = 100_000, 100, 10
AGAINST = ("dedupe", "new.csv", "--against", "bank.csv")


def copies(output: str) -> set[tuple[str, str]]:
    rows = corpora.rows(Path(output))
    return {(row["id_a"], row["id_b"]) for row in rows if row["verdict"] in ("duplicate", "conflict")}


def main() -> None:
    args = arguments(__doc__, "encoder", "million")
    real, method = banks(args.data), [] if args.encoder else ["--fast"]
    random.Random(0).shuffle(real)
    with scratch_home():
        write_rows(Path("bank.csv"), QUESTION_HEADERS, question_rows(real[:BANK]))
        write_rows(Path("new.csv"), QUESTION_HEADERS, question_rows(real[BANK : BANK + NEW]))

        def again(name: str, first: float) -> None:
            later = comarker(*AGAINST, *method, "-o", f"{first}.csv", cold=False).seconds
            print_row(name, [f"{first:.1f} s", f"{later:.1f} s", f"{later / first:.1%}"])

        print_header(["The first run", "Its time", f"{NEW} new questions afterwards", "Share"])
        # Other new questions, so that only the bank has been seen.
        write_rows(Path("first.csv"), QUESTION_HEADERS, question_rows(real[-NEW:]))
        again(
            f"{NEW} others against the bank",
            comarker("dedupe", "first.csv", *AGAINST[2:], *method, "-o", "first-pairs.csv").seconds,
        )
        if args.encoder:
            return
        small = comarker("dedupe", "bank.csv", "--fast", "-o", "small.csv")
        again("`dedupe` on the bank", small.seconds)

        runs = [(BANK, small, copies("small.csv"))]
        if args.million:
            write_rows(Path("million.csv"), QUESTION_HEADERS, question_rows(editions(real[:BANK], EDITIONS)))
            large = comarker("dedupe", "million.csv", "--fast", "-o", "large.csv")
            runs.append((BANK * EDITIONS, large, copies("large.csv")))
        print_header(
            ["Questions", "Seconds", "Ratio", "Peak GB", "Duplicates and conflicts", "Of the real bank's"]
        )
        for size, cost, found in runs:
            print_row(
                f"{size:,}",
                [
                    f"{cost.seconds:.0f}",
                    f"{cost.seconds / small.seconds:.1f}",
                    f"{cost.gigabytes:.1f}",
                    f"{len(found):,}",
                    f"{len(found & copies('small.csv')):,}",
                ],
            )


if __name__ == "__main__":
    main()
