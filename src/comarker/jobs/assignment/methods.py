"""The method that a run scores with: a saved model, the keyword method, or the default."""

from dataclasses import replace

from comarker.errors import ComarkerError
from comarker.essays.scoring.methods import GaussianProcess, Keywords, Method, Panel, Trained
from comarker.essays.scoring.prior import builtin_prior
from comarker.essays.scoring.saved import SavedScorer
from comarker.essays.scoring.scorer import Scorer
from comarker.jobs.assignment.inputs import Class, EssayOptions
from comarker.records import Scale
from comarker.text.encoder import TextEncoder
from comarker.text.encoder_store import installed
from comarker.text.languages import language_named

MAX_MARKS = 50_000
"""A fit holds about 50 KB for each mark."""


def given_scale(scale: str | Scale | None) -> Scale:
    if scale is None:
        raise ComarkerError("Say what the marks are out of: --scale 0-15, 1-5:0.5 or F,D,C,B,A.")
    return Scale.parse(scale) if isinstance(scale, str) else scale


def saved_methods(saved: SavedScorer, options: EssayOptions) -> tuple[dict[str, Method], TextEncoder | None]:
    """The method for each of a model's traits, and the encoder that decides how the class is screened."""
    if any(isinstance(scorer, Scorer) for scorer in saved.scorers.values()):
        encoder = _model_encoder(saved, options)
    else:
        encoder = options.load_encoder(saved.language.topic_encoder)
    panel = Panel(saved.scorers, saved.language, encoder)
    return {trait: Trained(panel, trait) for trait in saved.scorers}, encoder


def choose_method(
    name: str, class_: Class, options: EssayOptions, marks: int, trait: str = ""
) -> tuple[Method, TextEncoder | None]:
    """The method, and the encoder that decides how the class is screened."""
    scale, language = given_scale(options.traits.get(trait) or options.scale), class_.language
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
    scales, language = {name: scorer.scale for name, scorer in saved.scorers.items()}, saved.language
    traits = {name: scale for name, scale in scales.items() if name}
    takes_either = not any(
        isinstance(scorer, Scorer) for scorer in saved.scorers.values()
    )  # only its topic check has one
    conflicts = {
        f"--scale, as its scale is {' and '.join(map(str, scales.values()))}": options.scale
        and {given_scale(options.scale)} != {*scales.values()},
        f"--mark-column, as it scores {', '.join(traits) or 'one mark'}": any(
            name not in traits or (own and given_scale(own) != traits[name])
            for name, own in options.traits.items()
        )
        or (traits and not options.traits and options.columns.mark),
        f"--language, as it scores {language.name}": language_named(options.language or language.code)
        != language,
        f"--fast, as it needs the encoder {saved.encoder_name}": options.fast
        and saved.encoder_name
        and not takes_either,
        "--encoder, as it was trained without one": options.encoder
        and (takes_either or not saved.encoder_name),
        "--reference, as it is already trained": options.references,
        "--method, as it is already trained": method != "auto",
    }
    for conflict in filter(conflicts.get, conflicts):
        raise ComarkerError(f"The model conflicts with {conflict}. Leave that option out.")
    return replace(
        options,
        scale=scales.get(""),
        traits=traits,
        weights=options.weights or saved.weights,
        language=language.code,
        fast=options.fast or not saved.encoder_name,
    )


def _model_encoder(saved: SavedScorer, options: EssayOptions) -> TextEncoder | None:
    here = [card.name for card in installed() if card.fingerprint == saved.encoder_fingerprint]
    encoder = options.load_encoder(here[0] if here else saved.encoder_name or "")
    if encoder and encoder.fingerprint != saved.encoder_fingerprint:
        raise ComarkerError(
            f"The model was trained with other weights ({saved.encoder_name}) than those of {encoder.name} "
            "here. Leave out --encoder, or bring the model's own with `comarker encoders import`."
        )
    return encoder
