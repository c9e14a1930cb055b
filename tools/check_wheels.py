"""Checks that Comarker installs with no compiler on every supported system, with every supported Python.

    python tools/check_wheels.py             with the versions in launcher/newest.txt
    python tools/check_wheels.py --update    with today's versions, which become launcher/newest.txt if they pass

pip takes a package's newest version even if it must compile it. So each case is resolved twice, from wheels alone and as pip
would, and the two must agree.
"""

import os
import subprocess
import sys
import tomllib
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from packaging.version import Version
from uv import find_uv_bin

UV = find_uv_bin()
"""Found before the threads start, since `sysconfig` is not safe to use first from several at once."""
ROOT = Path(__file__).parent.parent
NEWEST = ROOT / "launcher/newest.txt"
HEADING = "# The newest versions that the launchers install. `python tools/check_wheels.py --update` writes this file."
INTEL_MAC, ARM_MAC = "x86_64-apple-darwin", "aarch64-apple-darwin"
SYSTEMS = ("x86_64-pc-windows-msvc", ARM_MAC, INTEL_MAC, "x86_64-manylinux_2_28")


def cases() -> Iterator[tuple[str, str, str]]:
    """Each system and Python, with the oldest macOS that it is promised on."""
    classifiers = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]["classifiers"]
    pythons = [line.split()[-1] for line in classifiers if "Python :: 3." in line]
    for system in SYSTEMS:
        for python in pythons:
            # ONNX Runtime's wheels for 3.14 began after it had left Intel Macs and macOS 13.
            if Version(python) < Version("3.14"):
                yield system, python, "13.0"
            elif system != INTEL_MAC:
                yield system, python, "14.0"


def resolve(system: str, python: str, macos: str, *options: str) -> dict[str, str]:
    command = [UV, "pip", "compile", "pyproject.toml", "--extra", "desktop", "--system-certs"]
    command += ["--quiet", "--no-header", "--no-annotate", "--python", sys.executable]
    command += ["--python-platform", system, "--python-version", python, *options]
    environment = os.environ | {"MACOSX_DEPLOYMENT_TARGET": macos}
    done = subprocess.run(command, cwd=ROOT, env=environment, capture_output=True, text=True)
    if done.returncode:
        sys.exit(f"{system}, Python {python}:\n{done.stderr}")
    return dict(line.split("==") for line in done.stdout.splitlines())


def main(update: bool) -> None:
    bounds, newest, faults = [] if update else ["--constraints", "launcher/newest.txt"], {}, []
    with ThreadPoolExecutor(4) as threads:  # most of the time goes in waiting for the index
        from_wheels = threads.map(lambda case: resolve(*case, *bounds, "--only-binary", ":all:"), cases())
        from_any = threads.map(lambda case: resolve(*case, *bounds), cases())
    for case, wheels, as_pip in zip(cases(), from_wheels, from_any, strict=True):
        where = "{}, Python {}".format(*case)
        if compiled := [f"{name} {version}" for name, version in as_pip.items() - wheels.items()]:
            faults.append(f"{where}: pip would take {', '.join(sorted(compiled))}. Bound what has no wheel.")
        else:
            print(f"{where}: {len(wheels)} packages, all wheels")
        for name, version in wheels.items():
            newest[name] = max(version, newest.get(name, version), key=Version)
    if faults:
        sys.exit("\n".join(faults))
    if update:
        lines = [HEADING, *(f"{name}<={version}" for name, version in sorted(newest.items()))]
        NEWEST.write_text("\n".join(lines) + "\n", "ascii")


if __name__ == "__main__":
    main(update=sys.argv[1:] == ["--update"])
