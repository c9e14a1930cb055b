"""The low-rank scorer beside the exact one, on the most real marks that the corpora have.

No prompt has over 3,000 marks, so prompts are pooled, with marks as shares of their scales. Both forms start
without a built-in model's opinion, as it has seen these prompts.
"""

import numpy as np

from benchmarks import corpora
from benchmarks.harness import arguments, print_header, print_row, qwk
from comarker.essays.evaluation.agreement import quadratic_weighted_kappa
from comarker.essays.scoring.features import Texts
from comarker.essays.scoring.prior import builtin_prior
from comarker.essays.scoring.scorer import MAX_SUPPORT, GpScorer
from comarker.records import Scale
from comarker.runtime.executor import Executor
from comarker.text.encoder import Encoder
from comarker.text.languages import ENGLISH


def compare(name: str, parts: list[corpora.Corpus], tested: list[np.ndarray], fast: bool) -> None:
    texts = [ENGLISH.prepare(text) for part in parts for text in part.texts]
    executor = Executor()
    essays = Texts(texts, ENGLISH, None if fast else Encoder(ENGLISH.essay_encoder, executor), executor)
    shares = np.concatenate([(part.marks - part.scale.low) / part.scale.span for part in parts])
    starts = np.cumsum([0, *(len(part.texts) for part in parts)])
    tests = [start + rows for start, rows in zip(starts, tested, strict=False)]
    train = np.random.default_rng(0).permutation(np.delete(np.arange(len(texts)), np.concatenate(tests)))
    prior, figures = builtin_prior("en", None).without_opinion(), []
    for support in (len(train), MAX_SUPPORT):
        scorer = GpScorer(Scale(0, 1, 0.01), prior, max_support=support).fit(
            essays.part(train), shares[train]
        )
        values = [scorer.predict(essays.part(test)).values for test in tests]
        kappas = [
            qwk(part.scale.low + part.scale.span * own, rows, part)
            for part, rows, own in zip(parts, tested, values, strict=True)
        ]
        pooled = quadratic_weighted_kappa(np.concatenate(values).round(2), shares[np.concatenate(tests)])
        figures.append((np.mean(kappas), pooled))
    for kind, (exact, low) in zip(("mean of its parts", "pooled"), zip(*figures, strict=True), strict=True):
        print_row(f"{name}, {kind}", [f"{len(train):,}", f"{exact:.4f}", f"{low:.4f}", f"{low - exact:+.4f}"])


def main() -> None:
    args = arguments(__doc__, "fast")
    asap, ellipse = (
        corpora.asap(args.data),
        [corpora.ellipse_train(args.data), corpora.ellipse_test(args.data)],
    )
    print_header(["", "Marks", "Exact", "Low-rank", "Difference"])
    compare("ELLIPSE", ellipse, [part.folds[0]["test"] for part in ellipse], args.fast)
    compare("ASAP", asap, [part.folds[0]["test"] for part in asap], args.fast)


if __name__ == "__main__":
    main()
