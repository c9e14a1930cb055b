"""Finding off-topic essays, and fitting the published methods' thresholds."""

import hashlib
from collections import Counter
from collections.abc import Sequence
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from comarker.errors import ComarkerError
from comarker.essays.checks.screening import Screened, cohorts_of
from comarker.essays.checks.topic.check import Answer, Verdict
from comarker.essays.checks.topic.divergence import METHODS, MIN_COHORT, Background, fit_line, score_cohort
from comarker.essays.checks.topic.published import PublishedCheck
from comarker.formats.tables.writing import Output, check_output, write_table
from comarker.jobs.assignment.inputs import Class, EssayOptions, read_class
from comarker.jobs.read import EssaySource, File, check_replaces_own_table, gather, paths
from comarker.modelfile import check_replaceable
from comarker.records import Essay
from comarker.reports.summary import counted
from comarker.runtime.executor import Executor
from comarker.runtime.storage import check_writable
from comarker.text.encoder import Encoder, TextEncoder
from comarker.text.word_vectors import read_word2vec

HEADERS = ("id", "cohort", "off_topic", "relevance", "threshold", "reason")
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
    model: File | None = None,
    output: File | None = None,
    **options: Any,
) -> TopicReport:
    """Say of each essay whether it is off topic, and why. `options` are those of EssayOptions."""
    chosen = EssayOptions(**options)
    if method not in ("auto", *METHODS):
        raise ComarkerError(f"There is no method {method!r}. Choose auto, {', '.join(METHODS)}.")
    class_ = read_class(essays, chosen, paths(model))
    for path in paths(output):
        check_output(path, class_.files)
        check_replaces_own_table(path, HEADERS)
    with class_.spread(chosen):
        if model:
            verdicts = _published(class_, _load(Path(model), method, class_))
        elif method != "auto":
            verdicts = _published(
                class_, PublishedCheck.built_in(method, class_.language, _neighbour_source(class_, chosen))
            )
        else:
            verdicts = list(map(_verdict, class_.screen(chosen.load_encoder(class_.language.topic_encoder))))

    def rounded(value: float | None) -> float | None:
        return None if value is None else round(value, 4)

    results = [
        TopicResult(essay.id, essay.cohort, v.off_topic, rounded(v.relevance), rounded(v.threshold), v.reason)
        for essay, v in zip(class_.essays, verdicts, strict=True)
    ]
    table = Output(HEADERS, list(map(asdict, results)), {"reason": 100})
    for path in paths(output):
        write_table(table, path)
    answers = Counter(result.off_topic for result in results)
    summary = f"{counted(len(results), 'essay')}: {answers['yes']:,} off topic, {answers['unsure']:,} unsure."
    if partly := sum(verdict.off_topic != "yes" and bool(verdict.passages) for verdict in verdicts):
        summary += f" In {partly:,}, a passage leaves the topic; `reason` names it."
    return TopicReport(results, summary, table)


def train_off_topic(
    essays: EssaySource,
    output: File,
    *,
    method: str = "divergence",
    corpus: EssaySource | None = None,
    vectors: File | None = None,
    **options: Any,
) -> str:
    """Fit a published method to essays with an `off_topic` column, and save it. Returns a summary."""
    chosen, path = EssayOptions(**options), Path(output)
    if method not in METHODS:
        raise ComarkerError(f"There is no method {method!r} to train. Choose {', '.join(METHODS)}.")
    class_ = read_class(essays, chosen, [path])
    check_writable(path, class_.files)
    check_replaceable(path)
    language, off = class_.language, np.array(list(map(_label, class_.essays)))
    word_vectors = read_word2vec(Path(vectors)) if vectors else None
    if corpus:
        texts = [language.prepare(essay.text) for essay in gather(corpus, chosen.columns).essays]
        background = Background.from_corpus(texts, language, word_vectors)
    else:
        background = Background.general(language, word_vectors or _neighbour_source(class_, chosen))
    cohorts = [(rows, texts) for rows, texts in _cohorts(class_) if len(rows) >= MIN_COHORT]
    scores = [score_cohort(texts, language, background) for _, texts in cohorts]
    line = fit_line(method, scores, [off[rows] for rows, _ in cohorts])
    PublishedCheck(method, language, background, line).save(path)
    return f"Fitted on {counted(len(cohorts), 'cohort')}: threshold = {line.slope:.3f} × divergence {line.intercept:+.3f}."


def _label(essay: Essay) -> bool:
    label = _LABELS.get(str(essay.off_topic).casefold())
    if label is None:
        raise ComarkerError(
            f"{essay.place or essay.id}: `off_topic` is {essay.off_topic!r}. It must be yes or no."
        )
    return label


def _verdict(screened: Screened) -> Verdict:
    return screened.topic or Verdict("unsure", " ".join(finding.reason for finding in screened.findings))


def _neighbour_source(class_: Class, options: EssayOptions) -> TextEncoder:
    if options.fast or options.encoder:
        raise ComarkerError(
            "The published methods take word neighbours from the default encoder. Leave out --fast and "
            "--encoder, or use `comarker train offtopic` with --corpus or --vectors."
        )
    return Encoder(class_.language.topic_encoder, Executor())


def _load(path: Path, method: str, class_: Class) -> PublishedCheck:
    check = PublishedCheck.load(path)
    if method not in ("auto", check.method):
        raise ComarkerError(f"{path} was trained for --method {check.method}. Leave out --method.")
    if check.language is not class_.language:
        raise ComarkerError(
            f"{path} is for {check.language.name}, and these essays are in {class_.language.name}."
        )
    return check


def _cohorts(class_: Class) -> list[tuple[list[int], list[str]]]:
    """The rows and texts of each cohort's essays that have words, in an order that only their text decides."""
    texts = [class_.language.prepare(essay.text) for essay in class_.essays]
    cohorts = []
    for rows in cohorts_of(class_.essays):
        worded = [row for row in rows.tolist() if any(map(str.isalpha, texts[row]))]
        worded.sort(key=lambda row: hashlib.sha256(texts[row].encode()).digest())
        cohorts.append((worded, [texts[row] for row in worded]))
    return cohorts


def _published(class_: Class, check: PublishedCheck) -> Sequence[Verdict]:
    verdicts: dict[int, Verdict] = {}
    for rows, texts in _cohorts(class_):
        verdicts.update(zip(rows, check(texts, [class_.essays[row].id for row in rows]), strict=True))
    return [
        verdicts.get(row, Verdict("unsure", "There are no words to judge."))
        for row in range(len(class_.essays))
    ]
