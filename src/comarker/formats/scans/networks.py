"""The two networks in rapidocr's wheel: one finds where there is writing, and one reads a line of it.

They are opened from the wheel's own files. None of rapidocr's code runs, so nothing can be downloaded.
"""

import threading
from functools import cache
from importlib.resources import files
from typing import Any

import cv2
import numpy as np
import onnxruntime

from comarker.formats.scans.sheets import Frames

DETECTOR, RECOGNISER = "PP-OCRv6_det_small.onnx", "PP-OCRv6_rec_small.onnx"
DETECTOR_STEP = 32
"""The detector's picture is a multiple of this on each side."""
LINE_HEIGHT = 48
LEAST_PROBABILITY, MOST_CHOICES = 2e-5, 16

_OPENING = threading.Lock()


@cache
def _opened(name: str) -> Any:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1  # pages are read side by side, which uses cores better
    options.log_severity_level = 3
    model = files("rapidocr").joinpath("models", name).read_bytes()
    return onnxruntime.InferenceSession(model, options, providers=["CPUExecutionProvider"])


def _session(name: str) -> Any:
    with _OPENING:
        return _opened(name)


def _run(name: str, grey: np.ndarray) -> np.ndarray:
    session = _session(name)
    pixels = np.repeat((grey.astype(np.float32) / 127.5 - 1)[None, None], 3, axis=1)
    return session.run(None, {session.get_inputs()[0].name: pixels})[0][0]


@cache
def _alphabet() -> list[str]:
    """The recogniser's classes. The first is CTC's blank."""
    listed = _session(RECOGNISER).get_modelmeta().custom_metadata_map["character"]
    return ["", *listed.removesuffix("\n").split("\n"), " "]


def text_map(grey: np.ndarray, pixels: int) -> np.ndarray:
    """The probability that each point is on the core of a line, with the page scaled to about so many pixels."""
    scale = min((pixels / grey.size) ** 0.5, 1.5)
    height, width = (max(round(side * scale / DETECTOR_STEP), 1) * DETECTOR_STEP for side in grey.shape)
    return _run(DETECTOR, cv2.resize(grey, (width, height), interpolation=cv2.INTER_AREA))[0]


def recognise(strip: np.ndarray) -> Frames:
    """`strip` is one straight line, `LINE_HEIGHT` high."""
    alphabet, frames = _alphabet(), []
    for row in _run(RECOGNISER, strip):
        likely = np.flatnonzero(row > LEAST_PROBABILITY)
        best = likely[np.argsort(-row[likely])[:MOST_CHOICES]]
        frames.append({alphabet[k]: round(float(row[k]), 6) for k in best.tolist()})
    return frames
