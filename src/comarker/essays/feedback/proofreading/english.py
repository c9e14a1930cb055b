"""The mistakes in English: the rules', the dictionary's and the tagger's."""

import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from typing import cast

from comarker.essays.feedback.proofreading import edits
from comarker.essays.feedback.proofreading.cures import cured
from comarker.essays.feedback.proofreading.draft import Draft
from comarker.essays.feedback.proofreading.lexicon import lexicon
from comarker.essays.feedback.proofreading.mistakes import MAX_WORDS, Kind, Mistake, cased_like
from comarker.essays.feedback.proofreading.plain import stands_alone
from comarker.essays.feedback.proofreading.rules import LAST_RULES, SPACE_RULES, WORD_RULES, rule_mistakes
from comarker.essays.feedback.proofreading.spelling import confused_word, misspellings
from comarker.text.pieces import WORD

# Set on the held-out ELLIPSE essays and with `benchmarks.proofreading --development`.
THRESHOLD = 0.5
"""How sure the tagger must be that a piece is wrong."""
STRICTER: Mapping[str, float] = {"punctuation": 0.75, "capital": 0.7, "grammar": 0.6}
SURE_EDIT, SURE_CURE = 0.7, 0.52
"""How sure it must be of a cure, to suggest it: if the piece is wrong, and all in all."""
SURE_TENSE = 0.7
"""A clash of tenses can be cured at either verb."""
SURE_KIND = 0.4
SAME_PHRASE = 3
"""Within so many pieces, two edits are often two cures for one mistake: "a big dogs"."""
_RIVALS = ({"article", "number"}, {"agreement", "number"})
_LOWER_CASE_OPENING = re.compile(next(rule.pattern for rule in LAST_RULES if rule.kind == "capital"))


def english_mistakes(draft: Draft) -> Iterator[Mistake]:
    """They may overlap, and the more trusted come first."""
    text = draft.text
    found = [*rule_mistakes(text, WORD_RULES), *misspellings(draft)]
    found += _merged(text, _tagged(draft, found))
    for mistake in (*found, *rule_mistakes(text, LAST_RULES), *rule_mistakes(text, SPACE_RULES)):
        opens = mistake.suggestion and _LOWER_CASE_OPENING.match(text, mistake.start)
        yield replace(mistake, suggestion=cased_like("A", mistake.suggestion or "")) if opens else mistake


def _merged(text: str, mistakes: Iterable[Mistake]) -> list[Mistake]:
    """Neighbours with no cure are one faulty phrase. Marks with a cure come first."""
    mistakes = list(mistakes)
    phrases: list[Mistake] = []
    for mistake in sorted((m for m in mistakes if m.suggestion is None), key=lambda m: m.start):
        last = phrases[-1] if phrases else None
        if (
            last
            and text[last.end : mistake.start] == " "
            and text.count(" ", last.start, mistake.end) < MAX_WORDS
        ):
            kind = last.kind if last.kind == mistake.kind else "grammar"
            phrases[-1] = replace(last, end=mistake.end, kind=kind)
        else:
            phrases.append(mistake)
    return [*(m for m in mistakes if m.suggestion is not None), *phrases]


def _tagged(draft: Draft, known: Iterable[Mistake]) -> Iterator[Mistake]:
    taken = {place for mistake in known for place in range(mistake.start, mistake.end)}
    made: dict[int, str] = {}
    for place in sorted(draft.doubts, key=draft.doubt, reverse=True):
        if draft.doubt(place) < THRESHOLD:
            return
        mistake = _judged(draft, place) if draft.spans[place][0] not in taken else None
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
    cure = cured(draft, place, edit) if chance >= SURE_EDIT and chance * doubt.chance >= SURE_CURE else None
    kind = max(draft.tagger.seen["kinds"][edit] if cure else doubt.kinds, key=doubt.kinds.__getitem__)
    if cure and (kind != "tense" or chance * doubt.chance >= SURE_TENSE):
        kind = "missing" if edit[0] == edits.BEFORE and kind == "pronoun" else kind
        return Mistake(start, cure[0], "spacing" if edit == edits.JOIN else cast(Kind, kind), "", cure[1])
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
