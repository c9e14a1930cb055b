"""Scoring a class, and training a scorer to keep."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from comarker.errors import ComarkerError
from comarker.essays.estimates import Closeness
from comarker.essays.marking import Entry, mark_class
from comarker.essays.methods import GaussianProcess, Keywords, Method, Opinion, Trained
from comarker.essays.prior import builtin_prior
from comarker.essays.saved import SavedScorer
from comarker.formats.marksheet import check_not_gradebook, read_sheet, result_sheet
from comarker.formats.table_output import Output, check_output, write_table
from comarker.jobs.carrying import CHANGED, Carried
from comarker.jobs.classes import Class, EssayOptions, read_class
from comarker.jobs.gradebook import Filling, check_gradebook, fill_gradebook
from comarker.jobs.reading import EssaySource, File, paths
from comarker.modelfile import check_replaceable
from comarker.records import Essay, Result, Scale
from comarker.reports.summary import scoring_summary
from comarker.storage import check_writable
from comarker.text.encoder import TextEncoder
from comarker.text.encoder_store import installed
from comarker.text.languages import language_named

MAX_MARKS = 8000
"""The exact scorer's memory grows with the square of the marks: about 5 GB at this limit."""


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
    gradebook: Filling | None = None


def score(
    essays: EssaySource,
    *,
    model: File | None = None,
    method: str = "auto",
    output: File | None = None,
    gradebook: tuple[File, File] | None = None,
    assignment: str | None = None,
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
        chosen = _under_model(chosen, saved, method)
    class_ = read_class(essays, chosen, paths(model))
    carried = _carried(class_, chosen)
    for path in paths(output):
        check_output(path, class_.files)
        if path.exists():
            check_not_gradebook(path)
            carried.prepare_to_replace(read_sheet(path, chosen.columns))
    if gradebook:
        others = [*class_.files, *chosen.marks_files(), *paths(model), *paths(output)]
        check_gradebook(*gradebook, class_.essays, carried.scale, assignment=assignment, other_files=others)
    stamps = [_stamp(path) for path in paths(output)]

    language = class_.language
    if saved:
        encoder = _model_encoder(saved, chosen)
        scoring: Method = Trained(saved.scorer, language, encoder)
    elif method == "keywords":
        if not class_.references:
            raise ComarkerError("--method keywords compares essays with a model essay. Add --reference FILE.")
        encoder = chosen.load_encoder(language.topic_encoder)
        scoring = Keywords(carried.scale, language, class_.references)
    else:
        scoring = process = _gaussian_process(class_, carried, chosen)
        encoder = process.encoder
    marking, _ = _mark(class_, carried, scoring, encoder)
    for path, stamp in zip(paths(output), stamps, strict=True):
        check_output(path, class_.files)
        if _stamp(path) != stamp:
            raise ComarkerError(f"{path} was saved while this run worked, so it was left alone. Run again.")
        write_table(marking.table, path)
    if gradebook:
        filling = fill_gradebook(
            *gradebook, marking.essays, marking.results, marking.scale, assignment=assignment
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
    method = _gaussian_process(class_, carried, chosen)
    marking, opinion = _mark(class_, carried, method, method.encoder)
    if opinion.scorer is None or not opinion.scorer.marks_:
        raise ComarkerError("Every marked essay is empty or flagged, so there is nothing to train on.")
    encoder = (method.encoder.name, method.encoder.fingerprint) if method.encoder else (None, None)
    SavedScorer(opinion.scorer, class_.language, *encoder).save(path)
    return marking


def _stamp(path: Path) -> tuple[int, int] | None:
    return (path.stat().st_mtime_ns, path.stat().st_size) if path.exists() else None


def _scale(scale: str | Scale | None) -> Scale:
    if scale is None:
        raise ComarkerError("Say what the marks are out of: --scale 0-15, 1-5:0.5 or F,D,C,B,A.")
    return Scale.parse(scale) if isinstance(scale, str) else scale


def _carried(class_: Class, options: EssayOptions) -> Carried:
    carried = Carried(class_.essays, _scale(options.scale))
    if isinstance(options.marks, Mapping):
        carried.add_marks(options.marks)
    elif options.marks:
        carried.add_sheet(read_sheet(Path(options.marks), options.columns))
    if options.columns.mark and not (carried.marks or options.marks or class_.notices):
        raise ComarkerError(
            f"No essay has a mark in a column {options.columns.mark!r}. Correct --mark-column."
        )
    return carried


def _gaussian_process(class_: Class, carried: Carried, options: EssayOptions) -> GaussianProcess:
    if len(carried.marks) > MAX_MARKS:
        raise ComarkerError(
            f"{len(carried.marks):,} marks is over the limit of {MAX_MARKS:,}. "
            "Train a scorer on a sample, then score everyone with --model."
        )
    encoder = options.load_encoder(class_.language.essay_encoder)
    prior = builtin_prior(class_.language.code, encoder.fingerprint if encoder else None)
    return GaussianProcess(carried.scale, class_.language, encoder, prior, class_.references)


def _under_model(options: EssayOptions, saved: SavedScorer, method: str) -> EssayOptions:
    scale, language = saved.scorer.scale, saved.language
    conflicts = {
        f"--scale, as its scale is {scale}": options.scale and _scale(options.scale) != scale,
        f"--language, as it scores {language.name}": language_named(options.language or language.code)
        != language,
        f"--fast, as it needs the encoder {saved.encoder_name}": options.fast and saved.encoder_name,
        "--encoder, as it was trained with --fast": options.encoder and not saved.encoder_name,
        "--reference, as it is already trained": options.references,
        "--method, as it is already trained": method != "auto",
    }
    for conflict in filter(conflicts.get, conflicts):
        raise ComarkerError(f"The model conflicts with {conflict}. Leave that option out.")
    return replace(options, scale=scale, language=language.code, fast=not saved.encoder_name)


def _model_encoder(saved: SavedScorer, options: EssayOptions) -> TextEncoder | None:
    here = [card.name for card in installed() if card.fingerprint == saved.encoder_fingerprint]
    encoder = options.load_encoder(here[0] if here else saved.encoder_name or "")
    if encoder and encoder.fingerprint != saved.encoder_fingerprint:
        raise ComarkerError(
            f"The model was trained with other weights ({saved.encoder_name}) than those of {encoder.name} "
            "here. Leave out --encoder, or bring the model's own with `comarker encoders import`."
        )
    return encoder


def _mark(
    class_: Class, carried: Carried, method: Method, encoder: TextEncoder | None
) -> tuple[Marking, Opinion]:
    scale = carried.scale
    entries = [
        Entry(
            essay.id,
            screened,
            carried.marks.get(essay.id),
            CHANGED if essay.id in carried.marked_hashes else None,
        )
        for essay, screened in zip(class_.essays, class_.screen(encoder), strict=True)
    ]
    results, opinion = mark_class(entries, scale, method)
    table = result_sheet(
        class_.essays, results, scale, carried.notes, carried.note_headers, carried.marked_hashes
    )
    notices = dict.fromkeys([*class_.notices, *carried.notices])
    summary = "\n".join([*notices, scoring_summary(results, opinion.closeness, scale)])
    return Marking(results, scale, opinion.closeness, summary, table, class_.essays), opinion
