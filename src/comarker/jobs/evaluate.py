"""Whether a scoring method can be trusted on the user's own marked essays."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass, field, replace
from typing import Unpack

import numpy as np

from comarker.errors import ComarkerError
from comarker.essays.evaluation import metrics
from comarker.essays.evaluation.agreement import quadratic_weighted_kappa
from comarker.essays.evaluation.metrics import Figure, Validity
from comarker.essays.evaluation.ratings import Column, Ratings, read_rating, read_ratings
from comarker.formats.tables.writing import Cell, Output, check_output, write_table
from comarker.jobs.assignment import Assignment, Marks
from comarker.jobs.assignment.options import MarkOptions, executor_for, read_assignment
from comarker.jobs.assignment.settings import DEFAULT_METHOD, check_method
from comarker.jobs.read import EssaySource, File, check_replaces_own_table, paths
from comarker.records import MARK, Trait
from comarker.reports.pages import check_report, check_report_language, write_page
from comarker.reports.summary import under_trait
from comarker.reports.validity_report import validity_report, verdict
from comarker.text.languages import language_named
from comarker.wording import Message, counted, joined

HEADERS = ("group", "metric", "value", "passes", "low", "high", "essays")
_CHINESE = {
    **dict(zip(HEADERS, ("组别", "指标", "数值", "是否达标", "区间下限", "区间上限", "作文数"), strict=True)),
    **{"trait": "评分维度", "yes": "是", "no": "否", "too small": "人数太少"},
}
MIN_MARKS = 20


@dataclass(frozen=True)
class Evaluation:
    traits: Mapping[str, Validity]
    summary: str
    table: Output = field(repr=False)

    @property
    def figures(self) -> list[Figure]:
        """Of the one mark, or of the first trait."""
        return list(next(iter(self.traits.values())).all_figures())

    @property
    def passes(self) -> bool:
        return not any(validity.failures for validity in self.traits.values())


def evaluate(
    essays: EssaySource,
    *,
    method: str = "auto",
    raters: Sequence[str] = (),
    groups: Sequence[str] = (),
    output: File | None = None,
    output_language: str = "en",
    report: File | None = None,
    report_language: str | None = None,
    **options: Unpack[MarkOptions],
) -> Evaluation:
    """Cross-validate a scoring method on marked essays. A published one is compared with the default."""
    check_method(method, (*DEFAULT_METHOD, "keywords", "mlsn"))
    check_report_language(report_language, bool(report))
    with executor_for(options, MarkOptions) as executor:
        read = read_assignment(essays, options, executor, paths(report), keep_features=True)
        class_, marks, rubric = read.assignment, read.marks, read.assignment.rubric
        if len(set(raters)) not in (0, 2) or (raters and not rubric.single):
            cause = Message("Human agreement needs two raters, for a single mark.")
            raise ComarkerError(cause, Message("Give two different --rater columns."), "raters")
        rated = {name: read.reader.column(name, "raters") for name in raters}
        memberships = {name: read.reader.column(name, "groups") for name in groups}
        if rated and not marks.given[MARK]:
            marks = _first_raters(class_, marks, rated)
        _check_enough(marks)
        ratings = read_ratings(rated, marks.given[MARK], rubric.traits[0].scale) if raters else None
        spoken = language_named(report_language) if report_language else class_.language
        for path in paths(output):
            check_output(path, [*read.files, *read.marks_files])
            check_replaces_own_table(path, HEADERS, ["trait"], _CHINESE)
        for path in paths(report):
            check_report(path, [*read.files, *read.marks_files])
        traits = {t.name: validate(class_, marks, t, method, ratings, memberships) for t in rubric.traits}

    headers = [*HEADERS, *["trait"] * (not rubric.single)]
    table = Output(
        headers,
        list(_rows(traits)),
        {"group": 30, "metric": 24},
        (),
        language=language_named(output_language).code,
        chinese=_CHINESE,
        coded=("passes",),
    )
    for path in paths(output):
        write_table(table, path)
    for path in paths(report):
        write_page(validity_report(traits, spoken.code), path)
    lines = [*dict.fromkeys(marks.notices)]
    if marks.changed:
        changed = counted(len(marks.changed), "essay")
        lines.append(Message("Left out, as the text changed after it was marked: {essays}.", essays=changed))
    lines += [under_trait(name, verdict(validity)) for name, validity in traits.items()]
    return Evaluation(traits, joined(lines, "\n"), table)


def _first_raters(class_: Assignment, marks: Marks, rated: Mapping[str, Column]) -> Marks:
    """With no marks, the first rater's stand for them, as in RSMTool."""
    (name, column), scale = next(iter(rated.items())), class_.rubric.traits[0].scale
    read = {e.id: read_rating(*column[e.id], scale) for e in class_.essays if e.id in column}
    given = {id_: mark for id_, mark in read.items() if not np.isnan(mark)}
    notice = Message(
        "There is no column of marks, so those of the first rater, {name!r}, are used.", name=name
    )
    return replace(marks, given={MARK: given}, notices=[*marks.notices, notice])


def _check_enough(marks: Marks) -> None:
    for name, given in marks.given.items():
        if (count := len(given.keys() - marks.changed.keys())) < MIN_MARKS:
            cause = Message(
                "Evaluating needs {least} marked essays or more, and {count} have a `{name}`.",
                least=MIN_MARKS,
                count=count,
                name=name,
            )
            raise ComarkerError(
                cause, Message("Give --marks, or name the column with --mark-column."), "marks"
            )


def validate(
    class_: Assignment,
    given: Marks,
    trait: Trait,
    method: str,
    ratings: Ratings | None,
    groups: Mapping[str, Column],
) -> Validity:
    validation, scale = class_.cross_validation(given, trait, method), trait.scale
    if len(validation.sound) < MIN_MARKS / 2:
        cause = Message("Nearly every essay is flagged, so there is nothing to learn from.")
        raise ComarkerError(cause, Message("Run `comarker score` to see why."))
    ids = np.array(list(class_.rows), object)[validation.rows].tolist()
    marks, estimates = validation.marks, validation.held_out()
    figures = list(metrics.agreement_figures(marks, estimates.values, scale))
    if method not in DEFAULT_METHOD:
        default = class_.cross_validation(given, trait, "auto").held_out()
        figures += metrics.comparison_figures(marks, estimates.values, default.values, scale)
    if ratings:
        rated = np.array([ratings.by_id[id_] for id_ in ids])
        figures += metrics.rater_figures(rated, estimates.values / ratings.factor, ratings.scale)
    for name, column in groups.items():
        members = [column.get(id_, ("",))[0] for id_ in ids]
        figures += metrics.group_figures(name, members, marks, estimates.values)
    curve = [*validation.learning_curve(), (validation.marks_per_fold, estimates)]
    screened = {essay.id: found for essay, found in zip(class_.essays, class_.screened, strict=True)}
    flagged = np.array(
        [s.withheld + bool(s.findings or s.topic_doubt) for s in map(screened.__getitem__, ids)]
    )
    # After the flagged essays, those whose interval is wide or whose estimate lies between two marks.
    doubt = np.hypot(estimates.margins, 2 * (estimates.values - metrics.rounded(estimates.values, scale)))
    return Validity(
        scale,
        figures,
        metrics.confusion(marks, estimates.values, scale),
        [(size, quadratic_weighted_kappa(marks, metrics.rounded(e.values, scale))) for size, e in curve],
        list(metrics.review_curve(marks, estimates.values, flagged + doubt / (1 + doubt), scale)),
        int((validation.rows >= len(validation.sound)).sum()),
    )


def _rows(traits: Mapping[str, Validity]) -> Iterator[dict[str, Cell]]:
    for name, validity in traits.items():
        for figure in validity.all_figures():
            cells = {key: round(v, 4) if isinstance(v, float) else v for key, v in asdict(figure).items()}
            yield {"trait": name, **cells}
