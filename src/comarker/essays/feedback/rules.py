"""The rule behind a correction, in words for a 13-year-old."""

import re

from comarker.essays.feedback.corrections import Correction
from comarker.text.languages import CHINESE, Language
from comarker.wording import Message

_BY_KIND = {
    "spelling": Message("To learn a spelling, look at the word, cover it, write it, and then check it."),
    "spacing": Message("Leave a space between words, and after a comma or a full stop, but not before one."),
    "punctuation": Message("End each sentence with a full stop, a question mark or an exclamation mark, and use commas to separate its parts."),
    "capital": Message("Use a capital letter for the first word of a sentence, for names and for “I”. Other words start with a small letter."),
    "article": Message("Use “a” or “an” for one of many, and “the” when your reader knows which one you mean. Things in general, such as “students” or “music”, need neither."),
    "number": Message("Use the singular for one (a book, every book) and the plural for more than one (many books). Things that we do not count, such as “homework”, have no plural."),
    "agreement": Message("The verb must match its subject: we write “she works” and “it is”, but “they work” and “they are”."),
    "tense": Message("Use the past tense for what is over (yesterday I walked), and the present tense for what is true now or in general (I walk every day)."),
    "verb_form": Message("The word before a verb often decides its form: “can go”, “want to go”, “by going”, “has gone”, “is made”."),
    "preposition": Message("Many words go with their own preposition, so learn the two together: “good at”, “depend on”, “listen to”."),
    "pronoun": Message("A pronoun must fit the word that it stands for, and its place in the sentence: “they” do something, we help “them”, and it is “their” work."),
    "word_form": Message("A word changes its form with its job in the sentence: “success” is a noun, “successful” describes a noun, and “successfully” describes a verb."),
    "word_choice": Message("Words that look alike, or mean nearly the same, are often used differently. Look at the examples in a dictionary."),
    "missing": Message("Small words such as “is”, “it” and “to” are easy to leave out. Read each sentence slowly, and check that every word is there."),
    "extra": Message("Read each sentence slowly, and take out any word that has no job in it."),
    "order": Message("In English the usual order is who, then what they do, then where and when: “I met her at school yesterday”."),
    "grammar": Message("Read the sentence aloud, and check that its words fit together."),
    "character": Message("Characters that sound alike or look alike have different meanings. Think about what the word means, and choose the character that fits."),
    "idiom": Message("An idiom has a fixed form. Learn what each of its characters means, and do not change any of them."),
}  # fmt: skip
_CHINESE_PUNCTUATION = Message(
    "Chinese uses full-width punctuation (，。？！), one mark at a time. Quotation marks and brackets come in pairs."
)
_APOSTROPHE = Message(
    "An apostrophe shows that letters are left out (don't, it's), or whose something is (Ann's book). A plain plural has none."
)
_COMMA = Message(
    "Use a comma after opening words such as “However” or “For example”, and between the parts of a long sentence or a list."
)
_NO_COMMA = Message(
    "A comma shows a break in a sentence. Do not put one between words that belong together, such as a subject and its verb, or after “because”."
)
_FULL_STOP = Message(
    "When one complete idea ends and another begins, put a full stop, and start the next sentence with a capital letter."
)
_NEEDS_ARTICLE = Message(
    "One thing that we can count needs a word such as “a” or “an” before it (a good plan). Use “the” when your reader knows which one, or which ones, you mean."
)
_ONE_WORD = Message("Some words are written as one (myself, cannot) and some as two (a lot, each other). Learn them as you learn spellings.")  # fmt: skip
_A_OR_AN = Message("Use “an” before a vowel sound (an apple, an hour), and “a” before any other sound (a book, a university).")  # fmt: skip
_SOUND_ALIKE = Message("Some words sound or look alike but mean different things. Check that you wrote the one that you mean.")  # fmt: skip
COMMON_WORD = 4.5
"""On the Zipf scale. No misspelling is this common."""


def rule_for(correction: Correction, language: Language) -> str:
    """That of its kind, or a narrower one where the kind's would not explain this correction."""
    kind, old = correction.mistake.kind, correction.written.lower()
    new = old if correction.mistake.suggestion is None else correction.mistake.suggestion.lower()
    if language is CHINESE:
        return _CHINESE_PUNCTUATION if kind in ("punctuation", "spacing") else _BY_KIND[kind]

    def differ_only_in(pattern: str) -> bool:
        return old != new and re.sub(pattern, "", old) == re.sub(pattern, "", new)

    if differ_only_in("['’]"):
        return _APOSTROPHE
    if differ_only_in(r"\s"):
        return _ONE_WORD if "".join(old.split()).isalpha() else _BY_KIND["spacing"]
    if kind == "punctuation" and differ_only_in(r"[,\s]") and new.count(",") > old.count(","):
        return _COMMA
    if kind == "punctuation" and new.count(".") > old.count("."):
        return _FULL_STOP
    if kind == "punctuation" and old.replace(",", "", 1) == new != old:
        return _NO_COMMA
    if kind == "article" and new.endswith(f" {old}"):
        return _NEEDS_ARTICLE
    if differ_only_in(r"\ban?\b") and all(re.search(r"\ban?\b", side) for side in (old, new)):
        return _A_OR_AN
    if kind == "spelling" and language.zipf.get(old, 0) >= COMMON_WORD:
        return _SOUND_ALIKE
    return _BY_KIND[kind]
