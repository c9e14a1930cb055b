"""What an essay does well. Praise is for something that is there, never for mistakes that were not found."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from comarker.essays.care import count_words
from comarker.essays.feedback.lines import Line, Quotation
from comarker.essays.feedback.proofreading import Mistake
from comarker.essays.feedback.sentences import Sentence
from comarker.text.languages import ENGLISH, Language
from comarker.wording import Message, listed

FEWEST_WORDS, BEST_WORDS = 8, 16
MOST_WORDS = {"en": 30, "zh": 45}
MOST_DOUBT, DOUBT_COST = 0.3, 40
"""Set by reading the pages of 20 students of ELLIPSE and ASAP."""
MOST_CURED = 2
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
        r"^(?:although|even though) (?!.*\bbut\b)|(?<=\w{2}),? (?:although|even though|whereas) |^however, |^on the other hand, |(?<=[^,]{20}), but (?!(?:\w+ )?also)",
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
        r"^if [^,]{12,}, |^(?:as a result|therefore), | so that | caused by |(?<=.{20}) if (?:i|we|they|you) \S+ \S+ \S+ \S|(?<=[^,]{20}), so (?=i|we|you|they|he|she|the)",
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
    Move(
        Message("In this sentence you explain how something is done."),
        r"^by \w{2,}(?<!th)ing [^,]{8,}, |(?<=.{20}) by \w{2,}(?<!th)ing \w",
        r"通过.{3,}[，,].{0,8}(?:可以|能)",
    ),
    Move(
        Message("In this sentence you tell your reader what the purpose is."),
        r"\bin order to \w+ \w|(?<=.{20}) so (?:i|we|you|they|he|she) (?:can|could) ",
        r"^为了.{3,}[，,]",
    ),
    Move(
        Message("In this sentence you point to the text, so your reader can check what you say."),
        r"\bthe (?:author|writer|story|text|passage|article) (?:says|said|states|writes|shows|explains|describes)\b",
        r"(?:作者|文中|文章)(?:说|写道|提到)",
    ),
    Move(
        Message("In this sentence you let your reader know how someone feels."),
        r"\b(?:felt|feels?|(?:i|we|he|she|they) (?:was|were)) (?:so |very |really )?(?:happy|sad|proud|nervous|excited|scared|afraid|angry|mad|upset|worried|relieved|lonely|bored|frustrated|disappointed)\b",
        r"(?:感到|觉得).{0,3}(?:高兴|难过|自豪|紧张|激动|害怕|温暖|孤独|幸福)",
    ),
    Move(
        Message("In this sentence you add a detail, which tells your reader exactly what you mean."),
        r"(?<=.{12}), (?:which|who|where) \w+ \w|\b(?:people|students|kids|children|those|someone|friends) who \w+ \w+ \w|(?<=.{15})(?: \w+){1,2},(?: \w+){1,2},(?: (?:\w+ )?\w+,)? (?:and|or) \w",
        r".{4,}、.{1,8}、.{1,8}(?:和|以及|等)",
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


def corrected(sentence: Sentence, text: str, mistakes: Iterable[Mistake]) -> str:
    """One of the text's sentences, with each suggestion in it taken."""
    parts, done = [], sentence.start
    for mistake in mistakes:
        if mistake.suggestion is not None and sentence.start <= mistake.start < mistake.end <= sentence.end:
            parts += [text[done : mistake.start], mistake.suggestion]
            done = mistake.end
    return " ".join("".join([*parts, text[done : sentence.end]]).split())


def good_sentence(
    text: str,
    sentences: Sequence[Sentence],
    sure: Sequence[Mistake],
    doubts: Sequence[tuple[int, int, float]],
    language: Language,
) -> tuple[Sentence, Line] | None:
    """One that does much, and is least likely to hide a mistake. `doubts` are spans, each with its chance of being one.

    Failing one with no mistake, it may have a few whose cures are `sure`.
    """
    candidates = []
    for sentence in sentences:
        cured = [m for m in sure if sentence.start <= m.start < m.end <= sentence.end]
        inside = (
            chance
            for start, end, chance in doubts
            if start < sentence.end and sentence.start < end
            if not any(m.start <= start and end <= m.end for m in cured)
        )
        if len(cured) > MOST_CURED or (doubt := max(inside, default=0)) > MOST_DOUBT:
            continue
        meant = corrected(sentence, text, cured)
        shown = (
            rank for rank, move in enumerate(_MOVES) if re.search(getattr(move, language.code), meant.lower())
        )
        if (rank := next(shown, None)) is not None and _presentable(meant, language):
            size = count_words(meant, language) / language.units_per_word
            cost = DOUBT_COST * doubt + rank + abs(size - BEST_WORDS) / 2
            line = Line(f"sentence:{sentence.start}", _MOVES[rank].praise, quotation=Quotation(sentence.text))
            candidates.append((len(cured), cost, sentence, line))
    return min(candidates, key=lambda candidate: candidate[:2])[2:] if candidates else None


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
