"""Corpora as assignments, screened by models that have not seen their prompts."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from benchmarks.corpora import Corpus
from benchmarks.tasks import ACEA_FOLD, all_tasks
from comarker.essays.checks import Screened
from comarker.essays.scoring.estimates import Estimates
from comarker.essays.scoring.prior import Prior
from comarker.essays.scoring.results import Prediction
from comarker.essays.scoring.standard import Standard
from comarker.jobs.assignment import Assignment, Marks, ScreenedClass, Settings
from comarker.records import MARK, Essay, Rubric
from comarker.runtime.executor import Executor
from comarker.text.languages import LANGUAGES
from fitting.checks import held_out_models


@dataclass
class Sample:
    """Some of a corpus's essays as one class. Arrays have a value for each, in the order of `ids`."""

    assignment: Assignment
    ids: list[str]

    @property
    def rows(self) -> np.ndarray:
        return np.array([self.assignment.rows[id_] for id_ in self.ids])

    def marks(self, values: np.ndarray) -> Marks:
        return Marks({MARK: {i: float(v) for i, v in zip(self.ids, values, strict=True) if not np.isnan(v)}})

    def predict(self, marks: np.ndarray, not_asked: Sequence[int] = ()) -> tuple[Prediction, Estimates]:
        """A withheld essay is estimated and counted like any other. One with no text gets the lowest mark."""
        (prediction,), count = (
            self.assignment.predict(replace(self.marks(marks), absent=[self.ids[n] for n in not_asked])),
            len(self.ids),
        )
        empty = Estimates(np.full(count, prediction.scale.low), np.zeros(count))
        return prediction, Estimates.joined([prediction.estimates or empty, empty])[self.rows]

    def places(self, rows: Sequence[int]) -> list[int]:
        """From the assignment's rows to places in `ids`."""
        return np.argsort(self.rows)[list(rows)].tolist()

    def length_only(self, marks: np.ndarray) -> np.ndarray:
        """The baseline: a line through the log word count, stretched to the spread of the marks."""
        length, marked = self.assignment.texts.features.surface[self.rows, 0], ~np.isnan(marks)
        slope = (
            np.sign(np.cov(length[marked], marks[marked])[0, 1]) * marks[marked].std() / length[marked].std()
        )
        return marks[marked].mean() + slope * (length - length[marked].mean())


@dataclass
class ScreenedCorpus:
    corpus: Corpus
    screened: dict[str, Screened]
    fast: bool

    def sample(
        self,
        prior: Prior | None,
        rows: np.ndarray | None = None,
        reference: int | None = None,
        method: str = "auto",
        standard: Standard | None = None,
    ) -> Sample:
        """`rows` and `reference`, the model essay, are places in the corpus."""
        corpus = self.corpus
        rows = np.arange(len(corpus.ids)) if rows is None else rows
        essays = [Essay(corpus.ids[row], corpus.texts[row]) for row in rows]
        references = [] if reference is None else [self.screened[corpus.ids[reference]].scored_text]
        settings = Settings(
            "", references, corpus.language, fast=self.fast, method=method, prior=prior, standard=standard
        )
        assignment = Assignment(essays, Rubric.of(corpus.scale), settings, Executor(), keep_features=True)
        assignment.screened = [self.screened[essay.id] for essay in assignment.essays]
        return Sample(assignment, [essay.id for essay in essays])


def screened(corpus: Corpus, data: Path, fast: bool, held_out: bool = True) -> ScreenedCorpus:
    """Each prompt's essays are screened once, as one cohort, and its wording is not given.

    Without `held_out` the checks are the shipped ones, which have seen each ASAP prompt's first essays.
    """
    language, texts = LANGUAGES[corpus.language], dict(zip(corpus.ids, corpus.texts, strict=True))
    tasks = [task for task in all_tasks(data) if corpus.name in (task.name, task.corpus)]
    cohorts = [(task.fold, ids) for task in tasks if (ids := [id_ for id_ in task.ids if id_ in texts])]
    found = {}
    for fold, ids in cohorts or [(ACEA_FOLD, corpus.ids)]:
        checks = held_out_models(language, fold, not fast) if held_out else None
        settings = Settings(language=language.code, fast=fast, checks=checks)
        cohort = ScreenedClass([Essay(id_, texts[id_]) for id_ in ids], settings, Executor())
        found.update(zip((essay.id for essay in cohort.essays), cohort.screened, strict=True))
    return ScreenedCorpus(corpus, found, fast)
