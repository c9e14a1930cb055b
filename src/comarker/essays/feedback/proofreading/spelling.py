"""Which of the words that the dictionary lacks are misspelt."""

from collections.abc import Iterator

from rapidfuzz.distance import OSA

from comarker.essays.feedback.proofreading import speller
from comarker.essays.feedback.proofreading.choosing import chances, fitted_chooser
from comarker.essays.feedback.proofreading.draft import Draft
from comarker.essays.feedback.proofreading.lexicon import lexicon
from comarker.essays.feedback.proofreading.mistakes import Mistake, cased_like
from comarker.essays.feedback.proofreading.plain import opens_sentence, stands_alone
from comarker.essays.feedback.proofreading.speller import frequency
from comarker.text.languages import ENGLISH
from comarker.text.pieces import WORD
from comarker.wording import Message

# Set on the held-out ELLIPSE essays. Frequencies are on the Zipf scale.
SURE, LIKELY = 0.8, 0.35
"""How likely a spelling must be, to be suggested, and to show that the word is a misspelling."""
SURE_OF_WORD = 0.9
"""The same, in place of a word that the dictionary has."""
ESTABLISHED = 3.6
"""A word this frequent is meant, though the dictionary lacks it: "etc", "tv"."""
IN_USE, MIN_GAIN = 2.0, 1.2
"""A word this frequent may be a term, unless a word like it is so much more frequent."""
LIKELY_NAME = 2.7
"""A capitalised word this frequent is more often a name than a slip."""
SUSPECT = 0.5
"""The tagger's doubt that makes a strange word an error, though no word like it is known."""


def likeliest(draft: Draft, place: int) -> tuple[str, float]:
    """What a misspelt piece stands for, as the dictionary writes it, and the probability of that."""
    others = speller.candidates(draft.words[place], draft.context)
    if not others:
        return draft.words[place], 0
    found = chances(speller.measures(draft.words, place, others, draft.context), fitted_chooser("en"))
    best = others[found.argmax()].split()
    return " ".join(lexicon().suggestible(word) or draft.context.written(word) for word in best), found.max()


def _respelt(start: int, written: str, meant: str | None) -> Mistake:
    span, suggestion = (start, start + len(written)), meant and cased_like(written, meant)
    if meant and meant.replace("'", "").lower() == written.lower():
        return Mistake(*span, "punctuation", Message("This word needs an apostrophe."), suggestion)
    spaced = meant and meant.replace(" ", "").lower() == written.lower()
    return Mistake(*span, "spacing" if spaced else "spelling", "", suggestion)


def confused_word(draft: Draft, place: int) -> Mistake:
    """For a word of the dictionary that the tagger takes for a misspelling: "quite" for "quiet"."""
    word, (meant, chance) = draft.words[place], likeliest(draft, place)
    span, other = draft.spans[place], meant.lower()
    if ENGLISH.stem(word) == ENGLISH.stem(other) or word.endswith("'s"):
        return Mistake(*span, "punctuation" if word.endswith("'s") else "grammar", "", None)
    if chance >= SURE_OF_WORD and speller.sound(word) == speller.sound(other) and draft.doubt(place) >= SURE:
        return _respelt(span[0], draft.pieces[place], meant)
    return Mistake(*span, "word_choice", "", None)


def misspellings(draft: Draft) -> Iterator[Mistake]:
    text, known = draft.text, lexicon()
    strange = [
        (place, written, *draft.spans[place])
        for place, written in enumerate(draft.pieces)
        if len(written) > 1 and written not in known and written.isascii() and WORD.fullmatch(written)
    ]
    names = {
        written
        for _, written, start, _ in strange
        if written[0].isupper() and not opens_sentence(text, start)
    }
    shouted = sum(map(str.isupper, draft.pieces)) > len(draft.pieces) / 2
    for place, written, start, end in strange:
        word = written.lower()
        bare = word.removesuffix("'s")
        if bare in draft.context.given or bare in draft.context.names or not stands_alone(text, start, end):
            continue
        if written.isupper() and shouted:
            if word.capitalize() not in known and (mistake := _misspelt(draft, place, may_be_name=True)):
                yield mistake
        elif written.islower() and (name := known.suggestible(word)) and _lacks_capital(draft, place, name):
            yield Mistake(start, end, "capital", Message("This word needs a capital letter."), name)
        elif written[1:].islower() and (
            mistake := _misspelt(draft, place, written[0].isupper(), written in names)
        ):
            yield mistake


def _lacks_capital(draft: Draft, place: int, name: str) -> bool:
    """ "english" does, but "mach" is more likely "much"."""
    common = name.istitle() and frequency(name) >= ESTABLISHED
    return common and (len(name) > 5 or likeliest(draft, place)[1] < LIKELY)


def _misspelt(draft: Draft, place: int, may_be_name: bool, is_named: bool = False) -> Mistake | None:
    """`is_named` says that it has a capital where no sentence starts."""
    word, (meant, chance) = draft.words[place], likeliest(draft, place)
    own, other, suspect = frequency(word), meant.lower(), draft.doubt(place) >= SUSPECT
    same_letters = other != word and sorted(word) == sorted(filter(str.isalpha, other))
    close = OSA.distance(word, other) <= 1 + (len(word) > 8) or speller.sound(word) == speller.sound(other)
    explained = close and frequency(meant) >= own + MIN_GAIN and chance >= (SURE if may_be_name else LIKELY)
    if same_letters and chance >= SURE and not is_named:
        wrong = True
    elif may_be_name:
        wrong = explained and own < LIKELY_NAME and (len(word) > 6 and suspect if is_named else len(word) > 4)
    elif own >= IN_USE or draft.context.is_shared(word) or word.capitalize() in lexicon():
        wrong = (
            explained
            and own < ESTABLISHED
            and (suspect or chance >= SURE or frequency(meant) >= own + 2 * MIN_GAIN)
        )
    else:
        wrong = suspect or chance >= LIKELY or not (own or draft.tagger)
    sure = chance >= SURE and not _changes_the_word(word, other)
    return _respelt(draft.spans[place][0], draft.pieces[place], meant if sure else None) if wrong else None


def _changes_the_word(written: str, meant: str) -> bool:
    """A nearer spelling is no cure where the student put an ending on a real word: "awared" is not "awarded"."""
    if written.endswith("'s") != meant.endswith("'s") and "'" in written:
        return True
    base = written.removesuffix("d") if written.endswith("ed") else ""
    return base in lexicon() and frequency(base) >= ESTABLISHED and not meant.startswith(base[:-1] + "e")
