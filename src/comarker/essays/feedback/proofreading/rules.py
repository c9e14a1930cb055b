"""The mistakes in English that rules and a dictionary find, with no encoder."""

import re
from collections.abc import Callable, Iterator

import harper

from comarker.essays.feedback.proofreading.linter import SPELLING_RULE, lints_by_rule
from comarker.essays.feedback.proofreading.mistakes import Kind, Mistake
from comarker.essays.feedback.proofreading.spelling import misspellings
from comarker.text.languages import ENGLISH
from comarker.wording import Message

_GRAMMAR: tuple[Kind, str] = ("grammar", Message("Check the grammar here."))
_SPELLING: tuple[Kind, str] = ("spelling", Message("Check the spelling."))
_WORDING: tuple[Kind, str] = ("grammar", Message("This is not quite the right word or phrase."))

# Harper's own messages are written for adults. Its kinds that are not here are matters of taste.
_BY_KIND: dict[str, tuple[Kind, str]] = {
    "Agreement": ("grammar", Message("These words do not agree with each other.")),
    "BoundaryError": ("spelling", Message("Check whether this is one word or two.")),
    "Capitalization": ("punctuation", Message("Check the capital letters.")),
    "Eggcorn": _WORDING,
    "Grammar": _GRAMMAR,
    "Malapropism": _WORDING,
    "Miscellaneous": _WORDING,
    "Nonstandard": _WORDING,
    "Punctuation": ("punctuation", Message("Check the punctuation.")),
    "Repetition": ("grammar", Message("A word is repeated.")),
    "Spelling": _SPELLING,
    "Typo": _SPELLING,
    "Usage": _WORDING,
    "WordChoice": _WORDING,
}
_BY_RULE: dict[str, tuple[Kind, str]] = {
    "AdjectiveDoubleDegree": (
        "grammar",
        Message('Use "more" or "most", or the ending -er or -est, but not both.'),
    ),
    "AnA": ("article", Message('Use "an" before a vowel sound and "a" before any other sound.')),
    "Cant": ("punctuation", Message("This word needs an apostrophe.")),
    "CapitalizePersonalPronouns": ("punctuation", Message('The word "I" is always a capital letter.')),
    "CommaFixes": ("punctuation", Message("A comma has a space after it and none before it.")),
    "DiscourseMarkers": ("punctuation", Message("Put a comma after these opening words.")),
    "ItsContraction": ("punctuation", Message('When it means "it is" or "it has", write "it\'s".')),
    "MassNouns": ("number", Message("This noun cannot be counted, so it has no plural.")),
    "PronounVerbAgreement": ("grammar", Message("The verb must agree with its subject.")),
    "SentenceCapitalization": ("punctuation", Message("Start a sentence with a capital letter.")),
    "TheirToThere": ("spelling", Message('"Their" means "belonging to them". Here you need "there".')),
    "ThenThan": ("spelling", Message('"Than" compares things, and "then" tells when.')),
    "ThereToTheir": ("spelling", Message('For "belonging to them", write "their".')),
}
_NO_SENTENCE_END = re.compile(r"""(?:\betc\.|\bvs\.|\.\w\.|\.\.|[?!]["')]+) $""")
_FALSE_ALARMS: dict[str, Callable[[str, str], object]] = {
    "MassNouns": lambda before, written: " " in written,  # "a passion"
    "RepeatedWords": lambda before, written: written.split()[0] in ("had", "that", "very", "many", "really"),
    "SentenceCapitalization": lambda before, written: _NO_SENTENCE_END.search(before),
}
_CRAMPED_STOP = re.compile(r"(?<=[a-z]{2})[.!?](?=[A-Z][a-z]|[AI] )")
_TAG = re.compile(r"@|\w_\w")


def rule_mistakes(text: str) -> Iterator[Mistake]:
    """The mistakes in plain text. They may overlap, and the more trusted come first."""
    lints = lints_by_rule(text)
    unknown = [(lint.span.start, lint.span.end) for lint in lints.pop(SPELLING_RULE)]
    # A rule for one word knows better than the nearest spelling does: "teached" is not "reached".
    for rule in sorted(lints, key=lambda rule: (rule not in _BY_RULE, rule)):
        yield from filter(None, (_mistake(text, rule, lint) for lint in lints[rule]))
    yield from misspellings(text, unknown)
    for stop in _CRAMPED_STOP.finditer(text):
        yield Mistake(*stop.span(), "punctuation", Message("Leave a space after a sentence."), f"{stop[0]} ")


def _mistake(text: str, rule: str, lint: harper.Lint) -> Mistake | None:
    start, end, written = lint.span.start, lint.span.end, lint.problem_text
    described = _BY_RULE.get(rule) or _BY_KIND.get(lint.lint_kind)
    if (
        not described
        or not lint.suggestions
        or "\n" in written
        or _TAG.search(text, max(0, start - 1), end + 2)
    ):
        return None
    if rule in _FALSE_ALARMS and _FALSE_ALARMS[rule](text[max(0, start - 8) : start], written):
        return None
    suggestion = lint.suggestions[0].replacement_text
    if rule == "RegularIrregulars":  # it offers "ran" and "run" in a random order
        forms = sorted(offer.replacement_text for offer in lint.suggestions)
        suggestion = max(forms, key=lambda form: ENGLISH.zipf.get(form.lower(), 0))
    if lint.suggestions[0].kind == harper.SuggestionKind.INSERT_AFTER:
        suggestion = written + suggestion
    if written.isspace():  # a mark on a space alone cannot be seen
        suggestion, end = suggestion + text[end : end + 1], min(end + 1, len(text))
    if suggestion.replace(" ", "") == written.replace(" ", "") and written[:1].isalpha():
        described = _BY_KIND["BoundaryError"]
    return Mistake(start, end, *described, suggestion)
