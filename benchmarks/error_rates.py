"""What the tagger's error rate adds to the scorer, in classes of 200 with few marks.

Each ASAP prompt is one class, scored with a prior from the other prompts' classes. ELLIPSE's classes have
the built-in prior's ASAP model alone. Essays are not screened. With --development they come from the training
part of ASAP's fold 0, and from ELLIPSE's training essays that the tagger has not seen.
"""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np

from benchmarks import corpora
from benchmarks.harness import arguments, prepared, print_header, print_row, qwk
from comarker.essays.scoring.features import Texts
from comarker.essays.scoring.prior import Prior, builtin_prior
from comarker.essays.scoring.scorer import GpScorer
from fitting.priors import Moments, linear_prior
from fitting.proofreader.examples import labelled_ids

CLASS_SIZE, CLASSES, ELLIPSE_DEVELOPMENT = 200, 20, 500
STAGES = (0, 10, 20, 50)


def accuracies(corpus: corpora.Corpus, texts: Texts, prior: Prior, seed: int) -> Iterator[float]:
    """The marks are those that the scorer asks for, among 90% of the class, so that each seed asks for others."""
    random = np.random.default_rng(seed)
    rows = random.permutation(len(texts))[:CLASS_SIZE]
    essays, marks = texts.part(rows), np.full(len(rows), np.nan)
    scorer, offered = GpScorer(corpus.scale, prior).fit(essays, marks), random.random(len(rows)) < 0.9
    for stage in STAGES:
        if wanted := stage - np.isfinite(marks).sum():
            chosen = scorer.choose(essays, np.flatnonzero(offered & np.isnan(marks)), wanted)
            marks[chosen] = corpus.marks[rows[chosen]]
            scorer.fit(essays, marks)
        yield qwk(scorer.estimates_.values[np.isnan(marks)], rows[np.isnan(marks)], corpus)


def cases(data: Path, development: bool) -> Iterator[tuple[corpora.Corpus, Texts, Prior]]:
    classes = []
    for corpus in corpora.asap(data):
        pool = corpus.folds[0]["train" if development else "test"]
        classes.append(
            corpus.part(np.random.default_rng(0).choice(pool, min(CLASS_SIZE, len(pool)), replace=False))
        )
    texts = {corpus.name: prepared(corpus, False) for corpus in classes}
    sources = {corpus.name: Moments.of(corpus, texts[corpus.name].features) for corpus in classes}
    yield from ((corpus, texts[corpus.name], linear_prior(sources, corpus.name)) for corpus in classes)

    ellipse = corpora.ellipse_train(data) if development else corpora.ellipse_test(data)
    if development:
        rows, seen = range(len(ellipse.ids))[-ELLIPSE_DEVELOPMENT:], labelled_ids()
        ellipse = ellipse.part([row for row in rows if ellipse.ids[row] not in seen])
    essays = prepared(ellipse, False)
    weights = builtin_prior("en", essays.encoder.fingerprint).weights[:, :1]
    means = np.array([part.mean @ weights for part in sources.values()])
    of_asap = replace(
        linear_prior(sources), weights=weights, offsets=-means.mean(axis=0), task_variance=means.var()
    )
    yield ellipse, essays, of_asap


def main() -> None:
    args, rows = arguments(__doc__, "development"), {}
    print_header(["QWK without and with the error rate", *(f"{stage} marks" for stage in STAGES)])
    for corpus, texts, prior in cases(args.data, args.development):
        runs = [
            [list(accuracies(corpus, texts, p, seed)) for seed in range(CLASSES)]
            for p in (prior, prior.with_errors())
        ]
        rows[corpus.name] = np.mean(runs, axis=1)
    rows["ASAP mean"] = np.mean(
        [figures for name, figures in rows.items() if name.startswith("asap")], axis=0
    )
    for name, figures in rows.items():
        print_row(name, [f"{without:.3f}, {with_:.3f}" for without, with_ in figures.T])


if __name__ == "__main__":
    main()
