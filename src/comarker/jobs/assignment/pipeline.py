"""A class that is screened and measured once, and then scored for any marks."""

import hashlib
import math
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from functools import cached_property, lru_cache, partial
from typing import Any, cast

import numpy as np

from comarker.errors import ComarkerError
from comarker.essays.checks.topic.prompts import names_a_topic
from comarker.essays.evaluation.cross_validation import CrossValidation
from comarker.essays.feedback.attribution import explain
from comarker.essays.feedback.comments import Feedback, comment_on
from comarker.essays.scoring import methods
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
from comarker.essays.scoring.prior import Prior, builtin_prior
from comarker.essays.scoring.results import Entry, Prediction, result_of
from comarker.essays.scoring.saved import ScoringModel, network_class
from comarker.essays.scoring.scorer import GpScorer
from comarker.essays.scoring.tasks import WIDTH, Task, find_tasks, marks_lacking
from comarker.essays.scoring.totals import combined
from comarker.jobs.assignment.marks import Marks
from comarker.jobs.assignment.results import Marking
from comarker.jobs.assignment.screened import ScreenedClass
from comarker.jobs.assignment.settings import Settings, refuse_beside_model
from comarker.records import Essay, Rubric, Scale, Trait
from comarker.runtime.executor import Executor
from comarker.text.encoder import TextEncoder
from comarker.wording import Message, listed

MAX_MARKS = 50_000
"""A fit holds about 50 KB for each mark."""
NORMAL_90 = 1.645
FITS_REMEMBERED = 12
"""For each trait. The app compares the present marks with those of a few steps back."""


class Assignment(ScreenedClass):
    """Methods see the essays in an order that only their text decides, so the order of a file cannot matter.

    A *row* is a place in that order: the sound essays, then the withheld, then those with no text.
    The features of a large class are dropped as they are used, unless `keep_features` says that more will follow.
    """

    def __init__(
        self,
        essays: Sequence[Essay],
        rubric: Rubric,
        settings: Settings,
        executor: Executor,
        keep_features: bool = False,
    ) -> None:
        super().__init__(essays, settings, executor)
        self.rubric = rubric
        self._keeps = keep_features or len(essays) <= methods.MAX_UNMARKED_FITTED
        if (model := settings.model) and _scales(model.rubric) != _scales(rubric):
            raise refuse_beside_model("scale", "--scale, --mark-column", described(model.rubric))
        self._sample = lru_cache(1)(self._texts_of)
        self._fitted = lru_cache(FITS_REMEMBERED * len(rubric.traits))(self._fit)
        self._predictions = lru_cache(FITS_REMEMBERED)(self._predict)

    @cached_property
    def encoder(self) -> TextEncoder | None:
        return self.settings.load_encoder(self.language, self.executor)

    @cached_property
    def rows(self) -> dict[str, int]:
        """Each essay's row, by id, in the order of the rows."""
        keys = sorted(
            (found.withheld, not found.whole, hashlib.sha256(found.text.encode()).digest(), essay.id)
            for essay, found in zip(self.essays, self.screened, strict=True)
        )
        return {key[-1]: row for row, key in enumerate(keys)}

    @cached_property
    def texts(self) -> Texts:
        texts = {essay.id: found.scored_text for essay, found in zip(self.essays, self.screened, strict=True)}
        return Texts([texts[id_] for id_ in self.rows], self.language, self.encoder, self.executor)

    @cached_property
    def _sound(self) -> int:
        return sum(not found.withheld for found in self.screened)

    @cached_property
    def _with_text(self) -> int:
        return sum(bool(found.whole) for found in self.screened)

    @cached_property
    def tasks(self) -> list[Task]:
        prompts = {essay.id: essay.prompt for essay in self.essays}
        stated = [prompts[id_] for id_ in self.rows][: self._sound]
        return find_tasks(self.texts.apart(slice(self._sound)), stated) if stated else []

    @cached_property
    def _prior(self) -> Prior:
        fingerprint = self.encoder.fingerprint if self.encoder else None
        return self.settings.prior or builtin_prior(self.language.code, fingerprint)

    @cached_property
    def _references(self) -> Texts:
        return Texts(self.references, self.language, self.encoder, self.executor)

    def new_method(self, scale: Scale, name: str) -> Method:
        if name == "keywords":
            if not self.references:
                cause = Message("The keyword method compares essays with a model essay.")
                raise ComarkerError(cause, Message("Add --reference FILE."), "references")
            return KeywordScorer(scale, self._references, self.texts[: self._with_text])
        if name == "mlsn":
            prompt = Counter(essay.prompt for essay in self.essays).most_common(1)[0][0]
            wording = self.language.prepare(prompt) if names_a_topic(prompt) else ""
            return network_class()(scale, self.language, wording, self.settings.word_vectors)
        return GpScorer(scale, self._prior, self._references)

    def score(self, marks: Marks, feedback: bool | Collection[str] = False) -> Marking:
        """`feedback` may be the ids of the only essays whose estimates are to be explained."""
        traits = {}
        for trait, prediction in zip(self.rubric.traits, self.predict(marks), strict=True):
            given = marks.given.get(trait.name, {})
            results = [
                result_of(self._entry(place, given, marks), prediction) for place in range(len(self.essays))
            ]
            wanted = self.rows if feedback is True else feedback
            comments = self._explained(prediction, given, wanted) if wanted else {}
            others = len(prediction.other_task)
            traits[trait.name] = Marking(
                results, trait.scale, prediction.closeness, self, marks, others, comments, levels=trait.levels
            )
        first = next(iter(traits.values()))
        if self.rubric.single:
            return first
        total = combined({name: marking.results for name, marking in traits.items()}, self.rubric)
        advice = self.comments if feedback else {}
        return Marking(total, self.rubric.total or first.scale, None, self, marks, 0, advice, traits)

    def _entry(self, place: int, given: Mapping[str, float], marks: Marks) -> Entry:
        id_ = self.essays[place].id
        mark, settled = given.get(id_), marks.settled.get(id_, ())
        changed, absent = mark is not None and id_ in marks.changed, mark is None and id_ in marks.absent
        return Entry(id_, self.rows[id_], self.screened[place], mark, changed, absent, settled)

    def learnable(self, marks: Marks, trait: Trait) -> np.ndarray:
        """Each row's mark, or NaN. A mark for a text that has since changed says nothing of this one."""
        given = marks.given.get(trait.name, {})
        return np.array([math.nan if id_ in marks.changed else given.get(id_, math.nan) for id_ in self.rows])

    def predict(self, marks: Marks) -> list[Prediction]:
        """For each trait."""
        for given in marks.given.values():
            if len(given) > MAX_MARKS and not self.settings.model:
                cause = Message(
                    "{count:,} marks is over the limit of {most:,}.", count=len(given), most=MAX_MARKS
                )
                hint = Message("Train a scorer on a sample, then score everyone with --model.")
                raise ComarkerError(cause, hint, "marks")
        columns = tuple(self.learnable(marks, trait)[: self._sound].tobytes() for trait in self.rubric.traits)
        unwanted = (self.rows[id_] for id_ in (*marks.absent, *marks.changed) if id_ in self.rows)
        return self._predictions(columns, frozenset(unwanted))

    def _texts_of(self, rows: bytes) -> Texts:
        return (self.texts.part if self._keeps else self.texts.apart)(np.frombuffer(rows, int))

    def _fit(self, scale: Scale, rows: bytes, marks: bytes) -> Method:
        sample = np.frombuffer(rows, int)
        return self.new_method(scale, self.settings.method).fit(
            self._sample(rows), np.frombuffer(marks)[sample]
        )

    def _predict(self, columns: tuple[bytes, ...], unwanted: frozenset[int]) -> list[Prediction]:
        """Its arguments are bytes so that they can be remembered: each trait's marks for the sound rows."""
        traits, model = self.rubric.traits, self.settings.model
        if not self._sound:
            return [Prediction(trait.scale) for trait in traits]
        marks = np.array([np.frombuffer(column) for column in columns])
        if model:
            return list(map(self._compared, (model.scorers[t.name] for t in traits), self._by_model, marks))
        sample = rows_to_fit(np.isfinite(marks).any(axis=0))
        fitted = [
            self._fitted(t.scale, sample.tobytes(), column) for t, column in zip(traits, columns, strict=True)
        ]
        rest = np.delete(np.arange(self._with_text), sample)
        order, predictions = np.argsort(np.append(sample, rest)), []
        for method, others, given in zip(fitted, self._estimated(fitted, rest), marks, strict=True):
            estimates = method.estimates_ and Estimates.joined([method.estimates_, others])[order]
            outliers = frozenset(sample[method.outliers_].tolist())
            to_mark = self._to_mark(method, sample, given, unwanted)
            prediction = Prediction(method.scale, method, estimates, method.closeness_, outliers, (), to_mark)
            short = [task for task, _ in marks_lacking(self.tasks, np.isfinite(given))]
            predictions.append(self._uncalibrated_on(short, prediction))
        return predictions

    def _estimated(self, fitted: Sequence[Method], rows: np.ndarray) -> list[Estimates]:
        if not len(rows):
            return [Estimates.joined([])] * len(fitted)
        if self._keeps or not fitted[0].reads_features:
            essays = self.texts.part(rows)
            return [method.predict(essays) for method in fitted]
        return predict_in_chunks(fitted, self.texts.apart(rows))

    @cached_property
    def _by_model(self) -> list[Estimates]:
        assert self.settings.model
        scorers = [self.settings.model.scorers[trait.name] for trait in self.rubric.traits]
        return self._estimated(scorers, np.arange(self._with_text))

    @cached_property
    def _new_to_model(self) -> list[Task]:
        assert self.settings.model
        return [task for task in self.tasks if not self.settings.model.has_learnt(task)]

    def _compared(self, method: Method, estimates: Estimates, marks: np.ndarray) -> Prediction:
        """Marks are compared with a saved model, and do not change it."""
        prediction = Prediction(method.scale, method, estimates, method.closeness_)
        prediction = self._uncalibrated_on(self._new_to_model, prediction)
        assert prediction.estimates
        far = too_far(marks, prediction.estimates[: self._sound], method.scale)
        return replace(prediction, outliers=frozenset(np.flatnonzero(far).tolist()))

    def _uncalibrated_on(self, tasks: Sequence[Task], prediction: Prediction) -> Prediction:
        """On these tasks the level is as unknown as it is with no marks, and the stated closeness does not hold."""
        if not (tasks and prediction.closeness and prediction.estimates):
            return prediction
        rows, margins = np.concatenate([task.rows for task in tasks]), prediction.estimates.margins.copy()
        margins[rows] = np.hypot(margins[rows], NORMAL_90 * LEVEL_SD * prediction.scale.span)
        return replace(
            prediction,
            estimates=Estimates(prediction.estimates.values, margins),
            closeness=prediction.closeness if len(rows) < self._sound else None,
            other_task=frozenset(rows.tolist()),
        )

    def _to_mark(
        self, method: Method, sample: np.ndarray, marks: np.ndarray, unwanted: Collection[int]
    ) -> tuple[int, ...]:
        """A round of marks, and any more that a task needs. Once there is a standard, such tasks come first."""
        essays, marked = self._sample(sample.tobytes()), np.isfinite(marks)
        free = ~marked[sample] & ~np.isin(sample, list(unwanted))

        def choose(among: np.ndarray, count: int) -> list[int]:
            count = min(count, int(among.sum()))
            places = method.choose(essays, np.flatnonzero(among), count) if count > 0 else np.zeros(0, int)
            free[places], marked[sample[places]] = False, True
            return sample[places].tolist()

        def for_tasks() -> list[int]:
            lacking = marks_lacking(self.tasks, marked)
            return [
                row for task, count in lacking for row in choose(free & np.isin(sample, task.rows), count)
            ]

        count = marks_to_ask_for(int(marked.sum()))
        first = for_tasks() if marked.sum() >= FIRST_MARKS else []
        return (*first, *choose(free, count - len(first)), *for_tasks())

    @cached_property
    def comments(self) -> Mapping[str, Feedback]:
        """The part of everyone's feedback that no mark changes. It proofreads the class, which is slow."""
        return comment_on(self.essays, self.screened, self.language, self.encoder, self.executor)

    def _explained(
        self, prediction: Prediction, given: Collection[str], wanted: Collection[str]
    ) -> dict[str, Feedback]:
        """Only the default method's estimates can be explained."""
        feedback = dict(self.comments)
        sound = [essay.id for essay in self.essays if self.rows[essay.id] < self._sound]
        if isinstance(prediction.method, GpScorer) and prediction.estimates:
            ids = [id_ for id_ in sound if id_ in wanted or id_ in given]
            features = self.texts.part(np.array([self.rows[id_] for id_ in ids], int)).features
            marked = [place for place, id_ in enumerate(ids) if id_ in given]
            for id_, why in zip(ids, explain(prediction.method, features, marked), strict=True):
                most_like = tuple(ids[place] for place in why.nearest)
                feedback[id_] = replace(feedback[id_], effects=why.effects, most_like=most_like)
        return feedback

    def cross_validation(self, marks: Marks, trait: Trait, method: str) -> CrossValidation:
        given = self.learnable(marks, trait)
        marked = np.flatnonzero(np.isfinite(given)).tolist()
        rows = np.array(
            sorted(marked, key=lambda row: hashlib.sha256(self.texts[row].encode()).digest()), int
        )
        sound = self.texts.part(slice(self._sound))
        return CrossValidation(
            partial(self.new_method, trait.scale, method), self.texts, sound, rows, given[rows]
        )

    def trained(self, marks: Marks) -> ScoringModel:
        """What these marks have taught, to score later classes on this task."""
        if self.settings.model:
            return self.settings.model
        taught = [np.isfinite(self.learnable(marks, t)[: self._sound]) for t in self.rubric.traits]
        if not all(marked.any() for marked in taught):
            cause = Message(
                "There is no mark to train on: an essay that is empty or flagged teaches nothing."
            )
            raise ComarkerError(cause, setting="marks")
        predictions = dict(zip((t.name for t in self.rubric.traits), self.predict(marks), strict=True))
        unlearnt = {row for prediction in predictions.values() for row in prediction.other_task}
        signatures = [task.signature() for task in self.tasks if task.rows[0] not in unlearnt]
        return ScoringModel(
            self.rubric,
            {name: cast(Any, prediction.method) for name, prediction in predictions.items()},
            self.language,
            self.settings.encoder_name(self.language),
            self.encoder.fingerprint if self.encoder else None,
            np.array(signatures, np.float32).reshape(-1, WIDTH),
        )


def _scales(rubric: Rubric) -> dict[str, Scale]:
    return {trait.name: trait.scale for trait in rubric.traits}


def described(rubric: Rubric) -> str:
    if rubric.single:
        return Message("it gives one mark, on the scale {scale}", scale=str(rubric.total))
    return Message("it scores {traits}", traits=listed([f"{t.name} ({t.scale})" for t in rubric.traits]))
