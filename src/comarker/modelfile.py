"""The saved-model format: a zip of JSON and safetensors. Opening one runs no code."""

import json
import zipfile
import zlib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import numpy as np
import safetensors.numpy
from safetensors import SafetensorError

from comarker.errors import ComarkerError
from comarker.runtime.storage import replacing
from comarker.wording import Message

FORMAT_VERSION = 2
SETTINGS, ARRAYS = "model.json", "arrays.safetensors"
MAX_UNPACKED_BYTES = 2 << 30
_DAMAGE = (zipfile.BadZipFile, zlib.error, SafetensorError, EOFError, OSError, RuntimeError)
_MISFIT = (LookupError, ValueError, TypeError, AttributeError)


def array_bytes(arrays: Mapping[str, np.ndarray]) -> bytes:
    """In row order, as safetensors writes an array's memory as it lies, and so scrambles any other."""
    return safetensors.numpy.save({name: np.ascontiguousarray(array) for name, array in arrays.items()})


def write_model(path: Path, kind: str, settings: Mapping[str, Any], arrays: Mapping[str, np.ndarray]) -> None:
    parts = {
        SETTINGS: json.dumps({"format": FORMAT_VERSION, "kind": kind, **settings}, indent=1).encode(),
        ARRAYS: array_bytes(arrays),
    }
    with replacing(path) as scratch, zipfile.ZipFile(scratch, "w") as packed:
        for name, data in parts.items():  # an entry without a date, so the same model gives the same bytes
            packed.writestr(zipfile.ZipInfo(name), data, zipfile.ZIP_DEFLATED, compresslevel=1)


def arrays_under(prefix: str, arrays: Mapping[str, np.ndarray]) -> dict[str, np.ndarray]:
    return {key.removeprefix(prefix): array for key, array in arrays.items() if key.startswith(prefix)}


def check_replaceable(path: Path) -> None:
    """A model may replace a model, but never somebody's sheet or essay."""
    if not path.exists() or path.stat().st_size == 0:
        return
    with suppress(*_DAMAGE, *_MISFIT), zipfile.ZipFile(path) as packed:
        if json.loads(packed.read(SETTINGS))["kind"] != "standard":  # which may hold years of marks
            return
    raise ComarkerError(
        Message("{path} exists and is not a model.", path=path),
        Message("Choose another name, such as class.comarker."),
        "output",
    )


@contextmanager
def open_model(path: Path, *kinds: str) -> Iterator[tuple[dict[str, Any], dict[str, np.ndarray]]]:
    """A model's settings and arrays. If the block finds that they do not fit together, it is damaged."""
    if not path.is_file():
        raise ComarkerError(
            Message("The model {path} does not exist.", path=path), Message("Check its name."), "model"
        )
    try:
        with zipfile.ZipFile(path) as packed:
            if sum(entry.file_size for entry in packed.infolist()) > MAX_UNPACKED_BYTES:
                raise ComarkerError(
                    Message("{path} unpacks to more than the limit of 2 GB for a model.", path=path),
                    setting="model",
                )
            settings = json.loads(packed.read(SETTINGS))
            if settings["format"] > FORMAT_VERSION:
                raise ComarkerError(
                    Message("{path} was saved by a newer Comarker. Upgrade Comarker to use it.", path=path),
                    setting="model",
                )
            if settings["kind"] not in kinds:
                raise ComarkerError(
                    Message(
                        "{path} holds a model of the kind {kind}, not {wanted}.",
                        path=path,
                        kind=settings["kind"],
                        wanted=kinds[0],
                    ),
                    setting="model",
                )
            arrays = safetensors.numpy.load(packed.read(ARRAYS))
        if not all(np.isfinite(array).all() for array in arrays.values()):
            raise ValueError("an array holds a value that is not a number")  # not translated
        yield settings, arrays
    except (*_DAMAGE, *_MISFIT) as error:
        raise ComarkerError(
            Message("{path} is damaged, or is not a Comarker model. Copy or train it again.", path=path),
            setting="model",
        ) from error
