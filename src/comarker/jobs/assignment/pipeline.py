"""A class that is screened and measured once, and then scored for any marks."""

import hashlib
import math
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from functools import cache, cached_property, lru_cache, partial
from typing import Any, cast

import numpy as np

from comarker.errors import ComarkerError
from comarker.essays.evaluation.cross_validation import CrossValidation
from comarker.essays.feedback.attribution import explain
from comarker.essays.feedback.comments import Draft, Feedback, draft_feedback
from comarker.essays.feedback.lines import Edits
from comarker.essays.scoring import methods
from comarker.essays.scoring.features import Texts
from comarker.essays.scoring.methods import (
    rows_to_fit,
)
from comarker.essays.scoring.misreading import Transcript
from comarker.essays.scoring.prior import Prior, builtin_prior
from comarker.essays.scoring.results import Entry, Prediction, Reading, result_of
from comarker.essays.scoring.saved import ScoringModel
from comarker.essays.scoring.scorer import GpScorer
from comarker.essays.scoring.standard import PastTask
from comarker.essays.scoring.standard.history import History
from comarker.essays.scoring.standard.past import ERRORS, text_hashes
from comarker.essays.scoring.tasks import WIDTH, Task, find_tasks
from comarker.essays.scoring.totals import combined
from comarker.formats.tables.columns import header_key
from comarker.jobs.assignment.marks import Marks
from comarker.jobs.assignment.predicting import Predictor
from comarker.jobs.assignment.reading import Frozen, Reader, frozen, thawed
from comarker.jobs.assignment.results import Marking, Shared
from comarker.jobs.assignment.screened import ScreenedClass
from comarker.jobs.assignment.settings import Settings, refuse_beside_model
from comarker.records import Essay, Rubric, Scale, Trait
from comarker.reports.students import Requirements
from comarker.runtime.executor import Executor
from comarker.text.encoder import TextEncoder
from comarker.wording import Message, listed

MAX_MARKS = 50_000
"""A fit holds about 50 KB for each mark."""


class Assignment(ScreenedClass):
    """The features of a large class are dropped as they are used, unless `keep_features` says that more will follow."""

    def __init__(
        self,
        essays: Sequence[Essay],
        rubric: Rubric,
        settings: Settings,
        executor: Executor,
        keep_features: bool = False,
    ) -> None:
        super().__init__(essays, settings, executor)
        self.rubric, model = rubric, settings.model
        self.keeps_features = keep_features or len(essays) <= methods.MAX_UNMARKED_FITTED
        if model and _scales(model.rubric) != _scales(rubric):
            raise refuse_beside_model("scale", "--scale, --mark-column", described(model.rubric))
        self.points = tuple(settings.points or (model.points if model else ()))
        self.words = settings.words or (model.words if model else None)
        self._predictor, self.history = lru_cache(2)(self._new_predictor), cache(self._history)

    @cached_property
    def encoder(self) -> TextEncoder | None:
        return self.settings.load_encoder(self.language, self.executor)

    @property
    def _fingerprint(self) -> str:
        return self.encoder.fingerprint if self.encoder else ""

    def _to_measure(self, texts: Sequence[str]) -> Texts:
        limit = self.settings.model.words if self.settings.model else self.words
        return Texts(texts, self.language, self.encoder, self.executor, limit)

    @cached_property
    def texts(self) -> Texts:
        scored = (Transcript.of(self.screened[place].scored_text, self.essays[place]) for place in self.order)
        return self._to_measure(list(scored))

    @cached_property
    def model_essays(self) -> Texts:
        return self._to_measure(self.references)

    @cached_property
    def tasks(self) -> list[Task]:
        prompts = [self.essays[place].prompt for place in self.order[: self.sound]]
        return find_tasks(self.texts.apart(slice(self.sound)), prompts) if prompts else []

    @cached_property
    def prior(self) -> Prior:
        """A standard that has seen no error rate was learnt beside the other models alone, and stays so."""
        earlier = [task for task in self._earlier if task.language == self.language.code]
        with_errors = not earlier or any(ERRORS in task.names for task in earlier)
        return self.settings.prior or builtin_prior(self.language.code, self._fingerprint, with_errors)

    @cached_property
    def _earlier(self) -> Sequence[PastTask]:
        return self.settings.standard.without(self._hashes).tasks if self.settings.standard else ()

    @cached_property
    def _hashes(self) -> np.ndarray:
        return text_hashes(self.essays[place].text for place in self.order[: self.with_text])

    def _history(self, trait: Trait) -> History | None:
        """The standard's other tasks in this language that have marks for a trait of this name."""
        tasks = [
            (task, name)
            for task in self._earlier
            for name, marks in task.marks.items()
            if task.language == self.language.code and header_key(name) == header_key(trait.name)
            if np.isfinite(marks).any()
        ]
        if not tasks:
            return None
        plain, width = builtin_prior(self.language.code, None), self._to_measure([]).features.vectors.shape[1]
        return History(tasks, self.prior, plain, self._fingerprint, width)

    @cached_property
    def _reader(self) -> Reader:
        return Reader(self, self.points, self.words)

    def _new_predictor(self, corrections: Frozen) -> Predictor:
        coverage = self._reader.coverage if self.points else None
        return Predictor(self, coverage.evidence(thawed(corrections)) if coverage else None)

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
        columns = tuple(self.learnable(marks, trait)[: self.sound].tobytes() for trait in self.rubric.traits)
        unwanted = (self.rows[id_] for id_ in (*marks.absent, *marks.changed) if id_ in self.rows)
        return self._predictor(frozen(marks.points)).predict(columns, frozenset(unwanted))

    def readings(self, marks: Marks) -> list[Reading]:
        """By row."""
        learnable = np.array([self.learnable(marks, trait) for trait in self.rubric.traits])
        return self._reader.read(marks.points, self.predict(marks), learnable)

    def score(self, marks: Marks, feedback: bool | Collection[str] = False) -> Marking:
        """`feedback` may be the ids of the only essays whose estimates are to be explained."""
        predictions, readings, traits = self.predict(marks), self.readings(marks), {}
        coverage = {id_: readings[row].points for id_, row in self.rows.items()}
        required = Requirements(self.language, self.words, self.points, coverage)
        shared = Shared(self, marks, required, self._reader.coverage.notices)
        said = self.feedback(marks) if feedback else {}
        for trait, prediction in zip(self.rubric.traits, predictions, strict=True):
            given, wanted = marks.given.get(trait.name, {}), self.rows if feedback is True else feedback
            entries = (self._entry(place, given, marks, readings) for place in range(len(self.essays)))
            traits[trait.name] = Marking(
                [result_of(entry, prediction) for entry in entries],
                trait.scale,
                prediction.closeness,
                shared,
                len(prediction.other_task),
                self._explained(said, prediction, marks, given, wanted) if wanted else {},
                levels=trait.levels,
                agreement=prediction.agreement,
            )
        first = next(iter(traits.values()))
        if self.rubric.single:
            return first
        total = combined({name: marking.results for name, marking in traits.items()}, self.rubric)
        return Marking(total, self.rubric.total or first.scale, None, shared, 0, said, traits)

    def _entry(
        self, place: int, given: Mapping[str, float], marks: Marks, readings: Sequence[Reading]
    ) -> Entry:
        id_ = self.essays[place].id
        row, mark, settled = self.rows[id_], given.get(id_), marks.settled.get(id_, ())
        changed, absent = mark is not None and id_ in marks.changed, mark is None and id_ in marks.absent
        return Entry(id_, row, self.screened[place], mark, changed, absent, settled, readings[row])

    def past_task(self, marks: Marks) -> PastTask | None:
        """What these marks add to a standard, if anything. A mark that may be a typing slip adds nothing."""
        if self.settings.model or not self.sound:
            return None
        learnt = {}
        for trait, prediction in zip(self.rubric.traits, self.predict(marks), strict=True):
            learnt[trait.name] = self.learnable(marks, trait)[: self.sound]
            learnt[trait.name][list(prediction.outliers)] = math.nan
        marked = [np.isfinite(self.learnable(marks, trait)[: self.sound]) for trait in self.rubric.traits]
        rows = rows_to_fit(np.any(marked, axis=0))
        features = self._predictor(frozen(marks.points)).sample(rows.tobytes()).features
        learnt, scales = {name: values[rows] for name, values in learnt.items()}, _scales(self.rubric)
        return PastTask.of(
            self.language.code, self._fingerprint, scales, learnt, features, self._hashes[rows]
        )

    @cached_property
    def drafts(self) -> Mapping[str, Draft]:
        """The part of everyone's feedback that no mark changes."""
        return draft_feedback(
            self.essays,
            self.screened,
            self.language,
            self.encoder,
            [*self.points, *self.references],
            self.words,
        )

    def feedback(self, marks: Marks) -> dict[str, Feedback]:
        """With the teacher's changes."""
        edits = marks.edits
        return {
            id_: draft.finished(edits.get(id_, Edits()), marks.strikes) for id_, draft in self.drafts.items()
        }

    def _explained(
        self,
        said: Mapping[str, Feedback],
        prediction: Prediction,
        marks: Marks,
        given: Collection[str],
        wanted: Collection[str],
    ) -> dict[str, Feedback]:
        """Only the default method's estimates can be explained."""
        feedback = dict(said)
        sound = [essay.id for essay in self.essays if self.rows[essay.id] < self.sound]
        if isinstance(prediction.method, GpScorer) and prediction.estimates:
            ids = [id_ for id_ in sound if id_ in wanted or id_ in given]
            features = (
                self._predictor(frozen(marks.points))
                .texts.part(np.array([self.rows[id_] for id_ in ids], int))
                .features
            )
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
        predictor = self._predictor(frozen(marks.points))
        sound = predictor.texts.part(slice(self.sound))
        return CrossValidation(
            partial(predictor.new_method, trait, method), predictor.texts, sound, rows, given[rows]
        )

    def trained(self, marks: Marks) -> ScoringModel:
        """What these marks have taught, to score later classes on this task."""
        if self.settings.model:
            return self.settings.model
        taught = [np.isfinite(self.learnable(marks, t)[: self.sound]) for t in self.rubric.traits]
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
            self.points,
            self.words,
        )


def _scales(rubric: Rubric) -> dict[str, Scale]:
    return {trait.name: trait.scale for trait in rubric.traits}


def described(rubric: Rubric) -> str:
    if rubric.single:
        return Message("it gives one mark, on the scale {scale}", scale=str(rubric.total))
    return Message("it scores {traits}", traits=listed([f"{t.name} ({t.scale})" for t in rubric.traits]))
