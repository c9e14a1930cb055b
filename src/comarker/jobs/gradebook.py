"""Filling in a copy of the teacher's own gradebook with the scores that are fit to be grades."""

import math
import unicodedata
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from comarker.errors import ComarkerError
from comarker.formats.documents.webpages import as_html
from comarker.formats.lms.grade_log import GradeLog
from comarker.formats.lms.gradebooks import Gradebook, Student, find_gradebook, number
from comarker.formats.tables import columns
from comarker.formats.tables.csv_cells import CsvCells
from comarker.jobs.read import File
from comarker.records import Essay, Result, Scale
from comarker.runtime.storage import check_writable, replacing
from comarker.wording import Message, counted, joined, listed

LISTED_STUDENTS = 40


@dataclass(frozen=True)
class Filling:
    """What went into a gradebook, by student id."""

    written: dict[str, str]
    kept: dict[str, str]
    """What was in the cell already."""
    blank: dict[str, str]
    """Why the cell stays empty."""
    unmatched: list[str]
    """The essays that belong to no student in the sheet."""
    summary: str
    lines: list[str]
    """The summary for someone who downloads the copy: without the name of its file."""


@dataclass(frozen=True)
class _Opened:
    cells: CsvCells
    book: Gradebook
    grades: Mapping[float, str]
    """Each mark on the scale, as this sheet spells it."""
    essays: Mapping[str, Essay]
    """By the student's id."""
    conversion: str


def check_gradebook(
    sheet: File,
    output: File,
    essays: Sequence[Essay],
    scale: Scale,
    *,
    assignment: str | None = None,
    convert: bool = False,
    other_files: Sequence[Path] = (),
) -> bool:
    """Refuse before scoring what `fill_gradebook` would refuse after. `other_files` must not be replaced.

    Returns whether the sheet has a place for feedback.
    """
    opened = _open(Path(sheet), essays, scale, assignment, convert)
    _check_output(Path(output), Path(sheet), other_files)
    return bool(opened.book.feedback)


def fill_gradebook(
    sheet: File,
    output: File,
    essays: Sequence[Essay],
    results: Sequence[Result],
    scale: Scale,
    *,
    assignment: str | None = None,
    convert: bool = False,
    feedback: Mapping[str, str] | None = None,
) -> Filling:
    """Write `sheet` to `output` with its empty grades filled in. `feedback` is plain text, by essay id.

    `convert` agrees that grades are multiplied up or down, where the sheet has another maximum than the scale.
    """
    opened = _open(Path(sheet), essays, scale, assignment, convert)
    _check_output(Path(output), Path(sheet), ())
    book, by_essay = opened.book, {result.id: result for result in results}
    by_id = {student: by_essay[essay.id] for student, essay in opened.essays.items() if essay.id in by_essay}
    written, kept, blank, cells, by_machine = {}, {}, {}, [], []
    for student in book.students:
        result = by_id.get(student.id)
        if there := student.row.get(book.grade):
            kept[student.id] = there
        elif cause := _why_blank(student, result):
            blank[student.id] = cause
        else:
            assert result and result.score is not None
            written[student.id] = grade = opened.grades[scale.nearest(result.score)]
            cells.append((student.row, book.grade, grade))
            if result.mark is None:
                by_machine.append(book.log_entry(student, grade))
            comment = as_html((feedback or {}).get(result.id, ""))
            if comment and book.feedback and not student.row.get(book.feedback):
                cells.append((student.row, book.feedback, comment))
    data = opened.cells.filled(cells)
    GradeLog().add([data, *by_machine])  # first, so that no grade can exist unrecorded
    with replacing(Path(output)) as scratch:
        scratch.write_bytes(data)

    lists: defaultdict[str, list[str]] = defaultdict(list)
    for student in book.students:
        mark = by_id[student.id].mark if student.id in by_id else None
        if student.id in blank:
            lists[Message("Left blank, {cause}", cause=blank[student.id])].append(_called(student))
        elif student.id in kept and mark is not None:
            given = opened.grades[scale.nearest(mark)]
            if book.log_entry(student, given) != book.log_entry(student, kept[student.id]):
                has = Message("{student} has {grade}", student=_called(student), grade=kept[student.id])
                lists[Message("Kept, though your mark differs")].append(has)
    ids, matched = {student.id for student in book.students}, {essay.id for essay in opened.essays.values()}
    unmatched = [essay for essay in essays if essay.id not in matched]
    for essay in unmatched:
        clash = Message("Not matched, the sheet has another name for that id")
        lists[clash if essay.id in ids else Message("Not matched, not in the sheet")].append(_called(essay))
    counts = Message(
        "{grades} filled in ({marked:,} marked by you), {kept:,} already there, {blank:,} left blank.",
        grades=counted(len(written), "grade"),
        marked=len(written) - len(by_machine),
        kept=len(kept),
        blank=len(blank),
    )
    details = [
        *filter(None, [opened.conversion]),
        *(
            Message("{title}: {names}.", title=title, names=_listed(names))
            for title, names in sorted(lists.items())
        ),
    ]
    summary = joined([Message("Wrote {path}: {counts}", path=output, counts=counts), *details], "\n")
    return Filling(written, kept, blank, [essay.id for essay in unmatched], summary, [counts, *details])


def _why_blank(student: Student, result: Result | None) -> str:
    if result is None:
        return Message("no essay")
    if student.locked:
        return Message("locked in Moodle")
    if "absent" in result.flags:
        return Message("absent")
    if result.mark is not None:
        return ""
    if result.score is None:
        return Message("no score")
    if result.basis != "calibrated":
        return Message("provisional")
    return Message("to review") if result.review else ""


def _called(who: Student | Essay) -> str:
    return Message("{name} ({id})", name=who.name, id=who.id) if who.name else who.id


def _listed(names: Sequence[str]) -> str:
    more = len(names) - LISTED_STUDENTS
    return joined([*names[:LISTED_STUDENTS], *[Message("and {count:,} more", count=more)] * (more > 0)], "; ")


def _refusal(cause: str) -> ComarkerError:
    return ComarkerError(cause, setting="gradebook")


def _open(
    sheet: Path, essays: Sequence[Essay], scale: Scale, assignment: str | None, convert: bool
) -> _Opened:
    wanted = Message(
        "Give Moodle's grading worksheet or Canvas's gradebook export, as the CSV that was downloaded."
    )
    if sheet.suffix.lower() != ".csv":
        raise _refusal(joined([Message("{path} is not a CSV file.", path=sheet), wanted]))
    cells = CsvCells(sheet, [columns.ID, columns.NAME, columns.MARK])
    book = find_gradebook(cells.table, assignment, "assignment")
    if book is None:
        raise _refusal(
            joined([Message("{path} is not a gradebook in English or Chinese.", path=sheet), wanted])
        )
    students: dict[str, Student] = {}
    for student in book.students:
        if (first := students.setdefault(student.id, student)) is not student:
            raise _refusal(
                Message(
                    "{place} repeats the student of {other}. Keep one.",
                    place=student.row.place,
                    other=first.row.place,
                )
            )
    if not (matched := book.essays_of(essays)):
        raise _refusal(
            Message(
                "{path}: no essay has the id and name of a student in it (compare {examples}). Download the submissions and the sheet from the same assignment.",
                path=sheet,
                examples=listed([*map(_called, essays[:1]), *map(_called, book.students[:1])]),
            )
        )
    marks = (scale.nearest(scale.low + n * scale.step) for n in range(round(scale.span / scale.step) + 1))
    shown = {mark: scale.show(mark) for mark in marks}
    if book.words:
        return _Opened(cells, book, _in_words(book, scale, shown), matched, "")
    shown, conversion = _in_points(book, scale, shown, convert)
    comma = book.maximum.rstrip("0123456789").endswith(",")
    grades = {mark: text.replace(".", ",") if comma else text for mark, text in shown.items()}
    return _Opened(cells, book, grades, matched, conversion)


def _in_words(book: Gradebook, scale: Scale, shown: Mapping[float, str]) -> dict[float, str]:
    words = {unicodedata.normalize("NFKC", word).casefold(): word for word in book.words}
    if set(words) != {label.casefold() for label in shown.values()}:
        raise ComarkerError(
            Message(
                "{place} is graded on the scale {words}, but the essays' scale is {scale}. Use the sheet's own words, lowest first.",
                place=book.place,
                words=",".join(book.words),
                scale=scale,
            ),
            setting="scale",
        )
    return {mark: words[label.casefold()] for mark, label in shown.items()}


def _in_points(
    book: Gradebook, scale: Scale, shown: dict[float, str], convert: bool
) -> tuple[dict[float, str], str]:
    """Each mark as a grade out of the sheet's maximum, and how it was converted if it was."""
    maximum, top = number(book.maximum), number(scale.show(scale.high))
    if maximum is None:
        raise _refusal(
            Message("{place} does not say what its grades are out of. Download it again.", place=book.place)
        )
    if top is not None and math.isclose(top, maximum):
        return shown, ""
    differs = Message(
        "{place}: {header!r} is out of {maximum:g}, but the essays' scale is {scale}.",
        place=book.place,
        header=book.grade,
        maximum=maximum,
        scale=scale,
    )
    points = {
        mark: value
        for mark, text in shown.items()
        if (value := number(text) if scale.labels else mark) is not None and value >= 0
    }
    if not (top and maximum) or len(points) < len(shown):
        remedy = Message(
            "Mark on a scale that ends at {maximum:g}, or change the assignment's maximum.", maximum=maximum
        )
        raise ComarkerError(joined([differs, remedy]), setting="scale")
    grades = {mark: f"{round(value * maximum / top, 2):.10g}" for mark, value in points.items()}
    example = scale.nearest(scale.low + 0.8 * scale.span)
    values = {"mark": shown[example], "top": top, "grade": grades[example], "maximum": maximum}
    if not convert:
        offer = Message(
            "The grades can be converted in proportion: {mark} out of {top:g} would become {grade} out of {maximum:g}.",
            **values,
        )
        raise ComarkerError(joined([differs, offer]), Message("Add --convert to agree."), "convert")
    return grades, Message(
        "The grades were converted in proportion: {mark} out of {top:g} is {grade} out of {maximum:g}.",
        **values,
    )


def _check_output(output: Path, sheet: Path, other_files: Sequence[Path]) -> None:
    check_writable(output, [sheet, *other_files])
    if output.suffix.lower() != ".csv":
        raise _refusal(Message("{path}: a gradebook is uploaded as CSV. End its name in .csv.", path=output))
    if output.resolve() in (path.resolve() for path in other_files):
        raise _refusal(
            Message("{path} is named for both the results and the gradebook. Choose two names.", path=output)
        )
    log, there = GradeLog(), output.read_bytes() if output.exists() else b""
    if there and there != sheet.read_bytes() and there not in log:
        raise _refusal(
            Message(
                "{path} is not as Comarker wrote it, and what it holds would be lost. Name a new file.",
                path=output,
            )
        )
