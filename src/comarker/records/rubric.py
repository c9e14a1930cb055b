"""What essays are marked on: one trait or more, and their weighted total."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from fractions import Fraction

from comarker.errors import ComarkerError
from comarker.records.scale import Scale
from comarker.wording import Message

MARK = "mark"
"""The name of the one trait of a rubric that has no criteria."""


@dataclass(frozen=True)
class Trait:
    name: str
    scale: Scale
    weight: float | None = None
    """In the total. With none, it is scored but does not count."""
    levels: Mapping[float, str] = field(default_factory=dict, hash=False)
    """What earns each mark, in the teacher's words."""

    def __post_init__(self) -> None:
        if self.weight is not None and (self.scale.labels or not 0 < self.weight < math.inf):
            cause = Message(
                "{name} cannot go into a total: it needs a scale of numbers and a weight above 0.",
                name=self.name,
            )
            raise ComarkerError(cause, setting="weights")


@dataclass(frozen=True)
class Rubric:
    traits: tuple[Trait, ...]

    def __post_init__(self) -> None:
        names = {"".join(trait.name.casefold().split()) for trait in self.traits} - {""}
        if not self.traits or len(names) < len(self.traits):
            raise ComarkerError(Message("Each criterion needs a name of its own."), setting="traits")

    @classmethod
    def of(cls, scale: Scale) -> "Rubric":
        """A single mark."""
        return cls((Trait(MARK, scale),))

    @property
    def single(self) -> bool:
        return [trait.name for trait in self.traits] == [MARK]

    @property
    def weights(self) -> dict[str, float]:
        return {trait.name: trait.weight for trait in self.traits if trait.weight is not None}

    @property
    def total(self) -> Scale | None:
        """The scale of the one grade that each essay gets. Traits without weights make none."""
        if self.single:
            return self.traits[0].scale
        counted = [(trait.weight, trait.scale) for trait in self.traits if trait.weight is not None]
        if not counted:
            return None
        steps = [Fraction(weight * scale.step).limit_denominator(10**6) for weight, scale in counted]
        step = Fraction(math.gcd(*(s.numerator for s in steps)), math.lcm(*(s.denominator for s in steps)))
        low, high = (
            round(sum(w * getattr(scale, end) for w, scale in counted), 9) for end in ("low", "high")
        )
        return Scale(low, high, float(step))
