"""Group differences on ELLIPSE's test part, from scores made without each essay's mark."""

from benchmarks import corpora
from benchmarks.harness import arguments, print_header, print_row
from benchmarks.screened import screened
from comarker.jobs.evaluate import validate
from fitting.priors import english_moments, fit_prior

GROUPS = ("gender", "race_ethnicity", "SES", "grade")


def main() -> None:
    data = arguments(__doc__).data
    corpus, table = corpora.ellipse_test(data), corpora.rows(data / "essays" / "ellipse" / "test.csv")
    item, prior = screened(corpus, data, False), fit_prior(english_moments(data, False), "ellipse")
    sample = item.sample(prior)
    groups = {name: {row["id"]: (row[name], "") for row in table} for name in GROUPS}
    trait = sample.assignment.rubric.traits[0]
    figures = validate(sample.assignment, sample.marks(corpus.marks), trait, "auto", None, groups).figures
    print_header(["", "Essays", "Value", "95% interval", "Passes"])
    for f in figures:
        cells = ["", ""] if f.value is None else [f.value, f"{f.low:.2f} to {f.high:.2f}"]
        print_row(f.metric if f.group == "all" else f.group, [str(f.essays), *cells, f.passes])


if __name__ == "__main__":
    main()
