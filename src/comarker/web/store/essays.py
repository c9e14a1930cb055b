"""A class's students: the essay of each that is scored, and everything else that they handed in."""

import json
from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any

from comarker.formats.essays.headers import NO_COLUMN
from comarker.jobs.assignment.admission.roster import Portfolio, Roster
from comarker.records import Essay, Finding, Scan
from comarker.web.store.core import Area, Tables
from comarker.wording import Message


def _spelt(value: Any) -> Any:
    """JSON would flatten a Message to its English."""
    if isinstance(value, Message):
        return {"template": value.template, "values": _spelt(value.values)}
    if isinstance(value, Essay | Portfolio | Scan):
        return _spelt(vars(value))
    if isinstance(value, Finding):
        return _spelt([value.flag, value.reason, value.withholds])
    if isinstance(value, Mapping):
        return {key: _spelt(part) for key, part in value.items()}
    return [*map(_spelt, value)] if isinstance(value, list | tuple) else value


def _dumped(value: Essay | Portfolio) -> str:
    return json.dumps(_spelt(value), default=str)


def _message(fields: dict[str, Any]) -> Any:
    if "template" in fields and isinstance(fields.get("values"), dict):
        return Message(fields["template"], **fields["values"])  # not translated
    return fields


def _frozen(value: Any) -> Any:
    return tuple(map(_frozen, value)) if isinstance(value, list) else value


def _essay(fields: dict[str, Any]) -> Essay:
    scan = (
        Scan(**{name: _frozen(value) for name, value in fields["scan"].items()})
        if fields.get("scan")
        else None
    )
    remarks = tuple(Finding(*remark) for remark in fields["remarks"])
    return replace(Essay(**fields), remarks=remarks, files=(), scan=scan)


def _portfolio(record: str) -> Portfolio:
    fields = json.loads(record, object_hook=_message)
    return Portfolio(**fields | {"versions": tuple(map(_essay, fields["versions"]))})


def essays(tables: Tables, item: str) -> list[Essay]:
    """The class as it is scored."""
    records = tables.run("SELECT record FROM essays WHERE item = ?", (item,))
    return [_essay(json.loads(record, object_hook=_message)) for (record,) in records]


def essay_ids(tables: Tables, item: str) -> set[str]:
    return {id_ for (id_,) in tables.run("SELECT id FROM essays WHERE item = ?", (item,))}


def roster(tables: Tables, item: str) -> Roster:
    records = tables.run("SELECT id, record FROM portfolios WHERE item = ?", (item,))
    return {id_: _portfolio(record) for id_, record in records}


def scans(tables: Tables, item: str) -> list[Scan]:
    """Of every version, scored or not."""
    return [
        version.scan
        for student in roster(tables, item).values()
        for version in student.versions
        if version.scan
    ]


def put(tables: Tables, item: str, students: Iterable[Portfolio]) -> None:
    for student in students:
        drop(tables, item, student.id)
        tables.run("INSERT INTO portfolios VALUES (?, ?, ?)", (item, student.id, _dumped(student)))
        if not student.removed:
            tables.run("INSERT INTO essays VALUES (?, ?, ?)", (item, student.id, _dumped(student.essay)))


def drop(tables: Tables, item: str, id_: str) -> None:
    for table in ("portfolios", "essays"):
        tables.run(f"DELETE FROM {table} WHERE item = ? AND id = ?", (item, id_))


def class_columns(tables: Tables, item: str) -> dict[str, str]:
    """The columns that the teacher chose for the class. `Item.columns` are those of the waiting upload."""
    return dict(tables.run("SELECT role, header FROM class_columns WHERE item = ?", (item,)))


def keep_columns(tables: Tables, item: str, columns: Mapping[str, str]) -> None:
    """A role's first choice stands, so that one odd sheet does not change how the next is read."""
    chosen = ((item, role, header) for role, header in columns.items() if header)
    tables.run_each("INSERT OR IGNORE INTO class_columns VALUES (?, ?, ?)", chosen)


def _from_schema_1(tables: Tables) -> None:
    for item in tables.items("classes"):
        columns = {role: header.replace("(no column)", NO_COLUMN) for role, header in item.columns.items()}
        tables.update(item.id, columns=columns)
        if not item.upload:
            keep_columns(tables, item.id, columns)
        put(tables, item.id, [replace(Portfolio.of(e), vouched=False) for e in essays(tables, item.id)])


_BY_STUDENT = "(item TEXT, id TEXT, record TEXT NOT NULL, PRIMARY KEY (item, id))"
AREA = Area(
    {
        "portfolios": _BY_STUDENT,
        "essays": _BY_STUDENT,  # each portfolio's scored essay, which is all that most pages need
        "class_columns": "(item TEXT, role TEXT, header TEXT, PRIMARY KEY (item, role))",
    },
    from_schema_1=_from_schema_1,
)
