"""A mistake as it is shown: what was written, what to write, and how to say so."""

import re
from collections.abc import Collection, Iterable
from dataclasses import dataclass, replace

from comarker.essays.feedback.proofreading import Mistake
from comarker.wording import Message, joined

SPACE, DELETE, UNKNOWN = "␣", "✕", "?"
KIND_NAMES = {
    "spelling": Message("Spelling"),
    "spacing": Message("Spaces"),
    "punctuation": Message("Punctuation"),
    "capital": Message("Capital letters"),
    "article": Message("Article"),
    "number": Message("Singular or plural"),
    "agreement": Message("Subject and verb"),
    "tense": Message("Tense"),
    "verb_form": Message("Verb form"),
    "preposition": Message("Preposition"),
    "pronoun": Message("Pronoun"),
    "word_form": Message("Word form"),
    "word_choice": Message("Word choice"),
    "missing": Message("Missing word"),
    "extra": Message("Extra word"),
    "order": Message("Word order"),
    "grammar": Message("Grammar"),
    "character": Message("Wrong character"),
    "idiom": Message("Idiom"),
}


@dataclass(frozen=True)
class Correction:
    written: str
    mistake: Mistake

    @property
    def kind_name(self) -> str:
        return KIND_NAMES[self.mistake.kind]

    @property
    def changes_spacing(self) -> bool:
        """Whether the change would be hard to see, unless spaces are drawn."""
        old, new = self.written, self.mistake.suggestion
        return bool(new) and "".join(old.split()) == "".join((new or "").split())

    def _visible(self, text: str) -> str:
        return re.sub(r"\s", SPACE, text) if self.changes_spacing else " ".join(text.split())

    @property
    def old(self) -> str:
        return self._visible(self.written)

    @property
    def new(self) -> str:
        suggestion = self.mistake.suggestion
        return UNKNOWN if suggestion is None else self._visible(suggestion) or DELETE

    @property
    def label(self) -> str:
        """The same in every language, so that a teacher can strike it for the whole class."""
        return f"{self.old} → {self.new}"

    @property
    def note(self) -> str:
        """What is written above the mistake."""
        if self.mistake.suggestion is None:
            return joined([self.kind_name, UNKNOWN], "")
        return self.new

    @property
    def remedy(self) -> str:
        if self.mistake.suggestion is None:
            return Message("Look again at “{old}”.", old=self.old)
        if self.written == "," and not self.mistake.suggestion:
            return Message("Take out the comma.")
        if not self.mistake.suggestion.strip():
            return Message("Take out “{old}”.", old=self.old)
        if self.mistake.suggestion == f"{self.written},":
            return Message("Put a comma after “{old}”.", old=self.old)
        if self.mistake.suggestion == f"{self.written}.":
            return Message("Put a full stop after “{old}”.", old=self.old)
        change = Message("Change “{old}” to “{new}”.", old=self.old, new=self.new)
        return joined([change, SPACE_LEGEND]) if self.changes_spacing else change

    @property
    def explained(self) -> str:
        """Its kind and its cure, with any message that says more than they do."""
        kind = Message("{kind}.", kind=self.kind_name)
        return joined(filter(None, dict.fromkeys([kind, self.remedy, self.mistake.message])))

    @property
    def with_message(self) -> Mistake:
        return replace(self.mistake, message=self.mistake.message or Message("{kind}.", kind=self.kind_name))

    def is_among(self, strikes: Collection[str]) -> bool:
        """A strike is a label, or the marked words alone for every correction of them."""
        return self.label in strikes or self.old.casefold() in map(str.casefold, strikes)


SPACE_LEGEND = Message("The sign ␣ means a space.")


def corrections_in(text: str, mistakes: Iterable[Mistake]) -> list[Correction]:
    return [Correction(text[mistake.start : mistake.end], mistake) for mistake in mistakes]
