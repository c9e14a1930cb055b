"""The mistakes in English: the rules', the dictionary's and the tagger's."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import cast

from comarker.essays.feedback.proofreading import edits, forms
from comarker.essays.feedback.proofreading.draft import Draft
from comarker.essays.feedback.proofreading.lexicon import lexicon
from comarker.essays.feedback.proofreading.mistakes import Kind, Mistake, cased_like
from comarker.essays.feedback.proofreading.plain import opens_sentence, stands_alone
from comarker.essays.feedback.proofreading.rules import LAST_RULES, SPACE_RULES, WORD_RULES, rule_mistakes
from comarker.essays.feedback.proofreading.spelling import confused_word, misspellings
from comarker.text.pieces import WORD

# Set on the held-out ELLIPSE essays and with `benchmarks.proofreading --development`.
THRESHOLD = 0.5
"""How sure the tagger must be that a piece is wrong."""
STRICTER: Mapping[str, float] = {"punctuation": 0.75, "capital": 0.7, "grammar": 0.55}
SURE_EDIT, SURE_CURE = 0.7, 0.52
"""How sure it must be of a cure, to suggest it: if the piece is wrong, and all in all."""
SURE_KIND = 0.4
SAME_PHRASE = 3
"""Within so many pieces, two edits are often two cures for one mistake: "a big dogs"."""
_RIVALS = ({"article", "number"}, {"agreement", "number"})
_LOWER_CASE_OPENING = re.compile(next(rule.pattern for rule in LAST_RULES if rule.kind == "capital"))


def english_mistakes(draft: Draft) -> Iterator[Mistake]:
    """They may overlap, and the more trusted come first."""
    text = draft.text
    found = [*rule_mistakes(text, WORD_RULES), *misspellings(draft), *_tagged(draft)]
    for mistake in (*found, *rule_mistakes(text, LAST_RULES), *rule_mistakes(text, SPACE_RULES)):
        opens = mistake.suggestion and _LOWER_CASE_OPENING.match(text, mistake.start)
        yield replace(mistake, suggestion=cased_like("A", mistake.suggestion or "")) if opens else mistake


def _tagged(draft: Draft) -> Iterator[Mistake]:
    made: dict[int, str] = {}
    for place in sorted(draft.doubts, key=draft.doubt, reverse=True):
        if draft.doubt(place) < THRESHOLD:
            return
        mistake = _judged(draft, place)
        if not mistake or draft.doubt(place) < STRICTER.get(mistake.kind, 0):
            continue
        near = (made.get(other) for other in range(place - SAME_PHRASE, place + SAME_PHRASE + 1))
        if not any({mistake.kind, other} in _RIVALS for other in near):
            made[place] = mistake.kind
            yield mistake


def _judged(draft: Draft, place: int) -> Mistake | None:
    assert draft.tagger
    (start, end), written, doubt = draft.spans[place], draft.pieces[place], draft.doubts[place]
    is_word = bool(WORD.fullmatch(written))
    if is_word and not (written.isascii() and written in lexicon() and stands_alone(draft.text, start, end)):
        return None
    edit, chance = next(iter(doubt.edits.items()))
    cured = _cured(draft, place, edit) if chance >= SURE_EDIT and chance * doubt.chance >= SURE_CURE else None
    if cured:
        kind = max(draft.tagger.seen["kinds"][edit], key=doubt.kinds.__getitem__)
        kind = "missing" if edit[0] == edits.BEFORE and kind == "pronoun" else kind
        return Mistake(start, cured[0], "spacing" if edit == edits.JOIN else cast(Kind, kind), "", cured[1])
    kind = max(doubt.kinds, key=doubt.kinds.__getitem__)
    if not is_word:
        return (
            Mistake(start, end, "punctuation", "", None)
            if kind == "punctuation" and written in ",.;"
            else None
        )
    if doubt.kinds[kind] < SURE_KIND * doubt.chance:
        kind = "grammar"
    if kind == "spelling":
        return confused_word(draft, place)
    return Mistake(start, end, cast(Kind, kind), "", None)


def _cured(draft: Draft, place: int, edit: str) -> tuple[int, str] | None:
    """Where the mark ends and what should stand there, if this edit makes sense of this piece."""
    assert draft.tagger
    (start, end), written, word = draft.spans[place], draft.pieces[place], draft.words[place]
    following = draft.pieces[place + 1] if draft.text[end : end + 1] == " " else ""
    opening = written[0].isupper() and opens_sentence(draft.text, start)
    is_name = written[0].isupper() and not (opening and word in lexicon()) and not written.isupper()
    sign, added = edit[0], edit[1:]
    if edit == edits.DELETE:
        if opening and following:  # the next word takes over the capital
            return draft.spans[place + 1][1], cased_like("A", following)
        return None if is_name else (end, "")
    if edit == edits.JOIN:
        return (
            (draft.spans[place + 1][1], written + following)
            if following and written + following in lexicon()
            else None
        )
    if edit in (edits.CAPITAL, edits.SMALL):
        recased = cased_like("A", written) if edit == edits.CAPITAL else word
        return (
            (end, recased)
            if recased != written and (edit == edits.CAPITAL or not (opening or word == "i"))
            else None
        )
    if sign == edits.AFTER:
        return _punctuated(draft, place, written + added) if following else None
    if sign == edits.BEFORE:
        added = forms.indefinite_article(word) if added == "a" else added
        if opening:
            return end, f"{added.capitalize()} {written if is_name or written.isupper() else word}"
        return end, f"{added.upper() if added == 'i' else added} {written}"
    if sign == edits.INSTEAD:
        if word not in draft.tagger.seen["replaced"][edit]:
            return None
        if added == "a" and following:
            added = forms.indefinite_article(following)
        return _punctuated(draft, place, cased_like(written, lexicon().suggestible(added) or added))
    form = edits.FORMS[edit](word) if edit in edits.FORMS and not is_name else None
    return (end, cased_like(written, form)) if form and form != word and form in lexicon() else None


def _punctuated(draft: Draft, place: int, suggestion: str) -> tuple[int, str]:
    """A new full stop gives the next word a capital, and a stop that becomes a comma takes it away."""
    end, following = draft.spans[place][1], "".join(draft.pieces[place + 1 : place + 2])
    if following.isalpha() and "\n" not in draft.text[end : end + 1]:
        if suggestion[-1] in ".?" and following.islower():
            return draft.spans[place + 1][1], f"{suggestion} {following.capitalize()}"
        if suggestion == "," and following.istitle() and following != "I" and following.lower() in lexicon():
            return draft.spans[place + 1][1], f", {following.lower()}"
    return end, suggestion
