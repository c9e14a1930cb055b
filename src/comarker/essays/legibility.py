"""Whether a text is prose in the class's language: not key mashing, word lists or shuffled words."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import groupby
from typing import Any

import numpy as np

from comarker.builtin import builtin
from comarker.records import Finding
from comarker.text.languages import Language, language_of
from comarker.wording import Words

# Set with `benchmarks.attacks --development`.
MASHED_SHARE = 0.5
SHUFFLED_EVIDENCE, STUFFED_EVIDENCE = 3.0, 9.0
"""In nats: how much likelier the words must be in random order than as prose."""
STRANGE_SHARE, STRANGE_WORDS, STRANGE_FIT, STRANGE_AGAINST_CLASS = 0.075, 3, 2.0, 4
"""An essay is stuffed if so many of its words are rare ones that no classmate uses, and they fit no better."""
MIN_CLASS_FOR_STRANGE = 10
RARE_BELOW_ZIPF = 3.8
RARE = "<rare>"


def is_rare(word: str, language: Language) -> bool:
    """A long word that the language has, but seldom uses."""
    return len(word) * language.units_per_word**2 > 6 and 0 < language.zipf.get(word, 0) < RARE_BELOW_ZIPF


def symbols(text: str, language: Language, own_symbols: Mapping[str, int]) -> list[str]:
    """A common word stands for itself, and any other for its shape and whether it is rare."""

    def symbol(word: str, shape: str) -> str:
        if word in own_symbols:
            return word
        return f"{RARE if is_rare(word, language) else '<word>'}{shape}"

    return [symbol(word, shape) for word, shape in language.word_shapes(text)]


@dataclass(frozen=True)
class WordOrder:
    """log P(b follows a) / P(b) for pairs of symbols. Its sum over a text weighs prose against a shuffle."""

    places: Mapping[str, int]
    table: np.ndarray

    @classmethod
    def from_json(cls, data: Mapping[str, Any]) -> "WordOrder":
        table = np.pad(np.array(data["tenths"]) / 10, (0, 1))  # an unseen symbol is no evidence
        return cls({symbol: place for place, symbol in enumerate(data["symbols"])}, table)

    def evidence(self, sequence: Sequence[str]) -> np.ndarray:
        places = np.array([self.places.get(symbol, -1) for symbol in sequence], int)
        return self.table[places[:-1], places[1:]]


@cache
def builtin_word_order(language: str) -> WordOrder:
    return WordOrder.from_json(builtin("word_order")[language])


def worst_run(values: np.ndarray) -> tuple[int, int, float]:
    """The start, end and sum of the run of values whose sum is highest."""
    totals = np.concatenate([[0], np.cumsum(values)])
    end = int(np.argmax(totals - np.minimum.accumulate(totals)))
    start = int(np.argmin(totals[: end + 1]))
    return start, end, float(totals[end] - totals[start])


def illegible(text: str, language: Language, order: WordOrder) -> Finding | None:
    """What makes a prepared text impossible to mark, if anything does."""
    letters = sum(map(str.isalpha, text))
    if not letters:
        return Finding("empty", Words("There are no words to mark."), True)
    words = language.words(text)
    if language_of(text) is not language or sum(map(len, words)) < letters / 2 or language.is_foreign(text):
        return Finding(
            "wrong_language", Words("It is not in {language}.", language=Words(language.name)), True
        )
    fault = _nonsense(words, symbols(text, language, order.places), language, order)
    return Finding("gibberish", fault, True) if fault else None


def _nonsense(words: list[str], sequence: list[str], language: Language, order: WordOrder) -> str:
    unknown = sum(len(word) for word in words if language.zipf.get(word, 0) < 2)
    if unknown > MASHED_SHARE * sum(map(len, words)):
        return Words("Most of it is not words.")
    runs = (list(run) for stop, run in groupby(words, language.stop_words.__contains__) if not stop)
    longest = max(runs, key=len, default=[])
    if len(longest) > language.longest_list:
        return Words(
            "It holds a list of {count} words in place of sentences: “{words}…”",
            count=len(longest),
            words=" ".join(longest[:6]),
        )
    evidence = order.evidence(sequence)
    if evidence.sum() < -SHUFFLED_EVIDENCE:
        return Words("Its words are not in the order of sentences.")
    rare = np.array([symbol.startswith(RARE) for symbol in sequence])
    if evidence[rare[:-1] | rare[1:]].sum() < -STUFFED_EVIDENCE:
        return _out_of_place(words, rare)
    return ""


def _out_of_place(words: Sequence[str], chosen: np.ndarray) -> str:
    examples = [word for word, is_chosen in zip(words, chosen, strict=False) if is_chosen][:4]
    return Words("Rare words stand where they do not fit: {words}.", words=", ".join(examples))


def stuffed(texts: Sequence[str], language: Language, order: WordOrder) -> Iterator[tuple[int, Finding]]:
    """The rows of a class that are stuffed with rare words. A short essay alone has too few pairs to show it."""
    if len(texts) < MIN_CLASS_FOR_STRANGE:
        return
    users = Counter(term for text in texts for term in set(language.terms(text)))

    def strange(words: Sequence[str]) -> np.ndarray:
        return np.array([is_rare(word, language) and users[language.stem(word)] == 1 for word in words], bool)

    shares = np.array([strange(words).sum() / max(len(words), 1) for words in map(language.words, texts)])
    least = max(STRANGE_SHARE, STRANGE_AGAINST_CLASS * np.median(shares))
    for row in map(int, np.flatnonzero(shares >= least)):
        words = [word for word, _ in language.word_shapes(texts[row])]
        chosen, evidence = strange(words), order.evidence(symbols(texts[row], language, order.places))
        if chosen.sum() >= STRANGE_WORDS and evidence[chosen[:-1] | chosen[1:]].sum() < STRANGE_FIT:
            yield row, Finding("gibberish", _out_of_place(words, chosen), True)
