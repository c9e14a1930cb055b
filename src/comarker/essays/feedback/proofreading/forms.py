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
_IRREGULAR_VERBS = [
    verb.split(":")
    for verb in """be:was:been bear:bore:born beat:beat:beaten become:became:become begin:began:begun
    bend:bent:bent bite:bit:bitten bleed:bled:bled blow:blew:blown break:broke:broken bring:brought:brought
    build:built:built buy:bought:bought catch:caught:caught choose:chose:chosen come:came:come cost:cost:cost
    cut:cut:cut deal:dealt:dealt dig:dug:dug do:did:done draw:drew:drawn drink:drank:drunk drive:drove:driven
    eat:ate:eaten fall:fell:fallen feed:fed:fed feel:felt:felt fight:fought:fought find:found:found
    fly:flew:flown forget:forgot:forgotten forgive:forgave:forgiven freeze:froze:frozen get:got:got
    give:gave:given go:went:gone grow:grew:grown have:had:had hear:heard:heard hide:hid:hidden hit:hit:hit
    hold:held:held hurt:hurt:hurt keep:kept:kept know:knew:known lead:led:led leave:left:left lend:lent:lent
    let:let:let lose:lost:lost make:made:made mean:meant:meant meet:met:met pay:paid:paid put:put:put
    quit:quit:quit read:read:read ride:rode:ridden ring:rang:rung rise:rose:risen run:ran:run say:said:said
    see:saw:seen seek:sought:sought sell:sold:sold send:sent:sent set:set:set shake:shook:shaken
    shoot:shot:shot show:showed:shown shut:shut:shut sing:sang:sung sink:sank:sunk sit:sat:sat
    sleep:slept:slept speak:spoke:spoken spend:spent:spent spread:spread:spread stand:stood:stood
    steal:stole:stolen stick:stuck:stuck sweep:swept:swept swim:swam:swum take:took:taken teach:taught:taught
    tear:tore:torn tell:told:told think:thought:thought throw:threw:thrown understand:understood:understood
    wake:woke:woken wear:wore:worn win:won:won write:wrote:written""".split()
]
IRREGULAR_PASTS = {base: past for base, past, _ in _IRREGULAR_VERBS}
_IRREGULAR_PARTICIPLES = {base: participle for base, _, participle in _IRREGULAR_VERBS}
_IRREGULAR_BASES = {form: base for base, *others in _IRREGULAR_VERBS for form in others} | _pairs(
    "am:be is:be are:be were:be being:be has:have does:do going:go doing:do gotten:get"
)
_OTHER_PASTS = _pairs(
    "am:was is:was are:were can:could will:would can't:couldn't won't:wouldn't don't:didn't doesn't:didn't"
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


def _base(verb: str) -> str:
    return verb if verb in IRREGULAR_PASTS or verb.endswith("eed") else base_form(verb) or verb


def past(verb: str) -> str | None:
    """Of any form of a verb, as are the next two."""
    return _OTHER_PASTS.get(verb) or IRREGULAR_PASTS.get(base := _base(verb)) or with_ending(base, "ed")


def participle(verb: str) -> str | None:
    return _IRREGULAR_PARTICIPLES.get(base := _base(verb)) or with_ending(base, "ed")


def ing_form(verb: str) -> str | None:
    return "being" if (base := _base(verb)) == "be" else with_ending(base, "ing")


def present(verb: str) -> str | None:
    """The form for "he", of a past form or one in -ing."""
    return None if (base := _base(verb)) in (verb, "be") else third_person(base)


def adverb(adjective: str) -> str | None:
    return _commonest(
        re.sub(*rule, adjective)
        for rule in (("$", "ly"), ("y$", "ily"), ("le$", "ly"), ("ic$", "ically"))
        if re.search(rule[0], adjective)
    )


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
