"""The fitted models that ship with the package. docs/model-card.md describes each."""

import json
from functools import cache
from importlib import resources
from typing import Any

import numpy as np
import safetensors.numpy


def builtin_bytes(file: str) -> bytes:
    return resources.files("comarker").joinpath("fitted", file).read_bytes()


@cache
def builtin(name: str) -> dict[str, Any]:
    return json.loads(builtin_bytes(f"{name}.json"))


def builtin_arrays(name: str) -> dict[str, np.ndarray]:
    return safetensors.numpy.load(builtin_bytes(f"{name}.safetensors"))
