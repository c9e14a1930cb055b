"""One student's grades and errors over a class's tasks."""

import json
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import asdict, dataclass, field, replace
from functools import partial
from typing import Literal

from comarker.essays.feedback.comments import NOT_PROSE, Feedback
from comarker.essays.feedback.corrections import KIND_NAMES
from comarker.reports.charts import Axis, Chart
from comarker.reports.students import Student
from comarker.runtime.build import build
from comarker.web.class_view import ClassView
from comarker.web.identity import Person
from comarker.web.pages import ItemRequest
from comarker.web.state import Derived
from comarker.web.store import feedback
from comarker.web.store.core import Item, Tables
from comarker.wording import Message

EXAMPLES, MOST_TICKS = 6, 12
ERROR_STYLES = ("bad", "warn", "main")
"""One for each kind of error that is drawn."""


@dataclass(frozen=True)
class Outcome:
    """One essay, as its writer may see it."""

    basis: Literal["mark", "machine", "absent", "none"] = "none"
    grade: str = ""
    share: float | None = None
    """The grade's place on the scale, from 0 to 1."""
    traits: list[tuple[str, str, bool]] = field(default_factory=list)
    """Each criterion that has a grade, that grade, and whether it is the teacher's."""
    length: int = 0
    """In words, or Chinese characters. It is 0 for what was not proofread."""
    mistakes: list[tuple[str, str]] = field(default_factory=list)
    """Each one's kind and correction."""

    def rate(self, kind: str) -> float:
        return 100 * sum(kind == own for own, _ in self.mistakes) / self.length


@dataclass(frozen=True)
class Step:
    number: int
    task: Item
    essay: str
    outcome: Outcome | None
    """None if the task could not be opened."""


def _outcome(view: ClassView, student: Student, said: Feedback) -> Outcome:
    result, scale = student.result, student.scale
    if result.id in view.absent:
        return Outcome("absent")
    proofread = replace(student, feedback=said)
    outcome = Outcome(
        traits=[(name, s.grade, s.result.mark is not None) for name, s in student.traits.items() if s.grade],
        length=view.assignment.language.amount(student.essay.text) * NOT_PROSE.isdisjoint(result.flags),
        mistakes=[(each.mistake.kind, each.label) for each in proofread.corrections],
    )
    if not student.grade or result.score is None:
        return outcome
    basis: Literal["mark", "machine"] = "machine" if result.mark is None else "mark"
    return replace(outcome, basis=basis, grade=student.grade, share=(result.score - scale.low) / scale.span)


def _outcomes(request: ItemRequest, id_: str) -> bytes:
    with request.app.store.tables() as tables:
        task = tables.item(id_)
    view = ClassView(replace(request, item=task), wait=True)
    view.proofread()
    said = view.assignment.feedback(view.marks)
    return json.dumps(
        {s.essay.id: asdict(_outcome(view, s, said[s.essay.id])) for s in view.students}
    ).encode()


def _stamp(tables: Tables, task: Item) -> str:
    struck = {key: edits.struck for key, edits in feedback.stored(tables, task.id).items() if edits.struck}
    return ClassView.stamp(tables, task, build(), sorted(struck.items()), feedback.strikes(tables, task.id))


def steps(request: ItemRequest, person: Person, tasks: Sequence[Item]) -> list[Step]:
    """For those of a class's `tasks` that hold the student. Raises Unfinished while any is being worked out."""
    with request.app.store.tables() as tables:
        stamps = {task.id: _stamp(tables, task) for task in tasks if task.id in person.work}
    stage = Message("Reading the student's tasks")
    work = partial(request.app.derived, "outcomes", stamps, partial(_outcomes, request), stage)
    found: Derived = request.result("student", stamps, work)

    def step(number: int, task: Item) -> Step:
        essay, stored = person.work[task.id].id, found[task.id]
        fields = json.loads(stored).get(essay) if isinstance(stored, bytes) else None
        return Step(number, task, essay, fields and Outcome(**fields))

    return [step(number, task) for number, task in enumerate(tasks, 1) if task.id in stamps]


def commonest_errors(steps: Sequence[Step]) -> list[tuple[str, int, str]]:
    """Each kind, how often it was found, and the corrections that were needed most."""
    kinds = defaultdict[str, Counter[str]](Counter)
    for step in reversed(steps):  # so that of corrections that are as common, the latest are shown
        for kind, correction in step.outcome.mistakes if step.outcome else ():
            kinds[kind][correction] += 1
    return [
        (
            kind,
            made.total(),
            " · ".join(f"{text} ({n})" if n > 1 else text for text, n in made.most_common(EXAMPLES)),
        )
        for kind, made in sorted(kinds.items(), key=lambda entry: -entry[1].total())
    ]


def _task_axis(steps: Sequence[Step]) -> Axis:
    ticks = [(float(step.number), str(step.number)) for step in steps[:: len(steps) // MOST_TICKS + 1]]
    return Axis(Message("Task"), steps[0].number - 0.5, steps[-1].number + 0.5, ticks)


def grade_chart(steps: Sequence[Step]) -> Chart:
    """Tasks have scales of their own, so each grade is drawn by its place on its scale."""
    up = Axis(Message("Place on the scale (%)"), -0.04, 1.04, [(n / 4, str(25 * n)) for n in range(5)])
    legend = [("main", Message("teacher's mark")), ("warn", Message("machine's score"))]
    chart = Chart(Message("Grades over time"), _task_axis(steps), up, legend)
    graded = [(s.number, o.share, o) for s in steps if (o := s.outcome) and o.share is not None]
    chart.line([(number, share) for number, share, _ in graded], "guide")
    for number, share, outcome in graded:
        chart.dot(number, share, "main" if outcome.basis == "mark" else "warn", outcome.grade)
    return chart


def error_chart(steps: Sequence[Step]) -> Chart:
    read = {step.number: step.outcome for step in steps if step.outcome and step.outcome.length}
    kinds = dict(zip((kind for kind, *_ in commonest_errors(steps)), ERROR_STYLES, strict=False))
    highest = max((outcome.rate(kind) for outcome in read.values() for kind in kinds), default=0)
    chart = Chart(
        Message("Commonest errors over time"),
        _task_axis(steps),
        Axis.between(Message("In 100 words"), 0, max(highest, 1) * 1.08),
        [(style, KIND_NAMES[kind]) for kind, style in kinds.items()],
    )
    for kind, style in reversed(kinds.items()):  # the commonest is drawn last, over the others
        rates = [(number, outcome.rate(kind)) for number, outcome in read.items()]
        chart.line(rates, style)
        for number, rate in rates:
            chart.dot(number, rate, style, f"{rate:.1f}")
    return chart
