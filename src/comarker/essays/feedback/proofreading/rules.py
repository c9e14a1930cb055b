"""The mistakes in English that need no encoder and no choice of spelling."""

import re
from collections.abc import Callable, Iterator
from typing import NamedTuple

from comarker.essays.feedback.proofreading import forms
from comarker.essays.feedback.proofreading.lexicon import lexicon
from comarker.essays.feedback.proofreading.mistakes import Kind, Mistake, cased_like
from comarker.essays.feedback.proofreading.plain import stands_alone
from comarker.wording import Message


class Rule(NamedTuple):
    kind: Kind
    pattern: str
    """Its first group is what is marked."""
    cure: Callable[[re.Match[str]], str]
    message: str = ""


_UNCOUNTED = "advice|equipment|evidence|feedback|furniture|homework|information|knowledge|luggage|software"
_REGULARISED = {
    stem + "ed": base
    for base in forms.IRREGULAR_PASTS
    for stem in (base.removesuffix("e"), base + base[-1])
    if len(base) > 2
}
_BEFORE_PARTICIPLE = re.compile(
    r"(?:\b(?:has|have|had|is|are|was|were|be|been|get|got)|'ve) (?:\w+ly |not |never )?$"
)
_COMPARATIVES = "better|worse|easier|harder|bigger|smaller|faster|happier|stronger|healthier|smarter|safer"
_CONTRACTIONS = {
    word.lower().replace("'", ""): word
    for word in """I'm I've you're you've you'll they're they've they'll that's there's what's can't don't doesn't didn't
    isn't aren't wasn't weren't hasn't haven't couldn't shouldn't wouldn't""".split()
}
_NO_COMPOUND = r"(?!-| (?:este|confid|control|respect|image|worth|disc|aware|type|part|language))"
"""As in "your self esteem" and "every body type"."""
_CLAUSE = r"(?:^|[.!?,] |\n|\b(?:because|but|when|if|so) )"


def _irregular(found: re.Match[str]) -> str:
    base, before = _REGULARISED.get(found[1]), found.string[max(0, found.start() - 25) : found.start()]
    if not base or (found[1] in lexicon() and base not in ("cost", "put")):
        return found[1]
    return (forms.participle if _BEFORE_PARTICIPLE.search(before) else forms.past)(base) or found[1]


def _article(found: re.Match[str]) -> str:
    is_noun_phrase = found[2] in lexicon() and not re.fullmatch(
        "and|or|i[fnst]|are|a[nst]?|o[fn]|h(?:erb|istor).*", found[2]
    )
    return cased_like(found[1], forms.indefinite_article(found[2])) if is_noun_phrase else found[1]


WORD_RULES = (
    Rule(
        "number",
        rf"(?i)\b((?:{_UNCOUNTED})s)\b",
        lambda found: found[1][:-1],
        Message("This noun cannot be counted, so it has no plural."),
    ),
    Rule(
        "number",
        r"\b((child|wife|knife|life|thief|wolf|shelf|half|tooth|woman)s)\b",
        lambda f: forms.plural(f[2]) or f[1],
    ),
    Rule("spacing", r"(?i)\b(alot)\b", lambda found: f"{found[1][0]} {found[1][1:]}"),
    Rule(
        "spacing",
        rf"\b((?:[Mm]y|[Yy]our|him|her|it) self|(?:them|our|your) selves|[Ss]ome (?:thing|what|how|body)|[Ee]very (?:thing|where|body)|any (?:thing|where|body))\b{_NO_COMPOUND}",
        lambda found: found[1].replace(" ", ""),
    ),
    Rule(
        "pronoun",
        rf"\b((?:them|their|there) ?self|(?:their|there) ?selves)\b{_NO_COMPOUND}",
        lambda _: "themselves",
    ),
    Rule("verb_form", r"\b([a-z]{3,10}ed)\b", _irregular),
    Rule("verb_form", r"\b(?:could|should|would) (of)\b(?! course)", lambda _: "have"),
    Rule(
        "punctuation",
        rf"(?i)\b({'|'.join(_CONTRACTIONS)})\b",
        lambda found: cased_like(found[1], _CONTRACTIONS[found[1].lower()]),
        Message("This word needs an apostrophe."),
    ),
    Rule(
        "punctuation",
        r"\b(I (?:m|ve|ll)|(?:[Dd]on|didn|doesn|isn|wasn|couldn|wouldn) t)\b(?![.'-])",
        lambda found: found[1].replace(" ", "'"),
        Message("This word needs an apostrophe."),
    ),
    Rule(
        "capital",
        r"(?<![(-])\b(i(?:'(?:m|d|ve|ll))?)(?=[ ,])",
        lambda found: found[1].capitalize(),
        Message('The word "I" is always a capital letter.'),
    ),
    Rule(
        "word_form",
        rf"\b(more (?:{_COMPARATIVES}))\b(?= ?[.,!?]| (?:to|than|for|and|if|when|because)\b)",
        lambda found: found[1].split()[1],
        Message('Use "more" or "most", or the ending -er or -est, but not both.'),
    ),
    Rule(
        "extra",
        r"\b((the|a|an|to|of|and|for|with|are|will|be|I|we|they) \2)\b(?!['-])",
        lambda found: found[2],
        Message("A word is repeated."),
    ),
)
"""These know better than the nearest spelling does: "teached" is not "reached"."""

LAST_RULES = (
    Rule(
        "article",
        r"(?:\b(?=a)|^|(?<=[.!?] )|(?<=\n))([Aa]n?) (?=([a-z]{2,})\b)",
        _article,
        Message('Use "an" before a vowel sound and "a" before any other sound.'),
    ),
    Rule(
        "spelling",
        r"\b([Tt]heir) (?:is|are|was|were)\b",
        lambda found: cased_like(found[1], "there"),
        Message('"Their" means "belonging to them". Here you need "there".'),
    ),
    Rule(
        "spelling",
        r"\b([Tt]here) own\b",
        lambda found: cased_like(found[1], "their"),
        Message('For "belonging to them", write "their".'),
    ),
    Rule(
        "spelling",
        r"\brather (then)\b",
        lambda _: "than",
        Message('"Than" compares things, and "then" tells when.'),
    ),
    Rule(
        "agreement",
        rf"(?i){_CLAUSE}(?:he|she|it) (have|do|don't|are)\b",
        lambda f: cased_like(f[1], forms.AGREEING[f[1].lower()]),
    ),
    Rule(
        "agreement",
        rf"(?i){_CLAUSE}(?:we|they|you) (has|does|doesn't|is|was)\b",
        lambda found: cased_like(found[1], forms.other_persons(found[1].lower()) or found[1]),
    ),
    Rule(
        "capital",
        r"(?:^|(?<=[a-z]{2}[.!?] )(?<!etc\. )(?<!\bvs\. )(?<!\bal\. )|(?<=[.!?]\n\n))([a-z]+(?:'[a-z]+)?)(?=[ ,])",
        lambda found: found[1].capitalize(),
        Message("Start a sentence with a capital letter."),
    ),
)
"""The tagger may know a better cure for what these find."""

_COMMA = Message("A comma has a space after it and none before it.")
SPACE_RULES = (
    Rule("spacing", r"(?<=[A-Za-z])( ,)(?= )", lambda _: ",", _COMMA),
    Rule("spacing", r"(?<=[A-Za-z])( ?,)(?=[A-Za-z])", lambda _: ", ", _COMMA),
    Rule("spacing", r"(?<=[a-z])( [.!?])(?= [A-Z]|\n|$)", lambda found: found[1].strip()),
    Rule(
        "spacing",
        r"(?<=[a-z]{2})( ?[.!?])(?=[A-Z][a-z]|[AI] )",
        lambda found: f"{found[1].strip()} ",
        Message("Leave a space after a sentence."),
    ),
)


def rule_mistakes(text: str, rules: tuple[Rule, ...]) -> Iterator[Mistake]:
    for rule in rules:
        for found in re.finditer(rule.pattern, text):
            cure = rule.cure(found)
            if cure != found[1] and (rule.kind == "spacing" or stands_alone(text, *found.span(1))):
                yield Mistake(*found.span(1), rule.kind, rule.message, cure)
