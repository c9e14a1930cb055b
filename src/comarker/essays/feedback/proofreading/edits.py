"""The mistakes that the fitted network finds: articles, singular and plural, and verb forms."""

from collections.abc import Callable, Iterator, Mapping
from functools import cache

import numpy as np

from comarker.builtin import builtin_arrays
from comarker.essays.feedback.proofreading import forms
from comarker.essays.feedback.proofreading.linter import is_word
from comarker.essays.feedback.proofreading.mistakes import Kind, Mistake, cased_like
from comarker.essays.feedback.proofreading.network import Edit, edit_probabilities, piece_vectors, pieces
from comarker.essays.feedback.proofreading.plain import WORD, opens_sentence, stands_alone
from comarker.text.encoder import Encoder, TextEncoder
from comarker.text.languages import Span
from comarker.wording import Message

ARTICLES = ("a", "an", "the")
THRESHOLD = 0.7
"""How sure the network must be that a word is wrong. Set by reading marks on ELLIPSE's training essays."""
SAME_PHRASE = 3
"""Within so many pieces, two edits are often two cures for one mistake: "a big dogs"."""

_ADVICE: Mapping[Edit, tuple[Kind, str]] = {
    Edit.ADD_THE: ("article", Message('An article ("the", "a" or "an") is missing here.')),
    Edit.ADD_A: ("article", Message('An article ("the", "a" or "an") is missing here.')),
    Edit.DELETE: ("article", Message("No article is needed here.")),
    Edit.USE_THE: ("article", Message('Use "the" for a particular thing that the reader knows.')),
    Edit.USE_A: ("article", Message('Use "a" or "an" for one thing of many.')),
    Edit.PLURAL: ("number", Message("This noun should be plural.")),
    Edit.SINGULAR: ("number", Message("This noun should be singular.")),
    Edit.THIRD_PERSON: ("grammar", Message("The verb must agree with its subject.")),
    Edit.OTHER_PERSONS: ("grammar", Message("The verb must agree with its subject.")),
    Edit.BASE_FORM: ("grammar", Message("Use the plain form of the verb here.")),
    Edit.PARTICIPLE: ("grammar", Message('Use the past participle here, as in "is used" or "has taken".')),
}
_DETERMINERS = set("another any each every her his its my no our some their these this those your".split())
_FORMS: Mapping[Edit, Callable[[str], str | None]] = {
    Edit.PLURAL: forms.plural,
    Edit.SINGULAR: forms.singular,
    Edit.THIRD_PERSON: forms.third_person,
    Edit.OTHER_PERSONS: forms.other_persons,
    Edit.BASE_FORM: forms.base_form,
    Edit.PARTICIPLE: forms.participle,
}
_RIVALS = ({Edit.ADD_A, Edit.PLURAL}, {Edit.DELETE, Edit.SINGULAR})


@cache
def _fitted() -> tuple[str, dict[str, np.ndarray]]:
    stored = builtin_arrays("proofreader")
    fingerprint = stored.pop("fingerprint").tobytes().decode()
    return fingerprint, {name: values.astype(np.float32) for name, values in stored.items()}


def fitted_on(encoder: TextEncoder | None) -> Encoder | None:
    """The encoder, if its vectors are the ones that the network knows."""
    return encoder if isinstance(encoder, Encoder) and encoder.fingerprint == _fitted()[0] else None


def network_mistakes(text: str, encoder: Encoder) -> Iterator[Mistake]:
    """The mistakes in plain text, the surest first."""
    spans, doubts = pieces(text), []
    for numbers, vectors in piece_vectors(text, encoder):
        rows = zip(numbers.tolist(), edit_probabilities(vectors, _fitted()[1]), strict=True)
        doubts += [(number, row) for number, row in rows if 1 - row[Edit.KEEP] >= THRESHOLD]
    made: dict[int, Edit] = {}
    for number, row in sorted(doubts, key=lambda doubt: doubt[1][Edit.KEEP]):
        if found := _judged(text, spans[number], spans[min(number + 1, len(spans) - 1)], row):
            edit, mistake = found
            near = (made.get(other) for other in range(number - SAME_PHRASE, number + SAME_PHRASE + 1))
            if not any({edit, other} in _RIVALS for other in near):
                made[number] = edit
                yield mistake


def _judged(text: str, span: Span, following: Span, row: np.ndarray) -> tuple[Edit, Mistake] | None:
    start, end = span
    written, opening = text[start:end], opens_sentence(text, start)
    if not (written.isascii() and WORD.fullmatch(written) and stands_alone(text, start, end)):
        return None
    suggestions = {edit: _suggestion(edit, written, text[slice(*following)], opening) for edit in _ADVICE}
    possible = {edit: float(row[edit]) for edit in _ADVICE if suggestions[edit] is not None}
    edit = max(possible, key=possible.__getitem__, default=None)
    if edit is None or sum(possible.values()) < THRESHOLD:
        return None
    suggestion = suggestions[edit] or ""
    if edit == Edit.DELETE and written[0].isupper():  # the next word takes over the capital
        end, suggestion = following[1], cased_like(written[0], text[slice(*following)])
    return edit, Mistake(start, end, *_ADVICE[edit], suggestion)


def _suggestion(edit: Edit, written: str, following: str, opening: bool) -> str | None:
    word, name = written.lower(), written[0].isupper() and not opening
    if word in ARTICLES:
        other = {Edit.USE_A: forms.indefinite_article(following)} if word == "the" else {Edit.USE_THE: "the"}
        article = {Edit.DELETE: "", **other}.get(edit) if following.isalnum() and not name else None
        return article and cased_like(written, article)
    if edit in (Edit.ADD_THE, Edit.ADD_A) and word not in _DETERMINERS:
        article = "the" if edit == Edit.ADD_THE else forms.indefinite_article(word)
        if opening and written[0].isupper():
            return f"{article.capitalize()} {word if written.istitle() and is_word(word) else written}"
        return f"{article} {written}"
    form = _FORMS[edit](word) if edit in _FORMS and not name else None
    return cased_like(written, form) if form and form != word and is_word(form) else None
