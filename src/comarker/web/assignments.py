"""A stored task's essays and marks, in the form that the pipeline takes."""

from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

from comarker.essays.care import WordLimit
from comarker.essays.scoring.standard import Standard
from comarker.formats.essays.marksheet import short_hash
from comarker.jobs.assignment import Assignment, Marks, Settings
from comarker.web.models import open_model
from comarker.web.state import AppState
from comarker.web.store import essays, feedback, marks, points
from comarker.web.store.core import Item, Tables
from comarker.web.store.marks import Entry


def assignment_of(app: AppState, task: Item, standard: Standard | None = None) -> Assignment:
    with app.store.tables() as tables:
        stored = essays.essays(tables, task.id)
    settings = Settings(
        task.prompt, points=task.points, words=WordLimit.parse(task.words) if task.words else None
    )
    if task.model:
        settings = replace(settings, model=open_model(app.folder_of(task) / task.model))
    else:
        settings = replace(settings, references=task.references, fast=task.fast, standard=standard)
    return Assignment(stored, task.rubric, settings, app.executor(task.id), keep_features=True)


def hashes_of(assignment: Assignment) -> dict[str, str]:
    return {essay.id: short_hash(essay.work) for essay in assignment.essays}


@dataclass(frozen=True)
class Said:
    """All that the teacher has said of a task's essays."""

    history: Sequence[Entry]
    settled: Mapping[tuple[str, str], Collection[str]]
    points: points.Stored
    edits: feedback.Stored
    strikes: Sequence[str]

    @classmethod
    def of(cls, tables: Tables, task: str) -> "Said":
        return cls(
            marks.history(tables, task),
            marks.settled(tables, task),
            points.stored(tables, task),
            feedback.stored(tables, task),
            feedback.strikes(tables, task),
        )

    def marks(self, assignment: Assignment, hashes: Mapping[str, str]) -> Marks:
        """What applies to the essays as they are now, which have these `hashes`."""
        last = {entry.essay: entry for entry in self.history if entry.essay in hashes}
        given: dict[str, dict[str, float]] = {trait.name: {} for trait in assignment.rubric.traits}
        for trait in assignment.rubric.traits:
            for id_, entry in last.items():
                with suppress(KeyError, ValueError):  # an earlier mark may be on an earlier scale
                    given[trait.name][id_] = trait.scale.read(entry.marks[trait.name])
        changed = {id_: entry.text_hash for id_, entry in last.items() if entry.text_hash != hashes[id_]}
        return Marks(
            given,
            # A student who has since handed something else in is no longer absent.
            {id_ for id_, entry in last.items() if entry.absent and id_ not in changed},
            {id_: seen for id_, seen in changed.items() if any(id_ in marked for marked in given.values())},
            {id_: flags for (id_, seen), flags in self.settled.items() if seen == hashes.get(id_)},
            points=points.corrections(self.points, assignment.essays, assignment.points),
            edits={id_: edits for (id_, seen), edits in self.edits.items() if seen == hashes.get(id_)},
            strikes=self.strikes,
        )
