"""Group differences on ELLIPSE's test part, from scores made without each essay's mark."""

import numpy as np

from benchmarks import corpora
from benchmarks.harness import arguments, print_header, print_row
from benchmarks.screened import screened
from comarker.essays.evaluation.cross_validation import Validation
from comarker.essays.evaluation.metrics import agreement_figures, group_figures
from fitting.priors import english_moments, fit_prior

GROUPS = ("gender", "race_ethnicity", "SES", "grade")


def main() -> None:
    data = arguments(__doc__).data
    corpus, table = corpora.ellipse_test(data), corpora.rows(data / "essays" / "ellipse" / "test.csv")
    item, prior = screened(corpus, data, False), fit_prior(english_moments(data, False), "ellipse")
    rows = item.in_run_order(np.arange(len(table)))
    marks = corpus.marks[rows]
    values = (
        Validation(corpus.scale, prior, item.measures[rows], marks, ~item.withheld[rows], item.measures[:0])
        .held_out()
        .values
    )
    figures = list(agreement_figures(marks, values, corpus.scale))
    for name in GROUPS:
        figures += group_figures(name, [table[row][name] for row in rows], marks, values, corpus.scale)
    print_header(["", "Essays", "Value", "95% interval", "Passes"])
    for f in figures:
        cells = ["", ""] if f.value is None else [f.value, f"{f.low:.2f} to {f.high:.2f}"]
        print_row(f.metric if f.group == "all" else f.group, [str(f.essays), *cells, f.passes])


if __name__ == "__main__":
    main()
