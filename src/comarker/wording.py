"""Sentences that are English text everywhere, and can be shown in Chinese in reports and pages."""

import os
import re
import string
import sys
import tomllib
from collections.abc import Iterable, Mapping
from functools import cache
from importlib import resources
from typing import Any

_CHINESE_PUNCTUATION = {
    ", ": "、",
    "; ": "；",
    ": ": "：",
    ". ": "。",
    ".": "。",
    " (": "（",
    ")": "）",
    ").": "）。",
}
_FULL_WIDTH_STOPS = tuple("。！？；：，）”")


def system_language() -> str:
    """ "en" or "zh", for what is printed. The variables rank as they do in gettext, after COMARKER_LANGUAGE."""
    locale = next(filter(None, map(os.environ.get, ("LC_ALL", "LC_MESSAGES", "LANG"))), "")
    preferred = "" if locale in ("C", "POSIX") else os.environ.get("LANGUAGE", "")
    for name in (os.environ.get("COMARKER_LANGUAGE", ""), *preferred.split(":"), locale):
        if (code := name[:2].lower()) in ("en", "zh"):
            return code
    if sys.platform == "win32" and not locale:
        import ctypes

        return (
            "zh" if ctypes.windll.kernel32.GetUserDefaultUILanguage() & 0x3FF == 0x04 else "en"
        )  # LANG_CHINESE
    return "en"


@cache
def catalogue(language: str) -> Mapping[str, str]:
    """From each English template to its translation."""
    if language == "en":
        return {}
    files = sorted(resources.files("comarker").joinpath("locale", language).iterdir(), key=lambda f: f.name)
    return {k: v for file in files for k, v in tomllib.loads(file.read_text(encoding="utf-8")).items()}


class Message(str):
    """A template for `str.format`, filled in. Values that are Messages are translated with it."""

    __slots__ = ("template", "values")  # each question of a bank has one for its place
    template: str
    values: dict[str, Any]

    def __new__(cls, template: str, /, **values: Any) -> "Message":
        words = super().__new__(cls, template.format(**values))
        words.template, words.values = template, values
        return words

    @classmethod
    def term(cls, code: str) -> "Message":
        """The words for a code that is only known at run time, such as a flag. Pages write `_.term(code)`."""
        return cls(code.replace("_", " "))

    def __reduce__(self) -> tuple[Any, ...]:
        return str.__new__, (Message, str(self)), (None, {"template": self.template, "values": self.values})


def joined(parts: Iterable[str], separator: str = " ") -> Message:
    """In Chinese, sentences follow each other without a space, and ", " and "; " become "、" and "；"."""
    values = {f"part{number}": part for number, part in enumerate(parts)}
    return Message(separator.join(f"{{{name}}}" for name in values), **values)


def listed(parts: Iterable[str]) -> Message:
    """a, b and c"""
    *most, last = list(parts) or [""]
    return Message("{most} and {last}", most=joined(most, ", "), last=last) if most else joined([last])


def either(parts: Iterable[str]) -> Message:
    """a, b or c"""
    *most, last = list(parts) or [""]
    return Message("{most} or {last}", most=joined(most, ", "), last=last) if most else joined([last])


def counted(count: int, noun: str) -> Message:
    """1 essay, 2 essays. The noun's Chinese begins with its measure word."""
    plural = "" if count == 1 else "s"
    return Message("{count:,} {noun}{plural}", count=count, noun=Message.term(noun), plural=plural)


def has_words(template: str) -> bool:
    """A template that is only fields and punctuation, such as "{place}: {cause}.", needs no translation."""
    return any(re.search("[A-Za-z]", text) for text, *_ in string.Formatter().parse(template))


def _punctuated_in_chinese(template: str, values: Mapping[str, Any]) -> str:
    line = ""
    for text, name, style, conversion in string.Formatter().parse(template):
        if not (text == " " and line.endswith(_FULL_WIDTH_STOPS)):
            line += _CHINESE_PUNCTUATION.get(text, text)
        if name:
            line += format(string.Formatter().convert_field(values[name], conversion), style or "")
    return line


def translated(text: Any, language: str) -> Any:
    """Anything but a Message stays as it is."""
    if not isinstance(text, Message):
        return text
    values = {name: translated(value, language) for name, value in text.values.items()}
    template = catalogue(language).get(text.template)
    if template is None and language == "zh" and not has_words(text.template):
        return _punctuated_in_chinese(text.template, values)
    return (template or text.template).format(**values)
