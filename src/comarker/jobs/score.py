"""Scoring a class: checking every output first, and writing them after."""

from collections.abc import Collection, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Unpack

from comarker.errors import ComarkerError
from comarker.essays.feedback.lines import Edits
from comarker.essays.scoring.saved import ScoringModel
from comarker.formats.essays.marksheet import check_own_sheet
from comarker.formats.tables.writing import check_output, write_table
from comarker.jobs.assignment import Marking
from comarker.jobs.assignment.options import MarkOptions, executor_for, read_assignment
from comarker.jobs.assignment.settings import check_method
from comarker.jobs.gradebook import check_gradebook, fill_gradebook
from comarker.jobs.handouts import check_handout_count, check_handouts, write_handouts
from comarker.jobs.read import EssaySource, File, paths
from comarker.records import Rubric, Scale
from comarker.reports.class_report import check_report_size
from comarker.reports.pages import check_report, check_report_language, write_page
from comarker.reports.student_page import gradebook_texts
from comarker.text.languages import language_named
from comarker.wording import Message


def score(
    essays: EssaySource,
    *,
    model: File | ScoringModel | None = None,
    method: str = "auto",
    output: File | None = None,
    output_language: str = "en",
    gradebook: tuple[File, File] | None = None,
    assignment: str | None = None,
    convert: bool = False,
    report: File | None = None,
    report_language: str | None = None,
    feedback: bool = False,
    handouts: File | None = None,
    feedback_language: str | None = None,
    edits: Mapping[str, Edits] | None = None,
    strike: Collection[str] = (),
    **options: Unpack[MarkOptions],
) -> Marking:
    """Score essays on the scale and standard of the marks given.

    `gradebook` is a platform's gradebook or a class list, and the filled-in copy to write. `strike` has the
    corrections to leave out for the whole class.
    """
    check_method(method, ("auto", "keywords"))
    if (assignment or convert) and not gradebook:
        cause = Message("An assignment and a conversion concern a gradebook, and there is none.")
        raise ComarkerError(cause, Message("Add --gradebook SHEET OUT."), "gradebook")
    check_report_language(report_language, bool(report or gradebook or handouts))
    if (feedback_language or strike) and not (report or gradebook or handouts or feedback):
        cause = Message("A choice is made about feedback, and no feedback is asked for.")
        raise ComarkerError(cause, Message("Add --report, --handouts or --gradebook."), "feedback")
    feedback_language = feedback_language and language_named(feedback_language).code
    model_files = [] if isinstance(model, ScoringModel) else paths(model)
    saved = model if isinstance(model, ScoringModel) else ScoringModel.load(model) if model else None
    output_language = language_named(output_language).code
    with executor_for(options, MarkOptions) as executor:
        read = read_assignment(
            essays, options, executor, [*model_files, *paths(report)], method=method, model=saved
        )
        class_ = read.assignment
        read.reader.add_edits(edits or {})
        for path in paths(output):
            check_output(path, read.files)
            if path.exists():
                check_own_sheet(path)
                read.reader.prepare_to_replace(path)
        others = [*read.files, *read.marks_files, *model_files, *paths(output)]
        if gradebook:
            scale = grade_scale(class_.rubric)
            feedback |= check_gradebook(
                *gradebook, class_.essays, scale, assignment=assignment, convert=convert, other_files=others
            )
        spoken = language_named(report_language).code if report_language else class_.language.code
        for path in paths(report):
            check_report(path, others)
            check_report_size(len(class_.essays))
        for path in paths(handouts):
            check_handouts(path, others)
            check_handout_count(len(class_.essays))
        stamps = [_stamp(path) for path in paths(output)]
        marks = replace(read.marks, strikes=[strike] if isinstance(strike, str) else strike)
        if (report or handouts or (gradebook and feedback)) and (
            count := sum(bool(e.comment) for e in marks.edits.values())
        ):
            told = Message(
                "Your comments from the column `comment` are in the students' feedback: {count:,}.",
                count=count,
            )
            marks = replace(marks, notices=[*marks.notices, told])
        marking = class_.score(marks, feedback or bool(report or handouts))
        marking = replace(marking, standard=read.learn())

    for path, stamp in zip(paths(output), stamps, strict=True):
        check_output(path, read.files)
        if _stamp(path) != stamp:
            cause = Message(
                "{path} was saved while this run worked, so it was left alone. Run again.", path=path
            )
            raise ComarkerError(cause, setting="output")
        write_table(marking.sheet(output_language), path)
    for path in paths(report):
        write_page(marking.report(spoken, feedback_language), path)
    for path in paths(handouts):
        write_handouts(marking.students, feedback_language or spoken, path)
    if not gradebook:
        return marking
    comments, personal = gradebook_texts(marking.students if feedback else [], feedback_language or spoken)
    filling = fill_gradebook(
        *gradebook,
        marking.essays,
        marking.results,
        marking.scale,
        assignment=assignment,
        convert=convert,
        feedback=comments,
        personal=personal,
    )
    return replace(marking, gradebook=filling)


def grade_scale(rubric: Rubric) -> Scale:
    if rubric.total is None:
        cause = Message("A gradebook takes one grade, and these traits have no weights for a total.")
        raise ComarkerError(cause, Message("Give each trait a --weight."), "weights")
    return rubric.total


def _stamp(path: Path) -> tuple[int, int] | None:
    return (path.stat().st_mtime_ns, path.stat().st_size) if path.exists() else None
