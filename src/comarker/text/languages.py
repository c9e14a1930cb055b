"""Everything that differs between English and Chinese, one object for each."""

import heapq
import re
import string
import unicodedata
import zlib
from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping
from functools import cache, cached_property
from typing import Any

import Stemmer

from comarker.errors import ComarkerError
from comarker.text import wordlists
from comarker.text.characters import HAN, tidy
from comarker.text.frequencies import commonest_words, zipf_frequencies
from comarker.text.memo import Memo
from comarker.wording import Message, joined

Span = tuple[int, int]

MULTILINGUAL_ENCODER = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
_LATIN_SCRIPT = ("es", "fr", "de", "pt", "it", "nl", "pl", "ro", "tr", "id", "fil", "sv", "vi")


class Language(ABC):
    code: str
    name: str
    essay_encoder: str
    topic_encoder: str
    shingle_size: int
    """How many units in a row two texts must share before it is more than a common phrase."""
    units_per_word: float
    longest_list: int
    """More words in a row than this, with no stop word, are not a sentence. Classical Chinese has none."""
    _unit: re.Pattern[str]
    ngram_sizes: tuple[int, ...]
    word_classes: Mapping[str, frozenset[str]]
    """Closed sets of words, under the same names in every language."""
    stop_words: frozenset[str]
    _letters: re.Pattern[str]
    _sentence_end: re.Pattern[str]
    _last: tuple[str, list[str]] = ("", [])

    def __reduce__(self) -> tuple[object, ...]:
        return language_named, (self.code,)

    @abstractmethod
    def prepare(self, text: str) -> str:
        """The text as it is measured: one form of each punctuation mark, one line a paragraph."""

    @abstractmethod
    def _words(self, text: str) -> list[str]: ...

    def words(self, text: str) -> list[str]:
        """The words of prepared text, in lower case, without numbers or punctuation."""
        last = self._last  # several checks in a row ask about one text
        if last[0] is not text:
            last = self._last = text, self._words(text)
        return last[1].copy()

    @abstractmethod
    def stem(self, word: str) -> str: ...

    @abstractmethod
    def stems(self, words: Iterable[str]) -> list[str]: ...

    @abstractmethod
    def word_shapes(self, text: str) -> list[tuple[str, str]]:
        """Each word, with a rough guess at its part of speech."""

    @abstractmethod
    def is_foreign(self, text: str) -> bool:
        """Whether a text in this language's script is in another language that shares it."""

    def compound_parts(self, word: str) -> list[tuple[str, str]]:
        """The ways in which a word could be two, written without a space."""
        return []

    def units(self, text: str) -> list[str]:
        """What copying is measured in: words, or Chinese characters."""
        return list(map(str.lower, self._unit.findall(text)))

    def unit_starts(self, text: str) -> list[int]:
        return [match.start() for match in self._unit.finditer(text)]

    def terms(self, text: str) -> list[str]:
        """The stems of the words that carry content."""
        return self.stems(word for word in self.words(text) if word not in self.stop_words)

    def sentence_spans(self, text: str) -> list[Span]:
        """Spans that cover prepared text from end to end, one for each sentence."""
        ends = list(map(re.Match.end, self._sentence_end.finditer(text)))
        if ends and ends[-1] == len(text):
            ends.pop()
        return list(zip([0, *ends], [*ends, len(text)], strict=True))

    def sentences(self, text: str) -> list[str]:
        return [text[start:end].strip() for start, end in self.sentence_spans(text)]

    def amount(self, text: str) -> int:
        """About how many words of this language's script a text holds."""
        return len(self._letters.findall(text))

    @cached_property
    def zipf(self) -> Mapping[str, float]:
        """log10 of each known word's uses in a billion words: about 7.7 for "the", 1 for the rarest. Commonest first."""
        return zipf_frequencies(self.code)


def _ascii_splitter(kept: str) -> bytes:
    """A table that makes these characters lower case, and all others spaces."""
    return bytes(ord(chr(code).lower() if chr(code) in kept else " ") for code in range(256))


class English(Language):
    code, name = "en", "English"
    essay_encoder = "FacebookAI/roberta-base"
    topic_encoder = "sentence-transformers/all-MiniLM-L6-v2"
    shingle_size, units_per_word, longest_list = 6, 1, 19
    _unit = re.compile(r"[^\W_]+(?:'\w+)?")
    _ending = re.compile(r"(ing|ed|ly|tion|ous|al|ive|er|'s|n't|s)$")
    ngram_sizes = (3, 4, 5)
    word_classes = wordlists.ENGLISH_CLASSES
    stop_words = wordlists.ENGLISH_STOP_WORDS
    _letters = re.compile(r"[A-Za-zÀ-ÖØ-öø-ɏ]+(?:'[A-Za-z]+)?")
    # A stop with no space after it ends a sentence too, unless it sits in 3.5, e.g. or U.S.
    # Patterns that run over every text start with the character sought, which `re` finds far sooner.
    _sentence_end = re.compile(
        r"[.!?\n](?:(?<=\n)|(?<!\bMr.)(?<!\bMrs.)(?<!\bMs.)(?<!\bDr.)(?<!\bSt.)(?<!\bvs.)"
        r"""(?<!\b[A-Za-z]\.[A-Za-z].)[.!?]*["')]*(?:\s+|(?=[A-Za-z]{2}|[IA] )(?!com\b|org\b)))"""
    )
    _wide_stop = re.compile(r" ?([，。！？；：、]) ?")
    _plain = tuple(zip("‘’`´“”。、", "''''\"\".,", strict=True))
    _wrapped = re.compile(r"""\n(?<![.!?:"')]\n)""")
    _odd_apostrophe = re.compile(r"'(?:(?<![A-Za-z]')|(?![A-Za-z])|\w+')")
    _word_characters = _ascii_splitter(string.ascii_letters + "'")
    _unit_characters = _ascii_splitter(string.ascii_letters + string.digits + "'")

    def __init__(self) -> None:
        # A stemmer cannot be shared between threads.
        self._stems = Memo[str, str](lambda word: Stemmer.Stemmer("english", 0).stemWord(word))
        self._shaped = Memo[str, tuple[str, str]](
            lambda word: (word, found[0] if (found := self._ending.search(word)) else "")
        )

    def prepare(self, text: str) -> str:
        text = tidy(text)
        if any(stop in text for stop in "，。！？；：、"):
            text = self._wide_stop.sub(r"\1 ", text)
        for typed, plain in self._plain:
            text = text.replace(typed, plain)
        return self._wrapped.sub(" ", tidy(unicodedata.normalize("NFKC", text)))

    def _is_simple(self, text: str) -> bool:
        """Whether splitting finds the same words as the patterns do. It takes a fifth of their time."""
        return text.isascii() and not self._odd_apostrophe.search(text)

    def _words(self, text: str) -> list[str]:
        if self._is_simple(text):
            return text.encode().translate(self._word_characters).decode().split()
        return self._letters.findall(text.lower())

    def units(self, text: str) -> list[str]:
        if self._is_simple(text) and "_" not in text:
            return text.encode().translate(self._unit_characters).decode().split()
        return super().units(text)

    def amount(self, text: str) -> int:
        return len(self.words(text)) if text.isascii() else super().amount(text)

    def stem(self, word: str) -> str:
        return self._stems[word]

    def stems(self, words: Iterable[str]) -> list[str]:
        return self._stems.each(words)

    def word_shapes(self, text: str) -> list[tuple[str, str]]:
        return self._shaped.each(self.words(text))

    def is_foreign(self, text: str) -> bool:
        words = self.words(text)
        own = sum(map(_commonest_words(self.code).__contains__, words))
        if own > 0.35 * len(words):  # English itself has about 0.6
            return False
        others = (sum(word in _commonest_words(code) for word in words) for code in _LATIN_SCRIPT)
        return max(others) > max(1.5 * own, 0.3 * len(words), 3)


@cache
def _commonest_words(code: str) -> frozenset[str]:
    return frozenset(commonest_words(code, 300))


class Chinese(Language):
    code, name = "zh", "Chinese"
    essay_encoder = "google-bert/bert-base-chinese"
    topic_encoder = MULTILINGUAL_ENCODER
    shingle_size, units_per_word, longest_list = 10, 1.6, 60
    _unit = re.compile(f"[{HAN}]|[A-Za-z0-9]+")
    ngram_sizes = (1, 2, 3)
    word_classes = wordlists.CHINESE_CLASSES
    stop_words = wordlists.CHINESE_STOP_WORDS
    _letters = re.compile(f"[{HAN}]{{1,2}}")
    _sentence_end = re.compile(rf"(?:[。!?]+|\.+(?=[{HAN}\s]))[”’\")」』]*\s*|\n")
    _wrapped = re.compile(r"""(?<![。.!?:”"’)」』])\n""")
    _gap = re.compile(r"(?<![A-Za-z0-9]) | (?![A-Za-z0-9])")

    def prepare(self, text: str) -> str:
        text = tidy(unicodedata.normalize("NFKC", tidy(text)))
        return self._gap.sub("", self._wrapped.sub(" ", text))

    @cached_property
    def segmenter(self) -> Any:
        import rjieba  # which loads its dictionary

        return rjieba

    def amount(self, text: str) -> int:
        return 0 if text.isascii() else super().amount(text)

    def _words(self, text: str) -> list[str]:
        return [word for word in self.segmenter.cut(text.lower()) if word.isalpha()]

    def stem(self, word: str) -> str:
        return word

    def stems(self, words: Iterable[str]) -> list[str]:
        return list(words)

    def compound_parts(self, word: str) -> list[tuple[str, str]]:
        """Nearly every single character is common, so only a word of three may have one as a part."""
        cuts = (1, 2) if len(word) == 3 else range(2, len(word) - 1)
        return [(word[:cut], word[cut:]) for cut in cuts]

    def word_shapes(self, text: str) -> list[tuple[str, str]]:
        return [(word, tag[0]) for word, tag in self.segmenter.tag(text.lower()) if word.isalpha()]

    def is_foreign(self, text: str) -> bool:
        return len(re.findall("[\u3041-\u30ff]", text)) > 0.3 * self.amount(text)  # Japanese kana


ENGLISH, CHINESE = English(), Chinese()
LANGUAGES: Mapping[str, Language] = {"en": ENGLISH, "zh": CHINESE}


def language_named(name: str) -> Language:
    for language in LANGUAGES.values():
        if name.lower() in (language.code, language.name.lower()):
            return language
    raise ComarkerError(
        Message(
            "There is no language {name!r}. Choose from: {codes}.", name=name, codes=joined(LANGUAGES, ", ")
        ),
        setting="language",
    )


def language_of(text: str) -> Language | None:
    """The language whose script most of the text is in, or None if it holds no word of any."""
    amounts = {language: language.amount(text) for language in LANGUAGES.values()}
    language = max(amounts, key=amounts.__getitem__)
    return language if amounts[language] else None


def commonest_language(texts: Iterable[str]) -> Language:
    sample = heapq.nsmallest(
        1000, (text[:1000] for text in texts if text), key=lambda t: zlib.crc32(t.encode(errors="replace"))
    )
    found = list(map(language_of, sample))
    return max(LANGUAGES.values(), key=found.count)
