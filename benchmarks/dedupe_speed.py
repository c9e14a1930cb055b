"""`dedupe` on 20,000 real questions with an empty cache, beside two libraries on the same questions.

Each runs in a new process, and is timed once its code is imported. With --one-core, each has one core and its processor
time is counted, which other work on the computer hardly changes.
"""

import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from multiprocessing import get_context

import numpy as np

from benchmarks.commands import scratch_home
from benchmarks.harness import arguments, print_header, print_row
from benchmarks.question_sets import banks, whole_text
from comarker import Question, dedupe
from comarker.text.encoder_store import install
from comarker.text.languages import MULTILINGUAL_ENCODER

QUESTIONS = 20_000
EVERY = 20
"""sentence-transformers gets one question in so many, and its time is multiplied by it."""

Work = Callable[[], object]


def minhash(questions: list[Question], cores: int | None) -> Work:
    from datasketch import MinHashLSH

    from benchmarks.exam_pairs import minhashes

    def pairs() -> list[list[int]]:
        index, hashes = MinHashLSH(threshold=0.5, num_perm=128), minhashes([*map(whole_text, questions)])
        for number, hashed in enumerate(hashes):
            index.insert(number, hashed)
        return [[other for other in index.query(one) if one.jaccard(hashes[other]) >= 0.5] for one in hashes]

    return pairs


def mining(questions: list[Question], cores: int | None) -> Work:
    import torch
    from sentence_transformers import SentenceTransformer, util

    torch.set_num_threads(cores or torch.get_num_threads())
    model = SentenceTransformer(MULTILINGUAL_ENCODER, device="cpu")
    return partial(util.paraphrase_mining, model, [question.stem for question in questions[::EVERY]])


def ours(fast: bool, questions: list[Question], cores: int | None) -> Work:
    return partial(dedupe, questions, fast=fast, jobs=cores)


def timed(made: Callable[..., Work], questions: list[Question], one_core: bool) -> float:
    work, clock = (
        made(questions, 1 if one_core else None),
        time.process_time if one_core else time.perf_counter,
    )
    with scratch_home():
        start = clock()
        work()
        return clock() - start


def main() -> None:
    args = arguments(__doc__, "one-core")
    everything = banks(args.data)
    chosen = np.sort(np.random.default_rng(0).permutation(len(everything))[:QUESTIONS])
    questions = [everything[n] for n in chosen]
    install(MULTILINGUAL_ENCODER)
    print_header(["", "Seconds"])
    for name, made, times in (
        ("`dedupe --fast`", partial(ours, True), 1),
        ("`dedupe`", partial(ours, False), 1),
        ("datasketch's MinHash LSH", minhash, 1),
        ("`paraphrase_mining` on the stems", mining, EVERY),
    ):
        with ProcessPoolExecutor(1, get_context("spawn")) as process:
            print_row(name, [f"{times * process.submit(timed, made, questions, args.one_core).result():.1f}"])


if __name__ == "__main__":
    main()
