"""Whether a text is prose in the class's language: not key mashing, word lists or shuffled words."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache, cached_property, partial
from itertools import chain, compress
from typing import Any

import numpy as np

from comarker.builtin import builtin
from comarker.essays.checks.spelling import respelt
from comarker.records import Finding
from comarker.text.languages import Language, language_of
from comarker.text.memo import Memo
from comarker.wording import Message, joined

# Set with `benchmarks.attacks --development`.
MASHED_SHARE = 0.5
LIST_SHARE = 0.05
"""A long essay may well list two dozen jobs or sports."""
SHUFFLED_EVIDENCE, STUFFED_EVIDENCE = 3.0, 9.0
"""In nats: how much likelier the words must be in random order than as prose."""
STRANGE_SHARE, STRANGE_WORDS, STRANGE_FIT, STRANGE_AGAINST_CLASS = 0.075, 3, 2.0, 4
"""An essay is stuffed if so many of its words are rare ones that no classmate uses, and they fit no better."""
MAX_STUFFED_USES = 2
MIN_CLASS_FOR_STRANGE = 10
RARE_BELOW_ZIPF = 3.8
RARE = "<rare>"
_NOT_LETTERS = bytes(code for code in range(128) if not chr(code).isalpha())


def is_rare(word: str, language: Language) -> bool:
    """A long word that the language has, but seldom uses. A compound of common words, such as 卫星电视, is none."""
    zipf = language.zipf
    if len(word) * language.units_per_word**2 <= 6 or not 0 < zipf.get(word, 0) < RARE_BELOW_ZIPF:
        return False
    return all(
        min(zipf.get(part, 0) for part in parts) < RARE_BELOW_ZIPF for parts in language.compound_parts(word)
    )


def _symbol(word: str, shape: str, language: Language, common: Mapping[str, int]) -> str:
    """A common word stands for itself, and any other for its shape and whether it is rare."""
    return word if word in common else f"{RARE if is_rare(word, language) else '<word>'}{shape}"


def symbols(text: str, language: Language, common: Mapping[str, int]) -> list[str]:
    return [_symbol(word, shape, language, common) for word, shape in language.word_shapes(respelt(text))]


@cache
def _unknown_letters(language: Language) -> Memo[str, int]:
    return Memo(lambda word: len(word) * (language.zipf.get(word, 0) < 2))


@cache
def _rarity(language: Language) -> Memo[str, bool]:
    return Memo(lambda word: is_rare(word, language))


@dataclass(frozen=True)
class WordOrder:
    """log P(b follows a) / P(b) for pairs of symbols. Its sum over a text weighs prose against a shuffle."""

    places: Mapping[str, int]
    table: np.ndarray

    @classmethod
    def from_json(cls, data: Mapping[str, Any]) -> "WordOrder":
        table = np.pad(np.array(data["tenths"]) / 10, (0, 1))  # an unseen symbol is no evidence
        return cls({symbol: place for place, symbol in enumerate(data["symbols"])}, table)

    def __reduce__(self) -> tuple[Any, ...]:
        return WordOrder, (self.places, self.table)

    @cached_property
    def _codes(self) -> Memo[Language, Memo[tuple[str, str], int]]:
        """For a word and its shape: twice its symbol's place, plus 1 if it is rare."""

        def code(language: Language, shaped: tuple[str, str]) -> int:
            symbol = _symbol(*shaped, language, self.places)
            return 2 * self.places.get(symbol, -1) + symbol.startswith(RARE)

        return Memo(lambda language: Memo(partial(code, language)))

    def evidence(self, text: str, language: Language) -> tuple[np.ndarray, np.ndarray]:
        """That of each pair of neighbouring words, and whether each word is rare."""
        codes = np.array(self._codes[language].each(language.word_shapes(text)), int)
        return self.table[codes[:-1] >> 1, codes[1:] >> 1], (codes & 1).astype(bool)


@cache
def builtin_word_order(language: str) -> WordOrder:
    return WordOrder.from_json(builtin("word_order")[language])


def not_prose(text: str, language: Language, order: WordOrder) -> Finding | None:
    """What makes a prepared text impossible to mark, if anything does."""
    letters = (
        len(text.encode().translate(None, _NOT_LETTERS)) if text.isascii() else sum(map(str.isalpha, text))
    )
    if not letters:
        return Finding("empty", Message("There are no words to mark."), True)
    words = language.words(text)
    if language_of(text) is not language or sum(map(len, words)) < letters / 2 or language.is_foreign(text):
        return Finding(
            "wrong_language", Message("It is not in {language}.", language=Message.term(language.name)), True
        )
    fault = _nonsense(respelt(text), language, order)
    return Finding("gibberish", fault, True) if fault else None


def _nonsense(text: str, language: Language, order: WordOrder) -> str:
    words = language.words(text)
    if sum(_unknown_letters(language).each(words)) > MASHED_SHARE * sum(map(len, words)):
        return Message("Most of it is not words.")
    stops = bytes(map(language.stop_words.__contains__, words))
    if len(longest := max(stops.split(b"\1"), key=len)) > max(language.longest_list, LIST_SHARE * len(words)):
        return Message(
            "It holds a list of {count} words in place of sentences: “{words}…”",
            count=len(longest),
            words=" ".join(words[stops.index(longest) :][:6]),
        )
    evidence, rare = order.evidence(text, language)
    if evidence.sum() < -SHUFFLED_EVIDENCE:
        return Message("Its words are not in the order of sentences.")
    if np.minimum(evidence[rare[:-1] | rare[1:]], 0).sum() >= -STUFFED_EVIDENCE:
        return ""  # whichever of the rare words count
    # A word that is used again and again is the essay's subject, and one with a stray apostrophe is a misspelling.
    uses = Counter(words := [word for word, _ in language.word_shapes(text)])
    rare[rare] = [
        uses[word] <= MAX_STUFFED_USES and "'" not in word for word in compress(words, rare.tolist())
    ]
    if evidence[rare[:-1] | rare[1:]].sum() < -STUFFED_EVIDENCE:
        return _out_of_place(words, rare)
    return ""


def _out_of_place(words: Sequence[str], chosen: np.ndarray) -> str:
    examples = [word for word, is_chosen in zip(words, chosen, strict=False) if is_chosen][:4]
    return Message("Rare words stand where they do not fit: {words}.", words=joined(examples, ", "))


def stuffed(texts: Sequence[str], language: Language, order: WordOrder) -> Iterator[tuple[int, Finding]]:
    """The rows of a class that are stuffed with rare words. A short essay alone has too few pairs to show it."""
    if len(texts) < MIN_CLASS_FOR_STRANGE:
        return
    texts = list(map(respelt, texts))
    worded, rarity = list(map(language.words, texts)), _rarity(language)
    users = Counter(
        chain.from_iterable(set(language.stems({*words} - language.stop_words)) for words in worded)
    )

    def strange(words: Sequence[str]) -> np.ndarray:
        chosen = np.array(rarity.each(words), bool)
        chosen[chosen] = [users[language.stem(word)] == 1 for word in compress(words, chosen.tolist())]
        return chosen

    shares = np.array([strange(words).sum() / max(len(words), 1) for words in worded])
    least = max(STRANGE_SHARE, STRANGE_AGAINST_CLASS * np.median(shares))
    for row in map(int, np.flatnonzero(shares >= least)):
        words = [word for word, _ in language.word_shapes(texts[row])]
        chosen, evidence = strange(words), order.evidence(texts[row], language)[0]
        if chosen.sum() >= STRANGE_WORDS and evidence[chosen[:-1] | chosen[1:]].sum() < STRANGE_FIT:
            yield row, Finding("gibberish", _out_of_place(words, chosen), True)
