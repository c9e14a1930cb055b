"""Good English with errors put in. Learners' essays alone show too little of formal prose."""

import json
import random
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path

from benchmarks import corpora
from comarker.essays.feedback.proofreading import forms
from comarker.essays.feedback.proofreading.mistakes import cased_like
from comarker.essays.feedback.proofreading.plain import Plain
from comarker.text.languages import ENGLISH
from comarker.text.pieces import pieces
from fitting.proofreader.examples import Correction, Example, joined

SUMMARY_WORDS, REPORT_WORDS, SUBJECT_WORDS, ARC_WORDS = 45_000, 25_000, 8_000, 15_000

ARTICLES = {"a", "an", "the"}
DETERMINERS = ARTICLES | set("my your his their its our every each some many any several no".split())
PREPOSITIONS = set("of in on at for with from by about into through between among without".split())
SUBJECTS = set("i you he she it we they who".split())
BEFORE_BASE_FORM = set("to can could will would should may might must cannot don't doesn't didn't".split())
BEFORE_PARTICIPLE = set("be been being is are was were has have had".split())
CONFUSED_PREPOSITIONS = {
    "of": "for in on about to",
    "in": "on at to for of into",
    "on": "in at to about of",
    "at": "in on to",
    "to": "for with on in of",
    "for": "to of in on",
    "with": "to by in of",
    "from": "of in by",
    "by": "with from in",
    "about": "of on for",
    "into": "in to",
}


def _is_prose(sentence: str) -> bool:
    letters = sum(character.isalpha() or character == " " for character in sentence)
    whole = re.fullmatch(r"""["(]?[A-Z][^@_$\\=^]*[.?!]["')]*""", sentence)
    formula = "the following" in sentence  # of exam questions, and far too frequent in them
    return bool(whole) and not formula and len(sentence.split()) >= 6 and letters > 0.92 * len(sentence)


def _prose(texts: Iterable[str], words: int, used: set[str]) -> Iterator[str]:
    """The whole sentences of each text, each once and none with a masked name, up to so many words."""
    for text in texts:
        if words <= 0:
            return
        sentences = [s for s in ENGLISH.sentences(Plain.of(text).text) if _is_prose(s) and s not in used]
        used.update(sentences)
        if sentences:
            words -= sum(len(sentence.split()) for sentence in sentences)
            yield " ".join(sentences)


def good_texts(data: Path) -> list[str]:
    """None is from a corpus on which scoring is measured."""
    used: set[str] = set()
    texts = []
    for file, column, words in (
        ("answers/commonlit/summaries.csv", "wording", SUMMARY_WORDS),
        ("essays/essayjudge/essays.csv", "grammatical_accuracy", REPORT_WORDS),
    ):
        best = sorted(corpora.rows(data / file), key=lambda row: -float(row[column]))
        texts += _prose((row["text"] for row in best), words, used)
    subjects = defaultdict(list)
    for bank in ("mmlu", "arc"):
        for row in corpora.rows(data / "questions" / "banks" / f"{bank}.csv"):
            question = "\n\n".join([row["stem"], *json.loads(row["options"] or "[]")])
            subjects[row["subject"] if bank == "mmlu" else bank].append(question)
    for subject, questions in subjects.items():
        texts += _prose(questions, ARC_WORDS if subject == "arc" else SUBJECT_WORDS, used)
    return texts


class Usage:
    """Which words are nouns and which are verbs, from the words that they follow in good text."""

    def __init__(self, texts: Sequence[str]) -> None:
        self.nouns, self.verbs, self.uses = Counter[str](), Counter[str](), Counter[str]()
        for text in texts:
            for before, word in pairwise(text[start:end].lower() for start, end in pieces(text)):
                base = forms.singular(word) or word
                self.uses[base] += 1
                self.nouns[base] += before in DETERMINERS or before == "of"
                self.verbs[base] += before in SUBJECTS or before in BEFORE_BASE_FORM - {"to"}

    def roles(self, before: str, word: str) -> tuple[bool, bool]:
        """Whether the word may be a noun here, and whether it may be a verb."""
        base = forms.singular(word) or word
        nouns, verbs = self.nouns[base], self.verbs[base]
        if before in DETERMINERS | PREPOSITIONS:
            return True, False
        if before in SUBJECTS | BEFORE_BASE_FORM - {"to"}:
            return False, verbs > 1
        return nouns > 0.05 * verbs or not verbs, verbs > 0.02 * nouns or nouns < 3

    def is_verb(self, word: str) -> bool:
        base = forms.base_form(word) or word
        return self.verbs[base] > self.nouns[base] and base not in ENGLISH.stop_words

    def opens_noun_phrase(self, before: str, word: str) -> bool:
        base, after_verb = forms.singular(word) or word, self.is_verb(before)
        opening = before in PREPOSITIONS | {"", ".", ",", "that", "to", "is", "are", "have", "when", "if"}
        return (opening or after_verb) and self.nouns[base] > max(0.08 * self.uses[base], self.verbs[base])


@dataclass(frozen=True)
class Slip:
    chance: float
    written: str | None
    """What stands in place of the right word."""
    kind: str | None
    """None where it is not known whether the word is a noun or a verb."""


def _article_slips(word: str, after: str) -> Iterator[Slip]:
    if word == "the":
        yield Slip(0.09, "", "article")
        yield Slip(0.012, forms.indefinite_article(after), "article")
    else:
        yield Slip(0.14, "", "article")
        yield Slip(0.04, "the", "article")


def _ending_slips(before: str, word: str, after: str, usage: Usage) -> Iterator[Slip]:
    noun, verb = usage.roles(before, word)
    kind = None if noun == verb else "number" if noun else "agreement"
    if before in BEFORE_BASE_FORM and verb and not (before == "to" and noun and after not in DETERMINERS):
        for wrong in (forms.third_person(word), forms.participle(word), forms.ing_form(word)):
            yield Slip(0.025, wrong, "verb_form")
    elif (before in BEFORE_PARTICIPLE and word in (forms.participle(word), forms.ing_form(word))) or (
        before in PREPOSITIONS and word == forms.ing_form(word)
    ):
        yield Slip(0.1, forms.base_form(word), "verb_form")
    elif word.endswith("ly") and len(word) > 6 and forms.adverb(word[:-2]) == word:
        yield Slip(0.06, word[:-2], "word_form")
    elif bare := forms.singular(word):
        yield Slip(0.12, bare, kind)
    elif marked := forms.plural(word):
        # A word that seldom takes an s is an adjective or cannot be counted. Only the last ends a phrase.
        usual = ENGLISH.zipf.get(marked, 0) > ENGLISH.zipf.get(word, 9) - 1.2
        last = noun and not verb and (after in ENGLISH.stop_words or not after.isalpha())
        if usual or (last and marked in ENGLISH.zipf):
            yield Slip(0.03, marked, kind)


def _slips(before: str, word: str, after: str, usage: Usage, chance: random.Random) -> Iterator[Slip]:
    if word in ARTICLES:
        yield from _article_slips(word, after)
    elif word in CONFUSED_PREPOSITIONS:
        infinitive = word == "to" and after not in DETERMINERS
        yield Slip(
            0.015 if infinitive else 0.06, chance.choice(CONFUSED_PREPOSITIONS[word].split()), "preposition"
        )
        yield Slip(0.02, "", "verb_form" if infinitive else "preposition")
    elif before not in BEFORE_BASE_FORM and word in forms.AGREEING:
        yield Slip(0.1, forms.third_person(word), "agreement")
    elif word in forms.AGREEING.values():
        yield Slip(0.07, forms.other_persons(word), "agreement")
    elif word.isalpha() and len(word) > 2 and word not in ENGLISH.stop_words:
        yield from _ending_slips(before, word, after, usage)
        if usage.opens_noun_phrase(before, word):
            yield Slip(0.07, f"the {word}", "article")
            yield Slip(0.012, f"{forms.indefinite_article(word)} {word}", "article")
    if word in ("is", "are", "be", "it"):
        yield Slip(0.02, "", "missing")
    if word in DETERMINERS and usage.is_verb(before):
        yield Slip(0.03, f"{chance.choice(['to', 'about', 'of', 'on', 'with', 'for'])} {word}", "preposition")


def _with_errors(text: str, usage: Usage, chance: random.Random) -> Example:
    spans = pieces(text)
    words = ["", *(text[start:end].lower() for start, end in spans), ""]
    spoilt, corrections, done, rest = "", [], 0, 0
    for number, (start, end) in enumerate(spans):
        before, word, after = words[number : number + 3]
        if number < rest or (text[start].isupper() and before not in ("", ".", "?", "!")):
            continue
        slips = [s for s in _slips(before, word, after, usage, chance) if s.written not in (None, word)]
        chances = [slip.chance for slip in slips]
        slip = chance.choices([*slips, None], [*chances, 1 - sum(chances)])[0]
        if slip is None or (not after.isalpha() and not slip.written):
            continue
        written, rest = slip.written, number + 1
        if not written:
            written, end, rest = text[slice(*spans[number + 1])], spans[number + 1][1], number + 2
        spoilt += text[done:start]
        corrections.append(Correction(len(spoilt), len(spoilt) + len(written), text[start:end], slip.kind))
        spoilt, done = spoilt + cased_like(text[start], written), end
    return Example(spoilt + text[done:], corrections)


def invented(data: Path) -> list[Example]:
    """Short texts are joined, so that the encoder's windows are as long as an essay's."""
    texts, chance = good_texts(data), random.Random(0)
    usage = Usage(texts)
    examples = [_with_errors(text, usage, chance) for text in texts]
    return [joined(examples[start : start + 5], " ") for start in range(0, len(examples), 5)]
