"""Installs this copy of Comarker unless it is installed and whole, then opens the app.

    launch.py PROGRAM UV [the options of `comarker serve` | another command]

Comarker.bat and Comarker.command run this on the pinned Python, so it has only the standard library.
Each install is a new environment in PROGRAM, which counts only once it works. Classes and encoders lie outside PROGRAM.
"""

import hashlib
import json
import os
import runpy
import secrets
import shutil
import signal
import sqlite3
import subprocess
import sys
from contextlib import closing, suppress
from dataclasses import asdict, dataclass
from pathlib import Path

SOURCE = Path(__file__).absolute().parent.parent
WINDOWS = sys.platform == "win32"
SCRIPTS, EXE = ("Scripts", ".exe") if WINDOWS else ("bin", "")
EXTRAS = "desktop"
ROOM_NEEDED = 2_000_000_000
"""In bytes: the packages, and their downloads beside them."""
TRIAL = "import comarker.web.app, onnxruntime, tokenizers"
CHINESE = runpy.run_path(str(SOURCE / "src/comarker/wording.py"))["system_language"]() == "zh"


class Failure(Exception):
    pass


def said(english: str, chinese: str) -> str:
    return chinese if CHINESE else english


def tell(line: str) -> None:
    print(line, file=sys.stderr, flush=True)


def sizes(folder: Path) -> dict[str, int]:
    """Of every file below a folder, but for what Python compiles as it runs."""
    found, waiting = {}, [str(folder)] if folder.is_dir() else []
    while waiting:
        for entry in os.scandir(waiting.pop()):
            if not entry.is_dir(follow_symlinks=False):
                found[entry.path[len(str(folder)) + 1 :]] = entry.stat(follow_symlinks=False).st_size
            elif entry.name != "__pycache__":
                waiting.append(entry.path)
    return found


def edition() -> str:
    """It changes with anything that would change the install."""
    paths = [SOURCE / "src" / name for name in sorted(sizes(SOURCE / "src"))]
    paths += [SOURCE / name for name in ("pyproject.toml", "launcher/launch.py", "launcher/newest.txt")]
    whole = hashlib.sha256(ascii((sys.version, sys.executable, os.environ.get("HF_ENDPOINT"))).encode())
    for path in paths:
        if not path.name.startswith("."):  # such as the Finder's .DS_Store
            whole.update(os.fsencode(path.relative_to(SOURCE)) + hashlib.sha256(path.read_bytes()).digest())
    return whole.hexdigest()


@dataclass(frozen=True)
class Installed:
    edition: str
    folder: str
    files: dict[str, int]


class Program:
    def __init__(self, folder: Path, uv: str) -> None:
        self.folder, self.uv, self.record = folder, uv, folder / "installed.json"

    def whole_install(self) -> Installed | None:
        """None if there is none, or if a file of it has been lost or cut short."""
        with suppress(OSError, ValueError, TypeError):
            installed = Installed(**json.loads(self.record.read_bytes()))
            if installed.files.items() <= sizes(self.folder / installed.folder).items():
                return installed
        return None

    def python(self, folder: str) -> Path:
        return self.folder / folder / SCRIPTS / f"python{EXE}"

    def install(self, wanted: str) -> Installed:
        if shutil.disk_usage(self.folder).free < ROOM_NEEDED:
            gigabytes = ROOM_NEEDED // 10**9
            raise Failure(
                said(
                    f"The disk that holds {self.folder} is too full. Installing needs {gigabytes} GB.",
                    f"{self.folder} 所在的磁盘空间不足。安装需要 {gigabytes} GB。",
                )
            )
        name = f"env-{secrets.token_hex(3)}"
        try:
            self._fill(name)
        except BaseException:
            shutil.rmtree(self.folder / name, ignore_errors=True)
            raise
        installed = Installed(wanted, name, sizes(self.folder / name))
        (scratch := self.record.with_suffix(".part")).write_text(json.dumps(asdict(installed)), "ascii")
        scratch.replace(self.record)
        return installed

    def _fill(self, name: str) -> None:
        python = self.python(name)
        create = ["venv", "--quiet", "--no-project", "--python", sys.executable, self.folder / name]
        # Wheels alone, so that no compiler is wanted. uv splits the name of a constraints file at its spaces.
        fill = ["pip", "install", "--python", python, "--constraints", "launcher/newest.txt", f".[{EXTRAS}]"]
        fill += ["--only-binary", ":all:", "--no-binary", "comarker", "--refresh-package", "comarker"]
        if any(subprocess.call([self.uv, *step], cwd=SOURCE) for step in (create, fill)):
            raise Failure(
                said(
                    "The install failed, for the cause above. Start Comarker again to carry on. "
                    "For proxies and mirrors, see docs/install.md.",
                    "安装失败，原因见上。重新启动 Comarker 即可继续。在中国大陆，请先把 launcher 文件夹里的 "
                    "mirrors.txt 复制到上一层文件夹，详见 docs/zh/install.md。",
                )
            )
        self._set_up(name)
        if subprocess.call([python, "-I", "-c", TRIAL]):
            shutil.rmtree(self.folder / "downloads", ignore_errors=True)  # which may be the damaged part
            raise Failure(
                said(
                    "What was installed does not start, for the cause above. Start Comarker again to install it afresh.",
                    "安装好的程序无法启动，原因见上。重新启动 Comarker 会重新安装。",
                )
            )

    def _set_up(self, name: str) -> None:
        """Python runs a .pth file at every start, so these hold for the command and its workers too."""
        lines = []
        if WINDOWS:  # where msvc-runtime puts the libraries that ONNX Runtime needs
            lines.append("import os, sys; os.add_dll_directory(sys.prefix)")
        if mirror := os.environ.get("HF_ENDPOINT"):
            lines.append(f"import os; os.environ.setdefault('HF_ENDPOINT', {mirror!a})")
        packages = "Lib" if WINDOWS else "lib/python{}.{}".format(*sys.version_info)
        (self.folder / name / packages / "site-packages/comarker.pth").write_text("\n".join(lines), "ascii")

    def offer_command(self, installed: Installed) -> None:
        """In a folder that holds nothing else, so that the PATH gains no `python`."""
        own = self.python(installed.folder).with_name(f"comarker{EXE}")
        command = self.folder / "bin" / own.name
        if command.exists() and command.read_bytes() == own.read_bytes():
            return
        command.parent.mkdir(exist_ok=True)
        shutil.copy(own, command)
        if str(command.parent) not in os.get_exec_path() and not os.environ.get("UV_NO_MODIFY_PATH"):
            environment = os.environ | {"UV_TOOL_BIN_DIR": str(command.parent)}
            subprocess.run([self.uv, "tool", "update-shell"], env=environment, capture_output=True)
        tell(said(f"For new terminals, the command is {command}", f"新开的终端里可以使用命令 {command}"))

    def tidy(self, installed: Installed) -> None:
        pinned = self.folder.glob(f"python/cpython-{os.environ['PYTHON_RELEASE']}-*")
        used = (self.folder / installed.folder, Path(self.uv), *pinned)
        left = [p for pattern in ("env-*", "uv-*", "python/cpython-*") for p in self.folder.glob(pattern)]
        # Version 0.1's launcher kept its environment in `app`.
        left += [self.folder / "downloads", *(p.parent for p in self.folder.parent.glob("app/pyvenv.cfg"))]
        for folder in left:
            if not any(path.resolve().is_relative_to(folder.resolve()) for path in used):
                shutil.rmtree(folder, ignore_errors=True)


def ready(program: Program, wanted: str, lock: sqlite3.Connection) -> Installed:
    """The install to run: a new one if need be, or the last one if a new one cannot be had."""
    earlier = program.whole_install()
    if earlier and earlier.edition == wanted:
        return earlier
    lock.execute("BEGIN EXCLUSIVE")
    tell(said("Installing Comarker. This takes a few minutes.", "正在安装 Comarker，需要几分钟。"))
    try:
        return program.install(wanted)
    except Failure as failure:
        if not earlier:
            raise
        tell(str(failure))
        tell(said("Opening the version that was installed before.", "现在打开的是之前安装的版本。"))
        return earlier
    finally:
        lock.rollback()


def launch(program: Program, options: list[str]) -> int:
    # SQLite's lock works on every system. An install holds it alone, and every open app shares it.
    with closing(sqlite3.connect(program.folder / "in-use.lock", timeout=0)) as lock:
        try:
            installed = ready(program, wanted := edition(), lock)
            lock.execute("BEGIN")
            lock.execute("SELECT * FROM sqlite_master").fetchall()
        except sqlite3.OperationalError:
            raise Failure(
                said(
                    "Another Comarker window is installing, or is running another version. Close it, and start again.",
                    "另一个 Comarker 窗口正在安装，或正在运行另一个版本。请关闭它，再重新启动。",
                )
            ) from None
        with suppress(OSError):  # Windows cannot replace a command that is running. The next start will.
            program.offer_command(installed)
            if installed.edition == wanted:  # an earlier install may need an earlier Python
                program.tidy(installed)
        signal.signal(signal.SIGINT, lambda *_: None)  # the app answers Ctrl+C
        comarker = [program.python(installed.folder), "-I", "-m", "comarker"]
        # In this folder, Windows takes the word `comarker` for Comarker.bat, before it looks along the PATH.
        if options and (options[0] in ("--help", "--version") or not options[0].startswith("-")):
            return subprocess.call([*comarker, *options], cwd=os.environ["COMARKER_CALLED_FROM"])
        return subprocess.call([*comarker, "serve", *options])


if __name__ == "__main__":
    try:
        sys.exit(launch(Program(Path(sys.argv[1]), sys.argv[2]), sys.argv[3:]))
    except (Failure, OSError) as failure:
        sys.exit(str(failure))
    except KeyboardInterrupt:
        sys.exit(130)
