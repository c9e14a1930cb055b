"""One result from an essay's results on several traits."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from comarker.records import Result, Rubric, Scale
from comarker.wording import Message, joined

USUAL_CORRELATION, PRIOR_MARKS = 0.5, 10
"""Between a person's surprises on two traits of one essay, until marks show it."""
_WEAKEST_FIRST = ("none", "provisional", "calibrated", "mark")


def _correlation(traits: Sequence[Sequence[Result]]) -> float:
    misses = np.array(
        [
            [math.nan if r.mark is None or r.estimate is None else r.mark - r.estimate for r in results]
            for results in traits
        ]
    )
    misses = misses[:, np.isfinite(misses).all(axis=0)]
    if len(traits) < 2 or misses.shape[1] < 3 or not np.ptp(misses, axis=1).all():
        return USUAL_CORRELATION
    seen = max(np.corrcoef(misses)[np.triu_indices(len(traits), 1)].mean(), 0)
    return float(np.average([seen, USUAL_CORRELATION], weights=[misses.shape[1], PRIOR_MARKS]))


def combined(traits: Mapping[str, Sequence[Result]], rubric: Rubric) -> list[Result]:
    """Flags and reasons from every trait, and the weighted total if there are weights."""
    weights, scale = rubric.weights, rubric.total
    correlation = _correlation([traits[name] for name in weights]) if weights else 0
    neediest = min(traits.values(), key=lambda results: sum(r.mark is not None for r in results))
    results = []
    for row, asked in enumerate(neediest):
        by_trait = {name: results[row] for name, results in traits.items()}
        result = Result(
            asked.id, None, None, None, None, None,
            min((r.basis for r in by_trait.values()), key=_WEAKEST_FIRST.index),
            tuple(dict.fromkeys(flag for r in by_trait.values() for flag in r.flags)),
            any(r.review for r in by_trait.values()),
            asked.mark_next,
            _reasons(by_trait),
            tuple(dict.fromkeys(flag for r in by_trait.values() for flag in r.settled)),
            asked.words,
            asked.points,
        )  # fmt: skip
        results.append(
            _with_total(result, [(w, by_trait[name]) for name, w in weights.items()], scale, correlation)
            if scale
            else result
        )
    return results


def _reasons(by_trait: Mapping[str, Result]) -> str:
    if len({result.reason for result in by_trait.values()}) == 1:
        return next(iter(by_trait.values())).reason
    traits: dict[str, list[str]] = {}
    for name in (name for name, result in by_trait.items() if result.reason):
        traits.setdefault(by_trait[name].reason, []).append(name)
    return joined(
        Message("{aspect} – {comment}", aspect=joined(names, ", "), comment=reason)
        for reason, names in traits.items()
    )


def _with_total(
    result: Result, parts: Sequence[tuple[float, Result]], scale: Scale, correlation: float
) -> Result:
    def total(field: str) -> float | None:
        values = [getattr(part, field) for _, part in parts]
        return (
            None if None in values else round(sum(w * v for (w, _), v in zip(parts, values, strict=True)), 9)
        )

    result = replace(result, mark=total("mark"), score=total("score"), estimate=total("estimate"))
    if result.score is None or (result.mark is None and total("low") is None):
        return result
    # The traits' misses partly cancel, so the total's interval is narrower than the sum of theirs.
    open_ = [(weight, part) for weight, part in parts if part.mark is None]
    margins = np.array([weight * ((part.high or 0) - (part.low or 0)) / 2 for weight, part in open_])
    margin = math.sqrt(correlation * margins.sum() ** 2 + (1 - correlation) * margins @ margins)
    middle = sum(w * (((p.high or 0) + (p.low or 0)) / 2 if p.mark is None else p.mark) for w, p in parts)
    return replace(
        result,
        low=min(scale.nearest(middle - margin), result.score),
        high=max(scale.nearest(middle + margin), result.score),
    )
