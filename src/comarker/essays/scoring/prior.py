"""What the scorer expects before it has seen a mark. docs/model-card.md says how it was fitted."""

from dataclasses import dataclass, field, replace
from typing import Any, Self

import numpy as np

from comarker.builtin import builtin
from comarker.essays.scoring.features import Features
from comarker.essays.scoring.gp import Hyperparameters

MIN_CLASS_VARIANCE = 0.2
"""How much the mean quality of ordinary classes varies, in units of the variance between essays."""
USUAL_VARIANCE = 0.7
"""Of the mixed quality within an ordinary class."""
RELIABILITY = 0.6
"""The share of the variance of marks that the mixed quality explains."""
WITHOUT_OPINION = (1, 1, 0.3, 5, 3, 1, 1, 1)
"""Factors on the weights of `kernels.KERNELS`. Set with `benchmarks.steps --development --fast`."""
EVIDENCE_MIX, BESIDE_EVIDENCE = 0.45, 0.7
"""Where there are required points, the weights of their coverage and of the other models, until marks move them."""
ERROR_MODEL = (-15.0, 4.2)
"""The slope and offset that make a quality of `Features.errors`."""
ERRORS_MIX, BESIDE_ERRORS = 0.23, 0.85
"""Its weight and that of the other models, until marks move them. Set with `benchmarks.error_rates --development`."""


@dataclass(frozen=True, eq=False)
class Prior:
    """Linear models of quality, one for each thing that raters reward, in standard deviations of marks."""

    weights: np.ndarray
    """One column for each model; a row for each surface feature, then for each encoder value, if any."""
    offsets: np.ndarray
    mix: np.ndarray
    task_variance: float
    """How far the mixed quality moves from task to task while the marks stay where they are."""
    level: float
    """The usual mark, as a share of the scale."""
    usual: Hyperparameters
    error_model: tuple[float, float] | None = field(default=None, kw_only=True)
    """If the tagger's error rate is one more model, after the linear ones: its slope and offset."""
    reads_evidence: bool = field(default=False, kw_only=True)
    """Whether coverage of the required points is one more model, the last."""

    @property
    def informed(self) -> bool:
        return len(self.mix) > 0

    def qualities(self, features: Features) -> np.ndarray:
        models = self.models(features)
        return np.hstack([models, features.evidence]) if self.reads_evidence else models

    def with_evidence(self) -> Self:
        mix = np.append(BESIDE_EVIDENCE * self.mix, EVIDENCE_MIX)
        return replace(self, mix=mix, reads_evidence=True)

    def with_errors(self) -> Self:
        return replace(self, mix=np.append(BESIDE_ERRORS * self.mix, ERRORS_MIX), error_model=ERROR_MODEL)

    def models(self, features: Features) -> np.ndarray:
        surface = features.surface.shape[1]
        qualities = features.surface @ self.weights[:surface] + self.offsets
        if len(self.weights) > surface:
            qualities += features.vectors @ self.weights[surface:]
        if self.error_model:
            slope, offset = self.error_model
            return np.column_stack([qualities, slope * features.errors + offset])
        return qualities

    def uniformity(self, qualities: np.ndarray) -> float:
        """From 0 for a class with the usual spread of quality, to 1 for one with none, or one essay."""
        return max(0, 1 - float((qualities @ self.mix).var()) / USUAL_VARIANCE) if self.informed else 0

    def class_level(self, qualities: np.ndarray) -> float:
        """The expected mean mark of a class.

        A high mean quality comes partly from the task and partly from the students. A class with the
        usual spread is probably an ordinary one on such a task. The less of that spread it shows, the
        more of it lies in the class's mean. And many essays that agree need not be regressed to the mean
        as one essay is, because their errors average out.
        """
        if not self.informed:
            return self.level
        uniformity = self.uniformity(qualities)
        own = max(MIN_CLASS_VARIANCE, uniformity)
        slope = (
            own
            / (own + self.task_variance)
            * (1 + (1 / RELIABILITY - 1) * uniformity * (1 - 1 / len(qualities)))
        )
        return float(
            np.clip(self.level + self.usual.spread * slope * (qualities @ self.mix).mean(), 0.1, 0.9)
        )

    def to_json(self) -> dict[str, Any]:
        return {
            "weights": self.weights.tolist(),
            "offsets": self.offsets.tolist(),
            "mix": self.mix.tolist(),
            "task_variance": self.task_variance,
            "level": self.level,
            "usual": self.usual.logs().tolist(),
            "error_model": self.error_model,
            "reads_evidence": self.reads_evidence,
        }

    @classmethod
    def from_json(cls, data: dict[str, Any]) -> "Prior":
        weights, offsets, mix = (np.array(data[key], float) for key in ("weights", "offsets", "mix"))
        usual = Hyperparameters.from_logs(np.array(data["usual"], float))
        errors = data.get("error_model")
        return cls(
            weights,
            offsets,
            mix,
            float(data["task_variance"]),
            float(data["level"]),
            usual,
            error_model=(float(errors[0]), float(errors[1])) if errors else None,
            reads_evidence=data.get("reads_evidence", False),
        )

    def without_opinion(self) -> "Prior":
        """With no view on which essay is better, so that style has more to explain."""
        usual = replace(self.usual, weights=self.usual.weights * WITHOUT_OPINION)
        return Prior(self.weights[:, :0], self.offsets[:0], self.mix[:0], 1, self.level, usual)


def builtin_prior(language: str, encoder_fingerprint: str | None, with_errors: bool = True) -> Prior:
    stored = builtin("priors")
    if language != stored["language"]:
        return Prior.from_json(stored["surface"]).without_opinion()
    if encoder_fingerprint != stored["fingerprint"]:
        return Prior.from_json(stored["surface"])
    prior = Prior.from_json(stored["encoder"])
    return prior.with_errors() if with_errors else prior
