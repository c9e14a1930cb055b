"""A student's commonest kinds of mistake, each with its rule and an example of their own."""

from collections import Counter, defaultdict
from collections.abc import Collection, Sequence

from comarker.essays.feedback.corrections import Correction
from comarker.essays.feedback.lines import Line, Quotation
from comarker.essays.feedback.rules import rule_for
from comarker.essays.feedback.sentences import quoted
from comarker.text.languages import Language
from comarker.wording import Message, counted

MOST_KINDS = 3
NEARBY = 25
"""In characters. An example with another mistake this near is harder to learn from."""


def _example(
    kind: Sequence[Correction], everything: Sequence[Correction], sure: Collection[int], language: Language
) -> Correction:
    """A sure one with a cure, under the rule that is broken most, and standing alone."""
    rules = {correction: rule_for(correction, language) for correction in kind}
    broken, repeats = Counter(rules.values()), Counter(correction.label for correction in kind)

    def merit(correction: Correction) -> tuple[int, ...]:
        mistake = correction.mistake
        near = sum(abs(other.mistake.start - mistake.start) < NEARBY for other in everything)
        cured = mistake.suggestion is not None
        return cured, mistake.start in sure, broken[rules[correction]], repeats[correction.label], -near

    return max(kind[:50], key=merit)


def lessons(
    text: str,
    corrections: Sequence[Correction],
    sure: Collection[int],
    language: Language,
    private: bool = False,
) -> list[Line]:
    """A third kind must have been seen twice. Of a `private` essay, only the marked words are quoted.

    `sure` has the starts of the cures that are safe examples.
    """
    by_kind = defaultdict[str, list[Correction]](list)
    for correction in corrections:
        by_kind[correction.mistake.kind].append(correction)
    cures = Counter[str](each.mistake.kind for each in corrections if each.mistake.suggestion is not None)
    surely = {each.mistake.kind for each in corrections if each.mistake.start in sure}
    # `grammar` is what is left over, and has no rule to learn. One unsure mark may well be wrong.
    taught = [
        kind for kind, found in by_kind.items() if kind in surely or (len(found) > 1 and kind != "grammar")
    ]
    ranked = sorted(taught, key=lambda kind: (kind == "grammar", -len(by_kind[kind]), -cures[kind]))[
        :MOST_KINDS
    ]

    def lesson(kind: str) -> Line:
        example = _example(by_kind[kind], corrections, sure, language)
        start, end = example.mistake.start, example.mistake.end
        return Line(
            f"mistakes:{kind}",
            rule_for(example, language),
            Message("{kind} ({places})", kind=example.kind_name, places=counted(len(by_kind[kind]), "place")),
            Quotation(marked=example.written) if private else quoted(text, start, end, language),
            example.remedy,
        )

    return [lesson(kind) for rank, kind in enumerate(ranked) if rank < 2 or len(by_kind[kind]) > 1]
