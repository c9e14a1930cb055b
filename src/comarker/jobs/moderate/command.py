"""Moderating an exam from its files: checking every output first, and writing them after."""

from collections.abc import Iterator, Sequence
from copy import deepcopy
from dataclasses import dataclass
from typing import Unpack

from comarker.errors import ComarkerError
from comarker.formats.tables.columns import header_key
from comarker.formats.tables.writing import check_output, write_table
from comarker.jobs.assignment.options import AssignmentFiles, MarkOptions, executor_for, read_assignment
from comarker.jobs.moderate.results import Moderation, check_tolerance
from comarker.jobs.moderate.second_marking import SecondMarking, check_marked, only_scale
from comarker.jobs.moderate.sheet import CHINESE, Sheet, SheetReader, Typed, own_sheet, sheet_to_replace
from comarker.jobs.read import EssaySource, File, paths
from comarker.reports.pages import check_report, check_report_language, write_page
from comarker.text.languages import language_named
from comarker.wording import Message


def moderate(
    essays: EssaySource,
    *,
    tolerance: float,
    marker: str | None = None,
    third: str | None = None,
    output: File | None = None,
    output_language: str = "en",
    report: File | None = None,
    report_language: str | None = None,
    **options: Unpack[MarkOptions],
) -> Moderation:
    """Check each first mark against a score that was made without it, and refer those beyond `tolerance`.

    `marker` and `third` name columns. Third marks that were typed into an earlier `output` are read and kept.
    """
    check_report_language(report_language, bool(report))
    output_language = language_named(output_language).code
    with executor_for(options, MarkOptions) as executor:
        read = read_assignment(essays, options, executor, [*paths(report), *paths(output)])
        check_tolerance(tolerance, only_scale(read.assignment.rubric))
        spoken = language_named(report_language) if report_language else read.assignment.language
        for path in paths(report):
            check_report(path, [*read.files, *read.marks_files, *paths(output)])
        for path in paths(output):
            check_output(path, read.files)
        exam = Exam.of(read, marker, third, [*filter(None, map(sheet_to_replace, paths(output)))])
        for table in filter(None, map(sheet_to_replace, paths(output))):
            exam.reader().take(table)
            exam.reader().refuse_typing_over(table)
        second = exam.second_marking()

    # Read again, as somebody may have saved the sheet while the run worked.
    reader = exam.reader()
    for table in filter(None, map(sheet_to_replace, paths(output))):
        reader.take(table)
        reader.refuse_typing_over(table, second.compared)
    moderation = Moderation(second, tolerance, reader.typed)
    for path in paths(output):
        check_output(path, read.files)
        write_table(moderation.sheet(output_language), path)
    for path in paths(report):
        write_page(moderation.report(spoken.code), path)
    return moderation


@dataclass(frozen=True)
class Exam:
    """What an office's files say of who marked each essay, in what order, and of the third marks."""

    read: AssignmentFiles
    markers: dict[str, str]
    order: Sequence[str]
    typed: Typed

    @classmethod
    def of(
        cls, read: AssignmentFiles, marker: str | None, third: str | None, earlier: Sequence[Sheet] = ()
    ) -> "Exam":
        check_marked(read.marks)
        scale, own = only_scale(read.assignment.rubric), [*filter(None, map(own_sheet, read.marks_files))]
        markers = {id_: cell for id_, cell, _ in _column(read, marker, "marker")} if marker else {}
        # A sheet of our own is sorted by doubt, which is not the order of marking.
        order = _in_marks_file(read, marker) if marker and not own else {}
        exam = cls(read, markers, list(order), Typed())
        if third and not (
            third in ("third", CHINESE["third"]) and (own or earlier) and not _has(read, third)
        ):
            for id_, cell, place in _column(read, third, "third"):
                exam.typed.add_third(id_, cell, place, scale)
        for table in own:
            exam.reader(exam.typed).take(table)
        return exam

    def reader(self, typed: Typed | None = None) -> SheetReader:
        """Into `typed`, or else into a copy of what the inputs hold."""
        assignment, (given,) = self.read.assignment, self.read.marks.given.values()
        marks = {essay.id: given.get(essay.id) for essay in assignment.essays}
        return SheetReader(marks, only_scale(assignment.rubric), typed or deepcopy(self.typed))

    def second_marking(self) -> SecondMarking:
        return SecondMarking.of(self.read.assignment, self.read.marks, self.markers, self.order)


def _has(read: AssignmentFiles, header: str) -> bool:
    headers = {*read.marks.note_headers, *(h for essay in read.assignment.essays for h in essay.cells)}
    return header_key(header) in map(header_key, headers)


def _in_marks_file(read: AssignmentFiles, header: str) -> dict[str, str]:
    """In its order, and by the id of the essay that each row's mark went to, which may have been found by name."""
    cells = ((id_, name, cell) for id_, notes in read.marks.notes.items() for name, cell in notes.items())
    return {id_: cell for id_, name, cell in cells if header_key(name) == header_key(header)}


def _column(read: AssignmentFiles, header: str, setting: str) -> Iterator[tuple[str, str, str]]:
    """Each filled cell, between its essay's id and its place. The column may still be empty."""
    if not _has(read, header):
        cause = Message("No essay has anything in a column {header!r}. Check its name.", header=header)
        raise ComarkerError(cause, setting=setting)
    for essay in read.assignment.essays:
        for name, cell in essay.cells.items():
            if header_key(name) == header_key(header) and cell not in (None, ""):
                yield essay.id, str(cell), essay.place or essay.id
    for path in read.marks_files:
        yield from ((id_, cell, str(path)) for id_, cell in _in_marks_file(read, header).items())
