"""The exam pairs of the banks that are left out, through the whole of `dedupe`, beside three baselines."""

import numpy as np
from datasketch import MinHash
from sklearn.feature_extraction.text import TfidfVectorizer

import comarker
from benchmarks.bank_labels import verdict_finder
from benchmarks.harness import arguments, print_header, print_row
from benchmarks.offtopic import precision_recall_f1
from benchmarks.question_sets import Pairs, exam_pairs, whole_text
from comarker.records.pairs import MAY_BE_SAME
from comarker.runtime.executor import Executor
from comarker.text.encoder import Encoder
from comarker.text.languages import MULTILINGUAL_ENCODER
from comarker.text.tfidf import unit


def minhashes(texts: list[str]) -> list[MinHash]:
    squeezed = ("".join(text.lower().split()) for text in texts)
    return MinHash.bulk(
        ([text[n : n + 3].encode() for n in range(len(text) - 2)] for text in squeezed), num_perm=128
    )


def baselines(pairs: Pairs) -> dict[str, np.ndarray]:
    texts = [whole_text(question) for pair in pairs.questions for question in pair]
    terms = TfidfVectorizer(analyzer="char_wb", ngram_range=(1, 3), sublinear_tf=True).fit_transform(texts)
    vectors, hashes = unit(Encoder(MULTILINGUAL_ENCODER, Executor()).encode(texts)), minhashes(texts)
    return {
        "TF-IDF cosine": np.asarray(terms[::2].multiply(terms[1::2]).sum(axis=1))[:, 0],
        "Encoder cosine": (vectors[::2] * vectors[1::2]).sum(axis=1),
        "datasketch MinHash": np.array(
            [a.jaccard(b) for a, b in zip(hashes[::2], hashes[1::2], strict=True)]
        ),
    }


def thresholded(scores: np.ndarray, pairs: Pairs) -> np.ndarray:
    """Each language's threshold is the best on the pairs that the matcher was fitted on."""
    found = np.zeros(len(scores), bool)
    for code in set(pairs.sets):
        train = (pairs.sets == code) & ~pairs.left_out
        best = max(scores[train], key=lambda t: precision_recall_f1(scores[train] >= t, pairs.same[train])[2])
        found |= (pairs.sets == code) & (scores >= best)
    return found


def through_dedupe(pairs: Pairs, fast: bool) -> np.ndarray:
    """For each pair: whether it ends in one group, whether it is at least unsure, and whether one of the two goes.

    Every question of every pair is in the bank, so a pair must be found among the others.
    """
    found = comarker.dedupe(list({q.id: q for pair in pairs.questions for q in pair}.values()), fast=fast)
    verdict, ids = verdict_finder(found), [(a.id, b.id) for a, b in pairs.questions]
    return np.array(
        [
            [verdict(a, b) in ("duplicate", "conflict") for a, b in ids],
            [verdict(a, b) in MAY_BE_SAME for a, b in ids],
            [found.removed.get(a, a) == found.removed.get(b, b) for a, b in ids],
        ]
    )


def main() -> None:
    pairs = exam_pairs(arguments(__doc__).data)
    found, wrongly = {}, 0
    for name, fast in (("Comarker", False), ("`--fast`", True)):
        found[name], found[f"{name}, with `unsure`"], removed = through_dedupe(pairs, fast)
        wrongly += (removed & ~pairs.same).sum()
    found |= {name: thresholded(scores, pairs) for name, scores in baselines(pairs).items()}
    tested = {code: (pairs.sets == code) & pairs.left_out for code in ("zh", "en")}
    print_header(["", *(f"{code} {n}" for code in tested for n in ("precision", "recall", "F1"))])
    for name, same in found.items():
        print_row(
            name, [f"{x:.2f}" for k in tested.values() for x in precision_recall_f1(same[k], pairs.same[k])]
        )
    print(
        f"\nPairs: { {code: int(k.sum()) for code, k in tested.items()} }. Wrongly removed, of all: {wrongly}."
    )


if __name__ == "__main__":
    main()
