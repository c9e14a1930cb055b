"""From a method's opinion to each student's result: the score, its basis, and who needs a look."""

import hashlib
import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from comarker.essays.checks.screening import Screened
from comarker.essays.scoring.methods import Method, Opinion
from comarker.records import Finding, Result, Scale
from comarker.wording import Message, joined

WIDE_SHARE, WIDE_STEPS = 0.5, 2
"""An interval is wide if it spans more than this share of the scale, and more than this many steps."""
UNUSUAL_MARGIN = 1.5
"""An essay is unlike the marked ones if its interval is this many times the class's median."""


@dataclass(frozen=True)
class Entry:
    """An essay that is ready to be scored."""

    id: str
    screened: Screened
    mark: float | None = None
    doubt: Finding | None = None
    """A reason why the mark, which stands, should not be learnt from."""


def mark_class(entries: Sequence[Entry], scale: Scale, method: Method) -> tuple[list[Result], Opinion]:
    """A result for each entry. The method sees them in an order of their own, so row order cannot matter."""
    scored = sorted(
        (entry for entry in entries if entry.screened.whole),
        key=lambda e: (e.screened.withheld, hashlib.sha256(e.screened.text.encode()).digest(), e.id),
    )
    sound = [entry for entry in scored if not entry.screened.withheld]
    marks = np.array([math.nan if entry.mark is None or entry.doubt else entry.mark for entry in sound])
    texts = [entry.screened.scored_text for entry in scored]
    opinion = method.assess(texts, marks) if sound else Opinion(None, None, np.zeros(0, bool))
    rows = {entry.id: row for row, entry in enumerate(scored)}
    wanted = [scored[row].id for row in opinion.to_mark if scored[row].mark is None]
    turns = {id_: turn for turn, id_ in enumerate(wanted, 1)}
    usual_margin = float(np.median(opinion.estimates.margins)) if opinion.estimates else 0
    return [_result(e, rows.get(e.id), opinion, scale, turns, usual_margin) for e in entries], opinion


def _result(
    entry: Entry,
    row: int | None,
    opinion: Opinion,
    scale: Scale,
    turns: Mapping[str, int],
    usual_margin: float,
) -> Result:
    findings = [*entry.screened.findings, *filter(None, [entry.doubt])]
    estimate = low = high = None
    doubt = ""
    calibrated = opinion.closeness is not None and opinion.closeness.calibrated
    if row is not None and entry.screened.withheld:
        estimate = float(opinion.estimates.values[row]) if opinion.estimates else None
    elif row is not None and opinion.estimates:
        estimate, margin = float(opinion.estimates.values[row]), float(opinion.estimates.margins[row])
        low, high = scale.nearest(estimate - margin), scale.nearest(estimate + margin)
        if opinion.disagrees[row]:
            expected = scale.show(scale.nearest(estimate))
            reason = Message(
                "The other marks suggest about {expected}. Is this one mistyped? It stands until changed.",
                expected=expected,
            )
            findings.append(Finding("mark_disagrees", reason))
        if not calibrated:
            doubt = Message("Provisional: not yet on your standard.")
        elif high - low > max(WIDE_SHARE * scale.span, WIDE_STEPS * scale.step) + 1e-9:
            doubt = Message("The interval is wide.")
        elif margin > UNUSUAL_MARGIN * usual_margin and high > low:
            doubt = Message("The interval is wide: this essay is unlike the marked ones.")
    elif row is not None:
        doubt = Message("There is no score until some essays are marked.")
    doubts = filter(
        None, [doubt, "" if findings else entry.screened.topic_doubt] if entry.mark is None else []
    )
    reasons = [*(finding.reason for finding in findings), *doubts]
    machine_score = None if estimate is None or entry.screened.withheld else scale.nearest(estimate)
    return Result(
        id=entry.id,
        mark=entry.mark,
        score=machine_score if entry.mark is None else entry.mark,
        low=low,
        high=high,
        estimate=estimate,
        basis="mark"
        if entry.mark is not None
        else "none"
        if estimate is None
        else "calibrated"
        if calibrated
        else "provisional",
        flags=tuple(finding.flag for finding in findings),
        review=bool(reasons),
        mark_next=turns.get(entry.id),
        reason=joined(reasons),
    )
