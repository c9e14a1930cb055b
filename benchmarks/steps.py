"""Whether scores are spread over a coarse scale as marks are, and whether unmarked classmates move them.

ACEA gives every third essay, and with --development another third. ELLIPSE is as in `benchmarks.standard`.
"""

import numpy as np

from benchmarks import corpora
from benchmarks.harness import arguments, print_header, print_row, qwk, rounded
from benchmarks.screened import ScreenedCorpus, screened
from benchmarks.standard import ON_ASAP, ellipse_tasks, prior_from
from comarker.essays.scoring.prior import Prior, builtin_prior

CLASSES = 30


def marked_as_asked(
    item: ScreenedCorpus, prior: Prior, rows: np.ndarray, count: int
) -> tuple[np.ndarray, np.ndarray]:
    """The marks, and then each essay's estimate."""
    sample, marks = item.sample(prior, rows), np.full(len(rows), np.nan)
    asked = sample.places(sample.predict(marks)[0].to_mark)[:count]
    marks[asked] = item.corpus.marks[rows][asked]
    return marks, sample.predict(marks)[1].values


def grades(item: ScreenedCorpus, prior: Prior) -> None:
    corpus, random, kappas, pairs = item.corpus, np.random.default_rng(0), [], []
    for _ in range(CLASSES):
        rows = random.permutation(len(corpus.ids))[:100]
        marks, values = marked_as_asked(item, prior, rows, 20)
        rest = np.isnan(marks)
        kappas.append(qwk(values[rest], rows[rest], corpus))
        pairs.append([rounded(values[rest], corpus.scale), corpus.marks[rows[rest]]])
    print_header(["ACEA", "QWK", *corpus.scale.labels])
    for name, given in zip(("Scores", "Marks"), np.hstack(pairs).astype(int), strict=True):
        shares = np.bincount(given, minlength=3) / len(given)
        print_row(name, [np.mean(kappas) if name == "Scores" else "", *(f"{share:.0%}" for share in shares)])


def moved(item: ScreenedCorpus, prior: Prior, count: int, random: np.random.Generator) -> float:
    """The weakest three eighths of up to 80 essays join the rest, unmarked."""
    corpus = item.corpus
    drawn = random.permutation(len(corpus.ids))[:80]
    weak = drawn[np.argsort(corpus.marks[drawn], kind="stable")[: len(drawn) * 3 // 8]]
    rows = drawn[~np.isin(drawn, weak)]
    marks, before = marked_as_asked(item, prior, rows, count)
    after = item.sample(prior, np.append(rows, weak)).predict(np.append(marks, np.full(len(weak), np.nan)))[1]
    return float(np.abs(after.values[: len(rows)] - before)[np.isnan(marks)].mean() / corpus.scale.span)


def main() -> None:
    args, random = arguments(__doc__, "development", "fast"), np.random.default_rng(0)
    whole, chinese = corpora.acea(args.data), builtin_prior("zh", None)
    acea = screened(whole.part(range(args.development, len(whole.ids), 3)), args.data, args.fast)
    grades(acea, chinese)
    print_header(["Mean move, as a share of the scale", "10 marks", "20 marks"])
    ellipse = ellipse_tasks(args.data, args.development, args.fast)
    for name, items, prior in (
        ("ELLIPSE", ellipse, prior_from(ON_ASAP, args.fast)),
        ("ACEA", [acea] * 10, chinese),
    ):
        print_row(
            name, [f"{np.mean([moved(item, prior, n, random) for item in items]):.2%}" for n in (10, 20)]
        )


if __name__ == "__main__":
    main()
