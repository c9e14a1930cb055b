"""The keyword arguments of the essay functions, and reading the files that they name. docs/python.md describes each."""

import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TypedDict, cast

from comarker.errors import ComarkerError
from comarker.essays.care import WordLimit
from comarker.essays.scoring.points import parse_points
from comarker.essays.scoring.saved import ScoringModel
from comarker.essays.scoring.standard import Standard
from comarker.formats.essays.reading import NO_COLUMN, Columns
from comarker.formats.scans.splitting import Paper
from comarker.jobs.assignment.marks import MarkReader, Marks, MarkSource, column_named
from comarker.jobs.assignment.pipeline import Assignment, described
from comarker.jobs.assignment.settings import Settings, refuse_beside_model
from comarker.jobs.read import EssaySource, File, gather, paths, read_text
from comarker.records import MARK, Essay, Rubric, Scale, Trait
from comarker.runtime.executor import Executor
from comarker.runtime.storage import check_writable
from comarker.text.encoder import TextEncoder
from comarker.text.word_vectors import read_word2vec
from comarker.wording import Message, listed


class ClassOptions(TypedDict, total=False):
    prompt: str | None
    prompt_file: File | None
    references: File | Iterable[File] | None
    language: str | None
    encoder: str | TextEncoder | None
    fast: bool
    columns: Columns
    pages: int | None
    jobs: int | None
    cluster: str | None


class MarkOptions(ClassOptions, total=False):
    scale: str | Scale | None
    marks: MarkSource | None
    traits: Mapping[str, str | Scale | None]
    weights: Mapping[str, float]
    rubric: Rubric | None
    standard: File | Standard | None
    points: File | Sequence[str] | None
    words: str | WordLimit | None


def executor_for(options: ClassOptions, accepted: type) -> Executor:
    """Refuses any option that is not one of `accepted`'s."""
    for name in sorted(options.keys() - accepted.__annotations__.keys()):
        cause = Message("The option {name} does not apply here. Leave it out.", name=name)
        raise ComarkerError(cause, setting=name)
    return Executor(options.get("jobs"), options.get("cluster"))


@dataclass(frozen=True)
class ClassFiles:
    essays: Sequence[Essay]
    settings: Settings
    files: list[Path]
    """Every input but the marks."""
    notices: Sequence[str]


def read_class(
    source: EssaySource, options: ClassOptions, executor: Executor, other_files: Sequence[Path] = ()
) -> ClassFiles:
    """`other_files` are the run's own, which are no essays if they lie among them."""
    references, prompt_file = paths(options.get("references")), paths(options.get("prompt_file"))
    if prompt_file and options.get("prompt"):
        hint = Message("Leave out --prompt or --prompt-file.")
        raise ComarkerError(Message("The prompt is given twice."), hint, "prompt")
    settings = Settings(
        read_text(prompt_file[0]) if prompt_file else options.get("prompt") or "",
        list(map(read_text, references)),
        options.get("language"),
        options.get("encoder"),
        options.get("fast", False),
    )
    beside = [*references, *prompt_file]
    columns, paper = options.get("columns") or Columns(), Paper(options.get("pages"))
    gathered = gather(source, columns, [*beside, *other_files], executor, paper)
    return ClassFiles(gathered.essays, settings, [*gathered.files, *beside], gathered.notices)


def parsed_scale(scale: str | Scale | None) -> Scale:
    if scale is None:
        hint = Message("Give --scale 0-15, 1-5:0.5 or F,D,C,B,A.")
        raise ComarkerError(Message("Say what the marks are out of."), hint, "scale")
    return Scale.parse(scale) if isinstance(scale, str) else scale


def _weighted(traits: Sequence[Trait], weights: Mapping[str, float]) -> Rubric:
    names = [trait.name for trait in traits]
    if weights and names == [MARK]:
        hint = Message("Name each with its own --mark-column.")
        raise ComarkerError(Message("Weights make a total of several traits."), hint, "weights")
    for name in weights.keys() - names:
        cause = Message(
            "There is a weight for {name!r}, which is not one of {traits}.", name=name, traits=listed(names)
        )
        raise ComarkerError(cause, Message("Correct --weight."), "weights")
    return Rubric(tuple(replace(trait, weight=weights.get(trait.name)) for trait in traits))


def rubric_of(options: MarkOptions, model: ScoringModel | None) -> Rubric:
    scale, traits, weights = options.get("scale"), options.get("traits") or {}, options.get("weights") or {}
    if rubric := options.get("rubric"):
        if scale or traits or weights:
            raise ComarkerError(
                Message("A rubric brings its own scales and weights. Leave those out."), setting="rubric"
            )
        return rubric
    if not model:
        named = traits or {MARK: scale}
        return _weighted(
            [Trait(name, parsed_scale(given or scale)) for name, given in named.items()], weights
        )
    scales = {trait.name: trait.scale for trait in model.rubric.traits}
    if scale and {parsed_scale(scale)} != {*scales.values()}:
        raise refuse_beside_model("scale", "--scale", described(model.rubric))
    one_column = not (traits or model.rubric.single) and (options.get("columns") or Columns()).mark
    if one_column or any(
        name not in scales or parsed_scale(given or scales[name]) != scales[name]
        for name, given in traits.items()
    ):
        raise refuse_beside_model("traits", "--mark-column", described(model.rubric))
    return _weighted(model.rubric.traits, weights or model.rubric.weights)


@dataclass(frozen=True)
class AssignmentFiles:
    assignment: Assignment
    reader: MarkReader
    files: list[Path]
    """Every input but the marks."""
    marks_files: list[Path]
    notices: Sequence[str]
    standard_files: list[Path]

    @property
    def marks(self) -> Marks:
        return self.reader.marks(self.notices)

    def learn(self) -> Standard | None:
        """Add the marks to the standard, and to its file if it came from one."""
        standard = self.assignment.settings.standard
        if not (standard and (task := self.assignment.past_task(self.marks))):
            return standard
        for path in self.standard_files:
            Standard.update(path, task)
        return standard.with_task(task)


def _read_points(path: Path) -> list[str]:
    if not (points := parse_points(read_text(path))):
        cause = Message("{path} holds no required point.", path=path)
        raise ComarkerError(cause, Message("Put one required point on each line."), "points")
    return points


def read_assignment(
    source: EssaySource,
    options: MarkOptions,
    executor: Executor,
    other_files: Sequence[Path] = (),
    *,
    method: str = "auto",
    model: ScoringModel | None = None,
    vectors: File | None = None,
    keep_features: bool = False,
) -> AssignmentFiles:
    if vectors and method != "mlsn":
        hint = Message("Leave out {option}.", option="--vectors")
        raise ComarkerError(Message("Word vectors are for the method mlsn."), hint, "vectors")
    rubric, marks, columns = (
        rubric_of(options, model),
        options.get("marks"),
        options.get("columns") or Columns(),
    )
    if not rubric.single:  # so that a table's `score` or `grade` column is not taken for anything
        columns = column_named(columns, rubric.traits[0].name)
    marks_files = [] if isinstance(marks, Mapping) else paths(marks)
    standard, points = options.get("standard"), options.get("points")
    standard_files, points_files = (
        [Path(f)] if isinstance(f, str | os.PathLike) else [] for f in (standard, points)
    )
    for path in standard_files:
        check_writable(path, other_files, "standard")
    class_options = options.copy()
    class_options["columns"] = columns
    read = read_class(
        source, class_options, executor, [*other_files, *marks_files, *standard_files, *points_files]
    )
    word_vectors = read_word2vec(Path(vectors)) if vectors else None
    settings = replace(
        read.settings,
        method=method,
        model=model,
        standard=Standard.open(standard_files[0]) if standard_files else cast(Standard | None, standard),
        points=_read_points(points_files[0])
        if points_files
        else parse_points("\n".join(cast(Sequence[str], points or ()))),
        words=WordLimit.parse(words) if isinstance(words := options.get("words"), str) else words,
        word_vectors=word_vectors,
    )
    assignment = Assignment(read.essays, rubric, settings, executor, keep_features)
    reader = MarkReader(assignment.essays, rubric, marks, columns)
    named = rubric.single and columns.mark not in (None, "", NO_COLUMN)
    if named and not (marks or read.notices or any(essay.mark for essay in read.essays)):
        cause = Message("No essay has a mark in a column {header!r}.", header=columns.mark)
        raise ComarkerError(cause, Message("Correct --mark-column."), "columns.mark")
    return AssignmentFiles(
        assignment,
        reader,
        [*read.files, *standard_files, *points_files],
        marks_files,
        read.notices,
        standard_files,
    )
