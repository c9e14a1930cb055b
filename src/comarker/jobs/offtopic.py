"""Finding off-topic essays, and fitting the published methods' thresholds."""

import hashlib
from collections import Counter
from collections.abc import Sequence
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Unpack, overload

import numpy as np

from comarker.errors import ComarkerError
from comarker.essays.checks import Screened
from comarker.essays.checks.layout import body
from comarker.essays.checks.screening import cohorts_of
from comarker.essays.checks.topic.check import Answer, Verdict
from comarker.essays.checks.topic.divergence import METHODS, MIN_COHORT, Lexicon, fit_line, score_cohort
from comarker.essays.checks.topic.published import OffTopicModel
from comarker.formats.essays.reading import Columns
from comarker.formats.tables.writing import Output, check_output, write_table
from comarker.jobs.assignment import ScreenedClass
from comarker.jobs.assignment.options import ClassOptions, executor_for, read_class
from comarker.jobs.assignment.settings import check_method, refuse_beside_model
from comarker.jobs.read import EssaySource, File, check_replaces_own_table, gather, paths
from comarker.modelfile import check_replaceable
from comarker.records import Essay
from comarker.runtime.storage import check_writable
from comarker.text.languages import language_named
from comarker.text.word_vectors import read_word2vec
from comarker.wording import Message, counted, joined

__all__ = [
    "OffTopicModel",
    "TopicReport",
    "TopicResult",
    "find_off_topic",
    "topic_results",
    "train_off_topic",
]

HEADERS = ("id", "cohort", "off_topic", "relevance", "threshold", "reason")
_CHINESE = {
    **dict(zip(HEADERS, ("编号", "分组", "是否离题", "相关度", "阈值", "原因"), strict=True)),
    **{"yes": "是", "no": "否", "unsure": "不确定"},
}
_LABELS = {
    **dict.fromkeys(("1", "1.0", "yes", "y", "true", "是", "离题", "跑题"), True),
    **dict.fromkeys(("0", "0.0", "no", "n", "false", "否", "切题"), False),
}


@dataclass(frozen=True)
class TopicResult:
    id: str
    cohort: str
    off_topic: Answer
    relevance: float | None
    threshold: float | None
    reason: str


@dataclass(frozen=True)
class TopicReport:
    results: list[TopicResult]
    summary: str
    table: Output = field(repr=False)


def find_off_topic(
    essays: EssaySource,
    *,
    method: str = "auto",
    model: File | OffTopicModel | None = None,
    output: File | None = None,
    output_language: str = "en",
    **options: Unpack[ClassOptions],
) -> TopicReport:
    """Say of each essay whether it is off topic, and why."""
    check_method(method, ("auto", *METHODS))
    if model or method != "auto":
        _refuse_unused(options)
    model_files = [] if isinstance(model, OffTopicModel) else paths(model)
    saved = model if isinstance(model, OffTopicModel) else OffTopicModel.load(model) if model else None
    spoken = language_named(output_language).code
    with executor_for(options, ClassOptions) as executor:
        read = read_class(essays, options, executor, model_files)
        class_ = ScreenedClass(read.essays, read.settings, executor)
        for path in paths(output):
            check_output(path, read.files)
            check_replaces_own_table(path, HEADERS, chinese=_CHINESE)
        if saved:
            _check_fits(saved, method, class_)
        elif method != "auto":
            saved = OffTopicModel.built_in(method, class_.language)
        verdicts = _verdicts(class_, saved)
    results = _results(class_, verdicts)
    rows = list(map(vars, results))
    table = Output(HEADERS, rows, {"reason": 100}, language=spoken, chinese=_CHINESE, coded=("off_topic",))
    for path in paths(output):
        write_table(table, path)
    return TopicReport(results, joined([*read.notices, *_summary(verdicts)]), table)


def topic_results(class_: ScreenedClass) -> list[TopicResult]:
    return _results(class_, _verdicts(class_, None))


def _verdicts(class_: ScreenedClass, model: OffTopicModel | None) -> Sequence[Verdict]:
    return _published(class_, model) if model else list(map(_verdict, class_.screened))


def _results(class_: ScreenedClass, verdicts: Sequence[Verdict]) -> list[TopicResult]:
    def rounded(value: float | None) -> float | None:
        return None if value is None else round(value, 4)

    return [
        TopicResult(essay.id, essay.cohort, v.off_topic, rounded(v.relevance), rounded(v.threshold), v.reason)
        for essay, v in zip(class_.essays, verdicts, strict=True)
    ]


def _summary(verdicts: Sequence[Verdict]) -> list[Message]:
    answers = Counter(verdict.off_topic for verdict in verdicts)
    counts = Message(
        "{essays}: {yes:,} off topic, {unsure:,} unsure.",
        essays=counted(len(verdicts), "essay"),
        yes=answers["yes"],
        unsure=answers["unsure"],
    )
    partly = sum(verdict.off_topic != "yes" and bool(verdict.passages) for verdict in verdicts)
    passages = Message("In {count:,}, a passage leaves the topic; `reason` names it.", count=partly)
    return [counts, passages] if partly else [counts]


@overload
def train_off_topic(
    essays: EssaySource,
    output: None = None,
    *,
    method: str = ...,
    corpus: EssaySource | None = ...,
    vectors: File | None = ...,
    **options: Unpack[ClassOptions],
) -> OffTopicModel: ...


@overload
def train_off_topic(
    essays: EssaySource,
    output: File,
    *,
    method: str = ...,
    corpus: EssaySource | None = ...,
    vectors: File | None = ...,
    **options: Unpack[ClassOptions],
) -> str: ...


def train_off_topic(
    essays: EssaySource,
    output: File | None = None,
    *,
    method: str = "divergence",
    corpus: EssaySource | None = None,
    vectors: File | None = None,
    **options: Unpack[ClassOptions],
) -> OffTopicModel | str:
    """Fit a published method to essays with an `off_topic` column.

    Returns the model or, if it is saved to `output`, a sentence that gives its line.
    """
    check_method(method, METHODS)
    _refuse_unused(options)
    with executor_for(options, ClassOptions) as executor:
        read = read_class(essays, options, executor, paths(output))
        class_ = ScreenedClass(read.essays, read.settings, executor)
        for path in paths(output):
            check_writable(path, read.files)
            check_replaceable(path)
        language, off = class_.language, np.array(list(map(_label, class_.essays)))
        word_vectors = read_word2vec(Path(vectors)) if vectors else None
        if corpus:
            background = gather(corpus, options.get("columns") or Columns(), executor=executor).essays
            lexicon = Lexicon.from_corpus(
                [language.prepare(e.text) for e in background], language, word_vectors
            )
        else:
            lexicon = Lexicon.general(language, word_vectors) if word_vectors else Lexicon.built_in(language)
    cohorts = [(rows, texts) for rows, texts in _cohorts(class_) if len(rows) >= MIN_COHORT]
    scores = [score_cohort(texts, language, lexicon) for _, texts in cohorts]
    model = OffTopicModel(
        method, language, lexicon, fit_line(method, scores, [off[rows] for rows, _ in cohorts])
    )
    if output is None:
        return model
    model.save(output)
    fitted = Message(
        "Fitted on {cohorts}: threshold = {slope:.3f} × divergence {intercept:+.3f}.",
        cohorts=counted(len(cohorts), "cohort"),
        **asdict(model.line),
    )
    return joined([*read.notices, fitted])


def _refuse_unused(options: ClassOptions) -> None:
    unused = {
        "prompt": "--prompt",
        "prompt_file": "--prompt-file",
        "references": "--reference",
        "encoder": "--encoder",
    }
    for name, option in unused.items():
        if options.get(name):
            cause = Message("The published methods take no prompt, model essay or encoder of your choice.")
            raise ComarkerError(cause, Message("Leave out {option}.", option=option), name)


def _label(essay: Essay) -> bool:
    label = _LABELS.get(str(essay.off_topic).casefold())
    if label is None:
        cause = Message(
            "{place}: `off_topic` is {typed!r}. It must be yes or no.",
            place=essay.place or essay.id,
            typed=essay.off_topic,
        )
        raise ComarkerError(cause)
    return label


def _verdict(screened: Screened) -> Verdict:
    return screened.topic or Verdict("unsure", joined(finding.reason for finding in screened.findings))


def _check_fits(model: OffTopicModel, method: str, class_: ScreenedClass) -> None:
    if method not in ("auto", model.method):
        raise refuse_beside_model(
            "method", "--method", Message("it was trained for {method}", method=model.method)
        )
    if model.language is not class_.language:
        cause = Message(
            "The model is for {trained}, and these essays are in {language}.",
            trained=Message.term(model.language.name),
            language=Message.term(class_.language.name),
        )
        raise ComarkerError(cause, setting="model")


def _cohorts(class_: ScreenedClass) -> list[tuple[list[int], list[str]]]:
    """The rows and texts of each cohort's essays that have words, in an order that only their text decides."""
    texts = [class_.language.prepare(body(essay.text, essay.name)) for essay in class_.essays]
    cohorts = []
    for rows in cohorts_of(class_.essays):
        worded = [row for row in rows.tolist() if any(map(str.isalpha, texts[row]))]
        worded.sort(key=lambda row: hashlib.sha256(texts[row].encode()).digest())
        cohorts.append((worded, [texts[row] for row in worded]))
    return cohorts


def _published(class_: ScreenedClass, check: OffTopicModel) -> Sequence[Verdict]:
    verdicts: dict[int, Verdict] = {}
    for rows, texts in _cohorts(class_):
        verdicts.update(zip(rows, check(texts, [class_.essays[row].id for row in rows]), strict=True))
    return [
        verdicts.get(row, Verdict("unsure", Message("There are no words to judge.")))
        for row in range(len(class_.essays))
    ]
