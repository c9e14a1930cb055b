"""QWK with plenty of marks: ASAP's official folds, ELLIPSE's test part, and ACEA's own folds.

As in a real run, the scorer sees the text of the essays that it scores, and never their marks.
"""

import numpy as np

from benchmarks import corpora
from benchmarks.harness import (
    arguments,
    interval_figures,
    length_only,
    print_header,
    print_row,
    qwk,
)
from benchmarks.screened import ScreenedCorpus, screened
from comarker.essays.scoring.keywords import keyword_estimates
from comarker.essays.scoring.prior import Prior, builtin_prior
from comarker.text.languages import LANGUAGES
from fitting.priors import english_moments, fit_prior

COLUMNS = ("QWK", "train only", "length only", "keywords", "inside interval", "width")


def one_fold(item: ScreenedCorpus, prior: Prior, fold: dict[str, np.ndarray]) -> list[float]:
    corpus, rows = item.corpus, item.in_run_order(np.arange(len(item.texts)))
    tested = np.isin(rows, fold["test"])
    test, known = rows[tested], rows[~tested]
    marks = np.where(tested, np.nan, corpus.marks[rows])
    estimates = from_train = item.fit(prior, rows, marks)[1]
    if len(fold["dev"]):
        train_marks = np.where(np.isin(rows, fold["train"]), marks, np.nan)
        from_train = item.fit(prior, rows, train_marks)[1]
    texts, best = [item.texts[row] for row in rows], item.texts[known[np.argmax(corpus.marks[known])]]
    keywords, _ = keyword_estimates(texts, marks, [best], corpus.scale, LANGUAGES[corpus.language])
    values = (estimates.values, from_train.values, length_only(item, known, rows), keywords.values)
    return [
        *(qwk(each[tested], test, corpus) for each in values),
        *interval_figures(estimates, tested, corpus.marks[test], corpus),
    ]


def main() -> None:
    args = arguments(__doc__, "fast")
    sources = english_moments(args.data, args.fast)

    def report(corpus: corpora.Corpus, prior: Prior) -> np.ndarray:
        item = screened(corpus, args.data, args.fast)
        figures = np.mean([one_fold(item, prior, fold) for fold in corpus.folds], axis=0)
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
