"""The Siamese BiLSTM on LCQMC and on the exam pairs, and the paper's sweeps."""

from functools import cache

import numpy as np

from benchmarks.harness import arguments, print_header, print_row
from benchmarks.offtopic import precision_recall_f1
from benchmarks.question_sets import Pairs, banks, exam_pairs, text_pairs
from comarker.questions.forms import Form
from comarker.questions.matcher import compared
from comarker.questions.siamese import WINDOW, WORD2VEC_EPOCHS, Shape, Siamese, segmented
from comarker.text.word_vectors import train_word2vec

FOLDS, SUBJECT_QUESTIONS = 5, 30_000
SWEEPS = (
    {},
    *({"embedding": size} for size in (32, 64, 256)),
    *({"units": size} for size in (32, 64, 256)),
    {"pooling": "mean"},
    {"activation": "tanh"},
    *({"similarity": name} for name in ("dot", "dense")),
)


def says_same(network: Siamese, pairs: Pairs) -> np.ndarray:
    return network(compared(pairs.forms)) >= 0.5


def main() -> None:
    data = arguments(__doc__).data
    train, test = text_pairs(data, "lcqmc_dev"), text_pairs(data, "lcqmc_test")
    forms, tested = train.forms, compared(test.forms)
    sentences = [segmented(form) for pair in forms for form in pair]
    vectors = cache(lambda width: train_word2vec(sentences, width, WINDOW, WORD2VEC_EPOCHS, 2))
    print_header(["", "Precision", "Recall", "F1"])
    for change in SWEEPS:
        shape = Shape(**change)
        network = Siamese(shape).fit_from(vectors(shape.embedding), forms, train.same)
        name = "".join(f"{key} {value}" for key, value in change.items()) or "as published"
        print_row(f"LCQMC, {name}", precision_recall_f1(network(tested) >= 0.5, test.same))

    exam, everything = exam_pairs(data), banks(data)
    labelled = {question.id for pair in exam.questions for question in pair}
    sample = (
        everything[n] for n in np.random.default_rng(0).permutation(len(everything))[:SUBJECT_QUESTIONS]
    )
    subject = [segmented(Form.of(question)) for question in sample if question.id not in labelled]
    pretrained = train_word2vec(subject, Shape().embedding, WINDOW, WORD2VEC_EPOCHS, 2)
    folds, found = exam.folds(FOLDS), np.zeros(len(exam.same), bool)
    for fold in range(FOLDS):
        part = exam[folds != fold]
        found[folds == fold] = says_same(
            Siamese().fit_from(pretrained, part.forms, part.same), exam[folds == fold]
        )
    for code in ("zh", "en"):
        print_row(
            f"Exam pairs, {code}", precision_recall_f1(found[exam.sets == code], exam.same[exam.sets == code])
        )


if __name__ == "__main__":
    main()
