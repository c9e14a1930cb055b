"""A class: a group of students, and the tasks that they were set. It lasts as long as it has a task."""

import secrets

from comarker.web.store.core import Area, Item, Tables


def tasks(tables: Tables, group: str) -> list[Item]:
    """Oldest first."""
    return [task for task in reversed(tables.items("classes")) if task.group == group]


def create(tables: Tables, name: str) -> str:
    tables.add(group := Item(secrets.token_hex(6), "groups", name))
    return group.id


def move(tables: Tables, task: str, group: str) -> None:
    """Raises Missing if there is no such class."""
    left = tables.item(task).group
    tables.update(task, group=tables.item(group, "groups").id)
    if left and not tasks(tables, left):
        tables.run("DELETE FROM items WHERE id = ?", (left,))


def going_with(tables: Tables, item: Item) -> list[str]:
    """What else is deleted with an item: a class's tasks, or the class whose last task it is."""
    if item.kind == "groups":
        return [task.id for task in tasks(tables, item.id)]
    return [item.group] if item.group and len(tasks(tables, item.group)) == 1 else []


def _from_schema_1(tables: Tables) -> None:
    for task in reversed(tables.items("classes")):
        tables.update(task.id, group=create(tables, task.name))


AREA = Area({}, from_schema_1=_from_schema_1)
