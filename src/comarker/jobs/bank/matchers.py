"""Training a matcher on labelled pairs, saving it, and loading the one that a run needs."""

from collections.abc import Iterable, Sequence
from pathlib import Path

import numpy as np

from comarker.errors import ComarkerError
from comarker.formats.banks.labelled_pairs import read_labelled_pairs
from comarker.jobs.bank.files import BankSource, gather_banks
from comarker.jobs.read import File, paths
from comarker.modelfile import check_replaceable, open_model, write_model
from comarker.questions.differences import Comparison, Reading
from comarker.questions.forms import Form
from comarker.questions.matcher import DifferenceMatcher, Matcher, compared, judged
from comarker.records import Question
from comarker.runtime.progress import tracked
from comarker.runtime.storage import check_writable
from comarker.text.encoder import Encoder
from comarker.text.languages import MULTILINGUAL_ENCODER
from comarker.text.word_vectors import from_papers_extra

KINDS = {"auto": "matcher", "siamese": "siamese"}
MIN_OF_EACH, FOLDS = 10, 5


def _check_method(method: str) -> None:
    if method not in KINDS:
        raise ComarkerError(f"There is no method {method!r}. Choose auto or siamese.")


def load_matcher(method: str, model: File | None, fast: bool) -> tuple[Matcher, Encoder | None]:
    """The matcher, and the encoder that it needs, which also finds candidates."""
    _check_method(method)
    if model is None:
        if method == "siamese":
            raise ComarkerError(
                "--method siamese needs a --model. Make one with `comarker train matcher --method siamese`."
            )
        return DifferenceMatcher.built_in(not fast), None if fast else Encoder(MULTILINGUAL_ENCODER)
    with open_model(Path(model), *(["siamese"] if method == "siamese" else KINDS.values())) as (
        settings,
        arrays,
    ):
        if settings["kind"] == "siamese":
            return from_papers_extra("comarker.questions.siamese", "The siamese method").Siamese.restored(
                settings, arrays
            ), None
        if settings["encoder"] and fast:
            raise ComarkerError(
                f"{model} was trained with an encoder. Leave out --fast, or train it again with --fast."
            )
        matcher, trial = DifferenceMatcher.from_arrays(arrays), Reading(Form.of(Question("", "trial")))
        matcher(
            [Comparison(trial, trial, 1 if settings["encoder"] else None)]
        )  # arrays of the wrong shape fail here
    return matcher, Encoder(MULTILINGUAL_ENCODER) if settings["encoder"] else None


def _says_same(matcher: Matcher, pairs: Sequence[Comparison]) -> list[bool]:
    return [judgement.same for judgement in judged(matcher, pairs)]


def _f1(found: np.ndarray | Sequence[bool], labels: np.ndarray) -> float:
    return float(2 * (labels & found).sum() / (labels.sum() + np.sum(found)))


def train_matcher(
    pairs: File | Iterable[File],
    output: File,
    *,
    method: str = "auto",
    corpus: BankSource | None = None,
    fast: bool = False,
) -> str:
    """Fit a matcher to labelled pairs and save it for `dedupe(..., model=output)`. Returns a summary."""
    _check_method(method)
    if corpus and method != "siamese":
        raise ComarkerError("--corpus is for word2vec, which only --method siamese uses. Leave it out.")
    check_writable(Path(output), paths(pairs))
    check_replaceable(Path(output))
    read = [
        (Form.of(a), Form.of(b), label) for path in paths(pairs) for a, b, label in read_labelled_pairs(path)
    ]
    read.sort(key=lambda row: (row[0].fingerprint, row[1].fingerprint, row[2]))
    forms, labels = [(a, b) for a, b, _ in read], np.array([label for *_, label in read], bool)
    if min(labels.sum(), (~labels).sum()) < MIN_OF_EACH:
        raise ComarkerError(
            f"Training needs at least {MIN_OF_EACH} pairs of each label; there are {labels.sum()} the same and {(~labels).sum()} not."
        )
    if method == "siamese":
        subject = [Form.of(question) for bank in gather_banks(corpus, None) for question in bank.questions]
        network = (
            from_papers_extra("comarker.questions.siamese", "The siamese method")
            .Siamese()
            .fit(forms, labels, subject)
        )
        write_model(Path(output), "siamese", *network.saved())
        return f"Trained on {len(forms):,} pairs. F1 on the tenth that set its threshold: {network.validation_f1_:.2f}."
    built_in, encoder = DifferenceMatcher.built_in(not fast), None if fast else Encoder(MULTILINGUAL_ENCODER)
    comparisons, held_out, folds = (
        compared(forms, encoder),
        np.zeros(len(forms), bool),
        np.zeros(len(forms), int),
    )
    folds[np.argsort(labels, kind="stable")] = np.arange(len(forms)) % FOLDS
    before = _f1(_says_same(built_in, comparisons), labels)
    for fold in tracked(range(FOLDS), "Cross-validating", FOLDS):
        taught = built_in.taught(
            [comparisons[row] for row in np.flatnonzero(folds != fold)], labels[folds != fold]
        )
        held_out[folds == fold] = _says_same(
            taught, [comparisons[row] for row in np.flatnonzero(folds == fold)]
        )
    write_model(
        Path(output), "matcher", {"encoder": not fast}, built_in.taught(comparisons, labels).to_arrays()
    )
    return f"Trained on {len(forms):,} pairs. Cross-validated F1: {_f1(held_out, labels):.2f}. The built-in matcher gets {before:.2f} on them."
