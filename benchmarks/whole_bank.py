"""All of the real questions in one run: its memory, and which labelled duplicates become candidates."""

from collections import Counter
from pathlib import Path

import numpy as np

from benchmarks.commands import python, scratch_home
from benchmarks.corpora import rows
from benchmarks.harness import arguments, print_header, print_row
from benchmarks.question_sets import Pairs, banks, exam_pairs, text_pairs
from comarker.jobs.bank.files import gather_banks
from comarker.jobs.bank.matchers import Matcher
from comarker.jobs.bank.pipeline import Bank
from comarker.questions.differences import FRAME, Reading
from comarker.runtime.executor import Executor

FEW_WORDS, PLANTED = 0.34, 300
OUTPUT = Path(__file__).parent.parent / "build" / "whole_bank.csv"


def with_few_shared_words(pairs: Pairs) -> Pairs:
    """The first duplicates whose content words have a Jaccard similarity of a third or less."""
    shares = []
    for normalised in pairs.normalised:
        a, b = (
            {s for s, word in zip(r.stems, r.words, strict=True) if word not in FRAME}
            for r in map(Reading, normalised)
        )
        shares.append(len(a & b) / max(len(a | b), 1))
    chosen = pairs.same & (np.array(shares) <= FEW_WORDS)
    return pairs[chosen & (np.cumsum(chosen) <= PLANTED)]


def run_command(data: Path, fast: bool) -> None:
    OUTPUT.parent.mkdir(exist_ok=True)
    cost = python("-m", "comarker", "dedupe", data / "questions" / "banks", *["--fast"] * fast, "-o", OUTPUT)
    verdicts = Counter(row["verdict"] for row in rows(OUTPUT))
    print_header(["Seconds", "Peak GB", *verdicts])
    print_row(f"{cost.seconds:.0f}", [cost.gigabytes, *map(str, verdicts.values())])


def main() -> None:
    args = arguments(__doc__, "fast")
    data = args.data
    with scratch_home():
        run_command(data, args.fast)
    exam = exam_pairs(data)
    sets = {f"Exam pairs, {code}": exam[exam.same & (exam.sets == code)] for code in ("zh", "en")}
    planted = {name: with_few_shared_words(text_pairs(data, name)) for name in ("qqp_test", "lcqmc_test")}
    questions = [*banks(data), *(q for pairs in planted.values() for pair in pairs.questions for q in pair)]
    with Executor() as executor:
        bank = Bank(gather_banks(questions, None), Matcher(fast=args.fast), executor)
    found, index = set(map(tuple, bank.candidates.tolist())), bank.index
    places = dict(zip(index.fingerprints.astype(str).tolist(), index.leaders.tolist(), strict=True))
    print_header(["Duplicates that become candidates", "Pairs", "Share"])
    for name, pairs in (sets | planted).items():
        links = [
            tuple(sorted(places[question.fingerprint] for question in pair)) for pair in pairs.normalised
        ]
        print_row(name, [str(len(links)), f"{np.mean([a == b or (a, b) in found for a, b in links]):.1%}"])
    print_row("All candidates", [f"{len(found):,}", ""])


if __name__ == "__main__":
    main()
