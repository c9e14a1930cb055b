"""The English tagger's edits: how each is named, and what it makes of a word."""

from collections.abc import Callable, Mapping

from comarker.essays.feedback.proofreading import forms

UNKNOWN, DELETE, JOIN = "?", "-", "join"
CAPITAL, SMALL = "capital", "small"
BEFORE, AFTER, INSTEAD = "<", ">", "="
"""Each is followed by a word or a punctuation mark: `<the`, `>,`, `=their`."""
FORMS: Mapping[str, Callable[[str], str | None]] = {
    "plural": forms.plural,
    "singular": forms.singular,
    "third_person": forms.third_person,
    "other_persons": forms.other_persons,
    "base": forms.base_form,
    "past": forms.past,
    "participle": forms.participle,
    "ing": forms.ing_form,
    "present": forms.present,
    "adverb": forms.adverb,
}
