"""A class, its marks and a method, turned into results: for one mark, or for several traits."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

from comarker.essays.checks.screening import Screened
from comarker.essays.checks.topic.check import Verdict
from comarker.essays.feedback.comments import Feedback, give_feedback
from comarker.essays.scoring.estimates import Closeness
from comarker.essays.scoring.methods import Method, Opinion
from comarker.essays.scoring.results import Entry, mark_class
from comarker.essays.scoring.totals import combined
from comarker.formats.essays.marksheet import result_sheet
from comarker.formats.tables.writing import Output
from comarker.jobs.assignment.inputs import Class
from comarker.jobs.assignment.mark_sheet import CHANGED, MarkSheet
from comarker.jobs.assignment.marks import Rubric
from comarker.jobs.gradebook import Filling
from comarker.records import Essay, Result, Scale
from comarker.reports.class_report import class_report
from comarker.reports.students import Student, students
from comarker.reports.summary import next_steps, standing
from comarker.text.encoder import TextEncoder
from comarker.wording import Message, joined


@dataclass(frozen=True)
class Marking:
    results: list[Result]
    """In order of id. With traits, their total, which has no numbers unless there are weights."""
    scale: Scale
    closeness: Closeness | None
    summary: str
    table: Output = field(repr=False)
    essays: list[Essay] = field(repr=False)
    """In the order of `results`."""
    topics: list[Verdict | None] = field(repr=False)
    feedback: Mapping[str, Feedback] = field(default_factory=dict, repr=False)
    """By id, if it was asked for."""
    traits: Mapping[str, "Marking"] = field(default_factory=dict, repr=False)
    gradebook: Filling | None = None

    @property
    def students(self) -> list[Student]:
        own = students(self.essays, self.results, self.feedback, self.scale)
        traits = {name: each.students for name, each in self.traits.items()}
        return [
            replace(s, traits={name: each[row] for name, each in traits.items()}) for row, s in enumerate(own)
        ]

    @property
    def standing(self) -> str:
        lines = [
            Message(
                "{aspect} – {comment}",
                aspect=name,
                comment=standing(each.results, each.closeness, each.scale, " "),
            )
            for name, each in self.traits.items()
        ]
        return joined(lines, "\n") or standing(self.results, self.closeness, self.scale)

    def report(self, language: str) -> str:
        return class_report(self.students, self.topics, self.standing, language)


def class_results(
    class_: Class, screened: Sequence[Screened], carried: MarkSheet, method: Method
) -> tuple[list[Result], Opinion]:
    entries = [
        Entry(
            essay.id, own, carried.marks.get(essay.id), CHANGED if essay.id in carried.marked_hashes else None
        )
        for essay, own in zip(class_.essays, screened, strict=True)
    ]
    return mark_class(entries, carried.scale, method)


def mark(
    class_: Class,
    screened: Sequence[Screened],
    carried: MarkSheet,
    method: Method,
    encoder: TextEncoder | None,
    with_feedback: bool = False,
) -> tuple[Marking, Opinion]:
    scale = carried.scale
    results, opinion = class_results(class_, screened, carried, method)
    table = result_sheet(
        class_.essays, results, scale, carried.notes, carried.note_headers, carried.marked_hashes
    )
    notices = dict.fromkeys([*class_.notices, *carried.notices])
    summary = "\n".join([*notices, standing(results, opinion.closeness, scale), *next_steps(results)])
    feedback = (
        give_feedback(
            class_.essays,
            screened,
            results,
            class_.language,
            encoder,
            opinion.scorer,
        )
        if with_feedback
        else {}
    )
    topics = [own.topic for own in screened]
    return Marking(
        results, scale, opinion.closeness, summary, table, class_.essays, topics, feedback
    ), opinion


def mark_traits(
    class_: Class,
    rubric: Rubric,
    methods: Mapping[str, Method],
    encoder: TextEncoder | None,
    with_feedback: bool = False,
) -> tuple[Marking, dict[str, Opinion]]:
    """The class is screened once. Its one mark, or each of its traits, is then scored by its own method."""
    screened = class_.screen(encoder)
    traits: dict[str, Marking] = {}
    opinions: dict[str, Opinion] = {}
    for name, method in methods.items():
        traits[name], opinions[name] = mark(
            class_, screened, rubric.carried[name], method, encoder, with_feedback
        )
    first, carried = next(iter(traits.values())), list(rubric.carried.values())
    if "" in traits:
        return first, opinions
    results, scale = (
        combined({name: each.results for name, each in traits.items()}, rubric.weights, rubric.total),
        rubric.total or first.scale,
    )
    table = result_sheet(
        class_.essays,
        results,
        scale,
        carried[0].notes,
        carried[0].note_headers,
        {id_: seen for each in carried for id_, seen in each.marked_hashes.items()},
        {name: (each.results, each.scale) for name, each in traits.items()},
    )
    feedback = {id_: replace(own, effects=(), most_like=()) for id_, own in first.feedback.items()}
    whole = Marking(results, scale, None, "", table, class_.essays, first.topics, feedback, traits)
    summary = "\n".join([*class_.notices, whole.standing, *next_steps(results, "each trait")])
    return replace(whole, summary=summary), opinions
