"""How a class is to be checked and scored."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from comarker.errors import ComarkerError
from comarker.essays.care import WordLimit
from comarker.essays.checks import CheckModels
from comarker.essays.scoring.prior import Prior
from comarker.essays.scoring.saved import ScoringModel
from comarker.essays.scoring.standard import Standard
from comarker.runtime.executor import Executor
from comarker.text.encoder import Encoder, TextEncoder
from comarker.text.encoder_store import installed
from comarker.text.languages import Language, language_named
from comarker.wording import Message, either

DEFAULT_METHOD = ("auto", "gp")


def check_method(method: str, known: Sequence[str]) -> None:
    if method not in known:
        cause = Message("There is no method {method!r}.", method=method)
        raise ComarkerError(cause, Message("Choose {methods}.", methods=either(known)), "method")


def refuse_beside_model(setting: str, option: str, why: str) -> ComarkerError:
    cause = Message("The saved model does not fit: {why}.", why=why)
    return ComarkerError(cause, Message("Leave out {option}.", option=option), setting)


@dataclass(frozen=True)
class Settings:
    prompt: str = ""
    references: Sequence[str] = ()
    """The texts of model essays."""
    language: str | None = None
    encoder: str | TextEncoder | None = None
    fast: bool = False
    method: str = "auto"
    model: ScoringModel | None = None
    standard: Standard | None = None
    points: Sequence[str] = ()
    words: WordLimit | None = None
    word_vectors: Mapping[str, np.ndarray] | None = None
    """For mlsn."""
    prior: Prior | None = None
    checks: CheckModels | None = None
    """With `prior`, what benchmarks put in place of the built-in models, which have seen their prompts."""

    def __post_init__(self) -> None:
        if self.fast and self.encoder:
            cause = Message("Fast mode uses no encoder.")
            raise ComarkerError(cause, Message("Leave out --fast or --encoder."), "encoder")
        if self.encoder and self.method not in DEFAULT_METHOD:
            cause = Message("The method {method} uses no encoder.", method=self.method)
            raise ComarkerError(cause, Message("Leave out {option}.", option="--encoder"), "encoder")
        if self.standard and self.method not in DEFAULT_METHOD:
            cause = Message("The method {method} cannot use a standard.", method=self.method)
            raise ComarkerError(cause, Message("Leave out {option}.", option="--standard"), "standard")
        if self.model:
            self._check_against(self.model)

    def _check_against(self, model: ScoringModel) -> None:
        encoder = model.encoder_name if model.reads_features else None
        if language_named(self.language or model.language.code) is not model.language:
            why = Message("it scores {language}", language=Message.term(model.language.name))
            raise refuse_beside_model("language", "--language", why)
        if self.fast and encoder:
            raise refuse_beside_model("fast", "--fast", Message("it needs the encoder {name}", name=encoder))
        if self.encoder and not encoder:
            raise refuse_beside_model("encoder", "--encoder", Message("it was trained without an encoder"))
        if self.references:
            raise refuse_beside_model("references", "--reference", Message("it is already trained"))
        if self.standard:
            raise refuse_beside_model("standard", "--standard", Message("it is already trained"))
        if self.points and model.points and tuple(self.points) != tuple(model.points):
            raise refuse_beside_model("points", "--points", Message("it has other required points"))
        if self.words and model.words and self.words != model.words:
            raise refuse_beside_model("words", "--words", Message("it has another word limit"))
        if self.method != "auto":
            raise refuse_beside_model("method", "--method", Message("it is already trained"))

    def encoder_name(self, language: Language) -> str | None:
        """Of the encoder that scores, or that would if the method used one."""
        if self.fast or (self.model and not self.model.encoder_name):
            return None
        if self.encoder:
            return self.encoder if isinstance(self.encoder, str) else self.encoder.name
        if not self.model:
            return language.essay_encoder
        here = (card.name for card in installed() if card.fingerprint == self.model.encoder_fingerprint)
        return next(here, self.model.encoder_name)

    def load_encoder(self, language: Language, executor: Executor) -> TextEncoder | None:
        model, name = self.model, self.encoder_name(language)
        if not (name and (model.reads_features if model else self.method in DEFAULT_METHOD)):
            return None
        encoder = Encoder(name, executor) if isinstance(self.encoder, str | None) else self.encoder
        if model and encoder.fingerprint != model.encoder_fingerprint:
            raise ComarkerError(
                Message(
                    "The model was trained with other weights ({trained}) than those of {name} here.",
                    trained=model.encoder_name,
                    name=encoder.name,
                ),
                Message("Leave out --encoder, or bring the model's own with `comarker encoders import`."),
                "model",
            )
        return encoder
