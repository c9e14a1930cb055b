"""What an edit of the English tagger's makes of the words that it is applied to."""

from comarker.essays.feedback.proofreading import edits, forms
from comarker.essays.feedback.proofreading.draft import Draft
from comarker.essays.feedback.proofreading.lexicon import lexicon
from comarker.essays.feedback.proofreading.mistakes import cased_like
from comarker.essays.feedback.proofreading.plain import opens_sentence

_BEFORE_PARTICIPLE = frozenset("have has had having be been being am is are was were".split())
_BE = {"i": "am"} | dict.fromkeys(("he", "she", "it"), "is") | dict.fromkeys(("we", "you", "they"), "are")


def cured(draft: Draft, place: int, edit: str) -> tuple[int, str] | None:
    """Where the mark ends and what should stand there, if this edit makes sense of this piece."""
    assert draft.tagger
    (start, end), written, word = draft.spans[place], draft.pieces[place], draft.words[place]
    following = draft.pieces[place + 1] if draft.text[end : end + 1] == " " else ""
    opening = written[0].isupper() and opens_sentence(draft.text, start)
    is_name = written[0].isupper() and not (opening and word in lexicon()) and not written.isupper()
    before = draft.words[place - 1] if place else ""
    edit = "participle" if edit == "past" and before in _BEFORE_PARTICIPLE else edit
    sign, added = edit[0], edit[1:]
    if added in _BE.values():
        added = _BE.get(before, added)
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
        if added == "-" and following:
            return draft.spans[place + 1][1], f"{written}-{following}"
        return _punctuated(draft, place, written + added) if following else None
    if sign == edits.BEFORE:
        added = forms.indefinite_article(word) if added == "a" else added
        if opening:
            return end, f"{added.capitalize()} {written if is_name or written.isupper() else word}"
        return end, f"{added.upper() if added == 'i' else added} {written}"
    if sign == edits.INSTEAD:
        if added == word or word not in draft.tagger.seen["replaced"][edit]:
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
