"""Running a command as a user would, and what it costs."""

import os
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator, Sequence
from contextlib import chdir, contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

import psutil

from comarker.runtime.storage import cache_folder, encoders_folder

SAMPLE_SECONDS = 0.1


class Cost(NamedTuple):
    seconds: float
    gigabytes: float
    """The peak of the resident memory of the command and all its workers together."""
    own_seconds: float
    """The processor time of the command's own process, which no worker can take over."""


def python(*arguments: str | Path) -> Cost:
    start, peak, main_seconds = time.perf_counter(), 0, 0.0
    with tempfile.TemporaryFile() as errors:
        process = psutil.Popen([sys.executable, *arguments], stderr=errors)
        while True:
            with suppress(psutil.Error):
                peak = max(
                    peak, sum(p.memory_info().rss for p in [process, *process.children(recursive=True)])
                )
                main_seconds = sum(process.cpu_times()[:2])
            with suppress(psutil.TimeoutExpired):
                status = process.wait(SAMPLE_SECONDS)
                break
        if status:
            errors.seek(0)
            raise SystemExit(errors.read().decode())
    return Cost(time.perf_counter() - start, peak / 1e9, main_seconds)


def comarker(*arguments: str | Path, cold: bool = True) -> Cost:
    """`cold` empties the cache first. Call it only within `scratch_home`."""
    if cold:
        empty_cache()
    return python("-m", "comarker", *arguments)


def clocked(*arguments: str | Path, program: Sequence[str | Path] = ("-m", "comarker")) -> float:
    """Seconds alone. Watching a command's memory takes a little of its processor."""
    start = time.perf_counter()
    done = subprocess.run([sys.executable, *program, *arguments], capture_output=True)
    if done.returncode:
        raise SystemExit(done.stderr.decode())
    return time.perf_counter() - start


def empty_cache() -> None:
    """Call it only within `scratch_home`."""
    shutil.rmtree(cache_folder())


@contextmanager
def scratch_home() -> Iterator[None]:
    """Work in an empty folder, with a cache of its own and this computer's encoders."""
    encoders, before = encoders_folder(), os.environ.get("COMARKER_HOME", "")
    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        Path(folder, "encoders").symlink_to(encoders)
        os.environ["COMARKER_HOME"] = folder
        try:
            yield
        finally:
            os.environ["COMARKER_HOME"] = before
