"""A habit is one way in which a whole document departs from `1.`, `A.` and `Answer:`."""

import re
from collections.abc import Callable, Iterable, Iterator
from functools import cached_property
from itertools import compress, count
from typing import NamedTuple

from comarker.formats.banks.plaintext import Line, filled_lines
from comarker.formats.banks.typed.drafts import FIELD, HEADING, OPTION, is_first_label
from comarker.formats.banks.typed.habits.respelling import Change, Respelt, rewritten
from comarker.formats.banks.typed.numbering import NUMBER
from comarker.formats.banks.typed.outline import Outline


def _role(text: str) -> str:
    if found := NUMBER.match(text):
        return "p" if found.lastindex == 4 else "n"
    if OPTION.match(text):
        return "a" if is_first_label(text) else "o"
    if mark := FIELD.match(text):
        return "k" if mark["answer"] else "e"
    return "h" if HEADING.fullmatch(text) else "t"


class Page:
    """A document as far as it has been respelt."""

    def __init__(self, respelt: Respelt) -> None:
        self.respelt, self.text = respelt, respelt.text

    @cached_property
    def lines(self) -> list[Line]:
        return filled_lines(self.text)

    @cached_property
    def texts(self) -> list[str]:
        return [line.text for line in self.lines]

    def matching(self, test: Callable[[str], object]) -> Iterator[int]:
        """The positions of the lines that pass. Every habit looks at every line, and this does so in C."""
        return compress(count(), map(test, self.texts))

    @cached_property
    def roles(self) -> str:
        """A letter for each line, so that patterns can describe layouts.

        `n` number, `p` part, `a` first option, `o` other option, `k` key, `e` explanation, `h` heading, `t` text.
        """
        return "".join(map(_role, self.texts))

    @cached_property
    def outline(self) -> Outline:
        return Outline(self.text, self.lines)

    def rewritten(self, position: int, new: str, doubt: str = "") -> Change:
        return rewritten(self.text, self.lines[position], new, doubt)


class Habit(NamedTuple):
    changes: Callable[[Page], Iterable[Change]]
    """What would spell the document plainly. Nothing if it shows no sign of the habit."""
    evident: bool = False
    """Whether the signs are proof. Otherwise the reading must come out more whole."""


def spelling(
    pattern: str, template: str, doubt: str = "", sign: str = ""
) -> Callable[[Page], Iterator[Change]]:
    """The changes that replace a pattern wherever a line has it. Without its `sign`, a text is not searched."""
    compiled = re.compile(pattern)

    def changes(page: Page) -> Iterator[Change]:
        if sign not in page.text:
            return
        for position in page.matching(compiled.match if pattern.startswith("^") else compiled.search):
            yield page.rewritten(position, compiled.sub(template, page.texts[position]), doubt)

    return changes
