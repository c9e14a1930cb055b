"""`dedupe` on 20,000 real questions with an empty cache, beside two libraries on the same questions."""

import time

import numpy as np
from datasketch import MinHashLSH
from sentence_transformers import SentenceTransformer, util

import comarker
from benchmarks.commands import scratch_home
from benchmarks.exam_pairs import minhashes
from benchmarks.harness import arguments, print_header, print_row, seconds
from benchmarks.question_sets import banks, whole_text
from comarker.text.encoder_store import install
from comarker.text.languages import MULTILINGUAL_ENCODER

QUESTIONS = 20_000
PATIENCE = 3
"""sentence-transformers is stopped once it has taken this many times as long as we did."""


def minhash_pairs(texts: list[str]) -> list[list[int]]:
    index, hashes = MinHashLSH(threshold=0.5, num_perm=128), minhashes(texts)
    for number, hashed in enumerate(hashes):
        index.insert(number, hashed)
    return [
        [other for other in index.query(hashed) if hashed.jaccard(hashes[other]) >= 0.5] for hashed in hashes
    ]


def main() -> None:
    args = arguments(__doc__, "fast")
    everything = banks(args.data)
    questions = [
        everything[n] for n in np.sort(np.random.default_rng(0).permutation(len(everything))[:QUESTIONS])
    ]
    print_header(["", "Its seconds", "Ours", "Ratio"])
    theirs = seconds(lambda: minhash_pairs([*map(whole_text, questions)]))
    with scratch_home():
        ours = seconds(lambda: comarker.dedupe(questions, fast=True))
    print_row("datasketch MinHash LSH, against `--fast`", [theirs, ours, theirs / ours])
    if args.fast:
        return
    install(MULTILINGUAL_ENCODER)
    with scratch_home():
        ours = seconds(lambda: comarker.dedupe(questions))
    model = SentenceTransformer(MULTILINGUAL_ENCODER, device="cpu")
    start = time.perf_counter()

    def give_up(*_: object) -> None:
        if time.perf_counter() - start > PATIENCE * ours:
            raise TimeoutError

    model[0].register_forward_pre_hook(give_up)
    try:
        util.paraphrase_mining(model, [question.stem for question in questions])
        bound = ""
    except TimeoutError:
        bound = "over "
    theirs = time.perf_counter() - start
    print_row(
        "`paraphrase_mining` on the stems", [f"{bound}{theirs:.0f}", ours, f"{bound}{theirs / ours:.1f}"]
    )


if __name__ == "__main__":
    main()
