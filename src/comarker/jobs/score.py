"""Scoring a class: checking every output first, and writing them after."""

from dataclasses import replace
from pathlib import Path
from typing import Any

from comarker.errors import ComarkerError
from comarker.essays.scoring.saved import SavedScorer
from comarker.formats.essays.marksheet import check_not_gradebook
from comarker.formats.tables.writing import check_output, write_table
from comarker.jobs.assignment.inputs import EssayOptions, read_class
from comarker.jobs.assignment.marks import read_rubric
from comarker.jobs.assignment.methods import choose_method, saved_methods, under_model
from comarker.jobs.assignment.results import Marking, mark_traits
from comarker.jobs.gradebook import check_gradebook, fill_gradebook
from comarker.jobs.read import EssaySource, File, paths
from comarker.reports.class_report import MAX_ESSAYS
from comarker.reports.pages import check_report, write_page
from comarker.text.languages import language_named


def score(
    essays: EssaySource,
    *,
    model: File | None = None,
    method: str = "auto",
    output: File | None = None,
    gradebook: tuple[File, File] | None = None,
    assignment: str | None = None,
    report: File | None = None,
    report_language: str | None = None,
    feedback: bool = False,
    **options: Any,
) -> Marking:
    """Score essays on the scale and standard of the marks given. `options` are those of EssayOptions.

    `gradebook` is a Moodle worksheet or a Canvas gradebook, and the filled-in copy to write.
    """
    chosen = EssayOptions(**options)
    if method not in ("auto", "keywords"):
        raise ComarkerError(f"There is no method {method!r}. Choose auto or keywords.")
    if assignment and not gradebook:
        raise ComarkerError("--assignment names a column of a gradebook. Add --gradebook SHEET OUT.")
    saved = SavedScorer.load(Path(model)) if model else None
    if saved:
        chosen = under_model(chosen, saved, method)
    class_ = read_class(essays, chosen, [*paths(model), *paths(report)])
    rubric = read_rubric(class_, chosen)
    for path in paths(output):
        check_output(path, class_.files)
        if path.exists():
            check_not_gradebook(path)
            rubric.prepare_to_replace(path, chosen)
    others = [*class_.files, *chosen.marks_files(), *paths(model), *paths(output)]
    if gradebook:
        feedback |= check_gradebook(
            *gradebook, class_.essays, rubric.scale, assignment=assignment, other_files=others
        )
    spoken = language_named(report_language).code if report_language else class_.language.code
    for path in paths(report):
        check_report(path, others)
        if len(class_.essays) > MAX_ESSAYS:
            raise ComarkerError(
                f"A report holds at most {MAX_ESSAYS:,} essays. Score each class with --model, or leave out --report."
            )
    stamps = [_stamp(path) for path in paths(output)]

    if saved:
        methods, encoder = saved_methods(saved, chosen)
    else:
        methods = {}
        for name, own in rubric.carried.items():
            methods[name], encoder = choose_method(method, class_, chosen, len(own.marks), name)
    with class_.spread(chosen):
        marking, _ = mark_traits(class_, rubric, methods, encoder, feedback or bool(report))
    for path, stamp in zip(paths(output), stamps, strict=True):
        check_output(path, class_.files)
        if _stamp(path) != stamp:
            raise ComarkerError(f"{path} was saved while this run worked, so it was left alone. Run again.")
        write_table(marking.table, path)
    for path in paths(report):
        write_page(marking.report(spoken), path)
    if gradebook:
        comments = {each.essay.id: each.as_text(spoken) for each in marking.students}
        filling = fill_gradebook(
            *gradebook,
            marking.essays,
            marking.results,
            marking.scale,
            assignment=assignment,
            feedback=comments,
        )
        return replace(marking, gradebook=filling)
    return marking


def _stamp(path: Path) -> tuple[int, int] | None:
    return (path.stat().st_mtime_ns, path.stat().st_size) if path.exists() else None
