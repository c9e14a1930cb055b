"""Fitted scorers as a model file, and back. It holds no student's text and no ids."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from comarker.errors import ComarkerError
from comarker.essays.care import WordLimit
from comarker.essays.scoring.estimates import Closeness
from comarker.essays.scoring.gp import LEVEL_SD, Hyperparameters, Posterior
from comarker.essays.scoring.kernels import KERNELS, ScaledFeatures, Scaler
from comarker.essays.scoring.keywords import KeywordScorer
from comarker.essays.scoring.prior import Prior
from comarker.essays.scoring.scorer import GpScorer
from comarker.essays.scoring.standard.history import TaughtPrior
from comarker.essays.scoring.steps import StepMap
from comarker.essays.scoring.tasks import WIDTH, Task
from comarker.modelfile import arrays_under, check_replaceable, open_model, write_model
from comarker.records import MARK, Rubric, Scale, Trait
from comarker.text.languages import LANGUAGES, Language
from comarker.text.word_vectors import from_papers_extra
from comarker.wording import Message

if TYPE_CHECKING:
    from comarker.essays.scoring.mlsn.scorer import Mlsn

KIND = "scorer"
LOG_OF_NOTHING = -50

Arrays = Mapping[str, np.ndarray]


def network_class() -> "type[Mlsn]":
    return from_papers_extra("comarker.essays.scoring.mlsn.scorer", Message("The mlsn method")).Mlsn


@dataclass(frozen=True, repr=False)
class ScoringModel:
    """A fitted scorer for each trait of a rubric."""

    rubric: Rubric
    scorers: "Mapping[str, GpScorer | Mlsn]"
    language: Language
    encoder_name: str | None = None
    encoder_fingerprint: str | None = None
    tasks: np.ndarray | None = None
    """The signature of each task that it learnt. Not every file has them."""
    points: Sequence[str] = ()
    words: WordLimit | None = None

    @property
    def reads_features(self) -> bool:
        return any(scorer.reads_features for scorer in self.scorers.values())

    def has_learnt(self, task: Task) -> bool:
        if self.tasks is not None:
            return task.is_among(self.tasks)
        return task.is_told_in(next(iter(self.scorers.values())).knows, self.language)

    def save(self, path: str | os.PathLike[str]) -> None:
        traits = []
        arrays = {} if self.tasks is None else {"tasks": self.tasks}
        for number, trait in enumerate(self.rubric.traits):
            scorer = self.scorers[trait.name]
            if isinstance(scorer, KeywordScorer):
                raise ComarkerError(
                    Message("The keyword method needs its model essays, so it cannot be saved.")
                )
            method, (settings, parts) = (
                ("gp", _parts(scorer)) if isinstance(scorer, GpScorer) else ("mlsn", scorer.saved())
            )
            name = "" if self.rubric.single else trait.name
            described = {"name": name, "scale": asdict(trait.scale), "levels": [*trait.levels.items()]}
            traits.append({**described, "method": method, **settings})
            arrays |= {f"{number}.{key}": array for key, array in parts.items()}
        common = {
            "language": self.language.code,
            "encoder": self.encoder_name,
            "fingerprint": self.encoder_fingerprint,
            "weights": self.rubric.weights,
            "points": list(self.points),
            "words": str(self.words or ""),
        }
        check_replaceable(Path(path))
        write_model(Path(path), KIND, {**common, "traits": traits}, arrays)

    @classmethod
    def load(cls, path: str | os.PathLike[str]) -> "ScoringModel":
        with open_model(Path(path), KIND) as (settings, arrays):
            language, traits = LANGUAGES[settings["language"]], []
            scorers: dict[str, GpScorer | Mlsn] = {}
            for number, stored in enumerate(settings["traits"]):
                scale = Scale.from_json(stored["scale"])
                name, parts = stored["name"] or MARK, arrays_under(f"{number}.", arrays)
                traits.append(
                    Trait(name, scale, settings["weights"].get(name), dict(stored.get("levels", ())))
                )
                scorers[name] = (
                    network_class()(scale, language).restore(stored, parts)
                    if stored["method"] == "mlsn"
                    else _restored(scale, stored, parts)
                )
            tasks = arrays["tasks"].reshape(-1, WIDTH) if "tasks" in arrays else None
            if not scorers:
                raise ValueError("it holds no scorer")  # not translated
            return cls(
                Rubric(tuple(traits)),
                scorers,
                language,
                settings["encoder"],
                settings["fingerprint"],
                tasks,
                tuple(map(str, settings.get("points", ()))),
                WordLimit.parse(settings["words"]) if settings.get("words") else None,
            )


def _named(prefix: str, record: object) -> dict[str, np.ndarray]:
    return {f"{prefix}.{name}": array for name, array in vars(record).items()}


def _parts(scorer: GpScorer) -> tuple[dict[str, Any], dict[str, np.ndarray]]:
    prior, posterior = scorer.prior_, scorer.posterior_
    settings = {
        "prior": prior.to_json(),
        "level": scorer.level_,
        "level_sd": posterior.hyper.level_sd,
        "closeness": asdict(scorer.closeness_) if scorer.closeness_ else None,
    }
    arrays = {"hyperparameters": posterior.hyper.logs(), "factor": posterior.factor, "alpha": posterior.alpha}
    arrays |= (
        _named("frame", scorer.scaler_) | _named("support", scorer.support_) | _named("steps", scorer.steps_)
    )
    if isinstance(prior, TaughtPrior):
        arrays |= _named("standard.frame", prior.scaler) | _named("standard.support", prior.support)
        arrays |= {
            "standard.hyper": prior.hyper.logs(),
            "standard.alpha": prior.alpha,
            "standard.mix": prior.linear_mix,
        }
    return settings, arrays


def _hyperparameters(logs: np.ndarray, level_sd: float) -> Hyperparameters:
    """A kernel that is newer than the file has no weight."""
    padded = np.pad(logs, (0, 2 + len(KERNELS) - len(logs)), constant_values=LOG_OF_NOTHING)
    return Hyperparameters.from_logs(padded, level_sd)


def _restored(scale: Scale, settings: Mapping[str, Any], arrays: Arrays) -> GpScorer:
    prior = Prior.from_json(settings["prior"])
    if taught := arrays_under("standard.", arrays):
        prior = TaughtPrior(
            **vars(prior),
            scaler=Scaler(**arrays_under("frame.", taught)),
            support=ScaledFeatures(**arrays_under("support.", taught)),
            hyper=_hyperparameters(taught["hyper"], 0),
            alpha=taught["alpha"],
            linear_mix=taught["mix"],
        )
    scorer = GpScorer(scale, prior)
    scorer.scaler_ = Scaler(**arrays_under("frame.", arrays))
    scorer.support_ = ScaledFeatures(**arrays_under("support.", arrays))
    hyper = _hyperparameters(arrays["hyperparameters"], float(settings.get("level_sd", LEVEL_SD)))
    scorer.posterior_, scorer.level_ = (
        Posterior(hyper, arrays["factor"], arrays["alpha"]),
        float(settings["level"]),
    )
    if "stretch" in settings:  # format 1
        scorer.steps_ = StepMap.line(float(settings["centre"]), float(settings["stretch"]))
    else:
        scorer.steps_ = StepMap(**arrays_under("steps.", arrays))
    scorer.closeness_ = Closeness(**settings["closeness"]) if settings["closeness"] else None
    if arrays["factor"].shape != (len(scorer.support_), len(arrays["alpha"])):
        raise ValueError("the arrays' sizes disagree")  # not translated
    return scorer
