"""Reading a run's marks, for its one column or for each of its traits, and any other column about its essays."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path

from comarker.errors import ComarkerError
from comarker.essays.scoring.totals import total_scale
from comarker.formats.essays.marksheet import read_sheet
from comarker.formats.tables.columns import header_key
from comarker.jobs.assignment.inputs import Class, EssayOptions
from comarker.jobs.assignment.mark_sheet import MarkSheet
from comarker.jobs.assignment.methods import given_scale
from comarker.records import Essay, Scale


@dataclass(frozen=True)
class Rubric:
    carried: Mapping[str, MarkSheet]
    """By trait. A run with a single mark has the one name ""."""
    weights: Mapping[str, float]
    total: Scale | None

    @property
    def scale(self) -> Scale:
        """Of the one score that each essay gets."""
        if self.total is None and "" not in self.carried:
            raise ComarkerError("A gradebook takes one grade. Give each trait a --weight, for a total.")
        return self.total or self.carried[""].scale

    def prepare_to_replace(self, path: Path, options: EssayOptions) -> None:
        for name, carried in self.carried.items():
            carried.prepare_to_replace(read_sheet(path, options.column(name) if name else options.columns))


def _cell(essay: Essay, header: str) -> str | None:
    """None if the essay's row has no such column."""
    cells = (cell for own, cell in essay.cells.items() if header_key(own) == header_key(header))
    return next(("" if cell is None else str(cell) for cell in cells), None)


def _one_mark(class_: Class, options: EssayOptions) -> MarkSheet:
    carried = MarkSheet(class_.essays, given_scale(options.scale))
    if isinstance(options.marks, Mapping):
        carried.add_marks(options.marks)
    elif options.marks:
        carried.add_sheet(read_sheet(Path(options.marks), options.columns))
    if options.columns.mark and not (carried.marks or options.marks or class_.notices):
        raise ComarkerError(
            f"No essay has a mark in a column {options.columns.mark!r}. Correct --mark-column."
        )
    return carried


def _trait(class_: Class, options: EssayOptions, name: str) -> MarkSheet:
    cells = [_cell(essay, name) for essay in class_.essays]
    essays = [replace(essay, mark=cell or "") for essay, cell in zip(class_.essays, cells, strict=True)]
    carried = MarkSheet(essays, given_scale(options.traits[name] or options.scale))
    if isinstance(options.marks, Mapping):
        carried.add_marks(own if isinstance(own := options.marks.get(name), Mapping) else {})
    elif options.marks:
        sheet = read_sheet(Path(options.marks), options.column(name))
        if sheet.has_marks_column or not any(cells):
            carried.add_sheet(sheet, name)
    elif set(cells) == {None} and any(
        _cell(essay, other) for essay in class_.essays for other in options.traits
    ):
        raise ComarkerError(
            f"The essays' table has the other traits, but no column {name!r}. Correct --mark-column."
        )
    return carried


def read_rubric(class_: Class, options: EssayOptions) -> Rubric:
    if not options.traits:
        if options.weights:
            raise ComarkerError("--weight makes a total of traits. Name each with its own --mark-column.")
        return Rubric({"": _one_mark(class_, options)}, {}, None)
    if len(set(map(header_key, options.traits)) - {""}) < len(options.traits):
        raise ComarkerError("Each trait needs a name of its own, whatever its case. Correct --mark-column.")
    for name, own in options.marks.items() if isinstance(options.marks, Mapping) else ():
        if name not in options.traits or not isinstance(own, Mapping):
            raise ComarkerError(
                f"With traits, `marks` maps each trait to its marks by id, and {name!r} is not one."
            )
    carried = {name: _trait(class_, options, name) for name in options.traits}
    scales = {name: each.scale for name, each in carried.items()}
    return Rubric(carried, options.weights, total_scale(scales, options.weights) if options.weights else None)


def column_by_id(class_: Class, options: EssayOptions, header: str) -> dict[str, tuple[str, str]]:
    """Each essay's cell in a column of the essays' table or of the marks file, and its place."""
    found = {e.id: (cell, e.place or e.id) for e in class_.essays if (cell := _cell(e, header))}
    for path in options.marks_files():
        found |= {
            row.id: (row.mark, row.place) for row in read_sheet(path, options.column(header)).rows if row.mark
        }
    if not found:
        raise ComarkerError(f"No essay has anything in a column {header!r}. Check its name.")
    return found
