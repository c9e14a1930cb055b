"""Everything that is said about each essay besides its score."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from comarker.essays.checks.screening import Screened
from comarker.essays.feedback.advice import advise
from comarker.essays.feedback.attribution import Why, explain
from comarker.essays.feedback.proofreading import Mistake, proofread
from comarker.essays.scoring.features import measure
from comarker.essays.scoring.scorer import Scorer
from comarker.records import Essay, Result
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


def give_feedback(
    essays: Sequence[Essay],
    screened: Sequence[Screened],
    results: Sequence[Result],
    language: Language,
    encoder: TextEncoder | None,
    fitted: object,
) -> Mapping[str, Feedback]:
    """Estimates are explained only if what was `fitted` is the default scorer."""
    scorer = fitted if isinstance(fitted, Scorer) else None
    prose = [row for row, result in enumerate(results) if NOT_PROSE.isdisjoint(result.flags)]
    mistakes = proofread([essays[row].text for row in prose], language, encoder)
    advice = advise([screened[row].scored_text for row in prose], mistakes, language)
    scored = [
        row for row in prose if scorer and results[row].estimate is not None and not screened[row].withheld
    ]
    whys: dict[int, Why] = {}
    if scorer and scored:
        marked = [place for place, row in enumerate(scored) if results[row].mark is not None]
        measures = measure([screened[row].text for row in scored], language, encoder)
        whys = dict(zip(scored, explain(scorer, measures, marked), strict=True))
    found = dict.fromkeys((essay.id for essay in essays), Feedback())
    for row, own, points in zip(prose, mistakes, advice, strict=True):
        why = whys.get(row, Why())
        most_like = tuple(essays[scored[place]].id for place in why.nearest)
        found[essays[row].id] = Feedback(tuple(own), points.strengths, points.work_on, why.effects, most_like)
    return found
