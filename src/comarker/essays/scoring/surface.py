"""Surface features: what can be counted in an essay without understanding it.

Counts are logged and shares are square-rooted, which keeps each one roughly symmetric.
"""

import math
import re
from array import array
from collections import Counter
from collections.abc import Sequence
from functools import cache
from itertools import chain, pairwise

import numpy as np

from comarker.text.languages import ENGLISH, Language
from comarker.text.memo import Memo

LENGTH_FEATURES = ("words", "characters", "sentences", "vocabulary", "uncommon_words", "clauses")
VARIETY_WINDOW = 50
MISSPELT_BELOW_ZIPF = 2.3

_MARKS: dict[str, Sequence[str] | re.Pattern[str]] = {
    "commas": ",、",
    "colons": ";:",
    "quotation_marks": '"“《',
    "questions": "?",
    "exclamations": "!",
    "asides": (*"(—–", " - "),
    "apostrophes": "'",
    "numbers": re.compile(r"\d\d*"),
    "capitals": re.compile(r" [A-Z][a-z]"),
    "lower_case_i": re.compile(r" i[ ']"),
    "spacing_faults": re.compile(r"[,.!?](?:(?<= .)|[A-Za-z]{2})"),
}
_ENDINGS = {
    "adverbs": ("ly",),
    "ing_forms": ("ing",),
    "past_forms": ("ed",),
    "abstract_nouns": ("tion", "sion", "ment", "ness", "ity", "ance", "ence", "tions", "ities", "性", "化"),
}
_BARE_CONTRACTIONS = frozenset(["dont", "cant", "wont", "didnt", "doesnt", "isnt", "im", "thats", "theyre"])


@cache
def _word_facts(language: Language) -> Memo[str, bytes]:
    """A word's row of numbers, as bytes, which join into a table sooner than lists do."""

    def facts(word: str) -> bytes:
        zipf = language.zipf.get(word.removesuffix("'s"), 0) if word else 0  # `feature_names` loads nothing
        known = zipf >= MISSPELT_BELOW_ZIPF
        by_kind = [known, known and zipf < 4.7, known * zipf]
        by_use = [
            len(word),
            len(word) > 6,
            known and zipf < 3.7,
            3.7 <= zipf < 4.7,
            word in _BARE_CONTRACTIONS,
        ]
        classes = [
            *map(word.endswith, _ENDINGS.values()),
            *(word in own for own in language.word_classes.values()),
        ]
        return array("d", [*by_kind, *by_use, *classes]).tobytes()

    return Memo(facts)


def _spread(values: np.ndarray, weights: np.ndarray) -> float:
    deviations = values - values @ weights
    return math.sqrt(deviations**2 @ weights)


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
    words = list(chain.from_iterable(by_sentence))
    counts, total = Counter(words), len(words)
    uses = np.fromiter(counts.values(), float, len(counts))
    facts = np.frombuffer(b"".join(_word_facts(language).each(counts))).reshape(len(counts), -1)
    known, uncommon, commonness = (np.ones(len(uses)) @ facts[:, :3]).tolist()
    letters, long, rare, middling, bare, *in_classes = (uses @ facts[:, 3:]).tolist()
    lengths = list(map(len, by_sentence))
    linked = [not (set(a) - language.stop_words).isdisjoint(b) for a, b in pairwise(by_sentence)]
    triples = set(zip(words, words[1:], words[2:], strict=False))
    matches = {
        name: len(mark.findall(text)) if isinstance(mark, re.Pattern) else sum(map(text.count, mark))
        for name, mark in _MARKS.items()
    }

    def share(count: float, of: float = total) -> float:
        return math.sqrt(count / max(of, 1))

    return {
        "words": math.log(total + 10),
        "characters": math.log(len(text) + 50),
        "sentences": math.log1p(len(lengths)),
        "vocabulary": math.log(known + 10),
        "uncommon_words": math.log(uncommon + 3),
        "clauses": math.log(len(lengths) + matches["commas"] + 2),
        "paragraphs": math.log(min(text.count("\n") + 1, 8)),
        "word_length": letters / total,
        "word_length_spread": _spread(facts[:, 3], uses / total),
        "long_words": share(long),
        "sentence_length": math.log(total / len(lengths)),
        "sentence_length_spread": _spread(np.log(lengths), np.full(len(lengths), 1 / len(lengths))),
        "longest_sentence": math.log(max(lengths)),
        "run_on_sentences": share(sum(length for length in lengths if length > 40)),
        "short_sentences": share(sum(length < 8 for length in lengths), len(lengths)),
        "word_variety": _moving_variety(words),
        "root_type_token_ratio": known / math.sqrt(total),
        "words_used_once": np.count_nonzero(uses == 1) / len(uses),
        "repeated_phrases": share(max(total - 2, 0) - len(triples)),
        "opening_variety": len({sentence[0] for sentence in by_sentence}) / len(lengths),
        "sentence_links": (sum(linked) + 0.5) / (len(linked) + 1),
        "word_commonness": (commonness + 5) / (known + 1),
        "rare_words": share(rare),
        "middling_words": share(middling),
        "unknown_words": share(len(counts) - known, len(counts)),
        "lower_case_openings": share(sum(sentence[:1].islower() for sentence in sentences), len(sentences)),
        "missing_apostrophes": share(bare),
        **{name: share(count) for name, count in matches.items()},
        **dict(zip([*_ENDINGS, *language.word_classes], map(share, in_classes), strict=True)),
    }


@cache
def feature_names() -> tuple[str, ...]:
    return tuple(surface_features("", ENGLISH))
