"""What an essay does well. Praise is for something that is there, never for mistakes that were not found."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from comarker.essays.care import count_words
from comarker.essays.feedback.lines import Line, Quotation
from comarker.essays.feedback.sentences import Sentence
from comarker.text.languages import ENGLISH, Language
from comarker.wording import Message, listed

FEWEST_WORDS, BEST_WORDS = 8, 16
MOST_WORDS = {"en": 30, "zh": 45}
MOST_DOUBT, DOUBT_COST = 0.3, 40
"""Set by reading the pages of 20 students of ELLIPSE and ASAP."""
KNOWN_WORD = 2.8
"""On the Zipf scale. Popular misspellings have about 2."""
ENOUGH_LINKS, SHOWN_LINKS = 2, 3
ENOUGH_PARAGRAPHS, PARAGRAPH_WORDS = 3, 25


class Move(NamedTuple):
    """Something that a sentence does, and the words that show it in each language."""

    praise: str
    en: str
    zh: str


_MOVES = (
    Move(
        Message(
            "In this sentence you set one idea against another, which shows that you have thought about both."
        ),
        r"^(?:although|even though) (?!.*\bbut\b)|(?<=\w{2}),? (?:although|even though|whereas) |^however, |^on the other hand, |(?<=[^,]{20}), but (?!also)",
        r"(?:虽然|尽管).{3,}[，,](?:但|可是|却)|不是.{2,}而是|^然而",
    ),
    Move(
        Message("In this sentence you give a reason, which helps your reader to understand why."),
        r"(?<=.{15}) because (?=\S+ \S+ \S)|^because [^,]{12,}, (?!so)",
        r"(?:因为|由于).{3,}[，,](?:所以|因此|才)|之所以.{3,}是因为|(?<=.{6})[，,]是?因为",
    ),
    Move(
        Message("In this sentence you give an example, which helps your reader to see what you mean."),
        r"^for (?:example|instance), | such as ",
        r"例如|比如|譬如",
    ),
    Move(
        Message("In this sentence you show how one thing leads to another."),
        r"^if [^,]{12,}, |^(?:as a result|therefore), | so that | caused by |(?<=.{20}) if (?:i|we|they|you) |(?<=[^,]{20}), so (?=i|we|you|they|he|she|the)",
        r"(?:如果|只要).{3,}[，,].{0,8}(?:就|那么)|只有.{3,}才|^因此",
    ),
    Move(
        Message("In this sentence you build one idea on another."),
        r"\bnot only .+ but .*\balso\b|^(?:in addition|moreover|furthermore|also|besides), ",
        r"(?:不仅|不但).{2,}(?:而且|还|更|也)",
    ),
    Move(
        Message("In this sentence you make a comparison, which helps your reader to picture it."),
        r" as (?:if|though) ",
        r"[像如].{1,12}(?:一样|一般|似的)|仿佛|犹如|宛如",
    ),
    Move(
        Message("In this sentence you tell your reader what you think."),
        r"\bin my (?:opinion|view)\b|^(?:\w+, )?i (?:strongly )?(?:think|believe|agree|disagree) |^it is a (?:good|bad) idea |^(?!if )\w+(?: \w+)? should ",
        r"我认为|在我看来|我相信|我们应该",
    ),
    Move(
        Message("In this sentence you tell your reader when things happen."),
        r"^(?:when|once|after|before|as soon as) [^,]{12,}, |(?<=.{20})(?<! is)(?<! was)(?<! time) (?:when|until|before) (?:i|we|they|he|she|it|you) ",
        r"^当.{3,}时候?[，,]|^.{3,}(?:的时候|以后|之后)[，,]",
    ),
)
_LINKS = {
    "en": re.compile(
        r"\b(?:however|therefore|although|because|for example|for instance|in addition|moreover|furthermore"
        r"|as a result|on the other hand|in conclusion|finally|even though|instead|meanwhile)\b"
    ),
    "zh": re.compile("因此|所以|然而|此外|总之|首先|其次|例如|比如|于是|因为|虽然|但是|不仅|而且"),
}
_FINISHED = re.compile(r"[^a-z\W].*[^?][.!。！]")
_GARBLED = re.compile(
    r"""[@_\[\]<>{}"“”]|\s[,.]|[,.][A-Za-z]|\bi\b|\b(\w+) \1\b|because.+because|because,|\bis because|[,.!，。！]{2}"""
)


def in_capitals(text: str) -> bool:
    return sum(map(str.isupper, text)) > max(sum(map(str.islower, text)), 30)


def _presentable(sentence: str, language: Language) -> bool:
    size = count_words(sentence, language) / language.units_per_word
    if not (
        FEWEST_WORDS <= size <= MOST_WORDS[language.code] and _FINISHED.fullmatch(sentence)
    ) or _GARBLED.search(sentence):
        return False
    small = re.findall(r"(?<![\w'’])[a-z]+(?![\w'’])", sentence)
    return not in_capitals(sentence) and all(ENGLISH.zipf.get(word, 0) >= KNOWN_WORD for word in small)


def good_sentence(
    sentences: Sequence[Sentence], doubts: Sequence[tuple[int, int, float]], language: Language
) -> Iterator[Line]:
    """One that does much, and is least likely to hide a mistake. `doubts` are spans, each with its chance of being one."""
    candidates = []
    for sentence in sentences:
        inside = (chance for start, end, chance in doubts if start < sentence.end and sentence.start < end)
        if (doubt := max(inside, default=0)) > MOST_DOUBT:
            continue
        for rank, move in enumerate(_MOVES):
            if re.search(getattr(move, language.code), sentence.text.lower()):
                size = count_words(sentence.text, language) / language.units_per_word
                candidates.append(
                    (
                        DOUBT_COST * doubt + rank + abs(size - BEST_WORDS) / 2,
                        sentence.start,
                        sentence.text,
                        move,
                    )
                )
                break
    for _, start, text, move in sorted(candidates):
        if _presentable(text, language):
            yield Line(f"sentence:{start}", move.praise, quotation=Quotation(text))
            return


def links_in(sentences: Sequence[Sentence], language: Language) -> list[str]:
    found = (link for sentence in sentences for link in _LINKS[language.code].findall(sentence.text.lower()))
    return list(dict.fromkeys(found))


def good_habits(sentences: Sequence[Sentence], language: Language) -> Iterator[Line]:
    if len(links := links_in(sentences, language)) >= ENOUGH_LINKS:
        words = listed(Message("“{sentence}”", sentence=link) for link in links[:SHOWN_LINKS])
        yield Line("links", Message("You connect your ideas with words such as {words}.", words=words))
    sizes = Counter[int]()
    for sentence in sentences:
        sizes[sentence.paragraph] += language.amount(sentence.text)
    if sum(size >= PARAGRAPH_WORDS for size in sizes.values()) >= max(ENOUGH_PARAGRAPHS, len(sizes) / 2):
        yield Line("paragraphs", Message("You arrange your ideas in paragraphs."))
