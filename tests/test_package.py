import subprocess
import sys

import pytest
from conftest import EXAMPLES
from typer.main import get_command

import comarker
from comarker.cli import app


def commands(command, name="comarker"):
    if not hasattr(command, "commands"):
        return [(name, command)]
    return [found for word, inner in command.commands.items() for found in commands(inner, f"{name} {word}")]


@pytest.mark.parametrize("arguments", [["--help"], ["score", "--help"]])
def test_help_imports_no_numerical_library(arguments):
    command = [sys.executable, "-X", "importtime", "-m", "comarker", *arguments]
    imported = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    assert "typer" in imported
    assert not [name for name in ("numpy", "scipy", "sklearn", "onnx", "torch") if name in imported]


def test_every_command_and_option_is_in_the_docs():
    docs = "".join(page.read_text(encoding="utf-8") for page in (EXAMPLES.parent / "docs").glob("*.md"))
    for name, command in commands(get_command(app)):
        options = [
            option for parameter in command.params for option in parameter.opts if option.startswith("--")
        ]
        assert [word for word in (name, *options) if word not in docs] == []


def test_every_public_name_loads():
    assert [getattr(comarker, name).__name__ for name in comarker.__all__] == comarker.__all__
