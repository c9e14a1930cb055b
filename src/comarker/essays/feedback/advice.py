"""Habits to work on, the most pressing first. Each count can be checked in the essay as it is shown."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence

from comarker.essays.care.length import count_words, in_units
from comarker.essays.feedback.lines import Line
from comarker.essays.feedback.praise import in_capitals, links_in
from comarker.essays.feedback.sentences import Sentence, opening
from comarker.text.languages import Language
from comarker.wording import Message, listed

LONG_SENTENCE = {"en": 45, "zh": 130}
LONG_PARAGRAPH, NEEDS_LINKS = 180, 80
"""In words."""
SHORT_SHARE = 0.6
"""Of the class's median length."""
OFTEN, VAGUE_SHARE, OPENING_SHARE = 4, 0.012, 0.35
_VAGUE = {
    "en": re.compile(r"\b(?:things|thing|stuff|good|bad|nice|very|really|a lot)\b"),
    "zh": re.compile("非常|觉得|东西|很多|真的"),
}
_SOME_LINKS = {"en": ("because", "however", "for example"), "zh": ("因为", "但是", "比如")}
_OPINION = re.compile(
    r"(?i)\b(?:i (?:think|believe|agree|disagree)|in my opinion|should)\b|我认为|我觉得|在我看来|应该|应当"
)
"""A story needs no words for reasons and examples."""
_FIRST_WORD = {
    "en": re.compile(r"[^\W\d_]+(?:['’]\w+)?"),
    "zh": re.compile("我们|他们|她们|然后|所以|但是|[我他她]"),
}
ADD_MORE = Message("Add a reason or an example to each main point.")


def _long_sentence(sentences: Sequence[Sentence], language: Language) -> Iterator[Line]:
    size, longest = max(((count_words(s.text, language), s.text) for s in sentences), default=(0, ""))
    if size >= LONG_SENTENCE[language.code]:
        advice = Message(
            "The sentence that starts “{opening}” has {length}. Split it up, so that each sentence says one thing.",
            opening=opening(longest, language),
            length=in_units(size, language),
        )
        yield Line("long_sentence", advice)


def _vague_word(text: str, prompt: str, words: float, language: Language) -> Iterator[Line]:
    vague = _VAGUE[language.code]
    uses, given = Counter(vague.findall(" ".join(text.lower().split()))), vague.findall(prompt.lower())
    for word, count in [(word, count) for word, count in uses.most_common() if word not in given][:1]:
        if count >= max(OFTEN, VAGUE_SHARE * words):
            advice = Message(
                "You use “{word}” {count} times. In some of those places, try a more exact word.",
                word=word,
                count=count,
            )
            yield Line("vague_word", advice)


def _same_opening(sentences: Sequence[Sentence], language: Language) -> Iterator[Line]:
    firsts = (_FIRST_WORD[language.code].match(sentence.text) for sentence in sentences)
    for word, count in Counter(first[0].capitalize() for first in firsts if first).most_common(1):
        if count >= max(OFTEN, OPENING_SHARE * len(sentences)):
            advice = Message(
                "Many of your sentences start with “{word}”. Try starting some of them in another way.",
                word=word,
            )
            yield Line("openings", advice)


def advise(
    text: str, sentences: Sequence[Sentence], prompt: str, language: Language, usual_length: float
) -> Iterator[Line]:
    """`usual_length` is the class's, and 0 where a word limit or too small a class rules that comparison out."""
    length = count_words(text, language)
    words = length / language.units_per_word
    if in_capitals(text) and language.code == "en":
        advice = Message(
            "You wrote in capital letters. Use small letters, and keep capitals for the start of a sentence, for names and for “I”."
        )
        yield Line("capitals", advice)
    if length < SHORT_SHARE * usual_length:
        yield Line("development", Message("Try to say more. {how}", how=ADD_MORE))
    yield from _long_sentence(sentences, language)
    if words >= LONG_PARAGRAPH and "\n" not in text.strip():
        advice = Message("Your essay is one long paragraph. Start a new paragraph for each main idea.")
        yield Line("one_paragraph", advice)
    yield from _vague_word(text, prompt, words, language)
    yield from _same_opening(sentences, language)
    if words >= NEEDS_LINKS and sentences and _OPINION.search(text) and not links_in(sentences, language):
        links = listed(Message("“{sentence}”", sentence=link) for link in _SOME_LINKS[language.code])
        yield Line("no_links", Message("Try joining your ideas with words such as {words}.", words=links))
