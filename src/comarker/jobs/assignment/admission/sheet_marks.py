"""The marks that come with essays, in the column of marks or in a column for each criterion."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace

from comarker.errors import ComarkerError
from comarker.formats.tables.columns import Role, header_key
from comarker.jobs.assignment.mark_sheet import MarkSheet
from comarker.records import Essay, Rubric
from comarker.wording import Message


@dataclass
class SheetMarks:
    marks: dict[str, dict[str, str]] = field(default_factory=dict)
    """By essay and trait, as `Scale.show` writes them."""
    absent: set[str] = field(default_factory=set)
    headers: list[str] = field(default_factory=list)
    """The criteria's columns."""


def _header(name: str, cells: Mapping[str, str], taken: Collection[str]) -> str:
    """`Content (0-5)` is named for Content, and so is `Content_mark` in a result sheet."""
    free = [header for header in cells if header not in taken]
    exact = [header for header in free if header_key(header) == header_key(name)]
    found = exact or Role(name, (name, f"{name}_mark")).candidates(free)
    if len(found) > 1:
        cause = Message("More than one column is named for {name}. Rename all but one.", name=name)
        raise ComarkerError(cause, setting="marks")
    return found[0] if found else ""


def sheet_marks(essays: Sequence[Essay], rubric: Rubric, taken: Collection[str] = ()) -> SheetMarks:
    """Columns that are `taken` hold something else: essays may well stand under `Content`."""
    found, layouts = SheetMarks(), {tuple(essay.cells): essay.cells for essay in essays}
    for trait in rubric.traits:
        typed = essays
        if not rubric.single:
            headers = {layout: _header(trait.name, cells, taken) for layout, cells in layouts.items()}
            found.headers += filter(None, dict.fromkeys(headers.values()))
            typed = [replace(e, mark=e.cells.get(headers[tuple(e.cells)], ""), out_of=None) for e in essays]
        sheet = MarkSheet(typed, trait.scale)
        found.absent |= sheet.absent
        for id_, mark in sheet.marks.items():
            found.marks.setdefault(id_, {})[trait.name] = trait.scale.show(mark)
    found.absent -= found.marks.keys()
    return found
