"""Which labelled duplicates become candidates, when all of the real questions are one bank."""

import numpy as np

from benchmarks.harness import arguments, print_header, print_row
from benchmarks.question_sets import Pairs, banks, exam_pairs, text_pairs
from comarker.jobs.bank.matchers import Matcher
from comarker.questions.candidates import indexed, prepare
from comarker.questions.differences import FRAME, Reading
from comarker.runtime.executor import Executor

FEW_WORDS, PLANTED = 0.34, 300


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


def main() -> None:
    data = arguments(__doc__).data
    exam = exam_pairs(data)
    sets = {f"Exam pairs, {code}": exam[exam.same & (exam.sets == code)] for code in ("zh", "en")}
    planted = {name: with_few_shared_words(text_pairs(data, name)) for name in ("qqp_test", "lcqmc_test")}
    sets |= planted
    questions = [*banks(data), *(q for pairs in planted.values() for pair in pairs.questions for q in pair)]
    with Executor() as executor:
        prepared, vectors = prepare(questions, Matcher().encoder(executor), executor)
    print_header(["", *(f"{name} ({len(pairs.same)})" for name, pairs in sets.items()), "All candidates"])
    for method, given in (("Default", vectors), ("`--fast`", None)):
        index, candidates = indexed(prepared, given, range(len(prepared)), 0, executor.cores)
        found = set(map(tuple, candidates.tolist()))
        places = dict(zip(index.fingerprints.astype(str).tolist(), index.leaders.tolist(), strict=True))
        shares = []
        for pairs in sets.values():
            links = (sorted(places[question.fingerprint] for question in pair) for pair in pairs.normalised)
            shares.append(f"{np.mean([a == b or (a, b) in found for a, b in links]):.1%}")
        print_row(method, [*shares, f"{len(found):,}"])


if __name__ == "__main__":
    main()
