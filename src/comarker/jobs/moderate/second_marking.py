"""The machine's score for every marked essay, made without its own mark and on the typical marker's standard."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from comarker.errors import ComarkerError
from comarker.essays.evaluation.markers import Marker, Panel
from comarker.essays.evaluation.referrals import Compared
from comarker.essays.scoring.results import CHANGED
from comarker.jobs.assignment import Assignment, Marks
from comarker.records import Essay, Rubric, Scale
from comarker.wording import Message

MAX_LEARNT = 2000
"""The other essays are scored from these marks a chunk at a time, which bounds the memory."""
LEARNT_FROM_EACH_TASK = 30
PLAIN_TO_SEE = frozenset({"too_short", "outside_length", "misses_point"})
"""Flags for what the first marker saw too, and has allowed for. They refer nothing."""


def only_scale(rubric: Rubric) -> Scale:
    if len(rubric.traits) > 1:
        cause = Message("One mark is moderated at a time.")
        raise ComarkerError(cause, Message("Give one --mark-column."), "traits")
    return rubric.traits[0].scale


def check_marked(marks: Marks) -> None:
    if not any(marks.given.values()):
        hint = Message("Give --marks, or name the column with --mark-column.")
        raise ComarkerError(Message("No essay has a first mark to check."), hint, "columns.mark")


@dataclass(frozen=True)
class SecondMarking:
    """The slow part of moderation. No tolerance or third mark changes it."""

    scale: Scale
    language: str
    essays: Mapping[str, Essay]
    compared: Sequence[Compared]
    """In the order of marking."""
    learnt: int
    """How many marks the machine learnt from."""
    notices: Sequence[str] = ()

    @classmethod
    def of(
        cls,
        assignment: Assignment,
        marks: Marks,
        markers: Mapping[str, str] | None = None,
        order: Iterable[str] = (),
    ) -> "SecondMarking":
        """`markers` has each essay's marker, by id. The essays were marked in `order`, or else as they were given."""
        scale, trait = only_scale(assignment.rubric), assignment.rubric.traits[0].name
        given, markers = marks.given.get(trait, {}), _in_one_spelling(markers or {})
        check_marked(marks)
        essays = {essay.id: essay for essay in assignment.essays}
        screened = dict(zip(essays, assignment.screened, strict=True))
        usable = {id_ for id_ in given if id_ not in marks.changed and not screened[id_].withheld}
        taught = {id_: given[id_] for id_ in _sample(assignment, usable)}
        if len({markers.get(id_) for id_ in taught}) > 1:
            taught = _on_one_standard(assignment, taught, markers)
        learnt = Marks({trait: taught})
        (prediction,), readings = assignment.predict(learnt), assignment.readings(learnt)

        def compared(id_: str) -> Compared:
            row, found, estimates = assignment.rows[id_], screened[id_], prediction.estimates
            scored = estimates and found.whole and not found.withheld
            absent, reading = id_ in marks.absent and id_ not in given, readings[row]
            findings = (
                [] if absent else [*found.findings, *reading.findings, *[CHANGED] * (id_ in marks.changed)]
            )
            findings[:0] = [reading.welfare] if reading.welfare else []
            return Compared(
                id_,
                markers.get(id_, ""),
                given.get(id_),
                float(estimates.expected[row]) if estimates and scored else None,
                prediction.calibrated(row),
                tuple(f for f in findings if f.withholds or f.flag not in PLAIN_TO_SEE),
                absent,
            )

        ids = [id_ for id_ in dict.fromkeys([*order, *assignment.given_order]) if id_ in essays]
        return cls(scale, assignment.language.code, essays, [*map(compared, ids)], len(taught), marks.notices)

    @cached_property
    def markers(self) -> list[Marker]:
        """Nobody is judged against a machine that is not calibrated."""
        fair = [
            essay
            for essay in self.compared
            if essay.calibrated and essay.mark is not None and essay.estimate is not None
            if CHANGED not in essay.findings
        ]
        marks, estimates = np.array([(essay.mark, essay.estimate) for essay in fair]).reshape(-1, 2).T
        panel = Panel([essay.marker for essay in fair], marks, estimates, self.scale)
        judged = {marker.name: marker for marker in panel.markers()}
        names = sorted({essay.marker for essay in self.compared} - {""}, key=lambda name: (len(name), name))
        return [judged.get(name) or Marker(name, 0) for name in names]


def _in_one_spelling(markers: Mapping[str, str]) -> dict[str, str]:
    """`Ann Li` and `ANN  LI` are one marker."""
    spaced = {name: " ".join(name.split()) for name in sorted({*markers.values()})}
    spelling = {name.casefold(): name for name in spaced.values()}
    return {id_: spelling[spaced[name].casefold()] for id_, name in markers.items()}


def _sample(assignment: Assignment, usable: set[str]) -> list[str]:
    """Rows are in the order of the texts' hashes, so the first ones are a random sample."""
    ids = list(assignment.rows)
    of_tasks = [[ids[row] for row in task.rows if ids[row] in usable] for task in assignment.tasks]
    first = (id_ for own in of_tasks for id_ in own[:LEARNT_FROM_EACH_TASK])
    return list(dict.fromkeys([*first, *(id_ for id_ in ids if id_ in usable)]))[:MAX_LEARNT]


def _part(assignment: Assignment, ids: Mapping[str, float]) -> Assignment:
    """Some of the essays as they were screened among all, so that a trial fit need not measure the rest."""
    places = [place for place, essay in enumerate(assignment.essays) if essay.id in ids]
    settings = replace(assignment.settings, language=assignment.language.code)
    part = Assignment(
        [assignment.essays[p] for p in places], assignment.rubric, settings, assignment.executor
    )
    part.screened, part.encoder = [assignment.screened[p] for p in places], assignment.encoder
    return part


def _on_one_standard(
    assignment: Assignment, marks: Mapping[str, float], markers: Mapping[str, str]
) -> dict[str, float]:
    """The marks less their markers' severities in a trial fit, and without those of erratic markers."""
    trial = _part(assignment, marks) if len(assignment.essays) > MAX_LEARNT else assignment
    estimates = trial.predict(Marks({trial.rubric.traits[0].name: marks}))[0].estimates
    assert estimates
    names, rows = [markers.get(id_, "") for id_ in marks], [trial.rows[id_] for id_ in marks]
    panel = Panel(names, np.array([*marks.values()]), estimates.expected[rows], only_scale(trial.rubric))
    offsets = panel.offsets()
    return {
        id_: mark - offsets.get(name, 0)
        for (id_, mark), name in zip(marks.items(), names, strict=True)
        if name not in panel.erratic
    }
