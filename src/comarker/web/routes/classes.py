"""A class with its tasks and its students, and each student's page."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Annotated

from fastapi import APIRouter, Form, Response
from fastapi.responses import RedirectResponse

from comarker.essays.feedback.corrections import KIND_NAMES
from comarker.jobs.assignment.admission.roster import Portfolio, Roster
from comarker.jobs.read import in_id_order
from comarker.reports.students import display_name
from comarker.web import identity, student_view, uploads
from comarker.web.pages import ForItem, ItemRequest
from comarker.web.store import classes, essays, marks
from comarker.web.store.core import Item, Missing, Tables
from comarker.web.uploads import Files

router = APIRouter()


@dataclass(frozen=True)
class TaskLine:
    task: Item
    essays: int
    marked: int

    @classmethod
    def of(cls, tables: Tables, task: Item) -> "TaskLine":
        ids, entries = essays.essay_ids(tables, task.id), marks.current(tables, task.id).values()
        return cls(task, len(ids), sum(bool(entry.marks) and entry.essay in ids for entry in entries))


def _rosters(tables: Tables, tasks: Iterable[Item]) -> dict[str, Roster]:
    return {task.id: essays.roster(tables, task.id) for task in tasks}


@router.get("/groups/{id}")
def show_class(request: ForItem) -> Response:
    with request.app.store.tables() as tables:
        tasks = classes.tasks(tables, request.item.id)
        lines, rosters = [TaskLine.of(tables, task) for task in reversed(tasks)], _rosters(tables, tasks)
    people = identity.people(rosters, request.item.seat_numbers)
    order = {e.id: n for n, e in enumerate(in_id_order(person.latest[1].essay for person in people))}
    return request.page(
        "class.html",
        lines=lines,
        people=sorted(people, key=lambda person: order[person.latest[1].id]),
        task_names={task.id: task.name for task in tasks},
        display_name=display_name,
        numbered=len(tasks) > 1 and any(map(identity.may_count, rosters.values())),
    )


@router.post("/groups/{id}")
def change_class(
    request: ForItem, name: Annotated[str, Form()] = "", seat_numbers: Annotated[bool, Form()] = False
) -> Response:
    request.update(name=name.strip() or request.item.name, seat_numbers=seat_numbers)
    return RedirectResponse(f"/groups/{request.item.id}", 303)


@router.post("/groups/{id}/tasks")
def add_task(request: ForItem, files: Files) -> Response:
    app = request.app
    with app.creating("classes", uploads.title(files)) as task:
        uploads.receive(app, task, files)
        with app.store.tables() as tables:
            classes.move(tables, task.id, request.item.id)
    return ItemRequest(request.http, app, task).go("read")


def _names_any(title: str, students: Iterable[Portfolio]) -> bool:
    """A task is first called after its files, which are often called after students."""
    called = {word for student in students for word in (student.id, student.name) if len(word) > 1}
    return "…" in title or any(word.casefold() in title.casefold() for word in called)


@router.get("/classes/{id}/student")
def show_student(request: ForItem, essay: str) -> Response:
    item = request.item
    with request.app.store.tables() as tables:
        tasks = [task for task in classes.tasks(tables, item.group) if task.scale]
        rosters, group = _rosters(tables, tasks), tables.item(item.group)
    for person in identity.people(rosters, group.seat_numbers):
        if item.id in person.work and person.work[item.id].id == essay:
            break
    else:
        raise Missing
    steps = student_view.steps(request, person, tasks)
    named = [student for student in person.work.values() if student.name]
    charts = (student_view.grade_chart(steps), student_view.error_chart(steps))
    return request.page(
        "over_time.html",
        name=display_name((named[-1] if named else person.latest[1]).essay),
        steps=steps,
        charts=[chart for chart in charts if chart.dots],
        errors=[(KIND_NAMES[kind], *rest) for kind, *rest in student_view.commonest_errors(steps)],
        lacking=[task for task in tasks if task.id not in person.work],
        unprintable={task.id for task in tasks if _names_any(task.name, rosters[task.id].values())},
    )
