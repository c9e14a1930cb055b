"""The method that a run scores with: a saved model, the keyword method, or the default."""

from dataclasses import replace

from comarker.errors import ComarkerError
from comarker.essays.methods import GaussianProcess, Keywords, Method, Trained
from comarker.essays.prior import builtin_prior
from comarker.essays.saved import SavedScorer
from comarker.jobs.classes import Class, EssayOptions
from comarker.records import Scale
from comarker.text.encoder import TextEncoder
from comarker.text.encoder_store import installed
from comarker.text.languages import language_named

MAX_MARKS = 8000
"""The exact scorer's memory grows with the square of the marks: about 5 GB at this limit."""


def given_scale(scale: str | Scale | None) -> Scale:
    if scale is None:
        raise ComarkerError("Say what the marks are out of: --scale 0-15, 1-5:0.5 or F,D,C,B,A.")
    return Scale.parse(scale) if isinstance(scale, str) else scale


def choose_method(
    name: str, saved: SavedScorer | None, class_: Class, options: EssayOptions, marks: int
) -> tuple[Method, TextEncoder | None]:
    """The method, and the encoder that decides how the class is screened."""
    if saved:
        encoder = _model_encoder(saved, options)
        return Trained(saved.scorer, class_.language, encoder), encoder
    scale, language = given_scale(options.scale), class_.language
    if name == "keywords":
        if not class_.references:
            raise ComarkerError("--method keywords compares essays with a model essay. Add --reference FILE.")
        return Keywords(scale, language, class_.references), options.load_encoder(language.topic_encoder)
    if marks > MAX_MARKS:
        raise ComarkerError(
            f"{marks:,} marks is over the limit of {MAX_MARKS:,}. "
            "Train a scorer on a sample, then score everyone with --model."
        )
    encoder = options.load_encoder(language.essay_encoder)
    prior = builtin_prior(language.code, encoder.fingerprint if encoder else None)
    return GaussianProcess(scale, language, encoder, prior, class_.references), encoder


def under_model(options: EssayOptions, saved: SavedScorer, method: str) -> EssayOptions:
    scale, language = saved.scorer.scale, saved.language
    conflicts = {
        f"--scale, as its scale is {scale}": options.scale and given_scale(options.scale) != scale,
        f"--language, as it scores {language.name}": language_named(options.language or language.code)
        != language,
        f"--fast, as it needs the encoder {saved.encoder_name}": options.fast and saved.encoder_name,
        "--encoder, as it was trained with --fast": options.encoder and not saved.encoder_name,
        "--reference, as it is already trained": options.references,
        "--method, as it is already trained": method != "auto",
    }
    for conflict in filter(conflicts.get, conflicts):
        raise ComarkerError(f"The model conflicts with {conflict}. Leave that option out.")
    return replace(options, scale=scale, language=language.code, fast=not saved.encoder_name)


def _model_encoder(saved: SavedScorer, options: EssayOptions) -> TextEncoder | None:
    here = [card.name for card in installed() if card.fingerprint == saved.encoder_fingerprint]
    encoder = options.load_encoder(here[0] if here else saved.encoder_name or "")
    if encoder and encoder.fingerprint != saved.encoder_fingerprint:
        raise ComarkerError(
            f"The model was trained with other weights ({saved.encoder_name}) than those of {encoder.name} "
            "here. Leave out --encoder, or bring the model's own with `comarker encoders import`."
        )
    return encoder
