"""Comarker: a second marker that runs on the teacher's own computer."""

import os

import lazy_loader

# ONNX Runtime and the hub client read these once, when they are imported.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"
os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"

# The names in __init__.pyi load on first use, so that `comarker --help` imports no numerical library.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
