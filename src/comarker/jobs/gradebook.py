"""Filling in a copy of the teacher's own gradebook with the scores that are fit to be grades."""

import math
import unicodedata
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from comarker.errors import ComarkerError
from comarker.formats.documents.webpages import as_html
from comarker.formats.essays.headers import is_result_sheet, under_english_headers
from comarker.formats.lms.grade_log import GradeLog
from comarker.formats.lms.gradebooks import Gradebook, Student, class_list, find_gradebook, number
from comarker.formats.lms.gradebooks.book import spelt
from comarker.formats.lms.names import spellings
from comarker.formats.tables.csv_cells import CsvCells
from comarker.formats.tables.reading import Table, check_exists, is_delimited
from comarker.formats.tables.xlsx_cells import XlsxCells
from comarker.jobs.read import File
from comarker.records import Essay, Result, Scale
from comarker.runtime.storage import check_writable, replacing
from comarker.wording import Message, counted, joined, listed

LISTED_STUDENTS = 40
_SAME_ASSIGNMENT = Message("Download the submissions and the sheet from the same assignment.")
_REMEDIES = {
    "": Message(
        "Give both the students' ids or their names. A running number does not say whose an essay is."
    ),
    "brightspace": Message('Export the same course\'s grades, and tick "Last Name" and "First Name".'),
}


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
    advice: list[str]
    """What to know when uploading it. The summary ends with this, and `lines` lack it."""
    path: Path
    """Of the copy."""


@dataclass(frozen=True)
class _Opened:
    cells: CsvCells | XlsxCells
    book: Gradebook
    lacking: Sequence[Table]
    """The sheets of a class list that are to gain the column."""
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
    book = opened.book
    empty = (student for student in book.students if student.id in opened.essays and not student.grade)
    opened.cells.filled(((student.row, book.grade, "0") for student in empty), book.grade, opened.lacking)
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
    personal: Mapping[str, str] | None = None,
) -> Filling:
    """Write `sheet` to `output` with its empty grades filled in. `feedback` is plain text, by essay id.

    `personal` is the same for the students whose grades are not filled in, and who get no `feedback`.
    `convert` agrees that grades are multiplied up or down, where the sheet has another maximum than the scale.
    """
    opened = _open(Path(sheet), essays, scale, assignment, convert)
    _check_output(Path(output), Path(sheet), ())
    book, by_essay = opened.book, {result.id: result for result in results}
    by_id = {student: by_essay[essay.id] for student, essay in opened.essays.items() if essay.id in by_essay}
    written, kept, blank, cells, logged, marked = {}, {}, {}, [*book.guards], [], 0
    for student in book.students:
        result = by_id.get(student.id)
        if student.grade:
            kept[student.id] = student.grade
        elif cause := _why_blank(student, result):
            blank[student.id] = cause
        else:
            assert result and result.score is not None
            written[student.id] = grade = opened.grades[scale.nearest(result.score)]
            cells.append((student.row, book.grade, grade))
            if result.mark is not None:
                marked += 1
            elif book.platform:
                logged += book.log_entries(student, grade)
            else:
                logged += class_list.log_entries(book.grade, opened.essays[student.id], grade)
        if result and book.feedback and not (student.locked or student.row.get(book.feedback)):
            said = (feedback if student.id in written else personal) or {}
            if comment := as_html(said.get(result.id, "")):
                cells.append((student.row, book.feedback, comment))
    data = opened.cells.filled(cells, book.grade, opened.lacking)
    GradeLog().add([data, *logged])  # first, so that no grade can exist unrecorded
    with replacing(Path(output)) as scratch:
        scratch.write_bytes(data)

    lists: defaultdict[str, list[str]] = defaultdict(list)
    for student in book.students:
        mark = by_id[student.id].mark if student.id in by_id else None
        if student.id in blank:
            lists[Message("Left blank, {cause}", cause=blank[student.id])].append(_called(student))
        elif student.id in kept and mark is not None:
            given = opened.grades[scale.nearest(mark)]
            if spelt(given) != spelt(student.grade):
                has = Message("{student} has {grade}", student=_called(student), grade=kept[student.id])
                lists[Message("Kept, though your mark differs")].append(has)
    ids, matched = (
        {id_ for s in book.students for id_ in s.ids},
        {essay.id for essay in opened.essays.values()},
    )
    names = {spelling for student in book.students for spelling in spellings(student.name)}
    unmatched = [essay for essay in essays if essay.id not in matched]
    for essay in unmatched:
        if not names.isdisjoint(spellings(essay.name or essay.id)):
            title = Message("Not matched, the name is in the sheet but may be another student's")
        elif essay.id in ids and essay.identified:
            title = Message("Not matched, the sheet has another name for that id")
        else:
            title = Message("Not matched, not in the sheet")
        lists[title].append(_called(essay))
    counts = Message(
        "{grades} filled in ({marked:,} marked by you), {kept:,} already there, {blank:,} left blank.",
        grades=counted(len(written), "grade"),
        marked=marked,
        kept=len(kept),
        blank=len(blank),
    )
    details = [
        *[Message("The grades are in the new column {header!r}.", header=book.grade)] * bool(opened.lacking),
        *[Message("The grades are in the column {header!r}.", header=book.grade)]
        * (not (book.platform or opened.lacking)),
        *filter(None, [opened.conversion]),
        *(
            Message("{title}: {names}.", title=title, names=_listed(called))
            for title, called in sorted(lists.items())
        ),
    ]
    summary = joined(
        [Message("Wrote {path}: {counts}", path=output, counts=counts), *details, *book.advice], "\n"
    )
    return Filling(
        written,
        kept,
        blank,
        [essay.id for essay in unmatched],
        summary,
        [counts, *details],
        [*book.advice],
        Path(output),
    )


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
    return Message("{name} ({id})", name=who.name, id=who.id) if who.name not in ("", who.id) else who.id


def _listed(names: Sequence[str]) -> str:
    more = len(names) - LISTED_STUDENTS
    return joined([*names[:LISTED_STUDENTS], *[Message("and {count:,} more", count=more)] * (more > 0)], "; ")


def _refusal(cause: str) -> ComarkerError:
    return ComarkerError(cause, setting="gradebook")


def _read(sheet: Path, assignment: str | None) -> tuple[CsvCells | XlsxCells, Gradebook, list[Table]]:
    wanted = Message(
        "Give the grades as you downloaded them from Moodle, Canvas, Blackboard or Brightspace, or a class list with a column of names or ids."
    )
    if not is_delimited(sheet) and sheet.suffix.lower() != ".xlsx":
        check_exists(sheet)
        raise _refusal(joined([Message("{path} is not a CSV or xlsx file.", path=sheet), wanted]))
    cells = (CsvCells if is_delimited(sheet) else XlsxCells)(sheet, class_list.ROLES)
    tables = [table for table in cells.tables if not table.hidden]
    if any(is_result_sheet(under_english_headers(table)) for table in tables):
        raise _refusal(joined([Message("{path} is a result sheet.", path=sheet), wanted]))
    for table in tables:
        if book := find_gradebook(table, assignment, "assignment"):
            if book.refusal:
                values = {"place": book.place, "header": book.grade, "cause": book.refusal}
                raise _refusal(Message("{place}: the column {header!r} was not filled in. {cause}", **values))
            return cells, book, []
    if listed_students := class_list.class_list(tables, assignment):
        return cells, *listed_students
    raise _refusal(joined([Message("{path} is not a gradebook or a class list.", path=sheet), wanted]))


def _open(
    sheet: Path, essays: Sequence[Essay], scale: Scale, assignment: str | None, convert: bool
) -> _Opened:
    cells, book, lacking = _read(sheet, assignment)
    if not book.students:
        raise _refusal(Message("{path} lists no students. Download it again.", path=sheet))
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
        cause = Message(
            "{path}: no essay has the id or the name of a student in it (compare {examples}).",
            path=sheet,
            examples=listed([*map(_called, essays[:1]), *map(_called, book.students[:1])]),
        )
        raise _refusal(joined([cause, _REMEDIES.get(book.platform, _SAME_ASSIGNMENT)]))
    marks = (scale.nearest(scale.low + n * scale.step) for n in range(round(scale.span / scale.step) + 1))
    shown = {mark: scale.show(mark) for mark in marks}
    if not (book.platform or book.maximum):
        return _Opened(cells, book, lacking, shown, matched, "")
    if book.words:
        return _Opened(cells, book, lacking, _in_words(book, scale, shown), matched, "")
    shown, conversion = _in_points(book, scale, shown, convert)
    comma = isinstance(cells, CsvCells) and book.maximum.rstrip("0123456789").endswith(",")
    grades = {mark: text.replace(".", ",") if comma else text for mark, text in shown.items()}
    return _Opened(cells, book, lacking, grades, matched, conversion)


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
    if output.suffix.lower() != sheet.suffix.lower():
        cause = Message(
            "{path} will be a copy of the gradebook. End its name in {suffix}.",
            path=output,
            suffix=sheet.suffix.lower(),
        )
        raise _refusal(cause)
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
