"""What earlier tasks' marks are worth on a new task, in classes of 40.

Half of each class is kept for measuring. The marks come from the other half: first those that `mark_next` asks for,
then others at random. An earlier task is another prompt's class with 20 random marks. With --development, the ELLIPSE
prompts are the other half of them, and the ASAP essays are the first 40 of the 80 that are used.
"""

import time
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from benchmarks import corpora
from benchmarks.harness import arguments, interval_figures, print_header, print_row, qwk, rounded
from benchmarks.screened import Sample, ScreenedCorpus, screened
from benchmarks.tasks import ASAP_ESSAYS
from comarker.essays.scoring.prior import Prior, builtin_prior
from comarker.essays.scoring.standard import PastTask, Standard
from comarker.text.encoder_store import install
from comarker.text.languages import ENGLISH

CLASS_SIZE, POOL, CLASSES = 40, 60, 40
STAGES = (0, 5, 10, 20)
ON_ASAP, ON_ELLIPSE = 0, 1
"""The built-in prior's two models."""


def prior_from(model: int, fast: bool) -> Prior:
    """Only the built-in model that was fitted on the other corpus, and the tagger's error rate."""
    whole = builtin_prior("en", None if fast else install(ENGLISH.essay_encoder).fingerprint, False)
    one = replace(whole, weights=whole.weights[:, [model]], offsets=whole.offsets[[model]], mix=np.ones(1))
    return one if fast else one.with_errors()


def ellipse_tasks(data: Path, development: bool, fast: bool) -> list[ScreenedCorpus]:
    corpus = corpora.ellipse_test(data)
    by_prompt = [np.flatnonzero(np.array(corpus.prompts) == prompt) for prompt in sorted(set(corpus.prompts))]
    large = [rows[:POOL] for rows in by_prompt if len(rows) >= CLASS_SIZE]
    return [screened(corpus.part(rows), data, fast) for rows in large[not development :: 2]]


def asap_tasks(data: Path, development: bool, fast: bool) -> list[ScreenedCorpus]:
    start = ASAP_ESSAYS + CLASS_SIZE * (not development)
    return [
        screened(corpus.part(range(start, start + CLASS_SIZE)), data, fast) for corpus in corpora.asap(data)
    ]


def past_task(task: ScreenedCorpus, prior: Prior, random: np.random.Generator) -> PastTask:
    rows = random.permutation(len(task.corpus.ids))[:CLASS_SIZE]
    sample, marks = (
        task.sample(prior, rows),
        np.where(np.arange(len(rows)) < 20, task.corpus.marks[rows], np.nan),
    )
    return sample.assignment.past_task(sample.marks(marks))


def one_class(sample: Sample, task: ScreenedCorpus, rows: np.ndarray) -> list[list[float]]:
    """For each stage: QWK, the share inside the interval, the error that is told, the true one, and the verdict."""
    corpus, marks, figures = task.corpus, np.full(CLASS_SIZE, np.nan), []
    truth, tested, queue = corpus.marks[rows], np.arange(CLASS_SIZE // 2, CLASS_SIZE), []
    for stage in STAGES:
        for row in [*queue, *range(CLASS_SIZE // 2)]:
            if np.isfinite(marks).sum() < stage:
                marks[row] = truth[row]
        prediction, estimates = sample.predict(marks, tested)
        queue = [row for row in queue if np.isnan(marks[row])] or sample.places(prediction.to_mark)
        values, told, agreement = estimates.values[tested], prediction.closeness, prediction.agreement
        error = np.abs(rounded(values, corpus.scale) - truth[tested]).mean()
        errors = (
            np.array([told.error, error] if told and told.calibrated else [np.nan] * 2) / corpus.scale.span
        )
        inside = interval_figures(estimates, tested, truth[tested], corpus)[0]
        figures.append(
            [qwk(values, rows[tested], corpus), inside, *errors, bool(agreement and not agreement.holds)]
        )
    return figures


def trials(
    tasks: Sequence[ScreenedCorpus], new: Sequence[ScreenedCorpus], prior: Prior, counts: Sequence[int]
) -> np.ndarray:
    """By class, number of earlier tasks, stage and figure. `new` has each of `tasks` as it is marked when it is new."""
    random, figures = np.random.default_rng(0), []
    past = [[past_task(task, prior, random) for _ in range(2)] for task in tasks]
    for number in range(CLASSES):
        task = new[number % len(new)]
        rows = random.permutation(len(task.corpus.ids))[:CLASS_SIZE]
        earlier = [
            past[n][random.integers(2)] for n in random.permutation(len(tasks)) if n != number % len(new)
        ]
        samples = [task.sample(prior, rows, standard=Standard(earlier[:count])) for count in counts]
        for sample in samples[1:]:  # measured once for them all
            sample.assignment.texts, sample.assignment.tasks = (
                samples[0].assignment.texts,
                samples[0].assignment.tasks,
            )
        figures.append([one_class(sample, task, rows) for sample in samples])
    return np.array(figures)


def report(name: str, counts: Sequence[int], figures: np.ndarray) -> None:
    for count, by_class in zip(counts, figures.swapaxes(0, 1), strict=True):
        means, at_five = by_class.mean(axis=0), by_class[:, STAGES.index(5)]
        told = at_five[np.isfinite(at_five[:, 2]), 2:4]
        errors = "{:.3f}; {:.3f}".format(*told.mean(axis=0)) if len(told) else ""
        shares = (
            [f"{len(told) / len(by_class):.0%}", errors, f"{at_five[:, 4].mean():.0%}"] if count else [""] * 3
        )
        print_row(name, [str(count), *means[:, 0], means[1:, 1].min(), *shares])


def rescoring(tasks: Sequence[ScreenedCorpus], prior: Prior) -> None:
    random, task = np.random.default_rng(0), tasks[0]
    earlier = [past_task(tasks[1 + number % (len(tasks) - 1)], prior, random) for number in range(30)]
    rows, seconds = np.arange(CLASS_SIZE), []
    for standard in (Standard(), Standard(earlier)):
        sample, times = task.sample(prior, rows, standard=standard), []
        for count in range(21):
            start = time.process_time()
            sample.assignment.score(sample.marks(np.where(rows < count, task.corpus.marks[rows], np.nan)))
            times.append(time.process_time() - start)
        seconds.append(np.mean(times[1:]))
    print(
        f"\nRescoring after each of 20 marks takes {seconds[0] * 1000:.0f} ms of processor time with no earlier task, and {seconds[1] * 1000:.0f} ms with 30."
    )


def main() -> None:
    args = arguments(__doc__, "development", "fast")
    tasks, prior = ellipse_tasks(args.data, args.development, args.fast), prior_from(ON_ASAP, args.fast)
    table = {row["id"]: row for row in corpora.rows(args.data / "essays" / "ellipse" / "test.csv")}

    def marked(marks_of) -> list[ScreenedCorpus]:
        return [replace(task, corpus=replace(task.corpus, marks=marks_of(task.corpus))) for task in tasks]

    lower = marked(lambda corpus: rounded(corpus.marks - corpus.scale.span / 5, corpus.scale))
    grammar = marked(lambda corpus: np.array([float(table[id_]["Grammar"]) for id_ in corpus.ids]))
    with_five = ("With 5 marks: calibrated", "Error told; true", "Said to disagree")
    print_header(["", "Earlier tasks", *(f"{n} marks" for n in STAGES), "Inside interval", *with_five])
    report("ELLIPSE", (0, 1, 3, 8), trials(tasks, tasks, prior, (0, 1, 3, 8)))
    for name, new in (("ELLIPSE, a fifth lower", lower), ("ELLIPSE, for grammar", grammar)):
        report(name, (0, 3), trials(tasks, new, prior, (0, 3)))
    asap = asap_tasks(args.data, args.development, args.fast)
    report("ASAP", (0, 3), trials(asap, asap, prior_from(ON_ELLIPSE, args.fast), (0, 3)))
    rescoring(tasks, prior)


if __name__ == "__main__":
    main()
