"""How rules are written and applied, in either language.

A rule is a regular expression over a sentence in normal form. White space in it means nothing, a name in
capitals stands for one of the language's phrases, and @ for any of the rule's cues. Only sentences that hold
a cue are searched, which keeps a large run quick.
"""

import re
from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from typing import NamedTuple

from comarker.text.languages import Language
from comarker.text.memo import Memo

QUOTED_WORDS = 50


class Rule(NamedTuple):
    cues: str
    """Words or phrases, with | between them."""
    pattern: str
    unless: str = ""
    """What, close by in the sentence, shows that something else is meant."""


class Rules(ABC):
    language: Language
    rules: Sequence[Rule]
    phrases: Mapping[str, str]
    denied: str
    """What, just before a match, takes it back: "I never said that"."""
    reach: int
    """How many characters of normal form are close by."""
    start = ""
    """What must hold where a match starts."""

    @abstractmethod
    def is_in(self, text: str) -> bool:
        """Whether the text has any of this language's script."""

    def is_personal(self, normal: str) -> bool:
        """Whether any rule could match a sentence in normal form. It only saves time."""
        return True

    @abstractmethod
    def normal(self, sentence: str) -> str:
        """One form for the ways in which people spell it."""

    @abstractmethod
    def expression(self, pattern: str) -> str:
        """A pattern without names, as a regular expression over normal form."""

    def quoted(self, sentence: str) -> str:
        """A prepared sentence as it is shown."""
        return sentence

    def _expanded(self, pattern: str) -> str:
        return re.sub("[A-Z]{2,}", lambda name: f"(?:{self._expanded(self.phrases[name[0]])})", pattern)

    def _compile(self, pattern: str) -> re.Pattern[str]:
        return re.compile(
            f"{self.start}(?:{self.expression(self._expanded(pattern))})" if pattern else "(?!)"
        )

    @cached_property
    def _cues(self) -> dict[Rule, list[str]]:
        return {rule: [self.normal(cue.strip()) for cue in rule.cues.split("|")] for rule in self.rules}

    @cached_property
    def _compiled(self) -> Memo[str, re.Pattern[str]]:
        """Compiling is slow, and a class calls on few of the patterns."""
        return Memo(self._compile)

    def _place(self, rule: Rule, sentence: str) -> int | None:
        compiled = self._compiled
        for match in compiled[rule.pattern.replace("@", f"(?:{rule.cues})")].finditer(sentence):
            near = max(match.start() - self.reach, 0)
            if not (
                compiled[f"(?:{self.denied})$"].search(sentence, near, match.start())
                or compiled[rule.unless].search(sentence, near, match.end() + self.reach)
            ):
                return match.start()
        return None

    def sentences(self, text: str) -> Iterator[str]:
        """Those that a rule matches, in order."""
        if not self.is_in(text):
            return
        sentences = self.language.sentences(self.language.prepare(text))
        normals = [normal if self.is_personal(normal) else "" for normal in map(self.normal, sentences)]
        whole, places = "\n".join(normals), dict[int, float]()
        for rule, its_cues in self._cues.items():
            cues = [cue for cue in its_cues if cue in whole]
            for row in {row for cue in cues for row, normal in enumerate(normals) if cue in normal}:
                if row not in places and (place := self._place(rule, normals[row])) is not None:
                    places[row] = place / len(normals[row])
        for row in sorted(places):
            yield self.quoted(self._excerpt(sentences[row], places[row]))

    def _excerpt(self, sentence: str, place: float) -> str:
        """Some learners write a whole essay without a full stop."""
        starts, most = self.language.unit_starts(sentence), round(QUOTED_WORDS * self.language.units_per_word)
        if len(starts) <= most:
            return sentence
        first = max(sum(start < place * len(sentence) for start in starts) - most // 3, 0)
        end = starts[first + most] if first + most < len(starts) else None
        return "…" * bool(first) + sentence[starts[first] : end].strip() + "…" * bool(end)
