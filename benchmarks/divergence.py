"""The three published off-topic methods, 10-fold by prompt. --write also saves the built-in neighbours and lines."""

from collections.abc import Sequence
from dataclasses import asdict

import numpy as np

from benchmarks import corpora
from benchmarks.harness import arguments, print_header, print_row, write_arrays, write_fitted
from benchmarks.offtopic import POOLED, pooled, precision_recall_f1
from benchmarks.tasks import Cohort, ellipse_cohorts, hsk_cohorts
from comarker.essays.checks.topic.divergence import METHODS, CohortScores, Lexicon, fit_line, score_cohort
from comarker.runtime.executor import Executor
from comarker.text.encoder import Encoder
from comarker.text.languages import ENGLISH, Language


def cross_validated(
    method: str, cohorts: Sequence[Cohort], scores: Sequence[CohortScores]
) -> list[np.ndarray]:
    lines = {}
    for fold in {cohort.task.fold for cohort in cohorts}:
        train = [n for n, cohort in enumerate(cohorts) if cohort.task.fold != fold]
        lines[fold] = fit_line(method, [scores[n] for n in train], [cohorts[n].off_topic for n in train])
    return [
        own.scores < lines[cohort.task.fold].threshold(own)
        for cohort, own in zip(cohorts, scores, strict=True)
    ]


def by_protocol(flags: Sequence[np.ndarray], cohorts: Sequence[Cohort], chosen: np.ndarray) -> np.ndarray:
    """The paper's way: figures for each cohort, averaged over each fold and then over the folds."""
    figures = np.array([precision_recall_f1(own, c.off_topic) for own, c in zip(flags, cohorts, strict=True)])
    folds = np.array([cohort.task.fold for cohort in cohorts])
    return np.mean([figures[chosen & (folds == fold)].mean(axis=0) for fold in set(folds[chosen])], axis=0)


def report(title: str, cohorts: Sequence[Cohort], lexicon: Lexicon) -> list[CohortScores]:
    scores = [score_cohort(cohort.texts, cohort.task.language, lexicon) for cohort in cohorts]
    flags = {method: cross_validated(method, cohorts, scores) for method in METHODS}
    divergences = np.array([each.divergence for each in scores])
    bands = np.argsort(np.argsort(divergences)) * 5 // len(cohorts)
    groups = {
        "All cohorts": bands >= 0,
        "With off-topic essays": np.array([c.off_topic.any() for c in cohorts]),
    }
    for band in range(5):
        groups[f"div {divergences[bands == band].min():.3f} to {divergences[bands == band].max():.3f}"] = (
            bands == band
        )
    print_header([title, *(f"{method}: P, R, F1" for method in METHODS)])

    def cell(figures: Sequence[float | str]) -> str:
        return ", ".join(f if isinstance(f, str) else f"{f:.2f}" for f in figures)

    for name, chosen in groups.items():
        print_row(name, [cell(by_protocol(flags[method], cohorts, chosen)) for method in METHODS])
    print_row(
        f"Pooled, and {POOLED[-1].lower()}", [cell(pooled(flags[method], cohorts)) for method in METHODS]
    )
    return scores


def write_neighbours(language: Language) -> None:
    lexicon = Lexicon.general(language, Encoder(language.topic_encoder, Executor()))
    write_arrays(f"neighbours_{language.code}", {"neighbours": lexicon.neighbours.astype(np.int16)})


def main() -> None:
    args = arguments(__doc__, "write")
    lines = {}
    for name, cohorts in (("ELLIPSE", ellipse_cohorts(args.data)), ("HSK", hsk_cohorts(args.data))):
        language, labels = cohorts[0].task.language, [cohort.off_topic for cohort in cohorts]
        if args.write:
            write_neighbours(language)
        scores = report(name, cohorts, Lexicon.built_in(language))
        lines[language.code] = {method: asdict(fit_line(method, scores, labels)) for method in METHODS}
    corpus = [ENGLISH.prepare(text) for text in corpora.ellipse_train(args.data).texts]
    report(
        "ELLIPSE, its training part as background",
        ellipse_cohorts(args.data),
        Lexicon.from_corpus(corpus, ENGLISH, None),
    )
    if args.write:
        write_fitted("divergence", lines)


if __name__ == "__main__":
    main()
