"""A class's students: removing an essay, saying whose it is, and choosing among a student's files."""

from typing import Annotated, Literal

from fastapi import APIRouter, Form, Response
from pydantic import BaseModel

from comarker.errors import ComarkerError
from comarker.formats.essays.marksheet import short_hash
from comarker.formats.lms.names import plain_id
from comarker.jobs.assignment.admission.roster import Roster
from comarker.jobs.read import in_id_order
from comarker.reports.students import display_name
from comarker.web.pages import ForItem, ItemRequest
from comarker.web.store import essays, marks
from comarker.web.store.core import Missing
from comarker.web.store.essays_changes import CHANGED_MEANWHILE, ClassChange, OutOfDate, in_words
from comarker.wording import Message

router = APIRouter(prefix="/{id}/roster")


class Edit(BaseModel):
    edition: int
    action: Literal["remove", "put_back", "choose", "rename", "give"]
    version: int = 0
    receiver: str = ""
    """A student of the class, or else `new_id` and `name` make one."""
    new_id: str = ""
    name: str = ""


def _page(
    request: ItemRequest, essay: str, error: ComarkerError | None = None, typed: Edit | None = None
) -> Response:
    with request.app.store.tables() as tables:  # together, so that the edition is that of what is shown
        item = tables.item(request.item.id)
        roster, standing = essays.roster(tables, item.id), marks.current(tables, item.id)
    if not item.scale:
        return request.go("read")
    if essay and essay not in roster:
        raise Missing
    ordered: Roster = {e.id: roster[e.id] for e in in_id_order(s.essay for s in roster.values())}
    return request.page(
        "roster_student.html" if essay else "roster.html",
        400 if error else 200,
        error=error or (CHANGED_MEANWHILE if request.http.query_params.get("outdated") else None),
        typed=typed,
        edition=item.edition,
        roster=ordered,
        student=roster.get(essay),
        names={id_: display_name(student.essay) for id_, student in ordered.items()},
        given={id_: in_words(entry, item.rubric) for id_, entry in standing.items()},
        marked=lambda version: essay in standing and standing[essay].text_hash == short_hash(version.work),
    )


@router.get("")
def show(request: ForItem, essay: str = "") -> Response:
    return _page(request, essay)


def _make(change: ClassChange, essay: str, edit: Edit) -> dict[str, str]:
    """The query of the page that follows."""
    new_id, name = plain_id(edit.new_id), plain_id(edit.name)
    match edit.action:
        case "remove":
            change.remove(essay)
            return {"removed": essay}
        case "put_back":
            change.put_back(essay)
        case "choose":
            change.choose(essay, edit.version)
        case "rename":
            change.rename(essay, essay := new_id, name)
        case "give" if edit.receiver and (new_id or name):
            raise ComarkerError(Message("Choose a student or type a new one, not both."), setting="id")
        case "give":
            receiver = edit.receiver or new_id
            change.give(essay, edit.version, essay := receiver, None if edit.receiver else name)
    return {"essay": essay, "done": edit.action}


@router.post("")
def edit_student(request: ForItem, essay: str, edit: Annotated[Edit, Form()]) -> Response:
    try:
        with request.app.store.tables() as tables:
            query = _make(ClassChange(tables, request.item.id, edit.edition), essay, edit)
    except OutOfDate:
        return request.go("roster", outdated=1)
    except ComarkerError as error:
        return _page(request, essay, error, edit)
    return request.go("roster", "", **query)
