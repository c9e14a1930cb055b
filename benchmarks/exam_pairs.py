"""The exam pairs through the whole of `dedupe`, cross-validated, beside three baselines.

With --development, only the half of the pairs that was read while the rules were written.
"""

import numpy as np
from datasketch import MinHash
from sklearn.feature_extraction.text import TfidfVectorizer

import comarker
from benchmarks.harness import arguments, print_header, print_row
from benchmarks.offtopic import precision_recall_f1
from benchmarks.question_sets import FOLDS, Pairs, exam_pairs, whole_text
from comarker.jobs.bank.matchers import Matcher
from comarker.runtime.executor import Executor
from comarker.text.encoder import Encoder
from comarker.text.languages import MULTILINGUAL_ENCODER
from comarker.text.tfidf import unit
from fitting.matcher import fit_model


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


def thresholded(scores: np.ndarray, pairs: Pairs, folds: np.ndarray) -> np.ndarray:
    """Each language's threshold is the best on its other folds."""
    found = np.zeros(len(scores), bool)
    for code in set(pairs.sets):
        for fold in range(FOLDS):
            train, test = ((pairs.sets == code) & part for part in (folds != fold, folds == fold))
            best = max(
                scores[train], key=lambda t: precision_recall_f1(scores[train] >= t, pairs.same[train])[2]
            )
            found[test] = scores[test] >= best
    return found


def through_dedupe(pairs: Pairs, folds: np.ndarray, fast: bool) -> tuple[np.ndarray, np.ndarray]:
    """For each pair: whether it ends in one group, and whether cleaning leaves only one of the two.

    Every question of every pair is in the bank, so a pair must be found among the others.
    """
    bank = list({question.id: question for pair in pairs.questions for question in pair}.values())
    grouped, removed = np.zeros((2, len(folds)), bool)
    for fold in range(FOLDS):
        matcher = Matcher(fast=fast)
        matcher.trained = fit_model(pairs[folds != fold], fast)
        found = comarker.dedupe(bank, model=matcher)
        numbers = {question.id: number for number, members in enumerate(found.groups) for question in members}
        for row in np.flatnonzero(folds == fold):
            a, b = (question.id for question in pairs.questions[row])
            grouped[row] = numbers.get(a, a) == numbers.get(b, b)
            removed[row] = found.removed.get(a, a) == found.removed.get(b, b)
    return grouped, removed


def main() -> None:
    args = arguments(__doc__, "development")
    pairs = exam_pairs(args.data)
    pairs = pairs[np.arange(len(pairs.same)) % 2 == 0] if args.development else pairs
    folds, unread = pairs.folds(), np.arange(len(pairs.same)) % 2 == 1
    runs = {"Comarker": through_dedupe(pairs, folds, False), "`--fast`": through_dedupe(pairs, folds, True)}
    found = {name: run[0] for name, run in runs.items()}
    found |= {name: thresholded(scores, pairs, folds) for name, scores in baselines(pairs).items()}
    languages = [pairs.sets == "zh", pairs.sets == "en"]
    print_header(
        [
            "",
            *(
                f"{code} {n}"
                for code in ("zh", "en")
                for n in ("precision", "recall", "F1", "F1, unread half")
            ),
        ]
    )
    for name, same in found.items():
        cells = (
            [
                *precision_recall_f1(same[k], pairs.same[k]),
                precision_recall_f1(same[k & unread], pairs.same[k & unread])[2],
            ]
            for k in languages
        )
        print_row(name, [cell for part in cells for cell in part])
    print_header(["Removed by `--clean`", "Wrongly", "zh duplicates", "en duplicates"])
    for name, (_, removed) in runs.items():
        print_row(
            name,
            [
                str((removed & ~pairs.same).sum()),
                *(f"{removed[k & pairs.same].mean():.0%}" for k in languages),
            ],
        )


if __name__ == "__main__":
    main()
