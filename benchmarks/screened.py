"""Corpora as the scorer meets them in a run: after screening, with models that have not seen their prompts."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from benchmarks.corpora import Corpus
from benchmarks.harness import Measured
from benchmarks.tasks import ACEA_FOLD, all_tasks
from comarker.essays.scoring.estimates import Estimates
from comarker.essays.scoring.features import Measures, measure
from comarker.essays.scoring.prior import Prior
from comarker.essays.scoring.scorer import Scorer
from comarker.records import Essay
from comarker.runtime.executor import Executor
from comarker.text.encoder import Encoder
from comarker.text.languages import LANGUAGES
from fitting.checks import held_out_screen


@dataclass
class ScreenedCorpus(Measured):
    withheld: np.ndarray

    def in_run_order(self, rows: np.ndarray) -> np.ndarray:
        rows = super().in_run_order(rows)
        return rows[np.argsort(self.withheld[rows], kind="stable")]

    def fit(
        self, prior: Prior, rows: np.ndarray, marks: np.ndarray, references: Measures | None = None
    ) -> tuple[Scorer, Estimates]:
        """`rows` are in run order. A withheld essay teaches nothing, but is estimated and counted."""
        sound = int((~self.withheld[rows]).sum())
        scorer = Scorer(self.corpus.scale, prior).fit(self.measures[rows[:sound]], marks[:sound], references)
        return scorer, Estimates.joined([scorer.estimates_, scorer.predict(self.measures[rows[sound:]])])


def screened(corpus: Corpus, data: Path, fast: bool) -> ScreenedCorpus:
    """Each prompt's essays are one cohort, and its wording is not given."""
    language, texts = LANGUAGES[corpus.language], dict(zip(corpus.ids, corpus.texts, strict=True))
    cohorts = [(task.fold, task.ids) for task in all_tasks(data) if corpus.name in (task.name, task.corpus)]
    found = {}
    for fold, ids in cohorts or [(ACEA_FOLD, corpus.ids)]:
        screen = held_out_screen(language, fold, fast)
        found.update(zip(ids, screen([Essay(id_, texts[id_]) for id_ in ids]), strict=True))
    scored = [found[id_].scored_text for id_ in corpus.ids]
    measures = measure(scored, language, None if fast else Encoder(language.essay_encoder, Executor()))
    return ScreenedCorpus(corpus, scored, measures, np.array([found[id_].withheld for id_ in corpus.ids]))
