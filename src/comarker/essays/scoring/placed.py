"""A class's measures with their frame and points, which no mark changes, kept from fit to fit."""

from dataclasses import dataclass

import numpy as np

from comarker.essays.scoring.features import Measures
from comarker.essays.scoring.kernels import Frame, Points
from comarker.essays.scoring.prior import Prior


@dataclass(frozen=True)
class Placed(Measures):
    """Points take 40 KB an essay, so a run that fits only once places its essays in chunks instead."""

    frame: Frame
    points: Points

    @classmethod
    def of(cls, essays: Measures, fitted: int, prior: Prior) -> "Placed":
        """The scorer is to be fitted to the first `fitted` essays, which make the frame."""
        frame = Frame.of(essays[:fitted], prior.qualities(essays[:fitted]))
        return cls(**vars(essays), frame=frame, points=frame.place(essays, prior.qualities(essays)))

    def __getitem__(self, rows: np.ndarray | slice) -> "Placed":
        return Placed(**vars(super().__getitem__(rows)), frame=self.frame, points=self.points[rows])
