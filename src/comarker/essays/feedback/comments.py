"""Everything that is said about each essay besides its score."""

from collections.abc import Sequence
from dataclasses import dataclass

from comarker.essays.care import WordLimit, count_words
from comarker.essays.checks.screening import Screened
from comarker.essays.feedback.advice import advise
from comarker.essays.feedback.proofreading import Mistake, proofread
from comarker.records import Essay
from comarker.runtime.executor import Executor
from comarker.text.encoder import TextEncoder
from comarker.text.languages import Language

NOT_PROSE = frozenset(["empty", "unreadable", "wrong_language", "gibberish"])


@dataclass(frozen=True)
class Feedback:
    mistakes: tuple[Mistake, ...] = ()
    """Their places are in the essay's `text`."""
    strengths: tuple[str, ...] = ()
    work_on: tuple[str, ...] = ()
    effects: tuple[tuple[str, float], ...] = ()
    """For the teacher: what raised or lowered the estimate, and by how many points."""
    most_like: tuple[str, ...] = ()
    """For the teacher: the ids of the marked essays most like this one."""


def comment_on(
    essays: Sequence[Essay],
    screened: Sequence[Screened],
    language: Language,
    encoder: TextEncoder | None,
    executor: Executor,
    limit: WordLimit | None = None,
) -> dict[str, Feedback]:
    """The part of everyone's feedback that no mark changes, by id."""
    prose = [row for row, s in enumerate(screened) if NOT_PROSE.isdisjoint(f.flag for f in s.findings)]
    mistakes = proofread([essays[row].text for row in prose], language, encoder, executor)
    counts = [count_words(screened[row].whole, language) for row in prose]
    advice = advise([screened[row].scored_text for row in prose], mistakes, language, limit, counts)
    return dict.fromkeys((essay.id for essay in essays), Feedback()) | {
        essays[row].id: Feedback(tuple(found), points.strengths, points.work_on)
        for row, found, points in zip(prose, mistakes, advice, strict=True)
    }
