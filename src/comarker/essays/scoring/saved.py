"""Fitted scorers as a model file, and back. It holds no text and no ids."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from comarker.essays.scoring.estimates import Closeness
from comarker.essays.scoring.gp import Hyperparameters, Posterior
from comarker.essays.scoring.kernels import Frame, Points
from comarker.essays.scoring.prior import Prior
from comarker.essays.scoring.scorer import Scorer
from comarker.modelfile import open_model, write_model
from comarker.records import Scale
from comarker.text.languages import LANGUAGES, Language
from comarker.text.word_vectors import from_papers_extra

if TYPE_CHECKING:
    from comarker.essays.scoring.mlsn.scorer import Mlsn

KIND = "scorer"

Arrays = Mapping[str, np.ndarray]


def new_network(scale: Scale, language: Language) -> "Mlsn":
    return from_papers_extra("comarker.essays.scoring.mlsn.scorer", "The mlsn method").Mlsn(scale, language)


@dataclass(frozen=True)
class SavedScorer:
    scorers: "Mapping[str, Scorer | Mlsn]"
    """By trait. A model of a single mark has the one name ""."""
    weights: Mapping[str, float]
    language: Language
    encoder_name: str | None
    encoder_fingerprint: str | None

    def save(self, path: Path) -> None:
        traits = []
        arrays: dict[str, np.ndarray] = {}
        for number, (name, scorer) in enumerate(self.scorers.items()):
            method, (settings, own) = (
                ("gp", _parts(scorer)) if isinstance(scorer, Scorer) else ("mlsn", scorer.saved())
            )
            traits.append({"name": name, "method": method, "scale": asdict(scorer.scale), **settings})
            arrays |= {f"{number}.{key}": array for key, array in own.items()}
        common = {
            "language": self.language.code,
            "encoder": self.encoder_name,
            "fingerprint": self.encoder_fingerprint,
        }
        write_model(path, KIND, {**common, "weights": dict(self.weights), "traits": traits}, arrays)

    @classmethod
    def load(cls, path: Path) -> "SavedScorer":
        with open_model(path, KIND) as (settings, arrays):
            language = LANGUAGES[settings["language"]]

            def restored(own: Mapping[str, Any], own_arrays: Arrays) -> "Scorer | Mlsn":
                scale = Scale(**{**own["scale"], "labels": tuple(own["scale"]["labels"])})
                if own["method"] == "mlsn":
                    return new_network(scale, language).restore(own, own_arrays)
                return _restored(scale, own, own_arrays)

            scorers = {
                own["name"]: restored(own, _under(f"{n}.", arrays))
                for n, own in enumerate(settings["traits"])
            }
            if not scorers:
                raise ValueError("it holds no scorer")
            return cls(
                scorers, dict(settings["weights"]), language, settings["encoder"], settings["fingerprint"]
            )


def _under(prefix: str, arrays: Arrays) -> Arrays:
    return {key.removeprefix(prefix): array for key, array in arrays.items() if key.startswith(prefix)}


def _parts(scorer: Scorer) -> tuple[dict[str, Any], dict[str, np.ndarray]]:
    settings = {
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
    return settings, arrays


def _restored(scale: Scale, settings: Mapping[str, Any], arrays: Arrays) -> Scorer:
    scorer = Scorer(scale, Prior.from_json(settings["prior"]))
    scorer.frame_, scorer.support_ = Frame(**_under("frame.", arrays)), Points(**_under("support.", arrays))
    hyper = Hyperparameters.from_logs(arrays["hyperparameters"])
    scorer.posterior_ = Posterior(hyper, arrays["factor"], arrays["alpha"])
    scorer.level_, scorer.centre_ = float(settings["level"]), float(settings["centre"])
    scorer.stretch_ = float(settings["stretch"])
    scorer.closeness_ = Closeness(**settings["closeness"]) if settings["closeness"] else None
    if arrays["factor"].shape != (len(scorer.support_), len(arrays["alpha"])):
        raise ValueError("the arrays' sizes disagree")
    return scorer
