"""What identifies this installation. Results from another are never mixed with its own."""

import hashlib
import platform
from functools import cache
from importlib.metadata import version
from pathlib import Path

_LIBRARIES = "charset-normalizer lxml numpy onnxruntime opencc pypdfium2 python-calamine PyStemmer rapidfuzz rjieba scipy tokenizers wordfreq".split()


@cache
def build() -> dict[str, str]:
    """Comarker's own entry is a hash of its code and built-in models, as a version may cover many edits."""
    package, code = Path(__file__).parent.parent, hashlib.sha256()
    for path in sorted([*package.rglob("*.py"), *package.glob("fitted/*")], key=Path.as_posix):
        code.update(path.read_bytes().replace(b"\r\n", b"\n"))
    python = ".".join(platform.python_version_tuple()[:2])
    return {"comarker": code.hexdigest()[:12], "Python": python} | {
        name: version(name) for name in _LIBRARIES
    }
