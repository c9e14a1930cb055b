"""The essay pipeline as a scikit-learn estimator."""

import math
from collections.abc import Iterable, Sequence
from typing import Self

import numpy as np
from sklearn.base import BaseEstimator, RegressorMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted

from comarker.errors import ComarkerError
from comarker.jobs.assignment import Assignment, Marks, Settings
from comarker.jobs.assignment.marks import MarkReader
from comarker.jobs.assignment.options import parsed_scale
from comarker.jobs.assignment.settings import check_method
from comarker.records import Essay, Result, Rubric, Scale
from comarker.runtime.executor import Executor
from comarker.wording import Message


class Scorer(RegressorMixin, BaseEstimator):
    """Scores plain texts on a teacher's scale. `references` are the texts of model essays.

    After `fit`, `model_` can be saved or given to `comarker.score`, and `closeness_` says how close it comes.
    """

    def __init__(
        self,
        scale: str | Scale | None = None,
        *,
        method: str = "auto",
        prompt: str = "",
        references: Sequence[str] = (),
        language: str | None = None,
        encoder: str | None = None,
        fast: bool = False,
        jobs: int | None = None,
    ) -> None:
        self.scale, self.method, self.prompt, self.references = scale, method, prompt, references
        self.language, self.encoder, self.fast, self.jobs = language, encoder, fast, jobs

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.string, tags.input_tags.two_d_array = True, False
        return tags

    def fit(self, X: Iterable[str], y: Iterable[float | str | None]) -> Self:
        """A mark is a number, or text as a person types it. None or NaN leaves an essay unmarked."""
        check_method(self.method, ("auto", "gp", "keywords", "mlsn"))
        essays, given, scale = _essays(X), list(y), parsed_scale(self.scale)
        if len(given) != len(essays):
            cause = Message(
                "There are {texts:,} texts and {marks:,} marks.", texts=len(essays), marks=len(given)
            )
            raise ComarkerError(cause, setting="marks")
        typed = {essay.id: _typed(mark, scale) for essay, mark in zip(essays, given, strict=True)}
        references = [self.references] if isinstance(self.references, str) else list(self.references)
        settings = Settings(self.prompt, references, self.language, self.encoder, self.fast, self.method)
        with Executor(self.jobs) as executor:
            class_ = Assignment(essays, Rubric.of(scale), settings, executor)
            self.model_ = class_.trained(MarkReader(essays, class_.rubric, typed).marks())
        self.closeness_ = next(iter(self.model_.scorers.values())).closeness_
        return self

    def results(self, X: Iterable[str]) -> list[Result]:
        """Each text's score, interval and flags. Texts that are given together are checked against each other."""
        check_is_fitted(self)
        settings = Settings(self.prompt, encoder=self.encoder, fast=self.fast, model=self.model_)
        with Executor(self.jobs) as executor:
            return Assignment(_essays(X), self.model_.rubric, settings, executor).score(Marks()).results

    def predict(self, X: Iterable[str]) -> np.ndarray:
        """Each text's unrounded `estimate`, flagged or not. One with no words gets the lowest mark."""
        results, low = self.results(X), self.model_.rubric.traits[0].scale.low
        return np.array([low if result.estimate is None else result.estimate for result in results])


def _essays(texts: Iterable[str]) -> list[Essay]:
    essays = [Essay(str(number), text) for number, text in enumerate(texts)]
    if isinstance(texts, str) or not all(isinstance(essay.text, str) for essay in essays):
        raise ComarkerError(Message("Give the essays as a list of texts."))
    return essays


def _typed(mark: float | str | None, scale: Scale) -> str:
    """On a scale of labels, a number is a position, as in what `predict` returns."""
    if mark is None or isinstance(mark, str):
        return mark or ""
    if math.isnan(mark):
        return ""
    return scale.show(mark) if scale.labels and mark in range(len(scale.labels)) else f"{mark:.10g}"
