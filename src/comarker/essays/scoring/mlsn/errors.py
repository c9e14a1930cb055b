"""The count of errors of spelling, articles and number: one of the network's shallow features.

A saved network expects the count that it was trained on. So this is apart from the proofreader that students see,
which may improve, and Harper's version is pinned.
"""

import re
from collections.abc import Callable, Iterator, Sequence

import harper

from comarker.essays.feedback.proofreading.mistakes import Kind, Mistake, worth_marking
from comarker.essays.feedback.proofreading.plain import Plain
from comarker.essays.scoring.mlsn.harper_checker import SPELLING_RULE, lints_by_rule
from comarker.essays.scoring.mlsn.typos import misspellings
from comarker.runtime.cache import Label
from comarker.runtime.executor import Executor
from comarker.text.languages import ENGLISH
from comarker.wording import Message

COUNTED = ("spelling", "article", "number")

# The errors that are not counted still matter: each hides any less trusted one that it overlaps.
_TRUSTED: dict[str, Kind] = {
    "AnA": "article",
    "MassNouns": "number",
    **dict.fromkeys(["TheirToThere", "ThenThan", "ThereToTheir"], "spelling"),
    **dict.fromkeys(
        """AdjectiveDoubleDegree Cant CapitalizePersonalPronouns CommaFixes DiscourseMarkers ItsContraction
        PronounVerbAgreement SentenceCapitalization""".split(),
        "grammar",
    ),
}
_BY_HARPERS_KIND: dict[str, Kind] = {
    **dict.fromkeys(["BoundaryError", "Spelling", "Typo"], "spelling"),
    **dict.fromkeys(
        """Agreement Capitalization Eggcorn Grammar Malapropism Miscellaneous Nonstandard Punctuation Repetition
        Usage WordChoice""".split(),
        "grammar",
    ),
}
"""Its other kinds are matters of taste."""
_NO_SENTENCE_END = re.compile(r"""(?:\betc\.|\bvs\.|\.\w\.|\.\.|[?!]["')]+) $""")
_FALSE_ALARMS: dict[str, Callable[[str, str], object]] = {
    "MassNouns": lambda before, written: " " in written,  # "a passion"
    "RepeatedWords": lambda before, written: written.split()[0] in ("had", "that", "very", "many", "really"),
    "SentenceCapitalization": lambda before, written: _NO_SENTENCE_END.search(before),
}
_TAG = re.compile(r"@|\w_\w")


def error_counts(texts: Sequence[str], executor: Executor) -> list[int]:
    """In prepared English texts."""
    labels = [Label(f"mlsn errors {text}".encode()) for text in texts]
    return list(
        map(int, executor.each(lambda text: b"%d" % _count(text), texts, labels, Message("Proofreading")))
    )


def _count(text: str) -> int:
    plain = Plain.of(text)
    found = worth_marking(text, map(plain.as_typed, _mistakes(plain.text)))
    return sum(mistake.kind in COUNTED for mistake in found)


def _mistakes(text: str) -> Iterator[Mistake]:
    """They may overlap, and the more trusted come first."""
    lints = lints_by_rule(text)
    unknown = [(lint.span.start, lint.span.end) for lint in lints.pop(SPELLING_RULE)]
    for rule in sorted(lints, key=lambda rule: (rule not in _TRUSTED, rule)):
        yield from filter(None, (_mistake(text, rule, lint) for lint in lints[rule]))
    yield from misspellings(text, unknown)


def _mistake(text: str, rule: str, lint: harper.Lint) -> Mistake | None:
    start, end, written = lint.span.start, lint.span.end, lint.problem_text
    kind = _TRUSTED.get(rule) or _BY_HARPERS_KIND.get(lint.lint_kind)
    if not kind or not lint.suggestions or "\n" in written or _TAG.search(text, max(0, start - 1), end + 2):
        return None
    if rule in _FALSE_ALARMS and _FALSE_ALARMS[rule](text[max(0, start - 8) : start], written):
        return None
    suggestion = lint.suggestions[0].replacement_text
    if rule == "RegularIrregulars":  # it offers "ran" and "run" in a random order
        forms = sorted(offer.replacement_text for offer in lint.suggestions)
        suggestion = max(forms, key=lambda form: ENGLISH.zipf.get(form.lower(), 0))
    if lint.suggestions[0].kind == harper.SuggestionKind.INSERT_AFTER:
        suggestion = written + suggestion
    if written.isspace():
        suggestion, end = suggestion + text[end : end + 1], min(end + 1, len(text))
    respaced = suggestion.replace(" ", "") == written.replace(" ", "") and written[:1].isalpha()
    return Mistake(start, end, "spelling" if respaced else kind, "", suggestion)
