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
    return tomllib.loads(resources.files("comarker").joinpath(f"{language}.toml").read_text(encoding="utf-8"))


class Words(str):
    """A template for `str.format`, filled in. Values that are Words are translated with it."""

    template: str
    values: dict[str, Any]

    def __new__(cls, template: str, /, **values: Any) -> "Words":
        words = super().__new__(cls, template.format(**values))
        words.template, words.values = template, values
        return words

    def __reduce__(self) -> tuple[Any, ...]:
        return str.__new__, (Words, str(self)), vars(self)


def joined(parts: Iterable[str], separator: str = " ") -> Words:
    values = {f"part{number}": part for number, part in enumerate(parts)}
    return Words(separator.join(f"{{{name}}}" for name in values), **values)


def translated(text: Any, language: str) -> Any:
    """Anything but Words stays as it is."""
    if not isinstance(text, Words):
        return text
    template = catalogue(language).get(text.template, text.template)
    return template.format(**{name: translated(value, language) for name, value in text.values.items()})
