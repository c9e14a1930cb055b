"""Saved models that come from a browser or over HTTP."""

from pathlib import Path

from comarker.errors import ComarkerError
from comarker.essays.scoring.saved import ScoringModel
from comarker.text.encoder_store import installed
from comarker.wording import Message


def open_model(path: Path) -> ScoringModel:
    """A model names its encoder, and that name could be any folder or download."""
    saved = ScoringModel.load(path)
    here = saved.encoder_fingerprint in [card.fingerprint for card in installed()]
    if saved.encoder_name and saved.encoder_name != saved.language.essay_encoder and not here:
        raise ComarkerError(
            Message("The model needs an encoder that is not on this computer."),
            Message("Add it with `comarker encoders`."),
            "model",
        )
    return saved
