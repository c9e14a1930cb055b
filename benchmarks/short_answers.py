"""Agreement with people on answers that are marked for what they say, with and without points and references.

With 20 marks by default. `--folds` cross-validates all of ASAP-SAS, and `--development` uses answers apart from
those that are reported.
"""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np

from benchmarks import answers
from benchmarks.answers import Question
from benchmarks.harness import arguments, print_header, print_row
from benchmarks.screened import Sample
from comarker.essays.evaluation.agreement import quadratic_weighted_kappa
from comarker.essays.evaluation.metrics import rounded
from comarker.essays.scoring.points import propose_points
from comarker.text.languages import commonest_language, language_of

MARKS, DRAWS, FOLDS = 20, 10, 5
SAS_CLASS, SAS_CLASSES, COMMONLIT_CLASS, ZH_ADS_CLASS = 200, 3, 80, 60


def _agreement(question: Question, sample: Sample, given: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The scores and the marks of the answers whose marks are not `given`."""
    marks = np.array([float(essay.mark) for essay in question.essays])
    scores = rounded(sample.predict(np.where(given, marks, np.nan))[1].values, question.scale)
    return scores[~given], marks[~given]


def _sample(question: Question, fast: bool) -> Sample:
    return Sample(question.assignment(fast), [essay.id for essay in question.essays])


def with_few_marks(question: Question, fast: bool) -> float:
    """The mean over seeded draws of the marked answers. A draw that leaves QWK undefined counts as 0."""
    sample, random = _sample(question, fast), np.random.default_rng(0)
    draws = (random.permutation(len(question.essays)) < MARKS for _ in range(DRAWS))
    return float(
        np.mean([quadratic_weighted_kappa(*_agreement(question, sample, given)) or 0 for given in draws])
    )


def cross_validated(question: Question, fast: bool) -> float:
    sample, folds = _sample(question, fast), np.arange(len(question.essays)) % FOLDS
    return quadratic_weighted_kappa(
        *np.hstack([_agreement(question, sample, folds != k) for k in range(FOLDS)])
    )


def three_ways(question: Question) -> Iterator[Question]:
    """With no reference, with its references, and with the points that are proposed from them as well."""
    language = commonest_language(essay.text for essay in question.essays)
    usable = (text for text in question.references if language_of(text) is language)  # a formula is refused
    question = replace(question, references=tuple(usable))
    yield replace(question, references=())
    yield question
    yield replace(question, points=tuple(propose_points("", question.references, language)))


def summaries(data: Path) -> Iterator[Question]:
    """CommonLit has no model answer. One from outside the class, at the 90th percentile of marks, stands for it."""
    for question in answers.commonlit(data).values():
        others = sorted(question.essays[-100:], key=lambda essay: int(essay.mark))
        yield replace(question.part(200, COMMONLIT_CLASS), references=(others[90].text,))


def main() -> None:
    args = arguments(__doc__, "fast", "folds", "references", "development")
    sas = answers.asap_sas(args.data)
    if args.folds:
        print_header(["5-fold", "QWK", "two raters"])
        rows = []
        for question in sas.values():
            raters = np.array(
                [[float(e.cells[name]) for e in question.essays] for name in ("score1", "score2")]
            )
            rows.append([cross_validated(question, args.fast), quadratic_weighted_kappa(*raters)])
            print_row(question.name, rows[-1])
        print_row("Mean", np.mean(rows, axis=0))
    elif args.references:
        print_header([f"{MARKS} marks", "alone", "with references", "and their points"])
        chinese = (question.part(0, ZH_ADS_CLASS) for question in answers.zh_ads(args.data).values())
        for name, questions in {"CommonLit": summaries(args.data), "zh_ads": chinese}.items():
            rows = [
                [with_few_marks(way, args.fast) for way in three_ways(question)] for question in questions
            ]
            print_row(f"{name}, {len(rows)} questions", np.mean(rows, axis=0))
    else:
        print_header([f"{MARKS} marks", "without points", "with points"])
        rows = []
        for number in ("2",) if args.development else ("1", "5", "6"):
            classes = [sas[number].part(SAS_CLASS * n, SAS_CLASS) for n in range(SAS_CLASSES)]
            figures = [
                [with_few_marks(way, args.fast) for way in (replace(c, points=()), c)] for c in classes
            ]
            rows.append(np.mean(figures, axis=0))
            print_row(sas[number].name, rows[-1])
        print_row("Mean", np.mean(rows, axis=0))


if __name__ == "__main__":
    main()
