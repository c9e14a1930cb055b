"""Surface features: what can be counted in an essay without understanding it.

Counts are logged and shares are square-rooted, which keeps each one roughly symmetric.
"""

import math
import re
from collections import Counter
from functools import cache
from itertools import pairwise

import numpy as np

from comarker.text.languages import ENGLISH, Language

LENGTH_FEATURES = ("words", "characters", "sentences", "vocabulary", "uncommon_words", "clauses")
VARIETY_WINDOW = 50
MISSPELT_BELOW_ZIPF = 2.3

_PATTERNS = {
    name: re.compile(pattern)
    for name, pattern in {
        "commas": r"[,、]",
        "colons": r"[;:]",
        "quotation_marks": r'["“《]',
        "questions": r"\?",
        "exclamations": r"!",
        "asides": r"[(—–]| - ",
        "apostrophes": r"'",
        "numbers": r"\d+",
        "capitals": r" [A-Z][a-z]",
        "lower_case_i": r" i[ ']",
        "spacing_faults": r" [,.!?]|[,.!?][A-Za-z]{2}",
    }.items()
}
_ENDINGS = {
    "adverbs": ("ly",),
    "ing_forms": ("ing",),
    "past_forms": ("ed",),
    "abstract_nouns": ("tion", "sion", "ment", "ness", "ity", "ance", "ence", "tions", "ities", "性", "化"),
}
_BARE_CONTRACTIONS = frozenset(["dont", "cant", "wont", "didnt", "doesnt", "isnt", "im", "thats", "theyre"])


def _moving_variety(words: list[str]) -> float:
    """The share of words that the words just before them do not hold. It does not fall with length."""
    last: dict[str, int] = {}
    fresh = 0
    for place, word in enumerate(words):
        fresh += place - last.get(word, -VARIETY_WINDOW) >= VARIETY_WINDOW
        last[word] = place
    return fresh / len(words)


def surface_features(text: str, language: Language) -> dict[str, float]:
    """The features of prepared text, with the length features first."""
    sentences = language.sentences(text)
    by_sentence = [words for sentence in sentences if (words := language.words(sentence))] or [[""]]
    words = [word for sentence in by_sentence for word in sentence]
    counts, total = Counter(words), len(words)
    uses = np.array(list(counts.values()))
    letters = np.array([len(word) for word in counts])
    zipf = np.array([language.zipf.get(word.removesuffix("'s"), 0) for word in counts])
    known = zipf >= MISSPELT_BELOW_ZIPF
    lengths = np.array([len(sentence) for sentence in by_sentence])
    content = [set(sentence) - language.stop_words for sentence in by_sentence]
    linked = [bool(before & after) for before, after in pairwise(content)]
    triples = list(zip(words, words[1:], words[2:], strict=False))
    matches = {name: len(pattern.findall(text)) for name, pattern in _PATTERNS.items()}
    word_length = float(uses @ letters / total)

    def share(count: float, of: float = total) -> float:
        return math.sqrt(count / max(of, 1))

    return {
        "words": math.log(total + 10),
        "characters": math.log(len(text) + 50),
        "sentences": math.log1p(len(lengths)),
        "vocabulary": math.log(known.sum() + 10),
        "uncommon_words": math.log((known & (zipf < 4.7)).sum() + 3),
        "clauses": math.log(len(lengths) + matches["commas"] + 2),
        "paragraphs": math.log(min(text.count("\n") + 1, 8)),
        "word_length": word_length,
        "word_length_spread": math.sqrt(uses @ (letters - word_length) ** 2 / total),
        "long_words": share(uses[letters > 6].sum()),
        "sentence_length": math.log(lengths.mean()),
        "sentence_length_spread": float(np.log(lengths).std()),
        "longest_sentence": math.log(lengths.max()),
        "run_on_sentences": share(lengths[lengths > 40].sum()),
        "short_sentences": share((lengths < 8).sum(), len(lengths)),
        "word_variety": _moving_variety(words),
        "root_type_token_ratio": known.sum() / math.sqrt(total),
        "words_used_once": (uses == 1).mean(),
        "repeated_phrases": share(len(triples) - len(set(triples))),
        "opening_variety": len({sentence[0] for sentence in by_sentence}) / len(lengths),
        "sentence_links": (sum(linked) + 0.5) / (len(linked) + 1),
        "word_commonness": (zipf[known].sum() + 5) / (known.sum() + 1),
        "rare_words": share(uses[known & (zipf < 3.7)].sum()),
        "middling_words": share(uses[(zipf >= 3.7) & (zipf < 4.7)].sum()),
        "unknown_words": share((~known).sum(), len(counts)),
        "lower_case_openings": share(sum(sentence[:1].islower() for sentence in sentences), len(sentences)),
        "missing_apostrophes": share(sum(counts[word] for word in _BARE_CONTRACTIONS)),
        **{name: share(count) for name, count in matches.items()},
        **{name: share(sum(n for w, n in counts.items() if w.endswith(e))) for name, e in _ENDINGS.items()},
        **{name: share(sum(counts[w] for w in members)) for name, members in language.word_classes.items()},
    }


@cache
def feature_names() -> tuple[str, ...]:
    return tuple(surface_features("", ENGLISH))
