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
from comarker.formats.lms.submissions import name_letters
from comarker.formats.tables import columns
from comarker.formats.tables.csv_cells import CsvCells
from comarker.jobs.read import File
from comarker.records import Essay, Result, Scale
from comarker.reports.summary import counted
from comarker.runtime.storage import check_writable, replacing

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


@dataclass(frozen=True)
class _Opened:
    cells: CsvCells
    book: Gradebook
    grades: Mapping[float, str]
    """Each mark on the scale, as this sheet spells it."""
    matched: set[str]


def check_gradebook(
    sheet: File,
    output: File,
    essays: Sequence[Essay],
    scale: Scale,
    *,
    assignment: str | None = None,
    other_files: Sequence[Path] = (),
) -> bool:
    """Refuse before scoring what `fill_gradebook` would refuse after. `other_files` must not be replaced.

    Returns whether the sheet has a place for feedback.
    """
    opened = _open(Path(sheet), essays, scale, assignment)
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
    feedback: Mapping[str, str] | None = None,
) -> Filling:
    """Write `sheet` to `output` with its empty grades filled in. `feedback` is plain text, by essay id."""
    opened = _open(Path(sheet), essays, scale, assignment)
    _check_output(Path(output), Path(sheet), ())
    book, by_id = opened.book, {result.id: result for result in results if result.id in opened.matched}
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
            comment = as_html((feedback or {}).get(student.id, ""))
            if comment and book.feedback and not student.row.get(book.feedback):
                cells.append((student.row, book.feedback, comment))
    data = opened.cells.filled(cells)
    GradeLog().add([data, *by_machine])  # first, so that no grade can exist unrecorded
    with replacing(Path(output)) as scratch:
        scratch.write_bytes(data)

    lists = defaultdict(list)
    for student in book.students:
        mark = by_id[student.id].mark if student.id in by_id else None
        if student.id in blank:
            lists[f"Left blank, {blank[student.id]}"].append(_called(student))
        elif student.id in kept and mark is not None:
            own = opened.grades[scale.nearest(mark)]
            if book.log_entry(student, own) != book.log_entry(student, kept[student.id]):
                lists["Kept, though your mark differs"].append(f"{_called(student)} has {kept[student.id]}")
    ids = {student.id for student in book.students}
    unmatched = [essay for essay in essays if essay.id not in opened.matched]
    for essay in unmatched:
        cause = "the sheet has another name for that id" if essay.id in ids else "not in the sheet"
        lists[f"Not matched, {cause}"].append(_called(essay))
    lines = [
        f"Wrote {output}: {counted(len(written), 'grade')} filled in ({len(written) - len(by_machine):,} "
        f"marked by you), {len(kept):,} already there, {len(blank):,} left blank.",
        *(f"{title}: {_listed(names)}." for title, names in sorted(lists.items())),
    ]
    return Filling(written, kept, blank, [essay.id for essay in unmatched], "\n".join(lines))


def _why_blank(student: Student, result: Result | None) -> str:
    if result is None:
        return "no essay"
    if student.locked:
        return "locked in Moodle"
    if result.mark is not None:
        return ""
    if result.score is None:
        return "no score"
    return "provisional" if result.basis != "calibrated" else "to review" if result.review else ""


def _called(who: Student | Essay) -> str:
    return f"{who.name} ({who.id})" if who.name else who.id


def _listed(names: Sequence[str]) -> str:
    more = len(names) - LISTED_STUDENTS
    return "; ".join(names[:LISTED_STUDENTS]) + f"; and {more:,} more" * (more > 0)


def _open(sheet: Path, essays: Sequence[Essay], scale: Scale, assignment: str | None) -> _Opened:
    wanted = "Give Moodle's grading worksheet or Canvas's gradebook export, as the CSV that was downloaded."
    if sheet.suffix.lower() != ".csv":
        raise ComarkerError(f"{sheet} is not a CSV file. {wanted}")
    cells = CsvCells(sheet, [columns.ID, columns.NAME, columns.MARK])
    book = find_gradebook(cells.table, assignment, "--assignment")
    if book is None:
        raise ComarkerError(f"{sheet} is not a gradebook in English or Chinese. {wanted}")
    students: dict[str, Student] = {}
    for student in book.students:
        if (first := students.setdefault(student.id, student)) is not student:
            raise ComarkerError(f"{student.row.place} repeats the student of {first.row.place}. Keep one.")
    matched = {e.id for e in essays if e.id in students and _same_person(e.name, students[e.id].name)}
    if not matched:
        examples = " and ".join([*map(_called, essays[:1]), *map(_called, book.students[:1])])
        raise ComarkerError(
            f"{sheet}: no essay has the id and name of a student in it (compare {examples}). "
            "Download the submissions and the sheet from the same assignment."
        )
    return _Opened(cells, book, _spellings(book, scale), matched)


def _same_person(first: str, second: str) -> bool:
    """A group's id can equal a student's. A name in a download may have a user name or a group before it."""
    a, b = name_letters(first), name_letters(second)
    return a <= b or b <= a


def _spellings(book: Gradebook, scale: Scale) -> dict[float, str]:
    marks = (scale.nearest(scale.low + n * scale.step) for n in range(round(scale.span / scale.step) + 1))
    shown = {mark: scale.show(mark) for mark in marks}
    if book.words:
        words = {unicodedata.normalize("NFKC", word).casefold(): word for word in book.words}
        if set(words) != {label.casefold() for label in shown.values()}:
            raise ComarkerError(
                f"{book.place} is graded on the scale {','.join(book.words)}, but --scale is {scale}. "
                "Use the sheet's own words, lowest first."
            )
        return {mark: words[label.casefold()] for mark, label in shown.items()}
    maximum, top = number(book.maximum), number(scale.show(scale.high))
    if maximum is None:
        raise ComarkerError(f"{book.place} does not say what its grades are out of. Download it again.")
    if top is None or not math.isclose(top, maximum):
        raise ComarkerError(
            f"{book.place}: {book.grade!r} is out of {maximum:g}, but --scale is {scale}. "
            f"Mark on a scale that ends at {maximum:g}, or change the assignment's maximum."
        )
    comma = book.maximum.rstrip("0123456789").endswith(",")
    return {value: text.replace(".", ",") if comma else text for value, text in shown.items()}


def _check_output(output: Path, sheet: Path, other_files: Sequence[Path]) -> None:
    check_writable(output, [sheet, *other_files])
    if output.suffix.lower() != ".csv":
        raise ComarkerError(f"{output}: a gradebook is uploaded as CSV. End its name in .csv.")
    if output.resolve() in (path.resolve() for path in other_files):
        raise ComarkerError(f"{output} is named for both the results and the gradebook. Choose two names.")
    log, there = GradeLog(), output.read_bytes() if output.exists() else b""
    if there and there != sheet.read_bytes() and there not in log:
        raise ComarkerError(
            f"{output} is not as Comarker wrote it, and what it holds would be lost. Name a new file."
        )
