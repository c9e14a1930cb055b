"""Sentences that are English text everywhere, and can be shown in Chinese in reports and pages."""

import tomllib
from collections.abc import Iterable, Mapping
from functools import cache
from importlib import resources
from typing import Any


@cache
def catalogue(language: str) -> Mapping[str, str]:
    """From each English template to its translation."""
    if language == "en":
        return {}
    files = sorted(resources.files("comarker").joinpath("locale", language).iterdir(), key=lambda f: f.name)
    return {k: v for file in files for k, v in tomllib.loads(file.read_text(encoding="utf-8")).items()}


class Message(str):
    """A template for `str.format`, filled in. Values that are Messages are translated with it."""

    template: str
    values: dict[str, Any]

    def __new__(cls, template: str, /, **values: Any) -> "Message":
        words = super().__new__(cls, template.format(**values))
        words.template, words.values = template, values
        return words

    def __reduce__(self) -> tuple[Any, ...]:
        return str.__new__, (Message, str(self)), vars(self)


def joined(parts: Iterable[str], separator: str = " ") -> Message:
    values = {f"part{number}": part for number, part in enumerate(parts)}
    return Message(separator.join(f"{{{name}}}" for name in values), **values)


def translated(text: Any, language: str) -> Any:
    """Anything but a Message stays as it is."""
    if not isinstance(text, Message):
        return text
    template = catalogue(language).get(text.template, text.template)
    return template.format(**{name: translated(value, language) for name, value in text.values.items()})
