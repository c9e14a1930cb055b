"""Whether the scorer can be trusted on the user's own marked essays."""

import hashlib
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass, field
from typing import Any

import numpy as np

from comarker.errors import ComarkerError
from comarker.essays.evaluation import metrics as validity
from comarker.essays.evaluation.agreement import quadratic_weighted_kappa
from comarker.essays.evaluation.cross_validation import Validation
from comarker.essays.evaluation.metrics import Figure, Validity
from comarker.essays.scoring.features import measure
from comarker.essays.scoring.methods import GaussianProcess
from comarker.formats.tables.writing import Cell, Output, check_output, write_table
from comarker.jobs.assignment.inputs import EssayOptions, read_class
from comarker.jobs.assignment.marks import column_by_id, read_rubric
from comarker.jobs.assignment.methods import choose_method
from comarker.jobs.read import EssaySource, File, check_replaces_own_table, paths
from comarker.records import Scale
from comarker.reports.pages import check_report, write_page
from comarker.reports.validity_report import validity_report, verdict
from comarker.text.languages import language_named

HEADERS = ("group", "metric", "value", "passes", "low", "high", "essays")
MIN_MARKS = 20

Column = Mapping[str, tuple[str, str]]


@dataclass(frozen=True)
class Evaluation:
    traits: Mapping[str, Validity]
    """A run with a single mark has the one name ""."""
    summary: str
    table: Output = field(repr=False)

    @property
    def figures(self) -> list[Figure]:
        """Of the one mark, or of the first trait."""
        return list(next(iter(self.traits.values())).all_figures())

    @property
    def passes(self) -> bool:
        return not any(each.failures for each in self.traits.values())


def evaluate(
    essays: EssaySource,
    *,
    raters: Sequence[str] = (),
    groups: Sequence[str] = (),
    output: File | None = None,
    report: File | None = None,
    report_language: str | None = None,
    **options: Any,
) -> Evaluation:
    """Cross-validate the default scorer on marked essays. `options` are those of EssayOptions."""
    chosen = EssayOptions(**options)
    if len(set(raters)) not in (0, 2) or (raters and chosen.traits):
        raise ComarkerError("Human agreement needs two different --rater columns, for a single mark.")
    class_ = read_class(essays, chosen, paths(report))
    rubric, inputs = read_rubric(class_, chosen), [*class_.files, *chosen.marks_files()]
    ratings, memberships = (
        {name: column_by_id(class_, chosen, name) for name in names} for names in (raters, groups)
    )
    for name, carried in rubric.carried.items():
        if len(carried.marks) < MIN_MARKS:
            raise ComarkerError(
                f"Evaluating needs {MIN_MARKS} marked essays or more, and {len(carried.marks)} have a {name or 'mark'}. "
                "Give --marks, or name the column with --mark-column."
            )
    by_rater = _rated(ratings, rubric.carried[""].marks, rubric.carried[""].scale) if raters else None
    spoken = language_named(report_language) if report_language else class_.language
    for path in paths(output):
        check_output(path, inputs)
        check_replaces_own_table(path, HEADERS, ["trait"])
    for path in paths(report):
        check_report(path, inputs)

    methods = {
        name: choose_method("auto", class_, chosen, len(own.marks), name)
        for name, own in rubric.carried.items()
    }
    process, encoder = next(iter(methods.values()))
    assert isinstance(process, GaussianProcess)
    with class_.spread(chosen):
        pairs = sorted(
            zip(class_.essays, class_.screen(encoder), strict=True),
            key=lambda pair: hashlib.sha256(pair[1].scored_text.encode()).digest(),
        )
        ids, screened = np.array([essay.id for essay, _ in pairs], object), [own for _, own in pairs]
        sound = np.array([not own.withheld for own in screened])
        if sound.sum() < MIN_MARKS / 2:
            raise ComarkerError(
                "Nearly every essay is flagged, so there is nothing to learn from. Run `comarker score` to see why."
            )
        measures, references = (
            measure(texts, class_.language, encoder)
            for texts in ([own.scored_text for own in screened], class_.references)
        )
        traits = {}
        for name, carried in rubric.carried.items():
            marks = np.array([carried.marks.get(id_, np.nan) for id_ in ids])
            validation = Validation(carried.scale, process.prior, measures, marks, sound, references)
            flagged = np.array([own.withheld + bool(own.findings or own.topic_doubt) for own in screened])
            traits[name] = _validity(
                validation, ids[validation.marked].tolist(), flagged[validation.marked], by_rater, memberships
            )
    table = Output(
        [*HEADERS, *["trait"] * bool(chosen.traits)], list(_rows(traits)), {"group": 30, "metric": 24}, ()
    )
    for path in paths(output):
        write_table(table, path)
    for path in paths(report):
        write_page(validity_report(traits, spoken.code), path)
    return Evaluation(
        traits, "\n".join(f"{name} – " * bool(name) + verdict(each) for name, each in traits.items()), table
    )


@dataclass(frozen=True)
class _Ratings:
    by_id: Mapping[str, list[float]]
    scale: Scale
    factor: int
    """2 if a mark is the sum of the two ratings, and 1 if it is on their scale."""


def _rated(columns: Mapping[str, Column], marks: Mapping[str, float], scale: Scale) -> _Ratings:
    def read(typed: str, place: str, on: Scale) -> float:
        try:
            return on.read(typed) if typed else np.nan
        except ValueError as error:
            raise ComarkerError(f"{place}: for a rater, {error}. Correct it, or clear it.") from error

    def on(own: Scale) -> dict[str, list[float]]:
        return {id_: [read(*column.get(id_, ("", "")), own) for column in columns.values()] for id_ in marks}

    loose = on(scale if scale.labels else Scale(min(scale.low, scale.low / 2), scale.high, scale.step / 2))
    both = np.array([[*own, marks[id_]] for id_, own in loose.items() if np.isfinite(own).all()]).reshape(
        -1, 3
    )
    if len(both) < MIN_MARKS / 2:
        raise ComarkerError(
            f"Only {len(both)} marked essays have both raters' marks. Human agreement needs {MIN_MARKS // 2}."
        )
    sums = both[:, :2].sum(axis=1)
    if scale.labels or np.abs(sums - both[:, 2]).mean() >= np.abs(sums / 2 - both[:, 2]).mean():
        return _Ratings(loose, _with_step(scale, both[:, :2]), 1)
    return _Ratings(loose, _with_step(Scale(scale.low / 2, scale.high / 2, scale.step), both[:, :2]), 2)


def _with_step(scale: Scale, ratings: np.ndarray) -> Scale:
    """Raters who give whole marks may have a mean in halves, and the machine must be as coarse as they are."""
    steps = (
        step
        for step in (2 * scale.step, scale.step)
        if np.allclose(np.round((ratings - scale.low) / step) * step + scale.low, ratings)
    )
    return Scale(scale.low, scale.high, next(steps, scale.step / 2))


def _validity(
    validation: Validation,
    ids: list[str],
    flagged: np.ndarray,
    ratings: _Ratings | None,
    groups: Mapping[str, Column],
) -> Validity:
    scale, marks, estimates = validation.scale, validation.marks[validation.marked], validation.held_out()
    figures = list(validity.agreement_figures(marks, estimates.values, scale))
    if ratings:
        given = np.array([ratings.by_id[id_] for id_ in ids])
        figures += validity.rater_figures(given, estimates.values / ratings.factor, ratings.scale)
    for name, column in groups.items():
        figures += validity.group_figures(
            name, [column.get(id_, ("",))[0] for id_ in ids], marks, estimates.values, scale
        )
    curve = [*validation.learning_curve(), (validation.marks_per_fold, estimates)]
    # After the flagged essays, those whose interval is wide or whose estimate lies between two marks.
    doubt = np.hypot(estimates.margins, 2 * (estimates.values - validity.rounded(estimates.values, scale)))
    return Validity(
        scale,
        figures,
        validity.confusion(marks, estimates.values, scale),
        [(size, quadratic_weighted_kappa(marks, validity.rounded(own.values, scale))) for size, own in curve],
        list(validity.review_curve(marks, estimates.values, flagged + doubt / (1 + doubt), scale)),
        int((~validation.sound[validation.marked]).sum()),
    )


def _rows(traits: Mapping[str, Validity]) -> Iterator[dict[str, Cell]]:
    for name, each in traits.items():
        for figure in each.all_figures():
            yield {
                "trait": name,
                **{key: round(v, 4) if isinstance(v, float) else v for key, v in asdict(figure).items()},
            }
