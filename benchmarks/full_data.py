"""QWK with plenty of marks: ASAP's official folds, ELLIPSE's test part, and ACEA's own folds.

As in a real run, the scorer sees the text of the essays that it scores, and never their marks.
"""

import numpy as np

from benchmarks import corpora
from benchmarks.harness import (
    arguments,
    interval_figures,
    print_header,
    print_row,
    qwk,
)
from benchmarks.screened import Sample, ScreenedCorpus, screened
from comarker.essays.scoring.prior import Prior, builtin_prior
from fitting.priors import english_moments, fit_prior

COLUMNS = ("QWK", "train only", "length only", "keywords", "inside interval", "width")


def one_fold(item: ScreenedCorpus, sample: Sample, fold: dict[str, np.ndarray]) -> list[float]:
    corpus, test = item.corpus, fold["test"]
    rows = np.arange(len(corpus.ids))
    marks = np.where(np.isin(rows, test), np.nan, corpus.marks)
    estimates = sample.predict(marks)[1]
    from_train = sample.predict(np.where(np.isin(rows, fold["train"]), marks, np.nan))[1]
    keywords = item.sample(None, reference=int(np.nanargmax(marks)), method="keywords").predict(marks)[1]
    values = (estimates.values, from_train.values, sample.length_only(marks), keywords.values)
    return [
        *(qwk(scores[test], test, corpus) for scores in values),
        *interval_figures(estimates, test, corpus.marks[test], corpus),
    ]


def main() -> None:
    args = arguments(__doc__, "fast")
    sources = english_moments(args.data, args.fast)

    def report(corpus: corpora.Corpus, prior: Prior) -> np.ndarray:
        item = screened(corpus, args.data, args.fast)
        sample = item.sample(prior)
        figures = np.mean([one_fold(item, sample, fold) for fold in corpus.folds], axis=0)
        print_row(corpus.name, figures)
        return figures

    print_header(["", *COLUMNS])
    print_row(
        "ASAP mean", np.mean([report(c, fit_prior(sources, c.name)) for c in corpora.asap(args.data)], axis=0)
    )
    report(corpora.ellipse_test(args.data), fit_prior(sources, "ellipse"))
    report(corpora.acea(args.data), builtin_prior("zh", None))


if __name__ == "__main__":
    main()
