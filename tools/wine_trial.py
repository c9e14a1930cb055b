"""Tries the Windows launcher, the app and a run with worker processes under Wine, on Linux.

    apt-get install --no-install-recommends wine wine64 binutils-mingw-w64-x86-64 locales
    python tools/wine_trial.py FOLDER

It also needs micromamba. FOLDER keeps the Windows disk, so a second trial skips what has been downloaded.
The user's name and the copy's folder are Chinese, with a space, and the code page is 936.

What stands in for Windows' own parts:
    Python              conda-forge's, from a local mirror, less its Visual C++ libraries and _wmi, which crashes Wine 8
    tar.exe             conda-forge's bsdtar, which is the program that Windows has under that name
    curl.exe            nothing. uv's wheel is put where curl would have put it
    bcryptprimitives    one forwarded function, which uv needs and Wine 8 lacks
"""

import json
import os
import re
import shutil
import subprocess
import sys
import tarfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from random import Random

ROOT = Path(__file__).resolve().parent.parent
sys.path.insert(0, str(ROOT / "tests"))

from conftest import CLASS, read_csv, write_csv  # noqa: E402
from served import BANK, User  # noqa: E402

from comarker.essays.checks.screening import CHUNK  # noqa: E402
from comarker.runtime.executor import MIN_CHUNKS  # noqa: E402
from comarker.runtime.storage import encoders_folder  # noqa: E402

VERSIONS = dict(line.split("=") for line in (ROOT / "launcher/versions.txt").read_text().splitlines()[1:])
ESSAYS = MIN_CHUNKS * CHUNK
"""The fewest for which workers start."""
WORK = Path(sys.argv[1]).resolve()
DISK = WORK / "wine/drive_c"
SYSTEM, COPY = DISK / "windows/system32", DISK / "我的 软件 (新)/comarker"
DATA = DISK / "users/王 老师/AppData/Local/comarker"
WINDOWS = {name: value for name, value in os.environ.items() if not name.startswith(("COMARKER", "PYTHON"))}
WINDOWS |= {
    "WINEPREFIX": str(DISK.parent),
    "WINEDEBUG": "-all",
    # Wine's own C++ library must not hide a missing one, and its C library lacks functions that numpy calls.
    "WINEDLLOVERRIDES": "mscoree,mshtml=;msvcp140,msvcp140_1=n;ucrtbase=n,b",
    "USER": "王 老师",
    "LOCPATH": str(WORK),
    "LC_ALL": "zh_CN.UTF-8",
    "UV_PYTHON_DOWNLOADS_JSON_URL": f"Z:{WORK}/pythons.json",
}


def run(*command: object, **options) -> None:
    subprocess.run(list(map(str, command)), check=True, stdin=subprocess.DEVNULL, **options)


def from_conda(package: str) -> Path:
    if not (folder := WORK / package.partition("=")[0]).exists():
        run("micromamba", "create", "-yq", "-p", folder, "--platform", "win-64", "-c", "conda-forge", package)
    return folder


def make_windows() -> None:
    run("localedef", "-i", "zh_CN", "-f", "UTF-8", WORK / "zh_CN.UTF-8")
    run("wineboot", "--init", env=WINDOWS)
    run("wine", "winecfg", "-v", "win10", env=WINDOWS)
    (exports := WORK / "bcrypt.def").write_text("EXPORTS\nProcessPrng = advapi32.SystemFunction036\n")
    run("x86_64-w64-mingw32-ld", "--shared", "-e", "0", "-o", SYSTEM / "bcryptprimitives.dll", exports)
    archiver = from_conda("libarchive") / "Library/bin"
    for library in archiver.glob("*.dll"):
        if not (SYSTEM / library.name.lower()).exists() and not library.name.startswith("api-"):
            shutil.copy(library, SYSTEM)
    shutil.copy(archiver / "bsdtar.exe", SYSTEM / "tar.exe")


def make_mirror() -> None:
    major, minor, patch = map(int, VERSIONS["PYTHON_RELEASE"].split("."))
    python = from_conda(f"python={major}.{minor}")
    places = {"python*.exe": "", "*.dll": "", "Lib": "", "DLLs/*": "DLLs/", "Library/bin/*.dll": "DLLs/"}
    with tarfile.open(archive := WORK / "python.tar.gz", "w:gz", compresslevel=1) as packed:
        for pattern, place in places.items():
            for part in python.glob(pattern):
                if not part.name.startswith(("api-", "msvcp", "concrt", "vcomp", "_wmi")):
                    packed.add(part, f"python/{place}{part.name}")
    entry = {"name": "cpython", "arch": {"family": "x86_64"}, "os": "windows", "libc": "none"}
    entry |= {"major": major, "minor": minor, "patch": patch, "url": f"file:///Z:{archive}"}
    (WORK / "pythons.json").write_text(json.dumps({"python": entry}))
    pip = [sys.executable, "-m", "pip", "download", "--quiet", "--no-deps", "--platform", "win_amd64"]
    run(*pip, "--dest", WORK, f"uv=={VERSIONS['UV_RELEASE']}")


def unpack_copy() -> None:
    shutil.rmtree(COPY, ignore_errors=True)
    shutil.copytree(ROOT, COPY, ignore=shutil.ignore_patterns(".*", "__pycache__", "build", "tests"))
    if not (folder := DATA / f"program/uv-{VERSIONS['UV_RELEASE']}").joinpath("uv.exe").exists():
        folder.mkdir(parents=True, exist_ok=True)
        shutil.copy(next(WORK.glob("uv-*.whl")), folder / "uv.zip")
    if not (DATA / "encoders").exists():  # to save downloading them again
        shutil.copytree(encoders_folder(), DATA / "encoders")


@contextmanager
def launched() -> Iterator[User]:
    command = ["wine", "cmd", "/c", "Comarker.bat", "--no-browser", "--port", "0"]
    options = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
    with subprocess.Popen(command, cwd=COPY, env=WINDOWS, **options) as console:
        try:
            for line in console.stdout:
                print(text := line.decode("cp936", "replace").strip(), flush=True)
                if text.startswith("http://127.0.0.1"):
                    yield User(text)
                    return
            sys.exit("The launcher opened no app.")
        finally:
            subprocess.run(["wineserver", "--kill"], env=WINDOWS)  # as closing its window would
            run("wineserver", "--wait", env=WINDOWS)


def in_terminal(line: str) -> str:
    """Wine makes a console of a terminal, and writes to it in UTF-8."""
    (COPY / "trial.bat").write_bytes(f"@echo off\r\n{line}\r\nexit /b %errorlevel%\r\n".encode("cp936"))
    script = ["script", "--quiet", "--return", "--command", "stty cols 200 rows 50; wine cmd /c trial.bat"]
    options = {"cwd": COPY, "env": WINDOWS, "stdin": subprocess.DEVNULL, "capture_output": True}
    done = subprocess.run([*script, os.devnull], **options)
    shown = re.sub(r"\x1b\[[\d;?]*[A-Za-z]", " ", done.stdout.decode())
    print(f"> {line}\n{shown[-1000:]}", flush=True)
    assert not done.returncode
    return shown


def try_app() -> tuple[str, dict]:
    marks = {row["id"]: row["mark"] for row in read_csv(CLASS.parent / "marks.csv")[:12]}
    with launched() as user:
        here = user.new_class(name="第一次 作文", fast="")
        user.mark(here, marks)
        user.send_form(f"{here}/reveal")
        sheet = user.sheet(here)
        assert sum(row["basis"] == "calibrated" for row in sheet.values()) > 15
        assert user.open(user.upload("banks", [BANK], fast="on") + "/pairs").status == 200
    print("The app scored a class with the encoder, and compared a bank.")
    return here, sheet


def try_command() -> None:
    sentences = [s for path in sorted(CLASS.iterdir()) for s in path.read_text("utf-8").split(". ")]
    essays = [{"学号": n, "作文": ". ".join(Random(n).sample(sentences, 6))} for n in range(ESSAYS)]
    write_csv(COPY / "全年级 作文.csv", essays)
    # In the copy's folder the word means Comarker.bat. Elsewhere it means the program on the PATH.
    for jobs, (folder, back) in enumerate([(".", "."), ("docs", "..")], 1):
        files = f'"{back}/全年级 作文.csv" -o "{back}/成绩 {jobs}.csv"'
        in_terminal(f"cd {folder}\r\ncomarker score {files} --scale 0-15 --fast --jobs {jobs}")
        shutil.rmtree(DATA / "Cache", ignore_errors=True)
    assert read_csv(COPY / "成绩 1.csv") == read_csv(COPY / "成绩 2.csv")
    print("The command is on the PATH, and two workers give what one process gives.")


def try_mending(here: str, sheet: dict) -> None:
    for library in DATA.glob("program/env-*/Lib/site-packages/onnxruntime/capi/*.pyd"):
        library.unlink()
    with launched() as user:
        user.open(f"{here}/scores")
        assert user.sheet(here) == sheet
    print("A damaged install mended itself, and the class is as it was.")


def main() -> None:
    WORK.mkdir(parents=True, exist_ok=True)
    if not (SYSTEM / "tar.exe").exists():
        make_windows()
    if not any(WORK.glob("uv-*.whl")):
        make_mirror()
    unpack_copy()
    assert "936" in in_terminal("chcp")
    stored = try_app()
    try_command()
    try_mending(*stored)


if __name__ == "__main__":
    main()
