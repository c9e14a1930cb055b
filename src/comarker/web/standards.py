"""The teacher's standard. It is put together from its sources when it is needed, so one that is deleted leaves no part.

A *source* is a task that has marks, or a colleague's standard, which has the kind `colleagues`.
"""

from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial, reduce
from pathlib import Path

from fastapi import UploadFile

from comarker.errors import ComarkerError
from comarker.essays.scoring.standard import PastTask, Standard
from comarker.essays.scoring.standard.past import MAX_TASKS
from comarker.web import uploads
from comarker.web.assignments import Said, assignment_of, hashes_of
from comarker.web.state import AppState
from comarker.web.store import derived, marks
from comarker.web.store.core import Item, Missing, Tables
from comarker.wording import Message

FILE_NAME = "standard.comarker"


def file_of(app: AppState, item: Item) -> Path:
    return app.files / item.id / FILE_NAME


def received(app: AppState, item: Item, file: UploadFile) -> Standard:
    with app.scratch(item) as scratch:
        return Standard.load(uploads.save([file], scratch)[0])


def on_offer(tables: Tables) -> list[Item]:
    """What a task that is set up now may start from, oldest first. A task among them may get its marks later."""
    found = tables.items("classes", "colleagues")
    return [item for item in reversed(found) if item.scale or (item.kind == "colleagues" and item.edition)]


def _teaches(tables: Tables, item: Item) -> bool:
    return item.kind == "colleagues" or any(entry.marks for entry in marks.current(tables, item.id).values())


@dataclass(frozen=True)
class Sources:
    """Equal for as long as the standard that they make is the same."""

    stamps: Mapping[str, str]
    """By id, oldest first. A colleague's standard never changes, and has an empty stamp."""

    @classmethod
    def among(cls, tables: Tables, ids: Sequence[str]) -> "Sources":
        """The newest of them that are still there, and have something to teach."""
        stamps: dict[str, str] = {}
        for id_ in reversed(ids):
            with suppress(Missing):
                if len(stamps) < MAX_TASKS and _teaches(tables, item := tables.item(id_)):
                    stamps[id_] = derived.stamp(tables, item) if item.kind == "classes" else ""
        return cls(dict(reversed(stamps.items())))

    @classmethod
    def all(cls, tables: Tables, but: str = "") -> "Sources":
        return cls.among(tables, [item.id for item in on_offer(tables) if item.id != but])

    def parts(self, app: AppState) -> dict[str, Sequence[PastTask] | ComarkerError]:
        """For background work. A task's part is worked out once, and again only if the task changes."""
        own = {id_: stamp for id_, stamp in self.stamps.items() if stamp}
        stored = app.derived("part", own, partial(_part, app), Message("Learning from your earlier tasks"))
        parts: dict[str, Sequence[PastTask] | ComarkerError] = {}
        for id_ in self.stamps:
            if id_ not in own:
                with suppress(Missing), app.tasks.holding(id_):
                    parts[id_] = Standard.load(app.files / id_ / FILE_NAME).tasks
            elif isinstance(part := stored[id_], ComarkerError):
                parts[id_] = part
            else:
                parts[id_] = [PastTask.from_bytes(part)] if part else []
        return parts


def _part(app: AppState, id_: str) -> bytes:
    with app.store.tables() as tables:
        task, said = tables.item(id_), Said.of(tables, id_)
    assignment = assignment_of(app, task)
    part = assignment.past_task(said.marks(assignment, hashes_of(assignment)))
    return part.to_bytes() if part else b""


def standard_of(parts: Iterable[Sequence[PastTask] | ComarkerError]) -> Standard:
    """A task that cannot be opened is left out, so that it does not hold up every later one."""
    tasks = (task for part in parts if not isinstance(part, ComarkerError) for task in part)
    return reduce(Standard.with_task, tasks, Standard())
