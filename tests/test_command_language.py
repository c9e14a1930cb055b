"""The command line speaks the language of the locale."""

import re
import sys
from pathlib import Path
from types import SimpleNamespace

import pytest
from conftest import CLASS
from test_package import commands
from typer import rich_utils
from typer.main import get_command

from comarker.cli import app, chinese
from comarker.wording import system_language

ENGLISH_PROSE = re.compile(
    r"\b[a-z]+ (?:the|of|is|a|to|and|for|with)\b|Usage|Options|Commands|required|default:"
)


@pytest.fixture
def locale(monkeypatch):
    def choose(**variables):
        for name in ("COMARKER_LANGUAGE", "LANGUAGE", "LC_ALL", "LC_MESSAGES", "LANG"):
            monkeypatch.setenv(name, variables.get(name, ""))

    for name in chinese._HEADINGS:  # so that they are English again for other tests
        monkeypatch.setattr(rich_utils, name, getattr(rich_utils, name))
    choose(LANG="zh_CN.UTF-8")
    return choose


@pytest.mark.parametrize(
    ("variables", "language"),
    [
        ({"LANG": "zh_TW.UTF-8"}, "zh"),
        ({"LANG": "fr_FR.UTF-8"}, "en"),
        ({"LANG": "zh_CN.UTF-8", "LC_MESSAGES": "en_GB"}, "en"),
        ({"LC_MESSAGES": "en_GB", "LC_ALL": "zh_CN.GBK"}, "zh"),
        ({"LANG": "en_US.UTF-8", "LANGUAGE": "fr:zh_CN:en"}, "zh"),
        ({"LC_ALL": "C", "LANGUAGE": "zh_CN", "LANG": "zh_CN"}, "en"),
        ({"LC_ALL": "zh_CN", "COMARKER_LANGUAGE": "en"}, "en"),
        ({"LC_ALL": "C", "COMARKER_LANGUAGE": "zh"}, "zh"),
    ],
)
def test_the_language_follows_the_locale_unless_it_is_forced(variables, language, locale):
    locale(**variables)
    assert system_language() == language


@pytest.mark.parametrize(("identifier", "language"), [(0x0804, "zh"), (0x0404, "zh"), (0x0409, "en")])
def test_windows_is_asked_for_its_display_language(identifier, language, locale, monkeypatch):
    locale()
    with monkeypatch.context() as windows:
        kernel = SimpleNamespace(GetUserDefaultUILanguage=lambda: identifier)
        windows.setattr("ctypes.windll", SimpleNamespace(kernel32=kernel), raising=False)
        windows.setattr(sys, "platform", "win32")
        assert system_language() == language


def test_all_help_is_in_chinese(locale, cli):
    for name in ["comarker", "comarker train", *(name for name, _ in commands(get_command(app)))]:
        shown = cli(*name.split()[1:], "--help")
        assert shown.status == 0 and "用法" in shown.out and not ENGLISH_PROSE.findall(shown.out), shown.out
    assert "命令" in cli().out


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["score"], "缺少 INPUT"),
        (["score", "x", "--scael", "0-15"], "是不是 --scale"),
        (["score", "x", "--jobs", "many"], "--jobs 的值无效"),
        (["score", "x", "--scale"], "--scale 后面的值"),
        (["mark"], "没有这个命令"),
        (["score", CLASS, "--jobs", "0"], "0 不是有效的处理器核数。--jobs 至少为 1"),
        (["encoders", "import", "gone.zip"], "gone.zip：没有这个文件或文件夹。"),
    ],
)
def test_a_refusal_is_one_line_of_chinese(arguments, words, locale, cli):
    cli(*arguments).refused(words)


def test_a_table_keeps_its_headers_and_codes_and_the_rest_is_chinese(locale, cli):
    Path("blank.txt").touch()
    scored = cli("score", CLASS, "blank.txt", "--scale", "0-15", "--fast")
    assert scored.by_id["blank"]["flags"] == "empty" and "没有可评的文字" in scored.by_id["blank"]["reason"]
    assert "37 篇作文" in scored.err and not ENGLISH_PROSE.findall(scored.err), scored.err
    assert "已写入 read.csv。" in cli("read", "essays", CLASS, "-o", "read.csv").err
