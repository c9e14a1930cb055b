"""Sentences in which writers tell of harming themselves, being harmed, or meaning to harm someone.

Rules find them, as there are no labelled essays to learn from. An essay *about* suicide or bullying is
common, so every rule needs the writer to speak of themselves. `benchmarks.welfare` measures them.
"""

from collections.abc import Iterator

from comarker.essays.care.welfare.chinese import ChineseRules
from comarker.essays.care.welfare.english import EnglishRules
from comarker.records import Finding
from comarker.text.languages import Language
from comarker.wording import Message, joined

WELFARE = "welfare"
MAX_QUOTED = 3

_RULES = (EnglishRules(), ChineseRules())


def telling_sentences(text: str, language: Language) -> Iterator[str]:
    """Both languages are searched: a learner in distress may turn to their own."""
    for rules in sorted(_RULES, key=lambda rules: rules.language is not language):
        yield from rules.sentences(text)


def welfare_finding(text: str, language: Language) -> Finding | None:
    """`text` is all that was handed in, as it was read."""
    sentences = list(dict.fromkeys(telling_sentences(text, language)))[:MAX_QUOTED]
    if not sentences:
        return None
    reason = Message(
        "Please read this essay yourself. The writer may be telling of harm to themselves or to someone else: {quoted}",
        quoted=joined(Message("“{sentence}”", sentence=sentence) for sentence in sentences),
    )
    return Finding(WELFARE, reason)
