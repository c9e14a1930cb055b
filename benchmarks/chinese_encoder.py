"""Which encoder suits Chinese essays, by cross-validation inside the training part of ACEA's first fold."""

from dataclasses import replace

import numpy as np

from benchmarks import corpora
from benchmarks.harness import arguments, measured, print_header, print_row, qwk
from comarker.essays.scoring.prior import builtin_prior
from comarker.essays.scoring.scorer import GpScorer

CANDIDATES = (
    None,
    "google-bert/bert-base-chinese",
    "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2",
)


def main() -> None:
    whole = corpora.acea(arguments(__doc__).data)
    train = whole.folds[0]["train"]
    corpus = replace(whole, texts=[whole.texts[row] for row in train], marks=whole.marks[train])
    print_header(["Encoder", "Leave-one-out QWK"])
    for name in CANDIDATES:
        features = measured(corpus, name is None, name).measures
        scorer = GpScorer(corpus.scale, builtin_prior("zh", None)).fit(features, corpus.marks)
        print_row(name or "none", [qwk(scorer.estimates_.values, np.arange(len(train)), corpus)])


if __name__ == "__main__":
    main()
