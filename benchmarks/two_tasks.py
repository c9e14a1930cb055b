"""Whether marks on one task are kept from calibrating another, with no prompt to go by.

With --development, classes come from the essays that the constants were set on: the first 300 of each ASAP prompt,
and the ELLIPSE and HSK prompts of even folds. Without it, they come from the others.
"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from benchmarks.harness import arguments, print_header, print_row
from benchmarks.tasks import ASAP_ESSAYS, Task, all_tasks
from comarker.essays.scoring.prior import builtin_prior
from comarker.jobs.assignment import Assignment, Marks, Settings
from comarker.records import MARK, Essay, Rubric, Scale
from comarker.runtime.executor import Executor

CLASS_SIZE, MARKS, TRIALS = 30, 20, 40
RUBRIC = Rubric.of(Scale(0, 10))
COLUMNS = (
    "Second task noticed",
    "Same task doubted",
    "Model: other task noticed",
    "Model: same task doubted",
)


def pools(tasks: Sequence[Task], corpus: str, development: bool) -> list[Task]:
    part = slice(ASAP_ESSAYS) if development else slice(ASAP_ESSAYS, None)
    if corpus == "asap":
        return [replace(task, texts=task.texts[part]) for task in tasks if task.corpus == corpus]
    return [t for t in tasks if t.corpus == corpus and (t.fold % 2 == 0) == development]


def trial(first: Task, second: Task, random: np.random.Generator) -> list[float]:
    """Which essays are told apart depends on no mark's value, so the marks are made up, and there is no prior."""

    def class_of(cohort: str, task: Task, rows: np.ndarray) -> list[Essay]:
        return [Essay(f"{cohort}{row}", task.texts[row], cohort=cohort) for row in rows[:CLASS_SIZE]]

    rows = random.permutation(len(first.texts))
    marked, same = class_of("a", first, rows), class_of("b", first, rows[CLASS_SIZE:])
    other = class_of("b", second, random.permutation(len(second.texts)))
    marks = Marks({MARK: {essay.id: float(random.integers(11)) for essay in marked[:MARKS]}})
    settings = Settings(fast=True, prior=builtin_prior("zh", None))
    model = Assignment(marked, RUBRIC, settings, Executor()).trained(marks)

    def doubted(essays: list[Essay], settings: Settings, marks: Marks) -> float:
        assignment = Assignment(essays, RUBRIC, settings, Executor())
        elsewhere = assignment.predict(marks)[0].other_task
        sound = [e.id for e, s in zip(assignment.essays, assignment.screened, strict=True) if not s.withheld]
        return float(np.mean([assignment.rows[id_] in elsewhere for id_ in sound if id_[0] == "b"]))

    together = [doubted(marked + later, settings, marks) for later in (other, same)]
    return together + [doubted(later, Settings(model=model), Marks()) for later in (other, same)]


def main() -> None:
    args, random = arguments(__doc__, "development"), np.random.default_rng(0)
    print_header(["", "Prompts", *COLUMNS])
    for corpus in ("asap", "ellipse", "hsk"):
        tasks = [
            t for t in pools(all_tasks(args.data), corpus, args.development) if len(t.texts) >= CLASS_SIZE
        ]
        figures = []
        for _ in range(TRIALS):
            first = random.choice([task for task in tasks if len(task.texts) >= 2 * CLASS_SIZE])
            figures.append(trial(first, random.choice([task for task in tasks if task is not first]), random))
        print_row(corpus.upper(), [str(len(tasks)), *(f"{share:.1%}" for share in np.mean(figures, axis=0))])


if __name__ == "__main__":
    main()
