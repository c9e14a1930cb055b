"""Other forms of an English word, by spelling rules and word frequencies."""

import re
from collections.abc import Iterable

from comarker.text.languages import ENGLISH


def _pairs(text: str) -> dict[str, str]:
    return dict(pair.split(":") for pair in text.split())


_IRREGULAR_PLURALS = _pairs(
    """child:children man:men woman:women person:people foot:feet tooth:teeth mouse:mice life:lives
    wife:wives knife:knives leaf:leaves half:halves shelf:shelves thief:thieves wolf:wolves
    criterion:criteria phenomenon:phenomena analysis:analyses crisis:crises hypothesis:hypotheses
    diagnosis:diagnoses"""
)
_IRREGULAR_SINGULARS = {plural: singular for singular, plural in _IRREGULAR_PLURALS.items()}
AGREEING = _pairs("are:is were:was have:has do:does aren't:isn't weren't:wasn't haven't:hasn't don't:doesn't")
"""The verbs whose form for "he" is not made by adding an s."""
_AGREEING_BACK = {third: other for other, third in AGREEING.items()}
_IRREGULAR_BASES = _pairs(
    """is:be are:be was:be were:be been:be being:be has:have had:have did:do done:do made:make took:take
    taken:take gave:give given:give went:go gone:go got:get came:come became:become led:lead brought:bring
    thought:think found:find felt:feel told:tell said:say saw:see seen:see knew:know known:know kept:keep
    lost:lose met:meet paid:pay spent:spend taught:teach chose:choose left:leave built:build bought:buy"""
)
_IRREGULAR_PARTICIPLES = _pairs(
    """be:been have:had do:done make:made take:taken give:given go:gone come:come become:become lead:led
    bring:brought think:thought find:found feel:felt tell:told say:said see:seen know:known keep:kept
    lose:lost meet:met pay:paid spend:spent teach:taught choose:chosen leave:left build:built buy:bought
    bear:born break:broken write:written show:shown grow:grown send:sent sell:sold hold:held eat:eaten
    fall:fallen sing:sung win:won let:let put:put set:set cut:cut hit:hit run:run read:read"""
)
_VOWEL_SOUND = re.compile(r"(?!eu|one\b|once|uni(?![nm]|d[el])|u[bkrst][aeiou])[aeiou]|hour|hono|honest|heir")


def _commonest(candidates: Iterable[str]) -> str | None:
    known = [word for word in candidates if len(word) > 1 and word in ENGLISH.zipf]
    return max(known, key=ENGLISH.zipf.__getitem__, default=None)


def _with_s(word: str) -> str | None:
    if re.search("[^su]s$", word):
        return None
    if re.search("[^aeiou]y$", word):
        return f"{word[:-1]}ies"
    if word.endswith(("o", "ch")):
        return _commonest([f"{word}s", f"{word}es"])
    return f"{word}es" if word.endswith(("s", "x", "z", "sh")) else f"{word}s"


def _without_s(word: str) -> str | None:
    return _commonest(base for base in (word[:-1], word[:-2], f"{word[:-3]}y") if _with_s(base) == word)


def plural(noun: str) -> str | None:
    return None if noun in _IRREGULAR_SINGULARS else _IRREGULAR_PLURALS.get(noun) or _with_s(noun)


def singular(noun: str) -> str | None:
    return _IRREGULAR_SINGULARS.get(noun) or _without_s(noun)


def third_person(verb: str) -> str | None:
    return AGREEING.get(verb) or _with_s(verb)


def other_persons(verb: str) -> str | None:
    return _AGREEING_BACK.get(verb) or _without_s(verb)


def with_ending(verb: str, ending: str) -> str | None:
    """With -ed or -ing."""
    stems = [verb, verb.removesuffix("e"), verb + verb[-1], re.sub("y$", "i", verb)]
    return _commonest(stem + ending for stem in stems)


def participle(verb: str) -> str | None:
    return _IRREGULAR_PARTICIPLES.get(verb) or with_ending(verb, "ed")


def base_form(verb: str) -> str | None:
    if verb in _IRREGULAR_BASES:
        return _IRREGULAR_BASES[verb]
    found = re.fullmatch("(.{2,})(ed|ing)", verb)
    if not found:
        return _without_s(verb)
    stem, ending = found.groups()
    # "hoping" is from "hope": one vowel and one consonant would have doubled, as in "hopping".
    bases = [f"{stem}e"] if re.fullmatch("[^aeiou]*[aeiou][^aeiouwxy]", stem) else [stem, f"{stem}e"]
    if stem[-1] == stem[-2]:
        bases.append(stem[:-1])
    elif stem[-1] == "i":
        bases.append(f"{stem[:-1]}y")
    return _commonest(base for base in bases if with_ending(base, ending) == verb)


def indefinite_article(following: str) -> str:
    return "an" if _VOWEL_SOUND.match(following.lower()) else "a"
