"""QWK with plenty of marks: ASAP's official folds, ELLIPSE's test part, and ACEA's own folds.

As in a real run, the scorer sees the text of the essays that it scores, and never their marks.
"""

import numpy as np

from benchmarks import corpora
from benchmarks.fit_priors import english_corpora, fit_prior
from benchmarks.harness import (
    Measured,
    arguments,
    interval_figures,
    length_only,
    measured,
    print_header,
    print_row,
    qwk,
)
from comarker.essays.keywords import keyword_estimates
from comarker.essays.prior import Prior, builtin_prior
from comarker.essays.scorer import Scorer
from comarker.text.languages import LANGUAGES

COLUMNS = ("QWK", "train only", "length only", "keywords", "inside interval", "width")


def one_fold(item: Measured, prior: Prior, fold: dict[str, np.ndarray]) -> list[float]:
    corpus, rows = item.corpus, item.in_run_order(np.arange(len(item.texts)))
    tested, essays = np.isin(rows, fold["test"]), item.measures[rows]
    test, known = rows[tested], rows[~tested]
    marks = np.where(tested, np.nan, corpus.marks[rows])
    estimates = from_train = Scorer(corpus.scale, prior).fit(essays, marks).estimates_
    if len(fold["dev"]):
        train_marks = np.where(np.isin(rows, fold["train"]), marks, np.nan)
        from_train = Scorer(corpus.scale, prior).fit(essays, train_marks).estimates_
    texts, best = [item.texts[row] for row in rows], item.texts[known[np.argmax(corpus.marks[known])]]
    keywords, _ = keyword_estimates(texts, marks, [best], corpus.scale, LANGUAGES[corpus.language])
    values = (estimates.values, from_train.values, length_only(item, known, rows), keywords.values)
    return [
        *(qwk(each[tested], test, corpus) for each in values),
        *interval_figures(estimates, tested, corpus.marks[test], corpus),
    ]


def report(name: str, item: Measured, prior: Prior) -> np.ndarray:
    figures = np.mean([one_fold(item, prior, fold) for fold in item.corpus.folds], axis=0)
    print_row(name, figures)
    return figures


def main() -> None:
    args = arguments(__doc__, "fast")
    items, sources = english_corpora(args.data, args.fast)
    print_header(["", *COLUMNS])
    asap = [report(item.corpus.name, item, fit_prior(sources, item.corpus.name)) for item in items[:-1]]
    print_row("ASAP mean", np.mean(asap, axis=0))
    report("ELLIPSE", measured(corpora.ellipse_test(args.data), args.fast), fit_prior(sources, "ellipse"))
    report("ACEA", measured(corpora.acea(args.data), args.fast), builtin_prior("zh", None))


if __name__ == "__main__":
    main()
