"""Earlier tasks' marks and features, and the file that keeps them. It holds no text, names or ids."""

import json
import os
import zlib
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
import safetensors.numpy

from comarker.errors import ComarkerError
from comarker.essays.scoring.features import Features
from comarker.essays.scoring.gp import evenly
from comarker.essays.scoring.surface import feature_names
from comarker.modelfile import array_bytes, arrays_under, open_model, write_model
from comarker.records import Scale
from comarker.runtime.storage import locked
from comarker.wording import Message

KIND = "standard"
MAX_TASKS, MAX_MARKS = 40, 40
"""For each language, the newest tasks are kept, each with at most so many marked essays."""
MAX_HASHES = 200
ERRORS = "tagged_errors"
"""The name under which `Features.errors` is kept among the surface features, where there was a tagger."""


def text_hashes(texts: Iterable[str]) -> np.ndarray:
    """Enough to recognise a task when it is run again, and far too little to give a word of it back."""
    return np.array([zlib.crc32("".join(text.split()).encode(errors="replace")) for text in texts], np.uint32)


@dataclass(frozen=True, eq=False)
class PastTask:
    """A row of `surface` or `vectors` is a marked essay's, but for the last two: the class's mean and its spread."""

    language: str
    fingerprint: str
    """Of the encoder that made `vectors`, if any did."""
    scales: Mapping[str, Scale]
    marks: Mapping[str, np.ndarray]
    """By trait, as shares of its scale, with NaN for none."""
    names: Sequence[str]
    """Of the columns of `surface`."""
    surface: np.ndarray
    vectors: np.ndarray
    marked: np.ndarray
    """The hash of each marked essay."""
    essays: np.ndarray
    """The lowest hashes of the class, which are a random sample of it."""

    @classmethod
    def of(
        cls,
        language: str,
        fingerprint: str,
        scales: Mapping[str, Scale],
        marks: Mapping[str, np.ndarray],
        features: Features,
        hashes: np.ndarray,
    ) -> "PastTask | None":
        """From a class's features, with a mark and a hash for each essay."""
        rows = np.flatnonzero(np.isfinite(list(marks.values())).any(axis=0))
        rows = rows[evenly(len(rows), MAX_MARKS)]
        if not len(rows):
            return None
        surface, names = features.surface, feature_names()
        if np.isfinite(features.errors).all():
            surface, names = np.column_stack([surface, features.errors]), (*names, ERRORS)
        surface, vectors = (
            np.vstack([part[rows], part.mean(axis=0), part.std(axis=0)])
            for part in (surface, features.vectors)
        )
        shares = {name: (marks[name][rows] - scale.low) / scale.span for name, scale in scales.items()}
        stored = surface.astype(np.float32), vectors.astype(np.float16)
        sample = np.unique(hashes)[:MAX_HASHES]
        return cls(language, fingerprint, scales, shares, names, *stored, hashes[rows], sample)

    def without(self, hashes: np.ndarray) -> "PastTask | None":
        """What is left of it beside a run on these essays: nothing if the run is of this task."""
        kept = ~np.isin(self.marked, hashes)
        if not kept.any() or np.isin(self.essays, hashes).mean() >= 0.5:
            return None
        rows, marks = np.append(kept, [True, True]), {name: m[kept] for name, m in self.marks.items()}
        return replace(
            self,
            marks=marks,
            surface=self.surface[rows],
            vectors=self.vectors[rows],
            marked=self.marked[kept],
        )

    def parts(self) -> tuple[dict[str, Any], dict[str, np.ndarray]]:
        traits = [{"name": name, "scale": vars(scale)} for name, scale in self.scales.items()]
        settings = {"language": self.language, "fingerprint": self.fingerprint, "names": self.names}
        marks = np.nan_to_num([self.marks[name] for name in self.scales], nan=-1)
        arrays = {name: getattr(self, name) for name in ("surface", "vectors", "marked", "essays")}
        return settings | {"traits": traits}, arrays | {"marks": marks}

    @classmethod
    def from_parts(cls, settings: Mapping[str, Any], arrays: Mapping[str, np.ndarray]) -> "PastTask":
        scales = {trait["name"]: Scale.from_json(trait["scale"]) for trait in settings["traits"]}
        marks = dict(zip(scales, np.where(arrays["marks"] < 0, np.nan, arrays["marks"]), strict=True))
        stored = [arrays[name] for name in ("surface", "vectors", "marked", "essays")]
        (count,), names = arrays["marked"].shape, tuple(settings["names"])
        sizes = arrays["marks"].shape[1] + 2, len(arrays["vectors"]), len(arrays["surface"])
        if (
            set(sizes) != {count + 2}
            or arrays["surface"].shape[1:] != (len(names),)
            or arrays["vectors"].ndim != 2
        ):
            raise ValueError("the arrays' sizes disagree")  # not translated
        return cls(settings["language"], settings["fingerprint"], scales, marks, names, *stored)

    def to_bytes(self) -> bytes:
        settings, arrays = self.parts()
        described = np.frombuffer(json.dumps(settings).encode(), np.uint8)
        return array_bytes({**arrays, "settings": described})

    @classmethod
    def from_bytes(cls, data: bytes) -> "PastTask":
        arrays = safetensors.numpy.load(data)
        return cls.from_parts(json.loads(arrays["settings"].tobytes()), arrays)


class Standard:
    """What a teacher's marks have shown, task by task, oldest first."""

    def __init__(self, tasks: Iterable[PastTask] = ()) -> None:
        tasks = list(tasks)
        newer = (sum(t.language == task.language for t in tasks[n + 1 :]) for n, task in enumerate(tasks))
        self.tasks = tuple(task for task, count in zip(tasks, newer, strict=True) if count < MAX_TASKS)

    def without(self, hashes: np.ndarray) -> "Standard":
        return Standard(filter(None, (task.without(hashes) for task in self.tasks)))

    def with_task(self, new: PastTask) -> "Standard":
        """An earlier run of the task gives up its place to this one."""
        left = [task.without(np.append(new.essays, new.marked)) for task in self.tasks]
        place = left.index(None) if None in left else len(left)
        return Standard(filter(None, [*left[:place], new, *left[place:]]))

    def save(self, path: str | os.PathLike[str]) -> None:
        parts = [task.parts() for task in self.tasks]
        arrays = {f"{n}.{name}": array for n, (_, named) in enumerate(parts) for name, array in named.items()}
        self.open(path)  # so that nothing else is replaced
        write_model(Path(path), KIND, {"tasks": [settings for settings, _ in parts]}, arrays)

    @classmethod
    def load(cls, path: str | os.PathLike[str]) -> "Standard":
        try:
            with open_model(Path(path), KIND) as (settings, arrays):
                tasks = enumerate(settings["tasks"])
                return cls(PastTask.from_parts(task, arrays_under(f"{n}.", arrays)) for n, task in tasks)
        except ComarkerError as error:
            cause = Message("That is no standard that can be used: {cause}", cause=error.message)
            raise ComarkerError(cause, Message("Name a new file to start one."), "standard") from error

    @classmethod
    def open(cls, path: str | os.PathLike[str]) -> "Standard":
        """An empty one, if there is no such file yet."""
        return cls.load(path) if Path(path).exists() and Path(path).stat().st_size else cls()

    @classmethod
    def update(cls, path: str | os.PathLike[str], task: PastTask) -> None:
        """The file is read again, as another run may have added to it."""
        with locked(Path(path)):
            cls.open(path).with_task(task).save(path)
