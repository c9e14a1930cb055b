"""Whether a new task's marks bear out the standard. Where they do not, they win."""

from dataclasses import dataclass, replace

import numpy as np

from comarker.essays.scoring import gp

MARKS_WITH_STANDARD = 5
# These were set with `benchmarks.standard --development`.
CHANCES = (0.88, 0.09, 0.03)
"""Before any mark: that the standard holds, that it holds at another level, and that it does not."""
SHIFT_SD = 0.2


@dataclass(frozen=True)
class Agreement:
    tasks: int
    """How many earlier tasks the standard has for this trait."""
    shift: float = 0
    """How far above the standard this task is marked, as a share of the scale, if that is beyond chance."""
    differs: bool = False
    """Whether the marks reward other things than the standard does."""

    @property
    def holds(self) -> bool:
        return not (self.shift or self.differs)


def weigh(
    tasks: int,
    alone: gp.Observations,
    taught: gp.Observations,
    usual: gp.Hyperparameters,
    standard: gp.Hyperparameters,
) -> tuple[Agreement, float]:
    """From the marks as each prior sees them. Also returns how far the level may be from the standard's."""
    shifted = replace(standard, level_sd=float(np.hypot(standard.level_sd, SHIFT_SD)))
    accounts = ((taught, standard), (taught, shifted), (alone, usual))
    misfits = np.array([gp.Posterior.given(seen, hyper).misfit(seen) for seen, hyper in accounts])
    holds, moved, differs = CHANCES * np.exp(misfits.min() - misfits)
    shift = float(np.mean(taught.marks - standard.spread * taught.trend))
    level_sd = np.sqrt(standard.level_sd**2 + SHIFT_SD**2 * moved / max(holds + moved, 1e-300))
    return Agreement(tasks, shift * bool(moved + differs > holds), bool(differs > holds + moved)), float(
        level_sd
    )
