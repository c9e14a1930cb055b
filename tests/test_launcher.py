"""Comarker.command and launcher/launch.py, with a stand-in for uv. tools/wine_trial.py tries the real one."""

import os
import shutil
import sqlite3
import subprocess
import sys
import tarfile
import tomllib
from contextlib import closing
from pathlib import Path

import pytest
from conftest import EXAMPLES
from packaging.specifiers import SpecifierSet

ROOT = EXAMPLES.parent
VERSIONS = dict(line.split("=") for line in (ROOT / "launcher/versions.txt").read_text().splitlines()[1:])

# Its Python is the tests' own, and its "app" prints the edition that was installed and its arguments.
UV = f"""#!/bin/sh
echo "$1" >> "$HOME/asked"
for last; do :; done
case $1 in
python)
    mkdir -p "$UV_PYTHON_INSTALL_DIR/$last/bin"
    printf '#!/bin/sh\\nexec "{sys.executable}" "$@"\\n' > "$UV_PYTHON_INSTALL_DIR/$last/bin/python3"
    chmod +x "$UV_PYTHON_INSTALL_DIR/$last/bin/python3" ;;
venv)
    mkdir -p "$last/bin" "$last/lib/python{sys.version_info[0]}.{sys.version_info[1]}/site-packages" ;;
pip)
    [ -e "$HOME/offline" ] && exit 2
    printf '#!/bin/sh\\n[ "$2" = -c ] || echo %s "$@"\\n' "$(cat src/edition)" > "$4"
    chmod +x "$4" && cp "$4" "${{4%python}}comarker" ;;
esac
"""


class Computer:
    def __init__(self, home):
        self.home, self.copy = home, home / "我的 软件"
        shutil.copytree(ROOT / "launcher", self.copy / "launcher")
        (self.copy / "src/comarker").mkdir(parents=True)
        for name in ("Comarker.command", "pyproject.toml", "src/comarker/wording.py"):
            shutil.copy(ROOT / name, self.copy / name)
        self.unpack("first")
        Path("uv").write_text(UV)
        with tarfile.open("uv.tar.gz", "w:gz") as archive:
            archive.add("uv", "uv-for-this-system/uv")
        names = ("COMARKER_UV_LINUX", "COMARKER_UV_MAC_ARM", "COMARKER_UV_MAC_INTEL")
        lines = [f"{name}={Path('uv.tar.gz').resolve().as_uri()}" for name in names]
        lines += ["# as Notepad saves it", "HF_ENDPOINT=https://mirror.example"]
        (self.copy / "mirrors.txt").write_bytes("\r\n".join(lines).encode())

    def unpack(self, edition):
        (self.copy / "src/edition").write_text(edition)

    def launch(self, *options):
        (asked := self.home / "asked").write_text("")
        environment = {"HOME": str(self.home), "PATH": os.environ["PATH"], "COMARKER_LANGUAGE": "en"}
        command = ["sh", self.copy / "Comarker.command", *options]
        done = subprocess.run(command, env=environment, capture_output=True, text=True)
        self.said, self.installed = done.stderr, "pip" in asked.read_text().split()
        return done.stdout.strip() if done.returncode == 0 else None

    def find(self, pattern):
        return list(self.home.glob(f"**/comarker/{pattern}"))


@pytest.fixture
def computer(tmp_path):
    if sys.platform == "win32" or os.uname().machine == "aarch64":
        pytest.skip("Comarker.command is for Macs, and for Linux on x86-64.")
    return Computer(tmp_path / "王 老师")


def test_the_first_start_installs_and_the_next_only_opens(computer):
    assert computer.launch("--port", "9") == "first -I -m comarker serve --port 9" and computer.installed
    assert "mirror.example')" in computer.find("program/env-*/**/comarker.pth")[0].read_text()
    assert computer.launch().startswith("first") and not computer.installed and not computer.said


def test_a_command_is_passed_on_as_it_is(computer):
    assert computer.launch("score", "essays") == "first -I -m comarker score essays"


def test_an_upgrade_replaces_the_program_and_keeps_what_was_stored(computer):
    computer.launch()
    (program,) = computer.find("program")
    for kept in ("desk/desk.sqlite", "app/pyvenv.cfg"):
        (program.parent / kept).parent.mkdir()
        (program.parent / kept).write_text("marks")
    computer.unpack("second")
    assert computer.launch().startswith("second") and "second" in (program / "bin/comarker").read_text()
    assert len(computer.find("program/env-*")) == 1 and not computer.find("app")
    assert computer.find("desk/desk.sqlite")[0].read_text() == "marks"


@pytest.mark.parametrize("part", ["uv-*/uv", "python/*/bin/python3", "env-*/bin/comarker", "installed.json"])
def test_any_damaged_part_is_put_back(computer, part):
    computer.launch()
    computer.find(f"program/{part}")[0].write_text("exit 1")
    assert computer.launch().startswith("first")
    assert computer.find(f"program/{part}")[0].read_text() != "exit 1"


def test_a_failed_install_is_tried_again_and_a_failed_upgrade_opens_the_last(computer):
    (offline := computer.home / "offline").touch()
    assert computer.launch() is None and "The install failed" in computer.said
    offline.unlink()
    assert computer.launch().startswith("first")
    offline.touch()
    computer.unpack("second")
    assert computer.launch().startswith("first") and "installed before" in computer.said


def test_nothing_is_replaced_under_a_running_app(computer):
    computer.launch()
    with closing(sqlite3.connect(computer.find("program/in-use.lock")[0])) as running:
        running.execute("BEGIN")
        running.execute("SELECT * FROM sqlite_master").fetchall()
        assert computer.launch().startswith("first")
        computer.unpack("second")
        assert computer.launch() is None and "Another Comarker window" in computer.said


def test_a_failed_download_of_uv_says_what_to_do(computer):
    Path("uv.tar.gz").unlink()
    assert computer.launch() is None and "mirrors.txt" in computer.said


def test_the_stated_versions_agree():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
    allowed = list(SpecifierSet(project["requires-python"]).filter(f"3.{minor}" for minor in range(40)))
    assert allowed == [line.split()[-1] for line in project["classifiers"] if "Python :: 3." in line]
    assert VERSIONS["PYTHON_RELEASE"].rpartition(".")[0] in allowed
    assert (ROOT / "launcher/mirrors.txt").read_text().count(f"/uv-{VERSIONS['UV_RELEASE']}-") == 4


def test_the_batch_file_reads_the_same_in_every_code_page():
    script = (ROOT / "Comarker.bat").read_bytes()
    assert script.isascii() and script.count(b"\n") == script.count(b"\r\n")
