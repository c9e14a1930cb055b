"""Fitting a method to each trait's marks, and what it then says of every essay."""

from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import replace
from functools import cached_property, lru_cache
from typing import TYPE_CHECKING

import numpy as np

from comarker.errors import ComarkerError
from comarker.essays.checks.topic.prompts import names_a_topic
from comarker.essays.scoring.estimates import Estimates, too_far
from comarker.essays.scoring.features import Texts
from comarker.essays.scoring.gp import LEVEL_SD
from comarker.essays.scoring.keywords import KeywordScorer
from comarker.essays.scoring.methods import (
    FIRST_MARKS,
    Method,
    marks_to_ask_for,
    predict_in_chunks,
    rows_to_fit,
)
from comarker.essays.scoring.misreading import allowing_for
from comarker.essays.scoring.results import Prediction
from comarker.essays.scoring.saved import network_class
from comarker.essays.scoring.scorer import GpScorer
from comarker.essays.scoring.standard.agreement import Agreement
from comarker.essays.scoring.tasks import Task, marks_lacking
from comarker.records import Trait
from comarker.wording import Message

if TYPE_CHECKING:
    from comarker.jobs.assignment.pipeline import Assignment

NORMAL_90 = 1.645
FITS_REMEMBERED = 12
"""For each trait. The app compares the present marks with those of a few steps back."""


def _agreement(method: Method) -> Agreement | None:
    return method.agreement_ if isinstance(method, GpScorer) else None


class Predictor:
    """For one state of the evidence, which only the teacher's corrections of required points change."""

    def __init__(self, class_: "Assignment", evidence: np.ndarray | None) -> None:
        self._class, self.texts, self._references = class_, class_.texts, class_.model_essays
        self._prior = class_.prior
        if evidence is not None:
            self.texts, self._prior = self.texts.with_evidence(evidence), self._prior.with_evidence()
            self._references = self._references.with_evidence(np.full(len(self._references), evidence.max()))
        self.sample = lru_cache(1)(self._texts_of)
        self._fitted = lru_cache(FITS_REMEMBERED * len(class_.rubric.traits))(self._fit)
        self.predict = lru_cache(FITS_REMEMBERED)(self._predict)

    def new_method(self, trait: Trait, name: str) -> Method:
        class_, settings = self._class, self._class.settings
        if name == "keywords":
            if not class_.references:
                cause = Message("The keyword method compares essays with a model essay.")
                raise ComarkerError(cause, Message("Add --reference FILE."), "references")
            background = settings.checks.background if settings.checks else None
            return KeywordScorer(trait.scale, self._references, background=background)
        if name == "mlsn":
            prompt = Counter(essay.prompt for essay in class_.essays).most_common(1)[0][0]
            wording = class_.language.prepare(prompt) if names_a_topic(prompt) else ""
            return network_class()(trait.scale, class_.language, wording, settings.word_vectors)
        return GpScorer(trait.scale, self._prior, self._references, class_.history(trait))

    def _texts_of(self, rows: bytes) -> Texts:
        return (self.texts.part if self._class.keeps_features else self.texts.apart)(np.frombuffer(rows, int))

    def _fit(self, trait: Trait, rows: bytes, marks: bytes) -> Method:
        sample = np.frombuffer(rows, int)
        return self.new_method(trait, self._class.settings.method).fit(
            self.sample(rows), np.frombuffer(marks)[sample]
        )

    def _predict(self, columns: tuple[bytes, ...], unwanted: frozenset[int]) -> list[Prediction]:
        """Its arguments are bytes so that they can be remembered: each trait's marks for the sound rows."""
        traits, model = self._class.rubric.traits, self._class.settings.model
        if not self._class.sound:
            return [Prediction(trait.scale) for trait in traits]
        marks = np.array([np.frombuffer(column) for column in columns])
        if model:
            return list(map(self._compared, (model.scorers[t.name] for t in traits), self._by_model, marks))
        sample = rows_to_fit(np.isfinite(marks).any(axis=0))
        fitted = [
            self._fitted(t, sample.tobytes(), column) for t, column in zip(traits, columns, strict=True)
        ]
        rest = np.delete(np.arange(self._class.with_text), sample)
        order, predictions = np.argsort(np.append(sample, rest)), []
        for method, others, given in zip(fitted, self._estimated(fitted, rest), marks, strict=True):
            estimates = method.estimates_ and Estimates.joined([method.estimates_, others])[order]
            outliers = frozenset(sample[method.outliers_].tolist())
            learnt = given.copy()
            learnt[list(outliers)] = np.nan
            estimates = estimates and self._allowing(estimates, method, learnt)
            to_mark = self._to_mark(method, sample, given, unwanted)
            prediction = Prediction(
                method.scale, method, estimates, method.closeness_, outliers, (), to_mark, _agreement(method)
            )
            short = [task for task, _ in marks_lacking(self._class.tasks, np.isfinite(given))]
            predictions.append(self._uncalibrated_on(short, prediction))
        return predictions

    def _estimated(self, fitted: Sequence[Method], rows: np.ndarray) -> list[Estimates]:
        if not len(rows):
            return [Estimates.joined([])] * len(fitted)
        if self._class.keeps_features or not fitted[0].reads_features:
            essays = self.texts.part(rows)
            return [method.predict(essays) for method in fitted]
        return predict_in_chunks(fitted, self.texts.apart(rows))

    @cached_property
    def _by_model(self) -> list[Estimates]:
        assert self._class.settings.model
        scorers = [self._class.settings.model.scorers[trait.name] for trait in self._class.rubric.traits]
        found = self._estimated(scorers, np.arange(self._class.with_text))
        return [self._allowing(own, method, np.zeros(0)) for own, method in zip(found, scorers, strict=True)]

    @cached_property
    def _doubts(self) -> np.ndarray:
        essays = (self._class.essays[place] for place in self._class.order[: self._class.with_text])
        return np.array([essay.scan.share(essay.text) if essay.scan else 0 for essay in essays], float)

    def _allowing(self, estimates: Estimates, method: Method, marks: np.ndarray) -> Estimates:
        """For the words of essays on paper that may be misread. `marks` are those of the first rows."""
        if not (doubts := self._doubts).any():
            return estimates
        marks = np.pad(marks, (0, len(doubts) - len(marks)), constant_values=np.nan)
        return allowing_for(doubts, marks, estimates, method.scale)

    @cached_property
    def _new_to_model(self) -> list[Task]:
        assert self._class.settings.model
        return [task for task in self._class.tasks if not self._class.settings.model.has_learnt(task)]

    def _compared(self, method: Method, estimates: Estimates, marks: np.ndarray) -> Prediction:
        """Marks are compared with a saved model, and do not change it."""
        prediction = Prediction(method.scale, method, estimates, method.closeness_)
        prediction = self._uncalibrated_on(self._new_to_model, prediction)
        assert prediction.estimates
        far = too_far(marks, prediction.estimates[: self._class.sound], method.scale)
        return replace(prediction, outliers=frozenset(np.flatnonzero(far).tolist()))

    def _uncalibrated_on(self, tasks: Sequence[Task], prediction: Prediction) -> Prediction:
        """On these tasks the level is as unknown as it is with no marks, and the stated closeness does not hold."""
        if not (tasks and prediction.closeness and prediction.estimates):
            return prediction
        rows, margins = np.concatenate([task.rows for task in tasks]), prediction.estimates.margins.copy()
        margins[rows] = np.hypot(margins[rows], NORMAL_90 * LEVEL_SD * prediction.scale.span)
        return replace(
            prediction,
            estimates=replace(prediction.estimates, margins=margins),
            closeness=prediction.closeness if len(rows) < self._class.sound else None,
            other_task=frozenset(rows.tolist()),
        )

    def _to_mark(
        self, method: Method, sample: np.ndarray, marks: np.ndarray, unwanted: Collection[int]
    ) -> tuple[int, ...]:
        """A round of marks, and any more that a task needs. Once there is a standard, such tasks come first."""
        essays, marked = self.sample(sample.tobytes()), np.isfinite(marks)
        free = ~marked[sample] & ~np.isin(sample, list(unwanted))

        def choose(among: np.ndarray, count: int) -> list[int]:
            count = min(count, int(among.sum()))
            places = method.choose(essays, np.flatnonzero(among), count) if count > 0 else np.zeros(0, int)
            free[places], marked[sample[places]] = False, True
            return sample[places].tolist()

        def for_tasks() -> list[int]:
            lacking = marks_lacking(self._class.tasks, marked)
            return [
                row for task, count in lacking for row in choose(free & np.isin(sample, task.rows), count)
            ]

        count = marks_to_ask_for(int(marked.sum()), _agreement(method), method.closeness_)
        first = for_tasks() if marked.sum() >= FIRST_MARKS else []
        return (*first, *choose(free, count - len(first)), *for_tasks())
