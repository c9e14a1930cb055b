"""Traits on ASAP++ (the official folds) and on ELLIPSE's training part (5 folds), each through the default scorer."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from benchmarks import corpora
from benchmarks.corpora import Corpus
from benchmarks.harness import arguments, print_header, print_row, qwk
from benchmarks.screened import ScreenedCorpus, screened
from comarker.essays.scoring.prior import Prior
from comarker.records import Scale
from fitting.priors import english_moments, fit_prior
from fitting.proofreader.examples import labelled_ids

ASAP_SCALES = {"1": "1-6", "2": "1-6", "3": "0-3", "4": "0-3", "5": "0-4", "6": "0-4"}


def held_out(item: ScreenedCorpus, prior: Prior, trait: Corpus) -> tuple[float, float, float]:
    """QWK, averaged over the folds, and the RMSE of `estimate` with and without variance matching."""
    sample, kappas, misses = replace(item, corpus=trait).sample(prior), [], []
    for fold in trait.folds:
        tested = np.isin(np.arange(len(trait.ids)), fold["test"]) & ~np.isnan(trait.marks)
        prediction, estimates = sample.predict(np.where(tested, np.nan, trait.marks))
        scorer, values = prediction.method, estimates.values[tested]
        shares = np.interp(
            (values - trait.scale.low) / trait.scale.span, scorer.steps_.shares, scorer.steps_.means
        )
        kappas.append(qwk(values, np.flatnonzero(tested), trait))
        misses.append(np.array([values, trait.scale.low + trait.scale.span * shares]) - trait.marks[tested])
    return float(np.mean(kappas)), *np.sqrt(np.mean(np.hstack(misses) ** 2, axis=1))


def asap_traits(data: Path, corpus: Corpus) -> dict[str, Corpus]:
    table = {row["essay_id"]: row for row in corpora.rows(data / "essays" / "asap" / "asap_plus_plus.csv")}
    own = [table.get(id_, {}) for id_ in corpus.ids]
    names = [name for name, cell in own[0].items() if cell and name not in ("essay_id", "essay_set", "score")]
    scale = Scale.parse(ASAP_SCALES[corpus.name[-1]])
    return {
        name: replace(corpus, scale=scale, marks=np.array([float(row.get(name) or "nan") for row in own]))
        for name in names
    }


def main() -> None:
    data = arguments(__doc__).data
    sources, kappas = english_moments(data, False), []
    print_header(["ASAP++", "QWK"])
    for corpus in corpora.asap(data)[: len(ASAP_SCALES)]:
        item, prior = screened(corpus, data, False), fit_prior(sources, corpus.name)
        own = {name: held_out(item, prior, trait)[0] for name, trait in asap_traits(data, corpus).items()}
        kappas += own.values()
        print_row(
            corpus.name, [", ".join(f"{name.replace('_', ' ')} {value:.3f}" for name, value in own.items())]
        )
    print_row("Mean", [np.mean(kappas)])

    corpus, table = corpora.ellipse_train(data), corpora.rows(data / "essays" / "ellipse" / "train.csv")
    seen = labelled_ids()
    table = [row for row in table if row["text_id"] not in seen]
    corpus = corpus.part([row for row, id_ in enumerate(corpus.ids) if id_ not in seen])
    corpus = replace(corpus, folds=corpora.seeded_folds(len(table)))
    item, prior, figures = screened(corpus, data, False), fit_prior(sources, "ellipse"), []
    print_header(["ELLIPSE", "QWK", "RMSE", "RMSE without variance matching"])
    for name in corpora.ELLIPSE_TRAITS:
        figures.append(
            held_out(item, prior, replace(corpus, marks=np.array([float(row[name]) for row in table])))
        )
        print_row(name, figures[-1])
    print_row("Mean", np.mean(figures, axis=0))


if __name__ == "__main__":
    main()
