"""Scoring a class, and training a scorer to keep."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from comarker.errors import ComarkerError
from comarker.essays.estimates import Closeness
from comarker.essays.feedback import Feedback, give_feedback
from comarker.essays.marking import Entry, mark_class
from comarker.essays.methods import Method, Opinion
from comarker.essays.saved import SavedScorer
from comarker.essays.screening import Screened
from comarker.essays.topic.check import Verdict
from comarker.formats.marksheet import check_not_gradebook, read_sheet, result_sheet
from comarker.formats.table_output import Output, check_output, write_table
from comarker.jobs.carrying import CHANGED, Carried
from comarker.jobs.classes import Class, EssayOptions, read_class
from comarker.jobs.gradebook import Filling, check_gradebook, fill_gradebook
from comarker.jobs.reading import EssaySource, File, paths
from comarker.jobs.scorers import choose_method, given_scale, under_model
from comarker.modelfile import check_replaceable
from comarker.records import Essay, Result, Scale
from comarker.reports.class_report import MAX_ESSAYS, class_report
from comarker.reports.pages import check_report, write_page
from comarker.reports.students import Student, students
from comarker.reports.summary import scoring_summary, standing
from comarker.storage import check_writable
from comarker.text.encoder import TextEncoder
from comarker.text.languages import language_named


@dataclass(frozen=True)
class Marking:
    results: list[Result]
    """In order of id."""
    scale: Scale
    closeness: Closeness | None
    summary: str
    table: Output = field(repr=False)
    essays: list[Essay] = field(repr=False)
    """In the order of `results`."""
    topics: list[Verdict | None] = field(repr=False)
    feedback: Mapping[str, Feedback] = field(default_factory=dict, repr=False)
    """By id, if it was asked for."""
    gradebook: Filling | None = None

    @property
    def students(self) -> list[Student]:
        return students(self.essays, self.results, self.feedback, self.scale)

    def report(self, language: str) -> str:
        return class_report(
            self.students, self.topics, standing(self.results, self.closeness, self.scale), language
        )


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
    carried = _carried(class_, chosen)
    for path in paths(output):
        check_output(path, class_.files)
        if path.exists():
            check_not_gradebook(path)
            carried.prepare_to_replace(read_sheet(path, chosen.columns))
    others = [*class_.files, *chosen.marks_files(), *paths(model), *paths(output)]
    if gradebook:
        feedback |= check_gradebook(
            *gradebook, class_.essays, carried.scale, assignment=assignment, other_files=others
        )
    spoken = language_named(report_language).code if report_language else class_.language.code
    for path in paths(report):
        check_report(path, others)
        if len(class_.essays) > MAX_ESSAYS:
            raise ComarkerError(
                f"A report holds at most {MAX_ESSAYS:,} essays. Score each class with --model, or leave out --report."
            )
    stamps = [_stamp(path) for path in paths(output)]

    scoring, encoder = choose_method(method, saved, class_, chosen, len(carried.marks))
    marking, _ = mark(class_, class_.screen(encoder), carried, scoring, encoder, feedback or bool(report))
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


def train_scorer(essays: EssaySource, output: File, **options: Any) -> Marking:
    """Fit a scorer to marked essays and save it for `score(..., model=output)`."""
    chosen, path = EssayOptions(**options), Path(output)
    class_ = read_class(essays, chosen, [path])
    carried = _carried(class_, chosen)
    check_writable(path, class_.files)
    check_replaceable(path)
    if not carried.marks:
        raise ComarkerError("No essay has a mark to train on. Add a `mark` column, or --marks FILE.")
    method, encoder = choose_method("auto", None, class_, chosen, len(carried.marks))
    marking, opinion = mark(class_, class_.screen(encoder), carried, method, encoder)
    if opinion.scorer is None or not opinion.scorer.marks_:
        raise ComarkerError("Every marked essay is empty or flagged, so there is nothing to train on.")
    named = (encoder.name, encoder.fingerprint) if encoder else (None, None)
    SavedScorer(opinion.scorer, class_.language, *named).save(path)
    return marking


def _stamp(path: Path) -> tuple[int, int] | None:
    return (path.stat().st_mtime_ns, path.stat().st_size) if path.exists() else None


def _carried(class_: Class, options: EssayOptions) -> Carried:
    carried = Carried(class_.essays, given_scale(options.scale))
    if isinstance(options.marks, Mapping):
        carried.add_marks(options.marks)
    elif options.marks:
        carried.add_sheet(read_sheet(Path(options.marks), options.columns))
    if options.columns.mark and not (carried.marks or options.marks or class_.notices):
        raise ComarkerError(
            f"No essay has a mark in a column {options.columns.mark!r}. Correct --mark-column."
        )
    return carried


def class_results(
    class_: Class, screened: Sequence[Screened], carried: Carried, method: Method
) -> tuple[list[Result], Opinion]:
    entries = [
        Entry(
            essay.id, own, carried.marks.get(essay.id), CHANGED if essay.id in carried.marked_hashes else None
        )
        for essay, own in zip(class_.essays, screened, strict=True)
    ]
    return mark_class(entries, carried.scale, method)


def mark(
    class_: Class,
    screened: Sequence[Screened],
    carried: Carried,
    method: Method,
    encoder: TextEncoder | None,
    with_feedback: bool = False,
) -> tuple[Marking, Opinion]:
    scale = carried.scale
    results, opinion = class_results(class_, screened, carried, method)
    table = result_sheet(
        class_.essays, results, scale, carried.notes, carried.note_headers, carried.marked_hashes
    )
    notices = dict.fromkeys([*class_.notices, *carried.notices])
    summary = "\n".join([*notices, scoring_summary(results, opinion.closeness, scale)])
    feedback = (
        give_feedback(class_.essays, screened, results, class_.language, encoder, opinion.scorer)
        if with_feedback
        else {}
    )
    topics = [own.topic for own in screened]
    return Marking(
        results, scale, opinion.closeness, summary, table, class_.essays, topics, feedback
    ), opinion
