"""What a run tells the teacher, in a few sentences."""

from collections import Counter
from collections.abc import Sequence

from comarker.essays.estimates import MIN_CALIBRATION_MARKS, Closeness
from comarker.records import Result, Scale


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def closeness_sentence(closeness: Closeness, scale: Scale) -> str:
    digits = 1 if closeness.error >= 0.5 else 2
    error, low, high = (
        f"{e:.{digits}f}" for e in (closeness.error, closeness.error_low, closeness.error_high)
    )
    unit = "grades" if scale.labels else "points"
    distance = f"on average {error} {unit} from your mark (likely between {low} and {high})"
    if closeness.calibrated:
        return f"Calibrated on {closeness.marks:,} marks: a score is {distance}."
    return (
        f"The scorer is no good on these {closeness.marks:,} marks: it is {distance}, which is no better "
        "than giving everyone the average. Its scores stay provisional. Do not use them as grades."
    )


def scoring_summary(results: Sequence[Result], closeness: Closeness | None, scale: Scale) -> str:
    marked, unscored = sum(r.mark is not None for r in results), sum(r.score is None for r in results)
    by_machine, rest = len(results) - marked - unscored, f", {unscored:,} without a score" if unscored else ""
    lines = [f"{counted(len(results), 'essay')}: {marked:,} marked by you, {by_machine:,} scored{rest}."]
    if closeness:
        lines.append(closeness_sentence(closeness, scale))
    elif by_machine:
        lines.append(
            "The scores are provisional: their level is a guess until "
            f"{MIN_CALIBRATION_MARKS} or more essays are marked. Do not use them as grades."
        )
    elif any(result.basis == "none" and result.mark_next for result in results):
        lines.append("No built-in model is good enough for this language, so scoring needs your marks.")
    if flags := Counter(flag for result in results for flag in result.flags):
        lines.append(f"Flagged: {', '.join(f'{count:,} {flag}' for flag, count in sorted(flags.items()))}.")
    if closeness and closeness.calibrated and (review := sum(result.review for result in results)):
        lines.append(f"Look at {counted(review, 'essay')} with `review` yes; `reason` says why.")
    if wanted := sum(result.mark_next is not None for result in results):
        lead = "To come closer still" if closeness and closeness.calibrated else "Next"
        lines.append(
            f"{lead}, fill in `mark` for the {counted(wanted, 'row')} that `mark_next` numbers, "
            "and run again with --marks."
        )
    return "\n".join(lines)


def training_summary(results: Sequence[Result], closeness: Closeness | None, scale: Scale) -> str:
    few = f"With fewer than {MIN_CALIBRATION_MARKS} marks, this model's scores will be provisional."
    flagged = [f"{r.id}: {r.reason}" for r in results if r.mark is not None and r.flags]
    more = [f"{counted(len(flagged) - 10, 'more marked essay')} flagged."] * (len(flagged) > 10)
    return "\n".join([closeness_sentence(closeness, scale) if closeness else few, *flagged[:10], *more])
