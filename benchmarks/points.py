"""Required points: whether they are found, what `contradicts` and `misses_point` flag, and what they cost.

Name the parts to run: `--found`, `--semeval`, `--honest`, `--speed`. `--development` uses the tasks on which the
constants were set.
"""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np

from benchmarks import answers
from benchmarks.answers import Question
from benchmarks.commands import comarker, scratch_home
from benchmarks.harness import arguments, print_header, print_row
from benchmarks.labelled_points import CLASS_SIZE, LabelledClass, labelled_classes
from comarker.essays.scoring.points import Coverage
from comarker.formats.tables.writing import Output, write_table
from comarker.jobs.assignment import Marks, ScreenedClass, Settings
from comarker.records import MARK, Scale
from comarker.runtime.executor import Executor

MARKED, HONEST_CLASSES = 20, 2
FLAGS = ("misses_point", "contradicts")


def coverage_of(question: Question, fast: bool) -> Coverage:
    """As an assignment makes it, without the scoring that these measures do not need."""
    settings = Settings(question.prompt, question.references, fast=fast)
    class_ = ScreenedClass(question.essays, settings, Executor())
    essays, screened = ([its[place] for place in class_.order] for its in (class_.essays, class_.screened))
    return Coverage(
        essays, screened, question.points, class_.references, class_.language, not fast, Executor()
    )


def _answers(task: LabelledClass, points: list[str], fast: bool) -> Iterator[tuple[str, str]]:
    for essays, cases in task.versions():
        coverage = coverage_of(
            Question(task.name, Scale.parse("0-1"), essays, task.prompt, (), (*points,)), fast
        )
        findings = dict(zip((essay.id for essay in coverage.essays), coverage.findings({}), strict=True))
        for case in cases:
            found = findings[case.id][case.point]
            yield case.kind, found.answer
            if case.kind == "present" and found.answer == "yes" and found.span:
                yield (
                    "sentence",
                    "right" if any(a <= sum(found.span) / 2 < b for a, b in case.spans) else "wrong",
                )


def _shares(counts: Counter[tuple[str, str]]) -> list[float | str]:
    totals = Counter[str]()
    for (kind, _), count in counts.items():
        totals[kind] += count

    def share(kind: str, answer: str) -> float:
        return counts[kind, answer] / max(totals[kind], 1)

    return [
        str(totals["present"]),
        1 - share("removed", "yes"),
        share("removed", "no"),
        share("present", "no"),
        share("present", "yes"),
        share("sentence", "right"),
        1 - share("absent", "yes"),
    ]


def found(data: Path, part: str, fast: bool) -> None:
    names = [
        "points made",
        "removed: not yes",
        "removed: no",
        "present: no",
        "present: yes",
        "right sentence",
    ]
    print_header(["", *names, "never made: not yes"])
    for way in ("points",) if fast else ("points", "translated"):
        total = Counter[tuple[str, str]]()
        for task in labelled_classes(data, part):
            total += (counts := Counter(_answers(task, getattr(task, way), fast)))
            print_row(f"{task.name}, {way}", _shares(counts))
        print_row(f"All, {way}", _shares(total))


def semeval(data: Path, development: bool, fast: bool) -> None:
    questions = list(answers.semeval(data, "train" if development else "test-unseen-questions").values())
    counts = Counter[tuple[str, bool]]()
    for question in [q.part(0, CLASS_SIZE) for q in questions[::6]] if development else questions:
        coverage = coverage_of(question, fast)
        flagged = coverage.contradictions()
        counts.update((essay.cells["label"], row in flagged) for row, essay in enumerate(coverage.essays))
    labels = ("contradictory", "correct", "incorrect")
    print_header(["SemEval 2013", "precision", *(f"{label}: flagged" for label in labels)])
    precision = counts["contradictory", True] / max(sum(counts[label, True] for label in labels), 1)
    shares = (f"{counts[label, True]} of {counts[label, True] + counts[label, False]}" for label in labels)
    print_row(f"{counts.total()} answers", [precision, *shares])


def _flags(question: Question, fast: bool) -> Iterator[list[bool]]:
    """Scores come from the fast features either way, and the rest from the encoders unless `fast`."""
    marks = Marks({MARK: {essay.id: float(essay.mark) for essay in question.essays[:MARKED]}})
    assignment = question.assignment(fast)
    assignment.encoder = None
    for result in assignment.score(marks).results:
        yield [flag in result.flags for flag in FLAGS] + [result.mark is None]


def honest(data: Path, part: str, fast: bool) -> None:
    """Real classes with 20 marks. Some of their essays do lack a point or get a fact wrong, so these are upper bounds."""
    corpora = answers.asap(data), answers.commonlit(data), answers.asap_sas(data), answers.zh_ads(data)
    questions = {question.name: question for corpus in corpora for question in corpus.values()}
    listed = [
        replace(questions[t.name], points=(*t.points,))
        for t in labelled_classes(data, part)
        if t.name in questions
    ]
    others = [questions[f"ASAP {number}"] for number in (("2",) if part == "development" else ("4", "7"))]
    print_header(["", "essays", "misses_point, of the unmarked", "contradicts"])
    for name, tasks in {
        "With points": listed,
        "Without": [replace(q, points=()) for q in listed] + others,
    }.items():
        every = []
        for task in tasks:
            classes = (task.part(CLASS_SIZE * number, CLASS_SIZE) for number in range(1, HONEST_CLASSES + 1))
            every += (rows := [row for class_ in classes for row in _flags(class_, fast)])
            print_row(f"{name}: {task.name}", _rates(rows))
        print_row(f"{name}: all", _rates(every))


def _rates(rows: list[list[bool]]) -> list[float | str]:
    misses, contradicts, unmarked = np.array(rows).T
    return [str(len(rows)), misses[unmarked].mean(), contradicts.mean()]


def speed(data: Path, fast: bool) -> None:
    """The whole command on one core, with an empty cache."""
    task = next(task for task in labelled_classes(data, "development") if task.name == "ASAP 3")
    command = ["score", "in.csv", "-o", "out.csv", "--jobs", "1", "--scale", "0-3", *["--fast"] * fast]
    print_header(["ASAP 3, processor seconds", "no points", "5 points", "ratio"])
    for size in (CLASS_SIZE, 1700 if fast else 120):
        essays, times = answers.asap(data)["3"].essays[:size], []
        rows = [{"id": e.id, "text": e.text, "mark": e.mark * (n < MARKED)} for n, e in enumerate(essays)]
        for more in ([], ["--points", "points.txt"]):
            with scratch_home():
                Path("points.txt").write_text("\n".join(task.points), encoding="utf-8")
                write_table(Output(list(rows[0]), rows), Path("in.csv"))
                times.append(comarker(*command, *more).own_seconds)
        print_row(f"{size} essays", [*times, times[1] / times[0]])


def main() -> None:
    args = arguments(__doc__, "fast", "development", "found", "semeval", "honest", "speed")
    part = "development" if args.development else "test"
    if args.found:
        found(args.data, part, args.fast)
    if args.semeval:
        semeval(args.data, args.development, args.fast)
    if args.honest:
        honest(args.data, part, args.fast)
    if args.speed:
        speed(args.data, args.fast)


if __name__ == "__main__":
    main()
