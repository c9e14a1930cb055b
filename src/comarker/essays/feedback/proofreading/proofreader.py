"""Proofreading a class, with whatever its language and encoder allow."""

from bisect import bisect_right
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

from comarker.essays.checks.layout import body
from comarker.essays.feedback.proofreading.chinese import chinese_mistakes
from comarker.essays.feedback.proofreading.context import Context
from comarker.essays.feedback.proofreading.draft import Draft, doubts_of
from comarker.essays.feedback.proofreading.english import THRESHOLD, english_mistakes
from comarker.essays.feedback.proofreading.lexicon import is_offensive
from comarker.essays.feedback.proofreading.mistakes import Mistake, worth_marking
from comarker.essays.feedback.proofreading.plain import Plain
from comarker.runtime.progress import tracked
from comarker.text.encoder import Encoder, TextEncoder
from comarker.text.languages import CHINESE, ENGLISH, Language, Span
from comarker.text.pieces import shared_pieces
from comarker.text.tagger import Tagger, Tags
from comarker.wording import Message

_CHECKS: Mapping[str, Callable[[Draft], Iterable[Mistake]]] = {
    ENGLISH.code: english_mistakes,
    CHINESE.code: chinese_mistakes,
}
SURE = 0.8
"""The tagger's doubt of a word that makes its cure a safe example."""
_OF_TYPING = ("capital", "spacing", "punctuation")
"""A student can get these wrong while copying the task's words."""


@dataclass(frozen=True)
class Proof:
    """Of one text. Places are in the text as it was typed."""

    mistakes: list[Mistake]
    """In reading order, and never overlapping."""
    doubts: list[tuple[int, int, float]] | None
    """Each word that may be wrong, marked or not, with the probability that it is. None without a tagger."""

    @property
    def sure(self) -> list[Mistake]:
        """The cures that are safe to hold up as examples: a rule's, the dictionary's, and the tagger's surest."""
        middling = {start for start, _, chance in self.doubts or () if THRESHOLD <= chance < SURE}
        return [
            m for m in self.mistakes if m.suggestion is not None and (m.message or m.start not in middling)
        ]


def proofread(
    texts: Sequence[str],
    language: Language,
    encoder: TextEncoder | None,
    *,
    given: Sequence[str] = (),
    names: Sequence[str] = (),
    unread: Sequence[Sequence[Span]] = (),
) -> list[Proof]:
    """`given` is what the class was given to read: the prompt, the source, the points.

    `names` has each text's writer, and `unread` the spans of each that may not be what the writer wrote.
    """
    plain = [Plain.of(text) if language is ENGLISH else Plain.untouched(text) for text in texts]
    names, unread = names or [""] * len(texts), unread or [()] * len(texts)
    # These are the texts that scoring reads, unless a passage was cut, so their tags are in the cache.
    bodies = [language.prepare(body(text, name)) for text, name in zip(texts, names, strict=True)]
    bodies = [text.encode(errors="replace").decode() for text in bodies]
    tagger = encoder.tagger if isinstance(encoder, Encoder) else None
    tags = (
        encoder.encode_and_tag(bodies)[1] if tagger and isinstance(encoder, Encoder) else [None] * len(texts)
    )
    context = Context([Plain.of(text).text for text in given], [each.text for each in plain], names)
    essays = tracked(
        zip(texts, plain, bodies, tags, unread, strict=True), Message("Proofreading"), len(texts)
    )
    return [_proof(*essay, _CHECKS[language.code], tagger, context) for essay in essays]


def _proof(
    typed: str,
    plain: Plain,
    scored: str,
    tags: Tags | None,
    unread: Sequence[Span],
    check: Callable[[Draft], Iterable[Mistake]],
    tagger: Tagger | None,
    context: Context,
) -> Proof:
    places = shared_pieces(scored, plain.text)
    draft = Draft(plain.text, context, tagger, doubts_of(tags, tagger, places) if tags and tagger else {})
    beside_gaps = set(_beside_gaps(draft, plain, unread))
    draft = replace(draft, doubts={n: doubt for n, doubt in draft.doubts.items() if n not in beside_gaps})
    starts, in_body = [start for start, _ in draft.spans], set(places.values())

    def stands(mistake: Mistake) -> bool:
        place = bisect_right(starts, mistake.start + (plain.text[mistake.start] == " ")) - 1
        start, end = plain.typed_span(mistake.start, mistake.end)
        covered = range(place, bisect_right(starts, mistake.end - 1))
        quoted = mistake.kind not in _OF_TYPING and all(context.quotes(draft.words, n) for n in covered)
        return place in in_body and not quoted and not any(a < end and start < b for a, b in unread)

    found = (replace(m, suggestion=None) if is_offensive(m.suggestion or "") else m for m in check(draft))
    doubts = [(*plain.typed_span(*draft.spans[place]), draft.doubt(place)) for place in sorted(draft.doubts)]
    return Proof(worth_marking(typed, map(plain.as_typed, filter(stands, found))), doubts if tagger else None)


def _beside_gaps(draft: Draft, plain: Plain, unread: Sequence[Span]) -> Iterator[int]:
    """The pieces whose neighbours the tagger did not see as they were written.

    It reads a title or a greeting as running on into the next line, and a doubtful word of a scan as it was guessed.
    """
    for place, (start, end) in enumerate(draft.spans):
        first, last = plain.typed_span(start, end)
        if draft.text[end : end + 1] in ("\n", "\r") and draft.pieces[place] not in ".!?。！？":
            yield from (place, place + 1)
        if any(a < last and first < b for a, b in unread):
            yield from (place - 1, place, place + 1)
