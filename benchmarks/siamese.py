"""The Siamese BiLSTM on LCQMC and on the exam pairs, and the paper's sweeps."""

from functools import cache

import numpy as np

from benchmarks.harness import arguments, print_header, print_row
from benchmarks.offtopic import precision_recall_f1
from benchmarks.question_sets import Pairs, banks, exam_pairs, text_pairs
from comarker.jobs.bank.matchers import Matcher
from comarker.questions.differences import Comparison
from comarker.questions.normalised import Normalised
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


def compared(pairs: Pairs) -> list[Comparison]:
    return Matcher("siamese").comparisons(pairs.questions)


def main() -> None:
    data = arguments(__doc__).data
    train, test = text_pairs(data, "lcqmc_dev"), text_pairs(data, "lcqmc_test")
    trained_on, tested = compared(train), compared(test)
    sentences = [segmented(question) for pair in train.normalised for question in pair]
    vectors = cache(lambda width: train_word2vec(sentences, width, WINDOW, WORD2VEC_EPOCHS, 2))
    print_header(["", "Precision", "Recall", "F1"])
    for change in SWEEPS:
        shape = Shape(**change)
        network = Siamese(shape, vectors=vectors(shape.embedding)).fit(trained_on, train.same)
        name = "".join(f"{key} {value}" for key, value in change.items()) or "as published"
        print_row(f"LCQMC, {name}", precision_recall_f1(network.predict(tested) >= 0.5, test.same))

    exam, everything = exam_pairs(data), banks(data)
    labelled = {question.id for pair in exam.questions for question in pair}
    sample = (
        everything[n] for n in np.random.default_rng(0).permutation(len(everything))[:SUBJECT_QUESTIONS]
    )
    subject = [segmented(Normalised.of(question)) for question in sample if question.id not in labelled]
    pretrained = train_word2vec(subject, Shape().embedding, WINDOW, WORD2VEC_EPOCHS, 2)
    folds, found = exam.folds(FOLDS), np.zeros(len(exam.same), bool)
    for fold in range(FOLDS):
        part = exam[folds != fold]
        network = Siamese(vectors=pretrained).fit(compared(part), part.same)
        found[folds == fold] = network.predict(compared(exam[folds == fold])) >= 0.5
    for code in ("zh", "en"):
        print_row(
            f"Exam pairs, {code}", precision_recall_f1(found[exam.sets == code], exam.same[exam.sets == code])
        )


if __name__ == "__main__":
    main()
