"""The matcher that a run judges pairs with: the built-in one, or one that is trained on labelled pairs."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Literal, Self

import numpy as np

from comarker.errors import ComarkerError
from comarker.formats.banks import normalised_records
from comarker.formats.banks.labelled_pairs import read_labelled_pairs
from comarker.jobs.bank.files import BankSource, gather_banks
from comarker.jobs.read import File, paths
from comarker.modelfile import check_replaceable, open_model, write_model
from comarker.questions.differences import Comparison, Reading
from comarker.questions.matcher import DifferenceMatcher, PairModel, cosines, is_close_call, judged
from comarker.questions.normalised import Normalised
from comarker.records import Question
from comarker.runtime.executor import Executor
from comarker.runtime.progress import tracked
from comarker.runtime.storage import check_writable
from comarker.text.encoder import Encoder
from comarker.text.languages import MULTILINGUAL_ENCODER
from comarker.text.word_vectors import from_papers_extra
from comarker.wording import Message

if TYPE_CHECKING:
    from comarker.questions.siamese import Siamese

Method = Literal["auto", "siamese"]
QuestionPair = tuple[Question | str, Question | str]

KINDS = {"auto": "matcher", "siamese": "siamese"}
"""Each method's name in a model file."""
MIN_OF_EACH, FOLDS = 10, 5


def _siamese() -> type["Siamese"]:
    return from_papers_extra("comarker.questions.siamese", Message("The siamese method")).Siamese


def _no_fast_mode() -> ComarkerError:
    return ComarkerError(
        Message("The siamese method has no fast mode."), Message("Leave out --fast."), "fast"
    )


def _normalised(pairs: Iterable[QuestionPair]) -> list[tuple[Normalised, Normalised]]:
    sides = [Question("", side) if isinstance(side, str) else side for a, b in pairs for side in (a, b)]
    questions = list(map(Normalised.of, normalised_records(sides)))
    return list(zip(questions[::2], questions[1::2], strict=True))


def _says_same(model: PairModel, pairs: Sequence[Comparison]) -> np.ndarray:
    return np.array([judgement.same for judgement in judged(model, pairs)], bool)


def _f1(found: np.ndarray, labels: np.ndarray) -> float:
    return float(2 * (labels & found).sum() / (labels.sum() + found.sum()))


class Matcher:
    """Says whether two questions are the same. Until it is fitted, the method `auto` is the built-in matcher."""

    def __init__(
        self, method: Method = "auto", *, fast: bool = False, corpus: BankSource | None = None
    ) -> None:
        if method not in KINDS:
            unknown = Message("There is no method {method!r}. Choose auto or siamese.", method=method)
            raise ComarkerError(unknown, setting="method")
        if corpus and method != "siamese":
            unused = Message("Only the siamese method learns from a corpus.")
            raise ComarkerError(unused, Message("Leave out --corpus."), "corpus")
        if fast and method == "siamese":
            raise _no_fast_mode()
        self.method, self.fast, self.corpus = method, fast, corpus
        self.trained: PairModel | None = None
        self.summary: str = ""
        """How well the last `fit` did."""

    @property
    def model(self) -> PairModel:
        if self.trained is None and self.method == "siamese":
            raise ComarkerError(
                Message("The siamese method has to be trained first."),
                Message("Make a --model with `comarker train matcher --method siamese`."),
                "model",
            )
        return self.trained or DifferenceMatcher.built_in()

    def encoder(self, executor: Executor) -> Encoder | None:
        """Its table of embeddings finds candidates, and its transformer settles close calls."""
        return None if self.fast or self.method == "siamese" else Encoder(MULTILINGUAL_ENCODER, executor)

    def comparisons(self, pairs: Iterable[QuestionPair]) -> list[Comparison]:
        return [Comparison(Reading(a), Reading(b)) for a, b in _normalised(pairs)]

    def fit(self, pairs: Iterable[QuestionPair], labels: Iterable[bool | int]) -> Self:
        """`labels` are true, or 1, where a pair is one question twice."""
        pairs, given = list(pairs), list(labels)
        if len(given) != len(pairs) or not set(given) <= {0, 1}:
            raise ComarkerError(Message("Each pair needs one label: 1 for the same question, else 0."))
        if min(same := sum(given), len(given) - same) < MIN_OF_EACH:
            raise ComarkerError(
                Message(
                    "Training needs at least {least} pairs of each label; there are {same} the same and {others} not.",
                    least=MIN_OF_EACH,
                    same=same,
                    others=len(given) - same,
                )
            )
        rows = sorted(
            zip(self.comparisons(pairs), given, strict=True),
            key=lambda row: (row[0].a.question.fingerprint, row[0].b.question.fingerprint, row[1]),
        )
        fit = self._fit_siamese if self.method == "siamese" else self._fit_on_built_in
        fit([pair for pair, _ in rows], np.array([label for _, label in rows], bool))
        return self

    def _fit_siamese(self, pairs: Sequence[Comparison], labels: np.ndarray) -> None:
        corpus = [Normalised.of(q) for file in gather_banks(self.corpus, None) for q in file.questions]
        self.trained = network = _siamese()(corpus=corpus).fit(pairs, labels)
        self.summary = Message(
            "Trained on {count:,} pairs. F1 on the tenth that set its threshold: {f1:.2f}.",
            count=len(pairs),
            f1=network.validation_f1_,
        )

    def _fit_on_built_in(self, pairs: Sequence[Comparison], labels: np.ndarray) -> None:
        built_in = DifferenceMatcher.built_in()
        held_out, folds = np.zeros(len(pairs), bool), np.zeros(len(pairs), int)
        folds[np.argsort(labels, kind="stable")] = np.arange(len(pairs)) % FOLDS
        for fold in tracked(range(FOLDS), Message("Cross-validating"), FOLDS):
            train, test = np.flatnonzero(folds != fold), np.flatnonzero(folds == fold)
            model = built_in.fit([pairs[row] for row in train.tolist()], labels[train])
            held_out[test] = _says_same(model, [pairs[row] for row in test.tolist()])
        self.trained = built_in.fit(pairs, labels)
        self.summary = Message(
            "Trained on {count:,} pairs. Cross-validated F1: {f1:.2f}. The built-in matcher gets {before:.2f} on them.",
            count=len(pairs),
            f1=_f1(held_out, labels),
            before=_f1(_says_same(built_in, pairs), labels),
        )

    def predict(self, pairs: Iterable[QuestionPair]) -> np.ndarray:
        """For each pair, whether `dedupe` would call it a duplicate or a conflict."""
        model, compared = self.model, self.comparisons(pairs)
        close = [p for p, j in zip(compared, judged(model, compared), strict=True) if is_close_call(model, j)]
        with Executor() as executor:
            if close and (encoder := self.encoder(executor)):
                stems = [(pair.a.question.text, pair.b.question.text) for pair in close]
                for pair, cosine in zip(close, cosines(stems, encoder), strict=True):
                    pair.cosine = cosine
        return _says_same(model, compared)

    def save(self, path: File) -> None:
        check_replaceable(Path(path))
        settings, arrays = self.model.saved()
        write_model(Path(path), KINDS[self.method], settings or {"encoder": not self.fast}, arrays)

    @classmethod
    def load(cls, path: File) -> Self:
        with open_model(Path(path), *KINDS.values()) as (settings, arrays):
            if settings["kind"] == "siamese":
                matcher = cls("siamese")
                matcher.trained = _siamese().restored(settings, arrays)
                return matcher
            matcher = cls(fast=not settings["encoder"])
            matcher.trained, trial = (
                DifferenceMatcher.from_arrays(arrays),
                Reading(Normalised.of(Question("", "x"))),
            )
            # Arrays of the wrong shape fail here, and the file is called damaged.
            matcher.trained.predict([Comparison(trial, trial)])
        return matcher


def chosen_matcher(method: Method, model: Matcher | File | None, fast: bool) -> Matcher:
    """The one that `dedupe`'s options ask for."""
    asked = Matcher(method, fast=fast)
    matcher = asked if model is None else model if isinstance(model, Matcher) else Matcher.load(model)
    if method == "siamese" != matcher.method:
        other = Message("This model is not a siamese network.")
        raise ComarkerError(other, Message("Leave out --method."), "method")
    if fast and matcher.method == "siamese":
        raise _no_fast_mode()
    if fast and not matcher.fast:
        raise ComarkerError(
            Message("This model was trained with an encoder."),
            Message("Leave out --fast, or train it again with --fast."),
            "fast",
        )
    return matcher


def train_matcher(
    pairs: File | Iterable[File],
    output: File,
    *,
    method: Method = "auto",
    corpus: BankSource | None = None,
    fast: bool = False,
) -> str:
    """Fit a matcher to tables of labelled pairs and save it for `dedupe(..., model=output)`. Returns a summary."""
    matcher, tables = Matcher(method, fast=fast, corpus=corpus), paths(pairs)
    check_writable(Path(output), tables)
    check_replaceable(Path(output))
    rows = [row for path in tables for row in read_labelled_pairs(path)]
    matcher.fit([(a, b) for a, b, _ in rows], [label for *_, label in rows]).save(output)
    return matcher.summary
