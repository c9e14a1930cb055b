"""A fitted scorer as a model file, and back. It holds numbers only: no text and no ids."""

from dataclasses import asdict, dataclass
from pathlib import Path

import numpy as np

from comarker.essays.estimates import Closeness
from comarker.essays.gp import Hyperparameters, Posterior
from comarker.essays.kernels import Frame, Points
from comarker.essays.prior import Prior
from comarker.essays.scorer import Scorer
from comarker.modelfile import open_model, write_model
from comarker.records import Scale
from comarker.text.languages import LANGUAGES, Language

KIND = "scorer"


@dataclass(frozen=True)
class SavedScorer:
    scorer: Scorer
    language: Language
    encoder_name: str | None
    encoder_fingerprint: str | None

    def save(self, path: Path) -> None:
        scorer = self.scorer
        settings = {
            "scale": asdict(scorer.scale),
            "language": self.language.code,
            "encoder": self.encoder_name,
            "fingerprint": self.encoder_fingerprint,
            "prior": scorer.prior.to_json(),
            "level": scorer.level_,
            "centre": scorer.centre_,
            "stretch": scorer.stretch_,
            "closeness": asdict(scorer.closeness_) if scorer.closeness_ else None,
        }
        arrays = {
            "hyperparameters": scorer.posterior_.hyper.logs(),
            "factor": scorer.posterior_.factor,
            "alpha": scorer.posterior_.alpha,
            **{f"frame.{name}": array for name, array in vars(scorer.frame_).items()},
            **{f"support.{name}": array for name, array in vars(scorer.support_).items()},
        }
        write_model(path, KIND, settings, arrays)

    @classmethod
    def load(cls, path: Path) -> "SavedScorer":
        with open_model(path, KIND) as (settings, arrays):

            def group(name: str) -> dict[str, np.ndarray]:
                return {key.removeprefix(name): a for key, a in arrays.items() if key.startswith(name)}

            scale = Scale(**{**settings["scale"], "labels": tuple(settings["scale"]["labels"])})
            scorer = Scorer(scale, Prior.from_json(settings["prior"]))
            scorer.frame_, scorer.support_ = Frame(**group("frame.")), Points(**group("support."))
            hyper = Hyperparameters.from_logs(arrays["hyperparameters"])
            scorer.posterior_ = Posterior(hyper, arrays["factor"], arrays["alpha"])
            scorer.level_, scorer.centre_ = float(settings["level"]), float(settings["centre"])
            scorer.stretch_ = float(settings["stretch"])
            scorer.closeness_ = Closeness(**settings["closeness"]) if settings["closeness"] else None
            if arrays["factor"].shape != (len(scorer.support_), len(arrays["alpha"])):
                raise ValueError("the arrays' sizes disagree")
            return cls(scorer, LANGUAGES[settings["language"]], settings["encoder"], settings["fingerprint"])
