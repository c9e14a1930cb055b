"""What a run tells the teacher, in a few sentences."""

from collections import Counter
from collections.abc import Iterator, Sequence

from comarker.essays.scoring.estimates import MIN_CALIBRATION_MARKS, Closeness
from comarker.records import Result, Scale
from comarker.wording import Message, joined


def counted(count: int, noun: str) -> str:
    return Message(
        "{count:,} {noun}{plural}", count=count, noun=Message(noun), plural="" if count == 1 else "s"
    )


def closeness_sentence(closeness: Closeness, scale: Scale) -> str:
    digits = 1 if closeness.error >= 0.5 else 2
    error, low, high = (
        f"{e:.{digits}f}" for e in (closeness.error, closeness.error_low, closeness.error_high)
    )
    distance = Message(
        "on average {error} {unit} from your mark (likely between {low} and {high})",
        error=error,
        unit=Message("grades") if scale.labels else Message("points"),
        low=low,
        high=high,
    )
    if closeness.calibrated:
        return Message(
            "Calibrated on {marks:,} marks: a score is {distance}.", marks=closeness.marks, distance=distance
        )
    return Message(
        "The scorer is no good on these {marks:,} marks: it is {distance}, which is no better than giving everyone the average. Its scores stay provisional. Do not use them as grades.",
        marks=closeness.marks,
        distance=distance,
    )


def standing(
    results: Sequence[Result], closeness: Closeness | None, scale: Scale, separator: str = "\n"
) -> str:
    """How much is scored, and how well."""
    marked, unscored = sum(r.mark is not None for r in results), sum(r.score is None for r in results)
    by_machine = len(results) - marked - unscored
    lines: list[str] = [
        Message(
            "{essays}: {marked:,} marked by you, {scored:,} scored{rest}.",
            essays=counted(len(results), "essay"),
            marked=marked,
            scored=by_machine,
            rest=Message(", {count:,} without a score", count=unscored) if unscored else "",
        )
    ]
    if closeness:
        lines.append(closeness_sentence(closeness, scale))
    elif by_machine:
        lines.append(
            Message(
                "The scores are provisional: their level is a guess until {count} or more essays are marked. Do not use them as grades.",
                count=MIN_CALIBRATION_MARKS,
            )
        )
    elif any(result.basis == "none" and result.mark_next for result in results):
        lines.append(
            Message("No built-in model is good enough for this language, so scoring needs your marks.")
        )
    return joined(lines, separator)


def next_steps(results: Sequence[Result], column: str = "`mark`") -> Iterator[str]:
    calibrated = any(result.basis == "calibrated" for result in results)
    if flags := Counter(flag for result in results for flag in result.flags):
        yield f"Flagged: {', '.join(f'{count:,} {flag}' for flag, count in sorted(flags.items()))}."
    if calibrated and (review := sum(result.review for result in results)):
        yield f"Look at {counted(review, 'essay')} with `review` yes; `reason` says why."
    if wanted := sum(result.mark_next is not None for result in results):
        lead = "To come closer still" if calibrated else "Next"
        yield f"{lead}, fill in {column} for the {counted(wanted, 'row')} that `mark_next` numbers, and run again with --marks."


def training_summary(results: Sequence[Result], closeness: Closeness | None, scale: Scale) -> str:
    few = f"With fewer than {MIN_CALIBRATION_MARKS} marks, this model's scores will be provisional."
    flagged = [f"{r.id}: {r.reason}" for r in results if r.mark is not None and r.flags]
    more = [f"{counted(len(flagged) - 10, 'more marked essay')} flagged."] * (len(flagged) > 10)
    return "\n".join([closeness_sentence(closeness, scale) if closeness else few, *flagged[:10], *more])
