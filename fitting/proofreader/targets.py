"""From corrections of any length to what the tagger should say of each piece."""

from collections.abc import Iterator
from typing import NamedTuple

from rapidfuzz.distance import Levenshtein

from benchmarks import corpora
from comarker.essays.feedback.proofreading import edits
from comarker.essays.feedback.proofreading.plain import Plain
from comarker.text.languages import CHINESE, Language
from comarker.text.pieces import pieces, shared_pieces
from fitting.proofreader.examples import Example


class Target(NamedTuple):
    kind: str | None
    edit: str


class Labelled(NamedTuple):
    text: str
    """As scoring prepares it."""
    targets: dict[int, Target]
    """By the number of each wrong piece."""


def _replacing(written: str, meant: str, kind: str | None) -> str:
    word, right = written.lower(), meant.lower()
    if word == right:
        return edits.CAPITAL if meant[0].isupper() else edits.SMALL
    if kind not in ("spelling", "pronoun", "preposition"):
        for name, form in edits.FORMS.items():
            if form(word) == right:
                return name
    return edits.INSTEAD + ("a" if right == "an" else right)


def _differences(words: list[str], right: list[str]) -> Iterator[tuple[int, int, list[str]]]:
    """Each run of pieces that changes, and what it becomes. A capital that follows from another edit is no error."""
    one, other = ([word.lower() for word in each] for each in (words, right))
    done, made = 0, 0
    for block in Levenshtein.opcodes(
        *((words, right) if one == other else (one, other))
    ).as_matching_blocks():
        if (block.a, block.b) != (done, made):
            yield done, block.a, right[made : block.b]
        done, made = block.a + block.size, block.b + block.size


def _edits(
    words: list[str], first: int, last: int, right: list[str], kind: str | None
) -> Iterator[tuple[int, str]]:
    wrong = words[first:last]
    if not wrong and not right[0].isalnum():
        yield first - 1, edits.AFTER + right[0]
    elif not wrong:
        added = "a" if right[0].lower() == "an" else right[0].lower()
        yield first, edits.BEFORE + added if len(right) == 1 else edits.UNKNOWN
    elif len(wrong) == 2 and ["".join(wrong).lower()] == [word.lower() for word in right]:
        yield first, edits.JOIN
    elif len(wrong) == len(right) and kind != "order":
        yield from (
            (first + n, _replacing(*pair, kind)) for n, pair in enumerate(zip(wrong, right, strict=True))
        )
    else:
        edit = edits.DELETE if len(wrong) == 1 and not right else edits.UNKNOWN
        yield from ((place, edit) for place in range(first, last))


def _english(example: Example) -> Iterator[tuple[int, Target]]:
    text, spans = example.text, pieces(example.text)
    words = [text[start:end] for start, end in spans]
    for start, end, replacement, kind in example.corrections:
        kind = "grammar" if kind == "other" else kind
        touched = [n for n, (a, b) in enumerate(spans) if a < end and start < b]
        if replacement is None or kind == "order":
            yield from ((place, Target(kind, edits.UNKNOWN)) for place in touched)
            continue
        first = touched[0] if touched else sum(b <= start for _, b in spans)
        left, right = (
            (min(start, spans[first][0]), max(end, spans[touched[-1]][1])) if touched else (start, end)
        )
        mended = Plain.of(text[left:start] + replacement + text[end:right]).text
        meant = [mended[a:b] for a, b in pieces(mended)]
        for a, b, new in _differences(words[first : first + len(touched)], meant):
            yield from ((n, Target(kind, edit)) for n, edit in _edits(words, first + a, first + b, new, kind))


def _chinese(example: Example) -> Iterator[tuple[int, Target]]:
    places = {start: place for place, (start, _) in enumerate(pieces(example.text))}
    return (
        (places[c.start], Target(c.kind, c.replacement or ""))
        for c in example.corrections
        if c.start in places
    )


def labelled(example: Example, language: Language) -> Labelled:
    text = language.prepare(corpora.unmasked(example.text))
    if language is not CHINESE:
        example = Example(example.text.translate(str.maketrans("‘’“”", "''\"\"")), example.corrections)
    places = shared_pieces(example.text, text)
    targets = (_chinese if language is CHINESE else _english)(example)
    return Labelled(text, {places[place]: target for place, target in targets if place in places})
