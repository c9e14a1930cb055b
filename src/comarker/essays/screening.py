"""What is wrong with each essay, and the text of it that may earn marks."""

from collections.abc import Sequence
from dataclasses import dataclass

from comarker.records import Essay, Finding
from comarker.text.languages import Language, language_of


@dataclass(frozen=True)
class Screened:
    text: str
    findings: tuple[Finding, ...] = ()

    @property
    def withheld(self) -> bool:
        return any(finding.withholds for finding in self.findings)


def screen(essays: Sequence[Essay], language: Language) -> list[Screened]:
    def screened(essay: Essay) -> Screened:
        text = language.prepare(essay.text)
        if essay.unreadable:
            return Screened("", (Finding("unreadable", f"Not read: {essay.unreadable}.", True),))
        if not any(map(str.isalpha, text)):
            return Screened("", (Finding("empty", "There are no words to mark.", True),))
        if language_of(text) is not language:
            return Screened("", (Finding("wrong_language", f"It is not in {language.name}.", True),))
        return Screened(text)

    return list(map(screened, essays))
